//! Reading Python: what a file imports, and how it is encoded.

use super::lex::{self, Token};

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

/// The modules that the file imports before it can have read its input or changed how imports work.
pub fn first_imports(tokens: &[Token]) -> Vec<String> {
    let mut modules = Vec::new();
    for statement in tokens.chunk_by(|_, next| next.indent != Some(0)) {
        let has = |text| statement.iter().any(|token| token.text == text);
        match statement[0].text {
            _ if has(";") => break,
            "import" => modules.extend(imported_names(&statement[1..])),
            "from" => {
                let words = statement[1..].iter().map(|token| token.text);
                modules.push(words.take_while(|&word| word != "import").collect());
            }
            _ if lex::begin(statement, &["sys", ".", "setrecursionlimit", "("]) => {}
            _ if statement.len() == 1 && statement[0].string().is_some() => {}
            // Such as `input = sys.stdin.readline`.
            _ if statement.get(1).is_some_and(|token| token.text == "=") && !has("(") => {}
            _ => break,
        }
    }
    modules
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
