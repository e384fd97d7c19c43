//! Reading inputs. The parser takes any spacing, and refuses what has no agreed answer. The
//! validator also holds an input to the problem's own limits, and to the layout in `snake.fmt`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::cells::Cells;
use super::game::{Cell, Game, GameLimits, Hand, SIMULATED, START, STATED, Turn};
use crate::format::{Format, Violation};

/// How many characters of an unexpected word a message quotes.
const QUOTED_CHARACTERS: usize = 20;

pub static FORMAT: LazyLock<Format> =
    LazyLock::new(|| Format::parse(include_str!("snake.fmt")).expect("snake.fmt is a format"));

impl Game {
    /// Reads an input with any spacing, lower-case letters, no turns or larger numbers.
    pub fn parse(input: &[u8]) -> Result<Self, Violation> {
        GameParser { input, word_start: 0, position: 0 }.game(&SIMULATED)
    }
}

/// Checks an input against the problem's exact layout and limits. Its lines may end in CRLF, and
/// its last one in no newline or in several.
pub fn validate(input: &[u8]) -> Result<(), Violation> {
    GameParser { input, word_start: 0, position: 0 }.game(&STATED)?;
    let text = String::from_utf8_lossy(input).replace("\r\n", "\n") + "\n";
    let last_word = text.trim_ascii_end().len();
    let end = last_word + text[last_word..].find('\n').unwrap_or(0);
    FORMAT.read(&text.as_bytes()[..=end]).map(drop).map_err(|violation| *violation)
}

/// The value of a run of digits, or `u64::MAX` if it is larger.
fn whole_number(word: &[u8]) -> Option<u64> {
    let push = |value: u64, &byte: &u8| {
        byte.is_ascii_digit().then(|| value.saturating_mul(10).saturating_add((byte - b'0').into()))
    };
    word.iter().try_fold(0, push).filter(|_| !word.is_empty())
}

struct GameParser<'a> {
    input: &'a [u8],
    word_start: usize,
    position: usize,
}

impl<'a> GameParser<'a> {
    fn game(mut self, limits: &GameLimits) -> Result<Game, Violation> {
        let side = self.number("the board's side N", 2..=limits.side)?;
        let apples = self.apples(side, limits)?;
        let turns = self.turns(limits)?;
        if !self.input[self.position..].trim_ascii().is_empty() {
            let word = self.word("a word")?;
            let wanted = format!("the end of the input, since L is {}", turns.len());
            return Err(self.unexpected(wanted, word));
        }
        Ok(Game { side: side as i32, apples, turns })
    }

    fn apples(&mut self, side: u32, limits: &GameLimits) -> Result<Vec<Cell>, Violation> {
        let count = self.number("the number of apples K", 0..=limits.apples)?;
        let mut apples = Vec::with_capacity(count as usize);
        let mut seen = Cells::new(side as i32, []);
        for place in 1..=count {
            let row = self.number(format_args!("the row of apple {place} of {count}"), 1..=side)?;
            let start = self.word_start;
            let column =
                self.number(format_args!("the column of apple {place} of {count}"), 1..=side)?;
            let apple = Cell { row: row as i32, column: column as i32 };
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

    fn turns(&mut self, limits: &GameLimits) -> Result<Vec<Turn>, Violation> {
        let count = self.number("the number of turns L", limits.fewest_turns..=limits.turns)?;
        let mut turns = Vec::with_capacity(count as usize);
        let mut previous = 0;
        for place in 1..=count {
            let turn = format_args!("turn {place} of {count}");
            let second = self.number(format_args!("the time X of {turn}"), 1..=limits.second)?;
            if second <= previous {
                let cause = format!("times must increase, but {second} follows {previous}");
                return Err(self.fault(self.word_start, cause));
            }
            previous = second;
            let letter = format_args!("`L` or `D` for {turn}");
            let hand = match self.word(letter)? {
                b"L" | b"l" => Hand::Left,
                b"D" | b"d" => Hand::Right,
                word => return Err(self.unexpected(letter, word)),
            };
            turns.push(Turn { second, hand });
        }
        Ok(turns)
    }

    fn number(&mut self, item: impl Display, range: RangeInclusive<u32>) -> Result<u32, Violation> {
        let word = self.word(&item)?;
        let value = whole_number(word).ok_or_else(|| self.unexpected(&item, word))?;
        u32::try_from(value).ok().filter(|value| range.contains(value)).ok_or_else(|| {
            let (low, high, found) = (range.start(), range.end(), quote(word));
            let cause = format!("{item} must be from {low} to {high}, but is {found}");
            self.fault(self.word_start, cause)
        })
    }

    fn word(&mut self, item: impl Display) -> Result<&'a [u8], Violation> {
        let rest = self.input[self.position..].trim_ascii_start();
        let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        if length == 0 {
            return Err(self.fault(self.position, format!("expected {item}, but the input ends")));
        }
        self.word_start = self.input.len() - rest.len();
        self.position = self.word_start + length;
        Ok(&rest[..length])
    }

    fn unexpected(&self, wanted: impl Display, word: &[u8]) -> Violation {
        self.fault(self.word_start, format!("expected {wanted}, but found {}", quote(word)))
    }

    /// Lines are counted only here, so a good input never pays for it. All before a fault is
    /// ASCII, so bytes are columns.
    fn fault(&self, offset: usize, cause: String) -> Violation {
        let before = &self.input[..offset];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |index| index + 1);
        let line = memchr::memchr_iter(b'\n', before).count() as u64 + 1;
        Violation { line, column: (offset - line_start) as u64 + 1, cause }
    }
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

/// The number that a program printed, if it printed one and nothing else.
pub fn read_answer(output: &[u8]) -> Option<u64> {
    whole_number(output.trim_ascii()).filter(|&answer| answer < u64::MAX)
}
