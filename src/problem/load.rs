//! Making the problems: the cases or the package first, then the configs over it, then the flags.

use std::path::{Path, PathBuf};

use super::config::{self, ConfigFile, Layers, Reach};
use super::discover::{Discovered, discover, is_sample};
use super::locate::{Located, Locator, Scope};
use super::model::Problem;
use super::origin::Origin;
use super::overrides::Overrides;
use super::paths::path_within;
use super::scoring::Scheme;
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
    let mut loaded =
        assemble(&located, &mut locator, flags).map_err(|error| located.origin.restate(error))?;
    match &mut loaded.problems {
        Problems::One(problem) => {
            flags.require_used(&[problem])?;
            selection::select_cases(&flags.only, &mut [problem])?;
        }
        Problems::Set(set) => set.select_cases(flags)?,
    }
    Ok(loaded)
}

fn assemble(located: &Located, locator: &mut Locator, flags: &Overrides) -> Result<Loaded> {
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

/// Says that a config gives only the settings.
pub(super) fn set_aside(config: &ConfigFile) -> Option<String> {
    let path = config.path.as_ref()?.display();
    Some(format!("{path} is for other cases: its limits, checker and groups do not apply"))
}

/// The cases in a plain folder, outside `skip`, the submissions and the solutions.
pub(super) fn find_cases(
    folder: &Path,
    mut skip: Vec<PathBuf>,
    locator: &Locator,
    layers: &Layers,
    flags: &Overrides,
) -> Discovered {
    if !folder.is_dir() {
        return Discovered::default();
    }
    let solutions =
        flags.solutions.clone().or_else(|| layers.reaching(Reach::Defaults).solutions());
    skip.extend(solutions.and_then(|solutions| path_within(&solutions, folder)));
    skip.extend(
        locator.submissions_in(folder).into_iter().filter(|path| folder.join(path).is_dir()),
    );
    discover(folder, &skip)
}

pub(super) fn of_folder(found: Discovered, folder: &Path) -> Problem {
    let Discovered { mut cases, issues, linked: mut hidden, .. } = found;
    for case in &mut cases {
        case.visible = is_sample(&case.name);
    }
    let mut notes = Vec::new();
    if let Some((package, _)) = package::holding_cases(folder) {
        let advice = format!("give --cases {} to use its checker and limits", package.display());
        notes.push(format!("these cases are part of a package; {advice}"));
        hidden.insert(package);
    }
    Problem {
        scheme: Scheme::equal(cases.len()),
        cases,
        issues,
        hidden,
        notes,
        ..Problem::default()
    }
}

/// Lays the configs and the flags over what a folder or a package gave.
pub(super) fn finish(
    base: Problem,
    origin: &Origin,
    layers: &Layers,
    flags: &Overrides,
) -> Result<Problem> {
    let Origin { given, folder, unpacked, .. } = origin.clone();
    let mut problem = Problem { given, folder, unpacked, ..base };
    config::apply(&mut problem, layers, flags)?;
    problem.adopt_solutions();
    problem.selected = (0..problem.cases.len()).collect();
    Ok(problem)
}
