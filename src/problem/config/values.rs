//! Values that people write in more than one way. Each is checked as it is read, so that an error
//! has a line.

use std::time::Duration;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::base::units::{Bytes, parse_time};
use crate::compare::Tolerance;
use crate::problem::scoring::Points;
use crate::program::{Scalar, Strings};

macro_rules! read_from_scalar {
    ($name:ident($inner:ty), $parse:expr) => {
        #[derive(Debug, Clone, Deserialize, JsonSchema)]
        #[serde(try_from = "Scalar")]
        #[schemars(with = "Scalar")]
        pub struct $name(pub $inner);

        impl TryFrom<Scalar> for $name {
            type Error = String;

            fn try_from(scalar: Scalar) -> Result<Self, String> {
                $parse(&scalar.text()).map(Self)
            }
        }
    };
}

read_from_scalar!(Time(Duration), parse_time);
read_from_scalar!(Size(Bytes), str::parse);
read_from_scalar!(Bound(f64), Tolerance::parse_bound);
read_from_scalar!(Amount(Points), parse_amount);

fn parse_amount(text: &str) -> Result<Points, String> {
    match text.parse::<Points>()? {
        points if points.is_negative() => Err("points cannot be negative".into()),
        points => Ok(points),
    }
}

/// One string, or a list of them.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(from = "Strings")]
#[schemars(with = "Strings")]
pub struct OneOrMore(pub Vec<String>);

impl From<Strings> for OneOrMore {
    fn from(strings: Strings) -> Self {
        match strings {
            Strings::One(one) => Self(vec![one]),
            Strings::List(list) => Self(list),
        }
    }
}

/// A name or glob, or a list of them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "OneOrMore")]
#[schemars(with = "Strings")]
pub struct Globs(pub Vec<String>);

impl TryFrom<OneOrMore> for Globs {
    type Error = String;

    fn try_from(OneOrMore(globs): OneOrMore) -> Result<Self, String> {
        if globs.is_empty() || globs.iter().any(String::is_empty) {
            return Err("name a file, or leave the key out".into());
        }
        for glob in &globs {
            globset::Glob::new(glob)
                .map_err(|why| format!("`{glob}` is not a glob: {}", why.kind()))?;
        }
        Ok(Self(globs))
    }
}

/// A list of words, or one string that is split as a shell would. Nothing is expanded.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Strings")]
#[schemars(with = "Strings")]
pub struct ShellWords(pub Vec<String>);

impl TryFrom<Strings> for ShellWords {
    type Error = String;

    fn try_from(strings: Strings) -> Result<Self, String> {
        strings.words().map(Self)
    }
}

/// A program and its arguments: a list, or one string that is split as a shell would.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Strings")]
#[schemars(with = "Strings")]
pub struct CommandLine(pub Vec<String>);

impl TryFrom<Strings> for CommandLine {
    type Error = String;

    fn try_from(strings: Strings) -> Result<Self, String> {
        const OPERATORS: [&str; 8] = ["&&", "||", "|", ";", "<", ">", ">>", "2>&1"];
        if let Strings::One(line) = &strings {
            let (ShellWords(words), typed) =
                (Strings::One(line.clone()).try_into()?, line.split(' '));
            let mut operators = typed.filter(|word| OPERATORS.contains(word));
            if let Some(operator) =
                operators.find(|operator| words.iter().any(|word| word == operator))
            {
                return Err(format!(
                    "`{operator}` needs a shell; write [\"sh\", \"-c\", \"...\"] to use one"
                ));
            }
        }
        match strings.try_into()? {
            ShellWords(words) if words.is_empty() => Err("the command is empty".into()),
            ShellWords(words) => Ok(Self(words)),
        }
    }
}

/// Reads the name of a file in the program's working folder.
pub fn file_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    super::Io::check_name(&name).map_err(D::Error::custom)?;
    Ok(Some(name))
}

impl super::Io {
    pub(in crate::problem) fn check_name(name: &str) -> Result<(), String> {
        if matches!(name, "" | "." | "..") || name.contains(['/', '\0']) {
            return Err(format!("`{name}` is not a plain file name, such as input.txt"));
        }
        Ok(())
    }
}
