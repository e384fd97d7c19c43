//! What there is to show of a failure. The terminal and the page both draw this one list.

use super::{diff, escape, shell};
use crate::base::units::count;
use crate::compare::Fault;
use crate::process::Transcript;
use crate::results::{Clip, Detail, Difference, Evidence, Given, PartDifference, RunPart};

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
    let (mut all, reason) = (Vec::new(), detail.reason.to_string());
    let has_parts = detail.parts().is_some();
    let shows_output = detail.difference().is_none()
        && (!has_parts || detail.answer().is_some() || detail.written().is_some());
    for evidence in detail.evidence() {
        match evidence {
            Evidence::Given(given) => all.extend(of_given(given)),
            Evidence::Written(paths) => {
                let paths: Vec<_> = paths.iter().map(|path| escape::terminal(path)).collect();
                let title = if detail.dry_run().is_some() { "would write" } else { "wrote" };
                all.push(Exhibit::Fact { title, text: paths.join(", ") });
            }
            Evidence::Dialogue(text) => {
                all.push(Exhibit::Dialogue {
                    title: "on a terminal, with the input typed in",
                    text,
                });
            }
            Evidence::Input(clip) if detail.dialogue().is_none() || detail.path().is_some() => {
                let path = detail.path().map(|path| format!(" {}", escape::terminal(path)));
                all.push(Exhibit::Input {
                    title: format!("input{}", path.unwrap_or_default()),
                    clip,
                });
            }
            Evidence::Difference(difference) => {
                all.push(of_difference(
                    if has_parts { "output" } else { "" }.into(),
                    difference,
                    context,
                ));
            }
            Evidence::Answer(clip) if shows_output => {
                all.push(Exhibit::Data { title: "answer".into(), clip })
            }
            Evidence::Output(clip)
                if shows_output && (clip.size > 0 || detail.answer().is_some()) =>
            {
                all.push(Exhibit::Data { title: "output".into(), clip });
            }
            Evidence::Parts(parts) => all.extend(parts.iter().map(|wrong| of_part(wrong, context))),
            Evidence::MoreParts(more) => {
                all.push(Exhibit::Fact { title: "also wrong", text: count(*more, "more file") });
            }
            Evidence::Transcript(transcript) => all.push(Exhibit::Transcript(transcript)),
            Evidence::Message(text) | Evidence::JudgeMessage(text)
                if reason.as_bytes().ends_with(text) => {}
            Evidence::Message(text) => all.push(Exhibit::Said { title: "message", text }),
            Evidence::JudgeMessage(text) => all.push(Exhibit::Said { title: "for judges", text }),
            Evidence::Stderr(text) => all.push(Exhibit::Said { title: "stderr", text }),
            Evidence::Scene(scene) => all.push(Exhibit::Scene { board: &scene.0, why: &scene.1 }),
            Evidence::NearMiss(miss) => all.push(Exhibit::Hint(miss.to_string())),
            Evidence::Hints(hints) | Evidence::Advice(hints) => {
                all.extend(hints.iter().cloned().map(Exhibit::Hint));
            }
            _ => {}
        }
    }
    all
}

/// Whether the failure has more differences than it keeps.
pub fn leaves_out_differences(detail: &Detail) -> bool {
    let mut all = detail.differences().filter_map(|found| found.hunks.as_ref());
    detail.more_parts().is_some() || all.any(|hunks| !hunks.whole && hunks.leaves_out_any())
}

fn of_part(
    PartDifference { part, difference }: &PartDifference,
    context: usize,
) -> Exhibit<'static> {
    let name = escape::line(&part.to_string());
    match (difference, part) {
        (Some(found), RunPart::Stderr) => of_difference(name, found, context),
        (Some(found), _) => of_difference(format!("written file {name}"), found, context),
        (None, _) => Exhibit::Fact { title: "not written", text: name },
    }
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
