//! From the verdicts of a submission's cases to its own verdict and score.

use std::collections::{BTreeSet, HashMap};

use super::{CaseResult, Grade, GroupResult, ProblemResults, Score, State, Submission, Verdict};
use crate::doubt::Doubt;
use crate::problem::scoring::{GroupScore, Mark, Points, Scheme};

/// If this many programs are handed in and none builds, the set-up is at fault.
const MIN_UNBUILT_CLASS: usize = 5;

impl ProblemResults {
    /// The cases that something failed for another cause than its answer, and that nothing passed.
    pub fn cases_nobody_finishes(&self) -> Vec<usize> {
        let cases = || self.submissions.iter().flat_map(|submission| &submission.cases);
        let unfinished =
            cases().filter(|case| case.verdict.is_failure() && !case.verdict.is_answer());
        let mut unfinished: BTreeSet<usize> = unfinished.map(|case| case.index).collect();
        for case in cases().filter(|case| case.verdict == Verdict::Accepted) {
            unfinished.remove(&case.index);
        }
        unfinished.into_iter().collect()
    }

    /// Scores every submission, with the doubts that only all of them together can raise.
    pub fn compute_scores(&mut self) {
        let has_program = |submission: &&Submission| submission.program.is_some();
        let programs: Vec<_> = self.submissions.iter().filter(has_program).collect();
        let nobody_builds = programs.len() >= MIN_UNBUILT_CLASS
            && programs.iter().all(|submission| submission.limits.is_none());
        let unfinished = self.cases_nobody_finishes();
        self.problem.reference_fails.retain(|case, _| unfinished.binary_search(case).is_ok());

        let mut importers: HashMap<String, usize> = HashMap::new();
        for name in self.submissions.iter().flat_map(|submission| &submission.missing_imports) {
            *importers.entry(name.clone()).or_default() += 1;
        }

        let scale = self.scale();
        for submission in &mut self.submissions {
            // What two students import, the course has probably taught.
            for name in submission.missing_imports.iter().filter(|&name| importers[name] > 1) {
                let doubt = Doubt::NotInstalled(name.clone());
                if !submission.doubts.contains(&doubt) {
                    submission.doubts.push(doubt);
                }
            }
            submission.doubts.retain(|doubt| *doubt != Doubt::NobodyBuilds);
            if nobody_builds && submission.is_unbuilt() {
                submission.doubts.push(Doubt::NobodyBuilds);
            }
            submission.settle_notebook_doubts();
            for case in &mut submission.cases {
                case.doubt.take_if(|doubt| **doubt == Doubt::ReferenceFailsAlike);
                if self.problem.reference_fails.get(&case.index) == Some(&case.verdict) {
                    case.doubt.get_or_insert(Box::new(Doubt::ReferenceFailsAlike));
                }
            }
            submission.compute_score(&self.problem.scheme, &scale);
            submission.add_marks(&scale);
        }
    }

    /// A problem's full marks, with those of its manual groups, where they have a bound.
    pub fn max_score(&self) -> Option<Score> {
        self.points.clone().or_else(|| self.unscaled_max().map(Score::from))
    }

    fn unscaled_max(&self) -> Option<Points> {
        let of_cases = self.problem.scheme.exact_max()?.clone();
        Some(self.problem.manual.iter().fold(of_cases, |sum, group| &sum + &group.points))
    }

    /// What each of its own points is worth in its set.
    fn scale(&self) -> Points {
        match (&self.points, self.unscaled_max()) {
            (Some(points), Some(max)) if !max.is_zero() => &points.exact / &max,
            _ => Points::whole(1),
        }
    }
}

impl Submission {
    /// One mark for each of the problem's `count` cases.
    pub fn marks(&self, count: usize) -> Vec<Mark> {
        let mut marks = vec![Mark::NotRun; count];
        for case in self.cases.iter().filter(|case| case.index < count) {
            marks[case.index] = case.mark();
        }
        marks
    }

    /// Its own doubts and those of its cases, each once.
    pub fn all_doubts(&self) -> BTreeSet<&Doubt> {
        let of_cases = self.cases.iter().filter_map(|case| case.doubt.as_deref());
        self.doubts.iter().chain(of_cases).collect()
    }

    /// A notebook that compiles is plain Python. A command that was left out of it, such as `%run`,
    /// can explain only that it never gets to an answer.
    fn settle_notebook_doubts(&mut self) {
        let compiles = !self.is_unbuilt();
        let answers = self.cases.iter().any(|case| {
            let output = case.detail().output();
            match case.verdict {
                Verdict::WrongAnswer => output.is_some_and(|output| output.size > 0),
                verdict => verdict != Verdict::RuntimeError,
            }
        });
        self.doubts.retain(|doubt| match doubt {
            Doubt::NotPlainPython { command, .. } => !compiles || command.is_some() && !answers,
            _ => true,
        });
    }

    /// Whether it would have earned more than `points`, had its doubted failures passed.
    fn may_deserve_more(&self, points: &Points, scheme: &Scheme) -> bool {
        if self.doubts_accepted || self.all_doubts().is_empty() {
            return false;
        }
        let mut best = vec![Mark::Passed; scheme.cases()];
        // If what is not installed crashes some cases, it does not explain the others.
        let is_only_import =
            self.doubts.iter().all(|doubt| matches!(doubt, Doubt::NotInstalled(_)));
        let has_crashed = |case: &CaseResult| case.verdict == Verdict::RuntimeError;
        let covers_all = !is_only_import || !self.cases.iter().any(has_crashed);
        for case in self.cases.iter().filter(|case| case.index < scheme.cases()) {
            let is_covered = !self.doubts.is_empty() && (covers_all || has_crashed(case));
            let is_doubted = case.doubt.is_some() || is_covered;
            if !(is_doubted && case.verdict.is_failure()) {
                best[case.index] = case.mark();
            }
        }
        !scheme.evaluate(&best).is_ok_and(|best| best.total.exact <= *points)
    }

    /// Sets the verdict and the grade from the cases.
    ///
    /// A program that does not compile, or is missing, scores zero. Otherwise there is a score only
    /// if every case was judged: what we did not find out is never counted against a submission,
    /// and nor is a failure that needs review. All points are multiplied by `factor`.
    pub fn compute_score(&mut self, scheme: &Scheme, factor: &Points) {
        let verdicts = self.cases.iter().map(|case| case.verdict);
        if !self.cases.is_empty() {
            self.state = State::Judged(Verdict::of_all(verdicts.clone()));
        }
        let is_whole = !self.cases.is_empty() && self.cases.len() == scheme.cases();
        let judged = is_whole && !verdicts.into_iter().any(Verdict::is_undecided);
        let max_score = scheme.exact_max().map(|max| Score::from(max * factor));
        self.grade = Grade { max_score, moved: self.grade.moved, ..Grade::default() };
        if !(judged || self.is_missing() || self.is_unbuilt()) {
            return;
        }
        match scheme.evaluate(&self.marks(scheme.cases())) {
            Ok(score) if self.may_deserve_more(&score.total.exact, scheme) => {
                self.grade.withheld = true
            }
            Ok(score) => {
                // A package's grader may forgive cases that fail.
                if let Some(verdict) = score.verdict.filter(|_| judged) {
                    self.state = State::Judged(verdict);
                }
                let exact = &score.total.exact * factor;
                self.grade.score = Some(Score::new(exact, self.grade.max_score.as_ref()));
                for row in score.groups {
                    let verdict = if judged { row.status } else { self.verdict() };
                    self.grade.groups.push(GroupResult { verdict, ..group(row, factor) });
                }
            }
            Err(unscored) => {
                let case = unscored.case.and_then(|index| self.cases.get(index));
                let place = case.map(|case| format!("{}: ", String::from_utf8_lossy(&case.name)));
                let why = format!("{}{}", place.unwrap_or_default(), unscored.why);
                self.state = State::JudgeError(why.as_str().into());
            }
        }
    }

    /// For a setter's solution, which may be cut short once it has failed: gives it its groups, and
    /// each score that its skipped cases could not change.
    pub fn compute_partial_score(&mut self, scheme: &Scheme) {
        self.compute_score(scheme, &Points::whole(1));
        if self.grade.score.is_some() || !self.verdict().is_failure() {
            return;
        }
        let least = self.marks(scheme.cases());
        let passing = |mark: &Mark| if *mark == Mark::NotRun { Mark::Passed } else { mark.clone() };
        let most = scheme.evaluate(&Vec::from_iter(least.iter().map(passing)));
        let (Ok(least), Ok(most)) = (scheme.evaluate(&least), most) else { return };
        if least.total == most.total {
            self.grade.score = Some(Score::new(least.total.exact, self.grade.max_score.as_ref()));
            if let Some(verdict) = least.verdict.filter(|_| !self.cases.is_empty()) {
                self.state = State::Judged(verdict);
            }
        }
        for (row, best) in least.groups.into_iter().zip(most.groups) {
            let is_known = row.tally == best.tally;
            let mut group = group(row, &Points::whole(1));
            group.score.take_if(|_| !is_known);
            self.grade.groups.push(group);
        }
    }
}

/// With its points multiplied by `factor`.
fn group(row: GroupScore, factor: &Points) -> GroupResult {
    let max_score = row.tally.exact_max.as_ref().map(|max| Score::from(max * factor));
    GroupResult {
        name: row.name,
        verdict: row.status,
        score: Some(Score::new(&row.tally.exact * factor, max_score.as_ref())),
        max_score,
        manual: false,
        passed: row.passed,
        cases: row.cases,
        blocked_by: row.blocked_by,
    }
}
