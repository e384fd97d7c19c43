//! Hardening a suite against real programs: finding those that pass it and are wrong, and a few
//! small cases that reject them all.
//!
//! Each input is made, validated and answered once, and then given to every program that has not
//! failed yet. A counterexample is shrunk only if no case so far rejects its program, so programs
//! that share a mistake share the work.

mod trials;
mod vote;

use std::time::{Duration, Instant};

use self::trials::{Answerer, Until};
pub use self::vote::Suspicion;
use super::generator::Generator;
use super::pairs::Pair;
use super::search::Counterexample;
use super::{Bench, shrink};
use crate::base::units::Bytes;
use crate::error::Result;
use crate::judge::BuildOutcome;
use crate::judge::schedule::{self, Event, Row, StopPolicy};
use crate::program::Source;
use crate::results::{CaseResult, SearchFacts, Submission, Verdict};

/// Every program gets a whole batch, so the search ends this many inputs past its time at most.
const BATCH: usize = 32;
/// After a batch of less than `LIGHT`, this many spread the cost of each program's warm start.
const LONG_BATCH: usize = 128;
const LIGHT: Bytes = Bytes::mib(1);

/// Told how many items of how many are done, and what they are.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize, &str);

/// A program to harden the suite against.
pub struct Target {
    pub name: String,
    /// Or why it is unclear what the program is.
    pub source: Result<Source, String>,
    /// What its folder says: whether it is meant to be accepted.
    pub is_right: Option<bool>,
}

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub inputs: usize,
    pub search: Duration,
    /// For each counterexample.
    pub shrinking: Duration,
    /// No number of programs makes the reference suspect.
    pub trusts_reference: bool,
}

/// What became of a program.
#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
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
    pub target: Target,
    pub fate: Fate,
    /// Its `cases` are the old case or the new ones that it fails.
    pub submission: Submission,
}

/// A new case, and how each program that it rejects fails it.
pub struct Killer {
    pub pair: Pair,
    pub name: String,
    /// By the program's index.
    pub rejects: Vec<(usize, CaseResult)>,
}

#[derive(Default)]
pub struct Hardening {
    pub programs: Vec<Examined>,
    /// Empty if there is a `suspicion`.
    pub cases: Vec<Killer>,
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
    targets: Vec<Target>,
    budget: Budget,
    progress: Progress,
) -> Result<Hardening> {
    let bench = generator.bench;
    let programs = judge_today(bench, targets, progress)?;
    let mut hardening = Hardening { programs, ..Hardening::default() };
    let survivors = hardening.with_fate(&Fate::NoCounterexample);
    let mut found = hardening.search(generator, budget, progress)?;

    found.sort_by_cached_key(|(program, it)| (it.pair.input.size().unwrap_or(0), *program));
    for (done, (program, example)) in found.iter().enumerate() {
        progress(done, found.len(), "counterexamples shrunk");
        if bench.is_cancelled() || hardening.cases.iter().any(|case| case.rejects(*program)) {
            continue;
        }
        let Some(case) = hardening.case_for(generator, (*program, example), &survivors, budget)?
        else {
            continue;
        };
        if !budget.trusts_reference {
            hardening.suspicion = vote::against(bench, &case, &hardening.programs, &survivors)?;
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
fn judge_today(bench: Bench, targets: Vec<Target>, progress: Progress) -> Result<Vec<Examined>> {
    let judge = bench.judge;
    let row = |target: &Target| match &target.source {
        Ok(source) => {
            Row { stop: StopPolicy::AtFailure, ..Row::of_source(judge, source, &target.name) }
        }
        Err(why) => {
            let message = Some(why.as_str().into());
            Row::new(judge, None, Submission { message, ..Submission::new(&target.name) })
        }
    };
    let judged = schedule::run(targets.iter().map(row).collect(), &mut |event| {
        if let Event::Progress { done, total } = event {
            progress(done, total, "runs on today's cases");
        }
    })?;
    let examined = |(target, row): (Target, schedule::Judged)| {
        let mut submission = row.submission;
        let first = submission.cases.iter().find(|case| case.verdict != Verdict::Accepted).cloned();
        let fate = match (&first, &submission.message) {
            _ if submission.verdict == Verdict::CompileError => Fate::RejectedToday,
            (Some(case), _) => undecided(case).map_or(Fate::RejectedToday, Fate::Unjudged),
            (None, Some(why)) => Fate::Unjudged(String::from_utf8_lossy(why).into_owned()),
            (None, None) => Fate::NoCounterexample,
        };
        submission.verdict = first.as_ref().map_or(submission.verdict, |case| case.verdict);
        submission.cases = Vec::from_iter(first);
        Examined { target, fate, submission }
    };
    Ok(targets.into_iter().zip(judged).map(examined).collect())
}

/// Why a run that did not pass still says nothing of its program, if it does not.
fn undecided(result: &CaseResult) -> Option<String> {
    match &result.doubt {
        Some(doubt) => Some(format!("its failure is in doubt: {doubt}")),
        None if result.verdict == Verdict::Skipped => Some("it was stopped".into()),
        None => result.verdict.is_undecided().then(|| result.reason().to_string()),
    }
}

impl Hardening {
    pub fn with_fate(&self, fate: &Fate) -> Vec<usize> {
        (0..self.programs.len()).filter(|&index| self.programs[index].fate == *fate).collect()
    }

    /// The first input that each program fails.
    fn search(
        &mut self,
        generator: &mut Generator,
        budget: Budget,
        progress: Progress,
    ) -> Result<Vec<(usize, Counterexample)>> {
        let (bench, started, mut found) = (generator.bench, Instant::now(), Vec::new());
        let (mut answerer, mut batch) = (Answerer::new(generator)?, BATCH);
        while self.tried < budget.inputs && !generator.is_exhausted() && !bench.is_cancelled() {
            let left = self.with_fate(&Fate::NoCounterexample);
            let has_begun = self.tried > 0 || !answerer.too_hard.is_empty();
            self.is_cut_short = has_begun && started.elapsed() >= budget.search;
            if left.is_empty() || self.is_cut_short {
                break;
            }
            progress(self.tried, budget.inputs, &format!("inputs, {} programs left", left.len()));
            let pairs = answerer.next_pairs(generator, batch.min(budget.inputs - self.tried))?;
            let bytes = pairs.iter().map(|pair| pair.input.size()).sum::<Result<_>>()?;
            batch = if Bytes(bytes) < LIGHT { LONG_BATCH } else { BATCH };
            let rows = trials::run(bench, &self.sources(&left), &pairs, Until::Failure)?;
            for (program, row) in left.into_iter().zip(rows) {
                let examined = &mut self.programs[program];
                let facts = examined.submission.search.get_or_insert_default();
                for (attempt, pair) in row.into_iter().zip(&pairs) {
                    let result = attempt.result;
                    facts.tried += usize::from(!result.verdict.is_undecided());
                    if result.verdict == Verdict::Accepted {
                        facts.slowest = facts.slowest.max(result.cpu);
                        continue;
                    }
                    examined.fate = undecided(&result).map_or(Fate::Unsteady, Fate::Unjudged);
                    if examined.fate == Fate::Unsteady {
                        found.push((program, Counterexample { pair: pair.clone(), result }));
                    }
                    break;
                }
            }
            self.tried += pairs.len();
        }
        if generator.is_exhausted() {
            generator.require_varied(self.tried)?;
        }
        self.too_hard = answerer.too_hard.iter().map(|hard| Bytes(hard.bytes)).min();
        Ok(found)
    }

    /// Shrinks a program's counterexample, and tries it on all `survivors` of today's cases. A case
    /// on which one of them gets no verdict is of no use, since it would leave that one ungraded.
    fn case_for(
        &mut self,
        generator: &mut Generator,
        (program, example): (usize, &Counterexample),
        survivors: &[usize],
        budget: Budget,
    ) -> Result<Option<Killer>> {
        let (bench, source) = (generator.bench, self.sources(&[program])[0]);
        let built = bench.judge.executor.pool.alone(|worker| bench.judge.enter(worker, source))?;
        let BuildOutcome::Ready(mut runnable) = built else { return Ok(None) };
        let small =
            shrink(generator, &mut runnable, example, budget.shrinking, &mut |_, _| {}).best;
        let mut obstacle = None;
        for example in [&small, example] {
            let pair = std::slice::from_ref(&example.pair);
            let rows = trials::run(bench, &self.sources(survivors), pair, Until::End)?;
            let results = rows.into_iter().flatten().map(|attempt| attempt.result);
            let mut rejects: Vec<_> = survivors.iter().copied().zip(results).collect();
            if let Some((_, broken)) = rejects.iter().find(|(_, it)| it.verdict.is_undecided()) {
                obstacle = undecided(broken);
                continue;
            }
            rejects.retain(|(_, result)| result.verdict.is_failure() && result.doubt.is_none());
            let case = Killer { name: example.name("kill")?, pair: example.pair.clone(), rejects };
            if case.rejects(program) {
                return Ok(Some(case));
            }
        }
        if let Some(why) = obstacle {
            let why = format!("another program gets no verdict on its counterexample: {why}");
            self.programs[program].fate = Fate::Unjudged(why);
        }
        Ok(None)
    }

    /// Only for programs that have passed today's cases, each of which has a source.
    fn sources(&self, programs: &[usize]) -> Vec<&Source> {
        programs.iter().flat_map(|&index| &self.programs[index].target.source).collect()
    }

    /// Gives each program its fate, and the new cases that it fails.
    fn record(&mut self, seed: u64) -> Result<()> {
        let doubted = self.suspicion.iter().map(|suspicion| &suspicion.case);
        for (index, case) in self.cases.iter().chain(doubted).enumerate() {
            for (program, result) in &case.rejects {
                let result = CaseResult { index, ..case.pair.shown_in(&case.name, result)? };

                self.programs[*program].submission.cases.push(result);
                self.programs[*program].fate = Fate::Rejected;
            }
        }
        for Examined { fate, submission, .. } in &mut self.programs {
            submission.search = submission.search.take().map(|it| SearchFacts { seed, ..it });
            submission.verdict = match fate {
                Fate::RejectedToday => submission.verdict,
                Fate::NoCounterexample => Verdict::Accepted,
                Fate::Rejected => submission.cases[0].verdict,
                Fate::Unsteady => Verdict::Unchecked,
                Fate::Unjudged(why) => {
                    submission.message = Some(why.as_str().into());
                    Verdict::JudgeError
                }
            };
        }
        Ok(())
    }
}

impl Killer {
    fn rejects(&self, program: usize) -> bool {
        self.rejects.iter().any(|(rejected, _)| *rejected == program)
    }
}

/// Leaves out each case whose programs the others reject as well, starting with those that reject
/// the fewest. What remains comes in the order of how many it rejects.
fn fewest(mut cases: Vec<Killer>) -> Vec<Killer> {
    cases.sort_by_key(|case| std::cmp::Reverse(case.rejects.len()));
    for index in (0..cases.len()).rev() {
        let case = cases.remove(index);
        let is_needed = |&(program, _): &(usize, _)| !cases.iter().any(|it| it.rejects(program));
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
        let case = |name: &str, programs: &[usize]| Killer {
            name: name.into(),
            pair: Pair::default(),
            rejects: programs.iter().map(|&program| (program, CaseResult::default())).collect(),
        };
        let cases = [("a", &[0][..]), ("b", &[1, 2]), ("c", &[0, 1, 3]), ("d", &[2]), ("e", &[4])];
        let kept = fewest(cases.map(|(name, programs)| case(name, programs)).into());
        assert_eq!(Vec::from_iter(kept.iter().map(|case| &case.name)), ["c", "b", "e"]);
    }
}
