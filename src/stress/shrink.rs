//! Making a counterexample smaller. Each step is to a valid input that fails in the same way.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::lines::LooseText;
use crate::base::hash::Digest;
use crate::base::units::Bytes;
use crate::error::Result;
use crate::format::{self, Format};
use crate::inputs::{CaseFactory, Generator, Pair};
use crate::judge::{Data, Runnable, Worker};
use crate::process::Limits;
use crate::results::{CaseResult, Verdict};

/// A longer input is not edited.
const MAX_EDITED: Bytes = Bytes::mib(16);
/// A longer sample plays no part in guessing a format.
const MAX_SAMPLE: Bytes = Bytes::mib(1);
/// Candidates are made this many for each worker at a time, or until they hold this much.
const CANDIDATES_PER_WORKER: usize = 16;
const CANDIDATE_BYTES: Bytes = Bytes::mib(64);
/// An input that cannot be edited is compared with about this many more from the generator.
const MORE_GENERATED: usize = 200;
/// Shrinking would end on an input that is only just over a limit, and so fails only sometimes.
/// A step must therefore exceed the limit by this factor.
const MARGIN: f64 = 1.25;

/// A pair, and how the program did on it.
#[derive(Debug, Clone)]
pub struct Counterexample {
    pub pair: Pair,
    pub result: CaseResult,
    /// What the generator was given for this input, or for the one that it was shrunk from.
    pub seed: u64,
}

impl Counterexample {
    /// Judges the program on an input. If that has no `pair`, the result is a judge error. What a
    /// stop signal may have spoilt is skipped.
    pub(super) fn judged(
        factory: CaseFactory,
        worker: &mut Worker,
        runnable: &Runnable,
        input: &Data,
        pair: Result<Pair>,
        seed: u64,
    ) -> Self {
        let (result, pair) = match pair {
            Ok(pair) => {
                (factory.judge.attempt(worker, runnable, &factory.trial(&pair)).result, pair)
            }
            Err(error) => {
                let detail = Some(Box::new(error.into()));
                let result = CaseResult { detail, ..CaseResult::new(Verdict::JudgeError) };
                (result, Pair { input: input.clone(), answer: Data::default() })
            }
        };
        let result = if factory.is_cancelled() { CaseResult::default() } else { result };
        Self { pair, result, seed }
    }
}

/// What a reader of the result should know.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caveat {
    /// The input is as generated, since nothing could tell whether an edit is valid.
    NoValidator,
    /// The input is as generated, since it is longer than this.
    TooLong(Bytes),
    OutOfTime,
    Stopped,
    /// A valid input was passed over because of this judge error. Only the first is kept.
    PassedOver(String),
    /// Run once more, the program got this verdict.
    Unsteady(Verdict),
}

#[derive(Debug)]
pub struct Shrinking {
    pub best: Counterexample,
    pub steps: usize,
    pub caveats: Vec<Caveat>,
    pub took: Duration,
}

/// Starts no step once `time` is up. `progress` gets the time taken and the smallest size so far.
pub fn shrink(
    generator: &mut Generator,
    runnable: &mut Runnable,
    first: &Counterexample,
    time: Duration,
    progress: &mut dyn FnMut(Duration, Bytes),
) -> Shrinking {
    let (factory, limits) = (generator.factory, runnable.limits);
    runnable.limits = with_margin(limits, first.result.verdict);
    let (best, started) = (first.clone(), Instant::now());
    let state = Shrinking { best, steps: 0, caveats: Vec::new(), took: Duration::ZERO };
    let mut shrinker =
        Shrinker { factory, runnable, state, tried: HashSet::new(), started, time, progress };
    let outcome = shrinker.run(generator);
    let mut shrinking = shrinker.state;
    runnable.limits = limits;
    // A counterexample in hand is worth more than the news that it could not be improved.
    if let Err(error) = outcome
        && !factory.is_cancelled()
    {
        shrinking.caveats.push(Caveat::PassedOver(error.cause));
    }
    confirm(factory, runnable, &mut shrinking);
    if factory.is_cancelled() {
        shrinking.caveats.push(Caveat::Stopped);
    }
    Shrinking { took: started.elapsed(), ..shrinking }
}

fn with_margin(limits: Limits, verdict: Verdict) -> Limits {
    let Limits { cpu, wall, memory, .. } = limits;
    match verdict {
        Verdict::TimeLimit => {
            Limits { cpu: cpu.mul_f64(MARGIN), wall: wall.mul_f64(MARGIN), ..limits }
        }
        Verdict::MemoryLimit => {
            Limits { memory: Bytes((memory.0 as f64 * MARGIN) as u64), ..limits }
        }
        _ => limits,
    }
}

/// Runs the program on the result once more, alone and under its true limits.
fn confirm(factory: CaseFactory, runnable: &Runnable, shrinking: &mut Shrinking) {
    let Counterexample { pair, seed, .. } = &shrinking.best;
    let again = factory.judge.executor.pool.alone(|worker| {
        Counterexample::judged(factory, worker, runnable, &pair.input, Ok(pair.clone()), *seed)
    });
    match again.result.verdict {
        verdict if verdict == shrinking.best.result.verdict => shrinking.best = again,
        Verdict::Skipped => {}
        verdict => shrinking.caveats.push(Caveat::Unsteady(verdict)),
    }
}

/// A crash must also keep its signal or exit code: another one is most likely another bug.
fn fails_alike(one: &CaseResult, other: &CaseResult) -> bool {
    one.verdict == other.verdict
        && (one.verdict != Verdict::RuntimeError || one.reason() == other.reason())
}

struct Shrinker<'a> {
    factory: CaseFactory<'a>,
    runnable: &'a Runnable,
    state: Shrinking,
    /// Candidates that were invalid, passed, or failed in another way.
    tried: HashSet<Digest>,
    started: Instant,
    time: Duration,
    progress: &'a mut dyn FnMut(Duration, Bytes),
}

impl Shrinker<'_> {
    fn run(&mut self, generator: &mut Generator) -> Result<()> {
        let judge = self.factory.judge;
        if !judge.has_validator() {
            self.state.caveats.push(Caveat::NoValidator);
            self.by_generating(generator)?;
        } else if self.size()? > MAX_EDITED {
            self.state.caveats.push(Caveat::TooLong(MAX_EDITED));
            self.by_generating(generator)?;
        } else {
            self.by_structure(&generator.samples)?;
        }
        if self.is_late() {
            self.state.caveats.push(Caveat::OutOfTime);
        }
        Ok(())
    }

    /// By the problem's format. Without one, by formats that are guessed from the input and the
    /// generator's `samples`, and then by lines.
    fn by_structure(&mut self, samples: &[Data]) -> Result<()> {
        if let Some(model) = &self.factory.judge.problem.roles.inputs.model {
            let model = Arc::clone(model).under(self.factory.conditions())?;
            let length = self.size()?.0 as usize;
            let shorter = model.small_inputs().into_iter().filter(|input| input.len() < length);
            self.step(shorter.map(|input| Some(Data::Memory(input))))?;
            if self.by_editing(Some(model.format()))? {
                return Ok(());
            }
        }
        if self.is_over() {
            return Ok(());
        }
        let mut inputs = vec![self.input()?];
        for sample in samples {
            if Bytes(sample.size()?) <= MAX_SAMPLE {
                inputs.push(sample.start(usize::MAX)?.into_owned());
            }
        }
        for format in format::guess(&inputs) {
            self.by_editing(Some(&format))?;
        }
        self.by_editing(None).map(drop)
    }

    /// Returns whether the input has the format. With none, it is edited by lines.
    ///
    /// After a step, it goes on from the same index in the list of edits: those before it have
    /// just been tried on nearly the same input. It ends when the whole list gives nothing.
    fn by_editing(&mut self, format: Option<&Format>) -> Result<bool> {
        let mut resume = 0;
        while !self.is_over() {
            let input = self.input()?;
            let taken = if let Some(format) = format {
                let Some(parsed) = format.parsed(&input) else { return Ok(false) };
                self.step(parsed.smaller(resume).map(|smaller| smaller.map(Data::Memory)))?
            } else {
                let text = LooseText::new(&input);
                self.step(text.smaller(resume).map(|smaller| Some(Data::Memory(smaller))))?
            };
            match taken {
                Some(index) => resume += index,
                None if resume > 0 => resume = 0,
                None => break,
            }
        }
        Ok(true)
    }

    fn by_generating(&mut self, generator: &mut Generator) -> Result<()> {
        let mut generated = 0;
        while generated < MORE_GENERATED && !generator.is_exhausted() && !self.is_over() {
            let mut batch = generator.next_batch(usize::MAX, Some(self.started + self.time))?;
            generated += batch.len();
            let size = self.size()?;
            batch.retain(|generated| Bytes(generated.size) < size);
            batch.sort_by_key(|generated| generated.size);
            let inputs = batch.iter().map(|generated| Some(generated.input.clone()));
            if let Some(index) = self.step(inputs)? {
                self.state.best.seed = batch[index].seed;
            }
        }
        Ok(())
    }

    /// Moves to the first candidate that fails alike, and returns its index among them.
    fn step(&mut self, candidates: impl Iterator<Item = Option<Data>>) -> Result<Option<usize>> {
        let most = CANDIDATES_PER_WORKER * self.factory.judge.executor.pool.jobs();
        let mut candidates = candidates.enumerate().peekable();
        while candidates.peek().is_some() && !self.is_over() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while batch.len() < most && bytes < CANDIDATE_BYTES.0 && !self.is_over() {
                let Some((index, input)) = candidates.next() else { break };
                let Some(input) = input else { continue };
                let digest = input.digest()?;
                bytes += input.size()?;
                if !self.tried.contains(&digest)
                    && batch.iter().all(|(_, other, _)| *other != digest)
                {
                    batch.push((index, digest, input));
                }
            }
            if let Some(index) = self.try_batch(&batch)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn try_batch(&mut self, batch: &[(usize, Digest, Data)]) -> Result<Option<usize>> {
        let Self { factory, runnable, started, time, .. } = *self;
        let (failure, size, mut outcomes) = (&self.state.best.result, self.size()?, Vec::new());
        let seed = self.state.best.seed;
        factory.judge.executor.pool.stream(
            batch.len(),
            |worker, item, cutoff| {
                let input = &batch[item].2;
                let pair = match factory.objection(worker, input) {
                    Ok(None) => Some(factory.answered(worker, input.clone())),
                    Ok(Some(_)) => None,
                    Err(error) => Some(Err(error)),
                };
                let example = pair.map(|pair| {
                    Counterexample::judged(factory, worker, runnable, input, pair, seed)
                });
                let fails =
                    example.as_ref().is_some_and(|example| fails_alike(&example.result, failure));
                if fails || started.elapsed() >= time {
                    cutoff.after(item);
                }
                example
            },
            |ready, _| {
                outcomes.extend(ready);
                (self.progress)(started.elapsed(), size);
            },
        )?;
        for (&(index, digest, _), example) in batch.iter().zip(outcomes) {
            match example {
                Some(example) if fails_alike(&example.result, &self.state.best.result) => {
                    self.state.best = example;
                    self.state.steps += 1;
                    return Ok(Some(index));
                }
                Some(example) if example.result.verdict == Verdict::JudgeError => {
                    self.pass_over(&example.result.reason().to_string());
                }
                _ => {}
            }
            self.tried.insert(digest);
        }
        Ok(None)
    }

    fn pass_over(&mut self, reason: &str) {
        if !self.state.caveats.iter().any(|caveat| matches!(caveat, Caveat::PassedOver(_))) {
            self.state.caveats.push(Caveat::PassedOver(reason.into()));
        }
    }

    fn input(&self) -> Result<Vec<u8>> {
        Ok(self.state.best.pair.input.start(usize::MAX)?.into_owned())
    }

    fn size(&self) -> Result<Bytes> {
        self.state.best.pair.input.size().map(Bytes)
    }

    fn is_late(&self) -> bool {
        self.started.elapsed() >= self.time
    }

    fn is_over(&self) -> bool {
        self.is_late() || self.factory.is_cancelled()
    }
}
