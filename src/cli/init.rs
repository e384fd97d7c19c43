//! `grader init`: a `grader.toml` for the cases that are there, or else a Snake project.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::Exit;
use crate::atomic;
use crate::error::{Error, Result};
use crate::problem::{self, Builtin, CONFIG_NAME, Overrides, Problem};
use crate::report::terminal::{Console, fact};
use crate::units::count;

/// The shipped `grader.toml` and cases, by path.
const SHIPPED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

const PROGRAM: &str = r#"
# What `grader run` runs when you name nothing. Set one of these:
# program = "solution.cpp"            # built, and run in the sandbox
# command = ["./tool", "--flag"]      # run as your shell would
"#;
const LIMITS: &str = r#"
[limits]
time = "5s"        # CPU time for each case
memory = "1GiB"

[compare]
mode = "lines"     # lines | tokens | exact
# tolerance = 1e-6
"#;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn main(args: &Args) -> Result<Exit> {
    let config = args.folder.join(CONFIG_NAME);
    if config.symlink_metadata().is_ok() {
        return Err(Error::new("it is already there, and init overwrites nothing")
            .in_file(config)
            .advise("edit it, or remove it first"));
    }
    let (wrote, next) = match find_cases(&args.folder)? {
        Some(problem) => {
            let is_snake = problem.package.is_none() && problem.resembles(Builtin::DEFAULT);
            atomic::create(&config, |out| {
                out.write_all(describe(&args.folder, &problem, is_snake).as_bytes())
            })?;
            let found = format!(
                ", for the {} in {}",
                count(problem.cases.len(), "case"),
                problem.given.display()
            );
            (found, if is_snake { "grader run" } else { "grader run PROGRAM" })
        }
        None => {
            // The config goes last, so that it never describes cases that could not be written.
            for (path, content) in SHIPPED.iter().rev() {
                atomic::create(&args.folder.join(path), |out| out.write_all(content))?;
            }
            (format!(" and {} for Snake", count(SHIPPED.len() / 2, "case")), "grader run")
        }
    };
    let mut console = Console::new(false);
    let wrote = format!("{}{wrote}", config.strip_prefix(".").unwrap_or(&config).display());
    console.print(&(fact(console.look, "wrote", &wrote) + &fact(console.look, "next", next)));
    console.finish().map(|()| Exit::Passed)
}

/// The cases in the folder, narrowed to the one subfolder that holds them all if there is one.
fn find_cases(folder: &Path) -> Result<Option<Problem>> {
    let load = |cases: &Path| {
        problem::load(&Overrides { cases: Some(cases.into()), ..Overrides::default() })
            .map(|(_, problem)| problem)
    };
    if !folder.exists() {
        return Ok(None);
    }
    let whole = load(folder)?;
    let files = whole.cases.iter().flat_map(|case| [&case.input, case.answer_path()]);
    let tops = files.map(|file| {
        Some(file.strip_prefix(&whole.folder).ok()?.parent()?.iter().next()?.to_owned())
    });
    match &Vec::from_iter(tops.collect::<BTreeSet<_>>())[..] {
        [] => Ok(None),
        [Some(top)] if whole.package.is_none() => load(&folder.join(top)).map(Some),
        _ => Ok(Some(whole)),
    }
}

fn describe(folder: &Path, problem: &Problem, is_snake: bool) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let cases = problem
        .given
        .strip_prefix(folder)
        .ok()
        .and_then(Path::to_str)
        .filter(|path| !path.is_empty());
    let mut text = String::from(
        "# Settings for grader. Flags override them, and paths are relative to this file.\n",
    );
    text.extend(
        is_snake
            .then_some("problem = \"snake\"  # the built-in simulator, validator and generator\n"),
    );
    let _ = write!(text, "cases = {}\n{PROGRAM}", quoted(cases.unwrap_or(".")));
    match problem.package {
        Some(package) => {
            _ = writeln!(text, "\n# Limits, checker and scoring come from the {package}.")
        }
        None if is_snake => text += &LIMITS.replace("5s", "1s").replace("1GiB", "128MiB"),
        None => text += LIMITS,
    }
    text.extend(problem.package.is_none().then_some(
        "\n# Cases count equally, out of 100. To weigh them, put each in a group:\n\
         # [[group]]\n# name = \"all\"\n# cases = [\"*\"]\n# points = 100\n",
    ));
    text
}
