//! The folders below `data/`. In the legacy format each is a group, which the default grader scores.
//!
//! | Ours | Theirs |
//! |---|---|
//! | `all`, `min` | the least score of cases that are each worth the whole |
//! | `each` | their average |
//! | `requires` | a folder worth nothing, before the group's own, at whose failure judging stops |
//! | cases that differ in worth or arguments | a folder for each kind |
//! | a visible case that earns points | one in `sample`, which does not count, and one in its group |

use std::collections::HashSet;

use super::names;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::problem::scoring::{Points, ScoredGroup, Scoring};
use crate::problem::{CaseSettings, Problem};
use crate::results::Verdict;

pub struct DataLayout {
    pub root: DataFolder,
    pub is_scored: bool,
    /// A submission that earns any group's points counts as accepted, or a judge would give it none.
    pub has_groups: bool,
    /// The ways in which validators are called. A folder names one by its index.
    pub validations: Vec<Validation>,
    cases: usize,
    samples: usize,
}

/// What `--group LABEL` stands for.
pub struct Validation {
    pub label: String,
    pub group: Option<String>,
    /// A case whose validators' arguments apply.
    pub case: usize,
}

pub struct DataFolder {
    pub name: String,
    /// How its members' scores combine: `sum`, `avg` or `min`.
    pub combine: &'static str,
    /// Members after one that fails are not judged.
    pub stops: bool,
    /// It is accepted if any member is.
    pub forgives: bool,
    pub points: Points,
    pub members: Members,
}

pub enum Members {
    Folders(Vec<DataFolder>),
    Cases(Cases),
}

/// Cases that each score the folder's points if they pass.
pub struct Cases {
    pub indices: Vec<usize>,
    /// What each is worth to a checker that gives absolute points.
    pub worth: Points,
    /// A case with part of its points is accepted with them.
    pub takes_partial: bool,
    pub validation: usize,
}

impl DataLayout {
    pub fn of(problem: &Problem, pass_fail: bool) -> Result<Self> {
        let groups = problem.scheme.subtasks().ok_or_else(|| {
            Error::new("the scoring of this problem cannot be exported")
                .in_file(&problem.origin.given)
        })?;
        let has_groups = groups.iter().any(|group| !group.name.is_empty());
        let is_pass_fail =
            matches!(&groups[..], [only] if only.scoring == Scoring::All && !has_groups);
        let is_scored =
            !pass_fail && !is_pass_fail && groups.iter().any(|group| !group.points.is_zero());
        let mut builder =
            FolderBuilder { problem, has_groups: has_groups && is_scored, validations: Vec::new() };

        let is_visible = |case: &usize| problem.cases[*case].visible;
        let is_sample = |group: &ScoredGroup| {
            (group.points.is_zero() || !is_scored)
                && group.cases.iter().all(|case| is_visible(&case.0))
        };
        let samples: Vec<_> = (0..problem.cases.len()).filter(is_visible).collect();
        let own =
            groups.iter().find(|group| is_sample(group) && group.cases.len() == samples.len());
        let sample = builder.unscored("sample", own.map_or("", |own| &own.name), &samples);

        let mut hidden: Vec<_> = groups.iter().filter(|group| !is_sample(group)).collect();
        if hidden.is_empty() {
            hidden.extend(&groups);
        }
        let mut placed: HashSet<_> = samples.iter().copied().collect();
        if placed.len() == problem.cases.len() {
            placed.clear();
        }
        let mut folders = Vec::new();
        for group in hidden {
            if is_scored {
                folders.push(builder.scored(group, &groups));
                continue;
            }
            let new = group.cases.iter().map(|case| case.0).filter(|&case| placed.insert(case));
            let new = Vec::from_iter(new);
            folders.extend(
                (!new.is_empty()).then(|| builder.unscored(&group.name, &group.name, &new)),
            );
        }
        let secret = match folders.pop_if(|_| !has_groups) {
            Some(only) => DataFolder { name: "secret".into(), ..only },
            None => DataFolder {
                stops: !is_scored,
                forgives: is_scored,
                ..DataFolder::sum("secret", folders)
            },
        };
        let mut top = vec![secret];
        if !samples.is_empty() {
            top.insert(0, sample);
        }
        Ok(Self {
            root: DataFolder { stops: !is_scored, ..DataFolder::sum("", top) },
            is_scored,
            has_groups: builder.has_groups,
            validations: builder.validations,
            cases: problem.cases.len(),
            samples: samples.len(),
        })
    }

    /// What a judge says of a submission whose cases have these verdicts, and whether it earns all.
    pub fn outcome(&self, verdict_of: &dyn Fn(usize) -> Verdict) -> (Verdict, bool) {
        let counted = if self.is_scored { self.secret() } else { &self.root };
        let earns = |folder: &DataFolder| folder.points.is_zero() || folder.is_passed(verdict_of);
        let is_full = match &counted.members {
            Members::Folders(groups) => groups.iter().all(earns),
            Members::Cases(_) => earns(counted),
        };
        (counted.verdict(verdict_of), is_full)
    }

    /// Whether its folders pass `--group LABEL` to the validators.
    pub fn tells_group(&self, validation: &Validation) -> bool {
        validation.group.is_some() || self.validations.len() > 1
    }

    fn secret(&self) -> &DataFolder {
        self.root.folders().last().unwrap_or(&self.root)
    }

    /// `31 cases, 2 of them samples; 100 points in 1-small (20), 2-large (80)`
    pub fn describe(&self) -> String {
        let cases =
            format!("{}, with {}", count(self.cases, "case"), count(self.samples, "sample"));
        let groups = self
            .secret()
            .folders()
            .iter()
            .map(|group| format!("{} ({})", group.name, group.points));
        let points = &self.root.points;
        match (self.is_scored, self.has_groups) {
            (false, _) => format!("{cases}; pass or fail"),
            (true, false) => {
                format!("{cases}; they share {points} points, unless --pass-fail is given")
            }
            (true, true) => {
                format!("{cases}; {points} points in {}", Vec::from_iter(groups).join(", "))
            }
        }
    }
}

impl DataFolder {
    fn sum(name: &str, mut folders: Vec<DataFolder>) -> Self {
        let names = names::in_order(folders.iter().map(|folder| &*folder.name));
        folders.iter_mut().zip(names).for_each(|(folder, name)| folder.name = name);
        let points = folders.iter().fold(Points::default(), |sum, folder| &sum + &folder.points);
        let members = Members::Folders(folders);
        Self { name: name.into(), combine: "sum", stops: false, forgives: false, points, members }
    }

    /// Its points as the default grader passes them on, rounding each score to six decimals.
    pub fn printed_points(&self) -> f64 {
        let inner = self.folders().iter().map(Self::printed_points);
        let points = match &self.members {
            Members::Cases(_) => self.points.to_string().parse().unwrap_or_default(),
            Members::Folders(_) if self.combine == "sum" => inner.sum(),
            Members::Folders(_) => inner.fold(f64::INFINITY, f64::min),
        };
        (points * 1e6).round() / 1e6
    }

    pub fn folders(&self) -> &[DataFolder] {
        if let Members::Folders(folders) = &self.members { folders } else { &[] }
    }

    /// As the default grader decides under `first_error`. A case that was not run plays no part.
    fn verdict(&self, verdict_of: &dyn Fn(usize) -> Verdict) -> Verdict {
        let verdicts: Vec<_> = match &self.members {
            Members::Folders(folders) => {
                folders.iter().map(|inner| inner.verdict(verdict_of)).collect()
            }
            Members::Cases(cases) => {
                let own = |&case: &usize| match verdict_of(case) {
                    Verdict::Partial if cases.takes_partial => Verdict::Accepted,
                    verdict => verdict,
                };
                cases.indices.iter().map(own).collect()
            }
        };
        if self.forgives && verdicts.contains(&Verdict::Accepted) {
            return Verdict::Accepted;
        }
        Verdict::of_all(verdicts.into_iter())
    }

    fn is_passed(&self, verdict_of: &dyn Fn(usize) -> Verdict) -> bool {
        match &self.members {
            Members::Folders(folders) => folders.iter().all(|folder| folder.is_passed(verdict_of)),
            Members::Cases(cases) => {
                cases.indices.iter().all(|&case| verdict_of(case) == Verdict::Accepted)
            }
        }
    }
}

struct FolderBuilder<'a> {
    problem: &'a Problem,
    has_groups: bool,
    validations: Vec<Validation>,
}

impl FolderBuilder<'_> {
    /// Cases that earn nothing, and must all pass.
    fn unscored(&mut self, name: &str, group: &str, cases: &[usize]) -> DataFolder {
        let zero = Points::default();
        let cases = cases.iter().map(|&case| (case, zero.clone())).collect();
        let (name_of_group, scoring, requires) = (group.into(), Scoring::All, Vec::new());
        let group = ScoredGroup { name: name_of_group, scoring, points: zero, cases, requires };
        DataFolder { name: name.into(), ..self.own_cases(&group) }
    }

    fn scored(&mut self, group: &ScoredGroup, all: &[ScoredGroup]) -> DataFolder {
        let own = self.own_cases(group);
        if group.requires.is_empty() {
            return own;
        }
        let mut folders = Vec::new();
        for needed in group.requires.iter().map(|&index| &all[index]) {
            let cases = Vec::from_iter(needed.cases.iter().map(|case| case.0));
            folders.push(self.unscored(&needed.name, &needed.name, &cases));
        }
        folders.push(own);
        DataFolder { stops: true, ..DataFolder::sum(&group.name, folders) }
    }

    fn own_cases(&mut self, group: &ScoredGroup) -> DataFolder {
        let settings = |case: usize| &*self.problem.cases[case].settings;
        let mut kinds: Vec<(Vec<usize>, &Points)> = Vec::new();
        for (case, worth) in &group.cases {
            let is_alike = |kind: &&mut (Vec<usize>, &Points)| {
                kind.1 == worth && are_alike(settings(kind.0[0]), settings(*case))
            };
            match kinds.iter_mut().find(is_alike) {
                Some(kind) => kind.0.push(*case),
                None => kinds.push((vec![*case], worth)),
            }
        }
        let is_each = group.scoring == Scoring::Each;
        let forgives = is_each && self.has_groups && !group.points.is_zero();
        let mut folders = Vec::new();
        for (indices, worth) in kinds {
            let points =
                if is_each { worth * &Points::whole(indices.len()) } else { group.points.clone() };
            let takes_partial = group.scoring != Scoring::All && !points.is_zero();
            let validation = self.validation(&group.name, indices[0]);
            let cases = Cases { indices, worth: worth.clone(), takes_partial, validation };
            let (name, combine) =
                (format!("part{}", folders.len() + 1), if is_each { "avg" } else { "min" });
            let members = Members::Cases(cases);
            folders.push(DataFolder { name, combine, stops: !is_each, forgives, points, members });
        }
        let name = if group.name.is_empty() { "other" } else { &group.name };
        match folders.pop_if(|only| only.name == "part1") {
            Some(only) => DataFolder { name: name.into(), ..only },
            None if is_each => DataFolder { forgives, ..DataFolder::sum(name, folders) },
            None => {
                let points = group.points.clone();
                DataFolder { combine: "min", stops: true, points, ..DataFolder::sum(name, folders) }
            }
        }
    }

    fn validation(&mut self, group: &str, case: usize) -> usize {
        let args = |case: usize| &self.problem.cases[case].settings.validator_args;
        let group = Some(group).filter(|name| !name.is_empty());
        let is_it =
            |known: &Validation| known.group.as_deref() == group && args(known.case) == args(case);
        self.validations.iter().position(is_it).unwrap_or_else(|| {
            let mut taken =
                self.validations.iter().map(|known| known.label.to_ascii_lowercase()).collect();
            let label = names::unused(&mut taken, "", group.unwrap_or("none"));
            self.validations.push(Validation { label, group: group.map(Into::into), case });
            self.validations.len() - 1
        })
    }
}

/// Whether two cases can share a folder, whose arguments are for all that it holds.
fn are_alike(one: &CaseSettings, other: &CaseSettings) -> bool {
    (&one.compare, &one.checker_args, &one.validator_args)
        == (&other.compare, &other.checker_args, &other.validator_args)
}
