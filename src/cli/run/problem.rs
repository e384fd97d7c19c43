//! One problem's part of a `grader run`.

use std::sync::Arc;

use super::upload::ProblemWork;
use super::{Args, CaseNames};
use crate::cli::subject::{Prepared, Subject};
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::judge::schedule::{self, Event, Row, RowProgram, RowTask, StopPolicy};
use crate::problem::ProblemLabel;
use crate::program::CodeFile;
use crate::report::terminal::{Console, fact, run as view, set};
use crate::results::{
    Baseline, Part, ProblemResults, Repeat, State, Submission, Verdict, Workflow,
};

pub struct ProblemRun<'a> {
    pub args: &'a Args,
    pub label: &'a ProblemLabel,
    pub judge: &'a Judge,
    pub baseline: Option<&'a Baseline>,
    /// These go first.
    pub failed: &'a CaseNames,
}

impl ProblemRun<'_> {
    /// Judges each program, and prints all that there is to say of them.
    pub fn judge(&self, programs: &[ProblemWork], console: &mut Console) -> Result<ProblemResults> {
        let Self { args, label, judge, baseline, .. } = *self;
        if args.update {
            judge.require_updatable()?;
        }
        let mut prepared = Vec::new();
        for work in programs {
            prepared.push(match (&work.subject, &work.copy_of) {
                (Some(subject), None) => Some(subject.prepare(judge)?),
                (Some(subject), Some(_)) if self.why_unclear(work).is_none() => {
                    Some(subject.prepare_as(judge, work.id())?)
                }
                _ => None,
            });
        }
        let mut results = self.run(programs, &prepared, console)?;
        if let Some(part) = &mut results.shard {
            part.clues = judge.clues(&results.submissions[0]);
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
    fn why_unclear(&self, work: &ProblemWork) -> Option<String> {
        self.args.outputs.gradescope.as_ref()?;
        let (Some(Subject::Submission(source)), Some(_)) = (&work.subject, &work.copy_of) else {
            return None;
        };
        match self.judge.builder.try_survey(source) {
            Ok(_) | Err(crate::program::DetectError::Failed(_)) => None,
            Err(unclear) => Some(Error::from(unclear).cause),
        }
    }

    /// For the page, if there is to be one. A program that was built carries its own.
    fn code_of_unbuilt(&self, work: &ProblemWork) -> Option<Arc<[CodeFile]>> {
        self.args.outputs.html.as_ref()?;
        let survey = self.judge.builder.survey(&work.submitted()?.source).ok()?;
        Some(survey.provenance.ok()?.code)
    }

    /// `prepared` is `None` for a program that has nothing for this problem.
    fn run(
        &self,
        programs: &[ProblemWork],
        prepared: &[Option<Prepared>],
        console: &mut Console,
    ) -> Result<ProblemResults> {
        let Self { args, judge, baseline, .. } = *self;
        let (cases, mut rows) = (self.chosen_cases(), Vec::new());
        let before =
            [self.label.to_repeat(&args.flags, &["run".into()]), self.label.selection()].concat();
        for ((work, prepared), named) in programs.iter().zip(prepared).zip(args.programs()) {
            let (program, submission) = match (prepared, work) {
                (Some(Prepared { entry: Ok(runnable), submission, .. }), _) => {
                    let submission = Submission {
                        state: State::Judged(Verdict::Accepted),
                        ..submission.clone()
                    };
                    (Some(RowProgram::Built(runnable)), submission)
                }
                (Some(prepared), _) => {
                    let code = self.code_of_unbuilt(work).unwrap_or_default();
                    (None, Submission { code, ..prepared.submission.clone() })
                }
                (None, work) => {
                    let why = self.why_unclear(work);
                    let state =
                        why.map_or(State::Missing, |why| State::Unclear(why.as_str().into()));
                    (None, Submission { state, ..Submission::new(work.id()) })
                }
            };
            let repeat = Some(Repeat { before: before.clone(), after: named.to_repeat() });
            let submission =
                Submission { repeat, doubts_accepted: args.accept_doubtful, ..submission };
            rows.push(Row {
                doubts: work.doubts.clone(),
                slowdown: args.slowdown(),
                submitted: work.submitted(),
                cases: cases.clone(),
                task: args.task(),
                stop: if args.fail_fast { StopPolicy::AtFailure } else { StopPolicy::Never },
                validates: args.update
                    || args.flags.keys.validator.program.is_some()
                    || args.flags.keys.format.is_some(),
                baseline,
                may_start_warm: matches!(args.task(), RowTask::Judge) && args.slowdown().is_none(),
                expects_failures: true,
                save_to: args.save_to(self.label, rows.len()),
                ..Row::new(judge, program, submission)
            });
        }
        let isolation = prepared.iter().flatten().map(|prepared| prepared.isolation).max();
        let isolation = isolation.map_or_else(|| judge.executor.sandbox.isolation(), Ok)?;
        let mut results = self.blank_results(&rows[0].submission, isolation)?;
        console.print(&set::title(console.look, &results));
        let described: Vec<_> = prepared.iter().flatten().map(|it| &it.description).collect();
        if let Some((last, others)) = described.split_last() {
            others.iter().for_each(|text| console.print(&fact(console.look, "program", text)));
            console.print(&view::header(console.look, &results, last, cases.len()));
        }
        self.run_rows(&rows, &mut results, console)?;
        Ok(results)
    }

    fn blank_results(
        &self,
        submission: &Submission,
        isolation: crate::process::Isolation,
    ) -> Result<ProblemResults> {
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
        if let Some(shard) = self.args.shard {
            // Serial cases may build on each other, so they go where the first of them does.
            let is_serial = |index: &usize| problem.cases[*index].settings.is_serial;
            let first_serial = chosen.iter().copied().find(is_serial);
            chosen.retain(|index| {
                shard.holds(name(&first_serial.filter(|_| is_serial(index)).unwrap_or(*index)))
            });
        }
        if !self.failed.is_empty() {
            let own = self.label.name.clone().unwrap_or_default();
            chosen.sort_by_cached_key(|index| {
                !self.failed.contains(&(own.clone(), name(index).clone()))
            });
        }
        chosen
    }

    /// With one program, lists each case as soon as those before it are done.
    fn run_rows(
        &self,
        rows: &[Row],
        results: &mut ProblemResults,
        console: &mut Console,
    ) -> Result<()> {
        let judge = self.judge;
        let mut table = None;
        if let [Row { program: Some(RowProgram::Built(_)), cases, submission, .. }] = rows {
            let names = cases.iter().map(|&index| &judge.problem.cases[index].name[..]);
            let settings = &judge.executor.settings.report;
            table = Some(view::CaseLines::new(console.look, settings, names, submission));
        }
        // Of several files that can start, which is the program is known only at the end.
        let folder = rows[0]
            .submitted
            .as_ref()
            .map(|work| &work.source)
            .filter(|source| source.path.is_dir());
        let waits = folder.is_some_and(|source| {
            judge.builder.survey(source).is_ok_and(|survey| survey.entries.len() > 1)
        });
        let tries_reference =
            self.args.outputs.gradescope.is_some() && rows[0].submission.program.is_some();
        schedule::score(
            rows,
            std::slice::from_mut(results),
            tries_reference,
            &mut |event| match (event, &mut table) {
                (Event::Judged { cases, .. }, Some(table)) if !waits => {
                    console.print(&table.lines(cases))
                }
                (Event::Judged { .. }, _) => {}
                (Event::Progress { done, total }, _) => console.progress(done, total, "cases"),
            },
        )?;
        console.end_progress();
        if let (Some(mut table), true) = (table, waits) {
            console.print(&table.lines(&results.submissions[0].cases));
        }
        Ok(())
    }
}
