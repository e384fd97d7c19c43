//! A class's out folder: the results and, once they are whole, all that is made from them.

use std::path::PathBuf;

use super::file_names::file_stems;
use super::moodle::{self, Letter};
use super::{feedback, gradebook, html, json};
use crate::error::Result;
use crate::grade::{Filled, Marks, OutFolder, Sheets};
use crate::results::{Layout, Results};

const GRADEBOOK: &str = "gradebook.csv";
pub const ROSTER: &str = "roster.csv";
pub const PAGE: &str = "report.html";
const MOODLE_ZIP: &str = "moodle-feedback.zip";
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

/// The files that may be written for these students, besides the results and the page.
pub fn editable_names(ids: &[&str], has_roster: bool) -> Vec<String> {
    let mut names = vec![GRADEBOOK.into(), MOODLE_ZIP.into()];
    if has_roster {
        names.push(ROSTER.into());
    }
    names.extend(file_stems(ids).iter().map(|stem| feedback_name(stem)));
    names
}

fn feedback_name(stem: &str) -> String {
    format!("{FEEDBACK}{stem}.txt")
}

/// The feedback of each student whose number in Moodle is known, from the worksheet or the download.
fn moodle_letters<'a>(
    results: &'a Results,
    roster: Option<&'a Filled>,
    texts: &'a [String],
) -> Vec<Letter<'a>> {
    if roster.is_some_and(|filled| filled.has_teams) {
        // Some versions of Moodle take a team's number for a participant's, who would get its feedback.
        return Vec::new();
    }
    let is_moodles = results.class.as_ref().is_some_and(|class| class.layout == Layout::Moodle);
    let letter = |(index, student): (usize, &'a crate::results::Submission)| {
        let is_number = student.id.bytes().all(|byte| byte.is_ascii_digit());
        let downloaded = (is_moodles && is_number && student.name.is_some()).then_some(&student.id);
        let number = roster.and_then(|filled| filled.participants.get(&index)).or(downloaded)?;
        Some(Letter {
            number,
            name: student.name.as_deref().unwrap_or_default(),
            text: texts[index].as_bytes(),
        })
    };
    results.first().submissions.iter().enumerate().filter_map(letter).collect()
}

/// Also gives the results the roster's names, and marks the scores that moved.
pub fn write(folder: &OutFolder, sheets: &Sheets, results: &mut Results) -> Result<Written> {
    let mut names = vec![OutFolder::results_name(folder.shard)];
    if results.is_complete() {
        folder.claim(results)?;
    }
    if !results.is_complete() || results.shard().is_some() {
        folder.write(&names[0], |out| json::write(results, out))?;
        return Ok(Written { folder: folder.path.clone(), names, ..Written::default() });
    }
    let mut ledger = folder.ledger();
    ledger.note_scores(results);
    let mut roster = sheets.roster.as_ref().map(|roster| roster.fill(results));
    if let Some(filled) = &mut roster {
        filled.add_comments(|student| moodle::comment(results.total(student)));
    }
    folder.write(&names[0], |out| json::write(results, out))?;
    if let Some(marks) = sheets.marks.as_ref().filter(|marks| marks.has_grown) {
        folder.extend(Marks::NAME, |out| gradebook::write_marks(marks, out))?;
        names.push(Marks::NAME.into());
    }
    let earlier_gradebook = ledger.keep_if_of_others(GRADEBOOK)?;
    ledger.write(GRADEBOOK, |out| gradebook::write(results, out))?;
    names.push(GRADEBOOK.into());
    if let Some(filled) = &roster {
        ledger.write(ROSTER, |out| gradebook::write_roster(filled, out))?;
        names.push(ROSTER.into());
    }
    let title = results.class.as_ref().and_then(|class| class.title.as_deref());
    let texts = Vec::from_iter(results.totals().map(|total| feedback::text(title, total)));
    for (stem, text) in file_stems(&results.ids()).iter().zip(&texts) {
        ledger.write(&feedback_name(stem), |out| out.write_all(text.as_bytes()))?;
    }
    let letters = moodle_letters(results, roster.as_ref(), &texts);
    if !letters.is_empty() {
        ledger.write(MOODLE_ZIP, |out| moodle::write_zip(&letters, out))?;
        names.push(MOODLE_ZIP.into());
    }
    let (vanished, roster_removed) = (ledger.vanished(), roster.is_none() && ledger.has(ROSTER));
    let set_aside = ledger.close()?;
    folder.write(PAGE, |out| html::write(results, out))?;
    names.extend([PAGE.into(), FEEDBACK.into()]);
    let folder = folder.path.clone();
    Ok(Written { folder, names, roster, set_aside, vanished, earlier_gradebook, roster_removed })
}
