//! Showing the teacher the lines of their own files that students' messages leave out.
//!
//! The messages stay concealed, so a report shows those lines only by asking for them here.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::{Evidence, ProblemResults, Results, State, Submission};
use crate::base::text::ByteString;
use crate::problem::Problem;
use crate::program::concealed_place;

impl ProblemResults {
    /// Looks up each line that a message leaves out.
    pub fn keep_concealed_lines(&mut self, problem: &Problem) {
        if !problem.all_rules().any(|rules| rules.all_provided().next().is_some()) {
            return;
        }
        let mut files = HashMap::new();
        for message in self.submissions.iter().flat_map(messages) {
            for note in String::from_utf8_lossy(message).lines() {
                let Some((name, number)) = concealed_place(note) else { continue };
                let read = || problem.all_rules().find_map(|rules| rules.provided_text(name));
                let text = files.entry(name.to_owned()).or_insert_with(read);
                let line = text.as_ref().and_then(|text| text.lines().nth(number.checked_sub(1)?));
                if let Some(line) = line {
                    self.problem.concealed.insert(note.into(), format!("{number:>5} | {line}"));
                }
            }
        }
    }
}

fn messages(submission: &Submission) -> impl Iterator<Item = &ByteString> {
    let details = submission.cases.iter().map(|case| case.detail());
    let stderr = details.filter_map(|detail| detail.concealed().map_or(detail, |all| all).stderr());
    submission.message().into_iter().chain(&submission.warnings).chain(stderr)
}

impl Results {
    /// A class's results with nothing concealed. Those of a `run` may be shown to its author.
    pub fn revealed(&self) -> Cow<'_, Self> {
        let conceals = self.problems.iter().any(|one| !one.problem.concealed.is_empty())
            || self.cases().any(|case| case.detail().concealed().is_some());
        if self.class.is_none() || !conceals {
            return Cow::Borrowed(self);
        }
        let mut whole = self.clone();
        for ProblemResults { problem, submissions, .. } in &mut whole.problems {
            submissions.iter_mut().for_each(|submission| reveal(submission, &problem.concealed));
        }
        Cow::Owned(whole)
    }
}

fn reveal(submission: &mut Submission, lines: &BTreeMap<String, String>) {
    let restored = |message: &ByteString| {
        let restore = |line| {
            let note = str::from_utf8(line).ok().and_then(|note| lines.get(note));
            note.map_or(line, String::as_bytes)
        };
        ByteString(Vec::from_iter(message.split(|&byte| byte == b'\n').map(restore)).join(&b'\n'))
    };
    if let State::CompileError(message) = &mut submission.state {
        *message = restored(message);
    }
    submission.warnings = submission.warnings.as_ref().map(restored);
    for detail in submission.cases.iter_mut().filter_map(|case| case.detail.as_mut()) {
        if let Some(whole) = detail.concealed() {
            *detail = whole.clone();
        }
        let stderr = detail.stderr().map(restored);
        detail.extend(stderr.map(Evidence::Stderr));
    }
}
