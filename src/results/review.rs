//! Which version of a student's work a person had seen when they gave it a mark.
//!
//! The sheet that holds the mark does not say, so the results remember this, and each grading
//! takes it over from the last.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::serde_as::is_default;
use super::{Grade, Results, Submission};
use crate::base::text::nfc;
use crate::program::Provenance;

/// Several hashes, since each may change for another cause: the first with a file that is no part
/// of the program, and the others with the config.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
struct WorkVersion {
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

/// Compares today's work with that of the last grading.
pub struct Reviewer<'a> {
    now: &'a Results,
    last: &'a Results,
    last_indices: HashMap<String, usize>,
}

impl<'a> Reviewer<'a> {
    /// The review of an `entry` about the student at `index`: on the problem of this name, or else
    /// on the whole. `earlier` finds the review that the last grading had.
    ///
    /// A new or edited entry is for the work that was last graded, since the person went by that.
    pub fn review(
        &self,
        index: usize,
        problem: Option<&str>,
        entry: String,
        earlier: impl FnOnce(&'a Grade, &'a Submission) -> Option<&'a ScoreReview>,
    ) -> Option<ScoreReview> {
        let (_, student, now) = self.now.work_of(index, problem)?;
        let before = self.last_indices.get(&nfc(&student.id));
        let work = match before.and_then(|&index| self.last.work_of(index, problem)) {
            Some((grade, submission, seen)) => match earlier(grade, submission) {
                Some(review) if review.entry == entry => review.work.clone(),
                _ => seen,
            },
            None => now.clone(),
        };
        let outdated = work.differs_from(&now);
        Some(ScoreReview { entry, work: if outdated { work } else { now }, outdated })
    }
}

impl Results {
    /// `last` are the results of the last grading, if these are not the only ones.
    pub fn reviewer<'a>(&'a self, last: Option<&'a Self>) -> Reviewer<'a> {
        let last = last.unwrap_or(self);
        let last_indices = last.ids().into_iter().map(nfc).zip(0..).collect();
        Reviewer { now: self, last, last_indices }
    }

    /// A student's grade, their first submission and the version of their work: on the problem of
    /// this name, or else on the whole.
    fn work_of(
        &self,
        index: usize,
        problem: Option<&str>,
    ) -> Option<(&Grade, &Submission, WorkVersion)> {
        let total = self.total(index);
        let parts = total.parts().filter(|(one, _)| problem.is_none_or(|name| name == one.name()));
        let parts = Vec::from_iter(parts.map(|(_, part)| part));
        let first = *parts.first()?;
        let grade = if problem.is_some() { &first.grade } else { total.grade };
        let joined = |hash: fn(&Provenance) -> &str| {
            let hashes = parts.iter().map(|part| part.program.as_ref().map(hash));
            hashes.collect::<Option<Vec<_>>>().map(|hashes| hashes.join(" "))
        };
        let source = joined(|program| &program.source_hash);
        let own = joined(|program| program.own_hash.as_ref().unwrap_or(&program.source_hash));
        let own = if own == source { None } else { own };
        let upload = self.assignment().and_then(|all| all.work.get(&total.student.id)).cloned();
        Some((grade, first, WorkVersion { upload, source, own }))
    }
}
