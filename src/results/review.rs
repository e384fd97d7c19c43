//! Which version of a student's work a person had seen when they gave it a mark.
//!
//! The sheet that holds the mark is never written, so the results remember this, and each grading
//! takes it over from the last.

use serde::{Deserialize, Serialize};

use super::serde_as::is_default;
use super::{Grade, Results};

/// Two hashes, since each may change for another cause: the first with a file that is no part of
/// the program, and the second with the config.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkVersion {
    /// Of all that the student handed in.
    upload: Option<String>,
    /// Of the program or, for a set's total, of each program.
    source: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// What the person wrote: the mark and its comment.
    entry: String,
    work: WorkVersion,
    /// The work has changed since, so the mark does not count.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outdated: bool,
}

impl WorkVersion {
    fn differs_from(&self, other: &Self) -> bool {
        let is_same_upload = self.upload.is_some() && self.upload == other.upload;
        let is_same_source = self.source.is_some() && self.source == other.source;
        self != other && !is_same_upload && !is_same_source
    }
}

impl Review {
    /// The review of an `entry` for the work as it is `now`. `last` is the review that the last
    /// grading had, and `last_seen` the work that it graded.
    ///
    /// A new or edited entry is for the work that was last graded, since the person went by that.
    pub fn new(
        entry: String,
        now: &WorkVersion,
        last: Option<&Self>,
        last_seen: Option<&WorkVersion>,
    ) -> Self {
        let work = match last {
            Some(last) if last.entry == entry => &last.work,
            _ => last_seen.unwrap_or(now),
        };
        let outdated = work.differs_from(now);
        Self { entry, work: if outdated { work.clone() } else { now.clone() }, outdated }
    }
}

impl Results {
    /// A student's grade and the version of their work: on the problem of this name in a set, or
    /// else on the whole. The student is given by their index.
    pub fn work_of(&self, index: usize, problem: Option<&str>) -> Option<(&Grade, WorkVersion)> {
        let total = self.total(index);
        let parts = total.parts().filter(|(one, _)| problem.is_none_or(|name| name == one.name()));
        let parts = Vec::from_iter(parts.map(|(_, part)| part));
        let grade = if problem.is_some() { &parts.first()?.grade } else { total.grade };
        let hashes = parts.iter().map(|part| Some(part.program.as_ref()?.source_hash.as_str()));
        let source = hashes.collect::<Option<Vec<_>>>().map(|hashes| hashes.join(" "));
        let upload = self.assignment().and_then(|all| all.work.get(&total.student.id)).cloned();
        Some((grade, WorkVersion { upload, source }))
    }
}
