//! What to run, and how the run ended.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::units::Bytes;
use crate::doubt::Doubt;

/// The mechanism that confines a program, from the preferred one to none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    Namespaces,
    Landlock,
    None,
}

impl fmt::Display for Isolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        })
    }
}

/// One run of a command.
#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    pub command: &'a Command,
    /// Arguments after the command's own.
    pub args: &'a [OsString],
    pub limits: Limits,
    /// Without one, the program reads an empty input.
    pub stdin: Option<&'a Input>,
    /// Files that the program may read, each by the name that [`Job::file_name`] gives.
    pub files: &'a [Input],
    pub stderr: Stderr,
    /// The input is typed on a terminal, and the program's prompts are left out of its output.
    pub typing: Option<Typing>,
    /// How much output is likely, if that is known. It only tunes the pipe.
    pub likely_output: Option<Bytes>,
    /// It is a command of a build, whose memory need not be measured finely and whose stack may be
    /// small. It starts in [`Job::BUILD_FOLDER`], and finds the scratch folder as the last run left it.
    pub building: bool,
    /// Run it in a process that has started already. Such a job has no arguments and no files,
    /// and its stdin is in memory.
    pub warm: Option<&'a Warm>,
    /// Students may see this run, so it shares no warm process with an earlier one that is hidden.
    pub visible: bool,
    /// It may start daemons, so it prints to this file, and what it leaves running lives until the
    /// launcher is dropped. That launcher runs nothing else.
    pub daemon_log: Option<&'a File>,
}

/// What becomes of a program's stderr.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stderr {
    /// Its two ends are kept.
    Ends,
    /// Likewise, but the head holds at least this much.
    UpTo(Bytes),
    /// It goes where stdout does, and the two ends of that are kept in its place.
    Merged,
}

/// Where the output goes of a program whose input is typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    /// Most runtimes then write a prompt before they read.
    OutputToTerminals,
    /// Node would take over a terminal to edit lines on it, which the sandbox refuses.
    OutputToPipes,
}

impl<'a> Job<'a> {
    pub const MAX_FILES: usize = 4;
    /// The subfolder of the scratch folder in which a build runs, apart from its temporary files.
    pub const BUILD_FOLDER: &'static str = "program";

    pub fn new(command: &'a Command, limits: Limits) -> Self {
        Self {
            command,
            args: &[],
            limits,
            stdin: None,
            files: &[],
            stderr: Stderr::Ends,
            typing: None,
            likely_output: None,
            building: false,
            warm: None,
            visible: false,
            daemon_log: None,
        }
    }
}

/// Data for a program to read: its stdin, or a file that its arguments name. Good for one run.
#[derive(Debug)]
pub struct Input(pub(super) File);

impl Input {
    /// The program may learn the file's path.
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    /// Whether the program that had it as its stdin took nothing from there.
    pub fn is_unread(&self) -> bool {
        (&self.0).stream_position().is_ok_and(|position| position == 0)
    }
}

/// How to keep a program's runtime started from one run to the next.
///
/// A warm run is stopped at half of its time limits. One that ends in any way but an exit with 0
/// says nothing about the program.
#[derive(Debug)]
pub struct Warm {
    /// Starts the process that `unix/server/warm.rs` describes or, if it is bare, the program.
    pub command: Command,
    pub kind: WarmKind,
    /// Takes the place of the limit on memory.
    pub memory: Bytes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WarmKind {
    /// Each run is a fork of the warm process.
    Forked,
    /// Each run takes place inside it.
    Shared,
    /// Each run is a new process, without the flags that slow its start.
    Bare,
}

impl Limits {
    /// Those of a warm run that may use `memory`.
    pub fn when_warm(self, memory: Bytes) -> Self {
        Self { cpu: self.cpu / 2, wall: self.wall / 2, memory, ..self }
    }
}

/// A program, ready to start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    /// The executable's path, then its arguments. `PATH` is not searched.
    pub argv: Vec<OsString>,
    /// The whole environment. In a scratch folder, `HOME` and `TMPDIR` are added and name it.
    pub env: Vec<(OsString, OsString)>,
    pub working_dir: WorkingDir,
}

/// Where a program runs, and what it sees from there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WorkingDir {
    /// In this folder and never confined, as the shell would run it: with the word that it was
    /// `called` by as its own name.
    Folder { folder: PathBuf, called: OsString },
    /// In an empty scratch folder. A sandbox shows it the system and these absolute paths,
    /// read-only and under their own names.
    Scratch { read: Vec<PathBuf> },
}

/// What one run may use, over its whole process tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    /// Elapsed time, not counting time spent waiting for a busy CPU.
    pub wall: Duration,
    /// Resident memory. The stack may use all of it.
    pub memory: Bytes,
    pub output: Bytes,
    /// The size of the scratch folder.
    pub files: Bytes,
}

impl Limits {
    /// The output limit where nothing calls for another.
    pub const USUAL_OUTPUT: Bytes = Bytes::mib(64);
    /// The processes and threads that a sandboxed program may have at once.
    pub const TASKS: u64 = 256;
    /// The files and folders that a scratch folder may hold.
    pub const FILE_COUNT: u64 = 10_000;

    /// Limits in which the wall time follows from the CPU time, and the files from the output.
    pub fn new(cpu: Duration, memory: Bytes, output: Bytes) -> Self {
        Self { cpu, wall: cpu * 2 + Duration::from_secs(1), memory, output, files: output }
    }
}

/// One of the [`Limits`], or the fixed bound on processes and threads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Cpu,
    Wall,
    Memory,
    Output,
    Files,
    Tasks,
}

/// Every way in which a started program can end.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// It was stopped at this limit, or found to be past it after it had ended.
    Exceeded(Limit),
    /// The grader stopped it, having no more use for it.
    #[default]
    Cancelled,
}

/// What a run's whole process tree used.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: Bytes,
}

/// The two ends of a stream that may be too long to keep.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Ends {
    /// The stream's start: all of it, if it is at most [`Ends::KEPT`] bytes long.
    pub head: Vec<u8>,
    /// The last bytes after `head`.
    pub tail: Vec<u8>,
    /// The number of bytes between the two.
    pub skipped: u64,
    /// How much more than [`Ends::KEPT`] the head may hold.
    more_room: usize,
}

impl Ends {
    pub const KEPT: usize = 32 << 10;

    pub fn for_stderr(stderr: Stderr) -> Self {
        let more_room = if let Stderr::UpTo(size) = stderr { size.0 as usize } else { 0 };
        Self { more_room, ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let room = Self::KEPT + self.more_room - self.head.len();
        let (head, rest) = bytes.split_at(bytes.len().min(room));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(rest);
        let excess = self.tail.len().saturating_sub(Self::KEPT);
        self.tail.drain(..excess);
        self.skipped += excess as u64;
    }

    /// The stream's last `count` bytes, or as many as were kept.
    pub fn last(&self, count: usize) -> Vec<u8> {
        let head = if self.skipped == 0 { &self.head[..] } else { &[] };
        let mut kept = [head, &self.tail].concat();
        kept.drain(..kept.len().saturating_sub(count));
        kept
    }
}

impl io::Write for Ends {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A finished run. Unless it had a [`Job::daemon_log`], nothing that it started is still alive.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub usage: Usage,
    /// How much it printed to stdout.
    pub output: Bytes,
    #[serde(skip)]
    pub stderr: Ends,
    /// If its input was typed: its prompts, that input and its output, as they came.
    #[serde(skip)]
    pub dialogue: Option<Box<Ends>>,
    /// The grader was suspended or starved during the run, which may have held the program up.
    pub disturbed: bool,
    /// What the sandbox or the machine denied it, that may explain a failure.
    pub doubt: Option<Doubt>,
    /// It asked for more memory at once than its limit, or than the machine gives.
    pub asked_for_too_much: bool,
    /// A signal interrupted a call that the sandbox was answering. If it failed, it should run again.
    pub inconclusive: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_a_stream_do_not_depend_on_how_it_arrives() {
        let stream: Vec<u8> = (0..3 * Ends::KEPT).map(|index| (index % 251) as u8).collect();
        for length in [0, 5, Ends::KEPT + 1, 2 * Ends::KEPT, stream.len()] {
            let (stream, mut whole, mut pieces) =
                (&stream[..length], Ends::default(), Ends::default());
            whole.push(stream);
            stream.chunks(999).for_each(|piece| pieces.push(piece));
            assert_eq!(whole, pieces);
            assert_eq!(whole.skipped as usize, length.saturating_sub(2 * Ends::KEPT));
            assert_eq!(whole.last(100), stream[length.saturating_sub(100)..]);
        }
    }
}
