//! The files in which a project says how it is built, and what they declare.

use super::files::{File, file_name};
use super::plan::Plan;
use crate::program::language::Family;

/// Each build file, with the language that it is for, and the words after which it states the
/// least version of the toolchain.
const BUILD_FILES: [(&str, Family, &[&str]); 15] = [
    ("Makefile", Family::C, &[]),
    ("GNUmakefile", Family::C, &[]),
    ("CMakeLists.txt", Family::C, &[]),
    ("meson.build", Family::C, &[]),
    ("build.sh", Family::C, &[]),
    ("Cargo.toml", Family::Rust, &["rust-version"]),
    ("build.rs", Family::Rust, &[]),
    ("go.mod", Family::Go, &["go "]),
    ("pom.xml", Family::Java, &["release>", "source>", "<java.version>"]),
    ("build.gradle", Family::Java, GRADLE_KEYS),
    ("build.gradle.kts", Family::Java, GRADLE_KEYS),
    ("pyproject.toml", Family::Python, &["requires-python"]),
    ("setup.py", Family::Python, &["python_requires"]),
    ("requirements.txt", Family::Python, &[]),
    ("package.json", Family::JavaScript, &["\"node\""]),
];

const GRADLE_KEYS: &[&str] = &["JavaLanguageVersion.of", "sourceCompatibility"];

pub fn is_build_file(name: &str) -> bool {
    let name = file_name(name);
    BUILD_FILES.iter().any(|(known, ..)| known.eq_ignore_ascii_case(&name))
}

/// The program's build files for its own language, each with the words that precede a version.
pub fn build_files(plan: &Plan) -> impl Iterator<Item = (&File, &'static [&'static str])> {
    let family = if plan.language.family.is_c() { Family::C } else { plan.language.family };
    plan.files.iter().filter_map(move |file| {
        let name = file_name(&file.name);
        let mut rows = BUILD_FILES.iter().filter(|row| row.1 == family);
        Some((file, rows.find(|row| row.0.eq_ignore_ascii_case(&name))?.2))
    })
}

/// The least version of the toolchain that the project asks for.
pub fn wanted_version(plan: &Plan) -> Option<Version> {
    build_files(plan).flat_map(|(file, keys)| keys.iter().flat_map(|key| number(file, key))).max()
}

/// The Rust edition of its `Cargo.toml`.
pub fn edition(plan: &Plan) -> Option<u32> {
    build_files(plan).find_map(|(file, _)| number(file, "edition")).map(|year| year.0[0])
}

/// Makes `go.mod` ask for no more than the `installed` Go, which otherwise would not even try.
pub fn fit_go_mod(plan: &mut Plan, installed: &str) {
    let (Some(wanted), Some(installed)) = (wanted_version(plan), Version::within(installed)) else {
        return;
    };
    let Version([major, minor, _]) = wanted.min(installed);
    for file in plan.files.iter_mut().filter(|file| file_name(&file.name) == "go.mod") {
        let fit = |line: &str| match line.split_whitespace().next() {
            Some("go") => format!("go {major}.{minor}\n"),
            Some("toolchain") => "\n".to_owned(),
            _ => format!("{line}\n"),
        };
        file.bytes =
            String::from_utf8_lossy(&file.bytes).lines().map(fit).collect::<String>().into();
    }
}

/// The first number that follows `key` on a line.
fn number(file: &File, key: &str) -> Option<Version> {
    let text = String::from_utf8_lossy(&file.bytes);
    text.lines().find_map(|line| {
        let (before, after) = line.split_once(key)?;
        Version::within(after).filter(|_| !before.ends_with(char::is_alphanumeric))
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 3]);

impl Version {
    /// The first version in a text such as `>=3.12` or `go1.19.8`.
    pub fn within(text: &str) -> Option<Self> {
        let text = &text[text.find(|c: char| c.is_ascii_digit())?..];
        let digits = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let mut parts = digits.split('.').map(|part| part.parse().unwrap_or(0));
        Some(Self(std::array::from_fn(|_| parts.next().unwrap_or(0))))
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [major, minor, patch] = self.0;
        f.write_str(format!("{major}.{minor}.{patch}").trim_end_matches(".0"))
    }
}
