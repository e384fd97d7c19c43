//! Loading what the flags and the current folder describe: one problem, or a set.

use std::path::Path;

use super::assemble::{find_cases, finish, of_folder, set_aside};
use super::config::{Layers, Reach};
use super::locate::{Located, Locator, Scope};
use super::model::Problem;
use super::overrides::Overrides;
use super::selection;
use super::set::{ProblemSet, SetLoader, holds_several};
use super::settings::Settings;
use super::{package, set};
use crate::error::Result;

/// What the flags and the current folder describe.
#[derive(Debug, Clone)]
pub struct Loaded {
    pub settings: Settings,
    pub problems: Problems,
}

/// A problem may have no cases, or irregular ones: see [`Problem::require_regular`].
#[derive(Debug, Clone)]
pub enum Problems {
    One(Box<Problem>),
    /// Also where `--problem` selects only one of it.
    Set(ProblemSet),
}

impl Loaded {
    /// For a command that takes one problem. Of a set, `--problem` must have left only one.
    pub fn one(self) -> Result<(Settings, Problem)> {
        match self.problems {
            Problems::One(problem) => Ok((self.settings, *problem)),
            Problems::Set(set) => set.into_only(),
        }
    }
}

pub fn load(flags: &Overrides) -> Result<Loaded> {
    load_in(Path::new(""), flags)
}

/// The settings alone, for a command that reads no cases.
pub fn load_settings(flags: &Overrides) -> Result<Settings> {
    let config = Locator::new(flags).config(flags, Path::new(""))?;
    Ok(Layers(vec![config.layer(Reach::Machine)]).settings(flags))
}

/// `here` stands for the current folder.
pub(super) fn load_in(here: &Path, flags: &Overrides) -> Result<Loaded> {
    let mut locator = Locator::new(flags);
    let located = locator.locate(flags, here)?;
    let mut loaded = one_or_several(&located, &mut locator, flags)
        .map_err(|error| located.origin.restate(error))?;
    match &mut loaded.problems {
        Problems::One(problem) => {
            flags.require_used(&[problem])?;
            selection::select_cases(flags, &mut [problem])?;
        }
        Problems::Set(set) => set.select_cases(flags)?,
    }
    Ok(loaded)
}

fn one_or_several(located: &Located, locator: &mut Locator, flags: &Overrides) -> Result<Loaded> {
    let Located { origin, config, scope } = located;
    let reach = match scope {
        Scope::Other => Reach::Machine,
        Scope::Package => Reach::Defaults,
        _ => Reach::Own,
    };
    let layers = Layers(vec![config.layer(reach)]);
    let settings = layers.settings(flags);
    if config.is_set() && *scope != Scope::Other {
        let mut loader = SetLoader { located, locator, flags };
        if let Scope::Member(name) = scope {
            if flags.problem.iter().any(|chosen| !chosen.eq_ignore_ascii_case(name)) {
                set::require_no_selection(flags, origin)?;
            }
            let (settings, problem) = loader.declared(std::slice::from_ref(name))?.into_only()?;
            return Ok(Loaded { settings, problems: Problems::One(Box::new(problem)) });
        }
        return Ok(Loaded { settings, problems: Problems::Set(loader.declared(&flags.problem)?) });
    }

    let is_wanted = !(*scope == Scope::Unnamed && flags.cases_optional && flags.problem.is_empty());
    let mut problem = match package::format_of(&origin.folder) {
        Some(format) => (format.read)(&origin.folder)?,
        None if !is_wanted => Problem::default(),
        None => {
            let found = find_cases(&origin.folder, Vec::new(), locator, &layers, flags);
            if holds_several(&found) {
                let set = SetLoader { located, locator, flags }.found(found)?;
                return Ok(Loaded { settings, problems: Problems::Set(set) });
            }
            of_folder(found, &origin.folder)
        }
    };
    set::require_no_selection(flags, origin)?;
    if reach == Reach::Own {
        config.require_one_problem()?;
    }
    problem = finish(problem, origin, &layers, flags)?;
    problem.notes.append(&mut locator.notes);
    match scope {
        Scope::Subfolder(folder) => selection::narrow(&mut problem, folder),
        Scope::Other => problem.notes.extend(set_aside(config)),
        _ => {}
    }
    Ok(Loaded { settings, problems: Problems::One(Box::new(problem)) })
}
