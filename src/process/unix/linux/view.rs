//! Which files a sandboxed program sees. Both sandboxes enforce this one answer.
//!
//! Nothing is visible unless a rule shows it, and the rule with the longest path decides. So a
//! toolchain inside the hidden home folder is visible, and answers inside a toolchain are not.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::ops::Bound;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::process::{getegid, geteuid};

use crate::process::unix::wire::Setup;

/// Not the whole of `/usr`, since container images keep projects in `/usr/src`.
const SYSTEM: &[&str] = &[
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/include",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/libexec",
    "/usr/local/include",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/ssl/openssl.cnf",
];
/// The entries of `/etc` that start with one of these belong to a language's runtime.
const RUNTIME_SETTINGS: &[&str] = &["java", "python", "pypy", "ld-musl"];
pub const DEVICES: &[&str] =
    &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// These lead to the scratch folder.
pub const SCRATCH_LINKS: [&str; 2] = ["/tmp", "/dev/shm"];
pub const DESCRIPTOR_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];
pub const ACCOUNT_FILES: [&str; 2] = ["/etc/passwd", "/etc/group"];

/// What a program finds in one of the [`ACCOUNT_FILES`]: itself, and none of the machine's users.
pub fn account_file(path: &Path) -> Option<String> {
    let index = ACCOUNT_FILES.iter().position(|file| path == Path::new(file))?;
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    Some(match index {
        0 => format!("sandbox:x:{user}:{group}:sandbox:/tmp:/bin/sh\n"),
        _ => format!("sandbox:x:{group}:\n"),
    })
}

/// What a program sees at one real path.
#[derive(Debug, PartialEq, Eq)]
pub enum Sight<'a> {
    Shown,
    Link(&'a Path),
    /// A folder that holds nothing but the way to something shown.
    Passage,
    Hidden,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Rule {
    Show,
    Hide,
    /// A symbolic link on the way to something shown, with its target.
    Link(PathBuf),
}

/// Rules by real path. A folder sorts just before all that it holds.
#[derive(Clone)]
pub struct View {
    rules: BTreeMap<PathBuf, Rule>,
    secret: Vec<PathBuf>,
}

impl View {
    /// The system, less the secret and private paths inside it.
    pub fn system(setup: &Setup) -> Self {
        let secret: Vec<_> = setup.secret.iter().flat_map(fs::canonicalize).collect();
        let hidden = setup.private.iter().flat_map(fs::canonicalize).chain(secret.clone());
        let mut view = Self { rules: hidden.map(|path| (path, Rule::Hide)).collect(), secret };
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten().filter(|entry| {
            RUNTIME_SETTINGS
                .iter()
                .any(|name| entry.file_name().as_bytes().starts_with(name.as_bytes()))
        });
        for path in SYSTEM.iter().map(PathBuf::from).chain(settings.map(|entry| entry.path())) {
            if let Some(real) = view.follow(PathBuf::new(), &path, &mut 0) {
                view.rules.insert(real, Rule::Show);
            }
        }
        view
    }

    /// This view with the `read` paths added. Naming a secret folder does not reveal it, but a
    /// secret file may be named: the reference is a secret from everyone but itself.
    pub fn with(&self, read: &[OsString]) -> Self {
        let mut view = self.clone();
        for path in read {
            let real = view.follow(PathBuf::new(), path.as_ref(), &mut 0);
            if let Some(real) = real.filter(|real| !(view.secret.contains(real) && real.is_dir())) {
                view.rules.insert(real, Rule::Show);
            }
        }
        view
    }

    /// The rules that change what the rules above them say, parents first.
    pub fn changes(&self) -> impl Iterator<Item = (&Path, &Rule)> {
        let rules = self.rules.iter().map(|(path, rule)| (path.as_path(), rule));
        rules.filter(|(path, rule)| {
            let above = path.ancestors().skip(1).find_map(|parent| self.rules.get(parent));
            (above == Some(&Rule::Show)) == (**rule == Rule::Hide)
        })
    }

    pub fn hides(&self, path: &Path) -> bool {
        self.rules.get(path) == Some(&Rule::Hide)
    }

    pub fn hides_something_in(&self, folder: &Path) -> bool {
        self.rules_in(folder).any(|rule| *rule == Rule::Hide)
    }

    pub fn sight(&self, path: &Path) -> Sight<'_> {
        match path.ancestors().find_map(|above| self.rules.get(above)) {
            Some(Rule::Show) => Sight::Shown,
            Some(Rule::Link(target)) => Sight::Link(target),
            _ if self.rules_in(path).any(|rule| *rule != Rule::Hide) => Sight::Passage,
            _ => Sight::Hidden,
        }
    }

    fn rules_in(&self, folder: &Path) -> impl Iterator<Item = &Rule> {
        let after = self.rules.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.take_while(move |(path, _)| path.starts_with(folder)).map(|(_, rule)| rule)
    }

    /// The real path of `path`, if it exists. Records the links on the way to it.
    fn follow(&mut self, mut real: PathBuf, path: &Path, links: &mut u32) -> Option<PathBuf> {
        for step in path.components() {
            if step == Component::ParentDir {
                real.pop();
                continue;
            }
            let next = real.join(step);
            real = match fs::read_link(&next) {
                Ok(target) if *links < 40 => {
                    *links += 1;
                    self.rules.insert(next, Rule::Link(target.clone()));
                    self.follow(real, &target, links)?
                }
                Err(error) if error.raw_os_error() == Some(libc::EINVAL) => next,
                _ => return None,
            };
        }
        Some(real)
    }
}

#[cfg(test)]
impl View {
    pub fn of(rules: &[(&str, Rule)]) -> Self {
        let rules = rules.iter().map(|(path, rule)| (path.into(), rule.clone()));
        Self { rules: rules.collect(), secret: Vec::new() }
    }
}
