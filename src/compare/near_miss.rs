//! The ways to be nearly right, and how each is put to the user.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Mode;

/// What is true of a wrong output as a whole. It displays as a sentence with none of users' text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NearMiss {
    /// It would pass under looser rules.
    Form(Form),
    /// It holds every token of the answer, in order, with prompts or labels among them.
    AmidText,
    /// It holds every token of the answer, and then more.
    ExtraOutput,
    /// Its tokens are right, but it lacks the last ones.
    TooShort,
    /// It holds no token.
    NoOutput,
}

/// The settings that would have to change for an output to pass. At least one is set.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Form {
    /// The mode that allows its whitespace.
    pub whitespace: Option<Mode>,
    pub case: bool,
    pub numbers: Option<Numbers>,
    /// It has the same lines in another order.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub order: bool,
    /// The settings are the flags of Kattis's default validator.
    pub kattis: bool,
}

/// How the numbers of an output differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Numbers {
    /// The same values, written another way.
    Format,
    /// Within a tolerance of ten to the power of minus `digits`.
    Error { digits: u8 },
}

impl Numbers {
    /// A tolerance of ten to the power of minus this allows them.
    fn digits(self) -> u8 {
        match self {
            Self::Format => 9,
            Self::Error { digits } => digits,
        }
    }

    pub(super) fn is_worse_than(self, other: Self) -> bool {
        other == Self::Format || self.digits() < other.digits()
    }
}

impl NearMiss {
    /// Whether it says as much of two JSON texts as of their canonical forms.
    pub(super) fn holds_for_json(self) -> bool {
        matches!(self, Self::NoOutput | Self::Form(Form { whitespace: None, .. }))
    }

    /// A short name to count by, such as `whitespace and letter case` or `too short`.
    pub fn kind(&self) -> String {
        match self {
            Self::Form(form) => join(form.differences()),
            Self::AmidText => "answer amid extra text".into(),
            Self::ExtraOutput => "extra output".into(),
            Self::TooShort => "too short".into(),
            Self::NoOutput => "no output".into(),
        }
    }
}

impl Form {
    pub const ANY_ORDER: &str = "`order = \"any\"` under [compare]";

    fn differences(&self) -> [Option<String>; 4] {
        let numbers = self.numbers.map(|numbers| match numbers {
            Numbers::Format => "number format",
            Numbers::Error { .. } => "a small numeric error",
        });
        let order = self.order.then_some("the order of lines");
        [self.whitespace.map(|_| "whitespace"), self.case.then_some("letter case"), numbers, order]
            .map(|name| name.map(String::from))
    }

    fn settings(&self) -> [Option<String>; 4] {
        let tolerance = self.numbers.map(|numbers| format!("1e-{}", numbers.digits()));
        if self.kattis {
            [
                self.whitespace.map(|_| "without `space_change_sensitive`".into()),
                self.case.then(|| "without `case_sensitive`".into()),
                tolerance.map(|tolerance| format!("with `float_tolerance {tolerance}`")),
                None,
            ]
        } else {
            [
                self.whitespace.map(|mode| format!("`--compare {mode}`")),
                self.case.then(|| "`ignore_case = true` under [compare]".into()),
                tolerance.map(|tolerance| format!("`--tolerance {tolerance}`")),
                self.order.then(|| Self::ANY_ORDER.into()),
            ]
        }
    }
}

/// `a`, `a and b`, `a, b and c`.
fn join(items: [Option<String>; 4]) -> String {
    match &items.into_iter().flatten().collect::<Vec<_>>()[..] {
        [a, b, c] => format!("{a}, {b} and {c}"),
        fewer => fewer.join(" and "),
    }
}

impl fmt::Display for NearMiss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Form(form) => return form.fmt(f),
            Self::AmidText => "The answer is there, amid extra text such as a prompt or a label.",
            Self::ExtraOutput => "The whole answer is there, but extra output follows it.",
            Self::TooShort => "The output is too short: it stops before the end of the answer.",
            Self::NoOutput => "There is no output, or only whitespace.",
        })
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (differences, settings) = (join(self.differences()), join(self.settings()));
        let with = if self.kattis { "" } else { "with " };
        write!(f, "The output differs only by {differences}; it would pass {with}{settings}.")
    }
}
