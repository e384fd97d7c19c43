//! The three kinds of program that can be judged: the simulator, a submission, an own command.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ending;
use super::feed::History;
use super::own::Home;
use super::warm::Warmth;
use crate::base::text::ByteString;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::judge::Judge;
use crate::judge::pool::{Slot, Worker};
use crate::problem::Simulator;
use crate::process::{Command, Ending, Isolation, Job, Limits, WorkingDir};
use crate::program::{Built, Program, Source};
use crate::results::{CaseResult, Evidence, Reason, State, Submission, Verdict};

/// How much of the end of each of a failed build step's two streams is kept.
const BUILD_LOG: usize = 8 << 10;

/// A program that is ready to be judged.
pub struct Runnable {
    pub(super) kind: ProgramKind,
    /// With its language's allowance.
    pub limits: Limits,
    pub(super) slot: Slot,
    /// It is the problem's reference, so it cannot supply its own missing answers.
    pub is_reference: bool,
    /// It has a failure that no setting would allow, so its others are not run again to find one.
    pub(super) is_past_settings: AtomicBool,
    pub(super) history: History,
    /// Set once its cases may start warm.
    pub(super) warmth: OnceLock<Box<Warmth>>,
    /// The build without the setter's hidden files, which visible cases run in place of this one.
    pub(super) public: Option<Box<Runnable>>,
    /// This is the build without them, and the one for hidden cases failed.
    pub(super) hidden_rejection: Option<Rejection>,
}

pub(super) enum ProgramKind {
    Simulator(Simulator),
    Built {
        program: Box<Program>,
        command: Command,
    },
    /// The arguments are apart from the command because their placeholders vary by case.
    Own {
        command: Command,
        args: Vec<OsString>,
        home: Home,
    },
}

/// What came of building a submission.
pub enum BuildOutcome {
    Ready(Runnable),
    /// It does not compile.
    Rejected(Rejection),
}

#[derive(Serialize, Deserialize)]
pub struct Rejection {
    /// The compiler's.
    pub message: ByteString,
    /// Why the source may not be at fault.
    pub doubt: Option<Doubt>,
    /// The same source would be refused again.
    pub repeatable: bool,
}

impl Runnable {
    fn new(kind: ProgramKind, limits: Limits, slot: Slot) -> Self {
        let (is_reference, is_past_settings, history, warmth) = Default::default();
        let (public, hidden_rejection) = (None, None);
        Self {
            kind,
            limits,
            slot,
            is_reference,
            is_past_settings,
            history,
            warmth,
            public,
            hidden_rejection,
        }
    }

    pub(super) fn built(program: Box<Program>, base: Limits, slot: Slot) -> Self {
        let (command, limits) = (program.command(&base), program.limits(base));
        Self::new(ProgramKind::Built { program, command }, limits, slot)
    }

    /// The built program, if it is a submission.
    pub fn program(&self) -> Option<&Program> {
        match &self.kind {
            ProgramKind::Built { program, .. } => Some(program),
            ProgramKind::Simulator(_) | ProgramKind::Own { .. } => None,
        }
    }

    /// Its record, with no cases yet.
    pub fn submission(&self, id: impl Into<String>) -> Submission {
        Submission {
            program: self.program().and_then(|program| program.provenance().ok()),
            warnings: self.warnings(),
            limits: (!self.is_simulator()).then(|| self.limits.into()),
            ..Submission::new(id)
        }
    }

    /// What the compiler said, unless it had hidden files before it.
    pub fn warnings(&self) -> Option<ByteString> {
        self.public.as_deref().unwrap_or(self).program()?.warnings()
    }

    pub fn is_simulator(&self) -> bool {
        matches!(self.kind, ProgramKind::Simulator(_))
    }
}

impl Rejection {
    /// The result of a case that needed this build.
    pub(super) fn fails_case(&self) -> CaseResult {
        let mut result =
            CaseResult::new(Verdict::CompileError).because(Reason::NotBuiltWithHiddenFiles);
        result.detail_mut().add(Evidence::Stderr(self.message.clone()));
        CaseResult { doubt: self.doubt.clone().map(Box::new), ..result }
    }

    /// The submission, as one that does not compile.
    pub fn describe(&self, mut submission: Submission) -> Submission {
        submission.doubts.extend(self.doubt.clone());
        Submission { state: State::CompileError(self.message.clone()), ..submission }
    }
}

impl BuildOutcome {
    /// The record of this entry, with no cases yet.
    pub fn submission(&self, id: impl Into<String>) -> Submission {
        match self {
            Self::Rejected(rejection) => rejection.describe(Submission::new(id)),
            Self::Ready(runnable) => runnable.submission(id),
        }
    }
}

impl Judge {
    /// Builds a submission. `Err` is never the submission's fault.
    pub fn enter(&self, worker: &mut Worker, source: &Source) -> Result<BuildOutcome> {
        let whole = self.build_once(worker, source)?;
        let Some(public) = source.without_hidden_files() else { return Ok(whole) };
        if !self.has_visible_cases() {
            let BuildOutcome::Rejected(rejection) = whole else { return Ok(whole) };
            let mut message = b"it does not build with the hidden files\n".to_vec();
            if let Ok(BuildOutcome::Rejected(alone)) = self.build_once(worker, &public) {
                message.extend(b"Without them, the compiler says:\n".iter().chain(&*alone.message));
            }
            return Ok(BuildOutcome::Rejected(Rejection {
                message: ByteString(message),
                ..rejection
            }));
        }
        Ok(match (self.build_once(worker, &public)?, whole) {
            (BuildOutcome::Ready(public), BuildOutcome::Ready(whole)) => {
                BuildOutcome::Ready(Runnable { public: Some(public.into()), ..whole })
            }
            (BuildOutcome::Ready(public), BuildOutcome::Rejected(rejection)) => {
                BuildOutcome::Ready(Runnable { hidden_rejection: Some(rejection), ..public })
            }
            (rejected, _) => rejected,
        })
    }

    pub(super) fn has_visible_cases(&self) -> bool {
        self.problem.cases.iter().any(|case| case.visible)
    }

    fn build_once(&self, worker: &mut Worker, source: &Source) -> Result<BuildOutcome> {
        let built = self.build(worker, source)?;
        if matches!(built, Built::Rejected { .. }) && source.depends_on_set_up() && !source.trusted
        {
            // If the reference does not build either, the provided files or commands are at fault.
            self.reference(worker)?;
        }
        Ok(match built {
            Built::Ready(program) => {
                BuildOutcome::Ready(Runnable::built(program, self.limits, Slot::Main))
            }
            Built::Rejected { message, doubt, repeatable } => BuildOutcome::Rejected(Rejection {
                message: message.as_str().into(),
                doubt,
                repeatable,
            }),
        })
    }

    /// How an entry is confined. Asking also gets the workers' sandboxes ready for it.
    pub fn isolation_of(&self, entry: &BuildOutcome) -> Result<Isolation> {
        match entry {
            BuildOutcome::Ready(Runnable { kind: ProgramKind::Built { command, .. }, .. }) => self
                .executor
                .sandbox
                .isolation_for(command, self.executor.pool.jobs().min(self.problem.selected.len())),
            BuildOutcome::Ready(_) => Ok(Isolation::None),
            BuildOutcome::Rejected(_) => self.executor.sandbox.isolation(),
        }
    }

    pub fn simulator(&self, simulator: Simulator) -> Runnable {
        Runnable {
            is_reference: true,
            ..Runnable::new(ProgramKind::Simulator(simulator), self.limits, Slot::Main)
        }
    }

    /// The user's own command, to be run in `folder` as their shell would run it.
    pub fn own_command(&self, words: &[OsString], folder: &Path) -> Result<Runnable> {
        let (command, args) = (self.shell_command(words, folder)?, words[1..].to_vec());
        let has_extension = args.first().is_some_and(|word| Path::new(word).extension().is_some());
        let extensions = if has_extension { self.builder.extensions()? } else { Vec::new() };
        let home = Home::new(folder, &args, &extensions)?;
        Ok(Runnable::new(ProgramKind::Own { command, args, home }, self.limits, Slot::Main))
    }

    /// Runs the config's `build` command, if it has one. Gives the end of its output if it fails.
    pub fn build_step(&self) -> Result<Option<Rejection>> {
        let Some(words) = &self.problem.own.build else { return Ok(None) };
        let words: Vec<_> = words.iter().map(Into::into).collect();
        let command = self.shell_command(&words, &self.problem.own.folder)?;
        let limits =
            Limits::new(Duration::from_secs(24 * 3600), Bytes::gib(1024), Bytes::gib(1024));
        let job = Job { args: &words[1..], ..Job::new(&command, limits) };
        let (stdout, outcome) =
            self.executor.pool.alone(|worker| worker.launchers.get(Slot::Main).capture(job))?;
        let how = format!("the build step failed: {}", ending::reason(&outcome, &limits));
        match outcome.ending {
            Ending::Exited(0) => Ok(None),
            Ending::Cancelled => Err(Error::new(how)),
            _ => {
                let log = [stdout.last(BUILD_LOG), outcome.stderr.last(BUILD_LOG), how.into()];
                Ok(Some(Rejection {
                    message: ByteString(log.concat()),
                    doubt: None,
                    repeatable: false,
                }))
            }
        }
    }

    /// The executable that `words` start with, in the user's environment and the config's.
    fn shell_command(&self, words: &[OsString], folder: &Path) -> Result<Command> {
        let mut env: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
        env.extend(self.problem.own.env.iter().map(|(name, value)| (name.into(), value.into())));
        let folder = std::path::absolute(Path::new(".").join(folder)).cannot_at("find", folder)?;
        let name = words.first().ok_or_else(|| Error::new("the command is empty"))?;
        let path = which::which_in(name, env.get(&OsString::from("PATH")), &folder).map_err(|_| {
            let advice = match folder.join(name).exists() {
                true if name.as_encoded_bytes().contains(&b'/') => "it is not executable; to run a source file, leave out the `--`",
                true => "start a path in this folder with ./, or leave out the `--` to run a source file",
                false => "check its spelling, and give each argument as a word of its own",
            };
            Error::new(format!("cannot find the command `{}`", name.display())).advise(advice)
        })?;
        // A script sees the path that it is started by, which must not be this machine's.
        let is_path = name.as_encoded_bytes().contains(&b'/');
        Ok(Command {
            argv: vec![if is_path { name.clone() } else { path.into() }],
            env: env.into_iter().collect(),
            working_dir: WorkingDir::Folder { folder, called: name.clone() },
        })
    }

    pub(super) fn build(&self, worker: &mut Worker, source: &Source) -> Result<Built> {
        self.executor.beside_others(|| self.builder.build(worker.launchers.get(Slot::Main), source))
    }
}
