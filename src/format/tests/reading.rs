//! What the validator takes, refuses and fixes, and what it says of bounds.

use std::io::{self, Read};

use super::{PATHS, QUERIES, SNAKE, TREE, format, shown};
use crate::base::random::Rng;
use crate::format::{Reach, number};

fn verdict(text: &str, input: &str) -> String {
    let outcome = format(text).validate(input.as_bytes()).unwrap();
    outcome.map_or_else(|it| format!("{}:{} {}", it.line, it.column, it.cause), |_| "valid".into())
}

#[test]
fn a_violation_names_the_place_the_value_and_the_rule() {
    let (pair, real) = ("a:-5..5 b:a..9", "x:real(0..1, 2)");
    let (guesses, record) = ("a[3]:(\"?\"|1..9)", "s:[^,]{1,9} ~ \",\" ~ p:1..9");
    let neighbours = "2 lines: m:0..1 a[m]:1..2\nrequire a != index(m)";
    let cases = [
        (SNAKE, "2\n1\n1 2\n1\n5 L\n", "valid"),
        (SNAKE, "101\n", "1:1 n is 101, but must be in 2..100"),
        (SNAKE, "5\n1\n2 7\n", "3:3 c is 7, but must be in 1..n (1..5)"),
        (SNAKE, "5\n1\n1 1\n", "3:3 `r + c > 2` does not hold: r is 1 and c is 1"),
        (
            SNAKE,
            "5\n3\n1 2\n1 2\n3 3\n",
            "4:3 `distinct(r, c)` does not hold: r is 1 and c is 2 for the second time",
        ),
        (SNAKE, "5\n0\n2\n4 L\n4 D\n", "5:1 `increasing(x)` does not hold: x is 4, after 4"),
        (SNAKE, "5\n0\n1\n4 R\n", "4:3 d has `R`, which is not in [LD]"),
        (SNAKE, "5\n0\n2\n4 L\n", "5:1 expected x (2 of l = 2), but found the end of the input"),
        (SNAKE, "5\n0\n1\n4 L\n\n", "5:1 expected the end of the input, but found an empty line"),
        (pair, "1 2 3\n", "1:4 expected the end of the line after b, but found `3`"),
        (pair, "1 2 \n", "1:4 expected the end of the line after b, but found a space"),
        (pair, "1  2\n", "1:3 expected b, but found a space"),
        (
            pair,
            "1 2",
            "1:4 expected the end of the line after b, but found the end of the input, with no newline",
        ),
        (pair, "01 2\n", "1:1 a is `01`, which has a leading zero"),
        (pair, "+1 2\n", "1:1 a is `+1`, which has a plus sign"),
        (pair, "-0 2\n", "1:1 a is `-0`, which is zero with a minus sign"),
        (pair, "1.0 2\n", "1:1 a is `1.0`, which is not an integer"),
        (real, "0.50\n", "valid"),
        (real, "-0.00\n", "valid"),
        (real, "1.01\n", "1:1 x is 1.01, but must be in 0..1"),
        (real, "0.125\n", "1:1 x is `0.125`, which has more than 2 decimal places"),
        (real, "1e-1\n", "1:1 x is `1e-1`, which is not a decimal number"),
        ("h:00..23 ~ m:00..59", "0905\n", "valid"),
        ("a[0..2]:[AB] \"->\" b:[AB]", "-> A\n", "valid"),
        (
            "a[0..2]:[AB] \"->\" b:[AB]",
            "A B\n",
            "1:4 expected \"->\", but found the end of the line",
        ),
        (
            "2 lines: s:[a-z] t:[a-z]\nrequire subset(t, s)",
            "a b\nb c\n",
            "2:3 `subset(t, s)` does not hold: `c` is not among s",
        ),
        (guesses, "1 ? 9\n", "valid"),
        (guesses, "1 ? 10\n", "1:5 a is 10, but must be in 1..9"),
        (guesses, "1 ?? 9\n", "1:3 a is `??`, which is not an integer"),
        ("a[0..3]:(\"?\"|1..9) \"=\" b:1..9", "? 4 = 5\n", "valid"),
        (record, "a b,7\n", "valid"),
        (record, "a b,c,7\n", "1:5 p is `c,7`, which is not an integer"),
        (neighbours, "1 2\n1 1\n", "valid"),
        (neighbours, "1 2\n1 2\n", "2:3 `a != index(m)` does not hold: a[1] is 2"),
        (
            "w[1..9]:[a-z]{1,9}\nrequire count(w) < 3",
            "abc b c\n",
            "1:7 `count(w) < 3` does not hold: count(w) is 3",
        ),
        ("h:00..23", "9\n", "1:1 h is `9`, which is not a number of 2 digits"),
        ("p:1..99\nrequire prime(p)", "91\n", "1:1 `prime(p)` does not hold: p is 91"),
        (
            "a[3]:1..9\nrequire different(a) < 2",
            "4 5 4\n",
            "1:5 `different(a) < 2` does not hold: different(a) is 2",
        ),
        (
            "2 lines: u:1..3 v:1..3\nrequire path(1, 3, u, v)",
            "1 2\n3 2\n",
            "2:3 `path(1, 3, u, v)` does not hold: no path leads from 1 to 3",
        ),
        ("n:0..3\na[n]:1..5", "0\n\n", "valid"),
        ("n:0..3 a[n]:1..5", "0\n", "valid"),
        (
            "n:0..3\na[n]:1..5\nrequire a != n",
            "2\n1 2\n",
            "2:3 `a != n` does not hold: a[2] is 2 and n is 2",
        ),
        (
            "p[3]:1..9\nrequire permutation(p)",
            "1 2 4\n",
            "1:5 `permutation(p)` does not hold: its greatest value is 4, and not 3",
        ),
        (
            TREE,
            "4\n1 2\n2 3\n3 1\n",
            "4:3 `tree(n, u, v)` does not hold: the edge 3 1 closes a cycle",
        ),
        (
            PATHS,
            "1\n3 2\n1 2 1\n2 1 1\n",
            "4:3 `simple(u, v)` does not hold: u is 2 and v is 1 for the second time",
        ),
        (
            PATHS,
            "1\n5 4\n1 2 1\n2 3 1\n3 1 1\n4 5 1\n",
            "6:5 `connected(n, u, v)` does not hold: no path leads from 1 to 4",
        ),
        ("3 lines: u:1..3 v:1..3\nrequire acyclic(u, v)", "1 2\n2 3\n1 3\n", "valid"),
        (
            "2 lines: u:1..3 v:1..3\nrequire acyclic(u, v)",
            "2 2\n2 3\n",
            "2:3 `acyclic(u, v)` does not hold: a cycle goes through 2",
        ),
        (QUERIES, "1 1\n0\nget 1\n", "3:1 expected one of `set`, `sum`, but found `get`"),
        (QUERIES, "1 1\n0\nsum 1 1\n1 2\n.S.\n", "5:1 the length of row is 3, but must be w (2)"),
        (
            QUERIES,
            "1 1\n0\nsum 1 1\n1 2\nSS\n",
            "5:1 `count(row, \"S\") == 1` does not hold: count(row, \"S\") is 2",
        ),
        (
            "repeat 1..2 until \"0\" { x:1..9 }",
            "1\n2\n3\n0\n",
            "3:1 there are more rounds than 1..2",
        ),
        ("repeat 1..2 until \"0\" { x:1..9 }", "1\n", "2:1 the input ends before the line `0`"),
    ];
    for (text, input, expected) in cases {
        assert_eq!(verdict(text, input), expected, "{input}");
    }
}

#[test]
fn huge_counts_and_overflow_end_at_once() {
    let huge = "1000000000000000000000000000000\n";
    let cases = [
        ("n:0..1e30\nn lines: x:1..2", "2:1 expected x"),
        ("n:0..1e30\nrepeat n {\n0 lines: x:1..2\n}", "2:1 over 1048576 rounds in a row are empty"),
        ("n:0..1e30\nx:1..n*n", "1:1 `1..n*n` does not fit in 128 bits"),
        ("n:0..1e30\n1-n lines: x:1..2", "1:1 the count `1-n` is -9"),
        ("n:0..1e30\n0 lines: u:1..n v:1..n\nrequire connected(n, u, v)", "1:1 `connected"),
    ];
    for (text, start) in cases {
        assert!(verdict(text, huge).starts_with(start), "{}", verdict(text, huge));
    }
    assert!(verdict("n:0..9", &"9".repeat(100_000)).ends_with("...`, but must be in 0..9"));
}

#[test]
fn a_condition_on_a_name_from_a_block_holds_in_each_round() {
    let tests = format("t:1..9\nrepeat t {\nn:1..9\na[n]:1..9\n}");
    let input = b"2\n2\n1 2\n3\n1 2 4\n";
    let line = |condition: &str| {
        let violation = tests.with(condition, "a test").unwrap().read(input).err()?;
        assert!(violation.cause.contains("`, a test, does not hold"), "{violation}");
        Some(violation.line)
    };
    assert_eq!(line("n <= 2"), Some(4));
    assert_eq!(line("a <= n"), Some(5));
    assert_eq!(line("sum(n) <= 4"), Some(5));
    assert_eq!(line("distinct(a) and sum(a) <= 7 and 1 < t <= 2"), None);
}

#[test]
fn the_quick_way_to_read_an_integer_agrees_with_the_plain_one() {
    let mut rng = Rng::new(1);
    for _ in 0..20_000 {
        let mut window = [b' '; 32];
        let length = rng.index(26) + 1;
        window[..length].fill_with(|| rng.pick(b"0123456789"));
        window[rng.index(2 * length).min(30) * rng.index(2)] = rng.pick(b"-0/:\xff\xb9\x00.");
        let word = window.split(|&byte| byte == b' ').next().unwrap();
        let quick = number::parse_quickly(&window).filter(|&(_, length)| length == word.len());
        let plain = number::parse(word).ok().filter(|&(_, places)| places == 0);
        if word.len() < 24 || quick.is_some() {
            assert_eq!(quick.map(|it| it.0), plain.map(|it| it.0), "{word:?}");
        }
    }
}

#[test]
fn an_input_is_read_across_windows_and_a_failed_read_is_no_violation() {
    let format = format("n:1..1e6\nn lines: x:0..1e9 s:[a-z]{1,1e6}");
    let input =
        format!("30002\n{}1 {}\n7 A\n", "123456789 abc\n".repeat(30_000), "z".repeat(200_000));
    let violation = format.validate(input.as_bytes()).unwrap().unwrap_err();
    assert_eq!((violation.line, violation.column), (30_003, 3));

    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::Other.into())
        }
    }
    assert!(format.validate(b"1\n".chain(Broken)).is_err());
}

#[test]
fn spacing_is_fixed_and_nothing_else() {
    let snake = format(SNAKE);
    let fixed = snake.respaced(b"\n 5 1\r\n2\t\t3  \n\n1\n4\nL").unwrap();
    assert_eq!(shown(&fixed), "5\n1\n2 3\n1\n4 L\n");
    for spoilt in ["5\n0\n1\n4L\n", "05\n0\n1\n4 L\n", "5\n0\n1\n4 L 9\n", "5\n0\n1\n"] {
        assert_eq!(snake.respaced(spoilt.as_bytes()), None, "{spoilt}");
    }
    let prose = format("n:1..9\ns:[a-z ]{1,9}").respaced(b"1 \n a  b \r\n").unwrap();
    assert_eq!(shown(&prose), "1\n a  b \n");
}

#[test]
fn a_gap_is_a_bound_that_can_be_reached_and_is_not() {
    let format = format("n:2..500\nn lines: a:1..9 b:1..9 s:[ab]{1,n}\nrequire a < b");
    let mut reach = format.read(b"2\n1 2 a\n2 5 ab\n").unwrap();
    let rows = |reach: &Reach| -> Vec<String> {
        let rows = format.bounds(reach, |_| Ok(true)).unwrap().into_iter().map(|row| {
            let gaps: Vec<_> = row.gaps.into_iter().map(|gap| gap.phrase).collect();
            format!("{} {} {} {gaps:?}", row.name, row.declared, row.reached.unwrap())
        });
        rows.collect()
    };
    let expected = [
        r#"n 2..500 2..2 ["n = 500"]"#,
        "a 1..9 1..2 []",
        r#"b 2..9 2..5 ["b = 9"]"#,
        r#"len(s) 1..n 1..2 ["len(s) = 500"]"#,
    ];
    assert_eq!(rows(&reach), expected);
    let added = format.fill(&mut reach, |_| Ok(true)).unwrap();
    assert_eq!(added.iter().map(|(gap, _)| gap.name.as_str()).collect::<Vec<_>>(), ["n-max"]);
    assert!(rows(&reach).iter().all(|row| row.ends_with("[]")));
}

#[test]
fn a_bound_that_needs_too_long_an_input_is_still_a_gap() {
    let format = format("n:1..1e9\na[n]:0..9");
    let mut reach = format.read(b"2\n0 9\n").unwrap();
    let gaps = format.bounds(&reach, |_| Ok(true)).unwrap().remove(0).gaps;
    let phrases: Vec<_> = gaps.iter().map(|gap| gap.phrase.as_str()).collect();
    assert_eq!(phrases, ["n = 1", "n = 1000000000 (too long for `gen` to make)"]);
    assert_eq!(format.fill(&mut reach, |_| Ok(true)).unwrap().len(), 1);
}

#[test]
fn a_few_inputs_reach_every_bound() {
    let paths = PATHS.replace("2e5", "300").replace("1e4", "50");
    for (text, condition) in [(SNAKE, "n > 0"), (&paths, "n > 0"), (&paths, "n <= 10")] {
        let format = format(text).with(condition, "a test").unwrap();
        let mut reach = Reach::nothing(&format);
        let added = format.fill(&mut reach, |_| Ok(true)).unwrap();
        assert!(added.len() <= 6, "{}", added.len());
        let reached: Vec<_> = format
            .bounds(&reach, |_| Ok(true))
            .unwrap()
            .into_iter()
            .map(|row| row.reached.unwrap())
            .collect();
        let expected = match condition {
            _ if text == SNAKE => ["2..100", "0..100"],
            "n > 0" => ["2..300", "1..300"],
            _ => ["2..10", "1..45"],
        };
        assert!(reached.windows(2).any(|pair| pair == expected), "{reached:?}");
    }
}

#[test]
fn a_row_and_a_column_of_a_grid_each_have_their_notation() {
    for (condition, valid, invalid) in [
        ("index(r) != 1 or count(r, \"#\") == 2", "##\n..\n", "#.\n#.\n"),
        ("count(char(r, 1), \"#\") == 2", "#.\n#.\n", "##\n..\n"),
        ("r[1] == r[len(r)]", "##\n..\n", "#.\n#.\n"),
    ] {
        let text = format!("2 lines: r:[.#]{{2}}\nrequire {condition}");
        assert_eq!(verdict(&text, valid), "valid", "{condition}");
        assert!(verdict(&text, invalid).contains("does not hold"), "{condition}");
    }
}
