use std::io::Read;
use std::process::{Command, Stdio};

use casegrader::snake::{Mistake, validate};

use super::*;
use crate::support::{GRADER, has};

const BITE: &str = "2\n3\n1 2\n2 2\n2 1\n3\n1 D\n2 D\n3 D\n";
const LAST_BOARD: &str = "1 # X o #\n2 # ^ o #\n";

#[test]
fn every_mistake_fails_the_suite_twice_and_is_named() {
    let project = Project::new();
    mistaken(project.snake(), 0).run(&["run", "mistaken"]).exits(0).never_says("diagnosis");
    for (number, mistake) in (1..).zip(Mistake::ALL) {
        let run = mistaken(&project, number).run(&["run", "mistaken"]);
        run.exits(1).says(&format!("diagnosis answers match {mistake}\n")).says("  why: ");
        assert!(run.column("verdict").into_iter().filter(|it| *it == "WA").count() >= 2, "{run}");
    }
}

#[test]
fn nothing_else_is_diagnosed() {
    let project = Project::new();
    mistaken(project.snake(), 1);
    let others = [
        "echo 7",
        "head -n 1",
        "echo answer: $(./mistaken)",
        "n=$(./mistaken); echo $((n + 1))",
        "n=$(./mistaken); echo $((n == 10000 ? 9999 : n))",
        "n=$(./mistaken); echo $n; [ $n != 10000 ]",
    ];
    for other in others {
        project.run(&["run", "--", "sh", "-c", other]).exits(1).never_says("diagnosis");
    }
    project.run(&["run", "mistaken", "--only", "rules/*"]).exits(1).never_says("diagnosis");
}

#[test]
fn every_mistake_is_found_and_shrunk_to_a_small_valid_game() {
    let project = Project::new();
    for number in 1..=Mistake::ALL.len() {
        let run = mistaken(&project, number).run(&["stress", "mistaken", "--for", "5m"]);
        let input = counterexample(run.exits(1).verdicts("WA").says("  why: "));
        assert_eq!(validate(input.as_bytes()), Ok(()));
        let side: u32 = input.lines().next().unwrap().parse().unwrap();
        assert!(side <= 5 && input.lines().count() <= 14, "{run}");
        assert!(run.json()["replays"]["0"].is_object());
    }
}

#[test]
fn a_seed_gives_one_counterexample_at_any_number_of_jobs() {
    let project = Project::new();
    mistaken(&project, 0);
    // Only a large game shows this fault, so there is much to shrink.
    let program = ["--", "sh", "-c", "n=$(./mistaken); echo $((n > 40 ? 0 : n))"];
    let found = ["-j1", "-j2", "-j9"].map(|jobs| {
        let flags = ["stress", jobs, "--seed", "3", "--for", "5m", "--shrink-for", "5m"];
        let run = project.run(&[&flags[..], &program].concat());
        let tried = run.stdout.split("\ntried").nth(1).unwrap().split(" in ").next().unwrap();
        (counterexample(run.exits(1)).to_owned(), tried.to_owned())
    });
    assert!(found[0] == found[1] && found[0] == found[2], "{found:?}");
}

#[test]
fn a_failure_shows_the_moment_that_matters() {
    let project = Project::new();
    project.file("grader.toml", "problem = 'snake'").case("bite", BITE, "4\n");
    let run = project.run(&["run", "--", "echo", "5"]);
    run.says("│ 1 # X o #\n").says("second 4: the snake runs into its tail at row 1, column 1");
    let run = project.run(&["run", "--", "echo", "2"]);
    run.says("│ 2 # @ < #\n").says("After second 2 the snake is still alive");
    project.run(&["stress", "--", "false"]).verdicts("RE").says("why: The game ends in second ");

    project.case("bite", "100\n0\n1\n99 D\n", "199\n");
    let run = project.run(&["run", "--", "echo", "200"]);
    let board: Vec<_> = run.stdout.lines().skip_while(|line| *line != "  game").collect();
    let board = &board[..board.iter().position(|line| line.contains("why:")).unwrap()];
    assert!(board.len() <= 14 && board.iter().all(|line| line.chars().count() <= 80), "{run}");
    assert!(board.iter().any(|line| line.ends_with("# X #")), "{run}");
}

#[test]
fn the_simulator_answers_a_file_or_stdin_however_it_was_saved() {
    let project = Project::new();
    project.file("a.in", format!("\u{feff}{}", BITE.replace('\n', "\r\n")));
    assert_eq!(project.grader(&["snake", "a.in"]).exits(0).stdout, "4\n");
    let stdin = fs::File::open(project.path("a.in")).unwrap();
    assert_eq!(project.command(&["snake"]).stdin(stdin).output().unwrap().stdout, b"4\n");
    project
        .file("b.in", "5\n0\n1\n3 R\n")
        .grader(&["snake", "b.in", "--replay"])
        .exits(2)
        .says("b.in:4");
}

#[test]
fn a_piped_replay_is_plain_frames() {
    let project = Project::new();
    let run = project.file("a.in", BITE).grader(&["snake", "a.in", "--replay"]);
    run.exits(0).never_says("\x1b").says("1 # > @ #\n2 # @ @ #\n").says(LAST_BOARD);
    assert_eq!(run.stdout.matches("\nSecond ").count(), 4);
    assert!(run.stdout.ends_with("before the tail has moved.\n4\n"));

    let run = project.file("b.in", "9000\n0\n1\n8000 D\n").grader(&["snake", "b.in", "--replay"]);
    assert_eq!(run.says("Second 8000: ").stdout.matches("\nSecond ").count(), 2);
}

#[test]
fn a_replay_ends_quietly_when_its_reader_goes() {
    let project = Project::new();
    let args = ["snake", "--replay", "cases/limits/longest-game-of-the-longest-snake.in"];
    let mut command = project.snake().command(&args);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Run::from(child.wait_with_output().unwrap()).exits(141).stderr, "");
}

#[test]
fn on_a_terminal_each_frame_replaces_the_last_and_fits() {
    if !has("script") {
        return;
    }
    let project = Project::new();
    project.file("a.in", BITE);
    let on_terminal = |name: &str| {
        let line = format!("stty cols 30 rows 20; '{GRADER}' snake --replay a.in");
        let mut script = Command::new("script");
        script.args(["-qec", &line, "/dev/null"]).env("TERM", name).env("NO_COLOR", "1");
        let run = Run::from(script.current_dir(project.path("")).output().unwrap());
        run.exits(0).stdout.replace('\r', "")
    };
    let shown = on_terminal("xterm").replace("\x1b[K", "").replace("\x1b[J", "");
    let frames: Vec<_> = shown.split("\x1b[6F").collect();
    assert_eq!(frames.len(), 5, "{shown}");
    assert!(frames[1..4].iter().all(|frame| frame.lines().count() == 6), "{shown}");
    assert!(frames.concat().lines().all(|line| line.chars().count() < 30), "{shown}");
    assert!(frames[4].contains(LAST_BOARD) && shown.ends_with("moved.\n4\n"), "{shown}");
    assert!(!on_terminal("dumb").contains('\x1b'));
}
