//! The cases under `data/`, and the settings that their folders hand down to them.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::constants::Constants;
use super::yaml::{self, Arguments, Words};
use super::{Kind, unsupported};
use crate::compare::Rules;
use crate::error::{Error, Result};
use crate::problem::case::{Case, CaseSettings, Irregular, Irregularity};
use crate::problem::find::list;
use crate::problem::model::Problem;
use crate::problem::roles::Validator;

/// The keys of `testdata.yaml`, `test_group.yaml` and a case's own YAML file, which real packages
/// mix freely.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct GroupKeys {
    pub on_reject: Option<String>,
    pub grading: Option<String>,
    pub grader_flags: Option<Words>,
    pub accept_score: Option<Words>,
    pub reject_score: Option<Words>,
    pub range: Option<Words>,
    #[serde(alias = "score")]
    pub max_score: Option<Words>,
    #[serde(alias = "aggregation")]
    pub score_aggregation: Option<String>,
    #[serde(alias = "require-pass")]
    pub require_pass: Option<Words>,
    /// A draft kept the three keys above in here.
    scoring: Option<Box<GroupKeys>>,
    args: Option<Words>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Words>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Arguments>,
    full_feedback: Option<bool>,
}

impl GroupKeys {
    pub fn has_legacy_grading(&self) -> bool {
        self.on_reject.is_some() || self.grader_flags.is_some() || self.accept_score.is_some()
    }

    /// These keys, and the parent's for the rest of those that are inherited.
    fn under(&self, parent: &Self) -> Self {
        let (own, parent) = (self.clone(), parent.clone());
        let draft = *own.scoring.unwrap_or_default();
        Self {
            on_reject: own.on_reject.or(parent.on_reject),
            grading: own.grading.or(parent.grading),
            grader_flags: own.grader_flags.or(parent.grader_flags),
            accept_score: own.accept_score.or(parent.accept_score),
            reject_score: own.reject_score.or(parent.reject_score),
            range: own.range.or(parent.range),
            max_score: own.max_score.or(draft.max_score),
            score_aggregation: own.score_aggregation.or(draft.score_aggregation),
            require_pass: own.require_pass.or(draft.require_pass),
            scoring: None,
            args: own.args.or(parent.args),
            output_validator_args: own.output_validator_args.or(parent.output_validator_args),
            input_validator_args: own.input_validator_args.or(parent.input_validator_args),
            full_feedback: own.full_feedback.or(parent.full_feedback),
        }
    }
}

/// A folder with cases in or below it.
pub struct Folder {
    /// Its own keys and those that it inherits.
    pub keys: GroupKeys,
    pub has_file: bool,
    /// Its YAML file, or else the folder: what an error names.
    pub path: PathBuf,
    settings: Arc<CaseSettings>,
}

/// By their path below `data/`, which for `data/` itself is empty.
pub type Folders = BTreeMap<Vec<u8>, Folder>;

pub struct Reader<'a> {
    pub data: PathBuf,
    pub kind: &'a Kind,
    pub constants: &'a Constants,
    /// What `data/` itself inherits.
    pub defaults: GroupKeys,
    /// Legacy `validator_flags`, which come before those of a group.
    pub flags: &'a [String],
}

impl Reader<'_> {
    /// Adds the cases of `sample` and `secret` to the problem, in the format's order.
    pub fn read(&self, problem: &mut Problem) -> Result<Folders> {
        let is_other = |path: &Path| !path.starts_with("sample") && !path.starts_with("secret");
        let listing = list(&self.data, is_other);
        problem.irregularities =
            if self.data.exists() { listing.irregularities } else { Vec::new() };
        problem.hidden.extend(listing.linked);
        let (mut files, mut with_files) = (HashSet::new(), HashSet::new());
        for file in &listing.files {
            match memchr::memmem::find(file, b".files/") {
                Some(end) => with_files.insert(&file[..end]),
                None => files.insert(&**file),
            };
        }
        let has = |name: &[u8], extension: &[u8]| files.contains(&*[name, extension].concat());
        let mut folders = Folders::new();
        for name in self.names(&files, &mut problem.notes) {
            let answer = self.path(name, ".ans");
            if !has(name, b".in") {
                if !has(name, b".interaction") {
                    let (name, kind) = (name.into(), Irregular::LoneAnswer);
                    problem.irregularities.push(Irregularity { path: answer, name, kind });
                }
                continue;
            }
            let validators = &problem.roles.validators;
            let folder = self.folder(parent(name), &mut folders, validators)?;
            let (mut settings, mut shown) =
                (Arc::clone(&folder.settings), folder.keys.full_feedback);
            if has(name, b".yaml") {
                let path = self.path(name, ".yaml");
                let own: GroupKeys = yaml::read(&path, self.constants)?.unwrap_or_default();
                let keys = own.under(&folder.keys);
                (settings, shown) = (self.settings(&keys, &path, validators)?, keys.full_feedback);
            }
            if with_files.contains(name) {
                Arc::make_mut(&mut settings).files = Some(self.path(name, ".files"));
            }
            let answer = if has(name, b".ans") { Ok(answer) } else { Err(answer) };
            let case = Case::new(name.into(), self.path(name, ".in"), answer, &settings);
            let visible = shown.unwrap_or(name.starts_with(b"sample/"));
            problem.irregularities.extend(case.lone_input());
            problem.cases.push(Case { visible, ..case });
        }
        self.folder(b"", &mut folders, &problem.roles.validators)?;
        Ok(folders)
    }

    /// The names that have an input or an answer, in order.
    fn names<'f>(&self, files: &HashSet<&'f [u8]>, notes: &mut Vec<String>) -> Vec<&'f [u8]> {
        let stems =
            files.iter().filter_map(|it| it.strip_suffix(b".in").or(it.strip_suffix(b".ans")));
        let mut names: Vec<&[u8]> = stems.collect();
        names.sort_unstable_by(|a, b| parts(a).cmp(parts(b)));
        names.dedup();
        let is_legal = |part: &[u8]| {
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
            part.iter().all(is_plain) && !part.starts_with(b"-")
        };
        let absent: Vec<&[u8]> =
            names.extract_if(.., |name| !self.kind.legacy && !parts(name).all(is_legal)).collect();
        if let Some(name) = absent.first().map(|name| String::from_utf8_lossy(name)) {
            let count = crate::units::count(absent.len(), "case");
            notes.push(format!("{count} left out for a name that the format forbids, as `{name}`"));
        }
        names
    }

    fn path(&self, name: &[u8], extension: &str) -> PathBuf {
        self.data.join(OsStr::from_bytes(&[name, extension.as_bytes()].concat()))
    }

    /// The folder of this name, read along with those above it if it is new.
    fn folder<'f>(
        &self,
        name: &[u8],
        folders: &'f mut Folders,
        validators: &[Validator],
    ) -> Result<&'f Folder> {
        if !folders.contains_key(name) {
            let place = self.path(name, "");
            let files = ["test_group.yaml", "testdata.yaml"].map(|file| place.join(file));
            let file = files.into_iter().find(|file| file.is_file());
            let own = file.as_ref().map(|file| yaml::read(file, self.constants)).transpose()?;
            let own: GroupKeys = own.flatten().unwrap_or_default();
            let keys = own.under(match name {
                [] => &self.defaults,
                _ => &self.folder(parent(name), folders, validators)?.keys,
            });
            let (has_file, path) = (file.is_some(), file.unwrap_or(place));
            if keys.grading.as_deref() == Some("custom") {
                return Err(unsupported("custom graders", &path));
            }
            let settings = self.settings(&keys, &path, validators)?;
            folders.insert(name.to_vec(), Folder { keys, has_file, path, settings });
        }
        Ok(&folders[name])
    }

    fn settings(
        &self,
        keys: &GroupKeys,
        path: &Path,
        validators: &[Validator],
    ) -> Result<Arc<CaseSettings>> {
        let args = keys.args.clone().unwrap_or_default().0;
        let checker_args = [self.flags, &keys.output_validator_args.clone().unwrap_or_default().0];
        let checker_args = checker_args.concat();
        let compare = Rules::kattis(if self.kind.custom { &[] } else { &checker_args });
        let compare = compare.map_err(|why| Error::new(why).in_file(path))?;
        let validator_args = validators.iter().map(|Validator { name, .. }| {
            let stem = name.rsplit_once('.').map_or(&**name, |(stem, _)| stem);
            let own = match &keys.input_validator_args {
                Some(Arguments::ForAll(words)) => Some(words),
                Some(Arguments::ByName(map)) => map.get(name).or(map.get(stem)).map(|it| &it.0),
                None => None,
            };
            (name.clone(), own.into_iter().flatten().chain(&args).cloned().collect())
        });
        let validator_args = validator_args.collect();
        let settings =
            CaseSettings { args, compare, checker_args, validator_args, ..Default::default() };
        Ok(Arc::new(settings))
    }
}

fn parts(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|&byte| byte == b'/')
}

fn parent(name: &[u8]) -> &[u8] {
    &name[..memchr::memrchr(b'/', name).unwrap_or(0)]
}
