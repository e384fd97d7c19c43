//! The config's commands that run once: `build`, and `setup` and `teardown` around the cases.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::time::Duration;

use super::runnable::shell_command;
use super::{Rejection, ending};
use crate::base::text::ByteString;
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::judge::Judge;
use crate::judge::pool::Slot;
use crate::problem::CommandUnderTest;
use crate::process::stop::Cancellation;
use crate::process::{Ending, Job, Launcher, Limits, NativeSandbox, Sandbox};

/// How much of the end of each of a failed step's two streams is kept.
const LOG_KEPT: usize = 8 << 10;

/// The setups that have been started. Dropping it tears them down.
#[derive(Default)]
pub struct Setups {
    /// Each with the launcher that keeps alive what its `setup` started.
    started: Vec<(CommandUnderTest, Box<dyn Launcher>)>,
}

impl Setups {
    /// Runs `build` and `setup`, unless these commands have no `setup` or `teardown`, or are
    /// started already. Says whether it did.
    pub fn start(&mut self, commands: &CommandUnderTest) -> Result<bool> {
        if commands.setup.is_none() && commands.teardown.is_none() || self.has(commands) {
            return Ok(false);
        }
        let mut launcher = NativeSandbox::off().launcher(&Cancellation::by_signal());
        let build = Step::new("build", &commands.build, commands);
        build.map_or(Ok(()), |build| build.require(&mut *launcher, None))?;

        let (_, launcher) = self.started.push_mut((commands.clone(), launcher));
        if let Some(setup) = Step::new("setup", &commands.setup, commands) {
            let log = tempfile::tempfile().cannot("make a file for the output of `setup`")?;
            setup.require(&mut **launcher, Some(&log))?;
        }
        Ok(true)
    }

    /// Whether these commands' `build` and `setup` have run. The problems of a set may share them.
    pub fn has(&self, commands: &CommandUnderTest) -> bool {
        self.started.iter().any(|(known, _)| {
            (&known.folder, &known.build, &known.setup, &known.teardown)
                == (&commands.folder, &commands.build, &commands.setup, &commands.teardown)
        })
    }

    /// Runs each `teardown`, and then kills what its `setup` started and is still running.
    pub fn finish(&mut self) -> Result<()> {
        let mut result = Ok(());
        while let Some((commands, _daemons)) = self.started.pop() {
            if let Some(teardown) = Step::new("teardown", &commands.teardown, &commands) {
                // The signal that stopped the run must not stop this.
                let mut launcher = NativeSandbox::off().launcher(&Cancellation::default());
                result = result.and(teardown.require(&mut *launcher, None));
            }
        }
        result
    }
}

impl Drop for Setups {
    /// An error has cut the run short, and that is the one to report.
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

impl Judge {
    /// Runs the config's `build` command, if it has one. Gives the end of its output if it fails.
    pub fn build_step(&self) -> Result<Option<Rejection>> {
        let commands = &self.problem.own;
        let Some(build) = Step::new("build", &commands.build, commands) else { return Ok(None) };
        let log =
            self.executor.pool.alone(|worker| build.run(worker.launchers.get(Slot::Main), None))?;
        Ok(log.map(|message| Rejection { message, doubt: None, repeatable: false }))
    }
}

struct Step<'a> {
    key: &'static str,
    words: Vec<OsString>,
    commands: &'a CommandUnderTest,
}

impl<'a> Step<'a> {
    fn new(
        key: &'static str,
        words: &Option<Vec<String>>,
        commands: &'a CommandUnderTest,
    ) -> Option<Self> {
        Some(Self { key, words: words.as_ref()?.iter().map(Into::into).collect(), commands })
    }

    /// If it fails, gives the end of its output and how it ended.
    fn run(
        &self,
        launcher: &mut dyn Launcher,
        daemon_log: Option<&File>,
    ) -> Result<Option<ByteString>> {
        let command = shell_command(self.commands, &self.words, &self.commands.folder)?;
        let limits = Limits::new(Duration::from_hours(24), Bytes::gib(1024), Bytes::gib(1024));
        let job = Job { args: &self.words[1..], daemon_log, ..Job::new(&command, limits) };
        let (mut stdout, outcome) = launcher.capture(job)?;
        let how = format!("the {} step failed: {}", self.key, ending::reason(&outcome, &limits));
        match outcome.ending {
            Ending::Exited(0) => return Ok(None),
            Ending::Cancelled => return Err(Error::new(how)),
            _ => {}
        }
        if let Some(mut log) = daemon_log {
            let read = log.rewind().and_then(|()| io::copy(&mut log, &mut stdout));
            read.cannot("read the output of `setup`")?;
        }
        let log = [stdout.last(LOG_KEPT), outcome.stderr.last(LOG_KEPT), how.into()].concat();
        Ok(Some(ByteString(log)))
    }

    fn require(&self, launcher: &mut dyn Launcher, daemon_log: Option<&File>) -> Result<()> {
        let Some(log) = self.run(launcher, daemon_log)? else { return Ok(()) };
        Err(Error::new(format!(
            "`{}` did not succeed:\n{}",
            self.key,
            String::from_utf8_lossy(&log)
        )))
    }
}
