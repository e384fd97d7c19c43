//! What can be asked of the scheduler: one program on some cases of one problem.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::ResultCache;
use crate::doubt::Doubt;
use crate::error::Result;
use crate::judge::{Judge, Runnable, Trial};
use crate::program::{Provenance, Source};
use crate::results::{Baseline, CaseResult, Slowdown, Submission};

#[derive(Clone)]
pub struct Row<'a> {
    pub judge: &'a Judge,
    /// `None` if there is nothing to run. The `submission` then comes back as it is.
    pub program: Option<RowProgram<'a>>,
    /// With no cases. Results are reused only if it says what its `program` is made from.
    pub submission: Submission,
    /// For [`super::score()`], as are the next two.
    pub submitted: Option<Submitted>,
    /// About the upload that the program came in.
    pub doubts: Vec<Doubt>,
    /// How much slower than in the baseline a case may be.
    pub slowdown: Option<Slowdown>,
    pub case_source: CaseSource<'a>,
    /// The cases' indices in that source, in the order in which they are to be started.
    pub cases: Vec<usize>,
    pub task: RowTask,
    pub stop: StopPolicy,
    /// Each input must first pass the problem's validators.
    pub validates: bool,
    /// Nobody will rely on its times, so cases may start warm.
    pub may_start_warm: bool,
    /// Multiplies the time limits of a program that is yet to be built.
    pub time_factor: f64,
    /// What each result is compared with.
    pub baseline: Option<&'a Baseline>,
    /// The cases' `xfail` is about this program.
    pub expects_failures: bool,
    /// The folder in which all that each run made is kept.
    pub save_to: Option<PathBuf>,
    pub cache: Option<&'a ResultCache>,
    /// How many rows share the memory for evidence, if they are not all in one schedule.
    pub peers: usize,
}

/// Where a row's cases come from. `tasks` says which of them share a run, and makes it.
#[derive(Clone, Copy)]
pub enum CaseSource<'a> {
    /// The problem's own files.
    Problem,
    /// Inputs that are not the problem's. They are only judged, and never cached. Their results
    /// have no names, and keep all of their evidence.
    Trials(&'a [Trial<'a>]),
}

/// What someone handed in, of which a row's program is the likeliest.
#[derive(Clone)]
pub struct Submitted {
    pub source: Source,
    /// About files that were passed over. They count only if the program passes nothing.
    pub strays: Vec<Doubt>,
}

#[derive(Clone)]
pub enum RowProgram<'a> {
    /// It is built when a case needs it, and closed after its last.
    Source(Box<Source>),
    Built(&'a Runnable),
}

/// What is done with each case.
#[derive(Debug, Clone, Copy)]
pub enum RowTask {
    Judge,
    Repeat(NonZeroUsize),
    /// Write what the run made as what is expected, or only say what that would change.
    Update {
        dry_run: bool,
    },
}

/// When the rest of a row's cases are skipped.
#[derive(Debug, Clone, Copy)]
pub enum StopPolicy {
    Never,
    /// After the first case that fails the run, or gets no verdict.
    AtFailure,
    /// Once the program has run out of time this often, and for this long in all.
    AfterTimeouts {
        count: usize,
        waited: Duration,
    },
}

impl<'a> Row<'a> {
    /// Judges every selected case once, reusing nothing.
    pub fn new(judge: &'a Judge, program: Option<RowProgram<'a>>, submission: Submission) -> Self {
        Self {
            judge,
            program,
            submission,
            submitted: None,
            doubts: Vec::new(),
            slowdown: None,
            case_source: CaseSource::Problem,
            cases: judge.problem.selected.clone(),
            task: RowTask::Judge,
            stop: StopPolicy::Never,
            validates: false,
            may_start_warm: false,
            time_factor: 1.0,
            baseline: None,
            expects_failures: false,
            save_to: None,
            cache: None,
            peers: 1,
        }
    }

    /// Whether the case at this position must run with no other beside it.
    pub(super) fn is_serial(&self, position: usize) -> bool {
        matches!(self.case_source, CaseSource::Problem)
            && self.judge.problem.cases[self.cases[position]].settings.is_serial
    }

    /// The result of a case that was not run.
    pub(super) fn skipped(&self, index: usize) -> CaseResult {
        match self.case_source {
            CaseSource::Problem => self.judge.named(index, CaseResult::default()),
            CaseSource::Trials(_) => CaseResult { index, ..CaseResult::default() },
        }
    }

    /// As [`Self::new`], for a source that nobody has looked at yet.
    pub fn of_source(judge: &'a Judge, source: &Source, id: &str) -> Self {
        let program = judge.builder.survey(source).and_then(|survey| survey.provenance);
        Self::of_surveyed(judge, source.clone(), program, Submission::new(id))
    }

    /// The same, for one that is known to make this `program`. `blank` says whose it is.
    pub fn of_surveyed(
        judge: &'a Judge,
        source: Source,
        program: Result<Provenance>,
        blank: Submission,
    ) -> Self {
        match program {
            Ok(program) => Self::new(
                judge,
                Some(RowProgram::Source(source.into())),
                Submission { program: Some(program), ..blank },
            ),
            Err(error) => Self::new(judge, None, blank.unjudged(error)),
        }
    }
}
