//! Running a program once on one input: feeding it, and handing its output to a reader.

use std::io::{self, Read};

use super::stage::Stage;
use crate::base::text::ByteString;
use crate::base::units::Bytes;
use crate::compare::MAX_WHOLE;
use crate::error::{Context, Result};
use crate::process::{Ending, Job, Launcher, Limit, Limits, Outcome, Scratch, Stderr, Warm};
use crate::results::Clip;

/// One run that is about to be made.
pub(super) struct Execution<'a> {
    pub stage: &'a Stage<'a>,
    pub warm: Option<&'a Warm>,
    /// All that it makes is wanted, and so all of its stderr.
    pub keeps_all: bool,
}

pub(super) struct Executed<T> {
    pub outcome: Outcome,
    pub output: Clip,
    /// It was given an input on stdin, and did not read from there.
    pub ignored_stdin: bool,
    /// What the reader made of the output. `None` if the program left no output file.
    pub read: Option<Result<T>>,
    /// Its working folder, if files were put there or are expected there.
    pub scratch: Option<Scratch>,
}

impl Execution<'_> {
    /// The job, with no input yet.
    pub fn job(&self, limits: Limits) -> Job<'_> {
        let Stage { command, args, settings, .. } = &self.stage;
        let is_compared = settings.stderr.is_some();
        let stderr =
            if is_compared || self.keeps_all { Stderr::UpTo(MAX_WHOLE) } else { Stderr::Ends };
        Job {
            args,
            stderr,
            warm: self.warm,
            visible: self.stage.visible,
            ..Job::new(command, limits)
        }
    }

    pub fn run<T>(
        &self,
        launcher: &mut dyn Launcher,
        mut limits: Limits,
        likely_output: Option<Bytes>,
        read: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<Executed<T>> {
        let stage = &self.stage;
        let scratch = stage.put_files(launcher, &mut limits, true)?;
        let input = stage.io.input.is_none().then(|| stage.input.input()).transpose()?;
        let file = stage.input_as_file.then(|| stage.input.input()).transpose()?;
        let mut job = Job {
            stdin: input.as_ref(),
            files: file.as_slice(),
            likely_output,
            typing: stage.typing,
            ..self.job(limits)
        };
        if stage.merges_stderr() {
            job.stderr = Stderr::Merged;
        }
        let running = launcher.start(job)?;

        let Some((folder, name)) = scratch.as_ref().zip(stage.io.output.as_ref()) else {
            let mut stdout = Clipper::new(running);
            let read = Some(read(&mut stdout));
            let start = stdout.complete();
            let outcome = stdout.reader.finish()?;
            let ignored_stdin = input.is_some_and(|input| input.is_unread());
            let output = Clip { start, size: outcome.output.0 };
            return Ok(Executed { outcome, output, ignored_stdin, read, scratch });
        };
        let mut outcome = running.finish()?;
        let Some(file) = folder.open(name) else {
            let output = Clip::default();
            return Ok(Executed { outcome, output, ignored_stdin: false, read: None, scratch });
        };
        let size = file.metadata().cannot_at("read", name)?.len();
        if Bytes(size) > limits.output {
            outcome.ending = Ending::Exceeded(Limit::Output);
        }
        let mut file = Clipper::new(file.take(limits.output.0));
        let read = Some(read(&mut file));
        let output = Clip { start: file.complete(), size };
        Ok(Executed { outcome, output, ignored_stdin: false, read, scratch })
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
