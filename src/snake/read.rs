//! The one reader of inputs, tolerant for the simulator and strict for the validator.
//!
//! Both refuse an input that has no agreed answer. Only the strict one minds layout and the
//! problem's own limits.

use std::fmt;
use std::ops::RangeInclusive;

use super::cells::Cells;
use super::game::{Cell, Game, Hand, Limits, SIMULATED, START, STATED, Turn};

/// How many characters of an unexpected word a fault quotes.
const QUOTED_CHARACTERS: usize = 20;

/// What the strict reader takes, in the notation for inputs, but for blank lines at the end.
pub const FORMAT: &str = include_str!("snake.fmt");

/// Why an input was refused. Lines and columns count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub line: u64,
    pub column: u64,
    pub cause: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.cause)
    }
}

impl std::error::Error for Fault {}

impl Game {
    /// Reads an input with any spacing, lower-case letters, no turns or larger numbers.
    pub fn parse(input: &[u8]) -> Result<Self, Fault> {
        GameParser { input, strict: false, word_start: 0, position: 0 }.game(&SIMULATED)
    }
}

/// Checks an input against the problem's exact layout and limits.
pub fn validate(input: &[u8]) -> Result<(), Fault> {
    GameParser { input, strict: true, word_start: 0, position: 0 }.game(&STATED).map(drop)
}

/// The value of a run of digits, or `u64::MAX` if it is larger.
pub(super) fn whole_number(word: &[u8]) -> Option<u64> {
    let push = |value: u64, &byte: &u8| {
        byte.is_ascii_digit().then(|| value.saturating_mul(10).saturating_add((byte - b'0').into()))
    };
    word.iter().try_fold(0, push).filter(|_| !word.is_empty())
}

/// What the next word should be. Apples and turns carry their place and their stated count.
#[derive(Clone, Copy)]
enum Item {
    Side,
    AppleCount,
    Row(u32, u32),
    Column(u32, u32),
    TurnCount,
    Second(u32, u32),
    Letter(u32, u32),
}

impl Item {
    /// What separates it from the word before, in the exact layout.
    fn separator(self) -> &'static [u8] {
        match self {
            Self::Side => b"",
            Self::Column(..) | Self::Letter(..) => b" ",
            _ => b"\n",
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Side => write!(f, "the board's side N"),
            Self::AppleCount => write!(f, "the number of apples K"),
            Self::Row(place, count) => write!(f, "the row of apple {place} of {count}"),
            Self::Column(place, count) => write!(f, "the column of apple {place} of {count}"),
            Self::TurnCount => write!(f, "the number of turns L"),
            Self::Second(place, count) => write!(f, "the time X of turn {place} of {count}"),
            Self::Letter(place, count) => write!(f, "`L` or `D` for turn {place} of {count}"),
        }
    }
}

struct GameParser<'a> {
    input: &'a [u8],
    strict: bool,
    word_start: usize,
    position: usize,
}

impl<'a> GameParser<'a> {
    fn game(mut self, limits: &Limits) -> Result<Game, Fault> {
        let side = self.number(Item::Side, 2..=limits.side)?;
        let apples = self.apples(side, limits)?;
        let turns = self.turns(limits)?;
        self.end(turns.len())?;
        Ok(Game { side: side as i32, apples, turns })
    }

    fn apples(&mut self, side: u32, limits: &Limits) -> Result<Vec<Cell>, Fault> {
        let count = self.number(Item::AppleCount, 0..=limits.apples)?;
        let mut apples = Vec::with_capacity(count as usize);
        let mut seen = Cells::new(side as i32, []);
        for place in 1..=count {
            let row = self.number(Item::Row(place, count), 1..=side)? as i32;
            let start = self.word_start;
            let column = self.number(Item::Column(place, count), 1..=side)? as i32;
            let apple = Cell { row, column };
            if apple == START {
                return Err(self.fault(start, format!("an apple is on the start cell, {START}")));
            }
            if !seen.insert(apple) {
                return Err(self.fault(start, format!("the apple at {apple} is repeated")));
            }
            apples.push(apple);
        }
        Ok(apples)
    }

    fn turns(&mut self, limits: &Limits) -> Result<Vec<Turn>, Fault> {
        let count = self.number(Item::TurnCount, u32::from(self.strict)..=limits.turns)?;
        let mut turns = Vec::with_capacity(count as usize);
        let mut previous = 0;
        for place in 1..=count {
            let second = self.number(Item::Second(place, count), 1..=limits.second)?;
            if second <= previous {
                let cause = format!("times must increase, but {second} follows {previous}");
                return Err(self.fault(self.word_start, cause));
            }
            previous = second;
            turns.push(Turn { second, hand: self.hand(Item::Letter(place, count))? });
        }
        Ok(turns)
    }

    fn hand(&mut self, item: Item) -> Result<Hand, Fault> {
        match (self.word(item)?, self.strict) {
            (b"L", _) | (b"l", false) => Ok(Hand::Left),
            (b"D", _) | (b"d", false) => Ok(Hand::Right),
            (word, _) => Err(self.unexpected(item, word)),
        }
    }

    fn number(&mut self, item: Item, range: RangeInclusive<u32>) -> Result<u32, Fault> {
        let word = self.word(item)?;
        let value = whole_number(word).ok_or_else(|| self.unexpected(item, word))?;
        let cause = match u32::try_from(value) {
            _ if self.strict && matches!(word, [b'0', _, ..]) => "have no leading zero".into(),
            Ok(value) if range.contains(&value) => return Ok(value),
            _ => format!("be from {} to {}", range.start(), range.end()),
        };
        Err(self.fault(self.word_start, format!("{item} must {cause}, but is {}", quote(word))))
    }

    fn word(&mut self, item: Item) -> Result<&'a [u8], Fault> {
        let gap_start = self.position;
        let (gap, word) = self.gap_and_word();
        if word.is_empty() {
            return Err(self.fault(gap_start, format!("expected {item}, but the input ends")));
        }
        if self.strict {
            self.check_gap(gap_start, gap, item)?;
        }
        Ok(word)
    }

    fn gap_and_word(&mut self) -> (&'a [u8], &'a [u8]) {
        let rest = &self.input[self.position..];
        let (gap, rest) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        self.word_start = self.position + gap.len();
        self.position = self.word_start + length;
        (gap, &rest[..length])
    }

    fn check_gap(&self, start: usize, gap: &[u8], item: Item) -> Result<(), Fault> {
        let wanted = item.separator();
        let surplus = match wanted {
            b"\n" => after_line_break(gap),
            _ => gap.strip_prefix(wanted),
        };
        let (offset, cause) = match surplus {
            Some([]) => return Ok(()),
            _ if wanted == b" " && gap.contains(&b'\n') => {
                (0, format!("expected {item}, but the line ends"))
            }
            _ if wanted == b" " => (0, format!("expected exactly one space before {item}")),
            Some(rest) if rest.contains(&b'\n') => (gap.len() - rest.len(), "blank line".into()),
            Some(rest) => (gap.len() - rest.len(), "blanks at the start of the line".into()),
            None if gap.contains(&b'\n') => (0, TRAILING_BLANKS.into()),
            None => (0, format!("expected a line break before {item}")),
        };
        Err(self.fault(start + offset, cause))
    }

    fn end(&mut self, turns: usize) -> Result<(), Fault> {
        let gap_start = self.position;
        let (gap, word) = self.gap_and_word();
        if !word.is_empty() {
            let wanted = format!("the end of the input, since L is {turns}");
            return Err(self.unexpected(wanted, word));
        }
        if self.strict && !gap.is_empty() && after_line_break(gap).is_none() {
            return Err(self.fault(gap_start, TRAILING_BLANKS.into()));
        }
        Ok(())
    }

    fn unexpected(&self, wanted: impl fmt::Display, word: &[u8]) -> Fault {
        self.fault(self.word_start, format!("expected {wanted}, but found {}", quote(word)))
    }

    /// Lines are counted only here, so a good input never pays for it. All before a fault is
    /// ASCII, so bytes are columns.
    fn fault(&self, offset: usize, cause: String) -> Fault {
        let before = &self.input[..offset];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |index| index + 1);
        let line = memchr::memchr_iter(b'\n', before).count() as u64 + 1;
        Fault { line, column: (offset - line_start) as u64 + 1, cause }
    }
}

const TRAILING_BLANKS: &str = "blanks at the end of the line";

fn after_line_break(gap: &[u8]) -> Option<&[u8]> {
    gap.strip_prefix(b"\n").or_else(|| gap.strip_prefix(b"\r\n"))
}

/// Clips a word and spells out all but plain ASCII, so that a no-break space or a letter of
/// another alphabet cannot pass for the one that was expected.
fn quote(word: &[u8]) -> String {
    let text = String::from_utf8_lossy(&word[..word.len().min(4 * QUOTED_CHARACTERS + 1)]);
    let mut characters = text.chars();
    let spell = |c: char| match c {
        '!'..='~' => c.to_string(),
        _ => format!("<U+{:04X}>", u32::from(c)),
    };
    let shown: String = characters.by_ref().take(QUOTED_CHARACTERS).map(spell).collect();
    format!("`{shown}{}`", if characters.next().is_some() { "..." } else { "" })
}
