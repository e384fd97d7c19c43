//! `grader doctor`: what this machine can run, and how it is confined.

use std::path::PathBuf;
use std::time::Duration;

use rayon::prelude::*;

use super::Exit;
use super::flags::Flags;
use crate::error::{Error, Result};
use crate::process::{Ending, Job, Launcher, Limits, Sandbox};
use crate::program::{Builder, Built, CACHE_SIZE, Options, cache_folder};
use crate::report::escape;
use crate::report::terminal::{Console, field};
use crate::units::{Bytes, count};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Settings file, for its languages and sandbox paths [default: grader.toml in this folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// One row of the report.
enum Finding {
    Works(String),
    /// No fault, since few need every language.
    Missing(Error),
    Broken(Error),
}

pub fn main(args: &Args) -> Result<Exit> {
    let flags = Flags { config: args.config.clone(), ..Flags::default() };
    let problem = flags.load(|overrides| overrides.cases_optional = true)?;
    let read = problem.sandbox_read.iter().flat_map(std::path::absolute).collect();
    let builder = Builder::new(&problem.languages, Options { read, ..Options::default() });
    let sandbox = Sandbox::new(Vec::from_iter(cache_folder()), Vec::new());
    let mut languages = builder.language_names()?;
    languages.sort_unstable();

    let width = languages.iter().map(|name| escape::width(name)).max().unwrap_or_default();
    let mut console = Console::new(false);
    let mut exit = Exit::Passed;
    let mut show = |label: &str, finding: Finding| {
        if let Finding::Broken(_) = finding {
            exit = Exit::Trouble;
        }
        let label = escape::pad(&escape::terminal(label.as_bytes()), width);
        console.print(&field(console.look, &label, &finding.text(width + 1)));
    };
    show("sandbox", isolation(&sandbox).into());
    show("cache", cache(&builder).into());
    let examine = |name: &&str| match builder.locate(name) {
        Err(error) => Finding::Missing(error),
        Ok((path, version)) => {
            let found = format!("{version} at {}", path.display());
            let tried = match sandbox.isolation() {
                Ok(_) => try_sample(&builder, &mut Launcher::new(&sandbox), name),
                Err(_) => Ok(false),
            };
            tried
                .map(|tried| format!("{}: {}", if tried { "works" } else { "found" }, found.trim()))
                .into()
        }
    };
    let findings: Vec<_> = languages.par_iter().map(examine).collect();
    languages.iter().zip(findings).for_each(|(name, finding)| show(name, finding));
    console.finish().map(|()| exit)
}

fn isolation(sandbox: &Sandbox) -> Result<String> {
    let refused = sandbox.refusals().iter().map(|refusal| format!("\nnot {refusal}"));
    Ok(sandbox.isolation()?.to_string() + &refused.collect::<String>())
}

fn cache(builder: &Builder) -> Result<String> {
    let (builds, size) = builder.cache_usage()?;
    Ok(format!("{}: {}, {size} of {CACHE_SIZE}", cache_folder()?.display(), count(builds, "build")))
}

/// Builds and runs the language's sample in the sandbox. `false` if it has none.
fn try_sample(builder: &Builder, launcher: &mut Launcher, language: &str) -> Result<bool> {
    let program = match builder.build_sample(launcher, language)? {
        None => return Ok(false),
        Some(Built::Rejected(message)) => return Err(Error::new(message)),
        Some(Built::Ready(program)) => program,
    };
    let limits = Limits::new(Duration::from_secs(10), Bytes::mib(256), Bytes::mib(1));
    let command = program.command(&limits);
    let (output, outcome) = launcher.capture(Job::new(&command, program.limits(limits)))?;
    if outcome.ending == Ending::Exited(0) && output.head.trim_ascii() == b"ok" {
        return Ok(true);
    }
    let said = program.restore_names(&[output.head, outcome.stderr.head].concat());
    let said: Vec<_> = String::from_utf8_lossy(&said).lines().take(5).map(str::to_owned).collect();
    Err(Error::new(format_args!(
        "its sample does not print `ok` in the sandbox\n{}",
        said.join("\n")
    ))
    .advise(format_args!("check [language.{language}], or add missing paths to [sandbox] read")))
}

impl From<Result<String>> for Finding {
    fn from(result: Result<String>) -> Self {
        result.map_or_else(Self::Broken, Self::Works)
    }
}

impl Finding {
    /// Escaped, with later lines under the first.
    fn text(&self, indent: usize) -> String {
        let text = match self {
            Self::Works(text) => text.clone(),
            Self::Missing(error) => error.to_string(),
            Self::Broken(error) => format!("BROKEN: {error}"),
        };
        let text = escape::terminal_lines(text.as_bytes());
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join(&format!("\n{:indent$}", ""))
    }
}
