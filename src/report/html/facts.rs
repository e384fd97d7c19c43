//! What the page says in words: of the problems, of each submission, and of the whole run.

use serde::Serialize;

use crate::report::escape::{self, line};
use crate::report::outline::{self, Fact, Table};
use crate::report::words;
use crate::results::{
    Code, Grade, Moved, ProblemResults, Results, State, Submission, Total, Workflow,
};

/// What the terminal prints after its table of cases or solutions.
pub fn tables(results: &Results) -> Vec<Table> {
    let mut tables = Vec::new();
    if results.command() == Workflow::Check && results.set.is_some() {
        tables.push(outline::check::problems(&results.problems));
    }
    for problem in &results.problems {
        let mut own = Vec::new();
        if problem.command == Workflow::Check {
            own = outline::check::bounds(problem);
            own.push(Table::of_facts("What was checked", outline::check::facts(problem)));
        } else if problem.command != Workflow::Grade {
            for program in &problem.submissions {
                let summary = outline::run::summary(program, Some(problem));
                let mut facts = vec![("result", format!("{}: {}", summary.word, summary.tally))];
                facts.extend(outline::run::facts(program, &problem.findings));
                let title = if problem.submissions.len() == 1 { "Summary" } else { &program.id };
                own.push(Table::of_facts(title, facts));
            }
        }
        own.retain(|table| !table.rows.is_empty());
        tables.extend(
            own.into_iter()
                .map(|table| Table { title: line(&problem.label(&table.title)), ..table }),
        );
    }
    tables
}

pub fn headlines(results: &Results) -> Vec<Fact> {
    match (results.command(), results.totals().next()) {
        (Workflow::Check, _) => outline::check::headlines(results),
        (Workflow::Run, Some(total)) if total.student.under_test => {
            vec![("Result", outline::run::summary_of_set(total, &results.findings).word)]
        }
        _ => Vec::new(),
    }
}

pub fn title(results: &Results) -> String {
    let assignment = results.class.as_ref().and_then(|class| class.title.clone());
    let mut names = Vec::from_iter(assignment);
    if results.totals().len() == 1 && results.command() != Workflow::Check {
        let only = results.total(0);
        names.push(only.student.name.clone().unwrap_or_else(|| only.id()));
    }
    if names.is_empty() {
        let path = results.class.as_ref().map_or(results.path(), |class| &class.submissions);
        return escape::terminal(path).into();
    }
    line(&names.join(": "))
}

pub fn of_problems(results: &Results) -> Vec<Fact> {
    let mut facts = vec![("Cases", escape::terminal(results.path()).into())];
    if let Some(class) = &results.class {
        facts.insert(0, ("Submissions", escape::terminal(&class.submissions).into()));
    }
    let (mut config, mut notes) = (&results.first().problem.config, &results.first().problem.notes);
    for each in &results.problems {
        let (limits, judged_by) = (words::limits(&each.problem.limits), &each.problem.judged_by);
        if each.name.is_none() {
            facts.extend([("Limits", limits), ("Judging", judged_by.clone())]);
            facts.extend(each.problem.package.clone().map(|package| ("Package", package)));
        } else if each.problem.scheme.cases() > 0 {
            facts.push(("Problem", each.label(&format!("{limits}, {judged_by}"))));
        }
    }
    if let Some(set) = &results.set {
        (config, notes) = (&set.config, &set.notes);
    }
    facts.extend(config.iter().map(|config| ("Config", escape::terminal(config).into())));
    facts.extend(results.class.iter().map(|class| ("Left out", class.left_out.join("; "))));
    facts.push(("Isolation", results.isolation().to_string()));
    facts.extend(results.shard().map(|part| ("Shard", part.shard.to_string())));
    facts.push(("Grader", results.grader.clone()));
    facts.extend(notes.iter().map(|note| ("Note", note.clone())));
    escaped(facts)
}

/// A text of several lines under a title.
#[derive(Serialize)]
pub struct Message {
    title: String,
    text: String,
    /// The place of the problem whose files it may name.
    part: usize,
}

/// What decides a score, apart from the cases. `unscored` is why it needs review.
pub fn messages(total: Total, unscored: Option<String>) -> Vec<Message> {
    let mut all = Vec::new();
    let mut add = |part: usize, title: &str, text: &[u8]| {
        all.push(Message { title: line(title), text: escape::terminal_lines(text), part });
    };
    let mut adjustments = Vec::from_iter(adjustment(total.grade));
    for (problem, submission) in total.parts().filter(|_| total.is_of_set) {
        adjustments.extend(adjustment(&submission.grade).map(|text| problem.label(&text)));
    }
    if !adjustments.is_empty() {
        add(0, "Adjustment", adjustments.join("\n").as_bytes());
    }
    unscored.iter().for_each(|why| add(0, "Why it has no score", why.as_bytes()));
    for (part, (problem, submission)) in total.parts().enumerate() {
        for miss in missed_expectations(problem, submission) {
            add(part, "What was expected", miss.as_bytes());
        }
        match (&submission.state, submission.message()) {
            (State::CompileError(text), _) => {
                add(part, &problem.label("It does not compile"), text);
            }
            (_, Some(text)) if unscored.is_none() => add(part, &problem.label("Message"), text),
            _ => {}
        }
        if let Some(text) = submission.warnings.as_ref().filter(|_| submission.has_failed()) {
            add(part, &problem.label("The compiler's messages"), text);
        }
    }
    all
}

fn adjustment(grade: &Grade) -> Option<String> {
    let what = words::adjustment(grade)?;
    Some(match &grade.adjustment.as_ref()?.judged {
        Some(judged) => format!("{what} (it was {judged})"),
        None => what,
    })
}

/// What `check` found against a solution. Each such finding starts with the solution's name.
fn missed_expectations<'a>(
    problem: &'a ProblemResults,
    solution: &Submission,
) -> impl Iterator<Item = &'a str> {
    let start = format!("{} ", solution.id);
    let misses = problem.findings.iter().filter(|found| found.code == Code::UnexpectedVerdict);
    misses.filter_map(move |found| found.message.strip_prefix(&start))
}

pub fn of_total(total: Total) -> Vec<Fact> {
    let before = |moved: Moved| moved.from.map_or("no score".into(), |score| score.to_string());
    let mut facts = Vec::new();
    facts.extend(total.grade.moved.map(|moved| ("Last grading", before(moved))));
    facts.extend(total.notes().into_iter().map(|note| ("Note", note.clone())));
    facts.extend(total.student.source.iter().map(|path| ("Source", escape::terminal(path).into())));
    for (problem, part) in total.parts() {
        let own = escaped(of_submission(part));
        facts.extend(own.into_iter().map(|(label, text)| (label, problem.label(&text))));
    }
    escaped(facts)
}

fn of_submission(submission: &Submission) -> Vec<Fact> {
    let doubts = submission.all_doubts().into_iter().filter(|_| submission.has_failed());
    let mut facts = Vec::from_iter(doubts.map(|doubt| ("To review", doubt.to_string())));
    let diagnosis = submission.diagnosis.iter();
    facts.extend(diagnosis.map(|mistake| ("Diagnosis", format!("answers match {mistake}"))));
    if let Some(program) = &submission.program {
        facts.extend([
            ("Language", program.language.clone()),
            ("Toolchain", program.toolchain.clone()),
            ("Flags", program.flags.join(" ")),
            ("Source hash", program.source_hash.clone()),
        ]);
    }
    facts.extend(submission.limits.iter().map(|limits| ("Limits", words::limits(limits))));
    if let reused @ 1.. = submission.cases.iter().filter(|case| case.reused).count() {
        facts.push(("Reused", format!("{reused} of {} results", submission.cases.len())));
    }
    facts
}

/// Without those that are empty.
fn escaped(facts: Vec<Fact>) -> Vec<Fact> {
    let stated = facts.into_iter().filter(|(_, text)| !text.is_empty());
    stated.map(|(label, text)| (label, line(&text))).collect()
}
