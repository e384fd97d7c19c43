//! The keys that one `[language.NAME]` table sets, and laying one table over another.

use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::{Table, Value};

use super::definition::Language;

/// Keys that hold only for the values of some others, and are dropped when one of those is set.
/// Other commands may need a dynamic program, as valgrind does; other flags may bring libraries.
const DEPENDENT_KEYS: [(&str, &[&str]); 6] = [
    ("static", &["build", "run"]),
    ("main_check", &["build", "run"]),
    ("prepare", &["build"]),
    ("warnings", &["build", "flags"]),
    ("fallback", &["build", "flags"]),
    ("imports", &["build", "flags"]),
];

#[derive(Debug, Default, Clone, PartialEq, JsonSchema)]
#[schemars(transparent)]
pub struct LanguageSettings(#[schemars(with = "Language")] pub(super) Table);

impl LanguageSettings {
    /// Makes a relative `tool` path start at `folder`, where the settings were read.
    pub fn anchor(&mut self, folder: &Path) {
        let tools = match self.0.get_mut("tool") {
            Some(Value::Array(list)) => list,
            Some(one) => std::slice::from_mut(one),
            None => return,
        };
        for tool in tools {
            if let Some(path) = tool.as_str().filter(|path| path.contains('/')) {
                *tool = folder.join(path).to_string_lossy().as_ref().into();
            }
        }
    }

    /// What these keys alone say.
    #[cfg(test)]
    pub fn as_language(&self) -> Language {
        self.0.clone().try_into().unwrap()
    }

    /// Takes the keys that are left out from `base`.
    #[must_use]
    pub fn over(self, Self(mut base): Self) -> Self {
        for (key, others) in DEPENDENT_KEYS {
            if others.iter().any(|other| self.0.contains_key(*other)) {
                base.remove(key);
            }
        }
        for (key, value) in self.0 {
            match (base.get_mut(&key), value) {
                (Some(Value::Table(inherited)), Value::Table(own)) => inherited.extend(own),
                (_, value) => drop(base.insert(key, value)),
            }
        }
        Self(base)
    }
}

impl<'de> Deserialize<'de> for LanguageSettings {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for LanguageSettings {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a [language.NAME] table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut keys: A) -> Result<Self, A::Error> {
        while let Some(key) = keys.next_key()? {
            self.0.extend(keys.next_value_seed(CheckedKey(key))?);
        }
        Ok(self)
    }
}

/// Checks the value of one key while it is read, so that an error has a line.
struct CheckedKey(String);

impl<'de> DeserializeSeed<'de> for CheckedKey {
    type Value = Table;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Table, D::Error> {
        let alone = Table::from_iter([(self.0, Value::deserialize(from)?)]);
        let language = Language::deserialize(alone.clone());
        for pattern in language.map_err(|error| Error::custom(error.message()))?.patterns() {
            pattern.compile().map_err(Error::custom)?;
        }
        Ok(alone)
    }
}
