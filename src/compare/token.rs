//! How one token compares with another.

use std::ops::Range;

use super::number::NumberPair;
use super::scan::{is_space, trim_end};
use super::{Mode, Numbers, Rules, Tolerance};

/// The tolerances that a near miss may suggest, tightest first. A larger error is not small.
const SUGGESTED: [(u8, f64); 8] =
    [(9, 1e-9), (8, 1e-8), (7, 1e-7), (6, 1e-6), (5, 1e-5), (4, 1e-4), (3, 1e-3), (2, 1e-2)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    Identical,
    /// Equal under the rules.
    Equal,
    /// Equal if case were ignored.
    OtherCase,
    /// Equal under a tolerance that the rules lack.
    Close(Numbers),
    Different,
}

impl Likeness {
    pub fn is_equal(self) -> bool {
        matches!(self, Self::Identical | Self::Equal)
    }
}

impl Rules {
    /// Whether line breaks must fall in the same places.
    pub fn keeps_lines(&self) -> bool {
        self.mode != Mode::Tokens
    }

    /// Whether the blanks before and between the tokens of a line must be identical.
    pub(super) fn keeps_spacing(&self) -> bool {
        match self.mode {
            Mode::Exact | Mode::Json => true,
            Mode::Lines | Mode::Contains => self.tolerance.is_none() && !self.any_spacing,
            Mode::Tokens => false,
        }
    }

    /// Whether two lines are equal, in a mode that keeps lines.
    pub(super) fn equal_lines(&self, answer: &[u8], output: &[u8]) -> bool {
        let [answer, output] = [answer, output]
            .map(|line| if self.mode == Mode::Exact { line } else { trim_end(line) });
        let keeps_spacing = self.keeps_spacing();
        if answer == output || keeps_spacing && self.tolerance.is_none() {
            return answer == output || self.ignore_case && answer.eq_ignore_ascii_case(output);
        }
        let [mut answer, mut output] = [answer, output].map(|line| {
            let runs = line.chunk_by(|&a, &b| is_space(a) == is_space(b));
            runs.filter(move |run| keeps_spacing || !is_space(run[0]))
        });
        answer.all(|wanted| output.next().is_some_and(|found| self.equal(wanted, found)))
            && output.next().is_none()
    }

    /// The parts of a line that count: its tokens, and the runs of whitespace that matter.
    pub fn parts(&self, line: &[u8]) -> Vec<Range<usize>> {
        let (mut parts, mut end) = (Vec::new(), 0);
        for run in line.chunk_by(|&a, &b| is_space(a) == is_space(b) && b != b'\n') {
            end += run.len();
            let trailing = line[end..].iter().all(|&byte| is_space(byte));
            if !is_space(run[0]) || self.mode == Mode::Exact || self.keeps_spacing() && !trailing {
                parts.push(end - run.len()..end);
            }
        }
        parts
    }

    /// Whether two [`parts`](Self::parts) are equal.
    pub fn equal(&self, answer: &[u8], output: &[u8]) -> bool {
        self.compare_tokens(answer, output).is_equal()
    }

    /// The offset of the first byte that differs, other than by a case that is ignored.
    pub fn first_difference(&self, answer: &[u8], output: &[u8]) -> Option<usize> {
        let same = |(a, b): &(&u8, &u8)| a == b || self.ignore_case && a.eq_ignore_ascii_case(b);
        let at = answer.iter().zip(output).take_while(same).count();
        (at < answer.len().max(output.len())).then_some(at)
    }

    #[inline]
    pub(super) fn compare_tokens(&self, answer: &[u8], output: &[u8]) -> Likeness {
        if answer == output {
            return Likeness::Identical;
        }
        self.likeness(NumberPair::parse(answer, output), || answer.eq_ignore_ascii_case(output))
    }

    /// For tokens that are not identical.
    #[inline]
    pub(super) fn likeness(
        &self,
        pair: Option<NumberPair>,
        same_letters: impl Fn() -> bool,
    ) -> Likeness {
        let within = |(pair, tolerance)| NumberPair::is_within(pair, tolerance, self.kattis);
        if pair.zip(self.tolerance).is_some_and(within) || self.ignore_case && same_letters() {
            Likeness::Equal
        } else if let Some(numbers) = pair.and_then(|pair| self.closeness(pair)) {
            Likeness::Close(numbers)
        } else if same_letters() {
            Likeness::OtherCase
        } else {
            Likeness::Different
        }
    }

    fn closeness(&self, pair: NumberPair) -> Option<Numbers> {
        // Two integers that differ are never a rounding error.
        if pair.same_integer == Some(false) {
            return None;
        }
        if pair.is_within(Tolerance::default(), self.kattis) {
            return Some(Numbers::Format);
        }
        // The suggestion replaces the present tolerance, so it must allow all that this does.
        let present = self.tolerance.map_or(0.0, |now| now.absolute.max(now.relative));
        let enough =
            |bound| bound >= present && pair.is_within(Tolerance::both(bound), self.kattis);
        let (digits, _) = SUGGESTED.into_iter().find(|&(_, bound)| enough(bound))?;
        Some(Numbers::Error { digits })
    }
}
