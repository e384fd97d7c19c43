//! The words for why a case did not pass, and for hints. They may hold users' text, which is not escaped here.

use std::fmt::{self, Display, Formatter};

use crate::base::units::{show_limit, show_time};
use crate::compare::NearMiss;
use crate::problem::ExitCodes;
use crate::problem::scoring::Mark;
use crate::process::{Limits, signal};
use crate::results::{Hint, Reason};

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::ExitCode { found, expected } if *expected == ExitCodes::default() => {
                write!(f, "exit code {found}")
            }
            Self::ExitCode { found: 0, expected } if expected.codes().count() == 255 => {
                f.write_str("exit code 0, where it should fail")
            }
            Self::ExitCode { found, expected } => write!(f, "exit code {found}, not {expected}"),
            Self::Signal(signal) => f.write_str(&signal::in_words(*signal)),
            Self::SkipExitCode(code) => write!(f, "it asked to be skipped, with exit code {code}"),
            Self::CpuTime { limit } => write!(f, "ran out of CPU time ({})", show_limit(*limit)),
            Self::WallTime { limit, computed } => {
                let (limit, computed) = (show_limit(*limit), show_time(*computed));
                write!(f, "ran out of wall time ({limit}), having computed for {computed}")
            }
            Self::Memory { limit } => write!(f, "used more than {limit} of memory"),
            Self::OutOfMemory => f.write_str("ran out of memory"),
            Self::Output { limit } => write!(f, "printed more than {limit}"),
            Self::Files { limit } => {
                write!(f, "wrote more than {limit} or {} files", Limits::FILE_COUNT)
            }
            Self::Tasks => write!(f, "started more than {} processes and threads", Limits::TASKS),
            Self::Stopped => f.write_str("stopped"),
            Self::NoAnswer => f.write_str("no answer to compare with"),
            Self::NoOutputFile(name) => write!(f, "did not write {name}"),
            Self::UnexpectedFile(name) => write!(f, "wrote {name}, which is not expected"),
            Self::InPart(part, reason) => write!(f, "{part}: {reason}"),
            Self::WrongWord { line, expected, found } => {
                write!(f, "line {line}: expected {expected}, got {found}")
            }
            Self::Differs { line, column } => write!(f, "differs at line {line}, column {column}"),
            Self::NearMiss(form @ NearMiss::Form(_)) => {
                write!(f, "differs only by {}", form.kind())
            }
            Self::NearMiss(other) => f.write_str(&other.kind()),
            Self::MissingLine { line } => write!(f, "line {line} of the answer is missing"),
            Self::NotJson { line, cause } => write!(f, "line {line} is not JSON: {cause}"),
            Self::WrongJson { path } if path.is_empty() => f.write_str("differs as JSON"),
            Self::WrongJson { path } => write!(f, "differs as JSON at {path}"),
            Self::Ruling { tool, said, award } => {
                match award.as_deref() {
                    Some(Mark::Fraction(share)) => write!(f, "{share} of its points: ")?,
                    Some(Mark::Points(points)) => write!(f, "{points} points: ")?,
                    _ => {}
                }
                match said {
                    Some(said) => f.write_str(said),
                    None => write!(f, "rejected by the {tool}"),
                }
            }
            Self::NotFullMarks => f.write_str("the checker did not give full marks"),
            Self::AnswerWritten => f.write_str("answer written"),
            Self::AnswerUpdated(old) => write!(f, "answer updated ({old})"),
            Self::DryRun(update) => match &**update {
                Self::AnswerUpdated(old) => write!(f, "answer would be updated ({old})"),
                _ => f.write_str("answer would be written"),
            },
            Self::Expected(reason, why) if why.is_empty() => reason.fmt(f),
            Self::Expected(reason, why) => write!(f, "{reason}; {why}"),
            Self::UnexpectedPass(why) if why.is_empty() => {
                f.write_str("it passes, but has `xfail`")
            }
            Self::UnexpectedPass(why) => write!(f, "it passes, but has `xfail`: {why}"),
            Self::Slower { now, before } => {
                let (now, before) = (show_time(*now), show_time(*before));
                write!(f, "took {now} at best, against {before} in the baseline")
            }
            Self::NotBuilt => f.write_str("it does not build for this case"),
            Self::Test(message) => f.write_str(message),
            Self::TestNotRun => f.write_str("the test did not run to its end"),
            Self::Linted(lines) => {
                write!(f, "the linter printed {}", crate::base::units::count(*lines, "line"))
            }
            Self::PrintedProvidedFile => {
                f.write_str("it printed part of a provided file, so its output is not shown")
            }
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl Display for Hint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let words: String = match self {
            Self::OpensFile => {
                "The program seems to open a file, but it runs in an empty folder with its input on stdin.".into()
            }
            Self::InputIsIn(name) => format!(
                "The program may have opened a file that is not there: its input is in {name}."
            ),
            Self::OpensRelativeStdin => {
                "`./dev/stdin` exists only for a program that runs in `/`. Read `/dev/stdin`.".into()
            }
            Self::InputSavedWith(saved) => format!(
                "A likely cause: the input was saved with {saved}, and the command under test is fed it as \
                 stored. Save it with LF line endings and no BOM, or set `inputs = \"clean\"` in grader.toml."
            ),
            Self::WrongStoredAnswer { problem, right } => format!(
                "The stored answer is probably wrong: by the rules of {problem} it is {right}."
            ),
            Self::OutputLostInBuffer(way) => format!(
                "Text that it printed may be missing here: output waits in a buffer, which is lost \
                 when a program is killed. To see how far it gets, {way}."
            ),
            Self::Deadlock { program_spoke_last: true } => {
                "Both sides were waiting to read. End each message with a newline and flush the output; \
                 if the program does, it waits for a reply that does not come.".into()
            }
            Self::Deadlock { program_spoke_last: false } => {
                "Both sides were waiting to read, most likely because the program does not flush its output \
                 after each message: use fflush(stdout), std::endl, print(..., flush=True) or the like.".into()
            }
            Self::InteractorSpokeLate => {
                "Both sides were waiting to read, and the interactor sent more only after the program was \
                 stopped. If the program waited for that, the interactor does not flush its output. \
                 Otherwise the program must flush its own after each message.".into()
            }
            Self::LaterPass(pass) => format!("This was pass {pass}, whose input the judge wrote."),
            Self::EndedWith(status) => format!("The run ended with {status}."),
            Self::DiffersOnlyBy(kind) => format!("The output differs only by {kind}."),
            Self::DeclareNamedFiles => {
                "If the problem uses named files, set them under [io] in grader.toml.".into()
            }
            Self::NeedsOutsideFiles => {
                "If it needs files outside the sandbox, run it as the command under test with \
                 `grader run -- COMMAND`, or add their paths to `[sandbox] read` in grader.toml.".into()
            }
            Self::WouldPassWith(setting) => format!("It would pass with {}.", setting.as_written()),
            Self::UnexpectedOutput => {
                "Add the case's answer, which is empty if nothing may be printed. To accept any \
                 output, set `compare.stdout = \"ignore\"` in grader.toml.".into()
            }
            Self::SharedFolder(file) => format!(
                "The cases share a folder, in which {} while they ran side by side. \
                 `workdir = \"fresh\"` in grader.toml gives each its own.",
                file.as_ref().map_or("files came or went".into(), |file| format!("{file} was written"))
            ),
            Self::NotInFreshFolder(word) => format!(
                "The case ran in a fresh folder, which has no {word}. Write {{root}}/{word} for the \
                 one in the command's own folder."
            ),
            Self::WorseThanXfail(verdict) => format!(
                "Its `xfail` does not cover this. If this is the known failure, add \
                 `xfail_verdict = \"{verdict}\"`."
            ),
            Self::NoUpdateAfterExitCode => {
                "Nothing is written from a run with an unexpected exit code. To expect it, put it in \
                 the case's .status file, or set `exit_code` in grader.toml.".into()
            }
            Self::NoUpdate(why) => format!("Nothing is written: {why}."),
            Self::NoUpdateOfChosenLines => {
                "Nothing is written: in the `contains` mode, you choose the lines to expect. \
                 Edit them, or delete the answer to start again from the whole output.".into()
            }
        };
        f.write_str(&words)
    }
}
