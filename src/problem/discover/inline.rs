//! Turning the files that make cases into the cases that `match` and `each` find in them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::quoting;
use crate::base::text::ByteString;
use crate::problem::case::{Case, IssueKind, LayoutIssue};
use crate::problem::inline::{Field, Inline, InlineLayout};

pub(super) fn expand(
    layout: &Arc<InlineLayout>,
    files: Vec<Case>,
    issues: &mut Vec<LayoutIssue>,
) -> Vec<Case> {
    if layout.has_each() || layout.gives(Field::Answer) {
        issues.retain(|issue| !issue.is_lone_input());
    }
    let mut cases = Vec::with_capacity(files.len());
    for of_file in files {
        let path = of_file.settings.case_file.as_ref().unwrap_or(&of_file.input);
        let issue = |name: &ByteString, line, cause| LayoutIssue {
            path: path.clone(),
            name: name.clone(),
            kind: IssueKind::BadCaseFile { line, cause },
        };
        let found = Inline::read(path, layout).unwrap_or_else(|cause| {
            issues.push(issue(&of_file.name, None, cause));
            Vec::new()
        });
        let mut uses = HashMap::new();
        for inline in found {
            let mut case = of_file.clone();
            if inline.is_section() {
                case.name.0.push(b'/');
                case.name.0.extend(unique(inline.name(), &mut uses));
            }
            if let Err((field, cause)) = fill(&mut case, &inline) {
                issues.push(issue(&case.name, Some(inline.line_of(field, 1)), cause));
            }
            if inline.is_section() && !inline.gives(Field::Answer) {
                issues.extend(case.lone_input());
            }
            cases.push(case);
        }
    }
    cases
}

/// The second case of a name is `NAME-2`.
fn unique(name: Vec<u8>, uses: &mut HashMap<Vec<u8>, usize>) -> Vec<u8> {
    let count = uses.entry(name.clone()).or_default();
    *count += 1;
    match *count {
        1 => name,
        count => unique([name, format!("-{count}").into_bytes()].concat(), uses),
    }
}

/// The file takes the place of each sidecar that it stands for.
fn fill(case: &mut Case, inline: &Inline) -> Result<(), (Field, String)> {
    let path = || Some(inline.path().to_owned());
    if inline.is_section() || inline.gives(Field::Answer) {
        case.answer = None;
        case.missing_answer_path = Some(inline.path().into());
    }
    let settings = Arc::make_mut(&mut case.settings);
    settings.inline = Some(inline.clone());
    let text = |field| {
        String::from_utf8(inline.text(field)).map_err(|_| (field, "this is not UTF-8".to_owned()))
    };
    if inline.gives(Field::Stderr) {
        settings.missing_stderr = path();
    }
    if inline.has(Field::Args) {
        let words = quoting::split(&text(Field::Args)?);
        settings.args = words.map_err(|error| (Field::Args, error.cause))?;
        settings.args_file = path();
    }
    let status = text(Field::Status)?;
    if !status.trim().is_empty() {
        settings.exit_code = status.parse().map_err(|why| (Field::Status, why))?;
        settings.status_file = path();
    } else if inline.gives(Field::Status) {
        settings.missing_status = path();
    }
    Ok(())
}
