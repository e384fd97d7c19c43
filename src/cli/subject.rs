//! Which one program a command is about: named on the command line, in the config, or by default.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::flags::as_argument;
use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::judge::{Build, Data, Hidden, Judge, Runnable};
use crate::problem::{Case, DEFAULT_SIMULATOR, Problem, Simulator};
use crate::process::Isolation;
use crate::program::{Provenance, Purpose, Source};
use crate::report::{shell, terminal};
use crate::results::Submission;

const MAX_INPUTS_TRIED: usize = 20;

#[derive(Debug, Default, Clone, clap::Args)]
pub struct ProgramArgs {
    /// Source file, folder or executable, which is built and run in the sandbox
    #[arg(value_name = "PROGRAM", conflicts_with = "command")]
    pub program: Option<PathBuf>,
    /// The file that starts the program, if that is a folder
    #[arg(long, value_name = "FILE", requires = "program")]
    pub entry: Option<String>,
    /// The command under test, which is run as the shell would run it
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "sanitize")]
    pub command: Vec<OsString>,
}

pub enum Subject {
    Simulator(Simulator),
    Submission(Source),
    Reference(Source),
    Command { words: Vec<OsString>, folder: PathBuf },
}

/// A subject that has been built.
pub struct Prepared {
    pub entry: Build,
    /// With no cases yet.
    pub submission: Submission,
    pub isolation: Isolation,
    /// For a header.
    pub description: String,
}

impl ProgramArgs {
    /// The program that the user or the config names, if either does.
    pub fn find(&self, problem: &Problem) -> Option<Subject> {
        let from_config = || {
            let words = problem.own.command.as_ref()?.iter().map(Into::into).collect();
            Some(Subject::Command { words, folder: problem.own.folder.clone() })
        };
        let submission = |path: &PathBuf| self.submission(problem, path);
        match (&self.program, &self.command[..]) {
            (Some(path), _) => Some(submission(path)),
            (None, []) => problem.program.as_ref().map(submission).or_else(from_config),
            (None, words) => Some(Subject::Command { words: words.to_vec(), folder: ".".into() }),
        }
    }

    /// The program, or the words of the command that are files.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let words = self.command.iter().map(PathBuf::from).filter(|path| path.is_file());
        words.chain(self.program.clone())
    }

    pub fn submission(&self, problem: &Problem, path: &Path) -> Subject {
        let source = problem.submission(path);
        Subject::Submission(Source { entry: self.entry.clone().or(source.entry.clone()), ..source })
    }

    /// As [`Self::find`], or else the reference, or else the simulator: where that problem is
    /// declared, or where there is nothing else at all to run.
    pub fn or_default(&self, problem: &Problem) -> Result<Subject> {
        let reference = || problem.roles.answers.reference().cloned().map(Subject::Reference);
        if let Some(subject) = self.find(problem).or_else(reference) {
            return Ok(subject);
        }
        if let Some(simulator) =
            problem.roles.answers.simulator.filter(|_| problem.roles.task.has_output())
        {
            return Ok(Subject::Simulator(simulator));
        }
        // Cases that it cannot even read call for this error, not for a judge error on each.
        let is_readable = |case: &Case| {
            let input = Data::File(case.input.clone());
            input.for_model().is_ok_and(|input| DEFAULT_SIMULATOR.accept(&input).is_ok())
        };
        if problem.is_undescribed() && problem.cases.iter().take(MAX_INPUTS_TRIED).any(is_readable)
        {
            return Ok(Subject::Simulator(DEFAULT_SIMULATOR));
        }
        Err(Error::new("no program is named").in_file(&problem.origin.given).advise(
            "name the program to run: `grader run solution.cpp`, or `grader run -- COMMAND...`",
        ))
    }

    /// The words that name the program again, after all flags.
    pub fn to_repeat(&self) -> Vec<ByteString> {
        let mut words = Vec::new();
        words.extend(self.entry.iter().map(|entry| format!("--entry={entry}").as_str().into()));
        words.extend(self.program.as_deref().map(as_argument));
        if !self.command.is_empty() {
            words.push("--".into());
            words.extend(self.command.iter().map(|word| word.as_os_str().into()));
        }
        words
    }
}

impl Subject {
    /// Keeps a submission from seeing what lies beside it.
    pub fn hide_neighbours(&self, options: &mut Hidden) {
        if let Self::Submission(Source { path, .. }) = self {
            options.private.extend(path.parent().map(Into::into));
        }
    }

    pub fn prepare(&self, judge: &Judge) -> Result<Prepared> {
        let id = match self {
            Self::Simulator(simulator) => format!("{simulator} simulator"),
            Self::Command { words, .. } => {
                shell::line(words.iter().map(|word| word.as_encoded_bytes()))
            }
            Self::Submission(Source { path, .. }) | Self::Reference(Source { path, .. }) => {
                crate::platform::name_of(&judge.problem.shown(path))
            }
        };
        self.prepare_as(judge, id)
    }

    /// `id` is what the results call it.
    pub fn prepare_as(&self, judge: &Judge, id: String) -> Result<Prepared> {
        let failed_build =
            if self.is_configured(&judge.problem) { judge.build_step()? } else { None };
        let entry = failed_build.map_or_else(|| self.build(judge), |log| Ok(Err(log)))?;
        let isolation = match self {
            Self::Simulator(_) | Self::Command { .. } => Isolation::None,
            Self::Submission(_) | Self::Reference(_) => judge.isolation_of(&entry)?,
        };
        let mut submission = match &entry {
            Ok(runnable) => runnable.submission(id),
            Err(rejection) => rejection.describe(Submission::new(id)),
        };
        submission.under_test = matches!(self, Self::Command { .. });
        let description = self.describe(&entry, &submission, isolation);
        Ok(Prepared { entry, submission, isolation, description })
    }

    /// Whether the config's `build` is for this: any command under test, or the config's `program`.
    fn is_configured(&self, problem: &Problem) -> bool {
        match self {
            Self::Submission(source) => problem.program.as_ref() == Some(&source.path),
            Self::Command { .. } => true,
            Self::Simulator(_) | Self::Reference(_) => false,
        }
    }

    fn build(&self, judge: &Judge) -> Result<Build> {
        let source = match self {
            Self::Simulator(simulator) => return Ok(Ok(Runnable::simulator(judge, *simulator))),
            Self::Command { words, folder } => {
                return Runnable::command(judge, words, folder).map(Ok);
            }
            Self::Submission(source) | Self::Reference(source) => source,
        };
        let mut entry = judge.executor.pool.alone(|worker| judge.build(worker, source))?;
        if let Ok(runnable) = &mut entry {
            runnable.is_reference = matches!(self, Self::Reference(_));
        }
        Ok(entry)
    }

    fn describe(&self, entry: &Build, submission: &Submission, isolation: Isolation) -> String {
        let mut parts = vec![submission.id.clone()];
        match self {
            Self::Simulator(_) => parts.push("built in".into()),
            Self::Command { .. } => parts.push("command under test, no sandbox".into()),
            Self::Submission(Source { path, purpose, .. })
            | Self::Reference(Source { path, purpose, .. }) => {
                if let (Ok(runnable), true) = (entry, path.is_dir() && *purpose == Purpose::Program)
                {
                    parts
                        .extend(runnable.program().map(|it| format!("entry {}", it.entry_point())));
                }
                let made_with = |it: &Provenance| {
                    if it.toolchain.is_empty() { it.language.clone() } else { it.toolchain.clone() }
                };
                parts.extend(submission.program.as_ref().map(made_with));
                if let (Ok(runnable), Some(limits)) = (entry, &submission.limits) {
                    let allowed = runnable.program().and_then(|program| program.allowances());
                    parts.extend(allowed.map(|allowed| {
                        format!("allowed {} ({allowed})", terminal::limits(limits))
                    }));
                }
                parts.push(terminal::sandbox(isolation));
            }
        }
        parts.join("; ")
    }
}
