//! What there is to say of one program's run as a whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Fact;
use crate::base::units::{Bytes, count, show_time};
use crate::report::escape;
use crate::report::words::{self, ACCEPTING_DOUBTS};
use crate::results::{
    CaseResult, Change, Code, Detail, Finding, ProblemResults, RunStatus, Submission, Total,
    Verdict,
};

const SLOWEST_NAMED: usize = 3;
/// How many cases a line names.
pub const MAX_NAMED: usize = 8;

/// A run's last line.
pub struct Summary {
    /// The verdict, unless the exit code says otherwise.
    pub word: String,
    /// The verdict whose colour the word takes.
    pub tone: Verdict,
    pub tally: String,
}

impl Summary {
    /// In a test runner's words.
    fn of_tests(status: RunStatus, is_complete: bool, tally: String) -> Self {
        let (word, tone) = match status {
            _ if !is_complete => ("STOPPED", Verdict::Skipped),
            RunStatus::Passed => ("PASS", Verdict::Accepted),
            RunStatus::Failed => ("FAIL", Verdict::WrongAnswer),
            RunStatus::Trouble => ("ERROR", Verdict::JudgeError),
        };
        Self { word: word.into(), tone, tally }
    }

    /// In the words of verdicts, where a baseline or `xfail` may turn the verdict around.
    fn of_verdict(
        status: RunStatus,
        verdict: Verdict,
        has_known_failure: bool,
        tally: String,
    ) -> Self {
        let (word, tone) = match status {
            RunStatus::Passed if has_known_failure => ("XFAIL".into(), Verdict::Accepted),
            RunStatus::Failed if !verdict.is_failure() => ("FAIL".into(), Verdict::WrongAnswer),
            _ => (verdict.to_string(), verdict),
        };
        Self { word, tone, tally }
    }
}

/// That of one program on a whole set.
pub fn summary_of_set(total: Total, findings: &[Finding]) -> Summary {
    let of_parts = total.parts().map(|(problem, part)| part.run_status(&problem.findings));
    let status = of_parts.fold(total.student.run_status(findings), RunStatus::max);
    if total.submissions().all(|part| part.under_test) {
        let is_complete = total.parts().all(|(problem, _)| problem.complete);
        return Summary::of_tests(status, is_complete, words::test_counts(total.parts()));
    }
    let solved = total.submissions().filter(|part| part.verdict() == Verdict::Accepted).count();
    let problems = count(total.parts().count(), "problem");
    let tally = format!("{solved} of {problems} solved{}", words::with_score(total.grade));
    let mut cases = total.submissions().flat_map(|part| &part.cases);
    Summary::of_verdict(status, total.verdict(), cases.any(CaseResult::is_known_failure), tally)
}

/// `run` is `None` for a student of a class.
pub fn summary(submission: &Submission, run: Option<&ProblemResults>) -> Summary {
    let status = submission.run_status(run.map_or(&[], |run| &run.findings));
    if let Some(run) = run.filter(|_| submission.under_test && submission.search.is_none()) {
        let mut tally = words::test_counts([(run, submission)].into_iter());
        if submission.is_unbuilt() {
            tally = words::BUILD_FAILED.into();
        } else if !submission.grade.groups.is_empty() {
            // The config gives points, so it asks for a score.
            tally += &words::with_score(&submission.grade);
        }
        return Summary::of_tests(status, run.complete, tally);
    }
    let cases = &submission.cases;
    let with = |change| cases.iter().filter(|case| case.change == Some(change)).count();
    let (expected, unexpected) = (with(Change::ExpectedFailure), with(Change::UnexpectedPass));
    let mut others = BTreeMap::new();
    for case in cases.iter().filter(|case| case.change != Some(Change::ExpectedFailure)) {
        *others.entry(case.verdict).or_insert(0) += 1;
    }
    let passed = others.remove(&Verdict::Accepted).unwrap_or(0);
    let mut parts = vec![match cases.len() {
        0 if submission.is_missing() => words::NOT_HANDED_IN.into(),
        0 if submission.search.is_some() => "no counterexample".to_owned(),
        0 => "no case was run".to_owned(),
        all => words::passed(passed, all, "case"),
    }];
    parts.extend(others.iter().map(|(verdict, number)| format!("{number} {verdict}")));
    parts.extend((expected > 0).then(|| format!("{expected} expected to fail")));
    parts.extend(words::score_of(&submission.grade).map(|score| format!("score {score}")));
    if others.is_empty() && unexpected > 0 {
        return Summary {
            word: "XPASS".into(),
            tone: Verdict::WrongAnswer,
            tally: parts.join(", "),
        };
    }
    let has_known_failure = cases.iter().any(CaseResult::is_known_failure);
    Summary::of_verdict(status, submission.verdict(), has_known_failure, parts.join(", "))
}

/// The lines above the summary. `findings` name the cases that a baseline has and the run lacks.
pub fn facts(submission: &Submission, findings: &[Finding]) -> Vec<Fact> {
    let cases = &submission.cases;
    let mut facts = extremes(cases);
    facts.extend(submission.search.iter().map(|search| {
        ("searched", format!("{} from seed {}", count(search.tried, "input"), search.seed))
    }));
    if let needy @ 1.. = cases.iter().filter(|case| case.needs_cleaning).count() {
        let cases = count(needy, "case");
        let note = format!("{cases} passed only on a cleaned input. {}", words::ON_INPUTS);
        facts.push(("note", note));
    } else if let cleaned @ 1.. = cases.iter().filter(|case| case.cleaned).count() {
        let cases = count(cleaned, "case");
        facts.push((
            "note",
            format!("{cases} ran on a cleaned input: UTF-8, and LF after each line"),
        ));
    }
    facts.extend(submission.notes.iter().map(|note| ("note", escape::line(note))));
    if !submission.missing_imports.is_empty() && !submission.grade.withheld {
        let names = escape::line(&submission.missing_imports.join(", "));
        facts.push(("note", format!("it imports what is not installed: {names}")));
    }
    if let Some(diagnosis) = &submission.diagnosis {
        facts.push(("diagnosis", format!("answers match {}", escape::line(diagnosis))));
    }
    if submission.grade.withheld {
        for doubt in submission.all_doubts() {
            let line = format!("the fault may not be the program's: {doubt}");
            facts.push(("no score", escape::line(&line)));
        }
        facts.push(("help", ACCEPTING_DOUBTS.into()));
    }
    let is_cut = |detail: &Detail| {
        let mut all = detail.differences().filter_map(|found| found.hunks.as_ref());
        detail.more_parts().is_some() || all.any(|hunks| !hunks.whole && hunks.leaves_out_any())
    };
    if submission.search.is_none()
        && cases.iter().any(|case| case.regressed() && is_cut(case.detail()))
    {
        let help = "--diff full shows every difference, and --save-output DIR keeps the outputs";
        facts.push(("help", help.into()));
    }
    facts.extend(changes(submission, findings));
    facts
}

/// The slowest cases and the largest.
fn extremes(cases: &[CaseResult]) -> Vec<Fact> {
    let has_run =
        |case: &&CaseResult| !matches!(case.verdict, Verdict::Skipped | Verdict::JudgeError);
    let mut ran = Vec::from_iter(cases.iter().filter(has_run));
    if ran.len() < 2 {
        return Vec::new();
    }
    let named = SLOWEST_NAMED.min(ran.len());
    let slower = |case: &&CaseResult| (Reverse(case.cpu), case.index);
    ran.select_nth_unstable_by_key(named - 1, slower);
    ran[..named].sort_by_key(slower);
    let with = |case: &CaseResult, figure| format!("{} ({figure})", escape::terminal(&case.name));
    let slowest = Vec::from_iter(ran[..named].iter().map(|case| with(case, show_time(case.cpu))));
    let largest = ran.iter().max_by_key(|case| case.memory).filter(|case| case.memory > Bytes(0));
    let largest = largest.map(|case| ("largest", with(case, case.memory.to_string())));
    [("slowest", slowest.join(", "))].into_iter().chain(largest).collect()
}

/// What differs from a baseline, between repeats, or from the stored answers.
fn changes(submission: &Submission, findings: &[Finding]) -> Vec<Fact> {
    use Change::*;
    // The last line counts a command's known failures.
    let is_named = |case: &&CaseResult| !(submission.under_test && case.is_known_failure());
    let cases = || submission.cases.iter().filter(is_named);
    let named = |wanted: &dyn Fn(&CaseResult) -> bool| {
        Vec::from_iter(cases().filter(|case| wanted(case)).map(|case| &case.name[..]))
    };
    let of_kind =
        |label, kind| (label, words::change(kind), named(&|case| case.change == Some(kind)));
    let is_new = |case: &CaseResult| case.change == Some(New);
    let is_flaky = |case: &CaseResult| case.spread.as_ref().is_some_and(|spread| spread.flaky);
    let vanished = findings.iter().filter(|finding| finding.code == Code::VanishedCase);

    let kinds = [NewlyFailing, Slower, StillFailing, NewlyPassing];
    let mut lines = Vec::from(kinds.map(|kind| of_kind("baseline", kind)));
    lines.extend([
        ("baseline", "new and failing", named(&|case| is_new(case) && case.verdict.is_failure())),
        ("baseline", "new and passing", named(&|case| is_new(case) && !case.verdict.is_failure())),
        ("baseline", "vanished", vanished.map(|finding| &finding.path[..]).collect()),
        of_kind("changed", Worse),
        ("repeats", "flaky", named(&is_flaky)),
        of_kind("xfail", ExpectedFailure),
        of_kind("xfail", UnexpectedPass),
        ("answers", "updated", named(&CaseResult::is_update)),
        ("answers", "to update", named(&|case| case.detail().dry_run().is_some())),
    ]);
    lines.retain(|(.., names)| !names.is_empty());
    let fact = |(label, what, names): (_, &str, Vec<&[u8]>)| {
        (
            label,
            format!(
                "{} {what}: {}",
                count(names.len(), "case"),
                words::named(names.iter(), MAX_NAMED)
            ),
        )
    };
    lines.into_iter().map(fact).collect()
}
