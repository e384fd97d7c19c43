//! What a source file shows of itself, by its language's patterns: whether it could start a
//! program, what it uses, and which classes it has.

use super::{DetectError, lex};
use crate::program::language::{Language, group};

#[derive(Debug, Default)]
pub struct Outline {
    /// It has a `main` or, as a script, asks whether it is the program or only imported.
    pub has_main: bool,
    /// Its `main` has the form that is sure to start.
    pub has_usual_main: bool,
    /// Its `main` lies outside any class, so the whole file is one class that is named for it.
    pub has_bare_main: bool,
    /// The full names of its outermost classes.
    pub classes: Vec<String>,
    pub public_class: Option<String>,
    /// With a dot at its end, unless it is empty.
    package: String,
    /// The classes with a `main`, without the package, and with a `$` before an inner one.
    mains: Vec<String>,
}

impl Outline {
    pub fn of(source: &[u8], language: &Language) -> Self {
        let code = lex::bare_code(source, language).into_bytes();
        let mut outline = Self::default();
        let mut mains = Vec::new();
        for found in language.main.matches(&code) {
            outline.has_main = true;
            outline.has_usual_main |= found.name("usual").is_some();
            mains.push(found.get_match().start());
        }
        if !language.class.is_empty() {
            outline.read_classes(&code, &mains, language);
        }
        outline
    }

    /// Follows the braces, to learn which class each of the places `mains` lies in.
    fn read_classes(&mut self, code: &[u8], mains: &[usize], language: &Language) {
        let mut declarations = language.class.matches(code).peekable();
        // For each open brace, the class whose body it opens.
        let (mut open, mut declared) = (Vec::<Option<String>>::new(), None);
        for (at, byte) in code.iter().enumerate() {
            if let Some(found) = declarations.next_if(|found| found.get_match().start() == at) {
                declared = group(&found, "name");
                if let Some(package) = group(&found, "package") {
                    self.package = package.split_whitespace().chain(["."]).collect();
                } else if open.is_empty() {
                    self.classes.extend(declared.iter().map(|name| self.package.clone() + name));
                    if found.name("public").is_some() && self.public_class.is_none() {
                        self.public_class = declared.clone();
                    }
                }
            }
            match byte {
                b'{' => open.push(declared.take()),
                b'}' => drop(open.pop()),
                _ if mains.binary_search(&at).is_err() => {}
                _ if open.is_empty() => self.has_bare_main = true,
                _ => {
                    let around: Option<Vec<_>> = open.iter().cloned().collect();
                    self.mains.extend(around.map(|classes| classes.join("$")));
                }
            }
        }
        self.mains.dedup();
    }

    /// The class to start: the one that is `wanted`, or named `Main`, or public, or the only one
    /// with a `main`. If none has one, it is the first, which may inherit it.
    pub fn main_class(&self, stem: &str, wanted: Option<&str>) -> Result<String, DetectError> {
        if self.has_bare_main {
            return Ok(stem.to_owned());
        }
        let full = |class: &String| format!("{}{class}", self.package);
        let named = |name: &str| self.mains.iter().find(|&own| own == name || full(own) == name);
        let preferred = [wanted, Some("Main"), self.public_class.as_deref()];
        match (preferred.into_iter().flatten().find_map(named), &self.mains[..]) {
            (Some(class), _) | (None, [class]) => Ok(full(class)),
            (None, []) => {
                let first = self.public_class.as_ref().map(full).or(self.classes.first().cloned());
                Ok(first.unwrap_or("Main".into()))
            }
            (None, several) => Err(DetectError::SeveralEntries(several.iter().map(full).collect())),
        }
    }
}

/// The files, modules or classes that a source may use, as it writes them.
pub fn mentions(source: &[u8], language: &Language) -> Vec<String> {
    let mut mentions = Vec::new();
    for found in language.uses.matches(lex::without_comments(source, language).as_bytes()) {
        mentions.extend(group(&found, "path"));
        if let Some(names) = group(&found, "names") {
            let names = names.split(|c| !lex::in_word(c)).filter(|name| !name.is_empty());
            mentions.extend(names.map(str::to_owned));
        }
        if let Some(module) = group(&found, "module") {
            let (first, rest) = module.split_at(module.ceil_char_boundary(1));
            mentions.extend([first.to_lowercase() + rest, module.clone()]);
        }
    }
    let mut seen = std::collections::HashSet::new();
    mentions.retain(|mention| seen.insert(mention.clone()));
    mentions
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
