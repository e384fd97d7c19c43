//! The messages between the grader and a launcher, and the socket that carries them.
//!
//! Paths travel as `OsString`, because serde refuses a `PathBuf` that is not UTF-8.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Command, Ending, Isolation, Job, Limits, Usage, WarmKind, WorkingDir, os};
use crate::base::units::Bytes;
use crate::doubt::Doubt;

/// The message to the zygote, with the socket of a new launcher. That answers `Ready` or `Failed`.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub isolation: Isolation,
    pub secret: Vec<OsString>,
    pub private: Vec<OsString>,
    /// What the first program is likely to read, so that the trial set-up is not wasted.
    pub read: Vec<OsString>,
    pub temp_folder: OsString,
    /// The newest Landlock ABI to use.
    pub landlock_abi: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Sets the command for the requests that follow. Not answered.
    Load(Program),
    /// Empties the scratch folder, which the next run then finds as the grader leaves it.
    Prepare { files: Bytes },
    /// Carries stdin, stdout, stderr and the job's files.
    Run { args: Vec<OsString>, limits: Limits, building: bool, reader: Reader },
    /// The same in the loaded command's warm process, which is started if need be. A launcher gets
    /// only one of these two kinds of run.
    RunWarm { kind: WarmKind, limits: Limits, memory: Bytes, visible: bool },
    /// Ends the warm process. Not answered.
    Cool,
    /// Ends the current run, if there still is one. Not answered.
    Cancel,
    /// Asks for `Idle` once the current run, if there still is one, waits for something.
    AwaitIdle,
}

/// Who takes what a program prints.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Reader {
    /// The grader, as fast as it can. If the program has to wait for it, that is not its fault.
    Grader,
    /// The other side of a dialogue, which may never listen.
    Partner,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Ready,
    Idle,
    /// Carries the scratch folder, if the grader cannot reach it by this path.
    Prepared(OsString),
    Ended {
        ending: Ending,
        usage: Usage,
        starved: bool,
        review: Review,
    },
    /// `execve` failed with this error number.
    NotStarted(i32),
    /// The launcher has failed, and exits.
    Failed(String),
}

/// What the sandbox or the machine may have done to a run. See [`super::Outcome`].
#[derive(Default, Serialize, Deserialize)]
pub struct Review {
    pub doubt: Option<Doubt>,
    /// The most memory that it asked for at once, if that was much.
    pub largest_request: Bytes,
    /// The machine did not grant that request.
    pub was_refused_memory: bool,
    pub killed_itself: bool,
    pub inconclusive: bool,
}

/// A [`Command`] in transit.
#[derive(Default, Serialize, Deserialize)]
pub struct Program {
    pub path: OsString,
    pub argv: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    /// Without one, the program runs in the scratch folder.
    pub folder: Option<OsString>,
    pub read: Vec<OsString>,
}

impl From<&Command> for Program {
    fn from(command: &Command) -> Self {
        let mut program =
            Self { argv: command.argv.clone(), env: command.env.clone(), ..Self::default() };
        program.path = command.argv.first().cloned().unwrap_or_default();
        match &command.working_dir {
            WorkingDir::Folder { folder, called } => {
                program.folder = Some(folder.into());
                program.argv.iter_mut().take(1).for_each(|name| name.clone_from(called));
            }
            WorkingDir::Scratch { read } => program.read = read.iter().map(Into::into).collect(),
        }
        program
    }
}

const ANCILLARY_SIZE: usize = rustix::cmsg_space!(ScmRights(3 + Job::MAX_FILES));

/// Sends a message: its length, with the descriptors attached, and then its bytes.
pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
    frame[..4].copy_from_slice(&length.to_ne_bytes());
    send_bytes(socket, &frame, fds)
}

pub fn send_bytes(mut socket: &UnixStream, bytes: &[u8], fds: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SIZE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() && !control.push(SendAncillaryMessage::ScmRights(fds)) {
        return Err(io::Error::other("too many files for one run"));
    }
    let parts = [IoSlice::new(bytes)];
    let sent = retry_on_intr(|| sendmsg(socket, &parts, &mut control, SendFlags::empty()))?;
    socket.write_all(&bytes[sent..])
}

/// Receives a message. A closed socket is `UnexpectedEof`.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; 4];
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SIZE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut parts = [IoSliceMut::new(&mut length)];
    let got = retry_on_intr(|| recvmsg(socket, &mut parts, &mut control, os::RECEIVE_FLAGS))?.bytes;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            fds.extend(received);
        }
    }
    if os::RECEIVE_FLAGS.is_empty() {
        fds.iter().try_for_each(|fd| fcntl_setfd(fd, FdFlags::CLOEXEC))?;
    }
    socket.read_exact(&mut length[got..])?;
    let mut body = vec![0; u32::from_ne_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
}

/// Waits until one of `fds` is ready or the time is up, and gives the events of each.
pub fn wait(mut fds: Vec<PollFd>, timeout: Duration) -> io::Result<std::vec::IntoIter<PollFlags>> {
    let timeout = Timespec::try_from(timeout).ok();
    retry_on_intr(|| poll(&mut fds, timeout.as_ref()))?;
    Ok(fds.iter().map(PollFd::revents).collect::<Vec<_>>().into_iter())
}
