//! Running one build command, in the sandbox and under limits.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::recipe::Recipe;
use crate::error::{Context, Error, Result};
use crate::process::{Command, Ending, Ends, Job, Launcher, Limit, Limits, Scratch};
use crate::units::{Bytes, show_limit};

const BUILD_MEMORY: Bytes = Bytes::gib(2);

/// The size of a compiler's messages.
const BUILD_OUTPUT: Bytes = Bytes::mib(16);

/// The size of all that a compiler writes.
const BUILD_FILES: Bytes = Bytes::mib(512);

/// The part of the scratch folder that holds the program, apart from the compiler's own litter.
pub const PROGRAM: &str = "program";

/// Works in that folder, and keeps the two streams of messages in order.
const ENTER: &str = r#"cd program && exec "$@" 2>&1"#;

/// The scratch folder of a build that worked, or the compiler's complaint.
pub type Compiled = std::result::Result<Scratch, String>;

/// The build command, in the form that [`compile`] takes. Arguments may be added to its end.
pub fn command(recipe: &Recipe) -> Command {
    let mut command = recipe.command(&recipe.plan.language.build, Path::new(""), BUILD_MEMORY);
    command.argv.splice(..0, ["/bin/sh", "-c", ENTER, "sh"].map(<_>::into));
    // A `build` of the user's own may be one that would not understand the option.
    if recipe.plan.language.build.iter().any(|word| word == "-idirafter") {
        for folder in recipe.plan.header_folders() {
            command.argv.extend(["-idirafter".into(), format!("./{folder}").into()]);
        }
    }
    command
}

/// `prepare` may add to the scratch folder first.
pub fn compile(
    launcher: &mut Launcher,
    recipe: &Recipe,
    command: &Command,
    prepare: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<Compiled> {
    let language = &recipe.plan.language;
    let limits = Limits {
        files: BUILD_FILES,
        ..Limits::new(language.build_time, BUILD_MEMORY, BUILD_OUTPUT)
    };
    let scratch = launcher.scratch(command, &limits)?;
    write_files(recipe, &scratch.path().join(PROGRAM))?;
    prepare(scratch.path()).cannot("prepare a build")?;
    let (mut said, outcome) =
        launcher.capture(Job { building: true, ..Job::new(command, limits) })?;
    said.push(&outcome.stderr.head);
    let said = show(&said);
    let ours =
        |what: &str| Error::new(format!("the {} build {what}\n{said}", language.name).trim_end());
    match outcome.ending {
        Ending::Exited(0) => Ok(Ok(scratch)),
        Ending::Exited(126 | 127) => Err(ours("could not start a program that it needs")
            .advise("`grader doctor` tries each toolchain; [sandbox] read shows it more paths")),
        Ending::Exited(_) if disk_is_full(&said, scratch.path()) => {
            Err(ours("ran out of disk space").advise("free some, or set TMPDIR to another folder"))
        }
        Ending::Cancelled | Ending::Signalled(libc::SIGKILL | libc::SIGTERM | libc::SIGINT) => {
            Err(ours("was stopped from outside"))
        }
        Ending::Exceeded(Limit::Wall) if outcome.disturbed => Err(ours("was held up; try again")),
        Ending::Exited(code) if said.is_empty() => {
            Ok(Err(format!("the build exited with {code}\n")))
        }
        Ending::Exited(_) => Ok(Err(said)),
        Ending::Signalled(signal) => {
            Ok(Err(format!("the compiler crashed (signal {signal})\n{said}")))
        }
        Ending::Exceeded(limit) => {
            Ok(Err(format!("the compiler was stopped at {}\n{said}", describe(limit, &limits))))
        }
    }
}

/// Writes the program's files into `folder`. All may be run, since any may be a script.
pub fn write_files(recipe: &Recipe, folder: &Path) -> Result<()> {
    recipe.plan.files.iter().try_for_each(|file| {
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::options().write(true).create_new(true).mode(0o755).open(&path))
            .and_then(|mut copy| copy.write_all(&file.bytes))
            .cannot_at("copy", &file.shown)
    })
}

/// A scratch folder that is a file system of its own is only ever filled by the build itself.
fn disk_is_full(said: &str, scratch: &Path) -> bool {
    let shared = |disk: rustix::fs::StatVfs| disk.f_bavail * disk.f_frsize < BUILD_FILES.0 / 2;
    said.contains("Disk quota exceeded")
        || said.to_lowercase().contains("no space left")
            && rustix::fs::statvfs(scratch).is_ok_and(shared)
}

fn describe(limit: Limit, limits: &Limits) -> String {
    match limit {
        Limit::Cpu => format!("its time limit of {}", show_limit(limits.cpu)),
        Limit::Wall => format!("its wall time limit of {}", show_limit(limits.wall)),
        Limit::Memory => format!("its memory limit of {}", limits.memory),
        Limit::Output => format!("its limit of {} of messages", limits.output),
        Limit::Files => format!("its limit of {} of files", limits.files),
        Limit::Tasks => "its limit on processes".into(),
    }
}

fn show(said: &Ends) -> String {
    let gap = match said.skipped {
        0 => String::new(),
        bytes => format!("\n[{} left out]\n", Bytes(bytes)),
    };
    String::from_utf8_lossy(&[&said.head, gap.as_bytes(), &said.tail].concat()).into_owned()
}
