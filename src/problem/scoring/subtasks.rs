//! A scheme as a flat list of subtasks, which is how other tools take it.

use super::{Combine, GroupMember, Points, Scheme, Scoring, Worth};

#[derive(Debug, Clone, PartialEq)]
pub struct ScoredGroup {
    /// Empty if the problem has no groups.
    pub name: String,
    pub scoring: Scoring,
    pub points: Points,
    /// Each with what it is worth.
    pub cases: Vec<(usize, Points)>,
    /// The subtasks that must pass, however indirectly.
    pub requires: Vec<usize>,
}

impl Scheme {
    /// `None` for a Kattis package's tree of groups.
    pub fn subtasks(&self) -> Option<Vec<ScoredGroup>> {
        let groups = match &self.groups[..] {
            _ if self.partial_passes => return None,
            [groups @ .., _total] if !groups.is_empty() => groups,
            only => only,
        };
        let mut subtasks = Vec::new();
        for group in groups {
            let mut cases = Vec::new();
            for member in &group.members {
                let GroupMember::Cases(range, Worth::UpTo(worth) | Worth::Whole(worth)) = member
                else {
                    return None;
                };
                cases.extend(range.clone().map(|case| (case, worth.clone())));
            }
            let scoring = match group.combine {
                Combine::Sum => Scoring::Each,
                Combine::Min => Scoring::Min,
                Combine::All(_) => Scoring::All,
                Combine::Average | Combine::Max => return None,
            };
            let (mut requires, mut pending) = (Vec::new(), group.requires.clone());
            while let Some(other) = pending.pop() {
                if !requires.contains(&other) {
                    requires.push(other);
                    pending.extend(&groups.get(other)?.requires);
                }
            }
            requires.sort_unstable();
            let (name, points) = (group.name.clone(), group.max.clone()?);
            subtasks.push(ScoredGroup { name, scoring, points, cases, requires });
        }
        Some(subtasks)
    }
}
