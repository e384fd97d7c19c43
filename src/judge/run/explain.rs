//! What a person needs beside a verdict: the input, the likely cause, the modelled mistake.
//!
//! None of this can change a verdict, so a file that cannot be read here is simply left out.

use std::collections::BTreeMap;

use super::attempt::Trial;
use super::data::Data;
use super::runnable::{ProgramKind, Runnable};
use crate::base::text;
use crate::judge::Judge;
use crate::problem::Clues;
use crate::process::Isolation;
use crate::results::{CaseResult, Detail, Evidence, Hint, Reason, Submission, Verdict};

/// The most replays that one results file holds.
const MAX_REPLAYS: usize = 500;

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

impl Judge {
    pub(super) fn explain(&self, runnable: &Runnable, trial: &Trial, result: &mut CaseResult) {
        let verdict = result.verdict;
        let detail = result.detail_mut();
        let has_input = trial.case.is_none_or(|index| self.problem.cases[index].has_input);
        // A later pass has an input of its own.
        if has_input && detail.input().is_none() {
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
            let answer = trial.answer.as_ref().and_then(|answer| answer.clip().ok());
            detail.extend(answer.map(Evidence::Answer));
        }
        // A case with arguments or files may well be about a file that is missing.
        let is_plain = !trial.settings.gives_files() && trial.settings.args_file.is_none();
        if is_plain {
            self.hint_on_files(runnable, verdict, detail);
        }
        if let Some(hint) = hint_on_saved_input(runnable, trial) {
            detail.hint(hint);
        }
        self.show_scene(runnable, trial, verdict, detail);
    }

    fn hint_on_files(&self, runnable: &Runnable, verdict: Verdict, detail: &mut Detail) {
        let Some(program) = runnable.program() else { return };
        let stderr = detail.stderr().cloned().unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| stderr.contains(phrase));
        if says(&MISSING_FILE) && says(&["./dev/stdin"]) {
            return detail.hint(Hint::OpensRelativeStdin);
        }
        let no_library = says(&MISSING_LIBRARY);
        let no_file = says(&MISSING_FILE) && detail.hints().is_none();
        let is_silent = stderr.is_empty() && detail.output().is_none_or(|output| output.size == 0);
        let died_silently =
            verdict == Verdict::RuntimeError && is_silent && program.is_executable();
        match &self.problem.io.input {
            _ if no_library || !no_file => {}
            Some(name) => detail.hint(Hint::InputIsIn(name.to_string())),
            None => {
                detail.hint(Hint::OpensFile);
                detail.hint(Hint::DeclareNamedFiles);
            }
        }
        let confined =
            self.executor.sandbox.isolation().is_ok_and(|isolation| isolation != Isolation::None);
        if confined && (died_silently || no_library || no_file) {
            detail.hint(Hint::NeedsOutsideFiles);
        }
    }

    fn show_scene(
        &self,
        runnable: &Runnable,
        trial: &Trial,
        verdict: Verdict,
        detail: &mut Detail,
    ) -> Option<()> {
        let simulator = match runnable.kind {
            ProgramKind::Simulator(simulator) => simulator,
            _ => self.problem.roles.answers.simulator?,
        };
        let input = trial.input.for_model().ok()?;
        if verdict != Verdict::WrongAnswer {
            // Where the game leads may also explain a crash or a hang.
            detail.extend(simulator.scene(&input, &[]).map(Box::new).map(Evidence::Scene));
            return Some(());
        }
        let (right, stored) =
            (simulator.solve(&input).ok()?, trial.answer.as_ref()?.for_model().ok()?);
        let doubted = if stored.trim_ascii() == right.trim_ascii() {
            &detail.output()?.start[..]
        } else {
            let right = String::from_utf8_lossy(right.trim_ascii()).into_owned();
            detail.hint(Hint::WrongStoredAnswer { problem: simulator.to_string(), right });
            &stored
        };
        // A board explains a wrong number, but not a prompt or a stray blank line.
        if doubted.trim_ascii() != right.trim_ascii() && detail.near_miss().is_none() {
            detail.extend(simulator.scene(&input, doubted).map(Box::new).map(Evidence::Scene));
        }
        Some(())
    }

    /// Names the modelled mistake that gives a submission's answers on all of the problem's cases.
    pub fn diagnose(&self, submission: &Submission) -> Option<String> {
        let is_whole = submission.cases.len() == self.problem.cases.len();
        (is_whole && submission.verdict() == Verdict::WrongAnswer)
            .then(|| self.clues(submission)?.diagnosis(self.problem.roles.answers.simulator?))?
    }

    /// What a submission's answers say of its mistake, if it answered every case that it ran.
    pub fn clues(&self, submission: &Submission) -> Option<Clues> {
        let answered =
            |case: &CaseResult| matches!(case.verdict, Verdict::Accepted | Verdict::WrongAnswer);
        let cases = &submission.cases;
        // The simulator has no limits, and makes no mistakes.
        let simulator = self
            .problem
            .roles
            .answers
            .simulator
            .filter(|_| submission.limits.is_some() && cases.iter().all(answered))?;
        let read =
            |path: &std::path::Path| Some(Data::File(path.into()).for_model().ok()?.into_owned());
        let run = |result: &CaseResult| {
            let case = self.problem.cases.get(result.index)?;
            let input = read(&case.input)?;
            let output = match result.verdict {
                Verdict::Accepted => {
                    case.answer.as_deref().map_or_else(|| simulator.solve(&input).ok(), read)?
                }
                _ => result.detail().output().filter(|clip| clip.is_whole())?.start.to_vec(),
            };
            Some((input, output))
        };
        // Wrong answers first: they rule out the most, and what is ruled out is not played again.
        let (wrong, right): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| case.verdict.is_failure());
        wrong.into_iter().chain(right).try_fold(Clues::default(), |clues, case| {
            let (input, output) = run(case)?;
            simulator.add_clue(clues, &input, &output)
        })
    }

    /// A built-in problem's replays of the cases that these submissions failed, by index.
    pub fn replays(&self, submissions: &[Submission]) -> BTreeMap<usize, serde_json::Value> {
        let Some(simulator) = self.problem.roles.answers.simulator else { return BTreeMap::new() };
        let failed =
            submissions.iter().flat_map(|it| &it.cases).filter(|case| case.verdict.is_failure());
        let failed: std::collections::BTreeSet<_> = failed.map(|case| case.index).collect();
        let replay = |index: usize| {
            let input = Data::File(self.problem.cases.get(index)?.input.clone());
            Some((index, simulator.replay(&input.for_model().ok()?)?))
        };
        failed.into_iter().take(MAX_REPLAYS).filter_map(replay).collect()
    }
}

fn hint_on_saved_input(runnable: &Runnable, trial: &Trial) -> Option<Hint> {
    let ProgramKind::Own { .. } = runnable.kind else { return None };
    if trial.settings.inputs.is_some() {
        return None;
    }
    let saved = text::inspect(trial.input.reader().ok()?).ok().filter(|saved| !saved.is_clean())?;
    Some(Hint::InputSavedWith(saved.to_string()))
}
