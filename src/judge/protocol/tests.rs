use super::*;

/// The ruling of a Python checker on a program that printed `output`.
fn ruling(protocol: Protocol, code: i32, said: [&str; 2], output: &str) -> Result<Ruling, String> {
    let feedback = |name: &str| name.ends_with("message.txt").then(|| format!("in {name}"));
    (of(protocol).parse)(&Reply {
        code,
        stdout: said[0],
        stderr: said[1],
        feedback: &feedback,
        program_printed: &|words| output.contains(words),
        language: "python",
        scale: Scale::Fraction,
    })
}

#[test]
fn testlib_s_words_count_only_with_their_exit_code_and_never_reward_an_echo() {
    let traceback = "Traceback (most recent call last):\n  File \"check.py\", line 1";
    for (code, stderr, output, expected) in [
        (0, "ok 1 number", "", "AC"),
        (0, "partially correct (40) is right", "partially correct (40)", "AC"),
        (1, "partially correct (100) is wrong", "partially correct (100)", "WA"),
        (1, "partially correct (1) is wrong", "partially correct (1)", "WA"),
        (1, "partially correct (1) barely", "", "0.01"),
        (0, "debug\npartially correct (0) nothing", "", "WA"),
        (0, "partially correct (0) nothing", "partially correct (0)", "WA"),
        (40, "debug\npartially correct (40) some", "", "0.4"),
        (90, "partially correct (40) some", "", "0.4"),
        (90, "partially correct (40) got\npartially correct (90)", "partially correct (90)", "0.4"),
        (41, "partially correct (40) some", "", "JE"),
        (7, "points 3 and 4 are read\npoints 0.5", "", "0.5"),
        (7, "points 0.25 got\npoints 1", "points 1", "0.25"),
        (7, "points 0 nothing", "", "WA"),
        (7, "no number", "", "JE"),
        (8, "debug\nunexpected eof", "", "WA"),
        (8, "", "", "JE"),
        (3, "FAIL the answer is wrong", "", "JE"),
        (1, traceback, "", "JE"),
        (1, traceback, traceback, "WA"),
    ] {
        let found = match ruling(Protocol::Testlib, code, ["", stderr], output) {
            Err(_) => "JE".into(),
            Ok(Ruling { accepted: false, .. }) => "WA".into(),
            Ok(Ruling { award: Some(Mark::Fraction(share)), .. }) => share.to_string(),
            Ok(_) => "AC".into(),
        };
        assert_eq!(found, expected, "exit {code} with {stderr:?}");
    }
}

#[test]
fn messages_for_judges_are_kept_apart() {
    for (protocol, code, said, expected) in [
        (Protocol::Kattis, 43, ["", "debug"], ["in teammessage.txt", "in judgemessage.txt"]),
        (Protocol::Cms, 0, ["0", "too long\nADMIN_MESSAGE: best is 7"], ["too long", "best is 7"]),
        (Protocol::Cms, 0, ["0", "translate:wrong\ndebug"], ["Output is not correct", "debug"]),
        (Protocol::Cms, 0, ["0", "ADMIN_MESSAGE: best is 7"], ["", "best is 7"]),
        (Protocol::Cms, 0, ["0\ntoo long", ""], ["too long", ""]),
    ] {
        let ruling = ruling(protocol, code, said, "").unwrap();
        assert_eq!([ruling.message, ruling.judge_message], expected);
    }
}
