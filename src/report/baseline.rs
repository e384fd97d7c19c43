//! A baseline for a repository: a line for each case, with nothing that varies between equal runs.
//!
//! ```text
//! # grader baseline 1
//! pass sums/small
//! exit-3 sums/huge
//! ```
//!
//! In a set, a line `problem NAME` stands before each problem's cases.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use super::json;
use crate::base::text::{self, ByteString};
use crate::error::{Error, Result};
use crate::results::{Baseline, EarlierRun, KnownResult, Results, Verdict, Workflow};

/// The version follows it.
pub const HEADER: &str = "# grader baseline ";
const VERSION: &str = "1";
/// Users keep these in their repositories, so none may change.
const WORDS: [(&str, Verdict); 11] = [
    ("pass", Verdict::Accepted),
    ("wrong", Verdict::WrongAnswer),
    ("partial", Verdict::Partial),
    ("crash", Verdict::RuntimeError),
    ("time", Verdict::TimeLimit),
    ("memory", Verdict::MemoryLimit),
    ("output", Verdict::OutputLimit),
    ("build", Verdict::CompileError),
    ("skip", Verdict::Skipped),
    ("unchecked", Verdict::Unchecked),
    ("error", Verdict::JudgeError),
];

/// Fails on results that lack cases, since those would later count as new.
pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let is_of_one_run = results.command() == Workflow::Run && results.totals().len() == 1;
    let is_whole = results.problems.iter().all(|problem| {
        let count = problem.problem.scheme.cases();
        problem.submissions.iter().all(|only| only.cases.len() == count || only.is_missing())
    });
    let was_cut_short =
        results.cases().any(|case| case.verdict == Verdict::Skipped && !case.skipped_itself());
    if !is_of_one_run || !is_whole || was_cut_short || !results.is_complete() {
        return Err(io::Error::other("a baseline needs one program's run on every case"));
    }
    writeln!(out, "{HEADER}{VERSION}")?;
    for problem in &results.problems {
        if let Some(name) = &problem.name {
            writeln!(out, "problem {}", encode(name.as_bytes()))?;
        }
        for case in problem.submissions.iter().flat_map(|only| &only.cases) {
            let word = match KnownResult::of(case) {
                KnownResult { exit_code: Some(code), .. } => format!("exit-{code}"),
                KnownResult { verdict, .. } => {
                    let found = WORDS.iter().find(|(_, known)| *known == verdict);
                    found.map_or("error", |(word, _)| word).into()
                }
            };
            writeln!(out, "{word} {}", encode(&case.name))?;
        }
    }
    Ok(())
}

/// Reads such a baseline, or a results file.
pub fn read(path: &Path) -> Result<EarlierRun> {
    let text = text::read_to_string(path)?;
    let earlier = match text.trim_start().starts_with(HEADER) {
        true => parse(&text),
        false => json::parse(&text).and_then(|results| EarlierRun::of(&results)),
    };
    earlier.map_err(|error| error.in_file(path))
}

fn parse(text: &str) -> Result<EarlierRun> {
    let mut problems: Vec<(Option<String>, Baseline)> = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let fault = |cause: &str| {
            let advice = "fix the line, or write the file again with --save-baseline";
            Error::new(cause).on_line(number).advise(advice)
        };
        if line.strip_prefix(HEADER).is_some_and(|version| version != VERSION) {
            return Err(Error::new("a newer grader wrote this baseline").advise("upgrade grader"));
        }
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (word, name) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let name = decode(name.trim_start());
        if word == "problem" {
            problems.push((Some(String::from_utf8_lossy(&name).into()), Baseline::default()));
            continue;
        }
        let exit_code = word.strip_prefix("exit-").and_then(|code| code.parse().ok());
        let verdict = match WORDS.iter().find(|(known, _)| *known == word) {
            Some(&(_, verdict)) if !name.is_empty() => verdict,
            None if exit_code.is_some() && !name.is_empty() => Verdict::RuntimeError,
            _ => {
                return Err(fault(
                    "expected a result such as `pass` or `wrong`, and a case's name",
                ));
            }
        };
        if problems.is_empty() {
            problems.push((None, Baseline::default()));
        }
        let last = problems.len() - 1;
        let known = KnownResult { verdict, exit_code, ..KnownResult::default() };
        if problems[last].1.0.insert(name, known).is_some() {
            return Err(fault("this case is listed twice"));
        }
    }
    Ok(EarlierRun { problems, why_untimed: Some("it holds no times") })
}

/// As in a URL, `%XX` stands for a byte that a line of text could not keep.
fn encode(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        let valid = chunk.valid();
        for (at, letter) in valid.char_indices() {
            let is_at_edge = at == 0 || at + letter.len_utf8() == valid.len();
            if letter == '%' || letter.is_control() || letter.is_whitespace() && is_at_edge {
                letter.to_string().bytes().for_each(|byte| _ = write!(text, "%{byte:02X}"));
            } else {
                text.push(letter);
            }
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "%{byte:02X}"));
    }
    text
}

fn decode(text: &str) -> ByteString {
    let mut parts = text.split('%');
    let mut name = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => name.extend([byte].into_iter().chain(part[2..].bytes())),
            None => name.extend("%".bytes().chain(part.bytes())),
        }
    }
    ByteString(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_read_back_from_its_line() {
        let names: [&[u8]; 6] =
            [b"a b/c", b" a ", b"50%25", b"a\r\nb", b"\xff\xc3", "\u{a0}é\u{a0}".as_bytes()];
        for name in names {
            let earlier = parse(&format!("pass {}\n", encode(name))).unwrap();
            assert_eq!(Vec::from_iter(earlier.problems[0].1.0.keys()), [&name.into()]);
        }
    }
}
