//! What the standard library offers only for Unix, outside `process/`.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use rustix::fs::{AtFlags, CWD, Dir, Mode, OFlags, chmodat, openat, unlinkat};
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

const REAL_FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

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

/// Writes a new file that may be run, and the folders above it.
pub fn write_executable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::options().write(true).create_new(true).mode(0o755).open(path)?.write_all(bytes)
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
