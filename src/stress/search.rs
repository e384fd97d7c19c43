//! Trying a program on generated inputs until it fails one.

use std::time::{Duration, Instant};

use super::shrink::{Counterexample, Shrinking};
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::inputs::{Generated, Generator};
use crate::judge::{Runnable, Worker};
use crate::results::{CaseResult, SearchFacts, Verdict};

#[derive(Debug)]
pub enum SearchEnd {
    /// The first input that did not pass. If its verdict is a judge error, the set-up is at fault.
    Found(Box<Counterexample>),
    OutOfTime,
    /// The generator has nothing new.
    Exhausted,
    Stopped,
}

#[derive(Debug)]
pub struct StressSearch {
    pub ending: SearchEnd,
    /// Distinct inputs that the program was judged on, a failing one included.
    pub tried: usize,
    /// The longest CPU time among the runs that passed.
    pub slowest: Option<Duration>,
    /// The shortest input on which the reference ran out of time or memory, and the time that it
    /// had. Inputs about as large were not tried.
    pub too_hard: Option<(Bytes, Duration)>,
    pub took: Duration,
    /// The caller's to fill in, if the program failed an input.
    pub shrinking: Option<Shrinking>,
}

impl StressSearch {
    /// The smallest input that the program failed.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.shrinking.as_ref().map(|shrinking| &shrinking.best)
    }

    pub fn verdict(&self) -> Verdict {
        match &self.ending {
            SearchEnd::Found(found) => found.result.verdict,
            SearchEnd::Stopped => Verdict::Skipped,
            SearchEnd::OutOfTime | SearchEnd::Exhausted => Verdict::Accepted,
        }
    }

    pub fn facts(&self, seed: u64) -> SearchFacts {
        SearchFacts { seed, tried: self.tried, slowest: self.slowest.unwrap_or_default() }
    }

    /// The run on the input that did not pass, under the name that saving gives it.
    pub fn failure(&self) -> Result<Option<CaseResult>> {
        let SearchEnd::Found(found) = &self.ending else { return Ok(None) };
        let Counterexample { pair, result, .. } = self.counterexample().unwrap_or(found);
        pair.shown_in(&pair.name("stress")?, result).map(Some)
    }
}

/// Tries one input at least, and starts no more once `time` is up. Each batch is tried from its
/// smallest input to its largest. `progress` gets the time taken and the number tried.
pub fn search(
    generator: &mut Generator,
    runnable: &Runnable,
    time: Duration,
    mut progress: impl FnMut(Duration, usize),
) -> Result<StressSearch> {
    let factory = generator.factory;
    let time_for_reference = (time / 10).max(Duration::from_secs(1));
    generator.hurry_reference(time_for_reference)?;
    let (started, mut batch) = (Instant::now(), Vec::new());
    let (mut tried, mut slowest, mut found) = (0, None, None);
    let ending = loop {
        let has_begun = tried > 0 || generator.shortest_too_hard().is_some();
        if let Some(found) = found {
            break SearchEnd::Found(Box::new(found));
        } else if factory.is_cancelled() {
            break SearchEnd::Stopped;
        } else if batch.is_empty() && generator.is_exhausted() {
            generator.require_varied(tried)?;
            break SearchEnd::Exhausted;
        } else if has_begun && started.elapsed() >= time {
            break SearchEnd::OutOfTime;
        }
        if batch.is_empty() {
            batch = match generator.next_batch(usize::MAX, Some(started + time)) {
                Err(_) if factory.is_cancelled() => continue,
                batch => batch?,
            };
        }
        generator.order_for_search(&mut batch);
        let (mut done, mut hard) = (0, None);
        factory.judge.executor.pool.stream(
            batch.len(),
            |worker, item, cutoff| {
                let example = try_one(generator, worker, runnable, &batch[item]);
                let verdict = example.as_ref().map(|example| example.result.verdict);
                if verdict != Some(Verdict::Accepted) || started.elapsed() >= time {
                    cutoff.after(item);
                }
                example
            },
            |ready, _| {
                for example in ready {
                    done += 1;
                    let Some(example) = example else {
                        hard = Some(done - 1);
                        continue;
                    };
                    tried += usize::from(!example.result.verdict.is_undecided());
                    match example.result.verdict {
                        Verdict::Skipped => {}
                        Verdict::Accepted => slowest = slowest.max(Some(example.result.cpu)),
                        _ => found = Some(example),
                    }
                }
                progress(started.elapsed(), tried);
            },
        )?;
        if let Some(item) = hard {
            generator.note_too_hard(&batch[item].input)?;
        }
        batch.drain(..done);
    };
    let too_hard = generator.shortest_too_hard().map(|size| (size, time_for_reference));
    if too_hard.is_some() && tried == 0 && !factory.is_cancelled() {
        return Err(Error::new("the reference ran out of time or memory on each input")
            .advise("ask for easier ones with --where, or give it more time with --for"));
    }
    Ok(StressSearch { ending, tried, slowest, too_hard, took: started.elapsed(), shrinking: None })
}

/// `None` if the input is too hard for the reference.
fn try_one(
    generator: &Generator,
    worker: &mut Worker,
    runnable: &Runnable,
    Generated { input, seed, .. }: &Generated,
) -> Option<Counterexample> {
    let pair = generator.pair(worker, input).transpose()?;
    Some(Counterexample::judged(generator.factory, worker, runnable, input, pair, *seed))
}
