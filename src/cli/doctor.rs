//! `grader doctor`: what this machine can run, and how it is confined.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::Exit;
use crate::base::units::{Bytes, count};
use crate::error::{Error, Result};
use crate::problem::{LoadRequest, load_settings};
use crate::process::stop::Cancellation;
use crate::process::{Ending, HAS_SANDBOX, Job, Launcher, Limits, NativeSandbox, Sandbox};
use crate::program::{BuildOptions, Builder, Built, CACHE_SIZE, cache_folder};
use crate::report::terminal::Console;
use crate::report::terminal::doctor::{self as view, Health};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Settings file, for its languages and sandbox paths [default: grader.toml in this folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn main(args: &Args) -> Result<Exit> {
    crate::process::catch_signals()?;
    let settings =
        load_settings(&LoadRequest { config: args.config.clone(), ..LoadRequest::default() })?;
    let read = settings.sandbox_read;
    let builder =
        Builder::new(&settings.languages, BuildOptions { read, ..BuildOptions::default() });
    let mut sandbox = NativeSandbox::new(Vec::from_iter(cache_folder()), Vec::new());
    let confinement = match isolation(&sandbox) {
        Err(error) if !HAS_SANDBOX => {
            // The samples are the grader's own.
            sandbox = NativeSandbox::off();
            Health::Missing(error)
        }
        found => found.into(),
    };
    let mut languages = builder.language_names()?;
    languages.sort_unstable();

    let mut rows = vec![("sandbox", confinement), ("cache", cache(&builder).into())];
    rows.par_extend(languages.par_iter().map(|&name| (name, examine(&builder, &sandbox, name))));
    let mut console = Console::new(false);
    console.print(&view::rows(console.look, &rows));
    console.finish()?;
    let is_broken = rows.iter().any(|(_, health)| matches!(health, Health::Broken(_)));
    Ok(if is_broken { Exit::Trouble } else { Exit::Passed })
}

fn examine(builder: &Builder, sandbox: &Arc<NativeSandbox>, language: &str) -> Health {
    let found = match builder.locate(language) {
        Ok((path, version)) => format!("{version} at {}", path.display()),
        Err(error) => return Health::Missing(error),
    };
    let mut launcher = Arc::clone(sandbox).launcher(&Cancellation::by_signal());
    let tried = match sandbox.isolation() {
        Ok(_) => try_sample(builder, &mut *launcher, language),
        Err(_) => Ok(false),
    };
    tried.map(|tried| format!("{}: {}", if tried { "works" } else { "found" }, found.trim())).into()
}

fn isolation(sandbox: &NativeSandbox) -> Result<String> {
    let refused = sandbox.refusals().iter().map(|refusal| format!("\nnot {refusal}"));
    Ok(sandbox.isolation()?.to_string() + &refused.collect::<String>())
}

fn cache(builder: &Builder) -> Result<String> {
    let (builds, size) = builder.cache_usage()?;
    Ok(format!("{}: {}, {size} of {CACHE_SIZE}", cache_folder()?.display(), count(builds, "build")))
}

/// Builds and runs the language's sample in the sandbox. `false` if it has none.
fn try_sample(builder: &Builder, launcher: &mut dyn Launcher, language: &str) -> Result<bool> {
    let program = match builder.build_sample(launcher, language)? {
        None => return Ok(false),
        Some(Built::Rejected { message, .. }) => return Err(Error::new(message)),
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
