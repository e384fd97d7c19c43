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
use crate::report::{shell, words};
use crate::results::{
    CaseResult, Finding, ProblemResults, Results, Severity, Submission, Total, Verdict, Workflow,
};

const MESSAGE_LINES: usize = 200;

/// From the least to the most in need of attention.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestStatus {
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
    /// Otherwise it is of the command itself.
    pub is_of_submission: bool,
    /// For a command under test, the name of what holds its cases.
    pub cases: Option<String>,
    pub tests: Vec<CiTest<'a>>,
}

pub struct CiTest<'a> {
    pub name: String,
    pub status: TestStatus,
    /// A verdict, or a finding's code.
    pub kind: String,
    /// One line. Empty for a plain pass.
    pub message: String,
    pub time: Duration,
    about: About<'a>,
}

enum About<'a> {
    Case(&'a Submission, &'a CaseResult),
    Message(&'a ByteString),
    Finding(&'a Finding),
    Command,
}

/// For each problem, the suite of the command itself if it has anything to say, and then one for
/// each submission.
pub fn of(results: &Results) -> impl Iterator<Item = Suite<'_>> {
    let own = |name: &[u8], tests: Vec<_>| {
        let name = escape::terminal(name).into_owned();
        (!tests.is_empty()).then_some(Suite { name, is_of_submission: false, cases: None, tests })
    };
    let of_set = own(results.path(), results.findings.iter().map(CiTest::finding).collect());
    of_set.into_iter().chain(results.problems.iter().flat_map(move |problem| {
        let name = problem.name.as_ref().map_or(&problem.problem.cases[..], String::as_bytes);
        let judged = problem.submissions.iter().filter(|_| problem.command != Workflow::Check);
        own(name, of_command(problem))
            .into_iter()
            .chain(judged.map(|one| of_submission(problem, one)))
    }))
}

fn of_command(problem: &ProblemResults) -> Vec<CiTest<'_>> {
    let mut tests: Vec<_> = problem.findings.iter().map(CiTest::finding).collect();
    if !problem.complete {
        let message = "the command was stopped, so these results are incomplete";
        tests.push(CiTest::command("completed", TestStatus::Error, message));
    } else if problem.command == Workflow::Check && tests.is_empty() {
        tests.push(CiTest::command("no findings", TestStatus::Passed, ""));
    }
    if problem.command == Workflow::Check {
        tests
            .extend(problem.totals().map(|solution| CiTest::solution(solution, &problem.findings)));
    }
    tests
}

fn of_submission<'a>(problem: &ProblemResults, submission: &'a Submission) -> Suite<'a> {
    let cases = &submission.cases;
    let mut tests: Vec<_> = cases.iter().map(|case| CiTest::case(submission, case)).collect();
    for SkippedCase { name, reason } in &problem.problem.skipped {
        let message = if reason.is_empty() { "skipped" } else { reason };
        tests.push(CiTest::command(&escape::terminal(name), TestStatus::Skipped, message));
    }
    if cases.is_empty() || submission.message().is_some() {
        tests.push(CiTest::program(submission));
    }
    if let Some(why) = submission.why_unscored().filter(|_| submission.grade.withheld) {
        tests.push(CiTest::command("score", TestStatus::Error, &why));
    }
    let cases = submission.under_test.then(|| match &problem.name {
        Some(name) => line(name),
        None => escape::terminal(&problem.problem.cases).into(),
    });
    Suite { name: line(&problem.label(&submission.id)), is_of_submission: true, cases, tests }
}

impl<'a> CiTest<'a> {
    pub fn command(name: &str, status: TestStatus, message: &str) -> Self {
        let (name, message, kind) = (line(name), line(message), "grader".into());
        Self { name, status, kind, message, time: Duration::ZERO, about: About::Command }
    }

    fn case(submission: &'a Submission, case: &'a CaseResult) -> Self {
        let status = match status(case.verdict) {
            _ if case.regressed() => TestStatus::Failure,
            TestStatus::Failure => TestStatus::Warning,
            status => status,
        };
        let message = match (&words::notes(case)[..], case.verdict) {
            ([], Verdict::Accepted) => String::new(),
            ([], _) if submission.under_test => "not run".into(),
            (notes, _) if submission.under_test => notes.join("; "),
            ([], verdict) => verdict.to_string(),
            (notes, verdict) => format!("{verdict}: {}", notes.join("; ")),
        };
        let name = escape::terminal(&case.name).into();
        let kind = words::verdict(case, submission.under_test);
        let (time, about) = (case.wall.max(case.cpu), About::Case(submission, case));
        Self { name, status, kind, message, time, about }
    }

    /// What no case tells: that a program did not compile, say.
    fn program(submission: &'a Submission) -> Self {
        let (verdict, said) = (submission.verdict(), submission.message());
        let (status, message) = match verdict {
            Verdict::Missing => (TestStatus::Failure, words::NOT_HANDED_IN.into()),
            Verdict::CompileError if submission.under_test => {
                (TestStatus::Failure, words::BUILD_FAILED.into())
            }
            Verdict::CompileError => (TestStatus::Failure, "CE: it does not compile".into()),
            Verdict::Accepted => (TestStatus::Passed, String::new()),
            _ if said.is_some() => (TestStatus::Error, format!("{verdict}: it has no score")),
            _ => (status(verdict), verdict.to_string()),
        };
        let about = said.map_or(About::Command, About::Message);
        Self { kind: verdict.to_string(), about, ..Self::command("program", status, &message) }
    }

    /// A solution that does not get the verdict it declares has a finding of its own.
    fn solution(solution: Total, findings: &[Finding]) -> Self {
        let Submission { id, cases, .. } = solution.student;
        let faulted = findings.iter().any(|finding| {
            finding.severity == Severity::Error && finding.path.ends_with(id.as_bytes())
        });
        let passes = !faulted && !solution.verdict().is_undecided();
        let status = if passes { TestStatus::Passed } else { TestStatus::Skipped };
        let time = cases.iter().map(|case| case.wall).sum();
        Self { time, ..Self::command(id, status, &words::tally(solution)) }
    }

    fn finding(finding: &'a Finding) -> Self {
        let kind = line(finding.code.name());
        let is_error = finding.severity == Severity::Error;
        let status = if is_error { TestStatus::Failure } else { TestStatus::Warning };
        let test =
            Self::command(&format!("{} ({kind})", words::place(finding)), status, &finding.message);
        Self { kind, about: About::Finding(finding), ..test }
    }

    pub fn is_known_failure(&self) -> bool {
        matches!(self.about, About::Case(_, case) if case.is_known_failure())
    }

    /// The file, and the line in it, that a person would open.
    pub fn place(&self) -> Option<(&'a ByteString, Option<u64>)> {
        match self.about {
            About::Case(_, case) => Some((case.detail().path()?, case.detail().line().copied())),
            About::Finding(finding) => Some((&finding.path, finding.line)),
            About::Message(_) | About::Command => None,
        }
    }

    /// The message, then the evidence.
    pub fn story(&self) -> String {
        let (mut text, look) = (format!("{}\n", self.message), RenderOptions::PLAIN);
        match self.about {
            About::Case(submission, case) if self.status > TestStatus::Skipped => {
                text += &evidence::render(case.detail(), look);
                let repeat =
                    submission.repeat.iter().map(|repeat| shell::repeat(repeat, &case.name));
                text.extend(repeat.map(|command| format!("  repeat: {command}\n")));
            }
            About::Message(message) => {
                text += &evidence::block("message", message, MESSAGE_LINES, look)
            }
            About::Finding(finding) => {
                text.extend(finding.detail.iter().map(|detail| evidence::render(detail, look)));
                text.extend(finding.help.iter().map(|help| evidence::help(help, look)));
            }
            _ => {}
        }
        text
    }
}

fn status(verdict: Verdict) -> TestStatus {
    match verdict {
        Verdict::Accepted => TestStatus::Passed,
        Verdict::Skipped => TestStatus::Skipped,
        Verdict::JudgeError | Verdict::Unchecked => TestStatus::Error,
        _ => TestStatus::Failure,
    }
}
