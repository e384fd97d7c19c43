//! What there is to show of a failure. The terminal and the page both draw this one list.

use super::{diff, escape};
use crate::process::Transcript;
use crate::results::{Clip, Detail};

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
    Diff(Vec<diff::DiffRow>),
    Transcript(&'a Transcript),
    /// A message or a stderr, whose end matters most.
    Said {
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
    all.extend(
        detail
            .dialogue
            .as_deref()
            .map(|text| Exhibit::Said { title: "on a terminal, with the input typed in", text }),
    );
    if let Some(clip) =
        detail.input.as_ref().filter(|_| detail.dialogue.is_none() || detail.path.is_some())
    {
        let path = detail.path.as_ref().map(|path| format!(" {}", escape::terminal(path)));
        all.push(Exhibit::Input { title: format!("input{}", path.unwrap_or_default()), clip });
    }
    if let Some(difference) = &detail.difference {
        all.push(Exhibit::Diff(diff::all_rows(
            &difference.mismatch,
            None,
            &difference.rules,
            context,
        )));
    } else {
        let output =
            detail.output.as_ref().filter(|output| output.size > 0 || detail.answer.is_some());
        for (title, clip) in [("answer", detail.answer.as_ref()), ("output", output)] {
            all.extend(clip.map(|clip| Exhibit::Data { title: title.into(), clip }));
        }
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
