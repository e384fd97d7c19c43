//! Gradescope's `results.json`, which the student reads.
//!
//! Without a score of ours it holds no score at all, not even in a test, since Gradescope would add those up to a grade.

use std::io::{self, Write};

use serde::Serialize;

use super::evidence::RenderOptions;
use super::student::{first_step, hidden_cases, visible_case};
use super::words::{adjustment, tally};
use super::{escape, terminal};
use crate::base::units::count;
use crate::check;
use crate::results::{CaseResult, GroupResult, Results, Score, Submission, Verdict, Workflow};

/// Every format is named, because the default for the top-level output renders HTML.
const TEXT: &str = "text";
const NO_SCORE: &str = "There is no score, and this is not a zero. Please tell the course staff.";

#[derive(Serialize)]
struct File {
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Score>,
    output: String,
    output_format: &'static str,
    test_output_format: &'static str,
    test_name_format: &'static str,
    stdout_visibility: &'static str,
    tests: Vec<Test>,
}

#[derive(Serialize)]
struct Test {
    name: String,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_score: Option<Score>,
    output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    visibility: Option<&'static str>,
    /// It tells nothing of hidden cases.
    #[serde(skip)]
    is_open: bool,
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    write_file(results, false, out)
}

/// The same, but all that tells of hidden cases shows only after the due date. Gradescope then
/// hides the total too.
pub fn write_holding_hidden(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    write_file(results, true, out)
}

fn write_file(results: &Results, holds_hidden: bool, out: &mut dyn Write) -> io::Result<()> {
    let (score, mut output, mut tests) = match &results.submissions[..] {
        _ if results.command == Workflow::Check => {
            let errors = count(check::errors(results.all_findings()), "error");
            (None, format!("The check of the cases found {errors}.\n"), Vec::new())
        }
        [only] if results.command == Workflow::Stress => (None, tally(only), tests(results, only)),
        [] => (None, format!("{NO_SCORE}\n"), Vec::new()),
        [total] if results.set.is_some() => {
            (total.grade.score.clone(), set_output(results, total), set_tests(results, total))
        }
        [submission] => {
            (submission.grade.score.clone(), output(submission), tests(results, submission))
        }
        several => {
            let number = several.len();
            return Err(io::Error::other(format!(
                "a Gradescope file is for one submission, and these results have {number}"
            )));
        }
    };
    let parts = || results.each_problem().iter().flat_map(|problem| &problem.submissions);
    if holds_hidden && parts().flat_map(|part| &part.cases).any(|case| !case.visible) {
        output = held_output(results, score.is_some());
        for test in tests.iter_mut().filter(|test| !test.is_open) {
            test.visibility = Some("after_due_date");
        }
    } else if score.is_some() {
        output.extend(
            first_step(results, 0).map(|step| format!("\nFirst: {}\n", escape::line(&step))),
        );
    }
    let file = File {
        score,
        output,
        output_format: TEXT,
        test_output_format: TEXT,
        test_name_format: TEXT,
        // The grader's own output shows hidden cases in full.
        stdout_visibility: "hidden",
        tests,
    };
    serde_json::to_writer_pretty(&mut *out, &file)?;
    writeln!(out)
}

/// All that may be said before the due date.
fn held_output(results: &Results, has_score: bool) -> String {
    let mut text = if has_score { String::new() } else { format!("{NO_SCORE}\n") };
    for problem in results.each_problem() {
        text.extend(problem.name.as_ref().map(|name| format!("{}: ", escape::line(name))));
        for part in &problem.submissions {
            let visible = part.cases.iter().filter(|case| case.visible);
            let passed = visible.clone().filter(|case| case.verdict == Verdict::Accepted).count();
            text += &match (part.cases.len(), visible.count()) {
                (0, _) => output(part),
                (_, all) => format!("{passed} of {} passed\n", count(all, "visible case")),
            };
            // They are shown only for a failure, and so would tell of a hidden one.
            if part.cases.iter().any(|case| case.visible && case.verdict.is_failure()) {
                text += &terminal::run::warnings(RenderOptions::PLAIN, part);
            }
        }
    }
    text + "\nThe hidden cases and your score are shown after the due date.\n"
}

/// Why a total has no score may quote a hidden case.
fn set_output(results: &Results, total: &Submission) -> String {
    let mut text = output(total);
    for (problem, part) in results.parts_of(0) {
        text += &format!("\n{}: {}", escape::line(problem.name()), output(part));
    }
    text
}

/// Each problem is a test that carries its score, followed by its groups and cases with none.
fn set_tests(results: &Results, total: &Submission) -> Vec<Test> {
    let mut all = Vec::new();
    for ((problem, part), row) in results.parts_of(0).zip(&total.grade.groups) {
        let name = escape::line(problem.name());
        if total.grade.score.is_some() {
            all.push(Test { name: name.clone(), output: tally(part), ..Test::group(row) });
        }
        for test in tests(problem, part) {
            let name = format!("{name}: {}", test.name);
            all.push(Test { name, score: None, max_score: None, ..test });
        }
    }
    all
}

fn output(submission: &Submission) -> String {
    let mut text = match submission.grade.score {
        Some(_) => format!("{}\n", tally(submission)),
        None => format!("{NO_SCORE}\n"),
    };
    let adjustment = adjustment(submission);
    text.extend(adjustment.map(|it| format!("Adjusted: {}\n", escape::line(&it))));
    // The cause of a judge error may quote a hidden case or one of the setter's programs.
    let message = submission.message().filter(|_| submission.verdict() != Verdict::JudgeError);
    text.extend(message.map(|message| format!("\n{}", escape::terminal_lines(message))));
    text + &terminal::run::warnings(RenderOptions::PLAIN, submission)
}

fn tests(problem: &Results, submission: &Submission) -> Vec<Test> {
    let visible = submission.cases.iter().filter(|case| case.visible).map(|case| Test {
        is_open: true,
        ..Test::new(escape::terminal(&case.name).into(), case.verdict, shown(case))
    });
    let hidden = hidden_cases(problem, submission).into_iter();
    let hidden =
        hidden.map(|cases| Test::new(escape::line(&cases.name()), cases.verdict(), cases.tally()));
    let groups = submission.grade.groups.iter().filter(|_| submission.grade.score.is_some());
    groups.map(Test::group).chain(visible).chain(hidden).collect()
}

/// After a judge error the evidence is a tool's stderr, which is not for students.
fn shown(case: &CaseResult) -> String {
    if !case.verdict.is_failure() {
        return case.verdict.to_string();
    }
    terminal::failure(RenderOptions::PLAIN, &visible_case(case), None).trim_start().into()
}

impl Test {
    fn new(name: String, verdict: Verdict, output: String) -> Self {
        let status = if verdict == Verdict::Accepted { "passed" } else { "failed" };
        Self {
            name,
            status,
            score: None,
            max_score: None,
            output,
            visibility: None,
            is_open: false,
        }
    }

    fn group(group: &GroupResult) -> Self {
        let mut output = format!("{} of {} passed", group.passed, count(group.cases, "case"));
        let blocked = group.blocked_by.iter().map(|other| escape::terminal(other.as_bytes()));
        output.extend(blocked.map(|other| format!("; requires {other}")));
        let name = format!("group {}", escape::terminal(group.name.as_bytes()));
        Self {
            score: group.score.clone(),
            max_score: group.max_score.clone(),
            ..Self::new(name, group.verdict, output)
        }
    }
}
