//! One row as the workers see it: its build, and the runs that are still to be made.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once};

use super::record::Record;
use super::reuse::Reuse;
use super::row::{Row, RowProgram};
use super::tasks::{self, CaseJob};
use crate::error::Result;
use crate::judge::{Build, Runnable, Worker, lock};

/// With fewer runs than this for each worker, a warm process would not repay its start.
const FEWEST_WARM_RUNS: usize = 6;

pub(super) struct RowJob<'a> {
    pub row: Row<'a>,
    pub record: Mutex<Record>,
    pub reuse: Option<Reuse<'a>>,
    /// For each run, the positions in the row of the cases that it reports.
    pub runs: Vec<Vec<usize>>,
    /// So many of the first runs are of serial cases. One worker makes those, while the others wait.
    serial_runs: usize,
    serial_phase: Once,
    /// How many runs have been taken, and how many are made or no longer wanted.
    taken: AtomicUsize,
    pub done: AtomicUsize,
    /// A source's program while it has cases to run. Locked while it is being built.
    built: Mutex<Option<Arc<Runnable>>>,
    starts_warm: bool,
}

impl<'a> RowJob<'a> {
    /// Takes from the cache what still holds. The schedule has so many `rows`.
    pub fn new(mut row: Row<'a>, reuse: Option<Reuse<'a>>, rows: usize) -> Self {
        let submission = std::mem::take(&mut row.submission);
        let mut record = Record::new(&row, submission, rows.max(row.peers));
        let may_start_warm = row.may_start_warm && !row.judge.executor.settings.cold;
        if let Some(reuse) = reuse {
            reuse.recall(&row, &mut record, may_start_warm);
        }
        let wanted = (0..row.cases.len()).filter(|&position| record.wants(position));
        let runs = tasks::runs(&row, wanted, reuse.map(|reuse| reuse.cases));
        let (mut runs, others): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|positions| row.is_serial(positions[0]));
        runs.sort_by_key(|positions| row.cases[positions[0]]);
        let serial_runs = runs.len();
        runs.extend(others);
        let workers = row.judge.executor.pool.jobs().div_ceil(rows);
        let starts_warm = may_start_warm && runs.len() >= FEWEST_WARM_RUNS * workers;
        Self {
            row,
            record: Mutex::new(record),
            reuse,
            runs,
            serial_runs,
            serial_phase: Once::new(),
            taken: AtomicUsize::new(serial_runs),
            done: AtomicUsize::new(0),
            built: Mutex::default(),
            starts_warm,
        }
    }

    /// Builds the program, runs it, and closes it.
    pub fn lead(&self, worker: &mut Worker) {
        if let Some(RowProgram::Source(source)) = &self.row.program {
            let mut built = lock(&self.built);
            *built = self.note_build(self.row.judge.build(worker, source)).map(Arc::new);
        }
        self.join(worker, true);
        *lock(&self.built) = None;
    }

    /// Makes runs until none is left. It `waits` for a program that is being built, or else leaves.
    pub fn join(&self, worker: &mut Worker, waits: bool) {
        let guard = if waits { self.built.lock().ok() } else { self.built.try_lock().ok() };
        let built = guard.and_then(|guard| guard.clone());
        let runnable = match (&self.row.program, &built) {
            (Some(RowProgram::Built(runnable)), _) => runnable,
            (_, Some(runnable)) => &**runnable,
            _ => return,
        };
        if self.starts_warm {
            runnable.allow_warm_starts();
        }
        self.serial_phase.call_once(|| {
            for positions in &self.runs[..self.serial_runs] {
                self.make_run(worker, runnable, positions);
            }
        });
        while !self.row.judge.executor.is_cancelled()
            && let Some(positions) = self.runs.get(self.taken.fetch_add(1, Relaxed))
        {
            self.make_run(worker, runnable, positions);
        }
    }

    fn make_run(&self, worker: &mut Worker, runnable: &Runnable, positions: &[usize]) {
        let executor = &self.row.judge.executor;
        if !executor.is_cancelled() && lock(&self.record).wants(positions[0]) {
            let (row, index) = (&self.row, self.row.cases[positions[0]]);
            let fingerprints = self.reuse.map(|reuse| reuse.cases);
            let results = CaseJob { row, runnable, index, fingerprints }.perform(worker, positions);
            let mut record = lock(&self.record);
            for (&position, result) in positions.iter().zip(results) {
                // The signal may have reached the program too, and that is no verdict.
                if !executor.is_cancelled() || result.is_update() {
                    record.put(position, result, self.row.stop);
                    self.reuse.inspect(|reuse| reuse.store_case(&record, position));
                }
            }
        }
        self.done.fetch_add(1, Relaxed);
    }

    fn note_build(&self, build: Result<Build>) -> Option<Runnable> {
        let mut record = lock(&self.record);
        match build {
            _ if self.row.judge.executor.is_cancelled() => {}
            Ok(Ok(mut runnable)) => {
                runnable.scale_time(self.row.time_factor);
                let built = runnable.submission("");
                // A source may change after it was first read.
                let [made, surveyed] = [&built, &record.submission]
                    .map(|one| Some(&one.program.as_ref()?.fingerprint));
                record.is_as_surveyed = made == surveyed;
                record.submission.limits = built.limits;
                record.submission.warnings = built.warnings;
                self.reuse.inspect(|reuse| reuse.store_build(&record, None));
                return Some(runnable);
            }
            Ok(Err(rejection)) => {
                record.abandon(|submission| rejection.describe(submission));
                self.reuse.inspect(|reuse| reuse.store_build(&record, Some(&rejection)));
            }
            Err(error) => record.abandon(|submission| submission.unjudged(error)),
        }
        self.done.store(self.runs.len(), Relaxed);
        None
    }
}
