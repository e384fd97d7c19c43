//! Remembering the cases that passed a check which is no run of a row, such as a validator's.

use serde::Serialize;

use super::ResultCache;
use super::fingerprint::{CaseFingerprints, Freshness};
use crate::base::hash::Digest;
use crate::error::Result;
use crate::judge::Judge;

pub struct Passes<'a> {
    judge: &'a Judge,
    /// With the hash of all but the case that the check depends on.
    known: Option<(&'a ResultCache, &'a CaseFingerprints, Digest)>,
}

impl<'a> Passes<'a> {
    /// `check` names the check, and whatever it depends on besides the judge's rules and the case.
    pub fn new(
        judge: &'a Judge,
        cache: Option<&'a ResultCache>,
        check: &impl Serialize,
    ) -> Result<Self> {
        let Some(cache) = cache else { return Ok(Self { judge, known: None }) };
        let check = Digest::of(&(judge.rules_fingerprint()?, check));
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
