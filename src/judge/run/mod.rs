//! One program on one input, as a row of steps.
//!
//! | Step | From | To |
//! |---|---|---|
//! | [`stage`] | the program and the case | a command, its limits and its files |
//! | [`execute`] | a stage | how the process ended, and what it made |
//! | [`assess`] | that | a verdict and its reason |
//! | [`explain`] | a failure | more evidence, for which it runs nothing |
//! | [`suggest`] | a failure | the setting that would allow it, found by running the case again |
//!
//! [`decide`] repeats the first three until a run can be believed. [`test_batch`] and [`linter`] take
//! the first two, and assess a run in their own way.

mod assess;
mod checker;
mod decide;
mod difference;
mod ending;
mod execute;
mod explain;
mod feed;
mod folders;
mod ledger;
mod linter;
mod own_paths;
mod parts;
mod placeholder;
mod runnable;
mod setup;
mod stage;
mod suggest;
mod test_batch;
mod test_report;
#[cfg(test)]
mod tests;
mod warm;

pub(super) use self::checker::Checker;
pub(super) use self::difference::Differ;
pub(super) use self::ending::{reason, stderr};
pub(super) use self::folders::FreshFolder;
pub use self::parts::Produced;
pub use self::runnable::{Build, Rejection, Runnable};
pub use self::setup::Setups;
pub use self::test_batch::list_tests;
use super::{Data, Judge, Worker};
use crate::error::{Error, Result};
use crate::problem::{Case, CaseSettings, Inline, JudgedBy};
use crate::results::{CaseResult, Evidence, Verdict};

/// An input to judge a program on, which need not be one of the problem's cases.
#[derive(Clone)]
pub struct Trial<'a> {
    pub input: Data,
    /// Without one, a clean run is `UNCHECKED`.
    pub answer: Option<Data>,
    pub settings: &'a CaseSettings,
    /// Its index among the problem's cases, which says what a checker's points are worth.
    pub case: Option<usize>,
    pub keep_output: bool,
}

pub struct Attempt {
    /// Its name and index are not set.
    pub result: CaseResult,
    /// If the trial asked for it, and the run ended cleanly.
    pub output: Option<Data>,
    /// If the trial asked for the output, however the run ended.
    pub produced: Option<Box<Produced>>,
}

impl From<CaseResult> for Attempt {
    fn from(result: CaseResult) -> Self {
        Self { result, output: None, produced: None }
    }
}

/// What every step is about.
#[derive(Clone, Copy)]
struct CaseRun<'a> {
    judge: &'a Judge,
    runnable: &'a Runnable,
    trial: &'a Trial<'a>,
}

impl<'a> CaseRun<'a> {
    /// `None` if the input is not one of the problem's cases.
    fn case(self) -> Option<&'a Case> {
        Some(&self.judge.problem.cases[self.trial.case?])
    }
}

impl Judge {
    /// Judges a trial. A failure of ours is a judge error in the result.
    pub fn attempt(&self, worker: &mut Worker, runnable: &Runnable, trial: &Trial) -> Attempt {
        let case = trial.case.map(|index| &self.problem.cases[index]);
        let variant = case.map(|case| self.problem.variant_of(case)).unwrap_or_default();
        let runnable = match runnable.variant(variant) {
            Ok(runnable) => runnable,
            Err(rejection) => return rejection.fails_case().into(),
        };
        let run = CaseRun { judge: self, runnable, trial };
        let judged = match &trial.settings.judged_by {
            JudgedBy::Output => None,
            JudgedBy::Test(test) => {
                Some(test_batch::judge(worker, run, &[test]).map(|mut all| all.remove(0)))
            }
            JudgedBy::Linter(share) => Some(linter::judge(worker, run, share.as_ref())),
        };
        if let Some(result) = judged {
            return result.unwrap_or_else(|error| self.judge_error(error)).into();
        }
        let mut attempt =
            decide::decide(worker, run).unwrap_or_else(|error| self.judge_error(error).into());
        let result = &mut attempt.result;
        if !matches!(result.verdict, Verdict::Accepted | Verdict::Skipped) {
            explain::explain(run, result);
        }
        if result.verdict.is_failure() {
            suggest::find_setting(worker, run, result.detail_mut());
            explain::withhold_provided_code(run, result.detail_mut());
        }
        attempt
    }

    /// Judges the unit tests at these indices together. They must have one variant and one set of limits.
    pub(super) fn judge_tests(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        indices: &[usize],
    ) -> Vec<CaseResult> {
        let (cases, trial) = (&self.problem.cases, self.trial(indices[0]));
        let tests = Vec::from_iter(indices.iter().filter_map(|&index| cases[index].test()));
        let results = match runnable.variant(self.problem.variant_of(&cases[indices[0]])) {
            Ok(runnable) => {
                test_batch::judge(worker, CaseRun { judge: self, runnable, trial: &trial }, &tests)
            }
            Err(rejection) => Ok(vec![rejection.fails_case(); tests.len()]),
        };
        let results = results.unwrap_or_else(|error| vec![self.judge_error(error); tests.len()]);
        indices.iter().zip(results).map(|(&index, result)| self.named(index, result)).collect()
    }

    /// As [`Self::attempt`], for a trial of the problem's case at `index`. With no answer, it takes
    /// one from an external reference.
    pub fn attempt_case(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        index: usize,
        mut trial: Trial,
    ) -> Attempt {
        let roles = &self.problem.roles;
        let can_ask = roles.answers.reference().is_some()
            && trial.settings.judged_by == JudgedBy::Output
            && !runnable.is_reference
            && !trial.settings.ignores_output;
        if trial.answer.is_none() && (can_ask || !roles.task.has_output()) {
            match self.reference_output(worker, trial.clone()) {
                Ok(answer) => trial.answer = Some(answer),
                Err(error) => return self.named(index, self.judge_error(error)).into(),
            }
        }
        let attempt = self.attempt(worker, runnable, &trial);
        Attempt { result: self.named(index, attempt.result), ..attempt }
    }

    /// Judges an output that already exists, by the checkers or else by comparison.
    pub fn assess(&self, worker: &mut Worker, trial: &Trial, output: &Data) -> Result<CaseResult> {
        assess::output(worker, self, trial, output)
    }

    /// The problem's case at `index`, as it is stored.
    pub fn trial(&self, index: usize) -> Trial<'_> {
        let case = &self.problem.cases[index];
        let (input, answer) = (Data::input_of(case), Data::answer_of(case));
        Trial { input, answer, settings: &case.settings, case: Some(index), keep_output: false }
    }

    /// A case's answer, as a program would print it.
    pub fn stored_answer(&self, index: usize) -> Result<Data> {
        let Trial { answer, settings, .. } = self.trial(index);
        answer.unwrap_or_default().as_answer(settings)
    }

    /// The result, as that of the case at `index`. The default result is that of a skipped case.
    pub fn named(&self, index: usize, mut result: CaseResult) -> CaseResult {
        let case = &self.problem.cases[index];
        if let Some(detail) = &mut result.detail {
            let path = case.settings.inline.as_ref().map_or(&*case.input, Inline::path);
            detail.add(Evidence::Path(self.problem.shown(path).as_path().into()));
            explain::describe_case(&case.settings, result.verdict, detail);
        }
        CaseResult { name: case.name.clone(), index, visible: case.visible, ..result }
    }

    /// The result of a case on which our side failed.
    pub(super) fn judge_error(&self, mut error: Error) -> CaseResult {
        if self.executor.is_cancelled() {
            // The signal has cut a tool short.
            return CaseResult::new(Verdict::Skipped);
        }
        error.path = error.path.map(|path| self.problem.shown(&path));
        CaseResult { detail: Some(Box::new(error.into())), ..CaseResult::new(Verdict::JudgeError) }
    }
}
