//! Many programs on the same few inputs, none of which is a case yet.

use crate::error::{Error, Result};
use crate::judge::{Attempt, BuildOutcome, Cutoff, Runnable, Trial, Worker};
use crate::program::Source;
use crate::results::{CaseResult, Verdict};
use crate::stress::Bench;
use crate::stress::effort::Extent;
use crate::stress::generator::{Generated, Generator};
use crate::stress::pairs::Pair;

/// How far each program is run.
#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    /// Its results may end after any that is not a pass.
    Failure,
    End,
    /// To the end, keeping what it prints.
    EndWithOutputs,
}

/// Answers the generator's inputs. Those of a format may be too hard for a slow reference.
pub struct Answerer {
    hurried: Option<Runnable>,
    pub too_hard: Vec<Extent>,
}

impl Answerer {
    pub fn new(generator: &Generator) -> Result<Self> {
        let judge = generator.bench.judge;
        let hurry = |worker: &mut Worker| judge.hurried_reference(worker, judge.limits.cpu * 2);
        let hurried = if generator.is_format() { judge.executor.pool.alone(hurry)? } else { None };
        Ok(Self { hurried, too_hard: Vec::new() })
    }

    /// Up to `most` new inputs that are valid, each with its answer, the shortest first.
    pub fn next_pairs(&mut self, generator: &mut Generator, most: usize) -> Result<Vec<Pair>> {
        let mut batch = generator.next_batch(most, None)?;
        batch.sort_by_key(|generated| generated.size);
        if !self.too_hard.is_empty() {
            let is_hard = |own: Extent| self.too_hard.iter().any(|&hard| own.rivals(hard));
            batch.retain(|generated| !Extent::of(&generated.input).is_ok_and(is_hard));
        }
        let work = |worker: &mut Worker, item: usize, cutoff: &Cutoff| {
            let Generated { input, seed, .. } = &batch[item];
            let pair = generator.pair_if_able(worker, self.hurried.as_ref(), input);
            if !matches!(pair, Ok(Some(_))) {
                cutoff.after(item);
            }
            pair.map_err(|error| generator.blame(*seed, error))
        };
        let (pool, mut pairs) = (&generator.bench.judge.executor.pool, Vec::new());
        pool.stream(batch.len(), work, |ready, _| pairs.extend(ready))?;
        let pairs = pairs.into_iter().collect::<Result<Vec<_>>>()?;
        if pairs.last().is_some_and(Option::is_none) {
            self.too_hard.push(Extent::of(&batch[pairs.len() - 1].input)?);
        }
        Ok(pairs.into_iter().flatten().collect())
    }
}

/// For each program, its attempts in the order of the pairs.
///
/// A worker stays with one program for as long as it can, so that a sandbox is set up once for
/// each. Only where there are more workers than programs are a program's pairs shared out.
pub fn run(
    bench: Bench,
    sources: &[&Source],
    pairs: &[Pair],
    until: Until,
) -> Result<Vec<Vec<Attempt>>> {
    let (judge, pool) = (bench.judge, &bench.judge.executor.pool);
    let share = pairs.len().div_ceil(pool.jobs().div_ceil(sources.len().max(1))).max(1);
    let shares: Vec<_> = pairs.chunks(share).collect();
    let work = |worker: &mut Worker, item: usize, _: &_| {
        let runnable = match judge.enter(worker, sources[item / shares.len()]) {
            Ok(BuildOutcome::Ready(runnable)) => runnable,
            Ok(BuildOutcome::Rejected(_)) => {
                return vec![unjudged(Error::new("it does not compile"))];
            }
            Err(error) => return vec![unjudged(error)],
        };
        if until == Until::Failure {
            runnable.allow_warm_starts();
        }
        let mut attempts: Vec<Attempt> = Vec::new();
        for Pair { input, answer } in shares[item % shares.len()].iter().cloned() {
            let (settings, case) = (bench.settings, bench.like);
            let keep_output = until == Until::EndWithOutputs;
            let trial = Trial { input, answer: Some(answer), settings, case, keep_output };
            attempts.push(judge.attempt(worker, &runnable, &trial));
            let has_failed =
                attempts.last().is_some_and(|it| it.result.verdict != Verdict::Accepted);
            if has_failed && until == Until::Failure || bench.is_cancelled() {
                break;
            }
        }
        attempts
    };
    let mut parts = Vec::new();
    pool.stream(sources.len() * shares.len(), work, |ready, _| parts.extend(ready))?;
    if bench.is_cancelled() {
        return Err(Error::new("stopped by a signal"));
    }
    let mut parts = parts.into_iter();
    Ok(sources.iter().map(|_| parts.by_ref().take(shares.len()).flatten().collect()).collect())
}

fn unjudged(error: Error) -> Attempt {
    let detail = Some(Box::new(error.into()));
    CaseResult { detail, ..CaseResult::new(Verdict::JudgeError) }.into()
}
