//! One program on one input: the run and its verdict.

use std::io::Read;
use std::time::Instant;

use super::data::Data;
use super::difference::compared;
use super::ending;
use super::execute::{Executed, Execution};
use super::parts::Produced;
use super::runnable::Runnable;
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::judge::pool::Worker;
use crate::platform::thread_time;
use crate::problem::{CaseSettings, Simulator};
use crate::process::{Limits, Outcome, Usage};
use crate::results::{CaseResult, Clip, Difference, Evidence, Hint, Reason, RunPart, Verdict};

use crate::base::units::Bytes;

/// An input to judge a program on, which need not be one of the problem's cases.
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

/// A run, before it is known to be the deciding one.
pub(super) struct Draft {
    pub attempt: Attempt,
    pub outcome: Outcome,
}

/// What became of an output as it was read.
enum Reading {
    Compared(Option<Box<Difference>>),
    Kept(Data),
}

impl From<CaseResult> for Attempt {
    fn from(result: CaseResult) -> Self {
        Self { result, output: None, produced: None }
    }
}

impl AsMut<CaseResult> for Attempt {
    fn as_mut(&mut self) -> &mut CaseResult {
        &mut self.result
    }
}

impl Judge {
    /// Judges the problem's case at `index`.
    pub fn judge_case(&self, worker: &mut Worker, runnable: &Runnable, index: usize) -> CaseResult {
        self.attempt_case(worker, runnable, index, self.trial(index)).result
    }

    /// As [`Self::judge_case`], for a trial of that case. With no answer, it takes one from an
    /// external reference.
    pub fn attempt_case(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        index: usize,
        mut trial: Trial,
    ) -> Attempt {
        let case = &self.problem.cases[index];
        let mut attempt = match self.fill_in_answer(worker, runnable, &mut trial) {
            Ok(()) => self.attempt(worker, runnable, &trial),
            Err(error) => self.judge_error(error).into(),
        };
        if let Some(detail) = &mut attempt.result.detail {
            detail.add(Evidence::Path(self.problem.shown(&case.input).as_path().into()));
        }
        attempt.result =
            CaseResult { name: case.name.clone(), index, visible: case.visible, ..attempt.result };
        attempt
    }

    /// The problem's case at `index`, as it is stored.
    pub fn trial(&self, index: usize) -> Trial<'_> {
        let case = &self.problem.cases[index];
        let (input, answer) = (Data::input_of(case), case.answer.clone().map(Data::File));
        Trial { input, answer, settings: &case.settings, case: Some(index), keep_output: false }
    }

    /// A case's answer, as a program would print it.
    pub fn stored_answer(&self, index: usize) -> Result<Data> {
        let case = &self.problem.cases[index];
        case.answer.clone().map_or(Data::default(), Data::File).as_answer(&case.settings)
    }

    /// The record of a case that was not run.
    pub fn skipped(&self, index: usize) -> CaseResult {
        let case = &self.problem.cases[index];
        CaseResult {
            name: case.name.clone(),
            index,
            visible: case.visible,
            ..CaseResult::default()
        }
    }

    /// The record of a case on which our side failed.
    pub fn failed_case(&self, index: usize, error: Error) -> CaseResult {
        let CaseResult { verdict, detail, .. } = self.judge_error(error);
        CaseResult { verdict, detail, ..self.skipped(index) }
    }

    /// Judges a trial. A failure of ours is a judge error in the result.
    pub fn attempt(&self, worker: &mut Worker, runnable: &Runnable, trial: &Trial) -> Attempt {
        let is_visible = trial.case.is_some_and(|index| self.problem.cases[index].visible);
        let runnable = match (&runnable.public, &runnable.hidden_rejection) {
            (Some(public), _) if is_visible => public,
            (_, Some(rejection)) if !is_visible => return rejection.fails_case().into(),
            _ => runnable,
        };
        let mut attempt = self
            .decide(worker, runnable, trial)
            .unwrap_or_else(|error| self.judge_error(error).into());
        if !matches!(attempt.result.verdict, Verdict::Accepted | Verdict::Skipped) {
            self.explain(runnable, trial, &mut attempt.result);
            self.explain_for_course(worker, runnable, trial, &mut attempt.result);
        }
        attempt
    }

    /// The run is held to `allowed`, and described against `limits`.
    pub(super) fn run_batch(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        execution: &Execution,
        trial: &Trial,
        answer_size: Option<Bytes>,
        [limits, allowed]: [Limits; 2],
    ) -> Result<Draft> {
        let Worker { launchers, differ, .. } = worker;
        let comparison = self.comparison(trial.settings);
        let has_one_answer =
            !trial.settings.ignores_output && trial.settings.other_answers.is_empty();
        let is_streamed = has_one_answer && self.checkers.is_empty() && !trial.keep_output;
        let streamed = trial.answer.as_ref().filter(|_| is_streamed);
        let read = |output: &mut dyn Read| match streamed {
            Some(answer) => differ.difference(comparison, answer, output).map(Reading::Compared),
            None => Data::collect(output).map(Reading::Kept),
        };
        let Executed { outcome, output, ignored_stdin, read, scratch } =
            execution.run(launchers.get(runnable.slot), allowed, answer_size, read)?;

        let stdout = match &read {
            Some(Ok(Reading::Kept(data))) if trial.keep_output => Some(data.clone()),
            _ => None,
        };
        let failure =
            ending::failure(&outcome, &limits, trial.settings.exit_code, runnable.program());
        let is_clean = failure.is_none();
        let mut result = match (failure, read) {
            (Some((verdict, reason)), _) => CaseResult::new(verdict).because(reason),
            (None, None) => {
                let name = self.problem.io.output.as_deref().unwrap_or_default();
                CaseResult::new(Verdict::WrongAnswer).because(Reason::NoOutputFile(name.into()))
            }
            (None, Some(read)) => match read? {
                Reading::Compared(difference) => compared(difference),
                Reading::Kept(data) => self.assess(worker, trial, &data)?,
            },
        };
        let (stage, run) = (&execution.stage, (scratch.as_ref(), &outcome));
        let collect = |data| Produced::collect(stage, run, data, result.verdict).map(Box::new);
        let produced = stdout.clone().map(collect).transpose()?;
        if is_clean {
            result = self.judge_parts(&mut worker.differ, trial.settings, run, result)?;
        }
        // The end of a merged stream is worth showing only where it may tell of a crash.
        let repeats_output =
            stage.merges_stderr() && (is_clean || output.size <= output.start.len() as u64);
        let mut result = result.after(&outcome, runnable, Some(output));
        if let Some(detail) = result.detail.as_mut().filter(|_| repeats_output) {
            detail.retain(|evidence| !matches!(evidence, Evidence::Stderr(_)));
        }
        // In C, `freopen` fails without a word.
        if result.verdict.is_failure()
            && ignored_stdin
            && !stage.gives_more_than_stdin()
            && let Some(program) = runnable.program().filter(|it| it.names_a_data_file())
        {
            result.doubt = result.doubt.or_else(|| program.own_input().map(Box::new));
            result.detail_mut().hint(Hint::OpensFile);
            result.detail_mut().hint(Hint::DeclareNamedFiles);
        }
        let attempt = Attempt { result, output: stdout.filter(|_| is_clean), produced };
        Ok(Draft { attempt, outcome })
    }

    pub(super) fn simulate(
        &self,
        worker: &mut Worker,
        simulator: Simulator,
        trial: &Trial,
    ) -> Result<Attempt> {
        let input = trial.input.for_model()?;
        let (started, cpu_before) = (Instant::now(), thread_time());
        let output = simulator.solve(&input).map_err(|fault| invalid(fault, trial))?;
        let usage =
            Usage { cpu: thread_time() - cpu_before, wall: started.elapsed(), memory: Bytes(0) };

        let output = Data::Memory(output);
        let mut result = self.assess(worker, trial, &output)?.using(usage);
        if result.verdict != Verdict::Accepted {
            result.detail_mut().add(Evidence::Output(output.clip()?));
        }
        let output = trial.keep_output.then_some(output);
        let produced =
            output.clone().map(|stdout| Box::new(Produced::only(stdout, result.verdict)));
        Ok(Attempt { result, output, produced })
    }

    fn fill_in_answer(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        trial: &mut Trial,
    ) -> Result<()> {
        let has_reference =
            self.problem.roles.answers.reference().is_some() && !runnable.is_reference;
        if trial.answer.is_none() && !self.problem.roles.task.has_output() {
            trial.answer = Some(Data::default());
        } else if trial.answer.is_none() && has_reference && !trial.settings.ignores_output {
            let asked =
                Trial { input: trial.input.clone(), answer: None, keep_output: true, ..*trial };
            trial.answer = Some(self.reference_output(worker, &asked)?);
        }
        Ok(())
    }

    fn judge_error(&self, mut error: Error) -> CaseResult {
        if self.executor.is_cancelled() {
            // The signal has cut a tool short.
            return CaseResult::new(Verdict::Skipped);
        }
        error.path = error.path.map(|path| self.problem.shown(&path));
        CaseResult { detail: Some(Box::new(error.into())), ..CaseResult::new(Verdict::JudgeError) }
    }
}

impl CaseResult {
    /// Adds what the run used and, unless it passed, what it printed.
    pub(super) fn after(
        self,
        outcome: &Outcome,
        runnable: &Runnable,
        output: Option<Clip>,
    ) -> Self {
        let mut result = self.using(outcome.usage);
        if !matches!(result.verdict, Verdict::Accepted | Verdict::Skipped) {
            let detail = result.detail_mut();
            detail.extend(output.map(Evidence::Output));
            detail.extend(ending::dialogue(outcome).map(Evidence::Dialogue));
            if detail.wrong_parts().iter().all(|wrong| wrong.part != RunPart::Stderr) {
                detail.extend(ending::stderr(outcome, runnable.program()).map(Evidence::Stderr));
            }
            if let Reason::ExitCode { found, .. } = detail.reason {
                detail.add(Evidence::ExitCode(found));
            }
        }
        if result.verdict.is_failure() {
            result.doubt = result.doubt.or(outcome.doubt.clone().map(Box::new));
        }
        result
    }
}

pub(super) fn invalid(fault: Error, trial: &Trial) -> Error {
    let fault = Error { path: trial.input.path().map(Into::into), ..fault };
    fault.advise("Correct programs disagree on such an input, so no answer is right. Mend or remove the case.")
}
