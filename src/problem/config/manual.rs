//! Setting apart the groups that a person marks. They have no cases, so the scheme omits them.

use super::keys::GroupTable;
use crate::error::Result;
use crate::problem::model::{ManualGroup, Problem};
use crate::problem::scoring::Scoring;

/// Gives the problem its manual groups, and returns the others.
pub(super) fn set_apart(problem: &mut Problem, tables: &[GroupTable]) -> Result<Vec<GroupTable>> {
    let (manual, judged): (Vec<_>, Vec<_>) = tables.iter().cloned().partition(|table| table.manual);
    for table in manual {
        let name = &table.name;
        let is_namesake = |other: &&GroupTable| other.name.to_lowercase() == name.to_lowercase();
        if tables.iter().filter(is_namesake).count() > 1 || name.trim().is_empty() {
            return Err(name.error("each group needs a name of its own"));
        }
        if ["id", "name", "comment"].contains(&name.to_lowercase().trim()) {
            return Err(name.error("marks.csv has another column of this name"));
        }
        if table.says_how_to_judge() {
            return Err(name.error("a manual group has only `name` and `points`"));
        }
        let mut requirements = judged.iter().filter_map(|other| other.requires.as_ref());
        if let Some(requires) = requirements.find(|requires| requires.0.contains(&name.value)) {
            return Err(requires.error("a manual group cannot be required"));
        }
        problem.manual.push(ManualGroup { name: table.name.value, points: table.points.0 });
    }
    Ok(judged)
}

impl GroupTable {
    fn says_how_to_judge(&self) -> bool {
        self.cases.is_some()
            || !self.generate.is_empty()
            || self.condition.is_some()
            || self.has_own_rules()
            || self.deduct.is_some()
            || self.requires.is_some()
            || self.scoring != Scoring::default()
    }
}
