//! A run in progress, on any system: its output, up to the limit, and then its outcome.

use std::io::{self, BufReader, Read};
use std::time::{Duration, Instant};

use super::launcher::{ChildProcess, Launcher, OutputStream, Peer};
use super::stop::Cancellation;
use super::{Ending, Ends, Job, Limit, Outcome, Stderr};
use crate::base::units::Bytes;
use crate::error::{Context, Result};

/// How often a waiting worker looks for a stop signal.
pub(super) const TICK: Duration = Duration::from_millis(50);
/// A pause this long between two looks at the output means that the grader itself was held up.
const STALL: Duration = Duration::from_millis(250);

impl dyn Launcher {
    /// Starts a run, whose output the caller reads from the result.
    pub fn start(&mut self, job: Job<'_>) -> Result<Running<'_>> {
        Running::start(self, job, Peer::Grader)
    }

    /// Runs a job to its end, and keeps the ends of its output.
    pub fn capture(&mut self, job: Job<'_>) -> Result<(Ends, Outcome)> {
        let mut running = self.start(job)?;
        let mut stdout = Ends::default();
        io::copy(&mut running, &mut stdout).cannot("read a program's output")?;
        Ok((stdout, running.finish()?))
    }
}

/// Reads as the program's stdout, up to the output limit. Dropping it cancels the run.
pub struct Running<'a> {
    pub(super) child: Box<dyn ChildProcess>,
    cancellation: &'a Cancellation,
    stderr: Ends,
    /// Stderr is part of the output, whose ends then stand for it.
    is_merged: bool,
    /// How much output has been read.
    output: Bytes,
    output_limit: Bytes,
    last_look: Instant,
    disturbed: bool,
}

impl<'a> Running<'a> {
    pub(super) fn start(launcher: &'a mut dyn Launcher, job: Job, peer: Peer) -> Result<Self> {
        Ok(Self {
            child: launcher.spawn(job, peer)?,
            cancellation: launcher.cancellation(),
            stderr: Ends::for_stderr(job.stderr),
            is_merged: job.stderr == Stderr::Merged,
            output: Bytes(0),
            output_limit: job.limits.output,
            last_look: Instant::now(),
            disturbed: false,
        })
    }

    /// Discards the rest of the output, and waits for the program's end.
    pub fn finish(mut self) -> Result<Outcome> {
        if !self.is_done() {
            io::copy(&mut BufReader::with_capacity(1 << 16, &mut self), &mut io::sink())
                .cannot("read a program's output")?;
        }
        let mut outcome = self.child.finish()?;
        if self.output > self.output_limit {
            outcome.ending = Ending::Exceeded(Limit::Output);
        }
        outcome.disturbed |= self.disturbed;
        Ok(Outcome { output: self.output, stderr: self.stderr, ..outcome })
    }

    /// The program has ended, and all that it wrote has been read.
    pub(super) fn is_done(&self) -> bool {
        let is_open =
            self.child.is_open(OutputStream::Stdout) || self.child.is_open(OutputStream::Stderr);
        self.child.ending().is_some() && !is_open
    }

    pub(super) fn obey_cancellation(&mut self) {
        if self.cancellation.is_set() {
            self.child.stop(Ending::Cancelled);
        }
    }

    /// Takes in what the last wait found. Gives the amount of output that is now in `buffer`.
    pub(super) fn pump(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let now = Instant::now();
        self.disturbed |= now - std::mem::replace(&mut self.last_look, now) > STALL;
        let count = self.child.read(buffer, &mut self.stderr)?;
        if self.output > self.output_limit {
            return Ok(0);
        }
        if self.is_merged {
            self.stderr.push(&buffer[..count]);
        }
        self.output = self.output + Bytes(count as u64);
        if self.output > self.output_limit {
            self.child.stop(Ending::Exceeded(Limit::Output));
        }
        Ok(count)
    }
}

impl Read for Running<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() && !self.is_done() {
            self.obey_cancellation();
            self.child.wait(None, TICK)?;
            if let count @ 1.. = self.pump(buffer)? {
                return Ok(count);
            }
        }
        Ok(0)
    }
}
