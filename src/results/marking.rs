//! The marks that a person gives for manual groups, and how they join a score.

use serde::{Deserialize, Serialize};

use super::{GroupResult, Score, ScoreReview, Submission, Verdict};
use crate::problem::ManualGroup;
use crate::problem::scoring::Points;

/// One student's row of marks, as far as it is about one problem.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Marking {
    /// One for each manual group, in their order.
    pub marks: Vec<ManualMark>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// What they add to a score, once that is computed. `None` if one is lacking.
    #[serde(skip)]
    pub sum: Option<Points>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ManualMark {
    pub group: ManualGroup,
    /// As it was typed. `None` for an empty cell.
    pub points: Option<Points>,
    /// The work that it was given for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<ScoreReview>,
}

impl ManualMark {
    /// Why a mark that was typed does not count.
    pub fn fault(&self) -> Option<String> {
        let (points, ManualGroup { name, points: max }) = (self.points.as_ref()?, &self.group);
        if points > max || points.is_negative() {
            Some(format!("the mark of {points} for {name} is not between 0 and {max}"))
        } else if self.review.as_ref().is_some_and(|review| review.outdated) {
            Some(format!(
                "their work has changed since you gave {points} for {name}; edit that mark, or \
                 confirm it by editing the comment"
            ))
        } else {
            None
        }
    }
}

impl Marking {
    /// What keeps these marks from giving a total, a line for each cause.
    fn why_incomplete(&self) -> Option<String> {
        let mut causes = Vec::from_iter(self.marks.iter().filter_map(ManualMark::fault));
        let empty = self.marks.iter().filter(|mark| mark.points.is_none());
        let empty = Vec::from_iter(empty.map(|mark| mark.group.name.as_str()));
        if !empty.is_empty() {
            causes.push(format!("no mark yet for {}", empty.join(", ")));
        }
        if causes.is_empty() { None } else { Some(causes.join("\n")) }
    }
}

impl Submission {
    /// Adds its marks, multiplied by `factor`, to the grade that its cases gave. Work that was not
    /// handed in needs no mark.
    pub(super) fn add_marks(&mut self, factor: &Points) {
        let unmarked = if self.is_missing() { Some(Points::default()) } else { None };
        let (Some(marking), grade) = (&mut self.marking, &mut self.grade) else { return };
        grade.automatic = grade.score.take();
        let mut sum = Some(Points::default());
        for mark in &marking.marks {
            let max = Score::from(&mark.group.points * factor);
            let points = mark.points.as_ref().or(unmarked.as_ref());
            let points = points.filter(|_| mark.fault().is_none()).map(|points| points * factor);
            sum = sum.zip(points.as_ref()).map(|(sum, points)| &sum + points);
            grade.max_score = grade.max_score.take().map(|all| (&all.exact + &max.exact).into());
            // Without a score from the cases, there is no table of groups.
            if grade.automatic.is_some() {
                grade.groups.push(GroupResult {
                    name: mark.group.name.clone(),
                    verdict: match &points {
                        None => Verdict::Skipped,
                        Some(points) if *points == max.exact => Verdict::Accepted,
                        Some(_) => Verdict::Partial,
                    },
                    score: points.map(|points| Score::new(points, Some(&max))),
                    max_score: Some(max),
                    manual: true,
                    passed: 0,
                    cases: 0,
                    blocked_by: None,
                });
            }
        }
        if let (Some(automatic), Some(sum)) = (&grade.automatic, &sum) {
            grade.score = Some(Score::new(&automatic.exact + sum, grade.max_score.as_ref()));
        }
        marking.sum = sum;
    }

    /// What manual marks add to its score. `None` while one is lacking.
    pub fn manual_points(&self) -> Option<Points> {
        self.marking.as_ref().map_or(Some(Points::default()), |marking| marking.sum.clone())
    }

    /// Why it has no score, if its marks are the only cause.
    pub(super) fn why_unmarked(&self) -> Option<String> {
        let is_set = self.grade.adjustment.as_ref().is_some_and(|change| change.set.is_some());
        if self.grade.score.is_some() || self.grade.automatic.is_none() && !is_set {
            return None;
        }
        self.marking.as_ref()?.why_incomplete()
    }
}
