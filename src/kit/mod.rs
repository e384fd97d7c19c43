//! `grader kit`: what students need to run the visible cases themselves.
//!
//! Everything here is chosen by a list of what may go in, never of what must stay out.

mod keys;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use toml::Table;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::base::{atomic, text};
use crate::error::{Context, Error, Result};
use crate::platform;
use crate::problem::{
    CONFIG_NAME, Case, JudgedBy, Problem, ProblemSet, PublicFiles, Role, UnitTest, files_in,
    is_same, is_within,
};
use crate::program::{Builder, Provided};

const README: &str = "\
This folder holds the visible cases of the assignment. To try your work on them, run this here:

    grader run YOUR-FILE-OR-FOLDER                  on Linux
    grader run --no-sandbox YOUR-FILE-OR-FOLDER     on Windows or macOS

Keep work of several files in a folder of its own, and name that, not this one.
It shows each case that fails, and why. Your work is also graded on cases that are not here.
";

const DATA_EXTENSIONS: [&str; 10] =
    ["csv", "dat", "in", "json", "md", "tsv", "txt", "xml", "yaml", "yml"];
/// How much of a file is looked at to tell whether it is text.
const SAMPLE_BYTES: u64 = 8 << 10;

#[derive(Default)]
pub struct Kit {
    /// The content of each file, by its path in the kit, and whether it may be run.
    pub files: BTreeMap<PathBuf, (Vec<u8>, bool)>,
    pub cases: usize,
}

impl Kit {
    pub fn of(set: &ProblemSet) -> Result<Self> {
        let (mut kit, mut config) = (Self::default(), Table::new());
        for member in &set.problems {
            let (problem, folder) = (&member.problem, Path::new(member.label.name()));
            problem.require_regular(false)?;
            let visible = Vec::from_iter(problem.cases.iter().filter(|case| case.visible));
            if visible.is_empty() {
                continue;
            }
            let mut keys = keys::of(problem, &visible)?;
            keys.insert("cases".into(), platform::name_of(&folder.join("cases")).into());
            for case in &visible {
                kit.add_case(problem, case, &folder.join("cases"))?;
            }
            refuse_hidden_sections(problem, &visible)?;
            kit.add_tests(problem, &visible, folder, &mut keys)?;
            // A visible case's own folder may hold a link or a copy too.
            let given = visible.iter().filter_map(|case| case.settings.files.as_deref());
            PublicFiles::new(given)?.refuse_secrets_of(problem)?;
            kit.add_programs(problem, folder, &mut keys)?;
            match &member.label.name {
                Some(name) => keys::set(&mut config, "problems", name, keys),
                None => config = keys,
            }
        }
        if kit.cases == 0 {
            return Err(Error::new("no case is visible").advise(
                "name some `sample...`, or put them in a [[group]] with `visible = true`",
            ));
        }
        kit.files.insert(CONFIG_NAME.into(), (config.to_string().into(), false));
        kit.files.entry("README.txt".into()).or_insert((README.into(), false));
        Ok(kit)
    }

    /// Several cases may share a file.
    fn add(&mut self, name: PathBuf, path: &Path) -> Result<()> {
        let content = (fs::read(path).cannot_at("read", path)?, platform::can_execute(path));
        if name == Path::new(CONFIG_NAME)
            || self.files.get(&name).is_some_and(|other| *other != content)
        {
            let cause = format!("two files would be the kit's {}", name.display());
            return Err(Error::new(cause).in_file(path));
        }
        self.files.insert(name, content);
        Ok(())
    }

    fn add_case(&mut self, problem: &Problem, case: &Case, folder: &Path) -> Result<()> {
        self.cases += 1;
        if case.settings.judged_by != JudgedBy::Output {
            return Ok(());
        }
        let is_judged_otherwise = case.settings.expects_more()
            || case.settings.ignores_output
            || !problem.roles.task.has_output();
        if case.answer.is_none() && !is_judged_otherwise {
            return Err(Error::new("this visible case has no answer, and a kit has no reference")
                .in_file(problem.shown(&case.input))
                .advise("write the answers first, with `grader run --update`"));
        }
        let files = case.files_and_args()?.into_iter().map(|(_, path)| path);
        for path in files.chain([case.input.clone()]) {
            let inside = path.strip_prefix(&problem.origin.folder);
            self.add(folder.join(inside.cannot_at("place in a kit", &path)?), &path)?;
        }
        Ok(())
    }

    /// The files of the visible unit tests, their helpers, and a list of them in place of the reference.
    fn add_tests(
        &mut self,
        problem: &Problem,
        visible: &[&Case],
        folder: &Path,
        keys: &mut Table,
    ) -> Result<()> {
        // With no file in it, there would be no folder of cases.
        if visible.iter().all(|case| case.settings.judged_by != JudgedBy::Output) {
            self.files.insert(folder.join("cases/.keep"), Default::default());
        }
        let tests = Vec::from_iter(visible.iter().filter_map(|case| case.test()));
        let Some(suite) = problem.tests.as_ref().filter(|_| !tests.is_empty()) else {
            keys.remove("tests");
            return Ok(());
        };
        let hidden = Vec::from_iter(
            problem.cases.iter().filter(|case| !case.visible).filter_map(Case::test),
        );
        let mut files = Vec::new();
        for (name, path) in &suite.files {
            let is_needed = tests.iter().any(|test| test.file == *name);
            let has_secrets = hidden
                .iter()
                .any(|test| test.file.is_empty() || test.file == *name && !tests.contains(test));
            let is_listed =
                problem.submission.kit.iter().flatten().any(|one| is_within(path, one.path()));
            if has_secrets
                && !is_listed
                && (is_needed || tests.iter().any(|test| test.file.is_empty()))
            {
                return Err(Error::new(
                    "students need this file, but it may hold hidden tests too",
                )
                .in_file(path)
                .advise(
                    "move those to a file of their own, or list it in `kit` under [submission]",
                ));
            } else if !has_secrets || is_listed {
                self.add(folder.join(name), path)?;
                files.push(platform::name_of(&folder.join(name)));
            }
        }
        let in_kit = |test: &&UnitTest| {
            let file = if test.file.is_empty() { PathBuf::new() } else { folder.join(&test.file) };
            let id = test
                .id
                .strip_prefix(&test.file)
                .map_or(test.id.clone(), |rest| format!("{}{rest}", file.display()));
            UnitTest {
                file: platform::name_of(&file),
                id,
                points: None,
                visible: true,
                ..(*test).clone()
            }
        };
        let mut list = Vec::from_iter(tests.iter().map(in_kit));
        let mut seen = std::collections::HashSet::new();
        list.retain(|test| seen.insert(test.id.clone()));
        keys::set(keys, "tests", "files", files);
        keys::set(keys, "tests", "list", toml::Value::try_from(list).cannot("list the tests")?);
        Ok(())
    }

    /// The provided files, and any checker or interactor. What is not plainly data goes in only if
    /// the config lists it, since it may hold hidden tests or a solution.
    fn add_programs(&mut self, problem: &Problem, folder: &Path, keys: &mut Table) -> Result<()> {
        let undeclared = |path: &Path, what: &str| {
            Error::new(format!("students need this {what}, but it may give away tests or a solution"))
                .in_file(problem.shown(path))
                .advise("list the files that they may have, or public stand-ins, in `kit` under [submission]")
        };
        let mut given =
            problem.submission.kit.clone().unwrap_or(problem.submission.source.provided.clone());
        let tests = problem.tests.iter().flat_map(|suite| &suite.files);
        given.retain(|one| !tests.clone().any(|(_, path)| path == one.path()));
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
            keys::set(keys, key, "program", self.add_provided(&program, folder)?);
            keys::set(keys, key, "protocol", protocol.to_string());
        }
        // A file that programs know by two names comes first under the longer one.
        let mut seen = std::collections::HashSet::new();
        given.retain(|one| seen.insert(one.path().clone()));
        if !given.is_empty() {
            let names = given.iter().map(|one| self.add_provided(one, folder));
            keys::set(keys, "submission", "provide", names.collect::<Result<Vec<_>>>()?);
        }
        Ok(())
    }

    /// Gives its path in the kit.
    fn add_provided(&mut self, provided: &Provided, folder: &Path) -> Result<String> {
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
            self.add(inside.map_or(place.clone(), |inside| place.join(inside)), &file)?;
        }
        Ok(platform::name_of(&place))
    }

    /// As a zip or a folder, which appears whole or not at all.
    pub fn write(&self, out: &Path) -> Result<()> {
        if out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            return atomic::create(out, |out| self.write_zip(out));
        }
        self.write_folder(out).cannot_at("write", out)
    }

    fn write_zip(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, (bytes, may_run)) in &self.files {
            let options =
                SimpleFileOptions::default().unix_permissions(if *may_run { 0o755 } else { 0o644 });
            zip.start_file(platform::name_of(name), options)?;
            zip.write_all(bytes)?;
        }
        out.write_all(&zip.finish()?.into_inner())
    }

    fn write_folder(&self, out: &Path) -> io::Result<()> {
        let out = std::path::absolute(out)?;
        let above = out.parent().unwrap_or(&out);
        fs::create_dir_all(above)?;
        let draft = tempfile::Builder::new().prefix(".grader-").tempdir_in(above)?;
        for (name, (bytes, may_run)) in &self.files {
            let path = draft.path().join("kit").join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            platform::create_new(&path, *may_run)?.write_all(bytes)?;
        }
        fs::rename(draft.path().join("kit"), out)
    }
}

/// A file of many cases goes in whole, so all of them must be visible.
fn refuse_hidden_sections(problem: &Problem, visible: &[&Case]) -> Result<()> {
    let mut by_file = BTreeMap::new();
    for section in visible.iter().filter_map(|case| case.settings.section()) {
        let (index, count) = section.position();
        by_file.entry(section.path()).or_insert_with(|| vec![false; count])[index] = true;
    }
    match by_file.into_iter().find(|(_, is_visible)| is_visible.contains(&false)) {
        Some((path, _)) => {
            Err(Error::new("students need this file, but it holds hidden cases too")
                .in_file(problem.shown(path))
                .advise("move the visible cases to a file of their own"))
        }
        None => Ok(()),
    }
}

/// Fails unless `out` is new, and outside the cases.
pub fn refuse_place(out: &Path, set: &ProblemSet) -> Result<()> {
    if out.exists() && !fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()) {
        // Whatever lies there already would reach the students too.
        return Err(Error::new("this is there already")
            .in_file(out)
            .advise("remove it, or give --out a new name"));
    }
    let above = Path::new(".").join(out).with_file_name("");
    if out.extension().is_none()
        && set.each().any(|problem| is_within(&above, &problem.origin.given))
    {
        let error = Error::new("the kit would lie among the cases, and be taken for more of them");
        return Err(error.in_file(out).advise("put it elsewhere, or make it a .zip"));
    }
    Ok(())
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
