//! A class's out folder: the results and, once they are whole, all that is made from them.

use std::path::{Path, PathBuf};

use super::{feedback, gradebook, html, json};
use crate::error::Result;
use crate::grade::{Filled, OutFolder, Roster};
use crate::problem::{is_same, is_within};
use crate::results::Results;

const GRADEBOOK: &str = "gradebook.csv";
pub const ROSTER: &str = "roster.csv";
const PAGE: &str = "report.html";
const FEEDBACK: &str = "feedback/";

#[derive(Default)]
pub struct Written {
    pub folder: PathBuf,
    pub names: Vec<String>,
    pub roster: Option<Filled>,
    /// Each file that a person had edited, and where that version is now.
    pub set_aside: Vec<(PathBuf, PathBuf)>,
    /// The students of the last gradebook who are not in this one.
    pub vanished: Vec<String>,
    /// A copy of the last gradebook, if that was most of them.
    pub earlier_gradebook: Option<PathBuf>,
    /// The last grading's roster was out of date, and there is no new one.
    pub roster_removed: bool,
}

/// Whether grading into `out` writes this file.
pub fn writes(out: &Path, file: &Path) -> bool {
    [GRADEBOOK, ROSTER, PAGE].iter().any(|name| is_same(file, &out.join(name)))
        || is_within(file, &out.join(FEEDBACK))
}

/// Also gives the results the roster's names, and marks the scores that moved.
pub fn write(
    folder: &OutFolder,
    roster: Option<&Roster>,
    results: &mut Results,
) -> Result<Written> {
    let mut names = vec![folder.results_name()];
    if results.complete {
        folder.claim(results)?;
    }
    if !results.complete || results.shard.is_some() {
        folder.write(&names[0], |out| json::write(results, out))?;
        return Ok(Written { folder: folder.path.clone(), names, ..Written::default() });
    }
    let mut ledger = folder.ledger();
    ledger.note_scores(&mut results.submissions);
    let roster = roster.map(|roster| roster.fill(results));
    folder.write(&names[0], |out| json::write(results, out))?;
    let earlier_gradebook = ledger.keep_if_of_others(GRADEBOOK)?;
    ledger.write(GRADEBOOK, |out| gradebook::write(results, out))?;
    names.push(GRADEBOOK.into());
    if let Some(filled) = &roster {
        ledger.write(ROSTER, |out| gradebook::write_roster(filled, out))?;
        names.push(ROSTER.into());
    }
    let students = &results.submissions;
    for (index, name) in feedback::file_names(students).iter().enumerate() {
        ledger.write(&format!("{FEEDBACK}{name}"), |out| feedback::write(results, index, out))?;
    }
    let (vanished, roster_removed) = (ledger.vanished(), roster.is_none() && ledger.has(ROSTER));
    let set_aside = ledger.close()?;
    folder.write(PAGE, |out| html::write(results, out))?;
    names.extend([PAGE.into(), FEEDBACK.into()]);
    let folder = folder.path.clone();
    Ok(Written { folder, names, roster, set_aside, vanished, earlier_gradebook, roster_removed })
}
