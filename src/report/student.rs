//! What a student may know of their results. Feedback, Moodle and Gradescope all draw on this.
//!
//! Of hidden cases that is how many of a group got each verdict, and the teacher's hints: a program could
//! pass its input on through any reason, time or output, and a case's name may tell what it tests.

use std::collections::{BTreeMap, BTreeSet};

use super::{escape, words};
use crate::compare::NearMiss;
use crate::results::{
    CaseResult, Evidence, Hint, ProblemResults, Reason, Submission, Total, Verdict,
};

/// The hidden cases of one group, or those of none.
pub struct HiddenCases<'a> {
    group: Option<&'a str>,
    verdicts: Vec<Verdict>,
    /// Those that the config gives for the ones that failed.
    hints: BTreeSet<&'a String>,
    is_linter: bool,
}

impl HiddenCases<'_> {
    pub fn verdict(&self) -> Verdict {
        Verdict::of_all(self.verdicts.iter().copied())
    }

    /// Not yet escaped.
    pub fn name(&self) -> String {
        self.group.map_or("hidden cases".into(), |group| format!("hidden cases in group {group}"))
    }

    /// `3 of 5 passed (1 wrong answer; 1 took too long)`
    pub fn tally(&self) -> String {
        let mut counts = BTreeMap::new();
        self.verdicts.iter().for_each(|verdict| *counts.entry(verdict).or_insert(0) += 1);
        let passed = counts.remove(&Verdict::Accepted).unwrap_or(0);
        let others: Vec<_> = counts
            .iter()
            .map(|(verdict, count)| format!("{count} {}", meaning(**verdict)))
            .collect();
        let others =
            if others.is_empty() { String::new() } else { format!(" ({})", others.join("; ")) };
        let hints = String::from_iter(
            self.hints.iter().map(|hint| format!("; hint: {}", escape::line(hint))),
        );
        format!("{passed} of {} passed{others}{hints}", self.verdicts.len())
    }
}

pub fn hidden_cases<'a>(
    problem: &'a ProblemResults,
    student: &'a Submission,
) -> Vec<HiddenCases<'a>> {
    let hidden = student.cases.iter().filter(|case| !case.visible);
    let hidden: BTreeMap<_, _> = hidden.map(|case| (case.index, case)).collect();
    let of = |group, cases: Vec<&'a CaseResult>| HiddenCases {
        group,
        verdicts: cases.iter().map(|case| case.verdict).collect(),
        hints: cases.iter().filter_map(|case| case.detail().case_hint()).collect(),
        is_linter: cases.iter().any(|case| matches!(case.reason(), Reason::Linted(_))),
    };
    let (mut all, mut ungrouped) = (Vec::new(), hidden.clone());
    for (group, cases) in problem.problem.scheme.cases_by_group() {
        cases.iter().for_each(|case| _ = ungrouped.remove(case));
        all.push(of(
            Some(group),
            cases.iter().filter_map(|case| hidden.get(case).copied()).collect(),
        ));
    }
    all.push(of(None, ungrouped.into_values().collect()));
    all.retain(|cases| !cases.verdicts.is_empty());
    all
}

/// A visible case without messages for judges, the teacher's paths, and the advice on settings
/// that only the teacher can change.
pub fn visible_case(case: &CaseResult) -> CaseResult {
    let mut case = case.clone();
    if let Some(detail) = &mut case.detail {
        if detail.judge_message().is_some()
            && detail.message().is_none()
            && case.verdict.is_failure()
        {
            detail.reason = Reason::NotFullMarks;
        }
        if let Some(message) = detail.stderr().filter(|_| detail.reason == Reason::NotBuilt) {
            detail.reason = Reason::Text(first_error(message));
        }
        if let Some(form @ NearMiss::Form(_)) = detail.near_miss()
            && !matches!(detail.reason, Reason::NearMiss(_))
        {
            detail.hint(Hint::DiffersOnlyBy(form.kind()));
        }
        detail.retain(|evidence| {
            !matches!(
                evidence,
                Evidence::Path(_)
                    | Evidence::Advice(_)
                    | Evidence::Concealed(_)
                    | Evidence::JudgeMessage(_)
                    | Evidence::NearMiss(NearMiss::Form(_))
            )
        });
    }
    case
}

fn first_error(message: &[u8]) -> String {
    let message = String::from_utf8_lossy(message);
    words::from_first_error(&message).lines().next().unwrap_or_default().trim().into()
}

/// The first thing to fix, on any problem. It is not yet escaped.
pub fn first_step(total: Total) -> Option<String> {
    total.parts().find_map(|(problem, part)| Some(problem.label(&first_step_on(problem, part)?)))
}

fn first_step_on(problem: &ProblemResults, student: &Submission) -> Option<String> {
    if !student.is_judged() || student.absent {
        return None;
    }
    if student.is_missing() {
        return Some("it was not handed in".into());
    }
    if student.is_unbuilt() {
        return Some(format!("make it compile: {}", first_error(student.message()?)));
    }
    if let Some(case) = student.cases.iter().find(|case| case.visible && case.verdict.is_failure())
    {
        let (name, case) = (String::from_utf8_lossy(&case.name), visible_case(case));
        return Some(format!("case {name}, {}: {}", meaning(case.verdict), case.reason()));
    }
    hidden_cases(problem, student).iter().find_map(|cases| {
        let verdict = *cases.verdicts.iter().find(|verdict| verdict.is_failure())?;
        let advice = match verdict {
            _ if cases.is_linter => "check the style of your code",
            Verdict::TimeLimit => "look for a loop that never ends, and try the largest input",
            Verdict::CompileError => {
                "check the names and types of all that you were asked to write"
            }
            Verdict::MemoryLimit | Verdict::OutputLimit => "try the largest input that is allowed",
            _ => "try inputs of your own: the smallest, the largest and unusual ones",
        };
        Some(format!("{}, {}: {advice}", cases.name(), meaning(verdict)))
    })
}

pub fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "accepted",
        Verdict::WrongAnswer => "wrong answer",
        Verdict::TimeLimit => "took too long",
        Verdict::MemoryLimit => "used too much memory",
        Verdict::OutputLimit => "wrote too much",
        Verdict::RuntimeError => "crashed, or ended with an error",
        Verdict::CompileError => "does not compile",
        Verdict::Missing => words::NOT_HANDED_IN,
        Verdict::Partial => "earned part of the points",
        Verdict::Skipped | Verdict::Unchecked | Verdict::JudgeError => "not judged",
    }
}
