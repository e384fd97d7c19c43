use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::problem::fixture::{Folder, assert_has, marks, names, score};

/// Cases `a/1 a/2 b/1 b/2 sample/1` under these groups.
fn grouped(groups: &[&str]) -> Folder {
    let cases = ["a/1", "a/2", "b/1", "b/2", "sample/1"].map(|it| format!("{it}.in {it}.out"));
    let folder = Folder::of(&cases.join(" "));
    let tables = groups.iter().map(|keys| format!("[[group]]\n{}\n", keys.replace("; ", "\n")));
    folder.write("grader.toml", tables.collect::<String>());
    folder
}

const SAMPLES: &str = "name = 's'; cases = 'sample'; points = 0; visible = true";

#[test]
fn a_score_is_rounded_once_and_never_up_to_full_marks() {
    let total = |cases: usize, points: &str, failed: usize| {
        let all: Vec<usize> = (0..cases).collect();
        let group = Group::flat("g", &all, points.parse().unwrap(), Scoring::Each);
        let marks = marks(&("WA ".repeat(failed) + &"AC ".repeat(cases - failed)));
        Scheme::new(cases, vec![group]).evaluate(&marks).unwrap().total.points
    };
    assert_eq!([0, 1, 2, 3].map(|failed| total(3, "10", failed)), [10.0, 6.67, 3.33, 0.0]);
    assert_eq!([0, 1].map(|failed| total(13, "10", failed)), [10.0, 9.23]);
    assert_eq!(total(2, "2.01", 1), 1.01);
    assert_eq!(total(50_000, "100", 1), 99.99);

    let thirds = ["name = 'a'; cases = ['a', 'sample']", "name = 'b'; cases = ['b', 'sample']"];
    let [a, b] = thirds.map(|keys| format!("{keys}; points = 1"));
    assert_eq!(score(&grouped(&[&a, &b]).load(), "WA WA WA WA AC"), "0.67/2");
}

#[test]
fn each_all_and_min() {
    let total = |scoring: &str, words: &str| {
        let group =
            format!("name = 'g'; cases = ['a/*', 'b/?']; points = 8; scoring = '{scoring}'");
        score(&grouped(&[&group, SAMPLES]).load(), words)
    };
    for (words, expected) in [
        ("AC AC x1 AC WA", ["8/8", "8/8", "8/8"]),
        ("AC x0.5 x0.25 AC AC", ["5.5/8", "0/8", "2/8"]),
        ("AC TLE AC AC AC", ["6/8", "0/8", "0/8"]),
        ("AC - AC AC AC", ["6/8", "0/8", "0/8"]),
        ("AC 1 AC AC 1", ["7/8", "0/8", "1/8"]),
    ] {
        assert_eq!(["each", "all", "min"].map(|scoring| total(scoring, words)), expected);
    }
}

#[test]
fn our_failure_is_no_score() {
    let problem = grouped(&[]).load();
    assert_eq!(score(&problem, "AC AC AC WA AC"), "80/100");
    for (mark, why) in [("JE", "judged"), ("x1.5", "0 to 1"), ("x-1", "0 to 1"), ("21", "worth 20")]
    {
        let unscored = problem.scheme.evaluate(&marks(&format!("AC {mark} AC AC AC"))).unwrap_err();
        assert_eq!(unscored.case, Some(1));
        assert_has(&unscored.why, &[why]);
    }
}

#[test]
fn requirements_carry_through_in_any_order() {
    let problem = grouped(&[
        "name = 'b'; cases = ['a', 'b']; points = 60; requires = ['a']",
        "name = 'a'; cases = 'a'; points = 40; requires = 's'",
        SAMPLES,
    ])
    .load();
    assert_eq!(names(problem.cases.iter().filter(|case| case.visible)), "sample/1");
    assert_eq!(score(&problem, "AC AC AC WA AC"), "85/100");
    assert_eq!(score(&problem, "AC x0.5 AC AC AC"), "30/100");
    let blocked = problem.scheme.evaluate(&marks("AC AC AC AC WA")).unwrap();
    let rows = blocked.groups.iter().map(|row| (row.passed, row.cases, row.blocked_by.as_deref()));
    assert!(rows.eq([(4, 4, Some("a")), (2, 2, Some("s")), (0, 1, None)]));
    assert_eq!((blocked.total.points, blocked.verdict), (0.0, None));
}

#[test]
fn bad_groups_are_refused_with_their_line() {
    let group =
        |name: &str, rest: &str| format!("name = '{name}'; cases = '*'; points = 1; {rest}");
    let error = |groups: [&String; 2]| grouped(&groups.map(String::as_str)).error();
    let easy = group("easy", "");
    let unknown = error([&easy, &group("b", "requires = 'eazy'")]);
    assert_has(&unknown, &["grader.toml:10:", "no group is named `eazy`", "mean `easy`"]);
    let cycle = error([&group("a", "requires = 'b'"), &group("b", "requires = 'a'")]);
    assert_has(&cycle, &["grader.toml:5:", "a -> b -> a"]);
    assert_has(&error([&easy, &group("a", "requires = 'a'")]), &["a -> a"]);
    assert_has(&error([&easy, &easy]), &["grader.toml:7:", "name of its own"]);
}

#[test]
fn stray_cases_and_empty_groups_are_irregular() {
    let folder = grouped(&[
        "name = 'a'; cases = ['a', 'b']; points = 1",
        "name = 'c'; cases = 'c'; points = 1",
    ]);
    let error = folder.plain(folder.load().require_regular(false).unwrap_err());
    assert_has(&error, &["grader.toml:7: the group `c` has no case", "`sample/1` is in no group"]);
}

#[test]
fn numbers_are_read_exactly_or_not_at_all() {
    for (text, exact) in [("0.1", "1/10"), (" +2.50\n", "5/2"), ("-.5", "-1/2"), ("1.E2", "100")] {
        assert_eq!(String::from(text.parse::<Points>().unwrap()), exact);
    }
    for text in ["", ".", "nan", "inf", "1e99", "0e-99999999", "1/2", "1_0", "1,5", "0x1"] {
        assert!(text.parse::<Points>().is_err(), "{text}");
    }
    assert!(Points::try_from("1/0".to_owned()).is_err());
}

#[test]
fn a_damaged_scheme_is_no_score_and_no_panic() {
    let cases = GroupMember::Cases(0..2, Worth::Stated);
    for members in [vec![GroupMember::Group(0)], vec![GroupMember::Group(9)], vec![cases]] {
        let scheme = Scheme::new(1, vec![Group { members, ..Group::default() }]);
        assert_eq!(scheme.evaluate(&marks("WA")).unwrap_err().case, None);
    }
    assert!(Scheme::new(0, Vec::new()).evaluate(&[]).is_err());
    assert!(Scheme::equal(2).evaluate(&marks("AC")).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_stored_scheme_scores_as_whole_number_arithmetic_does(
        tenths in prop::collection::vec(0..=10usize, 1..40),
        points in 1..200usize,
    ) {
        let all: Vec<usize> = (0..tenths.len()).collect();
        let group = Group::flat("g", &all, Points::whole(points), Scoring::Each);
        let scheme = Scheme::new(all.len(), vec![group, Group::total([0])]).with_full_marks();
        let marks: Vec<Mark> = (tenths.iter())
            .map(|&tenths| match tenths {
                0 => Mark::Failed(Verdict::RuntimeError),
                10 => Mark::Passed,
                _ => Mark::Fraction(Points::whole(tenths).share(10)),
            })
            .collect();
        let stored = serde_json::to_string(&(&scheme, &marks)).unwrap();
        let (scheme, marks): (Scheme, Vec<Mark>) = serde_json::from_str(&stored).unwrap();

        let (earned, possible) = (tenths.iter().sum::<usize>(), 10 * all.len());
        let hundredths = (200 * points * earned + possible) / (2 * possible);
        let hundredths = hundredths.min(100 * points - usize::from(earned < possible));
        prop_assert_eq!(scheme.evaluate(&marks).unwrap().total.points, hundredths as f64 / 100.0);
    }
}
