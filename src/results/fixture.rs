//! Results for tests: made by hand, or drawn from a seed.

use std::time::Duration;

use super::*;
use crate::base::random::Rng;
use crate::base::units::Bytes;
use crate::compare::{Comparer, Rules};
use crate::doubt::Doubt;
use crate::problem::ExitCodes;
use crate::problem::scoring::Points;

/// A problem of equal cases that are worth 100 together, with a scored submission `s0`, `s1`... for
/// each list of verdicts.
pub fn problem(command: Workflow, rows: &[&[Verdict]]) -> ProblemResults {
    let facts = ProblemFacts { scheme: Scheme::equal(rows[0].len()), ..ProblemFacts::default() };
    let mut results = ProblemResults::new(command, Isolation::None, facts);
    for (number, verdicts) in rows.iter().enumerate() {
        let case = |(index, &verdict): (usize, &Verdict)| CaseResult {
            index,
            name: format!("c{index}").as_str().into(),
            ..CaseResult::new(verdict)
        };
        let cases = verdicts.iter().enumerate().map(case).collect();
        results.submissions.push(Submission { cases, ..Submission::new(format!("s{number}")) });
    }
    results.compute_scores();
    results
}

/// The problems are named `p0`, `p1`..., and each is worth these points.
pub fn set(points: usize, mut problems: Vec<ProblemResults>) -> Results {
    for (number, problem) in problems.iter_mut().enumerate() {
        problem.name = Some(format!("p{number}"));
        problem.points = Some(Points::whole(points).into());
        problem.compute_scores();
    }
    Results::new(Some(SetFacts { path: "set".into(), config: None, notes: Vec::new() }), problems)
}

/// Of any command, on one problem or a set, with submissions in every state.
pub fn random(seed: u64) -> Results {
    let rng = &mut Rng::new(seed);
    let command = rng.pick(&[Workflow::Run, Workflow::Grade, Workflow::Grade, Workflow::Check]);
    let (students, problems) = (rng.between(1, 4) as usize, rng.between(1, 3));
    let mut problems =
        Vec::from_iter((0..problems).map(|_| random_problem(rng, command, students)));
    if problems.len() == 1 && rng.one_in(2) { problems.remove(0).into() } else { set(10, problems) }
}

fn random_problem(rng: &mut Rng, command: Workflow, students: usize) -> ProblemResults {
    use Verdict::*;
    let cases = vec![Accepted; rng.between(1, 7) as usize];
    let mut results = problem(command, &vec![&cases[..]; students]);
    for submission in &mut results.submissions {
        if rng.one_in(4) {
            let states =
                [State::CompileError, State::Unclear, State::JudgeError, |_| State::Missing];
            submission.state = rng.pick(&states)(text(rng));
            submission.cases.clear();
        }
        submission.doubts.extend(rng.one_in(5).then(|| Doubt::UnreadFile("a.rar".into())));
        for case in &mut submission.cases {
            case.verdict =
                rng.pick(&[Accepted, Accepted, WrongAnswer, WrongAnswer, RuntimeError, JudgeError]);
            case.cpu = Duration::from_micros(rng.between(0, 2_000_000).into());
            case.memory = Bytes::kib(rng.between(0, 9000).into());
            case.visible = rng.one_in(2);
            if case.verdict != Accepted {
                case.detail = Some(Box::new(detail(rng)));
            } else if command == Workflow::Run && rng.one_in(3) {
                case.detail_mut().reason = Reason::AnswerWritten;
            }
        }
    }
    if rng.one_in(2) {
        let finding = Finding::new(rng.pick(Code::ALL), text(rng), "it is wrong");
        results.findings.push(Finding { detail: Some(Box::new(detail(rng))), ..finding });
    }
    results.compute_scores();
    results
}

fn text(rng: &mut Rng) -> ByteString {
    let pieces: [&[u8]; 8] =
        [b"1", b"ok", b" ", b"\n", b"\xff", br"\xFF", b"<b>", "é\x1b".as_bytes()];
    ByteString((0..rng.between(1, 12)).flat_map(|_| rng.pick(&pieces).to_vec()).collect())
}

fn detail(rng: &mut Rng) -> Detail {
    let reasons = [
        Reason::ExitCode {
            found: 3,
            expected: rng.pick(&["0", "1, 2", "any", "nonzero"]).parse::<ExitCodes>().unwrap(),
        },
        Reason::WallTime { limit: Duration::from_secs(2), computed: Duration::from_nanos(1234) },
        Reason::InPart(RunPart::File(text(rng)), Box::new(Reason::Differs { line: 1, column: 2 })),
        Reason::Ruling { tool: "checker".into(), said: Some("no".into()), award: None },
        Reason::Memory { limit: Bytes::mib(64) },
        Reason::Text("the checker crashed".into()),
    ];
    let mut detail = Detail::new(reasons[rng.index(reasons.len())].clone());
    let (answer, output, rules) = (text(rng), text(rng), Rules::default());
    let mismatch = Comparer::new().compare(&rules, &mut &answer[..], &mut &output[..]).unwrap();
    let mut all = vec![
        Evidence::Path(text(rng)),
        Evidence::Input(Clip { start: text(rng), size: 700 }),
        Evidence::Output(Clip { size: output.len() as u64, start: output }),
        Evidence::Parts(vec![PartDifference { part: RunPart::File(text(rng)), difference: None }]),
        Evidence::Given(Box::new(Given { args: vec![text(rng)], ..Given::default() })),
        Evidence::Stderr(text(rng)),
        Evidence::Message(text(rng)),
        Evidence::JudgeMessage(text(rng)),
        Evidence::AllowedBy(Setting::Contains),
    ];
    all.extend(mismatch.iter().filter_map(|found| found.near_miss.map(Evidence::NearMiss)));
    all.extend(mismatch.map(|mismatch| {
        Evidence::Difference(Box::new(Difference { mismatch, hunks: None, rules }))
    }));
    rng.shuffle(&mut all);
    detail.extend(all.into_iter().take(rng.index(10)));
    if rng.one_in(3) {
        detail.hint(Hint::OpensFile);
        detail.hint(Hint::DeclareNamedFiles);
    }
    detail
}
