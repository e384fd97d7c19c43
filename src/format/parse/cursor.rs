//! A place in a format's text, and errors that point at one.

use std::fmt::Display;

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub fn since(&self, start: usize) -> &'t str {
        self.text[start..self.at].trim()
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// The next character of this line.
    pub fn take(&mut self) -> Option<char> {
        let next = self.peek().filter(|next| !matches!(next, '\n' | '\r'))?;
        self.at += next.len_utf8();
        Some(next)
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|next| !test(next)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Passes blanks and a comment, and returns whether there were any.
    pub fn skip_blanks(&mut self) -> bool {
        let start = self.at;
        self.take_while(|next| next.is_whitespace() && next != '\n');
        if self.peek() == Some('#') {
            self.take_while(|next| next != '\n');
        }
        self.at > start
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some('\n'))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.at += token.len();
        }
        is_next
    }

    pub fn name(&mut self) -> Option<&'t str> {
        self.peek().filter(|&first| first.is_alphabetic() || first == '_')?;
        Some(self.take_while(|next| next.is_alphanumeric() || next == '_'))
    }

    /// Passes blanks and this word, if it is next and no name that is being declared.
    pub fn keyword(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        ahead.skip_blanks();
        let is_next = ahead.name() == Some(word) && ahead.peek() != Some(':');
        if is_next {
            *self = ahead;
        }
        is_next
    }

    pub fn expect(&mut self, token: &str, advice: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"), advice)) }
    }

    /// Text in double quotes, in which `\` makes the next character plain.
    pub fn quoted(&mut self) -> Result<Vec<u8>> {
        const MAX_WORD: usize = 200;
        let start = self.at;
        self.expect("\"", "write a fixed word in double quotes, as in \"add\"")?;
        let mut word = String::new();
        while !self.eat("\"") {
            self.eat("\\");
            let Some(next) = self.take() else {
                return Err(self
                    .error_at(start, "this quote is not closed")
                    .advise("end the word with `\"`"));
            };
            word.push(next);
        }
        if word.len() > MAX_WORD {
            let cause = format!("a fixed word has at most {MAX_WORD} bytes");
            return Err(self.error_at(start, cause).advise("write it as several words"));
        }
        Ok(word.into_bytes())
    }

    pub fn expected(&self, what: &str, advice: &str) -> Error {
        let found = match self.peek() {
            None | Some('\n' | '\r') => "the end of the line".to_owned(),
            Some(next) if next.is_whitespace() => "a blank".to_owned(),
            Some(next) => format!("`{}`", { *self }.name().unwrap_or(&next.to_string())),
        };
        let advice = match self.peek() {
            Some('“' | '”' | '„' | '\'' | '‘' | '’') => "write plain double quotes: \"",
            Some('≤' | '≥' | '≠') => "write <=, >= or !=",
            Some('−' | '–' | '—') => "write a plain minus sign: -",
            Some('…') => "write two dots: ..",
            Some('×' | '·' | '⋅') => "write *, or a number such as 2e5",
            Some('=') => "write == to compare",
            _ if self.rest().starts_with("&&") => "write `and`",
            Some('&') => {
                "join conditions with `and`; there are no operations on bits, but bit i of n is \
                 n / 2^i % 2"
            }
            Some('!') => "write `not`, or != to compare",
            _ if self.rest().starts_with("||") => "write `or`",
            _ => advice,
        };
        self.error_at(self.at, format!("expected {what}, but found {found}")).advise(advice)
    }

    pub fn error_at(&self, at: usize, cause: impl Display) -> Error {
        let before = &self.text[..at];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let line = before.matches('\n').count() as u64 + 1;
        Error::new(format!("column {column}: {cause}")).on_line(line)
    }
}
