//! Choosing the mechanism that confines programs, by trying each in full.

use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use super::connection::Connection;
use super::ulimit;
use super::wire::{Image, Setup};
use crate::error::{Context, Error, Result};
use crate::process::{Command, Isolation};

#[derive(Default)]
pub struct NativeSandbox {
    secret: Vec<PathBuf>,
    private: Vec<PathBuf>,
    /// The mechanism in force, and why each that is preferred to it could not be used.
    choice: OnceLock<Result<(Isolation, Vec<String>)>>,
    /// The launchers that were started to make the choice, kept for the first workers.
    spare: Mutex<Vec<Arc<Connection>>>,
}

impl NativeSandbox {
    /// A sandbox that hides these paths even where they lie inside something that it shows.
    ///
    /// A `private` folder is shown to a program that lists it among the paths it reads, and a
    /// `secret` one never is. The home folder is secret, and the current folder private.
    pub fn new(mut secret: Vec<PathBuf>, mut private: Vec<PathBuf>) -> Arc<Self> {
        secret.extend(env::home_dir());
        private.extend(env::current_dir());
        Arc::new(Self { secret, private, ..Self::default() })
    }

    /// Limits, scratch folders and clean-up, but no confinement.
    pub fn off() -> Arc<Self> {
        Arc::new(Self { choice: Ok((Isolation::None, Vec::new())).into(), ..Self::default() })
    }

    /// Why each mechanism that is preferred to the one in force could not be used.
    pub fn refusals(&self) -> &[String] {
        let choice = self.choice.get_or_init(|| self.probe(None, 1));
        choice.as_ref().map_or(&[], |(_, refusals)| refusals)
    }

    /// The mechanism in force. The first call starts launchers for this many workers.
    pub(super) fn choose(&self, first: Option<&Command>, workers: usize) -> Result<Isolation> {
        let choice = self.choice.get_or_init(|| self.probe(first, workers));
        choice.as_ref().map(|(isolation, _)| *isolation).map_err(Error::clone)
    }

    /// A launcher under the mechanism in force.
    pub(super) fn connect(&self, command: &Command) -> Result<Arc<Connection>> {
        let isolation = self.choose(Some(command), 1)?;
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        spare.map_or_else(|| self.open(isolation, Some(command)), Ok)?.ready()
    }

    pub(super) fn open(
        &self,
        isolation: Isolation,
        first: Option<&Command>,
    ) -> Result<Arc<Connection>> {
        Connection::open(&Setup {
            isolation,
            secret: self.secret.iter().map(Into::into).collect(),
            private: self.private.iter().map(Into::into).collect(),
            read: first.into_iter().flat_map(Image::new).flat_map(|image| image.read).collect(),
        })
    }

    fn probe(&self, first: Option<&Command>, workers: usize) -> Result<(Isolation, Vec<String>)> {
        if let Some(obstacle) = ulimit::obstacle(None) {
            return Err(ulimit::refusal(&obstacle));
        }
        let mut refusals = Vec::new();
        for isolation in [Isolation::Namespaces, Isolation::Landlock] {
            let start = || {
                let tried = self.open(isolation, first)?;
                let others = (1..workers).map(|_| self.open(isolation, first));
                let mut all = others.collect::<Result<Vec<_>>>()?;
                all.push(tried.ready()?);
                self.spare.lock().map(|mut spare| *spare = all).cannot("keep a launcher")
            };
            match start() {
                Ok(()) => return Ok((isolation, refusals)),
                Err(error) => refusals.push(format!("{isolation}: {error}")),
            }
        }
        Err(Error::new(format!("no sandbox works here\n  {}", refusals.join("\n  "))).advise(
            "use Linux 5.14 or later, and either allow user namespaces (sysctl \
             user.max_user_namespaces) or turn on Landlock (`landlock` in the lsm= boot option; \
             Docker 23 or later). To run code that you trust without a sandbox, pass --no-sandbox",
        ))
    }
}
