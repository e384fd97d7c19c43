//! What differs between runs: from a baseline, between repeats, or from the stored answers.

use super::field;
use crate::report::escape;
use crate::report::evidence::RenderOptions;
use crate::results::{CaseResult, Change, Reason, Results, VANISHED};
use crate::units::{count, show_time};

/// How many cases a line of the summary names.
const NAMED: usize = 8;

pub fn name(change: Change) -> &'static str {
    match change {
        Change::NewlyFailing => "newly failing",
        Change::Slower => "slower",
        Change::StillFailing => "still failing",
        Change::NewlyPassing => "newly passing",
        Change::New => "new",
        Change::Worse => "failing worse",
        Change::ExpectedFailure => "expected to fail",
        Change::UnexpectedPass => "passing unexpectedly",
    }
}

/// Whether `--update` wrote this case's answer.
pub fn is_updated(case: &CaseResult) -> bool {
    case.is_update()
}

/// What goes after a case's figures on its line.
pub fn remarks(case: &CaseResult) -> impl Iterator<Item = String> {
    let times = case.spread.as_ref().map(|spread| {
        format!(
            "min {}, median {}, max {}",
            show_time(spread.min),
            show_time(spread.median),
            show_time(spread.max)
        )
    });
    let flaky = case.spread.as_ref().filter(|spread| spread.flaky);
    let flaky = flaky.map(|spread| format!("(flaky: passed {} of {})", spread.passed, spread.runs));
    let rerun = case.rerun.then(|| "(run again alone)".into());
    [times, flaky, rerun, case.change.map(|change| format!("({})", name(change)))]
        .into_iter()
        .flatten()
}

/// The first few, escaped.
pub fn some_names(names: &[&[u8]]) -> String {
    let shown: Vec<_> = names.iter().take(NAMED).map(|name| escape::terminal(name)).collect();
    shown.join(", ") + if names.len() > NAMED { ", …" } else { "" }
}

/// A line for each kind of change that some case shows.
pub fn summary(look: RenderOptions, results: &Results, cases: &[CaseResult]) -> String {
    let named = |wanted: &dyn Fn(&CaseResult) -> bool| {
        cases.iter().filter(|case| wanted(case)).map(|case| &case.name[..]).collect()
    };
    let kinds = [
        Change::NewlyFailing,
        Change::Worse,
        Change::Slower,
        Change::StillFailing,
        Change::NewlyPassing,
    ];
    let mut lines: Vec<(_, _, Vec<_>)> =
        kinds.map(|kind| ("baseline", name(kind), named(&|case| case.change == Some(kind)))).into();
    for (what, failing) in [("new and failing", true), ("new and passing", false)] {
        lines.push((
            "baseline",
            what,
            named(&|case| case.change == Some(Change::New) && case.verdict.is_failure() == failing),
        ));
    }
    let vanished = results.findings.iter().filter(|finding| finding.code == VANISHED);
    lines.push(("baseline", "vanished", vanished.map(|finding| &finding.path[..]).collect()));
    lines.push((
        "repeats",
        "flaky",
        named(&|case| case.spread.as_ref().is_some_and(|spread| spread.flaky)),
    ));
    for kind in [Change::ExpectedFailure, Change::UnexpectedPass] {
        lines.push(("xfail", name(kind), named(&|case| case.change == Some(kind))));
    }
    lines.push(("answers", "updated", named(&is_updated)));
    let is_due = |case: &CaseResult| matches!(case.reason(), Reason::DryRun(_));
    lines.push(("answers", "to update", named(&is_due)));

    let line = |(label, what, names): (_, &str, Vec<&[u8]>)| {
        field(
            look,
            label,
            &format!("{} {what}: {}", count(names.len(), "case"), some_names(&names)),
        )
    };
    lines.into_iter().filter(|(.., names)| !names.is_empty()).map(line).collect()
}
