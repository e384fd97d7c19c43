//! Unit tests as a source of cases.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scoring::Points;
use crate::program::Framework;

/// One test, as a run of the reference reported it.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UnitTest {
    /// By its name in the working folder. Empty if the report does not say.
    pub file: String,
    /// `CLASS/TEST` or `TEST`, with any parameters.
    pub test: String,
    /// What selects it in a run.
    pub id: String,
    /// What its own file says that it is worth.
    #[schemars(with = "Option<String>")]
    pub points: Option<Points>,
    /// Its own file says that students may see it.
    pub visible: bool,
}

/// `[tests]`
#[derive(Debug, Clone)]
pub struct TestSuite {
    pub runner: TestRunner,
    /// Each file's name in the working folder, and where it is.
    pub files: Vec<(String, PathBuf)>,
}

#[derive(Debug, Clone)]
pub enum TestRunner {
    Framework(&'static Framework),
    /// A program that writes JUnit XML, with its arguments for all tests, and perhaps for one.
    Command {
        program: String,
        all: Vec<String>,
        one: Option<Vec<String>>,
    },
}

impl UnitTest {
    pub(super) fn case_name(&self) -> String {
        match std::path::Path::new(&self.file).file_stem() {
            Some(stem) => format!("{}/{}", stem.display(), self.test),
            None => self.test.clone(),
        }
    }
}
