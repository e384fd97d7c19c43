//! The checks that need no program: how the files pair up, and what each of them holds.

use std::collections::{HashMap, HashSet};

use super::auditor::Auditor;
use super::code::{Code, Flaw};
use super::scan::{CaseFile, Facts, Scanner, case_files};
use super::{repeats, spacing};
use crate::base::units::count;
use crate::error::{Context, Result};
use crate::judge::{Judge, Worker};
use crate::platform::file_identity;
use crate::problem::{Inputs, IssueKind};

/// The most files in one piece of work. Handing out a tiny file costs as much as reading it.
const BATCH: usize = 128;

const IF_EXACT: &str = "under `exact` these bytes count, so `--fix` leaves them alone";
const IF_INPUT: &str = "run `grader check --fix` or, if programs must cope with this, set \
    `inputs = \"exact\"` in grader.toml";

pub fn check(auditor: &mut Auditor) -> Result<()> {
    issues(auditor);
    name_collisions(auditor);
    let scanned = scan(auditor)?;
    if auditor.is_cancelled() {
        return Ok(());
    }
    contents(auditor, &scanned)?;
    repeats::check(auditor, &scanned)?;
    sidecars(auditor)?;
    let cases = count(auditor.judge.problem.selected.len(), "case");
    auditor.checked(format!("the files of {cases}: pairs, names, text and duplicates"));
    Ok(())
}

fn issues(auditor: &mut Auditor) {
    let problem = &auditor.judge.problem;
    for issue in &problem.issues {
        match issue.kind {
            IssueKind::LoneInput { .. } if !problem.roles.task.has_output() => {}
            IssueKind::LoneInput { .. } if problem.roles.answers.reference().is_some() => {
                auditor.report(Code::AnswerFromReference.at(&issue.path, issue));
            }
            _ => {
                let code = Code::named(issue.code()).unwrap_or(Code::Other(issue.code()));
                let flaw = code.at(&issue.path, issue).on_line(issue.line());
                auditor.report(flaw.with_help(issue.advice()));
            }
        }
    }
}

/// Whether the folders of files can be read, and whether the answers are JSON where they must be.
fn sidecars(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let mut cases = auditor.sound.clone();
    cases.retain(|&index| {
        let settings = &problem.cases[index].settings;
        settings.gives_files() || settings.expects_more() || settings.holds_whole()
    });
    let read = |worker: &mut Worker, index: usize| -> Result<()> {
        let trial = judge.trial(index);
        for (_, path) in problem.cases[index].files()? {
            std::fs::File::open(&path).cannot_at("read", path)?;
        }
        let is_parsed = trial.settings.holds_whole() && !problem.roles.has_decider();
        if is_parsed && let Some(answer) = &trial.answer {
            judge.assess(worker, &trial, answer)?;
        }
        Ok(())
    };
    let flaws = auditor.find("cases' other files", &cases, |worker, &index| {
        let error = read(worker, index).err()?;
        let path = error.path.as_ref().unwrap_or(&problem.cases[index].input);
        Some((index, Code::JudgeError.at(path, &error.cause).on_line(error.line)))
    })?;
    auditor.set_aside(flaws);
    Ok(())
}

fn name_collisions(auditor: &mut Auditor) {
    let problem = &auditor.judge.problem;
    let mut seen = HashMap::with_capacity(problem.selected.len());
    for case in problem.selected.iter().map(|&index| &problem.cases[index]) {
        let folded = str::from_utf8(&case.name)
            .map_or_else(|_| case.name.to_ascii_lowercase(), |name| name.to_lowercase().into());
        if let Some(other) = seen.insert(folded, case) {
            let other = problem.shown(&other.input);
            let message = format!("its name differs only in letter case from {}", other.display());
            auditor.report(Code::NameCollision.at(&case.input, message));
        }
    }
}

/// Reads every file once, and sets aside the cases that are not all data.
fn scan<'a>(auditor: &mut Auditor<'a>) -> Result<Vec<(CaseFile<'a>, Facts)>> {
    let judge = auditor.judge;
    let files = case_files(&judge.problem, judge.problem.selected.iter().copied());
    let size = (files.len() / (judge.executor.pool.jobs() * 32)).clamp(1, BATCH);
    let found =
        auditor.find("batches of files", &Vec::from_iter(files.chunks(size)), |_, batch| {
            let mut scanner = Scanner::new();
            Vec::from_iter(batch.iter().map(|file| scanner.file(file.path)))
        })?;
    let (mut scanned, mut flaws) = (Vec::with_capacity(files.len()), Vec::new());
    for (file, facts) in files.into_iter().zip(found) {
        let flaw = match facts {
            Ok(facts) if !facts.lfs_pointer => {
                scanned.push((file, facts));
                continue;
            }
            Ok(_) => Code::LfsPointer.at(file.path, "this is a Git LFS pointer, not the data"),
            Err(cause) => Code::Unreadable.at(file.path, format!("cannot read: {cause}")),
        };
        flaws.push((file.index, flaw));
    }
    auditor.set_aside(flaws);
    Ok(scanned)
}

fn contents(auditor: &mut Auditor, scanned: &[(CaseFile, Facts)]) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let inputs = &problem.roles.inputs;
    let can_demand_spacing = !inputs.validators().is_empty() || inputs.format.is_some();
    let mut untidy = Vec::from_iter(scanned);
    untidy.retain(|(file, facts)| !flaws(judge, file, facts).is_empty());
    let found = auditor.find("untidy files", &untidy, |worker, (file, facts)| {
        let mut flaws = flaws(judge, file, facts);
        let is_spacing =
            |flaw: &Flaw| matches!(flaw.code, Code::TrailingBlanks | Code::NoFinalNewline);
        // The validator's own step reports it if that cannot be run.
        if file.is_input
            && can_demand_spacing
            && flaws.iter().any(is_spacing)
            && spacing::is_demanded(judge, worker, &problem.cases[file.index]) == Ok(true)
        {
            flaws.retain(|flaw| !is_spacing(flaw));
        }
        (!flaws.is_empty()).then(|| (file_identity(file.path), flaws))
    })?;
    // Links lead several cases to one file.
    let mut reported = HashSet::new();
    for (identity, flaws) in found {
        if identity.is_none_or(|file| reported.insert(file)) {
            flaws.into_iter().for_each(|flaw| auditor.report(flaw));
        }
    }
    Ok(())
}

/// Under `exact` the bytes are the point, so only what an editor adds unasked is remarked on.
fn flaws(judge: &Judge, file: &CaseFile, facts: &Facts) -> Vec<Flaw> {
    let settings = &judge.problem.cases[file.index].settings;
    let is_exact = settings.compare.is_exact();
    if let Some((byte, line)) = facts.control {
        let message = match byte {
            _ if is_exact => return Vec::new(),
            0 => "a NUL byte: this is not text, or it is UTF-16 with no BOM".into(),
            b'\r' => "a CR that no LF follows".into(),
            _ => format!("the control byte 0x{byte:02X}"),
        };
        return vec![Code::ControlBytes.at(file.path, message).on_line(line)];
    }
    let mut flaws = Vec::new();
    for (code, line, message) in [
        (Code::Bom, facts.saved.bom.then_some(1), "the file starts with a BOM"),
        (Code::Utf16, facts.saved.utf16.then_some(1), "the file is saved as UTF-16"),
        (Code::Crlf, facts.crlf_line, "the line ends in CRLF"),
        (Code::TrailingBlanks, facts.blank_line, "blanks at the end of the line or file"),
        (Code::NoFinalNewline, facts.open_line, "the last line has no newline"),
    ] {
        let Some(line) = line else { continue };
        let flaw = code.at(file.path, message).on_line(line);
        flaws.push(match code {
            Code::TrailingBlanks | Code::NoFinalNewline if is_exact || facts.empty => continue,
            // What a tool must take or print is not for the grader to tidy.
            Code::TrailingBlanks if judge.problem.own.command.is_some() => continue,
            Code::TrailingBlanks => flaw,
            _ if file.is_input && settings.inputs == Some(Inputs::Exact) => continue,
            _ if is_exact => flaw.with_help(IF_EXACT),
            _ if file.is_input => flaw.with_help(IF_INPUT),
            _ => flaw,
        });
    }
    // A validator decides on an empty input. A checker or an interactor may need no answer.
    let (code, is_needed) = if file.is_input {
        (
            Code::EmptyInput,
            !judge.has_validator() && settings.args.is_empty() && !settings.gives_files(),
        )
    } else {
        (Code::EmptyAnswer, !judge.problem.roles.has_decider() && !settings.expects_more())
    };
    if facts.empty && is_needed {
        flaws.push(code.at(file.path, "the file is empty, or all blank"));
    }
    flaws
}
