//! Comparing one thing that a program made with the file that says what is expected.

use std::io::{self, Read};
use std::path::Path;

use super::own_paths::OwnPaths;
use crate::base::units::Bytes;
use crate::compare::{
    Comparer, Excerpt, Fault, Hunks, MAX_WHOLE, Mask, Mismatch, Rules, read_whole,
};
use crate::error::{Context, Error, Result};
use crate::judge::{Data, Judge};
use crate::problem::CaseSettings;
use crate::results::{CaseResult, Difference, Evidence, Reason, Verdict};

/// How far the differences after the first are counted, unless whole diffs are wanted.
const COUNTED: Bytes = Bytes::mib(1);

/// A worker's buffers for comparing.
#[derive(Default)]
pub(in crate::judge) struct Differ {
    comparer: Comparer,
    /// The start of the output.
    start: Vec<u8>,
    /// Those of the run that is being judged.
    pub(super) own_paths: OwnPaths,
}

#[derive(Clone, Copy)]
pub(super) struct Comparison<'a> {
    pub rules: &'a Rules,
    pub masks: &'a [Mask],
    /// All differences are kept, with all of their lines.
    pub whole: bool,
}

impl<'a> Comparison<'a> {
    /// That of a case's output.
    pub fn of(judge: &Judge, settings: &'a CaseSettings) -> Self {
        let whole = judge.executor.settings.whole_diffs;
        Self { rules: &settings.compare, masks: &settings.masks, whole }
    }
}

impl Differ {
    /// `None` if the output is right.
    pub(super) fn difference(
        &mut self,
        comparison: Comparison,
        answer: &Data,
        output: &mut dyn Read,
    ) -> Result<Option<Box<Difference>>> {
        let Comparison { rules, masks, .. } = comparison;
        let found = if masks.is_empty() && !rules.holds_whole() {
            self.compare_streams(comparison, answer, output)?
        } else {
            self.compare_texts(comparison, answer, output)?
        };
        let Some((mismatch, hunks)) = found else { return Ok(None) };
        let says_more = |hunks: &Hunks| match &hunks.kept[..] {
            [] => false,
            [only] => hunks.whole || only.answer.len.max(only.output.len) > 1,
            _ => true,
        };
        let hunks = hunks.filter(says_more);
        Ok(Some(Box::new(Difference { mismatch, hunks, rules: rules.clone() })))
    }

    fn compare_streams(
        &mut self,
        comparison: Comparison,
        answer: &Data,
        output: &mut dyn Read,
    ) -> Result<Option<(Mismatch, Option<Hunks>)>> {
        let Comparison { rules, whole, .. } = comparison;
        let most = if whole { MAX_WHOLE } else { COUNTED }.0 as usize;
        self.start.clear();
        let mut output = Tee { reader: output, start: &mut self.start, most };
        let compared = self.comparer.compare(rules, &mut answer.reader()?, &mut output);
        let Some(mut mismatch) = blame(compared, answer)? else { return Ok(None) };

        blame(output.fill(), answer)?;
        let is_cut = self.start.len() == most;
        if !is_cut && self.own_paths.are_in(&self.start) && answer.size()? <= MAX_WHOLE.0 {
            let output = std::mem::take(&mut self.start);
            return self.compare_texts(comparison, answer, &mut &output[..]);
        }
        if is_cut && mismatch.output.line > memchr::memchr_iter(b'\n', &self.start).count() as u64 {
            return Ok(Some((mismatch, None)));
        }
        let wanted = answer.start(most)?;
        let open = is_cut || wanted.len() == most;
        let [wanted, found] = [&wanted[..], &self.start].map(|text| rules.prepare(&[], text));
        let (wanted, found) = (blame(wanted, answer)?, blame(found, answer)?);
        if !open {
            mismatch.near_miss =
                mismatch.near_miss.or_else(|| rules.near_miss_of_order(&wanted, &found));
        }
        let hunks = rules.hunks([&wanted, &found], whole, open);
        Ok(Some((mismatch, hunks)))
    }

    fn compare_texts(
        &mut self,
        Comparison { rules, masks, whole }: Comparison,
        answer: &Data,
        output: &mut dyn Read,
    ) -> Result<Option<(Mismatch, Option<Hunks>)>> {
        let wanted = blame(read_whole(&mut answer.reader()?), answer)?;
        let mut wanted = blame(rules.prepare(masks, &wanted), answer)?;
        rules.check_answer(&wanted).map_err(|fault| {
            let error = Error::new(format!("the answer is not JSON: {}", fault.cause));
            Error { path: answer.path().map(Into::into), ..error.on_line(fault.line) }
        })?;
        let found = blame(read_whole(output), answer)?;
        let mut found = blame(rules.prepare(masks, &found), answer)?;
        if self.own_paths.are_in(&found) {
            wanted = self.own_paths.mask(&wanted).into();
            found = self.own_paths.mask(&found).into();
        }
        let mismatch = blame(self.comparer.compare(rules, &mut &*wanted, &mut &*found), answer)?;
        let Some(mut mismatch) = mismatch else { return Ok(None) };
        mismatch.near_miss =
            mismatch.near_miss.or_else(|| rules.near_miss_of_order(&wanted, &found));
        Ok(Some((mismatch, rules.hunks([&wanted, &found], whole, false))))
    }
}

fn blame<T>(result: io::Result<T>, answer: &Data) -> Result<T> {
    result.cannot_at("compare the output with this answer", answer.path().unwrap_or(Path::new("")))
}

/// Keeps the first `most` bytes that are read through it.
pub(super) struct Tee<'a> {
    pub reader: &'a mut dyn Read,
    pub start: &'a mut Vec<u8>,
    pub most: usize,
}

impl Tee<'_> {
    /// Reads on until it has that many.
    pub fn fill(&mut self) -> io::Result<usize> {
        self.reader.take((self.most - self.start.len()) as u64).read_to_end(self.start)
    }
}

impl Read for Tee<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.start.extend_from_slice(&buffer[..count.min(self.most - self.start.len())]);
        Ok(count)
    }
}

/// The result of a clean run whose output differs so from the answer, if it does.
pub(super) fn compared(difference: Option<Box<Difference>>) -> CaseResult {
    let Some(difference) = difference else { return CaseResult::new(Verdict::Accepted) };
    let mut result =
        CaseResult::new(Verdict::WrongAnswer).because(reason_for(&difference.mismatch));
    let detail = result.detail_mut();
    detail.extend(difference.mismatch.near_miss.map(Evidence::NearMiss));
    detail.add(Evidence::Difference(difference));
    result
}

/// The near miss, or else the first words that differ.
pub(super) fn reason_for(mismatch: &Mismatch) -> Reason {
    if let Some(near_miss) = mismatch.near_miss {
        return Reason::NearMiss(near_miss);
    }
    match mismatch.fault.clone() {
        Some(Fault::MissingLine) => return Reason::MissingLine { line: mismatch.answer.line },
        Some(Fault::NotJson { line, cause }) => return Reason::NotJson { line, cause },
        Some(Fault::JsonValue { path }) => return Reason::WrongJson { path },
        None => {}
    }
    let word = |side: &Excerpt| {
        let before = side.head.text.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        let after = side.tail.text.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        String::from_utf8([before, after].concat())
            .ok()
            .filter(|word| (1..=24).contains(&word.len()))
    };
    let Excerpt { line, column, .. } = mismatch.output;
    match (word(&mismatch.answer), word(&mismatch.output)) {
        (Some(expected), Some(found)) if expected != found => {
            Reason::WrongWord { line, expected, found }
        }
        _ => Reason::Differs { line, column },
    }
}
