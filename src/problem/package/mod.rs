//! Problem packages, read into the same [`Problem`] that a plain folder gives.
//!
//! Keys that do not bear on a verdict are ignored, as the formats' own tools mostly do. A feature
//! that does bear on one, and that the judge lacks, is refused by name.

mod kattis;
mod polygon;

use std::path::Path;

use super::model::Problem;
use super::paths::or_dot;
use crate::error::{Error, Result};

/// Fills in the problem from the package in its folder, if that is one.
pub(super) fn read(problem: &mut Problem) -> Result<()> {
    let root = problem.folder.clone();
    if kattis::is_package(&root) {
        kattis::read(problem, &root)
    } else if root.join(polygon::MANIFEST).is_file() {
        polygon::read(problem, &root)
    } else {
        let is_package =
            |it: &&Path| kattis::is_package(it) || it.join(polygon::MANIFEST).is_file();
        let data =
            root.ancestors().take(3).find(|it| it.ends_with("data") || it.ends_with("tests"));
        if let Some(package) = data.and_then(Path::parent).filter(is_package) {
            problem.notes.push(format!(
                "these cases are part of a package; give --cases {} to use its checker and limits",
                or_dot(package).display()
            ));
            problem.hidden.insert(or_dot(package).to_owned());
        }
        Ok(())
    }
}

fn unsupported(feature: &str, path: &Path) -> Error {
    Error::new(format!("{feature} are not supported")).in_file(path)
}

#[cfg(test)]
mod tests;
