//! `--update` inside a file. An edit is made only if the edited text reads back as what was wanted,
//! with all else in and after the case as it was.

use std::fs;
use std::ops::Range;
use std::sync::PoisonError;

use memchr::{memchr, memrchr};
use similar::{Algorithm, capture_diff_slices};

use super::{Field, Inline, Piece};
use crate::base::atomic;
use crate::base::text::{self, BOM_LEN};
use crate::error::{Context, Result};

/// More old and new lines than this are paired by their order, since a diff could take long.
const MAX_ALIGNED: usize = 4096;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Edit {
    range: Range<usize>,
    new: Vec<u8>,
}

impl Inline {
    /// Makes the file give these values. The inner error says why it cannot, and nothing is written.
    /// Unless they must be `exact`, whitespace at the end of a value stays as the file has it.
    pub fn rewrite(
        &self,
        values: &[(Field, Vec<u8>)],
        exact: bool,
        dry_run: bool,
    ) -> Result<Result<(), String>> {
        let edits = match self.edits_for(values, exact) {
            Ok(edits) => edits,
            Err(why) => return Ok(Err(why)),
        };
        let file = &self.file;
        let mut made = file.edits.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(earlier) = made.get(&self.index) {
            let why = "another run of this case has written something else";
            return Ok(if *earlier == edits { Ok(()) } else { Err(why.into()) });
        }
        let stored = fs::read(&file.path).cannot_at("read", &file.path)?;
        if *text::clean_bytes(&stored).0 != apply(&file.text, 0, made.values().flatten()) {
            return Ok(Err("the file was changed during the run".into()));
        }
        let earlier = made.range(..self.index).flat_map(|(_, edits)| edits);
        let shift = earlier.map(|edit| edit.new.len() as isize - edit.range.len() as isize).sum();
        let Some(new) = apply_as_stored(&stored, &edits, shift) else {
            return Ok(Err("the file's other bytes could not be kept; save it as UTF-8".into()));
        };
        if !dry_run {
            atomic::write(&file.path, |out| out.write_all(&new))?;
            made.insert(self.index, edits);
        }
        Ok(Ok(()))
    }

    fn edits_for(&self, values: &[(Field, Vec<u8>)], exact: bool) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        for (done, (field, new)) in values.iter().enumerate() {
            let (pieces, key) = (self.section().pieces(*field), field.key());
            if pieces.is_empty() {
                return Err(format!("the case has no place for its {key}"));
            }
            if pieces.iter().any(|piece| !piece.is_verbatim) {
                return Err(format!("its {key} is made by `replace`"));
            }
            let mut ways = as_one_block(&self.file.text, pieces, new);
            let by_lines = line_by_line(&self.file.text, pieces, new);
            let why = if by_lines.is_none() && !self.is_section() {
                "there is no telling where a line should be added or removed".into()
            } else {
                format!("the new {key} would not be read back as it is")
            };
            ways.extend(by_lines);
            let with_earlier = |mut way: Vec<Edit>| {
                way.extend(edits.iter().cloned());
                way.sort_by_key(|edit| (edit.range.start, edit.range.end));
                way
            };
            let mut ways = ways.into_iter().map(with_earlier);
            edits = ways.find(|way| self.reads_back(way, &values[..=done], exact)).ok_or(why)?;
        }
        Ok(edits)
    }

    /// It reads only this case and the next, since a file may hold thousands.
    fn reads_back(&self, edits: &[Edit], values: &[(Field, Vec<u8>)], exact: bool) -> bool {
        if edits.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
            return false;
        }
        let (file, start) = (&self.file, self.section().range.start);
        let end = file.sections.get(self.index + 2).map_or(file.text.len(), |far| far.range.start);
        let text = &file.text[start..end];
        let old = file.layout.sections(text);
        let new = file.layout.sections(&apply(text, start, edits));
        let is_right = |at: usize, field: Field| {
            let found = new[at].text(field);
            match values.iter().find(|(changed, _)| at == 0 && *changed == field) {
                Some((_, wanted)) if exact => found == *wanted,
                Some((_, wanted)) => found.trim_ascii_end() == wanted.trim_ascii_end(),
                None => found == old[at].text(field),
            }
        };
        let is_kept = |at: usize| {
            old[at].name == new[at].name && Field::ALL.into_iter().all(|field| is_right(at, field))
        };
        !old.is_empty() && old.len() == new.len() && (0..old.len()).all(is_kept)
    }
}

impl Edit {
    /// It leaves out what the old and the new text have in common at either end.
    fn replacing(text: &[u8], range: Range<usize>, new: &[u8]) -> Self {
        let old = &text[range.clone()];
        let before = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let backwards = old[before..].iter().rev().zip(new[before..].iter().rev());
        let after = backwards.take_while(|(old, new)| old == new).count();
        let new = new[before..new.len() - after].to_vec();
        Self { range: range.start + before..range.end - after, new }
    }
}

/// The ways to put a value in the place of the only capture, the gentlest first.
fn as_one_block(text: &[u8], pieces: &[Piece], new: &[u8]) -> Vec<Vec<Edit>> {
    let [Piece { capture, .. }] = pieces else { return Vec::new() };
    let (filled, trimmed) = (text[capture.clone()].trim_ascii_end().len(), new.trim_ascii_end());
    let ended = [trimmed, b"\n"].concat();
    let mut ways = vec![(capture.clone(), new), (capture.clone(), trimmed)];
    if filled > 0 && !trimmed.is_empty() {
        ways.insert(0, (capture.start..capture.start + filled, trimmed));
    } else if !text[..capture.start].ends_with(b"\n") {
        ways.reverse();
    }
    ways.push((capture.clone(), &ended));
    ways.into_iter().map(|(range, new)| vec![Edit::replacing(text, range, new)]).collect()
}

/// Puts a line in the place of each capture. Only a match that has its line to itself is removed
/// or repeated: beside code, it says where the output comes from, which only a person knows.
fn line_by_line(text: &[u8], pieces: &[Piece], new: &[u8]) -> Option<Vec<Edit>> {
    let new = new.split_inclusive(|&byte| byte == b'\n');
    let new = Vec::from_iter(new.map(|line| line.strip_suffix(b"\n").unwrap_or(line)));
    let old = Vec::from_iter(pieces.iter().map(|piece| &text[piece.capture.clone()]));
    let stretches = if old.len() == new.len() || old.len() + new.len() > MAX_ALIGNED {
        vec![(0..old.len(), 0..new.len())]
    } else {
        let diff = capture_diff_slices(Algorithm::Myers, &old, &new);
        diff.iter().map(|change| (change.old_range(), change.new_range())).collect()
    };
    let mut edits = Vec::new();
    for (of_old, of_new) in stretches {
        let paired = of_old.len().min(of_new.len());
        let (replaced, removed) = pieces[of_old.clone()].split_at(paired);
        let (values, added) = new[of_new].split_at(paired);
        for (piece, value) in replaced.iter().zip(values) {
            edits.push(Edit::replacing(text, piece.capture.clone(), value));
        }
        for piece in removed {
            let line = own_line(text, piece)?;
            edits.push(Edit { range: line.start..text.len().min(line.end + 1), new: Vec::new() });
        }
        if !added.is_empty() {
            edits.push(insertion(text, pieces.split_at(of_old.end), added)?);
        }
    }
    Some(edits)
}

/// Adds lines between these matches, in the form of the one before or else the one after.
fn insertion(text: &[u8], (before, after): (&[Piece], &[Piece]), added: &[&[u8]]) -> Option<Edit> {
    let like = |model: &Piece| {
        let line = own_line(text, model)?;
        let head = &text[line.start..model.capture.start];
        let tail = &text[model.capture.end..line.end];
        let lines = Vec::from_iter(added.iter().map(|value| [head, value, tail].concat()));
        Some((line, lines.join(&b'\n')))
    };
    if let Some((line, lines)) = before.last().and_then(like) {
        return Some(Edit { range: line.end..line.end, new: [b"\n", &lines[..]].concat() });
    }
    let (line, lines) = like(after.first()?)?;
    Some(Edit { range: line.start..line.start, new: [&lines[..], b"\n"].concat() })
}

/// The line of a match without its end, if nothing else is on it.
fn own_line(text: &[u8], Piece { whole, .. }: &Piece) -> Option<Range<usize>> {
    let start = memrchr(b'\n', &text[..whole.start]).map_or(0, |end| end + 1);
    let end = memchr(b'\n', &text[whole.start..]).map_or(text.len(), |len| whole.start + len);
    let mut around = text[start..whole.start].iter().chain(text.get(whole.end..end)?);
    around.all(u8::is_ascii_whitespace).then_some(start..end)
}

/// The text, which starts at `offset`, after edits that are in order.
fn apply<'a>(text: &[u8], offset: usize, edits: impl IntoIterator<Item = &'a Edit>) -> Vec<u8> {
    let (mut edited, mut done) = (Vec::with_capacity(text.len()), 0);
    for Edit { range, new } in edits {
        edited.extend(&text[done..range.start - offset]);
        edited.extend(new);
        done = range.end - offset;
    }
    edited.extend(&text[done..]);
    edited
}

/// Makes edits of the clean text, which has moved by `shift`, in the bytes as they are stored. New
/// lines end as the line does in which they start.
fn apply_as_stored(stored: &[u8], edits: &[Edit], shift: isize) -> Option<Vec<u8>> {
    let (clean, saved) = text::clean_bytes(stored);
    if saved.utf16 {
        return None;
    }
    let moved = |Edit { range, new }: &Edit| Edit {
        range: range.start.wrapping_add_signed(shift)..range.end.wrapping_add_signed(shift),
        new: new.clone(),
    };
    let edits = Vec::from_iter(edits.iter().map(moved));
    let (mut in_clean, mut in_stored) = (0, if saved.bom { BOM_LEN } else { 0 });
    let mut advance_to = |offset: usize| {
        for _ in in_clean..offset {
            let rest = stored.get(in_stored..)?;
            in_stored += if saved.crlf && rest.starts_with(b"\r\n") { 2 } else { 1 };
        }
        in_clean = offset;
        Some(in_stored)
    };
    let mut as_stored = Vec::new();
    for edit in &edits {
        let range = advance_to(edit.range.start)?..advance_to(edit.range.end)?;
        let next_end = memchr(b'\n', stored.get(range.start..)?).map(|len| range.start + len);
        let line_end = next_end.or(memrchr(b'\n', stored)).unwrap_or(0);
        let is_crlf = saved.crlf && stored[..line_end].ends_with(b"\r");
        let lines = Vec::from_iter(edit.new.split(|&byte| byte == b'\n'));
        as_stored.push(Edit { range, new: lines.join(if is_crlf { &b"\r\n"[..] } else { b"\n" }) });
    }
    let new = apply(stored, 0, &as_stored);
    (*text::clean_bytes(&new).0 == apply(&clean, 0, &edits)).then_some(new)
}
