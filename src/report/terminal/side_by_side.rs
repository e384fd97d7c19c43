//! Several programs on one problem: a column for each, and each one's first failure.

use std::time::Duration;

use super::table::table;
use super::{fact, failure, field, run, verdict_style};
use crate::base::units::show_time;
use crate::problem::{Listed, ReportSettings};
use crate::report::escape;
use crate::report::evidence::{DIM, RenderOptions};
use crate::report::words::score_of;
use crate::results::{CaseResult, Submission, Verdict};

pub(super) fn conclusion(
    look: RenderOptions,
    settings: &ReportSettings,
    programs: &[Submission],
    elapsed: Option<Duration>,
) -> String {
    let mut text = String::new();
    for program in programs {
        let failed =
            program.cases.iter().filter(|case| case.regressed() || case.verdict.is_undecided());
        let failed = failed.filter(|case| !case.reason().is_empty());
        let shown = failed.take(settings.failures.unwrap_or(1));
        let mut failures =
            String::from_iter(shown.map(|case| failure(look, case, program.repeat.as_ref())));
        if program.message().is_some() {
            failures = run::failures(look, settings, program);
        }
        if !failures.is_empty() {
            text += &format!(
                "\n{}{}",
                fact(look, "program", &program.id),
                failures.trim_start_matches('\n')
            );
        }
    }
    text += &grid(look, settings, programs);
    for program in programs.iter().filter(|program| program.grade.withheld) {
        let why = program.why_unscored().unwrap_or_default();
        text += &fact(look, "no score", &format!("{} {why}", program.id));
    }
    text.extend(elapsed.map(|elapsed| field(look, "took", &show_time(elapsed))));
    text
}

fn grid(look: RenderOptions, settings: &ReportSettings, programs: &[Submission]) -> String {
    let row = |title: &str, cell: &dyn Fn(&Submission) -> String| {
        Vec::from_iter([title.to_owned()].into_iter().chain(programs.iter().map(cell)))
    };
    let cases = programs.iter().map(|program| &program.cases).max_by_key(|cases| cases.len());
    let cases = cases.map_or(&[][..], Vec::as_slice);
    let lists_all =
        settings.cases.map_or(cases.len() <= run::MAX_LISTED, |listed| listed == Listed::All);
    let (mut rows, mut positions) = (Vec::new(), Vec::new());
    for (at, case) in cases.iter().enumerate() {
        let fails = |program: &Submission| {
            program.cases.get(at).is_some_and(|case| case.verdict != Verdict::Accepted)
        };
        if lists_all || programs.iter().any(fails) {
            let cell = |program: &Submission| program.cases.get(at).map_or("-".into(), cell);
            rows.push(row(&escape::terminal(&case.name), &cell));
            positions.push(at);
        }
    }
    let listed = rows.len();
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    rows.extend([
        row("verdict", &|program| program.verdict().to_string()),
        row("passed", &|program| format!("{}/{}", program.passed(), cases.len())),
        row("score", &|program| or_dash(score_of(program))),
        row("slowest", &|program| {
            or_dash(program.cases.iter().map(|case| case.cpu).max().map(show_time))
        }),
        row("largest", &|program| {
            or_dash(program.cases.iter().map(|case| case.memory).max().map(|size| size.to_string()))
        }),
    ]);
    let titles = row("case", &|program| escape::line(&program.id));
    let lines = table(&Vec::from_iter(titles.iter().map(String::as_str)), &rows, |_| false);
    let mut text = format!("\n{}\n", look.paint(DIM, &lines[0]));
    for (at, (line, cells)) in lines[1..].iter().zip(&rows).enumerate() {
        let verdict = |program: &Submission| match positions.get(at) {
            Some(&position) => program.cases.get(position).map(|case| case.verdict),
            None => (at == listed).then_some(program.verdict()),
        };
        if at == listed && listed > 0 {
            text.push('\n');
        }
        text += &painted(look, line, cells, programs.iter().map(verdict));
    }
    text
}

fn cell(case: &CaseResult) -> String {
    match case.verdict {
        Verdict::Skipped => "-".into(),
        verdict => format!("{:<3} {:>8}", verdict.to_string(), show_time(case.cpu)),
    }
}

/// A line of the table, with each cell after the first in the colour of its verdict.
fn painted(
    look: RenderOptions,
    line: &str,
    cells: &[String],
    verdicts: impl Iterator<Item = Option<Verdict>>,
) -> String {
    let (mut text, mut rest) = (cells[0].clone(), &line[cells[0].len()..]);
    for (cell, verdict) in cells[1..].iter().zip(verdicts) {
        let (gap, after) = rest.split_once(cell.as_str()).unwrap_or_default();
        text += gap;
        text += &verdict.map_or(cell.clone(), |verdict| look.paint(verdict_style(verdict), cell));
        rest = after;
    }
    text + "\n"
}
