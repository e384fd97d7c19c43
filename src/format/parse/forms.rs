//! What follows a name's colon: a range, `real(...)`, classes of characters, or fixed words.

use super::Parser;
use super::syntax::{Blanks, expression};
use crate::error::Result;
use crate::format::expr::{Expr, Op};
use crate::format::model::{CharClass, Form, Range, ScopeId, TextPiece};
use crate::format::number::MAX_PLACES;

const FORMS: &str = "write a form such as 1..100, real(0..1, 6), [a-z]{1,10} or (\"yes\"|\"no\")";
const REAL: &str = "write it as in real(0..1, 6), or real(0..1, 2..2) for exactly 2 places";
const MAX_PIECES: usize = 64;
const MAX_WIDTH: usize = 38;

impl Parser<'_> {
    /// A form, and the range of its value or length.
    pub(super) fn form(&mut self, scope: ScopeId) -> Result<(Form, Range)> {
        let start = self.cursor.at;
        if matches!(self.cursor.peek(), Some('[' | '"')) {
            self.text(scope)
        } else if self.cursor.eat("real(") {
            self.real(scope)
        } else if self.cursor.is_at_line_end() {
            Err(self.cursor.expected("a form", FORMS))
        } else {
            let range = self.range(scope, Blanks::End, FORMS)?;
            Ok((
                Form::Number { min_places: 0, places: 0, width: self.width(start, &range)? },
                range,
            ))
        }
    }

    /// A range such as `00..59` is of numbers that are written with as many digits as its start.
    fn width(&self, start: usize, range: &Range) -> Result<usize> {
        let low = range.text.split("..").next().unwrap_or_default();
        if low.len() < 2 || !low.starts_with('0') || !low.bytes().all(|byte| byte.is_ascii_digit())
        {
            return Ok(0);
        }
        let greatest = self.format.interval(&range.high).1;
        if low.len() > MAX_WIDTH || greatest.to_string().len() > low.len() {
            let cause = format!(
                "{} does not keep to {} digits, or has over {MAX_WIDTH}",
                range.text,
                low.len()
            );
            let advice = "zeros in front fix the number of digits, as in 00..59";
            return Err(self.cursor.error_at(start, cause).advise(advice));
        }
        Ok(low.len())
    }

    /// `LOW..HIGH`, of integers.
    pub(super) fn range(&mut self, scope: ScopeId, blanks: Blanks, advice: &str) -> Result<Range> {
        let low = expression(&mut self.cursor, blanks)?;
        let advice = match self.cursor.peek() {
            Some(' ') if blanks == Blanks::End => {
                "in a range, blanks stand only inside parentheses"
            }
            _ => advice,
        };
        if blanks == Blanks::Allowed {
            self.cursor.skip_blanks();
        }
        self.cursor.expect("..", advice)?;
        let high = expression(&mut self.cursor, blanks)?;
        let (start, text) = (low.start, self.cursor.since(low.start).into());
        let (low, high) = (self.integer(&low, scope)?, self.integer(&high, scope)?);
        self.non_empty(start, Range { low, high, text })
    }

    fn non_empty(&self, start: usize, range: Range) -> Result<Range> {
        match (&range.low, &range.high) {
            (Expr::Const(low), Expr::Const(high)) if low > high => Err((self.cursor)
                .error_at(start, format!("the range {} is empty", range.text))
                .advise("write the least value first")),
            _ => Ok(range),
        }
    }

    fn real(&mut self, scope: ScopeId) -> Result<(Form, Range)> {
        let low = expression(&mut self.cursor, Blanks::Allowed)?;
        self.cursor.skip_blanks();
        self.cursor.expect("..", REAL)?;
        let high = expression(&mut self.cursor, Blanks::Allowed)?;
        let (start, text) = (low.start, self.cursor.since(low.start).into());
        self.cursor.skip_blanks();
        self.cursor.expect(",", REAL)?;
        let mut places = self.places()?;
        let mut min_places = 0;
        if self.cursor.eat("..") {
            min_places = places;
            places = self.places()?;
        }
        if min_places > places {
            return Err(self.cursor.error_at(start, "the range of places is empty").advise(REAL));
        }
        self.cursor.expect(")", REAL)?;
        let low = self.in_places(&low, scope, places)?;
        let high = self.in_places(&high, scope, places)?;
        let form = Form::Number { min_places, places, width: 0 };
        Ok((form, self.non_empty(start, Range { low, high, text })?))
    }

    fn places(&mut self) -> Result<u32> {
        self.cursor.skip_blanks();
        let before = self.cursor;
        let places = self.cursor.take_while(|next| next.is_ascii_digit()).parse().ok();
        self.cursor.skip_blanks();
        let wanted = format!("a number of decimal places, up to {MAX_PLACES}");
        places.filter(|&places| places <= MAX_PLACES).ok_or_else(|| before.expected(&wanted, REAL))
    }

    /// Classes and fixed text, side by side, as in `[A-Z][a-z]{0,9}`.
    fn text(&mut self, scope: ScopeId) -> Result<(Form, Range)> {
        let start = self.cursor.at;
        let once = || Range::exactly(Expr::Const(1), "1".into());
        let mut pieces = Vec::new();
        while let Some(opener @ ('[' | '"')) = self.cursor.peek() {
            let at = self.cursor.at;
            if opener == '[' {
                let class = self.class()?;
                let length = if self.cursor.eat("{") { self.lengths(scope)? } else { once() };
                self.add_piece(at, &mut pieces, TextPiece { class, length })?;
                continue;
            }
            let word = self.cursor.quoted()?;
            if at == start && self.cursor.peek() != Some('[') {
                return Ok(words_form(vec![word], self.cursor.since(start)));
            }
            for byte in word {
                let class = CharClass::new(|other| other == byte, self.cursor.since(at).into());
                self.add_piece(at, &mut pieces, TextPiece { class, length: once() })?;
            }
        }
        if matches!(self.cursor.peek(), Some('+' | '*' | '?')) {
            return Err(self.cursor.expected("`{`", "bound the length, as in [a-z]{1,100}"));
        }
        let total = |end: fn(&Range) -> &Expr| {
            let mut ends = pieces.iter().map(|piece| end(&piece.length).clone());
            ends.try_fold(Expr::Const(0), |sum, next| Expr::binary(Op::Add, sum, next)).map_err(
                |fault| self.cursor.error_at(start, format!("the length {}", fault.phrase())),
            )
        };
        let (low, high) = (total(|range| &range.low)?, total(|range| &range.high)?);
        let text = match (&pieces[..], &low, &high) {
            ([only], ..) => only.length.text.clone(),
            (_, Expr::Const(low), Expr::Const(high)) => format!("{low}..{high}"),
            _ => self.cursor.since(start).into(),
        };
        Ok((Form::Text(pieces), Range { low, high, text }))
    }

    /// The reader never goes back, so it must see where a piece of no fixed length ends.
    fn add_piece(&self, at: usize, pieces: &mut Vec<TextPiece>, next: TextPiece) -> Result<()> {
        if pieces.len() == MAX_PIECES {
            let cause = format!("a text has at most {MAX_PIECES} parts");
            return Err(self.cursor.error_at(at, cause).advise("give a class a length: [a-z]{8}"));
        }
        for piece in pieces.iter().rev() {
            let overlaps = next.class.members.iter().any(|&byte| piece.class.has(byte));
            if overlaps && piece.length.low != piece.length.high {
                let (one, other) = (&piece.class.text, &next.class.text);
                let cause = format!("nothing shows where {one} ends and {other} starts");
                let advice = "use one class, and a condition such as `require s[len(s)] != \"0\"`";
                return Err(self.cursor.error_at(at, cause).advise(advice));
            } else if self.format.interval(&piece.length.low).0 > 0 {
                break;
            }
        }
        pieces.push(next);
        Ok(())
    }

    /// What follows `{`: `n}` or `1,n}`.
    fn lengths(&mut self, scope: ScopeId) -> Result<Range> {
        let low = expression(&mut self.cursor, Blanks::Allowed)?;
        self.cursor.skip_blanks();
        let mut range = Range::exactly(self.integer(&low, scope)?, low.text.into());
        if self.cursor.eat(",") || self.cursor.eat("..") {
            let high = expression(&mut self.cursor, Blanks::Allowed)?;
            range.high = self.integer(&high, scope)?;
            range.text = format!("{}..{}", low.text, high.text);
            self.cursor.skip_blanks();
        }
        self.cursor.expect("}", "write a length as in [a-z]{n} or [a-z]{1,10}")?;
        if matches!(range.low, Expr::Const(..0)) {
            return Err(self.error(&low, "a length cannot be negative", "the least length is 0"));
        }
        self.non_empty(low.start, range)
    }

    /// Such as `[a-z_]`, or `[^ ]` for all other printable ASCII.
    fn class(&mut self) -> Result<CharClass> {
        let start = self.cursor.at;
        self.cursor.eat("[");
        let is_negated = !self.cursor.rest().starts_with("^]") && self.cursor.eat("^");
        let mut spans = Vec::new();
        while !self.cursor.eat("]") {
            let (at, first) = (self.cursor.at, self.class_member(start)?);
            let is_span = !self.cursor.rest().starts_with("-]") && self.cursor.eat("-");
            let last = if is_span { self.class_member(start)? } else { first };
            if first > last {
                let cause = format!("`{}` runs backwards", self.cursor.since(at));
                return Err(self.cursor.error_at(at, cause).advise("for a plain `-`, write `\\-`"));
            }
            spans.push(first..=last);
        }
        let has = |byte: u8| {
            (b' '..=b'~').contains(&byte)
                && spans.iter().any(|span| span.contains(&byte)) != is_negated
        };
        let class = CharClass::new(has, self.cursor.since(start).into());
        if class.members.is_empty() || spans.is_empty() {
            let advice = "list its characters, as in [a-z]; for a plain `]`, write `\\]`";
            return Err(self.cursor.error_at(start, "this class is empty").advise(advice));
        }
        Ok(class)
    }

    fn class_member(&mut self, class_start: usize) -> Result<u8> {
        let (at, is_escaped) = (self.cursor.at, self.cursor.eat("\\"));
        let (at, cause, advice) = match self.cursor.take() {
            Some(letter) if is_escaped && letter.is_ascii_alphanumeric() => {
                (at, "a class has no shorthands", "list its characters, as in [0-9]")
            }
            Some(member @ ' '..='~') => return Ok(member as u8),
            Some(_) => (
                at,
                "a class holds only printable ASCII",
                "write other text as fixed words, as in (\"å\"|\"ä\")",
            ),
            None => (class_start, "this class is not closed", "end it with `]`"),
        };
        Err(self.cursor.error_at(at, cause).advise(advice))
    }
}

pub(super) fn words_form(words: Vec<Vec<u8>>, text: &str) -> (Form, Range) {
    let lengths = || words.iter().map(|word| word.len() as i128);
    let (low, high) = (lengths().min().unwrap_or(0), lengths().max().unwrap_or(0));
    let range = Range { low: Expr::Const(low), high: Expr::Const(high), text: text.into() };
    (Form::Words(words), range)
}
