//! Deciding which `grader.toml` and which cases are meant.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::config::{CONFIG_NAME, ConfigFile, Layers, Reach};
use super::discover::discover;
use super::origin::Origin;
use super::overrides::Overrides;
use super::package;
use super::paths::{is_same, is_within, or_dot, usual_cases};
use crate::error::{Context, Error, Result};

pub(super) struct Located {
    pub origin: Origin,
    pub config: ConfigFile,
    pub scope: Scope,
}

/// How the cases that are meant stand to those that the config describes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Scope {
    /// They are its cases, or its set of problems.
    All,
    /// As `All`, but nothing named them and they have no folder of their own.
    Unnamed,
    /// They are this subfolder of its cases.
    Subfolder(PathBuf),
    /// They are a package among its cases, for which it holds defaults.
    Package,
    /// They are the problem of this name in its set.
    Member(String),
    /// They are other cases.
    Other,
}

/// Reads configs, but never one that a submission brings.
pub(super) struct Locator {
    /// Canonical paths.
    submissions: HashSet<PathBuf>,
    /// The configs that were passed over.
    pub notes: Vec<String>,
}

impl Locator {
    pub fn new(flags: &Overrides) -> Self {
        let submissions = flags.submissions.iter().flat_map(|path| path.canonicalize()).collect();
        Self { submissions, notes: Vec::new() }
    }

    /// `here` stands for the current folder.
    pub fn locate(&mut self, flags: &Overrides, here: &Path) -> Result<Located> {
        let Some(given) = &flags.cases else {
            let config = self.config(flags, here)?;
            let base = if config.path.is_some() { config.folder() } else { here };
            let named = config.cases().or_else(|| usual_cases(base));
            let scope = if named.is_some() { Scope::All } else { Scope::Unnamed };
            let encoding = flags.encoding.or(config.encoding());
            let origin = Origin::open(named.as_deref().unwrap_or(or_dot(base)), encoding)?;
            return Ok(Located { origin, config, scope });
        };
        given.metadata().cannot_at("read the cases", given)?;
        let origin = Origin::open(given, flags.encoding)?;
        let (config, scope) = if let Some(path) = &flags.config {
            let config = self.explicit(path)?;
            let scope = scope_of_explicit(&config, given)?;
            (config, scope)
        } else if let Some(config) = self.read_in(&origin)? {
            let origin = origin.descend(config.cases())?;
            return Ok(Located { origin, config, scope: Scope::All });
        } else if let Some(found) = self.in_parent(given)? {
            found
        } else if let Some(config) = self.read(here)? {
            let scope = self.scope(&config, given);
            (config, scope)
        } else {
            (ConfigFile::default(), Scope::All)
        };
        let encoding = flags.encoding.or(config.encoding());
        let origin = match (&scope, config.cases()) {
            (Scope::Subfolder(_), Some(whole)) => Origin::open(&whole, encoding)?,
            _ if encoding != flags.encoding => Origin::open(given, encoding)?,
            _ => origin,
        };
        Ok(Located { origin, config, scope })
    }

    /// The config where no cases are named.
    pub fn config(&mut self, flags: &Overrides, here: &Path) -> Result<ConfigFile> {
        match &flags.config {
            Some(path) => self.explicit(path),
            None => Ok(self.read(here)?.unwrap_or_default()),
        }
    }

    /// The config that lies with the cases.
    fn read_in(&mut self, origin: &Origin) -> Result<Option<ConfigFile>> {
        self.read(&origin.folder).map_err(|error| origin.restate(error))
    }

    /// The config of one problem of a set: that with its cases, or that beside them.
    pub fn of_member(&mut self, origin: &Origin, set: &ConfigFile) -> Result<Option<ConfigFile>> {
        let is_the_sets =
            |folder: &Path| set.path.is_some() && is_same(folder, or_dot(set.folder()));
        if is_the_sets(&origin.folder) {
            return Ok(None);
        }
        match self.read_in(origin)? {
            None if origin.unpacked.is_none() && !is_the_sets(&origin.folder.join("..")) => {
                let beside = self.in_parent(&origin.folder)?;
                Ok(beside.filter(|(_, scope)| *scope == Scope::All).map(|(config, _)| config))
            }
            own => Ok(own),
        }
    }

    /// The submissions below `folder`, by their paths in it.
    pub fn submissions_in(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(folder) = folder.canonicalize() else { return Vec::new() };
        let inside = self.submissions.iter().flat_map(|path| path.strip_prefix(&folder));
        inside.map(Path::to_owned).collect()
    }

    /// By its folder and by its target, so that a link is caught at either end.
    fn is_submitted(&self, config: &Path) -> bool {
        let ends = [or_dot(config.parent().unwrap_or(config)), config];
        let mut ends = ends.into_iter().flat_map(Path::canonicalize);
        ends.any(|end| end.ancestors().any(|path| self.submissions.contains(path)))
    }

    fn explicit(&self, path: &Path) -> Result<ConfigFile> {
        if self.is_submitted(path) {
            let advice = "move it out, or name the submission's source file instead of its folder";
            let error = Error::new("a config inside a submission is never read");
            return Err(error.in_file(path).advise(advice));
        }
        if path.is_dir() { self.explicit(&path.join(CONFIG_NAME)) } else { ConfigFile::read(path) }
    }

    fn read(&mut self, folder: &Path) -> Result<Option<ConfigFile>> {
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
        ConfigFile::read(&path).map(Some)
    }

    /// The config beside the cases, if it points at them.
    fn in_parent(&mut self, cases: &Path) -> Result<Option<(ConfigFile, Scope)>> {
        let parent = match (cases.file_name(), cases.parent()) {
            (Some(_), Some(parent)) => parent.to_owned(),
            _ => cases.join(".."),
        };
        let Some(config) = self.read(&parent)? else { return Ok(None) };
        Ok(pointed_at(&config, cases).map(|scope| (config, scope)))
    }

    /// What the current folder's config has to do with the `given` cases.
    fn scope(&self, config: &ConfigFile, given: &Path) -> Scope {
        if let Some(scope) = pointed_at(config, given) {
            return scope;
        }
        let folder = or_dot(config.folder());
        match config.cases() {
            _ if config.is_set() => Scope::Other,
            Some(own) if !given.is_dir() || !is_within(given, &own) => Scope::Other,
            Some(_) if package::format_of(given).is_some() => Scope::Package,
            Some(_) => Scope::Subfolder(given.into()),
            None if !is_within(given, folder) && self.holds_cases(config, folder) => Scope::Other,
            None => Scope::All,
        }
    }

    fn holds_cases(&self, config: &ConfigFile, folder: &Path) -> bool {
        let layout = Layers(vec![config.layer(Reach::Own)]).layout();
        package::format_of(folder).is_some()
            || !discover(folder, &self.submissions_in(folder), &layout).cases.is_empty()
    }
}

/// The scope, if the config names exactly these cases.
fn pointed_at(config: &ConfigFile, given: &Path) -> Option<Scope> {
    let is_given = |path: &Path| is_same(path, given);
    let mut members = config.members().into_iter();
    match members.find(|member| is_given(&member.cases)) {
        Some(member) => Some(Scope::Member(member.name.into())),
        None => config.cases().filter(|own| is_given(own)).map(|_| Scope::All),
    }
}

/// The user says that this config is for these cases, which only a set can contradict.
fn scope_of_explicit(config: &ConfigFile, given: &Path) -> Result<Scope> {
    if !config.is_set() || is_same(or_dot(config.folder()), given) {
        return Ok(Scope::All);
    }
    pointed_at(config, given).ok_or_else(|| {
        Error::new("these are the cases of none of the config's problems")
            .in_file(given)
            .advise("leave out --cases, and choose a problem with --problem")
    })
}
