//! Building submissions and the reference, and taking answers from the reference.

use std::time::Duration;

use super::pool::{Slot, Worker};
use super::run::{Attempt, Build, Rejection, Runnable, Trial, Variant};
use super::tool::{self, Tool};
use super::{Data, Judge};
use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::problem::{CaseSettings, Provider};
use crate::process::{Isolation, Limits};
use crate::program::{Built, Source};
use crate::results::Verdict;

impl Judge {
    /// Builds a submission in each way that the cases need. `Err` is never the submission's fault.
    pub fn build(&self, worker: &mut Worker, source: &Source) -> Result<Build> {
        let whole = build_variant(self, worker, source)?;
        let Some(public) = source.without_hidden_files() else { return Ok(whole) };
        if !has_visible_cases(self) {
            let Err(rejection) = whole else { return Ok(whole) };
            let mut message = b"it does not build with the hidden files\n".to_vec();
            if let Ok(Err(alone)) = build_variant(self, worker, &public) {
                message.extend(b"Without them, the compiler says:\n".iter().chain(&*alone.message));
            }
            return Ok(Err(Rejection { message: ByteString(message), ..rejection }));
        }
        let (mut runnable, other) = match (build_variant(self, worker, &public)?, whole) {
            (Err(rejection), _) => return Ok(Err(rejection)),
            (public, Ok(whole)) => (whole, (Variant::Public, public)),
            (Ok(public), rejected) => (public, (Variant::Whole, rejected)),
        };
        runnable.variants.push(other);
        Ok(Ok(runnable))
    }

    /// How a build is confined. Asking also gets the workers' sandboxes ready for it.
    pub fn isolation_of(&self, build: &Build) -> Result<Isolation> {
        let Ok(runnable) = build else { return self.executor.sandbox.isolation() };
        let Some(program) = runnable.program() else { return Ok(Isolation::None) };
        let workers = self.executor.pool.jobs().min(self.problem.selected.len());
        self.executor.sandbox.isolation_for(&program.command(&self.limits), workers)
    }

    /// The external reference under a tool's limits, or else the built-in one, if there is either.
    pub fn reference(&self, worker: &mut Worker) -> Result<Option<&Runnable>> {
        let build = || {
            let source = match &self.problem.roles.answers.solver {
                None => return Ok(None),
                Some(Provider::Model(simulator)) => {
                    return Ok(Some(Runnable::simulator(self, *simulator)));
                }
                Some(Provider::Program(source)) => source,
            };
            let mut reference = build_reference(self, worker, source, tool::limits(self))?;
            if let Some(public) = source.without_hidden_files()
                && has_visible_cases(self)
            {
                let public = build_reference(self, worker, &public, tool::limits(self))?;
                reference.variants.push((Variant::Public, Ok(public)));
            }
            Ok(Some(reference))
        };
        self.reference.get_or_init(build).as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    /// The external reference, if answers come from one, with no more than this much time for each.
    pub fn hurried_reference(
        &self,
        worker: &mut Worker,
        time: Duration,
    ) -> Result<Option<Runnable>> {
        let (roles, usual) = (&self.problem.roles, tool::limits(self));
        let source = roles.answers.reference().filter(|_| roles.task.has_output());
        let limits = Limits::new(time, usual.memory, usual.output);
        source.map(|source| build_reference(self, worker, source, limits)).transpose()
    }

    /// What the reference prints for an input.
    pub fn answer_to(
        &self,
        worker: &mut Worker,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Data> {
        self.reference_output(worker, question(input, settings))
    }

    /// The same, for a trial that has no answer.
    pub(super) fn reference_output(&self, worker: &mut Worker, trial: Trial) -> Result<Data> {
        if !self.problem.roles.task.has_output() {
            return Ok(Data::default());
        }
        let reference = self.reference(worker)?.ok_or_else(|| {
            Error::new("there is no reference to take answers from")
                .advise("name a correct solution with --reference, or `reference` in grader.toml")
        })?;
        kept_output(self.attempt(worker, reference, &Trial { keep_output: true, ..trial }))
    }

    /// What a hurried reference prints for an input, or `None` if it runs out of time or memory.
    pub fn answer_if_able(
        &self,
        worker: &mut Worker,
        reference: &Runnable,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Option<Data>> {
        let attempt = self.attempt(worker, reference, &question(input, settings));
        match attempt.result.verdict {
            Verdict::TimeLimit | Verdict::MemoryLimit => Ok(None),
            _ => kept_output(attempt).map(Some),
        }
    }
}

fn has_visible_cases(judge: &Judge) -> bool {
    judge.problem.cases.iter().any(|case| case.visible)
}

fn build_variant(judge: &Judge, worker: &mut Worker, source: &Source) -> Result<Build> {
    match tool::compile(judge, worker, source)? {
        Built::Ready(program) => Ok(Ok(Runnable::built(program, judge.limits, Slot::Main))),
        Built::Rejected { message, doubt, repeatable } => {
            if source.depends_on_set_up() && !source.trusted {
                // If the reference does not build either, the provided files or commands are at fault.
                judge.reference(worker)?;
            }
            Ok(Err(Rejection { message: message.as_str().into(), doubt, repeatable }))
        }
    }
}

fn build_reference(
    judge: &Judge,
    worker: &mut Worker,
    source: &Source,
    limits: Limits,
) -> Result<Runnable> {
    let Tool { program, slot, .. } = judge.tool(worker, source, "reference")?;
    Ok(Runnable::built(program, limits, Slot::Tool(slot)))
}

fn question<'a>(input: &Data, settings: &'a CaseSettings) -> Trial<'a> {
    Trial { input: input.clone(), answer: None, settings, case: None, keep_output: true }
}

/// The output that a reference's attempt kept, if it ended cleanly.
fn kept_output(Attempt { result, output, .. }: Attempt) -> Result<Data> {
    match (result.verdict, output) {
        (Verdict::Unchecked | Verdict::Accepted, Some(output)) => Ok(output),
        _ => {
            Err(tool::failure("reference", &result.reason().to_string(), result.detail().stderr()))
        }
    }
}
