//! The messages between the grader and a launcher, and the socket that carries them.
//!
//! Paths travel as `OsString`, because serde refuses a `PathBuf` that is not UTF-8.

use std::ffi::{CString, OsStr, OsString};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::units::Bytes;
use crate::error::{Context, Result};
use crate::process::{Command, Ending, Isolation, Job, Limits, Outcome, WarmKind, WorkingDir};

/// The message to the zygote, with the socket of a new launcher. That answers `Ready` or `Failed`.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub isolation: Isolation,
    pub secret: Vec<OsString>,
    pub private: Vec<OsString>,
    /// What the first program is likely to read, so that the trial set-up is not wasted.
    pub read: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
pub enum LauncherRequest {
    /// Sets the command for the requests that follow. Not answered.
    Load(Image),
    /// Empties the scratch folder, which the next run then finds as the grader leaves it.
    Prepare { files: Bytes },
    /// Carries stdin, stdout, stderr and the job's files.
    Run(RunRequest),
    /// Ends the warm process. Not answered.
    Cool,
    /// Ends the current run, if there still is one, in this way. Not answered.
    Stop(Ending),
    /// Asks for `Idle` once the current run, if there still is one, waits for something.
    AwaitIdle,
}

/// A [`Job`] in transit.
#[derive(Serialize, Deserialize)]
pub struct RunRequest {
    pub args: Vec<CString>,
    pub limits: Limits,
    pub building: bool,
    /// Only the grader can keep it waiting at its pipes.
    pub prints_to_grader: bool,
    /// It runs in the loaded command's warm process, within this much memory. A launcher gets
    /// either warm runs or cold ones.
    pub warm: Option<(WarmKind, Bytes)>,
    pub visible: bool,
    pub leaves_daemons: bool,
}

#[derive(Serialize, Deserialize)]
pub enum LauncherReply {
    Ready,
    Idle,
    /// Carries the scratch folder, if the grader cannot reach it by this path.
    Prepared(OsString),
    Ended(Outcome),
    /// `execve` failed with this error number.
    NotStarted(i32),
    /// The launcher has failed, and exits.
    Failed(String),
}

/// A [`Command`] in the form that `execve` takes.
#[derive(Default, Serialize, Deserialize)]
pub struct Image {
    pub path: CString,
    pub argv: Vec<CString>,
    pub env: Vec<CString>,
    /// Without one, the program runs in the scratch folder.
    pub folder: Option<CString>,
    pub read: Vec<OsString>,
}

impl Image {
    pub fn new(command: &Command) -> Result<Self> {
        let argv = command.argv.iter().map(c_string).collect::<Result<Vec<_>>>()?;
        let env = command.env.iter().map(|(name, value)| variable(name, value));
        let path = argv.first().cloned().unwrap_or_default();
        let mut image = Self { path, argv, env: env.collect::<Result<_>>()?, ..Self::default() };
        match &command.working_dir {
            WorkingDir::Folder { folder, called } => {
                image.folder = Some(c_string(folder)?);
                image.argv.splice(..image.argv.len().min(1), [c_string(called)?]);
            }
            WorkingDir::Scratch { read } => image.read = read.iter().map(Into::into).collect(),
        }
        Ok(image)
    }
}

pub fn c_string(text: impl AsRef<OsStr>) -> Result<CString> {
    CString::new(text.as_ref().as_bytes()).cannot("pass a NUL byte to a program")
}

pub fn variable(name: impl AsRef<OsStr>, value: &OsStr) -> Result<CString> {
    c_string([name.as_ref(), value].join(OsStr::new("=")))
}

#[cfg(target_os = "linux")]
const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const RECEIVE_FLAGS: RecvFlags = RecvFlags::empty();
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
    let got = retry_on_intr(|| recvmsg(socket, &mut parts, &mut control, RECEIVE_FLAGS))?.bytes;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            fds.extend(received);
        }
    }
    if RECEIVE_FLAGS.is_empty() {
        fds.iter().try_for_each(|fd| fcntl_setfd(fd, FdFlags::CLOEXEC))?;
    }
    socket.read_exact(&mut length[got..])?;
    let mut body = vec![0; u32::from_ne_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
}
