//! What students need to run a problem's visible cases themselves.
//!
//! Everything here is chosen by a list of what may go in, never of what must stay out.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::case::Case;
use super::leaks::{PublicFiles, files_in};
use super::limits::TimeLimit;
use super::model::Problem;
use super::names::Names;
use super::paths::is_same;
use super::roles::{Role, Task};
use crate::base::text;
use crate::error::{Context, Error, Result};
use crate::program::{Builder, Provided};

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
const CASE_KEYS: [&str; 5] = ["args", "exit_code", "env", "limits", "compare"];
const DATA_EXTENSIONS: [&str; 10] =
    ["csv", "dat", "in", "json", "md", "tsv", "txt", "xml", "yaml", "yml"];
/// How much of a file is looked at to tell whether it is text.
const SAMPLE_BYTES: u64 = 8 << 10;

/// One problem's part of a kit.
#[derive(Default)]
pub struct Kit {
    /// Each file's path in the kit, and where it is now.
    pub files: Vec<(PathBuf, PathBuf)>,
    pub config: Table,
    pub cases: usize,
}

impl Kit {
    /// Its files go in `folder`, which is empty unless the problem is one of a set.
    pub fn of(problem: &Problem, folder: &Path) -> Result<Self> {
        let visible: Vec<_> = problem.cases.iter().filter(|case| case.visible).collect();
        let mut kit = Self { cases: visible.len(), ..Self::default() };
        if visible.is_empty() {
            return Ok(kit);
        }
        kit.add_settings(problem, &visible)?;
        kit.config.insert("cases".into(), folder.join("cases").to_string_lossy().as_ref().into());
        for case in &visible {
            kit.add_case(problem, case, &folder.join("cases"))?;
        }
        // A visible case's own folder may hold a link or a copy too.
        let given = visible.iter().filter_map(|case| case.settings.files.as_deref());
        PublicFiles::new(given)?.refuse_secrets_of(problem)?;
        kit.add_programs(problem, folder)?;
        kit.files.sort();
        kit.files.dedup();
        Ok(kit)
    }

    fn add_case(&mut self, problem: &Problem, case: &Case, folder: &Path) -> Result<()> {
        let is_judged_otherwise = case.settings.expects_more() || !problem.roles.task.has_output();
        if case.answer.is_none() && !is_judged_otherwise {
            return Err(Error::new("this visible case has no answer, and a kit has no reference")
                .in_file(problem.shown(&case.input))
                .advise("write the answers first, with `grader run --update`"));
        }
        let files = case.files()?.into_iter().map(|(_, path)| path);
        for path in files.chain([case.input.clone()]).chain(case.settings.args_file.clone()) {
            let inside =
                path.strip_prefix(&problem.origin.folder).cannot_at("place in a kit", &path)?;
            self.files.push((folder.join(inside), path));
        }
        Ok(())
    }

    fn add_settings(&mut self, problem: &Problem, visible: &[&Case]) -> Result<()> {
        let (names, mut cases) = (Names::new(visible.iter().map(|case| &*case.name)), Vec::new());
        let name_of = |index: usize| Value::from(&*String::from_utf8_lossy(&visible[index].name));
        for (index, case) in visible.iter().enumerate().filter(|_| problem.package.is_some()) {
            if !case.settings.args.is_empty() {
                let args = ("args".to_owned(), case.settings.args.clone().into());
                cases.push(Table::from_iter([("name".to_owned(), name_of(index)), args]));
            }
        }
        for (path, member) in &problem.tables {
            let whole: Table = text::read_to_string(path)?.parse().cannot_at("read", path)?;
            let own = member.as_ref().and_then(|name| whole.get("problems")?.get(name)?.as_table());
            let table = own.unwrap_or(&whole);
            merge(&mut self.config, picked(table, &KEYS));
            for (name, keys) in [("submission", &SUBMISSION_KEYS[..]), ("checker", &["scale"])] {
                if let Some(Value::Table(inner)) = table.get(name) {
                    self.set(name, picked(inner, keys));
                }
            }
            let tables = table.get("case").and_then(Value::as_array).into_iter().flatten();
            for case in tables.filter_map(Value::as_table) {
                let patterns = case
                    .get("name")
                    .map(|name| name.as_array().map_or(std::slice::from_ref(name), |list| list));
                let patterns = patterns.into_iter().flatten().filter_map(Value::as_str);
                let matched =
                    patterns.flat_map(|pattern| names.select(pattern).unwrap_or_default());
                let (matched, mut keys) =
                    (Vec::from_iter(matched.map(name_of)), picked(case, &CASE_KEYS));
                if !matched.is_empty() && !keys.is_empty() {
                    keys.insert("name".into(), matched.into());
                    cases.push(keys);
                }
            }
        }
        if !cases.is_empty() {
            self.config.insert("case".into(), cases.into());
        }
        if let Task::MultiPass { max_passes, .. } = problem.roles.task {
            self.config.insert("passes".into(), (max_passes as i64).into());
        }
        if problem.package.is_some() {
            self.add_package_settings(problem, visible[0]);
        }
        Ok(())
    }

    /// What a package states, as a config would.
    fn add_package_settings(&mut self, problem: &Problem, first: &Case) {
        self.config.remove("layout");
        let mut limits = Table::from_iter([(
            "memory".to_owned(),
            format!("{}B", problem.limits.memory.0).into(),
        )]);
        if let TimeLimit::Fixed(time) = problem.limits.time {
            limits.insert("time".into(), time.as_secs_f64().into());
        }
        self.set("limits", limits);
        let io = [("input", &problem.io.input), ("output", &problem.io.output)].into_iter();
        self.set(
            "io",
            io.filter_map(|(key, name)| Some((key.into(), name.clone()?.into()))).collect(),
        );
        let mut compare = Table::try_from(&first.settings.compare).unwrap_or_default();
        if let Some(Value::Table(bounds)) = compare.remove("tolerance") {
            let widest = bounds.values().filter_map(Value::as_float).fold(0.0, f64::max);
            compare.insert("tolerance".into(), widest.into());
        }
        if compare.contains_key("any_spacing") {
            compare.insert("mode".into(), "tokens".into());
        }
        if !problem.roles.has_decider() {
            self.set("compare", picked(&compare, &["mode", "ignore_case", "tolerance"]));
        }
    }

    /// The provided files, and any checker or interactor. What is not plainly data goes in only if
    /// the config lists it, since it may hold hidden tests or a solution.
    fn add_programs(&mut self, problem: &Problem, folder: &Path) -> Result<()> {
        let undeclared = |path: &Path, what: &str| {
            Error::new(format!("students need this {what}, but it may give away tests or a solution"))
                .in_file(problem.shown(path))
                .advise("list the files that they may have, or public stand-ins, in `kit` under [submission]")
        };
        let mut given =
            problem.submission.kit.clone().unwrap_or(problem.submission.source.provided.clone());
        let builder = Builder::default();
        for one in given.iter().filter(|_| problem.submission.kit.is_none()) {
            for path in files_in(one.path())? {
                if !is_plain_data(&path, &builder)? {
                    return Err(undeclared(&path, "provided file"));
                }
            }
        }
        let interactor = problem.roles.task.interactor();
        for (key, role) in [("checker", problem.roles.checkers.first()), ("interactor", interactor)]
        {
            let Some(Role { source, protocol }) = role else { continue };
            let listed = given.iter().position(|one| {
                problem.submission.kit.is_some() && is_same(one.path(), &source.path)
            });
            let program = given.remove(listed.ok_or_else(|| undeclared(&source.path, key))?);
            let name = self.add_file(&program, folder)?;
            self.set(
                key,
                Table::from_iter([
                    ("program".into(), name),
                    ("protocol".into(), protocol.to_string().into()),
                ]),
            );
        }
        let mut provide: Vec<(&PathBuf, Value)> = Vec::new();
        for one in &given {
            // A file that programs know by two names comes first under the longer one.
            if provide.iter().all(|(path, _)| *path != one.path()) {
                provide.push((one.path(), self.add_file(one, folder)?));
            }
        }
        if !provide.is_empty() {
            let names = Vec::from_iter(provide.into_iter().map(|(_, name)| name));
            self.set("submission", Table::from_iter([("provide".into(), names.into())]));
        }
        Ok(())
    }

    /// Gives its path in the kit.
    fn add_file(&mut self, provided: &Provided, folder: &Path) -> Result<Value> {
        let (path, place) = match provided {
            Provided::Named { path, name } => (path, folder.join(name)),
            Provided::ByLanguage(path) => {
                return Err(Error::new("a kit has no folder for each language")
                    .in_file(path)
                    .advise("list the files for students in `kit` under [submission]"));
            }
        };
        for file in files_in(path)? {
            let inside = file.strip_prefix(path).ok().filter(|inside| inside.file_name().is_some());
            self.files
                .push((inside.map_or(place.clone(), |inside| place.join(inside)), file.clone()));
        }
        Ok(place.to_string_lossy().as_ref().into())
    }

    fn set(&mut self, key: &str, table: Table) {
        if !table.is_empty() {
            merge(&mut self.config, Table::from_iter([(key.to_owned(), table.into())]));
        }
    }
}

/// Whether a file is text under a name for data, also at the end of its links.
fn is_plain_data(path: &Path, builder: &Builder) -> Result<bool> {
    let has_data_name = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        DATA_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
            && !builder.is_code(&path.with_extension("").to_string_lossy())
    };
    if !has_data_name(path) || !has_data_name(&path.canonicalize().cannot_at("read", path)?) {
        return Ok(false);
    }
    let mut start = Vec::new();
    let file = File::open(path).cannot_at("read", path)?;
    text::decode(file).take(SAMPLE_BYTES).read_to_end(&mut start).cannot_at("read", path)?;
    Ok(!start.contains(&0) && !start.starts_with(b"#!"))
}

fn picked(table: &Table, keys: &[&str]) -> Table {
    keys.iter().filter_map(|&key| Some((key.to_owned(), table.get(key)?.clone()))).collect()
}

/// Lays a nearer config's keys over a farther one's. Masks add up.
fn merge(farther: &mut Table, nearer: Table) {
    for (key, value) in nearer {
        match (farther.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) if key != "layout" => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) if key == "mask" => old.extend(new),
            (_, value) => drop(farther.insert(key, value)),
        }
    }
}
