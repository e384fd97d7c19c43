//! Names that follow some system, but none that is known. Read as plain, they would make several
//! students of one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::{ListedName, Unclear, pattern};

/// A date with a time of day, the `user-assignment - Name - date` of Brightspace, or the
/// `address_version_` of Autolab.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^|\D)20\d\d[-_.]?[01]\d[-_.]?[0-3]\d[-_ T]+[0-2]?\d[-_.:h]?[0-5]\d",
        r"|\b20\d\d,? [0-2]?\d[-_.:]?[0-5]\d\b",
        r"|^\d+-\d+ - .+ - ",
        r"|^[^@]+@[^_]+_\d+_."
    ))
});

/// The values of `--id-pattern` that are offered for such names: the first that fits them all.
const STAMPED_PATTERNS: [&str; 5] = [
    r"^(?<id>\d+)-\d+ - (?<name>.+?) - (?<version>.+?)(?: - (?<file>.+))?$",
    r"^(?<id>[^@]+@[^_]+)_(?<version>\d+)_(?<file>.+)$",
    r"^(?<version>20\d\d[-_.: Th\d]+\d)[-_ ]+(?<id>[^_.]+)(?:_(?<file>.+)|\..+)?$",
    r"^(?<id>.+?)[-_ ]+(?<version>20\d\d[-_.: Th\d]+\d)(?:[-_ ]+(?<file>.+)|\..+)?$",
    r"^(?<id>.+?) - (?<version>.+?)(?: - (?<file>.+)|\.\w+)?$",
];

const SEPARATORS: [&str; 4] = [" - ", "_", "-", " "];

pub fn check(entries: &[ListedName]) -> Result<(), Unclear> {
    let stamped: Vec<_> = entries.iter().filter(|entry| STAMP.is_match(&entry.name)).collect();
    if let Some(first) = stamped.first().filter(|_| stamped.len() * 2 >= entries.len()) {
        let fits = |source: &&str| {
            let offered = pattern(source);
            stamped.iter().all(|entry| offered.is_match(&entry.name))
        };
        let pattern = STAMPED_PATTERNS.into_iter().find(fits).map(Into::into);
        return Err(Unclear::Stamped { name: first.name.clone(), pattern });
    }
    // By stem, since `a.py` and `a.pdf` are known to be one student's.
    let files = entries.iter().filter(|entry| !entry.is_folder).map(|entry| &entry.name);
    let files: BTreeMap<_, _> =
        files.map(|name| (name.rsplit_once('.').map_or(&**name, |(stem, _)| stem), name)).collect();
    let all = files.len() + entries.iter().filter(|entry| entry.is_folder).count();
    for separator in SEPARATORS {
        let at_first =
            files.iter().filter_map(|(stem, name)| Some((stem.split_once(separator)?, *name)));
        let at_last =
            files.iter().filter_map(|(stem, name)| Some((stem.rsplit_once(separator)?, *name)));
        for (cells, first) in [(at_first.collect(), ".+?"), (at_last.collect(), ".+")] {
            let pattern = match in_table(cells, all) {
                Some((name, true)) => (name, format!("^(?<id>{first}){separator}(?<file>.+)$")),
                Some((name, false)) => {
                    (name, format!(r"^(?<file>{first}){separator}(?<id>.+)\.\w+$"))
                }
                None => continue,
            };
            return Err(Unclear::Paired { name: pattern.0.clone(), pattern: pattern.1 });
        }
    }
    Ok(())
}

/// One of the names, if half of `all` are cells of a well filled table, as `s1_main`, `s1_util`,
/// `s2_main` and `s2_util` are. People's first and last names fill theirs thinly. Also says whether
/// the first part is likelier the student's, as a class has more students than each has files.
fn in_table<'a>(
    mut cells: Vec<((&str, &str), &'a String)>,
    all: usize,
) -> Option<(&'a String, bool)> {
    let (mut in_row, mut in_column) = (BTreeMap::new(), BTreeMap::new());
    for &((row, column), _) in &cells {
        *in_row.entry(row).or_insert(0) += 1;
        *in_column.entry(column).or_insert(0) += 1;
    }
    cells.retain(|((row, column), _)| in_row[row] > 1 && in_column[column] > 1);
    let rows = BTreeSet::from_iter(cells.iter().map(|((row, _), _)| row)).len();
    let columns = BTreeSet::from_iter(cells.iter().map(|((_, column), _)| column)).len();
    let is_filled = rows > 1 && columns > 1 && cells.len() * 4 > rows * columns * 3;
    (is_filled && cells.len() * 2 >= all).then(|| (cells[0].1, rows >= columns))
}
