//! Values that people write in more than one way. Each is checked as it is read, so that an error
//! has a line.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::units::{Bytes, parse_time};
use crate::compare::Tolerance;
use crate::problem::case_settings::ExitCodes;
use crate::problem::scoring::Points;
use crate::program::{Scalar, Strings};

macro_rules! read_from_scalar {
    ($name:ident($inner:ty), $parse:expr) => {
        #[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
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
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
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
#[derive(Debug, Clone, Deserialize, JsonSchema)]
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
#[derive(Debug, Clone, Deserialize, JsonSchema)]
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
#[derive(Debug, Clone, Deserialize, JsonSchema)]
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

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a reason in quotes, true or false")]
pub enum Why {
    Switch(bool),
    Reason(String),
}

impl Why {
    /// `None` if it is switched off.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Switch(is_on) => is_on.then(String::new),
            Self::Reason(reason) => Some(reason.clone()),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an exit code, a list of them, \"nonzero\" or \"any\"")]
enum WrittenCodes {
    One(i64),
    List(Vec<i64>),
    Word(String),
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenCodes")]
#[schemars(with = "WrittenCodes")]
pub struct Codes(pub ExitCodes);

impl TryFrom<WrittenCodes> for Codes {
    type Error = String;

    fn try_from(written: WrittenCodes) -> Result<Self, String> {
        let text = match written {
            WrittenCodes::One(code) => code.to_string(),
            WrittenCodes::List(codes) => codes.iter().map(|code| format!("{code} ")).collect(),
            WrittenCodes::Word(word) => word,
        };
        text.parse().map(Self)
    }
}
