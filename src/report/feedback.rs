//! One student's feedback, as plain text.
//!
//! Of a hidden case it holds the number and the verdict, and nothing else: a program could pass
//! its input on through any reason, time or output, and a case's name may tell what it tests. It is
//! made from that student's record alone, so it holds nothing of anyone else.

use std::collections::HashMap;
use std::fmt::Write;
use std::io;

use super::evidence::{self, RenderOptions};
use super::terminal::{self, fact, run};
use super::{escape, words};
use crate::judge::schedule::VISIBLE_IN_FULL;
use crate::results::{CaseResult, Reason, Results, Submission, Verdict};

const LOOK: RenderOptions = RenderOptions::PLAIN;
/// The width of the line between two problems.
const RULE: usize = 60;
/// In bytes, well within what any file system allows.
const MAX_STEM: usize = 100;

/// A file name for each student that is theirs alone, even where letter case does not count.
pub fn file_names(students: &[Submission]) -> Vec<String> {
    let mut uses = HashMap::new();
    students.iter().for_each(|it| *uses.entry(it.id.to_lowercase()).or_insert(0) += 1);
    let name = |id: &String| {
        let is_safe = |letter: char| letter.is_alphanumeric() || " .-_@".contains(letter);
        let safe = id.replace(|letter| !is_safe(letter), "_");
        let stem = safe[..safe.floor_char_boundary(MAX_STEM)].trim_start_matches(['.', '-', ' ']);
        match stem == id && uses[&id.to_lowercase()] == 1 && !is_device(id) {
            true => format!("{id}.txt"),
            // No id that stands as it is holds a `~`.
            false => format!(
                "{}~{}.txt",
                stem.replace('.', "_"),
                &blake3::hash(id.as_bytes()).to_hex()[..12]
            ),
        }
    };
    students.iter().map(|student| name(&student.id)).collect()
}

/// Windows can make no file of such a name.
fn is_device(id: &str) -> bool {
    let stem = id.split('.').next().unwrap_or(id).to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    )
}

/// `index` is the student's among the submissions.
pub fn write(results: &Results, index: usize, out: &mut dyn io::Write) -> io::Result<()> {
    let student = &results.submissions[index];
    let mut text = fact(LOOK, "student", &words::who(student)) + &score(student);
    text.extend(student.late.then(|| fact(LOOK, "note", "handed in late")));
    text.extend(student.notes.iter().map(|note| fact(LOOK, "note", note)));
    if results.set.is_none() {
        text += &(program(student) + &outcome(student));
    } else {
        text += &run::groups(LOOK, "problem", student);
    }
    for (problem, part) in results.parts_of(index) {
        text += &format!("\n{}\n{}", "-".repeat(RULE), fact(LOOK, "problem", problem.name()));
        text += &(score(part) + &program(part) + &outcome(part));
    }
    out.write_all(text.as_bytes())
}

fn outcome(student: &Submission) -> String {
    let mut text = String::new();
    let judged = student.adjustment.as_ref().map_or(&student.score, |earlier| &earlier.judged);
    match (student.verdict, &student.message) {
        _ if student.is_missing() && student.withheld => {
            text +=
                "\nNo file has this problem's name. The course staff will look at your others.\n"
        }
        _ if student.is_missing() => {
            text += "\nIt was not handed in: no file has this problem's name.\n"
        }
        _ if student.withheld => {
            text += "\nIt did not pass here, but the fault may be the grader's. The course staff \
                     will look at it.\n"
        }
        (Verdict::CompileError, Some(message)) => {
            text +=
                &format!("\n{}", evidence::block("It does not compile", message, usize::MAX, LOOK));
        }
        (Verdict::Skipped, Some(message)) => {
            text +=
                &format!("\n{}", evidence::block("It could not be run", message, usize::MAX, LOOK));
        }
        // The cause may quote a hidden case or one of the setter's programs.
        _ if judged.is_none() => {
            text += "\nThe grader could not judge it. That is not your fault.\n"
        }
        _ => text += &(run::groups(LOOK, "group", student) + &cases(student)),
    }
    text
}

fn score(student: &Submission) -> String {
    let score = fact(LOOK, "score", words::score_of(student).as_deref().unwrap_or("none yet"));
    score
        + &words::adjustment(student).map(|text| fact(LOOK, "adjusted", &text)).unwrap_or_default()
}

fn program(student: &Submission) -> String {
    let (line, mut text) = (|label, text: &str| fact(LOOK, label, text), String::new());
    if let Some(program) = &student.program {
        let words = [&program.toolchain].into_iter().chain(&program.flags).map(String::as_str);
        text += &line("source", &format!("{}, hash {}", program.language, program.source_hash));
        text.extend(
            (!program.toolchain.is_empty())
                .then(|| line("toolchain", &Vec::from_iter(words).join(" "))),
        );
    }
    text.extend(student.limits.map(|limits| line("limits", &words::limits(&limits))));
    text
}

fn cases(student: &Submission) -> String {
    let mut text = String::from("\n");
    let (visible, hidden): (Vec<_>, Vec<_>) = student.cases.iter().partition(|case| case.visible);
    for case in &visible {
        let (name, reason) = (escape::terminal(&case.name), words::reason(&for_student(case)));
        let line = format!("{:<7} {name}  {reason}", case.verdict.to_string());
        let _ = writeln!(text, "{}", line.trim_end());
    }
    for (number, case) in (1..).zip(&hidden) {
        let _ = writeln!(text, "{:<7} hidden case {number}", case.verdict.to_string());
    }
    let mut verdicts: Vec<_> = student.cases.iter().map(|case| case.verdict).collect();
    verdicts.sort();
    verdicts.dedup();
    let legend = verdicts.iter().map(|&verdict| format!("{verdict}: {}", meaning(verdict)));
    let _ = writeln!(text, "\n{}", Vec::from_iter(legend).join(". ") + ".");
    let failed = visible.iter().filter(|case| case.verdict.is_failure()).take(VISIBLE_IN_FULL);
    text.extend(failed.map(|case| terminal::failure(LOOK, &for_student(case), None)));
    text
}

/// Without messages for judges, the teacher's paths, and the hints on settings that only the
/// teacher can change.
pub(super) fn for_student(case: &CaseResult) -> CaseResult {
    let mut case = case.clone();
    if let Some(detail) = &mut case.detail {
        (detail.path, detail.hints, detail.near_miss) = (None, Vec::new(), None);
        let quotes_judges = detail.judge_message.take().is_some() && detail.message.is_none();
        if quotes_judges && case.verdict.is_failure() {
            detail.reason = Reason::NotFullMarks;
        }
    }
    case
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "accepted",
        Verdict::WrongAnswer => "wrong answer",
        Verdict::TimeLimit => "took too long",
        Verdict::MemoryLimit => "used too much memory",
        Verdict::OutputLimit => "wrote too much",
        Verdict::RuntimeError => "crashed, or ended with an error",
        Verdict::CompileError => "does not compile",
        Verdict::Missing => words::NOT_HANDED_IN,
        Verdict::Partial => "earned part of the points",
        Verdict::Skipped | Verdict::Unchecked | Verdict::JudgeError => "not judged",
    }
}
