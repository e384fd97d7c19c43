//! `[submission]`: what is taken from a student, and what the teacher adds to it.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::keys::SubmissionTable;
use super::sourced::Sourced;
use super::values::OneOrMore;
use crate::error::{Context, Result};
use crate::problem::leaks::PublicFiles;
use crate::problem::model::Problem;
use crate::problem::paths::{entries, or_dot};
use crate::problem::roles::Provider;
use crate::program::{FilePatterns, Provided, Source};

/// The cases and the setter's programs must be known.
pub(super) fn apply_submission(problem: &mut Problem, keys: &SubmissionTable) -> Result<()> {
    problem.submission.files = keys.files.clone().map(|globs| globs.0).unwrap_or_default();
    let names = problem.submission.files.iter().filter(|name| !is_glob(name));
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
    if let Some(written) = &keys.kit {
        let kit = problem.submission.kit.insert(provided(written, problem)?);
        rules.public = kit.iter().map(|one| one.path().clone()).collect();
    }
    if let Some(Provider::Program(reference)) = &mut problem.roles.answers.solver {
        // A whole program in another language than the students' needs none of it.
        let kind = reference.path.extension().filter(|_| reference.path.is_file());
        let is_of_kind = |name: &String| kind.is_none() || Path::new(name).extension() == kind;
        if rules.depends_on_set_up()
            && (rules.names.is_empty() || rules.names.iter().any(is_of_kind))
        {
            reference.follow(&rules);
        }
        reference.ignore.clone_from(&rules.ignore);
    }
    let names = std::mem::take(&mut problem.submission.source.names);
    problem.submission.source.follow(&rules);
    problem.submission.source.names.extend(names);
    let Some(written) = &keys.hidden else { return Ok(()) };
    PublicFiles::of(problem)?.refuse_hidden_files_of(problem).map_err(|leak| written.blame(leak))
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
fn matching(path: &Path) -> Result<Vec<PathBuf>> {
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

fn is_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(part) if part != "~"))
}
