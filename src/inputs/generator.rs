//! Distinct inputs from the problem's generator, a batch at a time.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::CaseFactory;
use super::pairs::Pair;
use crate::base::hash::Digest;
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::judge::{Data, Invalid, Runnable, Tool, Worker};
use crate::problem::{GeneratorCall, InputModel, Provider};

/// Batches start small, so that a slow generator shows results soon, and then double.
const FIRST_BATCH: usize = 16;
/// Kept low for a program: what is generated but never tried is lost time.
const MAX_BATCH: usize = 128;
const MAX_BUILT_IN_BATCH: usize = 2048;
const BATCH_BYTES: Bytes = Bytes::mib(64);
/// Later inputs are still told from these, but no longer from each other.
const MAX_REMEMBERED: usize = 3_000_000;
/// How many of the first inputs are kept as samples.
const SAMPLES: usize = 8;

/// So many of a format's inputs in a row may be refused by the validators, and as many more for
/// each of the first few that they accept.
pub const MAX_REFUSED: usize = 300;

/// The step from one input's seed to the next. With a step of 1, the runs of seeds 1 and 2 would
/// share all inputs but one. It is odd, so no seed comes twice.
const STRIDE: u64 = 1_327_217_885;
/// The bits that change. A seed that fits a C `int` leads only to others that do.
const MOVING_BITS: u64 = i32::MAX as u64;

/// Which inputs a model is asked for. A program has only the arguments that it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    Mixed,
    SmallFirst,
    /// Both in turn, for a search that may end after a few hundred inputs.
    Alternating,
}

enum InputSource {
    Model(Arc<dyn InputModel>, Sizes),
    Program(Box<Tool>, Box<GeneratorCall>),
}

pub struct Generated {
    /// What the generator was given.
    pub seed: u64,
    pub input: Data,
    pub size: u64,
    pub digest: Digest,
    /// Why a validator refuses what the format allows.
    refusal: Option<Invalid>,
}

/// How hard an input is likely to be. Words alone would miss large numbers and long strings, and
/// bytes alone would take a few large numbers for many small ones.
#[derive(Debug, Clone, Copy)]
struct InputSize {
    words: u64,
    bytes: u64,
}

impl InputSize {
    fn of(input: &Data) -> Result<Self> {
        let text = input.start(usize::MAX)?;
        let words = memchr::memchr2_iter(b' ', b'\n', &text).count() as u64;
        Ok(Self { words, bytes: text.len() as u64 })
    }

    /// Whether it is at least three quarters of `other` in both ways.
    fn is_near(self, other: Self) -> bool {
        4 * self.words >= 3 * other.words && 4 * self.bytes >= 3 * other.bytes
    }
}

pub struct Generator<'a> {
    pub factory: CaseFactory<'a>,
    /// It printed the same twice for one seed.
    pub is_repeatable: bool,
    source: InputSource,
    pub first_seed: u64,
    /// Its first few inputs, from which their structure can be guessed.
    pub samples: Vec<Data>,
    /// The reference under a time limit of its own, and the inputs on which it ran out.
    hurried_reference: Option<Runnable>,
    too_hard: Vec<InputSize>,
    attempts: u64,
    batch: usize,
    seen: HashSet<Digest>,
    repeats_in_a_row: usize,
    refused_in_a_row: usize,
}

impl<'a> Generator<'a> {
    /// Builds the generator, the validators and the reference, so that no clock runs meanwhile.
    pub fn new(factory: CaseFactory<'a>, seed: u64, sizes: Sizes) -> Result<Self> {
        let (judge, problem) = (factory.judge, &factory.judge.problem);
        judge.executor.pool.alone(|worker| {
            let source = match &problem.roles.inputs.generator {
                Some(Provider::Program(call)) => InputSource::Program(
                    judge.tool(worker, &call.source, "generator")?.into(),
                    call.clone().into(),
                ),
                Some(Provider::Model(model)) => {
                    InputSource::Model(Arc::clone(model).under(factory.conditions())?, sizes)
                }
                None => {
                    let advice = "declare the input with --format, or name a program that prints \
                        one for a seed with --generator; both are keys of grader.toml too";
                    return Err(Error::new("there is no generator to make inputs").advise(advice));
                }
            };
            if judge.reference(worker)?.is_none() && problem.roles.task.has_output() {
                // The judge words the lack of a reference.
                judge.answer_to(worker, &Data::default(), factory.settings)?;
            }
            let mut generator = Self {
                factory,
                is_repeatable: true,
                source,
                first_seed: seed,
                samples: Vec::new(),
                hurried_reference: None,
                too_hard: Vec::new(),
                attempts: 0,
                batch: FIRST_BATCH,
                seen: HashSet::new(),
                repeats_in_a_row: 0,
                refused_in_a_row: 0,
            };
            let first = generator.make(worker, 0)?;
            if generator.is_program() {
                generator.is_repeatable = first.digest == generator.make(worker, 0)?.digest;
            }
            if !generator.is_format() {
                factory.objection(worker, &first.input)?;
            }
            Ok(generator)
        })
    }

    /// Such as `generator gen.py`.
    pub fn name(&self) -> String {
        match &self.source {
            InputSource::Model(model, _) => model.name("generator"),
            InputSource::Program(tool, _) => tool.name.clone(),
        }
    }

    pub fn is_program(&self) -> bool {
        matches!(self.source, InputSource::Program(..))
    }

    /// A format knows nothing of the promises that validators check, nor of the reference's speed.
    fn is_format(&self) -> bool {
        !self.is_program() && self.factory.judge.problem.roles.inputs.format.is_some()
    }

    /// Gives the reference so much time for each input of a format. Those go up to its bounds, and
    /// the reference is often a slow solution that is plainly right.
    pub fn hurry_reference(&mut self, time: Duration) -> Result<()> {
        let judge = self.factory.judge;
        if self.is_format() {
            self.hurried_reference =
                judge.executor.pool.alone(|worker| judge.hurried_reference(worker, time))?;
        }
        Ok(())
    }

    /// For a caller that asks anew for each answer that it keeps.
    pub fn let_reference_start_warm(&self) {
        if let Some(reference) = &self.hurried_reference
            && !self.factory.judge.executor.settings.cold
        {
            reference.allow_warm_starts();
        }
    }

    /// One of its inputs with the answer, or `None` if it is too hard for a hurried reference.
    pub fn pair(&self, worker: &mut Worker, input: &Data) -> Result<Option<Pair>> {
        let CaseFactory { judge, settings, .. } = self.factory;
        // The inputs of a format have been validated already.
        if !self.is_format() {
            self.factory.require_valid(worker, input)?;
        }
        let answer = match &self.hurried_reference {
            Some(reference) => judge.answer_if_able(worker, reference, input, settings)?,
            None => Some(judge.answer_to(worker, input, settings)?),
        };
        Ok(answer.map(|answer| Pair { input: input.clone(), answer }))
    }

    /// Hands `take` the pairs of a batch in order, up to the first input that has none.
    pub fn answer_batch(
        &mut self,
        batch: &[Generated],
        mut take: impl FnMut(Pair) -> Result<()>,
    ) -> Result<()> {
        let (mut outcome, mut answered) = (Ok(()), 0);
        self.factory.judge.executor.pool.stream(
            batch.len(),
            |worker, item, cutoff| {
                let pair = self.pair(worker, &batch[item].input);
                if !matches!(pair, Ok(Some(_))) {
                    cutoff.after(item);
                }
                pair.map_err(|error| self.blame(batch[item].seed, error))
            },
            |ready, _| {
                for pair in ready.into_iter().filter_map(Result::transpose) {
                    outcome = outcome.clone().and(pair).and_then(&mut take);
                    answered += 1;
                }
            },
        )?;
        outcome?;
        batch.get(answered).map_or(Ok(()), |hard| self.note_too_hard(&hard.input))
    }

    pub fn note_too_hard(&mut self, input: &Data) -> Result<()> {
        self.too_hard.push(InputSize::of(input)?);
        Ok(())
    }

    /// The shortest input that the reference could not answer.
    pub fn shortest_too_hard(&self) -> Option<Bytes> {
        self.too_hard.iter().map(|hard| Bytes(hard.bytes)).min()
    }

    /// Puts the shortest first, and drops those about as large as one that was too hard.
    pub fn order_for_search(&self, batch: &mut Vec<Generated>) {
        batch.sort_by_key(|generated| generated.size);
        if !self.too_hard.is_empty() {
            let is_hard = |own: InputSize| self.too_hard.iter().any(|&hard| own.is_near(hard));
            batch.retain(|generated| !InputSize::of(&generated.input).is_ok_and(is_hard));
        }
    }

    /// For a generator that is exhausted after so many inputs. A seed from the clock gives one, or
    /// two if a second turns meanwhile.
    pub fn require_varied(&self, distinct: usize) -> Result<()> {
        if distinct > 2 || !self.is_program() {
            return Ok(());
        }
        let cause = format!("the {} prints the same input whatever its seed", self.name());
        let advice = "seed it from its argument, as in srand(atoi(argv[1])), not from the clock";
        Err(Error::new(cause).advise(advice))
    }

    /// Says how to get at a generated input, if running a program does it.
    pub fn origin(&self, seed: u64) -> Option<String> {
        let InputSource::Program(tool, call) = &self.source else { return None };
        let args = call.args_for(seed);
        let noun = if args.len() == 1 { "argument" } else { "arguments" };
        Some(format!("the {} was run with the {noun} {}", tool.name, shell_words::join(args)))
    }

    /// It has repeated itself for so long that it is unlikely to have anything new. The last of n
    /// equally likely inputs takes about n tries to turn up.
    pub fn is_exhausted(&self) -> bool {
        self.repeats_in_a_row >= 100 + 10 * self.seen.len()
    }

    /// Up to `most` inputs that have not come before, in the order of their seeds. Past `deadline`,
    /// the generator runs only once.
    pub fn next_batch(&mut self, most: usize, deadline: Option<Instant>) -> Result<Vec<Generated>> {
        let mut made = Vec::new();
        self.factory.judge.executor.pool.stream(
            self.batch.min(most),
            |worker, item, cutoff| {
                let made = self.make(worker, self.attempts + item as u64);
                if made.is_err() || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    cutoff.after(item);
                }
                made
            },
            |ready, _| made.extend(ready),
        )?;
        let mut made = made.into_iter().collect::<Result<Vec<_>>>()?;
        self.attempts += made.len() as u64;
        self.resize_batch(&made);
        self.count_refusals(&made)?;
        made.retain(|generated| generated.refusal.is_none() && self.is_new(generated.digest));
        let wanted = made.iter().take(SAMPLES - self.samples.len());
        self.samples.extend(wanted.map(|generated| generated.input.clone()));
        Ok(made)
    }

    fn count_refusals(&mut self, made: &[Generated]) -> Result<()> {
        let mut most = MAX_REFUSED * (1 + self.seen.len().min(9));
        for generated in made {
            let Some(Invalid { validator, cause, .. }) = &generated.refusal else {
                (self.refused_in_a_row, most) = (0, most.max(2 * MAX_REFUSED));
                continue;
            };
            self.refused_in_a_row += 1;
            if self.refused_in_a_row >= most {
                let name = self.name();
                let cause = format!(
                    "the {validator} refuses {most} inputs in a row from the {name}; of the last \
                     it says: {cause}"
                );
                let advice = "state more of its rules in the format, or name a --generator";
                return Err(Error::new(cause).advise(advice));
            }
        }
        Ok(())
    }

    fn resize_batch(&mut self, last: &[Generated]) {
        let largest = match self.source {
            InputSource::Model(..) => MAX_BUILT_IN_BATCH,
            InputSource::Program(..) => MAX_BATCH,
        };
        let bytes: u64 = last.iter().map(|generated| generated.size).sum();
        let fitting = BATCH_BYTES.0 * last.len() as u64 / bytes.max(1);
        self.batch = (2 * self.batch).min(fitting as usize).clamp(FIRST_BATCH, largest);
    }

    fn is_new(&mut self, digest: Digest) -> bool {
        let has_room = self.seen.len() < MAX_REMEMBERED;
        let is_new = if has_room { self.seen.insert(digest) } else { !self.seen.contains(&digest) };
        self.repeats_in_a_row = if is_new { 0 } else { self.repeats_in_a_row + 1 };
        is_new
    }

    fn make(&self, worker: &mut Worker, attempt: u64) -> Result<Generated> {
        let seed = seed_of(self.first_seed, attempt);
        let input = match &self.source {
            InputSource::Model(model, sizes) => {
                let attempt = match sizes {
                    Sizes::Mixed => None,
                    Sizes::SmallFirst => Some(attempt),
                    Sizes::Alternating => (attempt % 3 < 2).then_some(attempt),
                };
                Data::Memory(model.generate(seed, attempt)?)
            }
            InputSource::Program(tool, call) => {
                let args = Vec::from_iter(call.args_for(seed).into_iter().map(Into::into));
                let input = self.factory.judge.produce(worker, tool, &args);
                input.map_err(|error| self.blame(seed, error))?
            }
        };
        let digest = input.digest()?;
        let is_sifted = self.is_format() && !self.seen.contains(&digest);
        let refusal = if is_sifted { self.factory.objection(worker, &input)? } else { None };
        Ok(Generated { seed, size: input.size()?, digest, input, refusal })
    }

    /// Adds to an error which input it is about.
    fn blame(&self, seed: u64, error: Error) -> Error {
        Error { advice: error.advice.or(self.origin(seed)), ..error }
    }
}

pub fn seed_of(first: u64, attempt: u64) -> u64 {
    first & !MOVING_BITS | first.wrapping_add(attempt.wrapping_mul(STRIDE)) & MOVING_BITS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearby_seeds_lead_to_different_inputs() {
        let seeds = (0..50).flat_map(|first| (0..4000).map(move |attempt| seed_of(first, attempt)));
        let seeds: HashSet<_> = seeds.collect();
        assert_eq!(seeds.len(), 50 * 4000);
        assert!(seeds.iter().all(|&seed| i32::try_from(seed).is_ok()));
        assert_eq!(seed_of(u64::MAX, 0), u64::MAX);
    }
}
