//! What differs between runs: from a baseline, between repeats, or from the stored answers.

use super::field;
use crate::report::escape;
use crate::report::evidence::RenderOptions;
use crate::results::{CaseResult, Change, Results, VANISHED};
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

/// A line for each kind of change that some case shows.
pub fn summary(look: RenderOptions, results: &Results, cases: &[CaseResult]) -> String {
    let named = |wanted: &dyn Fn(&CaseResult) -> bool| {
        cases.iter().filter(|case| wanted(case)).map(|case| &case.name[..]).collect()
    };
    let kinds = [Change::NewlyFailing, Change::Slower, Change::StillFailing, Change::NewlyPassing];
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
    lines.push(("answers", "updated", named(&is_updated)));

    let line = |(label, what, names): (_, &str, Vec<&[u8]>)| {
        let shown: Vec<_> = names.iter().take(NAMED).map(|name| escape::terminal(name)).collect();
        let more = if names.len() > NAMED { ", …" } else { "" };
        field(
            look,
            label,
            &format!("{} {what}: {}{more}", count(names.len(), "case"), shown.join(", ")),
        )
    };
    lines.into_iter().filter(|(.., names)| !names.is_empty()).map(line).collect()
}
