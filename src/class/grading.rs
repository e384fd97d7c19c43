//! Judging a class: reusing what still holds, and running the rest on one pool.
//!
//! A worker takes a student, builds their program and runs their cases, so that its sandbox is set
//! up once for each, and no more programs are open than there are workers. When no student is left,
//! idle workers join those still at work.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::intake::Class;
use super::journal::{Fact, Journal};
use super::keys::Keys;
use super::record::Record;
use super::student::Student;

use crate::error::{Error, Result};
use crate::judge::{
    CaseResult, Entrant, Entry, Finding, Judge, Rejection, Severity, Submission, Verdict, Worker,
    lock,
};
use crate::process::stop;
use crate::program::Source;

pub struct Grading<'a> {
    judge: &'a Judge,
    keys: Keys,
    journal: Option<Journal>,
    seats: Vec<Seat>,
    checks_key: Option<String>,
    checked: Option<Vec<Finding>>,
}

/// One student, as the workers see them.
struct Seat {
    record: Mutex<Record>,
    source: Source,
    /// Empty if there is nothing to build.
    key: String,
    /// The journal already holds the limits of the built program.
    was_built: bool,
    diagnosis: Option<Option<String>>,
    /// The places among the selected cases that are still to be run, and how many are taken.
    todo: Vec<usize>,
    taken: AtomicUsize,
    /// Locked while it is being built.
    program: Mutex<Option<Arc<Entrant>>>,
}

impl<'a> Grading<'a> {
    /// Surveys everyone, and takes from the journal what still holds. `entries` are the names of
    /// the file that starts a program.
    pub fn new(
        judge: &'a Judge,
        class: &Class,
        entries: &[String],
        journal: Option<Journal>,
    ) -> Result<Self> {
        judge.builder.language_names()?;
        let keys = Keys::of(judge)?;
        let seat = |student| Seat::new(judge, &keys, student, entries, class.size);
        let seats = class.students.par_iter().map(seat).collect();
        let checks_key = keys.checks(judge);
        let mut grading = Self { judge, keys, journal, seats, checks_key, checked: None };
        grading.recall()?;
        for seat in &mut grading.seats {
            let cases = &lock(&seat.record).submission.cases;
            seat.todo = (0..cases.len()).filter(|&place| !cases[place].reused).collect();
        }
        Ok(grading)
    }

    /// What `check` finds in the set-up. It is not called if it passed this same set-up before.
    pub fn checked(
        &mut self,
        check: impl FnOnce() -> Result<Vec<Finding>>,
    ) -> Result<Vec<Finding>> {
        if let Some(findings) = self.checked.take() {
            return Ok(findings);
        }
        let findings = check()?;
        let passed = findings.iter().all(|finding| finding.severity != Severity::Error);
        if let (Some(key), true, None) = (&self.checks_key, passed, stop::requested()) {
            self.note(key, &Fact::Checked(findings.clone()));
        }
        Ok(findings)
    }

    /// Runs what was not reused. `progress` gets the number of cases done, and the number to do.
    pub fn run(mut self, mut progress: impl FnMut(usize, usize)) -> Result<Vec<Submission>> {
        let waiting: Vec<_> = self.seats.iter().filter(|seat| !seat.todo.is_empty()).collect();
        let total = waiting.iter().map(|seat| seat.todo.len()).sum();
        let done = AtomicUsize::new(0);
        let work = |worker: &mut Worker, item: usize, _: &_| match waiting.get(item) {
            Some(seat) => self.lead(worker, seat, &done),
            None => self.help(worker, &waiting, &done),
        };
        if total > 0 {
            let items = waiting.len() + self.judge.pool.jobs().min(total) - 1;
            self.judge.pool.stream(items, work, |_, _| progress(done.load(Relaxed), total))?;
        }
        let seats = std::mem::take(&mut self.seats);
        let submissions = seats.into_par_iter().map(|seat| self.settle(seat)).collect();
        let complete = stop::requested().is_none();
        self.journal.map_or(Ok(()), |journal| journal.close(complete))?;
        Ok(submissions)
    }

    fn recall(&mut self) -> Result<()> {
        let Self { judge, keys, seats, checks_key, checked, journal } = self;
        let Some(journal) = journal else { return Ok(()) };
        let problem = &judge.problem;
        let mut seats: HashMap<_, _> = seats.iter_mut().map(|it| (it.key.clone(), it)).collect();
        let places: HashMap<_, _> = problem
            .selected
            .iter()
            .enumerate()
            .map(|(at, &case)| (&keys.cases[case], at))
            .collect();
        journal.recall(|key, fact| {
            let Some(seat) = seats.get_mut(key) else {
                let holds = checks_key.as_deref() == Some(key);
                if let (Fact::Checked(findings), true) = (fact, holds) {
                    *checked = Some(findings);
                }
                return holds;
            };
            let mut record = lock(&seat.record);
            match fact {
                Fact::Built(limits) => {
                    (record.submission.limits, seat.was_built) = (Some(limits), true)
                }
                Fact::Rejected(message) => record.end(Verdict::CompileError, &message),
                Fact::Diagnosis(suite, found) if suite == keys.suite => {
                    seat.diagnosis = Some(found)
                }
                Fact::Case(case, mut result) => {
                    let place = places.get(&case).filter(|_| !record.submission.cases.is_empty());
                    let Some(&place) = place else { return false };
                    (result.index, result.reused) = (problem.selected[place], true);
                    if let Some(path) = result.detail.as_mut().and_then(|it| it.path.as_mut()) {
                        *path = problem.shown(&problem.cases[result.index].input).as_path().into();
                    }
                    record.put(place, result);
                }
                Fact::Checked(_) | Fact::Diagnosis(..) => return false,
            }
            true
        })
    }

    fn lead(&self, worker: &mut Worker, seat: &Seat, done: &AtomicUsize) {
        let entrant = {
            let mut program = lock(&seat.program);
            *program = self.build(worker, seat).map(Arc::new);
            program.clone()
        };
        match entrant {
            Some(entrant) => self.run_cases(worker, seat, &entrant, done),
            None => drop(done.fetch_add(seat.todo.len(), Relaxed)),
        }
        *lock(&seat.program) = None;
    }

    /// Joins first the students who are built, and then waits for those who are being built.
    fn help(&self, worker: &mut Worker, seats: &[&Seat], done: &AtomicUsize) {
        for waits in [false, true] {
            for seat in seats {
                let program =
                    if waits { seat.program.lock().ok() } else { seat.program.try_lock().ok() };
                if let Some(entrant) = program.and_then(|program| program.clone()) {
                    self.run_cases(worker, seat, &entrant, done);
                }
            }
        }
    }

    fn build(&self, worker: &mut Worker, seat: &Seat) -> Option<Entrant> {
        let entry = self.judge.enter(worker, &seat.source);
        let mut record = lock(&seat.record);
        match entry {
            _ if stop::requested().is_some() => {}
            Ok(Entry::Ready(entrant)) => {
                record.submission.limits = Some(entrant.limits.into());
                if !seat.was_built {
                    self.note(&seat.key, &Fact::Built(entrant.limits.into()));
                }
                return Some(entrant);
            }
            Ok(Entry::Rejected(Rejection { message, doubt, repeatable })) => {
                record.end(Verdict::CompileError, &message);
                record.submission.doubts.extend(doubt);
                if repeatable && record.submission.doubts.is_empty() {
                    self.note(&seat.key, &Fact::Rejected(message));
                }
            }
            Err(error) => record.end(Verdict::JudgeError, in_words(error).as_bytes()),
        }
        None
    }

    fn run_cases(&self, worker: &mut Worker, seat: &Seat, entrant: &Entrant, done: &AtomicUsize) {
        while let Some(&place) = seat.todo.get(seat.taken.fetch_add(1, Relaxed)) {
            let index = self.judge.problem.selected[place];
            let result = self.judge.judge_case(worker, entrant, index);
            // The signal may have reached the program too, and that is no verdict.
            if stop::requested().is_some() {
                return;
            }
            let mut record = lock(&seat.record);
            let in_doubt = result.doubt.is_some() || !record.submission.doubts.is_empty();
            let lasts =
                result.verdict == Verdict::Accepted || result.verdict.is_failure() && !in_doubt;
            record.put(place, result);
            if lasts {
                let result = &record.submission.cases[place];
                self.note(&seat.key, &Fact::Case(self.keys.cases[index].clone(), result));
            }
            done.fetch_add(1, Relaxed);
        }
    }

    fn settle(&self, seat: Seat) -> Submission {
        let record = seat.record.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut submission = record.submission;
        submission.settle(&self.judge.problem.scheme);
        if submission.verdict == Verdict::WrongAnswer && submission.score.is_some() {
            let known = seat.diagnosis.filter(|_| seat.todo.is_empty());
            submission.diagnosis = known.unwrap_or_else(|| {
                let found = self.judge.diagnose(&submission);
                self.note(&seat.key, &Fact::Diagnosis(self.keys.suite.clone(), found.clone()));
                found
            });
        }
        submission
    }

    fn note(&self, key: &str, fact: &Fact<&CaseResult>) {
        self.journal.iter().for_each(|journal| journal.note(key, fact));
    }
}

impl Seat {
    fn new(judge: &Judge, keys: &Keys, student: &Student, entries: &[String], size: usize) -> Self {
        let mut record = Record::new(student.submission(), size);
        let (mut source, mut key) = (Source::default(), String::new());
        match student.survey(&judge.problem, &judge.builder, entries) {
            Ok((found, survey)) => match &survey.provenance {
                Ok(program) => {
                    (source, key) = (found, keys.student(&student.id, &survey, program));
                    let cases = judge.problem.selected.iter().map(|&index| judge.skipped(index));
                    record.submission.cases = cases.collect();
                    record.submission.program = Some(program.clone());
                    record.submission.doubts = [&student.doubts[..], &survey.doubts].concat();
                }
                Err(error) => record.end(Verdict::JudgeError, in_words(error.clone()).as_bytes()),
            },
            Err(why) => record.end(Verdict::Skipped, why.as_bytes()),
        }
        Self {
            record: Mutex::new(record),
            source,
            key,
            was_built: false,
            diagnosis: None,
            todo: Vec::new(),
            taken: AtomicUsize::new(0),
            program: Mutex::default(),
        }
    }
}

/// Without its path, which is that of a temporary copy.
fn in_words(error: Error) -> String {
    Error { path: None, ..error }.to_string()
}
