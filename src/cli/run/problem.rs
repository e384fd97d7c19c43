//! One problem's part of a `grader run`.

use std::path::PathBuf;

use super::{Args, CaseNames};
use crate::cli::problems::Label;
use crate::cli::subject::{Prepared, Subject};
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::judge::schedule::{self, Event, Row, RowProgram, StopPolicy};
use crate::judge::{BuildOutcome, Judge, Runnable};
use crate::report::terminal::{Console, run as view, set};
use crate::results::{Baseline, Part, Repeat, Results, Submission, Verdict, Workflow};

/// What there is to run on a problem.
pub enum Handed {
    Whole(Subject),
    /// A copy of the files that the problem claims `of` the user's, if it claims any.
    Share {
        subject: Option<Subject>,
        of: PathBuf,
        /// For files that no problem claims. They count only if it passes nothing.
        doubts: Vec<Doubt>,
        /// For files that could not be opened.
        unread: Vec<Doubt>,
    },
}

pub struct ProblemRun<'a> {
    pub args: &'a Args,
    pub label: &'a Label,
    pub judge: &'a Judge,
    pub baseline: Option<&'a Baseline>,
    /// These go first.
    pub failed: &'a CaseNames,
}

impl ProblemRun<'_> {
    /// Judges the program, and prints all that there is to say of it.
    pub fn judge(&self, handed: &Handed, console: &mut Console) -> Result<Results> {
        let Self { args, label, judge, baseline, .. } = *self;
        handed.check_flags(args, judge)?;
        let mut results = match handed {
            Handed::Share { subject: Some(subject), of, .. }
                if let Some(why) = self.why_unclear(subject) =>
            {
                let unclear = Submission {
                    message: Some(why.as_str().into()),
                    ..Submission::new(of.display().to_string())
                };
                let mut results =
                    self.blank_results(&unclear, judge.executor.sandbox.isolation()?)?;
                results.submissions.push(unclear);
                results
            }
            Handed::Whole(subject) => self.run(subject, subject.prepare(judge), console)?,
            Handed::Share { subject: Some(subject), of, .. } => {
                self.run(subject, subject.prepare_as(judge, of.display().to_string()), console)?
            }
            Handed::Share { subject: None, of, .. } => {
                let missing = Submission {
                    verdict: Verdict::Missing,
                    ..Submission::new(of.display().to_string())
                };
                let mut results =
                    self.blank_results(&missing, judge.executor.sandbox.isolation()?)?;
                console.print(&set::title(console.look, &results));
                results.submissions.push(missing);
                results
            }
        };
        let submission = &mut results.submissions[0];
        if let (Handed::Share { doubts, .. }, 0) = (handed, submission.passed()) {
            submission.doubts.extend_from_slice(doubts);
        }
        if let Handed::Share { unread, .. } = handed {
            submission.doubts.extend_from_slice(unread);
        }
        let before = [label.to_repeat(&args.flags, &["run".into()]), label.selection()].concat();
        submission.repeat = Some(Repeat { before, after: args.named.to_repeat() });
        submission.doubts_accepted = args.accept_doubtful;
        if args.outputs.gradescope.is_some() && submission.program.is_some() {
            schedule::try_reference(judge, &mut results, None, &mut |_| {})?;
        }
        results.compute_scores();
        let submission = &mut results.submissions[0];
        submission.diagnosis = judge.diagnose(submission);
        if let Some(part) = &mut results.shard {
            part.clues = judge.clues(submission);
        }
        results
            .findings
            .extend(baseline.iter().flat_map(|baseline| baseline.vanished(&judge.problem)));
        results.complete = !judge.executor.is_cancelled();
        if args.outputs.any() {
            results.replays = judge.replays(&results.submissions);
        }
        let elapsed = label.name.is_none().then(|| console.elapsed());
        console.print(&view::conclusion(
            console.look,
            &judge.executor.settings.report,
            &results,
            elapsed,
        ));
        Ok(results)
    }

    /// Why a student's upload holds no program. Gradescope tells them, so that they can upload again.
    fn why_unclear(&self, subject: &Subject) -> Option<String> {
        let (Subject::Submission(source), Some(_)) = (subject, &self.args.outputs.gradescope)
        else {
            return None;
        };
        match self.judge.builder.try_survey(source) {
            Ok(_) | Err(crate::program::DetectError::Failed(_)) => None,
            Err(unclear) => Some(Error::from(unclear).cause),
        }
    }

    fn run(
        &self,
        subject: &Subject,
        prepared: Result<Prepared>,
        console: &mut Console,
    ) -> Result<Results> {
        let Prepared { entry, mut submission, isolation, description } = prepared?;
        let (mut results, cases) =
            (self.blank_results(&submission, isolation)?, self.chosen_cases());
        console.print(&set::title(console.look, &results));
        console.print(&view::header(console.look, &results, &description, cases.len()));
        if let BuildOutcome::Ready(runnable) = &entry {
            submission.verdict = Verdict::Accepted;
            submission = self.run_cases(runnable, submission, cases, console)?;
        }
        if submission.has_failed() {
            submission.doubts.extend(subject.doubts(self.judge));
        }
        results.submissions.push(submission);
        Ok(results)
    }

    fn blank_results(
        &self,
        submission: &Submission,
        isolation: crate::process::Isolation,
    ) -> Result<Results> {
        let mut results = self.label.put_on(self.judge.results(Workflow::Run, isolation));
        if let Some(shard) = self.args.shard {
            let subject =
                submission.program.as_ref().map_or(&submission.id, |program| &program.source_hash);
            let problem = self.judge.problem_identity()?;
            results.shard = Some(Part { shard, problem, subject: subject.clone(), clues: None });
        }
        Ok(results)
    }

    /// The selected cases that are this shard's, with those that failed last time first.
    fn chosen_cases(&self) -> Vec<usize> {
        let problem = &self.judge.problem;
        let name = |index: &usize| &problem.cases[*index].name;
        let mut chosen = problem.selected.clone();
        chosen.retain(|index| self.args.shard.is_none_or(|shard| shard.holds(name(index))));
        if !self.failed.is_empty() {
            let own = self.label.name.clone().unwrap_or_default();
            chosen.sort_by_cached_key(|index| {
                !self.failed.contains(&(own.clone(), name(index).clone()))
            });
        }
        chosen
    }

    /// Lists each case as soon as those before it are done.
    fn run_cases(
        &self,
        runnable: &Runnable,
        submission: Submission,
        cases: Vec<usize>,
        console: &mut Console,
    ) -> Result<Submission> {
        let Self { args, judge, baseline, .. } = *self;
        let names = cases.iter().map(|&index| &judge.problem.cases[index].name[..]);
        let settings = &judge.executor.settings.report;
        let mut table = view::Table::new(console.look, settings, names, !runnable.is_simulator());
        let row = Row {
            cases,
            task: args.task(),
            stop: if args.fail_fast { StopPolicy::AtFailure } else { StopPolicy::Never },
            validates: args.update || args.flags.validator.is_some(),
            baseline,
            ..Row::new(judge, Some(RowProgram::Built(runnable)), submission)
        };
        let mut judged = schedule::run(vec![row], &mut |event| match event {
            Event::Judged { cases, .. } => console.print(&table.lines(cases)),
            Event::Progress { done, total } => console.progress(done, total, "cases"),
        })?;
        console.end_progress();
        let mut submission = judged.remove(0).submission;
        if let Some((baseline, allowed)) = baseline.zip(args.slowdown()) {
            for case in &mut submission.cases {
                schedule::confirm_slowdown(judge, runnable, case, baseline, allowed);
            }
        }
        Ok(submission)
    }
}

impl Handed {
    /// Fails on a flag that would change nothing, or that the problem does not allow.
    fn check_flags(&self, args: &Args, judge: &Judge) -> Result<()> {
        if args.update {
            judge.require_updatable()?;
        }
        let (Self::Whole(subject) | Self::Share { subject: Some(subject), .. }) = self else {
            return Ok(());
        };
        subject.refuse_unused(&args.flags)?;
        let lacks_answers = judge.problem.cases.iter().any(|case| case.answer.is_none());
        let is_used = lacks_answers
            || args.outputs.gradescope.is_some()
            || matches!(subject, Subject::Reference(_));
        if args.flags.reference.is_some() && !is_used {
            return Err(Error::new("--reference would change nothing: every case has its answer")
                .advise("leave it out; `grader check --reference` tests the answers against it"));
        }
        Ok(())
    }
}
