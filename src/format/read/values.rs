//! Reading one value, and saying what is wrong with it.

use super::{InputReader, ReadMode, Token};
use crate::format::expr::Interval;
use crate::format::model::{Field, FieldId, Form, Range, Rounds, TextPiece};
use crate::format::number::{self, Misspelt};
use crate::format::violation::{OrViolation, Violation, quote};

impl InputReader<'_, '_> {
    #[inline(always)]
    pub(super) fn value(&mut self, id: FieldId) -> OrViolation {
        let field = &self.format.fields[id];
        if self.mode == ReadMode::Validate
            && let Form::Number { places: 0, width: 0, .. } = field.form
            && let Some(number) = self.plain_integer(field)
        {
            let range = self.state.range(&field.range)?;
            return self.accept(id, field, number, range);
        }
        self.any_value(id, field)
    }

    /// Passes an integer and the space before it, if all about them is as usual.
    #[inline(always)]
    fn plain_integer(&mut self, field: &Field) -> Option<i128> {
        let space = usize::from(self.previous.is_some());
        let ahead = self.input.ahead();
        let window = ahead.get(space..)?.first_chunk()?;
        let (number, length) = number::parse_quickly(window)?;
        let is_separated = space == 0 || ahead[0] == b' ' && !field.joins_previous;
        if !is_separated || !matches!(window[length], b' ' | b'\n') {
            return None;
        }
        self.input.advance(space);
        self.state.place = self.input.place();
        self.input.advance(length);
        Some(number)
    }

    #[inline(always)]
    fn accept(&mut self, id: FieldId, field: &Field, number: i128, range: Interval) -> OrViolation {
        if number < range.0 || number > range.1 {
            return Err(self.out_of_range(id, &number::show(number, field.places()), range));
        }
        self.reach.fields[id].add(number, range);
        self.previous = Some(id);
        self.state.accept(id, number)
    }

    #[inline(never)]
    fn any_value(&mut self, id: FieldId, field: &Field) -> OrViolation {
        let range = self.state.range(&field.range)?;
        self.space_before(id, field, range)?;
        self.state.place = self.input.place();
        self.state.texts[id].clear();
        let start = self.input.offset() as usize;
        let number = match &field.form {
            Form::Number { width: width @ 1.., .. } => self.padded(id, *width)?,
            Form::Number { min_places, places, .. } => {
                self.number(id, *min_places, *places, range)?
            }
            Form::Words(words) => self.word(id, words)?,
            Form::Text(pieces) => self.text(id, pieces)?,
        };
        if self.mode == ReadMode::Record {
            let (simplest, span) =
                (range.0.max(0).min(range.1), start..self.input.offset() as usize);
            self.record.values.push(Token { field: id, number, simplest, span });
        }
        self.accept(id, field, number, range)
    }

    fn space_before(&mut self, id: FieldId, field: &Field, range: Interval) -> OrViolation {
        if field.joins_previous {
            return Ok(());
        }
        if self.is_strict() {
            if self.previous.is_some() {
                if self.input.peek() != Some(b' ') {
                    return Err(self.missing(id));
                }
                self.input.advance(1);
            }
            return Ok(());
        }
        if self.previous.is_some() {
            self.record.text.push(b' ');
        }
        if field.takes_spaces() {
            let has_space = self.previous.is_some() && self.input.peek() == Some(b' ');
            self.input.advance(has_space.into());
        } else if field.is_number() || range.0 > 0 {
            self.input.skip_whitespace();
        } else {
            self.input.skip_blanks();
        }
        Ok(())
    }

    fn number(
        &mut self,
        id: FieldId,
        min_places: u32,
        places: u32,
        range: Interval,
    ) -> OrViolation<i128> {
        let mut word = self.input.word();
        if self.format.fields[id].joins_next {
            let is_part = |(at, byte): &(usize, &u8)| {
                byte.is_ascii_digit() || **byte == b'-' && *at == 0 || **byte == b'.' && places > 0
            };
            word = &word[..word.iter().enumerate().take_while(is_part).count()];
        }
        let length = word.len();
        let why = match number::parse(word) {
            _ if length == 0 => return Err(self.missing(id)),
            Ok((_, 1..)) | Err(Misspelt::NotANumber) if places == 0 => "is not an integer".into(),
            Ok((_, own)) if own > places => format!("has more than {places} decimal places"),
            Ok((_, own)) if own < min_places => {
                format!("has fewer than {min_places} decimal places")
            }
            Err(Misspelt::NotANumber) => "is not a decimal number".into(),
            Err(Misspelt::PlusSign) => "has a plus sign".into(),
            Err(Misspelt::LeadingZero) => "has a leading zero".into(),
            Err(Misspelt::MinusZero) => "is zero with a minus sign".to_owned(),
            parsed => {
                let scaled =
                    |(digits, own): (i128, u32)| digits.checked_mul(10_i128.pow(places - own));
                let Some(number) = parsed.ok().and_then(scaled) else {
                    let shown = quote(word);
                    return Err(self.out_of_range(id, &shown, range));
                };
                self.pass(length);
                return Ok(number);
            }
        };
        let shown = quote(word);
        Err(self.violation(format!("{} is {shown}, which {why}", self.state.name(id))))
    }

    /// A number of exactly `width` digits.
    fn padded(&mut self, id: FieldId, width: usize) -> OrViolation<i128> {
        let mut word = self.input.word();
        if self.format.fields[id].joins_next {
            word = &word[..word.len().min(width)];
        }
        if word.is_empty() {
            return Err(self.missing(id));
        } else if word.len() != width || !word.iter().all(u8::is_ascii_digit) {
            let (shown, name) = (quote(word), self.state.name(id));
            let cause = format!("{name} is {shown}, which is not a number of {width} digits");
            return Err(self.violation(cause));
        }
        let number = word.iter().fold(0, |number, digit| number * 10 + i128::from(digit - b'0'));
        self.pass(width);
        Ok(number)
    }

    fn word(&mut self, id: FieldId, words: &[Vec<u8>]) -> OrViolation<i128> {
        let field = &self.format.fields[id];
        let Some(length) = word_at(self.input.ahead(), words, field.joins_next) else {
            if field.name.is_empty() || self.input.word().is_empty() {
                return Err(self.missing(id));
            }
            let (name, found) = (self.state.name(id), self.found());
            return Err(
                self.violation(format!("{name} is {found}, but must be {}", field.range.text))
            );
        };
        self.pass_text(id, length);
        Ok(length as i128)
    }

    fn pass_text(&mut self, id: FieldId, length: usize) {
        if self.format.fields[id].keeps_text {
            self.state.texts[id].extend_from_slice(&self.input.ahead()[..length]);
        }
        self.pass(length);
    }

    fn text(&mut self, id: FieldId, pieces: &[TextPiece]) -> OrViolation<i128> {
        let joins_next = self.format.fields[id].joins_next;
        let mut total = 0;
        for (index, piece) in pieces.iter().enumerate() {
            let (low, high) = self.state.range(&piece.length)?;
            let ends_word = index + 1 == pieces.len() && !joins_next;
            let length = self.run_of(id, piece, if ends_word { i128::MAX } else { high });
            total += length;
            let is_stopped = self.input.peek().is_some_and(|next| !next.is_ascii_whitespace());
            if is_stopped && (ends_word || length < low) {
                let ahead = self.input.word();
                let next = String::from_utf8_lossy(ahead).chars().next().unwrap_or_default();
                let (name, class) = (self.state.name(id), &piece.class.text);
                return Err(self.violation(format!("{name} has `{next}`, which is not in {class}")));
            } else if total == 0 && low > 0 {
                return Err(self.missing(id));
            } else if length < low || length > high {
                let (name, class) = (self.state.name(id), &piece.class.text);
                let allowed = described(&piece.length, (low, high), 0);
                let part =
                    if pieces.len() > 1 { format!("the part {class} of ") } else { String::new() };
                let cause =
                    format!("the length of {part}{name} is {length}, but must be {allowed}");
                return Err(self.state.place.violation(cause));
            }
        }
        Ok(total)
    }

    /// Passes up to `most` characters of a piece's class, and returns how many.
    fn run_of(&mut self, id: FieldId, piece: &TextPiece, most: i128) -> i128 {
        let mut length = 0;
        loop {
            let ahead = self.input.ahead();
            let ahead =
                &ahead[..(most.saturating_sub(length)).clamp(0, ahead.len() as i128) as usize];
            let stop = ahead.iter().position(|&byte| !piece.class.has(byte));
            let taken = stop.unwrap_or(ahead.len());
            self.pass_text(id, taken);
            length += taken as i128;
            if stop.is_some() || taken == 0 {
                return length;
            }
        }
    }

    #[cold]
    fn out_of_range(&self, id: FieldId, value: &str, range: Interval) -> Box<Violation> {
        let field = &self.format.fields[id];
        let (name, allowed) = (self.state.name(id), described(&field.range, range, field.places()));
        self.state.place.violation(format!("{name} is {value}, but must be {allowed}"))
    }

    #[cold]
    fn missing(&mut self, id: FieldId) -> Box<Violation> {
        let (mut name, found) = (self.state.name(id), self.found());
        if let Some(around) = self.format.loop_around(self.format.fields[id].scope)
            && let Rounds::Count { count, text } = &self.format.scopes[around].rounds
            && let Ok(count) = self.state.value(count)
        {
            let count = match count.to_string() {
                count if count == *text => count,
                count => format!("{text} = {count}"),
            };
            name += &format!(" ({} of {count})", self.state.rounds[around]);
        }
        self.violation(format!("expected {name}, but found {found}"))
    }
}

/// The length of the longest of `words` that `ahead` starts with.
pub(super) fn word_at(ahead: &[u8], words: &[Vec<u8>], joins_next: bool) -> Option<usize> {
    let is_next = |word: &&Vec<u8>| {
        ahead.strip_prefix(&word[..]).is_some_and(|rest| {
            joins_next || rest.first().is_none_or(|next| next.is_ascii_whitespace())
        })
    };
    words.iter().filter(is_next).map(Vec::len).max()
}

/// Such as `in 2..100`, `in 1..n (1..5)` or `w (7)`.
fn described(range: &Range, (low, high): Interval, places: u32) -> String {
    let (low, high, text) = (number::show(low, places), number::show(high, places), &range.text);
    match (range.low == range.high, range.is_constant()) {
        (true, true) => low,
        (true, false) => format!("{text} ({low})"),
        (false, true) => format!("in {text}"),
        (false, false) => format!("in {text} ({low}..{high})"),
    }
}
