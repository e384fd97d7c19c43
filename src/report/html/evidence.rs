//! The evidence on failures, in blocks. A block that many failures share is stored once.

use std::collections::HashMap;

use serde::{Serialize, Serializer};

use crate::base::text::{self, ByteString};
use crate::base::units::Bytes;
use crate::process::{Speaker, Transcript};
use crate::report::exhibit::{Exhibit, exhibits};
use crate::report::{diff, escape};
use crate::results::{Clip, Detail};

/// Lines of a diff around the first difference.
const CONTEXT: usize = 8;
/// In bytes.
const COUNTEREXAMPLE_SHOWN: usize = 8192;

#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    /// Users' lines, and our note on them.
    Text {
        title: String,
        text: String,
        note: String,
        /// A counterexample as it is, to be copied.
        #[serde(skip_serializing_if = "Option::is_none")]
        whole: Option<String>,
    },
    Diff {
        #[serde(skip_serializing_if = "String::is_empty")]
        title: String,
        rows: Vec<diff::DiffRow>,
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

    /// Adds all that is known of a failure, but for its reason. No file holds the input of a
    /// counterexample, so that can be copied.
    pub fn add_detail(&mut self, detail: &Detail, is_counterexample: bool) -> Vec<usize> {
        let mut exhibits = exhibits(detail, CONTEXT);
        // The pane is short, so what explains the most comes first.
        exhibits.sort_by_key(|exhibit| match exhibit {
            Exhibit::Fact { .. } | Exhibit::Diff { .. } | Exhibit::Data { .. } => 0,
            Exhibit::Scene { .. } | Exhibit::Hint(_) => 1,
            Exhibit::Transcript(_) | Exhibit::Said { .. } | Exhibit::Dialogue { .. } => 2,
            Exhibit::Input { .. } => 3,
        });
        let block = |exhibit| match exhibit {
            Exhibit::Input { title, clip } if is_counterexample => counterexample(&title, clip),
            Exhibit::Input { title, clip: data } | Exhibit::Data { title, clip: data } => {
                clip(&title, data)
            }
            Exhibit::Fact { title, text } => {
                Block::Text { title: capitalised(title), text, note: String::new(), whole: None }
            }
            Exhibit::Diff { title, rows } => Block::Diff { title: capitalised(&title), rows },
            Exhibit::Transcript(said) => transcript(said),
            Exhibit::Said { title, text } | Exhibit::Dialogue { title, text } => {
                lines(title, text, "")
            }
            Exhibit::Scene { why, .. } => Block::Hint { text: escape::line(why) },
            Exhibit::Hint(hint) => Block::Hint { text: escape::line(&hint) },
        };
        exhibits.into_iter().map(|exhibit| self.add(block(exhibit))).collect()
    }
}

impl Serialize for Blocks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut blocks: Vec<_> = self.places.iter().collect();
        blocks.sort_unstable_by_key(|&(_, place)| place);
        serializer.collect_seq(blocks.into_iter().map(|(block, _)| block))
    }
}

fn capitalised(title: &str) -> String {
    title.split_at_checked(1).map_or(String::new(), |(first, rest)| first.to_uppercase() + rest)
}

fn lines(title: &str, text: &[u8], note: &str) -> Block {
    Block::Text {
        title: capitalised(title),
        text: escape::terminal_lines(text),
        note: note.into(),
        whole: None,
    }
}

fn clip(title: &str, clip: &Clip) -> Block {
    let note = match clip.size {
        0 => "empty".into(),
        _ if clip.is_whole() => String::new(),
        size => format!("more follows; {} in all", Bytes(size)),
    };
    lines(title, &text::clean_bytes(&clip.start).0, &note)
}

/// Shows its start, since a long text is slow to lay out.
fn counterexample(title: &str, input: &Clip) -> Block {
    let start = input.start[..input.start.len().min(COUNTEREXAMPLE_SHOWN)].into();
    let mut block = clip(title, &Clip { start, size: input.size });
    if let Block::Text { note, whole, .. } = &mut block {
        *whole = String::from_utf8(input.start.to_vec()).ok().filter(|_| input.is_whole());
        if !input.is_whole() {
            *note += "; --save DIR writes it to a file";
        }
    }
    block
}

fn transcript(transcript: &Transcript) -> Block {
    let say = |(speaker, line): &(Speaker, ByteString)| {
        let who = if *speaker == Speaker::Program { "program" } else { "interactor" };
        format!("{who:>10}: {}\n", escape::terminal(line.trim_ascii_end()))
    };
    let mut text: String = transcript.head.iter().map(say).collect();
    if transcript.skipped > 0 {
        text += &format!("{:>10}  {} more lines\n", "…", transcript.skipped);
    }
    text.extend(transcript.tail.iter().map(say));
    if transcript.unanswered > 0 {
        text += &format!("{:>10}  {} more lines of the program's\n", "…", transcript.unanswered);
    }
    lines("Transcript", text.as_bytes(), if text.is_empty() { "nothing was said" } else { "" })
}
