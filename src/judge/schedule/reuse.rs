//! Which results are stored and reused, and under what keys.

use super::ResultCache;
use super::fingerprint::{CaseFingerprints, Freshness};
use super::record::Record;
use super::row::{Row, RowProgram};
use crate::base::hash::Digest;
use crate::base::text::ByteString;
use crate::error::Result;
use crate::judge::{Judge, Rejection};
use crate::problem::Validator;
use crate::results::{CaseResult, StatedLimits, Submission, Verdict};

/// One program's part of a cache.
#[derive(Clone, Copy)]
pub struct Reuse<'a> {
    judge: &'a Judge,
    cache: &'a ResultCache,
    pub(super) cases: &'a CaseFingerprints,
    /// The hash of all but the case that its results depend on.
    program: Digest,
}

/// What came of a build, without the program: its limits and warnings, or its rejection.
type StoredBuild<R> = Result<(Option<StatedLimits>, Option<ByteString>), R>;

impl<'a> Reuse<'a> {
    pub(super) fn of(row: &Row<'a>) -> Result<Option<Self>> {
        let (judge, Submission { id, program, limits, .. }) = (row.judge, &row.submission);
        let Some((cache, program)) = row.cache.zip(program.as_ref()) else { return Ok(None) };
        // Messages name a student's files, so not even identical sources share what is kept.
        let setting = (judge.rules_fingerprint()?, id, limits, row.time_factor);
        let source = match &row.program {
            Some(RowProgram::Source(source)) => Some(&**source),
            _ => judge.problem.roles.answers.reference(),
        };
        let variants = source.and_then(|source| judge.variants_fingerprint(source));
        let program = Digest::of(&(setting, judge.program_fingerprint(program), variants));
        Ok(Some(Self { judge, cache, cases: judge.case_fingerprints()?, program }))
    }

    /// Puts in the record the build and the results that still hold. A failure is not reused for a
    /// submission that has come into doubt since.
    pub(super) fn recall(&self, row: &Row, record: &mut Record, takes_warm: bool) {
        match self.cache.get::<StoredBuild<Rejection>>(self.program) {
            Some(Ok(built)) => (record.submission.limits, record.submission.warnings) = built,
            Some(Err(rejection)) if record.submission.doubts.is_empty() => {
                record.abandon(|submission| rejection.describe(submission));
            }
            _ if matches!(row.program, Some(RowProgram::Built(_))) => {}
            _ => return,
        }
        for (position, &index) in row.cases.iter().enumerate() {
            if record.wants(position)
                && let Some(stored) = self.cache.get(self.key(index))
                && lasts(&stored, &record.submission)
                && (takes_warm || !stored.warm)
            {
                let result = self.judge.named(index, CaseResult { reused: true, ..stored });
                record.put(position, result, row.stop);
            }
        }
    }

    pub(super) fn store_build(&self, record: &Record, rejection: Option<&Rejection>) {
        let Submission { limits, warnings, doubts, .. } = &record.submission;
        let lasts = rejection.is_none_or(|rejection| rejection.repeatable && doubts.is_empty());
        let is_new = self.cache.get::<StoredBuild<Rejection>>(self.program).is_none();
        if lasts && is_new && record.is_as_surveyed {
            let build: StoredBuild<_> = rejection.map_or(Ok((*limits, warnings.clone())), Err);
            self.cache.put(self.program, &build);
        }
    }

    pub(super) fn store_case(&self, record: &Record, position: usize) {
        let result = &record.submission.cases[position];
        if record.is_as_surveyed && lasts(result, &record.submission) {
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

/// Remembers the cases that passed a check which is no run of a row, such as a validator's.
pub struct PassCache<'a>(Option<Reuse<'a>>);

impl<'a> PassCache<'a> {
    /// `check` names the check, and whatever it depends on besides the judge's rules, the format,
    /// the `validators` and the case.
    pub fn new(
        judge: &'a Judge,
        cache: Option<&'a ResultCache>,
        check: &str,
        validators: &[Validator],
    ) -> Result<Self> {
        let identify = |role: &Validator| {
            let program = judge.builder.survey(&role.source).ok()?.provenance.ok()?;
            Some(Digest::of(&(&role.name, role.protocol, &role.args, program.fingerprint)))
        };
        let Some(cache) = cache else { return Ok(Self(None)) };
        let Some(validators) = validators.iter().map(identify).collect::<Option<Vec<_>>>() else {
            return Ok(Self(None));
        };
        let format = judge.problem.roles.inputs.format.as_ref().map(|format| &format.text);
        let program = Digest::of(&(judge.rules_fingerprint()?, check, validators, format));
        Ok(Self(Some(Reuse { judge, cache, cases: judge.case_fingerprints()?, program })))
    }

    /// What `check` finds wrong with a case. It is not called if it found nothing before.
    pub fn fault<T>(
        &self,
        index: usize,
        check: impl FnOnce() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let Some(Reuse { judge, cache, cases, program }) = self.0 else { return check() };
        let (case, settings) = (&judge.problem.cases[index], &judge.problem.cases[index].settings);
        let args = (&settings.validator_args, &settings.answer_validator_args);
        let key =
            Digest::of(&(program, cases.get(index), args, &settings.conditions, &settings.groups));
        if cache.get(key) == Some(true) {
            return Ok(None);
        }
        let (fault, freshness) = cases.watch(case, index, check);
        if matches!((&fault, freshness), (Ok(None), Freshness::Untouched)) {
            cache.put(key, &true);
        }
        fault
    }
}
