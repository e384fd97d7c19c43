//! The languages in force: the built-in ones with the user's tables laid over them.

mod definition;
mod names;
mod settings;
mod template;
mod values;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use toml::Value;

pub use self::definition::{BesideOthers, Family, Language, Link, extension};
pub use self::names::language_name;
pub use self::settings::LanguageSettings;
pub use self::template::Placeholders;
pub use self::values::{Scalar, SourcePattern, Strings, WordList, group};
use crate::base::text::LegacyEncoding;
use crate::error::{Context, Error, Result};

/// The folders on every program's `PATH`.
pub const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// Every language, those whose extensions the user chose first.
#[derive(Debug)]
pub struct Languages {
    known: Vec<KnownLanguage>,
    encoding: Option<LegacyEncoding>,
}

/// Reading every built-in table would slow each start, and most runs use one language.
#[derive(Debug)]
struct KnownLanguage {
    /// Only its names, and which files are its own.
    summary: Language,
    whole: OnceLock<Language>,
}

impl Languages {
    /// `encoding` is for the languages that declare none of their own.
    pub fn new(
        user: &BTreeMap<String, LanguageSettings>,
        encoding: Option<LegacyEncoding>,
    ) -> Result<Self> {
        let mut known = Vec::new();
        for (name, own) in user {
            let whole = resolve(name, own.clone(), encoding, whole_table)?;
            check(&whole)?;
            known.push(KnownLanguage { summary: whole.clone(), whole: whole.into() });
        }
        known.sort_by_key(|language| !user[&language.summary.name].0.contains_key("extensions"));
        for name in built_in_names().filter(|name| !user.contains_key(*name)) {
            let summary = resolve(name, LanguageSettings::default(), None, first_paragraph)?;
            known.push(KnownLanguage { summary, whole: OnceLock::new() });
        }
        Ok(Self { known, encoding })
    }

    pub fn all(&self) -> impl Iterator<Item = &Language> {
        self.known.iter().map(|language| self.whole(language))
    }

    pub fn names(&self) -> Vec<&str> {
        self.summaries().map(|language| language.name.as_str()).collect()
    }

    pub fn extensions(&self) -> Vec<&str> {
        self.summaries().flat_map(|language| &language.extensions).map(String::as_str).collect()
    }

    pub fn named(&self, name: &str) -> Result<&Language> {
        self.find(|language| language.names().any(|own| own.eq_ignore_ascii_case(name))).ok_or_else(
            || {
                Error::new(format_args!("there is no language `{name}`")).advise(format_args!(
                    "choose from {}, or define [language.{name}] in grader.toml",
                    self.names().join(", ")
                ))
            },
        )
    }

    /// Whether a file is a source or a companion in any language, and not as likely to be data.
    pub fn is_code(&self, name: &str) -> bool {
        self.summaries()
            .any(|language| language.needs(name) && language.beside_others != BesideOthers::Data)
    }

    /// Whether a file is data to a program that does not need it as code.
    pub fn may_be_data(&self, name: &str) -> bool {
        self.of_file(name).is_none_or(Language::may_be_data)
    }

    pub fn is_build_file(&self, name: &str) -> bool {
        self.summaries().any(|language| language.is_build_file(name))
    }

    /// The language that a file's extension stands for. Case matters only to tell `.C` from `.c`.
    pub fn of_file(&self, name: &str) -> Option<&Language> {
        self.find(|language| language.extensions.iter().any(|own| own == extension(name)))
            .or_else(|| self.find(|language| language.is_source(name)))
    }

    fn summaries(&self) -> impl Iterator<Item = &Language> {
        self.known.iter().map(|language| &language.summary)
    }

    fn find(&self, fits: impl Fn(&Language) -> bool) -> Option<&Language> {
        Some(self.whole(self.known.iter().find(|language| fits(&language.summary))?))
    }

    fn whole<'a>(&self, language: &'a KnownLanguage) -> &'a Language {
        language.whole.get_or_init(|| {
            resolve(&language.summary.name, LanguageSettings::default(), self.encoding, whole_table)
                .expect("the built-in languages are well formed")
        })
    }
}

/// The name and the text of each built-in table.
static TABLES: LazyLock<BTreeMap<&str, &str>> =
    LazyLock::new(|| tables_of(include_str!("languages.toml")).collect());

fn tables_of(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("\n[").skip(1).filter_map(|table| table.split_once(']'))
}

fn built_in_names() -> impl Iterator<Item = &'static str> {
    TABLES.keys().copied().filter(|name| *name != "default")
}

fn whole_table(text: &str) -> &str {
    text
}

fn first_paragraph(text: &str) -> &str {
    text.split_once("\n\n").map_or(text, |(first, _)| first)
}

/// Lays the user's table over the built-in one of its name, those that it is like, and the default.
/// Of each built-in table it reads one `part`.
fn resolve(
    name: &str,
    own: LanguageSettings,
    encoding: Option<LegacyEncoding>,
    part: fn(&str) -> &str,
) -> Result<Language> {
    let built_in = |name: &str| {
        let text = part(TABLES.get(name).unwrap_or(&""));
        let read =
            |text| toml::from_str(text).map(LanguageSettings).cannot("read the built-in languages");
        let for_system = if cfg!(windows) { include_str!("windows.toml") } else { "" };
        match tables_of(for_system).find(|(known, _)| *known == name) {
            Some((_, own)) => Ok(read(own)?.over(read(text)?)),
            _ => read(text),
        }
    };
    let has_own_flags = own.0.contains_key("flags");
    let mut settings = own.over(built_in(name)?);
    while let Some(Value::String(model)) = settings.0.remove("like") {
        if built_in_names().all(|known| known != model) {
            let cause = format!("[language.{name}] is like `{model}`, which is not built in");
            let known = Vec::from_iter(built_in_names()).join(", ");
            return Err(Error::new(cause).advise(format_args!("choose from {known}")));
        }
        let mut base = built_in(&model)?;
        base.0.retain(|key, _| !matches!(key, "extensions" | "aliases"));
        settings = settings.over(base);
    }
    let mut language: Language =
        settings.over(built_in("default")?).0.try_into().cannot("read a language")?;
    language.adopt_tool();
    if let Some(advice) = language.install.as_mut().filter(|_| !cfg!(target_os = "linux")) {
        advice.truncate(advice.find(", e.g. `apt ").unwrap_or(advice.len()));
    }
    Ok(Language {
        name: name.to_owned(),
        has_own_flags,
        encoding: language.encoding.or(encoding),
        ..language
    })
}

fn check(language: &Language) -> Result<()> {
    let fault = |cause: &str| Error::new(format_args!("[language.{}] {cause}", language.name));
    if language.run.is_empty() {
        return Err(fault("has no `run` command").advise(format_args!(
            "a new language needs `run` or `like`; the built-in ones are {}",
            Vec::from_iter(built_in_names()).join(", ")
        )));
    }
    if language.tools.is_empty() {
        return Err(fault("has no `tool`").advise("name its compiler or interpreter"));
    }
    Ok(())
}
