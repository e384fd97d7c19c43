//! The terminal view of a setter's commands: `gen` with a plan or with `--kill`, and `export`.

use std::path::Path;
use std::time::Duration;

use super::audit::list;
use super::{fact, failure, field, verdict_column};
use crate::base::units::{Bytes, count, show_time};
use crate::export::Exported;
use crate::generate::{Hardening, KillStatus, PlanAction, Suspicion};
use crate::inputs::SavedPair;
use crate::report::escape;
use crate::report::evidence::{BOLD, RenderOptions};
use crate::report::words::reason;

/// How many cases are named under one label.
const MAX_NAMED: usize = 12;

/// What `gen` did with the plan's cases. Those that failed are errors, which come after this.
pub fn planned(look: RenderOptions, actions: &[(String, PlanAction)], elapsed: Duration) -> String {
    let (mut text, mut tally) = (String::new(), Vec::new());
    for (wanted, label) in [
        (PlanAction::Added, "added"),
        (PlanAction::Rebuilt, "rebuilt"),
        (PlanAction::Answered, "answered"),
        (PlanAction::Removed, "removed"),
        (PlanAction::Unchanged, "up to date"),
    ] {
        let names = actions.iter().filter(|(_, action)| *action == wanted);
        let mut names: Vec<_> = names.map(|(name, _)| name.clone()).collect();
        tally.extend((!names.is_empty()).then(|| format!("{} {label}", names.len())));
        if names.len() > MAX_NAMED + 1 {
            let more = names.drain(MAX_NAMED..).count();
            names.push(format!("and {more} more"));
        }
        if wanted != PlanAction::Unchanged {
            text += &list(look, label, &names);
        }
    }
    let kept = actions.iter().filter_map(|(_, action)| match action {
        PlanAction::Kept(path) => {
            Some(format!("{}: it was written or edited by hand", path.display()))
        }
        _ => None,
    });
    let kept = Vec::from_iter(kept);
    if !kept.is_empty() {
        text += &list(look, "kept", &kept);
        text += &fact(look, "note", "delete such a file to have it made anew");
        tally.push(format!("{} kept", kept.len()));
    }
    let failed =
        actions.iter().filter(|(_, action)| matches!(action, PlanAction::Failed(_))).count();
    tally.extend((failed > 0).then(|| format!("{failed} failed")));
    let tally = look.paint(BOLD, if tally.is_empty() { "none".into() } else { tally.join(", ") });
    text + &field(look, "cases", &format!("{tally}, in {}", show_time(elapsed)))
}

/// Which case rejects whom, and what became of the other programs. `saved` has each case's place.
pub fn hardened(look: RenderOptions, hardening: &Hardening, saved: &[SavedPair]) -> String {
    let name = |program: usize| escape::line(&hardening.programs[program].target.name);
    let mut text = String::new();
    for (case, saved) in hardening.cases.iter().zip(saved) {
        let (SavedPair::New(path) | SavedPair::Present(path)) = saved;
        let size = Bytes(case.pair.input.size().unwrap_or(0));
        let programs = count(case.rejects.len(), "program");
        text +=
            &format!("\n{} ({size}) rejects {programs}\n", look.paint(BOLD, escape::path(path)));
        for (program, result) in &case.rejects {
            let verdict = verdict_column(look, result.verdict, 4);
            text += &format!("  {verdict} {}: {}\n", name(*program), reason(result));
        }
    }
    if let Some(Suspicion { case, .. }) = &hardening.suspicion {
        let (program, _) = &case.rejects[0];
        let names = Vec::from_iter(case.rejects.iter().map(|(program, _)| name(*program)));
        text.extend(
            hardening.programs[*program]
                .submission
                .cases
                .first()
                .map(|case| failure(look, case, None)),
        );
        return text + "\n" + &wrapped(look, "agree", &names);
    }
    text + "\n" + &others(look, hardening)
}

fn others(look: RenderOptions, hardening: &Hardening) -> String {
    let names = |status: KillStatus| {
        let programs = hardening.with_status(&status).into_iter();
        Vec::from_iter(programs.map(|index| escape::line(&hardening.programs[index].target.name)))
    };
    let mut text = String::new();
    let inputs = count(hardening.tried, "input");
    for (status, label, what) in [
        (KillStatus::RejectedToday, "before", "that today's cases reject already".to_owned()),
        (KillStatus::NoCounterexample, "left", format!("with no counterexample in {inputs}")),
        (KillStatus::Unsteady, "unsteady", "that failed an input once, and not again".into()),
    ] {
        let names = names(status);
        if !names.is_empty() {
            text += &field(look, label, &format!("{} {what}:", count(names.len(), "program")));
            text += &wrapped(look, "", &names);
        }
    }
    let unjudged = hardening.programs.iter().filter_map(|program| match &program.status {
        KillStatus::Unjudged(why) => {
            Some(format!("{}: {}", program.target.name, why.lines().next()?))
        }
        _ => None,
    });
    text += &list(look, "unjudged", &Vec::from_iter(unjudged));
    if hardening.is_cut_short {
        text += &fact(look, "note", "the search ran out of time; --for gives it more");
    }
    let too_hard = hardening.too_hard.map(|size| {
        format!("the reference was too slow for an input of {size}, so none as large was tried")
    });
    text + &list(look, "note", too_hard.as_slice())
}

/// Names that are already escaped, as many to a line as fit.
fn wrapped(look: RenderOptions, label: &str, names: &[String]) -> String {
    let lines = escape::fold(names.iter().map(String::as_str), ", ", look.width - 11);
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels.zip(lines).map(|(label, line)| field(look, label, &line)).collect()
}

/// The last line of `gen --kill`.
pub fn hardening_summary(look: RenderOptions, hardening: &Hardening, elapsed: Duration) -> String {
    let rejected = hardening.with_status(&KillStatus::Rejected).len();
    let what = match hardening.cases.len() {
        0 => "nothing".into(),
        cases => format!("{}, rejecting {}", count(cases, "case"), count(rejected, "more program")),
    };
    field(look, "added", &format!("{}, in {}", look.paint(BOLD, what), show_time(elapsed)))
}

pub fn exported(look: RenderOptions, exported: &Exported, out: &Path, elapsed: Duration) -> String {
    let mut text: String =
        exported.contents.iter().map(|(label, text)| fact(look, label, text)).collect();
    text += &list(look, "note", &exported.notes);
    text += &list(look, "lost", &exported.losses);
    let caveat = if exported.losses.is_empty() { "" } else { "; a judge may give other verdicts" };
    let out = look.paint(BOLD, escape::path(out));
    text + &field(look, "wrote", &format!("{out}, in {}{caveat}", show_time(elapsed)))
}
