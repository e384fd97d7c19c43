//! A Kattis package's groups as a [`Scheme`].
//!
//! A pass-fail problem has no score of its own, so it gets 100 if it is accepted and otherwise 0.

use std::ops::Range;

use super::ProblemKind;
use super::data::{GroupFolder, GroupFolders};
use crate::error::{Error, Result};
use crate::problem::case::Case;
use crate::problem::package::yaml::Words;
use crate::problem::scoring::{Combine, DecidedBy, Group, GroupMember, Points, Scheme, Worth};

/// What a folder holds directly, in order: the indices of some cases, and the subfolder they are in.
type Child<'a> = (Range<usize>, Option<&'a [u8]>);

fn children<'a>(cases: &'a [Case], within: Range<usize>, folder: &[u8]) -> Vec<Child<'a>> {
    let skip = folder.len() + usize::from(!folder.is_empty());
    let subfolder = |case: &'a Case| {
        memchr::memchr(b'/', &case.name[skip..]).map(|end| &case.name[..skip + end])
    };
    let (mut children, mut start) = (Vec::<Child>::new(), within.start);
    for name in cases[within].iter().map(subfolder) {
        match children.last_mut() {
            Some((indices, last)) if *last == name => indices.end += 1,
            _ => children.push((start..start + 1, name)),
        }
        start += 1;
    }
    children
}

fn named(name: &[u8]) -> Group {
    Group { name: String::from_utf8_lossy(name).into_owned(), ..Group::default() }
}

fn fault(folder: &GroupFolder, cause: impl std::fmt::Display) -> Error {
    Error::new(cause).in_file(&folder.path)
}

fn text(words: &Option<Words>) -> Option<String> {
    words.as_ref().map(|words| words.0.join(" ")).filter(|text| !text.is_empty())
}

fn number(folder: &GroupFolder, key: &str, text: &str) -> Result<Points> {
    text.parse().map_err(|why| fault(folder, format!("`{key}`: {why}")))
}

/// Every folder is a group, graded by the default grader.
pub fn legacy(cases: &[Case], folders: &GroupFolders, kind: &ProblemKind) -> Result<Scheme> {
    let mut tree = GroupTree { cases, folders, kind, groups: Vec::new() };
    tree.add(b"", 0..cases.len())?;
    let mut groups = tree.groups;
    let total = match kind.scoring {
        true => Group { max: groups[0].max.clone(), ..Group::total([0]) },
        false => Group::pass_fail(vec![GroupMember::Group(0)]),
    };
    groups.push(total);
    let scheme = Scheme::new(cases.len(), groups);
    let open_ended = kind.scoring && (kind.minimise || gives_points(kind));
    Ok(if open_ended { scheme } else { scheme.with_full_marks() })
}

/// Whether the output validator may give a case any number of points.
fn gives_points(kind: &ProblemKind) -> bool {
    kind.custom_score || (!kind.legacy && kind.scoring && kind.custom)
}

struct GroupTree<'a> {
    cases: &'a [Case],
    folders: &'a GroupFolders,
    kind: &'a ProblemKind,
    groups: Vec<Group>,
}

impl GroupTree<'_> {
    /// Adds the folder's group and then those below it, and returns its index.
    fn add(&mut self, name: &[u8], cases: Range<usize>) -> Result<usize> {
        let (folder, index) = (&self.folders[name], self.groups.len());
        let (group, worth) = self.group(name, folder)?;
        self.groups.push(group);
        let mut flags = folder.keys.grader_flags.iter().flat_map(|flags| &flags.0);
        let ignore_sample = name.is_empty() && flags.any(|flag| flag == "ignore_sample");
        for (cases, subfolder) in children(self.cases, cases, name) {
            let member = match subfolder {
                Some(subfolder) => GroupMember::Group(self.add(subfolder, cases)?),
                None => GroupMember::Cases(cases, worth.clone()),
            };
            if !(ignore_sample && subfolder == Some(b"sample")) {
                self.groups[index].members.push(member);
            }
        }
        Ok(index)
    }

    /// The folder's group without its members, and what a case in it is worth.
    fn group(&self, name: &[u8], folder: &GroupFolder) -> Result<(Group, Worth)> {
        // A table of groups that are all worth nothing would say nothing.
        let (keys, mut group) = (&folder.keys, named(if self.kind.scoring { name } else { b"" }));
        group.grader.decided_by = DecidedBy::WorstError;
        for flag in keys.grader_flags.iter().flat_map(|flags| &flags.0) {
            match flag.as_str() {
                "sum" => group.combine = Combine::Sum,
                "avg" => group.combine = Combine::Average,
                "min" => group.combine = Combine::Min,
                "max" => group.combine = Combine::Max,
                "worst_error" | "no_errors" => group.grader.decided_by = DecidedBy::WorstError,
                "first_error" => group.grader.decided_by = DecidedBy::FirstError,
                "always_accept" => group.grader.decided_by = DecidedBy::AlwaysAccept,
                "accept_if_any_accepted" => group.grader.pass_if_any_passes = true,
                // The default grader ignores flags that it does not know.
                _ => {}
            }
        }
        group.grader.stop_at_failure = match keys.on_reject.as_deref() {
            None | Some("break" | "first_error") => true,
            Some("continue" | "grade") => false,
            Some(other) => {
                return Err(fault(
                    folder,
                    format!("`on_reject` is `{other}`, not break or continue"),
                ));
            }
        };
        let score = |key, words, usual: usize| match text(words) {
            _ if !self.kind.scoring => Ok(Points::default()),
            Some(text) => number(folder, key, &text),
            None => Ok(Points::whole(usual)),
        };
        group.grader.failed_case_earns = score("reject_score", &keys.reject_score, 0)?;
        let best = keys.range.as_ref().and_then(|range| range.0.get(1)?.parse().ok());
        group.max = best.filter(|_| !self.kind.minimise);
        let accepted = score("accept_score", &keys.accept_score, 1)?;
        let worth = match (self.kind.custom_score && self.kind.scoring, gives_points(self.kind)) {
            (true, _) => Worth::Stated,
            (_, true) => Worth::Usually(accepted),
            _ => Worth::Whole(accepted),
        };
        Ok((group, worth))
    }
}

/// The score is that of `secret`, which holds either cases or one level of groups.
pub fn modern(cases: &[Case], folders: &GroupFolders, kind: &ProblemKind) -> Result<Scheme> {
    if !kind.scoring {
        return Ok(Scheme::pass_fail(cases.len()));
    }
    let samples = cases.partition_point(|case| case.name.starts_with(b"sample/"));
    let zero = Points::default();
    let members = vec![GroupMember::Cases(0..samples, Worth::Usually(zero.clone()))];
    let (combine, max) = (Combine::All(zero.clone()), Some(zero));
    let mut groups = vec![Group { members, combine, max, ..named(b"sample") }];
    let Some(secret) = folders.get(&b"secret"[..]) else {
        return Err(fault(&folders[&[][..]], "a scoring problem needs cases in `secret`"));
    };
    let children = children(cases, samples..cases.len(), b"secret");
    let group_of =
        |(_, name): &Child| name.map(|name| &folders[name]).filter(|folder| folder.has_file);
    let grouped = children.iter().any(|child| group_of(child).is_some());
    groups.push(modern_group(b"secret", secret, samples..cases.len(), &groups)?);
    for child in children.iter().filter(|_| grouped) {
        let (Some(folder), (cases, Some(name))) = (group_of(child), child) else {
            let stray = String::from_utf8_lossy(&cases[child.0.start].name);
            return Err(fault(secret, format!("`secret` has groups, and `{stray}` is in none")));
        };
        let mut group = modern_group(name, folder, cases.clone(), &groups)?;
        if group.max.is_none() && groups[1].max.is_some() {
            return Err(fault(folder, "this group needs a `max_score`, since `secret` has one"));
        }
        group.requires.extend(&groups[1].requires);
        groups.push(group);
    }
    if grouped {
        groups[1].members = (2..groups.len()).map(GroupMember::Group).collect();
    }
    let stated = groups[1].max.clone();
    groups.push(Group { max: stated.clone(), ..Group::total([1]) });
    let scheme = Scheme::new(cases.len(), groups);
    let Some(stated) = stated.map(|max| max.rounded(None)) else { return Ok(scheme) };
    let scheme = scheme.with_full_marks();
    match scheme.max().filter(|&full| full > stated) {
        Some(full) => Err(fault(secret, format!("the groups give {full} points, of {stated}"))),
        None => Ok(scheme),
    }
}

fn modern_group(
    name: &[u8],
    folder: &GroupFolder,
    cases: Range<usize>,
    earlier: &[Group],
) -> Result<Group> {
    let (keys, is_secret) = (&folder.keys, name == b"secret");
    let max = match text(&keys.max_score).as_deref() {
        None => is_secret.then(|| Points::whole(100)),
        Some("unbounded") => None,
        Some(text) => Some(number(folder, "max_score", text)?),
    };
    let usual = if is_secret { "sum" } else { "pass-fail" };
    let (combine, worth) = match (keys.score_aggregation.as_deref().unwrap_or(usual), max.clone()) {
        ("sum", max) => (Combine::Sum, max.map(|max| Worth::UpTo(max.share(cases.len())))),
        ("min", max) => (Combine::Min, max.map(Worth::UpTo)),
        ("pass-fail", Some(max)) => (Combine::All(max.clone()), Some(Worth::Whole(max))),
        ("pass-fail", None) => return Err(fault(folder, "a pass-fail group needs a `max_score`")),
        (other, _) => {
            let cause = format!("`score_aggregation` is `{other}`, not pass-fail, sum or min");
            return Err(fault(folder, cause));
        }
    };
    let requires = keys.require_pass.iter().flat_map(|names| &names.0).map(|name| {
        let is_it =
            |group: &Group| group.name == *name || group.name.strip_prefix("secret/") == Some(name);
        let index = earlier.iter().position(is_it).filter(|_| name != "secret");
        index.ok_or_else(|| fault(folder, format!("`require_pass`: `{name}` is no earlier group")))
    });
    let members = vec![GroupMember::Cases(cases, worth.unwrap_or(Worth::Stated))];
    Ok(Group { members, combine, max, requires: requires.collect::<Result<_>>()?, ..named(name) })
}
