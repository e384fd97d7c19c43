//! The flags that mean the same in every command that judges: loading by them, refusing those that
//! a command has no use for, and repeating them.

use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::problem::{self, Loaded, Overrides, Problem, Settings};
use crate::process::stop;

const MAKES_NO_INPUTS: &str = "`grader gen` and `grader stress` make inputs with it";
const EXPORTS_ALL: &str = "a package has every case that the config does not `skip`";
const ALWAYS_COLD: &str = "it starts every program anew anyway";
const JUDGES_NOTHING: &str =
    "`gen` writes the reference's output as the answer, and judges nothing";

/// A command, a shared flag that it has no use for, and what to know instead.
const UNUSED: [(&str, &str, &str); 13] = [
    ("export", "generator", MAKES_NO_INPUTS),
    ("export", "only", EXPORTS_ALL),
    ("export", "exclude", EXPORTS_ALL),
    ("run", "generator", MAKES_NO_INPUTS),
    ("check", "generator", MAKES_NO_INPUTS),
    ("grade", "generator", MAKES_NO_INPUTS),
    ("check", "cold", ALWAYS_COLD),
    ("export", "cold", ALWAYS_COLD),
    ("gen", "cold", ALWAYS_COLD),
    ("gen", "checker", JUDGES_NOTHING),
    ("gen", "tolerance", JUDGES_NOTHING),
    ("gen", "ignore_case", JUDGES_NOTHING),
    ("gen", "sanitize", "it is for submissions, and `gen` builds only the setter's programs"),
];

#[derive(Debug, Default, Clone)]
pub struct Flags {
    overrides: Overrides,
    /// Each flag that was given, without its dashes, and its value as it was typed.
    typed: Vec<(String, Option<OsString>)>,
}

impl Flags {
    /// Loads the problems, after `adjust` has added what only one command knows.
    ///
    /// From here on there may be temporary files and processes, so stop signals are caught.
    pub fn load_all(&self, adjust: impl FnOnce(&mut Overrides)) -> Result<Loaded> {
        let mut overrides = self.overrides.clone();
        adjust(&mut overrides);
        stop::catch_signals()?;
        problem::load(&overrides)
    }

    /// As [`Self::load_all`], for a command that takes one problem.
    pub fn load(&self, adjust: impl FnOnce(&mut Overrides)) -> Result<(Settings, Problem)> {
        self.load_all(adjust)?.one()
    }

    /// `grader` and the words of a `command`, then the flags that bear on a verdict.
    pub fn to_repeat(&self, command: &[ByteString]) -> Vec<ByteString> {
        let mut words = [&[own_name()], command].concat();
        words.extend(self.words(|flag| !["only", "exclude", "jobs"].contains(&flag)));
        words
    }

    /// The words of the flags that are `wanted`, by their names.
    pub fn words(&self, wanted: impl Fn(&str) -> bool) -> Vec<ByteString> {
        let mut words = Vec::new();
        for (name, value) in self.typed.iter().filter(|(name, _)| wanted(name)) {
            let flag = format!("--{name}").into_bytes();
            match value.as_ref().map(|value| value.as_encoded_bytes()) {
                None => words.push(ByteString(flag)),
                Some(value @ [b'-', ..]) => {
                    words.push(ByteString([&flag, &b"="[..], value].concat()))
                }
                Some(value) => words.extend([ByteString(flag), value.into()]),
            }
        }
        words
    }
}

impl Deref for Flags {
    type Target = Overrides;

    fn deref(&self) -> &Overrides {
        &self.overrides
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut typed = Vec::new();
        for flag in Overrides::augment_args(Command::new("")).get_arguments() {
            let (id, name) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
            if !is_given(matches, id) {
                continue;
            }
            for value in matches.get_raw(id).into_iter().flatten() {
                let value = flag.get_action().takes_values().then(|| value.to_owned());
                typed.push((name.to_owned(), value));
            }
        }
        Ok(Self { overrides: Overrides::from_arg_matches(matches)?, typed })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        Overrides::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Overrides::augment_args_for_update(command)
    }
}

/// Leaves out of each command's help the flags that it refuses.
pub fn hide_unused(cli: Command) -> Command {
    let hide = |command: Command| {
        let name = command.get_name().to_owned();
        command.mut_args(|flag| {
            let is_unused = UNUSED.iter().any(|row| row.0 == name && flag.get_id() == row.1);
            if is_unused { flag.hide(true) } else { flag }
        })
    };
    cli.mut_subcommands(hide)
}

/// Fails on a shared flag that the chosen command would ignore.
pub fn refuse_unused(matches: &ArgMatches) -> Result<()> {
    let Some((chosen, matches)) = matches.subcommand() else { return Ok(()) };
    // With `--kill`, `gen` does judge.
    if chosen == "gen" && is_given(matches, "kill") {
        return Ok(());
    }
    match UNUSED.iter().find(|(command, id, _)| *command == chosen && is_given(matches, id)) {
        Some((command, id, advice)) => {
            let cause = format!("`grader {command}` has no use for --{}", id.replace('_', "-"));
            Err(Error::new(cause).advise(advice))
        }
        None => Ok(()),
    }
}

fn is_given(matches: &ArgMatches, id: &str) -> bool {
    matches.value_source(id) == Some(ValueSource::CommandLine)
}

/// The name by which the user started the grader, which need not be on their `PATH`.
fn own_name() -> ByteString {
    std::env::args_os().next().as_deref().unwrap_or(OsStr::new("grader")).into()
}

/// A path that cannot be taken for a flag.
pub fn as_argument(path: &Path) -> ByteString {
    let dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    Path::new(if dashed { "." } else { "" }).join(path).as_path().into()
}
