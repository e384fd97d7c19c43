//! The kinds of value in a language's table.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use regex::bytes::{Captures, Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::template;
use crate::base::units::{Bytes, parse_time};

/// One string, or a list of them.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Strings {
    One(String),
    List(Vec<String>),
}

impl Strings {
    /// The list, or the string split as a shell would.
    pub fn words(self) -> Result<Vec<String>, String> {
        match self {
            Self::One(line) => crate::base::quoting::split(&line).map_err(|error| error.cause),
            Self::List(words) => Ok(words),
        }
    }
}

/// A number, or a string such as one with a unit.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number or a string")]
pub enum Scalar {
    Number(f64),
    Text(String),
}

impl Scalar {
    pub fn text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }

    /// Reads it as `parse` reads a limit, except that zero is allowed.
    fn read<T: Default>(self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T, String> {
        let text = self.text();
        match text.trim_end_matches(char::is_alphabetic).trim() {
            "0" => Ok(T::default()),
            _ => parse(&text),
        }
    }
}

/// The words of a command, as a list or as one string.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Strings")]
pub struct WordList(pub Vec<String>);

impl WordList {
    /// Whether any word has one of these placeholders.
    pub fn has_any(&self, placeholders: &[&str]) -> bool {
        self.iter().any(|word| placeholders.iter().any(|name| word.contains(name)))
    }
}

impl TryFrom<Strings> for WordList {
    type Error = String;

    fn try_from(strings: Strings) -> Result<Self, String> {
        let words = strings.words()?;
        words.iter().try_for_each(|word| template::check(word))?;
        Ok(Self(words))
    }
}

impl Deref for WordList {
    type Target = Vec<String>;

    fn deref(&self) -> &Vec<String> {
        &self.0
    }
}

impl DerefMut for WordList {
    fn deref_mut(&mut self) -> &mut Vec<String> {
        &mut self.0
    }
}

/// A regular expression over bytes, in which `\w` is ASCII. An empty one matches nothing.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SourcePattern {
    text: String,
    /// Most runs need no pattern, so each is compiled when it is first used.
    #[serde(skip)]
    compiled: Arc<OnceLock<Option<Regex>>>,
}

impl SourcePattern {
    pub fn compile(&self) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.text).unicode(false).multi_line(true).build()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn matches<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Captures<'a>> {
        let compile = || if self.is_empty() { None } else { self.compile().ok() };
        self.compiled.get_or_init(compile).iter().flat_map(|regex| regex.captures_iter(text))
    }

    pub fn is_in(&self, text: impl AsRef<[u8]>) -> bool {
        self.matches(text.as_ref()).next().is_some()
    }

    /// The text of the named group, in each match that has it.
    pub fn groups(&self, name: &str, text: impl AsRef<[u8]>) -> Vec<String> {
        self.matches(text.as_ref()).filter_map(|found| group(&found, name)).collect()
    }
}

pub fn group(found: &Captures, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(found.name(name)?.as_bytes()).into_owned())
}

pub fn alternatives<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    match Strings::deserialize(from)? {
        Strings::One(one) => Ok(vec![one]),
        Strings::List(list) if list.is_empty() => Err(Error::custom("name at least one tool")),
        Strings::List(list) => Ok(list),
    }
}

pub fn undotted<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let list = Vec::<String>::deserialize(from)?;
    Ok(list.iter().map(|item| item.trim_start_matches('.').to_owned()).collect())
}

pub fn factor<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(from)? {
        factor if (0.01..=1000.0).contains(&factor) => Ok(Some(factor)),
        factor => Err(Error::custom(format!("the factor {factor} is not between 0.01 and 1000"))),
    }
}

pub fn time<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    Scalar::deserialize(from)?.read(parse_time).map_err(Error::custom)
}

pub fn size<'de, D: Deserializer<'de>>(from: D) -> Result<Bytes, D::Error> {
    Scalar::deserialize(from)?.read(str::parse).map_err(Error::custom)
}
