//! Blanks and characters that are most likely slips, in inputs that nothing else holds to a layout.

use std::fs::File;
use std::io::{self, Read};

use super::auditor::Auditor;
use super::code::Code;
use crate::base::text;
use crate::error::Result;
use crate::problem::Case;

const BLOCK: usize = 64 << 10;
/// If this many inputs or more all have a kind of blank, it belongs to their layout.
const MIN_FOR_A_LAYOUT: usize = 3;

const BLANKS: [&str; 4] =
    ["two spaces in a row", "the line starts with a space", "an empty line", "a tab"];
const DOUBLE: usize = 0;
const LEADING: usize = 1;
const EMPTY_LINE: usize = 2;
const TAB: usize = 3;

/// The first line that has each of `BLANKS`, and the first character that looks like another.
#[derive(Debug, Default, PartialEq)]
struct Oddities {
    blanks: [Option<u64>; 4],
    look_alike: Option<(u64, char)>,
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    // The input of an own command, or of a case with arguments, may be any text at all.
    if judge.has_validator() || problem.own.command.is_some() {
        return Ok(());
    }
    let is_judge_data = |case: &&Case| {
        let settings = &case.settings;
        case.has_input
            && !settings.compare.is_exact()
            && settings.args.is_empty()
            && !settings.gives_files()
    };
    let cases = auditor.sound.iter().map(|&index| &problem.cases[index]);
    let cases: Vec<_> = cases.filter(is_judge_data).collect();
    let found = auditor.each("inputs read for odd blanks", &cases, |_, case| {
        let decoded = File::open(&case.input).map(text::decode);
        decoded.and_then(scan).unwrap_or_default()
    })?;
    let is_layout: [bool; 4] = std::array::from_fn(|kind| {
        found.len() >= MIN_FOR_A_LAYOUT && found.iter().all(|it| it.blanks[kind].is_some())
    });
    for (case, oddities) in cases.iter().zip(found) {
        let blanks = (0..BLANKS.len()).filter(|&kind| !is_layout[kind]).filter_map(|kind| {
            Some((Code::OddBlanks, oddities.blanks[kind]?, BLANKS[kind].to_owned()))
        });
        let look_alike = oddities.look_alike.and_then(|(line, letter)| {
            let message = format!("U+{:04X}, which {}", u32::from(letter), deception(letter)?);
            Some((Code::LookAlike, line, message))
        });
        for (code, line, message) in blanks.chain(look_alike) {
            if let Some(finding) = auditor.report(code, &case.input, message) {
                finding.line = Some(line);
            }
        }
    }
    Ok(())
}

/// How a character from a statement or a word processor misleads the eye, if it does.
fn deception(letter: char) -> Option<&'static str> {
    Some(match letter {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => {
            "looks like a space, but parts no words"
        }
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => {
            "cannot be seen"
        }
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "looks like `-`, but is no minus to a program",
        '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' => "looks like a plain quotation mark",
        '\u{ff01}'..='\u{ff5e}' => "is the wide form of an ASCII character",
        _ => return None,
    })
}

/// Blanks at the end of a line or of the file are another finding's, so each counts only once
/// something follows it.
fn scan(mut reader: impl Read) -> io::Result<Oddities> {
    let mut scanner = Scanner { line: 1, last: b'\n', ..Scanner::default() };
    let mut block = vec![0; BLOCK];
    loop {
        match text::read_at_least(&mut reader, &mut block, 1)? {
            0 => return Ok(scanner.found),
            length => scanner.add(&block[..length]),
        }
    }
}

#[derive(Default)]
struct Scanner {
    found: Oddities,
    /// Blanks that nothing has followed yet.
    pending: [Option<u64>; 4],
    line: u64,
    /// The last byte other than CR.
    last: u8,
    /// The start of a character of several bytes.
    partial: Vec<u8>,
}

impl Scanner {
    fn add(&mut self, block: &[u8]) {
        let is_gap = |byte: u8| byte <= b' ';
        let is_odd = |(&before, &byte): (&u8, &u8)| {
            (byte >= 0x80) | (byte == b'\t') | (is_gap(before) & is_gap(byte))
        };
        // Most blocks hold nothing odd, which a loop without branches can tell.
        let has_odd = block.iter().zip(&block[1..]).fold(false, |odd, pair| odd | is_odd(pair));
        match block {
            [first, second, middle @ .., last] if !has_odd && *last != b'\r' => {
                self.step(*first);
                self.step(*second);
                if let Some(&before) = middle.last() {
                    self.line += memchr::memchr_iter(b'\n', middle).count() as u64;
                    self.settle();
                    self.last = before;
                }
                self.step(*last);
            }
            _ => block.iter().for_each(|&byte| self.step(byte)),
        }
    }

    fn step(&mut self, byte: u8) {
        let mut note = |kind: usize| _ = self.pending[kind].get_or_insert(self.line);
        match (self.last, byte) {
            (_, b'\r') => return,
            (_, b'\t') => note(TAB),
            (b'\n', b' ') => note(LEADING),
            (b' ', b' ') if self.pending[LEADING].is_none() => {
                self.pending[DOUBLE].get_or_insert(self.line);
            }
            (_, b' ') => {}
            (last, b'\n') => {
                let is_empty = last == b'\n' || self.pending[LEADING].is_some();
                let empty = self.pending[EMPTY_LINE].or(is_empty.then_some(self.line));
                self.pending = [None; 4];
                self.pending[EMPTY_LINE] = empty;
                self.line += 1;
            }
            _ => self.settle(),
        }
        self.last = byte;
        if !(0x80..0xC0).contains(&byte) || self.partial.len() == 4 {
            self.partial.clear();
        }
        if byte >= 0x80 && self.found.look_alike.is_none() {
            self.partial.push(byte);
            let letter = str::from_utf8(&self.partial).ok().and_then(|text| text.chars().next());
            let letter = letter.filter(|&letter| deception(letter).is_some());
            self.found.look_alike = letter.map(|letter| (self.line, letter));
        }
    }

    /// Something other than a blank has come.
    fn settle(&mut self) {
        for (found, pending) in self.found.blanks.iter_mut().zip(&mut self.pending) {
            *found = found.or(pending.take());
        }
        self.pending = [None; 4];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn blanks_at_an_end_are_left_to_their_own_finding() {
        assert_eq!(scan(&b"1 2  \n3\t\r\n\n \n"[..]).unwrap(), Oddities::default());
        let found = scan("1\n\n 2\n3  4\t5\n\u{2212}6\n".as_bytes()).unwrap();
        assert_eq!(found.blanks, [Some(4), Some(3), Some(2), Some(4)]);
        assert_eq!(found.look_alike, Some((5, '\u{2212}')));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn where_blocks_end_changes_nothing(
            text in "(a|b|c|a | a|\n|a\n|\r\n|\t|\u{a0}|\u{e9}){0,16}",
            size in 2..9_usize,
        ) {
            let in_blocks = |size: usize| {
                let mut scanner = Scanner { line: 1, last: b'\n', ..Scanner::default() };
                text.as_bytes().chunks(size).for_each(|block| scanner.add(block));
                scanner.found
            };
            prop_assert_eq!(in_blocks(size), in_blocks(1));
        }
    }
}
