//! Test frameworks, as table data.
//!
//! Each has a driver, which is built with the tests and the submission, and reports as it runs them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use super::detect::files::SourceFile;
use super::language::Language;
use crate::error::{Error, Result};

const DRIVERS: [(&str, &str); 2] = [
    ("grader_tests.py", include_str!("grader_tests.py")),
    ("GraderTests.java", include_str!("GraderTests.java")),
];
const SYSTEM_JARS: &str = "/usr/share/java";

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Framework {
    pub language: String,
    /// The file in this folder that starts a run.
    driver: String,
    /// For the runtime, and for the driver.
    options: Vec<String>,
    args: Vec<String>,
    /// The files by which a student could change how the tests run.
    pub settings: Vec<String>,
    /// The system's libraries that it needs, the first of them most of all.
    jars: Vec<String>,
    install: String,
}

static ALL: LazyLock<BTreeMap<String, Framework>> = LazyLock::new(|| {
    toml::from_str(include_str!("frameworks.toml")).expect("the table of frameworks is valid")
});

impl Framework {
    pub fn named(name: &str) -> Result<&'static Self> {
        ALL.get(name).ok_or_else(|| {
            let known = Vec::from_iter(ALL.keys().cloned()).join(", ");
            Error::new(format!("no test framework is named `{name}`"))
                .advise(format!("use one of {known}, or a `command` that writes JUnit XML"))
        })
    }

    pub fn not_installed(&self) -> Error {
        Error::new("the test framework is not installed").advise(&self.install)
    }

    pub(super) fn driver(&self) -> SourceFile {
        let text =
            DRIVERS.iter().find(|(name, _)| *name == self.driver).map_or("", |(_, text)| text);
        SourceFile { is_provided: true, ..SourceFile::new(&self.driver, text) }
    }

    /// Makes the language's commands start the driver, with its libraries and the provided ones.
    pub(super) fn adapt(&self, language: &mut Language, files: &[SourceFile]) -> Result<()> {
        language.run.splice(1..1, self.options.iter().cloned());
        language.run.extend(self.args.iter().cloned());
        let provided = files.iter().filter(|file| file.is_provided && file.name.ends_with(".jar"));
        let mut jars = Vec::from_iter(provided.map(|file| format!("{{dir}}/{}", file.name)));
        let installed = self.jars.iter().map(|name| format!("{SYSTEM_JARS}/{name}.jar"));
        match installed.clone().next() {
            Some(first) if jars.is_empty() && !Path::new(&first).exists() => {
                return Err(self.not_installed());
            }
            Some(_) => jars.extend(installed.filter(|jar| Path::new(jar).exists())),
            None => return Ok(()),
        }
        let separator = if cfg!(windows) { ";" } else { ":" };
        for command in [&mut language.build, &mut language.run] {
            if let Some(option) = command.iter().position(|word| word == "-cp") {
                command
                    .iter_mut()
                    .skip(option + 1)
                    .take(1)
                    .for_each(|path| *path += &format!("{separator}{}", jars.join(separator)));
            }
        }
        Ok(())
    }
}
