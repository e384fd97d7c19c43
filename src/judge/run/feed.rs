//! The form in which a program gets a case: as it is stored, or cleaned of a BOM, UTF-16, CRLF and a
//! missing final newline.
//!
//! Nothing in a file tells whether those were meant. Unless the config says, a submission gets the
//! stored form, then the clean one if it fails, and the better run counts.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Attempt, CaseRun};
use crate::error::Result;
use crate::judge::Data;
use crate::problem::Inputs;
use crate::problem::scoring::Mark;
use crate::results::{CaseResult, Verdict};

pub(super) struct Feed {
    pub input: Data,
    /// This is the clean form, of a case in which that changes something.
    pub is_cleaned: bool,
}

/// What one program's cases have shown so far.
#[derive(Default)]
pub(super) struct FeedHistory {
    /// It ran out of time on a stored form. That is too costly to find out on every case, so the
    /// clean form now goes first, and a timeout there is final.
    has_timed_out: AtomicBool,
    has_needed_cleaning: AtomicBool,
}

/// Runs the case in the form that is `settled`, or else in either. `input` is as it is stored.
pub(super) fn in_either_form(
    case: CaseRun,
    input: Data,
    settled: Option<Inputs>,
    history: &FeedHistory,
    mut run: impl FnMut(&Feed) -> Result<Attempt>,
) -> Result<Attempt> {
    let stored = Feed { input, is_cleaned: false };
    let clean = || cleaned(case, &stored.input);
    match settled {
        Some(Inputs::Exact) => return run(&stored),
        Some(Inputs::Clean) => return run(clean()?.as_ref().unwrap_or(&stored)),
        None => {}
    }
    if history.has_timed_out.load(Relaxed) {
        let Some(clean) = clean()? else { return run(&stored) };
        let mut on_clean = run(&clean)?;
        let result = &mut on_clean.result;
        result.needs_cleaning =
            result.verdict == Verdict::Accepted && history.has_needed_cleaning.load(Relaxed);
        if matches!(result.verdict, Verdict::Accepted | Verdict::TimeLimit) {
            return Ok(on_clean);
        }
        return Ok(better(run(&stored), on_clean, history));
    }
    let on_stored = run(&stored);
    let verdict = on_stored.as_ref().map_or(Verdict::JudgeError, |run| run.result.verdict);
    if matches!(verdict, Verdict::Accepted | Verdict::Skipped) {
        return on_stored;
    }
    let Some(clean) = clean()? else { return on_stored };
    let decisive = better(on_stored, run(&clean)?, history);
    history.has_timed_out.fetch_or(verdict == Verdict::TimeLimit, Relaxed);
    Ok(decisive)
}

/// `None` if cleaning changes nothing that the program gets.
fn cleaned(run: CaseRun, input: &Data) -> Result<Option<Feed>> {
    let settings = run.trial.settings;
    // An interactive program does not read the input.
    let clean = if run.judge.interactor.is_none() { input.changed_by_cleaning()? } else { None };
    let mut changes = clean.is_some();
    if let Some(path) = &settings.case_file {
        changes = changes || Data::File(path.clone()).changed_by_cleaning()?.is_some();
    }
    for (_, path) in settings.given_files()? {
        changes = changes || !Data::File(path).cleaned()?.1.is_clean();
    }
    Ok(changes.then(|| Feed { input: clean.unwrap_or_else(|| input.clone()), is_cleaned: true }))
}

/// Of two equal runs it is the clean one, so that a failure is the same however its input was saved.
fn better(on_stored: Result<Attempt>, mut on_clean: Attempt, history: &FeedHistory) -> Attempt {
    let Ok(on_stored) = on_stored else { return on_clean };
    let (stored, clean) = (&on_stored.result, &mut on_clean.result);
    if worth(stored) > worth(clean) {
        return on_stored;
    }
    clean.needs_cleaning = worth(clean) > worth(stored);
    history.has_needed_cleaning.fetch_or(clean.needs_cleaning, Relaxed);
    on_clean
}

fn worth(result: &CaseResult) -> impl PartialOrd + use<> {
    let award = match result.award.as_deref() {
        Some(Mark::Fraction(number) | Mark::Points(number)) if !number.is_zero() => {
            Some(number.clone())
        }
        _ => None,
    };
    (result.verdict == Verdict::Accepted, award)
}
