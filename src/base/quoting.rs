//! Splitting a line of arguments that a person typed.

use crate::error::{Error, Result};

/// The words of a text, as a shell splits them. Fails, at a line, on a quote that is never closed
/// and on what a word processor puts in place of a shell's signs.
pub fn split(text: &str) -> Result<Vec<String>> {
    let (mut line, mut open_quote, mut is_word_start) = (1, None, true);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match (open_quote, letter) {
            (_, '\n') => line += 1,
            (Some((quote, _)), _) if letter == quote => open_quote = None,
            (None | Some(('"', _)), '\\') => {
                if letters.next() == Some('\n') {
                    line += 1;
                    continue;
                }
            }
            (Some(_), _) => {}
            (None, '"' | '\'') => open_quote = Some((letter, line)),
            (None, '#') if is_word_start => {
                while letters.next_if(|&next| next != '\n').is_some() {}
            }
            (None, _) => {
                if let Some((name, plain)) = look_alike(letter, is_word_start, letters.peek()) {
                    let cause = format!(
                        "{name} means nothing to a shell: type {plain}, or put straight quotes \
                         around it to pass it on"
                    );
                    return Err(Error::new(cause).on_line(line));
                }
            }
        }
        is_word_start = matches!(letter, ' ' | '\t' | '\n');
    }
    let line = open_quote.map_or(line, |(_, opened)| opened);
    shell_words::split(text).map_err(|_| Error::new("a quote is never closed").on_line(line))
}

/// What a character is called, and what it was probably typed as.
fn look_alike(
    letter: char,
    is_word_start: bool,
    next: Option<&char>,
) -> Option<(String, &'static str)> {
    let starts_option =
        is_word_start && next.is_some_and(|&next| next.is_alphanumeric() || next == '-');
    match letter {
        // Inside a word, this one is an apostrophe.
        '’' if !is_word_start => None,
        '“' | '”' | '„' => Some((format!("the curly quote {letter}"), "\"")),
        '‘' | '’' | '‚' => Some((format!("the curly quote {letter}"), "'")),
        '–' | '—' | '−' if starts_option => Some((format!("the dash {letter}"), "- or --")),
        '\u{a0}' | '\u{202f}' => Some(("a no-break space".into(), "a plain space")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn look_alikes_are_refused_only_where_a_shell_s_sign_could_be_meant() {
        for (text, line, cause) in [
            ("-o “my notes”", 1, "the curly quote “"),
            ("a\n--name=‘b c’", 2, "the curly quote ‘"),
            ("'a\nb' \\\n—quiet", 3, "the dash —"),
            ("-n\u{a0}3", 1, "a no-break space"),
            ("a # it's\n'b\nc", 2, "a quote is never closed"),
        ] {
            let error = split(text).unwrap_err();
            assert!(error.line == Some(line) && error.cause.starts_with(cause), "{text}: {error}");
        }
        let words = split("'“a”' \"\\\"‘b\" \\“ don’t 1–2 – # “c”").unwrap();
        assert_eq!(words, ["“a”", "\"‘b", "“", "don’t", "1–2", "–"]);
    }
}
