//! The boundary between judging and the operating system: start this program, and tell me how it
//! ended. `native/` fills it for Unix, and `fake.rs` for tests.

use std::any::Any;
use std::io::{self, Read};
use std::sync::Arc;

use super::stop::Cancellation;
use super::{CleanEndings, Command, Dialogue, Ends, Isolation, Job, Limits, Outcome, Scratch};
use crate::error::{Context, Result};

/// What all workers' launchers have in common.
pub trait Sandbox: Send + Sync {
    /// The mechanism in force. The first call sets one up, and fails if none can be.
    fn isolation(&self) -> Result<Isolation>;

    /// The same, when `command` is about to be run by this many workers, whose launchers can then
    /// set themselves up side by side.
    fn isolation_for(&self, _command: &Command, _workers: usize) -> Result<Isolation> {
        self.isolation()
    }

    /// Starts nothing yet. Its runs end as cancelled once `cancellation` is set.
    fn launcher(self: Arc<Self>, cancellation: &Cancellation) -> Box<dyn Launcher>;
}

/// Runs one program at a time.
pub trait Launcher: Any + Send {
    /// Empties the scratch folder of the next run, so that files can be put in it beforehand and
    /// taken out afterwards. Files put in count towards `limits.files`.
    fn scratch(&mut self, command: &Command, limits: &Limits) -> Result<Scratch>;

    /// Starts a run, whose output the caller reads from the result.
    fn start<'a>(&'a mut self, job: Job<'_>) -> Result<Box<dyn Running + 'a>>;

    /// Runs a program here and an interactor on another launcher of the same sandbox, each reading
    /// what the other writes.
    fn converse(
        &mut self,
        program: Job<'_>,
        interactor: (&mut dyn Launcher, Job<'_>),
        clean: CleanEndings<'_>,
    ) -> Result<Dialogue>;

    /// Starts to let go of what it holds, without waiting for that as dropping does.
    fn dismiss(&self) {}

    /// Runs a job to its end, and keeps the ends of its output.
    fn capture(&mut self, job: Job<'_>) -> Result<(Ends, Outcome)> {
        let mut running = self.start(job)?;
        let mut stdout = Ends::default();
        io::copy(&mut running, &mut stdout).cannot("read a program's output")?;
        Ok((stdout, running.finish()?))
    }
}

/// Reads as the program's stdout, up to the output limit. Dropping it cancels the run.
pub trait Running: Read {
    /// Discards the rest of the output, and waits for the program's end.
    fn finish(self: Box<Self>) -> Result<Outcome>;
}
