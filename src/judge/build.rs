//! Building submissions and the reference, and taking answers from the reference.

use std::time::Duration;

use super::pool::{Slot, Worker};
use super::run::{Attempt, Build, Rejection, Runnable, Trial};
use super::tool::{self, Tool};
use super::{Data, Judge};
use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::problem::{CaseSettings, Provider, Variant};
use crate::process::{Isolation, Limits};
use crate::program::{Built, DetectError, Program, Purpose, Source};
use crate::results::Verdict;

const WITHOUT_HIDDEN_FILES: &str = "without the hidden files, the compiler says:\n";

impl Judge {
    /// Builds a submission in each way that the cases need. `Err` is never the submission's fault.
    pub fn build(&self, worker: &mut Worker, source: &Source) -> Result<Build> {
        let variants = self.problem.variants();
        if variants == [Variant::default()] && source.hidden.is_empty() {
            return build_variant(self, worker, source);
        }
        let (mut builds, mut said) = (Vec::new(), Vec::new());
        let (mut is_explained, mut unchecked) = (false, None);
        for variant in variants {
            let own = self.problem.source_for(variant, source);
            let build = match self.builder.try_survey(&own) {
                Ok(_) | Err(DetectError::Failed(_)) => build_variant(self, worker, &own)?,
                // It lacks the file that these cases are about.
                Err(unclear) => {
                    let message = format!("{}\n", Error::from(unclear).cause).as_str().into();
                    Err(Rejection { message, doubt: None, repeatable: true })
                }
            };
            // A compiler that had hidden files before it may quote them.
            if own.hidden.is_empty() {
                said.extend(match &build {
                    Ok(runnable) => runnable.program().and_then(Program::warnings),
                    Err(rejection) => Some(rejection.message.clone()),
                });
                is_explained |= build.is_err();
            } else if may_hide_a_fault(&own, &build) {
                unchecked = Some(variant);
            }
            builds.push((variant, build));
        }
        let usual = builds.iter().position(|(_, build)| build.is_ok());
        let mut usual = usual.map(|usual| builds.remove(usual).1);
        // It is built without the hidden files, to learn whether the fault shows there too.
        let suspect = unchecked.or(usual.is_none().then(Variant::default));
        if let Some(variant) = suspect.filter(|_| !is_explained) {
            let mut build_alone = |source| {
                let whole = self.problem.source_for(variant, source);
                build_variant(
                    self,
                    worker,
                    &Source { hidden: Vec::new(), omits_tests: true, ..whole },
                )
            };
            match build_alone(source) {
                // No case runs it, and each keeps its compiler's message for the judges.
                Ok(Ok(alone)) => usual = usual.or(Some(Ok(alone))),
                // What the reference is told too comes of the files that are left out.
                Ok(Err(own)) => match self.problem.roles.answers.reference().map(build_alone) {
                    Some(Ok(Err(same))) if lasting_lines(&same).eq(lasting_lines(&own)) => {}
                    _ => said.extend([WITHOUT_HIDDEN_FILES.into(), own.message]),
                },
                Err(_) => {}
            }
        }
        said.dedup();
        let said = Some(ByteString(said.iter().flat_map(|text| text.iter().copied()).collect()))
            .filter(|text| !text.is_empty());
        let usual = usual.unwrap_or_else(|| Err(rejection_of_all(&builds, said.clone())));
        let provenance = self.builder.survey(source).and_then(|survey| survey.provenance).ok();
        Ok(usual.map(|mut runnable| {
            (runnable.variants, runnable.summary) = (builds, Some((provenance, said)));
            runnable
        }))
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
            let mut build = |variant| {
                build_reference(
                    self,
                    worker,
                    &self.problem.source_for(variant, source),
                    tool::limits(self),
                )
            };
            let variants = self.problem.variants();
            let mut reference = build(variants[0])?;
            for &variant in &variants[1..] {
                reference.variants.push((variant, Ok(build(variant)?)));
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

/// Whether the author's own code may fail to compile, with only hidden tests to show it. A script's
/// syntax is not checked before its tests run.
fn may_hide_a_fault(source: &Source, build: &Build) -> bool {
    match (&source.purpose, build) {
        (Purpose::Tests { .. }, Err(_)) => true,
        (Purpose::Tests { framework: Some(_), .. }, Ok(runnable)) => {
            runnable.program().is_some_and(|program| !program.is_compiled())
        }
        _ => false,
    }
}

/// Those of its message that each such build repeats. A linker names temporary objects at random.
fn lasting_lines(rejection: &Rejection) -> impl Iterator<Item = &[u8]> {
    let lines = rejection.message.split(|&byte| byte == b'\n');
    lines.filter(|line| memchr::memmem::find(line, b".o:").is_none())
}

/// For a source whose `builds` all failed, of which its author may be told what was `said`.
fn rejection_of_all(builds: &[(Variant, Build)], said: Option<ByteString>) -> Rejection {
    let message = said.unwrap_or_else(|| "it does not build with the hidden files\n".into());
    let mut rejections = builds.iter().filter_map(|(_, build)| build.as_ref().err());
    let repeatable = rejections.clone().all(|rejection| rejection.repeatable);
    let doubt = rejections.find_map(|rejection| rejection.doubt.clone());
    Rejection { message, repeatable, doubt }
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
