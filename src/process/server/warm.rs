//! A program's warm process: a started runtime that the launcher keeps from one case to the next.
//!
//! It gets each case over a socket. One that forks gets a byte with the run's three descriptors. A
//! shared one gets the input's length in four bytes, and the input. Each answers with five numbers
//! of eight bytes: a status, which is 0 for a clean end; the microseconds and peak kibibytes of its
//! fork, if it made one; and the lengths of the stdout and stderr that follow. All are big-endian.
//!
//! The launcher watches the case as it does any run. After anything unusual it ends the process
//! with all else that is there, and calls the run cancelled.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::io::fcntl_dupfd_cloexec;
use rustix::process::Pid;

use super::Server;
use super::spawn::Start;
use super::watch::Run;
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::process::wire::{self, Reply};
use crate::process::{Ending, Limits, Usage, WarmKind, os};

/// How long the process may take over each part of a message.
const MESSAGE_TIMEOUT: Duration = Duration::from_secs(2);
/// The most that a shared process passes on from either stream.
const MAX_PRINTED: u64 = 1 << 20;
/// Above any descriptor that a program is given.
const SPARE_DESCRIPTORS: i32 = 16;

pub struct WarmProcess {
    pid: Pid,
    control: UnixStream,
    /// Those that it was started under, some of which it cannot change.
    limits: Limits,
    /// It has run a case that students may not see.
    has_seen_hidden: bool,
    /// Its CPU time at the end of the last case: as samples count it, and exactly, without forks.
    sampled: Duration,
    own_time: Duration,
    /// Its own stdout and stderr, which nobody reads.
    _chatter: PipeReader,
}

impl Server<'_> {
    /// Runs a case in the warm process, within half of the time limits and within `memory`.
    pub(super) fn run_warm(
        &mut self,
        kind: WarmKind,
        limits: &Limits,
        memory: Bytes,
        visible: bool,
        streams: Vec<OwnedFd>,
    ) -> Result<Reply> {
        let started = Instant::now();
        let is_unfit =
            |process: &WarmProcess| process.limits != *limits || visible && process.has_seen_hidden;
        if self.warm.as_ref().is_some_and(is_unfit) {
            self.cool();
        }
        let mut process = match self.warm.take() {
            Some(process) => process,
            None => self.start_warm(kind, limits, &streams[0])?,
        };
        process.has_seen_hidden |= !visible;
        let allowed = Limits { cpu: limits.cpu / 2, wall: limits.wall / 2, memory, ..*limits };
        let mut run = Run::new(process.pid, &allowed, &*self.jail, true);
        run.spent_before = process.sampled;
        let streams: Vec<_> = streams.into_iter().map(File::from).collect();
        let followed = match process.hand_over(kind, &streams) {
            Ok(()) => self.watcher.follow(&mut run, started, Some(&process.control)),
            Err(_) => Ok(Ending::Cancelled),
        };
        let report = match followed {
            Ok(Ending::Exited(0)) => process.take_report(&streams).ok(),
            _ => None,
        };
        let wall = started.elapsed();

        let sample = os::Tree::new(process.pid, memory).sample(Duration::ZERO);
        let is_alone = sample.processes == [process.pid] && run.reaped.count == 0;
        let is_tidy = is_alone && self.jail.is_as_new();
        let mut usage = Usage { wall, ..run.sampled };
        let mut ending = match followed {
            Ok(stopped @ Ending::Exceeded(_)) => stopped,
            _ => Ending::Cancelled,
        };
        let measured = report.zip(os::own_usage(process.pid)).filter(|_| is_tidy);
        if let Some(((status, forked), own)) = measured {
            usage.cpu = forked.cpu + own.cpu.saturating_sub(process.own_time);
            usage.memory = usage.memory.max(forked.memory).max(own.memory);
            (process.sampled, process.own_time) = (sample.cpu, own.cpu);
            let exited = Ending::Exited((status != 0).into());
            ending = run.exceeded(&usage, 0, &[]).map_or(exited, Ending::Exceeded);
        }
        if matches!(ending, Ending::Exited(_)) {
            self.warm = Some(process);
        } else {
            run.sweep();
        }
        followed?;
        let review = self.jail.review(limits.files, ending);
        Ok(Reply::Ended { ending, usage, starved: false, review })
    }

    /// Ends the warm process, if there is one.
    pub(super) fn cool(&mut self) {
        if let Some(process) = self.warm.take() {
            Run::new(process.pid, &process.limits, &*self.jail, true).sweep();
        }
    }

    /// Its own streams are of the kinds that a case has, since a runtime looks at them only once.
    fn start_warm(
        &mut self,
        kind: WarmKind,
        limits: &Limits,
        stdin: &OwnedFd,
    ) -> Result<WarmProcess> {
        self.jail.prepare(&self.program.read, limits.files)?;
        self.jail.admit(&mut [])?;
        let prepare = || {
            let ((control, far_end), (chatter, mouth)) = (UnixStream::pair()?, io::pipe()?);
            control.set_read_timeout(Some(MESSAGE_TIMEOUT))?;
            control.set_write_timeout(Some(MESSAGE_TIMEOUT))?;
            let far_end = fcntl_dupfd_cloexec(far_end, SPARE_DESCRIPTORS)?;
            io::Result::Ok((control, far_end, chatter, mouth))
        };
        let (control, far_end, chatter, mouth) = prepare().cannot("start a warm process")?;
        let fds = match kind {
            WarmKind::Forked => {
                vec![stdin.as_fd(), mouth.as_fd(), mouth.as_fd(), far_end.as_fd()]
            }
            WarmKind::Shared => vec![far_end.as_fd(), mouth.as_fd(), mouth.as_fd()],
        };
        let Start::Running(pid) = self.image.start(&[], limits, &fds, &*self.jail, None)? else {
            return Err(Error::new("cannot start a warm process"));
        };
        if let Err(error) = self.jail.conceal((kind == WarmKind::Forked).then_some(pid)) {
            Run::new(pid, limits, &*self.jail, true).sweep();
            return Err(error);
        }
        Ok(WarmProcess {
            pid,
            control,
            limits: *limits,
            has_seen_hidden: false,
            sampled: Duration::ZERO,
            own_time: Duration::ZERO,
            _chatter: chatter,
        })
    }
}

impl WarmProcess {
    fn hand_over(&self, kind: WarmKind, streams: &[File]) -> io::Result<()> {
        if kind == WarmKind::Forked {
            let fds: Vec<_> = streams.iter().map(AsFd::as_fd).collect();
            return wire::send_bytes(&self.control, &[0], &fds);
        }
        let mut message = vec![0; 4];
        let length = (&streams[0]).read_to_end(&mut message)? as u32;
        message[..4].copy_from_slice(&length.to_be_bytes());
        (&self.control).write_all(&message)
    }

    /// The status, and what the fork used. Passes on what was printed.
    fn take_report(&self, streams: &[File]) -> io::Result<(u64, Usage)> {
        let mut numbers = [[0; 8]; 5];
        (&self.control).read_exact(numbers.as_flattened_mut())?;
        let [status, microseconds, kibibytes, stdout, stderr] = numbers.map(u64::from_be_bytes);
        for (length, mut stream) in [stdout, stderr].into_iter().zip(&streams[1..]) {
            let mut printed = Vec::new();
            if (&self.control).take(length.min(MAX_PRINTED)).read_to_end(&mut printed)? as u64
                != length
            {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            stream.write_all(&printed)?;
        }
        let (cpu, memory) = (Duration::from_micros(microseconds), kibibytes.saturating_mul(1024));
        Ok((status, Usage { cpu, wall: Duration::ZERO, memory: Bytes(memory) }))
    }
}
