//! Turning a recipe into a cache entry: at most once, by a shortcut where one pays, and without
//! blaming a source for a toolchain that cannot build anything.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::cache::{Cache, Entry};
use super::compile::{self, Compiled, PROGRAM, compile};
use super::identify::of_text;
use super::memo::Memo;
use super::recipe::Recipe;
use super::shortcut::Shortcut;
use crate::error::{Error, Result};
use crate::process::Launcher;

/// The entry of a build that worked, or the compiler's complaint.
pub type Made = std::result::Result<Entry, String>;

pub struct Workshop {
    pub cache: Cache,
    /// Held while a key is being built; afterwards, the complaint if there was one. Complaints
    /// are not cached on disk, since installing a library can end one.
    turns: Memo<Mutex<Option<String>>>,
    /// For each common part, the builds that are known to want it.
    wanted: Memo<Mutex<HashSet<String>>>,
    soundness: Memo<OnceLock<Result<()>>>,
}

impl Workshop {
    pub fn new(cache: Cache) -> Self {
        Self { cache, turns: <_>::default(), wanted: <_>::default(), soundness: <_>::default() }
    }

    /// Counts a build that may be coming towards the shortcut that it could take.
    pub fn expect(&self, recipe: &Recipe) {
        if let Some(shortcut) = Shortcut::of(recipe) {
            self.want(&shortcut.recipe(recipe).0.key(), recipe);
        }
    }

    fn want(&self, common: &str, user: &Recipe) -> u32 {
        let users = self.wanted.slot(common);
        let mut users = users.lock().unwrap_or_else(PoisonError::into_inner);
        users.insert(user.key());
        users.len() as u32
    }

    pub fn make(&self, launcher: &mut Launcher, recipe: &Recipe) -> Result<Made> {
        let key = recipe.key();
        let turn = self.turns.slot(&key);
        let mut complaint = turn.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = complaint.clone().map(Err).or_else(|| self.cache.find(&key).map(Ok)) {
            return Ok(known);
        }
        if recipe.plan.language.build.is_empty() {
            return self.cache.store(&key, |folder| compile::write_files(recipe, folder)).map(Ok);
        }
        let compiled = match self.by_shortcut(launcher, recipe)? {
            Some(Ok(scratch)) => Ok(scratch),
            _ => plainly(launcher, recipe)?,
        };
        match compiled {
            Ok(scratch) => {
                self.cache.store(&key, |folder| scratch.copy_out(PROGRAM, folder)).map(Ok)
            }
            Err(said) => {
                self.check_toolchain(launcher, recipe)?;
                Ok(Err(complaint.insert(said).clone()))
            }
        }
    }

    fn by_shortcut(&self, launcher: &mut Launcher, recipe: &Recipe) -> Result<Option<Compiled>> {
        let Some(shortcut) = Shortcut::of(recipe) else { return Ok(None) };
        let Some(common) = self.common_part(launcher, shortcut, recipe)? else { return Ok(None) };
        let mut command = compile::command(recipe);
        shortcut.apply(&common.files, &mut command);
        compile(launcher, recipe, &command, |scratch| shortcut.prepare(&common.files, scratch))
            .map(Some)
    }

    fn common_part(
        &self,
        launcher: &mut Launcher,
        shortcut: Shortcut,
        user: &Recipe,
    ) -> Result<Option<Entry>> {
        let (recipe, folder) = shortcut.recipe(user);
        let key = recipe.key();
        if let Some(entry) = self.cache.find(&key) {
            return Ok(Some(entry));
        }
        // Builds of earlier runs count too, for someone who edits and runs one file.
        let so_far = self.cache.recall::<u32>(&key).unwrap_or(0).saturating_add(1);
        self.cache.note(&key, &so_far);
        if so_far.max(self.want(&key, user)) < shortcut.worth() {
            return Ok(None);
        }
        let turn = self.turns.slot(&key);
        // While another worker precompiles a header, building without it beats waiting.
        let waits = shortcut == Shortcut::GoLibrary;
        let complaint = if waits { turn.lock().ok() } else { turn.try_lock().ok() };
        let Some(mut complaint) = complaint.filter(|said| said.is_none()) else { return Ok(None) };
        if let Some(entry) = self.cache.find(&key) {
            return Ok(Some(entry));
        }
        match plainly(launcher, &recipe)? {
            Ok(scratch) => Ok(self.cache.store(&key, |to| scratch.copy_out(folder, to)).ok()),
            Err(said) => {
                *complaint = Some(said);
                Ok(None)
            }
        }
    }

    /// Fails if the language's sample does not build with these flags either.
    fn check_toolchain(&self, launcher: &mut Launcher, recipe: &Recipe) -> Result<()> {
        let language = &recipe.plan.language;
        let Some(sample) = &language.sample else { return Ok(()) };
        let sample = Recipe { plan: of_text(language, sample)?, ..recipe.clone() };
        self.soundness.once(&sample.key(), || {
            plainly(launcher, &sample)?.map(drop).map_err(|said| {
                let name = &language.name;
                let install = language.install.as_deref().unwrap_or("reinstall its toolchain");
                Error::new(format!(
                    "even the simplest {name} program does not build\n{}",
                    said.trim_end()
                ))
                .advise(format_args!(
                    "check the flags in [language.{name}], add missing paths to [sandbox] read, \
                         or {install}"
                ))
            })
        })
    }
}

fn plainly(launcher: &mut Launcher, recipe: &Recipe) -> Result<Compiled> {
    compile(launcher, recipe, &compile::command(recipe), |_| Ok(()))
}
