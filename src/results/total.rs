//! One student's or program's result on all problems, of which there may be only one.

use super::{Grade, GroupResult, ProblemResults, Results, Score, Submission, Verdict, Workflow};
use crate::problem::scoring::Points;

#[derive(Clone, Copy)]
pub struct Total<'a> {
    /// Its place among the submissions of each problem.
    pub index: usize,
    /// Its submission to the first problem, which says who it is.
    pub student: &'a Submission,
    /// Over all problems.
    pub grade: &'a Grade,
    pub is_of_set: bool,
    problems: &'a [ProblemResults],
}

impl<'a> Total<'a> {
    /// On this problem alone.
    pub fn on(problem: &'a ProblemResults, index: usize) -> Self {
        let (student, problems) = (&problem.submissions[index], std::slice::from_ref(problem));
        Self { index, student, grade: &student.grade, is_of_set: false, problems }
    }

    /// Each problem, and the submission to it.
    pub fn parts(self) -> impl Iterator<Item = (&'a ProblemResults, &'a Submission)> + Clone {
        let problems = self.problems.iter();
        problems.filter_map(move |problem| Some((problem, problem.submissions.get(self.index)?)))
    }

    pub fn submissions(self) -> impl Iterator<Item = &'a Submission> + Clone {
        self.parts().map(|(_, submission)| submission)
    }

    /// Under `run`, each problem may have a program of its own.
    pub fn id(self) -> String {
        let mut ids = Vec::from_iter(self.submissions().map(|part| part.id.as_str()));
        ids.dedup();
        ids.join(", ")
    }

    pub fn verdict(self) -> Verdict {
        Verdict::of_all(self.submissions().map(Submission::verdict))
    }

    /// Those of all problems, each once.
    pub fn notes(self) -> Vec<&'a String> {
        let mut notes = Vec::new();
        for note in self.submissions().flat_map(|part| &part.notes) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes
    }

    /// What the person who gave the manual marks wrote beside them.
    pub fn marker_comment(self) -> Option<&'a str> {
        let marking = self.submissions().find_map(|part| part.marking.as_ref())?;
        if marking.comment.is_empty() { None } else { Some(&marking.comment) }
    }

    /// Whether manual marks are all that it lacks for a score.
    pub fn awaits_marks(self) -> bool {
        let mut unscored = self.submissions().filter(|part| part.grade.score.is_none()).peekable();
        self.grade.score.is_none()
            && unscored.peek().is_some()
            && unscored.all(|part| part.why_unmarked().is_some())
    }

    /// As [`Submission::why_unscored`].
    pub fn why_unscored(self) -> Option<String> {
        match self.is_of_set {
            false => self.student.why_unscored(),
            true if self.grade.score.is_some() => None,
            true => self.grade.why_outdated().or_else(|| self.why_problems_are_unscored()),
        }
    }

    /// A line for each cause, after the problems that have it.
    pub(super) fn why_problems_are_unscored(self) -> Option<String> {
        let mut causes: Vec<(String, String)> = Vec::new();
        for (problem, submission) in self.parts() {
            let Some(why) = submission.why_unscored() else { continue };
            match causes.iter_mut().find(|(_, known)| *known == why) {
                Some((problems, _)) => *problems += &format!(", {}", problem.name()),
                None => causes.push((problem.name().into(), why)),
            }
        }
        let lines =
            Vec::from_iter(causes.iter().map(|(problems, why)| format!("{problems}: {why}")));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The sum of its grades, with a group for each problem.
    fn sum(self) -> Grade {
        let sum = |score: fn(&Grade) -> &Option<Score>| {
            let add =
                |sum: Points, part: &Submission| Some(&sum + &score(&part.grade).as_ref()?.exact);
            self.submissions().try_fold(Points::default(), add)
        };
        let group = |(problem, part): (&ProblemResults, &Submission)| GroupResult {
            name: problem.name().into(),
            verdict: part.verdict(),
            score: part.grade.score.clone(),
            max_score: part.grade.max_score.clone(),
            passed: part.passed(),
            cases: problem.problem.scheme.cases(),
            manual: false,
            blocked_by: None,
        };
        let max_score = sum(|grade| &grade.max_score).map(Score::from);
        Grade {
            score: sum(|grade| &grade.score).map(|points| Score::new(points, max_score.as_ref())),
            max_score,
            withheld: self
                .submissions()
                .any(|part| part.grade.withheld && part.grade.score.is_none()),
            groups: self.parts().map(group).collect(),
            ..Grade::default()
        }
    }
}

impl Results {
    /// One for each submission. The check of a set has none, since no solution is for two problems.
    pub fn totals(&self) -> impl ExactSizeIterator<Item = Total<'_>> + Clone {
        let count =
            if self.set.is_some() { self.sums.len() } else { self.first().submissions.len() };
        (0..count).map(|index| self.total(index))
    }

    pub fn total(&self, index: usize) -> Total<'_> {
        let first = Total::on(self.first(), index);
        let grade = self.sums.get(index).unwrap_or(first.grade);
        Total { grade, is_of_set: self.set.is_some(), problems: &self.problems, ..first }
    }

    /// The grade of each total.
    pub fn grades_mut(&mut self) -> Vec<&mut Grade> {
        match self.set {
            Some(_) => self.sums.iter_mut().collect(),
            None => self.problems[0].submissions.iter_mut().map(|only| &mut only.grade).collect(),
        }
    }

    /// The ids of the first problem's submissions, which in a class are those of all.
    pub fn ids(&self) -> Vec<&str> {
        self.first().submissions.iter().map(|student| student.id.as_str()).collect()
    }

    /// How many totals have no score, and a cause for that.
    pub fn needing_review(&self) -> usize {
        self.totals().filter(|total| total.why_unscored().is_some()).count()
    }

    /// Makes a set's totals anew from the grades on its problems.
    pub fn compute_totals(&mut self) {
        if self.set.is_some() && self.command() != Workflow::Check {
            let all = 0..self.first().submissions.len();
            self.sums = all.map(|index| self.total(index).sum()).collect();
        }
    }
}
