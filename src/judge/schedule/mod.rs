//! The one scheduler of programs times cases, for any number of problems.
//!
//! A worker takes a [`Row`], builds its program and runs its cases, so that a sandbox is set up once
//! for each program, and no more programs are open than there are workers. When no row is left,
//! idle workers join those still at work. Nothing here prints: the caller gets [`Event`]s.

mod cache;
mod fingerprint;
mod job;
mod record;
mod reuse;
mod review;
mod row;
mod score;
mod tasks;
#[cfg(test)]
mod tests;
mod timing;
mod update;

use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

pub use self::cache::ResultCache;
pub use self::fingerprint::CaseFingerprints;
use self::job::RowJob;
pub use self::record::VISIBLE_IN_FULL;
pub use self::reuse::{PassCache, Reuse};
pub use self::row::{CaseSource, Row, RowProgram, RowTask, StopPolicy, Submitted};
pub use self::score::score;
pub use self::timing::{WHILE_DERIVING, derive_time_limit};
pub use self::update::SavedNames;
use super::{Worker, lock};
use crate::base::threads;
use crate::error::Result;
use crate::results::{CaseResult, Submission};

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

/// Judges the rows, which must share one executor. After a stop signal, what is left is skipped.
pub fn run<'a>(rows: Vec<Row<'a>>, on_event: &mut dyn FnMut(Event)) -> Result<Vec<Judged<'a>>> {
    let Some(first) = rows.first() else { return Ok(Vec::new()) };
    let (pool, count) = (&first.judge.executor.pool, rows.len());
    let reuses = rows.iter().map(Reuse::of).collect::<Result<Vec<_>>>()?;
    let job = |(row, reuse)| RowJob::new(row, reuse, count);
    let jobs: Vec<_> = if reuses.iter().any(Option::is_some) {
        threads::start()?;
        rows.into_par_iter().zip(reuses).map(job).collect()
    } else {
        rows.into_iter().zip(reuses).map(job).collect()
    };
    let waiting: Vec<_> = jobs.iter().filter(|job| !job.runs.is_empty()).collect();
    let total = waiting.iter().map(|job| job.runs.len()).sum();
    let (mut row, mut position) = (0, 0);
    if total > 0 {
        let work = |worker: &mut Worker, item: usize, _: &_| match waiting.get(item) {
            Some(job) => job.lead(worker),
            // It joins first the rows that are built, and then waits for those that are being built.
            None => {
                for waits in [false, true] {
                    waiting.iter().for_each(|job| job.join(worker, waits));
                }
            }
        };
        pool.stream(waiting.len() + pool.jobs().min(total) - 1, work, |_, _| {
            report(&jobs, &mut row, &mut position, on_event);
            let done = waiting.iter().map(|job| job.done.load(Relaxed)).sum();
            on_event(Event::Progress { done, total });
        })?;
    }
    report(&jobs, &mut row, &mut position, on_event);
    let finish = |job: RowJob<'a>| {
        let record = job.record.into_inner().unwrap_or_else(PoisonError::into_inner);
        Judged { submission: record.finish(&job.row), reuse: job.reuse }
    };
    Ok(jobs.into_iter().map(finish).collect())
}

/// Hands on the results from this row and position on, as far as they are settled.
fn report(jobs: &[RowJob], row: &mut usize, position: &mut usize, on_event: &mut dyn FnMut(Event)) {
    while let Some(job) = jobs.get(*row) {
        // They are copied, so that a slow reader of the output holds up no worker.
        let record = lock(&job.record);
        let cases = record.submission.cases.get(*position..record.settled);
        let (cases, end) = (cases.unwrap_or_default().to_vec(), record.end);
        drop(record);
        *position += cases.len();
        if !cases.is_empty() {
            on_event(Event::Judged { row: *row, cases: &cases });
        }
        if *position < end {
            return;
        }
        *row += 1;
        *position = 0;
    }
}

/// Passes on only the progress, as so many of so many runs.
pub fn on_progress(mut show: impl FnMut(usize, usize)) -> impl FnMut(Event) {
    move |event| {
        if let Event::Progress { done, total } = event {
            show(done, total);
        }
    }
}
