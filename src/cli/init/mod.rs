//! `grader init`: a `grader.toml` and a draft of the format for the cases that are there or, in an
//! empty folder, a Snake project or a new problem's skeleton.

mod draft;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Exit;
use crate::base::atomic;
use crate::base::junk::is_junk;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::problem::{self, CONFIG_NAME, LoadRequest, Loaded, Problem};
use crate::report::terminal::{Console, fact};

/// The shipped `grader.toml` and cases, by path.
const SHIPPED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// The config comes first, as in [`SHIPPED`].
const SKELETON: &[(&str, &[u8])] = &[
    (CONFIG_NAME, include_bytes!("skeleton/grader.toml")),
    ("input.fmt", include_bytes!("skeleton/input.fmt")),
    ("solutions/accepted/sum.py", include_bytes!("skeleton/sum.py")),
    ("solutions/wrong_answer/overflow.py", include_bytes!("skeleton/overflow.py")),
    ("cases/sample/1.in", b"3\n1 2 3\n"),
    ("cases/sample/1.out", b"6\n"),
    ("cases/small/1.in", b"2\n-7 7\n"),
    ("cases/small/1.out", b"0\n"),
    ("cases/large/1.in", b"3\n1000000000 1000000000 1000000000\n"),
    ("cases/large/1.out", b"3000000000\n"),
];

const HEADING: &str =
    "# Settings for grader. Flags override them, and paths are relative to this file.\n";
const PROGRAM: &str = r#"
# What `grader run` runs when you name nothing. Set one of these:
# program = "solution.cpp"            # built, and run in the sandbox
# command = ["./tool", "--flag"]      # run as your shell would
"#;
const JUDGING: &str = r#"
[limits]
time = "5s"        # CPU time for each case
memory = "1GiB"

[compare]
mode = "lines"     # lines | tokens | exact | json | contains
# tolerance = 1e-6

# Cases count equally, out of 100. To weigh them, put each in a group:
# [[group]]
# name = "all"
# cases = ["*"]
# points = 100
"#;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// In an empty folder, start a new problem: a format, groups, solutions and cases to edit
    #[arg(long)]
    skeleton: bool,
}

pub fn main(args: &Args) -> Result<Exit> {
    let (folder, config) = (&args.folder, args.folder.join(CONFIG_NAME));
    if config.symlink_metadata().is_ok() {
        return Err(Error::new("it is already there, and init overwrites nothing")
            .in_file(config)
            .advise("edit it, or remove it first"));
    }
    if folder.is_file() {
        return Err(Error::new("init needs a folder, and this is a file").in_file(folder));
    }
    let mut drafted = None;
    let (what, next) = if args.skeleton {
        if !is_empty(folder) {
            return Err(Error::new("a skeleton needs an empty folder")
                .in_file(folder)
                .advise("name a new folder, or leave out --skeleton to describe the cases here"));
        }
        create_all(folder, SKELETON)?;
        let what = ", input.fmt, solutions/ and cases/, for a problem that asks for a sum";
        (what.into(), "edit them; then `grader gen --missing --out cases` and `grader check`")
    } else if is_empty(folder) {
        create_all(folder, SHIPPED)?;
        (format!(" and {} for Snake", count(SHIPPED.len() / 2, "case")), "grader run")
    } else {
        let loaded = load(folder)?;
        let (text, what, next) = if loaded.set.is_some() {
            let what = format!(", for {}", count(loaded.problems.len(), "problem"));
            (describe_set(folder, &loaded), what, "grader check")
        } else {
            let problem = narrowed(folder, loaded.one()?.1)?;
            let cases = count(problem.cases.len(), "case");
            let what = format!(", for the {cases} in {}", problem.origin.given.display());
            drafted = Some(draft::write(folder, &problem)?);
            (describe(folder, &problem), what, "grader run PROGRAM")
        };
        atomic::create(&config, |out| out.write_all([HEADING, &text].concat().as_bytes()))?;
        (what, next)
    };
    let mut console = Console::new(false);
    let wrote = format!("{}{what}", config.strip_prefix(".").unwrap_or(&config).display());
    console.print(&fact(console.look, "wrote", &wrote));
    if let Some(drafted) = drafted {
        console.print(&fact(console.look, "format", &drafted));
    }
    console.print(&fact(console.look, "next", next));
    console.finish().map(|()| Exit::Passed)
}

/// The config goes last, so that it never describes cases that could not be written.
fn create_all(folder: &Path, files: &[(&str, &[u8])]) -> Result<()> {
    for (path, content) in files.iter().rev() {
        atomic::create(&folder.join(path), |out| out.write_all(content))?;
    }
    Ok(())
}

fn is_empty(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.all(|entry| is_junk(&entry.file_name()))
}

/// What is in the folder, whatever a config elsewhere says of it.
fn load(cases: &Path) -> Result<Loaded> {
    let (cases, config) = (Some(cases.into()), Some(crate::platform::NULL_DEVICE.into()));
    problem::load(&LoadRequest { cases, config, ..LoadRequest::default() })
}

/// The problem of the one subfolder that holds all the cases, if there is one.
fn narrowed(folder: &Path, whole: Problem) -> Result<Problem> {
    if whole.cases.is_empty() && whole.package.is_none() {
        let advice = whole.require_cases().err().and_then(|error| error.advice);
        let example = "name a new folder to get an example project";
        return Err(Error::new("no cases found, and the folder is not empty")
            .in_file(folder)
            .advise(advice.map_or(example.into(), |advice| format!("{example}; or {advice}"))));
    }
    let files = whole.cases.iter().flat_map(|case| [&case.input, case.answer_path()]);
    let top =
        |file: &Path| Some(file.strip_prefix(folder).ok()?.parent()?.iter().next()?.to_owned());
    let tops = Vec::from_iter(files.map(top).collect::<BTreeSet<_>>());
    if let ([Some(top)], None) = (&tops[..], whole.package)
        && let inner @ Loaded { set: None, .. } = load(&folder.join(top))?
    {
        return Ok(inner.one()?.1);
    }
    Ok(whole)
}

fn describe(folder: &Path, problem: &Problem) -> String {
    let judging = match problem.package {
        Some(package) => format!("\n# Limits, checker and scoring come from the {package}.\n"),
        None => JUDGING.into(),
    };
    format!(
        "cases = {}\n\n{}{PROGRAM}{judging}",
        relative(&problem.origin.given, folder),
        draft::KEY
    )
}

fn describe_set(folder: &Path, set: &Loaded) -> String {
    let mut text = String::from("# Tables outside [problems] are defaults for each problem.\n");
    for member in &set.problems {
        let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        let name = member.label.name();
        let key = if name.chars().all(is_bare) { name.into() } else { quoted(name) };
        let (cases, file) = (relative(&member.path, folder), quoted(&format!("{name}.*")));
        text += &format!("\n[problems.{key}]\ncases = {cases}\n");
        text += &format!("# points = 100\n# submission.files = [{file}]\n");
    }
    text
}

/// The path from `folder`, as a TOML string.
fn relative(path: &Path, folder: &Path) -> String {
    let inside = path.strip_prefix(folder).ok().and_then(Path::to_str);
    quoted(inside.filter(|inside| !inside.is_empty()).unwrap_or("."))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
