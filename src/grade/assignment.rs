//! Whether two gradings are of one assignment.
//!
//! Between two gradings you may change the submissions, or edit the cases where they lie, but not
//! both. The next homework changes both, even if it is put where the last one was.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;

use super::intake::Class;
use crate::base::hash::Digest;
use crate::base::text::nfc;
use crate::platform;
use crate::problem::{Case, Field, Problem, is_same};
use crate::results::{AssignedProblem, Assignment, Results};

/// A case's files are known by their sizes and by this much of their starts.
const SAMPLE_BYTES: u64 = 4 << 10;
const HASH_DIGITS: usize = 12;

/// Call it before setting any student aside.
pub fn describe_assignment(problems: &[&Problem], class: &Class) -> Assignment {
    let assigned = |problem: &&Problem| AssignedProblem {
        cases: problem.origin.given.as_path().into(),
        hashes: problem.cases.par_iter().map(|case| case_hash(problem, case)).collect(),
        path: problem.origin.given.canonicalize().ok(),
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
    let hash = match case.settings.section() {
        Some(section) => Digest::of(&Field::ALL.map(|field| section.text(field))),
        None => Digest::of(&(sample(&case.input), answer, &case.settings.args)),
    };
    hash.to_string()[..HASH_DIGITS].into()
}

/// For results of version 0.1.0, which know no case's content and hash only each program. Their
/// cases were named from a working folder that is not known: most likely this one, or `out`'s.
pub(super) fn describe_by_programs(results: &Results, out: &Path) -> Assignment {
    let named = Path::new(platform::os_str(results.path()));
    let beside = out.join("..").join(named);
    let path = Some(if named.exists() { named.into() } else { beside });
    let problem = AssignedProblem { cases: results.path().clone(), hashes: BTreeSet::new(), path };
    let work = results.submissions().filter_map(|student| {
        Some((nfc(&student.id), student.program.as_ref()?.source_hash.clone()))
    });
    Assignment { problems: vec![problem], work: work.collect() }
}

pub(super) fn is_same_assignment(before: &Assignment, now: &Assignment) -> bool {
    let (old_cases, new_cases) = (case_hashes(before), case_hashes(now));
    if old_cases == new_cases && !new_cases.is_empty() {
        return true;
    }
    let (mut unchanged, mut changed) = (0, 0);
    for (id, hash) in &now.work {
        match before.work.get(id) {
            Some(old) if old == hash => unchanged += 1,
            Some(_) => changed += 1,
            None => {}
        }
    }
    let stays = |old| now.problems.iter().any(|new| is_in_place(old, new));
    unchanged > changed && before.problems.iter().any(stays)
}

fn case_hashes(assignment: &Assignment) -> BTreeSet<&String> {
    assignment.problems.iter().flat_map(|problem| &problem.hashes).collect()
}

fn is_in_place(before: &AssignedProblem, now: &AssignedProblem) -> bool {
    match (&before.path, &now.path) {
        // Cases that are gone from their place have been moved.
        (Some(before), Some(now)) => is_same(before, now) || !before.exists(),
        _ => before.cases == now.cases,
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
    fn the_submissions_or_the_cases_may_change_but_not_both() {
        for (before, now, work, is_same) in [
            ("/:abc", "/:abc", "XYZ", true),
            ("/:abc", ".:abc", "XYZ", true),
            ("/:abc", "/:xyz", "ABC", true),
            ("/:abc", "/:abx", "ABZZZ", true),
            ("/gone:abc", ".:abx", "ABC", true),
            ("/:abc", "/:abc .:xyz", "ABC", true),
            ("/:abc", "/:abcd", "AYZ", false),
            ("/:abc", "/:xyz", "", false),
            ("/:abc", ".:abx", "ABC", false),
            ("/:abc /:def", "/:abc .:xyz", "XYZ", false),
        ] {
            let found = is_same_assignment(&assignment(before, "ABC"), &assignment(now, work));
            assert_eq!(found, is_same, "{before} and {now} with {work}");
        }
    }
}
