//! One pass over one file, in constant memory, for all that can be told from its bytes.
//!
//! Nearly every block has nothing new to report. That is settled by loops that the compiler turns
//! into vector code, and only then is a block searched for the place.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memchr::{memchr, memchr_iter};

use crate::base::text::{self, TextEncoding};
use crate::problem::{Case, Problem};

/// Small enough to stay in the CPU's cache between the loops over it.
const BLOCK: usize = 64 << 10;
/// How much of a file goes into its key. Hashing all of it would take longer than reading it.
const HEAD: usize = 4 << 10;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

pub type Key = [u8; 16];

/// One file of a case.
#[derive(Clone, Copy)]
pub struct CaseFile<'a> {
    pub index: usize,
    pub path: &'a Path,
    pub is_input: bool,
}

pub fn case_files(problem: &Problem, cases: impl Iterator<Item = usize>) -> Vec<CaseFile<'_>> {
    let of_case = |index: usize| {
        let Case { input, has_input, answer, .. } = &problem.cases[index];
        let input = has_input.then_some((input, true));
        let paths = input.into_iter().chain(answer.iter().map(|answer| (answer, false)));
        paths.map(move |(path, is_input)| CaseFile { index, path, is_input })
    };
    cases.flat_map(of_case).collect()
}

/// What a file is like. Lines count from 1, and name the first of their kind.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Facts {
    pub saved: TextEncoding,
    pub crlf_line: Option<u64>,
    /// A line that ends in a blank, or an empty last line.
    pub blank_line: Option<u64>,
    /// The last line, if no newline ends it.
    pub open_line: Option<u64>,
    /// A byte that text does not hold, such as NUL or a CR that ends no line, and its line.
    pub control: Option<(u8, u64)>,
    /// It holds nothing but whitespace.
    pub empty: bool,
    pub lfs_pointer: bool,
    /// The same for files whose clean forms are the same, but for a final newline.
    pub key: Key,
    /// The key is of the file's every byte, so two such files with one key are equal.
    pub whole: bool,
}

/// The buffers for scanning, kept from file to file.
pub struct Scanner {
    /// The byte before the block, and then the block, so that pairs of bytes can span blocks.
    window: Vec<u8>,
    head: Vec<u8>,
}

#[derive(Default)]
struct ScanState {
    facts: Facts,
    newlines: u64,
    /// Bytes other than CR.
    length: u64,
    /// The last two of those.
    end: [u8; 2],
}

impl Scanner {
    pub fn new() -> Self {
        Self { window: vec![0; 1 + BLOCK], head: Vec::with_capacity(HEAD) }
    }

    pub fn file(&mut self, path: &Path) -> io::Result<Facts> {
        self.scan(File::open(path)?)
    }

    fn scan(&mut self, mut stored: impl Read) -> io::Result<Facts> {
        let mut len = text::read_at_least(&mut stored, &mut self.window[1..], text::BOM_LEN)?;
        let saved = TextEncoding::from_start(&self.window[1..=len]);
        let mut reader: Box<dyn Read> = Box::new(stored);
        if !saved.is_clean() {
            let start = io::Cursor::new(self.window[1..=len].to_vec());
            reader = Box::new(text::decode(start.chain(reader)));
            len = text::read_at_least(&mut reader, &mut self.window[1..], 1)?;
        }
        let facts = Facts { saved, empty: true, ..Facts::default() };
        let mut state = ScanState { facts, ..ScanState::default() };
        self.head.clear();
        self.window[0] = b'\n';
        while len > 0 {
            let window = &self.window[..=len];
            let room = HEAD - self.head.len();
            self.head.extend(window[1..].iter().filter(|&&byte| byte != b'\r').take(room));
            state.add(window);
            self.window[0] = self.window[len];
            len = text::read_at_least(&mut reader, &mut self.window[1..], 1)?;
        }
        Ok(state.finish(self.window[0], &self.head))
    }
}

impl ScanState {
    fn add(&mut self, window: &[u8]) {
        let block = &window[1..];
        // Most blocks are printable ASCII in tidy lines, which one loop can tell.
        let is_odd = |before: u8, byte: u8| {
            (byte.wrapping_add(1).cast_signed() <= 0x20) & ((byte != b'\n') | (before == b' '))
        };
        let is_plain = !matches!(window[0], b'\t' | b'\r') && !any(window, is_odd);
        let returns = if is_plain { 0 } else { self.look_closer(window) };
        self.facts.empty = self.facts.empty && block.iter().all(u8::is_ascii_whitespace);
        self.newlines += occurrences(b'\n', block);
        self.length += block.len() as u64 - returns;
        let mut last = block.iter().rev().filter(|&&byte| byte != b'\r');
        self.end = match (last.next(), last.next()) {
            (Some(&last), before) => [before.copied().unwrap_or(self.end[1]), last],
            (None, _) => self.end,
        };
    }

    /// Notes the first flaw of each kind, and returns the number of CRs.
    fn look_closer(&mut self, window: &[u8]) -> u64 {
        let (facts, block) = (&mut self.facts, &window[1..]);
        let line = |at: usize| self.newlines + 1 + occurrences(b'\n', &block[..at]);
        let returns = occurrences(b'\r', block);
        if facts.control.is_none() {
            let lone_return = |before, byte| (before == b'\r') & (byte != b'\n');
            let found = match returns > 0 || window[0] == b'\r' {
                true => first(window, |before, byte| is_control(byte) | lone_return(before, byte)),
                false => first(window, |_, byte| is_control(byte)),
            };
            let byte = |at| if window[at] == b'\r' { b'\r' } else { block[at] };
            facts.control = found.map(|at| (byte(at), line(at)));
        }
        if facts.blank_line.is_none() {
            let ends_line = |byte| (byte == b'\n') | (byte == b'\r');
            facts.blank_line =
                first(window, |before, byte| is_blank(before) & ends_line(byte)).map(line);
        }
        if facts.crlf_line.is_none() && returns > 0 {
            facts.crlf_line = memchr(b'\r', block).map(line);
        }
        returns
    }

    fn finish(self, last: u8, head: &[u8]) -> Facts {
        let Self { mut facts, newlines, length, end } = self;
        let open_line = (last != b'\n').then_some(newlines + 1);
        facts.control =
            facts.control.or(open_line.filter(|_| last == b'\r').map(|line| (last, line)));
        facts.blank_line = (facts.blank_line)
            .or(open_line.filter(|_| is_blank(last)))
            .or((end == *b"\n\n").then_some(newlines));
        facts.saved.crlf = facts.crlf_line.is_some();
        let mut hasher = blake3::Hasher::new();
        let missing = u64::from(open_line.is_some());
        hasher
            .update([length, newlines].map(|count| (count + missing).to_le_bytes()).as_flattened());
        hasher.update(head).update(&b"\n"[..usize::from(open_line.is_some() && head.len() < HEAD)]);
        Facts {
            open_line,
            lfs_pointer: head.starts_with(LFS_POINTER) && length < 1024,
            key: key(&hasher),
            whole: length <= HEAD as u64 && facts.saved.is_clean() && open_line.is_none(),
            ..facts
        }
    }
}

pub fn key(hasher: &blake3::Hasher) -> Key {
    let hash = hasher.finalize();
    std::array::from_fn(|at| hash.as_bytes()[at])
}

pub fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t')
}

fn is_control(byte: u8) -> bool {
    (byte < b' ') & (byte != b'\n') & (byte != b'\t') & (byte != b'\r') | (byte == 0x7F)
}

fn occurrences(byte: u8, bytes: &[u8]) -> u64 {
    memchr_iter(byte, bytes).count() as u64
}

/// Whether any byte of the window's block, with the one before it, is `wanted`.
fn any(window: &[u8], wanted: impl Fn(u8, u8) -> bool) -> bool {
    // A plain loop with no early exit, which is vectorised however the crate is split up.
    let mut found = 0;
    for at in 1..window.len() {
        found |= u8::from(wanted(window[at - 1], window[at]));
    }
    found != 0
}

/// The place in the block of the first such byte.
fn first(window: &[u8], wanted: impl Fn(u8, u8) -> bool + Copy) -> Option<usize> {
    any(window, wanted).then(|| window.windows(2).position(|pair| wanted(pair[0], pair[1])))?
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn facts(bytes: &[u8]) -> Facts {
        Scanner::new().scan(bytes).unwrap()
    }

    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    #[test]
    fn lines_are_counted_across_blocks() {
        let found = facts(("1\n".repeat(BLOCK) + "2 \n3\r\n\x1b\n4").as_bytes());
        let line = |more| BLOCK as u64 + more;
        assert_eq!(found.blank_line, Some(line(1)));
        assert_eq!(found.crlf_line, Some(line(2)));
        assert_eq!(found.control, Some((0x1B, line(3))));
        assert_eq!(found.open_line, Some(line(4)));
    }

    #[test]
    fn a_return_that_ends_no_line_is_a_control_byte() {
        for text in ["1\n2\r3\n", "1\n2\r", "1\n2\r\r\n"] {
            assert_eq!(facts(text.as_bytes()).control, Some((b'\r', 2)), "{text:?}");
        }
    }

    #[test]
    fn the_key_is_that_of_the_clean_file() {
        let clean = facts(b"1\n").key;
        for saved in [&b"1\r\n"[..], b"1", b"\xEF\xBB\xBF1\n", b"\xFF\xFE1\0\r\0\n\0"] {
            assert_eq!((facts(saved).key, facts(saved).whole), (clean, false));
        }
        assert_ne!(facts(b"2\n").key, clean);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn where_blocks_end_changes_nothing(text in "\u{feff}?[a \t\r\n\n\x01\x7f]{0,12}") {
            let trickled = Scanner::new().scan(Trickle(text.as_bytes())).unwrap();
            prop_assert_eq!(trickled, facts(text.as_bytes()));
        }
    }
}
