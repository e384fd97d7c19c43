//! Several problems: those of `[problems.NAME]`, or the packages and configured folders in a
//! folder. One that cannot be loaded keeps its place, with its error.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assemble::{find_cases, finish, of_folder, set_aside};
use super::case::IssueKind;
use super::config::{CONFIG_NAME, Layer, Layers, Reach, nearest};
use super::discover::{Discovered, natural_key};
use super::leaks::PublicFiles;
use super::locate::{Located, Locator, Scope};
use super::model::Problem;
use super::origin::{Origin, Unpacked};
use super::overrides::Overrides;
use super::paths::outermost;
use super::scoring::Points;
use super::settings::Settings;
use super::{package, selection};
use crate::base::units::count;
use crate::error::{Error, Result};

/// How many problems' names a message lists.
const MAX_NAMED: usize = 30;

#[derive(Debug, Clone)]
pub struct ProblemSet {
    /// The folder or zip, as the user knows it.
    pub given: PathBuf,
    /// The set's own `grader.toml`.
    pub config: Option<PathBuf>,
    /// Those that `--problem` and `--only` select, in the order of the set. Never empty.
    pub members: Vec<Member>,
    /// Those that they leave out. Such a problem has a name, points and files, but no cases.
    pub unselected: Vec<Member>,
    /// What no submission may see, of every problem, selected or not. None is inside another.
    pub secrets: Vec<PathBuf>,
    /// What was set aside while loading, for the header.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub name: String,
    /// Its folder or zip, as the user knows it.
    pub path: PathBuf,
    /// What its scores are scaled to. `None` leaves it its own full marks.
    pub points: Option<Points>,
    /// As [`Problem::submission_files`], which are known even if it cannot be loaded.
    pub submission_files: Vec<String>,
    /// The set's, under its own. Its `jobs` count only where it is the one problem.
    pub settings: Settings,
    pub problem: Result<Problem>,
}

impl ProblemSet {
    /// Its one selected problem, from which the others stay hidden.
    pub(super) fn into_only(mut self) -> Result<(Settings, Problem)> {
        if self.members.len() > 1 {
            let cause = format!("there are {}", count(self.members.len(), "problem"));
            return Err(Error::new(format!("{cause}, and this takes one"))
                .in_file(&self.given)
                .advise(format!("choose it with --problem: {}", listed(&self.members))));
        }
        let Member { settings, problem, .. } = self.members.remove(0);
        let mut problem = problem?;
        problem.hidden.extend(self.secrets);
        problem.notes.extend(self.notes);
        Ok((settings, problem))
    }

    /// Applies `--only`, which also leaves out the problems in which it selects nothing.
    pub(super) fn select_cases(&mut self, flags: &Overrides) -> Result<()> {
        let mut problems: Vec<_> =
            self.members.iter_mut().flat_map(|member| &mut member.problem).collect();
        if problems.is_empty() {
            return Ok(());
        }
        flags.require_used(&problems.iter().map(|problem| &**problem).collect::<Vec<_>>())?;
        selection::select_cases(flags, &mut problems)?;
        let is_left_out = |member: &mut Member| {
            let is_empty =
                |problem: &Problem| problem.selected.is_empty() && problem.issues.is_empty();
            flags.selects_cases() && member.problem.as_ref().is_ok_and(is_empty)
        };
        self.unselected.extend(self.members.extract_if(.., is_left_out).map(Member::left_out));
        Ok(())
    }
}

impl Member {
    fn left_out(self) -> Self {
        Self { problem: Err(Error::new("this problem is not selected")), ..self }
    }
}

/// Whether a folder is a set. A config that lies among its cases, with none of its own, is data.
pub(super) fn holds_several(found: &Discovered) -> bool {
    let nested: HashSet<&Path> = found.nested.iter().map(PathBuf::as_path).collect();
    let is_nested = |path: &Path| path.ancestors().any(|folder| nested.contains(folder));
    let mut pairs = found.cases.iter().filter(|case| case.answer.is_some());
    !nested.is_empty()
        && (nested.iter().any(|folder| package::format_of(folder).is_some())
            || found.cases.iter().any(|case| is_nested(&case.input))
            || pairs.next().is_none())
}

/// Fails if `--problem` selects from what is a single problem.
pub(super) fn require_no_selection(flags: &Overrides, origin: &Origin) -> Result<()> {
    match flags.problem.first() {
        Some(name) if flags.builtin().is_none() => {
            Err(Error::new(format!("--problem {name} selects nothing: this is a single problem"))
                .in_file(&origin.given)
                .advise("leave it out, or name the folder of the whole set with --cases"))
        }
        _ => Ok(()),
    }
}

/// A problem of a set, before it is loaded.
struct Unloaded<'a> {
    name: String,
    cases: PathBuf,
    table: Option<Layer<'a>>,
    /// Why it cannot be loaded, if that is known already.
    fault: Option<Error>,
}

pub(super) struct SetLoader<'a> {
    pub located: &'a Located,
    pub locator: &'a mut Locator,
    pub flags: &'a Overrides,
}

impl SetLoader<'_> {
    /// The problems of `[problems.NAME]`, of which those that are `chosen` are selected, or all.
    pub fn declared(&mut self, chosen: &[String]) -> Result<ProblemSet> {
        let Located { origin, config, .. } = self.located;
        let mut candidates = Vec::new();
        for member in config.members() {
            let mut fault = None;
            if !member.cases.exists() {
                let cause =
                    format!("no such folder or zip: {}", origin.shown(&member.cases).display());
                let advice = "set `cases` to its folder, zip or package";
                fault = Some(config.error_at(member.span, cause).advise(advice));
            }
            let (name, table) = (member.name.into(), Some(member.layer));
            candidates.push(Unloaded { name, cases: member.cases, table, fault });
        }
        self.load(candidates, chosen)
    }

    /// The problems in a folder. Cases that belong to none of them must not go unnoticed, so their
    /// subfolder is a problem that cannot be loaded.
    pub fn found(&mut self, found: Discovered) -> Result<ProblemSet> {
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
            let name = name.to_string_lossy().replace('/', "-");
            candidates.push(Unloaded { name, cases, table: None, fault });
        }
        candidates.sort_by_cached_key(|candidate| {
            natural_key(candidate.cases.as_os_str().as_encoded_bytes())
        });
        self.load(candidates, &self.flags.problem)
    }

    fn load(&mut self, candidates: Vec<Unloaded>, chosen: &[String]) -> Result<ProblemSet> {
        let Located { origin, config, scope } = self.located;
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
            self.flags.require_fit_for_several()?;
        }

        let flags = Overrides { problem: Vec::new(), ..self.flags.clone() };
        let no_flags = Overrides::default();
        let mut secrets: Vec<PathBuf> = config.path.iter().cloned().collect();
        let (mut members, mut unselected) = (Vec::new(), Vec::new());
        for candidate in candidates {
            if is_chosen(&candidate.name) {
                members.push(self.member(candidate, &flags, &mut secrets));
            } else {
                unselected.push(self.member(candidate, &no_flags, &mut secrets));
            }
        }
        let all = members.iter().chain(&unselected).flat_map(|member| &member.problem);
        for problem in members.iter().flat_map(|member| &member.problem) {
            let public = PublicFiles::of(problem)?;
            let mut others = all.clone().filter(|other| !std::ptr::eq(*other, problem));
            others.try_for_each(|other| public.refuse_secrets_of(other))?;
        }
        let unselected = unselected.into_iter().map(Member::left_out).collect();
        let mut notes = std::mem::take(&mut self.locator.notes);
        if *scope == Scope::Other {
            notes.extend(set_aside(config));
        }
        let zip = origin.unpacked.as_ref().map(Arc::as_ref).map(Unpacked::paths);
        let secrets =
            outermost(secrets.iter().map(PathBuf::as_path).chain(zip.into_iter().flatten()));
        let config = config.path.as_deref().map(|path| origin.shown(path));
        Ok(ProblemSet { given: origin.given.clone(), config, members, unselected, secrets, notes })
    }

    /// Loads one problem, and adds to `secrets` all that is known of it, even if it is broken.
    fn member(
        &mut self,
        candidate: Unloaded,
        flags: &Overrides,
        secrets: &mut Vec<PathBuf>,
    ) -> Member {
        let Located { origin: outer, config, scope } = self.located;
        let Unloaded { name, cases, table, fault } = candidate;
        let opened = fault.map_or_else(|| outer.reach(&cases), Err).and_then(|origin| {
            let own = self.locator.of_member(&origin, config)?;
            Ok((origin, own))
        });
        let own = opened.as_ref().ok().and_then(|(_, own)| own.as_ref());
        let reach = if *scope == Scope::Other { Reach::Machine } else { Reach::Defaults };
        let layers = [table, own.map(|own| own.layer(Reach::Own)), Some(config.layer(reach))];
        let layers = Layers(layers.into_iter().flatten().collect());
        let described = layers.reaching(Reach::Defaults);

        let problem = opened.as_ref().map_err(Error::clone).and_then(|(origin, own)| {
            let load = || {
                let mut origin = origin.clone();
                if let Some(own) = own {
                    own.require_one_problem()?;
                    origin =
                        own.cases().map_or(Ok(origin.clone()), |cases| origin.reach(&cases))?;
                }
                finish(self.cases_of(&origin, &layers, flags)?, &origin, &layers, flags)
            };
            load().map_err(|error| origin.restate(error))
        });
        secrets.extend(problem.iter().flat_map(Problem::secrets));
        let path = outer.shown(&cases);
        let named = [own.and_then(|own| own.cases()), described.solutions(), described.reference()];
        secrets.extend(named.into_iter().flatten().chain([cases]));
        Member {
            name,
            path,
            points: described.points(),
            submission_files: described.submission_files(),
            settings: layers.settings(flags),
            problem: problem.map_err(|error| outer.restate(error)),
        }
    }

    /// What the package or the folder gives, without any other problem that lies inside it.
    fn cases_of(&self, origin: &Origin, layers: &Layers, flags: &Overrides) -> Result<Problem> {
        let folder = &origin.folder;
        if let Some(format) = package::format_of(folder) {
            return (format.read)(folder);
        }
        let found = find_cases(folder, Vec::new(), self.locator, layers, flags);
        if !holds_several(&found) {
            return Ok(of_folder(found, folder));
        }
        let inner = found.nested.iter().flat_map(|path| path.strip_prefix(folder));
        let skip = inner.map(Path::to_owned).collect();
        let mut problem = of_folder(find_cases(folder, skip, self.locator, layers, flags), folder);
        for inner in &found.nested {
            let inner = origin.shown(inner);
            problem.notes.push(format!("{} is left out: it is another problem", inner.display()));
        }
        Ok(problem)
    }
}

fn listed(members: &[Member]) -> String {
    let mut names: Vec<_> =
        members.iter().take(MAX_NAMED).map(|member| member.name.as_str()).collect();
    if members.len() > MAX_NAMED {
        names.push("…");
    }
    names.join(", ")
}

#[cfg(test)]
mod tests;
