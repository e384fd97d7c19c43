//! The grader's side of real processes. This file chooses the mechanism that confines them, by
//! trying each in full.

mod cgroup;
mod dialogue;
mod launcher;
mod running;
mod terminal;

use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use self::launcher::{Connection, NativeLauncher};
use super::stop::Cancellation;
use super::{Command, Isolation, Launcher, Sandbox};
use crate::error::{Error, Result};
use crate::process::ulimit::HardLimits;
use crate::process::wire::{Program, Setup};

#[derive(Default)]
pub struct NativeSandbox {
    secret: Vec<PathBuf>,
    private: Vec<PathBuf>,
    hard_limits: HardLimits,
    choice: OnceLock<Result<Choice>>,
    /// The launchers that were started to make the choice, kept for the first workers.
    spare: Mutex<Vec<Connection>>,
}

struct Choice {
    isolation: Isolation,
    refusals: Vec<String>,
}

impl Sandbox for NativeSandbox {
    fn isolation(&self) -> Result<Isolation> {
        self.choice().map(|choice| choice.isolation)
    }

    fn isolation_for(&self, command: &Command, workers: usize) -> Result<Isolation> {
        self.choice.get_or_init(|| self.probe(Some(command), workers));
        self.isolation()
    }

    fn launcher(self: Arc<Self>, cancellation: &Cancellation) -> Box<dyn Launcher> {
        Box::new(NativeLauncher::new(self, cancellation.clone()))
    }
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
        let choice = Choice { isolation: Isolation::None, refusals: Vec::new() };
        Arc::new(Self { choice: Ok(choice).into(), ..Self::default() })
    }

    /// Why each mechanism that is preferred to the one in force could not be used.
    pub fn refusals(&self) -> &[String] {
        self.choice().map_or(&[], |choice| &choice.refusals)
    }

    /// A launcher under the mechanism in force.
    fn connect(&self, command: &Command) -> Result<Connection> {
        let isolation = self.isolation_for(command, 1)?;
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        spare.map_or_else(|| self.open(isolation, Some(command)), Ok)?.ready()
    }

    fn open(&self, isolation: Isolation, first: Option<&Command>) -> Result<Connection> {
        let abi = env::var("GRADER_LANDLOCK_ABI").ok().and_then(|abi| abi.parse().ok());
        Connection::open(&Setup {
            isolation,
            secret: self.secret.iter().map(Into::into).collect(),
            private: self.private.iter().map(Into::into).collect(),
            read: first.map(|command| Program::from(command).read).unwrap_or_default(),
            temp_folder: env::temp_dir().into(),
            landlock_abi: abi.unwrap_or(u32::MAX),
        })
    }

    fn choice(&self) -> Result<&Choice> {
        self.choice.get_or_init(|| self.probe(None, 1)).as_ref().map_err(Error::clone)
    }

    fn probe(&self, first: Option<&Command>, workers: usize) -> Result<Choice> {
        if let Some(obstacle) = self.hard_limits.obstacle(None) {
            return Err(obstacle.refusal());
        }
        let mut refusals = Vec::new();
        for isolation in [Isolation::Namespaces, Isolation::Landlock] {
            let start = || {
                let tried = self.open(isolation, first)?;
                let others = (1..workers).map(|_| self.open(isolation, first));
                let mut all = others.collect::<Result<Vec<_>>>()?;
                all.push(tried.ready()?);
                Result::<_>::Ok(all)
            };
            match start() {
                Ok(started) => {
                    if let Ok(mut spare) = self.spare.lock() {
                        *spare = started;
                    }
                    return Ok(Choice { isolation, refusals });
                }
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
