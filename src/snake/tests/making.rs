//! Generating, shrinking and filling gaps.

use std::collections::HashSet;

use super::*;

fn assert_valid(game: &Game) {
    assert_eq!(validate(game.to_string().as_bytes()), Ok(()), "{game}");
}

/// The smallest failing game found, and the number of games tried.
fn shrink(game: Game, fails: impl Fn(&Game) -> bool) -> (Game, usize) {
    let mut tried = HashSet::new();
    let mut fails = |input: &Vec<u8>| {
        assert_eq!(validate(input), Ok(()));
        tried.insert(input.clone()) && fails(&Game::parse(input).unwrap())
    };
    let mut best = game.to_string().into_bytes();
    let small = small_games().into_iter().filter(|input| input.len() < best.len()).find(&mut fails);
    best = small.unwrap_or(best);
    let mut resume = 0;
    loop {
        let parsed = FORMAT.parsed(&best).unwrap();
        let next = (parsed.smaller(resume).enumerate())
            .find_map(|(index, smaller)| Some((index, smaller.filter(&mut fails)?)));
        match next {
            Some((index, smaller)) => (resume, best) = (resume + index, smaller),
            None if resume > 0 => resume = 0,
            None => return (Game::parse(&best).unwrap(), tried.len()),
        }
    }
}

fn failing_games(fails: impl Fn(&Game) -> bool) -> impl Iterator<Item = Game> {
    (0..5000).map(|seed| generate(seed, FULL_SIZE)).filter(move |game| fails(game))
}

#[test]
fn generated_games_are_valid_and_within_their_size() {
    for size in [0, 2, 3, 4, 7, 10, 50, 99, FULL_SIZE, u32::MAX] {
        for game in (0..200).map(|seed| generate(seed, size)) {
            assert_valid(&game);
            assert!(game.side as u32 <= size.max(2));
            assert!(game.apples.len().max(game.turns.len()) / 2 <= size.max(2) as usize);
        }
    }
}

#[test]
fn a_seed_always_names_the_same_game() {
    let games: String = (0..300).map(|seed| generate(seed, FULL_SIZE).to_string()).collect();
    assert_eq!(blake3::hash(games.as_bytes()).to_hex()[..16], *"49ddcf8bec55c75c");
}

#[test]
fn rare_situations_are_common_in_generated_games() {
    let games: Vec<_> = (0..400).map(|seed| generate(seed, FULL_SIZE)).collect();
    for mistake in [Mistake::TailMovesFirst, Mistake::AppleStays, Mistake::RowAndColumnSwapped] {
        let caught = games.iter().filter(|game| game.answer_with(mistake) != game.answer());
        assert!(caught.count() >= games.len() / 20, "{mistake}");
    }
}

#[test]
fn a_search_finds_every_mistake_within_a_hundred_small_games() {
    let games: Vec<_> = (0..100).map(|seed| generate(seed, size_for_attempt(seed))).collect();
    for &mistake in Mistake::ALL {
        assert!(games.iter().any(|game| game.answer_with(mistake) != game.answer()), "{mistake}");
    }
}

#[test]
fn every_mistake_shrinks_to_a_tiny_game_in_few_tries() {
    for &mistake in Mistake::ALL {
        let fails = |game: &Game| game.answer_with(mistake) != game.answer();
        let starts: Vec<_> = failing_games(fails).take(3).collect();
        assert_eq!(starts.len(), 3, "{mistake}");
        for start in starts {
            let (game, tries) = shrink(start, fails);
            let lines = game.to_string().lines().count();
            assert!(game.side <= 5 && lines <= 14 && tries <= 300, "{mistake}: {tries}\n{game}");
        }
    }
}

#[test]
fn a_bug_that_no_tiny_game_shows_shrinks_by_structure() {
    // A program whose body holds eight cells: ten are the fewest that can tell.
    let fails = |game: &Game| {
        let mut play = engine::Play::new(game, None);
        let answer = play.finish();
        play.snake.body.len() >= 10 && game.answer_with(Mistake::NoSelfCollision) != answer
    };
    for start in failing_games(fails).take(3) {
        let (game, tries) = shrink(start, fails);
        assert!(game.side <= 9 && game.apples.len() == 9, "{game}");
        assert!(game.turns.len() <= 12 && tries <= 4000, "{tries}\n{game}");
    }
    let start = game("100/2/7 7/100 100/3/99 D/198 D/10000 L");
    assert_eq!(shrink(start, |game| game.side == 100).0, game("100/0/1/1 D"));
}

#[test]
fn filling_closes_every_gap_with_games_named_for_what_they_do() {
    let samples = SAMPLES.iter().fold(Reached::default(), |sum, (text, _)| sum.with(&game(text)));
    for start in [Reached::default(), samples] {
        let mut covered = start;
        for (gap, game) in start.fill() {
            assert_valid(&game);
            assert!(covered.gaps().contains(&gap), "{}", gap.name);
            covered = covered | Reached::default().with(&game);
            assert!(!covered.gaps().contains(&gap), "{}", gap.name);
        }
        assert_eq!(covered.gaps(), []);
        assert_eq!(covered.fill(), []);
    }
}

#[test]
fn coverage_holds_what_a_game_does_and_no_more() {
    let lacking = Reached::default().with(&game("2/3/1 2/2 2/2 1/3/1 D/2 D/3 D")).gaps();
    let all = Reached::default().gaps();
    assert_eq!(all.iter().map(|gap| gap.name).collect::<HashSet<_>>().len(), all.len());
    let reached = all.iter().filter(|gap| gap.kind != GapKind::Mistake && !lacking.contains(gap));
    assert_eq!(
        reached.map(|gap| gap.name).collect::<Vec<_>>().join(" "),
        "bite-heading-up bite-of-the-tail bite-just-after-an-apple bite-of-the-start \
         turn-on-an-apple turns-back-to-back smallest-board earliest-turn \
         apple-in-the-first-row apple-in-the-first-column"
    );
}
