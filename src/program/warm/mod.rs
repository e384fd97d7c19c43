//! The command that keeps a program's runtime started, so that its cases need not wait for that.
//!
//! Python's cases are forks of `fork_server.py`. Those of Java and Kotlin share the JVM that
//! `SharedJvm.java` runs in. Both give up on whatever they cannot reproduce. Node keeps nothing, but
//! starts sooner without the flags for its heap and stack, which a small case does not need.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use super::build::BuildRecipe;
use super::cache::CachedBuild;
use super::detect::files::{SourceFile, file_name};
use super::detect::{Plan, lex};
use super::language::{Family, Language, Languages};
use super::{Builder, Program};
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::process::{CAN_START_WARM, Launcher, Limits, Warm, WarmKind, WorkingDir};

const FORK_SERVER: &str = include_str!("fork_server.py");

const JVM_SOURCES: [(&str, &str); 4] = [
    ("SharedJvm.java", include_str!("SharedJvm.java")),
    ("Classes.java", include_str!("Classes.java")),
    ("ClassFile.java", include_str!("ClassFile.java")),
    ("Screen.java", include_str!("Screen.java")),
];

const JVM_OPTIONS: [&str; 5] = [
    // Classes that live for one case never repay the optimising compiler. Without it, a warm run
    // also gains less on a cold one.
    "-XX:TieredStopAtLevel=1",
    // Identity hashes come from a counter, which shows whether a case has asked for one.
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=3",
    // Since Java 18, calling `main` would otherwise ask for some.
    "-Djdk.reflect.useNativeAccessorOnly=true",
    "-cp",
];

pub struct WarmStart {
    pub warm: Warm,
    /// Keeps our own classes in the cache.
    _classes: Option<CachedBuild>,
}

impl Program {
    /// How its cases could start warm. A `run` command that starts it in some other way has none.
    pub fn warm_kind(&self) -> Option<WarmKind> {
        let BuildRecipe { plan, toolchains, .. } = self.recipe();
        let run: Vec<_> = plan.language.run.iter().map(String::as_str).collect();
        if !CAN_START_WARM || plan.runs_among_files {
            return None;
        }
        let sees_limits = &plan.language.sees_limits;
        if !sees_limits.is_empty() {
            let is_blind = !plan.files.iter().any(|file| sees_limits.is_in(&file.bytes));
            return (is_blind && run.iter().any(|word| is_about_limits(word)))
                .then_some(WarmKind::Bare);
        }
        match (plan.language.family?, &run[..]) {
            (Family::Python, ["{tool}", .., "{entry}"])
                if toolchains[0].version.starts_with("CPython 3") =>
            {
                Some(WarmKind::Forked)
            }
            (
                Family::Jvm,
                [java, .., "-cp", "{dir}", "{class}"] | [java, .., "-jar", "{dir}/program.jar"],
            ) if file_name(java) == "java" => Some(WarmKind::Shared),
            _ => None,
        }
    }
}

impl Builder {
    /// `base` is as for [`Program::command`]. The first call for a JDK compiles our own classes.
    pub fn warm_start(
        &self,
        launcher: &mut dyn Launcher,
        program: &Program,
        base: &Limits,
    ) -> Result<Option<WarmStart>> {
        let Some(kind) = program.warm_kind() else { return Ok(None) };
        let (recipe, mut command) = (program.recipe(), program.command(base));
        let (argv, mut classes) = (&mut command.argv, None);
        if kind == WarmKind::Bare {
            let mut words = recipe.plan.language.run.to_vec();
            words.retain(|word| !is_about_limits(word));
            *argv = program.command_of(&words, base).argv;
        } else if kind == WarmKind::Forked {
            let source = recipe.plan.entry_file().map_or(&[][..], |file| &file.bytes);
            let entry = argv.len() - 1;
            argv.splice(entry..entry, ["-c", FORK_SERVER].map(OsString::from));
            let modules = first_imports(source, &recipe.plan.language);
            argv.extend(modules.into_iter().map(Into::into));
        } else {
            let ours = classes.insert(self.build_shared_jvm(launcher, recipe, argv[0].as_ref())?);
            let option = argv.len() - if argv[argv.len() - 2] == "-jar" { 2 } else { 3 };
            let start = [ours.files.clone().into(), "grader.SharedJvm".into()];
            argv.splice(option..=option, JVM_OPTIONS.map(OsString::from).into_iter().chain(start));
            if let WorkingDir::Scratch { read } = &mut command.working_dir {
                read.push(ours.files.clone());
            }
        }
        // A JVM's heap, which is smaller than its limit on memory, must not be near full either.
        let memory = Bytes(recipe.plan.language.heap(base.memory).0 / 3 * 2);
        Ok(Some(WarmStart { warm: Warm { command, kind, memory }, _classes: classes }))
    }

    /// Builds with the `javac` beside `java`, and with none of the user's settings.
    fn build_shared_jvm(
        &self,
        launcher: &mut dyn Launcher,
        user: &BuildRecipe,
        java: &Path,
    ) -> Result<CachedBuild> {
        let language = Languages::new(&BTreeMap::new(), None)?.named("java")?.clone();
        let javac = java.with_file_name("javac");
        let toolchain = match user.toolchains.iter().find(|tool| tool.path == javac) {
            Some(known) => known.clone(),
            None => self.toolchain(&[javac.to_string_lossy().into()], &language)?,
        };
        let files = JVM_SOURCES.map(|(name, text)| SourceFile::new(name, text)).into();
        let plan = Plan {
            sources: JVM_SOURCES.map(|(name, _)| name.into()).into(),
            ..Plan::new(language, files, "")
        };
        let recipe =
            BuildRecipe { plan, toolchains: vec![toolchain], flags: Vec::new(), ..user.clone() };
        let made = self.coordinator()?.make(launcher, &recipe)?;
        made.map_err(|failure| Error::new(failure.message))
    }
}

fn is_about_limits(word: &str) -> bool {
    word.contains("{memory}") || word.contains("{stack}")
}

/// The modules that Python imports before it can have read its input or changed how imports work.
pub(super) fn first_imports(source: &[u8], python: &Language) -> Vec<String> {
    let code = lex::bare_code(source, python).replace("\\\n", " ").replace('\t', " ");
    let mut modules = Vec::new();
    for statement in code.replace("\n ", " ").lines() {
        let first_word = |text: &str| text.split_whitespace().next().map(str::to_owned);
        match statement.split_whitespace().collect::<Vec<_>>()[..] {
            _ if statement.contains(';') => break,
            ["import", ..] => {
                modules.extend(statement.trim()["import".len()..].split(',').filter_map(first_word))
            }
            ["from", module, ..] => modules.push(module.to_owned()),
            [] | ["\"\""] => {}
            _ if statement.starts_with("sys.setrecursionlimit(") => {}
            // Such as `input = sys.stdin.readline`.
            _ if statement.split_once('=').is_some_and(|(name, value)| {
                name.trim_end().chars().all(lex::in_word) && !value.contains('(')
            }) => {}
            _ => break,
        }
    }
    modules
}
