//! Reading a package's YAML files, whose lists are also written as strings.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::text::read_to_string;
use crate::error::{Error, Result};

/// `None` if the file is missing or holds only comments.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read_filled(path, <[u8]>::to_vec)
}

/// As [`read`], after `fill` has rewritten the text.
pub fn read_filled<T: DeserializeOwned>(
    path: &Path,
    fill: impl Fn(&[u8]) -> Vec<u8>,
) -> Result<Option<T>> {
    if !path.is_file() {
        return Ok(None);
    }
    let text = fill(read_to_string(path)?.as_bytes());
    serde_saphyr::from_slice(&text).map_err(|error| Error {
        line: error.location().map(|place| place.line()),
        ..Error::new(error.without_snippet()).in_file(path)
    })
}

/// A list of strings, or one string of words.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(try_from = "Arguments")]
pub struct Words(pub Vec<String>);

impl TryFrom<Arguments> for Words {
    type Error = &'static str;

    fn try_from(arguments: Arguments) -> Result<Self, Self::Error> {
        match arguments {
            Arguments::ForAll(words) => Ok(Self(words)),
            Arguments::ByName(_) | Arguments::ForOne { .. } => {
                Err("expected a string or a list, not a map")
            }
        }
    }
}

/// Words for every validator, or for each by name.
#[derive(Debug, Clone)]
pub enum Arguments {
    ForAll(Vec<String>),
    ByName(BTreeMap<String, Words>),
    /// The legacy map of `name` and `flags`. With a name, only that validator is used.
    ForOne {
        name: Option<String>,
        flags: Vec<String>,
    },
}

/// Not derived, because an untagged enum would turn the arguments `007` and `no` into `7` and
/// `false`.
impl<'de> Deserialize<'de> for Arguments {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ArgumentsVisitor)
    }
}

struct ArgumentsVisitor;

impl<'de> Visitor<'de> for ArgumentsVisitor {
    type Value = Arguments;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_unit<E>(self) -> Result<Arguments, E> {
        Ok(Arguments::ForAll(Vec::new()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Arguments, E> {
        Ok(Arguments::ForAll(text.split_whitespace().map(String::from).collect()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Arguments, E> {
        Ok(Arguments::ForAll(vec![number.to_string()]))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Arguments, E> {
        Ok(Arguments::ForAll(vec![number.to_string()]))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Arguments, E> {
        Ok(Arguments::ForAll(vec![number.to_string()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Arguments, A::Error> {
        let list = serde::de::value::SeqAccessDeserializer::new(list);
        Deserialize::deserialize(list).map(Arguments::ForAll)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Arguments, A::Error> {
        let map = serde::de::value::MapAccessDeserializer::new(map);
        let mut map: BTreeMap<String, Words> = Deserialize::deserialize(map)?;
        if map.keys().any(|key| key != "name" && key != "flags") {
            return Ok(Arguments::ByName(map));
        }
        let name = map.remove("name").map(|words| words.0.join(" "));
        Ok(Arguments::ForOne { name, flags: map.remove("flags").unwrap_or_default().0 })
    }
}
