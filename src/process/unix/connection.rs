//! The grader's end of the socket to one launcher process.

use std::io;
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::cgroup::CgroupEvents;
use super::wire::{self, Image, LauncherReply, LauncherRequest, Setup};
use super::zygote;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::process::{Command, Ending, Isolation};

/// It is shared between a worker's launcher and the run that is going on.
pub struct Connection {
    pub socket: UnixStream,
    pub isolation: Isolation,
    pub is_broken: AtomicBool,
    is_ready: AtomicBool,
    loaded: Mutex<Option<Command>>,
    cgroup: Mutex<CgroupEvents>,
}

impl Connection {
    /// Starts a launcher. It sets itself up while the caller goes on, until [`Self::ready`].
    pub fn open(setup: &Setup) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            socket: zygote::order(setup)?,
            isolation: setup.isolation,
            is_broken: false.into(),
            is_ready: false.into(),
            loaded: None.into(),
            cgroup: CgroupEvents::own().into(),
        }))
    }

    pub fn ready(self: Arc<Self>) -> Result<Arc<Self>> {
        if !self.is_ready.swap(true, Relaxed)
            && !matches!(self.receive()?, (LauncherReply::Ready, _))
        {
            return Err(self.out_of_step());
        }
        Ok(self)
    }

    /// Sets the command for the requests that follow.
    pub fn load(&self, command: &Command) -> Result<()> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if loaded.as_ref() != Some(command) {
            self.send(&LauncherRequest::Load(Image::new(command)?), &[])?;
            *loaded = Some(command.clone());
        }
        Ok(())
    }

    pub fn send(&self, request: &LauncherRequest, fds: &[BorrowedFd]) -> Result<()> {
        let sent = wire::send(&self.socket, request, fds).cannot("reach the launcher");
        sent.map_err(|error| self.fail(error))
    }

    pub fn receive(&self) -> Result<(LauncherReply, Vec<OwnedFd>)> {
        match wire::receive(&self.socket) {
            Ok((LauncherReply::Failed(cause), _)) => Err(self.fail(cause)),
            Ok(reply) => Ok(reply),
            Err(why) => Err(self.fail(format!("the launcher process ended unexpectedly: {why}"))),
        }
    }

    pub fn hang_up(&self) {
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    pub fn out_of_step(&self) -> Error {
        self.fail("the launcher answered out of turn")
    }

    fn fail(&self, cause: impl std::fmt::Display) -> Error {
        self.is_broken.store(true, Relaxed);
        Error::new(cause)
    }

    /// What the grader's cgroup ran short of since the last run, if this one did not cause that.
    pub fn shortage(&self, ending: Ending) -> Option<Doubt> {
        self.cgroup.lock().ok()?.shortage(ending)
    }

    /// Explains an error of `execve` with the loaded command.
    pub fn not_started(&self, errno: i32) -> Error {
        let loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let path = loaded.iter().flat_map(|command| &command.argv).next();
        let path = path.map_or(Path::new(""), Path::new);
        let cause = io::Error::from_raw_os_error(errno);
        let error = Error::new(format!("cannot start it: {cause}")).in_file(path);
        let advice = match errno {
            libc::ENOEXEC => {
                "it is neither an executable for this machine nor a script with a #! line"
            }
            libc::ENOENT | libc::EACCES if self.isolation != Isolation::None => {
                "if it needs an interpreter or files outside the sandbox, make it the command under \
                 test with `grader run -- COMMAND`, or add their paths to `[sandbox] read`"
            }
            libc::ENOENT if path.exists() => {
                "its interpreter is missing; check its #! line, which must not end in CRLF"
            }
            _ => return error,
        };
        error.advise(advice)
    }
}

impl Drop for Connection {
    /// Returns once the launcher's programs and temporary files are gone.
    fn drop(&mut self) {
        self.hang_up();
        let _ = io::copy(&mut self.socket, &mut io::sink());
    }
}
