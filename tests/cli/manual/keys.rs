//! The schema and the manual's tables of keys are made from the config's types.
//!
//! A line `<!-- keys: TABLE -->` in a page is followed by that table's keys, or by those that the
//! line goes on to list. `INSTA_UPDATE=always cargo test manual::keys` rewrites them.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value};

use super::pages;
use crate::support::{Project, shipped};

/// Top-level keys whose own keys the manual need not list.
const DESCRIBED_IN_WORDS: [&str; 1] = ["problems"];

struct Schema(Value);

impl Schema {
    /// The value, and all that it refers to, may be or holds, from the outside in.
    fn forms<'a>(&'a self, value: &'a Value) -> Vec<&'a Value> {
        let referred = value["$ref"].as_str().and_then(|to| self.0.pointer(&to[1..]));
        let choices = ["anyOf", "oneOf"].iter().filter_map(|key| value[key].as_array()).flatten();
        let held = [&value["items"], &value["additionalProperties"]];
        let inner = referred.into_iter().chain(choices).chain(held).filter(|form| form.is_object());
        [value].into_iter().chain(inner.flat_map(|form| self.forms(form))).collect()
    }

    fn table_in<'a>(&'a self, value: &'a Value) -> Option<&'a Value> {
        self.forms(value).into_iter().find(|form| form["properties"].is_object())
    }

    /// `name` is `top`, or such as `[limits]`, `[language.NAME]` or `[[group]].generate`.
    fn table(&self, name: &str) -> &Value {
        path_of(name).iter().fold(&self.0, |table, key| {
            self.table_in(&table["properties"][key]).unwrap_or_else(|| panic!("no table {name}"))
        })
    }

    fn meaning(&self, key: &Value) -> String {
        let forms = self.forms(key);
        let is_choice = |form: &&&Value| form["const"].is_string();
        let own = description(key);
        let general =
            forms.iter().filter(|form| !is_choice(form)).find_map(|form| description(form));
        let text = general.unwrap_or_default();
        let (text, default) = text.split_at(text.find(" Default: ").unwrap_or(text.len()));
        let mut parts = vec![text.to_owned()];
        let mut bare = Vec::new();
        for form in &forms {
            bare.extend(form["enum"].as_array().into_iter().flatten().filter_map(Value::as_str));
            let Some(choice) = form["const"].as_str() else { continue };
            // A key with no words of its own has values that its page explains at length.
            match description(form).filter(|_| own.is_some()) {
                Some(words) => parts.push(format!("`{choice}`: {words}")),
                None => bare.push(choice),
            }
        }
        if !bare.is_empty() {
            parts.push(format!("Values: `{}`.", bare.join("`, `")));
        }
        parts.join(" ") + default
    }

    fn render(&self, name: &str, chosen: &[&str]) -> String {
        let table = self.table(name);
        let keys: &Map<_, _> = table["properties"].as_object().unwrap();
        let is_listed = |key: &&str| name != "top" || self.table_in(&keys[*key]).is_none();
        let all = Vec::from_iter(keys.keys().map(String::as_str).filter(is_listed));
        let heading = if name == "top" { "Key".into() } else { format!("`{name}`") };
        let mut text = format!("| {heading} | Meaning |\n|---|---|\n");
        for &key in if chosen.is_empty() { &all } else { chosen } {
            let meaning = self.meaning(&keys[key]).replace('|', "\\|");
            assert!(!meaning.is_empty(), "`{key}` of {name} needs a doc comment");
            let is_required =
                table["required"].as_array().is_some_and(|all| all.contains(&key.into()));
            text += &format!(
                "| `{key}` | {meaning}{} |\n",
                if is_required { " Required." } else { "" }
            );
        }
        text
    }
}

fn description(form: &Value) -> Option<String> {
    Some(form["description"].as_str()?.replace('\n', " "))
}

fn path_of(table: &str) -> Vec<&str> {
    let is_key = |word: &&str| !["", "top", "NAME"].contains(word);
    table.split(['[', ']', '.', '"']).filter(is_key).collect()
}

fn assert_current(path: &Path, wanted: &str) {
    if env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        fs::write(path, wanted).unwrap();
    }
    let advice = "run: INSTA_UPDATE=always cargo test manual::keys";
    assert!(fs::read_to_string(path).unwrap() == wanted, "{} is stale; {advice}", path.display());
}

#[test]
fn the_published_schema_and_the_tables_of_keys_are_those_of_the_config() {
    let printed = Project::new().grader(&["schema"]).exits(0).stdout.clone();
    assert_current(&shipped("docs/grader.schema.json"), &printed);
    let schema = Schema(serde_json::from_str(&printed).unwrap());

    let mut listed = BTreeSet::from(DESCRIBED_IN_WORDS.map(String::from));
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let mut lines = text.split_inclusive('\n').peekable();
        let mut wanted = String::new();
        while let Some(line) = lines.next() {
            wanted += line;
            let Some(marker) = line.strip_prefix("<!-- keys: ") else { continue };
            let words = Vec::from_iter(marker.split(' '));
            wanted += &schema.render(words[0], &words[1..words.len() - 1]);
            listed.insert(path_of(words[0]).join("."));
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
        }
        assert_current(&page, &wanted);
    }
    for (key, value) in schema.0["properties"].as_object().unwrap() {
        let table = if schema.table_in(value).is_some() { key } else { "" };
        assert!(listed.contains(table), "no page lists `{key}`");
    }
}
