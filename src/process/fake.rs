//! A sandbox for tests that starts no process and takes no time. A script says what each program
//! would do, and the fake holds that to the job's limits.

use std::any::Any;
use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::launcher::{ChildProcess, OutputStream, Peer};
use super::stop::Cancellation;
use super::{
    Command, Ending, Ends, Input, Isolation, Job, Launcher, Limit, Limits, Outcome, Sandbox,
    Scratch, Usage,
};
use crate::base::temp::TempFolder;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::Result;

/// A run, as the script sees it.
#[derive(Debug, Clone)]
pub struct Start {
    /// The executable's file name.
    pub program: String,
    /// Its stdin or else its first file, trimmed. An interactive program gets the interactor's.
    pub input: String,
    pub limits: Limits,
    /// How often this program has been started on this input before.
    pub repeats: usize,
    /// How many other runs were going on when it started.
    pub others: usize,
}

/// What a program would do if it had no limits.
#[derive(Debug, Default, Clone)]
pub struct Behaviour {
    pub stdout: String,
    pub stderr: String,
    /// By default it exits with 0.
    pub ending: Option<Ending>,
    pub cpu: Duration,
    /// How long it waits besides.
    pub idle: Duration,
    pub memory: Bytes,
    pub disturbed: bool,
    pub doubt: Option<Doubt>,
    pub inconclusive: bool,
}

type Script = dyn Fn(&Start) -> Result<Behaviour> + Send + Sync;

pub struct FakeSandbox {
    script: Box<Script>,
    /// Every run so far, and how many have not ended.
    runs: Mutex<(Vec<Start>, usize)>,
}

impl FakeSandbox {
    /// An error of the script's is one of the launcher.
    pub fn new(script: impl Fn(&Start) -> Result<Behaviour> + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { script: Box::new(script), runs: Mutex::default() })
    }

    pub fn starts(&self) -> Vec<Start> {
        self.runs.lock().unwrap().0.clone()
    }
}

impl Sandbox for FakeSandbox {
    fn isolation(&self) -> Result<Isolation> {
        Ok(Isolation::Namespaces)
    }

    fn launcher(self: Arc<Self>, cancellation: &Cancellation) -> Box<dyn Launcher> {
        Box::new(FakeLauncher { sandbox: self, cancellation: cancellation.clone(), scratch: None })
    }
}

struct FakeLauncher {
    sandbox: Arc<FakeSandbox>,
    cancellation: Cancellation,
    scratch: Option<TempFolder>,
}

thread_local! {
    /// What the last run was given. A dialogue starts its interactor just before its program.
    static LAST_INPUT: RefCell<String> = RefCell::default();
}

impl Launcher for FakeLauncher {
    fn scratch(&mut self, _command: &Command, _limits: &Limits) -> Result<Scratch> {
        Ok(Scratch::at(self.scratch.insert(TempFolder::new()?).path().into()))
    }

    fn spawn(&mut self, job: Job<'_>, peer: Peer) -> Result<Box<dyn ChildProcess>> {
        let input = match job.stdin.or(job.files.first()) {
            Some(Input(file)) => io::read_to_string(file).unwrap().trim().into(),
            None if peer == Peer::Partner => LAST_INPUT.take(),
            None => String::new(),
        };
        LAST_INPUT.set(input.clone());
        let program = Path::new(&job.command.argv[0]).file_name().unwrap().display().to_string();
        let start = {
            let (starts, going) = &mut *self.sandbox.runs.lock().unwrap();
            let same = starts.iter().filter(|run| run.program == program && run.input == input);
            let (repeats, others) = (same.count(), *going);
            *going += 1;
            starts.push_mut(Start { program, input, limits: job.limits, repeats, others }).clone()
        };
        let behaviour = (self.sandbox.script)(&start);
        self.sandbox.runs.lock().unwrap().1 -= 1;
        Ok(Box::new(FakeChild::new(behaviour?, &job.limits)))
    }

    fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }
}

/// It prints all that it has to say at once, and ends in the first wait. Of the two sides of a
/// dialogue, the one that takes less time ends first.
struct FakeChild {
    stdout: io::Cursor<String>,
    stderr: String,
    outcome: Outcome,
    has_ended: bool,
}

impl FakeChild {
    fn new(behaviour: Behaviour, limits: &Limits) -> Self {
        let Behaviour { stdout, stderr, cpu, memory, disturbed, doubt, inconclusive, .. } =
            behaviour;
        let wall = cpu + behaviour.idle;
        let ending = if memory > limits.memory {
            Ending::Exceeded(Limit::Memory)
        } else if cpu > limits.cpu {
            Ending::Exceeded(Limit::Cpu)
        } else if wall > limits.wall {
            Ending::Exceeded(Limit::Wall)
        } else {
            behaviour.ending.unwrap_or(Ending::Exited(0))
        };
        // A program is stopped just past its limit.
        let stopped = |time: Duration, limit| time.min(limit + Duration::from_millis(1));
        let usage =
            Usage { cpu: stopped(cpu, limits.cpu), wall: stopped(wall, limits.wall), memory };
        let outcome =
            Outcome { ending, usage, disturbed, doubt, inconclusive, ..Outcome::default() };
        Self { stdout: io::Cursor::new(stdout), stderr, outcome, has_ended: false }
    }
}

impl ChildProcess for FakeChild {
    fn wait(
        &mut self,
        partner: Option<&mut dyn ChildProcess>,
        _timeout: Duration,
    ) -> io::Result<()> {
        let partner = partner.and_then(|partner| (partner as &mut dyn Any).downcast_mut());
        let living = [Some(self), partner].into_iter().flatten().filter(|child| !child.has_ended);
        if let Some(first) = living.min_by_key(|child| child.outcome.usage.wall) {
            first.has_ended = true;
        }
        Ok(())
    }

    fn read(&mut self, stdout: &mut [u8], stderr: &mut Ends) -> io::Result<usize> {
        stderr.push(std::mem::take(&mut self.stderr).as_bytes());
        self.stdout.read(stdout)
    }

    fn is_open(&self, _stream: OutputStream) -> bool {
        self.stdout.position() < self.stdout.get_ref().len() as u64
    }

    fn ending(&self) -> Option<Ending> {
        self.has_ended.then_some(self.outcome.ending)
    }

    fn stop(&mut self, ending: Ending) {
        if !self.has_ended {
            self.outcome.ending = ending;
        }
    }

    fn finish(self: Box<Self>) -> Result<Outcome> {
        Ok(self.outcome)
    }
}
