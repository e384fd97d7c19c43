//! The shape of `[language.NAME]`. Values are checked while they are read, so that an error has
//! a line.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::template;
use crate::base::text::LegacyEncoding;
use crate::base::units::{Bytes, parse_time};

/// How to build and run one language. For a built-in language, each key replaces the default.
#[derive(Debug, Default, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LanguageSettings {
    /// A built-in language that supplies the keys left out, except `extensions` and `aliases`.
    pub like: Option<String>,
    /// Other names for the language.
    pub aliases: Option<Vec<String>>,
    /// The extensions of its source files.
    pub extensions: Option<Vec<String>>,
    /// Extensions or whole names of other files that it needs from a folder, such as headers.
    pub companions: Option<Vec<String>>,
    /// The compiler or interpreter: a name on `PATH` or a path. Of a list, the first one found.
    #[serde(deserialize_with = "alternatives")]
    #[schemars(with = "Option<Strings>")]
    pub tool: Option<Vec<String>>,
    /// What `{flags}` stands for in `build` and `run`.
    #[serde(deserialize_with = "words")]
    #[schemars(with = "Option<Strings>")]
    pub flags: Option<Vec<String>>,
    /// Add `-static` to the flags, if the toolchain has static libraries.
    #[serde(rename = "static")]
    pub link_static: Option<bool>,
    /// The flags that `--sanitize` adds.
    #[serde(deserialize_with = "words")]
    #[schemars(with = "Option<Strings>")]
    pub sanitize: Option<Vec<String>>,
    /// The command that compiles or checks the source, run in a copy of its folder.
    #[serde(deserialize_with = "words")]
    #[schemars(with = "Option<Strings>")]
    pub build: Option<Vec<String>>,
    /// The command that runs the program.
    #[serde(deserialize_with = "words")]
    #[schemars(with = "Option<Strings>")]
    pub run: Option<Vec<String>>,
    /// Names of files, such as `Makefile`, in which a project says how it is built. A build that
    /// fails beside one needs review.
    pub build_files: Option<Vec<String>>,
    /// A second command, which is tried if `build` fails beside one of the `build_files`.
    #[serde(deserialize_with = "words")]
    #[schemars(with = "Option<Strings>")]
    pub fallback: Option<Vec<String>>,
    /// A command that prints the names of what `{sources}` import and the toolchain lacks.
    #[serde(deserialize_with = "words")]
    #[schemars(with = "Option<Strings>")]
    pub resolve: Option<Vec<String>>,
    /// In place of `resolve`, a pattern whose group `name` is an import from outside the standard
    /// library, and whose group `own` is a package that the program declares.
    pub imports: Option<String>,
    /// Well-known imports. A program that fails for lack of one needs review.
    #[serde(deserialize_with = "words")]
    #[schemars(with = "Option<Strings>")]
    pub libraries: Option<Vec<String>>,
    /// Environment variables to add, for building and running.
    pub env: Option<BTreeMap<String, String>>,
    /// Multiplies the time limit.
    #[serde(deserialize_with = "factor")]
    pub time_factor: Option<f64>,
    /// Added to the time limit after `time_factor`. A bare number is seconds.
    #[serde(deserialize_with = "time")]
    #[schemars(with = "Option<Scalar>")]
    pub time_extra: Option<Duration>,
    /// Multiplies the memory limit.
    #[serde(deserialize_with = "factor")]
    pub memory_factor: Option<f64>,
    /// Added to the memory limit for the runtime's own use. A bare number is MiB.
    #[serde(deserialize_with = "size")]
    #[schemars(with = "Option<Scalar>")]
    pub memory_extra: Option<Bytes>,
    /// The CPU time that `build` may take.
    #[serde(deserialize_with = "time")]
    #[schemars(with = "Option<Scalar>")]
    pub build_time: Option<Duration>,
    /// The encoding of its source files that are not Unicode, in place of the top-level `encoding`.
    #[schemars(with = "Option<String>")]
    pub encoding: Option<LegacyEncoding>,
    /// Text on stderr by which a failed run is known to have run out of memory.
    pub out_of_memory: Option<Vec<String>>,
    /// A program that prints `ok`. If it does not build either, a failed build is not a CE.
    pub sample: Option<String>,
    /// What to advise when the tool is missing.
    pub install: Option<String>,
}

impl LanguageSettings {
    /// Makes a relative `tool` path start at `folder`, where the settings were read.
    pub fn anchor(&mut self, folder: &Path) {
        for tool in self.tool.iter_mut().flatten().filter(|tool| tool.contains('/')) {
            *tool = folder.join(&*tool).to_string_lossy().into_owned();
        }
    }

    /// Takes the keys that are left out from `base`.
    #[must_use]
    pub fn over(self, base: Self) -> Self {
        // Other commands may need a dynamic program, as valgrind does.
        let keeps_commands = self.build.is_none() && self.run.is_none();
        // Other flags may bring libraries, or choose an edition.
        let keeps_build = self.build.is_none() && self.flags.is_none();
        Self {
            like: self.like.or(base.like),
            aliases: self.aliases.or(base.aliases),
            extensions: self.extensions.or(base.extensions),
            companions: self.companions.or(base.companions),
            tool: self.tool.or(base.tool),
            flags: self.flags.or(base.flags),
            link_static: self.link_static.or(base.link_static.filter(|_| keeps_commands)),
            sanitize: self.sanitize.or(base.sanitize),
            build: self.build.or(base.build),
            run: self.run.or(base.run),
            build_files: self.build_files.or(base.build_files),
            fallback: self.fallback.or(base.fallback.filter(|_| keeps_build)),
            resolve: self.resolve.or(base.resolve),
            imports: self.imports.or(base.imports.filter(|_| keeps_build)),
            libraries: self.libraries.or(base.libraries),
            env: Some(base.env.into_iter().chain(self.env).flatten().collect()),
            time_factor: self.time_factor.or(base.time_factor),
            time_extra: self.time_extra.or(base.time_extra),
            memory_factor: self.memory_factor.or(base.memory_factor),
            memory_extra: self.memory_extra.or(base.memory_extra),
            build_time: self.build_time.or(base.build_time),
            encoding: self.encoding.or(base.encoding),
            out_of_memory: self.out_of_memory.or(base.out_of_memory),
            sample: self.sample.or(base.sample),
            install: self.install.or(base.install),
        }
    }
}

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

type Read<'de, T, D> = Result<Option<T>, <D as Deserializer<'de>>::Error>;

fn alternatives<'de, D: Deserializer<'de>>(from: D) -> Read<'de, Vec<String>, D> {
    match Strings::deserialize(from)? {
        Strings::One(one) => Ok(Some(vec![one])),
        Strings::List(list) if list.is_empty() => Err(Error::custom("name at least one tool")),
        Strings::List(list) => Ok(Some(list)),
    }
}

fn words<'de, D: Deserializer<'de>>(from: D) -> Read<'de, Vec<String>, D> {
    let words = Strings::deserialize(from)?.words().map_err(Error::custom)?;
    words.iter().try_for_each(|word| template::check(word)).map_err(Error::custom)?;
    Ok(Some(words))
}

fn factor<'de, D: Deserializer<'de>>(from: D) -> Read<'de, f64, D> {
    match f64::deserialize(from)? {
        factor if (0.01..=1000.0).contains(&factor) => Ok(Some(factor)),
        factor => Err(Error::custom(format!("the factor {factor} is not between 0.01 and 1000"))),
    }
}

fn time<'de, D: Deserializer<'de>>(from: D) -> Read<'de, Duration, D> {
    Scalar::deserialize(from)?.read(parse_time).map(Some).map_err(Error::custom)
}

fn size<'de, D: Deserializer<'de>>(from: D) -> Read<'de, Bytes, D> {
    Scalar::deserialize(from)?.read(str::parse).map(Some).map_err(Error::custom)
}
