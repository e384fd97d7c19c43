//! The `contains` mode: the answer's lines occur in the output, whole and in order.

use super::excerpt::Excerpt;
use super::scan::{is_space, lines, trim_end};
use super::walk::PROMPT_ENDS;
use super::{Fault, Mismatch, NearMiss, Rules};

pub fn compare(rules: &Rules, answer: &[u8], output: &[u8]) -> Option<Mismatch> {
    let answer = &answer[..trim_end(answer).len()];
    let is_line = |wanted: &[u8], line: &[u8]| rules.equal_lines(wanted, line);
    let (missing, searched_from) = first_missing(answer, output, is_line)?;

    let follows_prompt = |wanted: &[u8], line: &[u8]| {
        let mut ends = (0..line.len()).filter(|&at| PROMPT_ENDS.contains(&line[at]));
        let rest = |at: usize| line[at + 1..].trim_ascii_start();
        is_line(wanted, line) || ends.any(|at| is_line(wanted, rest(at)))
    };
    let near_miss = if output.iter().all(|&byte| is_space(byte)) {
        Some(NearMiss::NoOutput)
    } else {
        first_missing(answer, output, follows_prompt).is_none().then_some(NearMiss::AmidText)
    };
    Some(Mismatch {
        answer: Excerpt::at(answer, missing),
        output: Excerpt::at(output, searched_from),
        near_miss,
        fault: Some(Fault::MissingLine),
    })
}

/// The offset of the first line that is not found, and that from which the output was searched.
fn first_missing(
    answer: &[u8],
    output: &[u8],
    matches: impl Fn(&[u8], &[u8]) -> bool,
) -> Option<(usize, usize)> {
    let (mut found, mut searched) = (0, 0);
    for wanted in lines(answer) {
        let mut end = searched;
        let mut rest = lines(&output[searched..]).inspect(|line| end += line.len());
        if !rest.any(|line| matches(wanted, line)) {
            return Some((found, searched));
        }
        (found, searched) = (found + wanted.len(), end);
    }
    None
}
