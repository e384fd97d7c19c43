//! Phrases that several formats share, so that all of them say a thing in one way.

use super::escape;
use crate::base::units::{count, show_limit, show_time};
use crate::process::Isolation;
use crate::results::{
    CaseResult, Change, Code, Finding, Grade, ProblemFacts, ProblemResults, Score, StatedLimits,
    Submission, Total, Verdict,
};

pub const NOT_HANDED_IN: &str = "not handed in";
pub const BUILD_FAILED: &str = "the build failed";
pub const ACCEPTING_DOUBTS: &str =
    "if these failures are the programs' own after all, --accept-doubtful scores them as judged";
pub const ON_INPUTS: &str = "Cleaning removes a BOM, UTF-16 and CRLF, and ends the last line. \
If programs must cope with those, set `inputs = \"exact\"` in grader.toml; if not, `inputs = \"clean\"`.";

pub fn limits(limits: &StatedLimits) -> String {
    format!("{}, {}", show_limit(limits.cpu), limits.memory)
}

pub fn sandbox(isolation: Isolation) -> String {
    match isolation {
        Isolation::None => "no sandbox".into(),
        isolation => format!("sandbox: {isolation}"),
    }
}

/// `87.5 / 100`
pub fn score(score: &Option<Score>, max: &Option<Score>) -> Option<String> {
    let score = score.as_ref()?;
    Some(max.as_ref().map_or_else(|| score.to_string(), |max| format!("{score} / {max}")))
}

pub fn score_of(grade: &Grade) -> Option<String> {
    score(&grade.score, &grade.max_score)
}

/// `, score 75 / 100`, or nothing.
pub fn with_score(grade: &Grade) -> String {
    score_of(grade).map(|score| format!(", score {score}")).unwrap_or_default()
}

/// `design (20 points), report (5 points)`, not yet escaped.
pub fn manual_groups(problem: &ProblemFacts) -> Option<String> {
    let groups = problem.manual.iter();
    let groups = groups.map(|group| format!("{} ({} points)", group.name, group.points));
    if problem.manual.is_empty() { None } else { Some(Vec::from_iter(groups).join(", ")) }
}

/// `3 of 4 cases passed`
pub fn passed(passed: usize, all: usize, noun: &str) -> String {
    format!("{passed} of {} passed", count(all, noun))
}

/// `WA, 3 of 4 cases passed, score 75 / 100`. That of a set does not count cases.
pub fn tally(total: Total) -> String {
    if total.student.under_test {
        return test_counts(total.parts());
    }
    let is_missing = total.submissions().all(Submission::is_missing);
    let mut text = if is_missing { NOT_HANDED_IN.into() } else { total.verdict().to_string() };
    if !total.is_of_set && !total.student.cases.is_empty() {
        text += &format!(", {}", passed(total.student.passed(), total.student.cases.len(), "case"));
    }
    text + &with_score(total.grade)
}

/// A case's verdict or, if it is of a command `under_test`, what a test runner would call it.
pub fn verdict(case: &CaseResult, under_test: bool) -> String {
    let word = match case.verdict {
        verdict if !under_test => return verdict.to_string(),
        _ if case.regressed() => "FAIL",
        _ if case.is_known_failure() => "XFAIL",
        Verdict::Accepted => "PASS",
        Verdict::Skipped => "SKIP",
        _ => "ERROR",
    };
    word.into()
}

/// `3 passed, 1 failed, 2 known failures`, of a command under test on some problems.
pub fn test_counts<'a>(
    parts: impl Iterator<Item = (&'a ProblemResults, &'a Submission)>,
) -> String {
    let [mut passed, mut failed, mut errors, mut known, mut skipped, mut not_run, mut vanished] =
        [0; 7];
    for (problem, submission) in parts {
        skipped += problem.problem.skipped.len();
        vanished += problem.findings.iter().filter(|one| one.code == Code::VanishedCase).count();
        for case in &submission.cases {
            *match case.verdict {
                _ if case.regressed() => &mut failed,
                _ if case.is_known_failure() => &mut known,
                _ if case.skipped_itself() => &mut skipped,
                Verdict::Accepted => &mut passed,
                Verdict::Skipped => &mut not_run,
                _ => &mut errors,
            } += 1;
        }
    }
    let others = [
        (failed, format!("{failed} failed")),
        (errors, count(errors, "error")),
        (vanished, format!("{vanished} vanished")),
        (known, count(known, "known failure")),
        (skipped, format!("{skipped} skipped")),
        (not_run, format!("{not_run} not run")),
    ];
    let others = others.into_iter().filter(|(number, _)| *number > 0);
    format!("{passed} passed") + &String::from_iter(others.map(|(_, text)| format!(", {text}")))
}

/// Why a case did not pass, escaped.
pub fn reason(case: &CaseResult) -> String {
    escape::line(&case.reason().to_string())
}

pub fn change(change: Change) -> &'static str {
    match change {
        Change::NewlyFailing => "newly failing",
        Change::Slower => "slower",
        Change::StillFailing => "still failing",
        Change::NewlyPassing => "newly passing",
        Change::New => "new",
        Change::Worse => "failing worse",
        Change::ExpectedFailure => "expected to fail",
        Change::UnexpectedPass => "passing unexpectedly",
    }
}

/// The CPU times of a repeated case.
pub fn spread(case: &CaseResult) -> Option<String> {
    let spread = case.spread.as_ref()?;
    let [min, median, max] = [spread.min, spread.median, spread.max].map(show_time);
    Some(format!("min {min}, median {median}, max {max}"))
}

/// What a baseline and repeated runs say of a case.
pub fn remarks(case: &CaseResult) -> Vec<String> {
    let flaky = case.spread.as_ref().filter(|spread| spread.flaky);
    let flaky = flaky.map(|spread| format!("flaky: passed {} of {}", spread.passed, spread.runs));
    let rerun = case.rerun.then(|| "run again alone".into());
    [flaky, rerun, case.change.map(|kind| change(kind).into())].into_iter().flatten().collect()
}

/// A case's reason, its remarks and any doubt about it, escaped. Empty for a plain pass.
pub fn notes(case: &CaseResult) -> Vec<String> {
    let mut notes = vec![reason(case)];
    notes.retain(|reason| !reason.is_empty());
    notes.extend(spread(case).into_iter().chain(remarks(case)));
    notes.extend(case.doubt.iter().map(|doubt| escape::line(&format!("needs review: {doubt}"))));
    notes
}

/// A compiler's message from its first error on, past any warnings.
pub fn from_first_error(message: &str) -> &str {
    let first = ["error:", "error[", "Error:", "undefined reference", "multiple definition"];
    let at = first.iter().filter_map(|sign| message.find(sign)).min().unwrap_or(0);
    &message[message[..at].rfind('\n').map_or(0, |end| end + 1)..]
}

/// `id (name)`, not yet escaped.
pub fn who(student: &Submission) -> String {
    student.name.as_ref().map_or(student.id.clone(), |name| format!("{} ({name})", student.id))
}

/// What a person did to the score, not yet escaped.
pub fn adjustment(grade: &Grade) -> Option<String> {
    let adjustment = grade.adjustment.as_ref().filter(|adjustment| !adjustment.is_outdated())?;
    let mut parts = Vec::from_iter(adjustment.set.map(|score| format!("set to {score}")));
    parts.extend((adjustment.points != 0.0).then(|| format!("{:+}", adjustment.points)));
    parts.extend((!adjustment.comment.is_empty()).then(|| adjustment.comment.clone()));
    Some(parts.join(", "))
}

/// `path:line`, escaped.
pub fn place(finding: &Finding) -> String {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}", escape::terminal(&finding.path))
}

/// Up to `most` names, escaped, and how many more there are.
pub fn named(names: impl ExactSizeIterator<Item = impl AsRef<[u8]>>, most: usize) -> String {
    let more = names.len().saturating_sub(most);
    let shown = names.take(most).map(|name| escape::terminal(name.as_ref()).into_owned());
    let shown = Vec::from_iter(shown).join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}
