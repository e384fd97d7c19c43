//! Cases that keep their input and expectations inside a file: `match` and `each` of `[layout]`.
//!
//! A file is read once, as its clean text, and every offset here is one of that text.

mod rewrite;

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use regex::bytes::{Captures, Regex};

use crate::base::text;
use crate::compare::{MAX_WHOLE, compile_pattern, read_whole};

/// What a file may hold for a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Input,
    Args,
    Answer,
    Status,
    Stderr,
}

impl Field {
    pub const ALL: [Self; 5] = [Self::Input, Self::Args, Self::Answer, Self::Status, Self::Stderr];

    /// Its key under `[layout]`, and its group in `each`.
    pub fn key(self) -> &'static str {
        ["input", "args", "answer", "status", "stderr"][self as usize]
    }

    fn is_expectation(self) -> bool {
        self >= Self::Answer
    }
}

#[derive(Debug, Clone)]
struct Matcher {
    field: Field,
    pattern: Regex,
    replace: Option<String>,
}

#[derive(Debug, Default, Clone)]
pub struct InlineLayout {
    each: Option<Regex>,
    matchers: Vec<Matcher>,
}

impl InlineLayout {
    pub fn with_each(pattern: &str) -> Result<Self, String> {
        let each = compile_pattern(pattern, "")?;
        let is_known = |name| name == "name" || Field::ALL.iter().any(|field| field.key() == name);
        if let Some(name) = each.capture_names().flatten().find(|name| !is_known(*name)) {
            return Err(format!(
                "`{name}` is not a group of `each`: name, input, answer, args, status or stderr"
            ));
        }
        Ok(Self { each: Some(each), matchers: Vec::new() })
    }

    pub fn add_match(
        &mut self,
        field: Field,
        pattern: &str,
        replace: Option<&str>,
    ) -> Result<(), String> {
        if self.has_each() && (field.is_expectation() || self.has_group(field)) {
            return Err(format!("beside this `each`, `{}` can only be a group of it", field.key()));
        }
        let pattern = compile_pattern(pattern, replace.unwrap_or_default())?;
        if pattern.captures_len() == 1 && replace.is_none() {
            return Err("this captures nothing: put the wanted text in (parentheses)".into());
        }
        self.matchers.push(Matcher { field, pattern, replace: replace.map(Into::into) });
        Ok(())
    }

    pub fn is_used(&self) -> bool {
        self.has_each() || !self.matchers.is_empty()
    }

    pub fn has_each(&self) -> bool {
        self.each.is_some()
    }

    pub fn gives(&self, field: Field) -> bool {
        self.has_group(field) || self.matchers.iter().any(|matcher| matcher.field == field)
    }

    fn has_group(&self, field: Field) -> bool {
        self.each.iter().flat_map(Regex::capture_names).any(|name| name == Some(field.key()))
    }

    fn sections(&self, text: &[u8]) -> Vec<Section> {
        let lines = LineIndex::of(text);
        let mut sections = match &self.each {
            Some(each) => sections_by(each, text, &lines),
            None => {
                let mut whole = Section { range: 0..text.len(), line: 1, ..Section::default() };
                for field in [Field::Answer, Field::Status, Field::Stderr] {
                    whole.values.extend(self.matches(field, text, &lines));
                }
                vec![whole]
            }
        };
        // What a program is given must not hold what is expected of it.
        let public = without(text, 0..text.len(), sections.iter().flat_map(Section::secrets));
        let lines = LineIndex::of(&public);
        for field in [Field::Input, Field::Args] {
            let shared = self.matches(field, &public, &lines);
            sections.iter_mut().for_each(|section| section.values.extend(shared.clone()));
        }
        sections
    }

    /// A line for each match, in the order of the text.
    fn matches(&self, field: Field, text: &[u8], lines: &LineIndex) -> Option<(Field, Arc<Value>)> {
        let mut pieces = Vec::new();
        for matcher in self.matchers.iter().filter(|matcher| matcher.field == field) {
            let found = matcher.pattern.captures_iter(text);
            pieces.extend(found.map(|groups| matcher.piece(&groups, text, lines)));
        }
        pieces.sort_by_key(|piece| piece.whole.start);
        (!pieces.is_empty()).then(|| (field, Arc::new(Value(pieces))))
    }
}

impl Matcher {
    fn piece(&self, groups: &Captures, text: &[u8], lines: &LineIndex) -> Piece {
        let whole = groups.get_match().range();
        let captured = groups.iter().skip(1).flatten().map(|group| group.range());
        let capture = match captured.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) {
            Some(capture) => capture,
            None if self.replace.is_some() => whole.clone(),
            None => whole.end..whole.end,
        };
        let line = lines.at(capture.start);
        let mut value = Vec::new();
        match &self.replace {
            Some(replace) => {
                for (at, part) in replace.split("{line}").enumerate() {
                    if at > 0 {
                        value.extend(line.to_string().bytes());
                    }
                    groups.expand(part.as_bytes(), &mut value);
                }
            }
            None => value.extend(&text[capture.clone()]),
        }
        if !value.ends_with(b"\n") {
            value.push(b'\n');
        }
        Piece { whole, capture, line, text: value, is_verbatim: self.replace.is_none() }
    }
}

/// The search goes on from the end of a match's last group, so that a pattern may end with the
/// start of the next case. These regular expressions cannot look ahead.
fn sections_by(each: &Regex, text: &[u8], lines: &LineIndex) -> Vec<Section> {
    let (mut sections, mut from) = (Vec::new(), 0);
    while from < text.len()
        && let Some(groups) = each.captures_at(text, from)
    {
        let whole = groups.get_match();
        let end = groups.iter().skip(1).flatten().map(|group| group.end()).max();
        let mut section = Section {
            name: groups.name("name").map(|name| name.as_bytes().trim_ascii().to_vec()),
            range: whole.start()..end.unwrap_or(whole.end()),
            line: lines.at(whole.start()),
            values: BTreeMap::new(),
        };
        // The expectations come first, to be left out of an input that surrounds them.
        for field in Field::ALL.into_iter().rev() {
            let Some(capture) = groups.name(field.key()).map(|group| group.range()) else {
                continue;
            };
            let secrets = section.secrets().filter(|_| !field.is_expectation());
            let piece = Piece {
                text: without(text, capture.clone(), secrets),
                line: lines.at(capture.start),
                whole: whole.range(),
                capture,
                is_verbatim: true,
            };
            section.values.insert(field, Arc::new(Value(vec![piece])));
        }
        from = section.range.end.max(whole.start() + 1);
        sections.push(section);
    }
    sections
}

/// A stretch of the text, in which only the line ends are left of the secrets.
fn without(
    text: &[u8],
    range: Range<usize>,
    secrets: impl Iterator<Item = Range<usize>>,
) -> Vec<u8> {
    let mut secrets = Vec::from_iter(secrets);
    secrets.sort_by_key(|secret| secret.start);
    let (mut kept, mut done) = (Vec::with_capacity(range.len()), range.start);
    for secret in secrets {
        let [start, end] = [secret.start, secret.end].map(|at| at.clamp(done, range.end));
        kept.extend(&text[done..start]);
        kept.extend(text[start..end].iter().filter(|&&byte| byte == b'\n'));
        done = end;
    }
    kept.extend(&text[done..range.end]);
    kept
}

/// The offsets of a text's line ends.
struct LineIndex(Vec<usize>);

impl LineIndex {
    fn of(text: &[u8]) -> Self {
        Self(memchr::memchr_iter(b'\n', text).collect())
    }

    fn at(&self, offset: usize) -> u64 {
        self.0.partition_point(|&end| end < offset) as u64 + 1
    }
}

/// One case's stretch of a file.
#[derive(Debug, Default)]
struct Section {
    name: Option<Vec<u8>>,
    range: Range<usize>,
    line: u64,
    values: BTreeMap<Field, Arc<Value>>,
}

impl Section {
    fn pieces(&self, field: Field) -> &[Piece] {
        self.values.get(&field).map_or(&[], |value| &value.0)
    }

    fn text(&self, field: Field) -> Vec<u8> {
        self.pieces(field).iter().flat_map(|piece| &piece.text).copied().collect()
    }

    fn secrets(&self) -> impl Iterator<Item = Range<usize>> {
        let expectations = Field::ALL.into_iter().filter(|field| field.is_expectation());
        expectations.flat_map(|field| self.pieces(field)).map(|piece| piece.capture.clone())
    }
}

/// The cases of a file may share one.
#[derive(Debug)]
struct Value(Vec<Piece>);

/// What one match adds to a value.
#[derive(Debug)]
struct Piece {
    whole: Range<usize>,
    capture: Range<usize>,
    line: u64,
    text: Vec<u8>,
    /// The text is the capture, and not made by a `replace`.
    is_verbatim: bool,
}

#[derive(Debug)]
struct CaseFile {
    path: PathBuf,
    text: Vec<u8>,
    layout: Arc<InlineLayout>,
    sections: Vec<Section>,
    /// What `--update` has changed in the file since it was read, by section.
    edits: Mutex<BTreeMap<usize, Vec<rewrite::Edit>>>,
}

/// What one case has inside a file.
#[derive(Debug, Clone)]
pub struct Inline {
    file: Arc<CaseFile>,
    index: usize,
}

impl Inline {
    /// The cases of a file, in its order.
    pub(super) fn read(path: &Path, layout: &Arc<InlineLayout>) -> Result<Vec<Self>, String> {
        if path.metadata().is_ok_and(|file| file.len() > MAX_WHOLE.0) {
            return Err(format!("`match` and `each` read files of at most {MAX_WHOLE}"));
        }
        let stored = File::open(path).and_then(|mut file| read_whole(&mut file));
        let stored = stored.map_err(|cause| format!("cannot read: {cause}"))?;
        let text = text::clean_bytes(&stored).0.into_owned();
        let sections = layout.sections(&text);
        if sections.is_empty() {
            return Err("`each` finds no case in this file".into());
        }
        let (path, layout) = (path.into(), Arc::clone(layout));
        let file = Arc::new(CaseFile { path, text, layout, sections, edits: Mutex::default() });
        Ok((0..file.sections.len()).map(|index| Self { file: Arc::clone(&file), index }).collect())
    }

    fn section(&self) -> &Section {
        &self.file.sections[self.index]
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Whether `each` found it, so that the file may hold other cases.
    pub fn is_section(&self) -> bool {
        self.file.layout.has_each()
    }

    /// Its place among the file's cases, and their number.
    pub fn position(&self) -> (usize, usize) {
        (self.index, self.file.sections.len())
    }

    /// What `each` calls it, as one step of a path.
    pub(super) fn name(&self) -> Vec<u8> {
        let Section { name, line, .. } = self.section();
        let plain = |&byte: &u8| if byte == b'/' || byte.is_ascii_control() { b'_' } else { byte };
        match name {
            Some(name) if !name.is_empty() => name.iter().map(plain).collect(),
            _ => line.to_string().into_bytes(),
        }
    }

    /// Whether the layout looks for the field in this file.
    pub fn gives(&self, field: Field) -> bool {
        self.file.layout.gives(field)
    }

    /// Whether it has found the field there.
    pub fn has(&self, field: Field) -> bool {
        self.section().values.contains_key(&field)
    }

    /// Empty if nothing matched.
    pub fn text(&self, field: Field) -> Vec<u8> {
        self.section().text(field)
    }

    /// The case's text as a submission may see it. Its lines keep their numbers.
    pub fn without_expectations(&self) -> Vec<u8> {
        without(&self.file.text, self.section().range.clone(), self.section().secrets())
    }

    /// The line of the file on which the case starts.
    pub fn first_line(&self) -> u64 {
        self.section().line
    }

    /// The line of the file that gives this line of a field, or else its last.
    pub fn line_of(&self, field: Field, line: u64) -> u64 {
        let lines = self.section().pieces(field).iter().flat_map(|piece| {
            let count = piece.text.split_inclusive(|&byte| byte == b'\n').count() as u64;
            (0..count).map(|at| piece.line + if piece.is_verbatim { at } else { 0 })
        });
        lines.take(line as usize).last().unwrap_or(self.first_line())
    }
}

impl PartialEq for Inline {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file) && self.index == other.index
    }
}
