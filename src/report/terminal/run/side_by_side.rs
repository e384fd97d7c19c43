//! Several programs on one problem: a column for each, and each one's first failure.

use std::time::Duration;

use crate::base::units::show_time;
use crate::problem::ReportSettings;
use crate::report::escape;
use crate::report::evidence::RenderOptions;
use crate::report::terminal::{fact, failure, field, table, verdict_column, verdict_style};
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
        let shown =
            failed.filter(|case| !case.reason().is_empty()).take(settings.failures.unwrap_or(1));
        let failures = match program.message() {
            Some(_) => super::failures(look, settings, program),
            None => shown.map(|case| failure(look, case, Some(program))).collect(),
        };
        if !failures.is_empty() {
            text += &format!("\n{}", fact(look, "program", &program.id));
            text += failures.trim_start_matches('\n');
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
    let row = |title: &str, cell: &dyn Fn(&Submission) -> Option<String>| {
        let cells = programs.iter().map(|program| cell(program).unwrap_or_else(|| "-".into()));
        Vec::from_iter([title.to_owned()].into_iter().chain(cells))
    };
    let cell = |case: &CaseResult| {
        let text = format!("{:<3} {:>8}", case.verdict.to_string(), show_time(case.cpu));
        (case.verdict != Verdict::Skipped).then(|| look.paint(verdict_style(case.verdict), text))
    };
    let cases = programs.iter().map(|program| &program.cases[..]).max_by_key(|cases| cases.len());
    let (cases, mut rows) = (cases.unwrap_or_default(), Vec::new());
    for (at, case) in cases.iter().enumerate() {
        let mut runs = programs.iter().filter_map(|program| program.cases.get(at));
        if super::lists_all(settings, cases.len())
            || runs.any(|run| run.verdict != Verdict::Accepted)
        {
            rows.push(row(&escape::terminal(&case.name), &|program| cell(program.cases.get(at)?)));
        }
    }
    if !rows.is_empty() {
        rows.push(vec![String::new(); programs.len() + 1]);
    }
    rows.extend([
        row("verdict", &|program| Some(verdict_column(look, program.verdict(), 0))),
        row("passed", &|program| Some(format!("{}/{}", program.passed(), cases.len()))),
        row("score", &|program| score_of(&program.grade)),
        row("slowest", &|program| program.cases.iter().map(|case| case.cpu).max().map(show_time)),
        row("largest", &|program| {
            Some(program.cases.iter().map(|case| case.memory).max()?.to_string())
        }),
    ]);
    let titles = row("case", &|program| Some(escape::line(&program.id)));
    format!("\n{}\n", table(look, &titles, &rows, 0..0).join("\n"))
}
