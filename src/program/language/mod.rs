//! The languages in force: the built-in ones with the user's tables laid over them.

mod definition;
mod names;
mod settings;
mod template;
mod values;

use std::collections::BTreeMap;

use toml::{Table, Value};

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
pub struct Languages(Vec<Language>);

impl Languages {
    /// `encoding` is for the languages that declare none of their own.
    pub fn new(
        user: &BTreeMap<String, LanguageSettings>,
        encoding: Option<LegacyEncoding>,
    ) -> Result<Self> {
        let mut built_in: BTreeMap<String, Table> =
            toml::from_str(include_str!("languages.toml")).cannot("read the built-in languages")?;
        let default = LanguageSettings(built_in.remove("default").unwrap_or_default());
        let sets = |name: &str, key| user.get(name).is_some_and(|own| own.0.contains_key(key));
        let untouched = built_in.keys().filter(|name| !user.contains_key(*name));
        let mut names = Vec::from_iter(user.keys().chain(untouched));
        names.sort_by_key(|name| !sets(name, "extensions"));
        let mut languages = Vec::new();
        for name in names {
            let own = user.get(name).cloned().unwrap_or_default();
            let mut language = resolve(name, own, &built_in, default.clone())?;
            language.has_own_flags = sets(name, "flags");
            language.encoding = language.encoding.or(encoding);
            languages.push(language);
        }
        Ok(Self(languages))
    }

    pub fn all(&self) -> &[Language] {
        &self.0
    }

    pub fn named(&self, name: &str) -> Result<&Language> {
        let answers = |language: &&Language| language.names().any(|n| n.eq_ignore_ascii_case(name));
        self.0.iter().find(answers).ok_or_else(|| {
            let known: Vec<_> = self.0.iter().map(|language| language.name.as_str()).collect();
            Error::new(format_args!("there is no language `{name}`")).advise(format_args!(
                "choose from {}, or define [language.{name}] in grader.toml",
                known.join(", ")
            ))
        })
    }

    /// Whether a file is a source or a companion in any language, and not as likely to be data.
    pub fn is_code(&self, name: &str) -> bool {
        self.0
            .iter()
            .any(|language| language.needs(name) && language.beside_others != BesideOthers::Data)
    }

    /// Whether a file is data to a program that does not need it as code.
    pub fn may_be_data(&self, name: &str) -> bool {
        self.of_file(name).is_none_or(Language::may_be_data)
    }

    pub fn is_build_file(&self, name: &str) -> bool {
        self.0.iter().any(|language| language.is_build_file(name))
    }

    /// The language that a file's extension stands for. Case matters only to tell `.C` from `.c`.
    pub fn of_file(&self, name: &str) -> Option<&Language> {
        let exact = |language: &&Language| language.extensions.iter().any(|e| e == extension(name));
        self.0
            .iter()
            .find(exact)
            .or_else(|| self.0.iter().find(|language| language.is_source(name)))
    }
}

/// Lays the user's table over the built-in one of its name, those that it is like, and the default.
fn resolve(
    name: &str,
    own: LanguageSettings,
    built_in: &BTreeMap<String, Table>,
    default: LanguageSettings,
) -> Result<Language> {
    let fault = |cause: &str| Error::new(format_args!("[language.{name}] {cause}"));
    let known = || built_in.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let mut settings = own.over(LanguageSettings(built_in.get(name).cloned().unwrap_or_default()));
    while let Some(Value::String(model)) = settings.0.remove("like") {
        let mut base = built_in.get(&model).cloned().ok_or_else(|| {
            fault(&format!("is like `{model}`, which is not built in"))
                .advise(format_args!("choose from {}", known()))
        })?;
        base.retain(|key, _| !matches!(key, "extensions" | "aliases"));
        settings = settings.over(LanguageSettings(base));
    }
    let mut language: Language = settings.over(default).0.try_into().cannot("read a language")?;
    language.name = name.to_owned();
    language.adopt_tool();
    if language.run.is_empty() {
        return Err(fault("has no `run` command").advise(format_args!(
            "a new language needs `run` or `like`; the built-in ones are {}",
            known()
        )));
    }
    if language.tools.is_empty() {
        return Err(fault("has no `tool`").advise("name its compiler or interpreter"));
    }
    Ok(language)
}
