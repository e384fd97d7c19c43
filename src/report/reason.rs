//! The words for why a case did not pass. They may hold users' text, which is not escaped here.

use std::fmt::{self, Display, Formatter};

use crate::base::units::{show_limit, show_time};
use crate::compare::NearMiss;
use crate::problem::ExitCodes;
use crate::problem::scoring::Mark;
use crate::process::{Limits, signal};
use crate::results::Reason;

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
            Self::Text(text) => f.write_str(text),
        }
    }
}
