//! An input's structure, as the reader found it.

use std::ops::Range;

use crate::format::model::{FieldId, ScopeId};

#[derive(Debug, Default)]
pub(in crate::format) struct Structure {
    /// The input itself.
    pub text: Vec<u8>,
    pub values: Vec<Token>,
    pub runs: Vec<Passage>,
}

#[derive(Debug)]
pub(in crate::format) struct Token {
    pub field: FieldId,
    /// Of a text, its length.
    pub number: i128,
    /// The value in its range that is nearest to zero.
    pub simplest: i128,
    pub span: Range<usize>,
}

/// One passage through a scope. Of alternatives, only the one that was taken has one.
#[derive(Debug)]
pub(in crate::format) struct Passage {
    pub scope: ScopeId,
    /// Where each round starts, and then where the last one ends.
    pub edges: Vec<Offset>,
}

/// How many values and runs come before some place.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::format) struct Offset {
    pub values: usize,
    pub runs: usize,
}

impl Passage {
    pub fn rounds(&self) -> usize {
        self.edges.len() - 1
    }
}

impl Structure {
    pub fn start_run(&mut self, scope: ScopeId) -> usize {
        self.runs.push(Passage { scope, edges: Vec::new() });
        self.runs.len() - 1
    }

    pub fn add_edge(&mut self, run: usize) {
        let offset = Offset { values: self.values.len(), runs: self.runs.len() };
        self.runs[run].edges.push(offset);
    }

    pub fn text_of(&self, value: &Token) -> &[u8] {
        &self.text[value.span.clone()]
    }
}
