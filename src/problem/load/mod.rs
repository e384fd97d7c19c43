//! Loading what a request and the current folder describe. For each problem: find its configs, read
//! any package, merge the keys, find the cases, and apply the keys.

mod assemble;
mod locate;
mod members;
mod selection;

use std::path::Path;

use self::assemble::{find_cases, finish, of_folder};
use self::locate::{Located, Locator, WantedCases};
use self::members::{SetLoader, holds_several};
use super::builtin::Builtin;
use super::config::merge;
use super::model::{CommandUnderTest, Problem};
use super::package;
use super::request::LoadRequest;
use super::set::ProblemSet;
use super::settings::Settings;
use crate::error::{Error, Result};

pub type Loaded = ProblemSet<Result<Problem>>;

pub fn load(request: &LoadRequest) -> Result<Loaded> {
    load_in(Path::new(""), request)
}

/// As [`load`], but `set_up` gets the config's commands before the cases are looked for. It says
/// whether it ran any, which may have made the cases' folder.
pub fn load_after(
    request: &LoadRequest,
    set_up: impl FnOnce(&CommandUnderTest) -> Result<bool>,
) -> Result<Loaded> {
    let mut locator = Locator::new(request);
    let located = locator.locate(Path::new(""))?;
    if set_up(&located.config.command_under_test())? {
        return load(request);
    }
    load_located(&located, locator, request)
}

/// The settings alone, for a command that reads no cases.
pub fn load_settings(request: &LoadRequest) -> Result<Settings> {
    let config = Locator::new(request).config(Path::new(""))?;
    Ok(request.settings(&merge(&request.keys, vec![config], None)))
}

/// `here` stands for the current folder.
pub(super) fn load_in(here: &Path, request: &LoadRequest) -> Result<Loaded> {
    let mut locator = Locator::new(request);
    let located = locator.locate(here)?;
    load_located(&located, locator, request)
}

fn load_located(located: &Located, locator: Locator, request: &LoadRequest) -> Result<Loaded> {
    let loaded = one_or_several(located, locator, request);
    let mut loaded = loaded.map_err(|error| located.origin.restate(error))?;
    selection::select_cases(request, &mut loaded)?;
    Ok(loaded)
}

fn one_or_several(located: &Located, locator: Locator, request: &LoadRequest) -> Result<Loaded> {
    let Located { origin, config, part } = located;
    let selects_nothing = |name: &String| {
        Error::new(format!("--problem {name} selects nothing: this is a single problem"))
            .in_file(&origin.given)
            .advise("leave it out, or name the folder of the whole set with --cases")
    };
    if let WantedCases::Member(own) = part {
        if let Some(other) = request.problem.iter().find(|name| !name.eq_ignore_ascii_case(own)) {
            return Err(selects_nothing(other));
        }
        let set = SetLoader::new(located, locator).declared(std::slice::from_ref(own))?;
        return set.one().map(|(settings, problem)| ProblemSet::of_one(settings, problem));
    }
    if !config.problems.is_empty() {
        return SetLoader::new(located, locator).declared(&request.problem);
    }

    let package = package::read(&origin.folder)?;
    let mut keys = merge(&request.keys, vec![config.clone()], package.as_ref());
    let base = match package {
        Some(package) => package,
        None if *part == WantedCases::NoCases => Problem::default(),
        None => {
            let found = find_cases(&origin.folder, Vec::new(), &locator, &keys)?;
            if holds_several(&found) {
                return SetLoader::new(located, locator).found(found);
            }
            of_folder(found, &origin.folder)
        }
    };
    match &request.problem[..] {
        [] => {}
        [name] if name.eq_ignore_ascii_case("snake") => keys.problem = Some(Builtin::Snake),
        [name, ..] => return Err(selects_nothing(name)),
    }
    config.require_one_problem()?;
    let mut problem = finish(base, origin, &keys, request)?;
    problem.notes.extend(locator.notes);
    if let WantedCases::Subfolder(folder) = part {
        selection::narrow(&mut problem, folder);
    }
    Ok(ProblemSet::of_one(request.settings(&keys), problem))
}

#[cfg(test)]
mod tests;
