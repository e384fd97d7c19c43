//! A class: who has what before grading, a student's appeal, and the closing lines.

use std::time::Duration;

use super::{closing, fact, field, list, problem_header, run, set, table};
use crate::base::units::count;
use crate::grade::{Class, NoProgram, Settled, Sheets};
use crate::problem::ReportSettings;
use crate::program::Survey;
use crate::report::escape;
use crate::report::evidence::{DIM, RenderOptions};
use crate::report::words::{NOT_HANDED_IN, named, sandbox, who};
use crate::results::{Layout, Results, Submission, Verdict};

const MAX_NAMED: usize = 30;

/// The class and the problem, with the numbers of students and of cases that are being run.
pub fn header(look: RenderOptions, results: &Results, students: usize, cases: usize) -> String {
    let mut parts = vec![results.class.as_ref().map_or(count(students, "student"), |class| {
        origin(students, &class.submissions, class.layout)
    })];
    parts.extend(results.shard().map(|part| format!("shard {}", part.shard)));
    parts.push(sandbox(results.isolation()));

    let text = field(look, "class", &parts.join("; "));
    let Some(facts) = &results.set else {
        return text + &problem_header(look, results.first(), cases);
    };
    let problems = results.problems.iter().map(|problem| set::described(look, problem));
    text + &set::header(look, facts, results.problems.len()) + &String::from_iter(problems)
}

fn origin(students: usize, path: &[u8], layout: Layout) -> String {
    let lms = (layout != Layout::Plain).then(|| format!(", a {layout:?} download"));
    format!(
        "{} in {}{}",
        count(students, "student"),
        escape::terminal(path),
        lms.unwrap_or_default()
    )
}

/// What was not taken for a student: a folder around them all, and other files.
pub fn left_out(look: RenderOptions, class: &Class) -> String {
    let mut text = String::new();
    for download in class.downloads.iter().filter(|download| download.top.file_name().is_some()) {
        let top = format!("{}/, whose entries are taken for students", download.top.display());
        text += &fact(look, "unwrapped", &top);
    }
    text + &list(look, "left out", &class.left_out())
}

/// Who has what. Each student has a survey, or the reason for none, for each problem. Those of a
/// set have `names`.
pub fn intake(
    look: RenderOptions,
    class: &Class,
    names: &[&str],
    surveys: &[Vec<Result<Survey, NoProgram>>],
) -> String {
    let mut rows = Vec::new();
    for (student, surveys) in class.students.iter().zip(surveys) {
        for (index, survey) in surveys.iter().enumerate() {
            let (language, found) = match survey {
                Ok(Survey { language, provenance: Err(error), .. }) => {
                    (&**language, error.cause.clone())
                }
                Ok(Survey { language, entry, files, .. }) => {
                    let others = files.iter().filter(|file| *file != entry);
                    let files = Vec::from_iter([entry].into_iter().chain(others));
                    (&**language, named(files.iter().map(|file| file.as_str()), MAX_NAMED))
                }
                Err(NoProgram::NotHandedIn) => ("none", NOT_HANDED_IN.into()),
                Err(NoProgram::Unclear(why)) => ("none", why.clone()),
            };
            let mut remarks = vec![found];
            if index == 0 {
                remarks.extend(student.late.then(|| "late".into()));
                remarks.extend(student.notes.iter().cloned());
                remarks.extend(student.stray_files().iter().map(ToString::to_string));
            }
            let (name, problem) = (student.name.as_deref().unwrap_or_default(), names.get(index));
            let cells = [&student.id, name, problem.unwrap_or(&""), language, &remarks.join("; ")];
            rows.push(cells.map(escape::line).into());
        }
    }
    let lines = table(look, &["id", "name", "problem", "language", "files"], &rows, 0..0);
    let origin = origin(class.students.len(), &class.given(), class.layout);
    let header = field(look, "class", &origin) + &left_out(look, class);
    format!("{header}\n{}\n", lines.join("\n"))
}

/// Each student as `grader run` would show them.
pub fn appeals(look: RenderOptions, settings: &ReportSettings, results: &Results) -> String {
    let mut text = String::new();
    for total in results.totals() {
        text += &format!("\n{}", fact(look, "student", &who(total.student)));
        text.extend(
            total.student.source.iter().map(|path| field(look, "source", &escape::terminal(path))),
        );
        for (problem, part) in total.parts() {
            text += &(set::title(look, problem) + &appeal(look, settings, part));
        }
        if total.is_of_set {
            text += &set::total(look, total, &[], None);
        }
    }
    text
}

fn appeal(look: RenderOptions, settings: &ReportSettings, student: &Submission) -> String {
    let mut text = String::new();
    if let Some(program) = &student.program {
        let words = [&program.language, &program.toolchain].into_iter().chain(&program.flags);
        let made_with = Vec::from_iter(words.map(String::as_str)).join(" ");
        text += &fact(look, "program", &format!("{made_with}; hash {}", program.source_hash));
    }
    let names = student.cases.iter().map(|case| &case.name[..]);
    text += &run::CaseLines::new(look, settings, names, student).lines(&student.cases);
    text += &(run::failures(look, settings, student) + &run::groups(look, "group", &student.grade));
    text + &run::summary(look, student, None, None)
}

/// What the teacher's sheets and `[late]` did to the scores.
pub fn settled(look: RenderOptions, sheets: &Sheets, settled: &Settled) -> String {
    let mut text = String::new();
    if settled.late > 0 {
        text += &fact(look, "late", &format!("{} penalised", count(settled.late, "student")));
    }
    if !settled.undated.is_empty() {
        let ids = named(settled.undated.iter(), MAX_NAMED);
        text += &field(look, "undated", &format!("no late penalty, for want of a date: {ids}"));
    }
    if let Some(adjustments) = &sheets.adjustments {
        let students = count(settled.adjusted, "student");
        text += &fact(look, "adjusted", &format!("{students} by {}", adjustments.path.display()));
    }
    if !settled.unknown.is_empty() {
        let ids = named(settled.unknown.iter(), MAX_NAMED);
        text += &field(look, "unknown", &format!("marks.csv has marks for no student's id: {ids}"));
    }
    text
}

pub fn summary(look: RenderOptions, results: &Results, elapsed: Option<Duration>) -> String {
    let reused = results.cases().filter(|case| case.reused).count();
    let run = results.cases().filter(|case| case.verdict != Verdict::Skipped).count() - reused;
    let all = results.totals().len();
    let graded = format!("{} of {}", all - results.needing_review(), count(all, "student"));
    let word = look.paint(DIM, if results.is_complete() { "graded" } else { "stopped" });
    closing(look, &word, &format!("{graded}, {} run, {reused} reused", count(run, "case")), elapsed)
}
