//! Writing a problem as a Kattis package, and saying what that format has no place for.
//!
//! The package is in the legacy format, which every judge and tool reads. Only a multi-pass problem
//! needs the later one, under the name of its draft, which is all that problemtools knows it by.

mod data;
mod layout;
mod losses;
mod names;
mod programs;
mod solutions;
mod target;
#[cfg(test)]
mod tests;
mod validators;

use std::fmt::Write;
use std::path::Path;

use self::layout::DataLayout;
pub use self::target::ExportTarget;
use self::target::StagedPackage;
use self::validators::OutputValidator;
use crate::base::hash::Digest;
use crate::base::units::{Bytes, count};
use crate::error::{Error, Result};
use crate::judge::{Data, Judge};
use crate::problem::scoring::Scoring;
use crate::problem::{JudgedBy, Problem, files_below};
use crate::results::Submission;

pub struct ExportOptions<'a> {
    pub title: String,
    /// No points: a submission is accepted or it is not.
    pub pass_fail: bool,
    /// How the solutions did, as far as they were run.
    pub solutions: &'a [Submission],
}

/// What became of the problem.
#[derive(Debug, Default)]
pub struct Exported {
    /// A label, and what the package has.
    pub contents: Vec<(&'static str, String)>,
    /// What a judge will do differently, so that a verdict or a score may differ.
    pub losses: Vec<String>,
    /// What the package lacks or needs, with no bearing on a verdict.
    pub notes: Vec<String>,
}

/// Fails on a problem that cannot be exported at all.
pub fn require_exportable(problem: &Problem) -> Result<()> {
    problem.require_cases()?;
    if problem.package.is_some_and(|package| package.is_kattis) {
        return Err(Error::new("this is a Kattis package already").in_file(&problem.origin.given));
    }
    if problem.cases.iter().any(|case| case.settings.judged_by != JudgedBy::Output) {
        let error = Error::new("a package has no place for unit tests or a group's `command`");
        return Err(error.in_file(&problem.origin.given));
    }
    Ok(())
}

/// Whether a solution's place in the package depends on its result on every single case.
pub fn needs_every_result(problem: &Problem) -> bool {
    let subtasks = problem.scheme.subtasks().unwrap_or_default();
    subtasks.iter().any(|group| {
        group.scoring == Scoring::Each && !group.name.is_empty() && !group.points.is_zero()
    })
}

pub fn export(judge: &Judge, target: &ExportTarget, options: &ExportOptions) -> Result<Exported> {
    let problem = &judge.problem;
    let (package, mut exported) = (target.stage()?, Exported::default());
    let passes = problem.roles.task.max_passes();
    let layout = DataLayout::of(problem, options.pass_fail)?;
    let output = OutputValidator::of(judge, layout.is_scored)?;
    let largest_answer = data::write(judge, &package, &layout, &output, &mut exported)?;
    exported.contents.push(("cases", layout.describe()));
    output.write(judge, &package, &mut exported)?;
    validators::write_for_inputs(judge, &package, &layout, &mut exported)?;
    solutions::write(judge, &package, &layout, options.solutions, &mut exported)?;
    copy_statement(problem, &package, &mut exported)?;
    solutions::write_provided(judge, &package, &mut exported)?;
    losses::add(problem, &mut exported);
    losses::note_other_takers(problem, &layout, &output, &mut exported);
    exported.notes.extend(target.note_on_name());

    let seconds = judge.limits.cpu.as_secs_f64();
    package.file(".timelimit", format!("{seconds}\n"))?;
    if passes.is_none() {
        exported.notes.push(format!(
            "Kattis and verifyproblem derive a time limit from the accepted solutions, in place of \
             the {seconds} s in .timelimit"
        ));
    }
    let output_limit =
        problem.limits.output.unwrap_or(judge.limits.output.max(Bytes(2 * largest_answer)));
    let manifest = manifest(judge, options, (&layout, &output), output_limit)?;
    if judge.executor.is_cancelled() {
        return Err(Error::new("stopped by a signal"));
    }
    target.publish(package, &manifest)?;
    Ok(exported)
}

/// The text of `problem.yaml`.
fn manifest(
    judge: &Judge,
    options: &ExportOptions,
    (layout, output): (&DataLayout, &OutputValidator),
    output_limit: Bytes,
) -> Result<String> {
    let (problem, task) = (&judge.problem, &judge.problem.roles.task);
    let kind = if layout.is_scored { "scoring" } else { "pass-fail" };
    let id = Digest::of(&(&options.title, Data::input_of(&problem.cases[0]).digest()?)).to_string();
    let uuid =
        format!("{}-{}-8{}-8{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..]);
    let mut text = format!("name: {}\nuuid: {uuid}\n", names::quoted(&options.title));
    let mebibytes = |size: Bytes| size.0.div_ceil(1 << 20);
    let (memory, output_limit) = (mebibytes(judge.limits.memory), mebibytes(output_limit));
    let mut limits = format!("limits:\n  memory: {memory}\n  output: {output_limit}\n");
    if let Some(passes) = task.max_passes() {
        // DOMjudge fails on a list, so one is written only where the format needs it.
        let types = match (task.interactor(), layout.is_scored) {
            (Some(_), _) => format!("[{kind}, multi-pass, interactive]"),
            (None, true) => "[scoring, multi-pass]".into(),
            (None, false) => "multi-pass".into(),
        };
        let _ = writeln!(text, "problem_format_version: 2023-07-draft\ntype: {types}");
        let seconds = judge.limits.cpu.as_secs_f64();
        if seconds.fract() != 0.0 {
            let _ = writeln!(limits, "  time_resolution: {seconds}");
        }
        let _ = writeln!(limits, "  time_limit: {seconds}\n  validation_passes: {passes}");
        return Ok(text + &limits);
    }
    let _ = writeln!(text, "validation: {}", output.validation(task));
    let flags = output.shared_flags(problem);
    if !flags.is_empty() {
        let _ = writeln!(text, "validator_flags: {}", names::quoted(&flags.join(" ")));
    }
    if layout.is_scored {
        // Only then is it stated, since BAPCtools upgrades no `validation` beside a `type`.
        let _ = writeln!(
            text,
            "type: scoring\ngrading:\n  show_test_data_groups: {}",
            layout.has_groups
        );
    }
    Ok(text + &limits)
}

/// The statement is the folder beside the config that has either of the format's names for it.
fn copy_statement(
    problem: &Problem,
    package: &StagedPackage,
    exported: &mut Exported,
) -> Result<()> {
    let beside = problem.config.as_deref().and_then(Path::parent).unwrap_or(&problem.origin.folder);
    let folders = ["problem_statement", "statement"];
    let own = folders[usize::from(problem.roles.task.max_passes().is_some())];
    let Some(folder) = folders.iter().map(|name| beside.join(name)).find(|path| path.is_dir())
    else {
        let note = "there is no statement: a folder `statement` beside the config would go along";
        exported.notes.push(note.into());
        return Ok(());
    };
    let mut files = files_below(&folder)?;
    files.retain(|(name, _)| !name.iter().any(crate::base::junk::is_junk_or_backup));
    for (name, path) in &files {
        package.data(Path::new(own).join(name), &Data::File(path.clone()))?;
    }
    exported.contents.push(("statement", count(files.len(), "file")));
    Ok(())
}
