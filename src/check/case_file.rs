//! The files of the cases, as the steps that read or mend them know them.

use std::path::Path;

use super::scan::Facts;
pub use crate::platform::file_identity as identity;
use crate::problem::{Case, Problem};

/// A selected case, with what its files are like. `None` is a file that is missing or no data.
pub struct Scanned {
    pub index: usize,
    pub input: Option<Facts>,
    pub answer: Option<Facts>,
}

/// One file of a case.
#[derive(Clone, Copy)]
pub struct CaseFile<'a> {
    pub index: usize,
    pub path: &'a Path,
    pub is_input: bool,
}

pub fn case_files(problem: &Problem, cases: impl Iterator<Item = usize>) -> Vec<CaseFile<'_>> {
    let of_case = |index: usize| {
        let Case { input, has_input, answer, .. } = &problem.cases[index];
        let input = has_input.then_some((input, true));
        let paths = input.into_iter().chain(answer.iter().map(|answer| (answer, false)));
        paths.map(move |(path, is_input)| CaseFile { index, path, is_input })
    };
    cases.flat_map(of_case).collect()
}
