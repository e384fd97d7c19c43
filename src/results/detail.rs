//! The evidence that is kept about a case that did not simply pass. A few KiB at most.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Reason;
use crate::base::text::ByteString;
use crate::compare::{Hunks, Mismatch, NearMiss, Rules};
use crate::error::Error;
use crate::process::Transcript;

/// What [`Detail::shorten`] leaves of a checker's message.
const SHORT_MESSAGE: usize = 200;

/// Any part of it may tell of the case's input, so none of it is for students on a hidden case.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub reason: Reason,
    /// Sentences on the likely cause, and on what to try.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    /// Likewise, for whoever can change the settings. Students do not see them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<String>,
    /// The output is right but for what this setting would allow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_by: Option<Setting>,
    /// Prompts, typed input and output, as a terminal would have shown them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogue: Option<ByteString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_miss: Option<NearMiss>,
    /// The input file, as the user would name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<ByteString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Clip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<Box<Given>>,
    /// The code that it exited with, if that is the fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Clip>,
    /// Only where there is no difference to show, as after a checker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Clip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Box<Difference>>,
    /// Its stderr and its files, where they are wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartDifference>,
    /// How many more files are wrong.
    #[serde(skip_serializing_if = "is_zero")]
    pub more_parts: usize,
    /// The files that `--update` wrote, or would write.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<ByteString>,
    /// None of them was written.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// The end of the program's stderr or, after a judge error, of the failed tool's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<ByteString>,
    /// What the checker or interactor said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<ByteString>,
    /// What it said for judges only. Without a `message`, the reason quotes this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_message: Option<ByteString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Box<Transcript>>,
    /// A built-in problem's picture of the failure, line by line, and a sentence on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<Box<(Vec<String>, String)>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    IgnorePrompts,
    Contains,
    IgnorePromptsAndContains,
    AnyExitCode,
}

impl Setting {
    pub fn as_written(self) -> &'static str {
        match self {
            Self::IgnorePrompts => "`prompts = \"ignore\"` under [compare]",
            Self::Contains => "`mode = \"contains\"` under [compare]",
            Self::IgnorePromptsAndContains => {
                "`prompts = \"ignore\"` and `mode = \"contains\"` under [compare]"
            }
            Self::AnyExitCode => "`exit_code = \"any\"`",
        }
    }
}

impl Detail {
    /// Drops all but what a list of failures needs, so that very many of them fit in memory.
    pub fn shorten(&mut self) {
        let Self {
            allowed_by, reason, near_miss, exit_code, output, message, judge_message, ..
        } = std::mem::take(self);
        let start =
            |text: ByteString, length: usize| ByteString::from(&text[..text.len().min(length)]);
        *self = Self {
            allowed_by,
            reason,
            near_miss,
            exit_code,
            output: output.map(|clip| Clip { start: start(clip.start, Clip::SHORT), ..clip }),
            message: message.map(|text| start(text, SHORT_MESSAGE)),
            judge_message: judge_message.map(|text| start(text, SHORT_MESSAGE)),
            ..Self::default()
        };
    }
}

/// A failure of ours. A tool's stderr follows the first line of its error.
impl From<Error> for Detail {
    fn from(mut error: Error) -> Self {
        let hints = Vec::from_iter(error.advice.take());
        let text = error.to_string();
        let (reason, stderr) = text.split_once('\n').unzip();
        let reason = Reason::Text(reason.unwrap_or(&text).trim_end_matches(':').into());
        Self { reason, hints, stderr: stderr.map(Into::into), ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub mismatch: Mismatch,
    /// The places that differ, if that is more than the mismatch shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunks: Option<Hunks>,
    pub rules: Rules,
}

/// What a case gives a program besides its input.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<ByteString>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<GivenFile>,
    /// How many more files there are.
    #[serde(skip_serializing_if = "is_zero")]
    pub more_files: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GivenFile {
    pub name: ByteString,
    /// Only of the first few.
    pub clip: Option<Clip>,
}

/// Something that a run leaves besides its output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunPart {
    Stderr,
    /// By its name in the working folder.
    File(ByteString),
}

/// It is not escaped.
impl fmt::Display for RunPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stderr => f.write_str("stderr"),
            Self::File(name) => f.write_str(&String::from_utf8_lossy(name)),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PartDifference {
    pub part: RunPart,
    /// `None` for a file that the program did not write.
    pub difference: Option<Box<Difference>>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// The start of a file or stream.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Clip {
    pub start: ByteString,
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
