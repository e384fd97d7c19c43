//! A pseudo-terminal to type on, and streams of output that can be stopped.

use std::fs::File;
use std::io::{self, PipeReader, Write};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::null_mut;
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags, fcntl_setfd, ioctl_fionbio};
use rustix::termios::{
    Action, LocalModes, OptionalActions, SpecialCodeIndex, tcflow, tcgetattr, tcsetattr, ttyname,
};

use crate::process::Typing;
use crate::process::unix::{linux, sys};

pub const END_OF_FILE: u8 = 0x04;
pub const LITERAL_NEXT: u8 = 0x16;
/// How much is taken from a screen at once, so that a flood cannot keep us from all else.
const MAX_TAKEN: usize = 64 << 10;

pub struct Terminal {
    master: File,
    /// Our own, nonblocking, opening of the program's side.
    pub side: OwnedFd,
}

impl Terminal {
    /// It hands over one line for each read, and neither echoes, edits nor translates. Also gives
    /// another opening of the program's side, whose reads and writes wait.
    pub fn open() -> io::Result<(Self, OwnedFd)> {
        let [master, side] = open_pair()?;
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        fcntl_setfd(&side, FdFlags::CLOEXEC)?;
        let mut modes = tcgetattr(&side)?;
        modes.make_raw();
        modes.local_modes |= LocalModes::ICANON | LocalModes::IEXTEN;
        use SpecialCodeIndex as Key;
        for key in [Key::VERASE, Key::VKILL, Key::VWERASE, Key::VREPRINT, Key::VDISCARD] {
            modes.special_codes[key] = libc::_POSIX_VDISABLE;
        }
        modes.special_codes[Key::VEOF] = END_OF_FILE;
        modes.special_codes[Key::VLNEXT] = LITERAL_NEXT;
        tcsetattr(&side, OptionalActions::Now, &modes)?;
        ioctl_fionbio(&side, true)?;
        ioctl_fionbio(&master, true)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let programs_side = rustix::fs::open(ttyname(&side, Vec::new())?, flags, Mode::empty())?;
        Ok((Self { master: master.into(), side }, programs_side))
    }

    pub fn press(&self, keys: &[u8]) -> io::Result<()> {
        (&self.master).write_all(keys)
    }

    /// Whether a read is waiting. Linux lets one read in at a time, and turns even an empty one away.
    pub fn has_reader(&self) -> bool {
        rustix::io::read(&self.side, &mut [0; 0]) == Err(Errno::AGAIN)
    }

    /// Whether something that was typed has not been read.
    pub fn holds_input(&self) -> bool {
        sys::is_ready(&self.side, PollFlags::IN, Duration::ZERO)
    }
}

fn open_pair() -> io::Result<[OwnedFd; 2]> {
    let (mut master, mut side) = (0, 0);
    // SAFETY: both pointers are to live locals, and the name, modes and size may be null.
    if unsafe { libc::openpty(&mut master, &mut side, null_mut(), null_mut(), null_mut()) } < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: both have just been opened, and nothing else owns them.
    Ok([master, side].map(|fd| unsafe { OwnedFd::from_raw_fd(fd) }))
}

/// The program's stdout or stderr. While it is stopped, a write to it waits.
pub enum Screen {
    Terminal(Terminal),
    /// It holds one page, and is stopped by filling that.
    Pipe {
        reader: PipeReader,
        filler: File,
        size: usize,
        is_stopped: bool,
    },
}

impl Screen {
    /// Also gives the program's end.
    pub fn open(typing: Typing) -> io::Result<(Self, OwnedFd)> {
        if typing == Typing::OutputToPipes {
            let (reader, writer) = io::pipe()?;
            if let Some((filler, size)) = linux::narrow_pipe(writer.as_fd()) {
                ioctl_fionbio(&reader, true)?;
                return Ok((Self::Pipe { reader, filler, size, is_stopped: false }, writer.into()));
            }
        }
        Terminal::open().map(|(terminal, end)| (Self::Terminal(terminal), end))
    }

    /// What has been written and not yet taken.
    pub fn take(&self) -> io::Result<Vec<u8>> {
        let (mut taken, mut buffer) = (Vec::new(), [0; 4096]);
        while taken.len() < MAX_TAKEN && !matches!(self, Self::Pipe { is_stopped: true, .. }) {
            match rustix::io::read(self, &mut buffer) {
                Ok(0) | Err(Errno::AGAIN) => break,
                Ok(count) => taken.extend_from_slice(&buffer[..count]),
                Err(Errno::INTR) => {}
                Err(errno) => return Err(errno.into()),
            }
        }
        Ok(taken)
    }

    /// Says whether it could be stopped. A pipe cannot while it holds anything.
    pub fn stop(&mut self) -> io::Result<bool> {
        match self {
            Self::Terminal(terminal) => Ok(tcflow(&terminal.side, Action::OOff).map(|()| true)?),
            Self::Pipe { filler, size, is_stopped, .. } => {
                *is_stopped = match filler.write(&vec![0; *size]) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => false,
                    written => written? == *size,
                };
                Ok(*is_stopped)
            }
        }
    }

    pub fn resume(&mut self) -> io::Result<()> {
        match self {
            Self::Terminal(terminal) => Ok(tcflow(&terminal.side, Action::OOn)?),
            Self::Pipe { reader, size, is_stopped, .. } => {
                *is_stopped = false;
                // A program that has opened its own pipe for reading may have taken some.
                match rustix::io::read(reader, &mut vec![0; *size][..]) {
                    Ok(_) | Err(Errno::AGAIN) => Ok(()),
                    Err(errno) => Err(errno.into()),
                }
            }
        }
    }
}

impl AsFd for Screen {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match self {
            Self::Terminal(terminal) => terminal.master.as_fd(),
            Self::Pipe { reader, .. } => reader.as_fd(),
        }
    }
}
