//! The validator in Python against the reader, on valid inputs and on spoiled ones.

use std::io::Write;
use std::process::{Command, Stdio};

use super::{FORMATS, Format, SNAKE, format, shown, small};
use crate::base::random::Rng;

/// Reads `[source, inputs]` pairs, and prints a 1 for each valid input and a 0 for each other.
const DRIVER: &str = "import json, sys
for source, inputs in json.load(sys.stdin):
    names = {'__name__': 'validator'}
    exec(source, names)
    for text in inputs:
        print(int(names['objection'](text.encode(), names['GROUPS']['g']) is None), end='')";

/// The exit code and the output, or `None` if there is no Python.
pub fn python(args: &[&str], stdin: &[u8]) -> Option<(i32, String)> {
    let mut command = Command::new("python3");
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let Ok(mut child) = command.spawn() else {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "python3 is missing");
        eprintln!("skipped: python3 is missing");
        return None;
    };
    child.stdin.take()?.write_all(stdin).unwrap();
    let output = child.wait_with_output().unwrap();
    eprint!("{}", shown(&output.stderr));
    Some((output.status.code()?, shown(&output.stdout).into()))
}

/// One word changed a little or replaced by another, or one byte added or lost.
fn spoiled(input: &[u8], rng: &mut Rng) -> String {
    let mut words: Vec<String> =
        shown(input).split_inclusive([' ', '\n']).map(Into::into).collect();
    words.push(String::new());
    let (index, other) = (rng.index(words.len()), words[rng.index(words.len())].clone());
    let word = &mut words[index];
    let (core, end) = word.split_at(word.trim_end().len());
    match (rng.between(1, 8), core.parse::<i128>()) {
        (1..=3, Ok(number)) => *word = format!("{}{end}", number + rng.pick(&[-1, 1, -number, 90])),
        (1..=5, _) => *word = format!("{}{end}", other.trim_end()),
        (6, _) if !word.is_empty() => drop(word.remove(rng.index(word.len()))),
        _ => word.insert(rng.index(word.len() + 1), rng.pick(&b" \n\r\t0-+.1aS".map(char::from))),
    }
    words.concat()
}

#[test]
fn the_validator_in_python_agrees_with_the_reader() {
    let odd = [
        "n:0..4\na[n]:-5..5\nrequire min(a) < 0 and sum(a) / -2 != 1 and sum(a) % -3 != 2",
        "a:-3..3 b:-2..200\nrequire a ^ b < 9 or 6 / a == 2",
        "s:[ab]{16,17} \"q\\\"\\\\\" t:[\\]\\\\^-]{0,2}\nrequire s != \"aaaaaaaaaaaaaaaa\"",
    ];
    let (mut rng, mut jobs, mut expected) = (Rng::new(1), Vec::new(), Vec::new());
    for text in FORMATS.iter().chain(&odd) {
        let condition = if *text == SNAKE { "n <= 4 and x != 3" } else { "1 < 2" };
        let (whole, mut inputs) = (format(text), Vec::new());
        let narrowed: Format = whole.with(condition, "a test").unwrap();
        for seed in 0..30 {
            let input = small(&whole, seed);
            inputs.push(shown(&input).to_owned());
            inputs.extend((0..10).map(|_| spoiled(&input, &mut rng)));
        }
        let is_valid = |input: &String| narrowed.read(input.as_bytes()).is_ok();
        expected.extend(inputs.iter().map(|input| (text, input.clone(), is_valid(input))));
        jobs.push((whole.standalone_validator(&[("g", condition)]).unwrap(), inputs));
    }
    let Some((code, verdicts)) = python(&["-c", DRIVER], &serde_json::to_vec(&jobs).unwrap())
    else {
        return;
    };
    assert_eq!((code, verdicts.len()), (0, expected.len()));
    for ((text, input, is_valid), verdict) in expected.iter().zip(verdicts.chars()) {
        assert_eq!(verdict == '1', *is_valid, "{text}\n{input:?}");
    }
    let valid = verdicts.matches('1').count();
    assert!(valid > expected.len() / 8 && valid < expected.len() / 2, "{valid}");
}

#[test]
fn it_exits_as_kattis_expects_and_takes_groups() {
    let groups = [("sm\"åll", "n < 5"), ("odd", "n % 2 == 1")];
    let source = format("n:1..9").standalone_validator(&groups).unwrap();
    let runs: [(&[&str], &str, i32); 5] = [
        (&[], "8\n", 42),
        (&[], "10\n", 43),
        (&["--group", "sm\"åll"], "8\n", 43),
        (&["x=1", "--group", "other"], "8\n", 42),
        (&["--group", "sm\"åll", "--group", "odd"], "4\n", 43),
    ];
    for (args, input, expected) in runs {
        let Some((code, _)) = python(&[&["-c", &source], args].concat(), input.as_bytes()) else {
            return;
        };
        assert_eq!(code, expected, "{args:?} {input}");
    }
}
