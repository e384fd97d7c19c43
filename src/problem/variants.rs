//! The ways in which one submission is built: for its unit tests, for a group with rules of its
//! own, and each of those without the hidden files.

use std::path::Path;

use super::case::Case;
use super::model::Problem;
use crate::program::{Purpose, Source};

/// Which of a submission's builds a case runs.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    /// 0 for the usual rules, and from 1 for the others.
    rules: usize,
    /// The hidden files are left out, since students see what it prints.
    is_public: bool,
}

impl Problem {
    fn rules(&self, index: usize) -> &Source {
        index.checked_sub(1).map_or(&self.submission.source, |other| &self.submission.others[other])
    }

    pub fn variant_of(&self, case: &Case) -> Variant {
        let rules = case.settings.rules;
        Variant { rules, is_public: case.visible && !self.rules(rules).hidden.is_empty() }
    }

    /// Those that any case runs. There is at least one.
    pub fn variants(&self) -> Vec<Variant> {
        let is_plain =
            self.submission.others.is_empty() && self.submission.source.hidden.is_empty();
        if is_plain || self.cases.is_empty() {
            return vec![Variant::default()];
        }
        let all = self.cases.iter().map(|case| self.variant_of(case));
        Vec::from_iter(std::collections::BTreeSet::from_iter(all))
    }

    /// Whether any case depends on which of a submission's files is taken for its program.
    pub fn depends_on_entry(&self) -> bool {
        self.variants().iter().any(|variant| starts_alike(self.rules(variant.rules), self.rules(0)))
    }

    /// What is built for a variant, of a `source` that follows the usual rules.
    pub fn source_for(&self, variant: Variant, source: &Source) -> Source {
        let (mut own, rules) = (source.clone(), self.rules(variant.rules));
        if variant.rules > 0 && fits(rules, source) {
            let usual = self.rules(0);
            own.provided.retain(|file| !usual.provided.contains(file));
            if !starts_alike(rules, usual) {
                own.candidate = own.candidate.map(|_| 0);
                own.entry.take_if(|_| rules.entry.is_some() || rules.purpose != Purpose::Program);
            }
            own.follow(rules);
        }
        if variant.is_public {
            own.hidden.clear();
        }
        own
    }
}

fn starts_alike(one: &Source, other: &Source) -> bool {
    let is_same =
        (&one.entry, &one.only, &one.provided) == (&other.entry, &other.only, &other.provided);
    is_same && one.has_own_commands() == other.has_own_commands() && one.purpose != Purpose::Lint
        || matches!((&one.purpose, &other.purpose), (Purpose::Tests { .. }, Purpose::Tests { .. }))
}

/// A reference that is a whole program, in another language than the students', follows no rules.
pub(super) fn fits(rules: &Source, source: &Source) -> bool {
    let kind = source.path.extension().filter(|_| source.trusted && source.path.is_file());
    let is_of_kind = |name: &String| Path::new(name).extension() == kind;
    kind.is_none() || rules.names.is_empty() || rules.names.iter().any(is_of_kind)
}
