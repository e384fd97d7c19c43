//! The launcher process: it answers the grader's requests until its socket closes.
//!
//! It has one thread, and between two runs no child but a warm process.

mod spawn;
mod warm;
mod watch;

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::io::Errno;

use self::warm::WarmProcess;
use self::watch::{RunKind, Watch};
use super::jail::Jail;
use super::linux;
use super::wire::{self, Image, LauncherReply, LauncherRequest, RunRequest};
use crate::error::{Context, Result};
use crate::process::{Ending, Limit, Outcome};

/// How long an executable that is still open for writing is tried again.
const BUSY_FILE_TIMEOUT: Duration = Duration::from_secs(2);

struct Server<'a> {
    socket: &'a UnixStream,
    /// Becomes readable when a child ends.
    child_ended: UnixStream,
    /// Before the jail, so that it ends before its scratch folder is removed.
    warm: Option<WarmProcess>,
    jail: Box<dyn Jail>,
    footprint: linux::Footprint,
    /// The launcher has run more code than a quick case needs, which is now resident.
    grown: bool,
    image: Image,
    /// The scratch folder is as the grader wants it for the next run.
    prepared: bool,
}

/// The whole of a launcher's life, once it has its jail.
pub fn serve(socket: &UnixStream, jail: Box<dyn Jail>, footprint: linux::Footprint) -> Result<()> {
    let (child_ended, bell) = UnixStream::pair().cannot("make a socket")?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, bell).cannot("watch for children")?;
    let (mut may_trace, image) = (jail.is_sandbox(), Image::default());
    let mut server = Server {
        socket,
        child_ended,
        warm: None,
        jail,
        footprint,
        grown: true,
        image,
        prepared: false,
    };
    let reply = |reply: LauncherReply| wire::send(socket, &reply, &[]).cannot("reach the grader");
    reply(LauncherReply::Ready)?;
    while let Ok((request, fds)) = wire::receive(socket) {
        match request {
            LauncherRequest::Load(image) => {
                server.warm = None;
                server.image = image;
                server.prepared = false;
                server.grown = true;
            }
            LauncherRequest::Prepare { files } => {
                server.jail.prepare(&server.image.read, files)?;
                server.prepared = true;
                let handle = server
                    .jail
                    .scratch_handle()
                    .ok()
                    .filter(|_| !server.jail.shares_scratch_path());
                let prepared = LauncherReply::Prepared(server.jail.scratch_path().into());
                wire::send(socket, &prepared, handle.as_slice()).cannot("reach the grader")?;
            }
            LauncherRequest::Run(request @ RunRequest { warm: Some((kind, memory)), .. }) => {
                if std::mem::take(&mut may_trace) {
                    linux::forbid_tracing().cannot("install a seccomp filter")?;
                }
                reply(LauncherReply::Ended(server.run_warm(&request, kind, memory, fds)?))?;
            }
            LauncherRequest::Run(request) => reply(server.run(&request, fds)?)?,
            LauncherRequest::Cool => server.warm = None,
            LauncherRequest::Stop(_) | LauncherRequest::AwaitIdle => {}
        }
    }
    Ok(())
}

impl Server<'_> {
    fn run(&mut self, request: &RunRequest, mut fds: Vec<OwnedFd>) -> Result<LauncherReply> {
        let in_scratch = self.image.folder.is_none();
        if in_scratch && !std::mem::take(&mut self.prepared) && !request.building {
            self.jail.prepare(&self.image.read, request.limits.files)?;
        }
        self.jail.admit(&mut fds)?;
        if self.grown && !request.building {
            self.footprint.shed();
        }
        let borrowed: Vec<_> = fds.iter().map(AsFd::as_fd).collect();
        let first_try = Instant::now();
        let (started, child) = loop {
            match (Instant::now(), spawn::start(&self.image, request, &borrowed, &*self.jail)?) {
                (started, Ok(child)) => break (started, child),
                // Whoever wrote the file, or a child that they forked meanwhile, still has it open.
                (_, Err(Errno::TXTBSY)) if first_try.elapsed() < BUSY_FILE_TIMEOUT => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                (_, Err(errno)) => return Ok(LauncherReply::NotStarted(errno.raw_os_error())),
            }
        };
        let pipes: Vec<_> =
            fds.into_iter().skip(1).take(2).filter(|_| request.prints_to_grader).collect();
        let kind = if request.building { RunKind::Build } else { RunKind::Cold };
        let mut watch = Watch::new(child, kind, &request.limits, &*self.jail);
        let ending = watch.follow(self.socket, &self.child_ended, &pipes, started);
        if request.leaves_daemons
            && let Ok(ending @ Ending::Exited(_)) = ending
        {
            let reply = LauncherReply::Ended(Outcome { ending, ..Outcome::default() });
            if wire::send(self.socket, &reply, &[]).is_ok() {
                watch.reap_until_dismissed(self.socket, &self.child_ended);
            }
            // The last reply, below, tells the grader that the daemons are gone.
        }
        let (usage, leftovers) = watch.end(started);
        let ending = match ending? {
            stopped @ (Ending::Exceeded(_) | Ending::Cancelled) => stopped,
            Ending::Signalled(libc::SIGXFSZ) if in_scratch => Ending::Exceeded(Limit::Files),
            ending => watch.exceeded(&usage, leftovers, &[]).map_or(ending, Ending::Exceeded),
        };
        let mut outcome =
            Outcome { ending, usage, disturbed: watch.totals.starved, ..Outcome::default() };
        self.jail.review(&request.limits, &mut outcome);
        self.grown = started.elapsed() >= linux::SAMPLE_INTERVAL;
        Ok(LauncherReply::Ended(outcome))
    }
}
