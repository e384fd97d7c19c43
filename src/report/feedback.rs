//! One student's feedback, as plain text in plain words. It opens with what a beginner needs first,
//! and says little of what went well.
//!
//! It is made from that student's record alone, so it holds nothing of anyone else.

use super::evidence::{self, RenderOptions};
use super::student::{first_step, hidden_cases, meaning, visible_case};
use super::terminal::{self, fact, run};
use super::{escape, words};
use crate::judge::schedule::VISIBLE_IN_FULL;
use crate::results::{Grade, ProblemResults, State, Submission, Total, Verdict};

const LOOK: RenderOptions = RenderOptions::PLAIN;
const MAX_FILES_NAMED: usize = 30;

/// `title` is what students know the assignment as.
pub fn text(title: Option<&str>, total: Total) -> String {
    let mut text = title.map(|title| format!("{}\n\n", escape::line(title))).unwrap_or_default();
    text += &fact(LOOK, "student", &words::who(total.student));
    text += &graded_files(total);
    let lacking = if total.awaits_marks() { "none until it is marked by hand" } else { "none yet" };
    text += &fact(LOOK, "score", words::score_of(total.grade).as_deref().unwrap_or(lacking));
    text += &adjustment(total.grade);
    for line in total.marker_comment().unwrap_or_default().lines() {
        text += &fact(LOOK, "comment", line);
    }
    text.extend(first_step(total).map(|step| fact(LOOK, "first", &step)));
    text.extend(total.student.late.then(|| fact(LOOK, "note", "handed in late")));
    text.extend(total.notes().iter().map(|note| fact(LOOK, "note", note)));
    if !total.is_of_set {
        return text
            + &String::from_iter(total.parts().map(|(problem, part)| outcome(problem, part)));
    }
    text += &groups("problem", total.grade);
    for (problem, part) in total.parts().filter(|(_, part)| !needs_no_word(part)) {
        text += &format!("\n== {} ==\n", escape::line(problem.name()));
        text += (adjustment(&part.grade) + &outcome(problem, part)).trim_start_matches('\n');
    }
    text
}

/// Whether the table of problems says all that there is to say of this one.
fn needs_no_word(part: &Submission) -> bool {
    part.verdict() == Verdict::Accepted && part.grade.adjustment.is_none() && part.marking.is_none()
}

fn graded_files(total: Total) -> String {
    let programs = total.submissions().filter_map(|part| part.program.as_ref());
    let files = Vec::from_iter(programs.flat_map(|program| &program.files));
    if files.is_empty() {
        return String::new();
    }
    terminal::list(LOOK, "graded", &[words::named(files.iter(), MAX_FILES_NAMED)])
}

fn adjustment(grade: &Grade) -> String {
    words::adjustment(grade).map(|text| fact(LOOK, "adjusted", &text)).unwrap_or_default()
}

fn outcome(problem: &ProblemResults, student: &Submission) -> String {
    let quoted = |title, text| format!("\n{}", evidence::block(title, text, usize::MAX, LOOK));
    let marks =
        || if student.marking.is_some() { groups("group", &student.grade) } else { String::new() };
    match &student.state {
        _ if student.absent => marks() + "\nNo files of yours were among the submissions.\n",
        State::Missing if student.grade.withheld => {
            "\nNo file has the name that is asked for. The course staff will look at your others.\n".into()
        }
        State::Missing => marks() + "\nIt was not handed in: no file has the name that is asked for.\n",
        _ if student.grade.withheld => {
            "\nIt did not pass here, but the fault may be the grader's. The course staff will look at it.\n".into()
        }
        State::CompileError(message) => marks() + &quoted("It does not compile", message),
        State::Unclear(message) => quoted("It could not be run", message),
        // The cause may quote a hidden case or one of the setter's programs.
        _ if !student.is_judged() => "\nThe grader could not judge it. That is not your fault.\n".into(),
        _ => groups("group", &student.grade) + &cases(problem, student) + &run::warnings(LOOK, student),
    }
}

/// `title` says what they are: groups, or the problems of a set.
fn groups(title: &str, grade: &Grade) -> String {
    let row = |group: &crate::results::GroupResult| {
        let passed = format!("{} of {}", group.passed, group.cases);
        let requires =
            group.blocked_by.iter().map(|other| format!("counts only if {other} passes"));
        let cells = [
            group.name.clone(),
            if group.manual { "by hand".into() } else { passed },
            words::score(&group.score, &group.max_score).unwrap_or("none yet".into()),
            requires.collect(),
        ];
        Vec::from(cells.map(|cell| escape::line(&cell)))
    };
    let rows = Vec::from_iter(grade.groups.iter().map(row));
    if rows.is_empty() {
        return String::new();
    }
    format!(
        "\n{}\n",
        terminal::table(LOOK, &[title, "passed", "score", ""], &rows, 1..3).join("\n")
    )
}

fn cases(problem: &ProblemResults, student: &Submission) -> String {
    let mut text = String::new();
    let visible = student.cases.iter().filter(|case| case.visible);
    let failed = visible.clone().filter(|case| case.verdict != Verdict::Accepted);
    if student.cases.iter().all(|case| case.verdict == Verdict::Accepted) {
        return "\nEvery case passed.\n".into();
    }
    if visible.clone().count() > 1 {
        let passed = visible.clone().count() - failed.clone().count();
        text += &format!("visible cases: {passed} of {} passed\n", visible.count());
    }
    for cases in hidden_cases(problem, student) {
        text += &format!("{}: {}\n", escape::line(&cases.name()), cases.tally());
    }
    if !text.is_empty() {
        text.insert(0, '\n');
    }
    for (number, case) in failed.map(visible_case).enumerate() {
        let (name, reason) = (escape::terminal(&case.name), words::reason(&case));
        let gap = if number <= VISIBLE_IN_FULL { "\n" } else { "" };
        text += &format!("{gap}case {name}, {}: {reason}\n", meaning(case.verdict));
        // The compiler's messages follow, once for all cases.
        if number < VISIBLE_IN_FULL && case.verdict != Verdict::CompileError {
            text += &evidence::render(case.detail(), LOOK);
        }
    }
    text
}
