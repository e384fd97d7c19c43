//! Loading a set: the problems of `[problems.NAME]`, or the packages and configured folders in a
//! folder.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Loaded;
use super::assemble::{find_cases, finish, of_folder};
use super::locate::{Located, Locator};
use crate::error::{Error, Result};
use crate::problem::case::IssueKind;
use crate::problem::config::{CONFIG_NAME, Config, Sourced, merge};
use crate::problem::discover::{Discovered, natural_key};
use crate::problem::leaks::PublicFiles;
use crate::problem::model::Problem;
use crate::problem::names::nearest;
use crate::problem::origin::Origin;
use crate::problem::package;
use crate::problem::paths::outermost;
use crate::problem::request::LoadRequest;
use crate::problem::set::{Member, ProblemLabel, ProblemSet, SetFacts};

/// Whether a folder is a set. A config that lies among its cases, with none of its own, is data.
pub fn holds_several(found: &Discovered) -> bool {
    let nested: HashSet<&Path> = found.nested.iter().map(PathBuf::as_path).collect();
    let is_nested = |path: &Path| path.ancestors().any(|folder| nested.contains(folder));
    let mut pairs = found.cases.iter().filter(|case| case.answer.is_some());
    !nested.is_empty()
        && (nested.iter().any(|folder| package::is_package(folder))
            || found.cases.iter().any(|case| is_nested(&case.input))
            || pairs.next().is_none())
}

/// A problem of a set, before it is loaded.
struct Unloaded<'a> {
    name: String,
    cases: PathBuf,
    table: Option<&'a Config>,
    /// Why it cannot be loaded, if that is known already.
    fault: Option<Error>,
}

pub struct SetLoader<'a> {
    located: &'a Located,
    locator: Locator<'a>,
    defaults: Config,
    /// All that is known of each problem, even if it is broken.
    secrets: Vec<PathBuf>,
}

impl<'a> SetLoader<'a> {
    pub fn new(located: &'a Located, locator: Locator<'a>) -> Self {
        let defaults = located.config.clone().into_defaults();
        let named = defaults.solutions.iter().chain(&defaults.reference).map(Sourced::path);
        let secrets = named.chain(defaults.path.clone()).collect();
        Self { located, locator, defaults, secrets }
    }

    /// The problems of `[problems.NAME]`, of which those that are `chosen` are selected, or all.
    pub fn declared(self, chosen: &[String]) -> Result<Loaded> {
        let Located { origin, config, .. } = self.located;
        let mut candidates = Vec::new();
        for (name, table) in config.members() {
            let (cases, mut fault) = (config.cases_of(name, table), None);
            if !cases.exists() {
                let cause = format!("no such folder or zip: {}", origin.shown(&cases).display());
                fault = Some(name.error(cause).advise("set `cases` to its folder, zip or package"));
            }
            candidates.push(Unloaded {
                name: name.value.clone(),
                cases,
                table: Some(table),
                fault,
            });
        }
        self.load(candidates, chosen)
    }

    /// The problems in a folder. Cases that belong to none of them must not go unnoticed, so their
    /// subfolder is a problem that cannot be loaded.
    pub fn found(self, found: Discovered) -> Result<Loaded> {
        let root = &self.located.origin.folder;
        let mut folders: BTreeMap<PathBuf, Option<Error>> =
            found.nested.into_iter().map(|folder| (folder, None)).collect();
        let advice = "list the problems under [problems.NAME] in grader.toml";
        let stray = Error::new("these cases lie beside other problems, and are not one themselves");
        let pairs = found.cases.iter().filter(|case| case.answer.is_some());
        for case in pairs {
            if case.input.ancestors().any(|folder| folders.contains_key(folder)) {
                continue;
            }
            let mut above = case.input.ancestors().skip(1).take_while(|folder| folder != root);
            let holds_problem = |folder: &Path| {
                let mut later = folders.range(folder.to_owned()..);
                later.next().is_some_and(|(problem, _)| problem.starts_with(folder))
            };
            let Some(folder) = above.by_ref().filter(|folder| !holds_problem(folder)).last() else {
                return Err(stray.in_file(&case.input).advise(advice));
            };
            let advice = format!("put a {CONFIG_NAME} in this folder, or {advice}");
            folders.insert(folder.into(), Some(stray.clone().in_file(folder).advise(advice)));
        }
        for issue in found.issues {
            let is_lost =
                matches!(issue.kind, IssueKind::DanglingLink | IssueKind::Unreadable { .. });
            if is_lost && issue.path.parent() == Some(root) {
                folders.insert(issue.path.clone(), Some(issue.error().advise(issue.advice())));
            }
        }

        let short = |folder: &Path| folder.file_name().unwrap_or_default().to_ascii_lowercase();
        let mut users = HashMap::new();
        folders.keys().for_each(|folder| *users.entry(short(folder)).or_insert(0) += 1);
        let mut candidates = Vec::new();
        for (cases, fault) in folders {
            let name: &OsStr = match users[&short(&cases)] {
                1 => cases.file_name().unwrap_or_default(),
                _ => cases.strip_prefix(root).unwrap_or(&cases).as_os_str(),
            };
            let name = name.to_string_lossy().replace(std::path::is_separator, "-");
            candidates.push(Unloaded { name, cases, table: None, fault });
        }
        candidates.sort_by_cached_key(|candidate| {
            natural_key(candidate.cases.as_os_str().as_encoded_bytes())
        });
        let request = self.locator.request;
        self.load(candidates, &request.problem)
    }

    fn load(mut self, candidates: Vec<Unloaded>, chosen: &[String]) -> Result<Loaded> {
        let (Located { origin, config, .. }, request) = (self.located, self.locator.request);
        let names = || candidates.iter().map(|candidate| candidate.name.as_str());
        let is_named = |name: &str, wanted: &String| name.to_lowercase() == wanted.to_lowercase();
        if let Some(unknown) =
            chosen.iter().find(|wanted| !names().any(|name| is_named(name, wanted)))
        {
            let meant = nearest(unknown, names()).unwrap_or_default();
            let error = Error::new(format!("no problem is named `{unknown}`"));
            return Err(error.in_file(&origin.given).advise(format!("did you mean `{meant}`?")));
        }
        let is_chosen =
            |name: &str| chosen.is_empty() || chosen.iter().any(|wanted| is_named(name, wanted));
        if names().filter(|name| is_chosen(name)).count() > 1 {
            refuse_flags_for_one(&request.keys)?;
        }

        let (mut problems, mut unselected, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for candidate in candidates {
            if is_chosen(&candidate.name) {
                problems.push(self.member(candidate, request).0);
            } else {
                let (member, keys) = self.member(candidate, &LoadRequest::default());
                let files = keys.submission.files.map(|globs| globs.0).unwrap_or_default();
                others.push((member.label.name().into(), files));
                unselected.push(member);
            }
        }
        let all = problems.iter().chain(&unselected).flat_map(|member| &member.problem);
        for problem in problems.iter().flat_map(|member| &member.problem) {
            let public = PublicFiles::of(problem)?;
            let mut others = all.clone().filter(|other| !std::ptr::eq(*other, problem));
            others.try_for_each(|other| public.refuse_secrets_of(other))?;
        }
        let zip = origin.unpacked.iter().flat_map(|unpacked| unpacked.paths());
        let secrets = outermost(self.secrets.iter().map(PathBuf::as_path).chain(zip));
        let config = config.path.as_deref().map(|path| origin.shown(path).as_path().into());
        let set = Some(SetFacts {
            path: origin.given.as_path().into(),
            config,
            notes: self.locator.notes,
        });
        let settings = request.settings(&merge(&request.keys, vec![self.defaults], None));
        Ok(ProblemSet { settings, set, problems, others, secrets })
    }

    /// Loads one problem. Also gives its keys, as far as they could be read.
    fn member(
        &mut self,
        candidate: Unloaded,
        request: &LoadRequest,
    ) -> (Member<Result<Problem>>, Config) {
        let Unloaded { name, cases, table, fault } = candidate;
        let (outer, mut layers) = (&self.located.origin, Vec::from_iter(table.cloned()));
        let opened = fault.map_or_else(|| self.open(&cases, &mut layers), Err);
        layers.push(self.defaults.clone());
        let package = opened.as_ref().ok().and_then(|(_, package)| package.as_ref());
        let keys = merge(&request.keys, layers, package);
        let problem = opened.and_then(|(origin, package)| {
            let base = package.map_or_else(|| self.cases_of(&origin, &keys), Ok);
            let problem = base.and_then(|base| finish(base, &origin, &keys, request));
            problem.map_err(|error| origin.restate(error))
        });
        let (path, points) =
            (outer.shown(&cases), keys.points.clone().map(|points| points.value.0));
        let named = keys.solutions.iter().chain(&keys.reference).map(Sourced::path);
        self.secrets.extend(problem.iter().flat_map(Problem::secrets).chain(named).chain([cases]));
        let (label, settings) =
            (ProblemLabel { name: Some(name), points }, request.settings(&keys));
        (
            Member {
                label,
                path,
                settings,
                problem: problem.map_err(|error| outer.restate(error)),
            },
            keys,
        )
    }

    /// Where a problem's cases are, and any package there. Its own config is added to `layers`.
    fn open(
        &mut self,
        cases: &Path,
        layers: &mut Vec<Config>,
    ) -> Result<(Origin, Option<Problem>)> {
        let origin = self.located.origin.reach(cases)?;
        let own = self.locator.of_member(&origin, &self.located.config)?;
        let own_cases = own.as_ref().and_then(Config::own_cases);
        self.secrets.extend(own_cases.clone());
        layers.extend(own.clone());
        let open = || {
            own.iter().try_for_each(Config::require_one_problem)?;
            let origin = own_cases.map_or(Ok(origin.clone()), |cases| origin.reach(&cases))?;
            let package = package::read(&origin.folder).map_err(|error| origin.restate(error))?;
            Ok((origin, package))
        };
        open().map_err(|error| origin.restate(error))
    }

    /// What a plain folder gives, without any other problem that lies inside it.
    fn cases_of(&self, origin: &Origin, keys: &Config) -> Result<Problem> {
        let folder = &origin.folder;
        let found = find_cases(folder, Vec::new(), &self.locator, keys)?;
        if !holds_several(&found) {
            return Ok(of_folder(found, folder));
        }
        let inner = found.nested.iter().flat_map(|path| path.strip_prefix(folder));
        let skip = inner.map(Path::to_owned).collect();
        let mut problem = of_folder(find_cases(folder, skip, &self.locator, keys)?, folder);
        for inner in &found.nested {
            let inner = origin.shown(inner);
            problem.notes.push(format!("{} is left out: it is another problem", inner.display()));
        }
        Ok(problem)
    }
}

/// Fails on a flag that can be right for only one problem.
fn refuse_flags_for_one(flags: &Config) -> Result<()> {
    let given = [
        ("checker", flags.checker.program.is_some()),
        ("interactor", flags.interactor.program.is_some()),
        ("validator", flags.validator.program.is_some()),
        ("protocol", flags.checker.protocol.is_some()),
        ("reference", flags.reference.is_some()),
        ("generator", flags.generator.is_some()),
        ("format", flags.format.is_some()),
        ("solutions", flags.solutions.is_some()),
    ];
    let Some((flag, _)) = given.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    Err(Error::new(format!("--{flag} is for one problem, not for several"))
        .advise("choose it with --problem, or set the key under [problems.NAME]"))
}
