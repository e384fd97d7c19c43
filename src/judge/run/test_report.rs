//! What one run of unit tests reported: as a driver's lines of JSON, or as JUnit XML.

use std::collections::HashMap;
use std::time::Duration;

use serde::Deserialize;

use crate::problem::UnitTest;
use crate::results::{CaseResult, Evidence, Reason, Verdict};

/// How much of a test's message is its reason, and how much is kept.
const MAX_REASON: usize = 200;
const MAX_MESSAGE: usize = 4000;
const TRACE_LINES: usize = 10;

#[derive(Default)]
pub(super) struct TestReport {
    /// In their order. A test that was skipped has that verdict.
    pub ended: Vec<(UnitTest, CaseResult)>,
    /// The test that had begun when the run ended.
    pub unfinished: Option<UnitTest>,
    /// Why some of a file's tests could not begin.
    pub faults: HashMap<String, CaseResult>,
    /// The driver ended the run, since a test or an import had used up its time.
    pub timed_out: bool,
    pub lacks_framework: bool,
}

#[derive(Deserialize)]
struct Event {
    event: EventKind,
    file: String,
    test: String,
    id: String,
    /// In seconds, on clocks with any start.
    cpu: f64,
    wall: f64,
    points: Option<String>,
    #[serde(default)]
    visible: bool,
    #[serde(default)]
    message: String,
    #[serde(default)]
    trace: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum EventKind {
    Loading,
    Started,
    Passed,
    Failed,
    Error,
    Memory,
    Skipped,
    Timeout,
    Missing,
}

impl TestReport {
    /// A test's first ending is the one that counts. A line that was cut short is passed over.
    pub fn of_events(text: &str) -> Self {
        let (mut report, mut start) = (Self::default(), (0.0, 0.0));
        for line in text.lines() {
            let Ok(Event { event, file, test, id, cpu, wall, points, visible, message, trace }) =
                serde_json::from_str(line)
            else {
                continue;
            };
            let verdict = match event {
                EventKind::Passed => Verdict::Accepted,
                EventKind::Failed => Verdict::WrongAnswer,
                EventKind::Error => Verdict::RuntimeError,
                EventKind::Memory => Verdict::MemoryLimit,
                EventKind::Skipped => Verdict::Skipped,
                EventKind::Started => {
                    let points = points.and_then(|points| points.parse().ok());
                    report.unfinished = Some(UnitTest { file, test, id, points, visible });
                    start = (cpu, wall);
                    continue;
                }
                EventKind::Loading => continue,
                EventKind::Timeout | EventKind::Missing => {
                    report.timed_out = matches!(event, EventKind::Timeout);
                    report.lacks_framework = !report.timed_out;
                    break;
                }
            };
            let result = result(verdict, &message, &trace);
            if test.is_empty() {
                report
                    .faults
                    .entry(file)
                    .or_insert(CaseResult { verdict: Verdict::RuntimeError, ..result });
            } else if let Some(test) = report.unfinished.take_if(|test| test.id == id) {
                let (cpu, wall) = (seconds(cpu - start.0), seconds(wall - start.1));
                report.ended.push((test, CaseResult { cpu, wall, ..result }));
            }
        }
        report
    }

    /// `files` are the suite's. XML that cannot be read reports nothing.
    pub fn of_junit_xml(text: &str, files: &[&str]) -> Self {
        let Ok(document) = roxmltree::Document::parse(text) else { return Self::default() };
        let mut ended = Vec::new();
        for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            let suite = case.parent().filter(|parent| parent.has_tag_name("testsuite"));
            let class =
                suite.and_then(|suite| suite.attribute("name")).filter(|name| !name.is_empty());
            let class = case
                .attribute("classname")
                .filter(|name| *name != "test")
                .or(class)
                .unwrap_or_default();
            let (name, said) = (
                case.attribute("name").unwrap_or_default(),
                case.attribute("file").unwrap_or_default(),
            );
            let file = files
                .iter()
                .find(|file| std::path::Path::new(said).ends_with(file))
                .copied()
                .unwrap_or_default();
            let kinds = [
                ("failure", Verdict::WrongAnswer),
                ("error", Verdict::RuntimeError),
                ("skipped", Verdict::Skipped),
            ];
            let ending = kinds.iter().find_map(|&(tag, verdict)| {
                Some((case.children().find(|child| child.has_tag_name(tag))?, verdict))
            });
            let result = match ending {
                Some((node, verdict)) => {
                    let (message, text) =
                        (node.attribute("message"), node.text().unwrap_or_default());
                    let message = message.unwrap_or(text);
                    // What follows the first lines is the framework's own stack.
                    let trace = Vec::from_iter(text.trim().lines().take(TRACE_LINES)).join("\n");
                    let words = Vec::from_iter(message.split_whitespace()).join(" ");
                    result(verdict, &words, &trace)
                }
                None if case.attribute("status") == Some("notrun") => {
                    CaseResult::new(Verdict::Skipped)
                }
                None => CaseResult::new(Verdict::Accepted),
            };
            let wall = seconds(
                case.attribute("time").and_then(|time| time.parse().ok()).unwrap_or_default(),
            );
            let test = if class.is_empty() { name.into() } else { format!("{class}/{name}") };
            let id = format!("{class}\n{name}");
            ended.push((
                UnitTest { file: file.into(), test, id, ..UnitTest::default() },
                CaseResult { wall, ..result },
            ));
        }
        Self { ended, ..Self::default() }
    }
}

fn result(verdict: Verdict, message: &str, trace: &str) -> CaseResult {
    if !verdict.is_failure() {
        return CaseResult::new(verdict);
    }
    let clipped = |text: &str, most| text[..text.floor_char_boundary(most)].trim_end().to_owned();
    // A syntax error shows its place before it says what it is.
    let mut lines = message.lines().filter(|line| !line.is_empty());
    let headline = lines.clone().find(|line| !line.starts_with(' ')).or(lines.next());
    let mut result = CaseResult::new(verdict)
        .because(Reason::Test(clipped(headline.unwrap_or("it failed"), MAX_REASON)));
    for (text, evidence) in
        [(message, Evidence::Message as fn(_) -> _), (trace, Evidence::Traceback)]
    {
        if !text.trim().is_empty() {
            result
                .detail_mut()
                .add(evidence(clipped(text.trim_start_matches('\n'), MAX_MESSAGE).as_str().into()));
        }
    }
    result
}

fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count).unwrap_or_default()
}
