//! Whether two gradings are of one assignment.
//!
//! There are three signs: the cases lie where they did, the cases are the same, and the students'
//! work is the same. Mending the cases, moving them or downloading again takes away one. The next
//! homework takes away two, even if it is put where the last one was.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::intake::Class;
use crate::hash::Digest;
use crate::problem::{Case, Problem, is_same};
use crate::results::{AssignedProblem, Assignment, Results};
use crate::text::{ByteString, nfc};

/// A case's files are known by their sizes and by this much of their starts.
const SAMPLE_BYTES: u64 = 4 << 10;
const HASH_DIGITS: usize = 12;
/// If this many students have all handed in something else, they were asked for something else.
const WHOLE_CLASS: usize = 5;

/// Call it before setting any student aside.
pub fn describe_assignment(problems: &[&Problem], class: &Class) -> Assignment {
    let assigned = |problem: &&Problem| AssignedProblem {
        cases: problem.given.as_path().into(),
        hashes: problem.cases.par_iter().map(|case| case_hash(problem, case)).collect(),
        path: problem.given.canonicalize().ok(),
    };
    Assignment { problems: problems.iter().map(assigned).collect(), work: class.work_hashes() }
}

fn case_hash(problem: &Problem, case: &Case) -> String {
    // What cannot be read is reported by the checks before grading.
    let sample = |path: &Path| {
        let size = path.metadata().ok().filter(|found| found.is_file())?.len();
        let mut start = Vec::new();
        File::open(path).ok()?.take(SAMPLE_BYTES).read_to_end(&mut start).ok()?;
        Some((size, start))
    };
    let reference = problem.roles.answers.reference().map(|source| source.path.as_path());
    let answer = case.answer.as_deref().or(reference).and_then(sample);
    let hash = Digest::of(&(sample(&case.input), answer, &case.settings.args));
    hash.to_string()[..HASH_DIGITS].into()
}

/// A set stays the same assignment while most of its problems stay.
pub(super) fn is_same_assignment(before: &Assignment, now: &Assignment) -> bool {
    let work = Overlap::of_work(&before.work, &now.work);
    let stays = |now| before.problems.iter().any(|before| is_same_problem(before, now, work));
    let shared = now.problems.iter().filter(|&problem| stays(problem)).count();
    Overlap { shared, of: before.problems.len().min(now.problems.len()) }.share() > 0.5
}

fn is_same_problem(before: &AssignedProblem, now: &AssignedProblem, work: Overlap) -> bool {
    let cases = Overlap::of_sets(&before.hashes, &now.hashes);
    if work.of >= WHOLE_CLASS && work.shared == 0 && before.hashes != now.hashes {
        return false;
    }
    let is_in_place = match (&before.path, &now.path) {
        // Cases that are gone from their place have been moved.
        (Some(before), Some(now)) => before == now || !before.exists(),
        _ => before.cases == now.cases && cases.shared > 0,
    };
    if is_in_place {
        cases.share() + work.share() > 0.5
    } else {
        cases.share() > 0.5 && work.share() > 0.5
    }
}

/// For results that describe no assignment. They still name their cases, and hash each program.
/// `out` is the folder that holds the `before` ones.
pub(super) fn seem_one_assignment(before: &Results, now: &Results, out: &Path) -> bool {
    let names = |results: &Results| -> BTreeSet<ByteString> {
        let cases = results.submissions.iter().flat_map(|student| &student.cases);
        cases.map(|case| case.name.clone()).collect()
    };
    let programs = |results: &Results| -> BTreeMap<String, String> {
        let students = results.submissions.iter();
        students
            .filter_map(|student| Some((nfc(&student.id), student.program.clone()?.source_hash)))
            .collect()
    };
    let cases = Overlap::of_sets(&names(before), &names(now));
    let work = Overlap::of_work(&programs(before), &programs(now));

    // They were named from a working folder that is not known: most likely this one, or `out`'s.
    let path = |results: &Results| PathBuf::from(&*String::from_utf8_lossy(results.path()));
    let mut old_places = vec![path(before), out.join("..").join(path(before))];
    old_places.retain(|place| place.exists());
    let is_in_place =
        old_places.is_empty() || old_places.iter().any(|place| is_same(place, &path(now)));

    is_in_place && (cases.of == 0 || cases.shared > 0) && work.shared * 2 >= work.of
}

#[derive(Clone, Copy)]
struct Overlap {
    shared: usize,
    of: usize,
}

impl Overlap {
    /// Of the smaller set, so that adding to it and removing from it change nothing.
    fn of_sets<T: Ord>(before: &BTreeSet<T>, now: &BTreeSet<T>) -> Self {
        Self { shared: before.intersection(now).count(), of: before.len().min(now.len()) }
    }

    /// Of the students who are in both, those whose work is unchanged.
    fn of_work(before: &BTreeMap<String, String>, now: &BTreeMap<String, String>) -> Self {
        let both = now.iter().filter_map(|(id, hash)| Some(before.get(id)? == hash));
        Self { shared: both.clone().filter(|&is_same| is_same).count(), of: both.count() }
    }

    fn share(self) -> f64 {
        self.shared as f64 / self.of.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each problem is its place, a colon, and a letter for each case. `work` has a letter for each
    /// student. The places `/` and `.` exist.
    fn assignment(problems: &str, work: &str) -> Assignment {
        let problem = |text: &str| {
            let (place, cases) = text.split_once(':').unwrap();
            let hashes = cases.chars().map(String::from).collect();
            AssignedProblem { cases: place.into(), hashes, path: Some(place.into()) }
        };
        let work = work.chars().enumerate().map(|(id, hash)| (id.to_string(), hash.into()));
        Assignment { problems: problems.split(' ').map(problem).collect(), work: work.collect() }
    }

    #[test]
    fn one_change_keeps_an_assignment_and_two_do_not() {
        for (before, now, work, is_same) in [
            ("/:abc", "/:xyz", "AB", true),
            ("/:abc", "/:abcdefgh", "XY", true),
            ("/:ab", "/:ax", "AY", true),
            ("/:abc", ".:abc", "AB", true),
            ("/gone:abc", ".:abx", "XY", true),
            ("/:abc", "/:axy", "XY", false),
            ("/:abc", ".:axy", "AB", false),
            ("/:abc", ".:abcd", "XY", false),
            ("/gone:abc", ".:xyz", "XY", false),
            ("/:abc", "/:abc .:xyz", "AB", true),
            ("/:abc /:def", "/:abc .:xyz", "XY", false),
        ] {
            let found = is_same_assignment(&assignment(before, "AB"), &assignment(now, work));
            assert_eq!(found, is_same, "{before} and {now} with {work}");
        }
    }

    #[test]
    fn a_homework_that_extends_the_last_is_told_by_a_whole_class_of_new_work() {
        let before = assignment("/:abc", "ABCDE");
        assert!(!is_same_assignment(&before, &assignment("/:abcd", "VWXYZ")));
        assert!(is_same_assignment(&before, &assignment("/:abcd", "AWXYZ")));
        assert!(is_same_assignment(&before, &assignment("/:abc", "VWXYZ")));
    }
}
