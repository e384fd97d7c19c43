//! The one scheduler of programs times cases, for any number of problems.
//!
//! A worker takes a [`Row`], builds its program and runs its cases, so that a sandbox is set up once
//! for each program, and no more programs are open than there are workers. When no row is left,
//! idle workers join those still at work. Nothing here prints: the caller gets [`Event`]s.

mod cache;
mod fingerprint;
mod passes;
mod record;
mod reference;
mod reuse;
mod review;
mod row;
mod tasks;
#[cfg(test)]
mod tests;
mod timing;
mod update;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

pub use self::cache::ResultCache;
pub use self::fingerprint::CaseFingerprints;
pub use self::passes::PassCache;
use self::record::Record;
pub use self::record::VISIBLE_IN_FULL;
pub use self::reference::try_reference;
pub use self::reuse::Reuse;
pub use self::review::run_submissions;
pub use self::row::{CaseSource, Row, RowProgram, StopPolicy, Submitted, Task};
pub use self::tasks::confirm_slowdown;
pub use self::timing::{WHILE_DERIVING, derive_time_limit};
pub use self::update::SavedNames;
use super::{Build, Runnable, Worker, lock};
use crate::base::threads;
use crate::error::Result;
use crate::results::{CaseResult, Submission};

/// With fewer cases than this for each worker, a warm process would not repay its start.
const FEWEST_WARM_CASES: usize = 6;

/// What the scheduler tells its caller, several times a second, on the calling thread.
pub enum Event<'a> {
    /// The next results of one row. Rows come in order, and each row's cases in its order.
    Judged { row: usize, cases: &'a [CaseResult] },
    /// Of the runs that could not be reused, so many are made or no longer wanted.
    Progress { done: usize, total: usize },
}

/// What came of a row.
pub struct Judged<'a> {
    /// With a result for each of the row's cases, or with none if there is no program. Its verdict
    /// and score are not computed yet.
    pub submission: Submission,
    pub reuse: Option<Reuse<'a>>,
}

/// A row, as the workers see it.
struct RowJob<'a> {
    row: Row<'a>,
    record: Mutex<Record>,
    reuse: Option<Reuse<'a>>,
    /// The positions of the cases that are to be run, and how many of them are taken.
    pending: Vec<usize>,
    taken: AtomicUsize,
    /// For a pending case, the later ones that are links to its files and so share its run.
    links: HashMap<usize, Vec<usize>>,
    /// A source's program while it has cases to run. Locked while it is being built.
    built: Mutex<Option<Arc<BuiltSource<'a>>>>,
    starts_warm: bool,
}

struct BuiltSource<'a> {
    runnable: Runnable,
    reuse: Option<Reuse<'a>>,
}

/// Judges the rows, which must share one executor. After a stop signal, what is left is skipped.
pub fn run<'a>(rows: Vec<Row<'a>>, on_event: &mut dyn FnMut(Event)) -> Result<Vec<Judged<'a>>> {
    let Some(first) = rows.first() else { return Ok(Vec::new()) };
    let pool = &first.judge.executor.pool;
    let jobs = recall(rows)?;
    let waiting: Vec<_> = jobs.iter().filter(|job| !job.pending.is_empty()).collect();
    let total = waiting.iter().map(|job| job.pending.len()).sum();
    let done = AtomicUsize::new(0);
    let mut reporter = Reporter { jobs: &jobs, row: 0, position: 0 };
    if total > 0 {
        let work = |worker: &mut Worker, item: usize, _: &_| match waiting.get(item) {
            Some(job) => job.build_and_run(worker, &done),
            None => steal_work(worker, &waiting, &done),
        };
        pool.stream(waiting.len() + pool.jobs().min(total) - 1, work, |_, _| {
            reporter.report(on_event);
            on_event(Event::Progress { done: done.load(Relaxed), total });
        })?;
    }
    reporter.report(on_event);
    let finish = |job: RowJob<'a>| {
        let record = job.record.into_inner().unwrap_or_else(PoisonError::into_inner);
        Judged { submission: record.finish(&job.row), reuse: job.reuse }
    };
    Ok(jobs.into_iter().map(finish).collect())
}

/// Takes from the cache what still holds.
fn recall(rows: Vec<Row>) -> Result<Vec<RowJob>> {
    let (count, mut rules) = (rows.len(), Vec::new());
    let mut reuses = Vec::with_capacity(count);
    for row in &rows {
        if row.cache.is_none() || row.submission.program.is_none() {
            reuses.push(None);
            continue;
        }
        let known = rules.iter().rposition(|&(judge, _)| std::ptr::eq(judge, row.judge));
        if known.is_none() {
            rules.push((row.judge, row.judge.rules_fingerprint()?));
        }
        reuses.push(Reuse::of(row, rules[known.unwrap_or(rules.len() - 1)].1)?);
    }
    let job = |(row, reuse)| RowJob::new(row, reuse, count);
    if rules.is_empty() {
        return Ok(rows.into_iter().zip(reuses).map(job).collect());
    }
    threads::start()?;
    Ok(rows.into_par_iter().zip(reuses).map(job).collect())
}

/// Joins first the rows whose programs are built, and then waits for those that are being built.
fn steal_work(worker: &mut Worker, jobs: &[&RowJob], done: &AtomicUsize) {
    for waits in [false, true] {
        for job in jobs {
            if let Some(RowProgram::Built(runnable)) = job.row.program {
                job.run_cases(worker, runnable, job.reuse, done);
                continue;
            }
            let guard = if waits { job.built.lock().ok() } else { job.built.try_lock().ok() };
            if let Some(built) = guard.and_then(|guard| guard.clone()) {
                job.run_cases(worker, &built.runnable, built.reuse, done);
            }
        }
    }
}

impl<'a> RowJob<'a> {
    fn new(mut row: Row<'a>, reuse: Option<Reuse<'a>>, rows: usize) -> Self {
        let submission = std::mem::take(&mut row.submission);
        let mut record = Record::new(&row, submission, rows.max(row.peers));
        let is_built = matches!(row.program, Some(RowProgram::Built(_)));
        match reuse.and_then(|reuse| reuse.build()) {
            Some(Ok((limits, warnings))) => {
                (record.submission.limits, record.submission.warnings) = (Some(limits), warnings);
            }
            Some(Err(rejection)) if record.submission.doubts.is_empty() => {
                record.abandon(|submission| rejection.describe(submission));
            }
            _ => {}
        }
        let may_start_warm = row.may_start_warm && !row.judge.executor.settings.cold;
        let (mut pending, mut originals) = (Vec::new(), HashMap::new());
        let mut links = HashMap::<usize, Vec<usize>>::new();
        let usable = reuse.filter(|_| is_built || record.submission.limits.is_some());
        for (position, &index) in row.cases.iter().enumerate() {
            if !record.wants(position) {
                break;
            }
            let stored = usable.and_then(|reuse| reuse.case(index, &record.submission));
            if let Some(result) = stored.filter(|result| may_start_warm || !result.warm) {
                record.put(position, result, row.stop);
                continue;
            }
            let original = reuse.map_or(position, |reuse| {
                *originals.entry(reuse.cases.original(index)).or_insert(position)
            });
            if original == position {
                pending.push(position);
            } else {
                links.entry(original).or_default().push(position);
            }
        }
        let (record, taken) = (Mutex::new(record), AtomicUsize::new(0));
        let workers = row.judge.executor.pool.jobs().div_ceil(rows);
        let starts_warm = may_start_warm && pending.len() >= FEWEST_WARM_CASES * workers;
        Self { row, record, reuse, pending, taken, links, built: Mutex::default(), starts_warm }
    }

    fn build_and_run(&self, worker: &mut Worker, done: &AtomicUsize) {
        let source = match &self.row.program {
            Some(RowProgram::Source(source)) => source,
            Some(RowProgram::Built(runnable)) => {
                return self.run_cases(worker, runnable, self.reuse, done);
            }
            None => return,
        };
        let built = {
            let mut slot = lock(&self.built);
            *slot = self.note_build(self.row.judge.build(worker, source)).map(Arc::new);
            slot.clone()
        };
        match built {
            Some(built) => self.run_cases(worker, &built.runnable, built.reuse, done),
            None => _ = done.fetch_add(self.pending.len(), Relaxed),
        }
        *lock(&self.built) = None;
    }

    fn note_build(&self, outcome: Result<Build>) -> Option<BuiltSource<'a>> {
        let mut record = lock(&self.record);
        match outcome {
            _ if self.row.judge.executor.is_cancelled() => {}
            Ok(Ok(mut runnable)) => {
                runnable.limits.cpu = runnable.limits.cpu.mul_f64(self.row.time_factor);
                runnable.limits.wall = runnable.limits.wall.mul_f64(self.row.time_factor);
                let limits = runnable.limits.into();
                let program = runnable.program().and_then(|program| program.provenance().ok());
                let reuse = self.reuse.zip(program).map(|(reuse, built)| reuse.for_program(&built));
                record.submission.limits = Some(limits);
                record.submission.warnings = runnable.submission("").warnings;
                let build = Ok((limits, record.submission.warnings.clone()));
                reuse.inspect(|reuse| reuse.store_build(&build, &record.submission));
                return Some(BuiltSource { runnable, reuse });
            }
            Ok(Err(rejection)) => {
                record.abandon(|submission| rejection.describe(submission));
                if let Some(reuse) = self.reuse {
                    reuse.store_build(&Err(rejection), &record.submission);
                }
            }
            Err(error) => record.abandon(|submission| submission.unjudged(error)),
        }
        None
    }

    fn run_cases(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        reuse: Option<Reuse>,
        done: &AtomicUsize,
    ) {
        if self.starts_warm {
            runnable.allow_warm_starts();
        }
        while let Some(&position) = self.pending.get(self.taken.fetch_add(1, Relaxed)) {
            if self.row.judge.executor.is_cancelled() {
                return;
            }
            if lock(&self.record).wants(position) {
                let index = self.row.cases[position];
                let fingerprints = reuse.map(|reuse| reuse.cases);
                let result = tasks::perform(&self.row, worker, runnable, index, fingerprints);
                // The signal may have reached the program too, and that is no verdict.
                if self.row.judge.executor.is_cancelled() && !result.is_update() {
                    return;
                }
                if let Some((links, names)) = self.links.get(&position).zip(self.reuse) {
                    for &link in links {
                        self.keep(
                            link,
                            names.for_case(self.row.cases[link], result.clone()),
                            reuse,
                        );
                    }
                }
                self.keep(position, result, reuse);
            }
            done.fetch_add(1, Relaxed);
        }
    }

    fn keep(&self, position: usize, result: CaseResult, reuse: Option<Reuse>) {
        let mut record = lock(&self.record);
        record.put(position, result, self.row.stop);
        let submission = &record.submission;
        reuse.inspect(|reuse| reuse.store_case(&submission.cases[position], submission));
    }
}

/// How far the results have been handed on.
struct Reporter<'s, 'a> {
    jobs: &'s [RowJob<'a>],
    row: usize,
    position: usize,
}

impl Reporter<'_, '_> {
    fn report(&mut self, on_event: &mut dyn FnMut(Event)) {
        while let Some(job) = self.jobs.get(self.row) {
            // They are copied, so that a slow reader of the output holds up no worker.
            let record = lock(&job.record);
            let cases = record.submission.cases.get(self.position..record.settled);
            let (cases, end) = (cases.unwrap_or_default().to_vec(), record.end);
            drop(record);
            self.position += cases.len();
            if !cases.is_empty() {
                on_event(Event::Judged { row: self.row, cases: &cases });
            }
            if self.position < end {
                return;
            }
            (self.row, self.position) = (self.row + 1, 0);
        }
    }
}
