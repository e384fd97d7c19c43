//! The one description of a failure. The terminal, feedback, the page, JUnit, GitHub and Gradescope
//! all draw these blocks, whose text is escaped already.

use serde::Serialize;

use super::diff::{self, DiffRow};
use super::{escape, shell};
use crate::base::text::{ByteString, clean_bytes};
use crate::base::units::{Bytes, count};
use crate::compare::Fault;
use crate::process::{Speaker, Transcript};
use crate::results::{Clip, Detail, Difference, Evidence, Given, PartDifference, RunPart};

/// In bytes. A counterexample may be longer, and a long text is slow to lay out.
const MAX_CLIP: usize = 8192;

/// Titles start with a small letter.
#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Exhibit {
    Text(Quote),
    /// One line, such as the arguments.
    Fact {
        title: &'static str,
        text: String,
    },
    /// The title is empty where there is nothing but the output to differ.
    Diff {
        title: String,
        rows: Vec<DiffRow>,
    },
    /// A sentence of ours, after a label such as `hint`.
    Hint {
        label: &'static str,
        text: String,
    },
}

/// Users' lines under a title.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Quote {
    pub title: String,
    pub text: String,
    /// Ours, on what is left out.
    pub note: String,
    pub role: QuoteRole,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum QuoteRole {
    /// What the program was given.
    Input,
    /// An answer or an output, where there is no diff of them.
    Data,
    /// A built-in problem's picture of the failure.
    Scene,
    /// A message, a stderr or a dialogue. Its point is often at the end of a long line.
    Said,
}

/// How many lines a format has room for.
#[derive(Clone, Copy)]
pub struct Room {
    /// Around the first difference.
    pub context: usize,
    /// At the start of an input or an output.
    pub data: usize,
    /// At the end of a message or a stderr.
    pub said: usize,
}

impl Exhibit {
    /// With its last `most` lines, if it has more.
    pub fn said(title: &str, text: &[u8], most: usize) -> Self {
        let text = escape::terminal_lines(text.trim_ascii_end());
        let skipped = text.lines().count().saturating_sub(most);
        let note = if skipped > 0 { "earlier lines left out" } else { "" };
        quote(title, text.split_inclusive('\n').skip(skipped).collect(), note, QuoteRole::Said)
    }

    pub fn hint(label: &'static str, text: &str) -> Self {
        Self::Hint { label, text: escape::line(text) }
    }
}

/// All that is known of a failure, but for its reason.
pub fn blocks(detail: &Detail, room: Room) -> Vec<Exhibit> {
    let (mut all, reason) = (Vec::new(), detail.reason.to_string());
    let is_dry_run = detail.dry_run().is_some();
    let has_parts = detail.parts().is_some() || detail.unexpected_files().is_some();
    let shows_data = detail.difference().is_none()
        && (!has_parts || detail.answer().is_some() || detail.written().is_some());
    for evidence in detail.evidence() {
        match evidence {
            Evidence::Given(given) => all.extend(of_given(given, room)),
            Evidence::Title(title) => {
                all.push(Exhibit::Fact { title: "tests", text: escape::line(title) })
            }
            Evidence::Line(line) => all.extend(detail.path().map(|path| Exhibit::Fact {
                title: "at",
                text: format!("{}:{line}", escape::terminal(path)),
            })),
            Evidence::Written(paths) if !paths.is_empty() => {
                all.push(of_paths(if is_dry_run { "would write" } else { "wrote" }, paths));
            }
            Evidence::Removed(paths) => {
                all.push(of_paths(if is_dry_run { "would remove" } else { "removed" }, paths));
            }
            Evidence::UnexpectedFiles(names) => all.push(of_paths("not expected", names)),
            Evidence::CaseHint(hint) => all.push(Exhibit::hint("hint", hint)),
            Evidence::Dialogue(text) => {
                all.push(Exhibit::said("on a terminal, with the input typed in", text, usize::MAX));
            }
            Evidence::Input(clip) if detail.dialogue().is_none() || detail.path().is_some() => {
                let path = detail.path().map(|path| format!(" {}", escape::terminal(path)));
                let title = format!("input{}", path.unwrap_or_default());
                all.push(of_clip(&title, clip, QuoteRole::Input, room));
            }
            Evidence::Difference(found) => {
                all.push(of_difference(if has_parts { "output" } else { "" }, found, room));
            }
            Evidence::Answer(clip) if shows_data => {
                all.push(of_clip("answer", clip, QuoteRole::Data, room))
            }
            Evidence::Output(clip)
                if shows_data && (clip.size > 0 || detail.answer().is_some()) =>
            {
                all.push(of_clip("output", clip, QuoteRole::Data, room));
            }
            Evidence::Parts(parts) => all.extend(parts.iter().map(|wrong| of_part(wrong, room))),
            Evidence::MoreParts(more) => {
                all.push(Exhibit::Fact { title: "also wrong", text: count(*more, "more file") });
            }
            Evidence::Transcript(transcript) => all.push(of_transcript(transcript)),
            Evidence::Message(text) | Evidence::JudgeMessage(text)
                if reason.as_bytes().ends_with(text) => {}
            Evidence::Message(text) => all.push(Exhibit::said("message", text, room.said)),
            Evidence::Traceback(text) => all.push(Exhibit::said("traceback", text, room.said)),
            Evidence::JudgeMessage(text) => all.push(Exhibit::said("for judges", text, room.said)),
            Evidence::Stderr(text) => all.push(Exhibit::said("stderr", text, room.said)),
            Evidence::Scene(scene) => {
                let board = escape::terminal_lines(scene.0.join("\n").as_bytes());
                all.extend([
                    quote("game", board, "", QuoteRole::Scene),
                    Exhibit::hint("why", &scene.1),
                ]);
            }
            Evidence::NearMiss(miss) => all.push(Exhibit::hint("hint", &miss.to_string())),
            Evidence::Hints(hints) | Evidence::Advice(hints) => {
                all.extend(hints.iter().map(|hint| Exhibit::hint("hint", hint)));
            }
            _ => {}
        }
    }
    all
}

fn of_paths(title: &'static str, paths: &[ByteString]) -> Exhibit {
    let paths = Vec::from_iter(paths.iter().map(|path| escape::terminal(path)));
    Exhibit::Fact { title, text: paths.join(", ") }
}

fn quote(title: &str, text: String, note: &str, role: QuoteRole) -> Exhibit {
    Exhibit::Text(Quote { title: title.into(), text, note: note.into(), role })
}

fn of_clip(title: &str, clip: &Clip, role: QuoteRole, room: Room) -> Exhibit {
    let start = &clip.start[..clip.start.len().min(MAX_CLIP)];
    let whole = escape::terminal_lines(&clean_bytes(start).0);
    let text: String = whole.split_inclusive('\n').take(room.data).collect();
    let note = match clip.size {
        0 => "empty".into(),
        _ if start.len() as u64 >= clip.size && text == whole => String::new(),
        size => format!("more follows; {} in all", Bytes(size)),
    };
    quote(title, text, &note, role)
}

fn of_given(given: &Given, room: Room) -> Vec<Exhibit> {
    let variable = |(name, value): (&String, &String)| {
        format!("{}={}", escape::line(name), shell::line([value.as_bytes()]))
    };
    let fact = |title, text: String| (!text.is_empty()).then_some(Exhibit::Fact { title, text });
    let mut all =
        Vec::from_iter(fact("arguments", shell::line(given.args.iter().map(|word| &word[..]))));
    all.extend(fact("environment", Vec::from_iter(given.env.iter().map(variable)).join(" ")));
    let mut others = Vec::new();
    for file in &given.files {
        let name = escape::terminal(&file.name);
        match &file.clip {
            Some(clip) => {
                all.push(of_clip(&format!("given file {name}"), clip, QuoteRole::Input, room))
            }
            None => others.push(name.into_owned()),
        }
    }
    others.extend((given.more_files > 0).then(|| format!("and {} more", given.more_files)));
    all.extend(fact("also given", others.join(", ")));
    all
}

fn of_part(wrong: &PartDifference, room: Room) -> Exhibit {
    let name = escape::line(&wrong.part.to_string());
    match (&wrong.difference, &wrong.part) {
        (Some(found), RunPart::Stderr) => of_difference(&name, found, room),
        (Some(found), _) => of_difference(&format!("written file {name}"), found, room),
        (None, _) => Exhibit::Fact { title: "not written", text: name },
    }
}

fn of_difference(title: &str, difference: &Difference, room: Room) -> Exhibit {
    let Difference { mismatch, hunks, rules } = difference;
    let title = match (&mismatch.fault, title) {
        (Some(Fault::JsonValue { .. }), "") => "output as JSON with sorted keys".into(),
        (Some(Fault::JsonValue { .. }), _) => format!("{title} as JSON with sorted keys"),
        (_, "") if rules.any_order => "output with sorted lines".into(),
        _ if rules.any_order => format!("{title} with sorted lines"),
        _ => title.into(),
    };
    Exhibit::Diff { title, rows: diff::all_rows(mismatch, hunks.as_ref(), rules, room.context) }
}

fn of_transcript(transcript: &Transcript) -> Exhibit {
    let say = |(speaker, line): &(Speaker, ByteString)| {
        let arrow = if *speaker == Speaker::Program { '>' } else { '<' };
        format!("{arrow} {}\n", escape::terminal(line.strip_suffix(b"\n").unwrap_or(line)))
    };
    let mut text: String = transcript.head.iter().map(say).collect();
    if transcript.skipped > 0 {
        text += &format!("… {} more lines\n", transcript.skipped);
    }
    text.extend(transcript.tail.iter().map(say));
    let note = match transcript.unanswered {
        0 if text.is_empty() => "nothing was said".into(),
        0 => String::new(),
        lines => format!("{lines} more lines of the program's"),
    };
    quote("transcript (< interactor, > program)", text, &note, QuoteRole::Data)
}
