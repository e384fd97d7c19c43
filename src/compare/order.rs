//! `order = "any"`: both sides are compared with their lines sorted.

use super::scan::{is_space, lines, trim_end};
use super::{Form, Mode, NearMiss, Rules};

impl Rules {
    /// Whether lines can be sorted so that equal ones meet. Numbers that are only near each other
    /// cannot, and JSON values are not lines.
    pub fn can_ignore_order(&self) -> bool {
        self.tolerance.is_none() && self.mode != Mode::Json && !self.kattis
    }

    /// Lines that are equal under these rules have the same key.
    fn sort_key(&self, line: &[u8]) -> Vec<u8> {
        let mut key = if self.mode == Mode::Tokens || self.any_spacing {
            let tokens = line.split(|&byte| is_space(byte)).filter(|token| !token.is_empty());
            Vec::from_iter(tokens).join(&b' ')
        } else if self.mode == Mode::Exact {
            line.strip_suffix(b"\n").unwrap_or(line).to_vec()
        } else {
            trim_end(line).to_vec()
        };
        if self.ignore_case {
            key.make_ascii_lowercase();
        }
        key
    }

    fn counted_lines<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        lines(if self.mode == Mode::Exact { text } else { trim_end(text) })
    }

    pub(super) fn sorted(&self, text: &[u8]) -> Vec<u8> {
        let unended = self.counted_lines(text).map(|line| line.strip_suffix(b"\n").unwrap_or(line));
        let mut lines = Vec::from_iter(unended);
        lines.sort_by_cached_key(|line| self.sort_key(line));
        let mut sorted = lines.join(&b'\n');
        if text.ends_with(b"\n") {
            sorted.push(b'\n');
        }
        sorted
    }

    /// For two prepared texts that differ.
    pub fn near_miss_of_order(&self, answer: &[u8], output: &[u8]) -> Option<NearMiss> {
        // Most wrong outputs are told by a sum, and need no sorting.
        let sum = |text: &[u8]| -> u64 {
            let visible = text.iter().filter(|&&byte| !is_space(byte));
            visible.map(|byte| u64::from(byte.to_ascii_lowercase())).sum()
        };
        if self.any_order || !self.can_ignore_order() || sum(answer) != sum(output) {
            return None;
        }
        let [answer, output] = [answer, output].map(|text| self.sorted(text));
        let [answer, output] = [&answer, &output].map(|text| Vec::from_iter(lines(text)));
        let is_same = answer.len() == output.len()
            && answer.iter().zip(output).all(|(wanted, found)| self.equal_lines(wanted, found));
        is_same.then_some(NearMiss::Form(Form { order: true, ..Form::default() }))
    }
}
