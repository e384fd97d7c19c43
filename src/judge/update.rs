//! Taking a program's output as the answer.

use super::{Attempt, CaseResult, Detail, Entrant, Judge, Verdict, Worker};
use crate::atomic;
use crate::error::{Error, Result};

impl Judge {
    /// Fails if this problem's answers cannot be written from a program's output.
    pub fn require_updatable(&self) -> Result<()> {
        if self.problem.unpacked.is_some() {
            return Err(Error::new("--update cannot write into a zip")
                .in_file(&self.problem.given)
                .advise("unpack it first"));
        }
        match self.interactor {
            Some(_) => Err(Error::new(
                "--update has nothing to write: an interactive program has no output of its own",
            )),
            None => Ok(()),
        }
    }

    /// Judges a case and, if the run was clean and its answer is missing or wrong, writes the
    /// output as the answer. The case then passes, and its detail shows what changed.
    pub fn update_case(&self, worker: &mut Worker, entrant: &Entrant, index: usize) -> CaseResult {
        let case = &self.problem.cases[index];
        let Attempt { result, output } = self.attempt_case(worker, entrant, index, true);
        let reason = match (result.verdict, &case.answer) {
            (Verdict::WrongAnswer | Verdict::Partial, Some(_)) => {
                format!("answer updated ({})", result.reason())
            }
            // A reference that stood in for the answer and disagrees is not overruled.
            (Verdict::Accepted | Verdict::Unchecked, None) => "answer written".into(),
            _ => return result,
        };
        let Some(output) = output else { return result };
        let written = output.filler().and_then(|fill| atomic::replace(case.answer_path(), fill));
        if let Err(error) = written {
            let CaseResult { verdict, detail, .. } = self.judge_error(error);
            return CaseResult { verdict, detail, award: None, ..result };
        }
        let Detail { difference, answer, .. } =
            result.detail.as_deref().cloned().unwrap_or_default();
        let detail =
            Detail { reason, difference, answer, output: output.clip().ok(), ..Detail::default() };
        CaseResult {
            verdict: Verdict::Accepted,
            award: None,
            detail: Some(Box::new(detail)),
            ..result
        }
    }
}
