//! Running one attempt at a build, in the sandbox and under limits.

use std::fs;
use std::path::Path;

use super::Recipe;
use super::precompiled::Common;
use crate::base::units::{Bytes, show_limit};
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::platform::write_executable;
use crate::process::{Ending, Ends, Job, Launcher, Limit, Limits, Scratch, signal};

pub const BUILD_MEMORY: Bytes = Bytes::gib(2);

/// The size of a compiler's messages.
const BUILD_OUTPUT: Bytes = Bytes::mib(16);

/// The size of all that a compiler writes.
const BUILD_FILES: Bytes = Bytes::mib(512);

/// The part of the scratch folder that holds the program, apart from the compiler's own litter.
pub const PROGRAM: &str = Job::BUILD_FOLDER;

/// Why a build failed.
#[derive(Debug, Clone)]
pub struct Complaint {
    pub message: String,
    /// What the way that it ended, and not its words, says of the machine's part in it.
    pub doubt: Option<Doubt>,
    pub exit_code: Option<i32>,
}

/// A build that worked.
pub struct Product {
    pub scratch: Scratch,
    pub said: String,
}

pub type Compiled = std::result::Result<Product, Complaint>;

/// Runs `script` among the program's files. `common` is what was precompiled for it.
pub fn compile(
    launcher: &mut dyn Launcher,
    recipe: &Recipe,
    script: &str,
    common: Option<&Common>,
) -> Result<Compiled> {
    let language = &recipe.plan.language;
    let limits = Limits {
        files: BUILD_FILES,
        ..Limits::new(language.build_time, BUILD_MEMORY, BUILD_OUTPUT)
    };
    let argv = vec!["/bin/sh".into(), "../build.sh".into()];
    let mut command = recipe.command(argv, &recipe.values(Path::new(""), BUILD_MEMORY));
    if let Some(common) = common {
        common.show_to(&mut command);
    }
    let scratch = launcher.scratch(&command, &limits)?;
    write_files(recipe, &scratch.path().join(PROGRAM))?;
    // One stream keeps the messages in order.
    fs::write(scratch.path().join("build.sh"), format!("exec 2>&1\n{script}\n"))
        .and_then(|()| common.map_or(Ok(()), |common| common.prepare(scratch.path())))
        .cannot("prepare a build")?;
    let (said, outcome) = launcher.capture(Job { building: true, ..Job::new(&command, limits) })?;

    let said = show(&said);
    let ours =
        |what: &str| Error::new(format!("the {} build {what}\n{said}", language.name).trim_end());
    let stopped = |how: String, is_doubtful: bool| Complaint {
        message: format!("the compiler was stopped {how}\n{said}"),
        doubt: is_doubtful.then_some(Doubt::CompilerStopped(how)),
        exit_code: None,
    };
    let complaint = match outcome.ending {
        Ending::Exited(0) => return Ok(Ok(Product { scratch, said })),
        Ending::Exited(126 | 127) => {
            return Err(ours("could not start a program that it needs").advise(
                "`grader doctor` tries each toolchain; [sandbox] read shows it more paths",
            ));
        }
        Ending::Cancelled => return Err(ours("was cancelled")),
        Ending::Signalled(number) if signal::is_from_outside(number) => {
            return Err(ours("was stopped from outside"));
        }
        Ending::Exited(code) => {
            let message = if said.is_empty() {
                format!("the build exited with {code}\n")
            } else {
                said.clone()
            };
            Complaint { message, doubt: None, exit_code: Some(code) }
        }
        Ending::Signalled(signal) => stopped(format!("by signal {signal}"), true),
        // A flood of messages is the source's doing on any machine.
        Ending::Exceeded(limit) => stopped(describe(limit, &limits), limit != Limit::Output),
    };
    Ok(Err(Complaint { doubt: outcome.doubt.or(complaint.doubt), ..complaint }))
}

/// Writes the program's files into `folder`. All may be run, since any may be a script.
pub fn write_files(recipe: &Recipe, folder: &Path) -> Result<()> {
    for file in &recipe.plan.files {
        write_executable(&folder.join(&file.name), &file.bytes).cannot_at("copy", &file.shown)?;
    }
    Ok(())
}

fn describe(limit: Limit, limits: &Limits) -> String {
    match limit {
        Limit::Cpu => format!("at its time limit of {}", show_limit(limits.cpu)),
        Limit::Wall => format!("at its wall time limit of {}", show_limit(limits.wall)),
        Limit::Memory => format!("at its memory limit of {}", limits.memory),
        Limit::Output => format!("at its limit of {} of messages", limits.output),
        Limit::Files => format!("at its limit of {} of files", limits.files),
        Limit::Tasks => "at its limit on processes".into(),
    }
}

fn show(said: &Ends) -> String {
    let gap = match said.skipped {
        0 => String::new(),
        bytes => format!("\n[{} left out]\n", Bytes(bytes)),
    };
    String::from_utf8_lossy(&[&said.head, gap.as_bytes(), &said.tail].concat()).into_owned()
}
