//! What settings cannot say about a language: how to see which file starts a program, and which
//! other files it uses.

use super::lex::{self, Comments, Outline, Token, after};
use super::{java, python};

/// A built-in language, with those that are `like` it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    C,
    Cpp,
    Python,
    Java,
    Kotlin,
    JavaScript,
    Rust,
    Go,
    Shell,
    Other,
}

impl Family {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "c" => Self::C,
            "cpp" => Self::Cpp,
            "python" => Self::Python,
            "java" => Self::Java,
            "kotlin" => Self::Kotlin,
            "javascript" => Self::JavaScript,
            "rust" => Self::Rust,
            "go" => Self::Go,
            "shell" => Self::Shell,
            _ => return None,
        })
    }

    pub fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    /// Whether a file that others use is only a module, even if it could be run.
    pub fn is_scripted(self) -> bool {
        matches!(self, Self::Python | Self::JavaScript | Self::Shell | Self::Other)
    }

    pub fn outline(self, text: &[u8]) -> Outline {
        let text = String::from_utf8_lossy(text);
        let hashed = matches!(self, Self::Python | Self::Shell);
        let comments = if hashed { Comments::Hash } else { Comments::Slash };
        let tokens: Vec<_> = lex::tokens(&text, comments).collect();
        let has = |texts: &[&str]| after(&tokens, texts).next().is_some();
        let (starts, mentions) = match self {
            Self::C | Self::Cpp => (defines_main(&tokens), includes(&tokens)),
            Self::Python => (python::acts(&tokens), python::imports(&tokens)),
            Self::Java => return java::outline(&tokens),
            Self::Kotlin => (has(&["fun", "main", "("]), Vec::new()),
            Self::JavaScript => (!tokens.is_empty(), requires(&tokens)),
            Self::Rust => (has(&["fn", "main", "("]), modules(&tokens)),
            Self::Go => (has(&["func", "main", "("]), Vec::new()),
            Self::Shell | Self::Other => (true, file_names(&text)),
        };
        let (guarded, inert) = match self {
            Self::Python => {
                (has(&["'__main__'"]) || has(&["\"__main__\""]), python::only_assigns(&tokens))
            }
            Self::JavaScript => (
                has(&["require", ".", "main"]) || has(&["meta", ".", "main"]),
                !["console", "process", "require", "import"].iter().any(|word| has(&[word])),
            ),
            _ => (false, false),
        };
        let calls_c = self == Self::Cpp && has(&["extern", "\"C\""]);
        Outline { starts, guarded, inert, calls_c, mentions, declares: Vec::new() }
    }
}

fn defines_main(tokens: &[Token]) -> bool {
    after(tokens, &["main", "("]).any(|rest| {
        let mut body = rest.iter().skip_while(|token| token.text != ")").skip(1);
        body.next().is_some_and(|token| token.text != ";")
    })
}

/// The headers that C or C++ includes.
pub fn includes(tokens: &[Token]) -> Vec<String> {
    let header = |rest: &[Token]| match rest.split_first()? {
        (first, rest) if first.text == "<" => Some(lex::joined(rest, ">")),
        (first, _) => first.string().map(str::to_owned),
    };
    after(tokens, &["#", "include"]).filter_map(header).collect()
}

fn requires(tokens: &[Token]) -> Vec<String> {
    let strings = tokens.iter().filter_map(Token::string);
    strings
        .filter(|path| path.starts_with("./") || path.starts_with("../"))
        .map(<_>::into)
        .collect()
}

fn modules(tokens: &[Token]) -> Vec<String> {
    after(tokens, &["mod"]).filter_map(|rest| Some(rest.first()?.text.to_owned())).collect()
}

fn file_names(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !lex::in_word(c) && c != '.' && c != '-');
    words.filter(|word| word.trim_matches('.').contains('.')).map(str::to_owned).collect()
}

/// Whether JavaScript is written as an ES module, which older Nodes do not see by themselves.
pub fn is_es_module(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let tokens: Vec<_> = lex::tokens(&text, Comments::Slash).collect();
    tokens.windows(2).any(|pair| {
        pair[0].indent.is_some()
            && matches!(pair[0].text, "import" | "export")
            && !matches!(pair[1].text, "(" | ":" | ",")
    })
}
