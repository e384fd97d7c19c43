//! One student's feedback, as plain text.
//!
//! Of a hidden case it holds the number and the verdict, and nothing else: a program could pass
//! its input on through any reason, time or output, and a case's name may tell what it tests. It is
//! made from that student's record alone, so it holds nothing of anyone else.

use std::collections::HashMap;
use std::fmt::Write;
use std::io;

use super::evidence::{self, Look};
use super::terminal::{self, fact, run};
use super::{escape, words};
use crate::class::VISIBLE_IN_FULL;
use crate::judge::{CaseResult, Submission, Verdict};

const LOOK: Look = Look::PLAIN;
/// In bytes, well within what any file system allows.
const LONGEST_STEM: usize = 100;

/// A file name for each student that is theirs alone, even where letter case does not count.
pub fn file_names(students: &[Submission]) -> Vec<String> {
    let mut uses = HashMap::new();
    students.iter().for_each(|it| *uses.entry(it.id.to_lowercase()).or_insert(0) += 1);
    let name = |id: &String| {
        let is_safe = |letter: char| letter.is_alphanumeric() || " .-_@".contains(letter);
        let safe = id.replace(|letter| !is_safe(letter), "_");
        let stem =
            safe[..safe.floor_char_boundary(LONGEST_STEM)].trim_start_matches(['.', '-', ' ']);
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

pub fn write(student: &Submission, out: &mut dyn io::Write) -> io::Result<()> {
    let mut text = heading(student);
    let judged = student.adjustment.as_ref().map_or(student.score, |it| it.judged);
    match (student.verdict, &student.message) {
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
        _ => text += &(run::groups(LOOK, student) + &cases(student)),
    }
    out.write_all(text.as_bytes())
}

fn heading(student: &Submission) -> String {
    let line = |label, text: &str| fact(LOOK, label, text);
    let mut text = line("student", &words::who(student));
    let score = student.score.map(|score| words::score(score, student.max_score));
    text += &line("score", score.as_deref().unwrap_or("none yet"));
    text.extend(words::adjustment(student).map(|it| line("adjusted", &it)));
    text.extend(student.late.then(|| line("note", "handed in late")));
    text.extend(student.notes.iter().map(|note| line("note", note)));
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
        let (name, reason) =
            (escape::terminal(&case.name), escape::line(for_student(case).reason()));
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
            detail.reason = "the checker did not give full marks".into();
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
        Verdict::Partial => "earned part of the points",
        Verdict::Skipped | Verdict::Unchecked | Verdict::JudgeError => "not judged",
    }
}
