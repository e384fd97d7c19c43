//! What the page says in words: of the problem, of each submission, and of the whole run.

use crate::report::escape::{self, line};
use crate::report::outline::{self, Fact, Table};
use crate::report::words;
use crate::results::{Moved, Results, Submission, Workflow};

/// What the terminal prints after its table of cases or solutions.
pub fn tables(results: &Results) -> Vec<Table> {
    let mut tables = Vec::new();
    if results.command == Workflow::Check && results.set.is_some() {
        tables.push(outline::check::problems(results));
    }
    for problem in results.each_problem() {
        let title = |title: &str| match &problem.name {
            Some(name) => format!("{}: {title}", line(name)),
            None => title.into(),
        };
        match results.command {
            Workflow::Grade => {}
            Workflow::Check => {
                let bounds = outline::check::bounds(problem).into_iter();
                tables.extend(bounds.map(|table| Table { title: title(&table.title), ..table }));
                let facts = outline::check::facts(problem);
                tables.push(Table::of_facts(&title("What was checked"), facts));
            }
            Workflow::Run | Workflow::Stress => {
                for program in &problem.submissions {
                    let outcome = outline::run::outcome(program);
                    let mut facts =
                        vec![("result", format!("{}: {}", outcome.word, outcome.tally))];
                    facts.extend(outline::run::facts(program, &problem.findings));
                    let is_alone = problem.submissions.len() == 1;
                    let name = if is_alone { "Summary".into() } else { line(&program.id) };
                    tables.push(Table::of_facts(&title(&name), facts));
                }
            }
        }
    }
    tables.retain(|table| !table.rows.is_empty());
    tables
}

pub fn title(results: &Results) -> String {
    match (&results.submissions[..], &results.class) {
        ([only], _) if results.command != Workflow::Check => {
            line(only.name.as_ref().unwrap_or(&only.id))
        }
        (_, Some(class)) => escape::terminal(&class.submissions).into(),
        _ => escape::terminal(results.path()).into(),
    }
}

pub fn of_problem(results: &Results) -> Vec<Fact> {
    let problem = &results.problem;
    let mut facts = vec![("Cases", escape::terminal(results.path()).into())];
    if results.set.is_none() {
        facts.push(("Limits", words::limits(&problem.limits)));
        facts.push(("Judging", line(&problem.judged_by)));
    }
    for each in results.problems.iter().filter(|each| each.problem.scheme.cases() > 0) {
        let (limits, judged_by) = (words::limits(&each.problem.limits), &each.problem.judged_by);
        facts.push(("Problem", line(&format!("{}: {limits}, {judged_by}", each.name()))));
    }
    facts.extend(problem.package.iter().map(|package| ("Package", line(package))));
    let config = results.set.as_ref().map_or(&problem.config, |set| &set.config);
    facts.extend(config.iter().map(|config| ("Config", escape::terminal(config).into())));
    let left_out = results.class.iter().filter(|class| !class.left_out.is_empty());
    facts.extend(left_out.map(|class| ("Left out", line(&class.left_out.join("; ")))));
    facts.push(("Isolation", results.isolation.to_string()));
    facts.extend(results.shard.iter().map(|part| ("Shard", part.shard.to_string())));
    facts.push(("Grader", line(&results.grader)));
    facts.extend(problem.notes.iter().map(|note| ("Note", line(note))));
    facts
}

pub fn of_submission(submission: &Submission) -> Vec<Fact> {
    let mut facts = Vec::new();
    let doubts = submission.all_doubts().into_iter().filter(|_| submission.has_failed());
    facts.extend(doubts.map(|doubt| ("In doubt", doubt.to_string())));
    let diagnosis = submission.diagnosis.iter();
    facts.extend(diagnosis.map(|mistake| ("Diagnosis", format!("answers match {mistake}"))));
    facts.extend(words::adjustment(submission).map(|text| ("Adjustment", text)));
    let before = |moved: Moved| moved.from.map_or("no score".into(), |score| score.to_string());
    facts.extend(submission.grade.moved.map(|moved| ("Last grading", before(moved))));
    facts.extend(submission.notes.iter().map(|note| ("Note", note.clone())));
    facts.extend(submission.source.iter().map(|path| ("Source", escape::terminal(path).into())));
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
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(of, text)| (of, line(&text)))
        .collect()
}
