//! The cases under `data/`, and the settings that their folders hand down to them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::constants::Constants;
use super::{ProblemKind, unsupported};
use crate::compare::Rules;
use crate::error::{Error, Result};
use crate::platform::os_str;
use crate::problem::case::{Case, IssueKind, LayoutIssue, SelfTest, SelfTestKind};
use crate::problem::case_settings::CaseSettings;
use crate::problem::config::layer::{Layer, merged_key_by_key};
use crate::problem::discover::list;
use crate::problem::package::yaml::{self, Arguments, Words};
use crate::problem::paths::entries;
use crate::problem::roles::{Roles, Validator};

const JUDGED_FOLDERS: [&str; 2] = ["sample", "secret"];
/// Older tools write each with an `s` at the end.
const SELF_TEST_FOLDERS: [&str; 4] =
    ["invalid_input", "invalid_answer", "invalid_output", "valid_output"];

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
    output_validator_args: Option<Arguments>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Arguments>,
    pub answer_validator_args: Option<Arguments>,
    full_feedback: Option<bool>,
}

impl GroupKeys {
    pub fn has_legacy_grading(&self) -> bool {
        self.on_reject.is_some() || self.grader_flags.is_some() || self.accept_score.is_some()
    }

    /// These keys, and the parent's for the rest of those that are inherited.
    fn under(&self, parent: &Self) -> Self {
        let mut farther = parent.clone();
        let draft = self.scoring.clone().unwrap_or_default();
        farther.max_score = draft.max_score;
        farther.score_aggregation = draft.score_aggregation;
        farther.require_pass = draft.require_pass;
        self.clone().over(farther)
    }
}

merged_key_by_key! {
    GroupKeys {
        on_reject, grading, grader_flags, accept_score, reject_score, range, max_score,
        score_aggregation, require_pass, scoring, args, output_validator_args, input_validator_args,
        answer_validator_args, full_feedback
    }
}

/// A folder with cases in or below it.
pub struct GroupFolder {
    /// Its own keys and those that it inherits.
    pub keys: GroupKeys,
    pub has_file: bool,
    /// Its YAML file, or else the folder: what an error names.
    pub path: PathBuf,
    settings: Arc<CaseSettings>,
}

/// By their path below `data/`, which for `data/` itself is empty.
pub type GroupFolders = BTreeMap<Vec<u8>, GroupFolder>;

/// What `data/` holds, in the format's order.
#[derive(Default)]
pub struct DataSet {
    pub cases: Vec<Case>,
    pub self_tests: Vec<SelfTest>,
    pub issues: Vec<LayoutIssue>,
    /// The canonical folders that links lead into.
    pub linked: BTreeSet<PathBuf>,
    pub folders: GroupFolders,
}

pub struct DataReader<'a> {
    pub data: PathBuf,
    pub kind: &'a ProblemKind,
    pub constants: &'a Constants,
    pub roles: &'a Roles,
    /// What `data/` itself inherits.
    pub defaults: GroupKeys,
    /// Legacy `validator_flags`, which come before those of a group.
    pub flags: &'a [String],
}

impl DataReader<'_> {
    pub fn read(&self, notes: &mut Vec<String>, unchecked: &mut Vec<String>) -> Result<DataSet> {
        let is_known = |name: &OsStr| {
            let name = name.to_str().unwrap_or_default();
            JUDGED_FOLDERS.contains(&name)
                || SELF_TEST_FOLDERS.contains(&name.trim_end_matches('s'))
        };
        for path in entries(&self.data)? {
            let name = path.file_name().unwrap_or_default();
            if !is_known(name) && (path.is_dir() || path.extension() == Some(OsStr::new("in"))) {
                unchecked.push(format!("data/{}: the format has no such cases", name.display()));
            }
        }
        let listing = list(&self.data, |path| !path.iter().next().is_some_and(is_known));
        let issues = if self.data.exists() { listing.issues } else { Vec::new() };
        let mut data = DataSet { issues, linked: listing.linked, ..DataSet::default() };
        let (mut files, mut with_files) = (HashSet::new(), HashSet::new());
        for file in &listing.files {
            match memchr::memmem::find(file, b".files/") {
                Some(end) => with_files.insert(&file[..end]),
                None => files.insert(&**file),
            };
        }
        let has = |name: &[u8], extension: &[u8]| files.contains(&*[name, extension].concat());
        for name in self.names(&files, notes) {
            let answer = self.path(name, ".ans");
            if !has(name, b".in") {
                if !has(name, b".interaction") {
                    let (name, kind) = (name.into(), IssueKind::LoneAnswer);
                    data.issues.push(LayoutIssue { path: answer, name, kind });
                }
                continue;
            }
            let folder = self.folder(parent(name), &mut data.folders)?;
            let (mut settings, mut shown) =
                (Arc::clone(&folder.settings), folder.keys.full_feedback);
            if has(name, b".yaml") {
                let path = self.path(name, ".yaml");
                let own: GroupKeys = self.keys_in(&path)?.unwrap_or_default();
                let keys = own.under(&folder.keys);
                (settings, shown) = (self.settings(&keys, &path)?, keys.full_feedback);
            }
            if with_files.contains(name) {
                Arc::make_mut(&mut settings).files = Some(self.path(name, ".files"));
            }
            let answer = if has(name, b".ans") { Ok(answer) } else { Err(answer) };
            let case = Case::new(name.into(), self.path(name, ".in"), answer, &settings);
            let top = parts(name).next().unwrap_or_default();
            let claim = match top.strip_suffix(b"s").unwrap_or(top) {
                b"invalid_input" => SelfTestKind::InvalidInput,
                b"invalid_answer" => SelfTestKind::InvalidAnswer,
                b"invalid_output" => SelfTestKind::InvalidOutput(self.path(name, ".out")),
                b"valid_output" => SelfTestKind::ValidOutput(self.path(name, ".out")),
                _ => {
                    data.issues.extend(case.lone_input());
                    data.cases.push(Case { visible: shown.unwrap_or(top == b"sample"), ..case });
                    continue;
                }
            };
            data.self_tests.push(SelfTest { case, claim });
        }
        self.folder(b"", &mut data.folders)?;
        Ok(data)
    }

    /// The names that have an input or an answer, in order.
    fn names<'f>(&self, files: &HashSet<&'f [u8]>, notes: &mut Vec<String>) -> Vec<&'f [u8]> {
        let stems = files
            .iter()
            .filter_map(|file| file.strip_suffix(b".in").or(file.strip_suffix(b".ans")));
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
            let count = crate::base::units::count(absent.len(), "case");
            notes.push(format!("{count} left out for a name that the format forbids, as `{name}`"));
        }
        names
    }

    fn keys_in(&self, file: &Path) -> Result<Option<GroupKeys>> {
        yaml::read_filled(file, |text| self.constants.fill(text))
    }

    fn path(&self, name: &[u8], extension: &str) -> PathBuf {
        self.data.join(os_str(&[name, extension.as_bytes()].concat()))
    }

    /// The folder of this name, read along with those above it if it is new.
    fn folder<'f>(&self, name: &[u8], folders: &'f mut GroupFolders) -> Result<&'f GroupFolder> {
        if !folders.contains_key(name) {
            let folder = self.path(name, "");
            let files = ["test_group.yaml", "testdata.yaml"].map(|file| folder.join(file));
            let file = files.into_iter().find(|file| file.is_file());
            let own = file.as_ref().map(|file| self.keys_in(file)).transpose()?;
            let own: GroupKeys = own.flatten().unwrap_or_default();
            let keys = own.under(match name {
                [] => &self.defaults,
                _ => &self.folder(parent(name), folders)?.keys,
            });
            let (has_file, path) = (file.is_some(), file.unwrap_or(folder));

            let settings = self.settings(&keys, &path)?;
            folders.insert(name.to_vec(), GroupFolder { keys, has_file, path, settings });
        }
        Ok(&folders[name])
    }

    fn settings(&self, keys: &GroupKeys, path: &Path) -> Result<Arc<CaseSettings>> {
        let fault = |why: String| Error::new(why).in_file(path);
        let args = keys.args.clone().unwrap_or_default().0;
        let checker_args = match &keys.output_validator_args {
            None => &[][..],
            Some(Arguments::ForAll(words)) => words,
            Some(Arguments::ForOne { name: Some(_), .. }) if self.roles.checkers.len() > 1 => {
                return Err(unsupported("output validators that are chosen by group", path));
            }
            Some(Arguments::ForOne { flags, .. }) => flags,
            Some(Arguments::ByName(_)) => {
                return Err(fault(
                    "the output validator's arguments must be a string or a list".into(),
                ));
            }
        };
        let checker_args = [self.flags, checker_args].concat();
        let compare = Rules::kattis(if self.kind.custom { &[] } else { &checker_args });
        let compare = compare.map_err(fault)?;
        let mut validator_args =
            by_name(self.roles.inputs.validators(), &keys.input_validator_args);
        if validator_args.is_empty()
            && let Some(Arguments::ForOne { name: Some(name), .. }) = &keys.input_validator_args
            && !self.roles.inputs.validators().is_empty()
        {
            return Err(fault(format!("no input validator that can be run is named `{name}`")));
        }
        validator_args.values_mut().for_each(|own| own.extend(args.clone()));
        let settings = CaseSettings {
            args,
            compare,
            checker_args,
            validator_args,
            answer_validator_args: by_name(
                &self.roles.answers.validators,
                &keys.answer_validator_args,
            ),
            ..Default::default()
        };
        Ok(Arc::new(settings))
    }
}

/// The arguments of each validator that applies. One may be named without its extension.
fn by_name(validators: &[Validator], stated: &Option<Arguments>) -> BTreeMap<String, Vec<String>> {
    let mut all = BTreeMap::new();
    for Validator { name, .. } in validators {
        let stem = name.rsplit_once('.').map_or(&**name, |(stem, _)| stem);
        let own = match stated {
            Some(Arguments::ForOne { name: Some(one), .. }) if one != name && one != stem => {
                continue;
            }
            Some(Arguments::ForAll(words) | Arguments::ForOne { flags: words, .. }) => Some(words),
            Some(Arguments::ByName(map)) => map.get(name).or(map.get(stem)).map(|words| &words.0),
            None => None,
        };
        all.insert(name.clone(), own.cloned().unwrap_or_default());
    }
    all
}

fn parts(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|&byte| byte == b'/')
}

fn parent(name: &[u8]) -> &[u8] {
    &name[..memchr::memrchr(b'/', name).unwrap_or(0)]
}
