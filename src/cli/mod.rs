//! The command line: one file per command, each a list of steps.

mod check;
mod describe;
mod doctor;
mod export;
mod flags;
mod generate;
mod grade;
mod grades;
mod init;
mod kit;
mod outputs;
mod overwrite;
mod problems;
mod report;
mod run;
mod snake;
mod stress;
mod subject;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Result;
use crate::process::stop;
use crate::report::terminal::print_error;

const AFTER_HELP: &str = "\
Examples:
  grader                          Run what grader.toml names, on its cases
  grader solution.cpp             Build a source file and run it in the sandbox
  grader slow.py fast.cpp         Compare programs side by side
  grader run -- ./tool --flag     Run the command under test, as the shell would
  grader grade download.zip       Grade a class
  grader check contest            Check the cases and solutions of some problems

Exit codes: 0 all passed, 1 something failed, 2 the set-up is at fault, 128+n stopped by signal n";

/// Runs a program on a folder of test cases, in parallel and in a sandbox
#[derive(Parser)]
#[command(name = "grader", bin_name = "grader", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Subcommands,
}

#[derive(Subcommand)]
enum Subcommands {
    /// Run a program on every case, with verdicts, timing and diffs (the default)
    Run(Box<run::Args>),
    /// Validate a folder of cases, a package or a set of problems
    Check(Box<check::Args>),
    /// Grade a class, from a folder or zip of submissions to a gradebook
    Grade(Box<grade::Args>),
    /// Write what students need to run the visible cases themselves
    Kit(Box<kit::Args>),
    /// Find an input on which a program fails, and shrink it
    Stress(Box<stress::Args>),
    /// Build the test plan, or write new cases: random ones, or those that reject wrong programs
    Gen(Box<generate::Args>),
    /// Write the problem as a Kattis package, which DOMjudge takes too
    Export(Box<export::Args>),
    /// Merge the results of shards, and render saved results in any format
    Report(Box<report::Args>),
    /// Answer one input of Snake, the built-in problem, or replay its game
    Snake(snake::Args),
    /// Write a grader.toml for the cases in a folder, or an example project in an empty one
    Init(init::Args),
    /// Print a shell's completion script
    Completions(describe::Args),
    /// Print the JSON Schema of grader.toml
    Schema,
    /// Show the toolchains found, the sandbox in force, and how to fix what is missing
    Doctor(doctor::Args),
}

/// How a command that ran to its end went, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Passed = 0,
    Failed = 1,
    /// The set-up is at fault.
    Trouble = 2,
}

pub fn main(mut args: Vec<OsString>) -> ExitCode {
    let names_no_command = |first: &OsString| {
        let word = first.as_encoded_bytes();
        if word.starts_with(b"-") {
            return !["-h", "--help", "-V", "--version"].iter().any(|flag| first == flag);
        }
        // Any other word is more likely a misspelt command than a program.
        let is_command = first == "help" || first.to_str().is_some_and(Subcommands::has_subcommand);
        !is_command && (word.contains(&b'.') || word.contains(&b'/') || Path::new(first).exists())
    };
    if args.get(1).is_none_or(names_no_command) {
        args.insert(args.len().min(1), "run".into());
    }
    let outcome = match Cli::try_parse_from(args) {
        Ok(cli) => dispatch(cli.command),
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(usage.exit_code() as u8);
        }
    };
    if let Some(signal) = stop::requested() {
        // What a stop cuts short fails in many ways, none of which is news.
        return ExitCode::from(128 + signal as u8);
    }
    let exit = outcome.unwrap_or_else(|error| {
        print_error(&error);
        Exit::Trouble
    });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Subcommands) -> Result<Exit> {
    // `run` starts them only if it needs them, since it may be over in milliseconds.
    if matches!(command, Subcommands::Check(_) | Subcommands::Grade(_) | Subcommands::Doctor(_)) {
        crate::base::threads::start()?;
    }
    match command {
        Subcommands::Run(args) => run::main(&args),
        Subcommands::Check(args) => check::main(&args),
        Subcommands::Grade(args) => grade::main(&args),
        Subcommands::Kit(args) => kit::main(&args),
        Subcommands::Stress(args) => stress::main(&args),
        Subcommands::Export(args) => export::main(&args),
        Subcommands::Gen(args) => generate::main(&args),
        Subcommands::Report(args) => report::main(&args),
        Subcommands::Snake(args) => snake::main(&args),
        Subcommands::Init(args) => init::main(&args),
        Subcommands::Completions(args) => describe::completions(&args, Cli::command()),
        Subcommands::Schema => describe::schema(),
        Subcommands::Doctor(args) => doctor::main(&args),
    }
}
