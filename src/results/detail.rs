//! What is kept about a case that did not simply pass: a reason, and a few KiB of evidence at most.

use std::collections::BTreeMap;
use std::fmt;
use std::mem::discriminant;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::hint::{Hint, Setting};
use super::reason::{Reason, RunPart};
use super::serde_as::is_default;
use crate::base::text::ByteString;
use crate::compare::{Excerpt, Hunks, Line, Mismatch, NearMiss, Rules};
use crate::error::Error;
use crate::process::Transcript;

/// What [`Detail::shorten`] leaves of a checker's message.
const SHORT_MESSAGE: usize = 200;

/// Any part of it may tell of the case's input, so on a hidden case students get only `case_hint`.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Detail {
    pub reason: Reason,
    /// At most one of each kind, in the order of [`Evidence`].
    evidence: Vec<Evidence>,
}

/// Each row is a kind of evidence and its key in a results file. The key also names the method of
/// [`Detail`] that finds it.
macro_rules! evidence {
    ($($(#[$doc:meta])* $key:ident: $kind:ident($type:ty),)*) => {
        #[derive(Debug, Clone, PartialEq)]
        pub enum Evidence { $($(#[$doc])* $kind($type),)* }

        impl Evidence {
            fn rank(&self) -> usize {
                [$(matches!(self, Self::$kind(_)),)*].iter().take_while(|is_own| !**is_own).count()
            }

            fn write<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
                match self { $(Self::$kind(value) => map.serialize_entry(stringify!($key), value),)* }
            }

            /// `None` for a kind that only a later version knows.
            fn read<'de, M: MapAccess<'de>>(key: &str, map: &mut M) -> Result<Option<Self>, M::Error> {
                match key {
                    $(stringify!($key) => Ok(map.next_value::<Option<_>>()?.map(Self::$kind)),)*
                    _ => map.next_value().map(|IgnoredAny| None),
                }
            }
        }

        impl Detail {
            $(pub fn $key(&self) -> Option<&$type> {
                self.evidence.iter().find_map(|evidence| match evidence {
                    Evidence::$kind(value) => Some(value),
                    _ => None,
                })
            })*
        }
    };
}

// Reports show evidence in this order.
evidence! {
    /// The case's `title` in the config.
    title: Title(String),
    /// For a case inside a file, the line of `path` with the expectation that was not met.
    line: Line(u64),
    given: Given(Box<Given>),
    /// The files that `--update` wrote, or would write.
    written: Written(Vec<ByteString>),
    /// Likewise, those that it removed.
    removed: Removed(Vec<ByteString>),
    /// None of them was written.
    dry_run: DryRun(bool),
    /// Prompts, typed input and output, as a terminal would have shown them.
    dialogue: Dialogue(ByteString),
    /// The input file, as the user would name it.
    path: Path(ByteString),
    input: Input(Clip),
    /// The code that it exited with, if that is the fault.
    exit_code: ExitCode(i32),
    difference: Difference(Box<Difference>),
    /// Only where there is no difference to show, as after a checker.
    answer: Answer(Clip),
    output: Output(Clip),
    /// Its stderr and its files, where they are wrong. Never empty.
    parts: Parts(Vec<PartDifference>),
    /// How many more files are wrong.
    more_parts: MoreParts(usize),
    /// The first of the files that it should not have left.
    unexpected_files: UnexpectedFiles(Vec<ByteString>),
    transcript: Transcript(Box<Transcript>),
    /// What the checker or interactor said.
    message: Message(ByteString),
    /// A unit test's own frames, and the program's.
    traceback: Traceback(ByteString),
    /// What the checker or interactor said for judges only. Without a `message`, the reason quotes this.
    judge_message: JudgeMessage(ByteString),
    /// The end of the program's stderr or, after a judge error, of the failed tool's.
    stderr: Stderr(ByteString),
    /// What this was before it was found to quote a provided file. Only the page shows it.
    concealed: Concealed(Box<Detail>),
    /// A built-in problem's picture of the failure, line by line, and a sentence on it.
    scene: Scene(Box<(Vec<String>, String)>),
    near_miss: NearMiss(NearMiss),
    /// The output is right but for what this setting would allow.
    allowed_by: AllowedBy(Setting),
    /// The case's `hint` in the config. Students see it even if the case is hidden.
    case_hint: CaseHint(String),
    /// Sentences on the likely cause, and on what to try.
    hints: Hints(Vec<String>),
    /// Likewise, for whoever can change the settings. Students do not see them.
    advice: Advice(Vec<String>),
}

impl Detail {
    pub const fn new(reason: Reason) -> Self {
        Self { reason, evidence: Vec::new() }
    }

    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence
    }

    /// It takes the place of any evidence of its kind.
    pub fn add(&mut self, evidence: Evidence) {
        self.retain(|other| discriminant(other) != discriminant(&evidence));
        let rank = evidence.rank();
        self.evidence.insert(self.evidence.partition_point(|other| other.rank() < rank), evidence);
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&Evidence) -> bool) {
        self.evidence.retain(is_kept);
    }

    pub fn hint(&mut self, hint: Hint) {
        let with = |earlier: Option<&Vec<String>>| {
            earlier.into_iter().flatten().cloned().chain([hint.to_string()]).collect()
        };
        self.add(match hint.is_for_students() {
            true => Evidence::Hints(with(self.hints())),
            false => Evidence::Advice(with(self.advice())),
        });
    }

    /// Its stderr and its files, where they are wrong.
    pub fn wrong_parts(&self) -> &[PartDifference] {
        self.parts().map_or(&[], Vec::as_slice)
    }

    /// That of the output, and those of its stderr and its files.
    pub fn differences(&self) -> impl Iterator<Item = &Difference> {
        let of_parts = self.wrong_parts().iter().filter_map(|wrong| wrong.difference.as_ref());
        self.difference().into_iter().chain(of_parts).map(|difference| &**difference)
    }

    /// All that it keeps of what the program wrote, or of what may quote that.
    pub fn quoted_texts(&self) -> Vec<Vec<u8>> {
        let mut texts = vec![self.reason.to_string().into_bytes()];
        texts.extend(self.differences().flat_map(Difference::output_lines));
        let said = [self.dialogue(), self.stderr(), self.message(), self.judge_message()];
        texts.extend(said.into_iter().flatten().map(|text| text.to_vec()));
        texts.extend(self.output().map(|clip| clip.start.to_vec()));
        texts.extend(self.scene().map(|scene| scene.1.clone().into_bytes()));
        if let Some(transcript) = self.transcript() {
            let lines = transcript.head.iter().chain(&transcript.tail);
            texts.extend(lines.map(|(_, line)| line.to_vec()));
        }
        texts
    }

    /// Drops all but what a list of failures needs, so that very many of them fit in memory.
    pub fn shorten(&mut self) {
        self.evidence.retain_mut(|evidence| {
            let (text, length) = match evidence {
                Evidence::Output(clip) => (&mut clip.start, Clip::SHORT),
                Evidence::Message(text) | Evidence::JudgeMessage(text) => (text, SHORT_MESSAGE),
                Evidence::Title(_)
                | Evidence::CaseHint(_)
                | Evidence::AllowedBy(_)
                | Evidence::NearMiss(_)
                | Evidence::ExitCode(_) => {
                    return true;
                }
                _ => return false,
            };
            *text = text[..text.len().min(length)].into();
            true
        });
        self.evidence.shrink_to_fit();
    }
}

impl Extend<Evidence> for Detail {
    fn extend<I: IntoIterator<Item = Evidence>>(&mut self, all: I) {
        all.into_iter().for_each(|evidence| self.add(evidence));
    }
}

/// A failure of ours. A tool's stderr follows the first line of its error.
impl From<Error> for Detail {
    fn from(mut error: Error) -> Self {
        let advice = error.advice.take();
        let text = error.to_string();
        let (reason, stderr) = text.split_once('\n').unzip();
        let mut detail =
            Self::new(Reason::Text(reason.unwrap_or(&text).trim_end_matches(':').into()));
        detail.extend(advice.map(|advice| Evidence::Hints(vec![advice])));
        detail.extend(stderr.map(|text| Evidence::Stderr(text.into())));
        detail
    }
}

/// A file has the `reason` in words and, where that is more than text, as a `cause`.
impl Serialize for Detail {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("reason", &format_args!("{}", self.reason))?;
        if !matches!(self.reason, Reason::Text(_)) {
            map.serialize_entry("cause", &self.reason)?;
        }
        self.evidence.iter().try_for_each(|evidence| evidence.write(&mut map))?;
        map.end()
    }
}

impl<'de> Deserialize<'de> for Detail {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Detail {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a reason and its evidence")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        let (mut words, mut cause) = (String::new(), None);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "reason" => words = map.next_value()?,
                // The words stand in for a cause that only a later version knows.
                "cause" => cause = serde_json::from_value(map.next_value()?).ok(),
                key => self.extend(Evidence::read(key, &mut map)?),
            }
        }
        self.reason = cause.unwrap_or(Reason::Text(words));
        Ok(self)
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

impl Difference {
    /// The lines that it keeps of the output.
    fn output_lines(&self) -> Vec<Vec<u8>> {
        let Excerpt { before, head, tail, after, .. } = &self.mismatch.output;
        let mut lines: Vec<&Line> = before.iter().chain(after).collect();
        for hunk in self.hunks.iter().flat_map(|hunks| &hunks.kept) {
            lines.extend(hunk.before.iter().chain(&hunk.after));
            lines.extend(hunk.output.kept.iter().map(|(line, _)| line));
        }
        let differing = [&head.text[..], &tail.text].concat();
        lines.iter().map(|line| line.text.to_vec()).chain([differing]).collect()
    }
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
    #[serde(skip_serializing_if = "is_default")]
    pub more_files: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GivenFile {
    pub name: ByteString,
    /// Only of the first few.
    pub clip: Option<Clip>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PartDifference {
    pub part: RunPart,
    /// `None` for a file that the program did not write.
    pub difference: Option<Box<Difference>>,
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
