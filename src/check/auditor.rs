//! What the steps of an audit share: the cases still worth checking, and what has been found.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::code::{self, Code, Flaw};
use crate::base::units::share;
use crate::error::{Error, Result};
use crate::format::Reach;
use crate::judge::schedule::{self, PassCache, ResultCache, Row, on_progress};
use crate::judge::{Cutoff, Data, Judge, Worker};
use crate::problem::Validator;
use crate::results::{Bounds, CheckFacts, Finding, Submission};

/// Told how many items of how many are done, and what they are.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize, &str);

#[derive(Debug, Default)]
pub struct Audit {
    /// Errors first, and otherwise in the order of the steps and the cases.
    pub findings: Vec<Finding>,
    pub facts: CheckFacts,
    pub solutions: Vec<TriedSolution>,
    /// With a format: for the suite, and for each group that has a `where`.
    pub bounds: Vec<Bounds>,
    /// The first of the setter's programs that could not be used at all.
    pub trouble: Option<Error>,
}

/// A solution that was built, and how it did.
#[derive(Debug)]
pub struct TriedSolution {
    /// Its place among the problem's solutions.
    pub place: usize,
    pub submission: Submission,
    /// It got what was expected of it, as far as it was run.
    pub as_expected: bool,
    /// What is expected of it could only show on cases that it was not run on.
    pub is_unconfirmed: bool,
}

pub struct Auditor<'a> {
    pub judge: &'a Judge,
    pub audit: Audit,
    /// The selected cases whose files are data and whose input is not known to be invalid.
    pub sound: Vec<usize>,
    /// The cases on which the reference was accepted.
    pub confirmed: BTreeSet<usize>,
    /// The cases whose answer has been reported as wrong.
    pub refuted: BTreeSet<usize>,
    /// What the inputs reach that the format has read and found valid.
    pub reaches: BTreeMap<usize, Reach>,
    cache: Option<&'a ResultCache>,
    allowed: Vec<Code>,
    progress: Progress<'a>,
}

impl<'a> Auditor<'a> {
    pub fn new(
        judge: &'a Judge,
        cache: Option<&'a ResultCache>,
        progress: Progress<'a>,
    ) -> Result<Self> {
        Ok(Self {
            judge,
            cache,
            audit: Audit::default(),
            sound: judge.problem.selected.clone(),
            confirmed: BTreeSet::new(),
            refuted: BTreeSet::new(),
            reaches: BTreeMap::new(),
            allowed: code::allowed(&judge.problem)?,
            progress,
        })
    }

    /// Records a flaw as a finding, unless the config allows it.
    pub fn report(&mut self, flaw: Flaw) {
        if self.allowed.contains(&flaw.code) {
            self.audit.facts.allowed += 1;
        } else {
            self.audit.findings.push(flaw.into_finding(&self.judge.problem));
        }
    }

    /// Reports flaws that leave their cases out of the later steps.
    pub fn set_aside(&mut self, flaws: impl IntoIterator<Item = (usize, Flaw)>) {
        let mut cases = BTreeSet::new();
        for (index, flaw) in flaws {
            cases.insert(index);
            self.report(flaw);
        }
        self.sound.retain(|case| !cases.contains(case));
    }

    pub fn is_cancelled(&self) -> bool {
        self.judge.executor.is_cancelled()
    }

    pub fn checked(&mut self, what: impl Display) {
        self.audit.facts.checked.push(what.to_string());
    }

    pub fn unchecked(&mut self, what: impl Display) {
        self.audit.facts.unchecked.push(what.to_string());
    }

    /// Notes that `what` went unchecked because a program that it needs cannot be used.
    pub fn give_up(&mut self, what: &str, tool: &str, error: Error) {
        self.unchecked(format!("{what}: the {tool} cannot be used"));
        self.audit.trouble.get_or_insert(error);
    }

    /// `12 cases`, or `9 of 12 cases` if that is fewer than were selected.
    pub fn share(&self, done: usize, noun: &str) -> String {
        share(done, self.judge.problem.selected.len(), noun)
    }

    /// Runs programs on cases, reusing what an earlier check found. `what` names the runs.
    pub fn schedule(&mut self, what: &str, rows: Vec<Row>) -> Result<Vec<Submission>> {
        let rows = rows.into_iter().map(|row| Row { cache: self.cache, ..row }).collect();
        let mut show = on_progress(|done, total| (self.progress)(done, total, what));
        let judged = schedule::run(rows, &mut show)?;
        let submissions: Vec<_> = judged.into_iter().map(|row| row.submission).collect();
        let cases = submissions.iter().flat_map(|submission| &submission.cases);
        self.audit.facts.reused += cases.filter(|case| case.reused).count();
        Ok(submissions)
    }

    /// The cases that passed the check of this name before, with these same validators and format.
    pub fn passes(&self, check: &str, validators: &[Validator]) -> Result<PassCache<'a>> {
        PassCache::new(self.judge, self.cache, check, validators)
    }

    /// Works on the items in parallel, and gives each with its result, in order. The list ends
    /// early after a stop signal, or a result that `is_last`.
    pub fn until<'i, I: Sync, T: Send>(
        &mut self,
        what: &str,
        items: &'i [I],
        work: impl Fn(&mut Worker, &'i I) -> T + Sync,
        is_last: impl Fn(&T) -> bool + Sync,
    ) -> Result<Vec<(&'i I, T)>> {
        let mut all = Vec::with_capacity(items.len());
        let work = |worker: &mut Worker, item: usize, cutoff: &Cutoff| {
            let result = work(worker, &items[item]);
            if is_last(&result) {
                cutoff.after(item);
            }
            (&items[item], result)
        };
        self.judge.executor.pool.stream(items.len(), work, |ready, finished| {
            all.extend(ready);
            (self.progress)(finished, items.len(), what);
        })?;
        Ok(all)
    }

    /// Works on all items in parallel, and gives what the work found, in order.
    pub fn find<'i, I: Sync, T: IntoIterator + Send>(
        &mut self,
        what: &str,
        items: &'i [I],
        work: impl Fn(&mut Worker, &'i I) -> T + Sync,
    ) -> Result<Vec<T::Item>> {
        let results = self.until(what, items, work, |_| false)?;
        Ok(results.into_iter().flat_map(|(_, found)| found).collect())
    }

    /// As [`Self::find`], for flaws that are only to be reported.
    pub fn inspect<'i, I: Sync>(
        &mut self,
        what: &str,
        items: &'i [I],
        work: impl Fn(&mut Worker, &'i I) -> Option<Flaw> + Sync,
    ) -> Result<()> {
        for flaw in self.find(what, items, work)? {
            self.report(flaw);
        }
        Ok(())
    }
}

/// Text that no problem takes as input or as output.
pub fn junk() -> Data {
    Data::Memory(b"%zq~ #junk@ -9x9 \x7f\x01\n}{ ?! 1e+ lorem\n".into())
}
