//! A sandbox for tests that starts no process and takes no time. A script says what each program
//! would do, and the fake holds that to the job's limits.

use std::any::Any;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::stop::Cancellation;
use super::{
    CleanEndings, Command, Dialogue, Ending, Ends, Input, Isolation, Job, Launcher, Limit, Limits,
    Outcome, Running, Sandbox, Scratch, Speaker, Usage,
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

struct FakeRun {
    stdout: Cursor<String>,
    outcome: Outcome,
}

impl FakeLauncher {
    fn run(&self, job: &Job, input: String) -> Result<FakeRun> {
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
        let mut run = behaviour?.under(&job.limits);
        if self.cancellation.is_set() {
            run.outcome.ending = Ending::Cancelled;
        }
        Ok(run)
    }
}

impl Behaviour {
    fn under(self, limits: &Limits) -> FakeRun {
        let (output, wall) = (Bytes(self.stdout.len() as u64), self.cpu + self.idle);
        let passed = [
            (output > limits.output, Limit::Output),
            (self.memory > limits.memory, Limit::Memory),
            (self.cpu > limits.cpu, Limit::Cpu),
            (wall > limits.wall, Limit::Wall),
        ];
        let ending = match passed.into_iter().find(|(is_passed, _)| *is_passed) {
            Some((_, limit)) => Ending::Exceeded(limit),
            None => self.ending.unwrap_or(Ending::Exited(0)),
        };
        // A program is stopped just past its limit.
        let stopped = |time: Duration, limit| time.min(limit + Duration::from_millis(1));
        let (cpu, wall) = (stopped(self.cpu, limits.cpu), stopped(wall, limits.wall));
        let mut stderr = Ends::default();
        stderr.push(self.stderr.as_bytes());
        let Self { stdout, memory, disturbed, doubt, inconclusive, .. } = self;
        let usage = Usage { cpu, wall, memory };
        let outcome = Outcome {
            ending,
            usage,
            output,
            stderr,
            dialogue: None,
            disturbed,
            doubt,
            asked_for_too_much: false,
            inconclusive,
        };
        FakeRun { stdout: Cursor::new(stdout), outcome }
    }
}

impl Launcher for FakeLauncher {
    fn scratch(&mut self, _command: &Command, _limits: &Limits) -> Result<Scratch> {
        Ok(Scratch::new(self.scratch.insert(TempFolder::new()?).path().into(), None))
    }

    fn start<'a>(&'a mut self, job: Job<'_>) -> Result<Box<dyn Running + 'a>> {
        Ok(Box::new(self.run(&job, input_of(&job))?))
    }

    /// Each side says all that it has to say at once. The one that takes less time ends first.
    fn converse(
        &mut self,
        program: Job<'_>,
        (other, interactor): (&mut dyn Launcher, Job<'_>),
        _clean: CleanEndings<'_>,
    ) -> Result<Dialogue> {
        let (other, input) =
            ((other as &dyn Any).downcast_ref::<Self>().unwrap(), input_of(&interactor));
        let (interactor, program) =
            (other.run(&interactor, input.clone())?, self.run(&program, input)?);
        let mut transcript = super::dialogue::Recorder::default();
        transcript.record(Speaker::Interactor, interactor.stdout.get_ref().as_bytes());
        transcript.record(Speaker::Program, program.stdout.get_ref().as_bytes());
        let (interactor, program) = (interactor.outcome, program.outcome);
        let interactor_first = interactor.usage.wall < program.usage.wall;
        Ok(Dialogue { program, interactor, interactor_first, transcript: transcript.finish() })
    }
}

fn input_of(job: &Job) -> String {
    let text = job.stdin.or(job.files.first()).map(|Input(file)| io::read_to_string(file).unwrap());
    text.unwrap_or_default().trim().into()
}

impl Read for FakeRun {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stdout.read(buffer)
    }
}

impl Running for FakeRun {
    fn finish(self: Box<Self>) -> Result<Outcome> {
        Ok(self.outcome)
    }
}
