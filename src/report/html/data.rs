//! What the page's script reads. `page/model.js` has the same types.
//!
//! A submission's cases are parallel lists with one place for each of the page's case names, so
//! that a large class stays small and quick to parse.

use std::collections::BTreeMap;

use serde::Serialize;

use super::evidence::{Block, Blocks};
use super::leads::{self, Lead};
use crate::grade::triage::{Distribution, Triage};
use crate::report::escape::{self, line};
use crate::report::{shell, words};
use crate::results::{
    CaseResult, Finding, GroupResult, Moved, Results, Score, Severity, Submission, Verdict,
    Workflow,
};

/// Past its share of this, a submission's failures keep only their reasons.
const MAX_EVIDENCE_BYTES: usize = 32 << 20;

#[derive(Serialize)]
pub struct Page<'a> {
    command: Workflow,
    complete: bool,
    title: String,
    facts: Vec<(&'static str, String)>,
    cases: Vec<Case<'a>>,
    submissions: Vec<PageRow>,
    findings: Vec<Fault>,
    blocks: Blocks,
    distribution: Option<Distribution>,
    leads: Vec<Lead>,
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
    message: Option<String>,
    facts: Vec<(&'static str, String)>,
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
        let findings = results.findings.iter().map(|it| Fault::of(it, &mut blocks)).collect();
        let rows = results.submissions.iter().enumerate().map(|(done, submission)| {
            let room = MAX_EVIDENCE_BYTES.saturating_sub(blocks.bytes);
            let most = blocks.bytes + room / (results.submissions.len() - done);
            let mut row = PageRow::of(submission, results, columns.len());
            for case in &submission.cases {
                let column = columns[&(case.index, &case.name[..])];
                row.set(column, case, evidence(case, &mut blocks, most));
            }
            row
        });
        let triage = (results.command == Workflow::Grade).then(|| Triage::of(whole));
        let column = |index| columns.range((index, &[][..])..).next().map(|(_, &column)| column);
        Self {
            command: results.command,
            complete: results.complete,
            title: title(results),
            facts: problem_facts(whole),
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
        let mut groups = submission.groups.clone();
        for group in &mut groups {
            group.name = line(&group.name);
            group.blocked_by = group.blocked_by.as_deref().map(line);
        }
        let repeat = submission.repeat.as_ref().map(|repeat| {
            [&repeat.before, &repeat.after].map(|words| shell::line(words.iter().map(|it| &it[..])))
        });
        Self {
            id: line(&submission.id),
            name: submission.name.as_deref().map(line),
            late: submission.late,
            verdict: submission.verdict,
            score: submission.score.clone(),
            max_score: submission.max_score.clone(),
            message: submission.message.as_ref().map(|message| escape::terminal_lines(message)),
            facts: submission_facts(submission),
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
    fn of(finding: &Finding, blocks: &mut Blocks) -> Self {
        let help = finding.help.iter().map(|help| Block::Hint { text: line(help) });
        let mut own: Vec<_> = help.map(|help| blocks.add(help)).collect();
        if let Some(detail) = finding.detail.as_ref().filter(|_| blocks.bytes < MAX_EVIDENCE_BYTES)
        {
            own.extend(blocks.add_detail(detail));
        }
        Self {
            severity: finding.severity,
            code: line(&finding.code),
            place: words::place(finding),
            message: line(&finding.message),
            blocks: own,
        }
    }
}

/// The blocks of a case: all of them, while all blocks together take less than `most` bytes.
fn evidence(case: &CaseResult, blocks: &mut Blocks, most: usize) -> Vec<usize> {
    let reason = (!case.reason().is_empty()).then(|| Block::Reason { text: words::reason(case) });
    let rerun = case.rerun.then(|| "run again alone".into());
    let remarks = words::remarks(case).chain(rerun).map(|text| Block::Remark { text });
    let mut own: Vec<_> = reason.into_iter().chain(remarks).map(|it| blocks.add(it)).collect();
    match &case.detail {
        Some(detail) if blocks.bytes < most => own.extend(blocks.add_detail(detail)),
        Some(_) => {
            let text =
                "The evidence is left out to keep this page small. Repeat the case to see it.";
            own.push(blocks.add(Block::Hint { text: text.into() }));
        }
        None => {}
    }
    own
}

fn title(results: &Results) -> String {
    match (&results.submissions[..], &results.class) {
        ([only], _) if results.command != Workflow::Check => {
            line(only.name.as_ref().unwrap_or(&only.id))
        }
        (_, Some(class)) => escape::terminal(&class.submissions).into(),
        _ => escape::terminal(results.path()).into(),
    }
}

fn problem_facts(results: &Results) -> Vec<(&'static str, String)> {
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
    facts.push(("Isolation", results.isolation.to_string()));
    facts.extend(results.shard.iter().map(|part| ("Shard", part.shard.to_string())));
    facts.push(("Grader", line(&results.grader)));
    facts.extend(problem.notes.iter().map(|note| ("Note", line(note))));
    facts
}

fn submission_facts(submission: &Submission) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    let doubts = submission.all_doubts().into_iter().filter(|_| submission.withheld);
    facts.extend(doubts.map(|doubt| ("In doubt", doubt.to_string())));
    let diagnosis = submission.diagnosis.iter();
    facts.extend(diagnosis.map(|mistake| ("Diagnosis", format!("answers match {mistake}"))));
    facts.extend(words::adjustment(submission).map(|text| ("Adjustment", text)));
    let before = |moved: Moved| moved.from.map_or("no score".into(), |score| score.to_string());
    facts.extend(submission.moved.map(|moved| ("Last grading", before(moved))));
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
