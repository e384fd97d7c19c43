//! What a path means to a program under Landlock: what it would mean under namespaces.
//!
//! The answer is advice, since the program can change its links meanwhile. What keeps the
//! supervisor from hidden files is that it opens nothing but through [`FileSystem::open`] and
//! [`FileSystem::look_up`], which check for themselves.

use std::ffi::{OsStr, OsString};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2, readlinkat};
use rustix::io::Errno;

use super::call::Call;
use crate::process::unix::linux::file_calls::PathArgument;
use crate::process::unix::linux::procfs::process_of;
use crate::process::unix::linux::tree::is_descendant;
use crate::process::unix::linux::view::{
    DESCRIPTOR_LINKS, DEVICES, SCRATCH_LINKS, Sight, View, account_file,
};

const MAX_LINKS: u32 = 40;

/// What a process may read about itself. The rest would show the machine's connections and mounts.
const PROCESS_FILES: [&str; 15] = [
    "auxv",
    "cmdline",
    "comm",
    "environ",
    "fd",
    "io",
    "limits",
    "maps",
    "schedstat",
    "smaps",
    "smaps_rollup",
    "stat",
    "statm",
    "status",
    "task",
];

pub struct FileSystem {
    pub view: Arc<View>,
    /// The real path of the scratch folder.
    pub scratch: PathBuf,
    pub scratch_handle: OwnedFd,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Found {
    /// In the scratch folder, at this relative path.
    Own(PathBuf),
    Shown(PathBuf),
    /// A folder on the way to something shown, which Landlock cannot let the program list.
    Passage(PathBuf),
    /// A file in `/proc` about this process of the run.
    Process(i32, PathBuf),
    /// The link in `/proc` to a file that a process of the run has open.
    Descriptor(PathBuf),
    /// The same for a descriptor that the call names by its number.
    Base(PathBuf),
    /// A file that is made up, with its content.
    Account(String),
    Missing,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Resolved {
    pub found: Found,
    /// The path leads through `/tmp` or `/dev/shm`, so the kernel would take it elsewhere.
    pub redirected: bool,
    /// What the path asks of its last step: `NOFOLLOW`, `DIRECTORY` or nothing.
    pub last_step: OFlags,
}

impl FileSystem {
    /// Opens a path below the scratch folder, and follows no link.
    pub fn open(&self, relative: &Path, flags: OFlags, mode: Mode) -> Result<OwnedFd, Errno> {
        let beneath = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
        let path = Path::new(".").join(relative);
        let flags = flags | OFlags::CLOEXEC | OFlags::NOFOLLOW;
        openat2(&self.scratch_handle, path, flags, mode, beneath)
    }

    pub fn handle(&self, relative: &Path) -> Result<OwnedFd, Errno> {
        self.open(relative, OFlags::PATH, Mode::empty())
    }

    /// The folder that holds a path below the scratch folder, and its name there.
    pub fn entry<'a>(&self, relative: &'a Path) -> Result<(OwnedFd, &'a OsStr), Errno> {
        let folder = self.handle(relative.parent().unwrap_or(relative))?;
        Ok((folder, relative.file_name().unwrap_or(".".as_ref())))
    }

    /// A handle on what was found, unless a link inside what is shown leads on to something hidden.
    pub fn look_up(&self, found: &Found, last_step: OFlags) -> Result<OwnedFd, Errno> {
        let flags = OFlags::PATH | OFlags::CLOEXEC | last_step;
        let open = |path, resolve| openat2(CWD, path, flags, Mode::empty(), resolve);
        match found {
            Found::Own(relative) => self.open(relative, flags, Mode::empty()),
            Found::Base(link) => open(link, ResolveFlags::empty()).or(Err(Errno::BADF)),
            Found::Descriptor(path) | Found::Process(_, path) => open(path, ResolveFlags::empty()),
            Found::Shown(path) | Found::Passage(path) => {
                match open(path, ResolveFlags::NO_SYMLINKS) {
                    Err(Errno::LOOP) => {
                        let file = open(path, ResolveFlags::NO_MAGICLINKS)?;
                        match self.classify(&real_path(&file), 0).0 {
                            Found::Shown(_) | Found::Passage(_) => Ok(file),
                            _ => Err(Errno::NOENT),
                        }
                    }
                    opened => opened,
                }
            }
            Found::Account(_) => Err(Errno::ROFS),
            Found::Missing => Err(Errno::NOENT),
        }
    }

    pub fn resolve_argument(&self, call: &Call, argument: PathArgument) -> Result<Resolved, Errno> {
        let path = argument.address.map(|address| call.read_path(address)).transpose()?;
        let path = path.unwrap_or_default();
        if path.as_os_str().is_empty() && !argument.may_be_empty {
            return Err(Errno::NOENT);
        }
        self.resolve(call.thread, argument.base, &path, argument.follow)
    }

    /// Resolves `path` for `thread`. A relative one starts at its descriptor `base`.
    pub fn resolve(
        &self,
        thread: i32,
        base: i32,
        path: &Path,
        follow: bool,
    ) -> Result<Resolved, Errno> {
        let mut current = PathBuf::from("/");
        if !path.has_root() {
            let link = match base {
                libc::AT_FDCWD => format!("/proc/{thread}/cwd"),
                fd => format!("/proc/{thread}/fd/{fd}"),
            };
            // The program has only descriptors that Landlock allowed, but may be in any folder.
            if path.as_os_str().is_empty() && base != libc::AT_FDCWD {
                let found = Found::Base(link.into());
                return Ok(Resolved { found, redirected: false, last_step: OFlags::empty() });
            }
            current = link_target(link.as_ref()).ok_or(Errno::BADF)?;
        }
        let bytes = path.as_os_str().as_bytes();
        let last_step = if bytes.ends_with(b"/") || bytes.ends_with(b"/.") {
            OFlags::DIRECTORY
        } else if follow {
            OFlags::empty()
        } else {
            OFlags::NOFOLLOW
        };
        let mut steps: Vec<OsString> = path.iter().rev().map(Into::into).collect();
        let (mut redirected, mut links) = (false, 0);
        while let Some(step) = steps.pop() {
            match step.as_bytes() {
                b"." => continue,
                b".." => {
                    if let (Found::Own(relative), _) = self.classify(&current, thread) {
                        self.open(&relative, OFlags::PATH | OFlags::DIRECTORY, Mode::empty())?;
                    }
                    current.pop();
                    continue;
                }
                _ => current.push(step),
            }
            if steps.is_empty() && last_step == OFlags::NOFOLLOW {
                break;
            }
            let target = match self.classify(&current, thread) {
                (Found::Own(relative), through_tmp) => {
                    redirected |= through_tmp && !relative.as_os_str().is_empty();
                    self.own_link(&relative)
                }
                (Found::Descriptor(link), _) if !steps.is_empty() || link.ends_with("cwd") => {
                    link_target(&link)
                }
                (Found::Shown(_) | Found::Passage(_), _) => {
                    self.shown_link(&current, thread, steps.iter().any(|step| step == ".."))
                }
                (Found::Missing, _) => break,
                _ => None,
            };
            if let Some(target) = target {
                links += 1;
                if links > MAX_LINKS {
                    return Err(Errno::LOOP);
                }
                current.pop();
                steps.extend(target.iter().rev().map(Into::into));
            }
        }
        let (found, through_tmp) = self.classify(&current, thread);
        Ok(Resolved { found, redirected: redirected || through_tmp, last_step })
    }

    /// What a path with no link in it is, and whether it lies in `/tmp` or `/dev/shm`.
    fn classify(&self, path: &Path, thread: i32) -> (Found, bool) {
        let direct = |found| (found, false);
        if let Ok(relative) = path.strip_prefix(&self.scratch) {
            return direct(Found::Own(relative.into()));
        }
        if let Ok(relative) = path.strip_prefix("/proc") {
            return direct(in_proc(path, relative, thread));
        }
        let sight = self.view.sight(path);
        if matches!(sight, Sight::Shown | Sight::Link(_)) {
            return direct(Found::Shown(path.into()));
        }
        for folder in SCRATCH_LINKS {
            if let Ok(relative) = path.strip_prefix(folder)
                && !relative
                    .iter()
                    .next()
                    .is_some_and(|top| self.leads_on(&Path::new(folder).join(top)))
            {
                return (Found::Own(relative.into()), true);
            }
        }
        let mut devices = DEVICES.iter().copied().chain(DESCRIPTOR_LINKS.map(|(link, _)| link));
        if devices.clone().any(|device| path == Path::new(device)) {
            return direct(Found::Shown(path.into()));
        }
        if self.leads_on(path) || devices.any(|device| Path::new(device).starts_with(path)) {
            return direct(Found::Passage(path.into()));
        }
        direct(account_file(path).map_or(Found::Missing, Found::Account))
    }

    /// Whether a path is on the way to the scratch folder or to something shown.
    fn leads_on(&self, path: &Path) -> bool {
        self.scratch.starts_with(path) || self.view.sight(path) != Sight::Hidden
    }

    fn own_link(&self, relative: &Path) -> Option<PathBuf> {
        let target = readlinkat(self.handle(relative).ok()?, "", Vec::new()).ok()?;
        Some(OsString::from_vec(target.into_bytes()).into())
    }

    /// Links inside what is shown are left to the kernel, unless a later `..` depends on them.
    pub fn shown_link(&self, path: &Path, thread: i32, goes_up: bool) -> Option<PathBuf> {
        match path.as_os_str().as_bytes() {
            b"/proc/self" => return Some(process_of(thread)?.to_string().into()),
            b"/proc/thread-self" => {
                return Some(format!("{}/task/{thread}", process_of(thread)?).into());
            }
            _ => {}
        }
        if let Some((_, target)) = DESCRIPTOR_LINKS.iter().find(|(link, _)| path == Path::new(link))
        {
            return Some(target.into());
        }
        match self.view.sight(path) {
            Sight::Link(target) => Some(target.into()),
            Sight::Shown if goes_up => link_target(path),
            _ => None,
        }
    }
}

fn in_proc(path: &Path, relative: &Path, thread: i32) -> Found {
    let steps: Vec<_> = relative.iter().map(|step| step.to_str().unwrap_or("?")).collect();
    let (pid, below) = match steps[..] {
        [] => return Found::Passage(path.into()),
        ["self" | "thread-self"] => return Found::Shown(path.into()),
        [pid, "task", _, ref below @ ..] | [pid, ref below @ ..] => (pid, below),
    };
    let Some(pid) = pid.parse().ok().filter(|&pid| pid == thread || is_descendant(pid)) else {
        return Found::Missing;
    };
    match below {
        ["fd", _] | ["cwd" | "exe" | "root"] => Found::Descriptor(path.into()),
        [] => Found::Process(pid, path.into()),
        [name] if PROCESS_FILES.contains(name) => Found::Process(pid, path.into()),
        _ => Found::Missing,
    }
}

/// The path by which the launcher reaches a file that it has open.
pub fn own_path(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// Where that file lies, by a path with no link in it.
pub fn real_path(file: &OwnedFd) -> PathBuf {
    link_target(&own_path(file)).unwrap_or_default()
}

pub fn link_target(link: &Path) -> Option<PathBuf> {
    std::fs::read_link(link).ok()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::base::temp::TempFolder;
    use crate::process::unix::linux::view::Rule;

    fn file_system(scratch: &Path) -> FileSystem {
        let view = View::of(&[
            ("/opt/tool", Rule::Show),
            ("/opt/tool/answers", Rule::Hide),
            ("/opt/current", Rule::Link("tool".into())),
            ("/tmp/cache/program", Rule::Show),
        ]);
        let scratch_handle = std::fs::File::open(scratch).unwrap().into();
        FileSystem { view: Arc::new(view), scratch: scratch.into(), scratch_handle }
    }

    #[test]
    fn a_path_means_what_it_would_under_namespaces() {
        let folder = TempFolder::new().unwrap();
        let (files, scratch) = (file_system(folder.path()), folder.path().display());
        for (link, target) in
            [("near", "/tmp/file"), ("out", "/opt/tool/answers/1"), ("loop", "loop")]
        {
            symlink(target, folder.path().join(link)).unwrap();
        }
        let thread = rustix::thread::gettid().as_raw_pid();
        let resolve = |path: &str| files.resolve(thread, libc::AT_FDCWD, path.as_ref(), true);
        let own = |path: &str| Found::Own(path.into());
        let shown = |path: &str| Found::Shown(path.into());
        std::fs::create_dir_all(folder.path().join("a/b")).unwrap();
        for (path, found, redirected) in [
            (&*format!("{scratch}/a/./b/../c"), own("a/c"), false),
            (&format!("{scratch}/near"), own("file"), true),
            (&format!("{scratch}/out"), Found::Missing, false),
            ("/dev/shm/sem.a", own("sem.a"), true),
            ("/tmp", own(""), true),
            ("/tmp/../opt/current/bin", shown("/opt/tool/bin"), false),
            ("/tmp/cache/program/main.py", shown("/tmp/cache/program/main.py"), false),
            ("/tmp/cache/other", Found::Missing, false),
            ("/opt", Found::Passage("/opt".into()), false),
            ("/opt/current/answers/1", Found::Missing, false),
            ("/proc/1/cmdline", Found::Missing, false),
            (&format!("/proc/{thread}/net/tcp"), Found::Missing, false),
        ] {
            let expected = Resolved { found, redirected, last_step: OFlags::empty() };
            assert_eq!(resolve(path), Ok(expected), "{path}");
        }
        assert_eq!(resolve("/tmp/loop"), Err(Errno::LOOP));
    }

    #[test]
    fn nothing_outside_the_scratch_folder_is_opened_whatever_was_resolved() {
        let folder = TempFolder::new().unwrap();
        let scratch = folder.path().join("work");
        std::fs::create_dir(&scratch).unwrap();
        std::fs::write(folder.path().join("answer"), "").unwrap();
        symlink("..", scratch.join("up")).unwrap();
        symlink("../answer", scratch.join("link")).unwrap();
        let files = file_system(&scratch);
        for path in
            ["../answer".into(), "up/answer".into(), "link".into(), folder.path().join("answer")]
        {
            assert!(files.open(&path, OFlags::RDONLY, Mode::empty()).is_err(), "{path:?}");
        }
        assert!(files.open("".as_ref(), OFlags::RDONLY, Mode::empty()).is_ok());
    }
}
