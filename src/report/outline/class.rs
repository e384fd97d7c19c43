//! What deserves a look in a graded class.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Fact, named};
use crate::base::units::count;
use crate::grade::Triage;
use crate::grade::triage::{PassRate, SameAnswers, Ungraded};
use crate::report::words::{ACCEPTING_DOUBTS, NOT_HANDED_IN, adjustment, from_first_error, who};
use crate::report::{escape, shell};
use crate::results::{Results, Score, Submission, Verdict};

/// How many students an entry names.
const MAX_NAMED: usize = 30;
/// How many entries a terminal shows: of a list that is only a lead, and of one to be worked through.
const FEW: usize = 15;
const MANY: usize = 300;
const COMPILER_LINES: usize = 4;

pub(super) const ON_INPUTS: &str = "Cleaning removes a BOM, UTF-16 and CRLF, and ends the last line. \
If programs must cope with those, set `inputs = \"exact\"` in grader.toml; if not, `inputs = \"clean\"`.";

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub entries: Vec<Entry>,
    /// How many entries to show where there is no asking for more.
    #[serde(skip)]
    pub most: usize,
    pub advice: Vec<&'static str>,
}

#[derive(Default, Serialize)]
pub struct Entry {
    /// Its text, and then any figures, which line up with those of the other entries.
    pub cells: Vec<String>,
    /// Some lines that a compiler wrote.
    pub quote: Option<String>,
    pub notes: Vec<Fact>,
    /// By their place among the submissions. `None` stands for all who fail the case.
    pub students: Option<Vec<usize>>,
    /// The index of the case that shows it.
    pub case: Option<usize>,
}

impl Entry {
    fn new(text: String, students: &[usize]) -> Self {
        Self { cells: vec![text], students: Some(students.to_vec()), ..Self::default() }
    }
}

fn section(title: &str, most: usize, entries: impl Iterator<Item = Entry>) -> Option<Section> {
    let entries = Vec::from_iter(entries);
    let section = Section { title: title.into(), entries, most, advice: Vec::new() };
    (!section.entries.is_empty()).then_some(section)
}

/// The sections on one problem's cases and programs.
pub fn of_problem(results: &Results, triage: &Triage) -> Vec<Section> {
    let students = &results.submissions;
    let alike = |what: &str, places: &[usize]| {
        let failure = students[places[0]].cases.iter().find(|case| case.verdict.is_failure());
        let text = format!("{what}: {}", ids(results, places));
        Entry { case: failure.map(|case| case.index), ..Entry::new(text, places) }
    };
    let near_misses = triage.near_misses.iter().map(|group| alike(&group.kind, &group.students));
    let settings =
        triage.settings.iter().map(|group| alike(group.setting.as_written(), &group.students));
    let same_answers = triage.same_answers.iter().map(|group| same_answers(results, group));
    let identical = triage.identical.iter().map(|group| Entry::new(ids(results, group), group));
    let imports =
        triage.missing_imports.iter().map(|(name, group)| alike(&escape::line(name), group));
    let sections = [
        hardest_cases(&triage.cases),
        section("Do not compile", FEW, students.iter().enumerate().filter_map(compile_error)),
        section("Import what is not installed", FEW, imports),
        section("Fail only by the form of their output", FEW, near_misses),
        section("Fail only by prompts or exit code, which a setting allows", FEW, settings),
        cleaned_inputs(results, &triage.need_cleaning),
        section("Same wrong answers", FEW, same_answers),
        section("Identical sources", MANY, identical),
    ];
    sections.into_iter().flatten().collect()
}

fn cleaned_inputs(results: &Results, places: &[usize]) -> Option<Section> {
    let case = results.submissions[*places.first()?].cases.iter().find(|case| case.needs_cleaning);
    let entry =
        Entry { case: case.map(|case| case.index), ..Entry::new(ids(results, places), places) };
    let section = section("Pass only on a cleaned input", FEW, [entry].into_iter())?;
    Some(Section { advice: vec![ON_INPUTS], ..section })
}

/// The sections on students' scores, the most pressing last.
pub fn of_scores(results: &Results, triage: &Triage) -> Vec<Section> {
    let students = &results.submissions;
    let moved = students.iter().enumerate().filter_map(|(place, student)| {
        let [from, to] =
            [student.grade.moved?.from, student.grade.score.as_ref().map(Score::shown)]
                .map(|score| score.map_or("none".into(), |score| score.to_string()));
        Some(Entry::new(format!("{}: {from} → {to}", escape::line(&who(student))), &[place]))
    });
    let doubted = students.iter().enumerate().filter_map(|(place, student)| {
        let has_lost_points = student.doubts_accepted && student.has_failed();
        let doubts = has_lost_points.then(|| student.all_doubts())?;
        let doubts = Vec::from_iter(doubts.iter().map(ToString::to_string)).join("; ");
        let text = escape::line(&format!("{}: {doubts}", who(student)));
        (!doubts.is_empty()).then(|| Entry::new(text, &[place]))
    });
    let ungraded = section("Need a person", MANY, ungraded(results, &triage.need_a_person))
        .map(|section| Section { advice: advice(results), ..section });
    let sections = [
        section("Scores that moved", MANY, moved),
        section("Scored despite a doubt", MANY, doubted),
        ungraded,
    ];
    sections.into_iter().flatten().collect()
}

/// What goes beside a student's score: lateness, adjustments, notes and the telling failure.
pub fn remarks(results: &Results, place: usize) -> String {
    let student = &results.submissions[place];
    let mut remarks = Vec::from_iter(student.late.then(|| "late".to_owned()));
    remarks.extend(adjustment(student));
    remarks.extend(student.notes.iter().cloned());
    for (problem, part) in results.parts_of(place) {
        let missing = part.is_missing().then(|| NOT_HANDED_IN.into());
        let said = missing.into_iter().chain(adjustment(part));
        remarks.extend(said.map(|remark| format!("{}: {remark}", problem.name())));
    }
    let mut failures = student.cases.iter().filter(|case| case.verdict.is_failure());
    if let Some(case) = failures.find(|case| case.verdict == student.verdict()) {
        remarks.push(format!("{}: {}", String::from_utf8_lossy(&case.name), case.reason()));
    }
    escape::line(&remarks.join("; "))
}

fn ids(results: &Results, places: &[usize]) -> String {
    named(places.iter().map(|&place| &*results.submissions[place].id), MAX_NAMED)
}

fn hardest_cases(cases: &[PassRate]) -> Option<Section> {
    let mut failed = Vec::from_iter(cases.iter().filter(|case| case.passed < case.judged));
    failed.sort_by(|a, b| (a.passed * b.judged).cmp(&(b.passed * a.judged)));
    let entry = |case: &PassRate| {
        let flag = "nearly all fail: check the case and the statement";
        let cells = vec![
            escape::terminal(&case.name).into_owned(),
            format!("{}/{}", case.passed, case.judged),
            format!("{}%", case.passed * 100 / case.judged),
            if case.nearly_all_fail { flag.into() } else { String::new() },
        ];
        Entry { cells, case: Some(case.index), ..Entry::default() }
    };
    let flagged = cases.iter().filter(|case| case.nearly_all_fail).count();
    let entries = failed.into_iter().map(entry);
    section("Cases, the least passed first", flagged.clamp(FEW, MANY), entries)
}

/// A compiler's first error is its most telling.
fn compile_error((place, student): (usize, &Submission)) -> Option<Entry> {
    let message = student.message().filter(|_| student.verdict() == Verdict::CompileError)?;
    let message = escape::terminal_lines(message);
    // Python says where before it says what.
    let is_short = message.lines().count() <= COMPILER_LINES;
    let message = if is_short { &message } else { from_first_error(&message) };
    let quote = Vec::from_iter(message.lines().take(COMPILER_LINES)).join("\n");
    Some(Entry { quote: Some(quote), ..Entry::new(escape::line(&who(student)), &[place]) })
}

fn same_answers(results: &Results, group: &SameAnswers) -> Entry {
    let first = &results.submissions[group.students[0]];
    let case = first.cases.iter().find(|case| case.verdict == Verdict::WrongAnswer);
    let diagnosis = group.diagnosis.iter().map(|found| ("the answers match", escape::line(found)));
    let command = first.repeat.as_ref().zip(case);
    let command = command.map(|(repeat, case)| ("see it:", shell::repeat(repeat, &case.name)));
    let cases = count(group.cases.len(), "case");
    let text = format!("{}: wrong on {cases}", ids(results, &group.students));
    Entry {
        notes: diagnosis.chain(command).collect(),
        case: case.map(|case| case.index),
        ..Entry::new(text, &group.students)
    }
}

/// One entry for each cause.
fn ungraded(results: &Results, all: &[Ungraded]) -> impl Iterator<Item = Entry> {
    let mut by_cause: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for Ungraded { student, why } in all {
        by_cause.entry(why.trim_end()).or_default().push(*student);
    }
    let mut by_cause = Vec::from_iter(by_cause);
    by_cause.sort_by_key(|(_, places)| places[0]);
    by_cause.into_iter().map(|(why, places)| {
        let why = escape::terminal_lines(why.as_bytes());
        let students = Vec::from_iter(places.iter().map(|&place| &results.submissions[place]));
        let names = Vec::from_iter(students.iter().map(|student| escape::line(&who(student))));
        let sources = students.iter().filter_map(|student| student.source.as_ref()).take(FEW);
        let notes = sources.map(|path| ("in", escape::terminal(path).into_owned())).collect();
        Entry { notes, ..Entry::new(format!("{}: {why}", names.join(", ")), &places) }
    })
}

fn advice(results: &Results) -> Vec<&'static str> {
    let mut advice = vec![match results.set {
        None => {
            "mend these and grade again, or give a score in a `score` column of adjustments.csv"
        }
        Some(_) => {
            "mend these and grade again, or give a score in the `problem` and `score` columns of \
             adjustments.csv"
        }
    }];
    if results
        .submissions
        .iter()
        .any(|student| student.grade.withheld && student.grade.score.is_none())
    {
        advice
            .extend([ACCEPTING_DOUBTS, "--accept-doubtful=ID,ID does so for those students alone"]);
    }
    advice
}
