//! The results of several problems, and each submission's total over them.
//!
//! A total is a submission with no cases, whose groups are the problems. So whatever takes scores,
//! such as a gradebook, a roster or an adjustment, takes a set's as it takes one problem's.

use super::{
    Grade, GroupResult, ProblemFacts, Results, Score, State, Submission, Verdict, Workflow,
};
use crate::base::text::ByteString;
use crate::problem::SetFacts;
use crate::problem::scoring::Points;

impl Results {
    /// `problems` must not be empty. Unless they are of `check`, all have the same submissions in order.
    pub fn of_set(set: SetFacts, problems: Vec<Results>) -> Self {
        let first = &problems[0];
        let isolations = problems.iter().filter(|problem| !problem.submissions.is_empty());
        // The weakest is what can be promised of all.
        let isolation =
            isolations.map(|problem| problem.isolation).max().unwrap_or(first.isolation);
        let mut whole = Self {
            complete: problems.iter().all(|problem| problem.complete),
            set: Some(set),
            class: first.class.clone(),
            shard: first.shard.clone(),
            ..Self::new(first.command, isolation, ProblemFacts::default())
        };
        whole.problems = problems;
        whole.compute_totals();
        whole
    }

    /// The results of each problem: those of a set, or else these themselves.
    pub fn each_problem(&self) -> &[Results] {
        if self.set.is_some() { &self.problems } else { std::slice::from_ref(self) }
    }

    /// Where the problem or the set lies, as the user named it.
    pub fn path(&self) -> &ByteString {
        self.set.as_ref().map_or(&self.problem.cases, |set| &set.path)
    }

    /// A problem's name within its set, or nothing.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// One submission's record on each problem, by its index among the totals.
    pub fn parts_of(&self, index: usize) -> impl Iterator<Item = (&Results, &Submission)> {
        let problems = self.problems.iter();
        problems.filter_map(move |problem| Some((problem, problem.submissions.get(index)?)))
    }

    /// Makes a set's submissions anew from those of its problems.
    pub fn compute_totals(&mut self) {
        let Some(first) = self.problems.first().filter(|_| self.command != Workflow::Check) else {
            return;
        };
        let total = |index| total(&Vec::from_iter(self.parts_of(index)));
        self.submissions = (0..first.submissions.len()).map(total).collect();
    }
}

fn total(parts: &[(&Results, &Submission)]) -> Submission {
    let submissions = || parts.iter().map(|&(_, submission)| submission);
    let sum = |score: fn(&Submission) -> &Option<Score>| {
        let add = |sum: Points, part| Some(&sum + &score(part).as_ref()?.exact);
        submissions().try_fold(Points::default(), add)
    };
    let max_score = sum(|part| &part.grade.max_score).map(Score::from);
    let mut reasons: Vec<(Vec<&str>, String)> = Vec::new();
    for (problem, submission) in parts {
        let Some(why) = submission.why_unscored() else { continue };
        match reasons.iter_mut().find(|(_, known)| *known == why) {
            Some((problems, _)) => problems.push(problem.name()),
            None => reasons.push((vec![problem.name()], why)),
        }
    }
    let reasons = reasons.iter().map(|(problems, why)| format!("{}: {why}", problems.join(", ")));
    let reasons = Vec::from_iter(reasons).join("\n");
    let first = parts[0].1;
    let mut notes = first.notes.clone();
    for note in submissions().flat_map(|part| &part.notes) {
        if !notes.contains(note) {
            notes.push(note.clone());
        }
    }
    let mut ids: Vec<_> = submissions().map(|part| part.id.as_str()).collect();
    ids.dedup();
    Submission {
        id: ids.join(", "),
        name: first.name.clone(),
        late: first.late,
        source: first.source.clone(),
        notes,
        why_no_total: (!reasons.is_empty()).then_some(reasons),
        state: State::Judged(Verdict::of_all(submissions().map(Submission::verdict))),
        grade: Grade {
            score: sum(|part| &part.grade.score)
                .map(|points| Score::new(points, max_score.as_ref())),
            max_score,
            withheld: submissions().any(|part| part.grade.withheld && part.grade.score.is_none()),
            groups: parts
                .iter()
                .map(|(problem, submission)| as_group(problem, submission))
                .collect(),
            ..Grade::default()
        },
        ..Submission::default()
    }
}

fn as_group(problem: &Results, submission: &Submission) -> GroupResult {
    GroupResult {
        name: problem.name().into(),
        verdict: submission.verdict(),
        score: submission.grade.score.clone(),
        max_score: submission.grade.max_score.clone(),
        passed: submission.passed(),
        cases: problem.problem.scheme.cases(),
        blocked_by: None,
    }
}
