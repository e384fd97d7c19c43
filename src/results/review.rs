//! Which version of a student's work a person had seen when they gave it a mark.
//!
//! The sheet that holds the mark is never written, so the results remember this, and each grading
//! takes it over from the last.

use serde::{Deserialize, Serialize};

use super::serde_as::is_default;
use super::{Grade, Results};
use crate::program::Provenance;

/// Several hashes, since each may change for another cause: the first with a file that is no part
/// of the program, and the others with the config.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkVersion {
    /// Of all that the student handed in.
    upload: Option<String>,
    /// Of the program or, for a set's total, of each program.
    source: Option<String>,
    /// The same without the provided files, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    own: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScoreReview {
    /// What the person wrote: the mark and its comment.
    entry: String,
    work: WorkVersion,
    /// The work has changed since, so the mark does not count.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outdated: bool,
}

impl WorkVersion {
    fn differs_from(&self, other: &Self) -> bool {
        let hashes =
            [(&self.upload, &other.upload), (&self.source, &other.source), (&self.own, &other.own)];
        self != other && hashes.iter().all(|(one, other)| one.is_none() || one != other)
    }
}

impl ScoreReview {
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
        let joined = |hash: fn(&Provenance) -> &str| {
            let hashes = parts.iter().map(|part| part.program.as_ref().map(hash));
            hashes.collect::<Option<Vec<_>>>().map(|hashes| hashes.join(" "))
        };
        let source = joined(|program| &program.source_hash);
        let own = joined(|program| program.own_hash.as_ref().unwrap_or(&program.source_hash));
        let own = if own == source { None } else { own };
        let upload = self.assignment().and_then(|all| all.work.get(&total.student.id)).cloned();
        Some((grade, WorkVersion { upload, source, own }))
    }
}
