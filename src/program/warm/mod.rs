//! The command that keeps a program's runtime started, so that its cases need not wait for that.
//!
//! Python's cases are forks of `fork_server.py`. Those of Java and Kotlin share the JVM that
//! `SharedJvm.java` runs in. Both give up on whatever they cannot reproduce.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use super::build::Recipe;
use super::cache::CachedBuild;
use super::detect::files::{File, file_name};
use super::detect::{Plan, lex, python};
use super::language::{Family, Languages};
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
        let Recipe { plan, toolchains, .. } = self.recipe();
        let run: Vec<_> = plan.language.run.iter().map(String::as_str).collect();
        if !CAN_START_WARM || plan.runs_among_files {
            return None;
        }
        match (plan.language.family, &run[..]) {
            (Family::Python, ["{tool}", .., "{entry}"])
                if toolchains[0].version.starts_with("CPython 3") =>
            {
                Some(WarmKind::Forked)
            }
            (Family::Java, [java, .., "-cp", "{dir}", "{class}"])
            | (Family::Kotlin, [java, .., "-jar", "{dir}/program.jar"])
                if file_name(java) == "java" =>
            {
                Some(WarmKind::Shared)
            }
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
        if kind == WarmKind::Forked {
            let source = recipe.plan.entry_file().map_or(&[][..], |file| &file.bytes);
            let source = String::from_utf8_lossy(source);
            let entry = argv.len() - 1;
            argv.splice(entry..entry, ["-c", FORK_SERVER].map(OsString::from));
            let modules = python::first_imports(&lex::tokens(&source, Family::Python));
            argv.extend(modules.into_iter().map(Into::into));
        } else {
            let ours = classes.insert(self.build_shared_jvm(launcher, recipe, argv[0].as_ref())?);
            let option =
                argv.len() - if recipe.plan.language.family == Family::Java { 3 } else { 2 };
            let start = [ours.files.clone().into(), "grader.SharedJvm".into()];
            argv.splice(option..=option, JVM_OPTIONS.map(OsString::from).into_iter().chain(start));
            if let WorkingDir::Scratch { read } = &mut command.working_dir {
                read.push(ours.files.clone());
            }
        }
        // A JVM's heap, which is smaller than its limit on memory, must not be near full either.
        let memory = Bytes(recipe.plan.language.allowance.heap(base.memory).0 / 3 * 2);
        Ok(Some(WarmStart { warm: Warm { command, kind, memory }, _classes: classes }))
    }

    /// Builds with the `javac` beside `java`, and with none of the user's settings.
    fn build_shared_jvm(
        &self,
        launcher: &mut dyn Launcher,
        user: &Recipe,
        java: &Path,
    ) -> Result<CachedBuild> {
        let language = Languages::new(&BTreeMap::new(), None)?.named("java")?.clone();
        let javac = java.with_file_name("javac");
        let toolchain = match user.toolchains.iter().find(|tool| tool.path == javac) {
            Some(known) => known.clone(),
            None => self.toolchain(&[javac.to_string_lossy().into()], &language)?,
        };
        let files = JVM_SOURCES.map(|(name, text)| File::new(name, text)).into();
        let plan = Plan {
            sources: JVM_SOURCES.map(|(name, _)| name.into()).into(),
            ..Plan::new(language, files, "")
        };
        let recipe =
            Recipe { plan, toolchains: vec![toolchain], flags: Vec::new(), ..user.clone() };
        let made = self.coordinator()?.make(launcher, &recipe)?;
        made.map_err(|complaint| Error::new(complaint.message))
    }
}
