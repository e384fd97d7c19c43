//! The items of `unix.rs`, which describes them, for Windows. Files have no modes here, and a
//! user's temporary and cache folders are private already.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use windows_sys::Win32::Foundation::*;
use windows_sys::Win32::Storage::FileSystem::*;
use windows_sys::Win32::System::Console::*;
use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};

pub const NULL_DEVICE: &str = "NUL";
pub const SHELL: &str = "sh";
pub const BUILT_PROGRAM: &str = "a.exe";

pub fn starts_an_executable(head: &[u8]) -> bool {
    head.starts_with(b"MZ") && head.contains(&0)
}

pub fn slashed(path: &Path) -> Cow<'_, Path> {
    let mut bytes = plain(path).as_os_str().as_encoded_bytes().to_vec();
    bytes.iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/');
    // SAFETY: one ASCII character has taken the place of another.
    Cow::Owned(unsafe { OsString::from_encoded_bytes_unchecked(bytes) }.into())
}

pub fn plain(path: &Path) -> &Path {
    dunce::simplified(path)
}

/// Names are in upper case, since Windows takes `Path` for `PATH`.
pub fn environment() -> impl Iterator<Item = (OsString, OsString)> {
    env::vars_os().map(|(name, value)| (name.to_ascii_uppercase(), value))
}

/// There are no standard folders, and a toolchain's DLLs may be anywhere on the user's `PATH`.
pub fn program_folders(_standard: &[&str]) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

pub fn user_cache_folder() -> Option<PathBuf> {
    env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

/// Replacing a file that another program has open is "access denied".
pub fn may_be_open_elsewhere(error: &io::Error) -> bool {
    let code = error.raw_os_error().unwrap_or(0) as u32;
    matches!(code, ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION)
}

/// Making a link takes a privilege, so a file gets a second name or a copy instead.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    let (target, link) = (target.as_ref(), link.as_ref());
    let original = link.with_file_name("").join(target);
    if link.exists() {
        Err(io::ErrorKind::AlreadyExists.into())
    } else if original.is_dir() {
        std::os::windows::fs::symlink_dir(PathBuf::from_iter(target), link)
    } else {
        fs::hard_link(&original, link).or_else(|_| fs::copy(&original, link).map(drop))
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

/// A folder cannot be locked, so a file beside it is.
pub fn open_lock(folder: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(folder.with_extension("lock"))
}

/// The file cannot be opened twice, and goes when its holder does.
pub fn open_temporary_lock(folder: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    options.open(folder.with_extension("lock")).map_err(|error| match error.raw_os_error() {
        Some(code) if code as u32 == ERROR_SHARING_VIOLATION => io::ErrorKind::NotFound.into(),
        _ => error,
    })
}

pub fn open_own_folder(path: &Path) -> Option<File> {
    if path.symlink_metadata().ok()?.is_dir() { open_temporary_lock(path).ok() } else { None }
}

pub fn user_id() -> u32 {
    0
}

/// A virus scanner holds a new file for a moment.
pub fn remove_stubborn_folder(path: &Path) -> io::Result<()> {
    if path.exists() {
        std::thread::sleep(Duration::from_millis(50));
    }
    fs::remove_dir_all(path)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stamp(Option<(u64, [i64; 3])>);

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Self {
        let state = |file: File| {
            let mut times = FILE_BASIC_INFO::default();
            let (record, size) = ((&raw mut times).cast(), size_of::<FILE_BASIC_INFO>() as u32);
            // SAFETY: the handle is open, and the record is of this class and size.
            unsafe {
                GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, record, size)
            };
            let length = file.metadata().map_or(0, |found| found.len());
            (length, [times.CreationTime, times.LastWriteTime, times.ChangeTime])
        };
        Self(open_to_ask(path.as_ref()).map(state))
    }
}

pub fn is_executable(_file: &fs::Metadata) -> bool {
    false
}

/// Bytes that are not UTF-8, as in results from another system, end the name.
pub fn os_str(bytes: &[u8]) -> &OsStr {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).as_ref()
}

pub fn host_name() -> Vec<u8> {
    env::var_os("COMPUTERNAME").unwrap_or_default().into_encoded_bytes()
}

pub fn thread_time() -> Duration {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle stands for this thread, and the pointers are to live locals.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut created, &mut ended, &mut kernel, &mut user) };
    let ticks = |time: FILETIME| joined(time.dwHighDateTime, time.dwLowDateTime);
    Duration::from_nanos((ticks(kernel) + ticks(user)) * 100)
}

fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub fn create(path: &Path, _executable: bool) -> io::Result<File> {
    File::create(path)
}

pub fn create_new(path: &Path, _executable: bool) -> io::Result<File> {
    File::create_new(path)
}

pub fn reset_mode(_path: &Path, _executable: bool) -> io::Result<()> {
    Ok(())
}

pub fn usual_permissions() -> Option<fs::Permissions> {
    None
}

pub fn can_execute(path: &Path) -> bool {
    path.is_file()
}

pub fn claim_folder(folder: &Path) -> io::Result<bool> {
    fs::create_dir_all(folder).map(|()| true)
}

pub fn is_linked(file: &File) -> bool {
    information(file).is_some_and(|found| found.nNumberOfLinks > 0)
}

pub fn is_named_pipe(path: &Path) -> bool {
    path.starts_with(r"\\.\pipe")
}

pub fn is_link_loop(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_CANT_RESOLVE_FILENAME as i32)
}

pub fn file_identity(path: &Path) -> Option<(u64, u64)> {
    let found = information(&open_to_ask(path)?)?;
    Some((found.dwVolumeSerialNumber.into(), joined(found.nFileIndexHigh, found.nFileIndexLow)))
}

/// Opens a file or a folder, without standing in the way of any other program.
fn open_to_ask(path: &Path) -> Option<File> {
    let mut options = File::options();
    options
        .access_mode(FILE_READ_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
        .ok()
}

fn information(file: &File) -> Option<BY_HANDLE_FILE_INFORMATION> {
    let mut found = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the pointer is to a live local.
    (unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) } != 0).then_some(found)
}

pub fn terminal_size(stream: impl std::os::windows::io::AsHandle) -> (usize, usize) {
    let mut screen = CONSOLE_SCREEN_BUFFER_INFO::default();
    // SAFETY: the handle is open, and the pointer is to a live local.
    if unsafe { GetConsoleScreenBufferInfo(stream.as_handle().as_raw_handle(), &mut screen) } == 0 {
        return (0, 0);
    }
    let window = screen.srWindow;
    ((window.Right - window.Left + 1) as usize, (window.Bottom - window.Top + 1) as usize)
}

/// Has the console obey escape sequences, as other terminals always do.
pub fn enable_colour() {
    for stream in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        let mut mode = 0;
        // SAFETY: the pointer is to a live local, and a handle that is no console's is refused.
        unsafe {
            if GetConsoleMode(stream, &mut mode) != 0 {
                SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            }
        }
    }
}
