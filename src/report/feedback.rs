//! One student's feedback, as plain text. It opens with what a beginner needs first.
//!
//! It is made from that student's record alone, so it holds nothing of anyone else.

use std::fmt::Write;
use std::io;

use super::evidence::{self, RenderOptions};
use super::student::{first_step, hidden_cases, is_judged, meaning, visible_case};
use super::terminal::{self, fact, run};
use super::{escape, outline, words};
use crate::judge::schedule::VISIBLE_IN_FULL;
use crate::results::{Results, Submission, Verdict};

const LOOK: RenderOptions = RenderOptions::PLAIN;
const MAX_FILES_NAMED: usize = 30;
/// The width of the line between two problems.
const RULE: usize = 60;

/// `index` is the student's among the submissions.
pub fn write(results: &Results, index: usize, out: &mut dyn io::Write) -> io::Result<()> {
    let student = &results.submissions[index];
    let title = results.class.as_ref().and_then(|class| class.title.as_deref());
    let mut text = title.map(|title| format!("{}\n\n", escape::line(title))).unwrap_or_default();
    text += &fact(LOOK, "student", &words::who(student));
    text += &graded_files(results, index);
    text += &score(student);
    text.extend(first_step(results, index).map(|step| fact(LOOK, "first", &step)));
    text.extend(student.late.then(|| fact(LOOK, "note", "handed in late")));
    text.extend(student.notes.iter().map(|note| fact(LOOK, "note", note)));
    if results.set.is_none() {
        text += &(outcome(results, student) + &program(student));
    } else {
        text += &run::groups(LOOK, "problem", student);
    }
    for (problem, part) in results.parts_of(index) {
        text += &format!("\n{}\n{}", "-".repeat(RULE), fact(LOOK, "problem", problem.name()));
        text += &(score(part) + &outcome(problem, part) + &program(part));
    }
    out.write_all(text.as_bytes())
}

fn graded_files(results: &Results, index: usize) -> String {
    let mut lists = Vec::new();
    for problem in results.each_problem() {
        let program = problem.submissions.get(index).and_then(|part| part.program.as_ref());
        if let Some(program) = program.filter(|program| !program.files.is_empty()) {
            let label = problem.name.as_ref().map(|name| format!(" for {name}"));
            let files = outline::named(program.files.iter().map(String::as_str), MAX_FILES_NAMED);
            lists.push(files + &label.unwrap_or_default());
        }
    }
    if lists.is_empty() { String::new() } else { fact(LOOK, "graded", &lists.join("; ")) }
}

fn outcome(problem: &Results, student: &Submission) -> String {
    let quoted = |title, text| format!("\n{}", evidence::block(title, text, usize::MAX, LOOK));
    match (student.verdict(), &student.message()) {
        _ if student.is_missing() && student.grade.withheld => {
            "\nNo file has the name that is asked for. The course staff will look at your others.\n".into()
        }
        _ if student.is_missing() => {
            "\nIt was not handed in: no file has the name that is asked for.\n".into()
        }
        _ if student.grade.withheld => {
            "\nIt did not pass here, but the fault may be the grader's. The course staff will look at it.\n".into()
        }
        (Verdict::CompileError, Some(message)) => quoted("It does not compile", message),
        (Verdict::Skipped, Some(message)) => quoted("It could not be run", message),
        // The cause may quote a hidden case or one of the setter's programs.
        _ if !is_judged(student) => "\nThe grader could not judge it. That is not your fault.\n".into(),
        _ => run::groups(LOOK, "group", student) + &cases(problem, student) + &run::warnings(LOOK, student),
    }
}

fn score(student: &Submission) -> String {
    let score = fact(LOOK, "score", words::score_of(student).as_deref().unwrap_or("none yet"));
    score
        + &words::adjustment(student).map(|text| fact(LOOK, "adjusted", &text)).unwrap_or_default()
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

fn cases(problem: &Results, student: &Submission) -> String {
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
