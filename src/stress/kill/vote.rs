//! Whether it is the reference that is wrong, rather than the programs that a case rejects.

use std::collections::HashSet;

use super::trials::{self, Until};
use super::{Examined, Killer};
use crate::error::Result;
use crate::judge::Trial;
use crate::results::Verdict;
use crate::stress::Bench;

/// Fewer programs than this outvote no reference, unless their folder says that they are right.
const MIN_UNLABELLED: usize = 3;
const MIN_ACCEPTED: usize = 2;

/// Most programs agree with each other, and not with the reference.
pub struct Suspicion {
    /// It `rejects` only those that agree.
    pub case: Killer,
    /// How many programs have a say: copies count once, and those labelled as wrong not at all.
    pub voters: usize,
}

/// `survivors` are the programs that pass today's cases.
pub fn against(
    bench: Bench,
    case: &Killer,
    programs: &[Examined],
    survivors: &[usize],
) -> Result<Option<Suspicion>> {
    let mut sources = HashSet::new();
    let mut voters = survivors.to_vec();
    voters.retain(|&index| {
        let Examined { target, submission, .. } = &programs[index];
        let hash = submission.program.as_ref().map(|program| &program.source_hash);
        target.is_right != Some(false) && sources.insert(hash)
    });
    let outvote = |party: &[usize]| {
        let accepted = party.iter().filter(|&&it| programs[it].target.is_right == Some(true));
        2 * party.len() > voters.len()
            && (party.len() >= MIN_UNLABELLED || accepted.count() >= MIN_ACCEPTED)
    };
    let answered = case.rejects.iter().filter(|(_, result)| result.verdict.is_answer());
    let dissenters: Vec<_> = answered.map(|it| it.0).filter(|it| voters.contains(it)).collect();
    if !outvote(&dissenters) {
        return Ok(None);
    }

    let sources: Vec<_> = dissenters.iter().flat_map(|&it| &programs[it].target.source).collect();
    let pair = std::slice::from_ref(&case.pair);
    let attempts = trials::run(bench, &sources, pair, Until::EndWithOutputs)?.into_iter().flatten();
    let outputs = dissenters.iter().zip(attempts).filter_map(|(&it, run)| Some((it, run.output?)));
    let mut outputs: Vec<_> = outputs.collect();
    // Programs agree if one's output would pass with the other's for the answer.
    while 2 * outputs.len() > voters.len() {
        let (first, answer) = outputs.remove(0);
        let (input, answer) = (case.pair.input.clone(), Some(answer));
        let (settings, like) = (bench.settings, bench.like);
        let trial = Trial { input, answer, settings, case: like, keep_output: false };
        let agreeing = outputs.extract_if(.., |(_, output)| {
            let pool = &bench.judge.executor.pool;
            let result = pool.alone(|worker| bench.judge.assess(worker, &trial, output));
            result.is_ok_and(|result| result.verdict == Verdict::Accepted)
        });
        let party: Vec<_> = [first].into_iter().chain(agreeing.map(|it| it.0)).collect();
        if outvote(&party) {
            let rejects = case.rejects.iter().filter(|it| party.contains(&it.0)).cloned().collect();
            let case = Killer { pair: case.pair.clone(), name: case.name.clone(), rejects };
            return Ok(Some(Suspicion { case, voters: voters.len() }));
        }
    }
    Ok(None)
}
