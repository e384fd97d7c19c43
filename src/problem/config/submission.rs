//! `[submission]`: what is taken from a student, and what the teacher adds to it.

use std::path::{Component, Path, PathBuf};

use toml::Spanned;

use super::ConfigFile;
use super::layers::Layers;
use super::values::OneOrMore;
use crate::error::{Context, Error, Result};
use crate::problem::leaks::PublicFiles;
use crate::problem::model::Problem;
use crate::problem::roles::Provider;
use crate::program::{FilePatterns, Provided, Source};

/// The cases and the setter's programs must be known.
pub(super) fn apply_submission(problem: &mut Problem, layers: &Layers) -> Result<()> {
    problem.submission.files = layers.submission_files();
    let names = problem.submission.files.iter().filter(|name| !is_glob(name));
    let names = names.map(|name| name.trim_start_matches("./")).filter(|name| is_inside(name));
    let mut rules = Source {
        names: names.map(Into::into).collect(),
        entry: layers.get(|keys| keys.submission.entry.clone()),
        build: layers.get(|keys| Some(keys.submission.build.as_ref()?.0.clone())),
        run: layers.get(|keys| Some(keys.submission.run.as_ref()?.0.clone())),
        ..Source::default()
    };
    if let Some((written, file)) = layers.find(|keys| keys.submission.provide.as_ref()) {
        rules.provided = provided(written, file, problem)?;
    }
    if let Some((written, file)) = layers.find(|keys| keys.submission.hidden.as_ref()) {
        rules.hidden = provided(written, file, problem)?;
    }
    if let Some((written, file)) = layers.find(|keys| keys.submission.starter.as_ref()) {
        let folder = file.path_of(written.get_ref());
        if !folder.is_dir() {
            let cause = format!("there is no folder `{}`", written.get_ref().display());
            return Err(file
                .error_at(written.span(), cause)
                .advise("paths are relative to this file"));
        }
        rules.start_from(&folder)?;
    }
    if let Some(globs) = layers.get(|keys| Some(keys.submission.ignore.as_ref()?.0.clone())) {
        rules.ignore = FilePatterns::new(&globs).cannot("read submission.ignore")?;
    }
    if let Some((written, file)) = layers.find(|keys| keys.submission.kit.as_ref()) {
        let kit = problem.submission.kit.insert(provided(written, file, problem)?);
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
    match layers.find(|keys| keys.submission.hidden.as_ref()) {
        Some((written, file)) => {
            PublicFiles::of(problem)?.refuse_hidden_files_of(problem).map_err(|leak| Error {
                advice: leak.advice,
                ..file.error_at(written.span(), leak.cause)
            })
        }
        None => Ok(()),
    }
}

/// The files and folders that a key lists. Programs can read them, so none may be a secret.
fn provided(
    written: &Spanned<OneOrMore>,
    file: &ConfigFile,
    problem: &Problem,
) -> Result<Vec<Provided>> {
    let mut all = Vec::new();
    for name in &written.get_ref().0 {
        let fault = |cause: String| file.error_at(written.span(), cause);
        let paths = matching(&file.path_of(Path::new(name)))?;
        if paths.is_empty() {
            return Err(
                fault(format!("there is no `{name}`")).advise("paths are relative to this file")
            );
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
    if let Err(leak) = PublicFiles::provided(&all)?.refuse_secrets_of(problem) {
        return Err(Error { advice: leak.advice, ..file.error_at(written.span(), leak.cause) });
    }
    let names = all
        .iter()
        .filter_map(|one| if let Provided::Named { name, .. } = one { Some(name) } else { None });
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(file
            .error_at(written.span(), format!("two of these are called `{name}`"))
            .advise("list the folders that hold them, which keep their names")),
        None => Ok(all),
    }
}

fn is_data(path: &Path) -> bool {
    let builder = crate::program::Builder::default();
    path.is_file() && !builder.is_code(&path.to_string_lossy())
}

/// The path if it exists, or else what its last part matches as a glob.
fn matching(path: &Path) -> Result<Vec<PathBuf>> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = crate::problem::paths::or_dot(path.parent().unwrap_or(path));
    let glob = match globset::Glob::new(&pattern) {
        _ if path.exists() => return Ok(vec![path.into()]),
        Ok(glob) if is_glob(&pattern) && folder.is_dir() => glob.compile_matcher(),
        _ => return Ok(Vec::new()),
    };
    let names = std::fs::read_dir(folder)
        .cannot_at("read", folder)?
        .flatten()
        .map(|entry| entry.file_name());
    let names =
        names.filter(|name| glob.is_match(name) && !crate::base::junk::is_junk_or_backup(name));
    let mut paths: Vec<_> = names.map(|name| path.with_file_name(name)).collect();
    paths.sort();
    Ok(paths)
}

fn is_glob(name: &str) -> bool {
    name.contains(['*', '?', '[', '{'])
}

fn is_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(part) if part != "~"))
}
