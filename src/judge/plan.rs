//! How the files on disk stand to a problem's test plan, which `gen` acts on and `check` reports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Data, Judge};
use crate::base::hash::Digest;
use crate::error::{Error, Result};
use crate::problem::{
    Case, CaseRecipe, CaseRecord, FileRecord, GeneratorCall, PlanManifest, PlannedCase, Provider,
};
use crate::program::Source;

/// The manifest, and a hash of each program that the cases depend on.
pub struct PlanSurvey<'a> {
    judge: &'a Judge,
    pub manifest: PlanManifest,
    generators: HashMap<&'a PathBuf, Digest>,
    /// `None` if nothing gives answers.
    reference: Option<Digest>,
}

/// A case that `gen` has a part in: the plan has it or had it, or a person wrote only its input.
pub struct TrackedCase<'a> {
    pub name: &'a str,
    pub case: &'a Case,
    pub planned: Option<&'a PlannedCase>,
    pub record: CaseRecord,
}

/// What a file holds, and whether `gen` may replace it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileState {
    Missing,
    /// It is as `gen` wrote it.
    Ours(Digest),
    /// A person wrote or edited it.
    Theirs(Digest),
}

impl FileState {
    pub fn of(path: &Path, made: Option<&FileRecord>) -> Result<Self> {
        if path.symlink_metadata().is_err() {
            return Ok(Self::Missing);
        }
        let content = Data::File(path.into()).digest()?;
        let is_ours = made.is_some_and(|made| made.held(content));
        Ok(if is_ours { Self::Ours(content) } else { Self::Theirs(content) })
    }

    pub fn content(self) -> Option<Digest> {
        match self {
            Self::Missing => None,
            Self::Ours(content) | Self::Theirs(content) => Some(content),
        }
    }
}

impl TrackedCase<'_> {
    /// The states of its input and its answer.
    pub fn states(&self) -> Result<[FileState; 2]> {
        Ok([
            FileState::of(&self.case.input, self.record.input.as_ref())?,
            FileState::of(self.case.answer_path(), self.record.answer.as_ref())?,
        ])
    }

    /// Points an error at the case's entry in the plan, or else at its input.
    pub fn blame(&self, error: Error) -> Error {
        let Some(PlannedCase { place: (config, line), .. }) = self.planned else {
            return Error { path: error.path.or(Some(self.case.input.clone())), ..error };
        };
        let cause = format!("{}: {}", self.name, error.cause);
        match error.path {
            Some(_) => error,
            None => Error { cause, ..error }.in_file(config).on_line(*line),
        }
    }
}

impl<'a> PlanSurvey<'a> {
    /// `None` if the problem has no plan, and never had one.
    pub fn new(judge: &'a Judge) -> Result<Option<Self>> {
        let problem = &judge.problem;
        if problem.package.is_some() && problem.plan.is_empty() {
            return Ok(None);
        }
        let origin = &problem.origin;
        let manifest = PlanManifest::read(origin.built_tests.as_ref().unwrap_or(&origin.folder))?;
        if problem.plan.is_empty() && (manifest.records.is_empty() || problem.subtasks.is_empty()) {
            return Ok(None);
        }
        let mut survey = Self { judge, manifest, generators: HashMap::new(), reference: None };
        for planned in &problem.plan {
            let Some(GeneratorCall { source, .. }) = survey.call_for(planned) else { continue };
            if !survey.generators.contains_key(&source.path) {
                let (config, line) = &planned.place;
                let digest = survey.digest_of(source).map_err(|error| {
                    let cause = format!("{}: {}", source.path.display(), error.cause);
                    Error { cause, ..error }.in_file(config).on_line(*line)
                })?;
                survey.generators.insert(&source.path, digest);
            }
        }
        survey.reference = match &problem.roles.answers.solver {
            _ if !problem.roles.task.has_output() => None,
            Some(Provider::Program(source)) => Some(survey.digest_of(source)?),
            Some(Provider::Model(simulator)) => Some(Digest::of(&simulator.to_string())),
            None => problem.accepted().next().map(|source| survey.digest_of(source)).transpose()?,
        };
        Ok(Some(survey))
    }

    /// A hash of a program's files, whatever toolchain would build them.
    pub fn digest_of(&self, source: &Source) -> Result<Digest> {
        let files = self.judge.builder.files_of(source)?.files;
        Ok(Digest::of(&Vec::from_iter(files.iter().map(|file| &file.text))))
    }

    /// The selected cases that `gen` has a part in.
    pub fn tracked(&self) -> Vec<TrackedCase<'a>> {
        let problem = &self.judge.problem;
        let plan: HashMap<_, _> = problem.plan.iter().map(|case| (&*case.name, case)).collect();
        let track = |&index: &usize| {
            let case = &problem.cases[index];
            let name = str::from_utf8(&case.name).ok()?;
            let (planned, record) = (plan.get(name).copied(), self.manifest.records.get(name));
            let wants_answer = case.answer.is_none()
                && case.has_input
                && problem.roles.task.has_output()
                && !case.settings.expects_more();
            // A file in a package is never ours, even if an equal one was once built for it.
            let was_ours = record.is_some() && problem.package.is_none();
            let is_tracked = planned.is_some() || was_ours || wants_answer;
            let record = record.cloned().unwrap_or_default();
            is_tracked.then_some(TrackedCase { name, case, planned, record })
        };
        problem.selected.iter().filter_map(track).collect()
    }

    /// The program that makes a case, unless it is drawn from a format or a built-in problem.
    pub fn call_for(&self, planned: &'a PlannedCase) -> Option<&'a GeneratorCall> {
        match &planned.recipe {
            CaseRecipe::Run(call) => Some(call),
            CaseRecipe::Draw(None) => self.judge.problem.roles.inputs.generator.as_ref()?.program(),
            CaseRecipe::Draw(Some(_)) | CaseRecipe::Shaped(..) => None,
        }
    }

    /// A hash of all that a planned input is made from.
    pub fn input_origin(&self, planned: &'a PlannedCase, case: &Case) -> Digest {
        let Some(call) = self.call_for(planned) else {
            let format = self.judge.problem.roles.inputs.format.as_ref().map(|format| &format.text);
            let conditions = Vec::from_iter(case.settings.conditions.iter().map(|rule| &rule.text));
            return Digest::of(&(format, conditions, planned.seed));
        };
        Digest::of(&(self.generators.get(&call.source.path), call.args_for(planned.seed)))
    }

    /// A hash of all that an answer is made from. `None` if nothing gives answers.
    pub fn answer_origin(&self, case: &Case, input: Digest) -> Option<Digest> {
        Some(Digest::of(&(self.reference?, input, &case.settings.args, &case.settings.env)))
    }
}
