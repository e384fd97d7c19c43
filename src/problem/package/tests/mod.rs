mod polygon;

use std::fs;
use std::time::Duration;

use crate::archive::tests::zip_of;
use crate::base::units::Bytes;
use crate::compare::Rules;
use crate::problem::fixture::{Folder, assert_has, marks, meets, names, score};
use crate::problem::scoring::Scale;
use crate::problem::{Derivation, Problem, Protocol, TimeLimit};
use crate::verdict::Verdict;

const MODERN: &str = "problem_format_version: 2025-09\n";

/// A Kattis package with these cases and other files.
fn kattis(manifest: &str, cases: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files).and("submissions/accepted/a.py");
    folder.write("problem.yaml", manifest);
    cases.split(' ').fold(folder, |folder, it| folder.and(&format!("data/{it}.in data/{it}.ans")))
}

fn modern(manifest: &str, cases: &str, files: &[(&str, &str)]) -> Folder {
    kattis(&format!("{MODERN}{manifest}"), cases, files)
}

fn verdict(problem: &Problem, words: &str) -> Option<Verdict> {
    problem.scheme.evaluate(&marks(words)).unwrap().verdict
}

fn rules(flags: &str) -> Rules {
    Rules::kattis(&[flags.to_owned()]).unwrap()
}

#[test]
fn a_legacy_package_needs_no_config() {
    let manifest =
        "\u{feff}name: x\r\nvalidator_flags: case_sensitive\r\nlimits:\r\n  memory: 512\r\n";
    let flags = "output_validator_flags: float_tolerance 1e-4\ninput_validator_flags: n=5 -q";
    let folder = kattis(
        manifest,
        "secret/2 secret/10 sample/1",
        &[
            ("data/secret/testdata.yaml", flags),
            ("data/sample/testdata.yaml", "# nothing\n"),
            ("data/sample/1.out", "for display only"),
        ],
    )
    .and(
        "data/invalid_input/1.in input_format_validators/v.py input_validators/v.viva include/c/x.h",
    );
    let problem = folder.load();
    assert_eq!(
        (problem.package.unwrap().name, problem.require_regular(true)),
        ("Kattis package (legacy)", Ok(()))
    );
    assert_eq!(names(&problem.cases), "sample/1 secret/10 secret/2");
    assert_eq!(names(problem.cases.iter().filter(|case| case.visible)), "sample/1");
    assert_eq!(problem.cases[0].settings.compare, rules("case_sensitive"));
    assert_eq!(problem.cases[1].settings.compare, rules("case_sensitive float_tolerance 1e-4"));
    assert_eq!(problem.cases[1].settings.validator_args["v.py"], ["n=5", "-q"]);
    assert_eq!(names(problem.checks.self_tests.iter().map(|test| &test.case)), "invalid_input/1");
    assert_eq!(
        problem.checks.unchecked,
        ["input_validators/v.viva: its language is not supported"]
    );
    assert_eq!(
        problem.submission("x.c").provided,
        [crate::program::Provided::ByLanguage(folder.path("include"))]
    );
    let derived = Derivation { multiplier: 5.0, resolution: Duration::from_secs(1) };
    assert_eq!(
        (problem.limits.time, problem.limits.memory),
        (TimeLimit::Derived(derived), Bytes::mib(512))
    );
    assert_eq!([score(&problem, "AC AC AC"), score(&problem, "AC AC WA")], ["100/100", "0/100"]);
    assert_eq!(problem.secrets(), [folder.path("").canonicalize().unwrap()]);

    let amended = folder.load_with(crate::problem::fixture::flags(|keys| {
        keys.compare.tolerance = Some(crate::problem::Bound(0.5))
    }));
    let expected = rules("case_sensitive float_tolerance 0.5");
    assert!(amended.unwrap().cases.iter().all(|case| case.settings.compare == expected));
}

#[test]
fn a_stated_time_limit_is_found_wherever_it_is_kept() {
    for (manifest, file) in [
        ("limits: {time_limit: 2.5}", ("notes", "")),
        ("", (".timelimit", "2.5\n")),
        ("", ("domjudge-problem.ini", "name = x\r\ntimelimit = '2.5'\r\n")),
    ] {
        let time = kattis(manifest, "secret/1", &[file]).load().limits.time;
        assert_eq!(time, TimeLimit::Fixed(Duration::from_millis(2500)));
    }
    let folder = kattis("", "secret/1", &[]);
    fs::remove_dir_all(folder.path("submissions")).unwrap();
    assert_has(&folder.load().require_regular(true).unwrap_err().to_string(), &["--time-limit"]);
}

#[test]
fn legacy_subtasks_score_and_decide_the_verdict() {
    let folder = kattis(
        "type: scoring",
        "sample/1 secret/g1/1 secret/g1/2 secret/g2/3",
        &[
            ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample"),
            ("data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted"),
            (
                "data/secret/g1/testdata.yaml",
                "on_reject: break\naccept_score: 30\ngrader_flags: min",
            ),
            (
                "data/secret/g2/testdata.yaml",
                "on_reject: break\naccept_score: 70\ngrader_flags: min",
            ),
            ("data/secret/g2/1.in", "-> ../g1/1.in"),
            ("data/secret/g2/1.ans", "-> ../g1/1.ans"),
        ],
    );
    let problem =
        folder.and("submissions/partially_accepted/p.c submissions/wrong_answer/w.c").load();
    let wrong = Verdict::WrongAnswer;
    for (words, total, status) in [
        ("WA AC AC AC AC", "100/100", Some(Verdict::Accepted)),
        ("AC AC AC AC TLE", "30/100", Some(Verdict::Accepted)),
        ("AC AC WA AC AC", "70/100", Some(Verdict::Accepted)),
        ("AC WA RE TLE -", "0/100", Some(wrong)),
        ("AC AC AC - -", "30/100", None),
    ] {
        assert_eq!(
            (&*score(&problem, words), verdict(&problem, words)),
            (total, status),
            "{words}"
        );
    }
    assert_eq!(meets(&problem, "partially_accepted/p.c", "AC AC AC AC TLE"), Ok(()));
    assert!(meets(&problem, "partially_accepted/p.c", "AC WA AC WA AC").is_err());
    assert!(meets(&problem, "accepted/a.py", "AC AC AC AC TLE").is_err());
    // Legacy tools would have stopped before the crash.
    assert_eq!(meets(&problem, "wrong_answer/w.c", "AC WA RE WA AC"), Ok(()));
    assert!(meets(&problem, "wrong_answer/w.c", "AC RE WA RE AC").is_err());
    let timed = problem.solutions.iter().map(|it| it.expected.timed_cases(5).len());
    assert!(timed.eq([5, 0, 0]));
}

#[test]
fn the_default_graders_flags() {
    let (wrong, crash) = (Verdict::WrongAnswer, Verdict::RuntimeError);
    for (keys, total, status) in [
        ("", "6/24", wrong),
        ("on_reject: continue", "12/24", crash),
        ("on_reject: continue\ngrader_flags: first_error\nreject_score: 0.5", "13/24", wrong),
        ("on_reject: continue\ngrader_flags: min avg", "3/6", crash),
        ("grader_flags: max always_accept", "6/6", Verdict::Accepted),
    ] {
        let keys = format!("accept_score: 6\n{keys}");
        let cases = "secret/1 secret/2 secret/3 secret/4";
        let problem = kattis("type: scoring", cases, &[("data/testdata.yaml", &keys)]).load();
        let words = "AC WA RE AC";
        assert_eq!((&*score(&problem, words), verdict(&problem, words)), (total, Some(status)));
    }
}

#[test]
fn a_legacy_validator_may_give_the_scores() {
    let manifest = "type: scoring\nvalidation: custom score\nvalidator_flags: anything";
    let files = [("output_validators/v/v.cc", ""), ("data/testdata.yaml", "range: 0 inf")];
    let problem = kattis(manifest, "secret/1 secret/2", &files).load();
    assert_eq!(problem.roles.checkers[0].protocol, Protocol::Kattis);
    assert_eq!(problem.cases[0].settings.checker_args, ["anything"]);
    assert_eq!(score(&problem, "1.25 1000"), "1001.25/inf");
    assert_has(&score(&problem, "1 AC"), &["no points"]);
}

#[test]
fn modern_groups_score() {
    let cases = "sample/1 secret/a/1 secret/a/deep/2 secret/b/1 secret/b/2 secret/c/1 secret/c/2";
    let problem = modern(
        "type: [scoring]",
        cases,
        &[
            ("output_validator/v.py", ""),
            ("data/secret/a/test_group.yaml", "max_score: 20\nrequire_pass: sample"),
            ("data/secret/b/test_group.yaml", "scoring: {score: 30, aggregation: sum}"),
            (
                "data/secret/c/test_group.yaml",
                "max_score: 50\nscore_aggregation: min\nrequire_pass: [secret/a]",
            ),
        ],
    )
    .load();
    for (words, total) in [
        ("AC AC AC AC AC AC AC", "100/100"),
        ("7 AC AC x0.5 3 x0.5 40", "55.5/100"),
        ("AC AC WA AC WA AC AC", "15/100"),
        ("WA AC AC AC AC AC AC", "30/100"),
        ("AC x1 AC AC AC AC AC", "the checker gave a score to a case that can only pass or fail"),
        ("AC AC AC 16 AC AC AC", "the checker gave 16 points to a case that is worth 15"),
    ] {
        assert_eq!(score(&problem, words), total);
    }
    let plain = modern("type: scoring", "sample/1 secret/1 secret/x/2 secret/x/3", &[]).load();
    assert_eq!(score(&plain, "WA AC AC WA"), "66.67/100");
}

#[test]
fn modern_cases_have_their_own_settings_and_constants() {
    let manifest = "type: interactive\nconstants: {n: 7, eps: {value: 0.5, word: half}}";
    let group = "args: [007, no]\noutput_validator_args: [{{n}}]\ninput_validator_args: {v: [-x]}";
    let folder = modern(
        manifest,
        "secret/1 secret/2 secret/-3",
        &[
            ("output_validator/v.py", "{{{n}}} {{eps}} {{eps.word}} {{other}}"),
            ("input_validators/v.py", ""),
            ("data/secret/test_group.yaml", group),
            ("data/secret/2.yaml", "args: []\nfull_feedback: true\nhint: x"),
            ("data/secret/2.files/table.in", ""),
            ("data/sample/1.interaction", ""),
        ],
    );
    let problem = folder.load();
    assert_eq!(
        (&*names(&problem.cases), problem.require_regular(true)),
        ("secret/1 secret/2", Ok(()))
    );
    assert_has(&problem.notes[0], &["1 case left out", "secret/-3"]);
    let [first, second] = [0, 1].map(|case| &problem.cases[case].settings);
    assert_eq!(first.args, ["007", "no"]);
    assert_eq!(first.validator_args["v.py"], ["-x", "007", "no"]);
    assert_eq!((second.args.len(), &*second.checker_args[0]), (0, "7"));
    assert_eq!((&first.files, &second.files), (&None, &Some(folder.path("data/secret/2.files"))));
    assert_eq!(names(problem.cases.iter().filter(|case| case.visible)), "secret/2");
    let interactor = &problem.roles.task.interactor().unwrap().source.path;
    assert_eq!(fs::read_to_string(interactor.join("v.py")).unwrap(), "{7} 0.5 half {{other}}");
    assert_eq!(problem.shown(interactor), folder.path("output_validator"));
    assert!(problem.secrets().iter().any(|it| interactor.canonicalize().unwrap().starts_with(it)));
}

#[test]
fn submissions_yaml_adds_to_and_replaces_expectations() {
    let stated = "
time_limit_exceeded:
  permitted: [AC, WA, TLE]
  authors: {name: x}
time_limit_exceeded/*.{c,py}:
  sample: {permitted: [AC]}
mixed/m:
  language: python3
  entrypoint: go.py
  score: [60, 70]
  message: message 2
  secret: {score: 66.67}
wrong_answer:
  use_for_time_limit: false
";
    let cases = "sample/1 secret/1 secret/2 secret/3";
    let problem = modern("type: scoring", cases, &[
        ("submissions/submissions.yaml", stated),
        ("submissions/other/tagged.c", "/* @EXPECTED_RESULTS@: TIMELIMIT, RUN-ERROR */"),
    ])
    .and("submissions/time_limit_exceeded/t.c submissions/mixed/m/go.py submissions/wrong_answer/w.c")
    .load();
    for (solution, words, why) in [
        ("time_limit_exceeded/t.c", "AC WA TLE AC", ""),
        (
            "time_limit_exceeded/t.c",
            "AC WA AC AC",
            "failed in other ways on the cases, where it should get TLE",
        ),
        ("time_limit_exceeded/t.c", "TLE AC AC AC", "got TLE on sample/1, where it should get AC"),
        ("mixed/m", "AC AC AC RE", ""),
        ("mixed/m", "AC AC WA RE", "scored 33.33, where it should score 60 to 70"),
        ("other/tagged.c", "AC AC RE WA", ""),
        (
            "other/tagged.c",
            "AC AC AC WA",
            "failed in other ways on the cases, where it should get TLE or MLE or RE",
        ),
    ] {
        assert_eq!(meets(&problem, solution, words).err().unwrap_or_default(), why);
    }
    let mixed = &problem.solutions[1];
    assert_eq!(
        (mixed.source.language.as_deref(), mixed.source.entry.as_deref()),
        (Some("python"), Some("go.py"))
    );
    assert!(problem.meets(&mixed.expected, &marks("AC AC AC RE"), &|_| String::new()).is_err());
    let timed = problem.solutions.iter().map(|it| it.expected.timed_cases(4).len());
    assert_eq!(timed.collect::<Vec<_>>(), [4, 0, 0, 1, 0]);
}

#[test]
fn what_cannot_be_judged_is_refused_by_name() {
    let group = "data/secret/a/test_group.yaml";
    for (manifest, file, why) in [
        ("limits: {validation_passes: 0}", ("x", ""), "`validation_passes` must be from 1"),
        ("type: submit-answer", ("x", ""), "submit-answer problems are not supported"),
        ("", ("static_validator/v.py", ""), "static validators are not supported"),
        ("", ("domjudge-problem.ini", "special_compare=x"), "DOMjudge server are not supported"),
        ("type: interactive", ("x", ""), "needs an output validator"),
        ("", (group, "output_validator_args: [flaot_tolerance]"), "yaml: `flaot_tolerance` is not"),
        ("", (group, "\nargs: [unclosed"), "test_group.yaml:2: "),
        ("limits: {memory: lots}", ("x", ""), "problem.yaml: in `limits`: `lots` is not a size"),
        ("type: scoring", (group, ""), "needs a `max_score`"),
        ("type: scoring", (group, "max_score: 101"), "the groups give 101 points, of 100"),
        ("type: scoring", (group, "max_score: 9\nrequire_pass: z"), "`z` is no earlier group"),
    ] {
        assert_has(&modern(manifest, "secret/a/1", &[file]).error(), &[why]);
    }
    assert_has(&kattis("problem_format_version: 2031-01", "secret/1", &[]).error(), &["`2031-01`"]);
}

#[test]
fn a_config_overrides_only_the_package_that_it_is_for() {
    let files = [("p/problem.yaml", "limits: {time_limit: 3}"), ("p/data/secret/1.in", "")];
    let folder = Folder::with(&files);
    folder.write("p.kpp", zip_of(&files));
    let seconds = |seconds| TimeLimit::Fixed(Duration::from_secs(seconds));
    folder.write("grader.toml", "problem = 'snake'\ncases = 'other'\njobs = 2\nlimits.time = 1");
    let problem = folder.load_cases("p.kpp").unwrap();
    assert_eq!(
        (problem.limits.time, problem.roles.answers.simulator.is_some()),
        (seconds(3), false)
    );
    assert_eq!(folder.settings(Some("p.kpp")).jobs.unwrap().get(), 2);
    folder.write("grader.toml", "cases = 'p'\nlimits.time = 1");
    assert_eq!(folder.load().limits.time, seconds(1));
    assert_eq!(folder.load_cases("p/data/secret").unwrap().limits.time, seconds(1));
    folder.write("grader.toml", "");
    assert_has(&folder.load_cases("p/data/secret").unwrap().notes[0], &["part of a package"]);
}

#[test]
fn scores_in_floating_point_reach_full_marks() {
    let cases = "secret/1 secret/2 secret/3";
    let thirds = modern("type: scoring", cases, &[("output_validator/v.py", "")]).load();
    for (words, total) in [
        ("33.333333333333336 33.3333 x1.0000000000000002", "100/100"),
        ("33.33 AC AC", "99.99/100"),
        ("x0.999999 AC AC", "99.99/100"),
    ] {
        assert_eq!(score(&thirds, words), total);
    }
    assert_has(&score(&thirds, "33.34 AC AC"), &["gave 33.34 points"]);
    let files = [("output_validators/v.py", ""), ("data/testdata.yaml", "range: 0 100")];
    let stated = kattis("type: scoring\nvalidation: custom score", cases, &files).load();
    assert_eq!(score(&stated, "33.3333 33.3333 33.3333"), "100/100");
    assert_eq!(score(&stated, "33.3333 33.3333 33.33"), "99.99/100");
}

#[test]
fn a_groups_expected_score_may_be_a_range() {
    let files = [
        ("data/secret/easy/test_group.yaml", "max_score: 100\nscore_aggregation: sum"),
        ("submissions/submissions.yaml", "rejected/r.py:\n  secret/easy:\n    score: [40, 50.5]"),
    ];
    let folder = modern("type: scoring", "secret/easy/1 secret/easy/2", &files);
    let problem = folder.and("submissions/rejected/r.py").load();
    assert_eq!(meets(&problem, "rejected/r.py", "AC WA"), Ok(()));
    assert!(meets(&problem, "rejected/r.py", "WA WA").is_err());
}
