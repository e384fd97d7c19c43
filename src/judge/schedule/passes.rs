//! Remembering the cases that passed a check which is no run of a row, such as a validator's.

use super::ResultCache;
use super::fingerprint::{CaseFingerprints, Freshness};
use crate::base::hash::Digest;
use crate::error::Result;
use crate::judge::Judge;
use crate::problem::Validator;

pub struct PassCache<'a> {
    judge: &'a Judge,
    /// With the hash of all but the case that the check depends on.
    known: Option<(&'a ResultCache, &'a CaseFingerprints, Digest)>,
}

impl<'a> PassCache<'a> {
    /// `check` names the check, and whatever it depends on besides the judge's rules, the format,
    /// the `validators` and the case.
    pub fn new(
        judge: &'a Judge,
        cache: Option<&'a ResultCache>,
        check: &str,
        validators: &[Validator],
    ) -> Result<Self> {
        let identify = |role: &Validator| {
            let program = judge.builder.survey(&role.source).ok()?.provenance.ok()?;
            Some(Digest::of(&(&role.name, role.protocol, &role.args, program.fingerprint)))
        };
        let validators: Option<Vec<_>> =
            cache.and_then(|_| validators.iter().map(identify).collect());
        let (Some(cache), Some(validators)) = (cache, validators) else {
            return Ok(Self { judge, known: None });
        };
        let format = judge.problem.roles.inputs.format.as_ref().map(|format| &format.text);
        let check = Digest::of(&(judge.rules_fingerprint()?, check, validators, format));
        Ok(Self { judge, known: Some((cache, judge.case_fingerprints()?, check)) })
    }

    /// What `check` finds wrong with a case. It is not called if it found nothing before.
    pub fn fault<T>(
        &self,
        index: usize,
        check: impl FnOnce() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let Some((cache, fingerprints, name)) = self.known else { return check() };
        let case = &self.judge.problem.cases[index];
        let settings = &case.settings;
        let args =
            (&settings.validator_args, &settings.conditions, &settings.answer_validator_args);
        let key = Digest::of(&(name, fingerprints.get(index), args, &settings.groups));
        if cache.get(key) == Some(true) {
            return Ok(None);
        }
        let before = fingerprints.stamps(index);
        let fault = check()?;
        if fault.is_none() && fingerprints.freshness(case, index, before) == Freshness::Untouched {
            cache.put(key, &true);
        }
        Ok(fault)
    }
}
