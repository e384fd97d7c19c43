//! The configs of other judges, which are not read. Their cases alone would be judged wrongly.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::walk::FileListing;
use crate::base::text::to_unicode;
use crate::platform::os_str;
use crate::problem::case::Case;

/// How much of a config is searched for its keys.
const MAX_SEARCHED: u64 = 1 << 20;

/// A judge, a file or folder of its format, and what must go with that: a key of the file, or a
/// folder beside it, which ends in `/`. A common file name is never enough.
const FORMATS: [(&str, &str, &[&str]); 22] = [
    ("DMOJ", "init.yml", &["test_cases"]),
    ("DMOJ", "init.yml", &["archive"]),
    ("DMOJ", "init.yml", &["checker"]),
    ("UOJ", "problem.conf", &["n_tests"]),
    ("UOJ", "problem.conf", &["use_builtin_judger"]),
    ("sinol", "config.yml", &["sinol_task_id"]),
    ("sinol", "config.yml", &["prog/", "in/"]),
    ("sinol", "config.yml", &["time_limit", "in/", "out/"]),
    ("Hydro", "config.yaml", &["checker_type"]),
    ("Hydro", "config.yaml", &["subtasks"]),
    ("Hydro", "config.yaml", &["time", "memory"]),
    ("Hydro", "config.yaml", &["interactor"]),
    ("Hydro", "config.yml", &["checker_type"]),
    ("SYZOJ", "data.yml", &["subtasks", "inputFile"]),
    ("TPS", "problem.json", &["time_limit", "memory_limit"]),
    ("Terry", "task.yaml", &["managers/"]),
    ("Library Checker", "info.toml", &["timelimit"]),
    ("task-maker", "task.yaml.orig", &[]),
    ("Kattis", "output_validators", &["data/"]),
    ("Kattis", "output_validator", &["data/"]),
    ("Kattis", "input_validators", &["data/"]),
    ("Kattis", "input_format_validators", &["data/"]),
];

#[derive(Debug, Clone)]
pub struct ForeignConfig {
    pub judge: &'static str,
    pub path: PathBuf,
}

/// Looks in `root`, and in the folders below it that hold cases.
pub(super) fn find(root: &Path, listing: &FileListing, cases: &[Case]) -> Option<ForeignConfig> {
    let mut folders = BTreeSet::from([root.to_owned()]);
    for path in listing.files.iter().chain(&listing.folders) {
        let Some(slash) = memchr::memrchr(b'/', path) else { continue };
        if FORMATS.iter().any(|(_, name, _)| path[slash + 1..] == *name.as_bytes()) {
            folders.insert(root.join(os_str(&path[..slash])));
        }
    }
    folders.iter().find_map(|folder| {
        let holds_cases = || cases.iter().any(|case| case.input.starts_with(folder));
        config_in(folder).filter(|_| folder == root || holds_cases())
    })
}

fn config_in(folder: &Path) -> Option<ForeignConfig> {
    FORMATS.into_iter().find_map(|(judge, name, marks)| {
        let path = folder.join(name);
        let has = |mark: &&str| match mark.strip_suffix('/') {
            Some(beside) => folder.join(beside).is_dir(),
            None => has_key(&path, mark),
        };
        (path.exists() && marks.iter().all(has)).then_some(ForeignConfig { judge, path })
    })
}

/// Whether the key starts a line, as one at the top level does, or stands in quotes as in JSON.
fn has_key(path: &Path, key: &str) -> bool {
    let mut bytes = Vec::new();
    if !path.is_file()
        || File::open(path)
            .and_then(|file| file.take(MAX_SEARCHED).read_to_end(&mut bytes))
            .is_err()
    {
        return false;
    }
    let text = to_unicode(&bytes, None);
    let mut values = text.lines().filter_map(|line| line.strip_prefix(key));
    values.any(|value| value.starts_with([' ', '\t', ':', '=']))
        || text.contains(&format!("\"{key}\":"))
}
