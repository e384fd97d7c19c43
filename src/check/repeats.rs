//! Cases that repeat one another: in their input, or all in their answer.
//!
//! The keys of the scan only say which files may be equal. Those that it did not hash in full are
//! read again, which is rare, as they must share their length and their first kilobytes.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use super::auditor::Auditor;
use super::code::Code;
use super::scan::{self, CaseFile, Facts, Key};
use crate::base::text::{self, TextEncoding};
use crate::base::units::count;
use crate::error::Result;
use crate::platform::file_identity;
use crate::problem::Case;
use crate::results::Verdict;

type ScannedFile<'a> = &'a (CaseFile<'a>, Facts);

pub fn check(auditor: &mut Auditor, scanned: &[(CaseFile, Facts)]) -> Result<()> {
    let problem = &auditor.judge.problem;
    let (inputs, answers): (Vec<_>, Vec<_>) = scanned.iter().partition(|(file, _)| file.is_input);
    let mut sets = Vec::new();
    for equal in equal_sets(auditor, inputs)? {
        // One input is another case when the program or the checker is told something else.
        sets.extend(repeated(equal, |&index| {
            let settings = &*problem.cases[index].settings;
            let files = (&settings.files, &settings.case_file);
            (&settings.args, &settings.env, files, &settings.checker_args, settings.rules)
        }));
    }
    sets.sort();
    // With a checker several answers may be right, and its own step tests each of them.
    let is_compared = !problem.roles.has_decider();
    let conflicting = conflicts(auditor, if is_compared { &sets } else { &[] }, &answers)?;
    for set in &sets {
        duplicates(auditor, set.iter().filter(|index| !conflicting.contains(index)));
    }
    let distinct = problem.selected.len() - sets.iter().map(|set| set.len() - 1).sum::<usize>();
    if distinct > 1 && is_compared { same_answers(auditor, answers) } else { Ok(()) }
}

/// The sets of two or more items that share a key, each in the items' order.
fn repeated<T: Clone, K: Ord>(mut items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    items.sort_by_key(&key);
    let sets = items.chunk_by(|one, next| key(one) == key(next));
    sets.filter(|set| set.len() > 1).map(<[T]>::to_vec).collect()
}

/// The sets of cases whose files reach a program as the same bytes.
fn equal_sets(auditor: &mut Auditor, files: Vec<ScannedFile>) -> Result<Vec<Vec<usize>>> {
    let problem = &auditor.judge.problem;
    let alike = repeated(files, |(_, facts)| facts.key).into_iter();
    let (sure, unsure): (Vec<_>, Vec<_>) =
        alike.partition(|set| set.iter().all(|(_, facts)| facts.whole));
    let mut keyed = auditor.find("possible duplicates", &unsure.concat(), |_, (file, facts)| {
        let case = &problem.cases[file.index];
        let as_stored = case.settings.compare.is_exact() || problem.feeds_only_as_stored(case);
        Some((file.index, full_key(file.path, (!as_stored).then_some(facts)).ok()?))
    })?;
    keyed.extend(sure.iter().flatten().map(|(file, facts)| (file.index, facts.key)));
    let sets = repeated(keyed, |(_, key)| *key).into_iter();
    Ok(sets.map(|set| set.iter().map(|(index, _)| *index).collect()).collect())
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
fn conflicts(
    auditor: &mut Auditor,
    sets: &[Vec<usize>],
    answers: &[ScannedFile],
) -> Result<HashSet<usize>> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let answer_of = |index| answers.binary_search_by_key(index, |(file, _)| file.index).ok();
    let mut pairs = Vec::new();
    for set in sets {
        let mut answered = set.iter().filter_map(answer_of).map(|place| answers[place]);
        let Some((first, ours)) = answered.next() else { continue };
        let unsure = answered.filter(|(_, theirs)| !(ours.whole && ours == theirs));
        pairs.extend(unsure.map(|(other, _)| [first, other]));
    }
    let found = auditor.find("repeated inputs", &pairs, |worker, [first, other]| {
        let mut rejection = |case: &CaseFile, by: &CaseFile| {
            let output = judge.stored_answer(by.index).ok()?;
            let result = judge.assess(worker, &judge.trial(case.index), &output).ok()?;
            result.detail.filter(|_| result.verdict == Verdict::WrongAnswer)
        };
        rejection(other, first)?;
        let line = rejection(first, other)?.difference().map(|found| found.mismatch.output.line);
        let first = problem.shown(first.path);
        let message = format!("the same input has another answer in {}", first.display());
        Some((other.index, Code::ConflictingAnswers.at(other.path, message).on_line(line)))
    })?;
    let conflicting = found.iter().map(|(index, _)| *index).collect();
    found.into_iter().for_each(|(_, flaw)| auditor.report(flaw));
    Ok(conflicting)
}

fn duplicates<'a>(auditor: &mut Auditor, set: impl Iterator<Item = &'a usize>) {
    let problem = &auditor.judge.problem;
    let (mut files, mut firsts) = (HashSet::new(), HashMap::new());
    for case in set.map(|&index| &problem.cases[index]) {
        if file_identity(&case.input).is_some_and(|file| !files.insert(file)) {
            continue;
        }
        // Samples are repeated among the hidden cases on purpose, and so are cases in a package's groups.
        let purpose = (case.visible, problem.package.and(case.input.parent()));
        let first: &Case = firsts.entry(purpose).or_insert(case);
        if first.name != case.name {
            let message = format!("the same input as {}", problem.shown(&first.input).display());
            auditor.report(Code::DuplicateInput.at(&case.input, message));
        }
    }
}

fn same_answers(auditor: &mut Auditor, answers: Vec<ScannedFile>) -> Result<()> {
    let cases = &auditor.judge.problem.cases;
    let expects_otherwise = |Case { settings, .. }: &Case| {
        settings.stderr.is_some()
            || settings.outfiles.is_some()
            || settings.exit_code != cases[0].settings.exit_code
    };
    let are_alike = answers.len() == cases.len()
        && answers.iter().all(|(_, facts)| facts.key == answers[0].1.key)
        && !cases.iter().any(expects_otherwise);
    if are_alike && equal_sets(auditor, answers)?.iter().any(|set| set.len() == cases.len()) {
        let all = count(cases.len(), "answer");
        let message = format!("all {all} are the same, so printing it passes");
        auditor.report(Code::SameAnswers.at(cases[0].answer_path(), message));
    }
    Ok(())
}
