//! One side of a comparison: a cursor in a fixed buffer that slides over a reader.
//!
//! The buffer keeps a window of bytes behind the cursor. Setting the mark costs one store; the
//! excerpt around it is copied only when its bytes are about to slide out, or at the end.

use std::io::{self, Cursor, Read};

use super::excerpt::{Excerpt, LineColumn};
use super::scan::{run_len, token_len};
use crate::base::text::{self, BOM_LEN, TextEncoding};

pub struct SideReader<'a> {
    source: Box<dyn Read + 'a>,
    buffer: &'a mut [u8],
    window: usize,
    cursor: usize,
    end: usize,
    ended: bool,
    /// Where the first byte of the buffer lies in the text.
    origin: LineColumn,
    /// The latest mark, until it has become `excerpt`.
    mark: Option<usize>,
    excerpt: Excerpt,
}

impl<'a> SideReader<'a> {
    pub fn new(source: &'a mut dyn Read, buffer: &'a mut [u8], window: usize) -> Self {
        debug_assert!(window >= BOM_LEN && buffer.len() >= 4 * window);
        Self {
            source: Box::new(source),
            buffer,
            window,
            cursor: 0,
            end: 0,
            ended: false,
            origin: LineColumn::START,
            mark: None,
            excerpt: Excerpt::default(),
        }
    }

    /// The BOM that the stream starts with.
    pub fn saved(&mut self) -> io::Result<TextEncoding> {
        Ok(TextEncoding::from_start(self.ahead()?))
    }

    /// Starts again, through a decoder if there is a BOM. Clean text pays nothing for this.
    pub fn decode(&mut self, saved: TextEncoding) {
        if !saved.is_clean() {
            let start = Cursor::new(self.buffer[..self.end].to_vec());
            let rest = std::mem::replace(&mut self.source, Box::new(io::empty()));
            self.source = Box::new(text::decode(start.chain(rest)));
            (self.end, self.ended) = (0, false);
        }
    }

    /// The bytes from the cursor on: at least a window, unless the text ends sooner.
    #[inline]
    pub fn ahead(&mut self) -> io::Result<&[u8]> {
        if self.end - self.cursor < self.window && !self.ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.cursor..self.end])
    }

    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.cursor += len;
    }

    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead()?.first().copied())
    }

    /// Moves past the bytes that are `wanted`, and returns the byte after them.
    #[inline]
    pub fn skip(&mut self, wanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.ahead()?;
            let len = run_len(ahead, &wanted);
            let next = ahead.get(len).copied();
            self.advance(len);
            if next.is_some() || len == 0 {
                return Ok(next);
            }
        }
    }

    /// The token at the cursor, up to a window of it, and whether that is all of it.
    #[inline]
    pub fn token(&mut self) -> io::Result<(&[u8], bool)> {
        let window = self.window;
        let ahead = self.ahead()?;
        let len = token_len(&ahead[..ahead.len().min(window)]);
        Ok((&ahead[..len], len < window))
    }

    /// Marks a byte ahead of the cursor as the centre of the excerpt, in place of earlier marks.
    #[inline]
    pub fn mark(&mut self, offset: usize) {
        self.mark = Some(self.cursor + offset);
    }

    /// The text around the latest mark.
    pub fn into_excerpt(mut self) -> io::Result<Excerpt> {
        self.capture();
        while let Some(mark) = self.mark {
            self.cursor = mark;
            self.refill()?;
            self.capture();
        }
        Ok(self.excerpt)
    }

    /// Turns the mark into an excerpt, if enough of what follows it has arrived.
    fn capture(&mut self) {
        let ready = |mark: &mut usize| self.ended || *mark + self.window < self.end;
        if let Some(mark) = self.mark.take_if(ready) {
            let (from, to) = (mark.saturating_sub(self.window), self.end.min(mark + self.window));
            let origin = self.origin.after(&self.buffer[..from]);
            self.excerpt = Excerpt::new(&self.buffer[from..to], origin, mark - from, to < self.end);
        }
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        if self.end > self.buffer.len() / 2 {
            self.slide();
        }
        let wanted = self.cursor + self.window + 1 - self.end;
        let len = text::read_at_least(&mut self.source, &mut self.buffer[self.end..], wanted)?;
        self.end += len;
        self.ended = len < wanted;
        Ok(())
    }

    fn slide(&mut self) {
        self.capture();
        let needed = self.mark.map_or(self.cursor, |mark| mark.min(self.cursor));
        let dropped = needed.saturating_sub(self.window);
        self.origin = self.origin.after(&self.buffer[..dropped]);
        self.buffer.copy_within(dropped..self.end, 0);
        self.cursor -= dropped;
        self.end -= dropped;
        self.mark = self.mark.map(|mark| mark - dropped);
    }
}
