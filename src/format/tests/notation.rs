//! Errors in a format, and text that is none at all.

use super::{FORMATS, Format, SNAKE, format};
use crate::base::random::Rng;
use crate::format::Size;

#[test]
fn an_error_has_its_line_its_column_and_advice() {
    let errors = [
        ("n:1..10\nm:1..k", 2, "column 6: `k` is not declared", "declared so far are n"),
        ("# CR\rn:1..10\r\nm:1..k", 3, "column 6: `k` is not declared", "declared so far are n"),
        ("n:1..10\nm:1..n - 1", 2, "column 8: expected a name", "only inside parentheses"),
        ("n:1 .. 10", 1, "column 4: expected `..`", "only inside parentheses"),
        ("n:9..1", 1, "column 3: the range 9..1 is empty", "least value first"),
        ("n:1..9 n:1..9", 1, "column 8: `n` is declared twice", "another name"),
        ("n:1..1e39", 1, "column 6: this number does not fit", "as text"),
        ("n:1..2^200", 1, "column 6: `2^200` does not fit", "128 bits"),
        ("n:1..9/0", 1, "column 6: `9/0` divides by zero", "exact"),
        ("n:0.5..9", 1, "column 3: `0.5` has more decimal places", "real("),
        ("n:1..9\nrepeat n {\n x:1..2", 2, "column 1: this block is not closed", "`}`"),
        ("n:1..9\n}", 2, "column 1: this `}` closes no block", "remove"),
        ("n:1..9\nrequire n = 3", 2, "column 11: expected the end of the line", "=="),
        ("n:1..9\nrequire n", 2, "column 9: `n` is a value", "compare"),
        ("n:1..9\nrequire sum(n) < 3", 2, "column 9: `n` is one value here", "list after it"),
        ("a[3]:1..9\nb:1..a", 2, "column 6: `a` is a list here", "max(a)"),
        ("a[3]:1..9\nrequire sorted(a)", 2, "column 9: `sorted(a)` is no function", "increasing"),
        (
            "2 lines: r:[.#]{3}\nrequire count(r[2], \"#\") > 0",
            2,
            "column 15: `r[2]` could",
            "char(r, 2)",
        ),
        ("2 lines: r:[.#]{3}\nrequire r[1] == r[2]", 2, "column 9: `r[1]` could", "index(r) != 1"),
        ("d[3]:[LR]\nrequire d[1] == \"L\"", 2, "column 9: `d[1]` could", "char(d, 1)"),
        (
            "2 lines: o:(\"on\"|\"off\")\nrequire o[1] == \"on\"",
            2,
            "column 9: `o[1]` could",
            "index(o)",
        ),
        (
            "n:1..9\nrequire char(n, 1) == \"1\"",
            2,
            "column 14: char() takes the name",
            "char(s, 1)",
        ),
        ("h:00..100", 1, "column 3: 00..100 does not keep to 2 digits", "as in 00..59"),
        ("s:[a-z]+", 1, "column 8: expected `{`", "bound the length"),
        ("s:[a-z", 1, "column 3: this class is not closed", "`]`"),
        ("s:[a-z]{1,5}[a-c]", 1, "column 13: nothing shows where [a-z] ends", "one class"),
        ("s:[a ]{1,5} n:1..2", 1, "column 1: this takes the rest of the line", "last"),
        ("s:[a ]{1,5} ~ \"a\"", 1, "column 1: this takes the rest of the line", "cannot hold"),
        ("a:(\"?\"|)", 1, "column 8: expected a fixed word or a form", "one form last"),
        ("a:(\"?\"|1..9|\"!\")", 1, "column 12: expected `)`", "one form last"),
        ("n:1..9\nrequire index(n) > 1", 2, "column 15: `n` is no item", "block, lines or array"),
        ("3 lines: x:1..2 | \"a\"", 1, "column 17: expected a fixed word", "only the last"),
        ("3 lines: \"a\" | \"a\" x:1..2", 1, "column 16: nothing tells this", "of its own"),
        ("“add” x:1..2", 1, "column 1: expected a name or a fixed word", "plain double quotes"),
        ("repeat 1..3 until eof {\nx:1..2\n}\ny:1..2", 4, "column 1: no line can follow", "count"),
    ];
    for (text, line, cause, advice) in errors {
        let error = Format::parse(text).unwrap_err();
        assert_eq!(error.line, Some(line), "{text}\n{error}");
        assert!(error.cause.starts_with(cause), "{text}\n{error}");
        assert!(error.advice.as_ref().unwrap().contains(advice), "{text}\n{error}");
    }
}

#[test]
fn the_manual_s_examples_work_as_written() {
    let blocks = include_str!("../../../docs/input-format.md").split("```format\n").skip(1);
    let formats: Vec<_> =
        blocks.filter_map(|block| block.split("```").next()).map(format).collect();
    assert_eq!(formats.len(), 3);
    for format in formats {
        assert!(format.read(&format.generate(1, Size::Growing(20)).unwrap()).is_ok());
    }
}

#[test]
fn what_is_too_deep_or_too_long_is_refused() {
    let texts = [
        (format!("n:1..{}1{}", "(".repeat(9000), ")".repeat(9000)), "nested at most"),
        (format!("n:1..{}1", "-".repeat(9000)), "nested at most"),
        (format!("n:1..9\nrequire {} n > 1", "not ".repeat(5000)), "nested at most"),
        (format!("n:1..9\nm:1..n{}", "+n".repeat(9000)), "at most 200 parts"),
        ("repeat 2 {\n".repeat(2000), "nested at most"),
        ("\"a\"\n".repeat(2000), "at most 500 values"),
        ("#".repeat(1 << 20), "at most 32 KiB"),
        ("# nothing\n".into(), "describes no input"),
    ];
    for (text, cause) in texts {
        assert!(Format::parse(&text).unwrap_err().cause.contains(cause), "{cause}");
    }
}

#[test]
fn an_added_condition_is_checked_as_the_format_is() {
    let snake = format(SNAKE);
    assert!(snake.with("m < 3", "a test").unwrap_err().cause.contains("`m` is not declared"));
    assert!(
        snake.with("n < 3 }", "a test").unwrap_err().cause.contains("the end of the condition")
    );
    assert!(snake.with("r < l", "a test").unwrap_err().advice.unwrap().contains("max(r)"));
}

/// Formats cut and spliced at random are refused with a place, or work without a panic.
#[test]
fn damaged_formats_never_panic() {
    let rounds = std::env::var("FORMAT_FUZZ_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    let insertions =
        ["1e38", "-", "0", "^", "(", ")", "\"", "|", "~", "{", "}", "é", "\n", "index", " "];
    let (mut rng, mut parsed) = (Rng::new(rounds), 0);
    for seed in 0..rounds {
        let mut text: Vec<char> = rng.pick(FORMATS).chars().collect();
        for _ in 0..rng.between(1, 3) {
            let other: Vec<char> = rng.pick(FORMATS).chars().collect();
            let new: Vec<char> = match rng.between(1, 3) {
                1 => rng.pick(&insertions).chars().collect(),
                2 => other[rng.index(other.len())..].iter().take(rng.index(20)).copied().collect(),
                _ => Vec::new(),
            };
            let start = rng.index(text.len());
            text.splice(start..text.len().min(start + rng.index(4)), new);
        }
        let text = String::from_iter(text);
        match Format::parse(&text) {
            Err(error) => {
                assert!(error.line.is_some() || error.cause.contains("no input"), "{text}")
            }
            Ok(format) => {
                parsed += 1;
                let _ = format.read(b"3 2\n1 2 3\n1 2\n2 3\n");
                if let Some(input) = format.try_once(seed, Size::Growing(20)) {
                    assert!(format.read(&input).is_ok(), "{text}");
                    format.parsed(&input).unwrap().smaller(seed as usize % 20).take(3).count();
                }
            }
        }
    }
    assert!(parsed > rounds / 50, "{parsed}");
}
