//! Judging submissions, with a second look at those that lose points: another of their files may be
//! the program, and the machine may lack what they import.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::row::{Row, Submitted};
use super::{Event, Judged, on_progress};
use crate::base::hash::Digest;
use crate::doubt::Doubt;
use crate::error::Result;
use crate::judge::{Data, Worker};
use crate::problem::Case;
use crate::program::{EntryPoint, MissingImports, Source};
use crate::results::{Submission, Verdict};

/// How many files of one submission are run as its program.
const MAX_ENTRIES: usize = 20;

/// A submission that lost points as its likeliest program.
struct Review<'a> {
    /// Its place among the rows.
    place: usize,
    row: Row<'a>,
    strays: Vec<Doubt>,
    /// For each case of the problem, whether passing it tells a program from a helper.
    telling: Arc<[bool]>,
    entries: Vec<EntryPoint>,
    /// One for each entry that is tried, the likeliest first.
    candidates: Vec<TriedEntry<'a>>,
}

struct TriedEntry<'a> {
    source: Source,
    judged: Judged<'a>,
    /// The telling cases on which it earns anything, each once more if it earns all.
    passes: BTreeSet<(usize, Verdict)>,
    doubts: Vec<Doubt>,
    imports: MissingImports,
}

/// As [`super::run`]. A row that says what was `submitted` gets the results of the right program,
/// with every doubt about them.
pub fn run_submissions<'a>(
    rows: Vec<Row<'a>>,
    on_event: &mut dyn FnMut(Event),
) -> Result<Vec<Judged<'a>>> {
    let mut judged = super::run(rows.clone(), on_event)?;
    let mut reviews: Vec<Review> = Vec::new();
    for (place, (mut row, first)) in rows.into_iter().zip(&mut judged).enumerate() {
        if first.submission.has_failed()
            && let Some(Submitted { source, strays }) = row.submitted.take()
            && let Ok(survey) = row.judge.builder.survey(&source)
        {
            let telling = match reviews.last() {
                Some(last) if std::ptr::eq(last.row.judge, row.judge) => Arc::clone(&last.telling),
                _ => telling_cases(&row.judge.problem.cases),
            };
            let may_try = source.candidate.is_some() && row.judge.problem.depends_on_entry();
            let entries = if may_try { survey.entries } else { Vec::new() };
            let first = Judged { submission: std::mem::take(&mut first.submission), ..*first };
            let mut review =
                Review { place, row, strays, telling, entries, candidates: Vec::new() };
            review.add(source, first, survey.doubts);
            reviews.push(review);
        }
    }
    try_other_entries(&mut reviews, on_event)?;
    find_missing_imports(&mut reviews)?;
    for review in reviews {
        let place = review.place;
        judged[place] = review.conclude();
    }
    Ok(judged)
}

fn try_other_entries(reviews: &mut [Review], on_event: &mut dyn FnMut(Event)) -> Result<()> {
    let (mut owners, mut rows) = (Vec::new(), Vec::new());
    for (owner, Review { row, entries, candidates, .. }) in reviews.iter().enumerate() {
        for rank in 1..entries.len().min(MAX_ENTRIES) {
            let other = Source { candidate: Some(rank), ..candidates[0].source.clone() };
            let (state, doubts, program, limits, warnings) = Default::default();
            let blank =
                Submission { state, doubts, program, limits, warnings, ..row.submission.clone() };
            let survey = row.judge.builder.survey(&other);
            let doubts = survey.iter().flat_map(|survey| survey.doubts.clone()).collect();
            let program = survey.and_then(|survey| survey.provenance);
            let Row { program, submission, .. } =
                Row::of_surveyed(row.judge, other.clone(), program, blank);
            rows.push(Row { program, submission, ..row.clone() });
            owners.push((owner, other, doubts));
        }
    }
    let mut show = on_progress(|done, total| on_event(Event::Progress { done, total }));
    for ((owner, source, doubts), judged) in owners.into_iter().zip(super::run(rows, &mut show)?) {
        reviews[owner].add(source, judged, doubts);
    }
    Ok(())
}

fn find_missing_imports(reviews: &mut [Review]) -> Result<()> {
    let mut wanted = Vec::new();
    for review in reviews {
        let (suspects, row) = (review.suspects(), &review.row);
        let candidates = review.candidates.iter_mut().enumerate();
        let candidates = candidates
            .filter(|(place, _)| suspects.contains(place))
            .map(|(_, candidate)| candidate);
        wanted.extend(
            candidates
                .filter(|candidate| candidate.may_lack_import())
                .map(|candidate| (row, candidate)),
        );
    }
    let Some(pool) = wanted.first().map(|(row, _)| &row.judge.executor.pool) else { return Ok(()) };
    let look = |worker: &mut Worker, item: usize, _: &_| {
        wanted[item].1.missing_imports(worker, wanted[item].0)
    };
    let mut found = Vec::new();
    pool.stream(wanted.len(), look, |results, _| found.extend(results))?;
    for ((_, candidate), imports) in wanted.into_iter().zip(found) {
        match imports {
            Ok(imports) => candidate.imports = imports,
            Err(error) => {
                candidate.judged.submission = candidate.judged.submission.clone().unjudged(error)
            }
        }
    }
    Ok(())
}

impl<'a> Review<'a> {
    fn add(&mut self, source: Source, judged: Judged<'a>, doubts: Vec<Doubt>) {
        let mut passes = BTreeSet::new();
        for case in judged.submission.cases.iter().filter(|case| self.telling[case.index]) {
            if matches!(case.verdict, Verdict::Accepted | Verdict::Partial) {
                passes.extend([(case.index, Verdict::Partial), (case.index, case.verdict)]);
            }
        }
        let imports = MissingImports::default();
        self.candidates.push(TriedEntry { source, judged, passes, doubts, imports });
    }

    /// The candidate that passes the most, and the first that passes a case which that one does not.
    fn best_and_rival(&self) -> (usize, Option<usize>) {
        let passes: Vec<_> = self.candidates.iter().map(|candidate| &candidate.passes).collect();
        let best = (0..passes.len()).rev().max_by_key(|&place| passes[place].len()).unwrap_or(0);
        (best, passes.iter().position(|other| !other.is_subset(passes[best])))
    }

    /// The candidates whose doubts count: the best or, if none passes anything, all that are as likely.
    fn suspects(&self) -> Vec<usize> {
        let (best, _) = self.best_and_rival();
        if !self.candidates[best].passes.is_empty() {
            return vec![best];
        }
        (0..self.candidates.len())
            .filter(|&place| place == 0 || self.entries[place].ties_with_first)
            .collect()
    }

    fn conclude(mut self) -> Judged<'a> {
        let (best, rival) = self.best_and_rival();
        let name = |place: usize| self.entries[place].name.clone();
        let mut doubts =
            Vec::from_iter(rival.map(|rival| Doubt::TwoPrograms(name(best), name(rival))));
        for place in self.suspects() {
            let TriedEntry { judged, doubts: own, imports, .. } = &self.candidates[place];
            doubts.extend(own.iter().chain(&imports.doubts).cloned());
            doubts.extend(judged.submission.doubts.iter().cloned());
            if place != best && judged.submission.verdict() == Verdict::JudgeError {
                doubts.push(Doubt::UnreadFile(name(place)));
            }
        }
        doubts.retain(|doubt| {
            let Doubt::UnreadFile(file) = doubt else { return true };
            let kind = std::path::Path::new(file).extension().unwrap_or_default();
            self.row.judge.builder.is_code(file)
                || !self.row.judge.problem.data_extensions().contains(kind)
        });
        let (programs, passes_nothing) =
            (self.entries.len(), self.candidates[best].passes.is_empty());
        if programs > MAX_ENTRIES {
            doubts = vec![Doubt::ManyPrograms(programs)];
        } else if passes_nothing {
            doubts.append(&mut self.strays);
        }
        let note = match best {
            1.. => Some(format!("{} is the program: it passes more than {}", name(best), name(0))),
            0 if passes_nothing && (2..=MAX_ENTRIES).contains(&programs) => Some(format!(
                "none of its {programs} programs passes a case, and this is {}",
                name(0)
            )),
            0 => None,
        };
        let TriedEntry { mut judged, imports, .. } = self.candidates.swap_remove(best);
        let submission = &mut judged.submission;
        submission.notes.extend(note.filter(|_| rival.is_none()));
        submission.missing_imports = imports.names;
        submission.doubts = Vec::from_iter(BTreeSet::from_iter(doubts));
        judged
    }
}

impl TriedEntry<'_> {
    /// A program that only gives some wrong answers has found all that it needs.
    fn may_lack_import(&self) -> bool {
        let submission = &self.judged.submission;
        let has_crashed = submission.cases.iter().any(|case| case.verdict == Verdict::RuntimeError);
        submission.verdict() != Verdict::JudgeError && (has_crashed || self.passes.is_empty())
    }

    fn missing_imports(&self, worker: &mut Worker, row: &Row) -> Result<MissingImports> {
        let problem = &row.judge.problem;
        let submission = &self.judged.submission;
        let has_built = !submission.is_unbuilt();
        let mut look = |source: &Source| row.judge.missing_imports(worker, source, has_built);
        let key =
            Digest::of(&("imports", submission.program.as_ref().map(|made| &made.fingerprint)));
        let mut imports = match row.cache {
            Some(cache) => cache.get_or_put(key, || look(&self.source))?,
            None => look(&self.source)?,
        };
        if let Some(reference) =
            problem.roles.answers.reference().filter(|_| !imports.names.is_empty())
        {
            let shared =
                look(reference)?.names.into_iter().filter(|name| imports.names.contains(name));
            imports.doubts.extend(shared.map(Doubt::NotInstalled));
        }
        Ok(imports)
    }
}

/// A helper module passes a case that expects no output, so such cases tell nothing, unless there
/// is no other kind.
fn telling_cases(cases: &[Case]) -> Arc<[bool]> {
    let has_text = |answer: &PathBuf| {
        Data::File(answer.clone()).clip().is_ok_and(|clip| !clip.start.trim_ascii().is_empty())
    };
    let is_telling = |Case { answer, settings, .. }: &Case| {
        let expects_output = answer.as_ref().map_or(!settings.expects_more(), has_text);
        expects_output && !settings.ignores_output
            || settings.stderr.is_some()
            || settings.outfiles.is_some()
    };
    let telling: Vec<_> = cases.iter().map(is_telling).collect();
    if telling.contains(&true) { telling.into() } else { vec![true; cases.len()].into() }
}
