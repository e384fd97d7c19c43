use proptest::prelude::*;

use super::*;
use crate::base::text::tests::seeded;
use crate::compare::Mode;
use crate::compare::tests::{any_rules, compare, texts};
use crate::report::escape;

/// Each row as its sign and its text, with what is marked in brackets.
fn sketch(rules: &Rules, answer: impl AsRef<[u8]>, output: impl AsRef<[u8]>) -> Vec<String> {
    let draw = |row: &DiffRow| {
        let mut text = String::from(["=", "-", "+", ""][row.kind as usize]);
        for Span { text: span, changed } in &row.spans {
            text += &if *changed { format!("[{span}]") } else { span.clone() };
        }
        text
    };
    rows(&compare(rules, answer, output).unwrap(), rules, 1).iter().map(draw).collect()
}

fn mode(mode: Mode) -> Rules {
    Rules::new(mode, false, None)
}

fn numbers(count: u32, separator: &str) -> String {
    (1..=count).map(|number| format!("{number}{separator}")).collect()
}

#[test]
fn the_words_that_differ_are_marked() {
    let lines = mode(Mode::Lines);
    assert_eq!(sketch(&lines, "a 1 b 2", "a 7 b 8"), ["-a [1] b [2]", "+a [7] b [8]"]);
    assert_eq!(sketch(&lines, "9", "Enter N: 9"), ["-9", "+[Enter N: ]9"]);
    assert_eq!(sketch(&lines, "0 1 0 1", "1 1 0 0"), ["-[0] 1 0 [1]", "+[1] 1 0 [0]"]);
    assert_eq!(sketch(&lines, "1\n2\n", "1"), ["=1", "-[2]"]);
    assert_eq!(sketch(&lines, "1\n", ""), ["-[1]"]);
}

#[test]
fn what_cannot_be_seen_is_shown_where_it_matters() {
    let (lines, exact) = (mode(Mode::Lines), mode(Mode::Exact));
    assert_eq!(sketch(&lines, "a b \r\n", "a\tb\n"), ["-a[·]b", "+a[→]b"]);
    assert_eq!(sketch(&lines, "a b", "a\u{a0}b"), ["-[a b]", r"+[a\u{a0}b]"]);
    assert_eq!(sketch(&lines, "1\n", "\n1\n"), ["+[↵]", "=1"]);
    assert_eq!(sketch(&lines, "k", b"\xff\0\x1b[2J"), ["-[k]", r"+[\xFF\x00\x1B[2J]"]);
    assert_eq!(sketch(&exact, "1\r\n", "1 \n"), ["-1[␍]", "+1[·]"]);
    assert_eq!(sketch(&exact, "1\n", "1"), ["-1[↵]", "+1", "the output has no newline at its end"]);
    assert!(sketch(&lines, "1 2", format!("1{:500}2", ""))[1].starts_with("+1 [···"));
}

#[test]
fn what_the_rules_allow_is_not_marked() {
    let loose = Rules::new(Mode::Lines, true, Some(1e-6));
    assert_eq!(
        sketch(&loose, "A\r\nYes 0.5 1.5\r\n3.0\r\n", "a\nyes  0.5000001 1.6\n3\n\n\n"),
        ["=a", "-Yes 0.5 [1.5]", "+yes  0.5000001 [1.6]", "=3"]
    );
    let tokens = mode(Mode::Tokens);
    assert_eq!(sketch(&tokens, "1\n2\n3\n4\n", "1 9 3 4"), ["-[2]", "+1 [9] 3 4"]);
    assert_eq!(sketch(&tokens, "1 2", format!("1{:\n<50}", "")).last().unwrap(), "-1 [2]");
    assert_eq!(sketch(&tokens, "9", "N: 9"), ["-9", "+[N:] 9"]);
    assert_eq!(sketch(&tokens, "1 2 3", "1 2"), ["=1 2", "-1 2 [3]"]);
    assert_eq!(sketch(&tokens, "1", format!("1{:\n<50}2", "")).last().unwrap(), "+[2]");
}

#[test]
fn the_edge_of_an_excerpt_is_not_a_difference() {
    let answer = numbers(9000, "\n");
    for rules in [mode(Mode::Lines), mode(Mode::Tokens)] {
        let mismatch = compare(&rules, &answer, answer.replace("\n5000\n", "\n")).unwrap();
        let all = rows(&mismatch, &rules, usize::MAX);
        assert_eq!(
            all.iter().filter(|row| matches!(row.kind, RowKind::Answer | RowKind::Output)).count(),
            1
        );
        assert_eq!(
            sketch(&rules, &answer, answer.replace("\n5000\n", "\n")),
            ["4998 equal lines left out", "=4999", "-[5000]", "=5001", "the rest is left out"]
        );
    }
}

#[test]
fn a_long_line_is_cropped_around_the_difference() {
    let (rules, answer) = (mode(Mode::Lines), numbers(9000, " "));
    let mismatch = compare(&rules, &answer, answer.replace(" 5000 ", " ")).unwrap();
    let expected = "      - answer  + output
1   - …97 4998 4999 5000 5001 5002…
                    ^^^^^
  1 + …97 4998 4999 5001 5002 5003…
    … the rest is left out
";
    assert_eq!(render(&rows(&mismatch, &rules, 3), 35, false), expected);
}

#[test]
fn a_long_word_is_marked_by_character() {
    let wall = "뱀".repeat(10);
    let shown = sketch(&mode(Mode::Lines), format!("{wall}가{wall}"), format!("{wall}각{wall}"));
    assert_eq!(shown, [format!("-{wall}[가]{wall}"), format!("+{wall}[각]{wall}")]);
}

#[test]
fn a_number_too_long_to_keep_is_marked_where_it_differs() {
    let number = |digit| format!("n: 1{:0<40}{digit}{:0<400}", "", "");
    for rules in [mode(Mode::Lines), Rules::kattis(&["float_tolerance 0.1".into()]).unwrap()] {
        let shown = sketch(&rules, number(1), number(2));
        assert!(shown[0].contains("0[1]0") && shown[1].contains("0[2]0"), "{shown:?}");
    }
}

#[test]
fn colour_replaces_the_carets() {
    let rules = mode(Mode::Lines);
    let rows = rows(&compare(&rules, "뱀 1", "뱀 2").unwrap(), &rules, 3);
    assert!(render(&rows, 80, false).ends_with("  1 + 뱀 2\n         ^\n"));
    let coloured = render(&rows, 80, true);
    assert!(coloured.contains("\x1b[7m\x1b[31m2\x1b[0m") && !coloured.contains('^'));
}

#[test]
fn a_mark_cannot_split_a_log_command_past_the_escaping() {
    let (rules, wall) = (mode(Mode::Lines), "#".repeat(30));
    let mismatch = compare(&rules, format!("{wall}(error]"), format!("{wall}[error]")).unwrap();
    assert!(render(&rows(&mismatch, &rules, 3), 80, false).contains(r"##\x5Berror]"));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_mismatch_shows_a_mark_in_inert_lines_that_fit(
        (answer, output) in texts(),
        rules in any_rules(),
        repeats in prop::sample::select(&[1, 1, 30][..]),
        one_line in any::<bool>(),
        context in 0..4usize,
        width in 45..100usize,
    ) {
        let [answer, output] = [answer, output].map(|text| {
            if one_line { text.replace('\n', " ") } else { text }.repeat(repeats)
        });
        if let Some(mismatch) = compare(&rules, answer, output) {
            let rows = rows(&mismatch, &rules, context);
            assert!(rows.iter().flat_map(|row| &row.spans).any(|span| span.changed));
            for line in render(&rows, width, false).lines() {
                assert_eq!(escape::terminal(line.as_bytes()), line);
                assert!(escape::width(line) <= width, "{line}");
            }
        }
    }
}
