//! What a run leaves besides its output: its stderr and its files, and whether they are right.

use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;

use super::difference::{Comparison, Differ, reason_for};
use super::own_paths::{MAX_MASKED, OwnPaths};
use super::stage::Stage;
use crate::base::temp::TempFolder;
use crate::base::text::{self, TextEncoding};
use crate::compare::{MAX_WHOLE, Mask, Mode, Rules};
use crate::error::{Context, Error, Result};
use crate::judge::Data;
use crate::platform::os_str;
use crate::problem::{CaseSettings, Field, Outfiles, files_below};
use crate::process::{Ending, Outcome, Scratch};
use crate::results::{CaseResult, Evidence, PartDifference, Reason, RunPart, Verdict};

/// How many wrong parts a failure keeps, unless whole diffs are wanted.
const MAX_PARTS: usize = 4;
/// How many unexpected files it names.
const MAX_UNEXPECTED: usize = 20;
/// How much of an expected file tells whether it is text, in bytes.
const SNIFFED: usize = 4 << 10;

/// All that a run made, however it ended.
#[derive(Default)]
pub struct Produced {
    pub stdout: Data,
    pub stderr: Data,
    /// The expected files that it left and, if that folder is empty or no others are allowed, all
    /// that it made or changed.
    pub files: Vec<(PathBuf, Data)>,
    pub exit_code: Option<i32>,
    /// That of the output alone.
    pub output_verdict: Verdict,
    pub(super) own_paths: OwnPaths,
}

impl Produced {
    /// Makes it fit to be stored as what is expected. A checker gets the output as it is.
    pub fn mask_own_paths(&mut self, masks: &[Mask], has_checker: bool) -> Result<()> {
        let files = self.files.iter_mut().map(|(_, data)| data);
        let stdout = (!has_checker).then_some(&mut self.stdout);
        for data in files.chain(stdout).chain([&mut self.stderr]) {
            let text = data.start(MAX_MASKED)?;
            if self.own_paths.are_in(&text) {
                let text = Mask::apply(masks, text).cannot("mask an output")?;
                *data = Data::Memory(self.own_paths.mask(&text));
            }
        }
        Ok(())
    }

    pub(super) fn collect(
        stage: &Stage,
        scratch: Option<&Scratch>,
        outcome: &Outcome,
        stdout: Data,
        output_verdict: Verdict,
    ) -> Result<Self> {
        let mut files = Vec::new();
        if let Some(scratch) = scratch.filter(|_| stage.settings.outfiles.is_some()) {
            let mut names =
                Vec::from_iter(stage.settings.expected_files()?.into_iter().map(|(name, _)| name));
            if names.is_empty() || stage.settings.forbids_other_files {
                names.extend(unexpected_files(stage, scratch)?);
            }
            for name in names {
                let data = scratch.open(&name).map(Data::collect).transpose()?;
                files.extend(data.map(|data| (name, data)));
            }
        }
        let stderr = if stage.merges_stderr() {
            Data::default()
        } else {
            Data::collect(outcome.stderr.head.chain(&outcome.stderr.tail[..]))?
        };
        let exit_code = if let Ending::Exited(code) = outcome.ending { Some(code) } else { None };
        Ok(Self { stdout, stderr, files, exit_code, output_verdict, own_paths: stage.own_paths() })
    }
}

/// The files that the run made or changed, and that the case does not expect.
fn unexpected_files(stage: &Stage, scratch: &Scratch) -> Result<Vec<PathBuf>> {
    let copy = TempFolder::new()?;
    scratch.copy_out(".", copy.path())?;
    let expected: HashMap<_, _> = stage.settings.expected_files()?.into_iter().collect();
    let is_new = |(name, path): &(PathBuf, PathBuf)| {
        !expected.contains_key(name) && !stage.has_put(name, path)
    };
    Ok(files_below(copy.path())?.into_iter().filter(is_new).map(|(name, _)| name).collect())
}

impl CaseSettings {
    /// The file that says what a part must be, or that would.
    pub fn expected_path(&self, part: &RunPart) -> Option<PathBuf> {
        let RunPart::File(name) = part else {
            return self.stderr.clone().or(self.missing_stderr.clone());
        };
        match self.outfiles.as_ref()? {
            Outfiles::Folder(folder) => Some(folder.join(os_str(name))),
            Outfiles::Named(files) => {
                Some(files.iter().find(|(own, _)| *own == *os_str(name))?.1.clone())
            }
        }
    }

    /// `None` if stderr is not compared.
    pub fn expected_stderr(&self) -> Option<Data> {
        if let Some(path) = &self.stderr {
            return Some(Data::File(path.clone()));
        }
        self.missing_stderr.as_ref()?;
        let inline = self.inline.as_ref().filter(|inline| inline.has(Field::Stderr));
        match inline {
            Some(inline) => Some(Data::Memory(inline.text(Field::Stderr))),
            None => (!self.merges_stderr).then(Data::default),
        }
    }

    /// How a part is compared with this data. What is not JSON is compared by its lines, and what
    /// is not text by its bytes.
    pub fn rules_for_part(&self, expected: &Data) -> Result<(Rules, &[Mask])> {
        let start = expected.start(SNIFFED)?;
        if start.contains(&0) && !TextEncoding::from_start(&start).utf16 {
            return Ok((Rules::new(Mode::Exact, false, None), &[]));
        }
        let mut rules = self.compare.clone();
        if rules.mode() == Mode::Json {
            let whole = expected.start(MAX_WHOLE.0 as usize)?;
            if rules.check_answer(&text::clean_bytes(&whole).0).is_err() {
                rules = rules.with_mode(Mode::Lines);
            }
        }
        Ok((rules, &self.masks))
    }
}

/// Makes the result of a clean run wrong if its stderr or one of its files is.
pub(super) fn assess(
    differ: &mut Differ,
    stage: &Stage,
    scratch: Option<&Scratch>,
    outcome: &Outcome,
    result: CaseResult,
) -> Result<CaseResult> {
    let (settings, whole) = (stage.settings, stage.run.judge.executor.settings.whole_diffs);
    let mut wrong = Vec::new();
    let files =
        settings.expected_files()?.into_iter().map(|(name, path)| (Some(name), Data::File(path)));
    for (name, expected) in
        settings.expected_stderr().map(|data| (None, data)).into_iter().chain(files)
    {
        let part = name.as_deref().map_or(RunPart::Stderr, |name| RunPart::File(name.into()));
        let (rules, masks) = settings.rules_for_part(&expected)?;
        let (mut found, is_too_long): (Box<dyn Read>, _) = match &name {
            None => {
                let stderr = &outcome.stderr;
                (
                    Box::new(&stderr.head[..]),
                    !stderr.tail.is_empty() || stderr.head.len() as u64 > MAX_WHOLE.0,
                )
            }
            Some(name) => {
                let Some(file) = scratch.and_then(|scratch| scratch.open(name)) else {
                    wrong.push(PartDifference { part, difference: None });
                    continue;
                };
                let size = file.metadata().cannot_at("read", name)?.len();
                (Box::new(file), size > MAX_WHOLE.0 && (rules.holds_whole() || !masks.is_empty()))
            }
        };
        if is_too_long {
            return too_long(&expected);
        }
        let difference =
            differ.difference(Comparison { rules: &rules, masks, whole }, &expected, &mut found)?;
        if difference.is_some() {
            wrong.push(PartDifference { part, difference });
        }
    }
    let result = with_wrong_parts(result, wrong, whole);
    match scratch {
        Some(scratch) if settings.forbids_other_files => {
            Ok(with_unexpected_files(result, &unexpected_files(stage, scratch)?))
        }
        _ => Ok(result),
    }
}

fn with_unexpected_files(mut result: CaseResult, names: &[PathBuf]) -> CaseResult {
    let Some(first) = names.first() else { return result };
    if result.verdict != Verdict::WrongAnswer {
        let reason = Reason::UnexpectedFile(first.display().to_string());
        result = CaseResult::new(Verdict::WrongAnswer).because(reason);
    }
    let named = names.iter().take(MAX_UNEXPECTED).map(|name| name.as_path().into());
    result.detail_mut().add(Evidence::UnexpectedFiles(named.collect()));
    result
}

/// For a part that is too long to hold. That is the program's fault only if the right one is not.
fn too_long(expected: &Data) -> Result<CaseResult> {
    if expected.size()? <= MAX_WHOLE.0 {
        return Ok(
            CaseResult::new(Verdict::OutputLimit).because(Reason::Output { limit: MAX_WHOLE })
        );
    }
    let cause = format!("it is longer than the {MAX_WHOLE} that can be held to be compared");
    Err(Error { path: expected.path().map(Into::into), ..Error::new(cause) })
}

fn with_wrong_parts(
    mut result: CaseResult,
    mut wrong: Vec<PartDifference>,
    whole: bool,
) -> CaseResult {
    let Some(PartDifference { part, difference }) = wrong.first() else { return result };
    if result.verdict != Verdict::WrongAnswer {
        let reason = match difference {
            Some(found) => Reason::InPart(part.clone(), Box::new(reason_for(&found.mismatch))),
            None => Reason::NoOutputFile(part.to_string()),
        };
        result = CaseResult::new(Verdict::WrongAnswer).because(reason);
    }
    let detail = result.detail_mut();
    if !whole && wrong.len() > MAX_PARTS {
        detail.add(Evidence::MoreParts(wrong.len() - MAX_PARTS));
        wrong.truncate(MAX_PARTS);
    }
    detail.add(Evidence::Parts(wrong));
    result
}
