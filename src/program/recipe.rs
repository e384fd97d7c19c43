//! A plan with its toolchains and flags: everything that decides what a build gives.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::digest::{digest, hex};
use super::plan::Plan;
use super::template::{OUTPUT, Values};
use super::toolchain::{SYSTEM_PATH, Toolchain};
use crate::error::{Context, Result};
use crate::process::{Command, Place};
use crate::units::Bytes;

const FIXED_ENV: [(&str, &str); 3] = [("LANG", "C.UTF-8"), ("TZ", "UTC"), ("ONLINE_JUDGE", "1")];

/// Leak checking needs `ptrace`, which the sandbox refuses, and a leak is no fault in a solution.
const SANITIZER_ENV: [(&str, &str); 2] = [
    ("ASAN_OPTIONS", "detect_leaks=0:quarantine_size_mb=16:print_legend=0"),
    ("UBSAN_OPTIONS", "print_stacktrace=1"),
];

/// What a program was made from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    pub language: String,
    /// The toolchain's version. Empty for an executable.
    pub toolchain: String,
    pub flags: Vec<String>,
    pub source_hash: String,
    /// A hash of all that the program's behaviour depends on, its allowances included.
    pub fingerprint: String,
}

#[derive(Debug, Clone)]
pub struct Recipe {
    pub plan: Plan,
    /// The language's own toolchain first, then those that its commands also name.
    pub toolchains: Vec<Arc<Toolchain>>,
    pub flags: Vec<String>,
    pub output: &'static str,
    /// Paths that the user added to the sandbox.
    pub read: Vec<PathBuf>,
    /// A hash of what else the compiler could see.
    pub seen_by_build: String,
    /// Likewise for the program.
    pub seen_by_run: String,
}

impl Recipe {
    pub fn new(plan: Plan, toolchains: Vec<Arc<Toolchain>>, read: Vec<PathBuf>) -> Self {
        let flags = plan.language.flags.clone();
        let (seen_by_build, seen_by_run) = <_>::default();
        Self { plan, toolchains, flags, output: OUTPUT, read, seen_by_build, seen_by_run }
    }

    pub fn is_sanitized(&self) -> bool {
        self.flags.iter().any(|flag| flag.starts_with("-fsanitize"))
    }

    /// The name of the build in the cache.
    pub fn key(&self) -> String {
        self.key_for(&source_hash(&self.plan).unwrap_or_default())
    }

    fn key_for(&self, source_hash: &str) -> String {
        let Plan { language, entry, class, sources, .. } = &self.plan;
        let toolchains: Vec<_> = self.toolchains.iter().map(|tool| &tool.identity).collect();
        digest(&(
            env!("CARGO_PKG_VERSION"),
            (source_hash, entry, class, sources),
            (&language.build, &language.env, &self.flags, self.output),
            (toolchains, &self.seen_by_build),
        ))
    }

    pub fn provenance(&self) -> Result<Provenance> {
        let language = &self.plan.language;
        let source_hash = source_hash(&self.plan)?;
        let running = (&language.run, language.allowance.describe(), &language.out_of_memory);
        // Neither the name nor the place of an executable is part of what it does.
        let build =
            self.plan.in_place.as_ref().map_or(self.key_for(&source_hash), |_| source_hash.clone());
        Ok(Provenance {
            language: language.name.clone(),
            toolchain: self.toolchains[0].version.clone(),
            flags: self.flags.clone(),
            fingerprint: digest(&(build, running, &self.seen_by_run)),
            source_hash,
        })
    }

    /// The command that `template` describes, for the program's files in `dir`.
    pub fn command(&self, template: &[String], dir: &Path, memory: Bytes) -> Command {
        let Plan { language, entry, class, sources, c_sources, .. } = &self.plan;
        let (tool, flags, output) = (&self.toolchains[0].path, &self.flags, self.output);
        let values = Values { tool, flags, dir, sources, c_sources, entry, class, output, memory };
        let sanitizer = SANITIZER_ENV.iter().filter(|_| self.is_sanitized());
        let fixed =
            FIXED_ENV.iter().chain(sanitizer).map(|(name, value)| (name.into(), value.into()));
        let mut env: Vec<(OsString, OsString)> = fixed.collect();
        env.push(("PATH".into(), self.search_path()));
        let conda = self.toolchains.iter().find_map(|toolchain| toolchain.conda_prefix.as_ref());
        env.extend(conda.map(|prefix| ("CONDA_PREFIX".into(), prefix.into())));
        env.retain(|(name, _)| !language.env.keys().any(|own| name == own.as_str()));
        env.extend(language.env.iter().map(|(name, value)| (name.into(), values.word(value))));
        let toolchains = self.toolchains.iter().flat_map(|toolchain| &toolchain.read);
        let mut read: Vec<_> = toolchains.chain(&self.read).cloned().collect();
        read.extend(dir.is_absolute().then(|| dir.to_owned()));
        Command { argv: values.command(template), env, place: Place::Scratch { read } }
    }

    fn search_path(&self) -> OsString {
        let tools = self.toolchains.iter().filter(|_| self.plan.in_place.is_none());
        let own = tools.filter_map(|toolchain| toolchain.path.parent());
        let own =
            own.filter(|folder| folder.is_absolute() && !SYSTEM_PATH.iter().any(|s| folder == s));
        let folders = own.chain(SYSTEM_PATH.map(Path::new));
        std::env::join_paths(folders).unwrap_or_else(|_| SYSTEM_PATH.join(":").into())
    }
}

/// A hash of the program's files as the compiler gets them, so not of a lone file's name.
fn source_hash(plan: &Plan) -> Result<String> {
    let Some(path) = &plan.in_place else {
        let files =
            plan.files.iter().map(|file| (&file.name, *blake3::hash(&file.bytes).as_bytes()));
        return Ok(digest(&files.collect::<Vec<_>>()));
    };
    let mut hasher = blake3::Hasher::new();
    fs::File::open(path)
        .and_then(|file| hasher.update_reader(file).map(drop))
        .cannot_at("read", path)?;
    Ok(hex(hasher.finalize()))
}
