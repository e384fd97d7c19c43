//! Finding the setting that would allow a beginner's failure, by running the case again with it.
//! That changes no verdict.

use std::sync::atomic::Ordering::Relaxed;

use super::decide::decide;
use super::difference::Comparison;
use super::{CaseRun, Trial};
use crate::compare::Mode;
use crate::judge::{Data, Worker};
use crate::problem::{CaseSettings, ExitCodes};
use crate::results::{Clip, Detail, Evidence, Hint, Reason, Setting, Verdict};

pub(super) fn find_setting(worker: &mut Worker, run: CaseRun, detail: &mut Detail) {
    let CaseRun { judge, runnable, trial } = run;
    let is_ours_to_set = judge.problem.package.is_none();
    let is_submission = runnable.program().is_some() && trial.case.is_some();
    if !is_ours_to_set || !is_submission || runnable.is_past_settings.load(Relaxed) {
        return;
    }
    let Some(likely) = likely_settings(worker, run, detail) else { return };
    for &setting in likely {
        let settings = with_setting(trial.settings.clone(), setting);
        let trial = &Trial { settings: &settings, keep_output: false, ..trial.clone() };
        if decide(worker, CaseRun { trial, ..run })
            .is_ok_and(|again| again.result.verdict == Verdict::Accepted)
        {
            detail.add(Evidence::AllowedBy(setting));
            return detail.hint(Hint::WouldPassWith(setting));
        }
    }
    runnable.is_past_settings.store(true, Relaxed);
}

fn with_setting(mut settings: CaseSettings, setting: Setting) -> CaseSettings {
    match setting {
        Setting::AnyExitCode => settings.exit_code = ExitCodes::ANY,
        Setting::IgnorePrompts => settings.ignores_prompts = true,
        Setting::Contains | Setting::IgnorePromptsAndContains => {
            settings.ignores_prompts |= setting == Setting::IgnorePromptsAndContains;
            settings.compare = settings.compare.with_mode(Mode::Contains);
        }
    }
    settings
}

/// The settings that are worth another run, the strictest first. There are some only where the
/// output may be right, so that an ordinary failure costs no more.
fn likely_settings(
    worker: &mut Worker,
    run: CaseRun,
    detail: &Detail,
) -> Option<&'static [Setting]> {
    let trial = run.trial;
    let (answer, output) = (trial.answer.as_ref()?.clip().ok()?, detail.output()?);
    let (wanted, printed) = (lines(&answer), lines(output));
    let mut rest = printed.iter();
    let found = wanted.iter().take_while(|end| rest.any(|line| line.ends_with(*end))).count();
    let looks_right = found == wanted.len() || !output.is_whole() && found > 0;
    // Under a tolerance, or with a checker, a right output need not look like the answer.
    let mut holds_answer = || {
        let rules = &trial.settings.compare.clone().with_mode(Mode::Contains);
        let comparison = Comparison { rules, masks: &[], whole: false };
        let wanted = Data::Memory(answer.start.to_vec());
        matches!(worker.differ.difference(comparison, &wanted, &mut &output.start[..]), Ok(None))
    };
    if !(looks_right
        || run.judge.problem.roles.has_decider()
        || answer.is_whole() && holds_answer())
    {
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
