//! Writing `data/`: each folder's `testdata.yaml`, and the cases as submissions and tools see them.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::Exported;
use super::layout::{Cases, DataFolder, DataLayout, Members};
use super::names::{self, quoted};
use super::target::StagedPackage;
use super::validators::OutputValidator;
use crate::error::Result;
use crate::judge::{Data, Judge, Trial, Worker};
use crate::process::Speaker;
use crate::results::Verdict;

/// Returns the size of the largest answer.
pub fn write(
    judge: &Judge,
    package: &StagedPackage,
    layout: &DataLayout,
    output: &OutputValidator,
    exported: &mut Exported,
) -> Result<u64> {
    let (shared_flags, places) = (output.shared_flags(&judge.problem), HashMap::new());
    let mut writer = DataWriter { judge, package, layout, output, shared_flags, places };
    writer.folder(&layout.root, Path::new("data"))?;
    let mut places = Vec::from_iter(writer.places);
    places.sort();
    let samples = places.iter().filter(|(_, place)| place.starts_with("data/sample"));
    for (index, place) in samples.filter(|_| judge.problem.roles.task.interactor().is_some()) {
        match interaction(judge, *index) {
            Some(text) => package.file(with_ending(place, "interaction"), text)?,
            None => exported.notes.push(format!(
                "{} has no transcript, so a statement will show the interactor's input: that \
                 takes an accepted solution, one pass and a short dialogue",
                place.display()
            )),
        }
    }

    let work = |worker: &mut Worker, item: usize, _: &_| {
        let (index, place) = &places[item];
        let case = &judge.problem.cases[*index];
        let input = Data::input_of(case).as_fed(&case.settings)?;
        let answer = match Data::answer_of(case) {
            Some(answer) => answer,
            None if case.settings.expects_more() => Data::default(),
            None => judge.answer_to(worker, &input, &case.settings)?,
        };
        let answer = answer.as_answer(&case.settings)?;
        package.data(with_ending(place, "in"), &input)?;
        package.data(with_ending(place, "ans"), &answer)?;
        answer.size()
    };
    let mut sizes = Vec::new();
    judge.executor.pool.stream(places.len(), work, |ready, _| sizes.extend(ready))?;
    sizes.into_iter().try_fold(0, |largest, size| Ok(size?.max(largest)))
}

/// What a right solution and the interactor say on a case, as a statement shows it.
fn interaction(judge: &Judge, case: usize) -> Option<Vec<u8>> {
    let problem = &judge.problem;
    if problem.roles.task.max_passes().is_some() {
        return None;
    }
    let trial = Trial { keep_output: true, ..judge.trial(case) };
    for source in problem.accepted().chain(problem.roles.answers.reference()) {
        let result = judge.executor.pool.alone(|worker| {
            let runnable = judge.build(worker, source).ok()?.ok()?;
            Some(judge.attempt(worker, &runnable, &trial).result)
        });
        let Some(result) = result.filter(|run| run.verdict == Verdict::Accepted) else { continue };
        let Some(transcript) = result.detail().transcript() else { break };
        if transcript.skipped > 0 {
            break;
        }
        let mut text = Vec::new();
        for (speaker, line) in transcript.head.iter().chain(&transcript.tail) {
            text.push(if *speaker == Speaker::Program { b'>' } else { b'<' });
            text.extend(line.trim_ascii_end());
            text.push(b'\n');
        }
        return Some(text);
    }
    None
}

fn with_ending(place: &Path, extension: &str) -> PathBuf {
    format!("{}.{extension}", place.display()).into()
}

struct DataWriter<'a> {
    judge: &'a Judge,
    package: &'a StagedPackage,
    layout: &'a DataLayout,
    output: &'a OutputValidator,
    shared_flags: Vec<String>,
    /// Where each case first stands, without extension. In its other folders it is a link.
    places: HashMap<usize, PathBuf>,
}

impl DataWriter<'_> {
    fn folder(&mut self, folder: &DataFolder, path: &Path) -> Result<()> {
        let mut keys = self.grading(folder);
        match &folder.members {
            Members::Folders(inner) => {
                inner.iter().try_for_each(|inner| self.folder(inner, &path.join(&inner.name)))?;
            }
            Members::Cases(cases) => {
                keys += &self.arguments(folder, cases);
                self.place(&cases.indices, path)?;
            }
        }
        if keys.is_empty() { Ok(()) } else { self.package.file(path.join("testdata.yaml"), keys) }
    }

    /// Keys are inherited, so each folder states them all.
    fn grading(&self, folder: &DataFolder) -> String {
        if !self.layout.is_scored {
            // The defaults stop at the first failure, and BAPCtools knows none of these keys.
            return String::new();
        }
        let on_reject = if folder.stops { "break" } else { "continue" };
        let mut keys = format!("on_reject: {on_reject}\ngrader_flags: first_error");
        let (combine, points) = (folder.combine, folder.printed_points());
        let forgives = if folder.forgives { " accept_if_any_accepted" } else { "" };
        let has_sample = folder.name.is_empty() && folder.folders().len() > 1;
        let sample = if has_sample { " ignore_sample" } else { "" };
        let _ = writeln!(keys, " {combine}{forgives}{sample}\nrange: 0 {points}");
        if matches!(folder.members, Members::Cases(_)) {
            let _ = writeln!(keys, "accept_score: {points}");
        }
        keys
    }

    fn arguments(&self, folder: &DataFolder, cases: &Cases) -> String {
        let mut keys = String::new();
        let validation = &self.layout.validations[cases.validation];
        if self.layout.tells_group(validation) {
            let flags = quoted(&format!("--group {}", validation.label));
            let _ = writeln!(keys, "input_validator_flags: {flags}");
        }
        let settings = &self.judge.problem.cases[cases.indices[0]].settings;
        let flags = self.output.flags(settings, folder.printed_points(), cases);
        if flags != self.shared_flags {
            let _ = writeln!(keys, "output_validator_flags: {}", quoted(&flags.join(" ")));
        }
        keys
    }

    fn place(&mut self, indices: &[usize], folder: &Path) -> Result<()> {
        let cases = &self.judge.problem.cases;
        let full =
            Vec::from_iter(indices.iter().map(|&case| String::from_utf8_lossy(&cases[case].name)));
        let shared = full[0].rfind('/').map_or("", |end| &full[0][..=end]);
        let shared =
            if full.iter().all(|name| name.starts_with(shared)) { shared.len() } else { 0 };
        let names = names::in_order(full.iter().map(|name| &name[shared..]));
        for (&index, name) in indices.iter().zip(names) {
            let place = folder.join(name);
            let first = self.places.entry(index).or_insert_with(|| place.clone());
            for extension in ["in", "ans"].into_iter().filter(|_| *first != place) {
                self.package
                    .link(&with_ending(&place, extension), &with_ending(first, extension))?;
            }
        }
        Ok(())
    }
}
