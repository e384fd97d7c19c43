//! Which of a row's results are stored and reused, and under what keys.

use super::row::Row;
use super::{CaseFingerprints, ResultCache};
use crate::base::hash::Digest;
use crate::error::Result;
use crate::judge::{Judge, Rejection};
use crate::program::Provenance;
use crate::results::{CaseResult, Evidence, StatedLimits, Submission, Verdict};

/// One program's part of a cache.
#[derive(Clone, Copy)]
pub struct Reuse<'a> {
    judge: &'a Judge,
    cache: &'a ResultCache,
    pub(super) cases: &'a CaseFingerprints,
    /// The hash of all but the program that its results depend on.
    setting: Digest,
    program: Digest,
}

/// What came of a build, without the program: its limits and warnings, or its rejection.
pub(super) type Build = Result<(StatedLimits, Option<crate::base::text::ByteString>), Rejection>;

impl<'a> Reuse<'a> {
    /// `rules` is the fingerprint of the row's judge.
    pub(super) fn of(row: &Row<'a>, rules: Digest) -> Result<Option<Self>> {
        let Submission { id, program, limits, .. } = &row.submission;
        let Some((cache, program)) = row.cache.zip(program.as_ref()) else { return Ok(None) };
        // Messages name a student's files, so not even identical sources share what is kept.
        let setting = Digest::of(&(rules, id, limits, row.time_factor));
        let cases = row.judge.case_fingerprints()?;
        Ok(Some(
            Self { judge: row.judge, cache, cases, setting, program: setting }.for_program(program),
        ))
    }

    /// The same, for what was really built. A source may change after it was first read.
    pub(super) fn for_program(self, program: &Provenance) -> Self {
        let program = self.judge.program_fingerprint(program);
        Self { program: Digest::of(&(self.setting, program)), ..self }
    }

    pub(super) fn build(&self) -> Option<Build> {
        self.cache.get(self.program)
    }

    pub(super) fn store_build(&self, build: &Build, submission: &Submission) {
        let lasts = |rejection: &Rejection| rejection.repeatable && submission.doubts.is_empty();
        if build.as_ref().err().is_none_or(lasts) && self.build().is_none() {
            self.cache.put(self.program, build);
        }
    }

    /// A failure is not reused for a submission that has come into doubt since.
    pub(super) fn case(&self, index: usize, submission: &Submission) -> Option<CaseResult> {
        let stored = self.cache.get(self.key(index)).filter(|case| lasts(case, submission))?;
        Some(self.for_case(index, CaseResult { reused: true, ..stored }))
    }

    /// A result that holds for the case at `index`, under that case's name.
    pub(super) fn for_case(&self, index: usize, mut result: CaseResult) -> CaseResult {
        let (problem, case) = (&self.judge.problem, &self.judge.problem.cases[index]);
        if result.detail().path().is_some() {
            result.detail_mut().add(Evidence::Path(problem.shown(&case.input).as_path().into()));
        }
        CaseResult { index, name: case.name.clone(), ..result }
    }

    pub(super) fn store_case(&self, result: &CaseResult, submission: &Submission) {
        if lasts(result, submission) {
            self.cache.put(self.key(result.index), result);
        }
    }

    /// Forgets the failures that have come into doubt since they were stored.
    pub fn forget_doubted(&self, submission: &Submission) {
        if submission.verdict() == Verdict::CompileError && !submission.doubts.is_empty() {
            self.cache.forget(self.program);
        }
        for case in submission.cases.iter().filter(|case| !lasts(case, submission)) {
            self.forget_case(case.index);
        }
    }

    pub(super) fn forget_case(&self, index: usize) {
        self.cache.forget(self.key(index));
    }

    /// Whether a case is visible decides how much is kept of a failure.
    fn key(&self, index: usize) -> Digest {
        let case = &self.judge.problem.cases[index];
        Digest::of(&(self.program, &case.name, case.visible, self.cases.get(index)))
    }
}

fn lasts(result: &CaseResult, submission: &Submission) -> bool {
    match result.verdict {
        Verdict::Accepted | Verdict::Unchecked => true,
        Verdict::Skipped | Verdict::JudgeError => false,
        _ => result.doubt.is_none() && submission.doubts.is_empty(),
    }
}
