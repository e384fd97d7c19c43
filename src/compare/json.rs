//! The `json` mode. Each side is written out in one canonical form, a value to a line, and the two
//! forms are compared as text.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::excerpt::Excerpt;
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

fn write(rules: &Rules, text: &[u8], wanted_line: u64) -> Result<Writer, NotJson> {
    let has_tolerance = rules.tolerance.is_some();
    let mut writer = Writer { has_tolerance, wanted_line, ..Writer::default() };
    for value in serde_json::Deserializer::from_slice(text).into_iter::<&RawValue>() {
        writer.value("", value?.get())?;
    }
    Ok(writer)
}

#[derive(Default)]
struct Writer {
    text: String,
    has_tolerance: bool,
    lines: u64,
    path: Vec<Step>,
    wanted_line: u64,
    found: Option<String>,
}

enum Step {
    Key(String),
    Index(usize),
}

impl Writer {
    /// `raw` is valid JSON.
    fn value(&mut self, label: &str, raw: &str) -> Result<(), NotJson> {
        if self.path.len() > MAX_DEPTH {
            return Err(NotJson { line: 1, cause: format!("nested more than {MAX_DEPTH} deep") });
        }
        match raw.as_bytes()[0] {
            b'[' => {
                self.line(label, "[");
                let items: Vec<&RawValue> = serde_json::from_str(raw)?;
                for (index, item) in items.into_iter().enumerate() {
                    self.member(Step::Index(index), "", item)?;
                }
                self.line("", "]");
            }
            b'{' => {
                self.line(label, "{");
                for (key, item) in serde_json::from_str::<BTreeMap<String, &RawValue>>(raw)? {
                    let label = self.string(&key) + ": ";
                    self.member(Step::Key(key), &label, item)?;
                }
                self.line("", "}");
            }
            b'"' => match serde_json::from_str::<String>(raw) {
                Ok(string) => self.line(label, &self.string(&string)),
                // Half of a surrogate pair is no character, so it has only this spelling.
                Err(_) => self.line(label, raw),
            },
            b't' | b'f' | b'n' => self.line(label, raw),
            _ => self.line(label, canonical_number(raw).as_deref().unwrap_or(raw)),
        }
        Ok(())
    }

    fn member(&mut self, step: Step, label: &str, value: &RawValue) -> Result<(), NotJson> {
        self.path.push(step);
        self.value(label, value.get())?;
        self.path.pop();
        Ok(())
    }

    /// A tolerance must not reach the numbers inside a string, so they are not left as words.
    fn string(&self, string: &str) -> String {
        let quoted = serde_json::Value::from(string).to_string();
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
            let step = |step: &Step| match step {
                Step::Key(key) => format!(".{key}"),
                Step::Index(index) => format!("[{index}]"),
            };
            self.found = Some(self.path.iter().map(step).collect());
        }
    }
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
