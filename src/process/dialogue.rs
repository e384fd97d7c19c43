//! A program and an interactor talking to each other.
//!
//! The grader relays every byte. That yields a transcript, spares both sides a SIGPIPE, and fixes
//! the order of events: the interactor sees the end of its input only once the program has been
//! reaped and, if the program failed, only once it has finished with what it was already sent.
//!
//! Waiting for the other side, or for the relay, is not the program's doing. So its wall limit
//! applies to each silence in which both sides wait, and only a multiple of it to the whole.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use serde::{Deserialize, Serialize};

use super::wire::wait;
use super::{Ending, Job, Launcher, Limit, Limits, Outcome, Running};
use crate::error::{Context, Result};
use crate::text::Raw;
use crate::units::Bytes;

const CHUNK: usize = 1 << 16;
/// The relay stays awake this long after a message, since waking it takes longer than most replies.
const REPLY_TIME: Duration = Duration::from_micros(100);
/// A whole dialogue may last this many times the wall limit.
const WALL_FACTOR: u32 = 10;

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
    pub head: Vec<(Speaker, Raw)>,
    /// The number of lines between `head` and `tail`.
    pub skipped: u64,
    pub tail: VecDeque<(Speaker, Raw)>,
}

impl Transcript {
    const HEAD: usize = 4;
    const TAIL: usize = 10;
    const WIDTH: usize = 200;

    pub fn last_speaker(&self) -> Option<Speaker> {
        self.tail.back().map(|(speaker, _)| *speaker)
    }

    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let continues =
                |(last, line): &(Speaker, Raw)| *last == speaker && !line.ends_with(b"\n");
            if !self.tail.back().is_some_and(continues) {
                let mut line = self.make_room().unwrap_or_default();
                line.0.clear();
                self.tail.push_back((speaker, line));
            }
            if let Some((_, Raw(line))) = self.tail.back_mut() {
                line.extend(piece.iter().take(Self::WIDTH.saturating_sub(line.len())));
                if piece.ends_with(b"\n") && !line.ends_with(b"\n") {
                    line.push(b'\n');
                }
            }
        }
    }

    /// Makes room for one more line. Gives a line that was dropped, for its allocation.
    fn make_room(&mut self) -> Option<Raw> {
        let oldest = (self.tail.len() == Self::TAIL).then(|| self.tail.pop_front())??;
        if self.head.len() < Self::HEAD {
            self.head.push(oldest);
            return None;
        }
        self.skipped += 1;
        Some(oldest.1)
    }
}

/// Runs both jobs, each reading what the other writes. If the interactor ends first in any way
/// but `accepts`, the program is cancelled. If the program ends in any way but `clean`, so is the
/// interactor, once it has nothing left to do.
pub fn converse(
    program: (&mut Launcher, Job),
    interactor: (&mut Launcher, Job),
    clean: Ending,
    accepts: impl Fn(Ending) -> bool,
) -> Result<Dialogue> {
    let longest_silence = program.1.limits.wall;
    let whole = longest_silence * WALL_FACTOR;
    // The interactor waits for the program, so it must outlast it.
    let mut interactor =
        Party::start(interactor.0, interactor.1, whole + interactor.1.limits.wall)?;
    let mut program = Party::start(program.0, program.1, whole)?;
    let mut transcript = Transcript::default();
    let mut interactor_first = false;
    let (mut last_word, mut said, mut deadlocked) = (Instant::now(), Bytes(0), false);
    let mut buffer = vec![0; CHUNK];

    while !(program.running.is_done() && interactor.running.is_done()) {
        let mut relay = || {
            program.running.held = interactor.unsent.len() >= CHUNK;
            interactor.running.held = program.unsent.len() >= CHUNK;
            let mut fds = Vec::with_capacity(8);
            let timeout = program.running.enlist(&mut fds).min(interactor.running.enlist(&mut fds));
            fds.extend([&program, &interactor].into_iter().flat_map(Party::blocked_input));
            let expects_reply = last_word.elapsed() < REPLY_TIME;
            if expects_reply {
                std::thread::yield_now();
            }
            let mut events = wait(fds, if expects_reply { Duration::ZERO } else { timeout })?;

            let count = program.running.handle(&mut events, &mut buffer)?;
            transcript.record(Speaker::Program, &buffer[..count]);
            interactor.send(&buffer[..count])?;
            let count = interactor.running.handle(&mut events, &mut buffer)?;
            transcript.record(Speaker::Interactor, &buffer[..count]);
            program.send(&buffer[..count])
        };
        relay().cannot("relay an interaction")?;

        let said_by_now = program.running.output + interactor.running.output;
        if std::mem::replace(&mut said, said_by_now) != said_by_now {
            last_word = Instant::now();
        }
        if interactor.running.is_mute() && program.unsent.is_empty() {
            program.input = None;
        }

        if let Some(ending) = interactor.running.ending() {
            interactor_first |= interactor.input.take().is_some();
            if interactor_first && !accepts(ending) {
                program.running.cancel();
            }
        } else if program.running.is_done() && interactor.unsent.is_empty() {
            // After a deadlock, the end of its input shows whether the interactor was the one stuck.
            if deadlocked || program.running.ending() == Some(clean) {
                last_word = interactor.input.take().map_or(last_word, |_| Instant::now());
            } else if interactor.running.is_idle_since(last_word) {
                interactor.running.cancel();
                interactor.input = None;
            }
        }
        let is_idle = |party: &mut Party| party.running.is_idle_since(last_word);
        if last_word.elapsed() > longest_silence
            && [&mut program, &mut interactor].map(is_idle) == [true; 2]
        {
            deadlocked |= program.running.ending().is_none();
            let waiting =
                if program.running.ending().is_none() { &mut program } else { &mut interactor };
            waiting.running.cancel_as(Ending::Exceeded(Limit::Wall));
            last_word = Instant::now();
        }
    }
    let (program, interactor) = (program.running.finish()?, interactor.running.finish()?);
    Ok(Dialogue { program, interactor, interactor_first, transcript })
}

struct Party<'a> {
    running: Running<'a>,
    input: Option<PipeWriter>,
    unsent: Vec<u8>,
    /// Held open so that a write to a party that has closed its input cannot fail.
    _reader: PipeReader,
}

impl<'a> Party<'a> {
    fn start(launcher: &'a mut Launcher, job: Job, wall: Duration) -> Result<Self> {
        let job = Job { limits: Limits { wall, ..job.limits }, ..job };
        let (reader, writer) = io::pipe().cannot("make a pipe")?;
        rustix::io::ioctl_fionbio(&writer, true).cannot("make a pipe")?;
        let running =
            launcher.start(Job { stdin: Some(reader.as_fd()), likely_output: None, ..job })?;
        Ok(Self { running, input: Some(writer), unsent: Vec::new(), _reader: reader })
    }

    fn blocked_input(&self) -> Option<PollFd<'_>> {
        let input = self.input.as_ref().filter(|_| !self.unsent.is_empty());
        input.map(|input| PollFd::new(input, PollFlags::OUT))
    }

    /// Queues `bytes`, and writes as much of the queue as the pipe takes.
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.unsent.extend_from_slice(bytes);
        match self.input.as_ref().filter(|_| self.running.ending().is_none()) {
            None => self.unsent.clear(),
            Some(_) if self.unsent.is_empty() => {}
            Some(mut input) => match input.write(&self.unsent) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            },
        }
        Ok(())
    }
}
