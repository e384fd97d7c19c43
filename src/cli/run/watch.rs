//! `grader run --watch`: running again when a file is saved.
//!
//! Files are polled. Change notifications do not cross the mounts that many users edit through:
//! Windows drives in WSL, Docker volumes and NFS.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::{Args, load, once};
use crate::cli::Exit;
use crate::cli::subject::Subject;
use crate::clutter::{is_clutter, is_generated_folder};
use crate::error::Result;
use crate::platform::Stamp;
use crate::problem::{CONFIG_NAME, Problem};
use crate::process::stop;
use crate::report::terminal::{Console, fact, print_error};

const POLL: Duration = Duration::from_millis(100);
/// How often a run that changes files may set off another.
const MAX_IN_A_ROW: u32 = 2;

/// The inode, size and change time of each file.
type Snapshot = BTreeMap<PathBuf, Stamp>;

pub fn main(args: &Args) -> Result<Exit> {
    let mut failed = HashSet::new();
    let mut roots = BTreeSet::from([PathBuf::from(CONFIG_NAME)]);
    roots.extend(
        [&args.flags.config, &args.flags.cases, &args.named.program].into_iter().flatten().cloned(),
    );
    let mut in_a_row = 0;
    let reports: Vec<_> = args.outputs.paths().iter().flat_map(std::path::absolute).collect();
    loop {
        let loaded = load(args);
        let problems = || loaded.iter().flat_map(|chosen| &chosen.problems).map(|one| &one.problem);
        roots.extend(problems().flat_map(|problem| sources(args, problem)));
        // Only an own command or a build step can write among the sources.
        let may_write = problems().any(|problem| {
            problem.own.build.is_some()
                || matches!(args.named.find(problem), Some(Subject::Own { .. }))
        });
        let before = snapshot(&roots, &reports);
        if let Err(error) = loaded.and_then(|loaded| once(args, loaded, &mut failed))
            && stop::requested().is_none()
        {
            print_error(&error);
        }

        // What changed during the run was saved by the user or written by the program. Another run
        // is right for the first, and shows up the second by going on for too long.
        let after = snapshot(&roots, &reports);
        let again = before != after && (!may_write || in_a_row < MAX_IN_A_ROW);
        in_a_row = if again { in_a_row + 1 } else { 0 };
        let mut console = Console::new(true);
        if !again {
            console.print(&format!(
                "\n{}",
                fact(console.look, "watching", "for changes; Ctrl-C stops")
            ));
            wait_for_change(&roots, &reports, &after);
        }
        if stop::requested().is_some() {
            return Ok(Exit::Passed);
        }
        console.print("\n");
    }
}

/// The files and folders that a run depends on.
fn sources(args: &Args, problem: &Problem) -> Vec<PathBuf> {
    let roles = &problem.roles;
    let tools = roles
        .checkers
        .iter()
        .chain(roles.task.interactor())
        .map(|role| &role.source)
        .chain(roles.answers.reference());
    let mut paths: Vec<_> =
        tools.map(|source| problem.shown(&source.path)).chain(problem.config.clone()).collect();
    paths.push(problem.given.clone());
    match args.named.find(problem) {
        Some(Subject::Submission(source)) => paths.push(source.path),
        // Named files count even inside an ignored folder, as in `./target/release/tool`.
        Some(Subject::Own { words, folder }) => {
            paths.extend(words.iter().map(|word| folder.join(word)).filter(|path| path.is_file()));
            paths.push(Path::new(".").join(folder));
        }
        _ => {}
    }
    paths.extend(problem.own.build.as_ref().map(|_| Path::new(".").join(&problem.own.folder)));
    paths
}

fn snapshot(roots: &BTreeSet<PathBuf>, reports: &[PathBuf]) -> Snapshot {
    let by_people = |entry: &walkdir::DirEntry| {
        // Maven leaves no mark in its output folder.
        let is_generated = || entry.file_name() == "target" || is_generated_folder(entry.path());
        entry.depth() == 0
            || !(is_clutter(entry.file_name()) || entry.file_type().is_dir() && is_generated())
    };
    let roots = roots.iter().flat_map(std::path::absolute);
    let entries = roots
        .flat_map(|root| WalkDir::new(root).follow_links(true).into_iter().filter_entry(by_people))
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    let stamp = |path: PathBuf| (path.clone(), Stamp::of(path));
    files.filter(|path| !reports.contains(path)).map(stamp).collect()
}

/// Returns once the files have changed and then held still for one poll, or on a stop signal.
fn wait_for_change(roots: &BTreeSet<PathBuf>, reports: &[PathBuf], start: &Snapshot) {
    let (mut last, mut rest) = (start.clone(), POLL);
    loop {
        let resting = Instant::now();
        while resting.elapsed() < rest {
            if stop::requested().is_some() {
                return;
            }
            std::thread::sleep(POLL / 2);
        }
        let looking = Instant::now();
        let now = snapshot(roots, reports);
        // A large tree is looked at less often, so that waiting takes at most a fifth of a CPU.
        rest = POLL.max(looking.elapsed() * 4);
        if now == last && now != *start {
            return;
        }
        last = now;
    }
}
