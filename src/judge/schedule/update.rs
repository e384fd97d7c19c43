//! Writing what a run made: over what a case expects, or into a folder to be kept.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::hash::Digest;
use crate::base::{atomic, written};
use crate::compare::{Mask, Mode, Rules, read_whole};
use crate::error::{Context, Error, Result};
use crate::judge::{Attempt, Data, Judge, Produced};
use crate::platform::os_str;
use crate::problem::{Case, CaseSettings, Field, Outfiles};
use crate::results::{
    CaseResult, Detail, Evidence, Hint, PartDifference, Reason, RunPart, Verdict,
};

/// Something that a case is to expect from now on.
struct Change {
    /// `None` for a file that the program leaves.
    field: Option<Field>,
    path: PathBuf,
    data: Data,
}

/// If the run was clean, writes each thing that the case expects and that is missing or wrong. The
/// case then passes, and its detail shows what changed. In a dry run, it fails instead.
pub(super) fn update(judge: &Judge, attempt: Attempt, dry_run: bool) -> Result<CaseResult> {
    let mut result = attempt.result;
    let (Some(_), Some(produced)) = (attempt.output, attempt.produced) else {
        if matches!(result.reason(), Reason::ExitCode { .. }) {
            result.detail_mut().hint(Hint::NoUpdateAfterExitCode);
        }
        return Ok(result);
    };
    let case = &judge.problem.cases[result.index];
    let old = result.detail().clone();
    // A reference that stood in for the answer and disagrees is not overruled.
    let is_overruling = !case.has_answer() && produced.output_verdict.is_failure();
    let unwritten = old.wrong_parts().iter().filter(|wrong| wrong.difference.is_none());
    let lacks_file = unwritten.count() > 0 && !follows_files(&case.settings);
    if is_overruling || lacks_file || result.verdict == Verdict::OutputLimit {
        return Ok(result);
    }
    if would_replace_chosen_lines(judge, case, &old, &produced)? {
        result.detail_mut().hint(Hint::NoUpdateOfChosenLines);
        return Ok(result);
    }
    if old.unexpected_files().is_some() && !follows_files(&case.settings) {
        let why = "the case has no folder for its output files; make an empty one".into();
        return Ok(refused(judge, result, &produced, why));
    }
    let changes = changes(judge, case, &old, &produced)?;
    let mut removed = case.settings.expected_files()?;
    removed.retain(|(name, _)| produced.files.iter().all(|(left, _)| left != name));
    if !removed.is_empty() && !follows_files(&case.settings)
        || changes.is_empty() && removed.is_empty()
    {
        return Ok(result);
    }
    if let Err(why) = write(judge, case, &changes, dry_run)? {
        return Ok(refused(judge, result, &produced, why));
    }
    for (_, path) in removed.iter().filter(|_| !dry_run) {
        std::fs::remove_file(path).cannot_at("remove", path)?;
    }

    let expected = case.settings.exit_code;
    let status = produced.exit_code.filter(|&found| !expected.accepts(found));
    let status = status.map(|found| Reason::ExitCode { found, expected });
    let hint = status.clone().filter(|_| result.verdict != Verdict::Accepted);
    let status = status.filter(|_| case.settings.status_file.is_some());
    let is_new = !case.has_answer() && !case.settings.expects_more();
    let wrong =
        if result.verdict.is_failure() && !is_new { Some(old.reason.clone()) } else { status };
    let reason = wrong.map_or(Reason::AnswerWritten, |why| Reason::AnswerUpdated(Box::new(why)));
    let shown = |path: &PathBuf| judge.problem.shown(path).as_path().into();
    let mut written = Vec::from_iter(changes.iter().map(|change| shown(&change.path)));
    written.dedup();
    let answer = changes.iter().find(|change| change.field == Some(Field::Answer));
    let mut detail = old;
    detail.reason = if dry_run { Reason::DryRun(Box::new(reason)) } else { reason };
    detail.retain(|evidence| {
        matches!(evidence, Evidence::Difference(_) | Evidence::Parts(_) | Evidence::Answer(_))
    });
    detail.add(Evidence::Written(written));
    if !removed.is_empty() {
        detail.add(Evidence::Removed(removed.iter().map(|(_, path)| shown(path)).collect()));
    }
    detail.extend(dry_run.then_some(Evidence::DryRun(true)));
    detail.extend(answer.and_then(|change| change.data.clip().ok()).map(Evidence::Output));
    if let Some(status) = hint {
        detail.hint(Hint::EndedWith(status));
    }
    let verdict = if dry_run { Verdict::WrongAnswer } else { Verdict::Accepted };
    Ok(CaseResult { verdict, award: None, doubt: None, detail: Some(Box::new(detail)), ..result })
}

/// Whether the folder of expected files is to hold just what the program leaves.
fn follows_files(settings: &CaseSettings) -> bool {
    settings.forbids_other_files && matches!(settings.outfiles, Some(Outfiles::Folder(_)))
}

/// The inner error says why the changes have no place, and then none is made.
fn write(
    judge: &Judge,
    case: &Case,
    changes: &[Change],
    dry_run: bool,
) -> Result<Result<(), String>> {
    let mut files = Vec::from_iter(changes);
    if let Some(inline) = &case.settings.inline {
        let mut values = Vec::new();
        for Change { field, data, .. } in
            files.extract_if(.., |change| change.path == inline.path())
        {
            let value = read_whole(&mut data.reader()?).cannot_at("write", inline.path())?;
            values.extend(field.map(|field| (field, value)));
        }
        if let Some(shared) = files.first().filter(|_| inline.is_section()) {
            let shared = judge.problem.shown(&shared.path);
            return Ok(Err(format!("all cases of the file share {}", shared.display())));
        }
        if !values.is_empty()
            && let Err(why) = inline.rewrite(&values, case.settings.compare.is_exact(), dry_run)?
        {
            return Ok(Err(why));
        }
    }
    for Change { path, data, .. } in files.into_iter().filter(|_| !dry_run) {
        // A link that leads to a file which has another use too becomes a file of its own.
        let is_shared = path.is_symlink() && has_several_uses(judge, path);
        let write = if is_shared { atomic::replace } else { atomic::write };
        write(path, data.filler()?)?;
    }
    Ok(Ok(()))
}

/// The run was allowed any exit code, in the hope of writing it.
fn refused(judge: &Judge, mut result: CaseResult, produced: &Produced, why: String) -> CaseResult {
    let expected = judge.problem.cases[result.index].settings.exit_code;
    if let Some(found) = produced.exit_code.filter(|&found| !expected.accepts(found)) {
        result.verdict = Verdict::RuntimeError;
        result.detail_mut().reason = Reason::ExitCode { found, expected };
    }
    result.detail_mut().hint(Hint::NoUpdate(why));
    judge.named(result.index, result)
}

/// Whether something is wrong that is compared in the `contains` mode. The whole output in its
/// place would hold the very lines that were left out.
fn would_replace_chosen_lines(
    judge: &Judge,
    case: &Case,
    old: &Detail,
    produced: &Produced,
) -> Result<bool> {
    let settings = &case.settings;
    if settings.compare.mode() != Mode::Contains {
        return Ok(false);
    }
    for PartDifference { part, .. } in old.wrong_parts() {
        let expected = match part {
            RunPart::Stderr => settings.expected_stderr(),
            RunPart::File(_) => settings.expected_path(part).map(Data::File),
        };
        if settings.rules_for_part(&expected.unwrap_or_default())?.0.mode() == Mode::Contains {
            return Ok(true);
        }
    }
    Ok(produced.output_verdict.is_failure() && !judge.problem.roles.has_decider())
}

fn changes(judge: &Judge, case: &Case, old: &Detail, produced: &Produced) -> Result<Vec<Change>> {
    let (settings, mut changes) = (&*case.settings, Vec::new());
    let needs_answer =
        !settings.ignores_output && (!settings.expects_more() || produced.stdout.size()? > 0);
    if produced.output_verdict.is_failure() || !case.has_answer() && needs_answer {
        let path = case.answer_path().to_owned();
        let data = if judge.problem.roles.has_decider() {
            produced.stdout.clone()
        } else {
            as_expected(&produced.stdout, &settings.compare, &settings.masks, &path)?
        };
        changes.push(Change { field: Some(Field::Answer), path, data });
    }
    let is_wrong = |part: &RunPart| old.wrong_parts().iter().any(|wrong| wrong.part == *part);
    let expected: HashMap<_, _> = settings.expected_files()?.into_iter().collect();
    let mut parts = Vec::new();
    if is_wrong(&RunPart::Stderr) {
        parts.push((Some(Field::Stderr), RunPart::Stderr, &produced.stderr));
    }
    for (name, data) in &produced.files {
        let part = RunPart::File(name.as_path().into());
        if is_wrong(&part) || !expected.contains_key(name) {
            parts.push((None, part, data));
        }
    }
    for (field, part, data) in parts {
        let Some(path) = settings.expected_path(&part) else { continue };
        let (rules, masks) = settings.rules_for_part(data)?;
        changes.push(Change { field, data: as_expected(data, &rules, masks, &path)?, path });
    }
    let status_file = settings.status_file.as_ref().or(settings.missing_status.as_ref());
    if let (Some(path), Some(code)) = (status_file, produced.exit_code)
        && !settings.exit_code.accepts(code)
    {
        let data = Data::Memory(format!("{code}\n").into_bytes());
        changes.push(Change { field: Some(Field::Status), path: path.clone(), data });
    }
    Ok(changes)
}

/// The data as it is to be stored at `path`. Fails if the same output would not pass against that.
fn as_expected(data: &Data, rules: &Rules, masks: &[Mask], path: &Path) -> Result<Data> {
    if masks.is_empty() && !rules.holds_whole() {
        return Ok(data.clone());
    }
    let output = read_whole(&mut data.reader()?).cannot_at("write", path)?;
    let masked = rules.prepare(masks, &output).cannot_at("write", path)?;
    if rules.prepare(masks, &masked).cannot_at("write", path)? != masked {
        return Err(Error::new("not written: a mask changes the text that a mask has put in")
            .in_file(path)
            .advise("choose a `replace` that no `pattern` matches"));
    }
    rules.check_answer(&masked).map_err(|fault| {
        let cause =
            format!("not written: line {} of the output is not JSON: {}", fault.line, fault.cause);
        Error::new(cause).in_file(path)
    })?;
    Ok(Data::Memory(masked.into_owned()))
}

/// Whether the file behind this path is more than one thing to the cases.
fn has_several_uses(judge: &Judge, path: &Path) -> bool {
    let shared = judge.shared_files.get_or_init(|| {
        let files = judge.problem.cases.iter().flat_map(Case::files).flatten();
        let mut seen = HashSet::new();
        files
            .flat_map(|(_, path)| path.canonicalize())
            .filter(|real| !seen.insert(real.clone()))
            .collect()
    });
    path.canonicalize().is_ok_and(|real| shared.contains(&real))
}

/// The names under which what a run of a case made is saved. They are those of a case's own files.
pub struct SavedNames {
    pub stdout: PathBuf,
    pub stderr: PathBuf,
    /// A folder.
    pub files: PathBuf,
}

impl SavedNames {
    pub fn of(case: &Case) -> Self {
        let name = |suffix: &str| os_str(&[&case.name[..], suffix.as_bytes()].concat()).into();
        Self { stdout: name(".out"), stderr: name(".stderr"), files: name(".outfiles") }
    }

    /// Whether a file of this name could be saved for some case.
    pub fn could_be(name: &Path) -> bool {
        let has = |path: &Path, extension: &str| path.extension() == Some(extension.as_ref());
        has(name, "out") || has(name, "stderr") || name.ancestors().any(|at| has(at, "outfiles"))
    }
}

/// Keeps a run's output, and any stderr and files.
pub(super) fn save(folder: &Path, case: &Case, produced: &Produced) -> Result<()> {
    let names = SavedNames::of(case);
    let save = |name: &Path, data: &Data| {
        let content = Digest::of_reader(data.reader()?).cannot_at("save", name)?;
        written::write(folder, name, content, data.filler()?)
    };
    save(&names.stdout, &produced.stdout)?;
    if produced.stderr.size()? > 0 || folder.join(&names.stderr).exists() {
        save(&names.stderr, &produced.stderr)?;
    }
    produced.files.iter().try_for_each(|(name, data)| save(&names.files.join(name), data))
}
