//! Just enough of a lexer to tell code from comments and strings, in any language.
//!
//! It never fails. A quote that is not closed ends with its line, so a Rust lifetime or a regular
//! expression can mislead it for one line only.

use crate::program::language::Language;

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The source with a space for each comment.
pub fn without_comments(source: &[u8], language: &Language) -> String {
    rewrite(source, language, |string, code| code.push_str(string))
}

/// The same, with every string empty.
pub fn bare_code(source: &[u8], language: &Language) -> String {
    rewrite(source, language, |_, code| code.push_str("\"\""))
}

/// What is between the quotes of each string.
pub fn strings(source: &[u8], language: &Language) -> Vec<String> {
    let mut strings = Vec::new();
    rewrite(source, language, |string, _| strings.push(string.trim_matches(QUOTES).to_owned()));
    strings
}

fn rewrite(
    source: &[u8],
    language: &Language,
    mut on_string: impl FnMut(&str, &mut String),
) -> String {
    let marks = language.comments.iter().map(|marks| marks.split_once(' ').unwrap_or((marks, "")));
    let marks: Vec<_> = marks.filter(|(start, _)| !start.is_empty()).collect();
    let text = String::from_utf8_lossy(source);
    let (mut rest, mut code) = (&*text, String::new());
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if let Some((start, end)) = marks.iter().find(|(start, _)| rest.starts_with(start)) {
            let inside = rest[start.len()..].find(if end.is_empty() { "\n" } else { end });
            length = inside.map_or(rest.len(), |inside| start.len() + inside + end.len());
            code.push(' ');
        } else if QUOTES.contains(&first) {
            length = string_length(rest.as_bytes());
            on_string(&rest[..length], &mut code);
        } else {
            code.push(first);
        }
        rest = &rest[length..];
    }
    code
}

fn string_length(bytes: &[u8]) -> usize {
    let triple = bytes.starts_with(&[bytes[0]; 3]);
    let quote = &bytes[..if triple { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() {
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' if !triple && quote != b"`" => return at,
            _ if bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}
