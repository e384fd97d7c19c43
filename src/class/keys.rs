//! The keys under which facts are reused. Each is a hash of all that its fact depends on.

use std::fmt::Debug;

use crate::error::Result;
use crate::judge::Judge;
use crate::program::{Provenance, Survey, hex};

pub(super) struct Keys {
    rules: blake3::Hash,
    /// For each of the problem's cases.
    pub cases: Vec<String>,
    /// For all of them together.
    pub suite: String,
}

impl Keys {
    pub fn of(judge: &Judge) -> Result<Self> {
        let cases = judge.problem.cases.iter().zip(judge.case_fingerprints()?);
        // Whether a case is visible decides how much is kept of a failure.
        let cases: Vec<_> =
            cases.map(|(case, hash)| key((&case.name, case.visible, hash))).collect();
        Ok(Self { rules: judge.rules_fingerprint()?, suite: key(&cases), cases })
    }

    /// Messages name a student's files, so not even identical sources share what is kept.
    pub fn student(&self, id: &str, survey: &Survey, program: &Provenance) -> String {
        key((self.rules, id, &survey.files, &program.fingerprint))
    }

    /// For the checks made before grading. `None` if one of the setter's programs cannot be built.
    pub fn checks(&self, judge: &Judge) -> Option<String> {
        let problem = &judge.problem;
        let validators = problem.roles.validators.iter();
        let sources = validators.clone().map(|role| &role.source).chain(&problem.roles.reference);
        let programs: Option<Vec<_>> =
            sources.map(|source| judge.builder.survey(source).ok()?.provenance.ok()).collect();
        let protocols: Vec<_> = validators.map(|role| (&role.name, role.protocol)).collect();
        let cases = problem.cases.iter().map(|case| {
            let answer = case.answer.as_deref().map(|path| problem.shown(path));
            (problem.shown(&case.input), answer, &case.settings.validator_args)
        });
        let irregular = problem.issues.iter().map(|it| (&it.name, it.code()));
        Some(key((
            (self.rules, &self.suite, programs?, protocols),
            (Vec::from_iter(cases), Vec::from_iter(irregular), &problem.scheme, &problem.allow),
        )))
    }
}

fn key(value: impl Debug) -> String {
    hex(blake3::hash(format!("{value:?}").as_bytes()))
}
