//! The steps that commands take with each problem of a set.

use std::sync::Arc;

use super::flags::Flags;
use crate::base::text::ByteString;
use crate::error::Result;
use crate::generate::build_package_tests;
use crate::grade::Claims;
use crate::judge::schedule::Event;
use crate::judge::{Executor, Judge};
use crate::problem::{Loaded, Member, ProblemLabel, ProblemSet};
use crate::report::terminal::Console;
use crate::results::{ProblemResults, Score};

/// Builds, with a progress bar, the tests that packages hold only as generator calls.
pub fn with_tests_built(mut loaded: Loaded) -> Loaded {
    for member in &mut loaded.problems {
        if let Ok(problem) = &mut member.problem
            && problem.has_tests_to_build()
        {
            let mut console = Console::new(true);
            let progress = |done, all| console.progress(done, all, "tests built");
            member.problem =
                build_package_tests(std::mem::take(problem), &member.settings, progress);
        }
    }
    loaded
}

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
