//! The three kinds of program that can be judged: a submission, a command under test, the simulator.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

use serde::{Deserialize, Serialize};

use super::feed::FeedHistory;
use super::folders::Home;
use super::ledger::Ledger;
use super::placeholder::{Placeholder, expand};
use crate::base::text::ByteString;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::judge::Judge;
use crate::judge::pool::Slot;
use crate::problem::{CommandUnderTest, Simulator, Variant};
use crate::process::{Command, Limits, WorkingDir};
use crate::program::{Program, Provenance, WarmStart};
use crate::results::{CaseResult, Evidence, Reason, State, Submission, Verdict};

/// What came of building a program.
pub type Build = Result<Runnable, Rejection>;

/// A program that is ready to be judged.
pub struct Runnable {
    pub(super) kind: ProgramKind,
    /// With its language's allowance.
    pub limits: Limits,
    pub(super) slot: Slot,
    /// It is the problem's reference, so it cannot supply its own missing answers.
    pub is_reference: bool,
    /// The builds that some cases run in place of this one.
    pub(in crate::judge) variants: Vec<(Variant, Build)>,
    /// Where it has several builds: what the source as a whole is, and what its author may be told.
    pub(in crate::judge) summary: Option<(Option<Provenance>, Option<ByteString>)>,
    /// It has a failure that no setting would allow, so its others are not run again to find one.
    pub(super) is_past_settings: AtomicBool,
    pub(super) history: FeedHistory,
    /// Set once its cases may start warm.
    pub(super) warm_starts: OnceLock<Box<WarmStarts>>,
}

pub(super) enum ProgramKind {
    Simulator(Simulator),
    Built {
        program: Box<Program>,
        command: Command,
    },
    Command {
        usual: ShellCommand,
        /// Those that `[[case]]` puts in its place, by their words.
        of_cases: BTreeMap<Vec<String>, ShellCommand>,
    },
}

pub(super) struct ShellCommand {
    pub command: Command,
    /// They are apart from the command because their placeholders vary by case.
    pub args: Vec<OsString>,
    pub home: Home,
}

/// One program's warm starts, for all workers.
pub(super) struct WarmStarts {
    /// `None` if our side could not prepare it.
    pub start: OnceLock<Option<WarmStart>>,
    pub ledger: Mutex<Ledger>,
}

/// Why a program does not compile.
#[derive(Clone, Serialize, Deserialize)]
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
        let is_reference =
            matches!(kind, ProgramKind::Simulator(_)) || matches!(slot, Slot::Tool(_));
        let (variants, summary, is_past_settings, history, warm_starts) = Default::default();
        Self {
            kind,
            limits,
            slot,
            is_reference,
            variants,
            summary,
            is_past_settings,
            history,
            warm_starts,
        }
    }

    /// In a tool's slot, it is the reference.
    pub(in crate::judge) fn built(program: Box<Program>, base: Limits, slot: Slot) -> Self {
        let (command, limits) = (program.command(&base), program.limits(base));
        Self::new(ProgramKind::Built { program, command }, limits, slot)
    }

    pub fn simulator(judge: &Judge, simulator: Simulator) -> Self {
        Self::new(ProgramKind::Simulator(simulator), judge.limits, Slot::Main)
    }

    /// The command under test, to be run in `folder` as the user's shell would run it.
    pub fn command(judge: &Judge, words: &[OsString], folder: &Path) -> Result<Self> {
        let usual = ShellCommand::new(judge, words, folder)?;
        let mut of_cases = BTreeMap::new();
        for line in judge.problem.cases.iter().flat_map(|case| &case.settings.command) {
            if !of_cases.contains_key(line) {
                let words = Vec::from_iter(line.iter().map(Into::into));
                let command = ShellCommand::new(judge, &words, &judge.problem.own.folder)?;
                of_cases.insert(line.clone(), command);
            }
        }
        Ok(Self::new(ProgramKind::Command { usual, of_cases }, judge.limits, Slot::Main))
    }

    /// The built program, if it is a submission.
    pub fn program(&self) -> Option<&Program> {
        match &self.kind {
            ProgramKind::Built { program, .. } => Some(program),
            ProgramKind::Simulator(_) | ProgramKind::Command { .. } => None,
        }
    }

    pub(super) fn variant(&self, wanted: Variant) -> Result<&Self, &Rejection> {
        let other = self.variants.iter().find(|(variant, _)| *variant == wanted);
        other.map_or(Ok(self), |(_, build)| build.as_ref())
    }

    /// Its record, with no cases yet.
    pub fn submission(&self, id: impl Into<String>) -> Submission {
        let (program, warnings) = match (&self.summary, self.program()) {
            (None, Some(program)) => (program.provenance().ok(), program.warnings()),
            (summary, _) => summary.clone().unwrap_or_default(),
        };
        Submission {
            program,
            warnings,
            limits: (!self.is_simulator()).then(|| self.limits.into()),
            ..Submission::new(id)
        }
    }

    pub fn is_simulator(&self) -> bool {
        matches!(self.kind, ProgramKind::Simulator(_))
    }

    /// Lets its cases start warm from now on. Nobody must rely on their times.
    pub fn allow_warm_starts(&self) {
        let Some(kind) = self.program().and_then(Program::warm_kind) else { return };
        let starts =
            || WarmStarts { start: OnceLock::new(), ledger: Mutex::new(Ledger::new(kind)) };
        self.warm_starts.get_or_init(|| Box::new(starts()));
    }

    /// Multiplies the time limits of all its builds.
    pub(in crate::judge) fn scale_time(&mut self, factor: f64) {
        self.limits.cpu = self.limits.cpu.mul_f64(factor);
        self.limits.wall = self.limits.wall.mul_f64(factor);
        self.variants
            .iter_mut()
            .flat_map(|(_, build)| build)
            .for_each(|other| other.scale_time(factor));
    }
}

impl Rejection {
    /// The result of a case that needed this build.
    pub(super) fn fails_case(&self) -> CaseResult {
        let mut result = CaseResult::new(Verdict::CompileError).because(Reason::NotBuilt);
        result.detail_mut().add(Evidence::Stderr(self.message.clone()));
        CaseResult { doubt: self.doubt.clone().map(Box::new), ..result }
    }

    /// The submission, as one that does not compile.
    pub fn describe(&self, mut submission: Submission) -> Submission {
        submission.doubts.extend(self.doubt.clone());
        Submission { state: State::CompileError(self.message.clone()), ..submission }
    }
}

impl ShellCommand {
    fn new(judge: &Judge, words: &[OsString], folder: &Path) -> Result<Self> {
        let command = shell_command(&judge.problem.own, words, folder)?;
        let args = words[1..].to_vec();
        let has_extension = args.first().is_some_and(|word| Path::new(word).extension().is_some());
        let extensions = if has_extension { judge.builder.extensions()? } else { Vec::new() };
        Ok(Self { command, home: Home::new(folder, &args, &extensions)?, args })
    }
}

/// The executable that `words` start with, in the user's environment and the config's. Of the
/// placeholders in that, only `{root}` has a value yet.
pub(super) fn shell_command(
    config: &CommandUnderTest,
    words: &[OsString],
    folder: &Path,
) -> Result<Command> {
    let folder = std::path::absolute(Path::new(".").join(folder)).cannot_at("find", folder)?;
    let mut root = |placeholder| (placeholder == Placeholder::Root).then(|| folder.clone().into());
    let mut env: BTreeMap<OsString, OsString> = crate::platform::environment().collect();
    for (name, value) in &config.env {
        env.insert(name.into(), expand(value.as_ref(), &mut root));
    }
    let name = words.first().ok_or_else(|| Error::new("the command is empty"))?;
    let is_path = crate::platform::is_path(&name.to_string_lossy());
    let path = which::which_in(name, env.get(&OsString::from("PATH")), &folder).map_err(|_| {
        let advice = match folder.join(name).exists() {
            true if is_path => "it is not executable; to run a source file, leave out the `--`",
            true => {
                "start a path in this folder with ./, or leave out the `--` to run a source file"
            }
            false => "check its spelling, and give each argument as a word of its own",
        };
        Error::new(format!("cannot find the command `{}`", name.display())).advise(advice)
    })?;
    Ok(Command {
        // A script sees the path that it is started by, which must not be this machine's. On
        // Windows, the word may lack its extension.
        argv: vec![if is_path && cfg!(unix) { name.clone() } else { path.into() }],
        env: env.into_iter().collect(),
        working_dir: WorkingDir::Folder { folder, called: name.clone() },
    })
}
