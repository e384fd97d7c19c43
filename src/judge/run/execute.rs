//! Running a program once on one input: feeding it, and handing its output to a reader.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};

use super::data::Data;
use super::runnable::ProgramKind;
use crate::error::{Context, Result};
use crate::platform::os_str;
use crate::problem::{CaseSettings, Io};
use crate::process::{Command, Ending, Job, Launcher, Limit, Limits, Outcome, Scratch, WorkingDir};
use crate::program::Program;
use crate::results::Clip;
use crate::text::ByteString;
use crate::units::Bytes;

/// Stands for the input's path in an own command's arguments.
const INPUT_PATH: &[u8] = b"{input}";

/// One run that is about to be made.
pub(super) struct Execution<'a> {
    pub command: &'a Command,
    pub args: Vec<OsString>,
    pub input: &'a Data,
    /// See [`Job::quick`].
    pub quick: bool,
    /// The arguments name the input as the job's first file.
    input_as_file: bool,
    /// The program, if it has data files of its own.
    with_data: Option<&'a Program>,
    settings: &'a CaseSettings,
    io: &'a Io,
}

pub(super) struct Executed<T> {
    pub outcome: Outcome,
    pub output: Clip,
    /// It was given an input on stdin, and did not read from there.
    pub ignored_stdin: bool,
    /// What the reader made of the output. `None` if the program left no output file.
    pub read: Option<Result<T>>,
}

impl<'a> Execution<'a> {
    /// `None` for the simulator, which is no process.
    pub fn new(
        kind: &'a ProgramKind,
        input: &'a Data,
        settings: &'a CaseSettings,
        io: &'a Io,
    ) -> Option<Self> {
        let (command, own, with_data) = match kind {
            ProgramKind::Simulator(_) => return None,
            ProgramKind::Built { command, program } => {
                (command, None, (program.data_sizes().len() > 0).then_some(&**program))
            }
            ProgramKind::Own { command, args } => (command, Some(args), None),
        };
        let mut args: Vec<_> = own
            .into_iter()
            .flatten()
            .cloned()
            .chain(settings.args.iter().map(Into::into))
            .collect();
        let mut input_as_file = false;
        for arg in args.iter_mut().filter(|_| own.is_some()) {
            let starts: Vec<_> =
                memchr::memmem::find_iter(arg.as_encoded_bytes(), INPUT_PATH).collect();
            for start in starts.into_iter().rev() {
                let path = input.path().and_then(|path| std::path::absolute(path).ok());
                input_as_file = path.is_none();
                let path = path.map_or_else(|| Job::file_name(0), Into::into);
                let (before, after) = arg.as_encoded_bytes().split_at(start);
                *arg = [os_str(before), &path, os_str(&after[INPUT_PATH.len()..])]
                    .into_iter()
                    .collect();
            }
        }
        Some(Self { command, args, input, quick: false, input_as_file, with_data, settings, io })
    }

    /// The job, with no input yet.
    pub fn job(&self, limits: Limits) -> Job<'_> {
        Job { args: &self.args, quick: self.quick, ..Job::new(self.command, limits) }
    }

    pub fn run<T>(
        &self,
        launcher: &mut dyn Launcher,
        mut limits: Limits,
        likely_output: Option<Bytes>,
        read: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<Executed<T>> {
        let scratch = self.stage_files(launcher, &mut limits, true)?;
        let input = self.io.input.is_none().then(|| self.input.input()).transpose()?;
        let file = self.input_as_file.then(|| self.input.input()).transpose()?;
        let job = Job {
            stdin: input.as_ref(),
            files: file.as_slice(),
            likely_output,
            ..self.job(limits)
        };
        let running = launcher.start(job)?;

        let Some((scratch, name)) = scratch.zip(self.io.output.as_ref()) else {
            let mut stdout = Clipper::new(running);
            let read = Some(read(&mut stdout));
            let start = stdout.complete();
            let outcome = stdout.reader.finish()?;
            let ignored_stdin = input.is_some_and(|input| input.is_unread());
            return Ok(Executed {
                output: Clip { start, size: outcome.output.0 },
                outcome,
                ignored_stdin,
                read,
            });
        };
        let mut outcome = running.finish()?;
        let Some(file) = scratch.open(name) else {
            return Ok(Executed {
                outcome,
                output: Clip::default(),
                ignored_stdin: false,
                read: None,
            });
        };
        let size = file.metadata().cannot_at("read", name)?.len();
        if Bytes(size) > limits.output {
            outcome.ending = Ending::Exceeded(Limit::Output);
        }
        let mut file = Clipper::new(file.take(limits.output.0));
        let read = Some(read(&mut file));
        Ok(Executed {
            outcome,
            output: Clip { start: file.complete(), size },
            ignored_stdin: false,
            read,
        })
    }

    /// Puts the files that the program expects in its scratch folder, with room for them. An
    /// interactive program must never get the input.
    pub fn stage_files(
        &self,
        launcher: &mut dyn Launcher,
        limits: &mut Limits,
        with_input: bool,
    ) -> Result<Option<Scratch>> {
        if *self.io == Io::default() && self.settings.files.is_none() && self.with_data.is_none()
            || matches!(self.command.working_dir, WorkingDir::Folder { .. })
        {
            return Ok(None);
        }
        let given = self
            .settings
            .files
            .iter()
            .flat_map(|folder| walkdir::WalkDir::new(folder).follow_links(true));
        let sizes =
            given.flatten().flat_map(|entry| entry.path().metadata()).map(|found| found.len());
        let sizes = sizes.chain(self.with_data.into_iter().flat_map(Program::data_sizes));
        let input_name = self.io.input.as_ref().filter(|_| with_input);
        let input_size = input_name.map(|_| self.input.size()).transpose()?;
        // In whole mebibytes, so that cases of a similar size can reuse one folder.
        let room: u64 = sizes.chain(input_size).map(|size| size + 4096).sum();
        limits.files = limits.files + Bytes::mib(room.div_ceil(1 << 20));

        let scratch = launcher.scratch(self.command, limits)?;
        if let Some(program) = self.with_data {
            // An output file that was handed in must not pass for one that the run wrote.
            program.stage_data(scratch.path(), self.io.output.as_deref())?;
        }
        if let Some(folder) = &self.settings.files {
            scratch.copy_in(folder)?;
        }
        if let Some(name) = input_name {
            let mut input = self.input.reader()?;
            File::create(scratch.path().join(name))
                .and_then(|mut file| io::copy(&mut input, &mut file))
                .cannot_at("write", name)?;
        }
        Ok(Some(scratch))
    }
}

/// Keeps the start of what is read through it.
struct Clipper<R> {
    reader: R,
    start: Vec<u8>,
}

impl<R: Read> Clipper<R> {
    fn new(reader: R) -> Self {
        Self { reader, start: Vec::new() }
    }

    /// The start, with as much more read as it takes to fill a clip.
    fn complete(&mut self) -> ByteString {
        let missing = (Clip::LENGTH - self.start.len()) as u64;
        // Whoever reads on finds any error again.
        let _ = self.reader.by_ref().take(missing).read_to_end(&mut self.start);
        ByteString(std::mem::take(&mut self.start))
    }
}

impl<R: Read> Read for Clipper<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.start.extend_from_slice(&buffer[..count.min(Clip::LENGTH - self.start.len())]);
        Ok(count)
    }
}
