//! Gradescope's `results.json`, which the student reads.
//!
//! Without a score of ours it holds no score at all, not even in a test, since Gradescope would add those up to a grade.

use std::io::{self, Write};

use serde::Serialize;

use super::evidence::RenderOptions;
use super::student::{first_step, hidden_cases, visible_case};
use super::words::{self, adjustment, tally};
use super::{escape, terminal};
use crate::base::units::count;
use crate::check;
use crate::results::{CaseResult, GroupResult, Results, Score, Total, Verdict, Workflow};

/// Every format is named, because the default for the top-level output renders HTML.
const TEXT: &str = "text";
const NO_SCORE: &str = "There is no score, and this is not a zero. Please tell the course staff.\n";

#[derive(Serialize)]
struct GradescopeFile {
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Score>,
    output: String,
    output_format: &'static str,
    test_output_format: &'static str,
    test_name_format: &'static str,
    stdout_visibility: &'static str,
    tests: Vec<GradescopeTest>,
}

#[derive(Default, Serialize)]
struct GradescopeTest {
    name: String,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_score: Option<Score>,
    output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    visibility: Option<&'static str>,
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    write_file(results, false, out)
}

/// The same, but all that tells of hidden cases shows only after the due date. Gradescope then
/// hides the total too.
pub fn write_holding_hidden(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    write_file(results, results.cases().any(|case| !case.visible), out)
}

fn write_file(results: &Results, holds_hidden: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut file = GradescopeFile {
        score: None,
        output: NO_SCORE.into(),
        output_format: TEXT,
        test_output_format: TEXT,
        test_name_format: TEXT,
        // The grader's own output shows hidden cases in full.
        stdout_visibility: "hidden",
        tests: Vec::new(),
    };
    match (results.command(), results.totals().len()) {
        (Workflow::Check, _) => {
            let errors = count(check::errors(results.all_findings()), "error");
            file.output = format!("The check of the cases found {errors}.\n");
        }
        (_, 0) => {}
        (command, 1) => {
            let total = results.total(0);
            file.score = total.grade.score.clone();
            file.tests = tests(total, holds_hidden.then_some("after_due_date"));
            file.output = match command {
                _ if holds_hidden => held_output(total),
                Workflow::Stress => tally(total),
                _ => whole_output(total),
            };
        }
        (_, number) => {
            let cause =
                format!("a Gradescope file is for one submission, and these results have {number}");
            return Err(io::Error::other(cause));
        }
    }
    serde_json::to_writer_pretty(&mut *out, &file)?;
    writeln!(out)
}

fn no_score(total: Total) -> &'static str {
    if total.awaits_marks() {
        "There is no score until your work is marked by hand.\n"
    } else {
        NO_SCORE
    }
}

/// All that may be said before the due date.
fn held_output(total: Total) -> String {
    let mut text = String::from(if total.grade.score.is_some() { "" } else { no_score(total) });
    for (problem, part) in total.parts() {
        let visible = part.cases.iter().filter(|case| case.visible);
        let passed = visible.clone().filter(|case| case.verdict == Verdict::Accepted).count();
        text += &escape::line(&problem.label(""));
        text += &match part.cases.len() {
            0 => output(Total::on(problem, total.index)),
            _ => words::passed(passed, visible.clone().count(), "visible case") + "\n",
        };
        // They are shown only for a failure, and so would tell of a hidden one.
        if visible.into_iter().any(|case| case.verdict.is_failure()) {
            text += &terminal::run::warnings(RenderOptions::PLAIN, part);
        }
    }
    text + "\nThe hidden cases and your score are shown after the due date.\n"
}

fn whole_output(total: Total) -> String {
    let mut text = output(total);
    for (problem, _) in total.parts().filter(|_| total.is_of_set) {
        text += &format!(
            "\n{}: {}",
            escape::line(problem.name()),
            output(Total::on(problem, total.index))
        );
    }
    let step = first_step(total).filter(|_| total.grade.score.is_some());
    text.extend(step.map(|step| format!("\nFirst: {}\n", escape::line(&step))));
    text
}

fn output(total: Total) -> String {
    let mut text =
        if total.grade.score.is_some() { tally(total) + "\n" } else { no_score(total).into() };
    text.extend(
        total
            .marker_comment()
            .filter(|_| !total.is_of_set)
            .map(|comment| format!("Comment: {}\n", escape::line(comment))),
    );
    text.extend(
        adjustment(total.grade).map(|change| format!("Adjusted: {}\n", escape::line(&change))),
    );
    if !total.is_of_set {
        let unmarked = total.parts().filter(|(_, part)| part.marking.is_none());
        for groups in unmarked.filter_map(|(problem, _)| words::manual_groups(&problem.problem)) {
            text += &format!("Marked by hand, and not in this score: {}\n", escape::line(&groups));
        }
        // The cause of a judge error may quote a hidden case or one of the setter's programs.
        let message = total.student.message().filter(|_| total.verdict() != Verdict::JudgeError);
        text.extend(message.map(|message| format!("\n{}", escape::terminal_lines(message))));
        text += &terminal::run::warnings(RenderOptions::PLAIN, total.student);
    }
    text
}

/// Groups carry the score, or in a set the problems do. `visibility` is that of the tests which tell
/// of hidden cases.
fn tests(total: Total, visibility: Option<&'static str>) -> Vec<GradescopeTest> {
    let mut all = Vec::new();
    for (place, (problem, part)) in total.parts().enumerate() {
        let test = |name: &str, verdict: Verdict, output: String| {
            let status = if verdict == Verdict::Accepted { "passed" } else { "failed" };
            let name = escape::line(&problem.label(name));
            GradescopeTest { name, status, output, visibility, ..GradescopeTest::default() }
        };
        let scored = |test: GradescopeTest, group: &GroupResult| GradescopeTest {
            score: group.score.clone(),
            max_score: group.max_score.clone(),
            ..test
        };
        if total.is_of_set && total.grade.score.is_some() {
            let own = test("", part.verdict(), tally(Total::on(problem, total.index)));
            let own = GradescopeTest { name: escape::line(problem.name()), ..own };
            all.extend(total.grade.groups.get(place).map(|group| scored(own, group)));
        }
        for group in part.grade.groups.iter().filter(|_| part.grade.score.is_some()) {
            let passed = words::passed(group.passed, group.cases, "case");
            let mut output = if group.manual { "marked by hand".into() } else { passed };
            output.extend(
                group.blocked_by.iter().map(|other| format!("; requires {}", escape::line(other))),
            );
            let own = test(&format!("group {}", group.name), group.verdict, output);
            all.push(if total.is_of_set { own } else { scored(own, group) });
        }
        for case in part.cases.iter().filter(|case| case.visible) {
            let own = test(&escape::terminal(&case.name), case.verdict, shown(case));
            all.push(GradescopeTest { visibility: None, ..own });
        }
        let hidden = hidden_cases(problem, part);
        all.extend(hidden.iter().map(|cases| test(&cases.name(), cases.verdict(), cases.tally())));
    }
    all
}

/// After a judge error the evidence is a tool's stderr, which is not for students.
fn shown(case: &CaseResult) -> String {
    if !case.verdict.is_failure() {
        return case.verdict.to_string();
    }
    terminal::failure(RenderOptions::PLAIN, &visible_case(case), None).trim_start().into()
}
