//! Problem packages. Each format gives the same [`Problem`] that a plain folder does.
//!
//! Keys that do not bear on a verdict are ignored, as the formats' own tools mostly do. A feature
//! that does bear on one, and that the judge lacks, is refused by name.

mod cms;
mod gen_file;
mod generated;
mod kattis;
mod polygon;
mod yaml;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::case::Case;
use super::case_settings::CaseSettings;
use super::model::{Package, Problem};
use super::paths::or_dot;
use crate::error::{Error, Result};

const FORMATS: [&PackageFormat; 3] = [&kattis::FORMAT, &polygon::FORMAT, &cms::FORMAT];

pub(super) struct PackageFormat {
    is_package: fn(&Path) -> bool,
    /// Gives all of the problem but where it lies.
    read: fn(&Path) -> Result<Problem>,
    case_folder: &'static str,
    /// That of the answer to `X.in`. `None` where a case must also be listed somewhere.
    answer_extension: Option<&'static str>,
}

fn format_of(folder: &Path) -> Option<&'static PackageFormat> {
    FORMATS.into_iter().find(|format| (format.is_package)(folder))
}

pub(super) fn is_package(folder: &Path) -> bool {
    format_of(folder).is_some()
}

/// `None` if the folder is no package.
pub(super) fn read(folder: &Path) -> Result<Option<Problem>> {
    format_of(folder).map(|format| (format.read)(folder)).transpose()
}

/// The package among whose cases `path` lies, which need not exist.
pub(super) fn holding_cases(path: &Path) -> Option<(PathBuf, &'static PackageFormat)> {
    let find = |path: &Path| {
        path.ancestors().find_map(|folder| {
            let format = FORMATS.into_iter().find(|format| folder.ends_with(format.case_folder))?;
            let root = or_dot(folder.parent()?);
            (format.is_package)(root).then(|| (root.to_owned(), format))
        })
    };
    find(path).or_else(|| find(&std::path::absolute(path).ok()?))
}

/// The extension that a package demands of an answer in `folder`, if that is among its cases.
pub fn answer_extension_in(folder: &Path) -> Result<Option<&'static str>> {
    match holding_cases(folder) {
        None => Ok(None),
        Some((_, PackageFormat { answer_extension: Some(extension), .. })) => Ok(Some(extension)),
        Some(_) => Err(Error::new("this package would not take new pairs for its cases")
            .in_file(folder)
            .advise("write them to another folder, and add them with the package's own tools")),
    }
}

/// A hidden case whose answer may be missing.
fn listed_case(name: &str, input: PathBuf, answer: PathBuf, settings: &Arc<CaseSettings>) -> Case {
    Case::new(name.into(), input, if answer.is_file() { Ok(answer) } else { Err(answer) }, settings)
}

/// A package with just these cases. Their files may be links that lead out of it.
fn with_cases(name: &'static str, states_memory: bool, cases: Vec<Case>) -> Problem {
    let files = cases.iter().flat_map(|case| [&case.input, case.answer_path()]);
    let targets = files.flat_map(Path::canonicalize);
    Problem {
        package: Some(Package { name, states_memory, ..Package::default() }),
        hidden: targets.filter_map(|target| target.parent().map(Path::to_owned)).collect(),
        issues: cases.iter().filter_map(Case::lone_input).collect(),
        cases,
        ..Problem::default()
    }
}

/// `relative` below `root`, unless it could lead out of the package.
fn inside(root: &Path, relative: &str) -> Result<PathBuf, String> {
    let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if relative.is_empty() || !Path::new(relative).components().all(is_plain) {
        return Err(format!("`{relative}` is not a path inside the package"));
    }
    Ok(root.join(relative))
}

fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "h" || extension == "hpp")
}

fn unsupported(feature: &str, path: &Path) -> Error {
    Error::new(format!("{feature} are not supported")).in_file(path)
}

#[cfg(test)]
mod tests;
