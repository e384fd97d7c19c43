//! Hardening a suite against real programs: finding those that pass it and are wrong, and a few
//! small cases that reject them all.
//!
//! Each input is made, validated and answered once, and then given to every program that has not
//! failed yet. A counterexample is shrunk only if no case so far rejects its program, so programs
//! that share a mistake share the work.

mod hardest;
mod vote;

use std::time::{Duration, Instant};

use self::hardest::hardest;
pub use self::vote::Suspicion;
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::inputs::{CaseFactory, Generator, Pair};
use crate::judge::schedule::{self, CaseSource, Event, Row, RowProgram, StopPolicy};
use crate::program::Source;
use crate::results::{CaseResult, SearchFacts, State, Submission, Verdict};
use crate::stress::{Counterexample, shrink};

/// Every program gets a whole batch, so the search ends this many inputs past its time at most.
const BATCH: usize = 32;
/// After a batch of less than `LIGHT`, this many spread the cost of each program's warm start.
const LONG_BATCH: usize = 128;
const LIGHT: Bytes = Bytes::mib(1);

/// Told how many items of how many are done, and what they are.
pub type KillProgress<'a> = &'a mut dyn FnMut(usize, usize, &str);

/// A program to harden the suite against.
pub struct KillTarget {
    pub name: String,
    /// Or why it is unclear what the program is.
    pub source: Result<Source, String>,
    /// What its folder says: whether it is meant to be accepted.
    pub is_right: Option<bool>,
}

#[derive(Debug, Clone, Copy)]
pub struct KillBudget {
    pub inputs: usize,
    pub search: Duration,
    /// For each counterexample.
    pub shrinking: Duration,
    /// No number of programs makes the reference suspect.
    pub trusts_reference: bool,
}

/// What became of a program.
#[derive(Debug, Clone, PartialEq)]
pub enum KillStatus {
    /// It does not compile, or one of today's cases rejects it.
    RejectedToday,
    /// It passed every input so far.
    NoCounterexample,
    /// It failed an input, and a chosen case rejects it.
    Rejected,
    /// It failed an input once, and no case again.
    Unsteady,
    /// It got no verdict, for this reason.
    Unjudged(String),
}

pub struct Examined {
    pub target: KillTarget,
    pub status: KillStatus,
    /// Its `cases` are the old case or the new ones that it fails.
    pub submission: Submission,
}

/// A new case, and how each program that it rejects fails it.
pub struct KillingCase {
    pub pair: Pair,
    pub name: String,
    /// By the program's index.
    pub rejects: Vec<(usize, CaseResult)>,
}

#[derive(Default)]
pub struct Hardening {
    pub programs: Vec<Examined>,
    /// Empty if there is a `suspicion`.
    pub cases: Vec<KillingCase>,
    pub suspicion: Option<Suspicion>,
    /// The number of inputs that the search gave to each program that passed them all.
    pub tried: usize,
    /// The search ended for lack of time.
    pub is_cut_short: bool,
    /// The shortest input that the reference could not answer in time. None as large was tried.
    pub too_hard: Option<Bytes>,
}

pub fn harden(
    generator: &mut Generator,
    targets: Vec<KillTarget>,
    budget: KillBudget,
    progress: KillProgress,
) -> Result<Hardening> {
    let factory = generator.factory;
    let programs = judge_today(factory, targets, progress)?;
    let mut hardening = Hardening { programs, ..Hardening::default() };
    let survivors = hardening.with_status(&KillStatus::NoCounterexample);
    let mut found = hardening.search(generator, budget, progress)?;

    found.sort_by_cached_key(|(program, example)| {
        (example.pair.input.size().unwrap_or(0), *program)
    });
    for (done, (program, example)) in found.iter().enumerate() {
        progress(done, found.len(), "counterexamples shrunk");
        if factory.is_cancelled() || hardening.cases.iter().any(|case| case.rejects(*program)) {
            continue;
        }
        let Some(case) = hardening.case_for(generator, (*program, example), &survivors, budget)?
        else {
            continue;
        };
        if !budget.trusts_reference {
            hardening.suspicion = vote::against(factory, &case, &hardening.programs, &survivors)?;
        }
        if hardening.suspicion.is_some() {
            hardening.cases.clear();
            break;
        }
        hardening.cases.push(case);
    }
    hardening.cases = fewest(std::mem::take(&mut hardening.cases));
    hardening.record(generator.first_seed)?;
    Ok(hardening)
}

/// Each program on the cases that there are, up to its first failure.
fn judge_today(
    factory: CaseFactory,
    targets: Vec<KillTarget>,
    progress: KillProgress,
) -> Result<Vec<Examined>> {
    let judge = factory.judge;
    let row = |target: &KillTarget| match &target.source {
        Ok(source) => {
            Row { stop: StopPolicy::AtFailure, ..Row::of_source(judge, source, &target.name) }
        }
        Err(why) => {
            let state = State::Unclear(why.as_str().into());
            Row::new(judge, None, Submission { state, ..Submission::new(&target.name) })
        }
    };
    let judged = schedule::run(targets.iter().map(row).collect(), &mut |event| {
        if let Event::Progress { done, total } = event {
            progress(done, total, "runs on today's cases");
        }
    })?;
    let examined = |(target, row): (KillTarget, schedule::Judged)| {
        let mut submission = row.submission;
        let first = submission.cases.iter().find(|case| case.verdict != Verdict::Accepted).cloned();
        let status = match (&first, submission.message()) {
            _ if submission.verdict() == Verdict::CompileError => KillStatus::RejectedToday,
            (Some(case), _) => {
                undecided(case).map_or(KillStatus::RejectedToday, KillStatus::Unjudged)
            }
            (None, Some(why)) => KillStatus::Unjudged(String::from_utf8_lossy(why).into_owned()),
            (None, None) => KillStatus::NoCounterexample,
        };
        if let Some(case) = &first {
            submission.state = State::Judged(case.verdict);
        }
        submission.cases = Vec::from_iter(first);
        Examined { target, status, submission }
    };
    Ok(targets.into_iter().zip(judged).map(examined).collect())
}

/// Why a run that did not pass still says nothing of its program, if it does not.
fn undecided(result: &CaseResult) -> Option<String> {
    match &result.doubt {
        Some(doubt) => Some(format!("its failure needs review: {doubt}")),
        None if result.verdict == Verdict::Skipped => Some("it was stopped".into()),
        None => result.verdict.is_undecided().then(|| result.reason().to_string()),
    }
}

impl Hardening {
    pub fn with_status(&self, status: &KillStatus) -> Vec<usize> {
        (0..self.programs.len()).filter(|&index| self.programs[index].status == *status).collect()
    }

    /// The first input that each program fails.
    fn search(
        &mut self,
        generator: &mut Generator,
        budget: KillBudget,
        progress: KillProgress,
    ) -> Result<Vec<(usize, Counterexample)>> {
        let (factory, started, mut found) = (generator.factory, Instant::now(), Vec::new());
        generator.hurry_reference(factory.judge.limits.cpu * 2)?;
        generator.let_reference_start_warm();
        let mut most = BATCH;
        while self.tried < budget.inputs && !generator.is_exhausted() && !factory.is_cancelled() {
            let left = self.with_status(&KillStatus::NoCounterexample);
            let has_begun = self.tried > 0 || generator.shortest_too_hard().is_some();
            self.is_cut_short = has_begun && started.elapsed() >= budget.search;
            if left.is_empty() || self.is_cut_short {
                break;
            }
            progress(self.tried, budget.inputs, &format!("inputs, {} programs left", left.len()));
            let mut batch = generator.next_batch(most.min(budget.inputs - self.tried), None)?;
            generator.order_for_search(&mut batch);
            let mut pairs = Vec::new();
            generator.answer_batch(&batch, |pair| {
                pairs.push(pair);
                Ok(())
            })?;
            let bytes = batch[..pairs.len()].iter().map(|generated| generated.size).sum();
            most = if Bytes(bytes) < LIGHT { LONG_BATCH } else { BATCH };
            let rows = self.judge(factory, &left, &pairs, StopPolicy::AtFailure)?;
            for (program, row) in left.into_iter().zip(rows) {
                let examined = &mut self.programs[program];
                let facts = examined.submission.search.get_or_insert_default();
                for (index, result) in row.into_iter().enumerate() {
                    facts.tried += usize::from(!result.verdict.is_undecided());
                    if result.verdict == Verdict::Accepted {
                        facts.slowest = facts.slowest.max(result.cpu);
                        continue;
                    }
                    examined.status =
                        undecided(&result).map_or(KillStatus::Unsteady, KillStatus::Unjudged);
                    if examined.status == KillStatus::Unsteady {
                        let (pair, seed) = (pairs[index].clone(), batch[index].seed);
                        found.push((program, Counterexample { pair, result, seed }));
                    }
                    break;
                }
            }
            self.tried += pairs.len();
        }
        if generator.is_exhausted() {
            generator.require_varied(self.tried)?;
        }
        self.too_hard = generator.shortest_too_hard();
        Ok(found)
    }

    /// Makes a program's counterexample small or, if it is too slow, hard, and tries that on all
    /// `survivors` of today's cases. A case on which one of them gets no verdict is of no use, since it would leave that one ungraded.
    fn case_for(
        &mut self,
        generator: &mut Generator,
        (program, example): (usize, &Counterexample),
        survivors: &[usize],
        budget: KillBudget,
    ) -> Result<Option<KillingCase>> {
        let factory = generator.factory;
        let Ok(source) = &self.programs[program].target.source else { return Ok(None) };
        let built =
            factory.judge.executor.pool.alone(|worker| factory.judge.build(worker, source))?;
        let Ok(mut runnable) = built else { return Ok(None) };
        // The search may have had its answer from a warm start, which is not one to keep.
        let input = example.pair.input.clone();
        let pair = factory.judge.executor.pool.alone(|worker| factory.answered(worker, input))?;
        let example = &Counterexample { pair, ..example.clone() };
        let better = match example.result.verdict {
            Verdict::TimeLimit => hardest(generator, runnable, example, budget.shrinking)?,
            _ => shrink(generator, &mut runnable, example, budget.shrinking, &mut |_, _| {}).best,
        };
        let mut obstacle = None;
        for example in [&better, example] {
            let pair = std::slice::from_ref(&example.pair);
            let rows = self.judge(factory, survivors, pair, StopPolicy::Never)?;
            let mut rejects: Vec<_> = survivors.iter().copied().zip(rows.concat()).collect();
            if let Some((_, broken)) =
                rejects.iter().find(|(_, result)| result.verdict.is_undecided())
            {
                obstacle = undecided(broken);
                continue;
            }
            rejects.retain(|(_, result)| result.verdict.is_failure() && result.doubt.is_none());
            let case = KillingCase {
                name: example.pair.name("kill")?,
                pair: example.pair.clone(),
                rejects,
            };
            if case.rejects(program) {
                return Ok(Some(case));
            }
        }
        if let Some(why) = obstacle {
            let why = format!("another program gets no verdict on its counterexample: {why}");
            self.programs[program].status = KillStatus::Unjudged(why);
        }
        Ok(None)
    }

    /// For each program, its results in the order of the pairs.
    fn judge(
        &self,
        factory: CaseFactory,
        programs: &[usize],
        pairs: &[Pair],
        stop: StopPolicy,
    ) -> Result<Vec<Vec<CaseResult>>> {
        let trials = Vec::from_iter(pairs.iter().map(|pair| factory.trial(pair)));
        let row = |&program: &usize| {
            let KillTarget { name, source, .. } = &self.programs[program].target;
            let program = source.clone().ok().map(Box::new).map(RowProgram::Source);
            Row {
                case_source: CaseSource::Trials(&trials),
                cases: (0..trials.len()).collect(),
                stop,
                may_start_warm: true,
                ..Row::new(factory.judge, program, Submission::new(name))
            }
        };
        let judged = schedule::run(programs.iter().map(row).collect(), &mut |_| {})?;
        if factory.is_cancelled() {
            return Err(Error::new("stopped by a signal"));
        }
        let results = |row: schedule::Judged| match &row.submission.message() {
            // It was built before, so this is no fault of its own.
            Some(why) => {
                let detail = Some(Box::new(Error::new(String::from_utf8_lossy(why)).into()));
                vec![CaseResult { detail, ..CaseResult::new(Verdict::JudgeError) }]
            }
            None => row.submission.cases,
        };
        Ok(judged.into_iter().map(results).collect())
    }

    /// Gives each program its status, and the new cases that it fails.
    fn record(&mut self, seed: u64) -> Result<()> {
        let doubted = self.suspicion.iter().map(|suspicion| &suspicion.case);
        for (index, case) in self.cases.iter().chain(doubted).enumerate() {
            for (program, result) in &case.rejects {
                let result = CaseResult { index, ..case.pair.shown_in(&case.name, result)? };

                self.programs[*program].submission.cases.push(result);
                self.programs[*program].status = KillStatus::Rejected;
            }
        }
        for Examined { status, submission, .. } in &mut self.programs {
            submission.search = submission.search.take().map(|facts| SearchFacts { seed, ..facts });
            submission.state = match status {
                KillStatus::RejectedToday => continue,
                KillStatus::NoCounterexample => State::Judged(Verdict::Accepted),
                KillStatus::Rejected => State::Judged(submission.cases[0].verdict),
                KillStatus::Unsteady => State::Judged(Verdict::Unchecked),
                KillStatus::Unjudged(why) => State::JudgeError(why.as_str().into()),
            };
        }
        Ok(())
    }
}

impl KillingCase {
    fn rejects(&self, program: usize) -> bool {
        self.rejects.iter().any(|(rejected, _)| *rejected == program)
    }
}

/// Leaves out each case whose programs the others reject as well, starting with those that reject
/// the fewest. What remains comes in the order of how many it rejects.
fn fewest(mut cases: Vec<KillingCase>) -> Vec<KillingCase> {
    cases.sort_by_key(|case| std::cmp::Reverse(case.rejects.len()));
    for index in (0..cases.len()).rev() {
        let case = cases.remove(index);
        let is_needed =
            |&(program, _): &(usize, _)| !cases.iter().any(|other| other.rejects(program));
        if case.rejects.iter().any(is_needed) {
            cases.insert(index, case);
        }
    }
    cases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_stays_only_if_it_alone_rejects_some_program() {
        let case = |name: &str, programs: &[usize]| KillingCase {
            name: name.into(),
            pair: Pair::default(),
            rejects: programs.iter().map(|&program| (program, CaseResult::default())).collect(),
        };
        let cases = [("a", &[0][..]), ("b", &[1, 2]), ("c", &[0, 1, 3]), ("d", &[2]), ("e", &[4])];
        let kept = fewest(cases.map(|(name, programs)| case(name, programs)).into());
        assert_eq!(Vec::from_iter(kept.iter().map(|case| &case.name)), ["c", "b", "e"]);
    }
}
