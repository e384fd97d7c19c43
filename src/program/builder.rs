//! From a source to a program: plan, find the toolchain, build.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use walkdir::WalkDir;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::{CACHE_SIZE, Cache, cache_folder};
use super::digest::{Stamp, digest};
use super::family::Family;
use super::identify::{identify, of_text};
use super::language::{Language, Languages};
use super::memo::Memo;
use super::plan::Plan;
use super::ready::{Program, restore_names};
use super::recipe::{Provenance, Recipe};
use super::toolchain::Toolchain;
use super::workshop::Workshop;
use super::{LanguageSettings, Source, python};
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::process::Launcher;
use crate::units::Bytes;

/// The number of files under `[sandbox] read` whose changes are noticed.
const MOST_WATCHED: usize = 20_000;

/// How a build says that something is not installed, or that a limit stopped a compiler.
const BUILD_MAY_MEND: [&str; 5] =
    ["No such file", "file not found", "cannot find -l", "does not exist", "compiler was stopped"];

#[derive(Debug, Default, Clone)]
pub struct Options {
    /// Build submissions with their language's sanitizers. The setter's tools never are.
    pub sanitize: bool,
    /// Absolute paths that compilers and programs may read as well.
    pub read: Vec<PathBuf>,
    /// The sandbox is off. Such builds may have read anything, so they are cached apart.
    pub unconfined: bool,
}

#[derive(Debug)]
pub enum Built {
    Ready(Box<Program>),
    /// A compile error, with the compiler's message.
    Rejected {
        message: String,
        /// Why the source may not be at fault.
        doubt: Option<Doubt>,
        /// The same source would be refused again, so the result may be reused.
        repeatable: bool,
    },
}

/// What is known of a source without building it.
#[derive(Debug, Clone)]
pub struct Survey {
    pub language: String,
    /// The file that starts the program. Like `files`, it is relative to the source's folder.
    pub entry: String,
    pub files: Vec<String>,
    /// An error if the toolchain is missing.
    pub provenance: Result<Provenance>,
    /// Why any failure of this program may not be its own.
    pub doubts: Vec<Doubt>,
}

/// Builds programs, for any number of workers. It does nothing until it is asked.
pub struct Builder {
    settings: BTreeMap<String, LanguageSettings>,
    options: Options,
    languages: OnceLock<Result<Languages>>,
    workshop: OnceLock<Result<Workshop>>,
    toolchains: Memo<OnceLock<Result<Arc<Toolchain>>>>,
    readable: OnceLock<Vec<(String, Stamp)>>,
}

impl Builder {
    pub fn new(settings: &BTreeMap<String, LanguageSettings>, options: Options) -> Self {
        Self {
            settings: settings.clone(),
            options,
            languages: OnceLock::new(),
            workshop: OnceLock::new(),
            toolchains: Memo::default(),
            readable: OnceLock::new(),
        }
    }

    /// The languages' names. Fails if a `[language.NAME]` table does not make a language.
    pub fn language_names(&self) -> Result<Vec<&str>> {
        Ok(self.languages()?.all().iter().map(|language| language.name.as_str()).collect())
    }

    /// Fails if the source is unreadable or unclear: nothing to build, or two entry points.
    /// Surveying a class before building it also tells the builder what is worth precompiling.
    pub fn survey(&self, source: &Source) -> Result<Survey> {
        let plan = identify(source, || self.languages())?;
        let entry = plan.shown_entry().to_owned();
        let mut files: Vec<_> = plan.files.iter().map(|file| file.shown.clone()).collect();
        files.extend(plan.in_place.as_ref().map(|_| entry.clone()));
        let language = plan.language.name.clone();
        let provenance = self.recipe(plan, source.trusted).and_then(|recipe| {
            self.workshop()?.expect(&recipe);
            recipe.provenance()
        });
        Ok(Survey { language, entry, files, provenance, doubts: Vec::new() })
    }

    /// Fails if the source is unclear, or the set-up is at fault.
    pub fn build(&self, launcher: &mut Launcher, source: &Source) -> Result<Built> {
        let plan = identify(source, || self.languages())?;
        self.make(launcher, self.recipe(plan, source.trusted)?)
    }

    /// Builds the language's program that prints `ok`, if it has one.
    pub fn build_sample(&self, launcher: &mut Launcher, language: &str) -> Result<Option<Built>> {
        let language = self.languages()?.named(language)?;
        let Some(sample) = &language.sample else { return Ok(None) };
        self.make(launcher, self.recipe(of_text(language, sample)?, false)?).map(Some)
    }

    /// The path and version of a language's compiler or interpreter.
    pub fn locate(&self, language: &str) -> Result<(PathBuf, String)> {
        let language = self.languages()?.named(language)?;
        let toolchain = self.toolchain(&language.tools, language)?;
        Ok((toolchain.path.clone(), toolchain.version.clone()))
    }

    /// The value that the cache has noted under `key`, or else that of `work`, which it then notes.
    pub fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let cache = &self.workshop()?.cache;
        cache.recall(key).map_or_else(|| work().inspect(|value| cache.note(key, value)), Ok)
    }

    /// The number of builds in the cache, and their size.
    pub fn cache_usage(&self) -> Result<(usize, Bytes)> {
        Ok(self.workshop()?.cache.usage())
    }

    fn make(&self, launcher: &mut Launcher, recipe: Recipe) -> Result<Built> {
        if recipe.plan.in_place.is_some() {
            return Ok(Built::Ready(Program::new(recipe, None).into()));
        }
        Ok(match self.workshop()?.make(launcher, &recipe)? {
            Ok(entry)
                if recipe.plan.language.name == Plan::SCRIPTS
                    && !entry.files.join("run").is_file() =>
            {
                let message = "the `build` script made no file named `run`\n".into();
                Built::Rejected { message, doubt: None, repeatable: true }
            }
            Ok(entry) => Built::Ready(Program::new(recipe, Some(entry)).into()),
            Err(said) => {
                let said = restore_names(said.as_bytes(), Path::new(""), &recipe.plan.files);
                let message = String::from_utf8_lossy(&said).into_owned();
                let repeatable = !BUILD_MAY_MEND.iter().any(|sign| message.contains(sign));
                Built::Rejected { message, doubt: None, repeatable }
            }
        })
    }

    fn recipe(&self, mut plan: Plan, trusted: bool) -> Result<Recipe> {
        let toolchains = self.toolchains_for(&mut plan)?;
        let mut recipe = Recipe::new(plan, toolchains, self.options.read.clone());
        let language = &mut recipe.plan.language;
        if self.options.sanitize && !trusted && !language.sanitize.is_empty() {
            recipe.flags.extend_from_slice(&language.sanitize);
            language.allowance = language.allowance.sanitized();
        }
        let Plan { language, files, .. } = &recipe.plan;
        if language.link_static && recipe.toolchains[0].links_statically && !recipe.is_sanitized() {
            recipe.flags.push("-static".into());
        }
        if language.family == Family::Python
            && recipe.flags.is_empty()
            && matches!(&files[..], [only] if python::needs_no_site(&only.bytes))
        {
            recipe.flags.push("-S".into());
        }
        let headers: Vec<_> =
            self.readable().iter().filter(|(path, _)| language.needs(path)).collect();
        recipe.seen_by_build =
            digest(&(self.options.unconfined, headers, absolute_includes(&recipe.plan)));
        recipe.seen_by_run = digest(&(self.options.unconfined, self.readable()));
        Ok(recipe)
    }

    /// Also writes the full path of any other program that a command begins with into the plan.
    fn toolchains_for(&self, plan: &mut Plan) -> Result<Vec<Arc<Toolchain>>> {
        let language = &plan.language;
        if language.tools.is_empty() && language.name != Plan::SCRIPTS {
            let (path, read) = (
                plan.in_place.clone().unwrap_or_default(),
                plan.in_place.iter().cloned().collect(),
            );
            return Ok(vec![Arc::new(Toolchain { path, read, ..<_>::default() })]);
        }
        let mut toolchains = Vec::new();
        if language.name == Plan::SCRIPTS {
            // The package format lets scripts count on these, so they get whichever are here.
            let usual = ["python", "c", "cpp"].map(|name| self.languages()?.named(name));
            toolchains.push(Arc::default());
            toolchains
                .extend(usual.into_iter().flatten().flat_map(|l| self.toolchain(&l.tools, l)));
            return Ok(toolchains);
        }
        toolchains.push(self.toolchain(&language.tools, language)?);
        let helper = Language { family: Family::Other, ..language.clone() };
        let firsts = [plan.language.build.first_mut(), plan.language.run.first_mut()];
        for first in firsts.into_iter().flatten().filter(|word| !word.contains('{')) {
            let toolchain = self.toolchain(std::slice::from_ref(first), &helper)?;
            *first = toolchain.path.to_string_lossy().into_owned();
            toolchains.push(toolchain);
        }
        Ok(toolchains)
    }

    fn toolchain(&self, tools: &[String], language: &Language) -> Result<Arc<Toolchain>> {
        let cache = if language.improvised { None } else { Some(&self.workshop()?.cache) };
        let key = digest(&(tools, language.family as u8, language.improvised));
        let found = self
            .toolchains
            .once(&key, || Toolchain::find(tools, language.family, cache).map(Arc::new));
        found.map_err(|error| {
            if language.from_shebang {
                let cause = format!("the `#!` line names the interpreter, and {}", error.cause);
                return Error { cause, ..error }
                    .advise("change that line, or install what it names");
            }
            let name = &language.name;
            let install = language.install.as_deref().unwrap_or("install it");
            let setting = format!(", or set `tool` in [language.{name}]");
            Error { cause: format!("no toolchain for {name}: {}", error.cause), ..error }.advise(
                format_args!("{install}{}", if language.improvised { "" } else { &setting }),
            )
        })
    }

    /// The files that the user added to the sandbox, since a build or a run may depend on any.
    fn readable(&self) -> &[(String, Stamp)] {
        self.readable.get_or_init(|| {
            let walks = self.options.read.iter().flat_map(|path| {
                WalkDir::new(path)
                    .sort_by(|a, b| a.file_name().cmp(b.file_name()))
                    .into_iter()
                    .flatten()
            });
            let files = walks.filter(|entry| !entry.file_type().is_dir()).take(MOST_WATCHED);
            files
                .map(|file| (file.path().to_string_lossy().into(), Stamp::of(file.path())))
                .collect()
        })
    }

    fn languages(&self) -> Result<&Languages> {
        self.languages.get_or_init(|| Languages::new(&self.settings)).as_ref().map_err(Error::clone)
    }

    fn workshop(&self) -> Result<&Workshop> {
        let open = || Ok(Workshop::new(Cache::new(&cache_folder()?, CACHE_SIZE)));
        self.workshop.get_or_init(open).as_ref().map_err(Error::clone)
    }
}

/// The state of the headers that C or C++ includes by their full path.
fn absolute_includes(plan: &Plan) -> Vec<Stamp> {
    let family = plan.language.family;
    let may =
        |bytes: &[u8]| family.is_c() && bytes.windows(2).any(|at| matches!(at, b"\"/" | b"</"));
    let files = plan.files.iter().filter(|file| may(&file.bytes));
    let headers = files.flat_map(|file| family.outline(&file.bytes).mentions);
    headers.filter(|header| header.starts_with('/')).map(Stamp::of).collect()
}
