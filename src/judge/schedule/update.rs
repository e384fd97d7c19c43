//! Writing what a run made: over what a case expects, or into a folder to be kept.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::hash::Digest;
use crate::base::{atomic, written};
use crate::compare::{Mask, Mode, Rules, read_whole};
use crate::error::{Context, Error, Result};
use crate::judge::{Attempt, Data, Judge, Produced};
use crate::platform::os_str;
use crate::problem::Case;
use crate::results::{CaseResult, Detail, Evidence, Hint, Reason, RunPart, Verdict};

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
    let is_overruling = case.answer.is_none() && produced.output_verdict.is_failure();
    let lacks_file = old.wrong_parts().iter().any(|wrong| wrong.difference.is_none());
    if is_overruling || lacks_file || result.verdict == Verdict::OutputLimit {
        return Ok(result);
    }
    if would_replace_chosen_lines(judge, case, &old, &produced)? {
        result.detail_mut().hint(Hint::NoUpdateOfChosenLines);
        return Ok(result);
    }
    let writes = writes(judge, case, &old, &produced)?;
    if writes.is_empty() {
        return Ok(result);
    }
    for (path, data) in writes.iter().filter(|_| !dry_run) {
        // A link that leads to a file which has another use too becomes a file of its own.
        let is_shared = path.is_symlink() && has_several_uses(judge, path);
        let write = if is_shared { atomic::replace } else { atomic::write };
        write(path, data.filler()?)?;
    }

    let expected = case.settings.exit_code;
    let status = produced.exit_code.filter(|&found| !expected.accepts(found));
    let status = status.map(|found| Reason::ExitCode { found, expected });
    let hint = status.clone().filter(|_| result.verdict != Verdict::Accepted);
    let status = status.filter(|_| case.settings.status_file.is_some());
    let wrong = if result.verdict.is_failure() { Some(old.reason.clone()) } else { status };
    let reason = wrong.map_or(Reason::AnswerWritten, |why| Reason::AnswerUpdated(Box::new(why)));
    let shown = |(path, _): &(PathBuf, Data)| judge.problem.shown(path).as_path().into();
    let answer = writes.iter().find(|(path, _)| path == case.answer_path());
    let mut detail = old;
    detail.reason = if dry_run { Reason::DryRun(Box::new(reason)) } else { reason };
    detail.retain(|evidence| match evidence {
        Evidence::Difference(_) | Evidence::Parts(_) | Evidence::Answer(_) => true,
        Evidence::Stderr(_) => case.settings.missing_stderr.is_some(),
        _ => false,
    });
    detail.add(Evidence::Written(writes.iter().map(shown).collect()));
    detail.extend(dry_run.then_some(Evidence::DryRun(true)));
    detail.extend(answer.and_then(|(_, data)| data.clip().ok()).map(Evidence::Output));
    if let Some(status) = hint {
        detail.hint(Hint::EndedWith(status));
    }
    let verdict = if dry_run { Verdict::WrongAnswer } else { Verdict::Accepted };
    Ok(CaseResult { verdict, award: None, doubt: None, detail: Some(Box::new(detail)), ..result })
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
    for path in old.wrong_parts().iter().filter_map(|wrong| settings.expected_path(&wrong.part)) {
        if settings.rules_for_part(&Data::File(path))?.0.mode() == Mode::Contains {
            return Ok(true);
        }
    }
    Ok(produced.output_verdict.is_failure() && !judge.problem.roles.has_decider())
}

fn writes(
    judge: &Judge,
    case: &Case,
    old: &Detail,
    produced: &Produced,
) -> Result<Vec<(PathBuf, Data)>> {
    let (settings, mut writes) = (&*case.settings, Vec::new());
    let needs_answer =
        !settings.ignores_output && (!settings.expects_more() || produced.stdout.size()? > 0);
    if produced.output_verdict.is_failure() || case.answer.is_none() && needs_answer {
        let path = case.answer_path();
        let data = if judge.problem.roles.has_decider() {
            produced.stdout.clone()
        } else {
            as_expected(&produced.stdout, &settings.compare, &settings.masks, path)?
        };
        writes.push((path.to_owned(), data));
    }
    let expects_no_file = settings.expected_files()?.is_empty();
    let files =
        produced.files.iter().map(|(name, data)| (RunPart::File(name.as_path().into()), data));
    for (part, data) in [(RunPart::Stderr, &produced.stderr)].into_iter().chain(files) {
        let (is_new, path) = match (&part, &settings.missing_stderr) {
            (RunPart::Stderr, Some(path)) => (data.size()? > 0, Some(path.clone())),
            (RunPart::Stderr, None) => (false, settings.expected_path(&part)),
            (RunPart::File(_), _) => (expects_no_file, settings.expected_path(&part)),
        };
        let is_due = is_new || old.wrong_parts().iter().any(|wrong| wrong.part == part);
        if let Some(path) = path.filter(|_| is_due) {
            let (rules, masks) = settings.rules_for_part(data)?;
            let data = as_expected(data, &rules, masks, &path)?;
            writes.push((path, data));
        }
    }
    let status_file = settings.status_file.as_ref().or(settings.missing_status.as_ref());
    if let (Some(path), Some(code)) = (status_file, produced.exit_code)
        && !settings.exit_code.accepts(code)
    {
        writes.push((path.clone(), Data::Memory(format!("{code}\n").into_bytes())));
    }
    Ok(writes)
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
