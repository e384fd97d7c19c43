//! A judge on the fake sandbox, for tests.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use super::schedule::{self, Row, RowProgram};
use super::{Executor, Judge, Runnable};
use crate::error::Result;
use crate::platform;
use crate::problem::fixture::Folder;
use crate::process::Ending;
use crate::process::fake::{Behaviour, FakeSandbox, Start};
use crate::process::stop::Cancellation;
use crate::program::Source;
use crate::results::{CaseResult, Submission};

/// A problem whose cases 1, 2, 3... all have the answer `ok`.
pub struct FakeProblem {
    pub folder: Folder,
    pub cancellation: Cancellation,
    pub jobs: usize,
}

impl FakeProblem {
    /// It has the executables `program`, `checker` and `interactor`.
    pub fn new(config: &str, inputs: &[&str]) -> Self {
        let folder = Folder::with(&[("grader.toml", config)]);
        for (number, input) in (1..).zip(inputs) {
            folder.write(format!("cases/{number}.in"), format!("{input}\n"));
            folder.write(format!("cases/{number}.out"), "ok\n");
        }
        let problem = Self { folder, cancellation: Cancellation::default(), jobs: 1 };
        problem.with_programs(&["program", "checker", "interactor"])
    }

    pub fn with_programs(self, paths: &[&str]) -> Self {
        for path in paths {
            platform::write_executable(&self.folder.path(path), b"\x7fELF").unwrap();
        }
        self
    }

    pub fn judge(
        &self,
        script: impl Fn(&Start) -> Result<Behaviour> + Send + Sync + 'static,
    ) -> (Judge, Arc<FakeSandbox>) {
        let sandbox = FakeSandbox::new(script);
        let mut settings = self.folder.settings(None);
        settings.jobs = NonZeroUsize::new(self.jobs);
        let executor =
            Executor::on(sandbox.clone(), self.cancellation.clone(), &settings, Vec::new());
        (Judge::new(&executor.unwrap(), &settings, self.folder.load()).unwrap(), sandbox)
    }

    pub fn program(&self, judge: &Judge) -> Runnable {
        let source = Source { path: self.folder.path("program"), ..Source::default() };
        match judge.executor.pool.alone(|worker| judge.build(worker, &source)).unwrap() {
            Ok(program) => program,
            Err(_) => panic!("an executable needs no build"),
        }
    }

    /// Judges `program` on every case, in a row that `adjust` may change.
    pub fn run(&self, judge: &Judge, adjust: impl FnOnce(&mut Row)) -> Vec<CaseResult> {
        let program = self.program(judge);
        let submission = Submission { limits: Some(program.limits.into()), ..Submission::new("") };
        let mut row = Row::new(judge, Some(RowProgram::Built(&program)), submission);
        adjust(&mut row);
        schedule::run(vec![row], &mut |_| {}).unwrap().remove(0).submission.cases
    }
}

/// A program that prints `ok`, and does what words such as `cpu=300 exit=1` say. Times are in
/// milliseconds.
pub fn acting(words: &str) -> Behaviour {
    let mut behaviour = Behaviour { stdout: "ok\n".into(), ..Behaviour::default() };
    for word in words.split_whitespace() {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        match name {
            "cpu" => behaviour.cpu = Duration::from_millis(value.parse().unwrap()),
            "idle" => behaviour.idle = Duration::from_millis(value.parse().unwrap()),
            "memory" => behaviour.memory = crate::base::units::Bytes::mib(value.parse().unwrap()),
            "exit" => behaviour.ending = Some(Ending::Exited(value.parse().unwrap())),
            "signal" => behaviour.ending = Some(Ending::Signalled(value.parse().unwrap())),
            "print" => behaviour.stdout = format!("{value}\n"),
            "flood" => behaviour.stdout = "ok\n".repeat(value.parse().unwrap()),
            "refused" => behaviour.doubt = Some(crate::doubt::Doubt::RefusedCall(value.into())),
            "disturbed" => behaviour.disturbed = true,
            "inconclusive" => behaviour.inconclusive = true,
            // Other words only tell inputs apart.
            _ => {}
        }
    }
    behaviour
}

/// The script in which each input says what is done with it.
pub fn as_told(start: &Start) -> Result<Behaviour> {
    Ok(acting(&start.input))
}

pub fn verdicts(cases: &[CaseResult]) -> String {
    Vec::from_iter(cases.iter().map(|case| case.verdict.to_string())).join(" ")
}
