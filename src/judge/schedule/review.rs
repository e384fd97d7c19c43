//! Judging submissions, with a second look at those that lose points: another of their files may be
//! the program, and the machine may lack what they import.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::row::{Row, RowProgram, Submitted};
use super::{Event, Judged};
use crate::base::hash::Digest;
use crate::doubt::Doubt;
use crate::error::Result;
use crate::judge::pool::Slot;
use crate::judge::{Data, Judge, Worker};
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
    trials: Vec<Trial<'a>>,
}

struct Trial<'a> {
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
    for (place, (row, first)) in rows.into_iter().zip(&mut judged).enumerate() {
        if row.submitted.is_some() && first.submission.has_failed() {
            let telling = match reviews.last() {
                Some(last) if std::ptr::eq(last.row.judge, row.judge) => Arc::clone(&last.telling),
                _ => telling_cases(&row.judge.problem.cases),
            };
            reviews.extend(Review::open(place, row, telling, first));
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
    for (owner, review) in reviews.iter().enumerate() {
        for candidate in 1..review.entries.len().min(MAX_ENTRIES) {
            let source = Source { candidate: Some(candidate), ..review.trials[0].source.clone() };
            let (row, doubts) = review.row_for(&source);
            rows.push(row);
            owners.push((owner, source, doubts));
        }
    }
    let judged = super::run(rows, &mut |event| {
        if matches!(event, Event::Progress { .. }) {
            on_event(event);
        }
    })?;
    for ((owner, source, doubts), judged) in owners.into_iter().zip(judged) {
        reviews[owner].add(source, judged, doubts);
    }
    Ok(())
}

fn find_missing_imports(reviews: &mut [Review]) -> Result<()> {
    let mut wanted = Vec::new();
    for review in reviews {
        let (suspects, row) = (review.suspects(), &review.row);
        let trials = review.trials.iter_mut().enumerate();
        let trials = trials.filter(|(place, _)| suspects.contains(place)).map(|(_, trial)| trial);
        wanted.extend(trials.filter(|trial| trial.may_lack_import()).map(|trial| (row, trial)));
    }
    let Some(pool) = wanted.first().map(|(row, _)| &row.judge.executor.pool) else { return Ok(()) };
    let look = |worker: &mut Worker, item: usize, _: &_| {
        wanted[item].1.missing_imports(worker, wanted[item].0)
    };
    let mut found = Vec::new();
    pool.stream(wanted.len(), look, |results, _| found.extend(results))?;
    for ((_, trial), imports) in wanted.into_iter().zip(found) {
        match imports {
            Ok(imports) => trial.imports = imports,
            Err(error) => trial.judged.submission = trial.judged.submission.clone().unjudged(error),
        }
    }
    Ok(())
}

impl<'a> Review<'a> {
    fn open(
        place: usize,
        mut row: Row<'a>,
        telling: Arc<[bool]>,
        first: &mut Judged<'a>,
    ) -> Option<Self> {
        let Submitted { source, strays } = row.submitted.take()?;
        let survey = row.judge.builder.survey(&source).ok()?;
        let entries = if source.candidate.is_some() { survey.entries } else { Vec::new() };
        let judged = Judged { submission: std::mem::take(&mut first.submission), ..*first };
        let mut review = Self { place, row, strays, telling, entries, trials: Vec::new() };
        review.add(source, judged, survey.doubts);
        Some(review)
    }

    fn add(&mut self, source: Source, judged: Judged<'a>, doubts: Vec<Doubt>) {
        let mut passes = BTreeSet::new();
        for case in judged.submission.cases.iter().filter(|case| self.telling[case.index]) {
            if matches!(case.verdict, Verdict::Accepted | Verdict::Partial) {
                passes.extend([(case.index, Verdict::Partial), (case.index, case.verdict)]);
            }
        }
        self.trials.push(Trial {
            source,
            judged,
            passes,
            doubts,
            imports: MissingImports::default(),
        });
    }

    /// The same row for another of its programs, and the doubts about that.
    fn row_for(&self, other: &Source) -> (Row<'a>, Vec<Doubt>) {
        let Submission { id, name, late, source, notes, .. } = self.row.submission.clone();
        let blank = Submission { id, name, late, source, notes, ..Submission::default() };
        let row = Row { program: None, ..self.row.clone() };
        let survey = self.row.judge.builder.survey(other);
        match survey.and_then(|survey| Ok((survey.provenance?, survey.doubts))) {
            Ok((program, doubts)) => {
                let submission = Submission { program: Some(program), ..blank };
                (
                    Row { program: Some(RowProgram::Source(other.clone())), submission, ..row },
                    doubts,
                )
            }
            Err(error) => (Row { submission: blank.unjudged(error), ..row }, Vec::new()),
        }
    }

    /// The trial that passes the most, and the first that passes a case which that one does not.
    fn best_and_rival(&self) -> (usize, Option<usize>) {
        let passes: Vec<_> = self.trials.iter().map(|trial| &trial.passes).collect();
        let best = (0..passes.len()).rev().max_by_key(|&place| passes[place].len()).unwrap_or(0);
        (best, passes.iter().position(|other| !other.is_subset(passes[best])))
    }

    /// The trials whose doubts count: the best or, if none passes anything, all that are as likely.
    fn suspects(&self) -> Vec<usize> {
        let (best, _) = self.best_and_rival();
        if !self.trials[best].passes.is_empty() {
            return vec![best];
        }
        (0..self.trials.len())
            .filter(|&place| place == 0 || self.entries[place].ties_with_first)
            .collect()
    }

    fn conclude(mut self) -> Judged<'a> {
        let (best, rival) = self.best_and_rival();
        let name = |place: usize| self.entries[place].name.clone();
        let mut doubts =
            Vec::from_iter(rival.map(|rival| Doubt::TwoPrograms(name(best), name(rival))));
        for place in self.suspects() {
            let Trial { judged, doubts: own, imports, .. } = &self.trials[place];
            doubts.extend(own.iter().chain(&imports.doubts).cloned());
            doubts.extend(judged.submission.doubts.iter().cloned());
            if place != best && judged.submission.verdict() == Verdict::JudgeError {
                doubts.push(Doubt::UnreadFile(name(place)));
            }
        }
        let (programs, passes_nothing) = (self.entries.len(), self.trials[best].passes.is_empty());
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
        let Trial { mut judged, imports, .. } = self.trials.swap_remove(best);
        let submission = &mut judged.submission;
        submission.notes.extend(note.filter(|_| rival.is_none()));
        submission.missing_imports = imports.names;
        submission.doubts = Vec::from_iter(BTreeSet::from_iter(doubts));
        judged
    }
}

impl Trial<'_> {
    /// A program that only gives some wrong answers has found all that it needs.
    fn may_lack_import(&self) -> bool {
        let submission = &self.judged.submission;
        let has_crashed = submission.cases.iter().any(|case| case.verdict == Verdict::RuntimeError);
        submission.verdict() != Verdict::JudgeError && (has_crashed || self.passes.is_empty())
    }

    fn missing_imports(&self, worker: &mut Worker, row: &Row) -> Result<MissingImports> {
        let Judge { builder, problem, executor, .. } = row.judge;
        let submission = &self.judged.submission;
        let has_built = !submission.is_unbuilt();
        let mut look = |source: &Source| {
            let launcher = worker.launchers.get(Slot::Main);
            executor.beside_others(|| builder.missing_imports(launcher, source, has_built))
        };
        let key =
            Digest::of(&("imports", submission.program.as_ref().map(|made| &made.fingerprint)));
        let mut imports = match row.cache.and_then(|cache| cache.get(key)) {
            Some(known) => known,
            None => {
                let found = look(&self.source)?;
                row.cache.inspect(|cache| cache.put(key, &found));
                found
            }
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
