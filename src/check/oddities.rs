//! Blanks and characters that are most likely slips, in inputs that nothing else holds to a layout.

use std::fs::File;
use std::io::{self, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::auditor::Auditor;
use super::code::Code;
use crate::base::text;
use crate::error::Result;
use crate::problem::Case;

const BLOCK: usize = 64 << 10;
/// If this many inputs or more all have a kind of blank, it belongs to their layout.
const MIN_FOR_A_LAYOUT: usize = 3;

/// Each kind's pattern, and what is said of it. Blanks at the end of a line or of the file are
/// another finding's, so each counts only if something follows it.
const KINDS: [(Code, &str, &str); 9] = [
    (Code::OddBlanks, r"(?-u)\S[ \t]*  [ \t]*\S", "two spaces in a row"),
    (Code::OddBlanks, r"(?m-u)^ [ \t]*\S", "the line starts with a space"),
    (Code::OddBlanks, r"(?m-u)^[ \t\r]*\n\s*\S", "an empty line"),
    (Code::OddBlanks, r"(?-u)\t[ \t]*\S", "a tab"),
    (
        Code::LookAlike,
        "[\u{a0}\u{2000}-\u{200a}\u{202f}\u{205f}\u{3000}]",
        "looks like a space, but separates no words",
    ),
    (Code::LookAlike, "[\u{ad}\u{200b}\u{200e}\u{200f}\u{2060}\u{feff}]", "cannot be seen"),
    (
        Code::LookAlike,
        "[\u{2010}-\u{2015}\u{2212}]",
        "looks like `-`, but is no minus to a program",
    ),
    (Code::LookAlike, "[\u{2018}\u{2019}\u{201c}\u{201d}]", "looks like a plain quotation mark"),
    (Code::LookAlike, "[\u{ff01}-\u{ff5e}]", "is the wide form of an ASCII character"),
];

static PATTERNS: LazyLock<[Regex; KINDS.len()]> =
    LazyLock::new(|| KINDS.map(|(_, pattern, _)| Regex::new(pattern).expect("a fixed pattern")));

/// For each kind, the first line that has it, and the character that it starts with there.
type Oddities = [Option<(u64, char)>; KINDS.len()];

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    // The input of a command under test, or of a case with arguments, may be any text at all.
    if judge.has_validator() || problem.own.command.is_some() {
        return Ok(());
    }
    let mut cases = Vec::from_iter(auditor.sound.iter().map(|&index| &problem.cases[index]));
    cases.retain(|Case { has_input, settings, .. }| {
        *has_input
            && !settings.compare.is_exact()
            && settings.args.is_empty()
            && !settings.gives_files()
    });
    let found = auditor.find("inputs read for odd blanks", &cases, |_, case| {
        [File::open(&case.input)
            .and_then(|file| scan(text::decode(file), BLOCK))
            .unwrap_or_default()]
    })?;
    for (kind, (code, _, words)) in KINDS.into_iter().enumerate() {
        let is_layout =
            found.len() >= MIN_FOR_A_LAYOUT && found.iter().all(|kinds| kinds[kind].is_some());
        for (case, kinds) in cases.iter().zip(&found) {
            let Some((line, letter)) = kinds[kind] else { continue };
            let message = match code {
                Code::LookAlike => format!("U+{:04X}, which {words}", u32::from(letter)),
                _ if is_layout => break,
                _ => words.into(),
            };
            auditor.report(code.at(&case.input, message).on_line(line));
        }
    }
    Ok(())
}

/// A block ends where its last visible character starts, and the next begins with that character.
/// So no character is split, nor a run of blanks that is shorter than a block.
fn scan(mut reader: impl Read, block_size: usize) -> io::Result<Oddities> {
    let count_lines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u64;
    let is_odd = |(&before, &byte): (&u8, &u8)| {
        (byte >= 0x80)
            | (byte == b'\t')
            | (before <= b' ') & (byte <= b' ') & (before != b'\r' || byte != b'\n')
    };
    let (mut found, mut line, mut block) = (Oddities::default(), 1, Vec::with_capacity(block_size));
    loop {
        reader.by_ref().take((block_size - block.len()) as u64).read_to_end(&mut block)?;
        // Most blocks hold nothing odd, which a loop without branches can tell.
        let pairs = block.iter().zip(block.get(1..).unwrap_or_default());
        if pairs
            .fold(block.first().is_some_and(|&first| first <= b' '), |odd, pair| odd | is_odd(pair))
        {
            for (first, pattern) in found.iter_mut().zip(&*PATTERNS) {
                if first.is_none()
                    && let Some(at) = pattern.find(&block)
                {
                    let letter = String::from_utf8_lossy(at.as_bytes()).chars().next();
                    *first = Some(line + count_lines(&block[..at.start()])).zip(letter);
                }
            }
        }
        if block.len() < block_size {
            return Ok(found);
        }
        let last_visible = block[1..].iter().rposition(|byte| matches!(byte, 0x21..0x80 | 0xC0..));
        let end = last_visible.map_or(block_size, |at| at + 1);
        line += count_lines(&block[..end]);
        block.drain(..end);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn blanks_at_an_end_are_left_to_their_own_finding() {
        assert_eq!(scan(&b"1 2  \n3\t\r\n\n \n"[..], BLOCK).unwrap(), Oddities::default());
        let found = scan("1\n\n 2\n3  4\t5\n\u{2212}6\n".as_bytes(), BLOCK).unwrap();
        assert_eq!(
            found.map(|first| first.map_or(0, |(line, _)| line)),
            [4, 3, 2, 4, 0, 0, 5, 0, 0]
        );
        assert_eq!(found[6], Some((5, '\u{2212}')));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn where_blocks_end_changes_nothing(
            text in "(( |\n|\r\n|\t){0,3}(a|b|\u{a0}|\u{e9})){0,12}",
            size in 10..20_usize,
        ) {
            let lines = |size| scan(text.as_bytes(), size).unwrap().map(|first| first.map(|at| at.0));
            prop_assert_eq!(lines(size), lines(BLOCK));
        }
    }
}
