//! The evidence that is kept about a case that did not simply pass. A few KiB at most.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use crate::compare::{Mismatch, NearMiss, Rules};
use crate::error::Error;
use crate::process::Transcript;
use crate::text::Raw;

/// Any part of it may tell of the case's input, so none of it is for students on a hidden case.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// A phrase, such as `exit code 1`.
    pub reason: String,
    /// Sentences on the likely cause, and on what to try.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_miss: Option<NearMiss>,
    /// The input file, as the user would name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Clip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Clip>,
    /// Only where there is no difference to show, as after a checker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Clip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Box<Difference>>,
    /// The end of the program's stderr or, after a judge error, of the failed tool's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Raw>,
    /// What the checker or interactor said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Raw>,
    /// What it said for judges only. Without a `message`, the reason quotes this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_message: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Box<Transcript>>,
    /// A built-in problem's picture of the failure, line by line, and a sentence on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<Box<(Vec<String>, String)>>,
}

impl Detail {
    /// Drops all but what a list of failures needs, so that very many of them fit in memory.
    pub fn shorten(&mut self) {
        let Self { reason, near_miss, mut output, judge_message, .. } = std::mem::take(self);
        if let Some(Clip { start: Raw(start), .. }) = &mut output {
            start.truncate(Clip::SHORT);
            start.shrink_to_fit();
        }
        *self = Self { reason, near_miss, output, judge_message, ..Self::default() };
    }
}

/// A failure of ours. A tool's stderr follows the first line of its error.
impl From<Error> for Detail {
    fn from(mut error: Error) -> Self {
        let hints = Vec::from_iter(error.advice.take());
        let text = error.to_string();
        let (reason, stderr) = text.split_once('\n').unzip();
        let reason = reason.unwrap_or(&text).trim_end_matches(':').into();
        Self { reason, hints, stderr: stderr.map(Into::into), ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub mismatch: Mismatch,
    pub rules: Rules,
}

/// The start of a file or stream.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Clip {
    pub start: Raw,
    /// The size of the whole, in bytes.
    pub size: u64,
}

impl Clip {
    pub const LENGTH: usize = 600;
    /// What [`Detail::shorten`] leaves of an output.
    pub const SHORT: usize = 48;

    pub fn is_whole(&self) -> bool {
        self.start.len() as u64 >= self.size
    }
}

/// Keeps the start of what is read through it.
pub(super) struct Clipper<R> {
    pub reader: R,
    start: Vec<u8>,
}

impl<R: Read> Clipper<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, start: Vec::new() }
    }

    /// The start, with as much more read as it takes to fill a clip.
    pub fn complete(&mut self) -> Raw {
        let missing = (Clip::LENGTH - self.start.len()) as u64;
        // Whoever reads on finds any error again.
        let _ = self.reader.by_ref().take(missing).read_to_end(&mut self.start);
        Raw(std::mem::take(&mut self.start))
    }
}

impl<R: Read> Read for Clipper<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.start.extend_from_slice(&buffer[..count.min(Clip::LENGTH - self.start.len())]);
        Ok(count)
    }
}
