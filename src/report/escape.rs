//! Keeping users' text inert.
//!
//! What comes out of here cannot move the cursor, reorder or hide text, or give a command to a
//! GitHub Actions runner. Escaping twice changes nothing. Escape first, then clip and pad.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// One character of untrusted text, or one byte that is not a character.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    Plain(char),
    Escaped(char),
    Invalid(u8),
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Plain(plain) => write!(f, "{plain}"),
            Self::Escaped(usual @ ('\t' | '\n' | '\r')) => write!(f, "{}", usual.escape_default()),
            Self::Escaped(ascii @ ..='\x7f') => write!(f, r"\x{:02X}", u32::from(ascii)),
            Self::Escaped(other) => write!(f, "{}", other.escape_unicode()),
            Self::Invalid(byte) => write!(f, r"\x{byte:02X}"),
        }
    }
}

/// Controls, and the characters that draw nothing, change the direction of text or break XML.
fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}'
            | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{3164}' | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}'
            | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e0fff}')
}

/// The pieces of one line, each with its offset.
pub(super) fn pieces(line: &[u8]) -> impl Iterator<Item = (usize, Piece)> {
    let first = line.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let command = first.trim_start().starts_with("::").then(|| first.find(':')).flatten();
    let mut next_chunk = 0;
    line.utf8_chunks().flat_map(move |chunk| {
        let (start, invalid) = (next_chunk, next_chunk + chunk.valid().len());
        next_chunk = invalid + chunk.invalid().len();
        let characters = chunk.valid().char_indices().map(move |(offset, character)| {
            let at = start + offset;
            let acts = Some(at) == command || line[..=at].ends_with(b"##[") || is_hidden(character);
            (at, if acts { Piece::Escaped(character) } else { Piece::Plain(character) })
        });
        characters.chain((invalid..next_chunk).map(|at| (at, Piece::Invalid(line[at]))))
    })
}

/// Untrusted bytes as one harmless line. Newlines and tabs show as `\n` and `\t`.
pub fn terminal(line: &[u8]) -> Cow<'_, str> {
    // Most lines are settled by their bytes, which is far quicker than by their pieces.
    let is_simple = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b':' | b'[');
    match str::from_utf8(line) {
        Ok(text) if line.iter().all(is_simple) => text.into(),
        Ok(text) if pieces(line).all(|(_, piece)| matches!(piece, Piece::Plain(_))) => text.into(),
        _ => pieces(line).map(|(_, piece)| piece.to_string()).collect(),
    }
}

/// [`terminal`], for text that is to be kept.
pub fn line(text: &str) -> String {
    terminal(text.as_bytes()).into_owned()
}

/// [`terminal`], for a path.
pub fn path(path: &Path) -> String {
    terminal(crate::platform::plain(path).as_os_str().as_encoded_bytes()).into_owned()
}

/// Untrusted bytes as harmless lines. LF and CRLF end a line, and a tab becomes four spaces.
pub fn terminal_lines(text: &[u8]) -> String {
    let mut shown = String::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let ended = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
        let columns: Vec<_> = ended.unwrap_or(line).split(|&byte| byte == b'\t').collect();
        shown.push_str(&terminal(&columns.join(&b"    "[..])));
        shown.extend(ended.map(|_| '\n'));
    }
    shown
}

/// The number of terminal columns that escaped text takes.
pub fn width(text: &str) -> usize {
    text.width()
}

/// The start of `text` in at most `columns` columns, ending in `…` if some is left out.
pub fn clip(text: &str, columns: usize) -> Cow<'_, str> {
    if width(text) <= columns {
        return text.into();
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    let mut start: String = text.chars().take_while(fits).collect();
    // A sequence, such as an emoji and its selector, can be wider than its characters.
    while width(&start) >= columns && start.pop().is_some() {}
    start.extend((columns > 0).then_some('…'));
    start.into()
}

/// `text`, followed by spaces up to `columns` columns.
pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// The `parts`, with `gap` between them, in lines of at most `columns` where they allow it.
pub fn fold<'a>(
    parts: impl IntoIterator<Item = &'a str>,
    gap: &str,
    columns: usize,
) -> Vec<String> {
    let mut lines: Vec<(String, usize)> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            Some((line, used)) if *used + gap.len() + width(part) <= columns => {
                line.extend([gap, part]);
                *used += gap.len() + width(part);
            }
            _ => lines.push((part.into(), width(part))),
        }
    }
    lines.into_iter().map(|(line, _)| line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_borrowed() {
        for text in ["과제 1 (final)/it's #1", r"C:\tmp", "std::vector", "# [x]", "e\u{301}"] {
            assert!(matches!(terminal(text.as_bytes()), Cow::Borrowed(same) if same == text));
        }
    }

    #[test]
    fn what_would_act_or_hide_is_shown() {
        let table: [(&[u8], &str); 7] = [
            (b"\x1b[2J\0\x7f\xff\xe2\x82", r"\x1B[2J\x00\x7F\xFF\xE2\x82"),
            (b"a\tb\r\n", r"a\tb\r\n"),
            ("\u{9b}\u{202e}\u{200b}\u{feff}".as_bytes(), r"\u{9b}\u{202e}\u{200b}\u{feff}"),
            (b"::error::x", r"\x3A:error::x"),
            (" \u{a0}:::stop".as_bytes(), " \u{a0}\\x3A::stop"),
            (b"a ###[error]", r"a ###\x5Berror]"),
            (b"\xff##[a##[", r"\xFF##\x5Ba##\x5B"),
        ];
        for (bytes, shown) in table {
            assert_eq!(terminal(bytes), shown);
            assert_eq!(terminal(shown.as_bytes()), shown);
        }
    }

    #[test]
    fn every_line_is_made_inert() {
        assert_eq!(terminal_lines(b"a\r\n\t::b\nc\r::d"), "a\n    \\x3A:b\nc\\r::d");
    }

    #[test]
    fn clipping_and_padding_count_columns() {
        assert_eq!(clip("과제 12", 7), "과제 12");
        assert_eq!(clip("과제 12", 4), "과…");
        assert_eq!(clip("❤\u{fe0f}❤\u{fe0f}❤\u{fe0f}", 3), "❤\u{fe0f}…");
        assert_eq!(clip("abc", 0), "");
        assert_eq!(pad("과제", 6), "과제  ");
        assert_eq!(pad("과제", 3), "과제");
    }
}
