//! Replays, frames and explanations.

use super::*;

const ROOMY: Viewport = Viewport { width: 80, height: 24, colour: false };

#[test]
fn a_replay_is_compact_data() {
    assert_eq!(
        serde_json::to_string(&GameReplay::of(&game(SAMPLES[0].0))).unwrap(),
        concat!(
            r#"{"side":6,"apples":[[3,4,5],[2,5,0],[5,3,0]],"path":[[1,1,0],[1,4,3],[7,4,9]],"#,
            r#""ending":"The game ends in second 9: the snake runs into the bottom wall from "#,
            r#"row 6, column 4."}"#
        )
    );
}

#[test]
fn a_replay_alone_gives_the_body_at_every_second() {
    for game in (0..100).map(|seed| generate(seed, 8)) {
        let replay = GameReplay::of(&game);
        let mut heads = vec![(1, 1)];
        for &(row, column, second) in &replay.path[1..] {
            while heads.len() <= second as usize {
                let (r, c) = heads[heads.len() - 1];
                heads.push((r + (row - r).signum(), c + (column - c).signum()));
            }
        }
        assert_eq!(heads.len() as u64, game.answer() + 1);
        let mut play = engine::Play::new(&game, None);
        while !play.step().is_fatal() {
            let now = play.snake.second;
            let eaten = replay.apples.iter().filter(|apple| (1..=now).contains(&apple.2)).count();
            let body: Vec<_> = play.snake.body.iter().map(|cell| (cell.row, cell.column)).collect();
            assert_eq!(body, heads[now as usize - eaten..=now as usize]);
        }
    }
}

#[test]
fn an_answer_that_is_too_late_is_shown_the_crash() {
    let game = game("3/4/1 2/2 2/2 1/3 3/3/1 D/2 D/3 D");
    for answer in [Some(5), None] {
        let Explanation { second, board, sentence } = explain(&game, answer, ROOMY);
        let drawn = [
            "    1 2 3",
            "  # # # # #",
            "1 # X o . #",
            "2 # ^ o . #",
            "3 # . . @ #",
            "  # # # # #",
        ];
        assert_eq!((second, board), (4, drawn.map(String::from).to_vec()));
        assert_eq!(
            sentence,
            "The game ends in second 4: the snake runs into its tail at row 1, column 1, before \
             the tail has moved."
        );
    }
}

#[test]
fn an_answer_that_is_too_early_is_shown_the_living_snake() {
    let explanation = explain(&game(SAMPLES[1].0), Some(5), ROOMY);
    assert_eq!(explanation.board[2], " 1 # . t o o o > . . D . #");
    assert_eq!(
        explanation.sentence,
        "After second 5 the snake is still alive, at row 1, column 6. The game ends in second 21: \
         the snake runs into the left wall from row 1, column 1."
    );
}

#[test]
fn eventful_frames_tell_the_story() {
    let game = game(SAMPLES[0].0);
    let mut frames = Frames::new(&game);
    let mut captions = vec![frames.caption()];
    while frames.advance() {
        captions.extend(frames.is_eventful().then(|| frames.caption()));
    }
    assert_eq!(
        captions,
        [
            "Second 0: row 1, column 1, length 1, heading right.",
            "Second 3: row 1, column 4, length 1, turns to head down.",
            "Second 5: row 3, column 4, length 2, eats an apple, heading down.",
            "The game ends in second 9: the snake runs into the bottom wall from row 6, column 4.",
        ]
    );
}

#[test]
fn a_cropped_frame_fits_and_keeps_the_head_and_the_crash_in_sight() {
    let widest = game("10000/0/1/9999 D");
    for game in (0..40).map(|seed| generate(seed, FULL_SIZE)).chain([widest]) {
        for (width, height) in [(12, 4), (31, 9), (80, 24)] {
            let view = Viewport { width, height, colour: false };
            let board = explain(&game, None, view).board;
            assert!(board.len() <= height && board.iter().all(|line| line.len() <= width));
            assert_eq!(board.concat().matches('X').count(), 1);
            assert_eq!(board.concat().matches(['>', 'v', '<', '^']).count(), 1);

            let coloured = explain(&game, None, Viewport { colour: true, ..view }).board.join("\n");
            assert!(coloured.contains('\x1b'));
            assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), board.join("\n"));
        }
    }
}
