//! What a source file shows of itself: whether it could start a program, and what it uses.

use super::lex::{self, Token, after};
use super::{java, python};
use crate::program::language::Family;

#[derive(Debug, Default)]
pub struct Outline {
    /// It has a `main` or, as a script, asks whether it is the program or only imported.
    pub has_main: bool,
    /// The files or types that it may use, as it writes them, with `/` between folders.
    pub mentions: Vec<String>,
    /// The full names of its Java classes.
    pub declares: Vec<String>,
}

impl Outline {
    pub fn of(family: Family, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let tokens = lex::tokens(&text, family);
        let has = |texts: &[&str]| after(&tokens, texts).next().is_some();
        let (has_main, mentions) = match family {
            Family::C | Family::Cpp => (defines_main(&tokens), includes(bytes)),
            Family::Python => (has(&["__name__", "="]), python::imports(&tokens)),
            Family::Java => return java::outline(&tokens),
            Family::Kotlin => (has(&["fun", "main", "("]), Vec::new()),
            Family::JavaScript => {
                (has(&[".", "main", "="]) || has(&["meta", ".", "main"]), relative_paths(&tokens))
            }
            Family::Rust => (has(&["fn", "main", "("]), modules(&tokens)),
            Family::Go => (has(&["func", "main", "("]), Vec::new()),
            Family::Shell | Family::Other => (false, file_names(&text)),
        };
        Self { has_main, mentions, declares: Vec::new() }
    }
}

fn defines_main(tokens: &[Token]) -> bool {
    after(tokens, &["main", "("]).any(|rest| {
        let mut body = rest.iter().skip_while(|token| token.text != ")").skip(1);
        body.next().is_some_and(|token| token.text != ";")
    })
}

/// The headers that C or C++ may include, whatever conditions and comments surround them.
pub fn includes(text: &[u8]) -> Vec<String> {
    let header = |start: usize| {
        text[..start].trim_ascii_end().strip_suffix(b"#")?;
        let rest = &text[start + "include".len()..];
        let (opening, rest) =
            rest.strip_prefix(b"_next").unwrap_or(rest).trim_ascii_start().split_first()?;
        let name = rest.split(|byte| b">\"\n".contains(byte)).next()?;
        b"<\"".contains(opening).then(|| String::from_utf8_lossy(name).into_owned())
    };
    memchr::memmem::find_iter(text, b"include").filter_map(header).collect()
}

fn relative_paths(tokens: &[Token]) -> Vec<String> {
    let strings = tokens.iter().filter_map(Token::string);
    let paths = strings.filter(|path| path.starts_with("./") || path.starts_with("../"));
    paths.map(str::to_owned).collect()
}

fn modules(tokens: &[Token]) -> Vec<String> {
    after(tokens, &["mod"]).filter_map(|rest| Some(rest.first()?.text.to_owned())).collect()
}

fn file_names(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !lex::in_word(c) && c != '.' && c != '-');
    words.filter(|word| word.trim_matches('.').contains('.')).map(str::to_owned).collect()
}

/// Whether JavaScript is written as an ES module, which older Nodes do not see by themselves.
pub fn is_es_module(bytes: &[u8]) -> bool {
    lex::tokens(&String::from_utf8_lossy(bytes), Family::JavaScript).windows(2).any(|pair| {
        pair[0].indent.is_some()
            && matches!(pair[0].text, "import" | "export")
            && !matches!(pair[1].text, "(" | ":" | ",")
    })
}
