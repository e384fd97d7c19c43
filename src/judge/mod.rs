//! Judging: from a program and a case to a verdict, and from verdicts to a score.
//!
//! One [`Executor`] serves all problems of a command, a [`Judge`] serves one of them, and
//! [`schedule`] runs programs on their cases. Nothing here prints. When the grader or one of the
//! setter's tools fails on a case, the case is a judge error, and its submission has no score.

mod build;
mod data;
mod diagnose;
mod executor;
#[cfg(test)]
pub mod fixture;
mod plan;
mod pool;
mod protocol;
mod run;
pub mod schedule;
mod tool;
mod validate;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use self::data::Data;
pub use self::executor::{Executor, Hidden};
pub use self::plan::{FileState, PlanSurvey, TrackedCase};
pub use self::pool::{Cutoff, Pool, Worker, lock};
use self::run::Checker;
pub use self::run::{Attempt, Build, Produced, Rejection, Runnable, Setups, Trial, list_tests};
use self::schedule::{CaseFingerprints, Event};
pub use self::tool::Tool;
pub use self::validate::Invalid;
use crate::base::hash::Digest;
use crate::error::{Error, Result};
use crate::problem::{Problem, Role, Settings, TimeLimit};
use crate::process::{Isolation, Limits};
use crate::program::Builder;
use crate::results::{ProblemFacts, ProblemResults, Workflow};

use crate::base::units::count;

pub struct Judge {
    pub executor: Arc<Executor>,
    pub builder: Arc<Builder>,
    pub problem: Problem,
    /// Before any language's allowance.
    pub limits: Limits,
    /// How the time limit came about, where the problem states none.
    time_note: Option<String>,
    checkers: Vec<Checker>,
    interactor: Option<Checker>,
    reference: OnceLock<Result<Option<Runnable>>>,
    validators: validate::BuiltValidators,
    fingerprints: OnceLock<Result<CaseFingerprints>>,
    rules: OnceLock<Result<Digest>>,
    /// The real files to which several of the cases' paths lead.
    shared_files: OnceLock<HashSet<PathBuf>>,
}

impl Judge {
    /// A judge with an executor of its own, and its time limit derived.
    pub fn standalone(problem: Problem, settings: &Settings, mut hidden: Hidden) -> Result<Self> {
        hidden.secret.extend(problem.secrets());
        let mut judge = Self::new(&Executor::new(settings, hidden)?, settings, problem)?;
        judge.derive_time_limit(&mut |_| {})?;
        Ok(judge)
    }

    /// Builds the checkers and the interactor. Other tools are built when they are first needed.
    pub fn new(executor: &Arc<Executor>, settings: &Settings, problem: Problem) -> Result<Self> {
        let mut judge = Self {
            executor: Arc::clone(executor),
            builder: executor.builder_for(settings),
            limits: limits(&problem, schedule::WHILE_DERIVING),
            problem,
            checkers: Vec::new(),
            interactor: None,
            reference: OnceLock::new(),
            validators: Default::default(),
            time_note: None,
            fingerprints: OnceLock::new(),
            rules: OnceLock::new(),
            shared_files: OnceLock::new(),
        };
        let roles = &judge.problem.roles;
        let build = |role: &Role, noun| {
            let tool = executor.pool.alone(|worker| judge.tool(worker, &role.source, noun))?;
            Ok(Checker { tool, protocol: role.protocol })
        };
        let checkers =
            roles.checkers.iter().map(|role| build(role, "checker")).collect::<Result<_>>()?;
        judge.interactor =
            roles.task.interactor().map(|role| build(role, "interactor")).transpose()?;
        judge.checkers = checkers;
        Ok(judge)
    }

    /// Where a package states no time limit, takes one from the times of its solutions.
    pub fn derive_time_limit(&mut self, on_event: &mut dyn FnMut(Event)) -> Result<()> {
        if let (TimeLimit::Derived(derivation), None) = (self.problem.limits.time, &self.time_note)
        {
            let (time, note) = schedule::derive_time_limit(self, derivation, on_event)?;
            self.set_time_limit(time, note);
        }
        Ok(())
    }

    /// Judges by the usual time limit, since none could be derived.
    pub fn use_default_time_limit(&mut self, why: &Error) {
        if let TimeLimit::Fixed(time) = crate::problem::Limits::default().time {
            self.set_time_limit(time, format!("the default time limit applies: {}", why.cause));
        }
    }

    fn set_time_limit(&mut self, time: Duration, note: String) {
        self.limits = limits(&self.problem, time);
        self.time_note = Some(note);
        self.rules.take();
    }

    /// Call it after rewriting the cases.
    pub fn forget_case_fingerprints(&mut self) {
        self.fingerprints.take();
    }

    /// Fails if this problem's answers cannot be written from a program's output.
    pub fn require_updatable(&self) -> Result<()> {
        self.problem.origin.require_writable("--update")?;
        if !self.problem.roles.task.has_output() {
            return Err(Error::new(
                "--update has nothing to write: an interactive or multi-pass program has no one output",
            ));
        }
        Ok(())
    }

    /// Results with no submission or finding yet.
    pub fn results(&self, command: Workflow, isolation: Isolation) -> ProblemResults {
        let problem = &self.problem;
        let facts = ProblemFacts {
            cases: problem.origin.given.as_path().into(),
            config: problem.config.as_deref().map(Into::into),
            package: problem.package.map(|package| package.to_string()),
            limits: self.limits.into(),
            judged_by: self.judged_by(),
            notes: problem.notes.iter().chain(&self.time_note).cloned().collect(),
            skipped: problem.skipped.clone(),
            scheme: problem.scheme.clone(),
            manual: problem.manual.clone(),
            reference_fails: Default::default(),
            concealed: Default::default(),
        };
        ProblemResults::new(command, isolation, facts)
    }

    fn deciding_checkers(&self) -> impl Iterator<Item = &Checker> {
        self.interactor.iter().chain(&self.checkers)
    }

    fn judged_by(&self) -> String {
        let describe = |checker: &Checker| format!("{} ({})", checker.tool.name, checker.protocol);
        let tools: Vec<_> = self.deciding_checkers().map(describe).collect();
        if !tools.is_empty() {
            let passes = self.problem.roles.task.max_passes();
            let passes = passes.map(|passes| format!(", up to {passes} passes"));
            return tools.join(", ") + &passes.unwrap_or_default();
        }
        let mut rules = self.problem.cases.iter().map(|case| &case.settings.compare);
        let first = rules.next().cloned().unwrap_or_default();
        let varies = if rules.all(|other| *other == first) { "" } else { " (varies by case)" };
        let usual = &self.problem.usual_settings;
        let merged = if usual.merges_stderr { ", stderr merged" } else { "" };
        let prompts = if usual.ignores_prompts { ", prompts ignored" } else { "" };
        let masks = (!usual.masks.is_empty()).then(|| count(usual.masks.len(), "mask"));
        let masks = masks.map(|masks| format!(", {masks}")).unwrap_or_default();
        format!("compare {first}{varies}{merged}{prompts}{masks}")
    }
}

/// The problem's limits, with `time` where it states none.
fn limits(problem: &Problem, time: Duration) -> Limits {
    let stated = &problem.limits;
    let cpu = if let TimeLimit::Fixed(stated) = stated.time { stated } else { time };
    let limits = Limits::new(cpu, stated.memory, stated.output.unwrap_or(Limits::USUAL_OUTPUT));
    Limits { wall: stated.wall.unwrap_or(limits.wall), ..limits }
}
