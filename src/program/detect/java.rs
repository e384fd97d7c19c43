//! Java's rules about names: a file is named for its public class, and a program is started by
//! the full name of the class that has `main`.

use super::DetectError;
use super::files::{File, stem};
use super::lex::{self, Token};
use super::outline::Outline;
use crate::program::language::Family;

/// The classes of one file.
#[derive(Debug, Default)]
pub struct Unit {
    /// With a dot at its end, unless it is empty.
    package: String,
    pub public: Option<String>,
    classes: Vec<String>,
    /// The classes with a `main` method, as the JVM names them within the package.
    mains: Vec<String>,
    /// Its `main` lies outside any class, so the whole file is one class that is named for it.
    pub is_compact: bool,
}

impl Unit {
    pub fn read(file: &File) -> Self {
        Self::of(&lex::tokens(&String::from_utf8_lossy(&file.bytes), Family::Java))
    }

    fn of(tokens: &[Token]) -> Self {
        let mut unit = Self::default();
        // For each open brace, the class whose body it opens.
        let mut open: Vec<Option<&str>> = Vec::new();
        let (mut declared, mut public) = (None, false);
        for (index, token) in tokens.iter().enumerate() {
            let rest = &tokens[index + 1..];
            match token.text {
                "{" => open.push(declared.take()),
                "}" => drop(open.pop()),
                "package" if open.is_empty() => {
                    let name = rest.iter().take_while(|token| token.text != ";");
                    unit.package = name.map(|token| token.text).chain(["."]).collect();
                }
                "public" if open.is_empty() => public = true,
                "class" | "interface" | "enum" | "record" if declares(token, rest) => {
                    declared = Some(rest[0].text);
                    if open.is_empty() {
                        unit.classes.push(rest[0].text.to_owned());
                        if std::mem::take(&mut public) {
                            unit.public.get_or_insert_with(|| rest[0].text.to_owned());
                        }
                    }
                }
                "void" if is_main(rest) && open.is_empty() => unit.is_compact = true,
                "void" if is_main(rest) => {
                    let classes = open.iter().copied().collect::<Option<Vec<_>>>();
                    unit.mains.extend(classes.map(|classes| classes.join("$")));
                    unit.mains.dedup();
                }
                _ => {}
            }
        }
        unit
    }

    /// The stem that the compiler insists on in place of `own`, if it does.
    pub fn required_stem(&self, own: &str) -> Option<String> {
        if !self.is_compact {
            return self.public.clone();
        }
        let is_identifier = own.chars().all(lex::in_word) && !own.starts_with(char::is_numeric);
        (!is_identifier).then(|| "Main".to_owned())
    }

    /// The class to start: the one that is `wanted`, or named `Main`, or public, or the only one
    /// with a `main`. If none has one, it is the first, which may inherit it.
    pub fn main_class(&self, file: &File, wanted: Option<&str>) -> Result<String, DetectError> {
        if self.is_compact {
            return Ok(stem(&file.name).to_owned());
        }
        let full = |class: &String| format!("{}{class}", self.package);
        let named = |name: &str| self.mains.iter().find(|&own| own == name || full(own) == name);
        let preferred = [wanted, Some("Main"), self.public.as_deref()];
        match (preferred.into_iter().flatten().find_map(named), &self.mains[..]) {
            (Some(class), _) | (None, [class]) => Ok(full(class)),
            (None, []) => {
                Ok(self.public.iter().chain(&self.classes).next().map_or("Main".into(), full))
            }
            (None, several) => Err(DetectError::SeveralEntries(several.iter().map(full).collect())),
        }
    }
}

/// `record` is also a fine name for a variable, and `X.class` declares nothing.
fn declares(keyword: &Token, rest: &[Token]) -> bool {
    let opens = |token: &Token| matches!(token.text, "(" | "<");
    rest.first().is_some_and(Token::is_word)
        && (keyword.text != "record" || rest.get(1).is_some_and(opens))
}

fn is_main(rest: &[Token]) -> bool {
    let mut parameters = rest.iter().skip(2).take(12).take_while(|token| token.text != ")");
    lex::begin(rest, &["main", "("])
        && (lex::begin(&rest[2..], &[")"]) || parameters.any(|token| token.text == "String"))
}

pub fn outline(tokens: &[Token]) -> Outline {
    let unit = Unit::of(tokens);
    let words = tokens.iter().filter(|token| token.is_word()).map(|token| token.text.to_owned());
    let mut mentions: Vec<_> = words.filter(|word| !unit.classes.contains(word)).collect();
    mentions.sort_unstable();
    mentions.dedup();
    let declares = unit.classes.iter().map(|class| format!("{}{class}", unit.package)).collect();
    Outline { has_main: unit.is_compact || !unit.mains.is_empty(), mentions, declares }
}
