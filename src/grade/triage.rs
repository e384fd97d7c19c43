//! What a person should look at in a class's results.
//!
//! It is a function of the results alone, so merged shards give what one grading gives. A student
//! is known here by their place in `Results::submissions`, and a case by its `index`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use serde::Serialize;

use crate::base::text::ByteString;
use crate::compare::{Form, NearMiss, Numbers};
use crate::results::{CaseResult, Clip, Results, Setting, Submission, Verdict};

const BINS: usize = 10;
/// A case is flagged if at most one in this many passes it, of at least this many students.
const FEW_PASS: usize = 5;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Triage {
    /// `None` if nobody has a score.
    pub distribution: Option<Distribution>,
    /// The cases that anyone was judged on, in order.
    pub cases: Vec<PassRate>,
    pub near_misses: Vec<NearMisses>,
    pub settings: Vec<SettingWanted>,
    /// Students who pass a case only once its input is cleaned.
    pub need_cleaning: Vec<usize>,
    /// The largest group first.
    pub same_answers: Vec<SameAnswers>,
    /// Groups of students with one source, the largest first.
    pub identical: Vec<Vec<usize>>,
    /// For each import that is not installed, the students who have it.
    pub missing_imports: BTreeMap<String, Vec<usize>>,
    pub need_a_person: Vec<Ungraded>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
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

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub students: usize,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize)]
pub struct PassRate {
    pub index: usize,
    pub name: ByteString,
    pub passed: usize,
    /// The number of students who passed or failed it.
    pub judged: usize,
    /// The case, or the statement, may be at fault.
    pub nearly_all_fail: bool,
}

/// Students whose every failure has the right answer in the wrong form.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NearMisses {
    /// Such as `whitespace` or `answer amid extra text`.
    pub kind: String,
    pub students: Vec<usize>,
}

/// Students whose every failure one setting would allow.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SettingWanted {
    pub setting: Setting,
    pub students: Vec<usize>,
}

/// Students who fail the same cases with the same output. One alone is a group only if diagnosed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SameAnswers {
    pub students: Vec<usize>,
    /// The cases that they fail.
    pub cases: Vec<usize>,
    /// Completes "the answers match".
    pub diagnosis: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ungraded {
    pub student: usize,
    /// It may have several lines, and holds users' text.
    pub why: String,
}

impl Triage {
    pub fn of(results: &Results) -> Self {
        let students = &results.submissions;
        let near_misses = grouped(students, near_miss_kind).into_iter();
        let identical = grouped(students, |it| Some(&it.program.as_ref()?.source_hash));
        let ungraded =
            |(student, it)| Some(Ungraded { student, why: Submission::why_unscored(it)? });
        let mut missing_imports: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (place, student) in students.iter().enumerate() {
            for name in &student.missing_imports {
                missing_imports.entry(name.clone()).or_default().push(place);
            }
        }
        Self {
            missing_imports,
            distribution: distribution(students),
            cases: pass_rates(students),
            near_misses: near_misses
                .map(|(kind, students)| NearMisses { kind, students })
                .collect(),
            settings: grouped(students, setting_wanted)
                .into_iter()
                .map(|(setting, students)| SettingWanted { setting, students })
                .collect(),
            need_cleaning: (0..students.len())
                .filter(|&place| students[place].cases.iter().any(|case| case.needs_cleaning))
                .collect(),
            same_answers: same_answers(students),
            identical: identical.into_iter().map(|it| it.1).filter(|it| it.len() > 1).collect(),

            need_a_person: students.iter().enumerate().filter_map(ungraded).collect(),
        }
    }
}

/// The students who share each key, the largest group first.
fn grouped<'a, K: Hash + Eq>(
    students: &'a [Submission],
    key: impl Fn(&'a Submission) -> Option<K>,
) -> Vec<(K, Vec<usize>)> {
    let mut groups: HashMap<K, Vec<usize>> = HashMap::new();
    for (place, student) in students.iter().enumerate() {
        if let Some(key) = key(student) {
            groups.entry(key).or_default().push(place);
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, members)| (Reverse(members.len()), members[0]));
    groups
}

fn failures(student: &Submission) -> impl Iterator<Item = &CaseResult> {
    student.cases.iter().filter(|case| case.verdict.is_failure())
}

fn distribution(students: &[Submission]) -> Option<Distribution> {
    let mut scores: Vec<f64> =
        students.iter().filter_map(|student| Some(student.grade.score.as_ref()?.shown())).collect();
    scores.sort_by(f64::total_cmp);
    let (&min, &max, scored) = (scores.first()?, scores.last()?, scores.len());
    let full = students.iter().find_map(|student| Some(student.grade.max_score.as_ref()?.shown()));
    let rounded = |points: f64| (points * 100.0).round() / 100.0;
    let edge = |bin: usize| rounded(full.unwrap_or(max) * bin as f64 / BINS as f64);
    let mut bins: Vec<_> =
        (0..BINS).map(|bin| Bin { from: edge(bin), to: edge(bin + 1), students: 0 }).collect();
    for &score in &scores {
        let bin = bins.iter().rposition(|bin| bin.from <= score).unwrap_or(0);
        bins[bin].students += 1;
    }
    Some(Distribution {
        scored,
        full_marks: scores.iter().filter(|&&score| full.is_some_and(|full| score >= full)).count(),
        min,
        median: rounded((scores[(scored - 1) / 2] + scores[scored / 2]) / 2.0),
        mean: rounded(scores.iter().sum::<f64>() / scored as f64),
        max,
        bins,
    })
}

fn pass_rates(students: &[Submission]) -> Vec<PassRate> {
    let mut rates = BTreeMap::new();
    let cases = students.iter().flat_map(|student| &student.cases);
    for case in cases.filter(|case| !case.verdict.is_undecided()) {
        let blank = || PassRate { index: case.index, name: case.name.clone(), ..<_>::default() };
        let rate = rates.entry(case.index).or_insert_with(blank);
        rate.judged += 1;
        rate.passed += usize::from(case.verdict == Verdict::Accepted);
        rate.nearly_all_fail = rate.judged >= FEW_PASS && rate.passed * FEW_PASS <= rate.judged;
    }
    rates.into_values().collect()
}

fn setting_wanted(student: &Submission) -> Option<Setting> {
    let mut settings = failures(student).map(|case| case.detail().allowed_by().copied());
    let first = settings.next()??;
    settings.all(|other| other == Some(first)).then_some(first)
}

/// A student for whom a setting is named is listed only with that.
fn near_miss_kind(student: &Submission) -> Option<String> {
    if setting_wanted(student).is_some() {
        return None;
    }
    let kind = |case: &CaseResult| match case.detail.as_ref()?.near_miss()? {
        // A number that is nearly right is another answer all the same.
        NearMiss::Form(Form { numbers: Some(Numbers::Error { .. }), .. }) => None,
        miss @ (NearMiss::Form(_) | NearMiss::AmidText) => Some(miss.kind()),
        NearMiss::ExtraOutput | NearMiss::TooShort | NearMiss::NoOutput => None,
    };
    let kinds: BTreeSet<String> = failures(student).map(kind).collect::<Option<_>>()?;
    (!kinds.is_empty()).then(|| Vec::from_iter(kinds).join(", "))
}

fn same_answers(students: &[Submission]) -> Vec<SameAnswers> {
    let groups = grouped(students, wrong_answers).into_iter().map(|(_, members)| {
        let first = &students[members[0]];
        let cases = failures(first).map(|case| case.index).collect();
        SameAnswers { students: members, cases, diagnosis: first.diagnosis.clone() }
    });
    groups.filter(|group| group.students.len() > 1 || group.diagnosis.is_some()).collect()
}

/// A hash of a student's failures, made of what even a shortened detail keeps: the start of the
/// output, and the reason, which names the first difference.
fn wrong_answers(student: &Submission) -> Option<blake3::Hash> {
    let wrong = failures(student).any(|case| case.verdict == Verdict::WrongAnswer);
    if !wrong || near_miss_kind(student).is_some() || setting_wanted(student).is_some() {
        return None;
    }
    let mut hasher = blake3::Hasher::new();
    for case in failures(student) {
        let detail = case.detail.as_ref().filter(|_| case.verdict == Verdict::WrongAnswer);
        let answer = detail.map(|detail| {
            let output = detail.output();
            let start = output.map(|clip| &clip.start[..clip.start.len().min(Clip::SHORT)]);
            (detail.reason.to_string(), start.map(<[u8]>::trim_ascii_end))
        });
        hasher.update(&postcard::to_stdvec(&(case.index, case.verdict as u8, answer)).ok()?);
    }
    Some(hasher.finalize())
}
