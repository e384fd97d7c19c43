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

use super::watch::{Reaped, RunKind, Watch};
use super::{Server, spawn};
use crate::base::units::Bytes;
use crate::error::{Context, Result};
use crate::process::unix::linux;
use crate::process::unix::wire::{self, RunRequest};
use crate::process::{Ending, Limits, Outcome, Usage, WarmKind};

/// How long the process may take over each part of a message.
const MESSAGE_TIMEOUT: Duration = Duration::from_secs(2);
/// The most that a shared process passes on from either stream.
const MAX_PRINTED: u64 = 1 << 20;
/// Above any descriptor that a program is given.
const SPARE_DESCRIPTORS: i32 = 16;

/// Dropping it ends the process, with all that it started.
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

impl Drop for WarmProcess {
    fn drop(&mut self) {
        Reaped::default().sweep(self.pid);
    }
}

impl Server<'_> {
    /// Runs a case in the warm process, within half of the time limits and within `memory`.
    pub(super) fn run_warm(
        &mut self,
        request: &RunRequest,
        kind: WarmKind,
        memory: Bytes,
        streams: Vec<OwnedFd>,
    ) -> Result<Outcome> {
        let (started, limits) = (Instant::now(), &request.limits);
        self.warm.take_if(|old| old.limits != *limits || request.visible && old.has_seen_hidden);
        let mut process = match self.warm.take() {
            Some(process) => process,
            None => self.start_warm(request, kind, &streams[0])?,
        };
        process.has_seen_hidden |= !request.visible;
        let allowed = limits.when_warm(memory);
        let warm = RunKind::Warm { report: &process.control, cpu_before: process.sampled };
        let mut watch = Watch::new(process.pid, warm, &allowed, &*self.jail);
        let streams: Vec<_> = streams.into_iter().map(File::from).collect();
        let followed = match process.hand_over(kind, &streams) {
            Ok(()) => watch.follow(self.socket, &self.child_ended, &[], started)?,
            Err(_) => Ending::Cancelled,
        };
        let report = match followed {
            Ending::Exited(0) => process.take_report(&streams).ok(),
            _ => None,
        };
        let mut usage = Usage { wall: started.elapsed(), ..watch.totals.sampled };

        let sample = linux::Tree::new(process.pid, memory).sample(Duration::ZERO);
        let is_alone = sample.processes == [process.pid] && watch.totals.reaped.count == 0;
        let is_tidy = is_alone && self.jail.is_as_new();
        let mut ending =
            if let Ending::Exceeded(_) = followed { followed } else { Ending::Cancelled };
        if let (Some((status, forked)), Some(own), true) =
            (report, linux::own_usage(process.pid), is_tidy)
        {
            usage.cpu = forked.cpu + own.cpu.saturating_sub(process.own_time);
            usage.memory = usage.memory.max(forked.memory).max(own.memory);
            let exited = Ending::Exited((status != 0).into());
            ending = watch.exceeded(&usage, 0, &[]).map_or(exited, Ending::Exceeded);
            process.sampled = sample.cpu;
            process.own_time = own.cpu;
        }
        self.warm = matches!(ending, Ending::Exited(_)).then_some(process);
        let mut outcome = Outcome { ending, usage, ..Outcome::default() };
        self.jail.review(limits, &mut outcome);
        Ok(outcome)
    }

    /// Its own streams are of the kinds that a case has, since a runtime looks at them only once.
    fn start_warm(
        &mut self,
        request: &RunRequest,
        kind: WarmKind,
        stdin: &OwnedFd,
    ) -> Result<WarmProcess> {
        const START: &str = "start a warm process";
        self.jail.prepare(&self.image.read, request.limits.files)?;
        self.jail.admit(&mut [])?;
        let (control, far_end) = UnixStream::pair().cannot(START)?;
        let (chatter, mouth) = io::pipe().cannot(START)?;
        control.set_read_timeout(Some(MESSAGE_TIMEOUT)).cannot(START)?;
        control.set_write_timeout(Some(MESSAGE_TIMEOUT)).cannot(START)?;
        let far_end = fcntl_dupfd_cloexec(far_end, SPARE_DESCRIPTORS).cannot(START)?;
        let fds = if kind == WarmKind::Forked {
            vec![stdin.as_fd(), mouth.as_fd(), mouth.as_fd(), far_end.as_fd()]
        } else {
            vec![far_end.as_fd(), mouth.as_fd(), mouth.as_fd()]
        };
        let process = WarmProcess {
            pid: spawn::start(&self.image, request, &fds, &*self.jail)?.cannot(START)?,
            control,
            limits: request.limits,
            has_seen_hidden: false,
            sampled: Duration::ZERO,
            own_time: Duration::ZERO,
            _chatter: chatter,
        };
        self.jail.conceal((kind == WarmKind::Forked).then_some(process.pid))?;
        Ok(process)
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
            (&self.control).take(length.min(MAX_PRINTED)).read_to_end(&mut printed)?;
            if printed.len() as u64 != length {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            stream.write_all(&printed)?;
        }
        let cpu = Duration::from_micros(microseconds);
        Ok((status, Usage { cpu, wall: Duration::ZERO, memory: Bytes::kib(kibibytes) }))
    }
}
