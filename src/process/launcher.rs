//! The boundary between judging and the operating system: start this program, pass its bytes, and
//! tell me how it ended. `unix/` and `portable/` fill it with processes, and `fake.rs` with a script.

use std::any::Any;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::stop::Cancellation;
use super::{Command, Ending, Ends, Isolation, Job, Limits, Outcome, Scratch};
use crate::error::Result;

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

/// Runs one program at a time. Callers use `start`, `capture` and `converse`, which are built on it.
pub trait Launcher: Send + 'static {
    /// Empties the scratch folder of the next run, so that files can be put in it beforehand and
    /// taken out afterwards. Files put in count towards `limits.files`.
    fn scratch(&mut self, command: &Command, limits: &Limits) -> Result<Scratch>;

    /// Starts a program, and holds it to every limit but that on output.
    fn spawn(&mut self, job: Job<'_>, peer: Peer) -> Result<Box<dyn ChildProcess>>;

    /// The one that it was made with.
    fn cancellation(&self) -> &Cancellation;

    /// Starts to let go of what it holds, without waiting for that as dropping does.
    fn dismiss(&self) {}
}

/// Who is at the other end of a program's streams.
#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    /// The grader, which reads as fast as it can. If the program has to wait for that, it is not
    /// the program's fault.
    Grader,
    /// The other side of a dialogue, which may never listen. The input is what [`ChildProcess::write`] gets.
    Partner,
}

#[derive(Clone, Copy)]
pub enum OutputStream {
    Stdout,
    Stderr,
}

/// A started program, with all that it starts. Only `wait` blocks. Dropping it kills them all.
pub trait ChildProcess: Any {
    /// Waits, for at most `timeout`, until something new happens to it or to a `partner` from the
    /// same sandbox: it prints, closes a stream, has room for input again, is found idle, or ends.
    fn wait(&mut self, partner: Option<&mut dyn ChildProcess>, timeout: Duration)
    -> io::Result<()>;

    /// Takes what the last wait found, and says how much of `stdout` it filled. With an empty
    /// buffer, the output is kept for a later call, and the program may have to wait.
    fn read(&mut self, stdout: &mut [u8], stderr: &mut Ends) -> io::Result<usize>;

    /// Whether more may come. A program may close a stream and go on.
    fn is_open(&self, stream: OutputStream) -> bool;

    /// How it ended, once it has. A launcher that failed counts as having cancelled it.
    fn ending(&self) -> Option<Ending>;

    /// Kills it. Unless it has ended already, or is being stopped, it ends as `ending`.
    fn stop(&mut self, ending: Ending);

    /// All that is known of the ended run, but for its output.
    fn finish(self: Box<Self>) -> Result<Outcome>;

    /// Gives it as much of `input` as it has room for. This and the next two are for dialogues only.
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        Ok(input.len())
    }

    fn close_input(&mut self) {}

    /// Whether it has ended, or has been found waiting at some time after `moment`. The answer may
    /// take several calls, with waits between them.
    fn is_idle_since(&mut self, _moment: Instant) -> bool {
        true
    }
}
