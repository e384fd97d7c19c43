//! `grader run --watch`: running again when a file is saved.
//!
//! Files are polled. Change notifications do not cross the mounts that many users edit through:
//! Windows drives in WSL, Docker volumes and NFS.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::{Args, load, once};
use crate::base::junk::{is_generated_folder, is_junk_or_backup};
use crate::cli::Exit;
use crate::cli::subject::Subject;
use crate::error::Result;
use crate::judge::Setups;
use crate::platform::Stamp;
use crate::problem::{CONFIG_NAME, Case, Problem, ProblemSet};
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
    roots.extend([&args.flags.config, &args.flags.cases].into_iter().flatten().cloned());
    roots.extend(args.paths());
    let mut in_a_row = 0;
    let mut is_first = true;
    let written = args.outputs.paths().into_iter().chain(args.save_output.clone());
    let reports: HashSet<_> = written.flat_map(std::path::absolute).collect();
    loop {
        let mut setups = Setups::default();
        let loaded = load(args, &mut setups);
        let problems = || loaded.iter().flat_map(|chosen| &chosen.problems).map(|one| &one.problem);
        roots.extend(problems().flat_map(|problem| sources(args, problem)));
        // Only the command under test or a build step can write among the sources.
        let may_write = problems().any(|problem| {
            problem.own.build.is_some()
                || setups.has(&problem.own)
                || matches!(args.named.find(problem), Some(Subject::Command { .. }))
        });
        let extensions = loaded.iter().flat_map(ProblemSet::extensions).next().unwrap_or_default();
        let cases = problems().flat_map(|problem| &problem.cases);
        let of_cases = cases.flat_map(Case::files).flatten().map(|(_, path)| path);
        let known: HashSet<_> =
            of_cases.chain(roots.clone()).flat_map(std::path::absolute).collect();
        let before = snapshot(&roots, &reports);
        let mut console = Console::new(true);
        if !is_first {
            // This also shows a log of stderr to be output.
            console.print("\n");
        }
        let run = loaded.and_then(|loaded| once(args, loaded, &mut failed));
        if let Err(error) = run.and(setups.finish())
            && stop::requested().is_none()
        {
            print_error(&error);
        }

        // What changed during the run was saved by the user, or is output: the program's, or the
        // grader's own in a log. Only a source file or a case's is likely to be the first, and even
        // that may not go on for ever.
        let mut after = snapshot(&roots, &reports);
        let is_source = |path: &PathBuf| {
            known.contains(path)
                || extensions.iter().any(|extension| path.extension() == Some(extension.as_ref()))
        };
        let changed = before.iter().filter(|&(path, stamp)| after.get(path) != Some(stamp));
        let (saved, output): (Vec<_>, Vec<_>) =
            changed.map(|(path, _)| path.clone()).partition(is_source);
        let again = if may_write {
            in_a_row < MAX_IN_A_ROW && !saved.is_empty()
        } else {
            !saved.is_empty() || after.keys().any(|path| !before.contains_key(path))
        };
        output.iter().for_each(|path| _ = after.remove(path));
        in_a_row = if again { in_a_row + 1 } else { 0 };
        if !again {
            console.print(&format!(
                "\n{}",
                fact(console.look, "watching", "for changes; Ctrl-C stops")
            ));
            wait_for_change(&roots, &reports.iter().cloned().chain(output).collect(), &after);
        }
        if stop::requested().is_some() {
            return Ok(Exit::Passed);
        }
        is_first = false;
    }
}

/// The files and folders that a run depends on.
fn sources(args: &Args, problem: &Problem) -> Vec<PathBuf> {
    let mut paths = problem.sources();
    paths.push(problem.origin.given.clone());
    match args.named.find(problem) {
        Some(Subject::Submission(source)) => paths.push(source.path),
        // Named files count even inside an ignored folder, as in `./target/release/tool`.
        Some(Subject::Command { words, folder }) => {
            paths.extend(words.iter().map(|word| folder.join(word)).filter(|path| path.is_file()));
            paths.push(Path::new(".").join(folder));
        }
        _ => {}
    }
    let steps = problem.own.build.as_ref().or(problem.own.setup.as_ref());
    paths.extend(steps.map(|_| Path::new(".").join(&problem.own.folder)));
    paths
}

fn snapshot(roots: &BTreeSet<PathBuf>, ignored: &HashSet<PathBuf>) -> Snapshot {
    let by_people = |entry: &walkdir::DirEntry| {
        // Maven leaves no mark in its output folder.
        let is_generated = || entry.file_name() == "target" || is_generated_folder(entry.path());
        entry.depth() == 0
            || !(is_junk_or_backup(entry.file_name())
                || entry.file_type().is_dir() && is_generated())
    };
    let roots = roots.iter().flat_map(std::path::absolute);
    let entries = roots
        .flat_map(|root| WalkDir::new(root).follow_links(true).into_iter().filter_entry(by_people))
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    let stamp = |path: PathBuf| (path.clone(), Stamp::of(path));
    files.filter(|path| !path.ancestors().any(|step| ignored.contains(step))).map(stamp).collect()
}

/// Returns once the files have changed and then held still for one poll, or on a stop signal.
fn wait_for_change(roots: &BTreeSet<PathBuf>, ignored: &HashSet<PathBuf>, start: &Snapshot) {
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
        let now = snapshot(roots, ignored);
        // A large tree is looked at less often, so that waiting takes at most a fifth of a CPU.
        rest = POLL.max(looking.elapsed() * 4);
        if now == last && now != *start {
            return;
        }
        last = now;
    }
}
