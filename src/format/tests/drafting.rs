//! Formats drafted from inputs.

use super::{PATHS, QUERIES, SNAKE, format, small};
use crate::format::draft;

fn drafted(inputs: &[&str]) -> Option<String> {
    draft(&inputs.iter().map(|input| input.as_bytes().to_vec()).collect::<Vec<_>>())
}

#[test]
fn a_draft_has_the_outline_and_the_observed_ranges() {
    let cases: [(&[&str], &str); 9] = [
        (&["2\n10\n01\n", "1\n1\n"], "n:1..2\nn lines: s:[01]{n}\n"),
        (
            &["5 1\n7 7\n8 8\n", "9 2\n7 7\n8 8\n6 6\n"],
            "n:5..9  m:1..2\nm+1 lines: a:6..8  b:6..8\n",
        ),
        (&["7 7\n8 8\n", "9 9\n8 8\n7 7\n"], "repeat 2..3 until eof {\n  a:7..9  b:7..9\n}\n"),
        (&["3\n5 -1 7\n", "1\r\n20000 \r\n"], "n:1..3\na[n]:-1..2e4\n"),
        (&["3\n1 2\n3 2\n", "4\n1 4\n2 1\n3 1\n"], "n:3..4\nn-1 lines: a:1..n  b:1..n\n"),
        (&["2 3\n.#.\n###\n", "3 1\n.\n#\n.\n"], "n:2..3  m:1..3\nn lines: s:[#.]{m}\n"),
        (&["1 2\n3 4\n0 0\n", "5 6\n0 0\n"], "repeat 1..2 until \"0 0\" {\n  a:1..5  b:2..6\n}\n"),
        (&["0.5 abc\n", "2.25 a\n"], "n:real(0..3, 2)  s:[abc]{1,3}\n"),
        (&["to be\n", "or not to be\n"], "s:[ benort]{5,12}\n"),
    ];
    for (inputs, expected) in cases {
        assert_eq!(drafted(inputs).as_deref(), Some(expected));
    }
}

#[test]
fn a_draft_finds_blocks_and_alternatives() {
    let outline = |text: &str| -> Vec<_> {
        let has = |line: &str| ["repeat", "lines:", "]:", " | "].map(|mark| line.contains(mark));
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with(['#', 'r']) || line.contains("repeat"));
        lines.map(|line| (has(line), line.matches(':').count())).collect()
    };
    let snake = SNAKE.replace("repeat k {\n", "k lines:").replace("\n}", "");
    let queries = QUERIES.replace("r:l..n", "");
    for text in [&snake, PATHS, &queries] {
        let inputs: Vec<_> = (10..40).map(|seed| small(&format(text), seed)).collect();
        let drafted = draft(&inputs).unwrap();
        assert_eq!(outline(&drafted), outline(text), "{drafted}");
    }
}

#[test]
fn large_inputs_whose_counts_are_all_equal_still_get_a_draft() {
    let pairs = "1 2\n".repeat(60_000);
    let large = format!("60000 60000\n{pairs}60000\n{pairs}");
    let inputs = ["3 4\n1 2\n2 3\n1 2\n3 3\n2\n2 2\n1 4\n", &large, &large, &large, &large];
    assert_eq!(drafted(&inputs).unwrap().matches(" lines: ").count(), 2);
}

#[test]
fn there_is_no_draft_of_what_the_notation_cannot_say() {
    assert_eq!(drafted(&[]), None);
    assert_eq!(drafted(&["é\n", "ü\n"]), None);
    assert_eq!(drafted(&["\u{1}\u{2}\n", "\u{3}\n"]), None);
}
