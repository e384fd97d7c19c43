//! A run in progress, as the grader sees it: its output, and then its outcome.
//!
//! The end of the output is the launcher's report, never the closing of a pipe: a program may
//! close its stdout and go on, and its children may hold it open after it has ended.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::launcher::Connection;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::process::stop::Cancellation;
use crate::process::wire::{Reply, Request, Review, wait};
use crate::process::{
    Ending, Ends, Isolation, Job, Limit, Limits, Outcome, Running, Stderr, Usage, os,
};

/// How often a waiting worker looks for a stop signal.
const TICK: Duration = Duration::from_millis(50);
/// A pause this long between two looks at the pipes means that the grader itself was held up.
const STALL: Duration = Duration::from_millis(250);
/// Output below this fits any pipe, so the program never waits for it to be read.
const SMALL_OUTPUT: Bytes = Bytes::kib(8);
const STDERR_BLOCK: usize = 64 << 10;
/// How long small output is left in the pipe, so that a quick program costs one wake-up, not three.
const FIRST_READ_DELAY: Duration = Duration::from_millis(20);

/// Reads as the program's stdout, up to the output limit.
pub struct Run<'a> {
    connection: &'a mut Connection,
    cancellation: Cancellation,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    errors: Ends,
    /// Stderr is part of the output, whose ends then stand for it.
    is_merged: bool,
    /// How much output has been read.
    pub(super) output: Bytes,
    limits: Limits,
    delay_first_read: bool,
    /// What the run counts as, if it is still going when the cancellation arrives.
    cancelled: Option<Ending>,
    /// Leave the output in its pipe for now.
    pub(super) held: bool,
    /// When the launcher was last asked to report idleness, and whether it has since.
    idle: Option<(Instant, bool)>,
    last_look: Instant,
    disturbed: bool,
    review: Review,
    report: Option<Result<(Ending, Usage)>>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        connection: &'a mut Connection,
        job: &Job,
        [stdout, stderr]: [Option<PipeReader>; 2],
        doubt: Option<Doubt>,
        cancellation: Cancellation,
    ) -> Self {
        if let Some(stdout) = &stdout
            && job.likely_output.is_some_and(|size| size > Bytes::kib(64))
        {
            os::widen_pipe(stdout.as_fd());
        }
        Self {
            connection,
            cancellation,
            stdout,
            stderr,
            errors: Ends::for_stderr(job.stderr),
            is_merged: job.stderr == Stderr::Merged,
            output: Bytes(0),
            limits: job.limits,
            delay_first_read: job.likely_output.is_some_and(|size| size < SMALL_OUTPUT),
            cancelled: None,
            held: false,
            idle: None,
            last_look: Instant::now(),
            disturbed: false,
            review: Review { doubt, ..Review::default() },
            report: None,
        }
    }

    pub(super) fn into_outcome(mut self) -> Result<Outcome> {
        self.held = false;
        if !self.is_done() {
            io::copy(&mut io::BufReader::with_capacity(1 << 16, &mut self), &mut io::sink())
                .cannot("read a program's output")?;
        }
        let report = self.report.clone().unwrap_or_else(|| Err(self.connection.out_of_step()));
        let (mut ending, usage) = report?;
        if self.output > self.limits.output {
            ending = Ending::Exceeded(Limit::Output);
        }
        let stderr = std::mem::take(&mut self.errors);
        let (output, disturbed) = (self.output, self.disturbed);
        let Review { mut doubt, largest_request, was_refused_memory, inconclusive, .. } =
            std::mem::take(&mut self.review);
        let is_past_limit = largest_request > self.limits.memory;
        if was_refused_memory && !is_past_limit {
            let shortage = format!("memory to reserve {largest_request} at once");
            doubt.get_or_insert(Doubt::Shortage(shortage));
        }
        let doubt = self.connection.cgroup.shortage(ending).or(doubt);
        Ok(Outcome {
            ending,
            usage,
            output,
            stderr,
            dialogue: None,
            disturbed,
            doubt,
            asked_for_too_much: is_past_limit || was_refused_memory,
            inconclusive,
        })
    }

    pub(super) fn cancel(&mut self) {
        self.cancel_as(Ending::Cancelled);
    }

    pub(super) fn cancel_as(&mut self, ending: Ending) {
        if self.cancelled.is_none() && self.report.is_none() {
            self.cancelled = Some(ending);
            // A launcher that cannot be reached has closed its socket, which the next look finds.
            let _ = self.connection.send(&Request::Cancel, &[]);
        }
    }

    /// Whether the program has ended, or has been found waiting at some time after `moment`. The
    /// first call asks the launcher, whose answer a later call gives.
    pub(super) fn is_idle_since(&mut self, moment: Instant) -> bool {
        match self.idle {
            _ if self.report.is_some() => true,
            Some((asked, answered)) if asked >= moment || !answered => answered,
            _ => {
                self.idle = Some((Instant::now(), false));
                let _ = self.connection.send(&Request::AwaitIdle, &[]);
                false
            }
        }
    }

    /// The program has closed its output, and all of it has been read.
    pub(super) fn is_mute(&self) -> bool {
        self.stdout.is_none()
    }

    /// How the program ended, once it has. A failed launcher counts as having cancelled it.
    pub(super) fn ending(&self) -> Option<Ending> {
        let report = self.report.as_ref()?;
        Some(report.as_ref().map_or(Ending::Cancelled, |(ending, _)| *ending))
    }

    /// The program has ended, and all that it wrote has been read.
    pub(super) fn is_done(&self) -> bool {
        self.report.is_some() && self.stdout.is_none() && self.stderr.is_none()
    }

    /// Adds what to wait on to `fds`. Gives how long the wait may last.
    pub(super) fn enlist<'fd>(&'fd self, fds: &mut Vec<PollFd<'fd>>) -> Duration {
        let before = fds.len();
        fds.extend(
            self.sources()
                .into_iter()
                .flatten()
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)),
        );
        // After the end, a pipe with nothing in it has nothing more to come.
        if self.report.is_some() && fds.len() > before { Duration::ZERO } else { TICK }
    }

    /// Handles the `events` of what [`Self::enlist`] added. Gives the amount of output read.
    pub(super) fn handle(
        &mut self,
        events: &mut impl Iterator<Item = PollFlags>,
        buffer: &mut [u8],
    ) -> io::Result<usize> {
        let [socket, stdout, stderr] =
            self.sources().map(|source| source.and_then(|_| events.next()));
        let ended = self.report.is_some();
        let now = Instant::now();
        self.disturbed |= now - std::mem::replace(&mut self.last_look, now) > STALL;
        if self.cancellation.is_set() {
            self.cancel();
        }
        if socket.is_some_and(|events| !events.is_empty()) {
            self.take_reply();
        }
        // The caller's buffer may hold only a few bytes, which would slow a talkative program.
        let mut errors = if has_input(stderr) { vec![0; STDERR_BLOCK] } else { Vec::new() };
        let count = read_ready(&mut self.stderr, stderr, ended, &mut errors)?;
        self.errors.push(&errors[..count]);
        let count = read_ready(&mut self.stdout, stdout, ended, buffer)?;
        if self.is_merged {
            self.errors.push(&buffer[..count]);
        }
        self.output = self.output + Bytes(count as u64);
        if self.output > self.limits.output {
            self.cancel();
            self.stdout = None;
        }
        Ok(count)
    }

    fn sources(&self) -> [Option<BorrowedFd<'_>>; 3] {
        [
            self.report.is_none().then(|| self.connection.socket.as_fd()),
            self.stdout.as_ref().filter(|_| !self.held).map(AsFd::as_fd),
            self.stderr.as_ref().map(AsFd::as_fd),
        ]
    }

    fn take_reply(&mut self) {
        self.report = match self.connection.receive() {
            Ok((Reply::Idle, _)) => {
                self.idle = self.idle.map(|(asked, _)| (asked, true));
                None
            }
            Ok((Reply::Ended { ending, usage, starved, review }, _)) => {
                self.review = Review { doubt: review.doubt.or(self.review.doubt.take()), ..review };
                self.disturbed |= starved;
                Some(Ok((
                    self.cancelled.filter(|_| ending == Ending::Cancelled).unwrap_or(ending),
                    usage,
                )))
            }
            Ok((Reply::NotStarted(errno), _)) => Some(Err(self.not_started(errno))),
            Ok(_) => Some(Err(self.connection.out_of_step())),
            Err(error) => Some(Err(error)),
        };
    }

    fn not_started(&self, errno: i32) -> Error {
        let argv = self.connection.loaded.as_ref().map(|command| &command.argv);
        let path = argv.and_then(|argv| argv.first()).map_or(Path::new(""), Path::new);
        let cause = io::Error::from_raw_os_error(errno);
        let error = Error::new(format!("cannot start it: {cause}")).in_file(path);
        match errno {
            libc::ENOEXEC => error
                .advise("it is neither an executable for this machine nor a script with a #! line"),
            libc::ENOENT | libc::EACCES if self.connection.isolation != Isolation::None => error
                .advise(
                    "if it needs an interpreter or files outside the sandbox, run it as your own \
                 command with `grader run -- COMMAND`, or add their paths to `[sandbox] read`",
                ),
            libc::ENOENT if path.exists() => error.advise(
                "its interpreter is missing; check its #! line, which must not end in CRLF",
            ),
            _ => error,
        }
    }
}

impl Running for Run<'_> {
    fn finish(self: Box<Self>) -> Result<Outcome> {
        self.into_outcome()
    }
}

impl Read for Run<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if std::mem::take(&mut self.delay_first_read) {
            let socket = PollFd::new(&self.connection.socket, PollFlags::IN);
            if wait(vec![socket], FIRST_READ_DELAY)?.any(|events| !events.is_empty()) {
                self.take_reply();
            }
        }
        while !buffer.is_empty() && !self.is_done() {
            let mut fds = Vec::with_capacity(3);
            let timeout = self.enlist(&mut fds);
            let count = self.handle(&mut wait(fds, timeout)?, buffer)?;
            if count > 0 {
                return Ok(count);
            }
        }
        Ok(0)
    }
}

impl Drop for Run<'_> {
    /// Keeps the launcher in step when a run is abandoned.
    fn drop(&mut self) {
        self.cancel();
        // The launcher itself writes what a shared process printed.
        (self.stdout, self.stderr) = (None, None);
        while self.report.is_none() {
            self.take_reply();
        }
    }
}

fn has_input(events: Option<PollFlags>) -> bool {
    events.is_some_and(|events| events.contains(PollFlags::IN))
}

/// Reads what a pipe holds, and closes it when nothing more can come.
fn read_ready(
    pipe: &mut Option<PipeReader>,
    events: Option<PollFlags>,
    ended: bool,
    buffer: &mut [u8],
) -> io::Result<usize> {
    let (Some(reader), Some(events)) = (pipe.as_ref(), events) else { return Ok(0) };
    let count = match events.contains(PollFlags::IN) {
        true => rustix::io::retry_on_intr(|| rustix::io::read(reader, &mut *buffer))?,
        false => 0,
    };
    if count == 0 && (ended || !events.is_empty()) {
        *pipe = None;
    }
    Ok(count)
}
