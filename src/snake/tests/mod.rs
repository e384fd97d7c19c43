mod making;
mod showing;
mod suite;

use proptest::collection::{btree_map, btree_set};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SAMPLES: [(&str, u64); 3] = [
    ("6/3/3 4/2 5/5 3/3/3 D/15 L/17 D/", 9),
    ("10/4/1 2/1 3/1 4/1 5/4/8 D/10 D/11 D/13 L/", 21),
    ("10/5/1 5/1 3/1 2/1 6/1 7/4/8 D/10 D/11 D/13 L/", 13),
];

fn input(slashed: &str) -> Vec<u8> {
    slashed.replace('/', "\n").into_bytes()
}

fn game(slashed: &str) -> Game {
    Game::parse(&input(slashed)).unwrap()
}

/// The rules put another way: the body is the last cells of the whole path, one more than the
/// apples on that path.
fn naive_answer(game: &Game) -> u64 {
    let mut path = vec![(1, 1)];
    let (mut down, mut right) = (0, 1);
    loop {
        let second = path.len();
        let head = (path[second - 1].0 + down, path[second - 1].1 + right);
        let eaten = game.apples.iter().filter(|a| path.contains(&(a.row, a.column))).count();
        let outside = head.0.min(head.1) < 1 || head.0.max(head.1) > game.side;
        if outside || path[second - 1 - eaten..].contains(&head) {
            return second as u64;
        }
        path.push(head);
        match game.turns.iter().find(|turn| turn.second as usize == second).map(|turn| turn.hand) {
            Some(game::Hand::Left) => (down, right) = (-right, down),
            Some(game::Hand::Right) => (down, right) = (right, -down),
            None => {}
        }
    }
}

fn small_input() -> impl Strategy<Value = String> {
    (2..6).prop_flat_map(|side: i32| {
        let apples = btree_set(1..side * side, 0..(side * side) as usize);
        let turns = btree_map(1..24, prop::bool::weighted(0.85), 1..20);
        (apples, turns).prop_map(move |(apples, turns)| {
            let mut text = format!("{side}\n{}\n", apples.len());
            text.extend(apples.iter().map(|a| format!("{} {}\n", a / side + 1, a % side + 1)));
            text += &format!("{}\n", turns.len());
            text.extend(turns.iter().map(|(x, &d)| format!("{x} {}\n", if d { 'D' } else { 'L' })));
            text
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
fn  the_engine_agrees_with_the_naive_rules(text in small_input()) {
        let game = Game::parse(text.as_bytes()).unwrap();
        prop_assert_eq!(game.answer(), naive_answer(&game));
        prop_assert_eq!(validate(text.as_bytes()), Ok(()));
        prop_assert_eq!(game.to_string(), text);
    }

    #[test]
fn  the_validator_accepts_only_the_canonical_form(
        text in small_input(),
        place: prop::sample::Index,
        byte in prop::sample::select(b" \t\n0159LDl-\xff".as_slice()),
    ) {
        let mut bytes = text.into_bytes();
        bytes.insert(place.index(bytes.len() - 1), byte);
        let canonical = Game::parse(&bytes).is_ok_and(|game| game.to_string().as_bytes() == bytes);
        match validate(&bytes) {
            Ok(()) => prop_assert!(canonical),
            Err(fault) => prop_assert!(!canonical || fault.cause.contains("must be from")),
        }
    }
}

fn solve(input: &[u8]) -> Result<u64, crate::format::Violation> {
    Ok(Game::parse(input)?.answer())
}

#[test]
fn the_samples_give_their_answers() {
    for (sample, answer) in SAMPLES {
        assert_eq!(solve(&input(sample)), Ok(answer));
    }
}

#[test]
fn line_endings_matter_to_neither_reader() {
    for text in ["3\r/1\r/1 2\r/1\r/2 D\r/", "3/1/1 2/1/2 D", "3/1/1 2/1/2 D///"] {
        assert_eq!(solve(&input(text)), Ok(5));
        assert_eq!(validate(&input(text)), Ok(()));
    }
}

#[test]
fn the_simulator_answers_where_the_validator_objects() {
    for (text, answer, place, cause) in [
        ("3 /1/1 2/1/2 D/", 5, (1, 2), "the end of the line after n, but found a space"),
        ("3/1/1 2/1/2 D /", 5, (5, 4), "the end of the line after d, but found a space"),
        ("3/1/ 1 2/1/2 D/", 5, (3, 1), "but found a space"),
        ("/3/1/1 2/1/2 D/", 5, (1, 1), "an empty line"),
        ("3/1//1 2/1/2 D/", 5, (3, 1), "an empty line"),
        ("3/1/1  2/1/2 D/", 5, (3, 3), "but found a space"),
        ("3/1/1\t2/1/2 D/", 5, (3, 2), "but found a tab"),
        ("3/1/1/2/1/2 D/", 5, (3, 2), "but found the end of the line"),
        ("3 1 1 2 1 2 D", 5, (1, 2), "expected the end of the line"),
        ("3/1/1 2/1/2 d/", 5, (5, 3), "`d`, which is not in [LD]"),
        ("3/1/1 2/1/02 D/", 5, (5, 1), "leading zero"),
        ("10000/0/1/9999 D/", 19_999, (1, 1), "from 2 to 100,"),
        ("3/0/1/10000000 D/", 3, (4, 1), "from 1 to 10000,"),
        ("3/0/0/", 3, (3, 1), "from 1 to 100,"),
    ] {
        assert_eq!(solve(&input(text)), Ok(answer), "{text}");
        let fault = validate(&input(text)).unwrap_err();
        assert_eq!((fault.line, fault.column), place, "{text}");
        assert!(fault.cause.contains(cause), "{text}: {fault}");
    }
}

#[test]
fn both_readers_refuse_what_has_no_agreed_answer() {
    for (text, place, cause) in [
        ("", (1, 1), "the board's side N, but the input ends"),
        ("1/0/1/1 D/", (1, 1), "N must be from 2"),
        ("10001/0/1/1 D/", (1, 1), "N must be from 2"),
        ("3/100001/", (2, 1), "K must be from 0"),
        ("3/0/100001/", (3, 1), "L must be from"),
        ("3/0/1/99999999999999999999999 D/", (4, 1), "`99999999999999999999...`"),
        ("3/2/1 2/1 2/1/1 D/", (4, 1), "row 1, column 2 is repeated"),
        ("3/1/1 1/1/1 D/", (3, 1), "on the start cell"),
        ("3/1/1 4/1/1 D/", (3, 3), "column of apple 1 of 1 must be from 1 to 3"),
        ("3/1/-1 2/1/1 D/", (3, 1), "found `-1`"),
        ("3/0/1/0 D/", (4, 1), "must be from 1"),
        ("3/0/2/2 D/2 L/", (5, 1), "2 follows 2"),
        ("3/0/1/2 R/", (4, 3), "`L` or `D` for turn 1 of 1, but found `R`"),
        ("3/0/1/2\u{a0}D/", (4, 1), "`2<U+00A0>D`"),
        ("3/0/2/2 D/", (4, 4), "turn 2 of 2, but the input ends"),
        ("3/0/1/2 D/3 D/", (5, 1), "the end of the input, since L is 1"),
    ] {
        for fault in [solve(&input(text)).unwrap_err(), validate(&input(text)).unwrap_err()] {
            assert_eq!((fault.line, fault.column), place, "{text}");
            assert!(fault.cause.contains(cause), "{text}: {fault}");
        }
    }
}

#[test]
fn an_unmarked_start_cell_lets_the_snake_live_longer() {
    let game = game("2/3/1 2/2 2/2 1/3/1 D/2 D/3 D");
    assert_eq!((game.answer(), game.answer_with(Mistake::StartNotMarked)), (4, 5));
}

#[test]
fn the_engine_agrees_with_the_naive_rules_on_steered_games() {
    for game in (0..300).map(|seed| generate(seed, 12)) {
        assert_eq!(game.answer(), naive_answer(&game), "{game}");
    }
}

#[test]
fn large_boards_follow_the_same_rules() {
    for side in [126, 127, 10_000] {
        for seed in 0..60 {
            let game = Game { side, ..generate(seed, 6) };
            if side < 200 || game.answer() < 200 {
                assert_eq!(game.answer(), naive_answer(&game), "{game}");
            }
        }
        let corner = game(&format!("{side}/1/{side} {side}/1/{} D", side - 1));
        assert_eq!(corner.answer(), 2 * side as u64 - 1);
        assert_eq!(corner.answer_with(Mistake::BoardTooLarge), 2 * side as u64);
        assert_eq!(corner.answer_with(Mistake::ApplesFromZero), corner.answer());
    }
}

#[test]
fn an_answer_is_one_number_and_nothing_else() {
    assert_eq!(read_answer(b" 21\r\n"), Some(21));
    for output in ["", "N: 9", "9 9", "-1", "9.0", "99999999999999999999999"] {
        assert_eq!(read_answer(output.as_bytes()), None, "{output}");
    }
}
