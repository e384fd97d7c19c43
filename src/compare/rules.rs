//! What counts as equal.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What may differ between an output and its answer.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Ignore CR before LF, blanks at line ends, blank lines at the end and a BOM.
    #[default]
    Lines,
    /// Compare the whitespace-separated tokens.
    Tokens,
    /// Compare the bytes.
    Exact,
    /// Compare JSON values: the order of keys and the spelling of numbers do not count.
    Json,
    /// The answer's lines must occur in the output, whole and in order.
    Contains,
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Lines, Self::Tokens, Self::Exact, Self::Json, Self::Contains]
            .into_iter()
            .find(|mode| mode.to_string().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| {
                format!("`{text}` is not a mode; write lines, tokens, exact, json or contains")
            })
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Lines => "lines",
            Self::Tokens => "tokens",
            Self::Exact => "exact",
            Self::Json => "json",
            Self::Contains => "contains",
        })
    }
}

/// How far a number may be from the answer. Meeting either bound is enough.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub absolute: f64,
    /// As a share of the answer.
    pub relative: f64,
}

impl Tolerance {
    pub fn both(error: f64) -> Self {
        Self { absolute: error, relative: error }
    }

    /// Reads one bound, as a flag or a config gives it.
    pub fn parse_bound(text: &str) -> Result<f64, String> {
        match text.trim().parse::<f64>() {
            Ok(bound) if bound.is_finite() && bound >= 0.0 => Ok(bound),
            _ => Err(format!("`{text}` is not a tolerance; write a number like 1e-6, or 0")),
        }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |bound: f64| match bound {
            0.0 | 0.01.. => format!("{bound}"),
            _ => format!("{bound:e}"),
        };
        let (absolute, relative) = (show(self.absolute), show(self.relative));
        match (self.absolute, self.relative) {
            _ if absolute == relative => write!(f, "tolerance {absolute}"),
            (_, 0.0) => write!(f, "absolute tolerance {absolute}"),
            (0.0, _) => write!(f, "relative tolerance {relative}"),
            _ => write!(f, "absolute tolerance {absolute} or relative {relative}"),
        }
    }
}

/// Everything that decides whether an output equals an answer.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub(super) mode: Mode,
    pub ignore_case: bool,
    pub(super) tolerance: Option<Tolerance>,
    /// Kattis's default validator, whose tolerance applies to integers too.
    pub(super) kattis: bool,
    /// Lines count, but not how many blanks separate their tokens.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) any_spacing: bool,
    /// The lines may come in any order.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub any_order: bool,
}

impl Rules {
    /// In exact mode, `ignore_case` and `tolerance` still apply, and all else must be identical.
    pub fn new(mode: Mode, ignore_case: bool, tolerance: Option<f64>) -> Self {
        Self { mode, ignore_case, tolerance: tolerance.map(Tolerance::both), ..Self::default() }
    }

    /// CMS's comparison: each line has the same tokens.
    pub fn white_diff() -> Self {
        Self { any_spacing: true, ..Self::default() }
    }

    /// The same rules, but for the settings that are given.
    #[must_use]
    pub fn amended(self, ignore_case: Option<bool>, tolerance: Option<f64>) -> Self {
        let tolerance = tolerance.map(Tolerance::both).or(self.tolerance);
        Self { ignore_case: ignore_case.unwrap_or(self.ignore_case), tolerance, ..self }
    }

    /// The same tolerance, order and letter case, in another mode and no longer a package's.
    #[must_use]
    pub fn with_mode(self, mode: Mode) -> Self {
        let ignore_case = self.ignore_case && !self.kattis;
        Self {
            mode,
            ignore_case,
            tolerance: self.tolerance,
            any_order: self.any_order,
            ..Self::default()
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The rules of Kattis's default output validator. As there, the last of two tolerances wins.
    pub fn kattis(flags: &[String]) -> Result<Self, String> {
        let mut rules = Self { kattis: true, ..Self::new(Mode::Tokens, true, None) };
        let mut flags = flags.iter().flat_map(|flag| flag.split_whitespace());
        while let Some(flag) = flags.next() {
            let mut bound = || match flags.next() {
                Some(text) => Tolerance::parse_bound(text).map_err(|why| format!("{flag}: {why}")),
                None => Err(format!("`{flag}` needs a number after it, such as 1e-6")),
            };
            match flag {
                "case_sensitive" => rules.ignore_case = false,
                "space_change_sensitive" => rules.mode = Mode::Exact,
                "float_tolerance" => rules.tolerance = Some(Tolerance::both(bound()?)),
                "float_absolute_tolerance" => {
                    rules.tolerance.get_or_insert_default().absolute = bound()?;
                }
                "float_relative_tolerance" => {
                    rules.tolerance.get_or_insert_default().relative = bound()?;
                }
                _ => {
                    return Err(format!(
                        "`{flag}` is not a flag of the default validator, which takes \
                         case_sensitive, space_change_sensitive, float_tolerance, \
                         float_absolute_tolerance and float_relative_tolerance"
                    ));
                }
            }
        }
        Ok(rules)
    }

    /// The flags with which Kattis's default validator gives the same verdicts, if any do.
    pub fn kattis_flags(&self) -> Option<Vec<String>> {
        let case = (!self.ignore_case).then(|| "case_sensitive".into());
        (self.mode == Mode::Tokens && self.tolerance.is_none()).then(|| Vec::from_iter(case))
    }

    /// The mode, and then a word for each setting, as an exported comparison takes them.
    pub fn as_words(&self) -> Vec<String> {
        let mut words = vec![self.mode.to_string()];
        words.extend(self.any_spacing.then(|| "any_spacing".into()));
        words.extend(self.ignore_case.then(|| "ignore_case".into()));
        if let Some(Tolerance { absolute, .. }) = self.tolerance {
            words.extend(["tolerance".into(), format!("{absolute:e}")]);
        }
        words
    }

    /// Whether both sides are held in memory, and so may be no longer than [`super::MAX_WHOLE`].
    pub fn holds_whole(&self) -> bool {
        self.any_order || matches!(self.mode, Mode::Json | Mode::Contains)
    }

    /// Whether files are taken as stored: bytes in and bytes out.
    pub fn is_exact(&self) -> bool {
        self.mode == Mode::Exact && !self.kattis
    }
}

/// For the header of a run: `lines`, or `tokens, ignoring case, tolerance 1e-6`.
impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kattis, self.mode) {
            (true, Mode::Exact) => f.write_str("Kattis tokens, exact whitespace")?,
            (true, _) => f.write_str("Kattis tokens")?,
            (false, _) if self.any_spacing => f.write_str("the tokens of each line")?,
            (false, mode) => write!(f, "{mode}")?,
        }
        if self.any_order {
            f.write_str(", in any order")?;
        }
        if self.ignore_case {
            f.write_str(", ignoring case")?;
        }
        self.tolerance.map_or(Ok(()), |tolerance| write!(f, ", {tolerance}"))
    }
}
