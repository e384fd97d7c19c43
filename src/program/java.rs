//! Java's rules about names: a file is named for its public class, and a program is started by
//! the full name of the class that has `main`.

use super::lex::{self, Comments, Outline, Token};

/// The classes of one file.
#[derive(Debug, Default)]
pub struct Unit {
    package: Option<String>,
    public: Option<String>,
    types: Vec<String>,
    /// The classes with a `main` method, as the JVM names them within the package.
    mains: Vec<String>,
}

impl Unit {
    pub fn read(text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text);
        Self::of(&lex::tokens(&text, Comments::Slash).collect::<Vec<_>>())
    }

    fn of(tokens: &[Token]) -> Self {
        let mut unit = Self::default();
        // For each open brace, the type whose body it opens.
        let mut open: Vec<Option<&str>> = Vec::new();
        let (mut declared, mut public) = (None, false);
        for (at, token) in tokens.iter().enumerate() {
            let rest = &tokens[at + 1..];
            match token.text {
                "{" => open.push(declared.take()),
                "}" => drop(open.pop()),
                "package" if open.is_empty() => {
                    let name = rest.iter().take_while(|token| token.text != ";");
                    unit.package.get_or_insert_with(|| name.map(|token| token.text).collect());
                }
                "public" if open.is_empty() => public = true,
                "class" | "interface" | "enum" | "record" if declares(token, rest) => {
                    declared = Some(rest[0].text);
                    if open.is_empty() {
                        unit.types.push(rest[0].text.to_owned());
                        if std::mem::take(&mut public) {
                            unit.public.get_or_insert_with(|| rest[0].text.to_owned());
                        }
                    }
                }
                "void" if is_main(rest) => {
                    // Outside any class, `main` belongs to one that is named for the file.
                    let names = open.iter().copied().collect::<Option<Vec<_>>>();
                    let class =
                        names.map(|n| if n.is_empty() { "Main".into() } else { n.join("$") });
                    if unit.mains.last() != class.as_ref() {
                        unit.mains.extend(class);
                    }
                }
                _ => {}
            }
        }
        unit
    }

    /// The name that the compiler insists on, if it does.
    pub fn file_name(&self) -> Option<String> {
        self.public.as_ref().map(|class| format!("{class}.java"))
    }

    /// The full names of the classes that could be started, narrowed to the one that is `wanted`,
    /// or else named `Main`, or else public.
    pub fn main_classes(&self, wanted: Option<&str>) -> Vec<String> {
        let full = |class: &String| match &self.package {
            Some(package) => format!("{package}.{class}"),
            None => class.clone(),
        };
        let named = |name: &str| self.mains.iter().find(|&c| c == name || full(c) == name);
        match [wanted, Some("Main"), self.public.as_deref()].into_iter().flatten().find_map(named) {
            Some(class) => vec![full(class)],
            None => self.mains.iter().map(full).collect(),
        }
    }

    /// The class to name to the JVM when none has `main`, so that it reports just that.
    pub fn first_class(&self) -> String {
        let class = self.public.iter().chain(&self.types).next().map_or("Main", String::as_str);
        self.package.iter().map(String::as_str).chain([class]).collect::<Vec<_>>().join(".")
    }
}

/// `record` is also a fine name for a variable, and `X.class` declares nothing.
fn declares(keyword: &Token, rest: &[Token]) -> bool {
    rest.first().is_some_and(Token::is_word)
        && (keyword.text != "record" || rest.get(1).is_some_and(|t| matches!(t.text, "(" | "<")))
}

fn is_main(rest: &[Token]) -> bool {
    let mut parameters = rest.iter().skip(2).take(12).take_while(|token| token.text != ")");
    lex::begin(rest, &["main", "("])
        && (lex::begin(&rest[2..], &[")"]) || parameters.any(|token| token.text == "String"))
}

pub fn outline(tokens: &[Token]) -> Outline {
    let unit = Unit::of(tokens);
    let words = tokens.iter().filter(|token| token.is_word()).map(|token| token.text);
    let mut mentions: Vec<_> =
        words.filter(|&word| !unit.types.iter().any(|t| t == word)).collect();
    mentions.sort_unstable();
    mentions.dedup();
    let mentions = mentions.into_iter().map(str::to_owned).collect();
    Outline { starts: !unit.mains.is_empty(), mentions, declares: unit.types, ..<_>::default() }
}
