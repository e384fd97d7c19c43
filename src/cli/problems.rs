//! The steps that commands take with each problem of a set.

use std::sync::Arc;

use super::flags::Flags;
use crate::base::text::ByteString;
use crate::error::Result;
use crate::grade::Claims;
use crate::judge::schedule::Event;
use crate::judge::{Executor, Judge};
use crate::problem::{Member, ProblemLabel, ProblemSet};
use crate::report::terminal::Console;
use crate::results::{ProblemResults, Score};

/// Which files each problem takes.
pub fn claims(set: &ProblemSet) -> Result<Claims> {
    let selected = set
        .problems
        .iter()
        .map(|one| (one.label.name.clone(), one.problem.submission.files.clone()));
    let others = set.others.iter().map(|(name, files)| (Some(name.clone()), files.clone()));
    let rules = set.each().map(|problem| problem.submission.source.clone()).collect();
    Ok(Claims::new(&Vec::from_iter(selected.chain(others)), rules, &set.extensions()?)?
        .with_data_of(set.each()))
}

/// Builds a problem's checker and, with a progress bar, derives any time limit that it lacks.
pub fn judge(
    member: Member,
    executor: &Arc<Executor>,
    console: &mut Console,
) -> Result<(ProblemLabel, Judge)> {
    let mut judge = Judge::new(executor, &member.settings, member.problem)?;
    judge.derive_time_limit(&mut |event| {
        if let Event::Progress { done, total } = event {
            console.progress(done, total, "runs to derive the time limit");
        }
    })?;
    console.end_progress();
    Ok((member.label, judge))
}

impl ProblemLabel {
    pub(super) fn put_on(&self, results: ProblemResults) -> ProblemResults {
        ProblemResults {
            name: self.name.clone(),
            points: self.points.clone().map(Score::from),
            ..results
        }
    }

    /// As [`Flags::to_repeat`], but with no `--problem` of a set. [`Self::selection`] has that.
    pub(super) fn to_repeat(&self, flags: &Flags, command: &[ByteString]) -> Vec<ByteString> {
        let mut words = flags.to_repeat(command);
        while let Some(at) =
            words.iter().position(|word| **word == *b"--problem").filter(|_| self.name.is_some())
        {
            words.drain(at..at + 2);
        }
        words
    }

    /// The words that select it from its set.
    pub(super) fn selection(&self) -> Vec<ByteString> {
        self.name.iter().flat_map(|name| ["--problem".into(), name.as_str().into()]).collect()
    }
}
