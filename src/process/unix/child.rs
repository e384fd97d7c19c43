//! A program that a launcher process has started, as the grader sees it.
//!
//! Its end is the launcher's report, never the closing of a pipe: a program may close its stdout
//! and go on, and its children may hold it open after it has ended.

use std::any::Any;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::io::{Errno, retry_on_intr};

use super::connection::Connection;
use super::wire::{LauncherReply, LauncherRequest, RunRequest, c_string};
use super::{linux, sys, ulimit};
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Result};
use crate::process::launcher::{ChildProcess, OutputStream, Peer};
use crate::process::{Ending, Ends, Isolation, Job, Outcome, Stderr, WarmKind};

/// Output below this fits any pipe, so the program never waits for it to be read.
const SMALL_OUTPUT: Bytes = Bytes::kib(8);
const USUAL_PIPE: Bytes = Bytes::kib(64);
/// How long small output is left in the pipe, so that a quick program costs one wake-up, not three.
const FIRST_READ_DELAY: Duration = Duration::from_millis(20);

pub struct UnixChild {
    connection: Arc<Connection>,
    pipes: Pipes,
    is_stopped: bool,
    /// When the launcher was last asked to report idleness, and whether it has since.
    idle: Option<(Instant, bool)>,
    /// A hard limit that it might meet.
    obstacle: Option<String>,
    report: Option<Result<Outcome>>,
}

/// The grader's ends of a program's pipes, while they are open.
#[derive(Default)]
struct Pipes {
    /// With the program's end, so that a write to one that has closed its input cannot fail.
    input: Option<(PipeReader, PipeWriter)>,
    is_input_full: bool,
    /// By stream, as is the next.
    outputs: [Option<PipeReader>; 2],
    /// A wait has found something there, so that one read will not block.
    is_readable: [bool; 2],
    delays_first_read: bool,
}

impl UnixChild {
    pub fn spawn(connection: Arc<Connection>, job: Job, peer: Peer) -> Result<Self> {
        let (stdout, stdout_end) = io::pipe().cannot("make a pipe")?;
        let (stderr, stderr_end) = io::pipe().cannot("make a pipe")?;
        if job.likely_output.is_some_and(|size| size > USUAL_PIPE) {
            linux::widen_pipe(stdout.as_fd());
        }
        let mut pipes = Pipes { outputs: [Some(stdout), Some(stderr)], ..Pipes::default() };
        pipes.delays_first_read = job.likely_output.is_some_and(|size| size < SMALL_OUTPUT);
        let nothing;
        let stdin = if peer == Peer::Partner {
            let (reader, writer) = &*pipes.input.insert(io::pipe().cannot("make a pipe")?);
            rustix::io::ioctl_fionbio(writer, true).cannot("make a pipe")?;
            reader.as_fd()
        } else if let Some(input) = job.stdin {
            input.0.as_fd()
        } else {
            nothing = File::open("/dev/null").cannot_at("open", "/dev/null")?;
            nothing.as_fd()
        };
        let errors_to = if job.stderr == Stderr::Merged { &stdout_end } else { &stderr_end };
        let streams = match job.daemon_log {
            Some(log) => [stdin, log.as_fd(), log.as_fd()],
            None => [stdin, stdout_end.as_fd(), errors_to.as_fd()],
        };
        let mut child = Self::spawn_with(connection, job, streams, peer)?;
        child.pipes = pipes;
        Ok(child)
    }

    /// With these as its stdin, stdout and stderr, which the caller looks after.
    pub fn spawn_with(
        connection: Arc<Connection>,
        job: Job,
        streams: [BorrowedFd; 3],
        peer: Peer,
    ) -> Result<Self> {
        // With no sandbox the run goes ahead, and a failure has a doubt.
        let obstacle = ulimit::obstacle(Some(&job));
        if let Some(obstacle) = &obstacle
            && connection.isolation != Isolation::None
        {
            return Err(ulimit::refusal(obstacle));
        }
        let (limits, warm) = match job.warm {
            Some(warm) if warm.kind == WarmKind::Bare => (job.limits.when_warm(warm.memory), None),
            warm => (job.limits, warm.map(|warm| (warm.kind, warm.memory))),
        };
        let request = RunRequest {
            args: job.args.iter().map(c_string).collect::<Result<_>>()?,
            limits,
            building: job.building,
            prints_to_grader: peer == Peer::Grader,
            warm,
            visible: job.visible,
            leaves_daemons: job.daemon_log.is_some(),
        };
        let files = job.files.iter().map(|file| file.0.as_fd());
        connection.send(
            &LauncherRequest::Run(request),
            &Vec::from_iter(streams.into_iter().chain(files)),
        )?;
        let pipes = Pipes::default();
        Ok(Self { connection, pipes, is_stopped: false, idle: None, obstacle, report: None })
    }

    /// Waits until something new happens to one of the children, or one of `others` can be read.
    pub fn wait_for_any(
        children: &mut [&mut Self],
        others: &[BorrowedFd],
        mut timeout: Duration,
    ) -> io::Result<()> {
        let mut fds = Vec::with_capacity(8);
        for child in children.iter() {
            let before = fds.len();
            fds.extend(child.sources().into_iter().flatten());
            // After the end, a pipe with nothing in it has nothing more to come.
            if child.report.is_some() && fds.len() > before {
                timeout = Duration::ZERO;
            }
        }
        fds.extend(others.iter().map(|fd| PollFd::new(fd, PollFlags::IN)));
        let mut events = sys::wait(fds, timeout)?.into_iter();
        for child in children {
            let [socket, _, outputs @ ..] =
                child.sources().map(|fd| fd.and_then(|_| events.next()));
            for (stream, found) in outputs.into_iter().enumerate() {
                let Some(found) = found else { continue };
                child.pipes.is_readable[stream] = found.contains(PollFlags::IN);
                if !found.contains(PollFlags::IN) && (child.report.is_some() || !found.is_empty()) {
                    child.pipes.outputs[stream] = None;
                }
            }
            if socket.is_some_and(|found| !found.is_empty()) {
                child.take_reply();
            }
        }
        Ok(())
    }

    /// What to wait on: the socket, stdin, stdout and stderr.
    fn sources(&self) -> [Option<PollFd<'_>>; 4] {
        let Pipes { input, is_input_full, outputs, is_readable, .. } = &self.pipes;
        let is_running = self.report.is_none();
        let socket = is_running.then(|| PollFd::new(&self.connection.socket, PollFlags::IN));
        let input = input.as_ref().filter(|_| *is_input_full && is_running);
        let output = |stream: usize| {
            let pipe = outputs[stream].as_ref().filter(|_| !is_readable[stream]);
            pipe.map(|pipe| PollFd::new(pipe, PollFlags::IN))
        };
        [socket, input.map(|(_, pipe)| PollFd::new(pipe, PollFlags::OUT)), output(0), output(1)]
    }

    fn take_reply(&mut self) {
        match self.connection.receive() {
            Ok((LauncherReply::Idle, _)) => self.idle = self.idle.map(|(asked, _)| (asked, true)),
            Ok((LauncherReply::Ended(outcome), _)) => self.report = Some(Ok(outcome)),
            Ok((LauncherReply::NotStarted(errno), _)) => {
                self.report = Some(Err(self.connection.not_started(errno)));
            }
            Ok(_) => self.report = Some(Err(self.connection.out_of_step())),
            Err(error) => self.report = Some(Err(error)),
        }
    }
}

impl Pipes {
    /// Reads from a stream that was found readable, and closes it at its end.
    fn read(&mut self, stream: OutputStream, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(pipe) = &self.outputs[stream as usize] else { return Ok(0) };
        let count = retry_on_intr(|| rustix::io::read(pipe, &mut *buffer))?;
        self.is_readable[stream as usize] = false;
        self.outputs[stream as usize].take_if(|_| count == 0);
        Ok(count)
    }
}

impl ChildProcess for UnixChild {
    fn wait(
        &mut self,
        partner: Option<&mut dyn ChildProcess>,
        timeout: Duration,
    ) -> io::Result<()> {
        if std::mem::take(&mut self.pipes.delays_first_read)
            && sys::is_ready(&self.connection.socket, PollFlags::IN, FIRST_READ_DELAY)
        {
            self.take_reply();
        }
        match partner.map(|partner| (partner as &mut dyn Any).downcast_mut()) {
            None => Self::wait_for_any(&mut [self], &[], timeout),
            Some(Some(partner)) => Self::wait_for_any(&mut [self, partner], &[], timeout),
            Some(None) => Err(io::Error::other("the interactor is in another kind of sandbox")),
        }
    }

    fn read(&mut self, stdout: &mut [u8], stderr: &mut Ends) -> io::Result<usize> {
        let [has_output, has_errors] = self.pipes.is_readable;
        if has_errors {
            let mut block = vec![0; USUAL_PIPE.0 as usize];
            let count = self.pipes.read(OutputStream::Stderr, &mut block)?;
            stderr.push(&block[..count]);
        }
        if has_output && !stdout.is_empty() {
            self.pipes.read(OutputStream::Stdout, stdout)
        } else {
            Ok(0)
        }
    }

    fn is_open(&self, stream: OutputStream) -> bool {
        self.pipes.outputs[stream as usize].is_some()
    }

    fn ending(&self) -> Option<Ending> {
        Some(self.report.as_ref()?.as_ref().map_or(Ending::Cancelled, |outcome| outcome.ending))
    }

    fn stop(&mut self, ending: Ending) {
        if self.report.is_none() && !std::mem::replace(&mut self.is_stopped, true) {
            // A launcher that cannot be reached has closed its socket, which the next wait finds.
            let _ = self.connection.send(&LauncherRequest::Stop(ending), &[]);
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Outcome> {
        let outcome = self.report.clone().unwrap_or_else(|| Err(self.connection.out_of_step()))?;
        let doubt = self.connection.shortage(outcome.ending).or(outcome.doubt);
        Ok(Outcome { doubt: doubt.or(self.obstacle.take().map(Doubt::Shortage)), ..outcome })
    }

    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        let Some((_, pipe)) = &self.pipes.input else { return Ok(input.len()) };
        let count = match rustix::io::write(pipe, input) {
            Err(Errno::AGAIN) => 0,
            written => written?,
        };
        self.pipes.is_input_full = count < input.len();
        Ok(count)
    }

    fn close_input(&mut self) {
        self.pipes.input = None;
    }

    /// The first call asks the launcher, whose answer a later call gives.
    fn is_idle_since(&mut self, moment: Instant) -> bool {
        match self.idle {
            _ if self.report.is_some() => true,
            Some((asked, answered)) if asked >= moment || !answered => answered,
            _ => {
                self.idle = Some((Instant::now(), false));
                let _ = self.connection.send(&LauncherRequest::AwaitIdle, &[]);
                false
            }
        }
    }
}

impl Drop for UnixChild {
    /// Keeps the launcher in step when a run is abandoned.
    fn drop(&mut self) {
        self.stop(Ending::Cancelled);
        // The launcher itself writes what a shared process printed.
        self.pipes = Pipes::default();
        while self.report.is_none() {
            self.take_reply();
        }
    }
}
