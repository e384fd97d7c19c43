//! The comparisons that hold both sides in memory.

use std::borrow::Cow;
use std::io::{self, Read};

use super::json::{self, NotJson};
use super::{Comparer, Fault, Hunks, MAX_WHOLE, Mask, Mismatch, Mode, NearMiss, Rules, contains};
use crate::base::text;

/// All that a reader gives, if that is within [`MAX_WHOLE`].
pub fn read_whole(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    reader.take(MAX_WHOLE.0 + 1).read_to_end(&mut text)?;
    within_limit(&text)?;
    Ok(text)
}

fn within_limit(text: &[u8]) -> io::Result<()> {
    if text.len() as u64 <= MAX_WHOLE.0 {
        return Ok(());
    }
    let cause = format!("masks, `order` and the json and contains modes take at most {MAX_WHOLE}");
    Err(io::Error::other(cause))
}

impl Rules {
    /// A text as it is compared: the clean file unless the mode is exact, and then masked.
    pub fn prepare<'a>(&self, masks: &[Mask], text: &'a [u8]) -> io::Result<Cow<'a, [u8]>> {
        let clean = if self.is_exact() { text.into() } else { text::clean_bytes(text).0 };
        let masked = Mask::apply(masks, clean)?;
        if !masks.is_empty() {
            within_limit(&masked)?;
        }
        Ok(masked)
    }

    /// Fails on a prepared text that cannot be an answer in this mode.
    pub fn check_answer(&self, answer: &[u8]) -> Result<(), NotJson> {
        if self.mode == Mode::Json { json::canonical(self, answer).map(drop) } else { Ok(()) }
    }

    /// The places in which two prepared texts differ, in the modes that have such. See
    /// [`Hunks::find`].
    pub fn hunks(&self, texts: [&[u8]; 2], whole: bool, open: bool) -> Option<Hunks> {
        if self.any_order {
            let [answer, output] = texts.map(|text| self.sorted(text));
            return self.in_order().hunks([&answer, &output], whole, open);
        }
        match self.mode {
            Mode::Contains => None,
            Mode::Json => {
                let [answer, output] = texts.map(|text| json::canonical(self, text).ok());
                Some(Hunks::find(&self.for_canonical_json(), [&answer?, &output?], whole, open))
            }
            _ => Some(Hunks::find(self, texts, whole, open)),
        }
    }

    fn in_order(&self) -> Self {
        Self { any_order: false, ..self.clone() }
    }

    fn for_canonical_json(&self) -> Self {
        Self { mode: Mode::Exact, ..self.clone() }
    }
}

impl Comparer {
    pub(super) fn compare_whole(
        &mut self,
        rules: &Rules,
        answer: &mut dyn Read,
        output: &mut dyn Read,
    ) -> io::Result<Option<Mismatch>> {
        let (answer, output) = (read_whole(answer)?, read_whole(output)?);
        let (answer, output) = (rules.prepare(&[], &answer)?, rules.prepare(&[], &output)?);
        if rules.any_order {
            // Tokens may be right as they stand, with their line breaks in other places.
            if self.compare(&rules.in_order(), &mut &*answer, &mut &*output)?.is_none() {
                return Ok(None);
            }
            let [answer, output] = [&answer, &output].map(|text| rules.sorted(text));
            let mismatch = self.compare(&rules.in_order(), &mut &*answer, &mut &*output)?;
            return Ok(mismatch.map(|mismatch| {
                let near_miss = mismatch.near_miss.filter(|near| *near == NearMiss::NoOutput);
                Mismatch { near_miss, ..mismatch }
            }));
        }
        if rules.mode == Mode::Contains {
            return Ok(contains::compare(rules, &answer, &output));
        }
        let wanted = json::canonical(rules, &answer).map_err(|NotJson { line, cause }| {
            io::Error::other(format!("line {line} is not JSON: {cause}"))
        })?;
        let found = match json::canonical(rules, &output) {
            Ok(found) => found,
            Err(fault) => return Ok(Some(fault.mismatch(&answer, &output))),
        };
        let as_text = rules.for_canonical_json();
        let mismatch = self.compare(&as_text, &mut &wanted[..], &mut &found[..])?;
        Ok(mismatch.map(|mismatch| {
            let path = json::path_at(rules, &answer, mismatch.answer.line).unwrap_or_default();
            let near_miss = mismatch.near_miss.filter(|near_miss| near_miss.holds_for_json());
            Mismatch { near_miss, fault: Some(Fault::JsonValue { path }), ..mismatch }
        }))
    }
}
