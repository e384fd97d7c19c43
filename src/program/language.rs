//! Languages as data: the shape of `[language.NAME]`, and the built-in languages in that shape.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to build and run one language. For a built-in language, each key replaces the default.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LanguageSettings {
    /// File extensions, without the dot.
    pub extensions: Option<Vec<String>>,
    /// The compiler or interpreter: a name on `PATH`, or an absolute path.
    pub tool: Option<String>,
    /// What `{flags}` stands for in `build` and `run`.
    pub flags: Option<Vec<String>>,
    /// The command that compiles or checks the source.
    pub build: Option<Vec<String>>,
    /// The command that runs the program.
    pub run: Option<Vec<String>>,
    /// Environment variables for building and running.
    pub env: Option<BTreeMap<String, String>>,
    /// Multiplies the time limit.
    pub time_factor: Option<f64>,
}
