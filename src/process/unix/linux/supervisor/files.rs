//! File calls under Landlock, answered so that they work as they do under namespaces.
//!
//! The kernel carries out only what Landlock governs and would get right. Landlock does not govern
//! looking at a file, so the supervisor does that itself. In the scratch folder it also carries out
//! calls on paths through `/tmp`, and changes of mode, dates and size.

use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{
    self, Access, AtFlags, CWD, FileType, Mode, OFlags, RenameFlags, StatxFlags, Timespec,
    Timestamps,
};
use rustix::io::Errno;
use rustix::process::{getegid, geteuid};

use super::call::{Answer, Answered, Call, DONE};
use super::paths::{FileSystem, Found, Resolved, own_path, real_path};
use super::{RunState, UNREADABLE_CALLER};
use crate::process::unix::linux::file_calls::{FileCall, Operation, PathArgument};
use crate::process::unix::linux::memory_file;
use crate::process::unix::linux::procfs::status_field;
use crate::process::unix::linux::tree::is_descendant;
use crate::process::unix::linux::view::Sight;

/// A folder stays open to its owner, or the launcher could not measure what it holds.
const MEASURABLE: Mode = Mode::RUSR.union(Mode::XUSR);

pub fn answer(call: &Call, request: FileCall, files: &FileSystem, run: &mut RunState) -> Answered {
    use Operation::*;
    let (path, operation) = request;
    let Resolved { found, redirected, last_step } = match files.resolve_argument(call, path) {
        Err(Errno::PERM) => return run.refuse(UNREADABLE_CALLER, Errno::PERM),
        resolved => resolved?,
    };
    if let (Found::Own(_), Open { flags, .. }) = (&found, operation) {
        run.wrote |= flags & libc::O_ACCMODE != libc::O_RDONLY;
    }
    let served = Served { call, files };
    match (found, operation) {
        (Found::Missing, Open { flags, .. }) if flags & libc::O_CREAT != 0 => Err(Errno::ROFS),
        (Found::Missing, _) => Err(Errno::NOENT),
        (Found::Account(text), _) => served.account(&text, operation),
        (found, Chmod { .. } | Chown { .. } | SetTimes { .. } | Truncate { .. }) => {
            served.change(&served.own_file(found, last_step)?, operation)
        }
        // To the supervisor, `/proc/self` is the launcher.
        (Found::Shown(link), ReadLink { to, size }) if link.starts_with("/proc") => {
            let target = files.shown_link(&link, call.thread, false).ok_or(Errno::SRCH)?;
            served.put_link(to, size, target.as_os_str().as_bytes())
        }
        (found, _) if operation.only_examines() => {
            served.examine(&files.look_up(&found, last_step)?, operation)
        }
        (found, Open { flags, .. }) if flags & libc::O_PATH != 0 => {
            let wanted = OFlags::from_bits_retain(flags as u32) & OFlags::DIRECTORY;
            served.open_handle(&files.look_up(&found, last_step | wanted)?, flags, run)
        }
        (found, Rename { new, flags }) => served.rename(found, new, flags),
        (found, Link { new }) => served.link(found, last_step, new),
        (Found::Own(relative), MakeFolder { mode }) => {
            let (folder, name) = files.entry(&relative)?;
            fs::mkdirat(folder, name, served.masked(mode)? | MEASURABLE).and(DONE)
        }
        (Found::Own(relative), _) if redirected => served.redirect(&relative, operation, run),
        (Found::Process(pid, path), Open { flags, .. }) => {
            open_process_file(call, pid, &path, flags)
        }
        (_, _) if redirected => run.refuse("a link that leads out of /tmp", Errno::ACCESS),
        (Found::Passage(_), Open { flags, .. }) if flags & libc::O_DIRECTORY != 0 => {
            run.refuse("to list /proc or a folder above the program's own", Errno::ACCESS)
        }
        (_, _) => Ok(Answer::Continue),
    }
}

struct Served<'a> {
    call: &'a Call<'a>,
    files: &'a FileSystem,
}

impl Served<'_> {
    /// A handle on a file that certainly lies in the scratch folder, which nothing can leave.
    fn own_file(&self, found: Found, last_step: OFlags) -> Result<OwnedFd, Errno> {
        let file = self.files.look_up(&found, last_step)?;
        if real_path(&file).starts_with(&self.files.scratch) { Ok(file) } else { Err(Errno::ROFS) }
    }

    /// Answers `O_PATH`, which Landlock would allow for any file. The kernel cannot pass a mere
    /// handle on, so the file is opened for reading, if the program may read it.
    fn open_handle(&self, file: &OwnedFd, flags: i32, run: &mut RunState) -> Answered {
        let path = real_path(file);
        if (path.starts_with(&self.files.scratch) || self.files.view.sight(&path) == Sight::Shown)
            && let Ok(opened) = fs::open(
                own_path(file),
                OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC,
                Mode::empty(),
            )
        {
            return Ok(give(opened, flags));
        }
        run.refuse("a handle (O_PATH) on something that cannot be read", Errno::OPNOTSUPP)
    }

    fn own_name(&self, argument: PathArgument) -> Result<PathBuf, Errno> {
        match self.files.resolve_argument(self.call, argument)?.found {
            Found::Own(relative) => Ok(relative),
            _ => Err(Errno::ROFS),
        }
    }

    fn change(&self, file: &OwnedFd, operation: Operation) -> Answered {
        let (path, kind) = (own_path(file), kind(file)?);
        match operation {
            Operation::Chmod { .. } if kind == FileType::Symlink => return Err(Errno::OPNOTSUPP),
            Operation::Chmod { mode } => {
                let kept = if kind == FileType::Directory { MEASURABLE } else { Mode::empty() };
                fs::chmod(path, permissions(mode) | kept)?;
            }
            // Its files are its own already, and it may not give them away.
            Operation::Chown { user, group }
                if [u32::MAX, geteuid().as_raw()].contains(&user)
                    && [u32::MAX, getegid().as_raw()].contains(&group) => {}
            Operation::SetTimes { from, unit } => {
                fs::utimensat(CWD, path, &self.times(from, unit)?, AtFlags::empty())?;
            }
            Operation::Truncate { length } if kind == FileType::RegularFile => {
                let flags = OFlags::WRONLY | OFlags::CLOEXEC;
                fs::ftruncate(fs::open(path, flags, Mode::empty())?, length)?;
            }
            Operation::Truncate { .. } => return Err(Errno::INVAL),
            _ => return Err(Errno::PERM),
        }
        DONE
    }

    fn times(&self, from: u64, unit: Duration) -> Result<Timestamps, Errno> {
        let scale = |part: i64| part.saturating_mul(unit.subsec_nanos().into());
        let [accessed, accessed_part, modified, modified_part] = if from == 0 {
            [0, fs::UTIME_NOW, 0, fs::UTIME_NOW]
        } else if unit.as_secs() == 1 {
            self.call.read_words(from).map(|[a, m]| [a, 0, m, 0])?
        } else {
            self.call
                .read_words(from)
                .map(|[a, a_part, m, m_part]| [a, scale(a_part), m, scale(m_part)])?
        };
        Ok(Timestamps {
            last_access: Timespec { tv_sec: accessed, tv_nsec: accessed_part },
            last_modification: Timespec { tv_sec: modified, tv_nsec: modified_part },
        })
    }

    /// Never left to the kernel, since Landlock's first ABI refuses every move to another folder.
    fn rename(&self, old: Found, new: PathArgument, flags: u32) -> Answered {
        let (Found::Own(old), new) = (old, self.own_name(new)?) else { return Err(Errno::XDEV) };
        let ((from, old), (to, new)) = (self.files.entry(&old)?, self.files.entry(&new)?);
        let flags = RenameFlags::from_bits_truncate(flags) - RenameFlags::WHITEOUT;
        fs::renameat_with(from, old, to, new, flags).and(DONE)
    }

    fn link(&self, old: Found, last_step: OFlags, new: PathArgument) -> Answered {
        let new = self.own_name(new)?;
        let elsewhere = |errno| if errno == Errno::ROFS { Errno::XDEV } else { errno };
        let old = self.own_file(old, last_step).map_err(elsewhere)?;
        let (folder, name) = self.files.entry(&new)?;
        fs::linkat(CWD, own_path(&old), folder, name, AtFlags::SYMLINK_FOLLOW).and(DONE)
    }

    /// Carries out a call on a path in `/tmp` or `/dev/shm`.
    fn redirect(&self, relative: &Path, operation: Operation, run: &mut RunState) -> Answered {
        let entry = || self.files.entry(relative);
        match operation {
            Operation::Open { flags, mode } => self.open(relative, flags, mode, run),
            Operation::MakeNode { mode } => {
                let kind = match mode & libc::S_IFMT {
                    0 | libc::S_IFREG => FileType::RegularFile,
                    libc::S_IFIFO => FileType::Fifo,
                    _ => return Err(Errno::PERM),
                };
                let (folder, name) = entry()?;
                fs::mknodat(folder, name, kind, self.masked(mode)?, 0).and(DONE)
            }
            Operation::MakeSymlink { from } => {
                let (folder, name) = entry()?;
                fs::symlinkat(self.call.read_path(from)?, folder, name).and(DONE)
            }
            Operation::Remove { flags } => {
                let (folder, name) = entry()?;
                fs::unlinkat(folder, name, AtFlags::from_bits_truncate(flags as u32)).and(DONE)
            }
            // From the machine's own `/tmp`, relative paths are redirected like any other.
            Operation::ChangeFolder if relative.as_os_str().is_empty() => Ok(Answer::Continue),
            // No process can do these for another.
            Operation::ChangeFolder | Operation::Execute => {
                self.files.handle(relative)?;
                run.refuse("to enter a folder or start a program by a path in /tmp", Errno::ACCESS)
            }
            _ => Err(Errno::PERM),
        }
    }

    fn open(&self, relative: &Path, flags: i32, mode: u32, run: &mut RunState) -> Answered {
        let asked = OFlags::from_bits_retain(flags as u32);
        let creates = asked.contains(OFlags::CREATE) || asked.contains(OFlags::TMPFILE);
        let mode = if creates { self.masked(mode)? } else { Mode::empty() };
        let kept = OFlags::ACCMODE | OFlags::CREATE | OFlags::EXCL | OFlags::TRUNC | OFlags::APPEND;
        let kept = asked & (kept | OFlags::TMPFILE | OFlags::DIRECTORY);
        let opened = self.files.open(relative, kept | OFlags::NONBLOCK, mode);
        if asked.contains(OFlags::NONBLOCK) {
            return Ok(give(opened?, flags));
        }
        let is_pipe = match &opened {
            Ok(file) => kind(file)? == FileType::Fifo && !asked.contains(OFlags::RDWR),
            Err(errno) => *errno == Errno::NXIO,
        };
        if is_pipe {
            return run.refuse("to wait for a named pipe by a path in /tmp", Errno::ACCESS);
        }
        let file = opened?;
        fs::fcntl_setfl(&file, kept & OFlags::APPEND)?;
        Ok(give(file, flags))
    }

    /// Answers a call that only reads about a file.
    fn examine(&self, file: &OwnedFd, operation: Operation) -> Answered {
        match operation {
            Operation::Stat { to } => self.put(to, &fs::fstat(file)?),
            Operation::Statx { mask, to } => {
                let mask = StatxFlags::from_bits_truncate(mask);
                self.put(to, &fs::statx(file, "", AtFlags::EMPTY_PATH, mask)?)
            }
            Operation::StatFileSystem { to } => self.put(to, &fs::fstatfs(file)?),
            Operation::Access { mode } => {
                fs::access(own_path(file), Access::from_bits_truncate(mode)).and(DONE)
            }
            Operation::ReadLink { to, size } if kind(file)? == FileType::Symlink => {
                self.put_link(to, size, fs::readlinkat(file, "", Vec::new())?.as_bytes())
            }
            Operation::ReadLink { .. } => Err(Errno::INVAL),
            Operation::ReadAttributes => Err(Errno::OPNOTSUPP),
            _ => Err(Errno::ROFS),
        }
    }

    fn account(&self, text: &str, operation: Operation) -> Answered {
        let file = memory_file(text.as_bytes()).map_err(|_| Errno::NOMEM)?.into();
        match operation {
            Operation::Open { flags, .. } if flags & libc::O_ACCMODE == libc::O_RDONLY => {
                Ok(give(file, flags))
            }
            _ => self.examine(&file, operation),
        }
    }

    fn put_link(&self, to: u64, size: i32, target: &[u8]) -> Answered {
        if size <= 0 {
            return Err(Errno::INVAL);
        }
        let target = &target[..target.len().min(size as usize)];
        self.call.write(to, target).and(Ok(Answer::Return(target.len() as i64)))
    }

    /// Copies one of the kernel's structures to the caller.
    fn put<T: Copy>(&self, to: u64, value: &T) -> Answered {
        // SAFETY: these structures name all their padding, so every byte has been written.
        let bytes =
            unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>()) };
        self.call.write(to, bytes).and(DONE)
    }

    /// The mode of a new file, less the caller's umask.
    fn masked(&self, mode: u32) -> Result<Mode, Errno> {
        let umask = status_field(self.call.thread, "Umask:", 8).ok_or(Errno::SRCH)?;
        Ok(permissions(mode & !(umask as u32)))
    }
}

fn open_process_file(call: &Call, pid: i32, path: &Path, flags: i32) -> Answered {
    let asked = OFlags::from_bits_retain(flags as u32);
    if asked.intersects(OFlags::ACCMODE) {
        return Err(Errno::ROFS);
    }
    let file = fs::open(path, (asked & OFlags::DIRECTORY) | OFlags::CLOEXEC, Mode::empty())?;
    // The id may have passed to another process before the file was opened.
    let is_own = pid == call.thread && call.check_waiting().is_ok() || is_descendant(pid);
    if is_own { Ok(give(file, flags)) } else { Err(Errno::NOENT) }
}

fn give(file: OwnedFd, flags: i32) -> Answer {
    Answer::Open { file, close_on_exec: flags & libc::O_CLOEXEC != 0 }
}

fn kind(file: &OwnedFd) -> Result<FileType, Errno> {
    Ok(FileType::from_raw_mode(fs::fstat(file)?.st_mode))
}

/// Never a set-user-id bit.
fn permissions(mode: u32) -> Mode {
    Mode::from_raw_mode(mode & 0o1777)
}
