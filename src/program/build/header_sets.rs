//! Which C++ headers are worth precompiling together, given what a class includes.
//!
//! A program only ever gets a set of headers that it includes itself, and before it does anything
//! else. So none compiles, or fails to, because of a header that it did not ask for.

use std::collections::BTreeMap;

use crate::program::detect::lex;
use crate::program::language::Language;

/// The headers that take long to read, the slowest first, with the milliseconds that precompiling
/// each alone saves a build. Only the ratios matter.
const SLOW_HEADERS: [(&str, u32); 10] = [
    ("bits/stdc++.h", 800),
    ("iostream", 170),
    ("sstream", 170),
    ("string", 100),
    ("queue", 90),
    ("map", 70),
    ("algorithm", 70),
    ("vector", 60),
    ("deque", 60),
    ("set", 60),
];

/// Some of the [`SLOW_HEADERS`], with a bit for each.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeaderSet(u16);

impl HeaderSet {
    /// Those among the standard headers that the text begins by including, whose order is free.
    pub fn leading(text: &[u8], language: &Language) -> Self {
        // A comment that ends in a backslash swallows the next line, which the lexer does not know.
        let start =
            Vec::from_iter(text.iter().copied().take(8 << 10).take_while(|&byte| byte != b'\\'));
        let mut set = Self::default();
        for line in lex::bare_code(&start, language).replace([' ', '\t'], "").split_whitespace() {
            let name = line.strip_prefix("#include<").and_then(|rest| rest.strip_suffix('>'));
            let Some(name) = name.filter(|name| language.is_standard(name)) else { break };
            if let Some(index) = SLOW_HEADERS.iter().position(|(slow, _)| *slow == name) {
                set.0 |= 1 << index;
            }
        }
        set
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.members().map(|(name, _)| name)
    }

    /// Only its slowest header.
    pub fn slowest(self) -> Option<Self> {
        (self.0 != 0).then(|| Self(1 << self.0.trailing_zeros()))
    }

    /// The one of the `chosen` that saves most for a program with these headers.
    pub fn best_of(self, chosen: &[Self]) -> Option<Self> {
        chosen.iter().copied().filter(|set| self.contains(*set)).max_by_key(|set| set.saving())
    }

    fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    fn members(self) -> impl Iterator<Item = (&'static str, u32)> {
        (0..).zip(SLOW_HEADERS).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, slow)| slow)
    }

    /// Headers have most of their content in common, so each after the first adds little.
    fn saving(self) -> u32 {
        let mut savings = self.members().map(|(_, saving)| saving);
        savings.next().unwrap_or(0) + savings.sum::<u32>() / 5
    }

    fn cost(self) -> u32 {
        150 + 3 * self.saving()
    }
}

/// The sets that save these programs more than they cost, each the best given those before it.
pub fn choose(programs: impl IntoIterator<Item = HeaderSet>) -> Vec<HeaderSet> {
    let mut counts = BTreeMap::<HeaderSet, u64>::new();
    programs.into_iter().for_each(|set| *counts.entry(set).or_default() += 1);
    let mut chosen = Vec::new();
    loop {
        let mut gains = BTreeMap::<HeaderSet, u64>::new();
        for (program, count) in &counts {
            let so_far = program.best_of(&chosen).map_or(0, HeaderSet::saving);
            for part in (1..=program.0).map(HeaderSet).filter(|part| program.contains(*part)) {
                *gains.entry(part).or_default() +=
                    count * u64::from(part.saving().saturating_sub(so_far));
            }
        }
        let profit = |(set, gain): (HeaderSet, u64)| (gain.saturating_sub(set.cost().into()), set);
        match gains.into_iter().map(profit).max() {
            Some((1.., best)) => chosen.push(best),
            _ => return chosen,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;
    use crate::program::language::Languages;

    fn including(names: &str) -> HeaderSet {
        let lines = names.split(' ').map(|name| format!("#include <{name}>\n"));
        leading(&String::from_iter(lines))
    }

    fn leading(text: &str) -> HeaderSet {
        static LANGUAGES: LazyLock<Languages> =
            LazyLock::new(|| Languages::new(&BTreeMap::new(), None).unwrap());
        HeaderSet::leading(text.as_bytes(), LANGUAGES.named("cpp").unwrap())
    }

    fn words(set: HeaderSet) -> String {
        Vec::from_iter(set.names()).join(" ")
    }

    #[test]
    fn only_standard_headers_before_anything_else_count() {
        for (text, names) in [
            (
                "// kim\n#include<vector>\n# include <stdio.h> // C\n\n#include <iostream>\nint a;",
                "iostream vector",
            ),
            ("#include <map>\n#define map list\n#include <set>", "map"),
            ("#include \"own.h\"\n#include <iostream>", ""),
            ("#include <gmp.h>\n#include <iostream>", ""),
            ("#include <set> // C:\\\n#include <map>", "set"),
            ("#include <set>\n/*\n#include <map>\n*/", "set"),
        ] {
            assert_eq!(words(leading(text)), names, "{text}");
        }
    }

    #[test]
    fn a_larger_class_repays_more_sets() {
        let kinds =
            ["iostream", "vector iostream queue", "iostream deque", "bits/stdc++.h", "cstdio"];
        let chosen = |times: usize| {
            let class =
                kinds.iter().cycle().take(kinds.len() * times).map(|names| including(names));
            Vec::from_iter(choose(class).into_iter().map(words))
        };
        assert_eq!(chosen(1), [""; 0]);
        assert_eq!(chosen(3), ["iostream"]);
        assert_eq!(chosen(40), ["bits/stdc++.h", "iostream", "iostream queue vector"]);
        let sets = ["iostream", "iostream queue vector"].map(including);
        assert_eq!(including("queue iostream").best_of(&sets), Some(sets[0]));
        assert_eq!(including("queue vector").best_of(&sets), None);
    }
}
