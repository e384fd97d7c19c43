//! What the steps of an audit share: the cases still worth checking, and what has been found.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use super::code::{self, Code};
use crate::base::units::share;
use crate::error::{Error, Result};
use crate::format::Reach;
use crate::judge::schedule::{self, Event, Passes, ResultCache, Row};
use crate::judge::{Cutoff, Data, Judge, Tool, Worker};
use crate::problem::Validator;
use crate::results::{Bounds, CaseResult, CheckFacts, Finding, Submission};

/// Told how many items of how many are done, and what they are.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize, &str);

#[derive(Debug, Default)]
pub struct Audit {
    /// Errors first, and otherwise in the order of the steps and the cases.
    pub findings: Vec<Finding>,
    pub facts: CheckFacts,
    pub solutions: Vec<Tried>,
    /// With a format: for the suite, and for each group that has a `where`.
    pub bounds: Vec<Bounds>,
    /// The first of the setter's programs that could not be used at all.
    pub trouble: Option<Error>,
}

/// A solution that was built, and how it did.
#[derive(Debug)]
pub struct Tried {
    /// Its place among the problem's solutions.
    pub place: usize,
    pub submission: Submission,
    /// It got what was expected of it, as far as it was run.
    pub as_expected: bool,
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
    /// The answer validators, once they are built.
    pub answer_validators: Arc<[Tool]>,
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
            answer_validators: Arc::new([]),
            allowed: code::allowed(&judge.problem)?,
            progress,
        })
    }

    /// Records a finding with its code's usual help, and returns it for more to be filled in.
    pub fn report(
        &mut self,
        code: Code,
        path: &Path,
        message: impl Display,
    ) -> Option<&mut Finding> {
        if self.allowed.contains(&code) {
            self.audit.facts.allowed += 1;
            return None;
        }
        self.audit.findings.push(Finding {
            code: code.name().into(),
            severity: code.severity(),
            path: self.judge.problem.shown(path).as_path().into(),
            line: None,
            message: message.to_string(),
            help: Some(code.help().into()),
            detail: None,
        });
        self.audit.findings.last_mut()
    }

    /// Records a finding with the run that shows it. In an answer, the line is that of the diff.
    pub fn report_run(&mut self, code: Code, path: &Path, message: impl Display, run: CaseResult) {
        let in_answer = self.judge.problem.cases[run.index].answer.as_deref() == Some(path);
        let Some(finding) = self.report(code, path, message) else { return };
        let difference = run.detail.as_ref().and_then(|detail| detail.difference.as_ref());
        finding.line = difference.filter(|_| in_answer).map(|it| it.mismatch.answer.line);
        finding.detail = run.detail;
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
        self.unchecked(format_args!("{what}: the {tool} cannot be used"));
        self.audit.trouble.get_or_insert(error);
    }

    /// Leaves cases out of the later steps.
    pub fn set_aside(&mut self, cases: &BTreeSet<usize>) {
        self.sound.retain(|case| !cases.contains(case));
    }

    /// `12 cases`, or `9 of 12 cases` if that is fewer than were selected.
    pub fn share(&self, done: usize, noun: &str) -> String {
        share(done, self.judge.problem.selected.len(), noun)
    }

    /// Runs programs on cases, reusing what an earlier check found. `what` names the runs.
    pub fn schedule(&mut self, what: &str, rows: Vec<Row>) -> Result<Vec<Submission>> {
        let rows = rows.into_iter().map(|row| Row { cache: self.cache, ..row }).collect();
        let judged = schedule::run(rows, &mut |event| {
            if let Event::Progress { done, total } = event {
                (self.progress)(done, total, what);
            }
        })?;
        let submissions: Vec<_> = judged.into_iter().map(|row| row.submission).collect();
        let cases = submissions.iter().flat_map(|submission| &submission.cases);
        self.audit.facts.reused += cases.filter(|case| case.reused).count();
        Ok(submissions)
    }

    /// The cases that passed the check of this name before, with these same validators and format.
    pub fn passes(&self, check: &str, validators: &[Validator]) -> Result<Passes<'a>> {
        let identify = |validator: &Validator| {
            let program = self.judge.builder.survey(&validator.source).ok()?.provenance.ok()?;
            let call = (validator.protocol, validator.args.clone());
            Some((validator.name.clone(), call, program.fingerprint))
        };
        let validators = self.cache.and_then(|_| validators.iter().map(identify).collect());
        let validators: Option<Vec<_>> = validators;
        let cache = self.cache.filter(|_| validators.is_some());
        let format = self.judge.problem.roles.inputs.format.as_ref().map(|format| &format.text);
        Passes::new(self.judge, cache, &(check, validators, format))
    }

    /// Works on the items in parallel. The results are in order, and end early after a stop signal
    /// or a result that is `last`.
    pub fn until<I: Sync, T: Send>(
        &mut self,
        what: &str,
        items: &[I],
        work: impl Fn(&mut Worker, &I) -> T + Sync,
        last: impl Fn(&T) -> bool + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Vec::with_capacity(items.len());
        let work = |worker: &mut Worker, item: usize, cutoff: &Cutoff| {
            let result = work(worker, &items[item]);
            if last(&result) {
                cutoff.after(item);
            }
            result
        };
        self.judge.executor.pool.stream(items.len(), work, |ready, finished| {
            all.extend(ready);
            (self.progress)(finished, items.len(), what);
        })?;
        Ok(all)
    }

    /// As [`Self::until`], to the end.
    pub fn each<I: Sync, T: Send>(
        &mut self,
        what: &str,
        items: &[I],
        work: impl Fn(&mut Worker, &I) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.until(what, items, work, |_| false)
    }
}

/// Text that no problem takes as input or as output.
pub fn junk() -> Data {
    Data::Memory(b"%zq~ #junk@ -9x9 \x7f\x01\n}{ ?! 1e+ lorem\n".into())
}
