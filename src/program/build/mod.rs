//! Turning a recipe into a cache entry: at most once, with what is precompiled where that pays, and
//! without blaming a source for a toolchain that cannot build anything.

mod attempt;
mod gcc;
mod header_sets;
mod precompiled;
mod recipe;

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use self::attempt::BuildAttempt;
pub use self::attempt::BuildFailure;
use self::precompiled::Demand;
pub use self::recipe::{BuildRecipe, CodeFile, Provenance, is_sanitized};
use super::cache::{Cache, CachedBuild};
use super::conceal::conceal;
use super::detect::files::folder_of;
use super::detect::of_text;
use super::language::Link;
use super::memo::Memo;
use crate::base::hash::Digest;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::process::{Job, Launcher};

/// The file of a build in which the compiler's warnings are kept.
pub const WARNINGS: &str = ".warnings";
const MAX_WARNING_LINES: usize = 24;
const MAX_WARNING_LINE: usize = 240;

#[derive(Default)]
pub struct BuildCoordinator {
    pub cache: Cache,
    /// Held while a key is being built; afterwards, the failure if there was one. Failures
    /// are not cached on disk, since installing a library can end one.
    turns: Memo<Mutex<Option<BuildFailure>>>,
    /// For each compiler with its flags, the builds that are known to be coming.
    demands: Memo<Mutex<Demand>>,
    /// Each common part once it is there, or `None` if it cannot be built. They are too large to
    /// be checked for damage more than once.
    commons: Memo<Mutex<Option<Option<Arc<CachedBuild>>>>>,
    toolchain_checks: Memo<OnceLock<Result<()>>>,
}

impl BuildCoordinator {
    pub fn new(cache: Cache) -> Self {
        Self { cache, ..Self::default() }
    }

    /// Counts a build that may be coming towards what could be precompiled for it.
    pub fn expect(&self, recipe: &BuildRecipe) {
        if let Some(wish) = precompiled::wish(recipe).filter(|_| !self.cache.has(recipe.key())) {
            self.with_demand(recipe, |demand| demand.add(recipe.key(), wish));
        }
    }

    fn with_demand<T>(&self, recipe: &BuildRecipe, work: impl FnOnce(&mut Demand) -> T) -> T {
        let like = (recipe.toolchains[0].identity, &recipe.plan.language.build.0, &recipe.flags);
        work(
            &mut self
                .demands
                .slot(Digest::of(&like))
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    pub fn make(
        &self,
        launcher: &mut dyn Launcher,
        recipe: &BuildRecipe,
    ) -> Result<Result<CachedBuild, BuildFailure>> {
        let key = recipe.key();
        let turn = self.turns.slot(key);
        let mut known = turn.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(made) = known.clone().map(Err).or_else(|| self.cache.find(key).map(Ok)) {
            return Ok(made);
        }
        if recipe.plan.language.build.is_empty() {
            return self.cache.store(key, |folder| attempt::write_files(recipe, folder)).map(Ok);
        }
        let made = self.attempts(launcher, recipe)?;
        if let Err(failure) = &made {
            self.check_toolchain(launcher, recipe)?;
            *known = Some(failure.clone());
        }
        Ok(made)
    }

    /// The first attempt that works, or else the failure of the plain one.
    fn attempts(
        &self,
        launcher: &mut dyn Launcher,
        recipe: &BuildRecipe,
    ) -> Result<Result<CachedBuild, BuildFailure>> {
        let common = self.common_part(launcher, recipe)?;
        let common = common.as_ref().map(|build| build.files.as_path());
        let arguments = &recipe.plan.language.precompile.arguments;
        let mut shortcuts =
            common.map_or(Vec::new(), |dir| recipe.placeholders(dir, Bytes(0)).command(arguments));
        shortcuts.extend(gcc::quicker_linker(recipe));
        if common.is_some() || !shortcuts.is_empty() {
            let mut quick = BuildAttempt::new(launcher, recipe, common)?;
            if quick.build(&recipe.plan.sources, &shortcuts)? {
                return self.store(&quick, Job::BUILD_FOLDER).map(Ok);
            }
        }
        let mut attempt = build_plainly(launcher, recipe)?;
        let Some(mut failure) = attempt.failure.take() else {
            return self.store(&attempt, Job::BUILD_FOLDER).map(Ok);
        };
        if recipe.plan.has_own_build {
            return Ok(Err(failure));
        }
        attempt.renew_time();
        if try_alternatives(&mut attempt)? {
            return self.store(&attempt, Job::BUILD_FOLDER).map(Ok);
        }
        let doubt = attempt.failure.take().and_then(|other| other.doubt);
        if doubt == Some(Doubt::ClashingSources) {
            failure.doubt = doubt;
        } else if failure.doubt.is_none() {
            failure.doubt = unlinked_library(&mut attempt)?;
        }
        Ok(Err(failure))
    }

    /// Keeps a `folder` of a build, unless the build read other headers than its key stands for.
    fn store(&self, attempt: &BuildAttempt, folder: &str) -> Result<CachedBuild> {
        if let Some(header) = attempt.recipe.headers.iter().find(|header| !header.is_unchanged()) {
            let cause = format!("the header {} changed during the build", header.name);
            return Err(Error::new(cause).advise("run the same command again"));
        }
        self.cache.store(attempt.recipe.key(), |to| {
            attempt.scratch.copy_out(folder, to)?;
            if folder == Job::BUILD_FOLDER { finish(attempt, to) } else { Ok(()) }
        })
    }

    fn common_part(
        &self,
        launcher: &mut dyn Launcher,
        user: &BuildRecipe,
    ) -> Result<Option<Arc<CachedBuild>>> {
        let choose = |wish| self.with_demand(user, |demand| demand.choose(user, wish));
        let Some((set, is_repaid)) = precompiled::wish(user).and_then(choose) else {
            return Ok(None);
        };
        let (recipe, settings) = (precompiled::recipe(user, set)?, &user.plan.language.precompile);
        let key = recipe.key();
        let slot = self.commons.slot(key);
        // While another worker precompiles a header, building without it beats waiting.
        let waits = settings.users == 1 || self.cache.has(key);
        let Some(mut common) = (if waits { slot.lock().ok() } else { slot.try_lock().ok() }) else {
            return Ok(None);
        };
        if let Some(known) = &*common {
            return Ok(known.clone());
        }
        let mut entry = self.cache.find(key);
        if entry.is_none() {
            // Builds of earlier runs count too, for someone who edits and runs one file.
            let so_far = self.cache.recall::<u32>(key).unwrap_or(0).saturating_add(1);
            self.cache.note(key, &so_far);
            if !is_repaid && so_far < settings.users {
                return Ok(None);
            }
            let attempt = build_plainly(launcher, &recipe)?;
            if attempt.failure.is_none() {
                entry = self
                    .store(&attempt, settings.cache.as_deref().unwrap_or(Job::BUILD_FOLDER))
                    .ok();
            }
        }
        Ok(common.insert(entry.map(Arc::new)).clone())
    }

    /// Fails if the language's sample does not build with these flags either.
    fn check_toolchain(&self, launcher: &mut dyn Launcher, recipe: &BuildRecipe) -> Result<()> {
        let language = &recipe.plan.language;
        // A build such as `make` cannot be expected to take the sample.
        let is_general = !recipe.plan.has_own_build && !language.finds_its_sources();
        let Some(sample) = language.sample.as_ref().filter(|_| is_general) else { return Ok(()) };
        let plan = of_text(language, sample)?;
        let sample = BuildRecipe { plan, headers: Vec::new(), ..recipe.clone() };
        self.toolchain_checks.once(sample.key(), || {
            let Some(failure) = build_plainly(launcher, &sample)?.failure else { return Ok(()) };
            let (name, said) = (&language.name, failure.message.trim_end());
            let install = language.install.as_deref().unwrap_or("reinstall its toolchain");
            let cause = format!("even the simplest {name} program does not build\n{said}");
            Err(Error::new(cause).advise(format_args!(
                "check the flags in [language.{name}], add missing paths to [sandbox] read, or \
                 {install}"
            )))
        })
    }
}

/// Notes the warnings in a build's `folder`, and takes out the provided code that no run needs.
fn finish(attempt: &BuildAttempt, folder: &Path) -> Result<()> {
    let plan = &attempt.recipe.plan;
    let is_needed =
        |name: &str| !plan.language.compiled || plan.runs_among_files && !plan.language.needs(name);
    for file in plan.files.iter().filter(|file| file.is_private && !is_needed(&file.name)) {
        // The build may have removed it.
        fs::remove_file(folder.join(&file.name)).ok();
    }
    let path = folder.join(WARNINGS);
    fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).ok();
    if attempt.warnings.is_empty() {
        return Ok(());
    }
    let said = conceal(attempt.warnings.clone().into(), &plan.files);
    let said = String::from_utf8_lossy(&said);
    let lines = said.lines().take(MAX_WARNING_LINES);
    let lines =
        lines.map(|line| format!("{}\n", &line[..line.floor_char_boundary(MAX_WARNING_LINE)]));
    fs::write(&path, String::from_iter(lines)).cannot_at("write", &path)
}

/// What the language's `resolve` command prints among the program's files, however it ends.
pub fn resolve_imports(launcher: &mut dyn Launcher, recipe: &BuildRecipe) -> Result<String> {
    let mut attempt = BuildAttempt::new(launcher, recipe, None)?;
    attempt.run_on_sources(&recipe.plan.language.resolve)?;
    Ok(attempt.printed)
}

/// Tries what may work where the whole build fails. A source may be a test, or belong to another
/// program and be unfinished, or be needed though it has a `main`. A project may be for another
/// version of the language.
fn try_alternatives(attempt: &mut BuildAttempt) -> Result<bool> {
    let plan = &attempt.recipe.plan;
    let (language, entry) = (&plan.language, &plan.sources[..1]);
    let can_choose =
        language.build.iter().any(|word| word == "{sources}") && !language.follows_imports();
    if can_choose && language.link == Link::Objects && plan.sources.len() + plan.spares.len() > 1 {
        return gcc::link_what_is_needed(attempt);
    }
    let mut near = plan.sources.clone();
    near.retain(|source| source.starts_with(folder_of(&entry[0])));
    let mut subsets = vec![&plan.sources[..], &near, entry];
    subsets.dedup();
    for sources in &subsets[1..] {
        if can_choose && attempt.build(sources, &[])? {
            return Ok(true);
        }
    }
    let has_fallback = !language.fallback.is_empty() && plan.build_files().next().is_some();
    Ok(has_fallback && attempt.run_on_sources(&language.fallback)?)
}

/// An installed library that the program includes, if its build failed only in linking.
fn unlinked_library(attempt: &mut BuildAttempt) -> Result<Option<Doubt>> {
    let BuildRecipe { plan, headers, .. } = attempt.recipe;
    match headers.iter().find(|header| plan.language.is_library(&header.name)) {
        Some(header) if attempt.build(&plan.sources, &["-fsyntax-only".into()])? => {
            Ok(Some(Doubt::UnlinkedLibrary(header.name.clone())))
        }
        _ => Ok(None),
    }
}

fn build_plainly<'a>(
    launcher: &'a mut dyn Launcher,
    recipe: &'a BuildRecipe,
) -> Result<BuildAttempt<'a>> {
    let mut attempt = BuildAttempt::new(launcher, recipe, None)?;
    attempt.build(&recipe.plan.sources, &[])?;
    Ok(attempt)
}
