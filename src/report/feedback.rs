//! One student's feedback, as plain text. It opens with what a beginner needs first.
//!
//! It is made from that student's record alone, so it holds nothing of anyone else.

use std::fmt::Write;

use super::evidence::{self, RenderOptions};
use super::student::{first_step, hidden_cases, is_judged, meaning, visible_case};
use super::terminal::{self, fact, run};
use super::{escape, words};
use crate::judge::schedule::VISIBLE_IN_FULL;
use crate::results::{Grade, ProblemResults, State, Submission, Total, Verdict};

const LOOK: RenderOptions = RenderOptions::PLAIN;
const MAX_FILES_NAMED: usize = 30;
/// The width of the line between two problems.
const RULE: usize = 60;

/// `title` is what students know the assignment as.
pub fn text(title: Option<&str>, total: Total) -> String {
    let mut text = title.map(|title| format!("{}\n\n", escape::line(title))).unwrap_or_default();
    text += &fact(LOOK, "student", &words::who(total.student));
    text += &(graded_files(total) + &score(total.grade));
    text.extend(first_step(total).map(|step| fact(LOOK, "first", &step)));
    text.extend(total.student.late.then(|| fact(LOOK, "note", "handed in late")));
    text.extend(total.notes().iter().map(|note| fact(LOOK, "note", note)));
    if total.is_of_set {
        text += &run::groups(LOOK, "problem", total.grade);
    }
    for (problem, part) in total.parts() {
        if let Some(name) = &problem.name {
            text += &format!("\n{}\n{}", "-".repeat(RULE), fact(LOOK, "problem", name));
            text += &score(&part.grade);
        }
        text += &(outcome(problem, part) + &program(part));
    }
    text
}

fn graded_files(total: Total) -> String {
    let mut lists = Vec::new();
    for (problem, part) in total.parts() {
        if let Some(program) = part.program.as_ref().filter(|program| !program.files.is_empty()) {
            let label = problem.name.as_ref().map(|name| format!(" for {name}"));
            lists.push(
                words::named(program.files.iter(), MAX_FILES_NAMED) + &label.unwrap_or_default(),
            );
        }
    }
    terminal::list(LOOK, "graded", &lists)
}

fn outcome(problem: &ProblemResults, student: &Submission) -> String {
    let quoted = |title, text| format!("\n{}", evidence::block(title, text, usize::MAX, LOOK));
    match &student.state {
        State::Missing if student.grade.withheld => {
            "\nNo file has the name that is asked for. The course staff will look at your others.\n".into()
        }
        State::Missing => "\nIt was not handed in: no file has the name that is asked for.\n".into(),
        _ if student.grade.withheld => {
            "\nIt did not pass here, but the fault may be the grader's. The course staff will look at it.\n".into()
        }
        State::CompileError(message) => quoted("It does not compile", message),
        State::Unclear(message) => quoted("It could not be run", message),
        // The cause may quote a hidden case or one of the setter's programs.
        _ if !is_judged(student) => "\nThe grader could not judge it. That is not your fault.\n".into(),
        _ => run::groups(LOOK, "group", &student.grade) + &cases(problem, student) + &run::warnings(LOOK, student),
    }
}

fn score(grade: &Grade) -> String {
    let score = fact(LOOK, "score", words::score_of(grade).as_deref().unwrap_or("none yet"));
    score + &words::adjustment(grade).map(|text| fact(LOOK, "adjusted", &text)).unwrap_or_default()
}

/// What an appeal needs.
fn program(student: &Submission) -> String {
    let Some(program) = &student.program else { return String::new() };
    let source = format!("{}, hash {}", program.language, program.source_hash);
    let mut text = format!("\n{}", fact(LOOK, "source", &source));
    if !program.toolchain.is_empty() {
        let words = [&program.toolchain].into_iter().chain(&program.flags).map(String::as_str);
        text += &fact(LOOK, "toolchain", &Vec::from_iter(words).join(" "));
    }
    text.extend(student.limits.map(|limits| fact(LOOK, "limits", &words::limits(&limits))));
    text
}

fn cases(problem: &ProblemResults, student: &Submission) -> String {
    let mut text = String::from("\n");
    let mut row = |verdict: Verdict, name: &str, remark: &str| {
        let line = format!("{:<7} {name}  {remark}", verdict.to_string());
        let _ = writeln!(text, "{}", line.trim_end());
    };
    let visible: Vec<_> =
        student.cases.iter().filter(|case| case.visible).map(visible_case).collect();
    for case in &visible {
        row(case.verdict, &escape::terminal(&case.name), &words::reason(case));
    }
    for cases in hidden_cases(problem, student) {
        row(cases.verdict(), &escape::line(&cases.name()), &cases.tally());
    }
    let mut verdicts: Vec<_> = student.cases.iter().map(|case| case.verdict).collect();
    verdicts.sort();
    verdicts.dedup();
    let legend = verdicts.iter().map(|&verdict| format!("{verdict}: {}", meaning(verdict)));
    let _ = writeln!(text, "\n{}", Vec::from_iter(legend).join(". ") + ".");
    let failed = visible.iter().filter(|case| case.verdict.is_failure()).take(VISIBLE_IN_FULL);
    text.extend(failed.map(|case| terminal::failure(LOOK, case, None)));
    text
}
