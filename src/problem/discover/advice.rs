//! What to tell the user of a folder whose cases were not found. Nothing here decides a case.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::walk::list;
use crate::base::units::count;

/// How many files are looked at, and how many kinds of them are named.
const MAX_FILES: usize = 20_000;
const MAX_KINDS: usize = 6;

const ANSWER_WORDS: [&str; 9] =
    ["result", "expect", "out", "ok", "gold", "ans", "ref", "good", "correct"];
/// What tools make more often than they read.
const PRODUCT_ENDINGS: [&str; 5] = [".html", ".css", ".xml", ".json", ".txt"];
/// For the keys of a table that is shown, the endings that other tools give such files.
const COMPANIONS: [(&str, &[&str]); 3] = [
    ("input", &[".in", ".inp", ".input", ".stdin"]),
    ("status", &[".rc", ".ret", ".exit", ".exitcode", ".status"]),
    ("stderr", &[".err", ".stderr"]),
];

pub struct Contents {
    files: Vec<String>,
    total: usize,
}

impl Contents {
    pub fn of(folder: &Path) -> Self {
        let listing = list(folder, |_| false);
        let paths = listing.files.iter().map(|path| String::from_utf8_lossy(path).into_owned());
        let mut files: Vec<_> = paths.filter(|path| path != "grader.toml").collect();
        files.sort();
        let total = files.len();
        files.truncate(MAX_FILES);
        Self { files, total }
    }

    /// Such as `4 files: 2 like a.txt, 2 like a.html`.
    pub fn summary(&self) -> String {
        let mut kinds: BTreeMap<_, (usize, &str)> = BTreeMap::new();
        for path in &self.files {
            kinds.entry(Path::new(path).extension()).or_insert((0, path)).0 += 1;
        }
        let mut kinds: Vec<_> = kinds.into_values().collect();
        kinds.sort_by_key(|&(number, example)| (Reverse(number), example));
        let name = |&(number, example): &(usize, &str)| match number {
            1 => example.to_owned(),
            _ => format!("{number} like {example}"),
        };
        let mut named: Vec<_> = kinds.iter().take(MAX_KINDS).map(name).collect();
        if kinds.len() > MAX_KINDS {
            named.push("and others".into());
        }
        if named.is_empty() {
            return "no files".into();
        }
        format!("{}: {}", count(self.total, "file"), named.join(", "))
    }

    /// Advice that ends in the `[layout]` table which pairs the most files, if one pairs more than
    /// `paired`.
    pub fn table_that_fits(&self, paired: usize) -> Option<String> {
        let by_name = self.patterns_by_name();
        let mut pairs: BTreeMap<[&str; 2], usize> = BTreeMap::new();
        for patterns in by_name.values().filter(|patterns| patterns.len() <= 8) {
            for (at, first) in patterns.iter().enumerate() {
                for second in patterns.iter().skip(at + 1).filter(|other| may_pair(first, other)) {
                    *pairs.entry([first, second]).or_default() += 1;
                }
            }
        }
        let rank = |(pair, number): &([&str; 2], usize)| {
            let has_sidecar =
                pair.iter().any(|it| COMPANIONS[1..].iter().any(|kind| ends_as(it, kind.1)));
            let likeness = pair.map(answer_rank).into_iter().max();
            (*number, !has_sidecar, likeness, Reverse(pair.concat().len()))
        };
        let (mut pair, number) = pairs.into_iter().max_by_key(rank)?;
        pair.sort_by_key(|pattern| (answer_rank(pattern), pattern.len()));
        let [first, answer] = pair;
        let companions = by_name.values().filter(|patterns| patterns.contains(first)).flatten();
        let mut keys = vec![("input", first), ("answer", answer)];
        for (key, endings) in COMPANIONS {
            let fits =
                |pattern: &&String| ends_as(pattern, endings) && !pair.contains(&&pattern[..]);
            match companions.clone().filter(fits).min_by_key(|pattern| pattern.len()) {
                Some(input) if key == "input" => {
                    _ = keys.splice(..1, [("case", first), (key, input)])
                }
                other => keys.extend(other.map(|pattern| (key, &pattern[..]))),
            }
        }
        let lines = keys.iter().map(|(key, pattern)| format!("\n    {key} = {pattern:?}"));
        let cases = count(number, "case");
        let advice = format!("this table in grader.toml would make {cases} of them:\n    [layout]");
        (number > paired).then(|| advice + &String::from_iter(lines))
    }

    /// Each way to read a file as a name in a pattern.
    fn patterns_by_name(&self) -> BTreeMap<&str, BTreeSet<String>> {
        let mut by_name: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for path in &self.files {
            let file = path.rfind('/').map_or(0, |slash| slash + 1);
            let top = path.find('/').map(|slash| slash + 1);
            let ends = path[file..].match_indices(['.', '_', '-']).map(|(at, _)| file + at);
            // A file with no extension may be the name itself, as `a` is beside `a.expected`.
            let whole = (!path[file..].contains('.')).then_some(path.len());
            for end in ends.chain(whole).filter(|&end| end > file) {
                for start in [0].into_iter().chain(top) {
                    let pattern = format!("{}{{name}}{}", &path[..start], &path[end..]);
                    by_name.entry(&path[start..end]).or_default().insert(pattern);
                }
            }
        }
        by_name
    }
}

fn ends_as(pattern: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| pattern.ends_with(ending))
}

/// One of the two must have the name as its whole stem, or a word for what it is. Only such a word
/// tells `a/1.txt` and `b/1.txt` from two cases that happen to share a name.
fn may_pair(first: &str, second: &str) -> bool {
    let endings = [first, second].map(|pattern| pattern.rsplit("{name}").next());
    let is_enough = |pattern: &&str| {
        pattern.contains("{name}.") && endings[0] != endings[1] || answer_rank(pattern) > 9
    };
    [first, second].iter().any(is_enough)
}

/// How much a pattern looks like that of answers.
fn answer_rank(pattern: &str) -> usize {
    let lower = pattern.to_lowercase();
    let mut words = lower.split(|letter: char| !letter.is_alphabetic());
    if words.any(|word| ANSWER_WORDS.iter().any(|known| word.starts_with(known))) {
        return 10;
    }
    PRODUCT_ENDINGS.iter().rev().position(|end| lower.ends_with(end)).map_or(0, |at| at + 1)
}
