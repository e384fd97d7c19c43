//! Fixing how files were saved, where that cannot change what they mean.
//!
//! A file is left alone if it is not text, if any case that uses it is judged by its whitespace, or
//! if the validator or the reference would pass it only as it is.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::auditor::{Auditor, Progress};
use super::scan::{CaseFile, Scanner, case_files};
use super::spacing::respaced;
use crate::base::atomic;
use crate::base::text;
use crate::compare::{Comparer, Rules};
use crate::error::{Context, Result};
use crate::judge::{Data, Judge, Worker};
use crate::platform::file_identity;
use crate::problem::Problem;
use crate::results::Verdict;

/// A file that was rewritten, or that should have been.
#[derive(Debug)]
pub struct FixedFile {
    pub path: PathBuf,
    /// What was changed, or why nothing could be.
    pub changes: Result<Vec<&'static str>>,
}

/// Fixes the selected cases. Every file that is changed is returned, even after a stop signal.
pub fn fix(judge: &Judge, progress: Progress) -> Result<Vec<FixedFile>> {
    let problem = &judge.problem;
    let protected = protected(problem);
    // Links lead several cases to one file, which is fixed once and must suit them all.
    let mut users: BTreeMap<PathBuf, Vec<CaseFile>> = BTreeMap::new();
    for file in case_files(problem, problem.selected.iter().copied()) {
        let is_protected = !protected.is_empty() && protected.contains(&file_identity(file.path));
        if let (Ok(target), false) = (file.path.canonicalize(), is_protected) {
            users.entry(target).or_default().push(file);
        }
    }
    let mut files: Vec<_> = users.into_values().collect();
    files.sort_by_key(|users| (users[0].index, !users[0].is_input));
    Auditor::new(judge, None, progress)?.find("files", &files, |worker, users| {
        let changes = fix_file(judge, worker, users);
        let is_untouched = changes.as_ref().is_ok_and(Vec::is_empty);
        (!is_untouched).then(|| FixedFile { path: users[0].path.into(), changes })
    })
}

/// The files of the cases, selected or not, in which even a final newline counts.
fn protected(problem: &Problem) -> HashSet<Option<(u64, u64)>> {
    let mut comparer = Comparer::new();
    let mut counts_whitespace = |rules: &Rules| {
        !matches!(comparer.compare(rules, &mut &b"1\n"[..], &mut &b"1"[..]), Ok(None))
    };
    let cases = 0..problem.cases.len();
    let exact = cases.filter(|&index| counts_whitespace(&problem.cases[index].settings.compare));
    let stored = problem.cases.iter().filter(|case| problem.feeds_only_as_stored(case));
    let exact = case_files(problem, exact).into_iter().map(|file| file.path);
    exact.chain(stored.map(|case| case.input.as_path())).map(file_identity).collect()
}

fn fix_file(judge: &Judge, worker: &mut Worker, users: &[CaseFile]) -> Result<Vec<&'static str>> {
    let path = users[0].path;
    let validated = judge.has_validator() && users.iter().all(|file| file.is_input);
    // The audit reports a file that cannot be read.
    let Ok(facts) = Scanner::new().file(path) else { return Ok(Vec::new()) };
    let is_tidy = facts.saved.is_clean() && facts.open_line.is_none();
    if facts.control.is_some() || facts.lfs_pointer || is_tidy && !validated {
        return Ok(Vec::new());
    }
    let (clean, saved) = Data::File(path.into()).cleaned()?;
    // What is not really UTF-16, or starts with a second BOM, has no one clean form.
    if saved != facts.saved || !text::inspect(clean.reader()?).cannot_at("read", path)?.is_clean() {
        return Ok(Vec::new());
    }
    let habits = [
        (saved.bom, "removed the BOM"),
        (saved.utf16, "converted UTF-16 to UTF-8"),
        (saved.crlf, "changed CRLF to LF"),
    ];
    let mut changes: Vec<_> = habits.iter().filter_map(|(has, fix)| has.then_some(*fix)).collect();

    // The setter's programs get the clean file anyway. From here on, they would see a difference.
    let mut further = None;
    if facts.open_line.is_some() {
        further = Some((clean.clone().with_final_newline()?, "added the final newline"));
    }
    if validated {
        let settings = &judge.problem.cases[users[0].index].settings;
        let mut rejects =
            |input| Result::<_>::Ok(judge.validate(worker, input, settings)?.is_some());
        if rejects(&clean)? && further.as_ref().map_or(Ok(true), |(ended, _)| rejects(ended))? {
            let tidied = respaced(judge, worker, &clean, settings)?;
            let change = match judge.reference(worker)? {
                Some(_) => "fixed the spacing",
                None => "fixed the spacing (no reference confirms that the answer still holds)",
            };
            further = tidied.map(|data| (data, change)).or(further);
        }
    }
    let mut content = &clean;
    if let Some((changed, change)) = &further
        && is_harmless(judge, worker, users, [&clean, changed])?
    {
        content = changed;
        changes.push(change);
    }
    if !changes.is_empty() {
        atomic::write(path, content.filler()?)?;
    }
    Ok(changes)
}

/// Whether every case that has this file as its input fares no worse with the validator, and the
/// same with the reference.
fn is_harmless(
    judge: &Judge,
    worker: &mut Worker,
    users: &[CaseFile],
    [old, new]: [&Data; 2],
) -> Result<bool> {
    for file in users.iter().filter(|file| file.is_input) {
        let mut trial = judge.trial(file.index);
        let mut is_valid =
            |input| judge.validate(worker, input, trial.settings).map(|fault| fault.is_none());
        if judge.has_validator() && !is_valid(new)? && is_valid(old)? {
            return Ok(false);
        }
        let Some(reference) = judge.reference(worker)? else { continue };
        let mut verdict = |input: &Data| {
            trial.input = input.clone();
            judge.attempt(worker, reference, &trial).result.verdict
        };
        let after = verdict(new);
        if after == Verdict::Skipped
            || after != Verdict::Accepted
                && matches!(verdict(old), Verdict::Accepted | Verdict::Skipped)
        {
            return Ok(false);
        }
    }
    Ok(true)
}
