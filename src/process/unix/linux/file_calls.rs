//! The many system calls that take a path, as a few operations.

use std::ffi::c_long;
use std::time::Duration;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW};

/// A path, as a call passes it.
#[derive(Clone, Copy)]
pub struct PathArgument {
    /// The descriptor that a relative path starts from.
    pub base: i32,
    /// Without one, the call is about `base` itself.
    pub address: Option<u64>,
    /// A symbolic link at its end is followed.
    pub follow: bool,
    /// An empty path, too, means `base` itself.
    pub may_be_empty: bool,
}

/// Fields that are addresses in the caller are named `to` and `from`. Each of the two times to set is
/// a number of seconds and, if its `unit` is smaller, a number of those.
#[derive(Clone, Copy)]
pub enum Operation {
    Open { flags: i32, mode: u32 },
    Stat { to: u64 },
    Statx { mask: u32, to: u64 },
    StatFileSystem { to: u64 },
    Access { mode: u32 },
    ReadLink { to: u64, size: i32 },
    ReadAttributes,
    ChangeFolder,
    Execute,
    MakeFolder { mode: u32 },
    MakeNode { mode: u32 },
    MakeSymlink { from: u64 },
    Remove { flags: i32 },
    Rename { new: PathArgument, flags: u32 },
    Link { new: PathArgument },
    Chmod { mode: u32 },
    Chown { user: u32, group: u32 },
    SetTimes { from: u64, unit: Duration },
    Truncate { length: u64 },
}

impl Operation {
    pub fn only_examines(self) -> bool {
        use Operation::*;
        matches!(self, Stat { .. } | Statx { .. } | StatFileSystem { .. } | Access { .. })
            || matches!(self, ReadLink { .. } | ReadAttributes)
    }
}

pub type FileCall = (PathArgument, Operation);

/// The calls that [`decode`] knows.
pub fn file_calls() -> impl Iterator<Item = c_long> {
    (0..libc::SYS_landlock_restrict_self).filter(|&number| decode(number, [0; 6]).is_some())
}

pub fn decode(number: c_long, args: [u64; 6]) -> Option<FileCall> {
    use Operation::*;
    let [_, b, c, d, e, _] = args;
    let path_from = |base, index: usize, follow| PathArgument {
        base,
        address: Some(args[index]),
        follow,
        may_be_empty: false,
    };
    let at = |first: usize, follow| path_from(args[first] as i32, first + 1, follow);
    let path = |index, follow| path_from(AT_FDCWD, index, follow);
    let descriptor = PathArgument { address: None, may_be_empty: true, ..at(0, true) };
    let with_flags = |flags: u64, follow| match flags as i32 & AT_EMPTY_PATH {
        0 => at(0, follow),
        _ if b == 0 => descriptor,
        _ => PathArgument { may_be_empty: true, ..at(0, follow) },
    };
    let flagged = |flags: u64| with_flags(flags, flags as i32 & AT_SYMLINK_NOFOLLOW == 0);
    let open = |mut path: PathArgument, flags: i32, mode: u64| {
        let exclusive = libc::O_CREAT | libc::O_EXCL;
        path.follow = flags & libc::O_NOFOLLOW == 0 && flags & exclusive != exclusive;
        (path, Open { flags, mode: mode as u32 })
    };
    let chown = |user: u64, group: u64| Chown { user: user as u32, group: group as u32 };
    let times = |from, nanoseconds| SetTimes { from, unit: Duration::from_nanos(nanoseconds) };

    Some(match number {
        libc::SYS_openat => open(at(0, true), c as i32, d),
        libc::SYS_newfstatat => (flagged(d), Stat { to: c }),
        libc::SYS_statx => (flagged(c), Statx { mask: d as u32, to: e }),
        libc::SYS_statfs => (path(0, true), StatFileSystem { to: b }),
        libc::SYS_faccessat => (at(0, true), Access { mode: c as u32 }),
        libc::SYS_faccessat2 => (flagged(d), Access { mode: c as u32 }),
        libc::SYS_readlinkat => (at(0, false), ReadLink { to: c, size: d as i32 }),
        libc::SYS_getxattr | libc::SYS_listxattr => (path(0, true), ReadAttributes),
        libc::SYS_lgetxattr | libc::SYS_llistxattr => (path(0, false), ReadAttributes),
        libc::SYS_chdir => (path(0, true), ChangeFolder),
        libc::SYS_execve => (path(0, true), Execute),
        libc::SYS_mkdirat => (at(0, false), MakeFolder { mode: c as u32 }),
        libc::SYS_mknodat => (at(0, false), MakeNode { mode: c as u32 }),
        libc::SYS_symlinkat => (at(1, false), MakeSymlink { from: args[0] }),
        libc::SYS_unlinkat => (at(0, false), Remove { flags: c as i32 & AT_REMOVEDIR }),
        #[cfg(not(target_arch = "riscv64"))]
        libc::SYS_renameat => (at(0, false), Rename { new: at(2, false), flags: 0 }),
        libc::SYS_renameat2 => (at(0, false), Rename { new: at(2, false), flags: e as u32 }),
        libc::SYS_linkat => {
            (with_flags(e, e as i32 & AT_SYMLINK_FOLLOW != 0), Link { new: at(2, false) })
        }
        libc::SYS_fchmod => (descriptor, Chmod { mode: b as u32 }),
        libc::SYS_fchmodat => (at(0, true), Chmod { mode: c as u32 }),
        libc::SYS_fchown => (descriptor, chown(b, c)),
        libc::SYS_fchownat => (flagged(e), chown(c, d)),
        libc::SYS_utimensat if b == 0 => (descriptor, times(c, 1)),
        libc::SYS_utimensat => (flagged(d), times(c, 1)),
        libc::SYS_truncate => (path(0, true), Truncate { length: b }),
        // Newer architectures have only the calls above.
        #[cfg(target_arch = "x86_64")]
        older => match older {
            libc::SYS_open => open(path(0, true), b as i32, c),
            libc::SYS_creat => {
                open(path(0, true), libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC, b)
            }
            libc::SYS_stat => (path(0, true), Stat { to: b }),
            libc::SYS_lstat => (path(0, false), Stat { to: b }),
            libc::SYS_access => (path(0, true), Access { mode: b as u32 }),
            libc::SYS_readlink => (path(0, false), ReadLink { to: b, size: c as i32 }),
            libc::SYS_mkdir => (path(0, false), MakeFolder { mode: b as u32 }),
            libc::SYS_mknod => (path(0, false), MakeNode { mode: b as u32 }),
            libc::SYS_symlink => (path(1, false), MakeSymlink { from: args[0] }),
            libc::SYS_unlink => (path(0, false), Remove { flags: 0 }),
            libc::SYS_rmdir => (path(0, false), Remove { flags: AT_REMOVEDIR }),
            libc::SYS_rename => (path(0, false), Rename { new: path(1, false), flags: 0 }),
            libc::SYS_link => (path(0, false), Link { new: path(1, false) }),
            libc::SYS_chmod => (path(0, true), Chmod { mode: b as u32 }),
            libc::SYS_chown => (path(0, true), chown(b, c)),
            libc::SYS_lchown => (path(0, false), chown(b, c)),
            libc::SYS_utime => (path(0, true), times(b, 1_000_000_000)),
            libc::SYS_utimes => (path(0, true), times(b, 1000)),
            libc::SYS_futimesat if b == 0 => (descriptor, times(c, 1000)),
            libc::SYS_futimesat => (at(0, true), times(c, 1000)),
            _ => return None,
        },
        #[cfg(not(target_arch = "x86_64"))]
        _ => return None,
    })
}
