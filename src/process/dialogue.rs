//! What comes of a program and an interactor talking to each other.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Ending, Outcome};
use crate::text::ByteString;

/// Which endings leave the other side of a dialogue to finish.
#[derive(Clone, Copy)]
pub struct CleanEndings<'a> {
    /// If the program ends otherwise, the interactor is cancelled once it has nothing left to do.
    pub program: Ending,
    /// If the interactor ends first and otherwise, the program is cancelled.
    pub interactor: &'a dyn Fn(Ending) -> bool,
}

pub struct Dialogue {
    pub program: Outcome,
    pub interactor: Outcome,
    /// The interactor ended without having been given the end of its input.
    pub interactor_first: bool,
    pub transcript: Transcript,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Program,
    Interactor,
}

/// The first and the last lines of a dialogue.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub head: Vec<(Speaker, ByteString)>,
    /// The number of lines between `head` and `tail`.
    pub skipped: u64,
    pub tail: VecDeque<(Speaker, ByteString)>,
}

impl Transcript {
    const HEAD: usize = 4;
    const TAIL: usize = 10;
    const WIDTH: usize = 200;

    pub fn last_speaker(&self) -> Option<Speaker> {
        self.tail.back().map(|(speaker, _)| *speaker)
    }

    pub(super) fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let continues =
                |(last, line): &(Speaker, ByteString)| *last == speaker && !line.ends_with(b"\n");
            if !self.tail.back().is_some_and(continues) {
                let mut line = self.make_room().unwrap_or_default();
                line.0.clear();
                self.tail.push_back((speaker, line));
            }
            if let Some((_, ByteString(line))) = self.tail.back_mut() {
                line.extend(piece.iter().take(Self::WIDTH.saturating_sub(line.len())));
                if piece.ends_with(b"\n") && !line.ends_with(b"\n") {
                    line.push(b'\n');
                }
            }
        }
    }

    /// Makes room for one more line. Gives a line that was dropped, for its allocation.
    fn make_room(&mut self) -> Option<ByteString> {
        let oldest = (self.tail.len() == Self::TAIL).then(|| self.tail.pop_front())??;
        if self.head.len() < Self::HEAD {
            self.head.push(oldest);
            return None;
        }
        self.skipped += 1;
        Some(oldest.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_keeps_the_first_and_last_lines_however_they_arrive() {
        let mut transcript = Transcript::default();
        for round in 0..10 {
            transcript.record(Speaker::Program, b"? ");
            transcript.record(Speaker::Program, format!("{round}\n").as_bytes());
            transcript.record(Speaker::Interactor, &[&[b'x'; 500][..], b"\n"].concat());
        }
        let Transcript { head, skipped, tail } = &transcript;
        assert_eq!((head.len(), *skipped, tail.len()), (4, 6, 10));
        assert_eq!((&head[2].1[..], &tail[8].1[..]), (&b"? 1\n"[..], &b"? 9\n"[..]));
        assert_eq!((transcript.last_speaker(), tail[9].1.len()), (Some(Speaker::Interactor), 201));
    }
}
