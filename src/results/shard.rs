//! Splitting work between machines, and putting their results together again.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{ProblemResults, Results, Submission, Workflow};
use crate::error::{Error, Result};
use crate::problem::{Clues, DEFAULT_SIMULATOR};

/// One of `of` parts, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub number: u32,
    pub of: u32,
}

impl Shard {
    /// Whether the case or student of this name is this shard's. That depends on the name alone,
    /// so it is the same on every machine and stays so when others are added.
    pub fn holds(self, name: &[u8]) -> bool {
        let [a, b, c, d, ..] = *blake3::hash(name).as_bytes();
        u32::from_le_bytes([a, b, c, d]) % self.of + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, of) = text.split_once('/').unwrap_or_default();
        match (number.trim().parse(), of.trim().parse()) {
            (Ok(number), Ok(of)) if (1..=of).contains(&number) => Ok(Self { number, of }),
            _ => Err("write it as K/N with K from 1 to N, such as 2/8"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

/// What marks results as one shard's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    #[serde(flatten)]
    pub shard: Shard,
    /// Equal for shards of one problem: a hash of its cases, limits and checkers.
    pub problem: String,
    /// Equal for shards of one program, or of one class's submissions.
    pub subject: String,
    /// Under `run`, what this shard adds to a diagnosis.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clues: Option<Clues>,
}

/// The results of one whole run, from those of all its shards, each with the name of its file.
pub fn merge(mut files: Vec<(String, Results)>) -> Result<Results> {
    files.sort_by_key(|(_, results)| results.shard().map(|part| part.shard.number));
    let outline = |results: &Results| {
        Vec::from_iter(results.problems.iter().map(|one| (one.name.clone(), one.points.clone())))
    };
    let (first_file, first) =
        files.first().ok_or_else(|| Error::new("there are no results to merge"))?;
    if files.len() == 1 && first.shard().is_none() {
        return Ok(files.remove(0).1);
    }
    if let Some((file, _)) = files.iter().find(|(_, results)| outline(results) != outline(first)) {
        let error = Error::new(format!("a shard of other problems than {first_file}"));
        return Err(error.in_file(file).advise("give one results file from each shard of one run"));
    }
    let are_current = files.iter().all(|(_, results)| results.grader == env!("CARGO_PKG_VERSION"));
    let mut problems = Vec::new();
    while !files[0].1.problems.is_empty() {
        let shards = files.iter_mut().map(|(file, shard)| (file.clone(), shard.problems.remove(0)));
        problems.push(merge_problem(shards.collect(), are_current)?);
    }
    let mut whole = Results { problems, ..files.swap_remove(0).1 };
    whole.compute_totals();
    Ok(whole)
}

/// Clues mean something only to the version that found them, which `are_current` says this is.
fn merge_problem(
    files: Vec<(String, ProblemResults)>,
    are_current: bool,
) -> Result<ProblemResults> {
    check_shards(&files)?;
    let clues =
        files.iter().map(|(_, results)| results.shard.as_ref()?.clues.filter(|_| are_current));
    let clues = clues.reduce(|all, one| Some(all?.and(one?))).flatten();
    let mut parts = files.into_iter().map(|(_, results)| results);
    let mut whole = parts.next().ok_or_else(|| Error::new("there are no results to merge"))?;
    for part in parts {
        whole.complete &= part.complete;
        // The weakest is what can be promised of all.
        whole.isolation = whole.isolation.max(part.isolation);
        whole.problem.concealed.extend(part.problem.concealed);
        whole.replays.extend(part.replays);
        whole.problem.reference_fails.extend(part.problem.reference_fails);
        let new: Vec<_> =
            part.findings.into_iter().filter(|finding| !whole.findings.contains(finding)).collect();
        whole.findings.extend(new);
        whole.submissions.extend(part.submissions);
    }
    if whole.command == Workflow::Run {
        whole.submissions = Vec::from_iter(join(whole.submissions));
    }
    whole.compute_scores();
    for submission in whole.submissions.iter_mut().filter(|_| whole.command == Workflow::Run) {
        let is_scored = submission.grade.score.is_some() && !submission.cases.is_empty();
        submission.diagnosis =
            clues.and_then(|clues| clues.diagnosis(DEFAULT_SIMULATOR)).filter(|_| is_scored);
    }
    whole
        .submissions
        .sort_by_cached_key(|submission| crate::problem::natural_key(submission.id.as_bytes()));
    whole.shard = None;
    Ok(whole)
}

/// One program's record, from its records on each part of the cases.
fn join(parts: Vec<Submission>) -> Option<Submission> {
    // A shard that could not build the program has no cases, and must not pass for an empty one.
    if let Some(unbuilt) = parts.iter().find(|part| part.is_unbuilt()) {
        return Some(unbuilt.clone());
    }
    let mut whole = parts.into_iter().reduce(|mut whole, part| {
        whole.cases.extend(part.cases);
        whole.doubts.extend(part.doubts);
        whole
    })?;
    whole.cases.sort_by_key(|case| case.index);
    Some(whole)
}

fn check_shards(files: &[(String, ProblemResults)]) -> Result<()> {
    let mut parts = Vec::new();
    for (file, results) in files {
        let part = results.shard.as_ref().ok_or_else(|| {
            Error::new("these are the results of a whole run, not of a shard")
                .in_file(file)
                .advise("report on it alone")
        })?;
        parts.push((file, part, results.command));
    }
    for pair in parts.windows(2) {
        let [(other, before, was), (file, part, is)] = pair else { continue };
        let fault = if before.problem != part.problem {
            format!(
                "a shard of a different problem than {other}: their cases, limits or checkers differ"
            )
        } else if was != is || before.subject != part.subject {
            format!("a shard of a different program or class than {other}")
        } else if before.shard.of != part.shard.of {
            format!("shard {} does not go with shard {} in {other}", part.shard, before.shard)
        } else if before.shard == part.shard {
            format!("shard {} is repeated: {other} holds it too", part.shard)
        } else {
            continue;
        };
        return Err(Error::new(fault)
            .in_file(file)
            .advise("give one results file from each shard of one run"));
    }
    let of = parts.first().map_or(0, |(_, part, _)| part.shard.of);
    let present =
        |number: &u32| parts.binary_search_by_key(number, |(_, part, _)| part.shard.number).is_ok();
    let missing: Vec<_> = (1..=of)
        .filter(|number| !present(number))
        .take(20)
        .map(|number| Shard { number, of }.to_string())
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::new(format!("missing shard {}", missing.join(", ")))
        .advise("run each with --shard, and give all their results files"))
}
