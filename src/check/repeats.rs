//! Cases that repeat one another: in their input, or all in their answer.
//!
//! The keys of the scan only say which files may be equal. Those that it did not hash in full are
//! read again, which is rare, as they must share their length and their first kilobytes.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use super::auditor::Auditor;
use super::case_file::{Scanned, identity};
use super::code::Code;
use super::scan::{self, Facts, Key};
use crate::base::text::{self, TextEncoding};
use crate::base::units::count;
use crate::error::Result;
use crate::judge::Data;
use crate::problem::{Case, Problem};
use crate::results::Verdict;

pub fn check(auditor: &mut Auditor, scanned: &[Scanned]) -> Result<()> {
    let cases = &auditor.judge.problem.cases;
    let inputs = scanned.iter().filter_map(|it| Some((it, it.input.as_ref()?)));
    let mut sets = Vec::new();
    for equal in equal_sets(auditor, inputs.collect(), |case| &case.input)? {
        // One input is another case when the program or the checker is told something else.
        sets.extend(repeated(equal, |it| {
            let settings = &*cases[it.index].settings;
            let files = (&settings.files, &settings.case_file);
            (&settings.args, &settings.env, files, &settings.checker_args)
        }));
    }
    let conflicting = conflicts(auditor, &sets)?;
    sets.iter().for_each(|set| duplicates(auditor, set, &conflicting));
    let distinct = scanned.len() - sets.iter().map(|set| set.len() - 1).sum::<usize>();
    if distinct > 1 { same_answers(auditor, scanned) } else { Ok(()) }
}

/// The sets of two or more items that share a key, in the order of their first items.
fn repeated<T, K: Eq + std::hash::Hash>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut seen: HashMap<K, (usize, Option<usize>)> = HashMap::with_capacity(items.len());
    items.iter().for_each(|item| seen.entry(key(item)).or_default().0 += 1);
    let mut sets: Vec<Vec<T>> = Vec::new();
    if seen.len() == items.len() {
        return sets;
    }
    for item in items {
        if let Some((2.., place)) = seen.get_mut(&key(&item)) {
            let place = *place.get_or_insert(sets.len());
            sets.resize_with(sets.len().max(place + 1), Vec::new);
            sets[place].push(item);
        }
    }
    sets
}

/// The sets of cases whose files at `path` reach a program as the same bytes.
fn equal_sets<'a>(
    auditor: &mut Auditor,
    files: Vec<(&'a Scanned, &Facts)>,
    path: fn(&Case) -> &Path,
) -> Result<Vec<Vec<&'a Scanned>>> {
    let problem = &auditor.judge.problem;
    let alike = repeated(files, |(_, facts)| facts.key).into_iter();
    let (sure, unsure): (Vec<_>, Vec<_>) = alike.partition(|set| set.iter().all(|it| it.1.whole));
    let unsure = unsure.concat();
    let keys = auditor.each("possible duplicates", &unsure, |_, (scanned, facts)| {
        let case = &problem.cases[scanned.index];
        let as_stored = case.settings.compare.is_exact() || problem.feeds_only_as_stored(case);
        full_key(path(case), Some(*facts).filter(|_| !as_stored)).ok()
    })?;
    let keyed = unsure.iter().zip(keys).filter_map(|(file, key)| Some((file.0, key?)));
    let confirmed = repeated(keyed.collect(), |it| it.1).into_iter();
    let mut sets: Vec<Vec<_>> = (sure.into_iter().map(|set| set.iter().map(|it| it.0).collect()))
        .chain(confirmed.map(|set| set.iter().map(|it| it.0).collect()))
        .collect();
    sets.sort_by_key(|set| set[0].index);
    Ok(sets)
}

/// With `facts`, the key is of the clean file with a final newline.
fn full_key(path: &Path, facts: Option<&Facts>) -> io::Result<Key> {
    let mut file = File::open(path)?;
    let is_clean = facts.is_none_or(|facts| facts.saved.is_clean());
    let saved = if is_clean { TextEncoding::default() } else { text::inspect(&file)? };
    file.rewind()?;
    let newline = facts.and_then(|facts| facts.open_line).map_or(&b""[..], |_| b"\n");
    Ok(scan::key(blake3::Hasher::new().update_reader(text::clean(file, saved))?.update(newline)))
}

/// Reports the cases whose answer would fail the first case of their set, and returns them.
fn conflicts(auditor: &mut Auditor, sets: &[Vec<&Scanned>]) -> Result<HashSet<usize>> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    // Several answers may be right there, and the checker's own step tests each of them.
    if judge.deciders().next().is_some() {
        return Ok(HashSet::new());
    }
    let mut pairs = Vec::new();
    for set in sets {
        let mut answered = set.iter().filter_map(|it| Some((it.index, it.answer.as_ref()?)));
        let Some((first, ours)) = answered.next() else { continue };
        let unsure = answered.filter(|(_, it)| !(ours.whole && it.whole && ours.key == it.key));
        pairs.extend(unsure.map(|(other, _)| [first, other]));
    }
    let results = auditor.each("repeated inputs", &pairs, |worker, &[first, other]| {
        let mut rejection = |case: usize, by: usize| {
            let output = Data::File(problem.cases[by].answer_path().into());
            let output = output.as_answer(&problem.cases[by].settings).ok()?;
            let result = judge.assess(worker, &judge.trial(case), &output).ok();
            result.filter(|result| result.verdict == Verdict::WrongAnswer)
        };
        rejection(other, first).and_then(|_| rejection(first, other))
    })?;
    let mut conflicting = HashSet::new();
    for (&[first, other], result) in pairs.iter().zip(results) {
        let Some(result) = result else { continue };
        conflicting.insert(other);
        let first = problem.shown(problem.cases[first].answer_path());
        let message = format!("the same input has another answer in {}", first.display());
        let path = problem.cases[other].answer_path();
        if let Some(finding) = auditor.report(Code::ConflictingAnswers, path, message) {
            let difference = result.detail.and_then(|detail| detail.difference);
            finding.line = difference.map(|it| it.mismatch.output.line);
        }
    }
    Ok(conflicting)
}

fn duplicates(auditor: &mut Auditor, set: &[&Scanned], conflicting: &HashSet<usize>) {
    let problem = &auditor.judge.problem;
    let (mut files, mut firsts) = (HashSet::new(), HashMap::new());
    for it in set.iter().filter(|it| !conflicting.contains(&it.index)) {
        let case = &problem.cases[it.index];
        if identity(&case.input).is_some_and(|file| !files.insert(file)) {
            continue;
        }
        let first: &Case = firsts.entry(purpose(problem, case)).or_insert(case);
        if first.name != case.name {
            let message = format!("the same input as {}", problem.shown(&first.input).display());
            auditor.report(Code::DuplicateInput, &case.input, message);
        }
    }
}

/// Samples are repeated among the hidden cases on purpose, and so are cases in a package's groups.
fn purpose<'a>(problem: &Problem, case: &'a Case) -> (bool, Option<&'a Path>) {
    (case.visible, problem.package.and(case.input.parent()))
}

fn same_answers(auditor: &mut Auditor, scanned: &[Scanned]) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let answers: Vec<_> = scanned.iter().filter_map(|it| Some((it, it.answer.as_ref()?))).collect();
    let all = problem.cases.len();
    let alike = answers.windows(2).all(|pair| pair[0].1.key == pair[1].1.key);
    let exits = |case: &Case| case.settings.exit_code;
    let exit_alike = problem.cases.windows(2).all(|pair| exits(&pair[0]) == exits(&pair[1]));
    let has_more = |case: &Case| case.settings.stderr.is_some() || case.settings.outfiles.is_some();
    if problem.cases.iter().any(has_more) {
        return Ok(());
    }
    if answers.len() < all || !alike || !exit_alike || judge.deciders().next().is_some() {
        return Ok(());
    }
    if equal_sets(auditor, answers, Case::answer_path)?.first().is_some_and(|it| it.len() == all) {
        let message = format!("all {} are the same, so printing it passes", count(all, "answer"));
        auditor.report(Code::SameAnswers, problem.cases[0].answer_path(), message);
    }
    Ok(())
}
