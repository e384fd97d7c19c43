//! The checks that need no program: how the files pair up, and what each of them holds.

use super::auditor::Auditor;
use super::case_file::{Scanned, case_files, identity};
use super::code::Code;
use super::repeats;
use super::scan::{Facts, Scanner};
use super::spacing;
use crate::base::units::count;
use crate::error::{Context, Error, Result};
use crate::problem::{Inputs, IssueKind};
use crate::results::{Finding, Severity};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The most files in one piece of work. Handing out a tiny file costs as much as reading it.
const BATCH: usize = 128;

pub fn check(auditor: &mut Auditor) -> Result<()> {
    issues(auditor);
    name_collisions(auditor);
    let scanned = scan(auditor)?;
    if auditor.is_cancelled() {
        return Ok(());
    }
    let demanded = demanded_spacing(auditor, &scanned)?;
    contents(auditor, &scanned, &demanded);
    repeats::check(auditor, &scanned)?;
    sidecars(auditor)?;
    let cases = count(auditor.judge.problem.selected.len(), "case");
    auditor.checked(format_args!("the files of {cases}: pairs, names, text and duplicates"));
    Ok(())
}

fn issues(auditor: &mut Auditor) {
    let problem = &auditor.judge.problem;
    for it in &problem.issues {
        match it.kind {
            IssueKind::LoneInput { .. } if !problem.roles.task.has_output() => {}
            IssueKind::LoneInput { .. } if problem.roles.answers.reference().is_some() => {
                auditor.report(Code::AnswerFromReference, &it.path, it);
            }
            _ => auditor.audit.findings.push(Finding {
                code: it.code().into(),
                severity: Severity::Error,
                path: problem.shown(&it.path).as_path().into(),
                line: it.line(),
                message: it.to_string(),
                help: Some(it.advice().into()),
                detail: None,
            }),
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
    if cases.is_empty() {
        return Ok(());
    }
    let faults = auditor.each("cases' other files", &cases, |worker, &index| {
        let (case, trial) = (&problem.cases[index], judge.trial(index));
        for (_, path) in case.files()? {
            std::fs::File::open(&path).cannot_at("read", path)?;
        }
        match trial
            .answer
            .as_ref()
            .filter(|_| case.settings.holds_whole() && !problem.roles.has_decider())
        {
            Some(answer) => judge.assess(worker, &trial, answer).map(drop),
            None => Ok(()),
        }
    })?;
    let mut broken = BTreeSet::new();
    for (&index, fault) in cases.iter().zip(faults) {
        let Err(Error { path, line, cause, .. }) = fault else { continue };
        broken.insert(index);
        let path = path.as_ref().unwrap_or(&problem.cases[index].input);
        if let Some(finding) = auditor.report(Code::JudgeError, path, cause) {
            finding.line = line;
        }
    }
    auditor.set_aside(&broken);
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
            auditor.report(Code::NameCollision, &case.input, message);
        }
    }
}

/// Reads every file once, and sets aside the cases that are not all data.
fn scan(auditor: &mut Auditor) -> Result<Vec<Scanned>> {
    let judge = auditor.judge;
    let files = case_files(&judge.problem, judge.problem.selected.iter().copied());
    let size = (files.len() / (judge.executor.pool.jobs() * 32)).clamp(1, BATCH);
    let batches: Vec<_> = files.chunks(size).collect();
    let found = auditor.each("batches of files", &batches, |_, batch| {
        let mut scanner = Scanner::new();
        batch.iter().map(|file| scanner.file(file.path)).collect::<Vec<_>>()
    })?;

    let mut scanned: Vec<Scanned> = Vec::with_capacity(judge.problem.selected.len());
    let mut broken = BTreeSet::new();
    for (file, facts) in files.iter().zip(found.into_iter().flatten()) {
        let facts = match facts {
            Ok(facts) if !facts.lfs_pointer => Ok(facts),
            Ok(_) => Err((Code::LfsPointer, "this is a Git LFS pointer, not the data".into())),
            Err(cause) => Err((Code::Unreadable, format!("cannot read: {cause}"))),
        };
        if let Err((code, message)) = &facts {
            auditor.report(*code, file.path, message);
            broken.insert(file.index);
        }
        match scanned.last_mut().filter(|case| case.index == file.index) {
            Some(case) => case.answer = facts.ok(),
            None if !file.is_input => {
                scanned.push(Scanned { index: file.index, input: None, answer: facts.ok() });
            }
            None => scanned.push(Scanned { index: file.index, input: facts.ok(), answer: None }),
        }
    }
    auditor.set_aside(&broken);
    Ok(scanned)
}

/// The cases whose input the setter's validator or format accepts only with its odd spacing, such as the
/// empty line that stands for an empty list.
fn demanded_spacing(auditor: &mut Auditor, scanned: &[Scanned]) -> Result<HashSet<usize>> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    if problem.roles.inputs.validators().is_empty() && problem.roles.inputs.format.is_none() {
        return Ok(HashSet::new());
    }
    let is_odd = |facts: &Facts| facts.blank_line.is_some() || facts.open_line.is_some();
    let odd = scanned.iter().filter(|case| case.input.as_ref().is_some_and(is_odd));
    let odd: Vec<usize> = odd.map(|case| case.index).collect();
    let demanded = auditor.each("oddly spaced inputs", &odd, |worker, &index| {
        // The validator's own step reports it if that cannot be run.
        spacing::is_demanded(judge, worker, &problem.cases[index]).unwrap_or(false).then_some(index)
    })?;
    Ok(demanded.into_iter().flatten().collect())
}

fn contents(auditor: &mut Auditor, scanned: &[Scanned], demanded: &HashSet<usize>) {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    // A checker or an interactor may have no use for an answer. If it has, its own step tells.
    let answers_unused = judge.deciders().next().is_some();
    let mut reported = HashSet::new();
    for Scanned { index, input, answer } in scanned {
        let case = &problem.cases[*index];
        let exact = case.settings.compare.is_exact();
        let settings = &case.settings;
        let needs_input =
            !judge.has_validator() && settings.args.is_empty() && !settings.gives_files();
        let needs_answer = !answers_unused && !settings.expects_more();
        let files = [
            (input, &*case.input, needs_input.then_some(Code::EmptyInput)),
            (answer, case.answer_path(), needs_answer.then_some(Code::EmptyAnswer)),
        ];
        for (facts, path, if_empty) in files {
            let mut flaws = facts.as_ref().map(|it| flaws(it, if_empty, exact)).unwrap_or_default();
            let is_input = path == case.input;
            if is_input && settings.inputs == Some(Inputs::Exact) {
                flaws.retain(|(code, ..)| {
                    !matches!(code, Code::Bom | Code::Utf16 | Code::Crlf | Code::NoFinalNewline)
                });
            }
            if is_input && demanded.contains(index) {
                flaws.retain(|(code, ..)| {
                    !matches!(code, Code::TrailingBlanks | Code::NoFinalNewline)
                });
            }
            if flaws.is_empty() || identity(path).is_some_and(|file| !reported.insert(file)) {
                continue;
            }
            for (code, line, message) in flaws {
                let Some(finding) = auditor.report(code, path, message) else { continue };
                finding.line = line;
                let is_encoding = matches!(code, Code::Bom | Code::Utf16 | Code::Crlf);
                if exact && is_encoding {
                    let help = "under `exact` these bytes count, so `--fix` leaves them alone";
                    finding.help = Some(help.into());
                } else if is_input && (is_encoding || code == Code::NoFinalNewline) {
                    let help = "run `grader check --fix` or, if programs must cope with this, set \
                                `inputs = \"exact\"` in grader.toml";
                    finding.help = Some(help.into());
                }
            }
        }
    }
}

/// Under `exact` the bytes are the point, so only what an editor adds unasked is remarked on.
fn flaws(facts: &Facts, if_empty: Option<Code>, exact: bool) -> Vec<(Code, Option<u64>, String)> {
    let mut flaws = Vec::new();
    let mut note = |code, line: Option<u64>, message: &str| {
        flaws.extend(line.map(|line| (code, Some(line), message.to_owned())));
    };
    if let Some((byte, line)) = facts.control {
        let message = match byte {
            0 => "a NUL byte: this is not text, or it is UTF-16 with no BOM".into(),
            b'\r' => "a CR that no LF follows".into(),
            _ => format!("the control byte 0x{byte:02X}"),
        };
        note(Code::ControlBytes, Some(line).filter(|_| !exact), &message);
        return flaws;
    }
    note(Code::Bom, facts.saved.bom.then_some(1), "the file starts with a BOM");
    note(Code::Utf16, facts.saved.utf16.then_some(1), "the file is saved as UTF-16");
    note(Code::Crlf, facts.crlf_line, "the line ends in CRLF");
    if facts.empty {
        flaws.extend(if_empty.map(|code| (code, None, "the file is empty, or all blank".into())));
    } else if !exact {
        note(Code::TrailingBlanks, facts.blank_line, "blanks at the end of the line or file");
        note(Code::NoFinalNewline, facts.open_line, "the last line has no newline");
    }
    flaws
}
