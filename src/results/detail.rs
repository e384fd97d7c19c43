//! The evidence that is kept about a case that did not simply pass. A few KiB at most.

use serde::{Deserialize, Serialize};

use super::Reason;
use crate::compare::{Mismatch, NearMiss, Rules};
use crate::error::Error;
use crate::process::Transcript;
use crate::text::ByteString;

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
    pub output: Option<Clip>,
    /// Only where there is no difference to show, as after a checker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Clip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Box<Difference>>,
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
    AnyExitCode,
}

impl Setting {
    pub fn as_written(self) -> &'static str {
        match self {
            Self::IgnorePrompts => "`prompts = \"ignore\"` under [compare]",
            Self::AnyExitCode => "`exit_code = \"any\"`",
        }
    }
}

impl Detail {
    /// Drops all but what a list of failures needs, so that very many of them fit in memory.
    pub fn shorten(&mut self) {
        let Self { allowed_by, reason, near_miss, output, message, judge_message, .. } =
            std::mem::take(self);
        let start =
            |text: ByteString, length: usize| ByteString::from(&text[..text.len().min(length)]);
        *self = Self {
            allowed_by,
            reason,
            near_miss,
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
    pub rules: Rules,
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
