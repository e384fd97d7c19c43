//! `[layout]`: the user's own patterns for the files of a case.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::layout::Parts;
use super::{Pairing, below};
use crate::platform::os_str;
use crate::problem::case::{Case, IssueKind, LayoutIssue, forgive_missing_answers};
use crate::problem::case_settings::{CaseSettings, Outfiles};
use crate::problem::inline::{Field, InlineLayout};

const NAME: &str = "{name}";

/// A path below the cases folder, with a place for a case's name.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Pattern {
    before: String,
    /// `None` if it has no such place.
    after: Option<String>,
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.strip_prefix("./").unwrap_or(text);
        if text.starts_with('/') || text.split('/').any(|step| step == "..") {
            return Err("a pattern stays inside the cases folder; set `cases` to a folder that \
                        holds all of a case's files"
                .into());
        }
        let text = text.trim_end_matches('/');
        let (before, after) = text.split_once(NAME).unzip();
        let (before, after) = (before.unwrap_or(text), after);
        let mut fixed = before.chars().chain(after.unwrap_or_default().chars());
        if let Some(sign) = fixed.find(|sign| "*?{}\\".contains(*sign)) {
            return Err(format!(
                "`{sign}` means nothing here: a pattern is a path with one {NAME} in it, such as \
                 \"tests/{NAME}.txt\""
            ));
        }
        Ok(Self { before: before.into(), after: after.map(Into::into) })
    }
}

impl Pattern {
    pub(super) fn ending_in(suffix: &str) -> Self {
        Self { before: String::new(), after: Some(suffix.into()) }
    }

    pub fn has_name(&self) -> bool {
        self.after.is_some()
    }

    /// An empty pattern says that cases have no such file.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn suffix(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    /// Of two patterns that fit a file, the one with more text of its own has it.
    pub(super) fn weight(&self) -> usize {
        self.before.len() + self.suffix().len()
    }

    /// The name in a path that fits. It is empty if the pattern has no place for one.
    pub(super) fn name_in<'a>(&self, path: &'a [u8]) -> Option<&'a [u8]> {
        let name = path.strip_suffix(self.suffix().as_bytes())?;
        let name = name.strip_prefix(self.before.as_bytes())?;
        (name.is_empty() != self.has_name() && !name.ends_with(b"/")).then_some(name)
    }

    pub(super) fn path_for(&self, name: &[u8]) -> Vec<u8> {
        let name = if self.has_name() { name } else { &[] };
        [self.before.as_bytes(), name, self.suffix().as_bytes()].concat()
    }
}

/// A file or folder beside a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SidecarKind {
    Args,
    Status,
    Stderr,
    Files,
    Outfiles,
}

/// The default finds cases by the built-in layouts, with their sidecars beside them.
#[derive(Debug, Default, Clone)]
pub struct DeclaredLayout {
    /// Any one of them makes a case.
    pub cases: Vec<Pattern>,
    pub input: Option<Pattern>,
    /// Any one of them may match.
    pub answers: Vec<Pattern>,
    pub sidecars: BTreeMap<SidecarKind, Pattern>,
    /// A file that the program must leave, and the one that says what it must hold.
    pub outfiles: Vec<(Pattern, Pattern)>,
    pub inline: Arc<InlineLayout>,
}

impl DeclaredLayout {
    /// Whether it replaces the built-in layouts.
    pub fn finds_cases(&self) -> bool {
        self.own_patterns().next().is_some()
    }

    pub(super) fn own_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.cases.iter().chain(&self.input).chain(&self.answers)
    }

    pub(super) fn answer_for(&self, name: &[u8]) -> Vec<u8> {
        self.answers.first().map_or_else(|| [name, b".out"].concat(), |own| own.path_for(name))
    }

    /// The endings of an input and its answer, if two such files in one folder are a whole case.
    pub fn pair_endings(&self) -> Option<[String; 2]> {
        let input = self.input.as_ref()?;
        if self.inline.is_used() || !(self.cases.is_empty() || self.cases.contains(input)) {
            return None;
        }
        let answer = self.answers.first().cloned().unwrap_or_else(|| Pattern::ending_in(".out"));
        let is_ending =
            |pattern: &Pattern| pattern.before.is_empty() && !pattern.suffix().contains('/');
        (is_ending(input) && is_ending(&answer))
            .then(|| [input, &answer].map(|it| it.suffix().into()))
    }

    /// Tells a case where its stderr belongs, which until then must be empty. One that expects
    /// nothing yet also learns where its exit code does.
    pub(super) fn place_missing_sidecars(&self, root: &Path, case: &mut Case) {
        let place = |kind| {
            let pattern = self.sidecars.get(&kind).filter(|pattern| pattern.has_name())?;
            Some(below(root, &pattern.path_for(&case.name)))
        };
        let is_new = case.answer.is_none() && !case.settings.expects_more();
        let is_new = is_new && !self.inline.gives(Field::Answer);
        let status = if is_new { place(SidecarKind::Status) } else { None };
        let stderr = if case.settings.stderr.is_none() { place(SidecarKind::Stderr) } else { None };
        if status.is_some() || stderr.is_some() {
            let settings = Arc::make_mut(&mut case.settings);
            (settings.missing_status, settings.missing_stderr) = (status, stderr);
        }
    }

    /// Whether the table `outfiles` names this file.
    pub(super) fn is_outfile(&self, path: &[u8]) -> bool {
        self.outfiles.iter().any(|(_, pattern)| {
            let fits_better =
                |own: &Pattern| own.weight() > pattern.weight() && own.name_in(path).is_some();
            pattern.name_in(path).is_some() && !self.own_patterns().any(fits_better)
        })
    }

    /// Gives each case those of `files` that the table `outfiles` names for it.
    pub(super) fn attach_outfiles(&self, root: &Path, files: &[&[u8]], found: &mut Pairing) {
        if files.is_empty() {
            return;
        }
        let mut unused: HashSet<&[u8]> = files.iter().copied().collect();
        for case in &mut found.cases {
            let mut named = Vec::new();
            for (written, expected) in &self.outfiles {
                let expected = expected.path_for(&case.name);
                if unused.remove(&expected[..]) {
                    named.push((
                        os_str(&written.path_for(&case.name)).into(),
                        below(root, &expected),
                    ));
                }
            }
            if !named.is_empty() {
                Arc::make_mut(&mut case.settings).outfiles = Some(Outfiles::Named(named));
            }
        }
        forgive_missing_answers(&found.cases, &mut found.issues, CaseSettings::expects_more);
        for path in unused {
            let name = self.outfiles.iter().find_map(|(_, pattern)| pattern.name_in(path));
            let (name, kind) = (name.unwrap_or(path).into(), IssueKind::NoCase { expected: None });
            found.issues.push(LayoutIssue { path: below(root, path), name, kind });
        }
    }

    pub(super) fn pair(&self, root: &Path, files: &[&[u8]]) -> Pairing {
        let is_inline = self.inline.has_each() || self.inline.gives(Field::Answer);
        let usual_answer =
            (self.answers.is_empty() && !is_inline).then(|| Pattern::ending_in(".out"));
        let mut patterns = vec![self.input.as_ref()];
        patterns.extend(self.cases.iter().chain(&self.answers).chain(&usual_answer).map(Some));
        // For each name, the file that fits each pattern.
        let mut by_name: BTreeMap<&[u8], Vec<Option<&[u8]>>> = BTreeMap::new();
        for &path in files {
            let fit = |pattern: &Pattern| Some((pattern.weight(), pattern.name_in(path)?));
            let fits = || patterns.iter().map(|pattern| pattern.and_then(fit));
            let best = fits().flatten().map(|(weight, _)| weight).max();
            for (role, fit) in fits().enumerate() {
                if let Some((_, name)) = fit.filter(|(weight, _)| Some(*weight) == best) {
                    let name = if name.is_empty() { Parts::new(path).stem } else { name };
                    by_name.entry(name).or_insert_with(|| vec![None; patterns.len()])[role] =
                        Some(path);
                }
            }
        }

        let (mut found, usual) = (Pairing::default(), Arc::default());
        for (name, files) in by_name {
            let (case_files, answers) = files[1..].split_at(self.cases.len());
            let (input, mut answers) = (files[0], answers.iter().flatten().copied());
            let answer = answers.next();
            let makers = if self.cases.is_empty() { &files[..1] } else { case_files };
            if makers.iter().all(Option::is_none) {
                for path in [input, answer].into_iter().flatten() {
                    let kind = match self.cases.first() {
                        Some(case) => {
                            IssueKind::NoCase { expected: Some(below(root, &case.path_for(name))) }
                        }
                        None => IssueKind::LoneAnswer,
                    };
                    found.issues.push(LayoutIssue {
                        path: below(root, path),
                        name: name.into(),
                        kind,
                    });
                }
                found.lone_answers.extend(answer.map(|path| (name.to_vec(), below(root, path))));
            }
            for &maker in makers.iter().flatten() {
                let answer = answer.map(|path| below(root, path));
                let answer = answer.ok_or_else(|| below(root, &self.answer_for(name)));
                let mut case =
                    Case::new(name.into(), below(root, input.unwrap_or(maker)), answer, &usual);
                case.has_input = input.is_some();
                if !self.cases.is_empty() {
                    Arc::make_mut(&mut case.settings).case_file = Some(below(root, maker));
                }
                for path in answers.clone() {
                    Arc::make_mut(&mut case.settings).other_answers.push(below(root, path));
                }
                found.issues.extend(case.lone_input());
                found.cases.push(case);
            }
        }
        found
    }
}
