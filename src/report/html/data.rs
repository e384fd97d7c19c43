//! What the page's script reads. `page/model.js` has the same types.
//!
//! The cases of all problems stand side by side. A submission's cases are parallel lists with one
//! place for each of them, so that a large class stays small and quick to parse.

use std::collections::{BTreeMap, HashMap};

use serde::{Serialize, Serializer};

use super::facts::{self, Message};
use crate::program::CodeFile;
use crate::report::escape::{self, line};
use crate::report::failure::{self, Exhibit, Quote, QuoteRole, Room};
use crate::report::outline::class::{self, Distribution, Section};
use crate::report::outline::{self, Fact, Table};
use crate::report::{shell, words};
use crate::results::{
    CaseResult, Detail, Finding, GroupResult, ProblemResults, Repeat, Results, Score, Severity,
    Submission, Total, Verdict, Workflow,
};

/// Past its share of this, a submission's failures keep only their reasons.
const MAX_EVIDENCE_BYTES: usize = 32 << 20;
/// Past its share of this, a submission's files keep only their names.
const MAX_CODE_BYTES: usize = 32 << 20;
const ROOM: Room = Room { context: 8, data: usize::MAX, said: usize::MAX };
const LEFT_OUT: &str =
    "The evidence is left out to keep this page small. Repeat the case to see it.";

#[derive(Serialize)]
pub struct Page<'a> {
    command: Workflow,
    complete: bool,
    title: String,
    facts: Vec<Fact>,
    cases: Vec<PageCase<'a>>,
    submissions: Vec<PageRow>,
    findings: Vec<PageFinding>,
    blocks: Exhibits,
    distribution: Option<Distribution>,
    leads: Vec<Section>,
    tables: Vec<Table>,
    /// Those of a check, or the result of a command under test. The script works out the others.
    headlines: Vec<Fact>,
}

#[derive(Serialize)]
struct PageCase<'a> {
    name: String,
    /// Its place in a row's `parts`.
    part: usize,
    /// The words of a command that select it.
    only: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<&'a serde_json::Value>,
}

#[derive(Default, Serialize)]
struct PageRow {
    id: String,
    name: Option<String>,
    late: bool,
    under_test: bool,
    verdict: Verdict,
    score: Option<Score>,
    max_score: Option<Score>,
    as_expected: Option<bool>,
    needs_review: bool,
    remarks: String,
    /// What stands between it and its marks, apart from its cases.
    messages: Vec<Message>,
    /// Its failed cases' own names, where the page's columns are only numbered.
    names: BTreeMap<usize, String>,
    facts: Vec<Fact>,
    groups: Vec<GroupResult>,
    parts: Vec<RowPart>,
    /// The cases that fail the run, if a baseline says anything of any case.
    regressed: Option<Vec<usize>>,
    /// The input that `stress` found, which no file holds.
    counterexample: Option<String>,
    /// `None` for a case that it was not given.
    verdicts: Vec<Option<Verdict>>,
    /// For a command under test, what a test runner would call each of them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    outcomes: BTreeMap<usize, String>,
    cpu_us: Vec<u128>,
    wall_us: Vec<u128>,
    memory_kib: Vec<u64>,
    /// Places in `Page::blocks`, by case.
    blocks: BTreeMap<usize, Vec<usize>>,
}

/// What differs between the problems of one row.
#[derive(Serialize)]
struct RowPart {
    /// Empty unless it is of a set.
    problem: String,
    verdict: Verdict,
    needs_review: bool,
    code: Vec<CodeFile>,
    limit_us: u128,
    /// The command that repeats a case, before and after the words that select it.
    repeat: Option<[String; 2]>,
}

#[derive(Serialize)]
struct PageFinding {
    severity: Severity,
    code: String,
    place: String,
    message: String,
    blocks: Vec<usize>,
}

/// A case's part, index and name. Generated cases may share an index, but not a name too.
type ColumnKey<'a> = (usize, usize, &'a [u8]);

impl<'a> Page<'a> {
    pub fn of(results: &'a Results) -> Self {
        let (command, mut blocks) = (results.command(), Exhibits::default());
        let is_check = command == Workflow::Check;
        // No solution is for two problems, so they share the columns, which are numbered.
        let is_numbered = is_check && results.set.is_some();
        let key = |part: usize, case: &'a CaseResult| -> ColumnKey<'a> {
            (part, case.index, if is_numbered { &[] } else { &case.name })
        };
        let totals: Vec<_> = match is_numbered {
            true => results.problems.iter().flat_map(ProblemResults::totals).collect(),
            false => results.totals().collect(),
        };
        let mut columns = BTreeMap::new();
        for (part, submission) in totals.iter().flat_map(|total| total.submissions().enumerate()) {
            columns.extend(submission.cases.iter().map(|case| (key(part, case), 0)));
        }
        columns.values_mut().enumerate().for_each(|(place, column)| *column = place);

        let findings =
            results.all_findings().map(|found| PageFinding::of(found, results, &mut blocks));
        let (findings, mut submissions) = (findings.collect(), Vec::new());
        let mut code_room = MAX_CODE_BYTES;
        for (done, &total) in totals.iter().enumerate() {
            let share = MAX_EVIDENCE_BYTES.saturating_sub(blocks.bytes) / (totals.len() - done);
            let (mut row, most) =
                (PageRow::of(total, command, columns.len()), blocks.bytes + share);
            code_room -= row.add_code(total, code_room / (totals.len() - done));
            for (part, submission) in total.submissions().enumerate() {
                for case in &submission.cases {
                    let column = columns[&key(part, case)];
                    row.set(column, case, blocks.add_case(case, most));
                    if submission.under_test && command == Workflow::Run {
                        row.outcomes.insert(column, words::verdict(case, true));
                    }
                    if is_numbered && case.verdict.is_failure() {
                        row.names.insert(column, escape::terminal(&case.name).into());
                    }
                }
            }
            submissions.push(row);
        }
        let column = |part, index| Some(*columns.range((part, index, &[][..])..).next()?.1);
        let is_class = command == Workflow::Grade;
        Self {
            command,
            complete: results.is_complete(),
            title: facts::title(results),
            facts: facts::of_problems(results),
            tables: facts::tables(results),
            headlines: facts::headlines(results),
            cases: columns.keys().map(|&key| PageCase::of(results, key)).collect(),
            leads: if is_class { leads(results, column) } else { Vec::new() },
            distribution: class::distribution(results).filter(|_| is_class),
            submissions,
            findings,
            blocks,
        }
    }
}

/// The most pressing come first, and the problems of a set share each section. `column` gives the
/// place on the page of a part's case.
fn leads(results: &Results, column: impl Fn(usize, usize) -> Option<usize>) -> Vec<Section> {
    let mut sections = Vec::from_iter(class::of_scores(results).into_iter().rev());
    for (part, problem) in results.problems.iter().enumerate() {
        for mut section in class::of_problem(&problem.submissions) {
            for entry in &mut section.entries {
                entry.cells[0].insert_str(0, &line(&problem.label("")));
                entry.case = entry.case.and_then(|index| column(part, index));
            }
            match sections.iter_mut().find(|other| other.title == section.title) {
                Some(same) => same.entries.append(&mut section.entries),
                None => sections.push(section),
            }
        }
    }
    sections.retain(|section| !section.entries.is_empty());
    for section in &mut sections {
        section.entries.sort_by(|one, other| one.pass_rate.total_cmp(&other.pass_rate));
    }
    sections
}

impl<'a> PageCase<'a> {
    fn of(results: &'a Results, (part, index, name): ColumnKey) -> Self {
        let (problem, only) = (&results.problems[part], shell::repeat(&Repeat::default(), name));
        let name = match &problem.name {
            Some(_) if problem.command == Workflow::Check => {
                return Self { name: format!("case {}", index + 1), part, only, replay: None };
            }
            Some(problem) => format!("{}/{}", line(problem), escape::terminal(name)),
            None => escape::terminal(name).into(),
        };
        Self { name, part, only, replay: problem.replays.get(&index) }
    }
}

impl PageRow {
    fn of(total: Total, command: Workflow, cases: usize) -> Self {
        let Total { student, grade, .. } = total;
        let mut groups = grade.groups.clone();
        for group in &mut groups {
            group.name = line(&group.name);
            group.blocked_by = group.blocked_by.as_deref().map(line);
        }
        let part = |(problem, part): (&ProblemResults, &Submission)| RowPart {
            problem: line(problem.name()),
            verdict: part.verdict(),
            needs_review: command == Workflow::Grade && part.why_unscored().is_some(),
            code: Vec::new(),
            limit_us: part.limits.unwrap_or(problem.problem.limits).cpu.as_micros(),
            repeat: part.repeat.as_ref().map(|Repeat { before, after }| {
                [before, after].map(|words| shell::line(words.iter().map(|word| &word[..])))
            }),
        };
        // A run of some cases, or a setter's solution that was cut short, is not meant to have one.
        let unscored =
            total.why_unscored().filter(|_| command == Workflow::Grade || grade.withheld);
        let problem = total.parts().find_map(|(problem, _)| problem.name.as_ref());
        let found = student.search.as_ref().and_then(|_| student.cases.first()?.detail().input());
        let found = found.filter(|input| input.is_whole());
        let mut all_cases = total.submissions().flat_map(|part| &part.cases);
        Self {
            id: line(&match problem {
                Some(problem) if !total.is_of_set => format!("{problem}/{}", student.id),
                _ => total.id(),
            }),
            name: student.name.as_deref().map(line),
            late: student.late,
            under_test: student.under_test,
            verdict: total.verdict(),
            score: grade.score.clone(),
            max_score: grade.max_score.clone(),
            as_expected: student.as_expected,
            needs_review: unscored.is_some(),
            remarks: if command == Workflow::Grade { class::remarks(total) } else { String::new() },
            messages: facts::messages(total, unscored),
            facts: facts::of_total(total),
            groups,
            parts: total.parts().map(part).collect(),
            regressed: all_cases.any(|case| case.change.is_some()).then(Vec::new),
            counterexample: found.and_then(|input| String::from_utf8(input.start.to_vec()).ok()),
            verdicts: vec![None; cases],
            cpu_us: vec![0; cases],
            wall_us: vec![0; cases],
            memory_kib: vec![0; cases],
            ..Self::default()
        }
    }

    /// With the text of each file that still fits in `room` bytes. Returns how many it took.
    fn add_code(&mut self, total: Total, room: usize) -> usize {
        let mut used = 0;
        for (part, submission) in self.parts.iter_mut().zip(total.submissions()) {
            for file in submission.code.iter() {
                let text = file.text.as_ref().filter(|text| used + text.len() <= room);
                used += text.map_or(0, String::len);
                let text = text.map(|text| escape::terminal_lines(text.as_bytes()));
                part.code.push(CodeFile { name: line(&file.name), text });
            }
        }
        used
    }

    fn set(&mut self, column: usize, case: &CaseResult, blocks: Vec<usize>) {
        self.verdicts[column] = Some(case.verdict);
        self.cpu_us[column] = case.cpu.as_micros();
        self.wall_us[column] = case.wall.as_micros();
        self.memory_kib[column] = case.memory.0.div_ceil(1024);
        if let Some(regressed) = self.regressed.as_mut().filter(|_| case.regressed()) {
            regressed.push(column);
        }
        if !blocks.is_empty() {
            self.blocks.insert(column, blocks);
        }
    }
}

impl PageFinding {
    fn of(finding: &Finding, results: &Results, blocks: &mut Exhibits) -> Self {
        let mut own =
            Vec::from_iter(finding.help.iter().map(|help| blocks.add(Exhibit::hint("help", help))));
        if let Some(detail) = finding.detail.as_ref().filter(|_| blocks.bytes < MAX_EVIDENCE_BYTES)
        {
            own.extend(blocks.add_detail(detail));
        }
        let place = words::place(&outline::check::with_short_path(results.path(), finding));
        let (code, message) = (line(finding.code.name()), line(&finding.message));
        Self { severity: finding.severity, code, place, message, blocks: own }
    }
}

/// Exhibits, each known by its place in the order of arrival. One that many failures share is stored
/// once.
#[derive(Default)]
struct Exhibits {
    places: HashMap<Exhibit, usize>,
    /// About how much of the page they take.
    bytes: usize,
}

impl Exhibits {
    fn add(&mut self, block: Exhibit) -> usize {
        let next = self.places.len();
        *self.places.entry(block).or_insert_with_key(|block| {
            self.bytes += serde_json::to_vec(block).map_or(0, |json| json.len());
            next
        })
    }

    /// With its evidence, while all blocks together take less than `most` bytes.
    fn add_case(&mut self, case: &CaseResult, most: usize) -> Vec<usize> {
        let mut own = Vec::new();
        for text in words::notes(case) {
            let label =
                if own.is_empty() && !case.reason().is_empty() { "reason" } else { "remark" };
            own.push(self.add(Exhibit::Hint { label, text }));
        }
        match &case.detail {
            Some(detail) if self.bytes < most => own.extend(self.add_detail(detail)),
            Some(_) => own.push(self.add(Exhibit::hint("hint", LEFT_OUT))),
            None => {}
        }
        own
    }

    fn add_detail(&mut self, detail: &Detail) -> Vec<usize> {
        let mut blocks = failure::blocks(detail, ROOM);
        // The page has a replay in its place.
        blocks
            .retain(|block| !matches!(block, Exhibit::Text(Quote { role: QuoteRole::Scene, .. })));
        // The pane is short, so what explains the most comes first.
        blocks.sort_by_key(|block| match block {
            Exhibit::Text(Quote { role: QuoteRole::Input, .. }) => 3,
            Exhibit::Text(Quote { role: QuoteRole::Said, .. }) => 2,
            Exhibit::Hint { .. } => 1,
            _ => 0,
        });
        blocks.into_iter().map(|block| self.add(block)).collect()
    }
}

impl Serialize for Exhibits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut blocks: Vec<_> = self.places.iter().collect();
        blocks.sort_unstable_by_key(|&(_, place)| place);
        serializer.collect_seq(blocks.into_iter().map(|(block, _)| block))
    }
}
