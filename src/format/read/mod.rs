//! The validator: one pass over an input, in memory that does not grow with it, but for the lists
//! that a condition needs. This file walks the scopes and lines.

mod record;
mod scanner;
mod values;

use std::io::{self, Read};

pub(super) use self::record::{Offset, Structure, Token};
use self::scanner::InputWindow;
use super::list::ListState;
use super::model::{FieldId, Format, ROOT, Range, Rounds, ScopeId, Step, Terminator};
use super::reach::Reach;
use super::state::EvalState;
use super::violation::{OrViolation, Violation, quote};

/// So many rounds in a row may read nothing. It bounds the time that a huge count can take.
const MAX_EMPTY_ROUNDS: u32 = 1 << 20;

/// What is made of an input besides checking it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ReadMode {
    Validate,
    /// Takes any spacing, and copies the input with the right one.
    Respace,
    /// Notes each value and round.
    Record,
}

struct InputReader<'f, 'i> {
    format: &'f Format,
    input: InputWindow<'i>,
    state: EvalState<'f>,
    mode: ReadMode,
    reach: Reach,
    record: Structure,
    /// The latest value on this line.
    previous: Option<FieldId>,
    /// Where the latest round ended, and how many ended there.
    empty_rounds: (u64, u32),
}

impl Format {
    /// Reads an input to its first violation. If it has none, returns what its values reach.
    pub fn validate(&self, mut input: impl Read) -> io::Result<Result<Reach, Violation>> {
        let mut reader = InputReader::new(self, &mut input, ReadMode::Validate);
        let outcome = reader.all();
        match reader.input.error {
            Some(error) => Err(error),
            None => Ok(outcome.map(|()| reader.reach).map_err(|violation| *violation)),
        }
    }

    /// The input with the format's spacing, if nothing else is wrong with it.
    pub fn respaced(&self, mut input: &[u8]) -> Option<Vec<u8>> {
        if self.read(input).is_ok() {
            return Some(input.into());
        }
        let mut reader = InputReader::new(self, &mut input, ReadMode::Respace);
        reader.all().ok()?;
        Some(reader.record.text).filter(|text| self.read(text).is_ok())
    }

    /// As [`Self::validate`], for an input in memory.
    pub(crate) fn read(&self, mut input: &[u8]) -> OrViolation<Reach> {
        let mut reader = InputReader::new(self, &mut input, ReadMode::Validate);
        reader.all().map(|()| reader.reach)
    }

    pub(super) fn record(&self, mut input: &[u8]) -> OrViolation<Structure> {
        let text = input.to_vec();
        let mut reader = InputReader::new(self, &mut input, ReadMode::Record);
        reader.all().map(|()| Structure { text, ..reader.record })
    }
}

impl<'f, 'i> InputReader<'f, 'i> {
    fn new(format: &'f Format, input: &'i mut dyn Read, mode: ReadMode) -> Self {
        Self {
            format,
            input: InputWindow::new(input),
            state: EvalState::new(format, ListState::default),
            mode,
            reach: Reach::nothing(format),
            record: Structure::default(),
            previous: None,
            empty_rounds: (0, 0),
        }
    }

    #[inline(always)]
    fn is_strict(&self) -> bool {
        self.mode != ReadMode::Respace
    }

    fn all(&mut self) -> OrViolation {
        self.scope(ROOT)?;
        if self.is_at(&Terminator::File) {
            return Ok(());
        }
        let found = self.found();
        Err(self.violation(format!("expected the end of the input, but found {found}")))
    }

    fn scope(&mut self, id: ScopeId) -> OrViolation {
        let rounds = &self.format.scopes[id].rounds;
        if matches!(rounds, Rounds::Choice) {
            self.state.start_round(id, 1)?;
            let alternative = self.alternative(id)?;
            self.scope(alternative)?;
            return self.state.end_scope(id);
        }
        let run = (self.mode == ReadMode::Record).then(|| self.record.start_run(id));
        match rounds {
            Rounds::Count { count, text } => {
                let count = self.state.count(count, text)?;
                self.state.expect_rounds(id, count);
                for round in 0..count {
                    self.round(id, round + 1, run)?;
                }
            }
            Rounds::Until { range, end } => self.until(id, range, end, run)?,
            Rounds::Once | Rounds::Choice => self.round(id, 1, run)?,
        }
        if let Some(run) = run {
            self.record.add_edge(run);
        }
        self.state.end_scope(id)
    }

    #[inline(always)]
    fn round(&mut self, id: ScopeId, round: u64, run: Option<usize>) -> OrViolation {
        if let Some(run) = run {
            self.record.add_edge(run);
        }
        self.state.start_round(id, round)?;
        let start = self.input.offset();
        for step in &self.format.scopes[id].body {
            match *step {
                Step::Value(field) => self.value(field)?,
                Step::Scope(inner) => self.scope(inner)?,
                Step::Newline => self.newline()?,
            }
        }
        if self.input.offset() == start { self.note_empty_round() } else { Ok(()) }
    }

    #[cold]
    fn note_empty_round(&mut self) -> OrViolation {
        let (offset, (last, count)) = (self.input.offset(), self.empty_rounds);
        self.empty_rounds = (offset, if last == offset { count + 1 } else { 1 });
        if self.empty_rounds.1 > MAX_EMPTY_ROUNDS {
            return Err(
                self.violation(format!("over {MAX_EMPTY_ROUNDS} rounds in a row are empty"))
            );
        }
        Ok(())
    }

    fn until(
        &mut self,
        id: ScopeId,
        range: &Range,
        end: &Terminator,
        run: Option<usize>,
    ) -> OrViolation {
        let (low, high) = self.state.range(range)?;
        let what = match end {
            Terminator::Newline => "values on the line",
            Terminator::Word(_) => "values before the fixed word",
            Terminator::File | Terminator::Line(_) => "rounds",
        };
        let mut rounds = 0;
        while !self.is_at(end) {
            if let (Terminator::Line(last), None) = (end, self.input.peek()) {
                return Err(
                    self.violation(format!("the input ends before the line {}", quote(last)))
                );
            } else if i128::from(rounds) >= high {
                return Err(self.violation(format!("there are more {what} than {}", range.text)));
            }
            rounds += 1;
            self.round(id, rounds, run)?;
        }
        if i128::from(rounds) < low {
            let cause = format!("the number of {what} is {rounds}, but must be in {}", range.text);
            return Err(self.violation(cause));
        }
        self.reach.scopes[id].add(rounds.into(), (low, high));
        if let Terminator::Line(last) = end {
            self.pass(last.len());
            self.newline()?;
        }
        Ok(())
    }

    /// Whitespace before the end is passed when any spacing is taken. Other whitespace stays,
    /// since it may be part of a text.
    fn is_at(&mut self, end: &Terminator) -> bool {
        let may_skip = !self.is_strict()
            && !matches!(end, Terminator::Newline | Terminator::Word(_))
            && !matches!(end, Terminator::Line(last) if last.is_empty());
        let ahead = self.input.ahead();
        let ahead = if may_skip { ahead.trim_ascii_start() } else { ahead };
        let is_line_end = |rest: &[u8]| {
            let mut rest = rest.iter().filter(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
            matches!(rest.next(), None | Some(b'\n'))
        };
        let is_at_end = match end {
            Terminator::File => ahead.is_empty(),
            Terminator::Newline => is_line_end(ahead),
            Terminator::Word(word) => {
                let blanks = ahead.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
                is_line_end(ahead)
                    || values::word_at(&ahead[blanks..], std::slice::from_ref(word), false)
                        .is_some()
            }
            Terminator::Line(last) => ahead.strip_prefix(&last[..]).is_some_and(is_line_end),
        };
        if is_at_end && may_skip {
            self.input.skip_whitespace();
            return *end != Terminator::File || self.input.peek().is_none();
        }
        is_at_end
    }

    /// The alternative whose fixed word is next, or else the one that has none.
    fn alternative(&mut self, choice: ScopeId) -> OrViolation<ScopeId> {
        let format = self.format;
        if !self.is_strict() {
            self.input.skip_whitespace();
        }
        let has_space =
            self.is_strict() && self.previous.is_some() && self.input.peek() == Some(b' ');
        let ahead = &self.input.ahead()[usize::from(has_space)..];
        let mut longest = None;
        for alternative in format.alternatives(choice) {
            let length = match format.leading_words(alternative) {
                Some((field, words)) => values::word_at(ahead, words, field.joins_next),
                None => return Ok(longest.map_or(alternative, |(_, longest)| longest)),
            };
            longest = longest.max(length.map(|length| (length, alternative)));
        }
        longest.map(|(_, alternative)| alternative).ok_or_else(|| {
            self.input.advance(has_space.into());
            let starts =
                format.alternatives(choice).filter_map(|scope| format.leading_words(scope));
            let words: Vec<_> =
                starts.flat_map(|(_, words)| words).map(|word| quote(word)).collect();
            let found = self.found();
            self.violation(format!("expected one of {}, but found {found}", words.join(", ")))
        })
    }

    #[inline(always)]
    fn newline(&mut self) -> OrViolation {
        if self.is_strict() && self.input.peek() == Some(b'\n') {
            self.input.pass_newline();
            self.previous = None;
            return Ok(());
        }
        self.other_newline()
    }

    #[cold]
    fn other_newline(&mut self) -> OrViolation {
        if !self.is_strict() {
            self.input.skip_blanks();
            if self.input.peek() == Some(b'\n') {
                self.input.pass_newline();
            }
            self.record.text.push(b'\n');
            self.previous = None;
            return Ok(());
        }
        let place = self.input.place();
        let mut found = self.found();
        if self.input.peek() == Some(b' ') && !self.is_at(&Terminator::Newline) {
            self.input.skip_blanks();
            found = self.found();
        }
        Err(place.violation(match self.previous {
            Some(last) => {
                let last = self.state.name(last);
                format!("expected the end of the line after {last}, but found {found}")
            }
            None => format!("expected an empty line, but found {found}"),
        }))
    }

    /// Passes bytes that are part of a value, and copies them if the input is copied.
    #[inline(always)]
    fn pass(&mut self, bytes: usize) {
        let passed = self.input.advance(bytes);
        if self.mode == ReadMode::Respace {
            self.record.text.extend_from_slice(passed);
        }
    }

    fn violation(&self, cause: String) -> Box<Violation> {
        self.input.place().violation(cause)
    }

    /// What is next, for a message.
    fn found(&mut self) -> String {
        let is_line_start = self.input.place().column == 1;
        match self.input.ahead() {
            [] if is_line_start => "the end of the input",
            [] => "the end of the input, with no newline",
            [b'\n', ..] if is_line_start => "an empty line",
            [b'\n', ..] => "the end of the line",
            [b' ', ..] => "a space",
            [b'\t', ..] => "a tab",
            [b'\r', ..] => "a carriage return",
            [0x0c, ..] => "a form feed",
            [0xef, 0xbb, 0xbf, ..] => "a byte order mark",
            _ => return quote(self.input.word()),
        }
        .to_owned()
    }
}
