//! What the page's script reads. `page/model.js` has the same types.
//!
//! A submission's cases are parallel lists with one place for each of the page's case names, so
//! that a large class stays small and quick to parse.

use std::collections::BTreeMap;

use serde::Serialize;

use super::evidence::{Block, Blocks};
use super::{facts, leads};
use crate::grade::triage::{Distribution, Triage};
use crate::report::escape::{self, line};
use crate::report::outline::class::{self, Section};
use crate::report::outline::{self, Fact, Table};
use crate::report::{shell, words};
use crate::results::{
    CaseResult, Finding, GroupResult, Results, Score, Severity, Submission, Verdict, Workflow,
};

/// Past its share of this, a submission's failures keep only their reasons.
const MAX_EVIDENCE_BYTES: usize = 32 << 20;

#[derive(Serialize)]
pub struct Page<'a> {
    command: Workflow,
    complete: bool,
    title: String,
    facts: Vec<Fact>,
    cases: Vec<Case<'a>>,
    submissions: Vec<PageRow>,
    findings: Vec<Fault>,
    blocks: Blocks,
    distribution: Option<Distribution>,
    leads: Vec<Section>,
    tables: Vec<Table>,
    /// Those of a check. The script works out the others.
    headlines: Vec<Fact>,
    /// Whether the grid has a column for each group, which in a set is a problem.
    by_group: bool,
}

#[derive(Serialize)]
struct Case<'a> {
    name: String,
    /// The words of a command that select it.
    only: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<&'a serde_json::Value>,
}

#[derive(Serialize)]
struct PageRow {
    id: String,
    name: Option<String>,
    late: bool,
    verdict: Verdict,
    score: Option<Score>,
    max_score: Option<Score>,
    as_expected: Option<bool>,
    unscored: Option<String>,
    remarks: String,
    message: Option<String>,
    warnings: Option<String>,
    /// Its failed cases' own names, where the page's columns are only numbered.
    names: BTreeMap<usize, String>,
    facts: Vec<Fact>,
    groups: Vec<GroupResult>,
    /// The command that repeats a case, before and after the words that select it.
    repeat: Option<[String; 2]>,
    limit_us: u128,
    /// The cases that fail the run, if a baseline says anything of any case.
    regressed: Option<Vec<usize>>,
    /// `None` for a case that it was not given.
    verdicts: Vec<Option<Verdict>>,
    cpu_us: Vec<u64>,
    wall_us: Vec<u64>,
    memory_kib: Vec<u64>,
    /// Places in `Page::blocks`, by case.
    blocks: BTreeMap<usize, Vec<usize>>,
}

#[derive(Serialize)]
struct Fault {
    severity: Severity,
    code: String,
    place: String,
    message: String,
    blocks: Vec<usize>,
}

/// Which place a case has on the page. Generated cases may share an index, but not a name too.
type Columns<'a> = BTreeMap<(usize, &'a [u8]), usize>;

impl<'a> Page<'a> {
    /// For a set, `results` is what [`super::set::side_by_side`] makes of the `whole`.
    pub fn of(whole: &Results, results: &'a Results) -> Self {
        let mut columns = Columns::new();
        for case in results.submissions.iter().flat_map(|it| &it.cases) {
            columns.insert((case.index, &case.name), 0);
        }
        columns.values_mut().enumerate().for_each(|(place, column)| *column = place);
        let cases = columns.keys().map(|&(index, name)| Case {
            name: escape::terminal(name).into(),
            only: super::set::selection(whole, index, name),
            replay: results.replays.get(&index),
        });
        let mut blocks = Blocks::default();
        let findings =
            results.findings.iter().map(|it| Fault::of(it, whole, &mut blocks)).collect();
        let is_check = results.command == Workflow::Check;
        let solutions = whole.problems.iter().filter(|_| is_check);
        let mut solutions = solutions.flat_map(|problem| &problem.submissions);
        let rows = results.submissions.iter().enumerate().map(|(done, submission)| {
            let room = MAX_EVIDENCE_BYTES.saturating_sub(blocks.bytes);
            let most = blocks.bytes + room / (results.submissions.len() - done);
            let mut row = PageRow::of(submission, results, columns.len());
            for case in &submission.cases {
                let column = columns[&(case.index, &case.name[..])];
                row.set(column, case, evidence(case, &mut blocks, most, submission));
            }
            if results.command == Workflow::Grade {
                row.remarks = class::remarks(whole, done);
            }
            let own_cases = solutions.next().into_iter().flat_map(|solution| &solution.cases);
            let failures =
                own_cases.zip(&submission.cases).filter(|(own, _)| own.verdict.is_failure());
            for (own, case) in failures {
                let column = columns[&(case.index, &case.name[..])];
                row.names.insert(column, escape::terminal(&own.name).into());
            }
            row
        });
        let triage = (results.command == Workflow::Grade).then(|| Triage::of(whole));
        let column = |index| columns.range((index, &[][..])..).next().map(|(_, &column)| column);
        Self {
            command: results.command,
            complete: results.complete,
            title: facts::title(results),
            facts: facts::of_problem(whole),
            tables: facts::tables(whole),
            by_group: is_check || whole.set.is_some(),
            headlines: if is_check { outline::check::headlines(whole) } else { Vec::new() },
            cases: cases.collect(),
            submissions: rows.collect(),
            findings,
            blocks,
            leads: triage.iter().flat_map(|triage| leads::of(whole, triage, &column)).collect(),
            distribution: triage.and_then(|triage| triage.distribution),
        }
    }
}

impl PageRow {
    fn of(submission: &Submission, results: &Results, cases: usize) -> Self {
        let mut groups = submission.grade.groups.clone();
        for group in &mut groups {
            group.name = line(&group.name);
            group.blocked_by = group.blocked_by.as_deref().map(line);
        }
        let repeat = submission.repeat.as_ref().map(|repeat| {
            [&repeat.before, &repeat.after].map(|words| shell::line(words.iter().map(|it| &it[..])))
        });
        // A run of some cases, or a setter's solution that was cut short, is not meant to have one.
        let needs_score = results.command == Workflow::Grade || submission.grade.withheld;
        let unscored = submission.why_unscored().filter(|_| needs_score);
        let warnings = submission.warnings.as_deref().filter(|_| submission.has_failed());
        Self {
            id: line(&submission.id),
            name: submission.name.as_deref().map(line),
            late: submission.late,
            verdict: submission.verdict(),
            score: submission.grade.score.clone(),
            max_score: submission.grade.max_score.clone(),
            as_expected: submission.as_expected,
            unscored: unscored.map(|why| escape::terminal_lines(why.as_bytes())),
            remarks: String::new(),
            message: submission.message().map(|text| escape::terminal_lines(text)),
            warnings: warnings.map(escape::terminal_lines),
            names: BTreeMap::new(),
            facts: facts::of_submission(submission),
            groups,
            repeat,
            limit_us: submission.limits.unwrap_or(results.problem.limits).cpu.as_micros(),
            regressed: submission.cases.iter().any(|case| case.change.is_some()).then(Vec::new),
            verdicts: vec![None; cases],
            cpu_us: vec![0; cases],
            wall_us: vec![0; cases],
            memory_kib: vec![0; cases],
            blocks: BTreeMap::new(),
        }
    }

    fn set(&mut self, column: usize, case: &CaseResult, blocks: Vec<usize>) {
        self.verdicts[column] = Some(case.verdict);
        self.cpu_us[column] = case.cpu.as_micros() as u64;
        self.wall_us[column] = case.wall.as_micros() as u64;
        self.memory_kib[column] = case.memory.0.div_ceil(1024);
        if let Some(regressed) = self.regressed.as_mut().filter(|_| case.regressed()) {
            regressed.push(column);
        }
        if !blocks.is_empty() {
            self.blocks.insert(column, blocks);
        }
    }
}

impl Fault {
    fn of(finding: &Finding, results: &Results, blocks: &mut Blocks) -> Self {
        let help = finding.help.iter().map(|help| Block::Hint { text: line(help) });
        let mut own: Vec<_> = help.map(|help| blocks.add(help)).collect();
        if let Some(detail) = finding.detail.as_ref().filter(|_| blocks.bytes < MAX_EVIDENCE_BYTES)
        {
            own.extend(blocks.add_detail(detail, false));
        }
        let path = outline::check::short_path(results, &finding.path);
        Self {
            severity: finding.severity,
            code: line(finding.code.name()),
            place: words::place(&Finding { path, ..finding.clone() }),
            message: line(&finding.message),
            blocks: own,
        }
    }
}

/// The blocks of a case: all of them, while all blocks together take less than `most` bytes.
fn evidence(case: &CaseResult, blocks: &mut Blocks, most: usize, of: &Submission) -> Vec<usize> {
    let reason = (!case.reason().is_empty()).then(|| Block::Reason { text: words::reason(case) });
    let rerun = case.rerun.then(|| "run again alone".into());
    let remarks = words::remarks(case).chain(rerun).map(|text| Block::Remark { text });
    let mut own: Vec<_> = reason.into_iter().chain(remarks).map(|it| blocks.add(it)).collect();
    match &case.detail {
        Some(detail) if blocks.bytes < most => {
            own.extend(blocks.add_detail(detail, of.search.is_some()))
        }
        Some(_) => {
            let text =
                "The evidence is left out to keep this page small. Repeat the case to see it.";
            own.push(blocks.add(Block::Hint { text: text.into() }));
        }
        None => {}
    }
    own
}
