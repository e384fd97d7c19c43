//! What a problem has that a package has no place for.

use super::Exported;
use super::layout::DataLayout;
use super::validators::OutputValidator;
use crate::base::units::count;
use crate::compare::Mode;
use crate::problem::{CaseLimits, CaseSettings, ExitCodes, Io, Problem};

type IsUsed = fn(&CaseSettings) -> bool;

/// A setting of cases, whether a case uses it, and what a judge does instead.
const OF_CASES: [(&str, IsUsed, &str); 14] = [
    ("separate build", |case| case.rules > 0, "a submission is built once, in the usual way"),
    ("other answers", |case| !case.other_answers.is_empty(), "only the first is right"),
    ("ignored output", |case| case.ignores_output, "the output is judged"),
    ("arguments", |case| !case.args.is_empty(), "a submission gets none"),
    ("`env`", |case| !case.env.is_empty(), "a submission gets the judge's environment"),
    ("files for the program", CaseSettings::gives_files, "a submission gets only its input"),
    (
        "expected files or stderr",
        |case| {
            case.outfiles.is_some() || case.forbids_other_files || case.expected_stderr().is_some()
        },
        "only the output is judged",
    ),
    ("exit codes", |case| case.exit_code != ExitCodes::default(), "any code but 0 is an error"),
    ("limits", |case| case.limits != CaseLimits::default(), "the problem's limits hold for all"),
    ("free order of lines", |case| case.compare.any_order, "their order counts"),
    ("masks", |case| !case.masks.is_empty(), "outputs are compared unmasked"),
    ("merged stderr", |case| case.merges_stderr, "stderr is ignored"),
    ("ignored prompts", |case| case.ignores_prompts, "a prompt is part of the output"),
    ("comparison as JSON", |case| case.compare.mode() == Mode::Json, "tokens are compared"),
];

pub fn add(problem: &Problem, exported: &mut Exported) {
    for (what, uses, instead) in OF_CASES {
        let cases = problem.cases.iter().filter(|case| uses(&case.settings)).count();
        if cases > 0 {
            exported.losses.push(format!("the {what} of {}: {instead}", count(cases, "case")));
        }
    }
    let rules = &problem.submission.source;
    let of_problem = [
        (
            problem.io != Io::default(),
            "named input and output files: a submission uses stdin and stdout",
        ),
        (
            rules.has_own_commands(),
            "`build` and `run` under [submission]: a judge has its own commands",
        ),
        (problem.limits.wall.is_some(), "the wall time limit: a judge sets its own"),
    ];
    let used = of_problem.into_iter().filter(|(is_used, _)| *is_used);
    exported.losses.extend(used.map(|(_, loss)| loss.to_owned()));

    if !problem.plan.is_empty() {
        exported.notes.push("the generators are left out: the package has their cases".into());
    }
    if !problem.skipped.is_empty() {
        exported.notes.push(format!("{} left out", count(problem.skipped.len(), "skipped case")));
    }
    if problem.roles.answers.simulator.is_some() {
        exported.notes.push("the built-in simulator runs only in the grader".into());
    }
    exported.notes.extend(problem.checks.unchecked.iter().map(|part| format!("left out: {part}")));
}

/// DOMjudge and BAPCtools read no `include`, and know only some types of problem.
pub fn note_other_takers(
    problem: &Problem,
    layout: &DataLayout,
    output: &OutputValidator,
    exported: &mut Exported,
) {
    let task = &problem.roles.task;
    let has_passes = task.max_passes().is_some();
    let has_provided = problem.submission.source.all_provided().next().is_some();
    let obstacles = [
        (has_passes && task.interactor().is_some(), "it cannot import an interactor with passes"),
        (has_provided, "it adds no provided files"),
        (!output.is_uniform(problem), "it cannot judge some cases by other rules than the rest"),
        (
            output.gives_scores() || has_passes && layout.is_scored,
            "it takes this validator only from an export with --pass-fail",
        ),
    ];
    if let Some((_, why)) = obstacles.iter().find(|(applies, _)| *applies) {
        exported.notes.push(format!("this package is not for DOMjudge: {why}"));
    } else if has_passes {
        exported.notes.push("DOMjudge runs several passes only from version 9".into());
    } else if layout.is_scored {
        exported.notes.push("DOMjudge ignores the points, as if --pass-fail were given".into());
    }
    if has_provided {
        exported.notes.push("this package is not for BAPCtools: it adds no provided files".into());
    } else if layout.is_scored {
        exported.notes.push("BAPCtools takes only an export with --pass-fail".into());
    }
}
