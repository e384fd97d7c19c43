//! Reading Python: what a file imports, whether it does anything, and whether it needs `site`.

use super::lex::{self, Token};
use crate::program::language::Family;

/// Standard modules that work the same whether or not `site` ran.
const SELF_CONTAINED: &str = "__future__ abc array atexit bisect cmath collections copy \
    dataclasses datetime decimal enum fractions functools gc heapq io itertools json math operator \
    os queue random re statistics string sys threading time typing";

/// Names that `site` defines, that show its effects, or that reach code which cannot be seen.
const NEEDS_SITE: &str = "exit quit help copyright credits license eval exec __import__ \
    __builtins__ getattr modules exec_prefix orig_argv";

/// The modules that may be imported, as paths: `from a.b import c` gives `a`, `a/b` and `a/b/c`.
pub fn imports(tokens: &[Token]) -> Vec<String> {
    let mut paths = Vec::new();
    let mut from = None;
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at + 1..];
        if token.indent.is_some() || token.text == ";" {
            from = None;
        }
        match token.text {
            "from" => from = Some(at + 1),
            "import" => {
                let package = &tokens[from.take().unwrap_or(at)..at];
                let package: String = package.iter().map(|token| token.text).collect();
                for name in imported_names(rest) {
                    let full = format!("{package}.{name}");
                    let parts: Vec<_> = full.split('.').filter(|part| !part.is_empty()).collect();
                    paths.extend((1..=parts.len().min(8)).map(|end| parts[..end].join("/")));
                }
            }
            _ => {}
        }
    }
    paths
}

fn imported_names(rest: &[Token]) -> Vec<String> {
    let bracketed = lex::begin(rest, &["("]);
    let rest = &rest[usize::from(bracketed)..];
    let ends =
        |t: &Token| matches!(t.text, ";" | ")" | "import") || !bracketed && t.indent.is_some();
    let list = &rest[..rest.iter().position(ends).unwrap_or(rest.len())];
    let name = |item: &[Token]| item.iter().map(|t| t.text).take_while(|&t| t != "as").collect();
    list.split(|token| token.text == ",").map(name).collect()
}

/// Whether running the file would call something, and not only define things.
pub fn acts(tokens: &[Token]) -> bool {
    tokens.chunk_by(|_, next| next.indent != Some(0)).any(|statement| {
        !matches!(statement[0].text, "import" | "from" | "def" | "async" | "class" | "@" | ")")
            && statement.windows(2).any(|pair| pair[0].is_word() && pair[1].text == "(")
    })
}

/// Whether the file behaves the same when Python skips `site`, which can take most of its
/// start-up. In doubt it does not. Words count even in strings, since f-strings hold code.
pub fn needs_no_site(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text).replace("sys.exit", "");
    let listed = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let tokens = lex::tokens(&text, Family::Python);
    let mut words = tokens.iter().flat_map(|token| token.text.split(|c| !lex::in_word(c)));
    let known = |path: &String| path.contains('/') || listed(SELF_CONTAINED, path);
    let inspects = |name| lex::after(&tokens, &["sys", ".", name]).next().is_some();
    !["path", "prefix", "flags"].into_iter().any(inspects)
        && !words.any(|word| word.len() > 3 && listed(NEEDS_SITE, word))
        && imports(&tokens).iter().all(known)
}

/// Whether one of the first two lines names the file's encoding, which Python then obeys.
pub fn declares_encoding(text: &[u8]) -> bool {
    let has_bom = text.starts_with("\u{feff}".as_bytes());
    !has_bom
        && text.split(|&byte| byte == b'\n').take(2).any(|line| {
            let line = String::from_utf8_lossy(line).to_ascii_lowercase();
            line.trim_start().starts_with('#')
                && (line.contains("coding:") || line.contains("coding="))
                && !line.contains("utf")
        })
}
