//! What there is to show of a failure. The terminal and the page both draw this one list.

use super::{diff, escape, shell};
use crate::base::units::count;
use crate::compare::Fault;
use crate::process::Transcript;
use crate::results::{Clip, Detail, Difference, Given, PartDifference, RunPart};

/// Titles start with a small ASCII letter, and are escaped. All else is users' text as it is.
pub enum Exhibit<'a> {
    /// What the program was given.
    Input {
        title: String,
        clip: &'a Clip,
    },
    /// An answer or an output, where there is no diff of them.
    Data {
        title: String,
        clip: &'a Clip,
    },
    /// One line, such as the arguments. Its text is escaped too.
    Fact {
        title: &'static str,
        text: String,
    },
    /// The title is empty where there is nothing but the output to differ.
    Diff {
        title: String,
        rows: Vec<diff::DiffRow>,
    },
    Transcript(&'a Transcript),
    /// A message or a stderr, whose end matters most.
    Said {
        title: &'static str,
        text: &'a [u8],
    },
    /// Prompts, typed input and output, to be shown whole.
    Dialogue {
        title: &'static str,
        text: &'a [u8],
    },
    /// A built-in problem's picture of the failure, and a sentence on it.
    Scene {
        board: &'a [String],
        why: &'a str,
    },
    Hint(String),
}

/// All but the reason, with `context` lines of a diff around its first difference.
pub fn exhibits(detail: &Detail, context: usize) -> Vec<Exhibit<'_>> {
    let mut all = Vec::new();
    all.extend(detail.given.iter().flat_map(|given| of_given(given)));
    if !detail.written.is_empty() {
        let paths: Vec<_> = detail.written.iter().map(|path| escape::terminal(path)).collect();
        let title = if detail.dry_run { "would write" } else { "wrote" };
        all.push(Exhibit::Fact { title, text: paths.join(", ") });
    }
    all.extend(
        detail.dialogue.as_deref().map(|text| Exhibit::Dialogue {
            title: "on a terminal, with the input typed in",
            text,
        }),
    );
    if let Some(clip) =
        detail.input.as_ref().filter(|_| detail.dialogue.is_none() || detail.path.is_some())
    {
        let path = detail.path.as_ref().map(|path| format!(" {}", escape::terminal(path)));
        all.push(Exhibit::Input { title: format!("input{}", path.unwrap_or_default()), clip });
    }
    if let Some(difference) = &detail.difference {
        let title = if detail.parts.is_empty() { "" } else { "output" };
        all.push(of_difference(title.into(), difference, context));
    } else if detail.parts.is_empty() || detail.answer.is_some() || !detail.written.is_empty() {
        let output =
            detail.output.as_ref().filter(|output| output.size > 0 || detail.answer.is_some());
        for (title, clip) in [("answer", detail.answer.as_ref()), ("output", output)] {
            all.extend(clip.map(|clip| Exhibit::Data { title: title.into(), clip }));
        }
    }
    for PartDifference { part, difference } in &detail.parts {
        let name = escape::line(&part.to_string());
        all.push(match (difference, part) {
            (Some(found), RunPart::Stderr) => of_difference(name, found, context),
            (Some(found), _) => of_difference(format!("written file {name}"), found, context),
            (None, _) => Exhibit::Fact { title: "not written", text: name },
        });
    }
    if detail.more_parts > 0 {
        all.push(Exhibit::Fact {
            title: "also wrong",
            text: count(detail.more_parts, "more file"),
        });
    }
    all.extend(detail.transcript.as_deref().map(Exhibit::Transcript));
    let reason = detail.reason.to_string();
    for (title, said) in [("message", &detail.message), ("for judges", &detail.judge_message)] {
        let said = said.as_deref().filter(|text| !reason.as_bytes().ends_with(text));
        all.extend(said.map(|text| Exhibit::Said { title, text }));
    }
    all.extend(detail.stderr.as_deref().map(|text| Exhibit::Said { title: "stderr", text }));
    all.extend(detail.scene.as_deref().map(|(board, why)| Exhibit::Scene { board, why }));
    let hints = detail
        .near_miss
        .iter()
        .map(ToString::to_string)
        .chain(detail.hints.iter().chain(&detail.advice).cloned());
    all.extend(hints.map(Exhibit::Hint));
    all
}

/// Whether the failure has more differences than it keeps.
pub fn leaves_out_differences(detail: &Detail) -> bool {
    let of_parts = detail.parts.iter().filter_map(|wrong| wrong.difference.as_ref());
    let mut all = detail.difference.iter().chain(of_parts).filter_map(|found| found.hunks.as_ref());
    detail.more_parts > 0 || all.any(|hunks| !hunks.whole && hunks.leaves_out_any())
}

fn of_given(given: &Given) -> Vec<Exhibit<'_>> {
    let mut all = Vec::new();
    if !given.args.is_empty() {
        let text = shell::line(given.args.iter().map(|word| &word[..]));
        all.push(Exhibit::Fact { title: "arguments", text });
    }
    let variable = |(name, value): (&String, &String)| {
        format!("{}={}", escape::line(name), shell::line([value.as_bytes()]))
    };
    let variables: Vec<_> = given.env.iter().map(variable).collect();
    if !variables.is_empty() {
        all.push(Exhibit::Fact { title: "environment", text: variables.join(" ") });
    }
    let mut others = Vec::new();
    for file in &given.files {
        let name = escape::terminal(&file.name);
        match &file.clip {
            Some(clip) => all.push(Exhibit::Input { title: format!("given file {name}"), clip }),
            None => others.push(name.into_owned()),
        }
    }
    others.extend((given.more_files > 0).then(|| format!("and {} more", given.more_files)));
    if !others.is_empty() {
        all.push(Exhibit::Fact { title: "also given", text: others.join(", ") });
    }
    all
}

fn of_difference(mut title: String, difference: &Difference, context: usize) -> Exhibit<'static> {
    let Difference { mismatch, hunks, rules } = difference;
    if let Some(Fault::JsonValue { .. }) = mismatch.fault {
        title = format!(
            "{} as JSON with sorted keys",
            if title.is_empty() { "output" } else { &title }
        );
    }
    Exhibit::Diff { title, rows: diff::all_rows(mismatch, hunks.as_ref(), rules, context) }
}
