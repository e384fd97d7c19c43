//! What a beginner's failure needs besides: a word on lost output, the setting that would allow it,
//! and no line of the teacher's code. None of this changes a verdict.

use std::sync::atomic::Ordering::Relaxed;

use super::attempt::Trial;
use super::runnable::Runnable;
use crate::compare::Mode;
use crate::judge::Judge;
use crate::judge::pool::Worker;
use crate::problem::{CaseSettings, ExitCodes};
use crate::program::Program;
use crate::results::{CaseResult, Clip, Detail, Evidence, Hint, Reason, Setting, Verdict};

impl Judge {
    /// Call it once all other evidence is in the result.
    pub(super) fn explain_for_course(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        trial: &Trial,
        result: &mut CaseResult,
    ) {
        let Some(program) = runnable.program().filter(|_| result.verdict.is_failure()) else {
            return;
        };
        let detail = result.detail_mut();
        let is_ours_to_set = self.problem.package.is_none() && !self.problem.roles.has_decider();
        if is_ours_to_set
            && trial.case.is_some()
            && !runnable.is_past_settings.load(Relaxed)
            && let Some(settings) = likely_settings(trial, detail)
        {
            let passes = |setting: &Setting| self.passes_with(*setting, worker, runnable, trial);
            match settings.iter().copied().find(passes) {
                Some(setting) => {
                    detail.add(Evidence::AllowedBy(setting));
                    detail.hint(Hint::WouldPassWith(setting));
                }
                None => runnable.is_past_settings.store(true, Relaxed),
            }
        }
        let was_killed = matches!(
            detail.reason,
            Reason::Signal(_)
                | Reason::CpuTime { .. }
                | Reason::WallTime { .. }
                | Reason::Memory { .. }
        );
        let is_buffered = detail.dialogue().is_none() && detail.transcript().is_none();
        if let Some(way) = program.way_to_flush().filter(|_| was_killed && is_buffered) {
            detail.hint(Hint::OutputLostInBuffer(way.to_string()));
        }
        withhold_provided_code(program, trial, detail);
    }

    fn passes_with(
        &self,
        setting: Setting,
        worker: &mut Worker,
        runnable: &Runnable,
        trial: &Trial,
    ) -> bool {
        let mut settings = CaseSettings::clone(trial.settings);
        if setting == Setting::AnyExitCode {
            settings.exit_code = ExitCodes::ANY;
        }
        if matches!(setting, Setting::IgnorePrompts | Setting::IgnorePromptsAndContains) {
            settings.ignores_prompts = true;
        }
        if matches!(setting, Setting::Contains | Setting::IgnorePromptsAndContains) {
            settings.compare = settings.compare.with_mode(Mode::Contains);
        }
        let (input, answer) = (trial.input.clone(), trial.answer.clone());
        let again = Trial { input, answer, settings: &settings, keep_output: false, ..*trial };
        self.decide(worker, runnable, &again)
            .is_ok_and(|attempt| attempt.result.verdict == Verdict::Accepted)
    }
}

/// The settings that are worth another run, the strictest first. There are some only where the
/// output looks right, so that an ordinary failure costs no more.
fn likely_settings(trial: &Trial, detail: &Detail) -> Option<&'static [Setting]> {
    let (answer, output) = (trial.answer.as_ref()?.clip().ok()?, detail.output()?);
    let (wanted, printed) = (lines(&answer), lines(output));
    let mut rest = printed.iter();
    let found = wanted.iter().take_while(|end| rest.any(|line| line.ends_with(*end))).count();
    if found < wanted.len() && (output.is_whole() || found == 0) {
        return None;
    }
    if let Reason::ExitCode { .. } = detail.reason {
        // With a word on stderr, it has more likely crashed.
        return (trial.settings.exit_code == ExitCodes::default() && detail.stderr().is_none())
            .then_some(&[Setting::AnyExitCode]);
    }
    let reads = detail.input()?.size > 0;
    if detail.difference().is_none() || !reads || wanted.is_empty() || wanted == printed {
        return None;
    }
    Some(match (trial.settings.ignores_prompts, trial.settings.compare.mode()) {
        (true, Mode::Lines) => &[Setting::Contains],
        (true, _) => &[],
        (false, Mode::Lines) => {
            &[Setting::IgnorePrompts, Setting::Contains, Setting::IgnorePromptsAndContains]
        }
        (false, _) => &[Setting::IgnorePrompts],
    })
}

/// Its whole lines that are not blank, with no regard to spacing or letter case.
fn lines(clip: &Clip) -> Vec<String> {
    let text = String::from_utf8_lossy(&clip.start).to_lowercase();
    let mut lines: Vec<String> =
        text.lines().map(|line| line.split_whitespace().collect()).collect();
    lines.truncate(lines.len().saturating_sub(usize::from(!clip.is_whole())));
    lines.retain(|line| !line.is_empty());
    lines
}

/// A program may print a provided file. Wherever in the evidence that lands, all of it goes.
fn withhold_provided_code(program: &Program, trial: &Trial, detail: &mut Detail) {
    let mut lines = program.private_lines().peekable();
    if lines.peek().is_none() {
        return;
    }
    let texts = detail.quoted_texts();
    let is_shown = |line: &&str| {
        texts.iter().any(|text| memchr::memmem::find(text, line.as_bytes()).is_some())
    };
    let is_the_cases =
        |line: &str| trial.answer.iter().chain([&trial.input]).any(|data| data.contains(line));
    if lines.filter(is_shown).any(|line| !is_the_cases(line)) {
        detail.reason = Reason::PrintedProvidedFile;
        detail.retain(|evidence| matches!(evidence, Evidence::Input(_) | Evidence::Given(_)));
    }
}
