//! The shipped cases, and diagnosis from them.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::*;
use crate::problem::{Clues, DEFAULT_SIMULATOR};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn inputs() -> impl Iterator<Item = std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(Path::new(ROOT).join("cases"));
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "in"))
}

fn load(path: &Path) -> Game {
    Game::parse(&fs::read(path).unwrap()).unwrap()
}

fn suite() -> Vec<Game> {
    inputs().map(|path| load(&path)).collect()
}

fn clues(games: &[Game], answer: impl Fn(&Game) -> Option<u64>) -> Option<Clues> {
    games.iter().try_fold(Clues::default(), |clues, game| {
        let output = answer(game).map_or("none".into(), |answer| answer.to_string());
        DEFAULT_SIMULATOR.add_clue(clues, game.to_string().as_bytes(), output.as_bytes())
    })
}

fn diagnose(games: &[Game], answer: impl Fn(&Game) -> Option<u64>) -> Option<String> {
    clues(games, answer)?.diagnosis(DEFAULT_SIMULATOR)
}

#[test]
fn the_cases_are_few_distinct_valid_and_rightly_answered() {
    for path in inputs() {
        let (input, game) = (fs::read_to_string(&path).unwrap(), load(&path));
        assert_eq!(validate(input.as_bytes()), Ok(()), "{path:?}");
        assert_eq!(input, game.to_string(), "{path:?}");
        let answer = fs::read_to_string(path.with_extension("out")).unwrap();
        assert_eq!(answer, format!("{}\n", game.answer()), "{path:?}");
    }
    let games = suite();
    assert!(games.len() <= 60);
    assert_eq!(games.iter().collect::<HashSet<_>>().len(), games.len());
}

#[test]
fn the_cases_reach_every_situation_and_bound() {
    assert_eq!(suite().iter().fold(Reached::default(), Reached::with).gaps(), []);
}

#[test]
fn a_case_named_for_a_goal_reaches_it() {
    for path in inputs() {
        let gaps = Reached::default().with(&load(&path)).gaps();
        assert!(gaps.iter().all(|gap| path.file_stem().unwrap() != gap.name), "{path:?}");
    }
}

#[test]
fn every_mistake_is_caught_twice_and_told_from_every_other() {
    let games = suite();
    for &mistake in Mistake::ALL {
        let caught = games.iter().filter(|game| game.answer_with(mistake) != game.answer());
        assert!(caught.take(2).count() == 2, "{mistake}");
        assert_eq!(
            diagnose(&games, |game| Some(game.answer_with(mistake))),
            Some(mistake.to_string())
        );
    }
}

#[test]
fn nothing_is_diagnosed_from_less_than_a_full_and_single_match() {
    let games = suite();
    let faulty = |game: &Game| game.answer_with(Mistake::TailMovesFirst);
    assert_eq!(diagnose(&[], |_| None), None);
    assert_eq!(diagnose(&games, |game| Some(game.answer())), None);
    assert_eq!(diagnose(&games, |game| Some(faulty(game) + u64::from(*game == games[9]))), None);
    assert_eq!(diagnose(&games, |game| (*game != games[9]).then(|| faulty(game))), None);
    // Several mistakes give this wrong answer.
    assert_eq!(diagnose(&[game(SAMPLES[2].0)], |game| Some(faulty(game))), None);
}

#[test]
fn evidence_merges_across_cases() {
    let of_one = |game| clues(&[game], |game| Some(game.answer_with(Mistake::AppleStays))).unwrap();
    let merged = suite().into_iter().map(of_one).fold(Clues::default(), Clues::and);
    assert_eq!(merged.diagnosis(DEFAULT_SIMULATOR), Some(Mistake::AppleStays.to_string()));
}

#[test]
fn the_c_solution_makes_the_same_mistakes_as_the_engine() {
    if which::which("cc").is_err() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "cc is needed under CI");
        return eprintln!("skipped: cc is not installed");
    }
    let folder = tempfile::tempdir().unwrap();
    let source = Path::new(ROOT).join("tests/fixtures/snake/mistakes.c");
    let cases: Vec<_> = inputs().map(|path| (load(&path), path)).collect();
    let mistakes = [None].into_iter().chain(Mistake::ALL.iter().copied().map(Some));
    for (number, mistake) in mistakes.enumerate() {
        let program = folder.path().join(number.to_string());
        let mut cc = Command::new("cc");
        cc.arg(format!("-DMISTAKE={number}")).arg(&source).arg("-o").arg(&program);
        assert!(cc.status().unwrap().success());
        for (game, path) in &cases {
            let stdin = Stdio::from(fs::File::open(path).unwrap());
            let output = Command::new(&program).stdin(stdin).output().unwrap().stdout;
            let answer = mistake.map_or_else(|| game.answer(), |mistake| game.answer_with(mistake));
            assert_eq!(read_answer(&output), Some(answer), "{mistake:?} on {path:?}");
        }
    }
}
