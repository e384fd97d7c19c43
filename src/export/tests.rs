//! The comparison in Python against the grader's own, on seeded pairs of texts.

use super::validators::COMPARE;
use crate::base::random::Rng;
use crate::compare::{Comparer, Rules};
use crate::format::tests::standalone::python;

/// Reads the source and some jobs, and prints a 1 for each right output and a 0 for each other.
const DRIVER: &str = "import json, sys
source, jobs = json.load(sys.stdin)
names = {'__name__': 'validator'}
exec(source, names)
for words, answer, output in jobs:
    print(int(names['Rules'](words).fault(answer.encode(), output.encode()) is None), end='')";

/// Each is a set of pieces that some comparison may take for each other.
const ALIKE: &[&[&str]] = &[
    &["a", "A", "ab"],
    &["é", "É"],
    &["7", "007", "+7", "7.0", "7.005", "7.1", "7.", "0.7e1"],
    &["0", "-0", "0.0", ".001", "1e-3", "-0.001", "0.0011"],
    &["100000", "100001", "1e5", "100000.0"],
    &["nan", "NaN", "inf", "1e999", "2e999", "0x10", "1_0"],
    &["123456789012345678901234567890", "123456789012345678901234567891"],
];
const BLANKS: &[&str] =
    &[" ", " ", "\n", "\n", "  ", "\t", "\r\n", " \n", "\n\n", "\x0b", "\x0c", "\r", ""];

/// An answer, and an output that differs from it now and then.
fn pair(rng: &mut Rng) -> [String; 2] {
    let mut texts = [(); 2].map(|()| String::from(if rng.one_in(20) { "\u{feff}" } else { "" }));
    for place in 0..rng.between(0, 8) {
        let pieces = if place % 2 == 1 || rng.one_in(10) { BLANKS } else { rng.pick(ALIKE) };
        let piece = rng.pick(pieces);
        texts[0] += piece;
        texts[1] += if rng.one_in(3) { rng.pick(pieces) } else { piece };
    }
    texts
}

#[test]
fn the_comparison_in_python_agrees_with_the_comparer() {
    let (mut rng, mut comparer) = (Rng::new(1), Comparer::new());
    let (mut jobs, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..10_000 {
        let mode = rng.pick(&["lines", "tokens", "exact", "contains"]);
        let tolerance = rng.pick(&[None, Some(1e-3)]);
        let rules = Rules::new(mode.parse().unwrap(), rng.one_in(2), tolerance);
        let [answer, output] = pair(&mut rng);
        let mismatch = comparer.compare(&rules, &mut answer.as_bytes(), &mut output.as_bytes());
        expected.push(mismatch.unwrap().is_none());
        // The problem's own comparison comes first, and must not count.
        let words = [vec!["lines".into(), "ignore_case".into()], rules.as_words()].concat();
        jobs.push((words, answer, output));
    }
    let input = serde_json::to_vec(&(COMPARE, &jobs)).unwrap();
    let Some((code, verdicts)) = python(&["-c", DRIVER], &input) else { return };
    assert_eq!((code, verdicts.len()), (0, jobs.len()));
    let mut differing = Vec::new();
    for ((job, is_right), verdict) in jobs.iter().zip(&expected).zip(verdicts.chars()) {
        if (verdict == '1') != *is_right {
            differing.push((job, is_right));
        }
    }
    assert!(differing.is_empty(), "{:?}", &differing[..differing.len().min(12)]);
    assert!((2500..7500).contains(&verdicts.matches('1').count()));
}
