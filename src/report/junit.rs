//! JUnit XML, in the form that GitLab, Jenkins and GitHub's reporters all read.
//!
//! There is one level of suites. No two tests share a class and a name, since GitLab keeps only
//! the first. However large the results, the file is small enough for GitLab and still fails.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::escape;
use super::suites::{self, CiTest, Suite, TestStatus};
use crate::base::units::count;
use crate::results::{ProblemResults, Results};

/// For all tests together. GitLab refuses a file of 30 MB.
const MAX_BYTES: usize = 24 << 20;
/// The part of that which may go on evidence.
const MAX_EVIDENCE_BYTES: usize = 6 << 20;

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut xml = Writer::new(out);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.get_mut().write_all(b"\n")?;
    let suites = |problem: &ProblemResults| {
        problem.submissions.len() + usize::from(!problem.findings.is_empty())
    };
    let shares: usize = results.problems.iter().map(suites).sum();
    let mut classes = Names::default();
    xml.create_element("testsuites").with_attribute(("name", "grader")).write_inner_content(
        |xml| {
            xml.get_mut().write_all(b"\n")?;
            suites::of(results).try_for_each(|suite| {
                let class = classes.unique(class_name(suite.cases.as_ref().unwrap_or(&suite.name)));
                write_suite(xml, suite, &class, shares.max(1))
            })
        },
    )?;
    xml.get_mut().write_all(b"\n")
}

/// Writes a suite in one of `shares` equal parts of the file.
fn write_suite(
    xml: &mut Writer<&mut dyn Write>,
    mut suite: Suite,
    class: &str,
    shares: usize,
) -> io::Result<()> {
    let mut names = Names::default();
    for test in &mut suite.tests {
        test.name = names.unique(std::mem::take(&mut test.name));
    }
    let time = seconds(suite.tests.iter().map(|test| test.time).sum());
    let mut tests: Vec<_> = suite.tests.iter().enumerate().collect();
    tests.sort_by_key(|(_, test)| Reverse(test.status));

    let (mut elements, mut bytes, mut evidence) = (Vec::new(), 0, 0);
    for (done, &(place, test)) in tests.iter().enumerate() {
        if bytes > MAX_BYTES / shares {
            let name = names.unique(count(tests.len() - done, "more test"));
            let rest = CiTest::command(&name, test.status, "left out to keep the file small");
            elements.push((usize::MAX, rest.status, element(&rest, class, &rest.message)?));
            break;
        }
        let in_full = test.status > TestStatus::Skipped && evidence < MAX_EVIDENCE_BYTES / shares;
        let body = if in_full { test.story() } else { test.message.clone() };
        let element = match test.name.rsplit_once('/').filter(|_| suite.cases.is_some()) {
            Some((folder, _)) => element(test, &format!("{class}/{}", class_name(folder)), &body)?,
            None => element(test, class, &body)?,
        };
        bytes += element.len();
        evidence += if in_full { element.len() } else { 0 };
        elements.push((place, test.status, element));
    }
    elements.sort_by_key(|&(place, ..)| place);

    let number = |wanted| {
        elements.iter().filter(|&&(_, status, _)| tag(status) == wanted).count().to_string()
    };
    xml.create_element("testsuite")
        .with_attributes([
            ("name", &suite.name[..]),
            ("tests", &elements.len().to_string()),
            ("failures", &number("failure")),
            ("errors", &number("error")),
            ("skipped", &number("skipped")),
            ("time", &time),
        ])
        .write_inner_content(|xml| {
            xml.get_mut().write_all(b"\n")?;
            elements.iter().try_for_each(|(.., element)| xml.get_mut().write_all(element))
        })?;
    xml.get_mut().write_all(b"\n")
}

/// Jenkins would read what stands before a dot as a package.
fn class_name(text: &str) -> String {
    if text == "." { "cases".into() } else { text.trim_end_matches('/').replace('.', "_") }
}

fn element(test: &CiTest, class: &str, body: &str) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new(Vec::new());
    let file = test.place().map(|(path, _)| escape::terminal(path));
    let line = test.place().and_then(|(_, line)| Some(line?.to_string()));
    let case = xml
        .create_element("testcase")
        .with_attributes([
            ("classname", class),
            ("name", &test.name),
            ("time", &seconds(test.time)),
        ])
        .with_attributes(file.as_deref().map(|file| ("file", file)))
        .with_attributes(line.as_deref().map(|line| ("line", line)));
    match test.status {
        TestStatus::Passed if body.is_empty() => case.write_empty()?,
        status => case.write_inner_content(|xml| {
            let said = [("message", &test.message[..]), ("type", &test.kind)];
            xml.create_element(tag(status))
                .with_attributes(said.into_iter().filter(|_| status != TestStatus::Passed))
                .write_text_content(BytesText::new(body))
                .map(drop)
        })?,
    };
    xml.get_mut().push(b'\n');
    Ok(xml.into_inner())
}

fn tag(status: TestStatus) -> &'static str {
    match status {
        TestStatus::Passed => "system-out",
        TestStatus::Skipped | TestStatus::Warning => "skipped",
        TestStatus::Failure => "failure",
        TestStatus::Error => "error",
    }
}

fn seconds(time: Duration) -> String {
    format!("{:.4}", time.as_secs_f64())
}

/// The names given out so far, each with the number of times that it was asked for.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn unique(&mut self, name: String) -> String {
        let uses = self.0.entry(name.clone()).or_default();
        *uses += 1;
        match *uses {
            1 => name,
            uses => self.unique(format!("{name} #{uses}")),
        }
    }
}
