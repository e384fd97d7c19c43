//! One program on many cases: a line for each case as it arrives, then failures and a summary.

mod side_by_side;

use std::fmt::Write;
use std::time::Duration;

use super::{
    case_verdict, closing, fact, facts, failure, judging, problem_header, verdict_column,
    verdict_style,
};
use crate::base::units::show_time;
use crate::problem::{Listed, ReportSettings};
use crate::report::evidence::{self, DIM, RenderOptions};
use crate::report::words::{self, score};
use crate::report::{escape, outline};
use crate::results::{CaseResult, Grade, ProblemResults, Reason, Submission, Verdict, Workflow};

/// A longer run lists only the cases that do not pass.
const MAX_LISTED: usize = 100;
const FAILURES_IN_FULL: usize = 3;
/// Every answer that is rewritten is shown, and this many of the new ones.
const NEW_ANSWERS_IN_FULL: usize = 20;
const COMPILER_LINES: usize = 200;

/// The program and the problem, of whose cases `chosen` are run.
pub fn header(
    look: RenderOptions,
    results: &ProblemResults,
    program: &str,
    chosen: usize,
) -> String {
    fact(look, "program", program)
        + &match results.command {
            // Its inputs were generated, and are none of the problem's cases.
            Workflow::Stress => judging(look, &results.problem),
            _ => problem_header(look, results, chosen),
        }
}

fn lists_all(settings: &ReportSettings, cases: usize) -> bool {
    settings.cases.map_or(cases <= MAX_LISTED, |listed| listed == Listed::All)
}

/// The lines of cases, in aligned columns.
pub struct CaseLines {
    look: RenderOptions,
    lists_all: bool,
    name_width: usize,
    /// The simulator has no wall time or memory of its own.
    process: bool,
    under_test: bool,
    begun: bool,
}

impl CaseLines {
    pub fn new<'a>(
        look: RenderOptions,
        settings: &ReportSettings,
        names: impl ExactSizeIterator<Item = &'a [u8]>,
        program: &Submission,
    ) -> Self {
        let lists_all = lists_all(settings, names.len());
        let widest = names.take(10_000).map(|name| escape::width(&escape::terminal(name))).max();
        Self {
            look,
            lists_all,
            name_width: widest.unwrap_or(0).clamp(4, 60),
            process: program.limits.is_some(),
            under_test: program.under_test,
            begun: false,
        }
    }

    pub fn lines(&mut self, cases: &[CaseResult]) -> String {
        let mut text = String::new();
        for case in cases {
            let mut remarks = words::remarks(case);
            remarks.extend(case.warm.then(|| "warm".into()));
            let is_notable =
                !case.reason().is_empty() || !remarks.is_empty() && case.spread.is_none();
            let is_only_counted =
                self.under_test && case.is_known_failure() || case.skipped_itself();
            let was_run = case.verdict != Verdict::Skipped || case.skipped_itself();
            if !was_run || !(self.lists_all || is_notable && !is_only_counted) {
                continue;
            }
            let width = if self.under_test { 5 } else { 3 };
            if !std::mem::replace(&mut self.begun, true) {
                let titles = self.row("case", "cpu", "wall", "memory");
                let _ = writeln!(
                    text,
                    "\n{}",
                    self.look.paint(DIM, format_args!("{:width$} {titles}", ""))
                );
            }
            let [mut cpu, wall] = [case.cpu, case.wall].map(show_time);
            let mut memory = case.memory.to_string();
            // A process that ran used some of each, so Windows has not told how much.
            let has_run = cfg!(windows) && self.process && !case.wall.is_zero();
            if has_run && case.cpu.is_zero() {
                cpu = "?".into();
            }
            if has_run && case.memory.0 == 0 {
                memory = "?".into();
            }
            let row = self.row(&escape::terminal(&case.name), &cpu, &wall, &memory);
            let _ = write!(text, "{} {row}", case_verdict(self.look, case, self.under_test, width));
            let notes = [words::reason(case)].into_iter().chain(words::spread(case));
            text.extend(notes.filter(|note| !note.is_empty()).map(|note| format!("  {note}")));
            text.extend(remarks.iter().map(|remark| format!("  ({remark})")));
            text.push('\n');
        }
        text
    }

    fn row(&self, name: &str, cpu: &str, wall: &str, memory: &str) -> String {
        let name = escape::pad(name, self.name_width);
        if self.process {
            format!("{name} {cpu:>9} {wall:>9} {memory:>10}")
        } else {
            format!("{name} {cpu:>9}")
        }
    }
}

/// All that follows the lines of a run's cases. `elapsed` is how long it took, if it has just run.
pub fn conclusion(
    look: RenderOptions,
    settings: &ReportSettings,
    results: &ProblemResults,
    elapsed: Option<Duration>,
) -> String {
    if results.submissions.len() > 1 {
        return side_by_side::conclusion(look, settings, &results.submissions, elapsed);
    }
    let of = |submission: &Submission| {
        failures(look, settings, submission)
            + &groups(look, "group", &submission.grade)
            + &summary(look, submission, Some(results), elapsed)
    };
    results.submissions.iter().map(of).collect()
}

/// The first few cases that did not pass, in full, after those whose answers were updated.
pub fn failures(look: RenderOptions, settings: &ReportSettings, submission: &Submission) -> String {
    if let Some(message) = &submission.message() {
        let (word, title) = match submission.verdict() {
            Verdict::CompileError if submission.under_test => ("FAIL".into(), words::BUILD_FAILED),
            verdict @ Verdict::CompileError => (verdict.to_string(), "it does not compile"),
            verdict => (verdict.to_string(), "it has no score"),
        };
        let verdict = look.paint(verdict_style(submission.verdict()), word);
        return format!("\n{verdict} {}\n", escape::terminal(submission.id.as_bytes()))
            + &evidence::block(title, message, COMPILER_LINES, look);
    }
    let wanted = |case: &&CaseResult| {
        case.verdict != Verdict::Skipped && !case.reason().is_empty() && !case.is_known_failure()
    };
    let (updated, mut cases): (Vec<_>, Vec<_>) =
        submission.cases.iter().filter(wanted).partition(|case| case.is_update());
    let most = settings.failures.unwrap_or(FAILURES_IN_FULL);
    // One of each verdict is shown even past the number asked for, since each is another story.
    let mut seen = Vec::new();
    let mut shown = 0;
    cases.retain(|case| {
        let is_new = !seen.contains(&case.verdict) && settings.failures.is_none();
        seen.extend(is_new.then_some(case.verdict));
        shown += 1;
        is_new || shown <= most
    });
    let mut new_answers = 0;
    let updates = updated.iter().filter(|case| {
        new_answers += usize::from(*case.reason() == Reason::AnswerWritten);
        *case.reason() != Reason::AnswerWritten || new_answers <= most.max(NEW_ANSWERS_IN_FULL)
    });
    let updates = updates.map(|case| failure(look, case, Some(submission)));
    updates
        .chain(cases.iter().map(|case| failure(look, case, Some(submission))))
        .chain((!cases.is_empty()).then(|| warnings(look, submission)))
        .collect()
}

/// What the compiler warned of, if the program then failed.
pub fn warnings(look: RenderOptions, submission: &Submission) -> String {
    let title = "the compiler's messages, which may show the cause";
    let warnings = submission.warnings.iter().filter(|_| submission.has_failed());
    warnings.map(|text| format!("\n{}", evidence::block(title, text, usize::MAX, look))).collect()
}

/// `title` says what they are: groups of cases, or the problems of a set.
pub fn groups(look: RenderOptions, title: &str, grade: &Grade) -> String {
    let names = Vec::from_iter(grade.groups.iter().map(|group| escape::line(&group.name)));
    let Some(widest) = names.iter().map(|name| escape::width(name).max(title.len())).max() else {
        return String::new();
    };
    let row = |name: &str, passed: &str, score: &str| {
        format!("{} {passed:>9} {score:>13}", escape::pad(name, widest))
    };
    let titles = format!("        {}", row(title, "passed", "score"));
    let mut text = format!("\n{}\n", look.paint(DIM, titles));
    for (group, name) in grade.groups.iter().zip(&names) {
        let points = score(&group.score, &group.max_score).unwrap_or("-".into());
        let passed = format!("{}/{}", group.passed, group.cases);
        let row = row(name, if group.manual { "by hand" } else { &passed }, &points);
        text += &format!("{} {row}", verdict_column(look, group.verdict, 7));
        text.extend(
            group.blocked_by.iter().map(|other| format!("  requires {}", escape::line(other))),
        );
        text.push('\n');
    }
    text
}

pub(super) fn summary(
    look: RenderOptions,
    submission: &Submission,
    run: Option<&ProblemResults>,
    elapsed: Option<Duration>,
) -> String {
    let outline::run::Summary { word, tone, tally } = outline::run::summary(submission, run);
    let findings = run.map_or(&[][..], |run| &run.findings);
    let facts = facts(look, &outline::run::facts(submission, findings));
    format!("\n{facts}{}", closing(look, &look.paint(verdict_style(tone), word), &tally, elapsed))
}
