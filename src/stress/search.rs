//! Trying a program on generated inputs until it fails one.

use std::time::{Duration, Instant};

use super::generator::Generator;
use super::pairs::Pair;
use super::{Bench, digest_of};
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
    pub took: Duration,
}

impl Counterexample {
    /// A name for it as a case, which depends only on its input.
    pub fn name(&self) -> Result<String> {
        Ok(format!("stress-{}", &digest_of(&self.pair.input)?.to_string()[..8]))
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
    let (bench, started) = (generator.bench, Instant::now());
    let (mut tried, mut slowest, mut found) = (0, None, None);
    let ending = loop {
        if let Some(found) = found {
            break Ending::Found(Box::new(found));
        } else if bench.is_cancelled() {
            break Ending::Stopped;
        } else if generator.is_exhausted() {
            // A seed from the clock gives one input, or two if a second turns meanwhile.
            if tried <= 2 {
                return Err(Error::new(format!("the {} prints the same input whatever its seed", generator.name()))
                    .advise("seed it from its first argument, as in srand(atoi(argv[1])), not from the clock"));
            }
            break Ending::Exhausted;
        } else if tried > 0 && started.elapsed() >= time {
            break Ending::OutOfTime;
        }
        let mut batch = match generator.next_batch(usize::MAX, Some(started + time)) {
            Err(_) if bench.is_cancelled() => continue,
            batch => batch?,
        };
        batch.sort_by_key(|generated| generated.size);
        bench.judge.executor.pool.stream(
            batch.len(),
            |worker, item, cutoff| {
                let example = bench.examine(worker, runnable, &batch[item].input, Bench::checked);
                if example.result.verdict != Verdict::Accepted || started.elapsed() >= time {
                    cutoff.after(item);
                }
                Found { example, seed: batch[item].seed }
            },
            |ready, _| {
                for next in ready {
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
    };
    Ok(Search { ending, tried, slowest, took: started.elapsed() })
}
