//! Annotations and a job summary for GitHub Actions, within the limits that it sets.
//!
//! The summary is HTML blocks, inside which Markdown means nothing, so one escape is enough.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::Path;

use quick_xml::escape::escape as html;

use super::suites::{self, CiTest, Suite, TestStatus};
use super::{escape, words};
use crate::base::units::count;
use crate::results::{Results, Workflow};

/// Of each kind, in one step.
const MAX_ANNOTATIONS: usize = 10;
const MAX_ANNOTATION: usize = 4000;
const MAX_TITLE: usize = 200;
/// GitHub drops the whole of a step's summary if it is larger.
const STEP_SUMMARY_BYTES: u64 = 1 << 20;
/// One command leaves room for others in the same step.
const MAX_SUMMARY_BYTES: u64 = STEP_SUMMARY_BYTES / 4;
const MAX_SUMMARY_ITEMS: usize = 50;

/// Writes workflow commands. Paths in them are relative to `workspace`, where the checkout is.
pub fn annotate(results: &Results, workspace: &Path, out: &mut dyn Write) -> io::Result<()> {
    let notable = notable(results);
    let (errors, warnings) =
        notable.split_at(notable.partition_point(|(_, test)| test.status > TestStatus::Warning));
    for (level, tests) in [("error", errors), ("warning", warnings)] {
        let shown = if tests.len() > MAX_ANNOTATIONS { MAX_ANNOTATIONS - 1 } else { tests.len() };
        for (title, test) in &tests[..shown] {
            write!(out, "::{level} title={}", property(&start(title, MAX_TITLE)))?;
            if let Some((path, line)) = test.place() {
                let path = std::path::absolute(&*escape::terminal(path)).unwrap_or_default();
                if let Ok(path) = path.strip_prefix(workspace) {
                    write!(out, ",file={}", property(&crate::platform::name_of(path)))?;
                    line.map_or(Ok(()), |line| write!(out, ",line={line}"))?;
                }
            }
            writeln!(out, "::{}", data(&start(test.story().trim_end(), MAX_ANNOTATION)))?;
        }
        if shown < tests.len() {
            writeln!(out, "::{level} title=grader::and {} more", tests.len() - shown)?;
        }
    }
    Ok(())
}

/// What to append to a step's summary that holds `used` bytes already.
pub fn summary(results: &Results, used: u64) -> String {
    let command = format!("{:?}", results.command()).to_lowercase();
    let cases = escape::terminal(results.path());
    let heading = format!("\n<h3>grader {command} on <code>{}</code></h3>\n\n", html(cases));
    let tallies = results.totals().map(|total| {
        format!(
            "<p><code>{}</code>: {}</p>\n\n",
            html(escape::line(&total.id())),
            words::tally(total)
        )
    });
    let notable = notable(results);
    let failing = notable.iter().filter(|(_, test)| test.status > TestStatus::Warning).count();
    let counts = format!(
        "<p><b>{}, {}</b></p>\n\n",
        count(failing, "error"),
        count(notable.len() - failing, "warning")
    );
    let stories = notable.iter().map(|(title, test)| {
        format!(
            "<details><summary>{} <code>{}</code> <code>{}</code></summary>\n\n<pre>{}</pre>\n\n</details>\n\n",
            if test.status > TestStatus::Warning { "Error" } else { "Warning" },
            html(title),
            html(start(&test.message, MAX_TITLE)),
            html(test.story()),
        )
    });
    let parts = [heading, counts].into_iter().chain(first(tallies)).chain(first(stories));

    const CUT: &str = "<p>The rest is left out.</p>\n";
    let room = STEP_SUMMARY_BYTES.saturating_sub(used).min(MAX_SUMMARY_BYTES) as usize;
    let mut text = String::new();
    for part in parts {
        if text.len() + part.len() + CUT.len() > room {
            text.extend((!text.is_empty()).then_some(CUT));
            break;
        }
        text += &part;
    }
    text
}

fn first(items: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let more = items.len().saturating_sub(MAX_SUMMARY_ITEMS);
    items.take(MAX_SUMMARY_ITEMS).chain((more > 0).then(|| format!("<p>And {more} more.</p>\n\n")))
}

/// The tests that need attention, worst first, each with a title.
fn notable(results: &Results) -> Vec<(String, CiTest<'_>)> {
    let mut found = Vec::new();
    for Suite { name, is_of_submission, mut tests, .. } in suites::of(results) {
        tests.retain(|test| !test.is_known_failure());
        // A student's mistake is a grade, and no fault of the job.
        let of_student = is_of_submission && results.command() == Workflow::Grade;
        let least = if of_student { TestStatus::Error } else { TestStatus::Warning };
        found.extend(tests.into_iter().filter(|test| test.status >= least).map(|test| {
            (if of_student { format!("{name}: {}", test.name) } else { test.name.clone() }, test)
        }));
    }
    found.sort_by_key(|(_, test)| Reverse(test.status));
    found
}

fn start(text: &str, bytes: usize) -> String {
    match text.len() > bytes {
        true => format!("{}…", &text[..text.floor_char_boundary(bytes)]),
        false => text.into(),
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
