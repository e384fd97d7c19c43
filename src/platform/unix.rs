//! Files, folders and terminals on Linux and macOS.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{Access, AtFlags, CWD, Dir, Mode, OFlags, access, chmodat, openat, unlinkat};
use rustix::io::Errno;
use rustix::termios::tcgetwinsize;
use rustix::time::{ClockId, clock_gettime};

const REAL_FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

pub const NULL_DEVICE: &str = "/dev/null";
/// What runs a script that names no interpreter.
pub const SHELL: &str = "/bin/sh";
/// The file that a compiler is asked to write.
pub const BUILT_PROGRAM: &str = "a.out";

/// Whether these are the first bytes of an executable for this system.
pub fn starts_an_executable(head: &[u8]) -> bool {
    let mach_o = [b"\xCF\xFA\xED\xFE", b"\xCA\xFE\xBA\xBE"];
    // A Java class starts as a universal binary does, but goes on with a larger number.
    let is_mach_o = head.starts_with(mach_o[0])
        || head.starts_with(mach_o[1]) && head.get(7).is_some_and(|&count| count < 20);
    if cfg!(target_os = "macos") { is_mach_o } else { head.starts_with(b"\x7fELF") }
}

/// With `/` between its parts, for a path that is stored or is a name.
pub fn slashed(path: &Path) -> Cow<'_, Path> {
    path.into()
}

/// Without the `\\?\` that a canonical path has on Windows, for people and other programs.
pub fn plain(path: &Path) -> &Path {
    path
}

/// The grader's own variables.
pub fn environment() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os()
}

/// The folders on a program's `PATH`, after those of its toolchain.
pub fn program_folders(standard: &[&str]) -> Vec<PathBuf> {
    standard.iter().map(PathBuf::from).collect()
}

pub fn user_cache_folder() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(".cache"))
}

/// Whether a write may have failed because another program has the file open.
pub fn may_be_open_elsewhere(_error: &io::Error) -> bool {
    false
}

/// Opens the file whose lock stands for a folder.
pub fn open_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// The same for a temporary folder. It is not found if another run is removing the folder.
pub fn open_temporary_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Makes a folder that only this user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// Opens a folder of this user's, and neither a link to one nor anything else.
pub fn open_own_folder(path: &Path) -> Option<File> {
    let folder = File::from(openat(CWD, path, REAL_FOLDER, Mode::empty()).ok()?);
    (folder.metadata().ok()?.uid() == user_id()).then_some(folder)
}

pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Removes a folder whatever its depth and the modes in it, with two descriptors. Nothing else
/// may be changing it.
pub fn remove_stubborn_folder(path: &Path) -> io::Result<()> {
    let mut folder = match openat(CWD, path, REAL_FOLDER, Mode::empty()) {
        Err(Errno::ACCESS) => {
            chmodat(CWD, path, Mode::RWXU, AtFlags::empty())?;
            openat(CWD, path, REAL_FOLDER, Mode::empty())?
        }
        opened => opened?,
    };
    let mut depth = 0;
    loop {
        rustix::fs::fchmod(&folder, Mode::RWXU)?;
        let mut occupied = None;
        for entry in Dir::read_from(&folder)? {
            let name = entry?.file_name().to_owned();
            if name == c"." || name == c".." || unlinkat(&folder, &name, AtFlags::empty()).is_ok() {
                continue;
            }
            match unlinkat(&folder, &name, AtFlags::REMOVEDIR) {
                Err(Errno::NOTEMPTY | Errno::EXIST) => {
                    occupied = Some(name);
                    break;
                }
                removed => removed?,
            }
        }
        let next = match occupied {
            Some(name) => {
                let _ = chmodat(&folder, &name, Mode::RWXU, AtFlags::empty());
                depth += 1;
                name
            }
            None if depth == 0 => return std::fs::remove_dir(path),
            None => {
                depth -= 1;
                c"..".to_owned()
            }
        };
        folder = openat(&folder, &next, REAL_FOLDER, Mode::empty())?;
    }
}

/// The state of a file, or of its absence. It holds the time of the last change to the inode,
/// which no tool can set back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stamp(Option<(u64, u64, [i64; 4])>);

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Self {
        Self(std::fs::metadata(path).ok().map(|file| {
            let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
            (file.ino(), file.len(), times)
        }))
    }
}

/// Whether its owner may run it.
pub fn is_executable(file: &std::fs::Metadata) -> bool {
    file.mode() & 0o100 != 0
}

/// The name with these bytes, which are those of [`OsStr::as_encoded_bytes`] or parts of them.
pub fn os_str(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

pub fn host_name() -> Vec<u8> {
    rustix::system::uname().nodename().to_bytes().to_vec()
}

/// The CPU time that the calling thread has used.
pub fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Makes a file, or empties the one that is there.
pub fn create(path: &Path, executable: bool) -> io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(mode(executable)).open(path)
}

/// Makes a file that must not exist yet.
pub fn create_new(path: &Path, executable: bool) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(mode(executable)).open(path)
}

/// Lets the owner write it and everyone read it, and perhaps run it.
pub fn reset_mode(path: &Path, executable: bool) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode(executable)))
}

fn mode(executable: bool) -> u32 {
    if executable { 0o755 } else { 0o644 }
}

/// What a new file asks for, before the user's umask.
pub fn usual_permissions() -> Option<Permissions> {
    Some(Permissions::from_mode(0o666))
}

pub fn can_execute(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok()
}

/// Makes a private folder if need be. Says whether it is this user's, and fails if it is read-only.
pub fn claim_folder(folder: &Path) -> io::Result<bool> {
    let found = folder.symlink_metadata().or_else(|_| {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        folder.symlink_metadata()
    })?;
    access(folder, Access::WRITE_OK)?;
    Ok(found.uid() == user_id())
}

/// Whether an open file still has a name.
pub fn is_linked(file: &File) -> bool {
    file.metadata().is_ok_and(|found| found.nlink() > 0)
}

pub fn is_named_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.file_type().is_fifo())
}

pub fn is_link_loop(error: &io::Error) -> bool {
    Errno::from_io_error(error) == Some(Errno::LOOP)
}

/// The same for all links to one file.
pub fn file_identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// The columns and rows of the terminal behind a stream. Either is 0 if it is not known.
pub fn terminal_size(stream: impl AsFd) -> (usize, usize) {
    tcgetwinsize(stream).map_or((0, 0), |size| (size.ws_col.into(), size.ws_row.into()))
}
