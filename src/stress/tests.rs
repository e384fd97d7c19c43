//! Shrinking with no declared format: by guessed ones, and then by lines.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::lines::LooseText;
use crate::format::guess;

type Rows = Vec<Vec<i64>>;

/// Shrinks while `keeps` holds, which stands for both the validator and the failure.
fn shrunk(input: &str, keeps: impl Fn(&str) -> bool) -> String {
    assert!(keeps(input));
    let keeps = |smaller: &Vec<u8>| keeps(str::from_utf8(smaller).unwrap());
    let mut best = input.as_bytes().to_vec();
    for format in guess(&[best.clone()]) {
        let step = |input: &[u8]| format.parsed(input)?.smaller(0).flatten().find(keeps);
        while let Some(smaller) = step(&best) {
            best = smaller;
        }
    }
    let step = |input: &[u8]| LooseText::new(input).smaller(0).find(keeps);
    while let Some(smaller) = step(&best) {
        best = smaller;
    }
    String::from_utf8(best).unwrap()
}

/// As [`shrunk`], for lines of numbers with single spaces between them.
fn shrunk_rows(input: &str, keeps: impl Fn(&[Vec<i64>]) -> bool) -> String {
    let row = |line: &str| line.split(' ').map(|word| word.parse().ok()).collect::<Option<_>>();
    shrunk(input, |text| {
        let rows: Option<Rows> = text.lines().map(row).collect();
        text.ends_with('\n') && rows.is_some_and(|rows| keeps(&rows))
    })
}

fn is_array(rows: &[Vec<i64>]) -> bool {
    matches!(rows, [count, items] if count[..] == [items.len() as i64])
}

#[test]
fn an_array_loses_items_and_its_numbers_fall_to_the_threshold() {
    let fails = |rows: &[Vec<i64>]| is_array(rows) && rows[1].iter().any(|&item| item > 1234);
    assert_eq!(shrunk_rows("7\n5 -3 88 99999 4 12 0\n", fails), "1\n1235\n");
}

#[test]
fn equal_numbers_fall_together() {
    let repeats = |items: &[i64]| (1..items.len()).any(|at| items[..at].contains(&items[at]));
    let fails = |rows: &[Vec<i64>]| is_array(rows) && repeats(&rows[1]);
    assert_eq!(shrunk_rows("5\n17 940 3 940 61\n", fails), "2\n0 0\n");
}

#[test]
fn arrays_of_one_length_lose_the_same_items() {
    let fails = |rows: &[Vec<i64>]| {
        matches!(rows, [count, a, b] if count[..] == [a.len() as i64] && a.len() == b.len()
            && a.iter().zip(b).any(|pair| pair == (&30, &70)))
    };
    assert_eq!(shrunk_rows("4\n10 20 30 40\n50 60 70 80\n", fails), "1\n30\n70\n");
}

#[test]
fn a_permutation_is_renumbered() {
    let fails = |rows: &[Vec<i64>]| {
        is_array(rows)
            && (1..=rows[0][0]).all(|label| rows[1].contains(&label))
            && rows[1].windows(3).any(|run| run[0] > run[1] && run[1] > run[2])
    };
    assert_eq!(shrunk_rows("8\n2 8 6 3 5 1 7 4\n", fails), "3\n3 2 1\n");
}

#[test]
fn a_tree_loses_its_leaves() {
    let fails = |rows: &[Vec<i64>]| {
        let (&[size], edges) = (&rows[0][..], &rows[1..]) else { return false };
        let degree = |node| edges.iter().filter(|edge| edge.contains(&node)).count();
        let mut joined = vec![1];
        let grows = |edge: &Vec<i64>| {
            let &[old, new] = &edge[..] else { return false };
            let is_new = joined.contains(&old) && !joined.contains(&new);
            joined.push(new);
            is_new && (1..=size).contains(&new)
        };
        edges.len() as i64 == size - 1
            && edges.iter().all(grows)
            && (1..=size).any(|n| degree(n) > 2)
    };
    let tree = shrunk_rows("8\n1 5\n5 2\n5 8\n2 3\n8 7\n1 4\n7 6\n", fails);
    assert_eq!(tree.lines().next(), Some("4"), "{tree}");
}

#[test]
fn one_of_many_tests_is_kept() {
    let fails = |rows: &[Vec<i64>]| {
        let (mut rest, mut tests) = (&rows[1..], 0);
        while let [header, after @ ..] = rest {
            let &[count @ 1..=99] = &header[..] else { return false };
            match after.split_at_checked(count as usize) {
                Some((items, after)) if items.iter().all(|item| item.len() == 2) => rest = after,
                _ => return false,
            }
            tests += 1;
        }
        rows[0] == [tests] && rows.contains(&vec![6, 6])
    };
    assert_eq!(shrunk_rows("3\n2\n1 2\n3 4\n3\n5 5\n6 6\n7 7\n1\n8 9\n", fails), "1\n1\n6 6\n");
}

#[test]
fn a_grid_loses_rows_and_columns() {
    let fails = |text: &str| {
        let rows: Vec<_> = text.lines().skip(1).collect();
        let width = rows.first().map_or(0, |row| row.chars().count());
        text.starts_with(&format!("{} {width}\n", rows.len()))
            && rows.iter().all(|row| row.chars().count() == width)
            && text.contains("o#")
    };
    assert_eq!(shrunk("3 4\n....\n.o#.\n#...\n", fails), "1 2\no#\n");
}

#[test]
fn a_list_of_words_in_any_script_loses_items() {
    let fails = |text: &str| {
        text.starts_with(&format!("{}\n", text.lines().count().max(1) - 1)) && text.contains('é')
    };
    assert_eq!(shrunk("4\nжук\ncafé\nüber\n뱀\n", fails), "1\né\n");
}

#[test]
fn text_with_no_counts_loses_lines_words_and_letters() {
    assert_eq!(shrunk("one two\nthree quíz five\nsix\n", |text| text.contains('z')), "z\n");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_edit_makes_the_text_smaller(
        input in prop::collection::vec(prop::sample::select(&b"0112233-   \n\n\n\ra\xff"[..]), 0..40),
    ) {
        for edited in LooseText::new(&input).smaller(0) {
            prop_assert!((edited.len(), &edited) < (input.len(), &input), "{edited:?}");
        }
    }
}
