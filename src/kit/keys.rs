//! The keys of a kit's `grader.toml` that say how its cases are run and compared.

use toml::{Table, Value};

use crate::base::text;
use crate::error::{Context, Result};
use crate::problem::{Case, NameIndex, Problem};

/// The keys of a config that say how a case is run and compared.
const KEYS: [&str; 10] = [
    "encoding",
    "workdir",
    "exit_code",
    "inputs",
    "layout",
    "limits",
    "compare",
    "io",
    "language",
    "mask",
];
const SUBMISSION_KEYS: [&str; 5] = ["files", "ignore", "entry", "build", "run"];
const TEST_KEYS: [&str; 3] = ["framework", "command", "command_for_one"];
const GROUP_KEYS: [&str; 7] =
    ["name", "points", "scoring", "visible", "sanitize", "command", "deduct"];
const CASE_KEYS: [&str; 7] = ["title", "hint", "args", "exit_code", "env", "limits", "compare"];

/// Those of the problem's configs and its package, for these cases.
pub fn of(problem: &Problem, visible: &[&Case]) -> Result<Table> {
    let mut keys = Table::new();
    let names = NameIndex::new(visible.iter().map(|case| &*case.name));
    for case in visible.iter().filter(|_| problem.package.is_some()) {
        if !case.settings.args.is_empty() {
            let args = Table::from_iter([("args".into(), case.settings.args.clone().into())]);
            add_case_table(&mut keys, &[case], args);
        }
    }
    for (path, member) in &problem.tables {
        let whole: Table = text::read_to_string(path)?.parse().cannot_at("read", path)?;
        let own = member.as_ref().and_then(|name| whole.get("problems")?.get(name)?.as_table());
        let table = own.unwrap_or(&whole);
        merge(&mut keys, picked(table, &KEYS));
        for (name, wanted) in
            [("submission", &SUBMISSION_KEYS[..]), ("checker", &["scale"]), ("tests", &TEST_KEYS)]
        {
            let inner = table.get(name).and_then(Value::as_table).into_iter();
            for (key, value) in inner.flat_map(|inner| picked(inner, wanted)) {
                set(&mut keys, name, &key, value);
            }
        }
        if let Some(groups) =
            table.get("group").filter(|_| visible.iter().any(|case| case.settings.rules > 0))
        {
            let groups = items(groups).iter().filter_map(Value::as_table);
            keys.insert(
                "group".into(),
                Vec::from_iter(groups.filter_map(|group| visible_group(group, visible))).into(),
            );
        }
        for case in table.get("case").into_iter().flat_map(items).filter_map(Value::as_table) {
            let patterns = case.get("name").into_iter().flat_map(items).filter_map(Value::as_str);
            let matched = patterns.flat_map(|pattern| names.select(pattern).unwrap_or_default());
            let matched = Vec::from_iter(matched.map(|index| visible[index]));
            add_case_table(&mut keys, &matched, picked(case, &CASE_KEYS));
        }
    }
    if let Some(passes) = problem.roles.task.max_passes() {
        keys.insert("passes".into(), (passes as i64).into());
    }
    if problem.package.is_some() {
        add_package(&mut keys, problem, visible[0]);
    }
    Ok(keys)
}

/// A group with only its visible cases, for a problem in which groups say how those are built.
fn visible_group(group: &Table, visible: &[&Case]) -> Option<Table> {
    let name = group.get("name")?.as_str()?;
    let members = Vec::from_iter(visible.iter().filter(|case| case.settings.groups.contains(name)));
    let mut own = picked(group, &GROUP_KEYS);
    if let Some(Value::Table(rules)) = group.get("submission") {
        own.insert("submission".into(), picked(rules, &SUBMISSION_KEYS).into());
    }
    if !own.contains_key("command") {
        // A copy goes by the name of the case that it repeats.
        let is_case = |name: &&[u8]| visible.iter().any(|case| *case.name == **name);
        let original = |case: &&&Case| {
            let inner = case.name.strip_prefix(format!("{name}/").as_bytes()).filter(is_case);
            String::from_utf8_lossy(inner.unwrap_or(&case.name)).into_owned()
        };
        own.insert("cases".into(), Vec::from_iter(members.iter().map(original)).into());
    }
    (!members.is_empty()).then_some(own)
}

fn add_case_table(keys: &mut Table, cases: &[&Case], mut table: Table) {
    if !cases.is_empty() && !table.is_empty() {
        let names = cases.iter().map(|case| String::from_utf8_lossy(&case.name).into_owned());
        table.insert("name".into(), Vec::from_iter(names).into());
        merge(keys, Table::from_iter([("case".into(), vec![table].into())]));
    }
}

/// What a package states, as a config would.
fn add_package(keys: &mut Table, problem: &Problem, first: &Case) {
    keys.remove("layout");
    set(keys, "limits", "memory", format!("{}B", problem.limits.memory.0));
    if let Some(time) = problem.limits.time.fixed() {
        set(keys, "limits", "time", time.as_secs_f64());
    }
    for (key, name) in [("input", &problem.io.input), ("output", &problem.io.output)] {
        name.iter().for_each(|name| set(keys, "io", key, name.as_str()));
    }
    if problem.roles.has_decider() {
        return;
    }
    let compare = Table::try_from(&first.settings.compare).unwrap_or_default();
    for (key, value) in picked(&compare, &["mode", "ignore_case"]) {
        set(keys, "compare", &key, value);
    }
    if let Some(Value::Table(bounds)) = compare.get("tolerance") {
        let widest = bounds.values().filter_map(Value::as_float).fold(0.0, f64::max);
        set(keys, "compare", "tolerance", widest);
    }
    if compare.contains_key("any_spacing") {
        set(keys, "compare", "mode", "tokens");
    }
}

pub fn set(keys: &mut Table, table: &str, key: &str, value: impl Into<Value>) {
    let inner = Table::from_iter([(key.into(), value.into())]);
    merge(keys, Table::from_iter([(table.into(), inner.into())]));
}

/// The items of a list, or else the one value.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), |list| list)
}

fn picked(table: &Table, keys: &[&str]) -> Table {
    keys.iter().filter_map(|&key| Some((key.to_owned(), table.get(key)?.clone()))).collect()
}

/// Lays a nearer config's keys over a farther one's. Masks and `[[case]]` add up.
fn merge(farther: &mut Table, nearer: Table) {
    for (key, value) in nearer {
        match (farther.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) if key != "layout" => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) if key == "mask" || key == "case" => {
                old.extend(new)
            }
            (_, value) => drop(farther.insert(key, value)),
        }
    }
}
