//! Turning a recipe into a cache entry: at most once, with what is precompiled where that pays, and
//! without blaming a source for a toolchain that cannot build anything.

mod compile;
mod header_sets;
mod precompiled;
mod recipe;
mod steps;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use self::compile::Complaint;
use self::compile::{Compiled, PROGRAM, Product, compile};
use self::header_sets::HeaderSet;
use self::precompiled::{Common, Precompiled};
pub use self::recipe::{Provenance, Recipe};
use super::cache::{Cache, CachedBuild};
use super::conceal::conceal;
use super::detect::of_text;
use super::memo::Memo;
use crate::base::hash::Digest;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::process::Launcher;

/// The file of a build in which the compiler's warnings are kept.
pub const WARNINGS: &str = ".warnings";
const MAX_WARNING_LINES: usize = 24;
const MAX_WARNING_LINE: usize = 240;

/// The entry of a build that worked, or the compiler's complaint.
pub type Made = std::result::Result<CachedBuild, Complaint>;

pub struct BuildCoordinator {
    pub cache: Cache,
    /// Held while a key is being built; afterwards, the complaint if there was one. Complaints
    /// are not cached on disk, since installing a library can end one.
    turns: Memo<Mutex<Option<Complaint>>>,
    /// For each compiler with its flags, the builds that are known to be coming.
    demands: Memo<Mutex<Demand>>,
    /// Each common part once it is there, or `None` if it cannot be built. They are too large to
    /// be checked for damage more than once.
    commons: Memo<Mutex<Option<Option<Arc<Common>>>>>,
    toolchain_checks: Memo<OnceLock<Result<()>>>,
}

#[derive(Default)]
struct Demand {
    /// The most that each build could use.
    wishes: HashMap<Digest, Precompiled>,
    /// What is worth precompiling for all of them, once that has been worked out.
    header_sets: Option<Vec<HeaderSet>>,
}

impl BuildCoordinator {
    pub fn new(cache: Cache) -> Self {
        let (turns, demands, commons, toolchain_checks) = Default::default();
        Self { cache, turns, demands, commons, toolchain_checks }
    }

    /// Counts a build that may be coming towards what could be precompiled for it.
    pub fn expect(&self, recipe: &Recipe) {
        if let Some(wish) = Precompiled::of(recipe).filter(|_| !self.cache.has(recipe.key())) {
            let demand = self.demand_like(recipe);
            let mut demand = demand.lock().unwrap_or_else(PoisonError::into_inner);
            if demand.wishes.insert(recipe.key(), wish).is_none() {
                demand.header_sets = None;
            }
        }
    }

    fn demand_like(&self, recipe: &Recipe) -> Arc<Mutex<Demand>> {
        let build = &recipe.plan.language.build;
        self.demands.slot(Digest::of(&(recipe.toolchains[0].identity, build, &recipe.flags)))
    }

    /// What to precompile for a build, and whether the builds that are known to be coming repay it.
    fn choose(&self, user: &Recipe) -> Option<(Precompiled, bool)> {
        let wish = Precompiled::of(user).filter(|_| !user.plan.has_own_build)?;
        let demand = self.demand_like(user);
        let mut demand = demand.lock().unwrap_or_else(PoisonError::into_inner);
        let Demand { wishes, header_sets } = &mut *demand;
        let Precompiled::Headers(own) = wish else {
            return Some((wish, wishes.len() as u32 >= wish.min_users()));
        };
        let wanted = wishes.values().filter_map(|wish| match wish {
            Precompiled::Headers(set) => Some(*set),
            _ => None,
        });
        match own.best_of(header_sets.get_or_insert_with(|| header_sets::choose(wanted))) {
            Some(set) => Some((Precompiled::Headers(set), true)),
            None => Some((Precompiled::Headers(own.slowest()?), false)),
        }
    }

    pub fn make(&self, launcher: &mut dyn Launcher, recipe: &Recipe) -> Result<Made> {
        let key = recipe.key();
        let turn = self.turns.slot(key);
        let mut known = turn.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(made) = known.clone().map(Err).or_else(|| self.cache.find(key).map(Ok)) {
            return Ok(made);
        }
        if recipe.plan.language.build.is_empty() {
            return self.cache.store(key, |folder| compile::write_files(recipe, folder)).map(Ok);
        }
        match self.attempts(launcher, recipe)? {
            Ok(product) => self.store(recipe, &product, PROGRAM).map(Ok),
            Err(complaint) => {
                self.check_toolchain(launcher, recipe)?;
                Ok(Err(known.insert(complaint).clone()))
            }
        }
    }

    /// The first attempt that works, or else the complaint of the plain one.
    fn attempts(&self, launcher: &mut dyn Launcher, recipe: &Recipe) -> Result<Compiled> {
        let common = self.common_part(launcher, recipe)?;
        let mut shortcuts = common.as_deref().map(Common::arguments).unwrap_or_default();
        shortcuts.extend(steps::quicker_linker(recipe));
        if common.is_some() || !shortcuts.is_empty() {
            let script = steps::whole(recipe, &shortcuts);
            if let Ok(product) = compile(launcher, recipe, &script, common.as_deref())? {
                return Ok(Ok(product));
            }
        }
        let mut complaint = match compile_plainly(launcher, recipe)? {
            Ok(product) => return Ok(Ok(product)),
            Err(complaint) => complaint,
        };
        for script in steps::alternatives(recipe) {
            match compile(launcher, recipe, &script, None)? {
                Ok(product) => return Ok(Ok(product)),
                Err(other) if other.exit_code == Some(steps::CLASH) => {
                    complaint.doubt = Some(Doubt::ClashingSources);
                }
                Err(_) => {}
            }
        }
        if complaint.doubt.is_none() {
            complaint.doubt = unlinked_library(launcher, recipe)?;
        }
        Ok(Err(complaint))
    }

    /// Keeps a `folder` of a build, unless the build read other headers than its key stands for.
    fn store(&self, recipe: &Recipe, product: &Product, folder: &str) -> Result<CachedBuild> {
        if let Some(header) = recipe.headers.iter().find(|header| !header.is_unchanged()) {
            let cause = format!("the header {} changed during the build", header.name);
            return Err(Error::new(cause).advise("run the same command again"));
        }
        self.cache.store(recipe.key(), |to| {
            product.scratch.copy_out(folder, to)?;
            if folder == PROGRAM { finish(recipe, &product.said, to) } else { Ok(()) }
        })
    }

    fn common_part(
        &self,
        launcher: &mut dyn Launcher,
        user: &Recipe,
    ) -> Result<Option<Arc<Common>>> {
        let Some((kind, is_repaid)) = self.choose(user) else { return Ok(None) };
        let (recipe, folder) = kind.recipe(user);
        let key = recipe.key();
        let slot = self.commons.slot(key);
        // While another worker precompiles a header, building without it beats waiting.
        let waits = kind == Precompiled::GoLibrary || self.cache.has(key);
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
            if !is_repaid && so_far < kind.min_users() {
                return Ok(None);
            }
            if let Ok(product) = compile_plainly(launcher, &recipe)? {
                entry = self.store(&recipe, &product, folder).ok();
            }
        }
        Ok(common.insert(entry.map(|entry| Arc::new(Common { kind, entry }))).clone())
    }

    /// Fails if the language's sample does not build with these flags either.
    fn check_toolchain(&self, launcher: &mut dyn Launcher, recipe: &Recipe) -> Result<()> {
        let language = &recipe.plan.language;
        // A build such as `make` cannot be expected to take the sample.
        let is_general = !recipe.plan.has_own_build && !language.finds_its_sources();
        let Some(sample) = language.sample.as_ref().filter(|_| is_general) else { return Ok(()) };
        let plan = of_text(language, sample)?;
        let sample = Recipe { plan, headers: Vec::new(), ..recipe.clone() };
        self.toolchain_checks.once(sample.key(), || {
            let Err(complaint) = compile_plainly(launcher, &sample)? else { return Ok(()) };
            let (name, said) = (&language.name, complaint.message.trim_end());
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
fn finish(recipe: &Recipe, said: &str, folder: &Path) -> Result<()> {
    let plan = &recipe.plan;
    let is_needed = |name: &str| {
        plan.language.family.is_scripted() || plan.runs_among_files && !plan.language.needs(name)
    };
    for file in plan.files.iter().filter(|file| file.is_private && !is_needed(&file.name)) {
        // The build may have removed it.
        fs::remove_file(folder.join(&file.name)).ok();
    }
    let path = folder.join(WARNINGS);
    fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).ok();
    if !said.contains("arning") {
        return Ok(());
    }
    let said = conceal(said.into(), &plan.files);
    let said = String::from_utf8_lossy(&said);
    let lines = said.lines().skip_while(|line| !line.contains("arning")).take(MAX_WARNING_LINES);
    let lines =
        lines.map(|line| format!("{}\n", &line[..line.floor_char_boundary(MAX_WARNING_LINE)]));
    fs::write(&path, String::from_iter(lines)).cannot_at("write", &path)
}

/// What the language's `resolve` command prints among the program's files, however it ends.
pub fn resolve_imports(launcher: &mut dyn Launcher, recipe: &Recipe) -> Result<String> {
    let resolve = steps::on_all_sources(recipe, &recipe.plan.language.resolve);
    let script = format!("{resolve} > ../resolved; true");
    let product = compile(launcher, recipe, &script, None)?.ok();
    let printed = product.and_then(|product| product.scratch.open("resolved"));
    Ok(printed.and_then(|file| std::io::read_to_string(file).ok()).unwrap_or_default())
}

/// An installed library that the program includes, if its build failed only in linking.
fn unlinked_library(launcher: &mut dyn Launcher, recipe: &Recipe) -> Result<Option<Doubt>> {
    let language = &recipe.plan.language;
    let library = recipe.headers.iter().find(|header| language.is_library(&header.name));
    let Some(library) = library.filter(|_| !recipe.plan.has_own_build) else { return Ok(None) };
    let compiled =
        compile(launcher, recipe, &steps::whole(recipe, &["-fsyntax-only".into()]), None)?;
    Ok(compiled.is_ok().then(|| Doubt::UnlinkedLibrary(library.name.clone())))
}

fn compile_plainly(launcher: &mut dyn Launcher, recipe: &Recipe) -> Result<Compiled> {
    compile(launcher, recipe, &steps::whole(recipe, &[]), None)
}
