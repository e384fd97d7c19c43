//! The first and the last lines of what a program and an interactor said to each other.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::base::text::ByteString;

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
    /// The number of lines that the program went on to write after `tail`, with no reply.
    #[serde(default)]
    pub unanswered: u64,
}

/// Makes a transcript. A program may write on and on after the line that was rejected, and those
/// lines must not push that one out.
#[derive(Default)]
pub(super) struct Recorder {
    all: Transcript,
    /// The number of lines that the program has begun since the interactor last spoke.
    monologue: u64,
    /// The transcript as it was a few lines into the monologue.
    before_monologue: Option<Transcript>,
    /// It keeps as much as a statement could show, and not only what a report does.
    is_whole: bool,
}

impl Recorder {
    const MONOLOGUE_KEPT: u64 = 4;

    pub fn new(is_whole: bool) -> Self {
        Self { is_whole, ..Self::default() }
    }

    pub fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if speaker == Speaker::Interactor {
                self.monologue = 0;
                self.before_monologue = None;
            } else if !self.all.is_in_line_of(speaker) {
                if self.monologue == Self::MONOLOGUE_KEPT && !self.is_whole {
                    self.before_monologue = Some(self.all.clone());
                }
                self.monologue += 1;
            }
            self.all.add(speaker, piece, if self.is_whole { 100 } else { 1 });
        }
    }

    pub fn finish(self) -> Transcript {
        let unanswered = self.monologue.saturating_sub(Self::MONOLOGUE_KEPT);
        match self.before_monologue {
            Some(before) if unanswered > Self::MONOLOGUE_KEPT => {
                Transcript { unanswered, ..before }
            }
            _ => self.all,
        }
    }
}

impl Transcript {
    const HEAD: usize = 4;
    const TAIL: usize = 10;
    const WIDTH: usize = 200;

    pub fn last_speaker(&self) -> Option<Speaker> {
        self.tail.back().map(|(speaker, _)| *speaker)
    }

    fn is_in_line_of(&self, speaker: Speaker) -> bool {
        self.tail.back().is_some_and(|(last, line)| *last == speaker && !line.ends_with(b"\n"))
    }

    /// Adds a line, or a piece of one. The tail and its lines may be `scale` times their usual length.
    fn add(&mut self, speaker: Speaker, piece: &[u8], scale: usize) {
        if !self.is_in_line_of(speaker) {
            let mut line = self.make_room(scale * Self::TAIL).unwrap_or_default();
            line.0.clear();
            self.tail.push_back((speaker, line));
        }
        if let Some((_, ByteString(line))) = self.tail.back_mut() {
            line.extend(piece.iter().take((scale * Self::WIDTH).saturating_sub(line.len())));
            if piece.ends_with(b"\n") && !line.ends_with(b"\n") {
                line.push(b'\n');
            }
        }
    }

    /// Makes room for one more line. Gives a line that was dropped, for its allocation.
    fn make_room(&mut self, most: usize) -> Option<ByteString> {
        if self.tail.len() < most {
            return None;
        }
        let oldest = self.tail.pop_front()?;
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
        let mut transcript = Recorder::default();
        for round in 0..10 {
            transcript.record(Speaker::Program, b"? ");
            transcript.record(Speaker::Program, format!("{round}\n").as_bytes());
            transcript.record(Speaker::Interactor, &[&[b'x'; 500][..], b"\n"].concat());
        }
        let transcript = transcript.finish();
        let Transcript { head, skipped, tail, .. } = &transcript;
        assert_eq!((head.len(), *skipped, tail.len()), (4, 6, 10));
        assert_eq!((&head[2].1[..], &tail[8].1[..]), (&b"? 1\n"[..], &b"? 9\n"[..]));
        assert_eq!((transcript.last_speaker(), tail[9].1.len()), (Some(Speaker::Interactor), 201));
    }

    #[test]
    fn a_program_that_writes_on_does_not_hide_the_last_exchange() {
        let mut recorder = Recorder::default();
        for round in 0..100 {
            recorder.record(Speaker::Program, format!("? {round}\n").repeat(20).as_bytes());
            recorder.record(Speaker::Interactor, format!("no {round}\n").as_bytes());
        }
        recorder.record(Speaker::Program, b"? rejected\n");
        recorder.record(Speaker::Program, "? again\n".repeat(11_745).as_bytes());
        let Transcript { head, skipped, tail, unanswered } = recorder.finish();
        assert_eq!((&tail[5].1[..], &tail[6].1[..]), (&b"no 99\n"[..], &b"? rejected\n"[..]));
        assert_eq!((head.len() + tail.len()) as u64 + skipped + unanswered, 2100 + 11_746);
    }
}
