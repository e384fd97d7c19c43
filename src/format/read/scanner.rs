//! A window that moves over an input, and knows its line and column.

use std::io::{self, Read};

use crate::format::violation::InputPlace;

const WINDOW: usize = 64 << 10;
/// So much is always in view, short of the input's end: more than any number or fixed word.
const LOOKAHEAD: usize = 256;

pub(super) struct InputWindow<'i> {
    source: &'i mut dyn Read,
    window: Vec<u8>,
    at: usize,
    /// How many bytes came before the window.
    passed: u64,
    has_ended: bool,
    line: u64,
    line_start: u64,
    /// Reading failed, which looks like the input's end until this is asked for.
    pub error: Option<io::Error>,
}

impl<'i> InputWindow<'i> {
    pub fn new(source: &'i mut dyn Read) -> Self {
        let (window, error) = (Vec::new(), None);
        Self { source, window, at: 0, passed: 0, has_ended: false, line: 1, line_start: 0, error }
    }

    /// What is next. It is empty only at the end.
    #[inline(always)]
    pub fn ahead(&mut self) -> &[u8] {
        if self.window.len() - self.at < LOOKAHEAD && !self.has_ended {
            self.refill();
        }
        &self.window[self.at..]
    }

    #[cold]
    fn refill(&mut self) {
        self.window.drain(..self.at);
        self.passed += std::mem::take(&mut self.at) as u64;
        self.window.reserve(WINDOW);
        match self.source.take(WINDOW as u64).read_to_end(&mut self.window) {
            Ok(read) => self.has_ended = read < WINDOW,
            Err(error) => (self.has_ended, self.error) = (true, Some(error)),
        }
    }

    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        self.ahead().first().copied()
    }

    /// Passes bytes that are in view, and hold no newline.
    #[inline(always)]
    pub fn advance(&mut self, bytes: usize) -> &[u8] {
        self.at += bytes;
        &self.window[self.at - bytes..self.at]
    }

    #[inline(always)]
    pub fn pass_newline(&mut self) {
        self.at += 1;
        self.line += 1;
        self.line_start = self.offset();
    }

    /// Passes spaces, tabs and carriage returns.
    pub fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\r')) {
            self.at += 1;
        }
    }

    pub fn skip_whitespace(&mut self) {
        self.skip_blanks();
        while self.peek() == Some(b'\n') {
            self.pass_newline();
            self.skip_blanks();
        }
    }

    /// What is in view up to the next whitespace.
    pub fn word(&mut self) -> &[u8] {
        let ahead = self.ahead();
        let ahead = &ahead[..ahead.len().min(LOOKAHEAD)];
        &ahead[..ahead.iter().position(u8::is_ascii_whitespace).unwrap_or(ahead.len())]
    }

    #[inline(always)]
    pub fn offset(&self) -> u64 {
        self.passed + self.at as u64
    }

    #[inline(always)]
    pub fn place(&self) -> InputPlace {
        InputPlace { line: self.line, column: self.offset() - self.line_start + 1 }
    }
}
