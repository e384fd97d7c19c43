//! The `json` mode. Each side is written out in one canonical form, a value to a line, and the two
//! forms are compared as text.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::excerpt::Excerpt;
use super::scan::run_len;
use super::{Fault, Mismatch, Rules, number};

/// How deep arrays and objects may nest.
const MAX_DEPTH: usize = 256;
/// Deeper values are indented no further, which bounds the size of the canonical form.
const MAX_INDENT: usize = 8;
/// A number that needs more zeros than this is written with an exponent.
const MAX_ZEROS: i64 = 24;

/// Why a text is not a sequence of JSON values.
#[derive(Debug)]
pub struct NotJson {
    pub line: u64,
    pub cause: String,
}

impl NotJson {
    /// As what is wrong with an output.
    pub(super) fn mismatch(self, answer: &[u8], output: &[u8]) -> Mismatch {
        let above = super::scan::lines(output).take(self.line.saturating_sub(1) as usize);
        Mismatch {
            answer: Excerpt::at(answer, 0),
            output: Excerpt::at(output, above.map(<[u8]>::len).sum()),
            near_miss: None,
            fault: Some(Fault::NotJson { line: self.line, cause: self.cause }),
        }
    }
}

impl From<serde_json::Error> for NotJson {
    fn from(error: serde_json::Error) -> Self {
        let place = format!(" at line {} column {}", error.line(), error.column());
        Self { line: error.line() as u64, cause: error.to_string().replace(&place, "") }
    }
}

/// The values with their keys sorted, and with one spelling for each string and number.
pub fn canonical(rules: &Rules, text: &[u8]) -> Result<Vec<u8>, NotJson> {
    Ok(write(rules, text, 0)?.text.into_bytes())
}

/// The path, such as `.users[2].name`, of the value on a line of the canonical form.
pub(super) fn path_at(rules: &Rules, text: &[u8], line: u64) -> Option<String> {
    write(rules, text, line).ok()?.found
}

fn write(rules: &Rules, text: &[u8], wanted_line: u64) -> Result<CanonicalWriter, NotJson> {
    let has_tolerance = rules.tolerance.is_some();
    let mut writer = CanonicalWriter { has_tolerance, wanted_line, ..CanonicalWriter::default() };
    for value in serde_json::Deserializer::from_slice(text).into_iter::<&RawValue>() {
        let raw = value?.get();
        let value = IndexedValue::new(raw).map_err(|at| {
            let before = &text[..raw.as_ptr().addr() - text.as_ptr().addr() + at];
            let line = memchr::memchr_iter(b'\n', before).count() as u64 + 1;
            NotJson { line, cause: format!("nested more than {MAX_DEPTH} deep") }
        })?;
        writer.value("", &value, 0);
    }
    Ok(writer)
}

/// A valid JSON value, with an index by which any part of it is passed over without reading it.
struct IndexedValue<'a> {
    text: &'a str,
    /// Where each array and object starts and ends, in the order of their starts.
    containers: Vec<(usize, usize)>,
}

impl<'a> IndexedValue<'a> {
    /// Fails with the place at which it is nested too deeply.
    fn new(text: &'a str) -> Result<Self, usize> {
        let mut value = Self { text, containers: Vec::new() };
        let (mut open, mut at) = (Vec::new(), 0);
        while let Some(&byte) = text.as_bytes().get(at) {
            match byte {
                b'"' => at = value.end(at) - 1,
                b'[' | b'{' if open.len() > MAX_DEPTH => return Err(at),
                b'[' | b'{' => {
                    open.push(value.containers.len());
                    value.containers.push((at, at));
                }
                b']' | b'}' => value.containers[open.pop().unwrap_or(0)].1 = at + 1,
                _ => {}
            }
            at += 1;
        }
        Ok(value)
    }

    /// The end of the part that starts here.
    fn end(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        match bytes[start] {
            b'[' | b'{' => {
                self.containers[self.containers.partition_point(|(at, _)| *at < start)].1
            }
            b'"' => {
                let mut at = start + 1;
                while bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at + 1
            }
            _ => {
                start
                    + run_len(&bytes[start..], |byte| !is_separator(byte) && !b"]}".contains(&byte))
            }
        }
    }

    /// Where each item of an array starts, or each key and value of an object in turn.
    fn members(&self, container: usize) -> impl Iterator<Item = usize> {
        let (bytes, mut at) = (self.text.as_bytes(), container + 1);
        std::iter::from_fn(move || {
            let start = at + run_len(&bytes[at..], is_separator);
            if b"]}".contains(&bytes[start]) {
                return None;
            }
            at = self.end(start);
            Some(start)
        })
    }

    fn raw(&self, start: usize) -> &'a str {
        &self.text[start..self.end(start)]
    }
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b',' | b':' | b' ' | b'\t' | b'\r' | b'\n')
}

#[derive(Default)]
struct CanonicalWriter {
    text: String,
    has_tolerance: bool,
    lines: u64,
    path: Vec<PathStep>,
    wanted_line: u64,
    found: Option<String>,
}

enum PathStep {
    Key(String),
    Index(usize),
}

impl CanonicalWriter {
    /// Writes the part of `whole` that starts at `at`.
    fn value(&mut self, label: &str, whole: &IndexedValue, at: usize) {
        match whole.text.as_bytes()[at] {
            b'[' => {
                self.line(label, "[");
                for (index, item) in whole.members(at).enumerate() {
                    self.member(PathStep::Index(index), "", whole, item);
                }
                self.line("", "]");
            }
            b'{' => {
                let (mut members, mut sorted) = (whole.members(at), BTreeMap::new());
                while let (Some(key), Some(item)) = (members.next(), members.next()) {
                    sorted.insert(unquote(whole.raw(key)), item);
                }
                self.line(label, "{");
                for (key, item) in sorted {
                    let label = self.string(&key) + ": ";
                    self.member(PathStep::Key(key.unwrap_or_else(Into::into)), &label, whole, item);
                }
                self.line("", "}");
            }
            b'"' => self.line(label, &self.string(&unquote(whole.raw(at)))),
            b't' | b'f' | b'n' => self.line(label, whole.raw(at)),
            _ => self.line(label, &self.number(whole.raw(at))),
        }
    }

    fn member(&mut self, step: PathStep, label: &str, whole: &IndexedValue, at: usize) {
        self.path.push(step);
        self.value(label, whole, at);
        self.path.pop();
    }

    /// A tolerance spares two integers, so under one each number stays an integer or a float.
    fn number(&self, raw: &str) -> String {
        let is_integer = |number: &str| !number.contains(['.', 'e', 'E']);
        if self.has_tolerance && is_integer(raw) {
            return raw.into();
        }
        let number = canonical_number(raw).unwrap_or_else(|| raw.into());
        if self.has_tolerance && is_integer(&number) { number + ".0" } else { number }
    }

    /// A tolerance must not reach the numbers inside a string, so they are not left as words.
    fn string(&self, string: &Result<String, &str>) -> String {
        let quoted = match string {
            Ok(string) => serde_json::Value::from(&**string).to_string(),
            Err(raw) => raw.to_string(),
        };
        let is_number = |word: &str| number::value(word.as_bytes()).is_some();
        if self.has_tolerance && quoted.split(' ').any(is_number) {
            return quoted.replace(' ', "\\u0020");
        }
        quoted
    }

    fn line(&mut self, label: &str, text: &str) {
        self.text.extend(std::iter::repeat_n("  ", self.path.len().min(MAX_INDENT)));
        self.text.extend([label, text, "\n"]);
        self.lines += 1;
        if self.lines == self.wanted_line {
            let step = |step: &PathStep| match step {
                PathStep::Key(key) => format!(".{key}"),
                PathStep::Index(index) => format!("[{index}]"),
            };
            self.found = Some(self.path.iter().map(step).collect());
        }
    }
}

/// Half of a surrogate pair is no character, so a string with one stays as it is spelled.
fn unquote(raw: &str) -> Result<String, &str> {
    serde_json::from_str(raw).map_err(|_| raw)
}

/// The one spelling of a number's exact value. `None` if its exponent is beyond all use.
fn canonical_number(raw: &str) -> Option<String> {
    let (sign, size) = raw.strip_prefix('-').map_or(("", raw), |size| ("-", size));
    let (mantissa, exponent) = size.split_once(['e', 'E']).unwrap_or((size, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let padded = all.trim_start_matches('0');
    let digits = padded.trim_end_matches('0');
    if digits.is_empty() {
        return Some("0".into());
    }
    // The value is `digits` times ten to this power.
    let power = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64
        + (padded.len() - digits.len()) as i64;
    let point = digits.len() as i64 + power;
    Some(if (0..=MAX_ZEROS).contains(&power) {
        format!("{sign}{digits}{}", "0".repeat(power as usize))
    } else if power < 0 && point > 0 {
        format!("{sign}{}.{}", &digits[..point as usize], &digits[point as usize..])
    } else if (-MAX_ZEROS..=0).contains(&point) {
        format!("{sign}0.{}{digits}", "0".repeat(-point as usize))
    } else {
        format!("{sign}{digits}e{power}")
    })
}
