//! From a source to a program: plan, find the toolchain, build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::build::{BuildCoordinator, BuildFailure, BuildRecipe, Provenance, is_sanitized};
use super::cache::{CACHE_SIZE, Cache, cache_folder};
use super::conceal::conceal;
use super::detect::outline::includes;
use super::detect::{DetectError, EntryPoint, Plan, detect, of_text, own_code, provided};
use super::imports::{self, MissingImports};
use super::language::{Family, Language, Languages, Link};
use super::memo::Memo;
use super::ready::{Built, Program, restore_names};
use super::stamp::Watched;
use super::toolchain::{SystemHeader, SystemHeaders, Toolchain};
use super::{LanguageSettings, ProgramFiles, Source, SourceText, doubts};
use crate::base::hash::Digest;
use crate::base::text::LegacyEncoding;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::process::Launcher;

/// The number of files under `[sandbox] read` whose changes are noticed.
const MAX_WATCHED: usize = 20_000;

#[derive(Debug, Default, Clone)]
pub struct BuildOptions {
    /// Build submissions with their language's sanitizers. The setter's tools never are.
    pub sanitize: bool,
    /// Absolute paths that compilers and programs may read as well.
    pub read: Vec<PathBuf>,
    /// Paths that no submission gets as its data, though they lie in its folder.
    pub secret: Vec<PathBuf>,
    /// The sandbox is off. Such builds may have read anything, so they are cached apart.
    pub unconfined: bool,
    /// Of sources that are not Unicode. `None` leaves it to be detected.
    pub encoding: Option<LegacyEncoding>,
}

/// What is known of a source without building it.
#[derive(Debug, Clone)]
pub struct Survey {
    pub language: String,
    /// The file that starts the program. Like `files`, it is relative to the source's folder.
    pub entry: String,
    pub files: Vec<String>,
    /// Every file that can start a program, the likeliest first.
    pub entries: Vec<EntryPoint>,
    /// An error if the toolchain is missing.
    pub provenance: Result<Provenance>,
    /// Why any failure of this program may not be its own.
    pub doubts: Vec<Doubt>,
}

/// Builds programs, for any number of workers. It does nothing until it is asked.
#[derive(Default)]
pub struct Builder {
    settings: BTreeMap<String, LanguageSettings>,
    options: BuildOptions,
    languages: OnceLock<Result<Languages>>,
    coordinator: OnceLock<Result<BuildCoordinator>>,
    toolchains: Memo<OnceLock<Result<Arc<Toolchain>>>>,
    headers: SystemHeaders,
    surroundings: OnceLock<Digest>,
}

impl Builder {
    pub fn new(settings: &BTreeMap<String, LanguageSettings>, options: BuildOptions) -> Self {
        Self { settings: settings.clone(), options, ..Self::default() }
    }

    /// The languages' names. Fails if a `[language.NAME]` table does not make a language.
    pub fn language_names(&self) -> Result<Vec<&str>> {
        Ok(self.languages()?.names())
    }

    /// The extensions of source files, in all languages.
    pub fn extensions(&self) -> Result<Vec<&str>> {
        Ok(self.languages()?.extensions())
    }

    /// Whether a file of this name is a source or a header in any language.
    pub fn is_code(&self, name: &str) -> bool {
        self.languages().is_ok_and(|languages| languages.is_code(name))
    }

    /// The code that a submission's author wrote, without their copies of provided files.
    pub fn own_code(&self, source: &Source) -> Result<Vec<SourceText>> {
        Ok(own_code(source, self.languages()?)?.into_iter().map(SourceText::from).collect())
    }

    /// A program's files as its toolchain would get them. It needs no toolchain.
    pub fn files_of(&self, source: &Source) -> Result<ProgramFiles> {
        let Plan { language, files, sources, class, in_place, .. } =
            self.plan(source).map_err(|error| error.about(&source.path))?;
        let mut files = Vec::from_iter(files.into_iter().map(SourceText::from));
        if let Some(path) = in_place {
            let text = std::fs::read(&path).cannot_at("read", path)?;
            files.push(SourceText { name: sources[0].clone(), text, is_provided: false });
        }
        Ok(ProgramFiles { language: language.name, files, sources, class })
    }

    /// The provided files that a program in this language gets, each with its name.
    pub fn provided_for(&self, source: &Source, language: &str) -> Result<Vec<(String, PathBuf)>> {
        let languages = self.languages()?;
        let language = languages.named(language)?;
        Ok(Vec::from_iter(provided::for_language(source, language, languages)?))
    }

    /// Whether it is clear what the program is, and its toolchain is here.
    pub fn can_build(&self, source: &Source) -> bool {
        self.try_survey(source).is_ok_and(|survey| survey.provenance.is_ok())
    }

    /// Surveying a class before building it also tells the builder what is worth precompiling.
    pub fn survey(&self, source: &Source) -> Result<Survey> {
        self.try_survey(source).map_err(|error| error.about(&source.path))
    }

    /// The same, for a caller that acts on why a source is unclear.
    pub fn try_survey(&self, source: &Source) -> Result<Survey, DetectError> {
        let plan = self.plan(source)?;
        let entry = plan.shown_entry().to_owned();
        let own = plan.files.iter().filter(|file| !file.is_provided);
        let mut files: Vec<_> = own.map(|file| file.shown.clone()).collect();
        if plan.in_place.is_some() {
            files.push(entry.clone());
        }
        let (language, doubts) = (plan.language.name.clone(), doubts::of_plan(&plan));
        let entries = plan.entries.clone();
        let provenance = self.recipe(plan, source).and_then(|recipe| {
            if recipe.plan.in_place.is_none() {
                self.coordinator()?.expect(&recipe);
            }
            recipe.provenance()
        });
        Ok(Survey { language, entry, files, entries, provenance, doubts })
    }

    /// Fails if the source is unclear, or the set-up is at fault.
    pub fn build(&self, launcher: &mut dyn Launcher, source: &Source) -> Result<Built> {
        let plan = self.plan(source).map_err(|error| error.about(&source.path))?;
        self.make(launcher, self.recipe(plan, source)?)
    }

    /// What a program imports, and its toolchain lacks. A compiler would have refused that, so a
    /// compiled program that `has_built` lacks nothing; nor is it why a script does not compile.
    pub fn missing_imports(
        &self,
        launcher: &mut dyn Launcher,
        source: &Source,
        has_built: bool,
    ) -> Result<MissingImports> {
        let plan = self.plan(source)?;
        if plan.language.compiled == has_built {
            return Ok(MissingImports::default());
        }
        imports::missing(launcher, &self.recipe(plan, source)?, source)
    }

    /// The newer toolchain that a package declares for a source, if this machine's is older.
    pub fn lacks_declared_toolchain(&self, source: &Source) -> Option<Doubt> {
        let language = self.plan(source).ok()?.language;
        let toolchain = self.toolchain(&language.tools, &language).ok()?;
        let is_cpp = language.family == Some(Family::Cpp);
        let wanted = match (source.cpp_standard, source.release) {
            (Some(year), _) if is_cpp && year > toolchain.c.newest_standard => {
                format!("C++{}", year % 100)
            }
            (_, Some([major, minor])) if toolchain.is_before([major, minor]) => {
                format!("{} {major}.{minor}", language.name).trim_end_matches(".0").into()
            }
            _ => return None,
        };
        Some(Doubt::NewerToolchain { wanted, found: toolchain.version.clone() })
    }

    /// Builds the language's program that prints `ok`, if it has one.
    pub fn build_sample(
        &self,
        launcher: &mut dyn Launcher,
        language: &str,
    ) -> Result<Option<Built>> {
        let language = self.languages()?.named(language)?;
        let Some(sample) = &language.sample else { return Ok(None) };
        self.make(launcher, self.recipe(of_text(language, sample)?, &Source::default())?).map(Some)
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
        let (cache, key) = (&self.coordinator()?.cache, Digest::of(&key));
        cache.recall(key).map_or_else(|| work().inspect(|value| cache.note(key, value)), Ok)
    }

    /// The number of builds in the cache, and their size.
    pub fn cache_usage(&self) -> Result<(usize, Bytes)> {
        Ok(self.coordinator()?.cache.usage())
    }

    /// A hash of the state of this language's installed modules, if it has a toolchain here.
    pub fn installed_modules(&self, language: &str) -> Option<Digest> {
        let language = self.languages().ok()?.named(language).ok()?;
        Some(self.toolchain(&language.tools, language).ok()?.state_of_modules())
    }

    fn plan(&self, source: &Source) -> Result<Plan, DetectError> {
        detect(source, || self.languages(), &self.options.secret)
    }

    fn make(&self, launcher: &mut dyn Launcher, recipe: BuildRecipe) -> Result<Built> {
        if recipe.plan.in_place.is_some() {
            return Ok(Built::Ready(Program::new(recipe, None).into()));
        }
        let BuildFailure { message, doubt } = match self.coordinator()?.make(launcher, &recipe)? {
            Ok(build) => return Program::of_build(recipe, build),
            Err(failure) => failure,
        };
        let doubt = doubt.or_else(|| doubts::of_build(&recipe));
        let message = conceal(message.into_bytes(), &recipe.plan.files);
        let message = restore_names(&message, Path::new(""), &recipe.plan.files);
        let message = String::from_utf8_lossy(&message).into_owned();
        Ok(Built::Rejected { message, repeatable: doubt.is_none(), doubt })
    }

    fn recipe(&self, mut plan: Plan, source: &Source) -> Result<BuildRecipe> {
        let toolchains = self.toolchains_for(&mut plan)?;
        let toolchain = &toolchains[0];
        let mut flags = flags_with_standard(&plan, source, toolchain);
        let language = &mut plan.language;
        if matches!(language.family, Some(Family::C | Family::Cpp)) {
            flags.extend(source.macros.iter().map(|name| format!("-D{name}")));
        }
        let sanitizes = source.checks_memory || self.options.sanitize && !source.trusted;
        if sanitizes && !language.sanitize.is_empty() {
            flags.extend_from_slice(&language.sanitize);
            // Room for the sanitizers' checks, shadow memory and quarantine.
            *language.time_factor.get_or_insert(1.0) *= 3.0;
            *language.memory_factor.get_or_insert(1.0) *= 2.0;
            language.memory_extra = language.memory_extra + Bytes::mib(64);
            if !source.checks_memory {
                // A leak is no fault in a solution.
                language.env.entry("LSAN_OPTIONS".into()).or_insert("detect_leaks=0".into());
            }
        }
        let may_be_static = !is_sanitized(&flags) && !source.has_own_commands();
        if language.link_static && toolchain.c.links_statically && may_be_static {
            flags.push("-static".into());
        }
        let mut headers = Vec::new();
        if plan.language.link == Link::Objects {
            headers = self.headers_of(&plan, toolchain)?;
        }
        let (read, surroundings) = (self.options.read.clone(), self.surroundings());
        Ok(BuildRecipe {
            plan,
            toolchains,
            flags,
            output: crate::platform::BUILT_PROGRAM,
            headers,
            read,
            surroundings,
        })
    }

    /// The headers that the program includes from outside, and the files that its flags name.
    fn headers_of(&self, plan: &Plan, toolchain: &Toolchain) -> Result<Vec<Arc<SystemHeader>>> {
        let mut names: BTreeSet<_> = plan.code().flat_map(|file| includes(&file.bytes)).collect();
        let mut folders = toolchain.c.header_folders.clone();
        let Language { flags, build, .. } = &plan.language;
        for word in flags.iter().chain(build.iter().skip(1)) {
            match word.trim_start_matches(|c: char| c == '-' || c.is_ascii_alphabetic()) {
                path if !path.starts_with('/') => {}
                path if Path::new(path).is_dir() => folders.push(path.into()),
                path => drop(names.insert(path.to_owned())),
            }
        }
        let cache = &self.coordinator()?.cache;
        Ok(names.iter().filter_map(|name| self.headers.find(name, &folders, cache)).collect())
    }

    /// Also writes the full path of any other program that a command begins with into the plan.
    fn toolchains_for(&self, plan: &mut Plan) -> Result<Vec<Arc<Toolchain>>> {
        let language = &plan.language;
        if cfg!(windows) && language.run.iter().any(|word| word.contains("/dev/stdin")) {
            return Err(Error::new(format_args!(
                "{} programs cannot run on Windows",
                language.name
            )));
        }
        if language.name == Plan::SCRIPTS {
            // The package format lets scripts count on these, so they get whichever are here.
            let usual = ["python", "c", "cpp"].map(|name| self.languages()?.named(name));
            let usual = usual.into_iter().flatten();
            let found = usual.flat_map(|language| self.toolchain(&language.tools, language));
            return Ok([Arc::default()].into_iter().chain(found).collect());
        }
        if language.tools.is_empty() {
            let mut toolchain = plan.in_place.as_deref().map(Toolchain::at).unwrap_or_default();
            toolchain.read.extend(plan.in_place.clone());
            return Ok(vec![Arc::new(toolchain)]);
        }
        let mut toolchains = vec![self.toolchain(&language.tools, language)?];
        let helper = Language { family: None, ..language.clone() };
        let firsts = [plan.language.build.first_mut(), plan.language.run.first_mut()];
        for first in firsts.into_iter().flatten().filter(|word| !word.contains('{')) {
            let toolchain = self.toolchain(std::slice::from_ref(first), &helper)?;
            *first = toolchain.path.to_string_lossy().into_owned();
            toolchains.push(toolchain);
        }
        Ok(toolchains)
    }

    pub(super) fn toolchain(
        &self,
        tools: &[String],
        language: &Language,
    ) -> Result<Arc<Toolchain>> {
        let cache = if language.is_ad_hoc { None } else { Some(&self.coordinator()?.cache) };
        let key =
            Digest::of(&(tools, language.family.map(|family| family as u8), language.is_ad_hoc));
        let find = || Toolchain::find(tools, language.family, cache).map(Arc::new);
        self.toolchains.once(key, find).map_err(|error| {
            let Language { name, install, .. } = language;
            if language.from_shebang {
                let cause = format!("the `#!` line names the interpreter, and {}", error.cause);
                return Error { cause, ..error }
                    .advise("change that line, or install what it names");
            }
            let install = install.as_deref().unwrap_or("install it");
            Error { cause: format!("no toolchain for {name}: {}", error.cause), ..error }
                .advise(format_args!("{install}, or set `tool` in [language.{name}]"))
        })
    }

    /// The state of the files that the user added to the sandbox, since a build or a run may
    /// depend on any.
    fn surroundings(&self) -> Digest {
        *self.surroundings.get_or_init(|| {
            let walks =
                self.options.read.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name());
            let mut watched = Watched::default();
            for file in
                walks.flatten().filter(|entry| !entry.file_type().is_dir()).take(MAX_WATCHED)
            {
                watched.add(file.path());
            }
            Digest::of(&(self.options.unconfined, watched))
        })
    }

    pub(super) fn languages(&self) -> Result<&Languages> {
        let read = || Languages::new(&self.settings, self.options.encoding);
        self.languages.get_or_init(read).as_ref().map_err(Error::clone)
    }

    pub(super) fn coordinator(&self) -> Result<&BuildCoordinator> {
        let open = || Ok(BuildCoordinator::new(Cache::new(&cache_folder()?, CACHE_SIZE)));
        self.coordinator.get_or_init(open).as_ref().map_err(Error::clone)
    }
}

/// The language's flags, with the standard that the source declares unless the user chose one.
fn flags_with_standard(plan: &Plan, source: &Source, toolchain: &Toolchain) -> Vec<String> {
    let mut flags = plan.language.flags.to_vec();
    let Some(year) = source.cpp_standard.filter(|_| plan.language.family == Some(Family::Cpp))
    else {
        return flags;
    };
    let flag = format!("-std=gnu++{:02}", year.min(toolchain.c.newest_standard) % 100);
    match flags.iter_mut().find(|usual| usual.starts_with("-std")) {
        Some(_) if plan.language.has_own_flags => {}
        Some(usual) => *usual = flag,
        None => flags.push(flag),
    }
    flags
}
