//! Deciding which `grader.toml` and which cases are meant, and unpacking a zip of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::{CONFIG_NAME, ConfigFile};
use super::find::is_telling;
use super::model::Problem;
use super::overrides::Overrides;
use super::paths::{entries, is_same, is_within, or_dot};
use crate::archive::{self, Budget, Links};
use crate::error::{Context, Error, Result};
use crate::temp::TempFolder;
use crate::units::Bytes;

const MAX_ZIP_BYTES: Bytes = Bytes::gib(16);
const MAX_ZIP_ENTRIES: u64 = 4_000_000;

pub(super) struct Located {
    pub config: ConfigFile,
    /// The config is only the current folder's, and describes other cases than those given.
    pub foreign: bool,
    /// Nothing named the cases, and they have no folder of their own.
    pub defaulted: bool,
}

/// Finds the config, and fills in where the problem's cases are.
pub(super) fn locate(problem: &mut Problem, flags: &Overrides, here: &Path) -> Result<Located> {
    let mut finder = Finder { submissions: &flags.submissions, notes: Vec::new() };
    let explicit = flags.config.as_deref().map(|path| finder.explicit(path)).transpose()?;
    let mut located = Located { config: ConfigFile::default(), foreign: false, defaulted: false };
    if let Some(given) = &flags.cases {
        given.metadata().cannot_at("read the cases", given)?;
        open(problem, given)?;
        if let Some(config) = explicit {
            located.config = config;
        } else if let Some(config) = finder.read(&problem.folder)? {
            // A project's folder is as good as the cases folder inside it.
            if let Some(inner) = cases_of(&config).filter(|it| is_within(it, &problem.folder)) {
                descend(problem, &inner)?;
            }
            located.config = config;
        } else if let Some(config) = finder.in_parent(given)? {
            located.config = config;
        } else if let Some(config) = finder.read(here)? {
            located.foreign = cases_of(&config).is_some_and(|own| !is_same(&own, given));
            located.config = config;
        }
    } else {
        located.config = match explicit {
            Some(config) => config,
            None => finder.read(here)?.unwrap_or_default(),
        };
        let base = if located.config.path.is_some() { located.config.folder() } else { here };
        let named = cases_of(&located.config).or_else(|| usual_cases(base));
        located.defaulted = named.is_none();
        open(problem, &named.unwrap_or_else(|| or_dot(base).to_owned()))?;
    }
    problem.notes.extend(finder.notes);
    problem.notes.dedup();
    problem.config.clone_from(&located.config.path);
    Ok(located)
}

struct Finder<'a> {
    submissions: &'a [PathBuf],
    notes: Vec<String>,
}

impl Finder<'_> {
    /// By its folder and by its target, so that a link is caught at either end.
    fn is_submitted(&self, config: &Path) -> bool {
        let folder = or_dot(config.parent().unwrap_or(config));
        let holds = |it: &PathBuf| is_within(folder, it) || is_within(config, it);
        self.submissions.iter().any(holds)
    }

    fn explicit(&self, path: &Path) -> Result<ConfigFile> {
        if self.is_submitted(path) {
            return Err(Error::new("a config inside a submission is never read")
                .in_file(path)
                .advise(
                    "move it out, or name the submission's source file instead of its folder",
                ));
        }
        if path.is_dir() { self.explicit(&path.join(CONFIG_NAME)) } else { ConfigFile::read(path) }
    }

    fn read(&mut self, folder: &Path) -> Result<Option<ConfigFile>> {
        let path = folder.join(CONFIG_NAME);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        if self.is_submitted(&path) {
            self.notes.push(format!("{} is inside a submission and is not read", path.display()));
            return Ok(None);
        }
        ConfigFile::read(&path).map(Some)
    }

    fn in_parent(&mut self, cases: &Path) -> Result<Option<ConfigFile>> {
        let parent = match (cases.file_name(), cases.parent()) {
            (Some(_), Some(parent)) => parent.to_owned(),
            _ => cases.join(".."),
        };
        let config = self.read(&parent)?;
        Ok(config.filter(|config| cases_of(config).is_some_and(|own| is_same(&own, cases))))
    }
}

/// The cases that a config points at, by its `cases` key or by having the usual folder beside it.
fn cases_of(config: &ConfigFile) -> Option<PathBuf> {
    config.path.as_ref()?;
    let named = config.keys.cases.as_deref().map(|path| or_dot(&config.path_of(path)).to_owned());
    named.or_else(|| usual_cases(config.folder()))
}

fn usual_cases(base: &Path) -> Option<PathBuf> {
    Some(base.join("cases")).filter(|path| path.is_dir())
}

fn descend(problem: &mut Problem, inner: &Path) -> Result<()> {
    match (&problem.unpacked, inner.is_dir()) {
        (None, _) => open(problem, inner),
        (Some(_), true) => {
            problem.folder = inner.to_owned();
            Ok(())
        }
        (Some(_), false) => Err(Error::new("the cases are in a zip inside this zip")
            .in_file(&problem.given)
            .advise("unpack the outer one")),
    }
}

fn open(problem: &mut Problem, given: &Path) -> Result<()> {
    problem.given = given.to_owned();
    problem.folder = given.to_owned();
    if !given.is_file() {
        return Ok(());
    }
    let temporary = TempFolder::new()?;
    let budget = &mut Budget::new(MAX_ZIP_BYTES, MAX_ZIP_ENTRIES);
    archive::unpack_all(given, temporary.path(), Links::Inside, budget).map_err(
        |error| match given
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("zip") || it == "kpp")
        {
            true => error,
            false => error.advise("--cases takes a folder or a zip; --only picks single cases"),
        },
    )?;
    // Zipping a folder wraps its content in its name, which is no part of the cases' names.
    problem.folder = match &entries(temporary.path())?[..] {
        [only] if only.is_dir() && !only.file_name().is_some_and(is_telling) => only.clone(),
        _ => temporary.path().to_owned(),
    };
    problem.unpacked = Some(Arc::new(temporary));
    Ok(())
}
