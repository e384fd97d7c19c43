//! Trying a program on generated inputs until it fails one.

use std::time::{Duration, Instant};

use super::Bench;
use super::effort::{Extent, time_for_reference};
use super::generator::{Generated, Generator};
use super::pairs::Pair;
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::judge::{Data, Runnable, Trial, Worker};
use crate::results::{CaseResult, Verdict};

/// A pair, and how the program did on it.
#[derive(Debug, Clone)]
pub struct Counterexample {
    pub pair: Pair,
    pub result: CaseResult,
}

/// The first input that did not pass. If its verdict is a judge error, the fault is the set-up's.
#[derive(Debug)]
pub struct Found {
    pub example: Counterexample,
    /// What the generator was given.
    pub seed: u64,
}

#[derive(Debug)]
pub enum Ending {
    Found(Box<Found>),
    OutOfTime,
    /// The generator has nothing new.
    Exhausted,
    Stopped,
}

#[derive(Debug)]
pub struct Search {
    pub ending: Ending,
    /// Distinct inputs that the program was judged on, a failing one included.
    pub tried: usize,
    /// The longest CPU time among the runs that passed.
    pub slowest: Option<Duration>,
    /// The shortest input on which the reference ran out of time or memory, and the time that it
    /// had. Inputs about as large were not tried.
    pub too_hard: Option<(Bytes, Duration)>,
    pub took: Duration,
}

impl Counterexample {
    /// A name for it as a case, which depends only on its input.
    pub fn name(&self, prefix: &str) -> Result<String> {
        Ok(format!("{prefix}-{}", &self.pair.input.digest()?.to_string()[..8]))
    }

    /// An input on which one of the setter's programs failed.
    fn broken(input: Data, error: Error) -> Self {
        let (verdict, detail) = (Verdict::JudgeError, Some(Box::new(error.into())));
        Self {
            pair: Pair { input, ..Pair::default() },
            result: CaseResult { verdict, detail, ..CaseResult::default() },
        }
    }
}

impl Bench<'_> {
    /// Judges the program on an input, whose answer `pair` supplies. What a stop signal may have
    /// spoilt is skipped.
    pub(super) fn examine(
        self,
        worker: &mut Worker,
        runnable: &Runnable,
        input: &Data,
        pair: impl FnOnce(Self, &mut Worker, Data) -> Result<Pair>,
    ) -> Counterexample {
        let mut example = match pair(self, worker, input.clone()) {
            Err(error) => Counterexample::broken(input.clone(), error),
            Ok(Pair { input, answer }) => {
                let Self { settings, like: case, .. } = self;
                let trial =
                    Trial { input, answer: Some(answer), settings, case, keep_output: false };
                let result = self.judge.attempt(worker, runnable, &trial).result;
                let pair = Pair { input: trial.input, answer: trial.answer.unwrap_or_default() };
                Counterexample { pair, result }
            }
        };
        if self.is_cancelled() {
            example.result = CaseResult::default();
        }
        example
    }
}

/// Tries one input at least, and starts no more once `time` is up. Each batch is tried from its
/// smallest input to its largest. `progress` gets the time taken and the number tried.
pub fn search(
    generator: &mut Generator,
    runnable: &Runnable,
    time: Duration,
    mut progress: impl FnMut(Duration, usize),
) -> Result<Search> {
    let (bench, judge) = (generator.bench, generator.bench.judge);
    let patience = time_for_reference(time);
    let hurried = match generator.is_format() {
        true => judge.executor.pool.alone(|worker| judge.hurried_reference(worker, patience))?,
        false => None,
    };
    let (started, mut too_hard, mut batch) = (Instant::now(), Vec::new(), Vec::new());
    let (mut tried, mut slowest, mut found) = (0, None, None);
    let ending = loop {
        if let Some(found) = found {
            break Ending::Found(Box::new(found));
        } else if bench.is_cancelled() {
            break Ending::Stopped;
        } else if batch.is_empty() && generator.is_exhausted() {
            generator.require_varied(tried)?;
            break Ending::Exhausted;
        } else if (tried > 0 || !too_hard.is_empty()) && started.elapsed() >= time {
            break Ending::OutOfTime;
        }
        if batch.is_empty() {
            batch = match generator.next_batch(usize::MAX, Some(started + time)) {
                Err(_) if bench.is_cancelled() => continue,
                batch => batch?,
            };
            batch.sort_by_key(|generated| generated.size);
        }
        if !too_hard.is_empty() {
            let is_hard = |own: Extent| too_hard.iter().any(|&hard| own.rivals(hard));
            batch.retain(|generated| !Extent::of(&generated.input).is_ok_and(is_hard));
        }
        let (mut done, mut hard) = (0, None);
        judge.executor.pool.stream(
            batch.len(),
            |worker, item, cutoff| {
                let next = try_one(generator, worker, runnable, hurried.as_ref(), &batch[item]);
                let passes = |next: &Found| next.example.result.verdict == Verdict::Accepted;
                if !next.as_ref().is_some_and(passes) || started.elapsed() >= time {
                    cutoff.after(item);
                }
                next
            },
            |ready, _| {
                for next in ready {
                    done += 1;
                    let Some(next) = next else {
                        hard = Some(done - 1);
                        continue;
                    };
                    let result = &next.example.result;
                    tried += usize::from(!result.verdict.is_undecided());
                    match result.verdict {
                        Verdict::Skipped => {}
                        Verdict::Accepted => slowest = slowest.max(Some(result.cpu)),
                        _ => found = Some(next),
                    }
                }
                progress(started.elapsed(), tried);
            },
        )?;
        too_hard.extend(hard.map(|item| Extent::of(&batch[item].input)).transpose()?);
        batch.drain(..done);
    };
    let too_hard = too_hard.iter().map(|hard| (Bytes(hard.bytes), patience)).min();
    if too_hard.is_some() && tried == 0 && !bench.is_cancelled() {
        return Err(Error::new("the reference ran out of time or memory on each input")
            .advise("ask for easier ones with --where, or give it more time with --for"));
    }
    Ok(Search { ending, tried, slowest, too_hard, took: started.elapsed() })
}

/// `None` if the input is too hard for the `hurried` reference.
fn try_one(
    generator: &Generator,
    worker: &mut Worker,
    runnable: &Runnable,
    hurried: Option<&Runnable>,
    Generated { input, seed, .. }: &Generated,
) -> Option<Found> {
    let pair = generator.pair_if_able(worker, hurried, input).transpose()?;
    let example = generator.bench.examine(worker, runnable, input, |_, _, _| pair);
    Some(Found { example, seed: *seed })
}
