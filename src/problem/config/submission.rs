//! `[submission]`: what is taken from a student, and what the teacher adds to it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::cases::change_settings;
use super::keys::{GroupTable, SubmissionTable};
use super::layer::Layer;
use super::sourced::Sourced;
use super::values::OneOrMore;
use crate::error::{Context, Error, Result};
use crate::problem::case::Case;
use crate::problem::leaks::PublicFiles;
use crate::problem::model::Problem;
use crate::problem::paths::{entries, or_dot};
use crate::problem::roles::Provider;
use crate::problem::test_suite::TestRunner;
use crate::problem::variants::fits;
use crate::program::{FilePatterns, Provided, Purpose, Source};

/// Makes the rules by which submissions are built: the usual ones, and one more for the unit tests
/// and for each group that has its own. The cases and the setter's programs must be known.
pub(super) fn apply_submission(
    problem: &mut Problem,
    keys: &SubmissionTable,
    groups: &[GroupTable],
) -> Result<()> {
    problem.submission.files = keys.files.clone().map(|globs| globs.0).unwrap_or_default();
    if let Some(written) = &keys.kit {
        problem.submission.kit = Some(provided(written, problem)?);
    }
    // Each kind of case: the place of the group whose rules it has, and whether it is a unit test.
    let kind_of = |case: &Case| (case.settings.rules, case.test().is_some());
    let is_of_tests =
        problem.tests.is_some() && !problem.cases.iter().any(|case| kind_of(case) == (0, false));
    let mut kinds = BTreeMap::<_, Vec<usize>>::from([((0, is_of_tests), Vec::new())]);
    if problem.tests.is_some() || !groups.is_empty() {
        for (index, case) in problem.cases.iter().enumerate() {
            kinds.entry(kind_of(case)).or_default().push(index);
        }
    }
    let (of_package, mut all) = (problem.submission.source.clone(), Vec::new());
    for (place, ((group, is_test), cases)) in kinds.into_iter().enumerate() {
        let mut rules = match group.checked_sub(1) {
            Some(group) => rules_of_group(problem, keys, &groups[group])?,
            None => rules(problem, keys)?,
        };
        if is_test {
            add_tests(&mut rules, problem, &cases)?;
        }
        if cases.is_empty() && !groups.is_empty() && !problem.cases.is_empty() {
            // No case runs this build, so it does not matter which file starts it.
            rules.candidate = Some(0);
        }
        if (group, place) != (0, 0) {
            change_settings(&mut problem.cases, cases, |case| case.rules = place);
        }
        if let (0, Some(Provider::Program(reference))) = (place, &mut problem.roles.answers.solver)
        {
            if (rules.depends_on_set_up() || rules.candidate.is_some()) && fits(&rules, reference) {
                reference.follow(&rules);
            }
            reference.ignore.clone_from(&rules.ignore);
        }
        let mut own = of_package.clone();
        own.follow(&rules);
        own.names.extend_from_slice(&of_package.names);
        all.push(own);
    }
    problem.submission.source = all.remove(0);
    problem.submission.others = all;
    let hidden = groups.iter().filter_map(|group| group.submission.as_ref()?.hidden.as_ref());
    let Some(written) = keys.hidden.iter().chain(hidden).next() else { return Ok(()) };
    PublicFiles::of(problem)?.refuse_hidden_files_of(problem).map_err(|leak| written.blame(leak))
}

fn rules_of_group(
    problem: &Problem,
    usual: &SubmissionTable,
    group: &GroupTable,
) -> Result<Source> {
    let own = group.submission.clone().unwrap_or_default();
    if let Some(kit) = &own.kit {
        return Err(kit.error("a problem has one kit").advise("set `kit` under [submission]"));
    }
    let only = own.files.as_ref().map(|globs| FilePatterns::new(&globs.0)).transpose();
    let only = only.cannot("read submission.files")?;
    let mut rules =
        Source { only, checks_memory: group.sanitize, ..rules(problem, &own.over(usual.clone()))? };
    if group.sanitize
        && rules
            .build
            .as_ref()
            .is_some_and(|words| !words.iter().any(|word| word.contains("{flags}")))
    {
        let error =
            group.name.error("`sanitize` would have no effect on a `build` that has no {flags}");
        return Err(error.advise("give the group a `submission.build` with -fsanitize=address"));
    }
    if let Some(command) = &group.command {
        rules = Source {
            purpose: Purpose::Lint,
            run: Some(command.0.clone()),
            build: None,
            hidden: Vec::new(),
            ..rules
        };
    }
    Ok(rules)
}

/// Adds the files of the unit tests among `cases`, and those that hold no test. One that has only
/// hidden tests is a hidden file.
fn add_tests(rules: &mut Source, problem: &Problem, cases: &[usize]) -> Result<()> {
    let Some(suite) = &problem.tests else { return Ok(()) };
    let mut visibility: HashMap<&str, HashSet<bool>> = HashMap::new();
    for (case, test) in problem.cases.iter().filter_map(|case| Some((case, case.test()?))) {
        visibility.entry(&test.file).or_default().insert(case.visible);
    }
    let has_unplaced_secrets = visibility.get("").is_some_and(|shown| shown.contains(&false))
        && visibility.values().any(|shown| shown.contains(&true));
    if has_unplaced_secrets && suite.files.len() > 1 && rules.hidden.is_empty() {
        let cause = "the report does not say which file holds the hidden tests, so visible ones could read it";
        let error = Error { path: problem.config.clone(), ..Error::new(cause) };
        return Err(error.advise(
            "put {files} in the command, or list that file in `submission.hidden` instead",
        ));
    }
    let wanted: HashSet<_> =
        cases.iter().filter_map(|&index| Some(&problem.cases[index].test()?.file)).collect();
    let mut files = Vec::new();
    for (name, path) in &suite.files {
        let shown = visibility.get(name.as_str());
        if shown.is_some() && !wanted.contains(name) && !wanted.is_empty() {
            continue;
        }
        let file = Provided::Named { path: path.clone(), name: name.clone() };
        match shown.map(|shown| [true, false].map(|is_visible| shown.contains(&is_visible))) {
            Some([false, _]) => rules.hidden.push(file),
            Some([true, false]) => {
                rules.public.push(path.clone());
                rules.provided.push(file);
            }
            _ => rules.provided.push(file),
        }
        files.push(name.clone());
    }
    let framework = match &suite.runner {
        TestRunner::Framework(framework) => {
            rules.ignore =
                rules.ignore.and(&framework.settings).cannot("read submission.ignore")?;
            (rules.entry, rules.build, rules.run) = (None, None, None);
            Some(*framework)
        }
        TestRunner::Command { program, .. } => {
            rules.run = Some(vec![program.clone()]);
            None
        }
    };
    rules.purpose = Purpose::Tests { framework, files };
    Ok(())
}

fn rules(problem: &Problem, keys: &SubmissionTable) -> Result<Source> {
    let names = keys.files.iter().flat_map(|globs| &globs.0).filter(|name| !is_glob(name));
    let names = names.map(|name| name.trim_start_matches("./")).filter(|name| is_inside(name));
    let mut rules = Source {
        names: names.map(Into::into).collect(),
        entry: keys.entry.clone(),
        build: keys.build.clone().map(|command| command.0),
        run: keys.run.clone().map(|command| command.0),
        ..Source::default()
    };
    if let Some(written) = &keys.provide {
        rules.provided = provided(written, problem)?;
    }
    if let Some(written) = &keys.hidden {
        rules.hidden = provided(written, problem)?;
    }
    if let Some(written) = &keys.starter {
        let folder = written.path();
        if !folder.is_dir() {
            let cause = format!("there is no folder `{}`", written.display());
            return Err(written.error(cause).advise("paths are relative to this file"));
        }
        rules.start_from(&folder)?;
    }
    if let Some(globs) = &keys.ignore {
        rules.ignore = FilePatterns::new(&globs.0).cannot("read submission.ignore")?;
    }
    rules.public = problem.submission.kit.iter().flatten().map(|one| one.path().clone()).collect();
    Ok(rules)
}

/// The files and folders that a key lists. Programs can read them, so none may be a secret.
fn provided(written: &Sourced<OneOrMore>, problem: &Problem) -> Result<Vec<Provided>> {
    let mut all = Vec::new();
    for name in &written.0 {
        let paths = matching(&written.resolve(Path::new(name)))?;
        if paths.is_empty() {
            let error = written.error(format!("there is no `{name}`"));
            return Err(error.advise("paths are relative to this file"));
        }
        for path in paths {
            // A program may open `data/words.txt` by that name, as well as by `words.txt`.
            let name = name.trim_start_matches("./");
            if name.contains('/') && is_inside(name) && !is_glob(name) && is_data(&path) {
                all.push(Provided::Named { path: path.clone(), name: name.into() });
            }
            all.push(Provided::new(path));
        }
    }
    let public = PublicFiles::new(all.iter().map(|one| one.path().as_path()))?;
    public.refuse_secrets_of(problem).map_err(|leak| written.blame(leak))?;
    let mut seen = HashSet::new();
    for one in &all {
        if let Provided::Named { name, .. } = one
            && !seen.insert(name)
        {
            let error = written.error(format!("two of these are called `{name}`"));
            return Err(error.advise("list the folders that hold them, which keep their names"));
        }
    }
    Ok(all)
}

fn is_data(path: &Path) -> bool {
    let builder = crate::program::Builder::default();
    path.is_file() && !builder.is_code(&path.to_string_lossy())
}

/// The path if it exists, or else what its last part matches as a glob.
pub(super) fn matching(path: &Path) -> Result<Vec<PathBuf>> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    let glob = match globset::Glob::new(&pattern) {
        _ if path.exists() => return Ok(vec![path.into()]),
        Ok(glob) if is_glob(&pattern) => glob.compile_matcher(),
        _ => return Ok(Vec::new()),
    };
    let entries = entries(or_dot(path.parent().unwrap_or(path)))?;
    let names = entries.iter().filter_map(|entry| entry.file_name());
    let mut paths = Vec::from_iter(
        names.filter(|name| glob.is_match(name)).map(|name| path.with_file_name(name)),
    );
    paths.sort();
    Ok(paths)
}

fn is_glob(name: &str) -> bool {
    name.contains(['*', '?', '[', '{'])
}

pub(super) fn is_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(part) if part != "~"))
}
