//! The evidence on failures, in blocks. A block that many failures share is stored once.

use std::collections::HashMap;

use serde::{Serialize, Serializer};

use crate::judge::{Clip, Detail};
use crate::process::{Speaker, Transcript};
use crate::report::{diff, escape};
use crate::text::{self, Raw};
use crate::units::Bytes;

/// Lines of a diff around the first difference.
const CONTEXT: usize = 8;

#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    /// Users' lines, and our note on them.
    Text {
        title: String,
        text: String,
        note: String,
    },
    Diff {
        rows: Vec<diff::Row>,
    },
    /// Why the case did not pass.
    Reason {
        text: String,
    },
    /// What a baseline or repeated runs say.
    Remark {
        text: String,
    },
    Hint {
        text: String,
    },
}

/// Blocks, each known by its place in the order of arrival.
#[derive(Default)]
pub struct Blocks {
    places: HashMap<Block, usize>,
    /// About how much of the page they take.
    pub bytes: usize,
}

impl Blocks {
    pub fn add(&mut self, block: Block) -> usize {
        let next = self.places.len();
        *self.places.entry(block).or_insert_with_key(|block| {
            self.bytes += serde_json::to_vec(block).map_or(0, |json| json.len());
            next
        })
    }

    /// Adds all that is known of a failure, but for its reason.
    pub fn add_detail(&mut self, detail: &Detail) -> Vec<usize> {
        let mut blocks = Vec::new();
        if let Some(difference) = &detail.difference {
            let rows = diff::rows(&difference.mismatch, &difference.rules, CONTEXT);
            blocks.push(Block::Diff { rows });
        } else {
            blocks.extend(detail.answer.iter().map(|answer| clip("Answer", answer)));
            blocks.extend(detail.output.iter().map(|output| clip("Output", output)));
        }
        let near_miss = detail.near_miss.iter().map(ToString::to_string);
        let why = detail.scene.iter().map(|scene| scene.1.clone());
        let hints = near_miss.chain(why).chain(detail.hints.iter().cloned());
        blocks.extend(hints.map(|hint| Block::Hint { text: escape::line(&hint) }));
        blocks.extend(detail.transcript.as_deref().map(transcript));
        blocks.extend(detail.message.iter().map(|said| lines("Message", said, "")));
        blocks.extend(detail.judge_message.iter().map(|said| lines("For judges", said, "")));
        blocks.extend(detail.stderr.iter().map(|said| lines("End of stderr", said, "")));
        let path = detail.path.iter().map(|path| format!(" {}", escape::terminal(path)));
        let title = format!("Input{}", path.collect::<String>());
        blocks.extend(detail.input.iter().map(|input| clip(&title, input)));
        blocks.into_iter().map(|block| self.add(block)).collect()
    }
}

impl Serialize for Blocks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut blocks: Vec<_> = self.places.iter().collect();
        blocks.sort_unstable_by_key(|&(_, place)| place);
        serializer.collect_seq(blocks.into_iter().map(|(block, _)| block))
    }
}

fn lines(title: &str, text: &[u8], note: &str) -> Block {
    Block::Text { title: title.into(), text: escape::terminal_lines(text), note: note.into() }
}

fn clip(title: &str, clip: &Clip) -> Block {
    let note = match clip.size {
        0 => "empty".into(),
        _ if clip.is_whole() => String::new(),
        size => format!("more follows; {} in all", Bytes(size)),
    };
    lines(title, &text::clean_bytes(&clip.start).0, &note)
}

fn transcript(transcript: &Transcript) -> Block {
    let say = |(speaker, line): &(Speaker, Raw)| {
        let who = if *speaker == Speaker::Program { "program" } else { "interactor" };
        format!("{who:>10}: {}\n", escape::terminal(line.trim_ascii_end()))
    };
    let mut text: String = transcript.head.iter().map(say).collect();
    if transcript.skipped > 0 {
        text += &format!("{:>10}  {} more lines\n", "…", transcript.skipped);
    }
    text.extend(transcript.tail.iter().map(say));
    lines("Transcript", text.as_bytes(), if text.is_empty() { "nothing was said" } else { "" })
}
