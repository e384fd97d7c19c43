//! Finding a compiler or interpreter, and remembering it until it or the choice of it changes.

mod headers;
mod probe;

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

pub use self::headers::{SystemHeader, SystemHeaders};
use super::cache::Cache;
use super::detect::files::{file_name, tidy};
use super::language::{Family, SYSTEM_PATH};
use super::stamp::{Stamp, Watched};
use crate::base::hash::Digest;
use crate::error::{Error, Result};
use crate::platform;

/// Variables by which version managers choose a toolchain.
const SELECTING_VARIABLES: [&str; 11] = [
    "PATH",
    "HOME",
    "PYENV_",
    "RUSTUP_",
    "JAVA_HOME",
    "GOROOT",
    "ASDF_",
    "MISE_",
    "JENV_",
    "NODENV_",
    "VOLTA_",
];

/// Files, in the home folder or a manager's own, in which they keep that choice.
const SELECTING_FILES: [&str; 6] = [
    "version",
    "settings.toml",
    ".rustup/settings.toml",
    ".tool-versions",
    ".config/mise/config.toml",
    ".volta/tools/user/platform.json",
];

/// The parts of an installation that a toolchain needs. Its top folder is never shown whole,
/// because that may be a project's folder too, with the answers in it.
const INSTALLED: [&str; 9] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "pyvenv.cfg",
    "x86_64-conda-linux-gnu",
    "aarch64-conda-linux-gnu",
];

/// Compiler caches that pose as the compiler. They need a home folder and a server.
const COMPILER_WRAPPERS: [&str; 3] = ["ccache", "sccache", "distcc"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Toolchain {
    /// The real program, past any shim.
    pub path: PathBuf,
    pub version: String,
    /// What the sandbox must show for it to work.
    pub read: Vec<PathBuf>,
    /// Conda's wrapper scripts find their environment by a variable that names it.
    pub conda_prefix: Option<PathBuf>,
    pub c: CCompiler,
    /// Installations, in the usual layout, that it needs besides the one around `path`.
    prefixes: Vec<PathBuf>,
    /// Other files whose change makes it another toolchain.
    parts: Vec<PathBuf>,
    /// Folders from which its programs load modules as they run. Some may not exist.
    modules: Vec<PathBuf>,
    #[serde(skip)]
    state_of_modules: OnceLock<Digest>,
    /// A hash that changes whenever the toolchain does.
    pub identity: Digest,
}

/// What is known only of a compiler of C or C++.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CCompiler {
    pub links_statically: bool,
    /// Where it looks for headers. Some of these may not exist.
    pub header_folders: Vec<PathBuf>,
    /// The year of the latest C++ standard that it knows.
    pub newest_standard: u16,
    /// The gold linker makes static C++ programs that work. It takes half the time of the usual one.
    pub has_gold: bool,
}

impl Toolchain {
    /// The first of the `tools` that is installed. Without a `cache` it is taken as it is found,
    /// and not started.
    pub fn find(tools: &[String], family: Option<Family>, cache: Option<&Cache>) -> Result<Self> {
        let mut failure = None;
        for found in tools.iter().filter_map(|tool| on_path(tool)) {
            let Some(cache) = cache else {
                return Ok(Self::at(&found).completed());
            };
            match remembered(&found, family, cache) {
                Ok(toolchain) => return Ok(toolchain),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        let first = tools.first().map_or("", String::as_str);
        let expected = if platform::is_path(first) { "an executable file" } else { "on PATH" };
        Err(failure.unwrap_or_else(|| Error::new(format_args!("`{first}` is not {expected}"))))
    }

    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// With what follows from the answers of the tool.
    fn completed(mut self) -> Self {
        for prefix in installations(&self.path, self.prefixes.clone()) {
            let parts = INSTALLED.iter().map(|part| prefix.join(part));
            self.read.extend(parts.filter(|part| part.exists()));
        }
        if !self.path.parent().is_some_and(|bin| SYSTEM_PATH.iter().any(|path| bin == *path)) {
            self.read.push(self.path.clone());
        }
        self.modules.retain(|folder| folder.is_absolute());
        self.modules.sort();
        self.modules.dedup_by(|inner, outer| inner.starts_with(outer));
        self.parts.push(self.path.clone());
        let stamps: Vec<_> = self.parts.iter().map(Stamp::of).collect();
        self.identity = Digest::of(&(self.path.as_os_str(), &self.version, stamps));
        self.conda_prefix = probe::conda_prefix(&self.path);
        self
    }

    /// The first number in its version.
    pub fn release(&self) -> u32 {
        self.numbers().next().unwrap_or(0)
    }

    pub fn is_before(&self, release: [u32; 2]) -> bool {
        self.numbers().chain([0]).take(2).lt(release)
    }

    fn numbers(&self) -> impl Iterator<Item = u32> {
        self.version.split([' ', '.', '-']).filter_map(|part| part.parse().ok())
    }

    /// A hash by which an edit to any installed module is noticed. Which of them a program imports
    /// is known only once it has run. Looking takes a while, so it waits until it is asked for.
    pub fn state_of_modules(&self) -> Digest {
        let walk = |folder: &PathBuf| {
            // Whoever imports a module may write its compiled form there, which changes nothing.
            let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
            entries.filter_entry(|entry| entry.file_name() != "__pycache__").flatten()
        };
        let describe = |entry: walkdir::DirEntry| {
            let stamp = entry.file_type().is_file().then(|| Stamp::of(entry.path()));
            (entry.into_path().into_os_string(), stamp)
        };
        let entries = self.modules.iter().flat_map(walk).map(describe);
        *self.state_of_modules.get_or_init(|| Digest::of(&Vec::from_iter(entries)))
    }
}

fn on_path(tool: &str) -> Option<PathBuf> {
    let is_wrapper = |path: &PathBuf| {
        // These start a shell in WSL, which knows the files by other paths.
        ["System32/bash.exe", "system32/bash.exe", "WindowsApps/bash.exe"]
            .iter()
            .any(|stub| path.ends_with(stub))
            || path
                .read_link()
                .is_ok_and(|target| COMPILER_WRAPPERS.contains(&file_name(&target).as_str()))
    };
    // A relative entry of PATH would find a program in whichever submission is the current folder.
    let folders = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths(env::split_paths(&folders).filter(|path| path.is_absolute()));
    let here =
        if platform::is_path(tool) { env::current_dir().unwrap_or_default() } else { "/".into() };
    let found =
        which::which_in_all(tool, folders.ok(), here).ok()?.find(|path| !is_wrapper(path))?;
    // A sandbox does not show the folders that a `..` passes through.
    Some(tidy(&found)).filter(|tidied| tidied.exists()).or(Some(found))
}

fn remembered(found: &Path, family: Option<Family>, cache: &Cache) -> Result<Toolchain> {
    let mut selection: Vec<(OsString, OsString)> = platform::environment()
        .filter(|(name, _)| {
            SELECTING_VARIABLES
                .iter()
                .any(|known| name.as_encoded_bytes().starts_with(known.as_bytes()))
        })
        .collect();
    let local = local_python(found).map(|version| ("PYENV_VERSION".into(), version.into()));
    selection.extend(local.clone());
    selection.sort();
    let key = Digest::of(&(
        env!("CARGO_PKG_VERSION"),
        "tool",
        found.as_os_str(),
        family.map(|family| family as u8),
        &selection,
    ));
    if let Some((toolchain, watched)) = cache.recall::<(Toolchain, Watched)>(key)
        && watched.is_unchanged()
    {
        return Ok(toolchain);
    }
    let toolchain = probe::ask(found, family, local)?.completed();
    let mut watched = toolchain.parts.clone();
    if toolchain.path != found {
        let managers = [found.ancestors().nth(2).map(<_>::into), env::var_os("RUSTUP_HOME")];
        let folders = managers.into_iter().flatten().map(PathBuf::from).chain(env::home_dir());
        watched.extend(folders.flat_map(|folder| SELECTING_FILES.map(|file| folder.join(file))));
        watched.push(found.to_owned());
    }
    let watched = Watched(watched.iter().map(|path| (path.into(), Stamp::of(path))).collect());
    let note = (toolchain, watched);
    cache.note(key, &note);
    Ok(note.0)
}

/// The version that `pyenv local` chose for the current folder. Tools are asked from `/`, since
/// the current folder may be a submission; so this is read here, and only as a plain name.
fn local_python(found: &Path) -> Option<String> {
    if !found.parent()?.ends_with("shims") || env::var_os("PYENV_VERSION").is_some() {
        return None;
    }
    let here = env::current_dir().ok()?;
    let text =
        here.ancestors().find_map(|at| fs::read_to_string(at.join(".python-version")).ok())?;
    let plain = |name: &&str| name.starts_with(char::is_alphanumeric) && !name.contains(['/', ':']);
    Some(text.split_whitespace().filter(plain).collect::<Vec<_>>().join(":"))
}

/// The folders that hold a `bin` on the way from `path` to the real file, and any conda
/// environment around it. The system's and the user's general ones are left out.
fn installations(path: &Path, mut prefixes: Vec<PathBuf>) -> Vec<PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    for hop in std::iter::successors(Some(path.to_owned()), next).take(16) {
        let bin = hop.parent().and_then(|bin| bin.canonicalize().ok()).unwrap_or_default();
        prefixes.extend(bin.parent().filter(|_| bin.ends_with("bin")).map(Path::to_owned));
        prefixes.extend(probe::conda_prefix(&bin));
    }
    let home = env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let general = ["/".into(), "/usr".into(), "/usr/local".into(), home.join(".local"), home];
    prefixes.retain(|prefix| !general.contains(prefix));
    prefixes.sort();
    prefixes.dedup();
    prefixes
}
