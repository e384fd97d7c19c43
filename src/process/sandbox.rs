//! Choosing the mechanism that confines programs, by trying each in full.

use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use super::Isolation;
use super::launcher::Connection;
use super::wire::Setup;
use crate::error::{Error, Result};

/// What all workers' launchers have in common.
#[derive(Default)]
pub struct Sandbox {
    secret: Vec<PathBuf>,
    private: Vec<PathBuf>,
    choice: OnceLock<Result<Choice>>,
    /// The launcher that proved the choice, kept for the first worker that needs one.
    proven: Mutex<Option<Connection>>,
}

struct Choice {
    isolation: Isolation,
    refusals: Vec<String>,
}

impl Sandbox {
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

    /// The mechanism in force. The first call sets one up, and fails if none can be.
    pub fn isolation(&self) -> Result<Isolation> {
        self.choice().map(|choice| choice.isolation)
    }

    /// Why each mechanism that is preferred to the one in force could not be used.
    pub fn refusals(&self) -> &[String] {
        self.choice().map_or(&[], |choice| &choice.refusals)
    }

    /// A launcher under the mechanism in force.
    pub(super) fn connect(&self) -> Result<Connection> {
        let isolation = self.isolation()?;
        let proven = self.proven.lock().ok().and_then(|mut proven| proven.take());
        proven.map_or_else(|| self.connect_with(isolation), Ok)
    }

    pub(super) fn connect_with(&self, isolation: Isolation) -> Result<Connection> {
        let abi = env::var("GRADER_LANDLOCK_ABI").ok().and_then(|abi| abi.parse().ok());
        Connection::open(&Setup {
            isolation,
            secret: self.secret.iter().map(Into::into).collect(),
            private: self.private.iter().map(Into::into).collect(),
            temp_folder: env::temp_dir().into(),
            landlock_abi: abi.unwrap_or(u32::MAX),
        })
    }

    fn choice(&self) -> Result<&Choice> {
        self.choice.get_or_init(|| self.probe()).as_ref().map_err(Error::clone)
    }

    fn probe(&self) -> Result<Choice> {
        let mut refusals = Vec::new();
        for isolation in [Isolation::Namespaces, Isolation::Landlock] {
            match self.connect_with(isolation) {
                Ok(connection) => {
                    if let Ok(mut proven) = self.proven.lock() {
                        *proven = Some(connection);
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
