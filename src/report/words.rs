//! Phrases that several formats share, so that all of them say a thing in one way.

use super::escape;
use crate::base::units::{count, show_limit, show_time};
use crate::process::Isolation;
use crate::results::{CaseResult, Change, Finding, Score, StatedLimits, Submission};

pub const NOT_HANDED_IN: &str = "not handed in";
pub const ACCEPTING_DOUBTS: &str =
    "if these failures are the programs' own after all, --accept-doubtful scores them as judged";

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
pub fn score(score: &Score, max: Option<&Score>) -> String {
    max.map_or_else(|| score.to_string(), |max| format!("{score} / {max}"))
}

/// Why a case did not pass, escaped.
pub fn reason(case: &CaseResult) -> String {
    escape::line(&case.reason().to_string())
}

/// A submission's score out of its full marks, if it has one.
pub fn score_of(submission: &Submission) -> Option<String> {
    Some(score(submission.grade.score.as_ref()?, submission.grade.max_score.as_ref()))
}

/// `WA, 3 of 4 cases passed, score 75 / 100`
pub fn tally(submission: &Submission) -> String {
    let mut text = if submission.is_missing() {
        NOT_HANDED_IN.into()
    } else {
        submission.verdict().to_string()
    };
    if let all @ 1.. = submission.cases.len() {
        text += &format!(", {} of {} passed", submission.passed(), count(all, "case"));
    }
    text.extend(score_of(submission).map(|score| format!(", score {score}")));
    text
}

/// What a baseline and repeated runs say of a case, and any doubt about it.
pub fn remarks(case: &CaseResult) -> impl Iterator<Item = String> {
    let change = case.change.map(|change| match change {
        Change::NewlyFailing => "newly failing",
        Change::Slower => "slower than the baseline",
        Change::StillFailing => "still failing",
        Change::Worse => "fails worse than in the baseline",
        Change::ExpectedFailure => "expected to fail",
        Change::UnexpectedPass => "unexpected pass",
        Change::NewlyPassing => "newly passing",
        Change::New => "not in the baseline",
    });
    let spread = case.spread.as_ref().map(|spread| {
        let [min, median, max] = [spread.min, spread.median, spread.max].map(show_time);
        format!(
            "{}{} of {} passed, CPU {min} to {max}, median {median}",
            if spread.flaky { "flaky: " } else { "" },
            spread.passed,
            count(spread.runs, "run")
        )
    });
    let doubt = case.doubt.as_ref().map(|doubt| escape::line(&format!("in doubt: {doubt}")));
    change.map(String::from).into_iter().chain(spread).chain(doubt)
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
pub fn adjustment(student: &Submission) -> Option<String> {
    let adjustment =
        student.grade.adjustment.as_ref().filter(|adjustment| !adjustment.is_outdated())?;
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
