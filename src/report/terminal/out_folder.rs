//! What a grading left in its out folder, and what became of the roster.

use std::path::PathBuf;

use super::{fact, field, list};
use crate::base::units::count;
use crate::grade::{Filled, ImportObstacle};
use crate::report::escape;
use crate::report::evidence::{self, RenderOptions};
use crate::report::grades::{ROSTER, Written};
use crate::results::Results;

pub fn written(look: RenderOptions, results: &Results, written: &Written) -> String {
    let mut text = written.roster.as_ref().map(|filled| roster(look, filled)).unwrap_or_default();
    if written.roster_removed {
        text += &fact(look, "removed", &format!("the earlier {ROSTER}; --roster writes a new one"));
    }
    text += &list(look, "vanished", &written.vanished);
    if let Some(copy) = &written.earlier_gradebook {
        text += &fact(look, "kept", &format!("their gradebook, as {}", copy.display()));
    }
    text += &set_aside(look, &written.set_aside);
    let remark = match (results.is_complete(), results.shard()) {
        (false, _) => ", but no gradebook; the same command, without --fresh, resumes",
        (true, Some(_)) => "; `grader report --out` makes the gradebook from all shards",
        (true, None) => "",
    };
    let (folder, names) = (escape::path(&written.folder), written.names.join(", "));
    text + &field(look, "wrote", &format!("in {folder}: {names}{remark}"))
}

fn roster(look: RenderOptions, filled: &Filled) -> String {
    let scaled = match filled.scaled_to {
        Some(max) => format!(", scaled to its {max} points"),
        None if filled.states_full_marks => String::new(),
        None => ", not scaled, since it states no full marks".into(),
    };
    let done = format!("{} under `{}`{scaled}", count(filled.rows_filled, "score"), filled.column);
    let not_imported =
        filled.not_imported.iter().map(|(who, obstacle)| format!("{who} ({})", why(*obstacle)));
    let mut text = fact(look, "roster", &done)
        + &list(look, "absent", &filled.absent)
        + &list(look, "excused", &filled.excused)
        + &list(look, "missing", &filled.missing)
        + &list(look, "unmatched", &filled.unmatched)
        + &list(look, "no import", &not_imported.collect::<Vec<_>>());
    if !filled.missing.is_empty() {
        let advice = "the roster says that the missing handed in work: download it again";
        text += &evidence::help(advice, look);
    }
    if !filled.unmatched.is_empty() {
        let advice = "the unmatched have no row that is theirs alone: export this assignment's \
                      roster again, or enter their grades in the LMS";
        text += &evidence::help(advice, look);
    }
    text
}

fn why(obstacle: ImportObstacle) -> &'static str {
    match obstacle {
        ImportObstacle::NoScore => "no score",
        ImportObstacle::NotAssigned => "not assigned to them in Canvas",
        ImportObstacle::Locked => "locked in Moodle",
        ImportObstacle::OutOfRange => "not between 0 and Moodle's maximum",
    }
}

/// Files that a person had edited, and where each edit is now.
fn set_aside(look: RenderOptions, files: &[(PathBuf, PathBuf)]) -> String {
    let mut text = String::new();
    for (file, copy) in files {
        let line = format!("{} was edited; that version is now {}", file.display(), copy.display());
        text += &fact(look, "kept", &line);
    }
    if files.iter().any(|(file, _)| file.extension().is_some_and(|extension| extension == "csv")) {
        text += &field(look, "help", "changes to scores last if they are made in adjustments.csv");
    }
    text
}
