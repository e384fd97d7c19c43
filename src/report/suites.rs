//! Results as CI sees them: suites of tests, each of which passes or does not.
//!
//! A test fails for what fails the command. So a case that already failed in the baseline does
//! not, nor does a solution that `check` expects to be wrong. All text here is escaped by
//! [`escape`], and is inert in a log.

use std::time::Duration;

use crate::base::text::ByteString;
use crate::problem::SkippedCase;
use crate::report::escape::{self, line};
use crate::report::evidence::{self, RenderOptions};
use crate::report::shell;
use crate::report::words::{self, place, remarks, tally};
use crate::results::{CaseResult, Finding, Results, Severity, Submission, Verdict, Workflow};

const MESSAGE_LINES: usize = 200;

/// From the least to the most in need of attention.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Passed,
    Skipped,
    /// Worth a look, but it fails nothing.
    Warning,
    Failure,
    /// The set-up is at fault.
    Error,
}

pub struct Suite<'a> {
    pub name: String,
    pub submission: Option<&'a Submission>,
    pub tests: Vec<Test<'a>>,
}

pub struct Test<'a> {
    pub name: String,
    pub outcome: Outcome,
    /// A verdict, or a finding's code.
    pub kind: String,
    /// One line. Empty for a plain pass.
    pub message: String,
    pub time: Duration,
    source: Source<'a>,
}

enum Source<'a> {
    Case(&'a Submission, &'a CaseResult),
    Submission(&'a Submission),
    Finding(&'a Finding),
    Command,
}

/// In a set, each suite's name starts with its problem's.
pub fn of(results: &Results) -> impl Iterator<Item = Suite<'_>> {
    let tests: Vec<_> =
        results.findings.iter().filter(|_| results.set.is_some()).map(Test::finding).collect();
    let name = escape::terminal(results.path()).into_owned();
    let own = (!tests.is_empty()).then_some(Suite { name, submission: None, tests });
    own.into_iter().chain(results.each_problem().iter().flat_map(|problem| {
        of_problem(problem).map(|suite| match (&problem.name, suite.submission) {
            (Some(name), Some(_)) => {
                Suite { name: format!("{}: {}", line(name), suite.name), ..suite }
            }
            (Some(name), None) => Suite { name: line(name), ..suite },
            (None, _) => suite,
        })
    }))
}

/// The suite of the command itself, if it has anything to say, then one for each submission.
fn of_problem(results: &Results) -> impl Iterator<Item = Suite<'_>> {
    let mut tests: Vec<_> = results.findings.iter().map(Test::finding).collect();
    if !results.complete {
        let message = "the command was stopped, so these results are incomplete";
        tests.push(Test::command("completed", Outcome::Error, message));
    } else if results.command == Workflow::Check && tests.is_empty() {
        tests.push(Test::command("no findings", Outcome::Passed, ""));
    }
    if results.command == Workflow::Check {
        tests.extend(results.submissions.iter().map(|it| Test::solution(it, &results.findings)));
    }
    let name = escape::terminal(&results.problem.cases).into_owned();
    let own = (!tests.is_empty()).then_some(Suite { name, submission: None, tests });
    let judged = results.submissions.iter().filter(|_| results.command != Workflow::Check);
    own.into_iter()
        .chain(judged.map(|submission| Suite::judged(submission, &results.problem.skipped)))
}

impl<'a> Suite<'a> {
    fn judged(submission: &'a Submission, skipped: &[SkippedCase]) -> Self {
        let cases = &submission.cases;
        let mut tests: Vec<_> = cases.iter().map(|case| Test::case(submission, case)).collect();
        for SkippedCase { name, reason } in skipped {
            let message = if reason.is_empty() { "skipped".into() } else { line(reason) };
            tests.push(Test::command(&escape::terminal(name), Outcome::Skipped, &message));
        }
        let unexplained = cases.iter().all(|case| case.verdict != Verdict::JudgeError);
        if cases.is_empty() || submission.verdict() == Verdict::JudgeError && unexplained {
            tests.push(Test::submission(submission));
        }
        if let Some(why) = submission.why_unscored().filter(|_| submission.grade.withheld) {
            tests.push(Test::command("score", Outcome::Error, &line(&why)));
        }
        Self { name: line(&submission.id), submission: Some(submission), tests }
    }
}

impl<'a> Test<'a> {
    pub fn command(name: &str, outcome: Outcome, message: &str) -> Self {
        let (name, message) = (name.into(), message.into());
        let (kind, time) = ("grader".into(), Duration::ZERO);
        Self { name, outcome, kind, message, time, source: Source::Command }
    }

    fn case(submission: &'a Submission, case: &'a CaseResult) -> Self {
        let outcome = match outcome(case.verdict) {
            _ if case.regressed() => Outcome::Failure,
            Outcome::Failure => Outcome::Warning,
            outcome => outcome,
        };
        let reason = Some(words::reason(case)).filter(|reason| !reason.is_empty());
        let remarks: Vec<_> = reason.into_iter().chain(remarks(case)).collect();
        let message = match (&remarks[..], case.verdict) {
            ([], Verdict::Accepted) => String::new(),
            ([], verdict) => verdict.to_string(),
            (_, verdict) => format!("{verdict}: {}", remarks.join("; ")),
        };
        Self {
            name: escape::terminal(&case.name).into_owned(),
            outcome,
            kind: case.verdict.to_string(),
            message,
            time: case.wall.max(case.cpu),
            source: Source::Case(submission, case),
        }
    }

    /// What no case tells: that a program did not compile, say.
    fn submission(submission: &'a Submission) -> Self {
        let verdict = submission.verdict();
        let (outcome, message) = match (outcome(verdict), submission.message()) {
            _ if submission.is_missing() => (Outcome::Failure, words::NOT_HANDED_IN.into()),
            _ if verdict == Verdict::CompileError => {
                (Outcome::Failure, "CE: it does not compile".into())
            }
            (Outcome::Passed, _) => (Outcome::Passed, String::new()),
            (Outcome::Skipped | Outcome::Error, Some(_)) => {
                (Outcome::Error, format!("{verdict}: it has no score"))
            }
            (outcome, _) => (outcome, verdict.to_string()),
        };
        Self {
            kind: verdict.to_string(),
            source: Source::Submission(submission),
            ..Self::command("program", outcome, &message)
        }
    }

    /// A solution that does not get the verdict it declares has a finding of its own.
    fn solution(solution: &'a Submission, findings: &[Finding]) -> Self {
        let faulted = findings.iter().any(|finding| {
            finding.severity == Severity::Error && finding.path.ends_with(solution.id.as_bytes())
        });
        let passes = !faulted && !solution.verdict().is_undecided();
        let outcome = if passes { Outcome::Passed } else { Outcome::Skipped };
        Self {
            time: solution.cases.iter().map(|case| case.wall).sum(),
            ..Self::command(&line(&solution.id), outcome, &tally(solution))
        }
    }

    fn finding(finding: &'a Finding) -> Self {
        let kind = line(finding.code.name());
        Self {
            name: format!("{} ({kind})", place(finding)),
            outcome: match finding.severity {
                Severity::Error => Outcome::Failure,
                Severity::Warning => Outcome::Warning,
            },
            kind,
            message: line(&finding.message),
            time: Duration::ZERO,
            source: Source::Finding(finding),
        }
    }

    /// The file, and the line in it, that a person would open.
    pub fn place(&self) -> Option<(&'a ByteString, Option<u64>)> {
        match self.source {
            Source::Case(_, case) => Some((case.detail.as_ref()?.path()?, None)),
            Source::Finding(finding) => Some((&finding.path, finding.line)),
            Source::Submission(_) | Source::Command => None,
        }
    }

    /// The message, then the evidence.
    pub fn story(&self) -> String {
        let (mut text, look) = (format!("{}\n", self.message), RenderOptions::PLAIN);
        match self.source {
            Source::Case(submission, case) if self.outcome > Outcome::Skipped => {
                text.extend(case.detail.iter().map(|detail| evidence::render(detail, look)));
                let repeat = submission.repeat.iter().map(|it| shell::repeat(it, &case.name));
                text.extend(repeat.map(|command| format!("  repeat: {command}\n")));
            }
            Source::Submission(submission) => {
                let message = submission.message();
                text.extend(
                    message.map(|text| evidence::block("message", text, MESSAGE_LINES, look)),
                );
            }
            Source::Finding(finding) => {
                text.extend(finding.detail.iter().map(|detail| evidence::render(detail, look)));
                text.extend(finding.help.iter().map(|help| evidence::sentence("help", help, look)));
            }
            _ => {}
        }
        text
    }
}

fn outcome(verdict: Verdict) -> Outcome {
    match verdict {
        Verdict::Accepted => Outcome::Passed,
        Verdict::Skipped => Outcome::Skipped,
        Verdict::JudgeError | Verdict::Unchecked => Outcome::Error,
        _ => Outcome::Failure,
    }
}
