//! A program and an interactor talking to each other.
//!
//! The grader relays every byte. That yields a transcript, spares both sides a SIGPIPE, and fixes
//! the order of events: the interactor sees the end of its input only once the program has been
//! reaped and, if the program failed, only once it has finished with what it was already sent.
//!
//! Waiting for the other side, or for the relay, is not the program's doing. So its wall limit
//! applies to each silence in which both sides wait, and only a multiple of it to the whole.

use std::io::{self, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::launcher::NativeLauncher;
use super::running::Run;
use crate::base::units::Bytes;
use crate::error::{Context, Result};
use crate::process::dialogue::Recorder;
use crate::process::wire::{Reader, wait};
use crate::process::{CleanEndings, Dialogue, Ending, Input, Job, Limit, Limits, Speaker};

const CHUNK: usize = 1 << 16;
/// The relay stays awake this long after a message, since waking it takes longer than most replies.
const REPLY_TIME: Duration = Duration::from_micros(100);
/// A whole dialogue may last this many times the wall limit.
const WALL_FACTOR: u32 = 10;

pub fn converse(
    program: (&mut NativeLauncher, Job),
    interactor: (&mut NativeLauncher, Job),
    clean: CleanEndings,
) -> Result<Dialogue> {
    let max_silence = program.1.limits.wall;
    let whole = max_silence * WALL_FACTOR;
    // The interactor waits for the program, so it must outlast it.
    let mut interactor =
        Party::start(interactor.0, interactor.1, whole + interactor.1.limits.wall)?;
    let mut program = Party::start(program.0, program.1, whole)?;
    let mut transcript = Recorder::default();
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
            if interactor_first && !(clean.interactor)(ending) {
                program.running.cancel();
            }
        } else if program.running.is_done() && interactor.unsent.is_empty() {
            // After a deadlock, the end of its input shows whether the interactor was the one stuck.
            if deadlocked || program.running.ending() == Some(clean.program) {
                last_word = interactor.input.take().map_or(last_word, |_| Instant::now());
            } else if interactor.running.is_idle_since(last_word) {
                interactor.running.cancel();
                interactor.input = None;
            }
        }
        let is_idle = |party: &mut Party| party.running.is_idle_since(last_word);
        if last_word.elapsed() > max_silence
            && [&mut program, &mut interactor].map(is_idle) == [true; 2]
        {
            deadlocked |= program.running.ending().is_none();
            let waiting =
                if program.running.ending().is_none() { &mut program } else { &mut interactor };
            waiting.running.cancel_as(Ending::Exceeded(Limit::Wall));
            last_word = Instant::now();
        }
    }
    let (program, interactor) =
        (program.running.into_outcome()?, interactor.running.into_outcome()?);
    Ok(Dialogue { program, interactor, interactor_first, transcript: transcript.finish() })
}

struct Party<'a> {
    running: Run<'a>,
    input: Option<PipeWriter>,
    unsent: Vec<u8>,
    /// Held open so that a write to a party that has closed its input cannot fail.
    _reader: Input,
}

impl<'a> Party<'a> {
    fn start(launcher: &'a mut NativeLauncher, job: Job, wall: Duration) -> Result<Self> {
        let job = Job { limits: Limits { wall, ..job.limits }, ..job };
        let (reader, writer) = io::pipe().cannot("make a pipe")?;
        rustix::io::ioctl_fionbio(&writer, true).cannot("make a pipe")?;
        let reader = Input(OwnedFd::from(reader).into());
        let running = launcher
            .run(Job { stdin: Some(&reader), likely_output: None, ..job }, Reader::Partner)?;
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
