//! The files beside a case that give its arguments and files, and say what else is expected.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::declared::{DeclaredLayout, Pattern, SidecarKind};
use super::layout::Parts;
use super::walk::FileListing;
use super::{Pairing, below};
use crate::base::text::{self, ByteString};
use crate::error::{Error, Result};
use crate::problem::case::{Case, IssueKind, LayoutIssue, forgive_missing_answers};
use crate::problem::case_settings::{CaseSettings, Outfiles};

/// The longest file of arguments or exit codes, in bytes. Linux takes no longer argument.
const MAX_TEXT: u64 = 128 << 10;

impl SidecarKind {
    const USUAL: [(Self, &str); 5] = [
        (Self::Args, ".args"),
        (Self::Status, ".status"),
        (Self::Stderr, ".stderr"),
        (Self::Files, ".files"),
        (Self::Outfiles, ".outfiles"),
    ];

    fn is_folder(self) -> bool {
        matches!(self, Self::Files | Self::Outfiles)
    }

    fn apply(self, path: &Path, settings: &mut CaseSettings) -> Result<()> {
        match self {
            Self::Args => {
                (settings.args, settings.args_file) = (read_args(path)?, Some(path.into()))
            }
            Self::Status => {
                settings.status_file = Some(path.into());
                settings.exit_code =
                    read_text(path)?.parse().map_err(|why| Error::new(why).on_line(1))?;
            }
            Self::Stderr => settings.stderr = Some(path.into()),
            Self::Files => settings.files = Some(path.into()),
            Self::Outfiles => settings.outfiles = Some(Outfiles::Folder(path.into())),
        }
        Ok(())
    }
}

struct Sidecar<'a> {
    path: &'a [u8],
    is_declared: bool,
    is_used: bool,
}

/// By kind, and by the name that the path holds.
pub(super) struct Sidecars<'a>(BTreeMap<(SidecarKind, Vec<u8>), Sidecar<'a>>);

impl<'a> Sidecars<'a> {
    /// All that is named like a sidecar, outside the folders that are.
    pub fn find(
        layout: &DeclaredLayout,
        listing: &'a FileListing,
        plain_folders: &HashSet<&[u8]>,
    ) -> Self {
        let mut all = Self(BTreeMap::new());
        for (kind, suffix) in SidecarKind::USUAL {
            let (usual, declared) = (Pattern::ending_in(suffix), layout.sidecars.get(&kind));
            let mut others = layout.own_patterns().chain(layout.sidecars.values());
            if declared.is_none() && others.any(|other| other.suffix().ends_with(suffix)) {
                continue;
            }
            let pattern = declared.unwrap_or(&usual);
            for path in if kind.is_folder() { &listing.folders } else { &listing.files } {
                let Some(name) = pattern.name_in(path) else { continue };
                let fits_better =
                    |own: &Pattern| own.weight() > pattern.weight() && own.name_in(path).is_some();
                if !plain_folders.contains(&**path)
                    && (declared.is_none() || !layout.own_patterns().any(fits_better))
                {
                    let sidecar = Sidecar { path, is_declared: declared.is_some(), is_used: false };
                    all.0.insert((kind, name.to_vec()), sidecar);
                }
            }
        }
        let folders = all.paths(|kind, _| kind.is_folder());
        all.0.retain(|_, sidecar| !is_inside(sidecar.path, &folders));
        all
    }

    fn paths(&self, wanted: impl Fn(SidecarKind, &Sidecar) -> bool) -> HashSet<&'a [u8]> {
        let chosen = self.0.iter().filter(|((kind, _), sidecar)| wanted(*kind, sidecar));
        chosen.map(|(_, sidecar)| sidecar.path).collect()
    }

    /// The files that may be inputs or answers. To the built-in layouts, a sidecar with no other
    /// file of its name beside it may be one, as in `expected/a.stderr`.
    pub fn other_files(&self, layout: &DeclaredLayout, listing: &'a FileListing) -> Vec<&'a [u8]> {
        let mut files: Vec<&[u8]> = listing.files.iter().map(|path| &**path).collect();
        if self.0.is_empty() {
            return files;
        }
        let folders = self.paths(|kind, _| kind.is_folder());
        let mut sidecars = self.paths(|kind, _| !kind.is_folder());
        if !layout.finds_cases() {
            let stem = |path: &'a [u8]| Parts::new(path).without_extension();
            let others = files.iter().filter(|path| !sidecars.contains(*path));
            let stems: HashSet<_> = others.map(|path| stem(path)).collect();
            sidecars = self.paths(|_, sidecar| {
                sidecar.is_declared || stems.contains(Parts::new(sidecar.path).without_extension())
            });
        }
        files.retain(|path| !sidecars.contains(path) && !is_inside(path, &folders));
        files
    }

    /// The folders that belong to no case, and so may hold cases of their own.
    pub fn unused_folders(&self) -> HashSet<&'a [u8]> {
        self.paths(|kind, sidecar| kind.is_folder() && !sidecar.is_used)
    }

    /// Gives each case its sidecars, and makes the cases that have only arguments.
    pub fn attach(&mut self, root: &Path, layout: &DeclaredLayout, found: &mut Pairing) {
        if self.0.is_empty() {
            return;
        }
        found.cases.iter_mut().for_each(|case| self.attach_to(root, case, &mut found.issues));
        if layout.cases.is_empty() {
            self.add_cases_without_input(root, layout, found);
        }
        forgive_missing_answers(&found.cases, &mut found.issues, CaseSettings::expects_more);

        // `config.status` is nobody's sidecar, but one among others of its kind has lost its case.
        let family =
            |kind: SidecarKind, sidecar: &Sidecar<'a>| (kind, Parts::new(sidecar.path).folder);
        let used = self.0.iter().filter(|(_, sidecar)| sidecar.is_used);
        let families: HashSet<_> =
            used.map(|((kind, _), sidecar)| family(*kind, sidecar)).collect();
        for ((kind, name), sidecar) in self.0.iter().filter(|(_, sidecar)| !sidecar.is_used) {
            if sidecar.is_declared || families.contains(&family(*kind, sidecar)) {
                let (path, kind) =
                    (below(root, sidecar.path), IssueKind::NoCase { expected: None });
                found.issues.push(LayoutIssue { path, name: name[..].into(), kind });
            }
        }
    }

    fn attach_to(&mut self, root: &Path, case: &mut Case, issues: &mut Vec<LayoutIssue>) {
        let relative = |path: &Path| ByteString::from(path.strip_prefix(root).unwrap_or(path));
        let own_files = [relative(&case.input), relative(case.answer_path())];
        let [input, answer] = own_files.each_ref().map(|path| Parts::new(path).without_extension());
        for (kind, _) in SidecarKind::USUAL {
            // A pattern with no name in it is for every case.
            let names = [&case.name[..], input, answer, b""];
            let key = names.into_iter().enumerate().find_map(|(rank, name)| {
                let key = (kind, name.to_vec());
                (!self.0.get(&key)?.is_declared || rank == 0 || name.is_empty()).then_some(key)
            });
            let Some(sidecar) = key.and_then(|key| self.0.get_mut(&key)) else { continue };
            sidecar.is_used = true;
            let is_own_file = own_files.iter().any(|own| **own == *sidecar.path);
            if is_own_file && (case.has_input || kind != SidecarKind::Args) {
                continue;
            }
            let path = below(root, sidecar.path);
            if let Err(Error { line, cause, .. }) =
                kind.apply(&path, Arc::make_mut(&mut case.settings))
            {
                let kind = IssueKind::BadSidecar { line, cause };
                issues.push(LayoutIssue { path, name: case.name.clone(), kind });
            }
        }
    }

    /// A stray `jvm.args` is no case: it takes something else of its name, or others like it.
    fn add_cases_without_input(
        &mut self,
        root: &Path,
        layout: &DeclaredLayout,
        found: &mut Pairing,
    ) {
        let lone =
            self.0.iter().filter(|(key, sidecar)| key.0 == SidecarKind::Args && !sidecar.is_used);
        let lone: Vec<_> = lone.map(|(key, sidecar)| (key.1.clone(), sidecar.path)).collect();
        let has_company = |name: &[u8]| {
            found.lone_answers.contains_key(name)
                || SidecarKind::USUAL[1..]
                    .iter()
                    .any(|(kind, _)| self.0.contains_key(&(*kind, name.to_vec())))
        };
        let accompanied = lone.iter().filter(|(name, _)| has_company(name));
        let folders: HashSet<_> = accompanied.map(|(_, path)| Parts::new(path).folder).collect();
        let takes_all = found.cases.is_empty() || layout.sidecars.contains_key(&SidecarKind::Args);
        let (usual, mut answers) = (Arc::default(), HashSet::new());
        for (name, path) in lone {
            if !takes_all && !folders.contains(Parts::new(path).folder) {
                continue;
            }
            let answer = found.lone_answers.remove(&name);
            answers.extend(answer.clone());
            let answer = answer.ok_or_else(|| below(root, &layout.answer_for(&name)));
            let mut case = Case::new(ByteString(name), below(root, path), answer, &usual);
            case.has_input = false;
            self.attach_to(root, &mut case, &mut found.issues);
            found.issues.extend(case.lone_input());
            found.cases.push(case);
        }
        found.issues.retain(|issue| !answers.contains(&issue.path));
    }
}

fn is_inside(path: &[u8], folders: &HashSet<&[u8]>) -> bool {
    !folders.is_empty() && memchr::memchr_iter(b'/', path).any(|end| folders.contains(&path[..end]))
}

fn read_text(path: &Path) -> Result<String> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_TEXT) {
        return Err(Error::new(format!("it is longer than {} KiB", MAX_TEXT >> 10)));
    }
    text::read_to_string(path)
}

fn read_args(path: &Path) -> Result<Vec<String>> {
    // A shell would make a lone CR part of a word, where nobody sees it.
    crate::base::quoting::split(&read_text(path)?.replace('\r', "\n"))
}
