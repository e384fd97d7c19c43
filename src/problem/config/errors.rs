//! Turning the parser's complaint into a message with the line and what was probably meant.

use serde_json::Value;

use super::keys::config_schema;
use super::sourced::ConfigText;
use crate::error::Error;
use crate::problem::names::nearest;

pub(super) fn explain(file: &ConfigText, error: &toml::de::Error) -> Error {
    let (message, span) = (error.message(), error.span().unwrap_or(0..0));
    let line = file.text.lines().nth(file.line_at(span.start) as usize - 1).unwrap_or_default();
    let (cause, advice) = if let Some((key, valid)) = unknown("field", message) {
        (format!("unknown key `{key}`"), advice_on_key(key, &valid))
    } else if let Some((value, valid)) = unknown("variant", message) {
        (format!("unknown value `{value}`"), Some(choices(value, &valid, "values")))
    } else {
        (in_plain_words(message), advice_on_syntax(message, line))
    };
    let key = line.split('=').next().unwrap_or_default().trim();
    let switches_off = matches!(key, "sandbox" | "no_sandbox" | "no-sandbox" | "sandbox.enabled")
        || (message.ends_with("expected `read`") && strsim::levenshtein(key, "read") > 2);
    let off = "a config cannot switch the sandbox off: `read` under [sandbox] shows it more paths, \
               and only the --no-sandbox flag removes it";
    Error {
        advice: if switches_off { Some(off.into()) } else { advice },
        ..file.error_at(span, cause)
    }
}

/// Rust's names for things mean nothing to the reader of a config.
fn in_plain_words(message: &str) -> String {
    let words = [
        ("missing field", "missing key"),
        ("expected a nonzero usize", "expected a whole number, 1 or more"),
        ("expected usize", "expected a whole number, 0 or more"),
        ("expected u8", "expected a whole number from 0 to 255"),
        ("expected f64", "expected a number"),
        ("expected a sequence", "expected a list"),
        ("expected a map", "expected a table"),
    ];
    words.iter().fold(message.to_owned(), |message, (rust, plain)| message.replace(rust, plain))
}

/// Takes apart serde's "unknown field `a`, expected one of `b`, `c`".
fn unknown<'a>(what: &str, message: &'a str) -> Option<(&'a str, Vec<&'a str>)> {
    let rest = message.strip_prefix("unknown ")?.strip_prefix(what)?.strip_prefix(" `")?;
    let (word, valid) = rest.rsplit_once("`, expected ")?;
    Some((word, valid.split('`').skip(1).step_by(2).collect()))
}

fn choices(word: &str, valid: &[&str], noun: &str) -> String {
    let nearest = nearest(word, valid.iter().copied()).unwrap_or_default();
    format!("did you mean `{nearest}`? The {noun} here are {}", valid.join(", "))
}

fn advice_on_key(key: &str, valid: &[&str]) -> Option<String> {
    let is_typo =
        valid.iter().any(|known| strsim::damerau_levenshtein(known, &key.to_lowercase()) <= 1);
    let home = (!is_typo).then(|| home_of(key, valid)).flatten();
    home.or_else(|| Some(choices(key, valid, "keys")))
}

/// Where a key belongs that is valid somewhere else, also as `time_limit` or `ignore-case`.
fn home_of(key: &str, valid: &[&str]) -> Option<String> {
    let key = key.replace('-', "_");
    let key = key.strip_suffix("limit").map_or(&*key, |key| key.trim_end_matches('_'));
    if valid.contains(&key) {
        return None;
    }
    let schema = config_schema().to_value();
    let top = schema["properties"].as_object()?;
    if key == "points" {
        return Some("`points` belongs in a [[group]], or directly under [problems.NAME]".into());
    }
    if top.contains_key(key) {
        return Some(format!("`{key}` belongs at the top of the file, before any [table]"));
    }
    let holds_key = |table: &Value| {
        let reference = table["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
        reference
            .and_then(|pointer| schema.pointer(pointer))
            .is_some_and(|table| !table["properties"][key].is_null())
    };
    let (table, _) = top.iter().find(|(_, table)| holds_key(table))?;
    Some(format!("write it as `{key}` under [{table}]"))
}

fn advice_on_syntax(message: &str, line: &str) -> Option<String> {
    let advice = match line.trim() {
        "[[problems]]" => "write [problems.NAME], once for each problem",
        "[group]" => "write [[group]], once for each group",
        "[mask]" => "write [[mask]], once for each pattern",
        "[case]" => "write [[case]], once for each set of cases",
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes, not curly ones",
        _ if line.contains(['\u{a0}', '\u{3000}']) => "retype the spaces: one is not a plain space",
        _ if message.contains("escape") && line.starts_with("pattern") => {
            "put a regular expression in 'single quotes'"
        }
        _ if message.contains("escape") => {
            "write paths with `/`, or put the text in 'single quotes'"
        }
        _ if message.contains("quoted") || message.contains("number") && !message.contains("`") => {
            "put text in quotes, as in time = \"1s\""
        }
        _ => return None,
    };
    Some(advice.into())
}
