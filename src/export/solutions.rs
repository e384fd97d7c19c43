//! The solutions, each in the folder of the verdict that a judge will give it.
//!
//! That may not be the folder it came from: where groups earn points, a judge accepts whatever
//! earns any, and looks only at the first failure of the rest.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use super::Exported;
use super::layout::DataLayout;
use super::names::{self, quoted};
use super::target::StagedPackage;
use crate::error::Result;
use crate::judge::{Data, Judge};
use crate::problem::{Solution, is_same};
use crate::program::ProgramFiles;
use crate::results::{Submission, Verdict};

const ACCEPTED: &str = "accepted";
const PARTIAL: &str = "partially_accepted";

/// The built-in languages that no judge of this format takes from a submission.
const UNKNOWN_TO_JUDGES: [&str; 4] = ["executable", "shell", "scripts", "sqlite"];

/// The languages for which `include` gets a folder, by the format's names.
const INCLUDED_FOR: &str = "c cpp csharp go haskell java javascript kotlin ocaml python3 ruby rust";

pub fn write(
    judge: &Judge,
    package: &StagedPackage,
    layout: &DataLayout,
    results: &[Submission],
    exported: &mut Exported,
) -> Result<()> {
    let problem = &judge.problem;
    let mut placed = Vec::new();
    for solution in &problem.solutions {
        let result = results.iter().find(|run| run.id == solution.name && !run.cases.is_empty());
        match folder_for(solution, result, layout) {
            Some(folder) => placed.push((&solution.source, folder, Some((solution, result)))),
            None => exported
                .notes
                .push(format!("{} is left out: its verdict is unknown", solution.name)),
        }
    }
    // The reference may be too slow to be accepted, so it stands in only for want of a solution.
    let has_accepted = placed.iter().any(|(_, folder, _)| *folder == ACCEPTED);
    let reference = problem.roles.answers.reference();
    if let Some(source) =
        reference.filter(|source| placed.iter().all(|own| !is_same(&own.0.path, &source.path)))
    {
        if has_accepted {
            let path = source.path.display();
            exported
                .notes
                .push(format!("the reference {path} is left out: it is not among the solutions"));
        } else {
            placed.push((source, ACCEPTED, None));
        }
    }

    let (mut taken, mut counts, mut scores) = (HashSet::new(), BTreeMap::new(), String::new());
    for (source, folder, origin) in placed {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy();
        let program = match judge.builder.files_of(source) {
            Ok(program) if !UNKNOWN_TO_JUDGES.contains(&&*program.language) => program,
            _ => {
                exported.notes.push(format!("{name} is left out: judges do not take its language"));
                continue;
            }
        };
        let place = copy(package, program, &name, |name| {
            names::unused(&mut taken, &format!("{folder}/"), name)
        })?;
        if Path::new(&place).file_stem() != source.path.file_stem() {
            exported.notes.push(format!("{name} goes by the name {place}"));
        }
        *counts.entry(folder).or_insert(0) += 1;
        let Some((solution, result)) = origin else { continue };
        if solution.expected.legacy_folder() != Some(folder) {
            exported
                .notes
                .push(format!("{} is in {folder}, as a judge will rate it", solution.name));
        }
        let is_declared = folder == PARTIAL && solution.expected.is_declared();
        if let Some(score) = result.and_then(|run| run.grade.score.as_ref()).filter(|_| is_declared)
        {
            let _ = writeln!(scores, "{}:\n  score: {score}", quoted(&place));
        }
    }
    if !scores.is_empty() {
        package.file("submissions/submissions.yaml", scores)?;
    }
    if !counts.contains_key(ACCEPTED) {
        let note =
            "there is no accepted solution, and verifyproblem asks for one: name a `reference`";
        exported.notes.push(note.into());
    }
    let counts = Vec::from_iter(counts.iter().map(|(folder, count)| format!("{count} {folder}")));
    exported.contents.extend((!counts.is_empty()).then(|| ("solutions", counts.join(", "))));
    Ok(())
}

/// Puts the provided files in `include`, from where a judge lays them over each submission.
pub fn write_provided(
    judge: &Judge,
    package: &StagedPackage,
    exported: &mut Exported,
) -> Result<()> {
    let (rules, mut served) = (&judge.problem.submission.source, Vec::new());
    for language in INCLUDED_FOR.split(' ') {
        let files = judge.builder.provided_for(rules, language)?;
        for (name, path) in &files {
            let place = Path::new("include").join(language).join(name);
            package.data(place, &Data::File(path.clone()))?;
        }
        if files.is_empty() {
            continue;
        }
        served.push(language);
        let has_code = files.iter().any(|(name, _)| judge.builder.is_code(name));
        let has_main = files.iter().any(|(name, _)| name.to_lowercase().starts_with("main."));
        if has_code && !has_main && !matches!(language, "c" | "cpp") {
            exported.losses.push(format!(
                "which file starts a program in {language}: a judge starts a provided file only \
                 if it is named `main`"
            ));
        }
    }
    if !served.is_empty() {
        exported.contents.push(("provided", format!("for {}", served.join(", "))));
    }
    Ok(())
}

/// By its results or, if it was not run, by what is expected of it.
fn folder_for(
    solution: &Solution,
    result: Option<&Submission>,
    layout: &DataLayout,
) -> Option<&'static str> {
    let Some(Submission { cases, .. }) = result else {
        return solution
            .expected
            .legacy_folder()
            .filter(|&folder| folder != PARTIAL || layout.has_groups);
    };
    let verdict_of = |index: usize| {
        let position = cases.binary_search_by_key(&index, |case| case.index);
        position.map_or(Verdict::Skipped, |position| cases[position].verdict)
    };
    match layout.outcome(&verdict_of) {
        (Verdict::Accepted, true) => Some(ACCEPTED),
        (Verdict::Accepted, false) => Some(PARTIAL),
        (Verdict::WrongAnswer | Verdict::Partial | Verdict::OutputLimit, _) => Some("wrong_answer"),
        (Verdict::TimeLimit, _) => Some("time_limit_exceeded"),
        (Verdict::RuntimeError | Verdict::MemoryLimit, _) => Some("run_time_error"),
        _ => None,
    }
}

/// Returns its path below `submissions`, which `place` chooses for a name.
fn copy(
    package: &StagedPackage,
    mut program: ProgramFiles,
    name: &str,
    mut place: impl FnMut(&str) -> String,
) -> Result<String> {
    let root = Path::new("submissions");
    let has_provided = program.files.iter().any(|file| file.is_provided);
    program.files.retain(|file| !file.is_provided);
    // In a folder, a file keeps its name. A provided file may use it by that, and a judge starts
    // the Java class that the file is named for.
    if let [only] = &mut program.files[..] {
        if program.language != "java" && !has_provided {
            let place = place(&only.name);
            return package.file(root.join(&place), &only.text).map(|()| place);
        } else if !has_provided {
            only.name = format!("{}.java", program.class);
        }
    }
    let place = place(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    for file in &program.files {
        package.file(root.join(&place).join(&file.name), &file.text)?;
    }
    Ok(place)
}
