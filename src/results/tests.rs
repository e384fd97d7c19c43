use serde_json::{from_value, json, to_value};

use super::Verdict::{Accepted as AC, JudgeError as JE, Skipped, WrongAnswer as WA};
use super::fixture::{problem, random, set};
use super::*;
use crate::doubt::Doubt;

fn scores(results: &Results) -> Vec<Option<f64>> {
    results.totals().map(|total| total.grade.score.as_ref().map(Score::shown)).collect()
}

fn rescored(mut problem: ProblemResults) -> Results {
    problem.compute_scores();
    problem.into()
}

#[test]
fn only_a_submissions_own_fault_costs_it_points() {
    let rows: [&[_]; 4] = [&[AC, AC, AC], &[AC, WA, WA], &[WA, JE, AC], &[AC, WA, Skipped]];
    let mut problem = problem(Workflow::Grade, &rows);
    let why = || "why".into();
    for state in [
        State::Missing,
        State::CompileError(why()),
        State::Unclear(why()),
        State::JudgeError(why()),
    ] {
        problem.submissions.push(Submission { state, ..Submission::default() });
    }
    let results = rescored(problem);
    assert_eq!(
        scores(&results),
        [Some(100.0), Some(33.33), None, None, Some(0.0), Some(0.0), None, None]
    );
    assert_eq!(results.total(2).verdict(), JE);
    assert_eq!(results.needing_review(), 4);
}

#[test]
fn a_doubt_withholds_a_score_only_where_it_could_cost_points() {
    let mut problem = problem(Workflow::Grade, &[&[AC, AC], &[AC, WA], &[AC, WA]]);
    for submission in &mut problem.submissions {
        submission.doubts.push(Doubt::UnreadFile("a.rar".into()));
    }
    problem.submissions[2].doubts_accepted = true;
    let results = rescored(problem);
    assert_eq!(scores(&results), [Some(100.0), None, Some(50.0)]);
    let why = results.total(1).why_unscored().unwrap();
    assert_eq!(why, "got WA, but a.rar was not read, and may be the work");
}

#[test]
fn a_total_is_rounded_once_and_needs_a_score_on_every_problem() {
    let thirds = |last| problem(Workflow::Grade, &[&[AC, WA, WA], &[AC, AC, last]]);
    let results = set(10, vec![thirds(AC), thirds(JE), thirds(JE)]);
    assert_eq!(scores(&results), [Some(10.0), None]);
    assert_eq!(results.total(0).grade.groups[0].score.as_ref().unwrap().shown(), 3.33);
    assert!(results.total(1).why_unscored().unwrap().starts_with("p1, p2: c2:"));
}

#[test]
fn scoring_again_changes_nothing_and_no_score_passes_full_marks() {
    for seed in 0..200 {
        let mut results = random(seed);
        let before = to_value(&results).unwrap();
        results.problems.iter_mut().for_each(ProblemResults::compute_scores);
        results.compute_totals();
        assert_eq!(to_value(&results).unwrap(), before, "seed {seed}");
        for total in results.totals() {
            let Grade { score, max_score, .. } = total.grade;
            assert_eq!(score.is_none(), total.why_unscored().is_some(), "seed {seed}");
            let most = max_score.as_ref().unwrap().shown();
            assert!(score.iter().all(|score| (0.0..=most).contains(&score.shown())), "seed {seed}");
        }
    }
}

#[test]
fn the_shards_of_a_class_merge_into_the_whole_in_any_order() {
    for whole in (0..100).map(random).filter(|whole| whole.command() == Workflow::Grade) {
        let shard = |number| {
            let (shard, mut results) = (Shard { number, of: 3 }, whole.clone());
            for problem in &mut results.problems {
                problem.shard =
                    Some(Part { shard, problem: "p".into(), subject: "s".into(), clues: None });
                problem.submissions.retain(|student| shard.holds(student.id.as_bytes()));
            }
            results.compute_totals();
            (format!("{number}.json"), results)
        };
        assert_eq!(
            to_value(merge([3, 1, 2].map(shard).into()).unwrap()).unwrap(),
            to_value(&whole).unwrap()
        );
        for (numbers, fault) in [([1, 3, 3], "3/3 is repeated"), ([1, 1, 3], "1/3 is repeated")] {
            assert!(merge(numbers.map(shard).into()).unwrap_err().to_string().contains(fault));
        }
        assert!(
            merge([1, 3].map(shard).into()).unwrap_err().to_string().contains("missing shard 2/3")
        );
    }
}

#[test]
fn what_only_another_version_knows_is_passed_over() {
    let detail = json!({"reason": "it sulked", "cause": "sulked", "mood": [1], "stderr": "x"});
    let finding = json!({"code": "new-code", "severity": "warning", "path": "a", "line": null, "message": "m", "detail": detail});
    let Finding { code, detail, .. } = from_value(finding).unwrap();
    let detail = detail.unwrap();
    assert_eq!((code.name(), &detail.reason), ("new-code", &Reason::Text("it sulked".into())));
    assert_eq!(detail.evidence(), [Evidence::Stderr("x".into())]);
    assert_eq!(from_value::<Layout>(json!("sakai")).unwrap(), Layout::Plain);
}

#[test]
fn a_set_whose_totals_have_no_problems_is_refused() {
    let whole = to_value(set(10, vec![problem(Workflow::Grade, &[&[AC]])])).unwrap();
    for emptied in ["/problems", "/problems/0/submissions"] {
        let mut file = whole.clone();
        *file.pointer_mut(emptied).unwrap() = json!([]);
        assert!(from_value::<Results>(file).is_err());
    }
}

#[test]
fn evidence_takes_the_place_of_its_kind_and_is_shortened() {
    let output =
        |length| Evidence::Output(Clip { start: ByteString(vec![b'x'; length]), size: 600 });
    let mut detail = Detail::default();
    detail.extend([Evidence::Stderr("a".into()), output(9), Evidence::ExitCode(1), output(600)]);
    assert_eq!(
        detail.evidence(),
        [Evidence::ExitCode(1), output(600), Evidence::Stderr("a".into())]
    );
    detail.shorten();
    assert_eq!(detail.evidence(), [Evidence::ExitCode(1), output(Clip::SHORT)]);
}
