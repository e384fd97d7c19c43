//! What a person needs beside a verdict: the input, and the likely cause.
//!
//! None of this can change a verdict, so a file that cannot be read here is simply left out.

use super::CaseRun;
use super::runnable::ProgramKind;
use crate::base::text;
use crate::problem::{Case, CaseSettings, Field};
use crate::process::Isolation;
use crate::program::Program;
use crate::results::{CaseResult, Detail, Evidence, Hint, Reason, RunPart, Verdict};

/// How the usual runtimes say that a file is missing or out of reach.
const MISSING_FILE: [&str; 6] = [
    "No such file",
    "no such file",
    "FileNotFound",
    "NoSuchFile",
    "Permission denied",
    "permission denied",
];
const MISSING_LIBRARY: [&str; 3] =
    ["error while loading shared libraries", "cannot open shared object", "command not found"];

pub(super) fn explain(run: CaseRun, result: &mut CaseResult) {
    let (trial, verdict) = (run.trial, result.verdict);
    let detail = result.detail_mut();
    // A later pass has an input of its own.
    if detail.input().is_none() && run.case().is_none_or(Case::has_any_input) {
        detail.extend(trial.input.clip().ok().map(Evidence::Input));
    }
    if verdict.is_undecided() {
        return;
    }
    if detail.difference().is_none()
        && detail.transcript().is_none()
        && (detail.parts().is_none() || matches!(detail.reason, Reason::Ruling { .. }))
        && matches!(verdict, Verdict::WrongAnswer | Verdict::Partial)
    {
        detail.extend(trial.answer.iter().flat_map(|answer| answer.clip()).map(Evidence::Answer));
    }
    // A case with arguments or files may well be about a file that is missing.
    let is_plain = !trial.settings.gives_files() && trial.settings.args_file.is_none();
    match &run.runnable.kind {
        ProgramKind::Built { program, .. } if is_plain => {
            hint_on_files(run, program, verdict, detail)
        }
        ProgramKind::Command { .. } if trial.settings.inputs.is_none() => {
            if let Ok(Ok(saved)) = trial.input.reader().map(text::inspect)
                && !saved.is_clean()
            {
                detail.hint(Hint::InputSavedWith(saved.to_string()));
            }
        }
        _ => {}
    }
    show_scene(run, verdict, detail);
    let was_killed = matches!(
        detail.reason,
        Reason::Signal(_)
            | Reason::CpuTime { .. }
            | Reason::WallTime { .. }
            | Reason::Memory { .. }
    );
    let is_buffered = detail.dialogue().is_none() && detail.transcript().is_none();
    if was_killed
        && is_buffered
        && let Some(way) = run.runnable.program().and_then(Program::way_to_flush)
    {
        detail.hint(Hint::OutputLostInBuffer(way.to_string()));
    }
}

/// What the config and the case's file say of it today. A reused result may hold older words.
pub(super) fn describe_case(settings: &CaseSettings, verdict: Verdict, detail: &mut Detail) {
    detail.retain(|evidence| !matches!(evidence, Evidence::Title(_) | Evidence::CaseHint(_)));
    if verdict.is_failure() {
        detail.extend(settings.title.clone().map(Evidence::Title));
        detail.extend(settings.hint.clone().map(Evidence::CaseHint));
    }
    let Some(inline) = &settings.inline else { return };
    let of_stderr = detail.wrong_parts().iter().find(|wrong| wrong.part == RunPart::Stderr);
    let line = match (detail.difference(), of_stderr.and_then(|wrong| wrong.difference.as_ref())) {
        _ if settings.compare.any_order => inline.first_line(),
        (Some(found), _) => inline.line_of(Field::Answer, found.mismatch.answer.line),
        (None, Some(found)) => inline.line_of(Field::Stderr, found.mismatch.answer.line),
        _ if detail.exit_code().is_some() => inline.line_of(Field::Status, 1),
        _ => inline.first_line(),
    };
    detail.add(Evidence::Line(line));
}

fn hint_on_files(run: CaseRun, program: &Program, verdict: Verdict, detail: &mut Detail) {
    let stderr = String::from_utf8_lossy(detail.stderr().map_or(&[], |text| text)).into_owned();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| stderr.contains(phrase));
    if says(&MISSING_FILE) && says(&["./dev/stdin"]) {
        return detail.hint(Hint::OpensRelativeStdin);
    }
    let no_library = says(&MISSING_LIBRARY);
    let no_file = says(&MISSING_FILE) && detail.hints().is_none();
    let is_silent = stderr.is_empty() && detail.output().is_none_or(|output| output.size == 0);
    let died_silently = verdict == Verdict::RuntimeError && is_silent && program.is_executable();
    match &run.judge.problem.io.input {
        _ if no_library || !no_file => {}
        Some(name) => detail.hint(Hint::InputIsIn(name.clone())),
        None => {
            detail.hint(Hint::OpensFile);
            detail.hint(Hint::DeclareNamedFiles);
        }
    }
    let isolation = run.judge.executor.sandbox.isolation().unwrap_or(Isolation::None);
    if isolation != Isolation::None && (died_silently || no_library || no_file) {
        detail.hint(Hint::NeedsOutsideFiles);
    }
}

/// A built-in problem's picture of where the failure lies.
fn show_scene(run: CaseRun, verdict: Verdict, detail: &mut Detail) -> Option<()> {
    let simulator = match run.runnable.kind {
        ProgramKind::Simulator(simulator) => simulator,
        _ => run.judge.problem.roles.answers.simulator?,
    };
    let input = run.trial.input.for_model().ok()?;
    // With no answer to doubt, where the game leads may still explain a crash or a hang.
    let mut doubted = Vec::new();
    if verdict == Verdict::WrongAnswer {
        let right = simulator.solve(&input).ok()?;
        doubted = run.trial.answer.as_ref()?.for_model().ok()?.into_owned();
        if doubted.trim_ascii() == right.trim_ascii() {
            doubted = detail.output()?.start.to_vec();
        } else {
            let right = String::from_utf8_lossy(right.trim_ascii()).into_owned();
            detail.hint(Hint::WrongStoredAnswer { problem: simulator.to_string(), right });
        }
        // A board explains a wrong number, but not a prompt or a stray blank line.
        if doubted.trim_ascii() == right.trim_ascii() || detail.near_miss().is_some() {
            return None;
        }
    }
    detail.add(Evidence::Scene(Box::new(simulator.scene(&input, &doubted)?)));
    Some(())
}

/// A program may print a provided file. Wherever in the evidence that lands, all of it goes.
pub(super) fn withhold_provided_code(run: CaseRun, detail: &mut Detail) {
    let mut lines = run.runnable.program().into_iter().flat_map(Program::private_lines).peekable();
    let texts = if lines.peek().is_some() { detail.quoted_texts() } else { return };
    let is_shown = |line: &&str| {
        texts.iter().any(|text| memchr::memmem::find(text, line.as_bytes()).is_some())
    };
    let of_case = run.trial.answer.iter().chain([&run.trial.input]);
    if lines.filter(is_shown).any(|line| !of_case.clone().any(|data| data.contains(line))) {
        let whole = Box::new(detail.clone());
        detail.reason = Reason::PrintedProvidedFile;
        detail.retain(|evidence| matches!(evidence, Evidence::Input(_) | Evidence::Given(_)));
        detail.add(Evidence::Concealed(whole));
    }
}

/// Takes the provided lines out of what a unit test or a linter said. The tests' own lines stay.
pub(super) fn conceal_messages(run: CaseRun, result: &mut CaseResult) {
    let (Some(program), Some(detail)) = (run.runnable.program(), &mut result.detail) else {
        return;
    };
    let tests = run.judge.problem.tests.iter().flat_map(|suite| &suite.files);
    let open = Vec::from_iter(tests.map(|(name, _)| name.as_str()));
    let conceal = |text: &[u8]| program.conceal(text, &open);
    let whole = detail.clone();
    if matches!(&whole.reason, Reason::Test(said) if conceal(said.as_bytes()) != said.as_bytes()) {
        detail.reason = Reason::PrintedProvidedFile;
    }
    detail.extend(whole.message().map(|text| Evidence::Message(conceal(text)[..].into())));
    detail.extend(whole.traceback().map(|text| Evidence::Traceback(conceal(text)[..].into())));
    if *detail != whole {
        detail.add(Evidence::Concealed(whole));
    }
}
