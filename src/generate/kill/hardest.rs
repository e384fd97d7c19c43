//! The input on which a slow program takes longest. A small one would be only just over the limit,
//! and a faster judge would let the program pass.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::format::{DrawRequest, Shape};
use crate::inputs::Generator;
use crate::judge::{Data, Runnable};
use crate::results::Verdict;
use crate::stress::Counterexample;

/// An input that takes so many times the limit is as hard as any.
const ENOUGH: u32 = 4;
/// How many of a generator's inputs are tried, the longest of a batch.
const LONGEST: usize = 8;

/// Tries the largest inputs, and then `first`. It starts no run once `time` is up.
pub fn hardest(
    generator: &mut Generator,
    mut runnable: Runnable,
    first: &Counterexample,
    time: Duration,
) -> Result<Counterexample> {
    let (factory, limit, deadline) =
        (generator.factory, runnable.limits.cpu, Instant::now() + time);
    runnable.limits.cpu *= ENOUGH;
    runnable.limits.wall *= ENOUGH;
    let mut inputs: Box<dyn Iterator<Item = Data>> =
        match &factory.judge.problem.roles.inputs.format {
            Some(declared) if !generator.is_program() => {
                let declared = declared.narrowed(factory.conditions())?;
                let (mut shapes, seed) = (declared.format.shapes(), first.seed);
                if !shapes.contains(&Shape::Highest) {
                    shapes.push(Shape::Highest);
                }
                Box::new(shapes.into_iter().filter_map(move |shape| {
                    let request =
                        DrawRequest { is_largest: true, shape: Some(shape), is_rough: false };
                    declared.format.draw(seed, request).ok().map(Data::Memory)
                }))
            }
            _ => {
                let mut batch = generator.next_batch(usize::MAX, Some(deadline))?;
                batch.sort_by_key(|generated| generated.size);
                Box::new(batch.into_iter().rev().take(LONGEST).map(|generated| generated.input))
            }
        };
    inputs = Box::new(inputs.chain([first.pair.input.clone()]));
    let (mut best, mut longest) = (first.clone(), limit);
    for input in inputs.take_while(|_| Instant::now() < deadline && !factory.is_cancelled()) {
        let run = factory.judge.executor.pool.alone(|worker| {
            // A reference that is itself too slow leaves an input without an answer.
            let is_usable = matches!(factory.objection(worker, &input), Ok(None))
                && matches!(generator.pair(worker, &input), Ok(Some(_)));
            if !is_usable {
                return None;
            }
            let pair = factory.answered(worker, input.clone()).ok()?;
            Some((factory.judge.attempt(worker, &runnable, &factory.trial(&pair)).result, pair))
        });
        let Some((result, pair)) = run else { continue };
        if result.verdict == Verdict::TimeLimit {
            return Ok(Counterexample { pair, ..best });
        } else if result.cpu > longest {
            longest = result.cpu;
            best.pair = pair;
        }
    }
    Ok(best)
}
