//! Just enough of a lexer to tell code from comments and strings.
//!
//! It never fails. A quote that is not closed ends with its line, so a Rust lifetime or a regular
//! expression can mislead it for one line only.

use crate::program::language::Family;

/// A word, a string with its quotes, or one other character.
#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// The indentation, if it is the first token of its line.
    pub indent: Option<usize>,
}

impl<'a> Token<'a> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(in_word)
    }

    /// What is between the quotes, if it is a string.
    pub fn string(&self) -> Option<&'a str> {
        self.text.starts_with(QUOTES).then(|| self.text.trim_matches(QUOTES))
    }
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn tokens(mut rest: &str, family: Family) -> Vec<Token<'_>> {
    let has_hash_comments = matches!(family, Family::Python | Family::Shell);
    let mut tokens = Vec::new();
    let mut indent = Some(0);
    while let Some(first) = rest.chars().next() {
        let line = || rest.find('\n').unwrap_or(rest.len());
        let (length, is_code) = match (first, has_hash_comments) {
            ('\\', _) if rest.starts_with("\\\n") => (2, false),
            ('#', true) => (line(), false),
            ('/', false) if rest.starts_with("//") => (line(), false),
            ('/', false) if rest.starts_with("/*") => {
                (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false)
            }
            _ if QUOTES.contains(&first) => (string_length(rest), true),
            _ if in_word(first) => (rest.find(|c| !in_word(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        let text;
        (text, rest) = rest.split_at(length);
        if is_code {
            tokens.push(Token { text, indent: indent.take() });
        } else {
            indent = if first == '\n' { Some(0) } else { indent.map(|indent| indent + length) };
        }
    }
    tokens
}

fn string_length(text: &str) -> usize {
    let bytes = text.as_bytes();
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

/// Whether the tokens begin with these texts.
pub fn begin(tokens: &[Token], texts: &[&str]) -> bool {
    tokens.len() >= texts.len() && tokens.iter().zip(texts).all(|(token, text)| token.text == *text)
}

/// What follows each place where these texts stand in a row.
pub fn after<'t, 'a>(
    tokens: &'t [Token<'a>],
    texts: &[&str],
) -> impl Iterator<Item = &'t [Token<'a>]> {
    let starts = (0..tokens.len()).filter(move |&at| begin(&tokens[at..], texts));
    starts.map(move |at| &tokens[at + texts.len()..])
}
