//! What deserves a look in a graded class.
//!
//! It is a function of the results alone, so merged shards give what one grading gives. A student
//! is known here by their place among the submissions, and a case by its `index`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use serde::Serialize;

use super::Fact;
use crate::base::units::count;
use crate::compare::{Form, NearMiss, Numbers};
use crate::report::words::{self, adjustment, named, who};
use crate::report::{escape, shell};
use crate::results::{
    CaseResult, Clip, Results, Score, Setting, State, Submission, Total, Verdict,
};

/// How many students an entry names.
const MAX_NAMED: usize = 30;
/// How many entries a terminal shows: of a list that is only a lead, and of one to be worked through.
const FEW: usize = 15;
const MANY: usize = 300;
const COMPILER_LINES: usize = 4;
const BINS: usize = 10;
/// A case is flagged if at most one in this many passes it, of at least this many students.
const FEW_PASS: usize = 5;

#[derive(Serialize)]
pub struct Section {
    pub title: &'static str,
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
    /// `None` stands for all who fail the case.
    pub students: Option<Vec<usize>>,
    /// The case that shows it.
    pub case: Option<usize>,
    /// The share that passes its case, in a list that is ranked by that.
    #[serde(skip)]
    pub pass_rate: f64,
}

#[derive(Serialize)]
pub struct Distribution {
    /// The number of students with a score.
    pub scored: usize,
    pub full_marks: usize,
    pub min: f64,
    pub median: f64,
    pub mean: f64,
    pub max: f64,
    /// Of equal width, from zero to full marks. The last also holds full marks and more.
    pub bins: Vec<Bin>,
}

#[derive(Serialize)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub students: usize,
}

impl Entry {
    fn new(text: String, students: &[usize]) -> Self {
        Self { cells: vec![text], students: Some(students.to_vec()), ..Self::default() }
    }
}

fn section(title: &'static str, most: usize, entries: impl Iterator<Item = Entry>) -> Section {
    Section { title, entries: entries.collect(), most, advice: Vec::new() }
}

/// The sections on one problem's cases and programs: always the same ones, even if empty.
pub fn of_problem(students: &[Submission]) -> Vec<Section> {
    let ids =
        |places: &[usize]| named(places.iter().map(|&place| who(&students[place])), MAX_NAMED);
    let alike = |(what, places): (String, Vec<usize>)| Entry {
        case: failures(&students[places[0]]).next().map(|case| case.index),
        ..Entry::new(format!("{}: {}", escape::line(&what), ids(&places)), &places)
    };
    let imports = grouped(students, |student| student.missing_imports.clone()).map(alike);
    let near_misses = grouped(students, near_miss_kind).map(alike);
    let settings = grouped(students, |student| Some(setting_wanted(student)?.as_written().into()));
    let cleaned =
        grouped(students, |student| cleaned_case(student).map(drop)).map(|((), places)| Entry {
            case: cleaned_case(&students[places[0]]),
            ..Entry::new(ids(&places), &places)
        });
    // One student alone is a group only if diagnosed.
    let same_answers = grouped(students, wrong_answers)
        .filter(|(_, places)| places.len() > 1 || students[places[0]].diagnosis.is_some())
        .map(|(_, places)| same_answers(&students[places[0]], &ids(&places), &places));
    let identical = grouped(students, hash_of_work)
        .filter(|(_, places)| places.len() > 1)
        .map(|(_, places)| Entry::new(ids(&places), &places));
    vec![
        hardest_cases(students),
        section("Do not compile", FEW, students.iter().enumerate().filter_map(compile_error)),
        section("Import what is not installed", FEW, imports),
        section("Fail only by the form of their output", FEW, near_misses),
        section(
            "Fail only by prompts or exit code, which a setting allows",
            FEW,
            settings.map(alike),
        ),
        Section {
            advice: vec![words::ON_INPUTS],
            ..section("Pass only on a cleaned input", FEW, cleaned)
        },
        section("Same wrong answers", FEW, same_answers),
        section("Identical sources", MANY, identical),
    ]
}

/// The sections on students' scores, the most pressing last.
pub fn of_scores(results: &Results) -> Vec<Section> {
    let entry = |total: Total, text: String| {
        Entry::new(escape::line(&format!("{}: {text}", who(total.student))), &[total.index])
    };
    // A first mark is no news.
    let is_newly_marked = |total: &Total| {
        total.grade.moved.is_some_and(|moved| moved.from.is_none())
            && total.submissions().any(|part| part.marking.is_some())
    };
    let moved = results.totals().filter(|total| !is_newly_marked(total)).filter_map(|total| {
        let [from, to] = [total.grade.moved?.from, total.grade.score.as_ref().map(Score::shown)]
            .map(|score| score.map_or("none".into(), |score| score.to_string()));
        Some(entry(total, format!("{from} → {to}")))
    });
    let doubted = results.totals().filter_map(|total| {
        let failed = total.submissions().filter(|part| part.doubts_accepted && part.has_failed());
        let doubts: BTreeSet<_> = failed.flat_map(Submission::all_doubts).collect();
        let doubts = Vec::from_iter(doubts.iter().map(ToString::to_string)).join("; ");
        (!doubts.is_empty()).then(|| entry(total, doubts))
    });
    vec![
        section("Scores that moved", MANY, moved),
        section("Scored, but the fault may not be theirs", MANY, doubted),
        needing_review(results),
    ]
}

/// What goes beside a student's score: lateness, adjustments, notes and the telling failure.
pub fn remarks(total: Total) -> String {
    let mut remarks = Vec::from_iter(total.student.late.then(|| "late".to_owned()));
    if let (None, Some(points)) = (&total.grade.score, &total.grade.automatic) {
        remarks.push(format!("{points} from the cases"));
    }
    remarks.extend(adjustment(total.grade));
    remarks.extend(total.notes().into_iter().cloned());
    if total.is_of_set {
        for (problem, part) in total.parts() {
            let missing = part.is_missing().then(|| words::NOT_HANDED_IN.into());
            let said = missing.into_iter().chain(adjustment(&part.grade));
            remarks.extend(said.map(|remark| problem.label(&remark)));
        }
    } else if let Some(case) = failures(total.student).find(|case| case.verdict == total.verdict())
    {
        remarks.push(format!("{}: {}", String::from_utf8_lossy(&case.name), case.reason()));
    }
    escape::line(&remarks.join("; "))
}

/// `None` if nobody has a score.
pub fn distribution(results: &Results) -> Option<Distribution> {
    let mut scores: Vec<f64> =
        results.totals().filter_map(|total| Some(total.grade.score.as_ref()?.shown())).collect();
    scores.sort_by(f64::total_cmp);
    let (&min, &max, scored) = (scores.first()?, scores.last()?, scores.len());
    let full = results.totals().find_map(|total| Some(total.grade.max_score.as_ref()?.shown()));
    let rounded = |points: f64| (points * 100.0).round() / 100.0;
    let edge = |bin: usize| rounded(full.unwrap_or(max) * bin as f64 / BINS as f64);
    let mut bins: Vec<_> =
        (0..BINS).map(|bin| Bin { from: edge(bin), to: edge(bin + 1), students: 0 }).collect();
    for &score in &scores {
        let bin = bins.iter().rposition(|bin| bin.from <= score).unwrap_or(0);
        bins[bin].students += 1;
    }
    let full_marks = scores.iter().filter(|&&score| full.is_some_and(|full| score >= full)).count();
    let median = rounded((scores[(scored - 1) / 2] + scores[scored / 2]) / 2.0);
    let mean = rounded(scores.iter().sum::<f64>() / scored as f64);
    Some(Distribution { scored, full_marks, min, median, mean, max, bins })
}

/// The places of the students who have each key, the largest group first.
fn grouped<'a, Key: Hash + Ord, Keys: IntoIterator<Item = Key>>(
    students: &'a [Submission],
    keys: impl Fn(&'a Submission) -> Keys,
) -> std::vec::IntoIter<(Key, Vec<usize>)> {
    let mut groups: HashMap<Key, Vec<usize>> = HashMap::new();
    for (place, student) in students.iter().enumerate() {
        keys(student).into_iter().for_each(|key| groups.entry(key).or_default().push(place));
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort();
    groups.sort_by_key(|(_, places)| (Reverse(places.len()), places[0]));
    groups.into_iter()
}

fn failures(student: &Submission) -> impl Iterator<Item = &CaseResult> {
    student.cases.iter().filter(|case| case.verdict.is_failure())
}

/// Starter code is nobody's work.
fn hash_of_work(student: &Submission) -> Option<&String> {
    let hash = student.written_hash.as_ref().unwrap_or(&student.program.as_ref()?.source_hash);
    if hash.is_empty() { None } else { Some(hash) }
}

fn cleaned_case(student: &Submission) -> Option<usize> {
    Some(student.cases.iter().find(|case| case.needs_cleaning)?.index)
}

/// The one setting that would allow all of a student's failures.
fn setting_wanted(student: &Submission) -> Option<Setting> {
    let mut settings = failures(student).map(|case| case.detail().allowed_by().copied());
    let first = settings.next()??;
    settings.all(|other| other == Some(first)).then_some(first)
}

/// For a student whose every failure has the right answer in the wrong form, unless a setting is
/// named for them.
fn near_miss_kind(student: &Submission) -> Option<String> {
    let kind = |case: &CaseResult| match case.detail().near_miss()? {
        // A number that is nearly right is another answer all the same.
        NearMiss::Form(Form { numbers: Some(Numbers::Error { .. }), .. }) => None,
        miss @ NearMiss::Form(Form { order: true, .. }) => {
            Some(format!("{}, which {} allows", miss.kind(), Form::ANY_ORDER))
        }
        miss @ (NearMiss::Form(_) | NearMiss::AmidText) => Some(miss.kind()),
        NearMiss::ExtraOutput | NearMiss::TooShort | NearMiss::NoOutput => None,
    };
    let kinds: BTreeSet<String> = failures(student).map(kind).collect::<Option<_>>()?;
    (!kinds.is_empty() && setting_wanted(student).is_none())
        .then(|| Vec::from_iter(kinds).join(", "))
}

/// A hash of a student's failures, made of what even a shortened detail keeps: the start of the
/// output, and the reason, which names the first difference.
fn wrong_answers(student: &Submission) -> Option<[u8; 32]> {
    let wrong = failures(student).any(|case| case.verdict == Verdict::WrongAnswer);
    if !wrong || near_miss_kind(student).is_some() || setting_wanted(student).is_some() {
        return None;
    }
    let mut hasher = blake3::Hasher::new();
    for case in failures(student) {
        let start =
            case.detail().output().map(|clip| &clip.start[..clip.start.len().min(Clip::SHORT)]);
        let is_answer = case.verdict == Verdict::WrongAnswer;
        let answer =
            is_answer.then(|| (case.reason().to_string(), start.map(<[u8]>::trim_ascii_end)));
        hasher.update(&postcard::to_stdvec(&(case.index, case.verdict as u8, answer)).ok()?);
    }
    Some(hasher.finalize().into())
}

fn same_answers(first: &Submission, ids: &str, places: &[usize]) -> Entry {
    let case = first.cases.iter().find(|case| case.verdict == Verdict::WrongAnswer);
    let diagnosis = first.diagnosis.iter().map(|found| ("the answers match", escape::line(found)));
    let command = first.repeat.as_ref().zip(case);
    let command = command.map(|(repeat, case)| ("see it:", shell::repeat(repeat, &case.name)));
    let text = format!("{ids}: wrong on {}", count(failures(first).count(), "case"));
    let notes = diagnosis.chain(command).collect();
    Entry { notes, case: case.map(|case| case.index), ..Entry::new(text, places) }
}

fn hardest_cases(students: &[Submission]) -> Section {
    let mut rates = BTreeMap::new();
    let cases = students.iter().flat_map(|student| &student.cases);
    for case in cases.filter(|case| !case.verdict.is_undecided()) {
        let (_, passed, judged) = rates.entry(case.index).or_insert((case, 0, 0));
        *passed += usize::from(case.verdict == Verdict::Accepted);
        *judged += 1;
    }
    let mut failed =
        Vec::from_iter(rates.into_values().filter(|(_, passed, judged)| passed < judged));
    failed.sort_by(|(_, a, of_a), (_, b, of_b)| (a * of_b).cmp(&(b * of_a)));
    let (mut entries, mut flagged) = (Vec::new(), 0);
    for (case, passed, judged) in failed {
        let mut flag = "";
        if judged >= FEW_PASS && passed * FEW_PASS <= judged {
            flag = "nearly all fail: check the case and the statement";
            flagged += 1;
        }
        let (name, percent) = (escape::terminal(&case.name).into(), passed * 100 / judged);
        let cells = vec![name, format!("{passed}/{judged}"), format!("{percent}%"), flag.into()];
        let pass_rate = passed as f64 / judged as f64;
        entries.push(Entry { cells, pass_rate, case: Some(case.index), ..Entry::default() });
    }
    section("Cases, the least passed first", flagged.clamp(FEW, MANY), entries.into_iter())
}

/// A compiler's first error is its most telling.
fn compile_error((place, student): (usize, &Submission)) -> Option<Entry> {
    let State::CompileError(message) = &student.state else { return None };
    let message = escape::terminal_lines(message);
    // Python says where before it says what.
    let is_short = message.lines().count() <= COMPILER_LINES;
    let message = if is_short { &message } else { words::from_first_error(&message) };
    let quote = Vec::from_iter(message.lines().take(COMPILER_LINES)).join("\n");
    Some(Entry { quote: Some(quote), ..Entry::new(escape::line(&who(student)), &[place]) })
}

/// One entry for each cause.
fn needing_review(results: &Results) -> Section {
    let mut by_cause: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for total in results.totals() {
        let Some(why) = total.why_unscored() else { continue };
        by_cause
            .entry(escape::terminal_lines(why.trim_end().as_bytes()))
            .or_default()
            .push(total.index);
    }
    let mut by_cause = Vec::from_iter(by_cause);
    by_cause.sort_by_key(|(_, places)| places[0]);
    let entries = by_cause.into_iter().map(|(why, places)| {
        let students = places.iter().map(|&place| results.total(place).student);
        let names = Vec::from_iter(students.clone().map(|student| escape::line(&who(student))));
        let sources = students.filter_map(|student| student.source.as_ref()).take(FEW);
        let notes = sources.map(|path| ("in", escape::terminal(path).into_owned())).collect();
        Entry { notes, ..Entry::new(format!("{}: {why}", names.join(", ")), &places) }
    });
    let mut advice = vec![match results.set {
        None => "fix these and grade again, or give a score in a `score` column of adjustments.csv",
        Some(_) => {
            "fix these and grade again, or give a score in the `problem` and `score` columns of \
                    adjustments.csv"
        }
    }];
    if results.totals().all(|total| total.grade.score.is_some() || total.awaits_marks()) {
        advice.clear();
    }
    if results.totals().any(Total::awaits_marks) {
        advice.push("fill in marks.csv in the out folder, and grade again");
    }
    if results.totals().any(|total| total.grade.withheld && total.grade.score.is_none()) {
        advice.push(words::ACCEPTING_DOUBTS);
        advice.push("--accept-doubtful=ID,ID does so for those students alone");
    }
    Section { advice, ..section("Needs review", MANY, entries) }
}
