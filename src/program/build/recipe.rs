//! A plan with its toolchains and flags: everything that decides what a build gives.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::hash::Digest;
use crate::base::text::to_unicode;
use crate::base::units::Bytes;
use crate::error::Result;
use crate::process::{Command, WorkingDir};
use crate::program::detect::Plan;
use crate::program::detect::files::SourceFile;
use crate::program::language::{Placeholders, SYSTEM_PATH};
use crate::program::toolchain::{SystemHeader, Toolchain};

const FIXED_ENV: [(&str, &str); 3] = [("LANG", "C.UTF-8"), ("TZ", "UTC"), ("ONLINE_JUDGE", "1")];

/// The usual quarantine of freed memory would fill the memory limit.
const SANITIZER_ENV: [(&str, &str); 2] = [
    ("ASAN_OPTIONS", "quarantine_size_mb=16:print_legend=0"),
    ("UBSAN_OPTIONS", "print_stacktrace=1"),
];

/// How much of one program's code is kept for the page.
const MAX_CODE_BYTES: usize = 256 << 10;

/// What a program was made from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    pub language: String,
    /// The toolchain's version. Empty for an executable.
    pub toolchain: String,
    pub flags: Vec<String>,
    /// Those of its files that its author wrote, as they know them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    pub source_hash: String,
    /// A hash of its author's files alone, where others are provided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_hash: Option<String>,
    /// A hash of all that the program's behaviour depends on, its allowances included.
    pub fingerprint: String,
    /// The text of `files`. It is stored only by `Results::keep_code`.
    #[serde(skip)]
    pub code: Arc<[CodeFile]>,
}

/// One of an author's files, for a person to read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeFile {
    pub name: String,
    /// `None` if there was no room for it.
    pub text: Option<String>,
}

/// Those that are text, with the text of each that still fits.
fn readable_code<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Arc<[CodeFile]> {
    let (mut code, mut room) = (Vec::new(), MAX_CODE_BYTES);
    for file in files.filter(|file| !file.contains("\0")) {
        let mut text = None;
        if file.bytes.len() <= room {
            room -= file.bytes.len();
            text = Some(to_unicode(&file.bytes, None).to_string());
        }
        code.push(CodeFile { name: file.shown.clone(), text });
    }
    code.into()
}

#[derive(Debug, Clone)]
pub struct BuildRecipe {
    pub plan: Plan,
    /// The language's own toolchain first, then those that its commands also name.
    pub toolchains: Vec<Arc<Toolchain>>,
    pub flags: Vec<String>,
    /// The name of the file that the compiler is asked to write.
    pub output: &'static str,
    pub headers: Vec<Arc<SystemHeader>>,
    /// Paths that the user added to the sandbox.
    pub read: Vec<PathBuf>,
    /// A hash of their state, and of whether there is a sandbox at all.
    pub surroundings: Digest,
}

impl BuildRecipe {
    /// The name of the build in the cache.
    pub fn key(&self) -> Digest {
        let Plan { language, files, class, sources, spares, .. } = &self.plan;
        let files: Vec<_> = files
            .iter()
            .map(|file| (&file.name, Digest::of_bytes(&file.bytes), file.is_private))
            .collect();
        let toolchains: Vec<_> = self.toolchains.iter().map(|tool| tool.identity).collect();
        let headers: Vec<_> = self.headers.iter().map(|header| header.content).collect();
        Digest::of(&(
            env!("CARGO_PKG_VERSION"),
            (files, class, sources, spares),
            (&language.prepare.0, &language.build.0, &language.warnings.0),
            (&language.env, &self.flags, self.output),
            (toolchains, headers, self.surroundings),
        ))
    }

    pub fn provenance(&self) -> Result<Provenance> {
        let Plan { language, in_place, data, .. } = &self.plan;
        // Neither the name nor the place of an executable is part of what it does.
        let (source_hash, build) = match in_place {
            Some(path) => Digest::of_file(path).map(|hash| (hash, hash))?,
            None => (source_hash(&self.plan), self.key()),
        };
        let running = (
            &language.run.0,
            language.allowances(),
            &language.out_of_memory,
            (data, self.plan.runs_among_files),
        );
        let is_work = |file: &&SourceFile| {
            let is_built = self.plan.runs_among_files && language.is_build_file(&file.name);
            !file.is_provided
                && (is_built
                    || language.needs(&file.name)
                    || self.plan.sources.contains(&file.name))
        };
        let own = self.plan.files.iter().filter(is_work).map(|file| (&file.name, &file.bytes));
        let has_provided = self.plan.files.iter().any(|file| file.is_provided);
        Ok(Provenance {
            own_hash: has_provided.then(|| Digest::of(&Vec::from_iter(own)).to_string()),
            language: language.name.clone(),
            toolchain: self.toolchains[0].version.clone(),
            flags: if language.has_any(&["{flags}"]) { self.flags.clone() } else { Vec::new() },
            files: self.plan.files.iter().filter(is_work).map(|file| file.shown.clone()).collect(),
            code: readable_code(self.plan.files.iter().filter(is_work)),
            source_hash: source_hash.to_string(),
            fingerprint: Digest::of(&(build, running, self.surroundings)).to_string(),
        })
    }

    /// What the placeholders stand for, with the program's files in `dir`.
    pub fn placeholders<'a>(&'a self, dir: &'a Path, memory: Bytes) -> Placeholders<'a> {
        let Plan { class, sources, .. } = &self.plan;
        let (tool, flags, output) = (&self.toolchains[0].path, &self.flags, self.output);
        let (entry, folders, prepared) = (&sources[0], &[], &[]);
        Placeholders { tool, flags, dir, sources, entry, class, output, memory, folders, prepared }
    }

    /// A command with the program's environment, and its view of the machine.
    pub fn command(&self, template: &[String], values: &Placeholders) -> Command {
        let mut env: Vec<(OsString, OsString)> = vec![("PATH".into(), self.search_path())];
        let sanitizer = if is_sanitized(&self.flags) { &SANITIZER_ENV[..] } else { &[] };
        env.extend(
            FIXED_ENV.iter().chain(sanitizer).map(|(name, text)| (name.into(), text.into())),
        );
        if let Some(prefix) = self.toolchains.iter().find_map(|tool| tool.conda_prefix.as_ref()) {
            env.push(("CONDA_PREFIX".into(), prefix.into()));
        }
        for (name, template) in &self.plan.language.env {
            env.retain(|(fixed, _)| fixed != name.as_str());
            env.push((name.into(), values.word(template)));
        }
        let toolchains = self.toolchains.iter().flat_map(|toolchain| &toolchain.read);
        let mut read: Vec<_> = toolchains.chain(&self.read).cloned().collect();
        if values.dir.is_absolute() {
            read.push(values.dir.to_owned());
        }
        Command { argv: values.command(template), env, working_dir: WorkingDir::Scratch { read } }
    }

    /// Looks a name up on the `PATH` that the program's commands get.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, Some(self.search_path()), Path::new("/")).ok()
    }

    fn search_path(&self) -> OsString {
        let tools = self.toolchains.iter().filter(|_| self.plan.in_place.is_none());
        let own = tools.filter_map(|toolchain| toolchain.path.parent());
        let is_system = |folder: &Path| SYSTEM_PATH.iter().any(|system| folder == *system);
        let own = own.filter(|folder| folder.is_absolute() && !is_system(folder));
        let folders = own.map(Path::to_owned).chain(crate::platform::program_folders(&SYSTEM_PATH));
        std::env::join_paths(folders).unwrap_or_else(|_| SYSTEM_PATH.join(":").into())
    }
}

pub fn is_sanitized(flags: &[String]) -> bool {
    flags.iter().any(|flag| flag.starts_with("-fsanitize"))
}

/// A hash of the code, by which identical work is known. A lone file's name is no part of it.
/// Results files store it, so it must stay the same from one version to the next.
fn source_hash(plan: &Plan) -> Digest {
    let usual = plan.language.extensions.first();
    let files: Vec<&SourceFile> =
        if usual.is_some() { plan.code().collect() } else { plan.files.iter().collect() };
    let name = |file: &SourceFile| {
        if files.len() > 1 {
            return file.name.clone();
        }
        let unnamed = if plan.language.class.is_empty() { "main" } else { "Main" };
        let stem = plan.classes_in(file).public_class.unwrap_or(unnamed.into());
        format!("{stem}.{}", usual.map_or("", String::as_str))
    };
    let hashes = files.iter().map(|file| (name(file), *blake3::hash(&file.bytes).as_bytes()));
    Digest::of(&hashes.collect::<Vec<_>>())
}
