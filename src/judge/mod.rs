//! Judging: from a program and a case to a verdict, and from verdicts to a score.
//!
//! `run`, `grade`, `check` and `stress` all use one [`Judge`] and write one [`Results`]. Nothing
//! here prints. When the grader or one of the setter's tools fails on a case, the case is a judge
//! error, and its submission has no score.

mod attempt;
mod checker;
mod data;
mod detail;
mod ending;
mod entrant;
mod execute;
mod explain;
mod fingerprint;
mod interact;
mod pool;
mod protocol;
mod results;
mod score;
mod series;
mod shard;
mod timing;
mod tool;
mod update;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock, RwLock};
use std::time::Duration;

pub use self::attempt::{Attempt, Trial};
use self::checker::Checker;
pub use self::data::Data;
pub use self::detail::{Clip, Detail, Difference};
pub use self::entrant::{Entrant, Entry, Rejection};
pub use self::pool::{Cutoff, Pool, Worker, lock};
pub use self::results::*;
pub use self::series::{Baseline, Change, Slowdown, Spread, VANISHED};
pub use self::shard::{Part, Shard, merge};
pub use self::tool::{Invalid, Tool};
use crate::error::Result;
use crate::problem::{Problem, Settings, TimeLimit};
use crate::process::{Isolation, Limits, Sandbox};
use crate::program::{self, Builder};

#[derive(Debug, Default, Clone)]
pub struct Options {
    /// Paths that no program may see, besides the problem's own secrets.
    pub secret: Vec<PathBuf>,
    /// Folders that programs may see only if `[sandbox] read` names them.
    pub private: Vec<PathBuf>,
}

pub struct Judge {
    pub problem: Problem,
    pub settings: Settings,
    pub pool: Pool,
    pub builder: Builder,
    pub sandbox: Arc<Sandbox>,
    /// Before any language's allowance.
    pub limits: Limits,
    checkers: Vec<Checker>,
    interactor: Option<Checker>,
    reference: OnceLock<Result<Option<Entrant>>>,
    validators: OnceLock<Result<Vec<Tool>>>,
    /// Held for reading by every run and build, and for writing by a run that must be alone.
    machine: RwLock<()>,
    next_slot: AtomicUsize,
}

impl Judge {
    /// Builds the checkers and the interactor and, where a package states none, derives the time
    /// limit. Other tools are built when they are first needed.
    pub fn new(problem: Problem, settings: &Settings, options: Options) -> Result<Self> {
        let secret =
            [problem.secrets(), program::cache_places().collect(), options.secret].concat();
        let sandbox = if settings.no_sandbox {
            Sandbox::off()
        } else {
            Sandbox::new(secret.clone(), options.private)
        };
        let jobs = settings.jobs.or_else(|| std::thread::available_parallelism().ok());
        let building = program::Options {
            sanitize: settings.sanitize,
            read: settings.sandbox_read.clone(),
            secret,
            unconfined: settings.no_sandbox,
            encoding: settings.encoding,
        };
        let mut judge = Self {
            pool: Pool::new(&sandbox, jobs.map_or(1, NonZeroUsize::get)),
            builder: Builder::new(&settings.languages, building),
            settings: settings.clone(),
            sandbox,
            limits: limits(&problem, timing::WHILE_DERIVING),
            checkers: Vec::new(),
            interactor: None,
            reference: OnceLock::new(),
            validators: OnceLock::new(),
            machine: RwLock::new(()),
            next_slot: AtomicUsize::new(0),
            problem,
        };
        let roles = &judge.problem.roles;
        let build =
            |role, noun| judge.pool.alone(|worker| Checker::build(&judge, worker, role, noun));
        let checkers =
            roles.checkers.iter().map(|role| build(role, "checker")).collect::<Result<_>>()?;
        let interactor =
            roles.interactor.as_ref().map(|role| build(role, "interactor")).transpose()?;
        (judge.checkers, judge.interactor) = (checkers, interactor);
        if let TimeLimit::Derived(derivation) = judge.problem.limits.time {
            let (time, note) = judge.derive_time_limit(derivation)?;
            judge.limits = limits(&judge.problem, time);
            judge.problem.notes.push(note);
        }
        Ok(judge)
    }

    /// Results with no submission or finding yet.
    pub fn results(&self, command: Workflow, isolation: Isolation) -> Results {
        let problem = &self.problem;
        let facts = ProblemFacts {
            cases: problem.given.as_path().into(),
            config: problem.config.as_deref().map(Into::into),
            package: problem.package.map(|package| package.to_string()),
            limits: self.limits.into(),
            judged_by: self.judged_by(),
            notes: problem.notes.clone(),
            scheme: problem.scheme.clone(),
            reference_fails: Default::default(),
        };
        Results {
            schema: SCHEMA,
            complete: true,
            isolation,
            grader: env!("CARGO_PKG_VERSION").into(),
            command,
            problem: facts,
            shard: None,
            class: None,
            submissions: Vec::new(),
            findings: Vec::new(),
            replays: Default::default(),
        }
    }

    /// The checkers and the interactor.
    pub fn deciders(&self) -> impl Iterator<Item = &Tool> {
        self.interactor.iter().chain(&self.checkers).map(|checker| &checker.tool)
    }

    fn judged_by(&self) -> String {
        let tools = self.interactor.iter().chain(&self.checkers);
        let tools: Vec<_> = tools.map(|it| format!("{} ({})", it.tool.name, it.protocol)).collect();
        if !tools.is_empty() {
            return tools.join(", ");
        }
        let mut rules = self.problem.cases.iter().map(|case| &case.settings.compare);
        let first = rules.next().cloned().unwrap_or_default();
        let varies = if rules.all(|other| *other == first) { "" } else { " (varies by case)" };
        format!("compare {first}{varies}")
    }
}

/// The problem's limits, with `time` where it states none.
fn limits(problem: &Problem, time: Duration) -> Limits {
    let stated = &problem.limits;
    let cpu = match stated.time {
        TimeLimit::Fixed(time) => time,
        TimeLimit::Derived(_) => time,
    };
    let limits = Limits::new(cpu, stated.memory, stated.output.unwrap_or(Limits::USUAL_OUTPUT));
    Limits { wall: stated.wall.unwrap_or(limits.wall), ..limits }
}
