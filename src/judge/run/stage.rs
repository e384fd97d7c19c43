//! What one run is given: its command, its arguments, its limits, and the files in its working folder.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::CaseRun;
use super::feed::Feed;
use super::folders::{FreshFolder, Home};
use super::own_paths::OwnPaths;
use super::placeholder::{Placeholder, expand};
use super::runnable::{ProgramKind, ShellCommand};
use crate::base::hash::Digest;
use crate::base::units::Bytes;
use crate::compare::MAX_WHOLE;
use crate::error::{Context, Error, Result};
use crate::judge::pool::Slot;
use crate::judge::{Data, tool};
use crate::platform::os_str;
use crate::problem::{Case, CaseLimits, CaseSettings, Io, files_below};
use crate::process::{Command, Job, Launcher, Limits, Scratch, Typing, WorkingDir};
use crate::program::Program;
use crate::results::{Given, GivenFile, Hint};

/// How many of a case's files a failure shows the start of, and how many more it names.
const FILES_SHOWN: usize = 3;
const FILES_NAMED: usize = 20;

pub(super) struct Stage<'a> {
    pub run: CaseRun<'a>,
    pub limits: Limits,
    pub answer_size: Option<Bytes>,
    pub command: Cow<'a, Command>,
    pub args: Vec<OsString>,
    pub input: &'a Data,
    /// The case's text files are given clean too.
    pub cleans_files: bool,
    /// The arguments name the input as the job's first file.
    pub input_as_file: bool,
    pub settings: &'a CaseSettings,
    pub io: &'a Io,
    pub typing: Option<Typing>,
    /// The files that placeholders stand for, to be put in the working folder under these names.
    copies: Vec<(&'a OsStr, Option<&'a Path>)>,
    /// What the working folder held before the run, if that may be asked.
    put: OnceLock<HashMap<PathBuf, Option<Digest>>>,
    /// `None` for a command under test.
    program: Option<&'a Program>,
    home: Option<&'a Home>,
    fresh: Option<Arc<FreshFolder>>,
}

impl<'a> Stage<'a> {
    /// `fresh` is the worker's folder for a command under test.
    pub fn new(
        run: CaseRun<'a>,
        feed: &'a Feed,
        fresh: &mut Option<Arc<FreshFolder>>,
    ) -> Result<Self> {
        let (usual, own_args, home, program) = match &run.runnable.kind {
            ProgramKind::Simulator(_) => return Err(Error::new("the simulator is not a process")),
            ProgramKind::Built { command, program } => (command, &[][..], None, Some(&**program)),
            ProgramKind::Command { usual, of_cases } => {
                let of_case = run.trial.settings.command.as_ref().map(|words| &of_cases[words]);
                let ShellCommand { command, args, home } = of_case.unwrap_or(usual);
                (command, &args[..], Some(home), None)
            }
        };
        let (settings, io) = (run.trial.settings, &run.judge.problem.io);
        let has_files = settings.has_own_folder();
        let is_fresh =
            home.is_some() && (settings.fresh_folder || has_files || *io != Io::default());
        if is_fresh && fresh.is_none() {
            *fresh = Some(Arc::new(FreshFolder::new()?));
        }
        let answer_size = run.trial.answer.as_ref().map(Data::size).transpose()?.map(Bytes);
        let (limits, command) = limits_for(run, answer_size);
        let mut stage = Self {
            run,
            limits,
            answer_size,
            command: command.map_or(Cow::Borrowed(usual), Cow::Owned),
            args: Vec::with_capacity(own_args.len() + settings.args.len()),
            fresh: fresh.clone().filter(|_| is_fresh),
            input_as_file: false,
            copies: Vec::new(),
            put: OnceLock::new(),
            input: &feed.input,
            cleans_files: feed.is_cleaned,
            settings,
            io,
            typing: settings
                .ignores_prompts
                .then(|| program.map_or(Typing::OutputToTerminals, Program::typing)),
            program,
            home,
        };
        let words = own_args.iter().map(|word| (word.as_os_str(), false));
        let of_case =
            settings.args.iter().map(|word| (word.as_ref(), settings.args_file.is_some()));
        for (word, is_literal) in words.chain(of_case) {
            let word = if is_literal {
                word.to_owned()
            } else {
                expand(word, &mut |placeholder| stage.value_of(placeholder, run.case()))
            };
            stage.args.push(word);
        }
        stage.move_to_fresh_folder();
        if stage.typing.is_some() {
            // On any other terminal, runtimes would colour what they print.
            stage.set_variable("TERM", "dumb".into());
            // Python flushes a prompt for `input`, but not for `sys.stdin`.
            stage.set_variable("PYTHONUNBUFFERED", "1".into());
        }
        // The command has the config's other variables already.
        let of_config = run.judge.problem.own.env.iter();
        let varying = of_config.filter(|(_, value)| home.is_some() && value.contains('{'));
        for (name, value) in varying.chain(&settings.env) {
            let value = expand(value.as_ref(), &mut |placeholder| match placeholder {
                // A variable may be read in any folder.
                Placeholder::Root => home.map(|home| home.path.clone().into()),
                _ => stage.value_of(placeholder, run.case()),
            });
            stage.set_variable(name, value);
        }
        Ok(stage)
    }

    fn value_of(&mut self, placeholder: Placeholder, case: Option<&'a Case>) -> Option<OsString> {
        let shared = self.home.filter(|_| self.fresh.is_none());
        // `None` is the input, which need not be a file.
        let file = match placeholder {
            Placeholder::Name => {
                return Some(case.map_or(OsStr::new("input"), |case| os_str(&case.name)).into());
            }
            Placeholder::Root if shared.is_some() => return Some(".".into()),
            Placeholder::Root => return self.home.map(|home| home.path.clone().into()),
            Placeholder::Input if case.is_some_and(|case| !case.has_any_input()) => {
                return Some(crate::platform::NULL_DEVICE.into());
            }
            Placeholder::Input => None,
            Placeholder::Case => (self.settings.case_file.as_deref())
                .or(case.filter(|case| !case.has_input).map(|case| &*case.input)),
        };
        let path = match (shared, file, self.input) {
            (Some(home), Some(path), _) => home.way_to(path),
            (Some(home), None, Data::File(path)) => home.way_to(path),
            (Some(_), None, _) => {
                self.input_as_file = true;
                return Some(Job::file_name(0));
            }
            (None, ..) => {
                let original = file.or(case.map(|case| &*case.input));
                let name = original.and_then(Path::file_name).unwrap_or("input".as_ref());
                if !self.copies.contains(&(name, file)) {
                    self.copies.push((name, file));
                }
                name.into()
            }
        };
        let path = crate::platform::slashed(&path).into_owned();
        let is_dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
        Some(if is_dashed { Path::new(".").join(path) } else { path }.into())
    }

    /// The program, and the script that it runs, are still found where they are.
    fn move_to_fresh_folder(&mut self) {
        let (Some(home), Some(fresh)) = (self.home, &self.fresh) else { return };
        let (path, command) = (fresh.path.clone(), self.command.to_mut());
        command.argv[0] = home.path.join(&command.argv[0]).into();
        if let WorkingDir::Folder { folder, .. } = &mut command.working_dir {
            folder.clone_from(&path);
        }
        let is_given =
            |name| self.settings.files.as_ref().is_some_and(|own| own.join(name).exists());
        if home.runs_script && !is_given(&self.args[0]) {
            self.args[0] = home.path.join(&self.args[0]).into();
        }
        self.set_variable("PWD", path.into());
    }

    fn set_variable(&mut self, name: &str, value: OsString) {
        let env = &mut self.command.to_mut().env;
        env.retain(|(known, _)| known != name);
        env.push((name.into(), value));
    }

    /// Puts the files that the program expects in its working folder, with room for them and for
    /// those that it must write. An interactive program must never get the input.
    pub fn put_files(
        &self,
        launcher: &mut dyn Launcher,
        limits: &mut Limits,
        with_input: bool,
    ) -> Result<Option<Scratch>> {
        let settings = self.settings;
        let has_files = settings.has_own_folder();
        let has_data = self.program.is_some_and(|program| program.data_sizes().len() > 0);
        let needs_nothing = *self.io == Io::default() && !has_data && !has_files;
        if self.fresh.is_none() && (self.home.is_some() || needs_nothing && self.copies.is_empty())
        {
            return Ok(None);
        }
        let named_input = self.io.input.iter().map(|name| (OsStr::new(name), None));
        let mut copies = Vec::new();
        for (name, file) in named_input.chain(self.copies.iter().copied()) {
            let Some(path) = file else {
                copies.extend(with_input.then(|| (name, Cow::Borrowed(self.input))));
                continue;
            };
            let mut stored = Data::File(path.into());
            if self.program.is_some() {
                stored = stored.concealed(settings).into_owned();
            }
            let clean = if self.cleans_files { stored.changed_by_cleaning()? } else { None };
            copies.push((name, Cow::Owned(clean.unwrap_or(stored))));
        }
        let scratch = match &self.fresh {
            Some(fresh) => {
                let scratch = fresh.empty()?;
                settings.files.iter().try_for_each(|folder| fresh.copy_in(folder))?;
                scratch
            }
            None => {
                let sizes = copies.iter().map(|(_, data)| data.size()).collect::<Result<_>>()?;
                self.fill_sandbox(launcher, limits, sizes)?
            }
        };
        let write = |name: &OsStr, data: &Data| {
            let mut data = data.reader()?;
            File::create(scratch.path().join(name))
                .and_then(|mut file| io::copy(&mut data, &mut file))
                .cannot_at("write", name)
        };
        if self.cleans_files {
            for (name, path) in settings.given_files()? {
                let (clean, saved) = Data::File(path).cleaned()?;
                if !saved.is_clean() {
                    write(name.as_os_str(), &clean)?;
                }
            }
        }
        for (name, data) in copies {
            write(name, &data)?;
        }
        if settings.forbids_other_files || settings.outfiles.is_some() && self.run.trial.keep_output
        {
            let files = files_below(scratch.path())?.into_iter();
            self.put.get_or_init(|| {
                files.map(|(name, path)| (name, Digest::of_file(&path).ok())).collect()
            });
        }
        Ok(Some(scratch))
    }

    fn fill_sandbox(
        &self,
        launcher: &mut dyn Launcher,
        limits: &mut Limits,
        mut sizes: Vec<u64>,
    ) -> Result<Scratch> {
        let (given, expected) = (self.settings.given_files()?, self.settings.expected_files()?);
        if (given.len() + expected.len()) as u64 >= Limits::FILE_COUNT {
            let most = Limits::FILE_COUNT;
            let cause = format!("the case has too many files: a sandboxed run has room for {most}");
            let path =
                self.settings.files.clone().or(self.run.case().map(|case| case.input.clone()));
            return Err(Error { path, ..Error::new(cause) });
        }
        let files = given.iter().chain(&expected).flat_map(|(_, path)| path.metadata());
        sizes.extend(files.map(|found| found.len()));
        sizes.extend(self.program.into_iter().flat_map(Program::data_sizes));
        // In whole mebibytes, so that cases of a similar size can reuse one folder.
        let room: u64 = sizes.iter().map(|size| size + 4096).sum();
        limits.files = limits.files + Bytes::mib(room.div_ceil(1 << 20));

        let scratch = launcher.scratch(&self.command, limits)?;
        if let Some(program) = self.program {
            // An output file that was handed in must not pass for one that the run wrote.
            program.stage_data(scratch.path(), self.io.output.as_deref())?;
            expected.iter().for_each(|(name, _)| _ = fs::remove_file(scratch.path().join(name)));
        }
        self.settings.files.iter().try_for_each(|folder| scratch.copy_in(folder))?;
        if let Some(program) = self.program {
            let of_case = given.iter().chain(&expected).filter_map(|(name, _)| name.to_str());
            let named = [&self.io.input, &self.io.output].into_iter().flatten().map(String::as_str);
            program.link_other_spellings(scratch.path(), &Vec::from_iter(of_case.chain(named)));
        }
        Ok(scratch)
    }

    /// Those of a command under test's folders. A submission has none.
    pub fn own_paths(&self) -> OwnPaths {
        let fresh = self.fresh.as_ref().map(|fresh| fresh.path.clone());
        OwnPaths { fresh, root: self.home.map(|home| home.path.clone()) }
    }

    pub fn merges_stderr(&self) -> bool {
        self.settings.merges_stderr && !self.settings.has_stderr() && self.io.output.is_none()
    }

    /// Whether the file at `path` is as the grader put it in the working folder under this name, or
    /// is the input or the output.
    pub fn has_put(&self, name: &Path, path: &Path) -> bool {
        let before = self.put.get().and_then(|put| put.get(name));
        before.is_some_and(|before| *before == Digest::of_file(path).ok())
            || self.copies.iter().any(|(copy, _)| name == *copy)
            || [&self.io.input, &self.io.output].into_iter().flatten().any(|io| name == io)
    }

    /// Whether the program has other ways than stdin to what the case gives it.
    pub fn gives_more_than_stdin(&self) -> bool {
        self.settings.gives_files() || !self.copies.is_empty() || self.settings.args_file.is_some()
    }

    /// What the case gave the program besides its input, for the report of a failure.
    pub fn given(&self) -> Option<Box<Given>> {
        let settings = self.settings;
        // A file of many cases may hold hidden ones.
        let is_input = self
            .run
            .case()
            .is_some_and(|case| case.has_input && settings.case_file.as_ref() == Some(&case.input));
        let case_file =
            settings.case_file.iter().filter(|_| !is_input && settings.section().is_none());
        let case_file = case_file.filter_map(|path| Some((path.file_name()?.into(), path.clone())));
        let files: Vec<_> = case_file.chain(settings.given_files().unwrap_or_default()).collect();
        let describe = |(at, (name, path)): (usize, &(PathBuf, PathBuf))| GivenFile {
            name: name.as_path().into(),
            clip: (at < FILES_SHOWN).then(|| Data::File(path.clone()).clip().ok()).flatten(),
        };
        let args = &self.args[self.args.len() - settings.args.len()..];
        let given = Given {
            args: args.iter().map(|word| word.as_os_str().into()).collect(),
            env: settings.env.clone(),
            files: files.iter().enumerate().take(FILES_NAMED).map(describe).collect(),
            more_files: files.len().saturating_sub(FILES_NAMED),
        };
        (given != Given::default()).then(|| Box::new(given))
    }

    /// What a command under test's working folder may have to do with a failure.
    pub fn hint(&self, is_crowded: bool) -> Option<Hint> {
        match (self.home?, &self.fresh) {
            (home, Some(fresh)) => home.hint_on_fresh(&self.args, &fresh.path),
            (home, None) => home.hint_on_sharing().filter(|_| is_crowded),
        }
    }
}

/// The problem's limits or the case's own, with the language's allowance. Also a built program's
/// command, if that is not its usual one: a runtime is told its memory.
fn limits_for(run: CaseRun, answer_size: Option<Bytes>) -> (Limits, Option<Command>) {
    let (problem, settings) = (&run.judge.problem, run.trial.settings);
    let is_usual = settings.limits == CaseLimits::default();
    let (mut limits, command) =
        if is_usual { (run.runnable.limits, None) } else { case_limits(run) };
    if let (None, Some(size)) = (settings.limits.output.or(problem.limits.output), answer_size) {
        limits.output = limits.output.max(size + size);
        limits.files = limits.files.max(limits.output);
    }
    // An answer that is too long is a judge error, which the limit must not come before.
    let answer_fits = answer_size.is_none_or(|size| size <= MAX_WHOLE);
    if settings.holds_whole() && answer_fits && !problem.roles.has_decider() {
        limits.output = limits.output.min(MAX_WHOLE);
    }
    (limits, command)
}

fn case_limits(CaseRun { judge, runnable, trial }: CaseRun) -> (Limits, Option<Command>) {
    let (own, usual) = (trial.settings.limits, judge.limits);
    let memory = own.memory.unwrap_or(usual.memory);
    let mut base =
        Limits::new(own.time.unwrap_or(usual.cpu), memory, own.output.unwrap_or(usual.output));
    let follows_time =
        own.time.map(|_| base.wall.max(judge.problem.limits.wall.unwrap_or_default()));
    base.wall = own.wall.or(follows_time).unwrap_or(usual.wall);
    let allowed = |base| runnable.program().map_or(base, |program| program.limits(base));
    // `check` gives some rows more time.
    let mut factor = runnable.limits.cpu.div_duration_f64(allowed(usual).cpu);
    if let Slot::Tool(_) = runnable.slot {
        let tool = tool::limits(judge);
        base = Limits::new(tool.cpu.max(base.cpu * 2), tool.memory.max(memory), tool.output);
        factor = 1.0;
    }
    let limits = allowed(base);
    let limits =
        Limits { cpu: limits.cpu.mul_f64(factor), wall: limits.wall.mul_f64(factor), ..limits };
    (limits, runnable.program().map(|program| program.command(&base)))
}
