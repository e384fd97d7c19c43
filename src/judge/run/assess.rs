//! Whether an output that has been kept is right, by any of the case's answers.

use super::attempt::Trial;
use super::data::Data;
use super::difference::{Comparison, compared};
use crate::error::Result;
use crate::judge::Judge;
use crate::judge::pool::Worker;
use crate::problem::CaseSettings;
use crate::results::{CaseResult, Hint, Reason, Verdict};

impl Judge {
    /// Judges an output that already exists, by the checkers or else by comparison.
    pub fn assess(&self, worker: &mut Worker, trial: &Trial, output: &Data) -> Result<CaseResult> {
        let settings = trial.settings;
        let answer = match &trial.answer {
            _ if settings.ignores_output => return Ok(CaseResult::new(Verdict::Accepted)),
            Some(answer) => answer,
            None if settings.expects_more() && output.size()? == 0 => {
                return Ok(CaseResult::new(Verdict::Accepted));
            }
            None => {
                let mut result = CaseResult::new(Verdict::Unchecked).because(Reason::NoAnswer);
                if settings.expects_more() {
                    result.detail_mut().hint(Hint::UnexpectedOutput);
                }
                return Ok(result);
            }
        };
        let result = self.assess_by(worker, trial, answer, output)?;
        for path in settings.other_answers.iter().filter(|_| result.verdict.is_failure()) {
            let answer = Data::File(path.clone());
            let other =
                Trial { input: trial.input.clone(), answer: Some(answer.clone()), ..*trial };
            let by_other = self.assess_by(worker, &other, &answer, output)?;
            if by_other.verdict == Verdict::Accepted {
                return Ok(by_other);
            }
        }
        Ok(result)
    }

    fn assess_by(
        &self,
        worker: &mut Worker,
        trial: &Trial,
        answer: &Data,
        output: &Data,
    ) -> Result<CaseResult> {
        if !self.checkers.is_empty() {
            return self.check(worker, trial, output);
        }
        let comparison = self.comparison(trial.settings);
        worker.differ.difference(comparison, answer, &mut output.reader()?).map(compared)
    }

    pub(super) fn comparison<'a>(&self, settings: &'a CaseSettings) -> Comparison<'a> {
        let whole = self.executor.settings.whole_diffs;
        Comparison { rules: &settings.compare, masks: &settings.masks, whole }
    }
}
