//! A program and an interactor talking to each other.
//!
//! The grader relays every byte. That yields a transcript, spares both sides a SIGPIPE, and fixes
//! the order of events: the interactor sees the end of its input only once the program has been
//! reaped and, if the program failed, only once it has finished with what it was already sent.
//!
//! Waiting for the other side, or for the relay, is not the program's doing. So its wall limit
//! applies to each silence in which both sides wait, and only a multiple of it to the whole.

use std::io;
use std::time::{Duration, Instant};

use super::launcher::{Launcher, OutputStream, Peer};
use super::running::{Running, TICK};
use super::transcript::{Recorder, Speaker, Transcript};
use super::{Ending, Job, Limit, Limits, Outcome};
use crate::error::{Context, Result};

/// How much is read at once, and how much may wait for one side before the other has to.
const CHUNK: usize = 1 << 16;
/// The relay stays awake this long after a message, since waking it takes longer than most replies.
const REPLY_TIME: Duration = Duration::from_micros(100);
/// A whole dialogue may last this many times the wall limit.
const WALL_FACTOR: u32 = 10;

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
    /// The interactor sent more once the program had been stopped in a deadlock.
    pub interactor_spoke_late: bool,
    /// Up to any deadlock.
    pub transcript: Transcript,
}

impl dyn Launcher {
    /// Runs a program here and an interactor on another launcher of the same sandbox, each reading
    /// what the other writes.
    pub fn converse(
        &mut self,
        program: Job<'_>,
        (other, interactor): (&mut dyn Launcher, Job<'_>),
        clean: CleanEndings<'_>,
        keeps_whole: bool,
    ) -> Result<Dialogue> {
        let max_silence = program.limits.wall;
        let whole = max_silence * WALL_FACTOR;
        // The interactor waits for the program, so it must outlast it.
        let mut interactor = Party::start(other, interactor, whole + interactor.limits.wall)?;
        let mut program = Party::start(self, program, whole)?;
        let (mut recorder, mut buffer) = (Recorder::new(keeps_whole), vec![0; CHUNK]);
        let mut after_deadlock = Recorder::new(false);
        let (mut last_word, mut interactor_first, mut deadlocked) = (Instant::now(), false, false);

        while !(program.running.is_done() && interactor.running.is_done()) {
            let timeout = if last_word.elapsed() < REPLY_TIME { Duration::ZERO } else { TICK };
            let recorder = if deadlocked { &mut after_deadlock } else { &mut recorder };
            let relayed = relay(&mut program, &mut interactor, timeout, &mut buffer, recorder);
            if relayed.cannot("relay an interaction")? > 0 {
                last_word = Instant::now();
            }
            if !interactor.running.child.is_open(OutputStream::Stdout) && program.unsent.is_empty()
            {
                program.close_input();
            }

            if let Some(ending) = interactor.ending() {
                interactor_first |= interactor.close_input();
                if interactor_first && !(clean.interactor)(ending) {
                    program.running.child.stop(Ending::Cancelled);
                }
            } else if program.running.is_done() && interactor.unsent.is_empty() {
                // After a deadlock, the end of its input shows whether the interactor was stuck.
                if deadlocked || program.ending() == Some(clean.program) {
                    if interactor.close_input() {
                        last_word = Instant::now();
                    }
                } else if interactor.running.child.is_idle_since(last_word) {
                    interactor.running.child.stop(Ending::Cancelled);
                    interactor.close_input();
                }
            }
            let is_idle = |party: &mut Party| party.running.child.is_idle_since(last_word);
            if last_word.elapsed() > max_silence
                && [&mut program, &mut interactor].map(is_idle) == [true; 2]
            {
                deadlocked |= program.ending().is_none();
                let stuck = if program.ending().is_none() { &mut program } else { &mut interactor };
                stuck.running.child.stop(Ending::Exceeded(Limit::Wall));
                last_word = Instant::now();
            }
        }
        let (program, interactor) = (program.running.finish()?, interactor.running.finish()?);
        let interactor_spoke_late =
            after_deadlock.finish().last_speaker() == Some(Speaker::Interactor);
        let transcript = recorder.finish();
        Ok(Dialogue { program, interactor, interactor_first, interactor_spoke_late, transcript })
    }
}

/// Waits for either side, and passes on what each has said. Gives the amount of that.
fn relay<'a>(
    program: &mut Party<'a>,
    interactor: &mut Party<'a>,
    timeout: Duration,
    buffer: &mut [u8],
    recorder: &mut Recorder,
) -> io::Result<usize> {
    if timeout.is_zero() {
        std::thread::yield_now();
    }
    program.running.obey_cancellation();
    interactor.running.obey_cancellation();
    program.running.child.wait(Some(&mut *interactor.running.child), timeout)?;
    let asked = program.tell(interactor, buffer)?;
    recorder.record(Speaker::Program, &buffer[..asked]);
    let answered = interactor.tell(program, buffer)?;
    recorder.record(Speaker::Interactor, &buffer[..answered]);
    Ok(asked + answered)
}

struct Party<'a> {
    running: Running<'a>,
    /// Its input has not been closed.
    is_listening: bool,
    unsent: Vec<u8>,
}

impl<'a> Party<'a> {
    fn start(launcher: &'a mut dyn Launcher, job: Job, wall: Duration) -> Result<Self> {
        let limits = Limits { wall, ..job.limits };
        let job = Job { limits, typing: None, likely_output: None, ..job };
        let running = Running::start(launcher, job, Peer::Partner)?;
        Ok(Self { running, is_listening: true, unsent: Vec::new() })
    }

    fn ending(&self) -> Option<Ending> {
        self.running.child.ending()
    }

    /// Says whether it was still open.
    fn close_input(&mut self) -> bool {
        self.running.child.close_input();
        std::mem::take(&mut self.is_listening)
    }

    /// Passes on what it has printed, unless the listener is far behind. Leaves a copy in `buffer`.
    fn tell(&mut self, listener: &mut Self, buffer: &mut [u8]) -> io::Result<usize> {
        listener.send(&[])?;
        let room = if listener.unsent.len() < CHUNK { CHUNK } else { 0 };
        let count = self.running.pump(&mut buffer[..room])?;
        if count > 0 {
            listener.send(&buffer[..count])?;
        }
        Ok(count)
    }

    /// Queues `bytes`, and writes as much of the queue as there is room for.
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.unsent.extend_from_slice(bytes);
        if !self.is_listening || self.ending().is_some() {
            self.unsent.clear();
        } else if !self.unsent.is_empty() {
            let count = self.running.child.write(&self.unsent)?;
            self.unsent.drain(..count);
        }
        Ok(())
    }
}
