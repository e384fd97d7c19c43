//! `grader kit`: what students need to run the visible cases themselves.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::Exit;
use super::flags::Flags;
use crate::base::atomic;
use crate::base::units::count;
use crate::error::{Context, Error, Result};
use crate::platform;
use crate::problem::ProblemSet;
use crate::problem::{CONFIG_NAME, Kit, is_within};
use crate::report::terminal::{Console, fact};

const README: &str = "\
This folder holds the visible cases of the assignment. To try your work on them, run this here:

    grader run YOUR-FILE-OR-FOLDER

It shows each case that fails, and why. Your work is also graded on cases that are not here.
";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A new folder, or a new file that ends in .zip
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

/// The content of each file, by its path in the kit, and whether it may be run.
type Files = BTreeMap<PathBuf, (Vec<u8>, bool)>;

pub fn main(args: &Args) -> Result<Exit> {
    let chosen = args.flags.load_all(|_| {})?.all()?;
    refuse_place(&args.out, &chosen)?;
    let (files, visible) = gather(&chosen)?;
    if args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        atomic::create(&args.out, |out| write_zip(&files, out))?;
    } else {
        write_folder(&files, &args.out).cannot_at("write", &args.out)?;
    }

    let mut console = Console::new(false);
    let look = console.look;
    for name in files.keys() {
        console.print(&fact(look, "holds", &name.to_string_lossy()));
    }
    let all: usize = chosen.problems.iter().map(|one| one.problem.cases.len()).sum();
    let left_out =
        format!("{}, the points, and all other files", count(all - visible, "hidden case"));
    console.print(&fact(look, "left out", &left_out));
    console.print(&fact(
        look,
        "wrote",
        &format!("{}, with {}", args.out.display(), count(visible, "visible case")),
    ));
    console.finish()?;
    Ok(Exit::Passed)
}

fn refuse_place(out: &Path, chosen: &ProblemSet) -> Result<()> {
    if out.exists() && !fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()) {
        // Whatever lies there already would reach the students too.
        return Err(Error::new("this is there already")
            .in_file(out)
            .advise("remove it, or give --out a new name"));
    }
    let above = Path::new(".").join(out).with_file_name("");
    if out.extension().is_none()
        && chosen.problems.iter().any(|one| is_within(&above, &one.problem.origin.given))
    {
        let error = Error::new("the kit would lie among the cases, and be taken for more of them");
        return Err(error.in_file(out).advise("put it elsewhere, or make it a .zip"));
    }
    Ok(())
}

/// Also counts the cases.
fn gather(chosen: &ProblemSet) -> Result<(Files, usize)> {
    let (mut files, mut config, mut problems, mut cases) =
        (Files::new(), toml::Table::new(), toml::Table::new(), 0);
    for one in &chosen.problems {
        one.problem.require_regular(false)?;
        let kit = Kit::of(&one.problem, Path::new(one.label.name.as_deref().unwrap_or_default()))?;
        for (name, path) in kit.files {
            let content = (fs::read(&path).cannot_at("read", &path)?, platform::can_execute(&path));
            if files.insert(name.clone(), content).is_some() || name == Path::new(CONFIG_NAME) {
                return Err(Error::new(format!("two files would be the kit's {}", name.display()))
                    .in_file(path));
            }
        }
        cases += kit.cases;
        match &one.label.name {
            Some(name) if kit.cases > 0 => drop(problems.insert(name.clone(), kit.config.into())),
            Some(_) => {}
            None => config = kit.config,
        }
    }
    if cases == 0 {
        return Err(Error::new("no case is visible")
            .advise("name some `sample...`, or put them in a [[group]] with `visible = true`"));
    }
    if !problems.is_empty() {
        config.insert("problems".into(), problems.into());
    }
    files.insert(CONFIG_NAME.into(), (config.to_string().into(), false));
    files.entry("README.txt".into()).or_insert((README.into(), false));
    Ok((files, cases))
}

fn write_zip(files: &Files, out: &mut dyn Write) -> io::Result<()> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, (bytes, may_run)) in files {
        let options =
            SimpleFileOptions::default().unix_permissions(if *may_run { 0o755 } else { 0o644 });
        zip.start_file(name.to_string_lossy(), options)?;
        zip.write_all(bytes)?;
    }
    out.write_all(&zip.finish()?.into_inner())
}

/// The folder appears whole, or not at all.
fn write_folder(files: &Files, out: &Path) -> io::Result<()> {
    let out = std::path::absolute(out)?;
    let above = out.parent().unwrap_or(&out);
    fs::create_dir_all(above)?;
    let draft = tempfile::Builder::new().prefix(".grader-").tempdir_in(above)?;
    for (name, (bytes, may_run)) in files {
        let path = draft.path().join("kit").join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        platform::create_new(&path, *may_run)?.write_all(bytes)?;
    }
    fs::rename(draft.path().join("kit"), out)
}
