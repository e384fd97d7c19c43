//! Multi-pass problems: the program runs again for as long as the judge leaves it another input.
//!
//! Each pass is a run of its own, with the full limits and a new working folder. Only the judge's
//! feedback folder lasts from one pass to the next, and the program never sees that.

use std::fs;

use super::attempt::{Draft, Trial};
use super::checker::Checker;
use super::data::Data;
use super::decide::load_could_explain;
use super::execute::Execution;
use super::feed::Feed;
use super::runnable::Runnable;
use super::stage::Stage;
use crate::base::temp::TempFolder;
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::judge::pool::Worker;
use crate::judge::protocol::{NEXT_PASS, Ruling};
use crate::process::{Command, Limits, Scratch, Usage};
use crate::results::{CaseResult, Evidence, Hint, Verdict};

/// What the checker or interactor hands on from one pass to the next.
pub(super) struct Handover {
    /// The input of this pass, unless it is the first.
    pub input: Option<Data>,
    next_input: Option<Data>,
    feedback: TempFolder,
}

impl Handover {
    /// Puts back what the last pass left in the feedback folder.
    pub fn restore(&self, feedback: &Scratch) -> Result<()> {
        feedback.copy_in(self.feedback.path())
    }

    /// Takes the next input from the feedback folder, if there is one, and keeps the rest for then.
    pub fn keep(&mut self, judge: &Checker, ruling: &Ruling, feedback: &Scratch) -> Result<()> {
        let Some(next) = feedback.open(NEXT_PASS) else { return Ok(()) };
        if !ruling.accepted {
            let name = &judge.tool.name;
            return Err(Error::new(format!(
                "the {name} failed: it rejected, yet wrote {NEXT_PASS}"
            ))
            .advise("write that file only once the pass is known to be right"));
        }
        self.next_input = Some(Data::collect(next)?);
        self.feedback = TempFolder::new()?;
        feedback.copy_out("", self.feedback.path())?;
        let _ = fs::remove_file(self.feedback.path().join(NEXT_PASS));
        Ok(())
    }
}

/// All that is the same in each pass of one run.
pub(super) struct MultiPass<'a> {
    pub runnable: &'a Runnable,
    pub trial: &'a Trial<'a>,
    /// For the first pass.
    pub feed: &'a Feed,
    /// It takes the place of the program's own.
    pub command: Option<Command>,
    pub max_passes: usize,
}

impl Judge {
    /// Each pass is held to `allowed`, and described against `limits`. The last one decides.
    pub(super) fn run_passes(
        &self,
        worker: &mut Worker,
        run: &MultiPass,
        [limits, allowed]: [Limits; 2],
    ) -> Result<Draft> {
        let MultiPass { runnable, trial, max_passes, .. } = *run;
        let mut handover = Handover { input: None, next_input: None, feedback: TempFolder::new()? };
        let mut most = Usage::default();
        for pass in 1..=max_passes {
            let input = handover.input.as_ref().unwrap_or(&run.feed.input).clone();
            let feed = Feed { input, ..*run.feed };
            let command = run.command.clone();
            let stage = Stage::new(
                &self.problem,
                &runnable.kind,
                trial,
                &feed,
                command,
                &mut worker.fresh,
            )?;
            let execution = Execution { stage: &stage, warm: None, keeps_all: false };
            let (both, handed) = ([limits, allowed], &mut handover);
            let mut draft = match &self.interactor {
                Some(judge) => {
                    self.interact(worker, (judge, Some(handed)), runnable, &execution, trial, both)?
                }
                None => self.checked_pass(worker, run, &execution, both, handed)?,
            };
            let Usage { cpu, wall, memory } = draft.outcome.usage;
            most = Usage {
                cpu: cpu.max(most.cpu),
                wall: wall.max(most.wall),
                memory: memory.max(most.memory),
            };
            handover.input = handover.next_input.take();
            if handover.input.is_some() && !load_could_explain(&draft.outcome, &limits) {
                continue;
            }
            let mut result = draft.attempt.result.using(most);
            if result.verdict.is_failure() && pass > 1 {
                let detail = result.detail_mut();
                detail.add(Evidence::Input(feed.input.clip()?));
                detail.hint(Hint::LaterPass(pass as usize));
            }
            draft.attempt = result.into();
            return Ok(draft);
        }
        Err(Error::new(format!("the judge asked for more than {max_passes} passes")).advise(
            "raise `passes` in grader.toml, or `validation_passes` in a package's `limits`",
        ))
    }

    /// One pass with no dialogue: the program's output goes to the checker.
    fn checked_pass(
        &self,
        worker: &mut Worker,
        MultiPass { runnable, trial, .. }: &MultiPass,
        execution: &Execution,
        limits: [Limits; 2],
        handover: &mut Handover,
    ) -> Result<Draft> {
        let input = match &handover.input {
            Some(input) => input.clone(),
            None => trial.input.as_fed(trial.settings)?,
        };
        let unjudged = Trial { input, answer: None, keep_output: true, ..**trial };
        let mut draft = self.run_batch(worker, runnable, execution, &unjudged, None, limits)?;
        let is_clean =
            matches!(draft.attempt.result.verdict, Verdict::Unchecked | Verdict::Accepted);
        let Some(output) = draft.attempt.output.take().filter(|_| is_clean) else {
            return Ok(draft);
        };
        let answer = trial.answer.clone().unwrap_or_default().as_answer(trial.settings)?;
        let checker = &self.checkers[0];
        let data = [&unjudged.input, &answer, &output];
        let ruling = checker.run(worker, trial, data, Some(handover))?;
        let result: CaseResult = self.ruled(checker, trial, ruling)?;
        draft.attempt = result.after(&draft.outcome, runnable, Some(output.clip()?)).into();
        Ok(draft)
    }
}
