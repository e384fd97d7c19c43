//! One attempt at a build: commands that run one after another among the program's files, in the
//! sandbox and under one set of limits. No shell reads them.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use super::BuildRecipe;
use super::precompiled::link_cache;
use crate::base::units::{Bytes, show_limit};
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::platform::{self, write_executable};
use crate::process::{
    Command, Ending, Ends, Job, Launcher, Limit, Limits, Scratch, WorkingDir, signal,
};
use crate::program::detect::files::is_executable;
use crate::program::detect::outline::Outline;
use crate::program::language::{Family, Placeholders};

/// The CPU time of a build, unless the language says otherwise.
const BUILD_TIME: Duration = Duration::from_secs(30);

const BUILD_MEMORY: Bytes = Bytes::gib(2);

/// The size of a compiler's messages.
const BUILD_OUTPUT: Bytes = Bytes::mib(16);

/// The size of all that a compiler writes.
const BUILD_FILES: Bytes = Bytes::mib(512);

/// A libstdc++ that was built for a glibc before 2.34 refers to these weakly. A static link would
/// leave them out, and `std::thread` would abort.
const THREAD_FUNCTIONS: &str = "create join detach cancel once self equal key_create key_delete \
    getspecific setspecific mutex_init mutex_destroy mutex_lock mutex_trylock mutex_unlock \
    cond_init cond_destroy cond_wait cond_timedwait cond_signal cond_broadcast";

#[derive(Debug, Clone)]
pub struct BuildFailure {
    pub message: String,
    /// What the way that it ended, and not its words, says of the machine's part in it.
    pub doubt: Option<Doubt>,
}

pub struct BuildAttempt<'a> {
    launcher: &'a mut dyn Launcher,
    pub recipe: &'a BuildRecipe,
    command: Command,
    limits: Limits,
    time_left: Duration,
    pub scratch: Scratch,
    /// The stdout of the last command.
    pub printed: String,
    /// The stderr of the commands that worked.
    pub warnings: String,
    /// Of the last command, if it failed.
    pub failure: Option<BuildFailure>,
}

impl<'a> BuildAttempt<'a> {
    /// Lays out the program's files. `common` is what was precompiled for it.
    pub fn new(
        launcher: &'a mut dyn Launcher,
        recipe: &'a BuildRecipe,
        common: Option<&Path>,
    ) -> Result<Self> {
        let own_time = recipe.plan.language.build_time;
        let time_left = if own_time.is_zero() { BUILD_TIME } else { own_time };
        let limits =
            Limits { files: BUILD_FILES, ..Limits::new(time_left, BUILD_MEMORY, BUILD_OUTPUT) };
        let mut command = recipe.command(&[], &recipe.placeholders(Path::new(""), BUILD_MEMORY));
        if let WorkingDir::Scratch { read } = &mut command.working_dir {
            read.extend(common.map(Path::to_owned));
        }
        let scratch = launcher.scratch(&command, &limits)?;
        write_files(recipe, &scratch.path().join(Job::BUILD_FOLDER))?;
        if let Some((common, cache)) = common.zip(recipe.plan.language.precompile.cache.as_ref()) {
            link_cache(common, &scratch.path().join(cache)).cannot("prepare a build")?;
        }
        // Makefiles count on the shell to have set it.
        command.env.push(("PWD".into(), scratch.name().join(Job::BUILD_FOLDER).into()));
        let (printed, warnings, failure) = Default::default();
        Ok(Self {
            launcher,
            recipe,
            command,
            limits,
            time_left,
            scratch,
            printed,
            warnings,
            failure,
        })
    }

    /// Runs the language's commands on these sources, with `extra` arguments for its `build`.
    pub fn build(&mut self, sources: &[String], extra: &[OsString]) -> Result<bool> {
        let BuildRecipe { plan, toolchains, output, .. } = self.recipe;
        let language = &plan.language;
        if !language.prepare.is_empty()
            && !self.run(self.expand(&language.prepare, sources, output))?
        {
            return Ok(false);
        }
        self.warnings.clear();
        if !self.run([self.build_command(sources, output), extra.to_vec()].concat())? {
            return Ok(false);
        }
        // Where a missing `main` would show only in a run, this makes it a compile error too.
        let can_check =
            !language.main_check.is_empty() && toolchains[0].release() >= language.main_check_since;
        match plan.entry_file().filter(|_| can_check) {
            Some(entry) if !Outline::of(&entry.bytes, language).has_usual_main => {
                self.run(self.expand(&language.main_check, sources, output))
            }
            _ => Ok(true),
        }
    }

    pub fn build_command(&self, sources: &[String], output: &str) -> Vec<OsString> {
        let language = &self.recipe.plan.language;
        let mut argv =
            self.expand(&[&language.build[..], &language.warnings].concat(), sources, output);
        if language.family == Some(Family::Cpp) && argv.iter().any(|word| word == "-static") {
            let names =
                THREAD_FUNCTIONS.split_whitespace().map(|name| format!(",-u,pthread_{name}"));
            argv.push(format!("-Wl{}", String::from_iter(names)).into());
        }
        argv
    }

    /// Runs another of the language's commands.
    pub fn run_on_sources(&mut self, template: &[String]) -> Result<bool> {
        self.run(self.expand(template, &self.recipe.plan.sources, self.recipe.output))
    }

    /// For another way of building, after one has failed.
    pub fn renew_time(&mut self) {
        self.time_left = self.limits.cpu;
    }

    fn expand(&self, template: &[String], sources: &[String], output: &str) -> Vec<OsString> {
        let folders = &self.recipe.plan.folders();
        let prepared = &Vec::from_iter(self.printed.split_whitespace().map(str::to_owned));
        let usual = self.recipe.placeholders(Path::new(""), BUILD_MEMORY);
        Placeholders { sources, output, folders, prepared, ..usual }.command(template)
    }

    /// Runs one command, and says whether it worked.
    pub fn run(&mut self, argv: Vec<OsString>) -> Result<bool> {
        let name = &self.recipe.plan.language.name;
        let ours = |what: &str, said: &str| {
            Error::new(format!("the {name} build {what}\n{said}").trim_end())
        };
        let not_started = |said: &str| {
            ours("could not start a program that it needs", said)
                .advise("`grader doctor` tries each toolchain; [sandbox] read shows it more paths")
        };
        self.command.argv =
            self.locate(argv).map_err(|program| not_started(&format!("{program}: not found")))?;
        let limits = Limits { cpu: self.time_left, ..self.limits };
        let job = Job { building: true, ..Job::new(&self.command, limits) };
        let (stdout, outcome) = self.launcher.capture(job)?;
        self.time_left = self.time_left.saturating_sub(outcome.usage.cpu);
        self.printed = show(&stdout);
        let said = self.printed.clone() + &show(&outcome.stderr);

        let stopped = |how: String, is_doubtful: bool| {
            let message = format!("the compiler was stopped {how}\n{said}");
            (message, is_doubtful.then_some(Doubt::CompilerStopped(how)))
        };
        let (message, doubt) = match outcome.ending {
            Ending::Exited(0) => {
                self.warnings += &show(&outcome.stderr);
                self.failure = None;
                return Ok(true);
            }
            Ending::Exited(126 | 127) => return Err(not_started(&said)),
            Ending::Cancelled => return Err(ours("was cancelled", &said)),
            Ending::Signalled(number) if signal::is_from_outside(number) => {
                return Err(ours("was stopped from outside", &said));
            }
            Ending::Exited(code) if said.is_empty() => {
                (format!("the build exited with {code}\n"), None)
            }
            Ending::Exited(_) => (said, None),
            Ending::Signalled(signal) => stopped(format!("by signal {signal}"), true),
            Ending::Exceeded(limit) => {
                // A flood of messages is the source's doing on any machine.
                let is_flood = limit == Limit::Output || outcome.stderr.skipped > BUILD_OUTPUT.0;
                stopped(describe(limit, &self.limits), !is_flood)
            }
        };
        self.failure = Some(BuildFailure { message, doubt: outcome.doubt.or(doubt) });
        Ok(false)
    }

    /// Gives a command the path of its program, or else names that. One of the program's own files
    /// that is no executable and has no `#!` line is a shell script.
    fn locate(&self, mut argv: Vec<OsString>) -> Result<Vec<OsString>, String> {
        let name = argv.first().cloned().unwrap_or_default().display().to_string();
        if !platform::is_path(&name) {
            argv.splice(..1, [self.recipe.find_program(&name).ok_or(name)?.into()]);
        } else if let Some(own) = self.recipe.plan.file(name.trim_start_matches("./"))
            && !is_executable(&own.bytes)
            && !own.bytes.starts_with(b"#!")
        {
            argv.insert(0, platform::SHELL.into());
        }
        Ok(argv)
    }
}

/// Writes the program's files into `folder`. All may be run, since any may be a script.
pub fn write_files(recipe: &BuildRecipe, folder: &Path) -> Result<()> {
    for file in &recipe.plan.files {
        let path = folder.join(&file.name);
        match write_executable(&path, &file.bytes) {
            // Where letter case does not count, a header's other spelling names it already.
            Err(error)
                if error.kind() == ErrorKind::AlreadyExists
                    && file.is_provided
                    && path.is_file() => {}
            written => written.cannot_at("copy", &file.shown)?,
        }
    }
    Ok(())
}

fn describe(limit: Limit, limits: &Limits) -> String {
    match limit {
        Limit::Cpu => format!("at its time limit of {}", show_limit(limits.cpu)),
        Limit::Wall => format!("at its wall time limit of {}", show_limit(limits.wall)),
        Limit::Memory => format!("at its memory limit of {}", limits.memory),
        Limit::Output => format!("at its limit of {} of messages", limits.output),
        Limit::Files => format!("at its limit of {} of files", limits.files),
        Limit::Tasks => "at its limit on processes".into(),
    }
}

fn show(said: &Ends) -> String {
    let gap = match said.skipped {
        0 => String::new(),
        bytes => format!("\n[{} left out]\n", Bytes(bytes)),
    };
    String::from_utf8_lossy(&[&said.head, gap.as_bytes(), &said.tail].concat()).into_owned()
}
