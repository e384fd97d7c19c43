//! The flags that several commands share: which command has which, what each sets, and how to
//! repeat them.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::base::text::{ByteString, LegacyEncoding};
use crate::base::units::{Bytes, parse_time};
use crate::compare::{Mode, Tolerance};
use crate::error::Result;
use crate::generate::build_package_tests;
use crate::problem::{
    self, Bound, LoadRequest, Loaded, Problem, Protocol, Settings, Size, Sourced, Time,
};
use crate::process;
use crate::report::terminal::Console;

/// The shared flags of a command.
fn flags_of(command: &str) -> Vec<Arg> {
    let solutions =
        path("solutions", "DIR", "Solutions, sorted into accepted, wrong_answer and so on");
    let generator =
        path("generator", "PROGRAM", "Prints an input. Its last argument, or {seed}, is the seed");
    let cold = switch("cold", "Start Python and the JVM anew for every case");
    let (selecting, tools, running) = match command {
        "run" | "grade" => (selecting(), vec![], vec![cold]),
        "check" => (selecting(), vec![solutions], vec![]),
        "stress" | "gen" => (selecting(), vec![generator], vec![cold]),
        "export" => (vec![], vec![solutions], vec![]),
        _ => return locating(),
    };
    let sections = [
        ("Cases", [locating(), selecting].concat()),
        ("Judging", judging()),
        ("The setter's programs", [setters_programs(), tools].concat()),
        ("Running", [machine(), running].concat()),
    ];
    let mut all = Vec::new();
    for (heading, flags) in sections {
        all.extend(flags.into_iter().map(|flag| flag.help_heading(heading)));
    }
    all
}

fn locating() -> Vec<Arg> {
    vec![
        path("cases", "PATH", "Folder or zip of cases, a package, or a set [default: cases]"),
        path("config", "FILE", "Settings [default: grader.toml with the cases, or here]"),
        repeated("problem", "NAME", "Only this problem of a set; may be repeated"),
    ]
}

fn selecting() -> Vec<Arg> {
    vec![
        repeated("only", "GLOB", "Only the cases with this name, folder or glob; may be repeated"),
        repeated("exclude", "GLOB", "Leave out such cases; may be repeated"),
    ]
}

fn judging() -> Vec<Arg> {
    vec![
        valued("time-limit", "TIME", "CPU time for each case, such as 2s or 500ms [default: 5s]")
            .value_parser(parse_time),
        parsed::<Bytes>(
            "memory-limit",
            "SIZE",
            "Memory for each case, such as 256MiB [default: 1GiB]",
        ),
        parsed::<Bytes>("max-memory", "SIZE", "Lowers the default limit, and refuses a higher one"),
        parsed::<Mode>(
            "compare",
            "MODE",
            "lines, tokens, exact, json or contains [default: lines]",
        ),
        valued("tolerance", "ERROR", "Absolute or relative error allowed, such as 1e-6")
            .value_parser(Tolerance::parse_bound),
        switch("ignore-case", "Take upper and lower case for the same"),
    ]
}

fn setters_programs() -> Vec<Arg> {
    vec![
        path("checker", "PROGRAM", "Judges each output; needs --protocol"),
        path("interactor", "PROGRAM", "Talks with the program being judged; needs --protocol"),
        parsed::<Protocol>("protocol", "NAME", "How those two are called: testlib, kattis or cms"),
        path("reference", "PROGRAM", "A correct solution"),
        path("format", "FILE", "Declares the input, to validate, generate and shrink by"),
        path("validator", "PROGRAM", "Exits 0 on a valid input"),
        parsed::<Protocol>("validator-protocol", "NAME", "kattis, if it exits 42 instead")
            .requires("validator"),
    ]
}

fn machine() -> Vec<Arg> {
    vec![
        valued("jobs", "N", "How many programs run at once [default: the number of CPUs]")
            .short('j')
            .value_parser(value_parser!(NonZeroUsize)),
        switch("no-sandbox", "Run submissions with all of your own access. Only for trusted code"),
        switch("sanitize", "Build C and C++ with the address and undefined-behaviour sanitizers"),
        parsed::<LegacyEncoding>("encoding", "NAME", "Of sources and names that are not Unicode"),
    ]
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

fn repeated(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    valued(name, value, help).action(ArgAction::Append)
}

fn path(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    valued(name, value, help).value_parser(value_parser!(PathBuf))
}

fn parsed<T>(name: &'static str, value: &'static str, help: &'static str) -> Arg
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    valued(name, value, help).value_parser(T::from_str)
}

/// `None` also where the command has no such flag.
fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.try_get_one(name).ok().flatten().cloned()
}

fn request(matches: &ArgMatches) -> Result<LoadRequest, clap::Error> {
    let is_on = |name| value(matches, name) == Some(true);
    let list = |name| matches.try_get_many(name).into_iter().flatten().flatten().cloned().collect();
    let written = |name| value(matches, name).map(Sourced::flag);
    let mut request = LoadRequest {
        cases: value(matches, "cases"),
        config: value(matches, "config"),
        problem: list("problem"),
        only: list("only"),
        exclude: list("exclude"),
        max_memory: value(matches, "max-memory"),
        no_sandbox: is_on("no-sandbox"),
        sanitize: is_on("sanitize"),
        cold: is_on("cold"),
        ..LoadRequest::default()
    };
    let keys = &mut request.keys;
    keys.jobs = value(matches, "jobs");
    keys.encoding = value(matches, "encoding");
    keys.limits.time = value(matches, "time-limit").map(Time);
    keys.limits.memory = value(matches, "memory-limit").map(Size);
    keys.compare.mode = value(matches, "compare");
    keys.compare.tolerance = value(matches, "tolerance").map(Bound);
    keys.compare.ignore_case = is_on("ignore-case").then_some(true);
    keys.reference = written("reference");
    keys.format = written("format");
    keys.generator = written("generator");
    keys.solutions = written("solutions");
    keys.checker.program = written("checker");
    keys.interactor.program = written("interactor");
    keys.validator.program = written("validator");

    // `--protocol` is for the checker and interactor that flags name, or else for their validator,
    // or else for the config's checker and interactor.
    let protocol = value(matches, "protocol");
    keys.validator.protocol = value(matches, "validator-protocol");
    match (&keys.checker.program, &keys.interactor.program, &keys.validator.program) {
        (None, None, Some(_)) => keys.validator.protocol = keys.validator.protocol.or(protocol),
        (Some(_), None, _) => keys.checker.protocol = protocol,
        (None, Some(_), _) => keys.interactor.protocol = protocol,
        _ => (keys.checker.protocol, keys.interactor.protocol) = (protocol, protocol),
    }
    if keys.validator.protocol == Some(Protocol::Cms) {
        let message = "the cms protocol has no validators; give kattis if it exits 42 on a valid \
                       input, and no protocol if it exits 0\n";
        return Err(clap::Error::raw(ErrorKind::InvalidValue, message));
    }
    Ok(request)
}

#[derive(Debug, Default, Clone)]
pub struct Flags {
    request: LoadRequest,
    /// Each flag that was given, without its dashes, and its value as it was typed.
    typed: Vec<(String, Option<OsString>)>,
}

impl Flags {
    /// Loads the problems, after `adjust` has added what only one command knows.
    pub fn load_all(&self, adjust: impl FnOnce(&mut LoadRequest)) -> Result<Loaded> {
        self.load_after(adjust, &mut |_| Ok(false))
    }

    /// As [`Self::load_all`], with `set_up` called before the cases are looked for. From here on
    /// there may be temporary files and processes, so stop signals are caught.
    pub fn load_after(
        &self,
        adjust: impl FnOnce(&mut LoadRequest),
        set_up: &mut dyn FnMut(&problem::CommandUnderTest) -> Result<bool>,
    ) -> Result<Loaded> {
        let mut request =
            LoadRequest { list_tests: Some(crate::judge::list_tests), ..self.request.clone() };
        adjust(&mut request);
        process::catch_signals()?;
        problem::load_after(&request, set_up).map(with_tests_built)
    }

    /// As [`Self::load_all`], for a command that takes one problem.
    pub fn load(&self, adjust: impl FnOnce(&mut LoadRequest)) -> Result<(Settings, Problem)> {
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
    type Target = LoadRequest;

    fn deref(&self) -> &LoadRequest {
        &self.request
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut typed = Vec::new();
        // `stress` has every flag that a command to be repeated has.
        for flag in flags_of("stress") {
            let name = flag.get_id().as_str();
            if flag.get_action().takes_values() {
                let values = matches.try_get_raw(name).into_iter().flatten().flatten();
                typed.extend(values.map(|value| (name.to_owned(), Some(value.to_owned()))));
            } else if value(matches, name) == Some(true) {
                typed.push((name.to_owned(), None));
            }
        }
        Ok(Self { request: request(matches)?, typed })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        let flags = flags_of(command.get_name());
        command.args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

/// The name by which the user started the grader, which need not be on their `PATH`.
fn own_name() -> ByteString {
    // PowerShell gives the whole path, and would not run that if it were in quotes.
    let given =
        std::env::args_os().next().filter(|_| cfg!(unix) || which::which("grader").is_err());
    given.as_deref().unwrap_or(OsStr::new("grader")).into()
}

/// A path that cannot be taken for a flag.
pub fn as_argument(path: &Path) -> ByteString {
    let dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    Path::new(if dashed { "." } else { "" }).join(path).as_path().into()
}

/// Builds, with a progress bar, the tests that packages hold only as generator calls.
fn with_tests_built(mut loaded: Loaded) -> Loaded {
    for member in &mut loaded.problems {
        if let Ok(problem) = &mut member.problem
            && problem.has_tests_to_build()
        {
            let mut console = Console::new(true);
            let progress = |done, all| console.progress(done, all, "tests built");
            member.problem =
                build_package_tests(std::mem::take(problem), &member.settings, progress);
        }
    }
    loaded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_protocol_is_for_the_programs_that_flags_name() {
        let protocols = |line: &str| {
            let command = Flags::augment_args(Command::new("check"));
            let matches = command.get_matches_from(format!("check {line}").split(' '));
            let keys = request(&matches).unwrap().keys;
            [keys.checker.protocol, keys.interactor.protocol, keys.validator.protocol]
                .map(|protocol| protocol.is_some())
        };
        assert_eq!(protocols("--protocol kattis"), [true, true, false]);
        assert_eq!(protocols("--protocol kattis --validator v"), [false, false, true]);
        let both = "--protocol kattis --validator v --checker c";
        assert_eq!(protocols(both), [true, false, false]);
        assert_eq!(protocols(&format!("{both} --validator-protocol kattis")), [true, false, true]);
    }
}
