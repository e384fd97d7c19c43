//! A set's problems side by side, as the one grid that the page draws.

use crate::base::text::ByteString;
use crate::report::shell;
use crate::report::words::{self, tally};
use crate::results::{CaseResult, Repeat, Results, Submission, Verdict, Workflow};

/// Each problem, and the index that its first case has among those of all.
pub fn offsets(set: &Results) -> impl Iterator<Item = (&Results, usize)> {
    set.problems.iter().scan(0, |next, problem| {
        let offset = *next;
        *next += problem.problem.scheme.cases();
        Some((problem, offset))
    })
}

/// The words of a command that select the case which has this index and name on the page.
pub fn selection(whole: &Results, index: usize, name: &[u8]) -> String {
    let problem = offsets(whole).take_while(|&(_, offset)| offset <= index).last();
    let Some((problem, _)) = problem.filter(|_| whole.command != Workflow::Check) else {
        return shell::repeat(&Repeat::default(), name);
    };
    let before = vec!["--problem".into(), problem.name().into()];
    shell::repeat(&Repeat { before, after: Vec::new() }, &name[problem.name().len() + 1..])
}

/// Results that look like one problem's.
pub fn side_by_side(set: &Results) -> Results {
    let mut joined = Results::new(set.command, set.isolation, Default::default());
    (joined.complete, joined.set, joined.class) =
        (set.complete, set.set.clone(), set.class.clone());
    joined.findings = set.all_findings().cloned().collect();
    if set.command == Workflow::Check {
        joined.submissions = set.problems.iter().flat_map(solutions).collect();
        return joined;
    }
    joined.submissions.clone_from(&set.submissions);
    for (problem, offset) in offsets(set) {
        for (total, part) in joined.submissions.iter_mut().zip(&problem.submissions) {
            add(total, problem.name(), part, offset);
        }
        let replays = problem.replays.iter();
        joined.replays.extend(replays.map(|(index, replay)| (offset + index, replay.clone())));
    }
    joined
}

/// No solution is for two problems, so they share the columns, which are numbered.
fn solutions(problem: &Results) -> impl Iterator<Item = Submission> {
    problem.submissions.iter().map(|solution| {
        let mut solution = solution.clone();
        solution.id = format!("{}/{}", problem.name(), solution.id);
        for case in &mut solution.cases {
            case.name = format!("case {}", case.index + 1).as_str().into();
        }
        solution
    })
}

fn add(total: &mut Submission, name: &str, part: &Submission, offset: usize) {
    total.cases.extend(part.cases.iter().map(|case| CaseResult {
        name: ByteString([name.as_bytes(), b"/", &case.name].concat()),
        index: offset + case.index,
        ..case.clone()
    }));
    if part.is_missing() {
        total.notes.push(format!("{name}: {}", tally(part)));
    }
    total.notes.extend(words::adjustment(part).map(|text| format!("{name}: adjusted, {text}")));
    total.notes.extend(part.diagnosis.iter().map(|found| format!("{name}: answers match {found}")));
    if let (Verdict::CompileError, Some(message)) = (part.verdict(), &part.message()) {
        total.notes.push(format!("{name} does not compile: {}", String::from_utf8_lossy(message)));
    }
    if part.limits.map(|limits| limits.cpu) > total.limits.map(|limits| limits.cpu) {
        total.limits = part.limits;
    }
    // A part's command ends in the two words that select its problem.
    total.repeat = part.repeat.clone().map(|mut repeat| {
        repeat.before.truncate(repeat.before.len().saturating_sub(2));
        repeat
    });
}
