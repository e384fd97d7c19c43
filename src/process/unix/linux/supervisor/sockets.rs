//! Unix sockets among the processes of one run.
//!
//! Neither a read-only mount nor Landlock keeps a program from connecting to a socket that it can
//! name. So the supervisor connects a new socket to what it has checked, and puts that in the
//! place of the caller's. Under Landlock it binds them too, each to a file in a private folder:
//! the program's name for it is a hard link or, if abstract, only an entry in [`BoundSockets`].

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, Mode, OFlags, ResolveFlags, StatVfsMountFlags};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::getpid;

use super::RunState;
use super::call::{Answer, Answered, Call, DONE};
use super::paths::{FileSystem, Found, link_target, own_path};
use crate::process::unix::linux::procfs::field;

/// The names that one run may bind under Landlock.
const MAX_NAMES: usize = 1000;
/// The connections that may wait to be accepted. Each holds a buffer that no descriptor shows.
const MAX_WAITING: usize = 128;
const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

/// The sockets that a run has bound under Landlock, and its connections.
#[derive(Default)]
pub struct BoundSockets {
    folder: Option<OwnedFd>,
    /// Files in that folder, by their abstract names and by what `getsockname` calls them.
    files: HashMap<Vec<u8>, String>,
    count: usize,
    /// The most connections that can be waiting to be accepted.
    waiting: usize,
}

/// The caller's socket, and the name that it passed. An abstract name starts with a zero.
struct Socket {
    flags: OFlags,
    name: Vec<u8>,
}

pub fn bind(call: &Call, files: &FileSystem, run: &mut RunState) -> Answered {
    let asked = Socket::of(call)?;
    if run.sockets.count == MAX_NAMES {
        return run.refuse(format!("to name more than {MAX_NAMES} Unix sockets"), Errno::NOBUFS);
    }
    let names = &mut run.sockets;
    let folder = match &mut names.folder {
        Some(folder) => folder,
        none => {
            // Beside the scratch folder, and so out of the program's reach.
            let private = files.scratch.with_file_name("sockets");
            let _ = std::fs::remove_dir_all(&private);
            fs::mkdir(&private, Mode::RWXU)?;
            none.insert(fs::open(&private, HANDLE, Mode::empty())?)
        }
    };
    names.count += 1;
    let file = format!("{}.{}", names.count, getpid());
    let (socket, address) = (new_socket()?, own_path(folder).join(&file));
    net::bind(&socket, &SocketAddrUnix::new(&address)?)?;
    if let Some(path) = asked.path() {
        let Found::Own(relative) = files.resolve(call.thread, libc::AT_FDCWD, path, false)?.found
        else {
            return Err(Errno::ROFS);
        };
        let (parent, name) = files.entry(&relative)?;
        let taken = |errno| if errno == Errno::EXIST { Errno::ADDRINUSE } else { errno };
        fs::linkat(&*folder, &file, parent, name, AtFlags::empty()).map_err(taken)?;
    } else {
        names.files.insert(asked.name.clone(), file.clone());
    }
    names.files.insert(address.as_os_str().as_bytes().into(), file);
    asked.replace_by(call, &socket)
}

pub fn connect(call: &Call, files: Option<&FileSystem>, run: &mut RunState) -> Answered {
    let asked = Socket::of(call)?;
    let BoundSockets { folder, files: named, .. } = &run.sockets;
    let file = match (folder.as_ref().zip(named.get(&asked.name)), asked.path(), files) {
        (Some((folder, file)), ..) => Some(fs::openat(folder, file, HANDLE, Mode::empty())?),
        (None, Some(path), Some(files)) => {
            match files.resolve(call.thread, libc::AT_FDCWD, path, true)?.found {
                Found::Own(relative) => Some(files.handle(&relative)?),
                Found::Missing => return Err(Errno::NOENT),
                _ => return Err(Errno::ACCESS),
            }
        }
        (None, Some(path), None) => Some(in_namespaces(call, path)?),
        (None, None, Some(_)) => return Err(Errno::CONNREFUSED),
        // Abstract names belong to the network namespace, which is the launcher's own.
        (None, None, None) => None,
    };
    let address = match &file {
        Some(file) => SocketAddrUnix::new(own_path(file))?,
        None => SocketAddrUnix::new_abstract_name(asked.name.get(1..).ok_or(Errno::INVAL)?)?,
    };
    let socket = new_socket()?;
    if run.sockets.waiting >= MAX_WAITING {
        run.sockets.waiting = waiting_connections(files.is_some());
    }
    let has_room = run.sockets.waiting < MAX_WAITING;
    match if has_room { net::connect(&socket, &address) } else { Err(Errno::AGAIN) } {
        Err(Errno::AGAIN) if !asked.flags.contains(OFlags::NONBLOCK) => Ok(Answer::Later),
        Err(errno) => Err(errno),
        Ok(()) => {
            run.sockets.waiting += 1;
            asked.replace_by(call, &socket)
        }
    }
}

/// The kernel lists such a connection with no inode, under its listener's name. Under Landlock the
/// list is the whole machine's, and the run's names are those that end in the launcher's id.
fn waiting_connections(is_landlock: bool) -> usize {
    let own = if is_landlock { format!(".{}", getpid()) } else { String::new() };
    let list = std::fs::read("/proc/self/net/unix").unwrap_or_default();
    let is_waiting =
        |line: &&str| line.ends_with(&own) && line.split_whitespace().nth(6) == Some("0");
    String::from_utf8_lossy(&list).lines().filter(is_waiting).count()
}

/// Under namespaces, a file is the program's own if its mount can be written.
fn in_namespaces(call: &Call, path: &Path) -> Result<OwnedFd, Errno> {
    let root = link_target(&call.proc("root")).ok_or(Errno::ACCESS)?;
    let folder = link_target(&call.proc("cwd")).ok_or(Errno::ACCESS)?;
    let path = folder.strip_prefix(&root).map_err(|_| Errno::ACCESS)?.join(path);
    let root = fs::open(root, HANDLE, Mode::empty())?;
    let inside = ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS;
    let file = fs::openat2(root, path, HANDLE, Mode::empty(), inside)?;
    let is_shown = fs::fstatvfs(&file)?.f_flag.contains(StatVfsMountFlags::RDONLY);
    if is_shown { Err(Errno::ACCESS) } else { Ok(file) }
}

fn new_socket() -> Result<OwnedFd, Errno> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)
}

impl Socket {
    fn of(call: &Call) -> Result<Self, Errno> {
        let mut address = [0; size_of::<libc::sockaddr_un>()];
        let address = address.get_mut(..call.int(2) as usize).ok_or(Errno::INVAL)?;
        call.read(call.args[1], address)?;
        let family = (libc::AF_UNIX as u16).to_ne_bytes();
        let mut name = address.strip_prefix(&family).ok_or(Errno::INVAL)?.to_vec();
        if let Some(end @ 1..) = memchr::memchr(0, &name) {
            name.truncate(end);
        }
        let about = std::fs::read(call.proc(format_args!("fdinfo/{}", call.int(0))));
        let flags = field(&about.map_err(|_| Errno::BADF)?, "flags:", 8).ok_or(Errno::BADF)?;
        Ok(Self { flags: OFlags::from_bits_retain(flags as u32), name })
    }

    fn path(&self) -> Option<&Path> {
        let is_path = matches!(self.name[..], [1..=u8::MAX, ..]);
        is_path.then(|| OsStr::from_bytes(&self.name).as_ref())
    }

    fn replace_by(&self, call: &Call, socket: &OwnedFd) -> Answered {
        fs::fcntl_setfl(socket, self.flags & OFlags::NONBLOCK)?;
        call.replace(call.int(0), socket, self.flags.contains(OFlags::CLOEXEC)).and(DONE)
    }
}
