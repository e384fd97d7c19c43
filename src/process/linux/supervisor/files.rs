//! File calls under Landlock, answered so that they work as they do under namespaces.
//!
//! The kernel carries out what Landlock governs and would get right. The supervisor carries out
//! the rest, in the scratch folder only: paths through `/tmp`, and changes of mode, dates and size.

use std::io::Write;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{
    self, Access, AtFlags, CWD, FileType, MemfdFlags, Mode, OFlags, RenameFlags, StatxFlags,
    Timespec, Timestamps,
};
use rustix::io::Errno;
use rustix::process::{getegid, geteuid};

use super::RunState;
use super::call::{Answer, Answered, Call, DONE};
use super::decode::{Operation, PathArgument, Request, TimeUnit};
use super::paths::{FileSystem, Found, Resolved, link_target};
use crate::process::os::tree::{is_descendant, status_field};

/// A folder stays open to its owner, or the launcher could not measure what it holds.
const MEASURABLE: Mode = Mode::RUSR.union(Mode::XUSR);

pub fn answer(call: &Call, request: Request, files: &FileSystem, run: &mut RunState) -> Answered {
    use Operation::*;
    let (path, operation) = request;
    let is_governed = operation.is_governed();
    let Resolved { found, redirected } = match files.resolve_argument(call, path) {
        Ok(resolved) => resolved,
        Err(errno) => {
            if matches!(errno, Errno::PERM | Errno::ACCESS) {
                let _ = run.refuse("to serve a process whose memory it may not read", errno);
            }
            return if is_governed { Ok(Answer::Continue) } else { Err(errno) };
        }
    };
    if let (Found::Own(_), Open { flags, .. }) = (&found, operation) {
        run.wrote |= flags & libc::O_ACCMODE != libc::O_RDONLY;
    }
    let served = Served { call, files };
    match (found, operation) {
        (Found::Missing, Open { flags, .. }) if flags & libc::O_CREAT != 0 => Err(Errno::ROFS),
        (Found::Missing, _) => Err(Errno::NOENT),
        (found, _) if !is_governed => served.change(&served.own_file(found)?, operation),
        (found, Rename { new, flags }) => served.rename(found, new, flags),
        (found, Link { new }) => served.link(found, new),
        (Found::Own(relative), MakeFolder { mode }) => {
            let (folder, name) = files.entry(&relative)?;
            fs::mkdirat(folder, name, served.masked(mode)? | MEASURABLE).and(DONE)
        }
        (Found::Own(relative), _) if redirected => served.redirect(&relative, operation, run),
        (Found::Process(pid, path), Open { flags, .. }) => {
            open_process_file(call, pid, &path, flags)
        }
        (Found::Account(text), _) => served.account(&text, operation),
        (_, _) if redirected => run.refuse("a link that leads out of /tmp", Errno::ACCESS),
        (Found::Passage, Open { flags, .. })
            if flags & (libc::O_DIRECTORY | libc::O_PATH) == libc::O_DIRECTORY =>
        {
            run.refuse("to list /proc or a folder above the program's own", Errno::ACCESS)
        }
        (_, _) => Ok(Answer::Continue),
    }
}

/// The path by which the launcher reaches a file that it has open.
pub fn own_path(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

struct Served<'a> {
    call: &'a Call<'a>,
    files: &'a FileSystem,
}

impl Served<'_> {
    /// A handle on a file that certainly lies in the scratch folder, which nothing can leave.
    fn own_file(&self, found: Found) -> Result<OwnedFd, Errno> {
        match found {
            Found::Own(relative) => self.files.handle(&relative),
            Found::Descriptor(link) => {
                let file = fs::open(link, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
                let path = link_target(&own_path(&file)).unwrap_or_default();
                if path.starts_with(&self.files.scratch) { Ok(file) } else { Err(Errno::ROFS) }
            }
            Found::Missing => Err(Errno::NOENT),
            _ => Err(Errno::ROFS),
        }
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

    fn times(&self, from: u64, unit: TimeUnit) -> Result<Timestamps, Errno> {
        let [accessed, accessed_part, modified, modified_part] = match unit {
            _ if from == 0 => [0, fs::UTIME_NOW, 0, fs::UTIME_NOW],
            TimeUnit::Nanoseconds => self.call.read_words(from)?,
            #[cfg(target_arch = "x86_64")]
            TimeUnit::Microseconds => {
                let [a, a_part, m, m_part] = self.call.read_words(from)?;
                [a, a_part.saturating_mul(1000), m, m_part.saturating_mul(1000)]
            }
            #[cfg(target_arch = "x86_64")]
            TimeUnit::Seconds => self.call.read_words(from).map(|[a, m]| [a, 0, m, 0])?,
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

    fn link(&self, old: Found, new: PathArgument) -> Answered {
        let new = self.own_name(new)?;
        let elsewhere = |errno| if errno == Errno::ROFS { Errno::XDEV } else { errno };
        let old = self.own_file(old).map_err(elsewhere)?;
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
            _ => self.examine(&self.files.handle(relative)?, operation),
        }
    }

    fn open(&self, relative: &Path, flags: i32, mode: u32, run: &mut RunState) -> Answered {
        let asked = OFlags::from_bits_retain(flags as u32);
        let creates = asked.contains(OFlags::CREATE) || asked.contains(OFlags::TMPFILE);
        let mode = if creates { self.masked(mode)? } else { Mode::empty() };
        // A mere handle cannot be passed on, so `O_PATH` is left out and opens for reading.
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
            Operation::ReadLink { to, size } if size > 0 && kind(file)? == FileType::Symlink => {
                let mut target = fs::readlinkat(file, "", Vec::new())?.into_bytes();
                target.truncate(size as usize);
                self.call.write(to, &target).map(|()| Answer::Return(target.len() as i64))
            }
            Operation::ReadLink { .. } => Err(Errno::INVAL),
            Operation::ReadAttributes => Err(Errno::OPNOTSUPP),
            _ => Err(Errno::ROFS),
        }
    }

    fn account(&self, text: &str, operation: Operation) -> Answered {
        let mut file = std::fs::File::from(fs::memfd_create(
            "account",
            MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING,
        )?);
        file.write_all(text.as_bytes()).map_err(|_| Errno::NOMEM)?;
        // Or it could be filled with memory that goes uncounted.
        fs::fcntl_add_seals(&file, fs::SealFlags::WRITE | fs::SealFlags::GROW)?;
        fs::seek(&file, fs::SeekFrom::Start(0))?;
        match operation {
            Operation::Open { flags, .. } if flags & libc::O_ACCMODE == libc::O_RDONLY => {
                Ok(give(file.into(), flags))
            }
            _ => self.examine(&file.into(), operation),
        }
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
