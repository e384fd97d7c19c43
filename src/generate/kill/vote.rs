//! Whether it is the reference that is wrong, rather than the programs that a case rejects.

use std::collections::HashSet;

use super::{Examined, KillingCase};
use crate::error::Result;
use crate::inputs::CaseFactory;
use crate::judge::{Trial, Worker};
use crate::results::Verdict;

/// Fewer programs than this outvote no reference, unless their folder says that they are right.
const MIN_UNLABELLED: usize = 3;
const MIN_ACCEPTED: usize = 2;

/// Most programs agree with each other, and not with the reference.
pub struct Suspicion {
    /// It `rejects` only those that agree.
    pub case: KillingCase,
    /// How many programs have a say: copies count once, and those labelled as wrong not at all.
    pub voters: usize,
}

/// `survivors` are the programs that pass today's cases.
pub fn against(
    factory: CaseFactory,
    case: &KillingCase,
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
        let accepted = party.iter().filter(|&&voter| programs[voter].target.is_right == Some(true));
        2 * party.len() > voters.len()
            && (party.len() >= MIN_UNLABELLED || accepted.count() >= MIN_ACCEPTED)
    };
    let answered = case.rejects.iter().filter(|(_, result)| result.verdict.is_answer());
    let dissenters: Vec<_> =
        answered.map(|program| program.0).filter(|program| voters.contains(program)).collect();
    if !outvote(&dissenters) {
        return Ok(None);
    }

    let (judge, pool) = (factory.judge, &factory.judge.executor.pool);
    let mut trial = Trial { keep_output: true, ..factory.trial(&case.pair) };
    let output_of = |worker: &mut Worker, item: usize, _: &_| {
        let source = programs[dissenters[item]].target.source.as_ref().ok()?;
        let Ok(Ok(runnable)) = judge.build(worker, source) else { return None };
        Some((dissenters[item], judge.attempt(worker, &runnable, &trial).output?))
    };
    let mut outputs = Vec::new();
    pool.stream(dissenters.len(), output_of, |ready, _| {
        outputs.extend(ready.into_iter().flatten())
    })?;
    trial.keep_output = false;
    // Programs agree if one's output would pass with the other's for the answer.
    while 2 * outputs.len() > voters.len() {
        let (first, answer) = outputs.remove(0);
        trial.answer = Some(answer);
        let agreeing = outputs.extract_if(.., |(_, output)| {
            let result = pool.alone(|worker| judge.assess(worker, &trial, output));
            result.is_ok_and(|result| result.verdict == Verdict::Accepted)
        });
        let party: Vec<_> = [first].into_iter().chain(agreeing.map(|agreed| agreed.0)).collect();
        if outvote(&party) {
            let rejects =
                case.rejects.iter().filter(|failure| party.contains(&failure.0)).cloned().collect();
            let case = KillingCase { pair: case.pair.clone(), name: case.name.clone(), rejects };
            return Ok(Some(Suspicion { case, voters: voters.len() }));
        }
    }
    Ok(None)
}
