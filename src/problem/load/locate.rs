//! Deciding which `grader.toml` and which cases are meant.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{Context, Error, Result};
use crate::problem::config::{CONFIG_NAME, Config};
use crate::problem::discover::discover;
use crate::problem::origin::Origin;
use crate::problem::package;
use crate::problem::paths::{is_same, is_within, or_dot, usual_cases};
use crate::problem::request::LoadRequest;

pub struct Located {
    pub origin: Origin,
    /// As much of it as applies to these cases. With no file, it is the default.
    pub config: Config,
    pub part: WantedCases,
}

/// Which of the cases at the origin are meant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WantedCases {
    All,
    Subfolder(PathBuf),
    /// The problem of this name in the config's set.
    Member(String),
    /// The command needs none, and nothing names any.
    NoCases,
}

/// Reads configs, but never one that a submission brings.
pub struct Locator<'a> {
    pub request: &'a LoadRequest,
    /// Canonical paths.
    submissions: HashSet<PathBuf>,
    /// The configs that were passed over, in whole or in part.
    pub notes: Vec<String>,
}

impl<'a> Locator<'a> {
    pub fn new(request: &'a LoadRequest) -> Self {
        let submissions = request.submissions.iter().flat_map(|path| path.canonicalize()).collect();
        Self { request, submissions, notes: Vec::new() }
    }

    /// `here` stands for the current folder.
    pub fn locate(&mut self, here: &Path) -> Result<Located> {
        let (request, flagged) = (self.request, self.request.keys.encoding);
        let Some(given) = &request.cases else {
            let config = self.config(here)?;
            let base = if config.path.is_some() { config.folder() } else { here };
            let named = config.own_cases().or_else(|| usual_cases(base));
            let is_wanted =
                named.is_some() || !request.cases_optional || !request.problem.is_empty();
            let origin = Origin::open(
                named.as_deref().unwrap_or(or_dot(base)),
                flagged.or(config.encoding),
            )?;
            return Ok(Located {
                origin,
                config,
                part: if is_wanted { WantedCases::All } else { WantedCases::NoCases },
            });
        };
        given.metadata().cannot_at("read the cases", given)?;
        let origin = Origin::open(given, flagged)?;
        let (config, part) = if let Some(path) = &request.config {
            let config = self.explicit(path)?;
            let part = part_of_explicit(&config, given)?;
            (config, part)
        } else if let Some(config) = self.read_in(&origin)? {
            let origin = origin.descend(config.own_cases())?;
            return Ok(Located { origin, config, part: WantedCases::All });
        } else if let Some(found) = self.in_parent(given)? {
            found
        } else if let Some(config) = self.read(here)? {
            self.fit(config, given)?
        } else {
            (Config::default(), WantedCases::All)
        };
        let encoding = flagged.or(config.encoding);
        let origin = match (&part, config.own_cases()) {
            (WantedCases::Subfolder(_), Some(whole)) => Origin::open(&whole, encoding)?,
            _ if encoding != flagged => Origin::open(given, encoding)?,
            _ => origin,
        };
        Ok(Located { origin, config, part })
    }

    /// The config where no cases are named.
    pub fn config(&mut self, here: &Path) -> Result<Config> {
        match &self.request.config {
            Some(path) => self.explicit(path),
            None => Ok(self.read(here)?.unwrap_or_default()),
        }
    }

    /// The config that lies with the cases.
    fn read_in(&mut self, origin: &Origin) -> Result<Option<Config>> {
        self.read(&origin.folder).map_err(|error| origin.restate(error))
    }

    /// The config of one problem of a set: that with its cases, or that beside them.
    pub fn of_member(&mut self, origin: &Origin, set: &Config) -> Result<Option<Config>> {
        let is_the_sets =
            |folder: &Path| set.path.is_some() && is_same(folder, or_dot(set.folder()));
        if is_the_sets(&origin.folder) {
            return Ok(None);
        }
        match self.read_in(origin)? {
            None if origin.unpacked.is_none() && !is_the_sets(&origin.folder.join("..")) => {
                let beside = self.in_parent(&origin.folder)?;
                Ok(beside.filter(|(_, part)| *part == WantedCases::All).map(|(config, _)| config))
            }
            own => Ok(own),
        }
    }

    /// The folders of submissions below `folder`, by their paths in it.
    pub fn submissions_in(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(folder) = folder.canonicalize() else { return Vec::new() };
        let inside = self.submissions.iter().flat_map(|path| path.strip_prefix(&folder));
        inside.filter(|path| folder.join(path).is_dir()).map(Path::to_owned).collect()
    }

    /// By its folder and by its target, so that a link is caught at either end.
    fn is_submitted(&self, config: &Path) -> bool {
        let ends = [or_dot(config.parent().unwrap_or(config)), config];
        let mut ends = ends.into_iter().flat_map(Path::canonicalize);
        ends.any(|end| end.ancestors().any(|path| self.submissions.contains(path)))
    }

    fn explicit(&self, path: &Path) -> Result<Config> {
        if self.is_submitted(path) {
            let advice = "move it out, or name the submission's source file instead of its folder";
            let error = Error::new("a config inside a submission is never read");
            return Err(error.in_file(path).advise(advice));
        }
        if path.is_dir() { self.explicit(&path.join(CONFIG_NAME)) } else { Config::read(path) }
    }

    fn read(&mut self, folder: &Path) -> Result<Option<Config>> {
        let path = folder.join(CONFIG_NAME);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        if self.is_submitted(&path) {
            let note = format!("{} is inside a submission and is not read", path.display());
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
            return Ok(None);
        }
        Config::read(&path).map(Some)
    }

    /// The config beside the cases, if it points at them.
    fn in_parent(&mut self, cases: &Path) -> Result<Option<(Config, WantedCases)>> {
        let parent = match (cases.file_name(), cases.parent()) {
            (Some(_), Some(parent)) => parent.to_owned(),
            _ => cases.join(".."),
        };
        let Some(config) = self.read(&parent)? else { return Ok(None) };
        Ok(pointed_at(&config, cases).map(|part| (config, part)))
    }

    /// What the current folder's config has to say of the `given` cases.
    fn fit(&mut self, config: Config, given: &Path) -> Result<(Config, WantedCases)> {
        if let Some(part) = pointed_at(&config, given) {
            return Ok((config, part));
        }
        let folder = or_dot(config.folder());
        let is_for_others = match config.own_cases() {
            _ if !config.problems.is_empty() => true,
            Some(own) if !given.is_dir() || !is_within(given, &own) => true,
            Some(_) if package::is_package(given) => {
                return Ok((config.into_defaults(), WantedCases::All));
            }
            Some(_) => return Ok((config, WantedCases::Subfolder(given.into()))),
            None if is_within(given, folder) => false,
            None => {
                package::is_package(folder)
                    || !discover(folder, &self.submissions_in(folder), &config.layout()?)
                        .cases
                        .is_empty()
            }
        };
        let Some(path) = config.path.as_ref().filter(|_| is_for_others) else {
            return Ok((config, WantedCases::All));
        };
        let unused = "its limits, checker and groups do not apply";
        self.notes.push(format!("{} is for other cases: {unused}", path.display()));
        Ok((config.for_other_cases(), WantedCases::All))
    }
}

/// The part, if the config names exactly these cases.
fn pointed_at(config: &Config, given: &Path) -> Option<WantedCases> {
    let mut members = config.members().into_iter();
    match members.find(|(name, member)| is_same(&config.cases_of(name, member), given)) {
        Some((name, _)) => Some(WantedCases::Member(name.value.clone())),
        None => config.own_cases().filter(|own| is_same(own, given)).map(|_| WantedCases::All),
    }
}

/// The user says that this config is for these cases, which only a set can contradict.
fn part_of_explicit(config: &Config, given: &Path) -> Result<WantedCases> {
    if config.problems.is_empty() || is_same(or_dot(config.folder()), given) {
        return Ok(WantedCases::All);
    }
    pointed_at(config, given).ok_or_else(|| {
        Error::new("these are the cases of none of the config's problems")
            .in_file(given)
            .advise("leave out --cases, and choose a problem with --problem")
    })
}
