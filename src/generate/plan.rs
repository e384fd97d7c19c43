//! Building a test plan: making each case that is missing or out of date, and only those.
//!
//! A file is replaced or removed only while it holds what the manifest says that `gen` wrote. Any
//! other file is a person's, unless it is just what the plan makes, and is then taken back.
//! A package's plan is built in the cache, where no file is a person's.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::base::atomic;
use crate::base::hash::Digest;
use crate::error::{Context, Error, Result};
use crate::format::DrawRequest;
use crate::inputs::{CaseFactory, MAX_REFUSED, seed_of};
use crate::judge::{Data, FileState, Judge, PlanSurvey, Tool, TrackedCase, Worker};
use crate::problem::{CaseRecipe, CaseRecord, Condition, FileRecord, GeneratorCall, PlannedCase};

/// So many new inputs are held at a time, to be compared with each other.
const CASES_PER_WORKER: usize = 8;
/// How many other seeds are tried for an input that another case has.
const MAX_REDRAWS: u64 = 100;

/// For each input, the file of the latest case that has it.
type TakenInputs<'a> = HashMap<Digest, &'a Path>;

/// What was done with one case.
#[derive(Debug, Clone, PartialEq)]
pub enum PlanAction {
    Unchanged,
    Added,
    /// Its input is another now.
    Rebuilt,
    /// Only its answer was written.
    Answered,
    Removed,
    /// This file is a person's, and differs from what the plan makes.
    Kept(PathBuf),
    Failed(Error),
}

/// Brings the files up to date. `progress` gets the number of cases done, and of all.
pub fn build_plan<'a>(
    judge: &'a Judge,
    survey: &'a PlanSurvey<'a>,
    mut progress: impl FnMut(usize, usize),
) -> Result<Vec<(String, PlanAction)>> {
    let (builder, tracked) = (PlanBuilder::new(judge, survey)?, survey.tracked());
    let (mut manifest, mut actions) = (survey.manifest.clone(), Vec::new());
    // Results are noted as they come, since those after a stop signal may never be handed on.
    let records = std::sync::Mutex::new(&mut manifest.records);
    let update = |worker: &mut Worker, case: &TrackedCase<'a>, input: Option<Result<Data>>| {
        let mut record = case.record.clone();
        let action =
            input.transpose().and_then(|input| builder.update(worker, case, &mut record, input));
        let mut records = crate::judge::lock(&records);
        if record.input.is_none() && record.answer.is_none() {
            records.remove(case.name);
        } else {
            records.insert(case.name.into(), record);
        }
        (case.name.to_owned(), action.unwrap_or_else(|error| PlanAction::Failed(case.blame(error))))
    };
    let pool = &judge.executor.pool;
    let mut taken = builder.lasting_inputs(&tracked)?;
    let batch = if taken.is_some() { CASES_PER_WORKER * pool.jobs() } else { usize::MAX };
    for cases in tracked.chunks(batch).take_while(|_| !judge.executor.is_cancelled()) {
        let inputs = match &mut taken {
            Some(taken) => builder.distinct_inputs(cases, taken)?,
            None => Vec::new(),
        };
        let work = |worker: &mut Worker, item: usize, _: &_| {
            update(worker, &cases[item], inputs.get(item).cloned().flatten())
        };
        let before = actions.len();
        pool.stream(cases.len(), work, |ready, done| {
            actions.extend(ready);
            progress(before + done, tracked.len());
        })?;
    }

    let problem = &judge.problem;
    let cases = problem.cases.iter().map(|case| &*case.name);
    let known: HashSet<_> = cases.chain(problem.skipped.iter().map(|case| &*case.name)).collect();
    let orphans = manifest.records.extract_if(.., |name, _| !known.contains(name.as_bytes()));
    for (name, record) in orphans {
        if problem.package.is_none() && remove_lone_answer(&problem.origin.folder, &name, &record)?
        {
            actions.push((name, PlanAction::Removed));
        }
    }
    if manifest != survey.manifest {
        manifest.write()?;
    }
    Ok(actions)
}

/// Removes the answer that `gen` wrote for an input which is gone.
fn remove_lone_answer(folder: &Path, name: &str, record: &CaseRecord) -> Result<bool> {
    let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    let path = |extension: &str| folder.join(format!("{name}.{extension}"));
    for path in ["out", "ans"].map(path).iter().filter(|_| is_inside && !path("in").exists()) {
        if matches!(FileState::of(path, record.answer.as_ref())?, FileState::Ours(_)) {
            return fs::remove_file(path).cannot_at("remove", path).map(|()| true);
        }
    }
    Ok(false)
}

struct PlanBuilder<'a> {
    judge: &'a Judge,
    survey: &'a PlanSurvey<'a>,
    /// Each is built when a case first needs it.
    generators: HashMap<&'a Path, std::sync::OnceLock<Result<Tool>>>,
    /// A hash of the format and the validators.
    validation: Digest,
}

impl<'a> PlanBuilder<'a> {
    fn new(judge: &'a Judge, survey: &'a PlanSurvey<'a>) -> Result<Self> {
        let inputs = &judge.problem.roles.inputs;
        let calls = judge.problem.plan.iter().filter_map(|planned| survey.call_for(planned));
        let generators = calls.map(|call| (&*call.source.path, Default::default())).collect();
        let mut validators = Vec::new();
        for validator in inputs.validators().iter().filter(|_| judge.problem.package.is_none()) {
            let program = survey.digest_of(&validator.source)?;
            validators.push((program, validator.protocol, &validator.args));
        }
        let model =
            inputs.validating_model().map(|_| inputs.format.as_ref().map(|format| &format.text));
        Ok(Self { judge, survey, generators, validation: Digest::of(&(validators, model)) })
    }

    /// Whether the plan has another input for a case than its file was made from.
    fn is_due(&self, tracked: &TrackedCase<'a>) -> bool {
        tracked.planned.is_some_and(|planned| {
            let origin = self.survey.input_origin(planned, tracked.case);
            let is_made = tracked.record.input.as_ref().is_some_and(|made| made.is_from(origin));
            !is_made || !tracked.case.input.exists()
        })
    }

    /// The inputs that stay as they are, if any new ones must differ from them.
    fn lasting_inputs(&self, tracked: &[TrackedCase<'a>]) -> Result<Option<TakenInputs<'a>>> {
        let problem = &self.judge.problem;
        if problem.package.is_some() || !tracked.iter().any(|case| self.is_due(case)) {
            return Ok(None);
        }
        let is_dropped = |case: &TrackedCase| case.planned.is_none() && case.record.input.is_some();
        let leaving = tracked.iter().filter(|case| self.is_due(case) || is_dropped(case));
        let leaving: HashSet<_> = leaving.map(|tracked| &tracked.case.input).collect();
        let mut taken = HashMap::new();
        for path in problem.cases.iter().map(|case| &case.input) {
            if !leaving.contains(path) && path.is_file() {
                taken.insert(Data::File(path.clone()).digest()?, &**path);
            }
        }
        Ok(Some(taken))
    }

    /// A new input for each case that is due. They are compared in order, so that the number of
    /// workers changes nothing.
    fn distinct_inputs(
        &self,
        cases: &[TrackedCase<'a>],
        taken: &mut TakenInputs<'a>,
    ) -> Result<Vec<Option<Result<Data>>>> {
        let (pool, mut inputs) = (&self.judge.executor.pool, Vec::new());
        let work = |worker: &mut Worker, item: usize, _: &_| {
            let planned = cases[item].planned.filter(|_| self.is_due(&cases[item]))?;
            Some(self.generate(worker, &cases[item], planned, 0))
        };
        pool.stream(cases.len(), work, |ready, _| inputs.extend(ready))?;
        for (tracked, slot) in cases.iter().zip(&mut inputs) {
            if let (Some(planned), Some(Ok(first))) = (tracked.planned, &slot) {
                *slot =
                    Some(pool.alone(|worker| {
                        self.claim(worker, tracked, planned, first.clone(), taken)
                    }));
            }
        }
        Ok(inputs)
    }

    /// The `first` input, or one from another seed if a case has that already. If there is none,
    /// only a case of another group may be repeated.
    fn claim(
        &self,
        worker: &mut Worker,
        tracked: &TrackedCase<'a>,
        planned: &'a PlannedCase,
        first: Data,
        taken: &mut TakenInputs<'a>,
    ) -> Result<Data> {
        let (case, digest) = (tracked.case, first.digest()?);
        let can_vary = self.survey.call_for(planned).is_none_or(GeneratorCall::takes_seed);
        let Some(twin) = taken.insert(digest, &case.input).filter(|_| can_vary) else {
            return Ok(first);
        };
        for redraw in (1..=MAX_REDRAWS).take_while(|_| !self.judge.executor.is_cancelled()) {
            let input = self.generate(worker, tracked, planned, redraw)?;
            let other = input.digest()?;
            if !taken.contains_key(&other)
                && self.judge.validate(worker, &input, &case.settings)?.is_none()
            {
                taken.extend([(digest, twin), (other, &case.input)]);
                return Ok(input);
            }
        }
        if twin.parent() != case.input.parent() {
            return Ok(first);
        }
        taken.insert(digest, twin);
        let cause =
            format!("it would repeat {}, and other seeds give no new input", twin.display());
        Err(Error::new(cause).advise("ask for fewer cases, or loosen their conditions"))
    }

    /// Keeps `record` true of the files, whatever happens. The input may have been made already.
    fn update(
        &self,
        worker: &mut Worker,
        tracked: &TrackedCase<'a>,
        record: &mut CaseRecord,
        prepared: Option<Data>,
    ) -> Result<PlanAction> {
        let (case, states @ [old_input, old_answer]) = (tracked.case, tracked.states()?);
        let is_package = self.judge.problem.package.is_some();
        let must_keep = |old: FileState, new: Digest| {
            !is_package && matches!(old, FileState::Theirs(theirs) if theirs != new)
        };
        if tracked.planned.is_none() && !is_package {
            // What a person has changed is theirs from now on.
            record.input.take_if(|_| !matches!(old_input, FileState::Ours(_)));
            match (old_input, old_answer) {
                (_, FileState::Theirs(_)) => {
                    *record = CaseRecord::default();
                    return Ok(PlanAction::Unchanged);
                }
                (FileState::Ours(_), _) => return remove(tracked, record),
                _ => {}
            }
        }
        let (mut input, mut made, mut kept) = (Data::File(case.input.clone()), None, None);
        if let Some(planned) = tracked.planned {
            let origin = self.survey.input_origin(planned, case);
            if !is_current(old_input, &record.input, origin) {
                let new = match prepared {
                    Some(input) => input,
                    None => self.generate(worker, tracked, planned, 0)?,
                };
                let content = new.digest()?;
                if must_keep(old_input, content) {
                    kept = Some(case.input.clone());
                } else {
                    (input, made) = (new, Some(FileRecord::new(origin, content)));
                }
            }
        }
        let content = input.digest()?;
        let settings = &case.settings;
        let valid = Digest::of(&(self.validation, content, &settings.conditions, &settings.groups));
        // As with the tests that a package holds, validating is left to `check`.
        if record.valid != valid.to_string() && !is_package {
            self.require_valid(worker, tracked, &input)?;
        }

        let is_new_input = old_input.content() != Some(content);
        let (mut answer, mut answer_made) = (None, record.answer.clone());
        let origin = self.survey.answer_origin(case, content);
        let is_answered =
            origin.is_some_and(|origin| is_current(old_answer, &record.answer, origin));
        if self.judge.problem.roles.task.has_output() && !is_answered {
            let new = self.judge.answer_to(worker, &input, settings)?;
            let content = new.digest()?;
            if !must_keep(old_answer, content) {
                answer_made = origin.map(|origin| FileRecord::new(origin, content));
                answer = Some(new).filter(|_| old_answer.content() != Some(content));
            } else if is_new_input {
                // Their answer is to the old input.
                return Ok(PlanAction::Kept(case.answer_path().into()));
            } else {
                kept.get_or_insert(case.answer_path().into());
            }
        }

        if (is_new_input || answer.is_some()) && tracked.states()? != states {
            return Err(Error::new("a file of this case changed meanwhile").advise("try again"));
        }
        // The input comes last, since it is what makes a case.
        if let Some(answer) = &answer {
            atomic::replace(case.answer_path(), answer.filler()?)?;
        }
        record.answer = answer_made;
        if is_new_input {
            atomic::replace(&case.input, input.filler()?)?;
        }
        (record.input, record.valid) = (made.or(record.input.take()), valid.to_string());
        Ok(match kept {
            Some(path) => PlanAction::Kept(path),
            None if old_input == FileState::Missing => PlanAction::Added,
            None if is_new_input => PlanAction::Rebuilt,
            None if answer.is_some() => PlanAction::Answered,
            None => PlanAction::Unchanged,
        })
    }

    fn require_valid(
        &self,
        worker: &mut Worker,
        tracked: &TrackedCase,
        input: &Data,
    ) -> Result<()> {
        let Some(invalid) = self.judge.validate(worker, input, &tracked.case.settings)? else {
            return Ok(());
        };
        let place = invalid.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        let error = Error::new(format!("the input is not valid{place}: {invalid}"));
        Err(tracked
            .planned
            .into_iter()
            .fold(error, |error, planned| self.with_call(planned, planned.seed, error)))
    }

    fn generate(
        &self,
        worker: &mut Worker,
        tracked: &TrackedCase,
        planned: &'a PlannedCase,
        redraw: u64,
    ) -> Result<Data> {
        let seed = seed_of(planned.seed, redraw * MAX_REFUSED as u64);
        let Some(call) = self.survey.call_for(planned) else {
            return self.draw(worker, tracked, planned, seed);
        };
        let GeneratorCall { source, .. } = call;
        let build = || self.judge.tool(worker, source, "generator");
        let tool =
            self.generators[&*source.path].get_or_init(build).as_ref().map_err(Error::clone)?;
        let args: Vec<OsString> = call.args_for(seed).into_iter().map(Into::into).collect();
        let mut run = || {
            let input = self.judge.produce(worker, tool, &args);
            input.map_err(|error| self.with_call(planned, seed, error))
        };
        let input = run()?;
        if planned.is_first && redraw == 0 && run()?.digest()? != input.digest()? {
            let cause = format!("the {} prints another input each time that it is run", tool.name);
            return Err(Error::new(cause).advise(
                "put {seed} among its arguments, and seed its random numbers with that alone",
            ));
        }
        Ok(input)
    }

    /// From the format or the built-in problem. What a validator refuses is drawn again.
    fn draw(
        &self,
        worker: &mut Worker,
        tracked: &TrackedCase,
        planned: &PlannedCase,
        seed: u64,
    ) -> Result<Data> {
        let mut settings = (*tracked.case.settings).clone();
        if let CaseRecipe::Draw(Some(text)) | CaseRecipe::Shaped(_, Some(text)) = &planned.recipe {
            settings
                .conditions
                .push(Condition { text: text.clone(), origin: "its `where`".into() });
        }
        let factory = CaseFactory::new(self.judge, &settings)?;
        let model = self.judge.problem.roles.inputs.model.as_ref().ok_or_else(|| {
            Error::new("there is nothing to draw it from")
                .advise("give the entry a `run`, or the config a `format` or a `generator`")
        })?;
        let model = Arc::clone(model).under(&settings.conditions)?;
        let mut input = Data::default();
        for attempt in 0..MAX_REFUSED as u64 {
            let seed = seed_of(seed, attempt);
            input = Data::Memory(match planned.recipe {
                CaseRecipe::Shaped(request, _) => {
                    let is_rough = seed != planned.seed;
                    model.format().draw(seed, DrawRequest { is_rough, ..request })?
                }
                _ => model.generate(seed, None)?,
            });
            if factory.judge.ask_programs(worker, &input, &settings)?.is_none() {
                break;
            }
        }
        Ok(input)
    }

    /// Adds to an error how to see the input for oneself.
    fn with_call(&self, planned: &PlannedCase, seed: u64, error: Error) -> Error {
        let call = self.survey.call_for(planned).map(|call| {
            let args = shell_words::join(call.args_for(seed));
            format!(
                "the call was `{}`",
                format!("{} {args}", call.source.path.display()).trim_end()
            )
        });
        Error { advice: error.advice.or(call), ..error }
    }
}

fn is_current(state: FileState, made: &Option<FileRecord>, origin: Digest) -> bool {
    matches!(state, FileState::Ours(_)) && made.as_ref().is_some_and(|made| made.is_from(origin))
}

/// Removes a case that the plan no longer has. The input goes first, since it is what makes a case.
fn remove(tracked: &TrackedCase, record: &mut CaseRecord) -> Result<PlanAction> {
    for path in [&tracked.case.input].into_iter().chain(&tracked.case.answer) {
        fs::remove_file(path).cannot_at("remove", path)?;
    }
    *record = CaseRecord::default();
    // Its group may have gone with it.
    let _ = tracked.case.input.parent().map(fs::remove_dir);
    Ok(PlanAction::Removed)
}
