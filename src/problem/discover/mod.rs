//! Finding the cases in a plain folder, whatever its layout.
//!
//! Each layout in turn pairs the files that the ones before it left, so layouts may be mixed. A
//! file left at the end is half a case if its name leaves no doubt, or if files like it in its
//! folder were paired; anything else is unrelated. No file is opened, except to compare rival
//! answers, to read arguments, exit codes and inline cases, and to tell another judge's config.
//! A `[layout]` takes the place of the layouts.

mod advice;
mod declared;
mod foreign;
mod inline;
mod layout;
mod sidecar;
mod walk;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::slice::ParallelSliceMut;

pub(super) use self::advice::Contents;
pub(super) use self::declared::{DeclaredLayout, Pattern, SidecarKind};
pub(super) use self::foreign::ForeignConfig;
use self::layout::{CaseLayout, CaseSide, LAYOUTS, Parts, is_among};
use self::sidecar::Sidecars;
pub(super) use self::walk::list;
use super::case::{Case, IssueKind, LayoutIssue};
use super::case_settings::CaseSettings;
use crate::base::text::{self, ByteString};
use crate::platform::os_str;

/// Below this many items, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 20_000;

/// The files that make their folder a problem of its own.
const MARKS_OF_A_PROBLEM: [&str; 5] =
    ["grader.toml", "problem.yaml", "domjudge-problem.ini", "problem.xml", "task.yaml"];

#[derive(Default)]
pub(super) struct Discovered {
    pub cases: Vec<Case>,
    pub issues: Vec<LayoutIssue>,
    /// The canonical folders that links lead into.
    pub linked: BTreeSet<PathBuf>,
    /// The outermost subfolders that hold a config or a package's manifest.
    pub nested: Vec<PathBuf>,
    /// Another judge's, which says how these cases are meant to be judged.
    pub foreign_config: Option<ForeignConfig>,
}

/// What the layouts make of some files.
#[derive(Default)]
struct Pairing {
    cases: Vec<Case>,
    issues: Vec<LayoutIssue>,
    /// The answers that have no input, by the name that their case would have.
    lone_answers: HashMap<Vec<u8>, PathBuf>,
}

/// Finds the cases below `root`, in natural order. `skip` holds relative paths not to enter.
pub(super) fn discover(root: &Path, skip: &[PathBuf], layout: &DeclaredLayout) -> Discovered {
    let skip: HashSet<&OsStr> = skip.iter().map(|path| path.as_os_str()).collect();
    let listing = list(root, |path| skip.contains(path.as_os_str()));
    let find = |plain_folders: &HashSet<&[u8]>| {
        let mut sidecars = Sidecars::find(layout, &listing, plain_folders);
        let mut files = sidecars.other_files(layout, &listing);
        let outfiles = Vec::from_iter(files.extract_if(.., |path| layout.is_outfile(path)));
        let mut found = if layout.finds_cases() {
            layout.pair(root, &files)
        } else {
            pair_by_built_in_layouts(root, &files)
        };
        sidecars.attach(root, layout, &mut found);
        layout.attach_outfiles(root, &outfiles, &mut found);
        (found, nested(root, &files), sidecars.unused_folders())
    };
    let (mut found, mut nested, unused_folders) = find(&HashSet::new());
    if !unused_folders.is_empty() {
        // Those that turn out to hold no cases are still reported.
        let again = find(&unused_folders);
        if again.0.cases.len() > found.cases.len() || again.1.len() > nested.len() {
            (found, nested, _) = again;
        }
    }
    let Pairing { mut cases, mut issues, .. } = found;
    cases.iter_mut().for_each(|case| layout.place_missing_sidecars(root, case));
    issues.extend_from_slice(&listing.issues);
    let broken: HashSet<_> = listing.issues.iter().map(|issue| &issue.name).collect();
    // A broken link has been named already, so its partner needs no second entry.
    issues.retain(|issue| !(issue.is_half_a_case() && broken.contains(&issue.name)));
    sort_naturally(&mut cases);
    if cases.windows(2).any(|pair| pair[0].name == pair[1].name) {
        rename_clashes(root, &mut cases, &mut issues);
    }
    if layout.inline.is_used() {
        cases = inline::expand(&layout.inline, cases, &mut issues);
        sort_naturally(&mut cases);
    }
    issues.sort_by_cached_key(|issue| natural_key(issue.path.as_os_str().as_encoded_bytes()));
    let foreign_config = foreign::find(root, &listing, &cases);
    Discovered { cases, issues, nested, foreign_config, linked: listing.linked }
}

fn pair_by_built_in_layouts(root: &Path, files: &[&[u8]]) -> Pairing {
    let mut finder = Finder {
        root,
        settings: &Arc::default(),
        examples: HashMap::new(),
        shapes: HashSet::new(),
        cases: Vec::with_capacity(files.len() / 2),
        issues: Vec::new(),
    };
    let mut left = finder.pair(LAYOUTS[0], files);
    for layout in &LAYOUTS[1..] {
        left = finder.pair(*layout, &left);
    }
    left.iter().for_each(|path| finder.add_if_lone(path));
    // Where nothing else is a case, `1.txt` can only be an input that awaits its answer.
    if finder.cases.is_empty() && finder.issues.is_empty() {
        for path in left.iter().filter(|path| Parts::new(path).is_numbered_data()) {
            finder.add_lone_input(CaseLayout::Bare, path, None);
        }
    }
    let answers = left.iter().map(|path| (Parts::new(path), path));
    let answers = answers.filter(|(file, _)| file.extension_role() == Some(CaseSide::Answer));
    let by_name =
        |(file, path): (Parts, &&[u8])| (file.without_extension().into(), below(root, path));
    Pairing {
        cases: finder.cases,
        issues: finder.issues,
        lone_answers: answers.map(by_name).collect(),
    }
}

fn below(root: &Path, relative: &[u8]) -> PathBuf {
    // `join` would allocate twice, and leave each of a million paths with room to spare.
    let mut path = PathBuf::with_capacity(root.as_os_str().len() + 1 + relative.len());
    path.push(root);
    path.push(os_str(relative));
    path
}

fn nested(root: &Path, files: &[&[u8]]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for file in files {
        let Some(slash) = memchr::memrchr(b'/', file) else { continue };
        if MARKS_OF_A_PROBLEM.iter().any(|mark| file[slash + 1..] == *mark.as_bytes()) {
            folders.push(root.join(os_str(&file[..slash])));
        }
    }
    folders.sort();
    folders.dedup_by(|folder, kept| folder.starts_with(kept));
    folders
}

/// Whether a folder's name says that it holds inputs, answers or samples.
pub(super) fn is_telling(folder: &OsStr) -> bool {
    layout::role_of(folder.as_encoded_bytes()).is_some() || is_sample(folder.as_encoded_bytes())
}

/// Whether the case is named as a sample. A wrong yes shows a hidden case to students, so a file or
/// folder must be named for nothing else: `00-sample-1`, but not `counter-example`.
pub(super) fn is_sample(name: &[u8]) -> bool {
    let names_sample = |part: &[u8]| {
        let mut words =
            part.split(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        let is_filler = |word: &[u8]| {
            word.len() == 1
                || layout::role_of(word).is_some()
                || is_among(word, &["test", "tests", "case", "cases", "data"])
        };
        words
            .next()
            .is_some_and(|word| is_among(word, &["sample", "samples", "example", "examples"]))
            && words.all(is_filler)
    };
    let parts = || name.split(|&byte| byte == b'/');
    (parts().any(names_sample) || name.windows(7).any(|window| window == b".dummy."))
        && !parts().any(|part| is_among(part, &["secret", "hidden", "private"]))
}

/// Files that a layout reads in one way, in one folder, with one extension.
type SiblingKey<'a> = (CaseLayout, &'a [u8], &'a [u8]);

struct Finder<'a> {
    root: &'a Path,
    settings: &'a Arc<CaseSettings>,
    /// For each kind of file that was paired, the answer of one such pair.
    examples: HashMap<SiblingKey<'a>, &'a [u8]>,
    /// The shapes of paired files, since a folder for each case has no pair beside a lone file.
    shapes: HashSet<(CaseLayout, Vec<u8>)>,
    cases: Vec<Case>,
    issues: Vec<LayoutIssue>,
}

impl<'a> Finder<'a> {
    /// Makes the cases that `layout` sees in `files`, and returns the files left.
    fn pair(&mut self, layout: CaseLayout, files: &[&'a [u8]]) -> Vec<&'a [u8]> {
        let mut left = Vec::new();
        // Key, whether it is an answer, and path: sorted, a key's inputs come before its answers.
        let mut read = Vec::with_capacity(files.len());
        for &path in files {
            match layout.read(&Parts::new(path)) {
                Some((role, key)) => read.push((key, role == CaseSide::Answer, path)),
                None => left.push(path),
            }
        }
        if read.len() < PARALLEL_FROM || crate::base::threads::start().is_err() {
            read.sort_unstable()
        } else {
            read.par_sort_unstable()
        }
        let mut last = None;
        for rivals in read.chunk_by(|a, b| a.0 == b.0) {
            let (inputs, answers) = rivals.split_at(rivals.partition_point(|file| !file.1));
            if inputs.is_empty() || answers.is_empty() || !is_pair(layout, inputs[0].2) {
                left.extend(rivals.iter().map(|file| file.2));
                continue;
            }
            let answer = answers[0].2;
            for &(_, _, input) in inputs {
                let key = [input, answer]
                    .map(Parts::new)
                    .map(|file| (layout, file.folder, file.extension));
                if last.replace(key) != Some(key) {
                    self.examples.extend(key.map(|key| (key, answer)));
                    self.shapes
                        .extend([input, answer].map(|path| (layout, Parts::new(path).shape())));
                }
                let name = ByteString(Parts::new(input).case_name(layout));
                for &(_, _, other) in &answers[1..] {
                    self.compare_rivals(&name, answer, other);
                }
                self.cases.push(Case::new(
                    name,
                    self.path(input),
                    Ok(self.path(answer)),
                    self.settings,
                ));
            }
        }
        left
    }

    fn compare_rivals(&mut self, name: &ByteString, answer: &[u8], other: &[u8]) {
        let (path, other) = (self.path(answer), self.path(other));
        let kind = match same_text(&path, &other) {
            Ok(true) => return,
            Ok(false) => IssueKind::AmbiguousAnswers { other },
            Err(cause) => IssueKind::Unreadable { cause: cause.to_string() },
        };
        self.issues.push(LayoutIssue { path, name: name.clone(), kind });
    }

    fn add_if_lone(&mut self, path: &'a [u8]) {
        let file = Parts::new(path);
        let example = |layout| self.examples.get(&(layout, file.folder, file.extension)).copied();
        let readings =
            LAYOUTS.into_iter().filter_map(|layout| Some((layout, layout.read(&file)?.0)));
        let reading = (readings.clone().find(|&(layout, _)| example(layout).is_some()))
            .or_else(|| readings.clone().find(|&(layout, role)| layout.is_sure_of(&file, role)))
            .or_else(|| {
                readings.clone().find(|&(layout, _)| self.shapes.contains(&(layout, file.shape())))
            });
        let Some((layout, role)) = reading else { return };
        if file.is_unrelated() || (role == CaseSide::Answer && is_compiled(&self.path(path))) {
            return;
        }
        if role == CaseSide::Answer {
            let (name, kind) = (ByteString(file.case_name(layout)), IssueKind::LoneAnswer);
            self.issues.push(LayoutIssue { path: self.path(path), name, kind });
        } else {
            self.add_lone_input(layout, path, example(layout));
        }
    }

    /// `example` is the answer of a pair like it.
    fn add_lone_input(&mut self, layout: CaseLayout, path: &[u8], example: Option<&[u8]>) {
        let file = Parts::new(path);
        let place = self.path(&layout.answer_for(&file, example.map(Parts::new)));
        let name = ByteString(file.case_name(layout));
        let case = Case::new(name, self.path(path), Err(place), self.settings);
        self.issues.extend(case.lone_input());
        self.cases.push(case);
    }

    fn path(&self, relative: &[u8]) -> PathBuf {
        below(self.root, relative)
    }
}

/// Neither a README in both `in/` and `out/` is a case, nor a module in both `src/input/` and
/// `src/output/`.
fn is_pair(layout: CaseLayout, input: &[u8]) -> bool {
    let is_other =
        |file: Parts| file.is_prose() || (input.starts_with(b"src/") && !file.is_plain_data());
    !matches!(layout, CaseLayout::Folder | CaseLayout::FolderAndStem)
        || !is_other(Parts::new(input))
}

/// A compiler's `a.out`, or another program named like it.
fn is_compiled(path: &Path) -> bool {
    let mut magic = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe")
}

/// Whether two files hold the same text, however each was saved.
fn same_text(a: &Path, b: &Path) -> io::Result<bool> {
    let open = |path| {
        let saved = text::inspect(File::open(path)?)?;
        io::Result::Ok(BufReader::new(text::clean(File::open(path)?, saved)).bytes())
    };
    let (mut a, mut b) = (open(a)?, open(b)?);
    loop {
        match (a.next().transpose()?, b.next().transpose()?) {
            (None, None) => return Ok(true),
            (a, b) if a != b => return Ok(false),
            _ => {}
        }
    }
}

/// Gives cases that share a name the whole path of their own file, which no other case has.
fn rename_clashes(root: &Path, cases: &mut [Case], issues: &mut [LayoutIssue]) {
    let mut renamed = HashMap::new();
    while cases.windows(2).any(|pair| pair[0].name == pair[1].name) {
        let clashes = cases.chunk_by_mut(|a, b| a.name == b.name).filter(|same| same.len() > 1);
        for case in clashes.flatten() {
            let path = case.settings.case_file.as_ref().unwrap_or(&case.input);
            let path = path.strip_prefix(root).unwrap_or(path);
            case.name = path.as_os_str().into();
            renamed.insert(case.input.clone(), case.name.clone());
            renamed.extend(case.answer.clone().map(|answer| (answer, case.name.clone())));
        }
        sort_naturally(cases);
    }
    for issue in issues {
        if let Some(name) = renamed.get(&issue.path) {
            issue.name = name.clone();
        }
    }
}

fn sort_naturally(cases: &mut [Case]) {
    let key = |case: &Case| natural_key(&case.name);
    if cases.len() < PARALLEL_FROM || crate::base::threads::start().is_err() {
        cases.sort_by_cached_key(key);
    } else {
        cases.par_sort_by_cached_key(key);
    }
}

/// Bytes that sort as people expect of the name: 2 before 10, and a folder's content together.
pub fn natural_key(name: &[u8]) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * name.len() + 8);
    for run in name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        match run[0] {
            b'0'..=b'9' => {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                key.extend([b'0', u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
                key.extend(digits);
            }
            b'/' => key.push(1),
            byte => key.push(byte),
        }
    }
    // The name itself settles `01` against `1`.
    key.push(0);
    key.extend(name);
    key
}

#[cfg(test)]
mod tests;
