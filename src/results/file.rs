//! The shape of a results file. That of one problem is that problem's results. That of a set holds
//! such a file for each problem, and gives the totals in the form of submissions with no cases.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::serde_as::is_default;
use super::{
    Bounds, CheckFacts, ClassFacts, Finding, Grade, Part, ProblemFacts, ProblemResults, Results,
    Score, SetFacts, Submission, Total, Verdict, Workflow,
};
use crate::base::text::ByteString;
use crate::process::Isolation;

/// The version of the results file.
pub const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct FileOut<'a, Body> {
    schema: u32,
    grader: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<&'a ClassFacts>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
struct SetOut<'a> {
    complete: bool,
    isolation: Isolation,
    command: Workflow,
    set: &'a SetFacts,
    problems: Vec<FileOut<'a, &'a ProblemResults>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<&'a Part>,
    submissions: Vec<TotalOut<'a>>,
    findings: &'a [Finding],
}

#[derive(Serialize)]
struct TotalOut<'a> {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a String>,
    #[serde(skip_serializing_if = "is_default")]
    late: bool,
    verdict: Verdict,
    #[serde(flatten)]
    grade: &'a Grade,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a ByteString>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<&'a String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<ByteString>,
    cases: [(); 0],
}

impl<'a> From<Total<'a>> for TotalOut<'a> {
    fn from(total: Total<'a>) -> Self {
        Self {
            id: total.id(),
            name: total.student.name.as_ref(),
            late: total.student.late,
            verdict: total.verdict(),
            grade: total.grade,
            source: total.student.source.as_ref(),
            notes: total.notes(),
            message: total.why_problems_are_unscored().map(|why| why.as_str().into()),
            cases: [],
        }
    }
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (schema, grader, class) = (SCHEMA, self.grader.as_str(), self.class.as_ref());
        let Some(set) = &self.set else {
            return FileOut { schema, grader, class, body: self.first() }.serialize(serializer);
        };
        // These grow with the class, so they are stored only once.
        let brief = class.map(|class| ClassFacts {
            assignment: None,
            left_out: Vec::new(),
            ..class.clone()
        });
        let file = |body| FileOut { schema, grader, class: brief.as_ref(), body };
        let body = SetOut {
            complete: self.is_complete(),
            isolation: self.isolation(),
            command: self.command(),
            set,
            problems: self.problems.iter().map(file).collect(),
            shard: self.shard(),
            submissions: self.totals().map(TotalOut::from).collect(),
            findings: &self.findings,
        };
        FileOut { schema, grader, class, body }.serialize(serializer)
    }
}

/// Either kind of file, read in one pass.
#[derive(Deserialize)]
struct FileIn {
    schema: u32,
    grader: String,
    class: Option<ClassFacts>,
    set: Option<SetFacts>,
    #[serde(default)]
    problems: Vec<FileIn>,
    complete: bool,
    isolation: Isolation,
    command: Workflow,
    name: Option<String>,
    points: Option<Score>,
    #[serde(default)]
    problem: ProblemFacts,
    shard: Option<Part>,
    check: Option<CheckFacts>,
    submissions: Vec<Submission>,
    findings: Vec<Finding>,
    #[serde(default)]
    bounds: Vec<Bounds>,
    #[serde(default)]
    replays: BTreeMap<usize, serde_json::Value>,
}

impl From<FileIn> for ProblemResults {
    fn from(file: FileIn) -> Self {
        Self {
            name: file.name,
            points: file.points,
            complete: file.complete,
            shard: file.shard,
            check: file.check,
            submissions: file.submissions,
            findings: file.findings,
            bounds: file.bounds,
            replays: file.replays,
            ..Self::new(file.command, file.isolation, file.problem)
        }
    }
}

impl<'de> Deserialize<'de> for Results {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut file = FileIn::deserialize(deserializer)?;
        if file.schema > SCHEMA {
            return Err(D::Error::custom("its schema is too new"));
        }
        let (grader, class) = (file.grader.clone(), file.class.take());
        if file.set.is_none() {
            return Ok(Self { grader, class, ..Self::from(ProblemResults::from(file)) });
        }
        let FileIn { set, problems, submissions, findings, .. } = file;
        let is_short = |problem: &FileIn| problem.submissions.len() < submissions.len();
        if problems.is_empty() || problems.iter().any(is_short) {
            return Err(D::Error::custom("its problems do not match its totals"));
        }
        let problems = problems.into_iter().map(ProblemResults::from).collect();
        let sums = submissions.into_iter().map(|total| total.grade).collect();
        Ok(Self { grader, class, set, problems, findings, sums })
    }
}
