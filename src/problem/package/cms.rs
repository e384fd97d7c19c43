//! CMS tasks in the Italian layout: `task.yaml`, `input/inputN.txt` and `output/outputN.txt`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::gen_file::{GenCase, GenFile, SubtaskSize};
use super::generated::planned;
use super::{PackageFormat, inside, is_header, listed_case, unsupported, with_cases, yaml};
use crate::base::units::{count, parse_time};
use crate::compare::Rules;
use crate::error::{Error, Result};
use crate::problem::case::Case;
use crate::problem::case_settings::{CaseSettings, Io};
use crate::problem::limits::TimeLimit;
use crate::problem::model::Problem;
use crate::problem::paths::{entries, programs};
use crate::problem::plan::PlannedCase;
use crate::problem::roles::{AnswerRole, GeneratorCall, Protocol, Role};
use crate::problem::scoring::{Group, Points, Scheme, Scoring};
use crate::problem::solutions::{Expectation, Solution};
use crate::program::{Provided, Source};

pub(super) const FORMAT: PackageFormat =
    PackageFormat { is_package, read, case_folder: "input", answer_extension: None };

const MANIFEST: &str = "task.yaml";
const MAIN_SOLUTIONS: [&str; 2] = ["soluzione", "solution"];

/// The keys of `task.yaml` that bear on a verdict.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskYaml {
    #[serde(alias = "timeout")]
    time_limit: Option<String>,
    #[serde(alias = "memlimit")]
    memory_limit: Option<String>,
    infile: Option<String>,
    outfile: Option<String>,
    name: Option<String>,
    n_input: Option<usize>,
    total_value: Option<String>,
    output_only: bool,
    score_type: Option<String>,
    score_type_parameters: Value,
}

fn is_package(root: &Path) -> bool {
    root.join(MANIFEST).is_file() && ["input", "gen"].iter().any(|name| root.join(name).is_dir())
}

fn read(root: &Path) -> Result<Problem> {
    let path = root.join(MANIFEST);
    let fault = |why: String| Error::new(why).in_file(&path);
    let mut manifest: TaskYaml = yaml::read(&path)?.unwrap_or_default();
    if manifest.output_only {
        return Err(unsupported("output-only tasks", &path));
    }
    if let Some(manager) = program(root, &["check", "cor"], &["manager"])? {
        return Err(unsupported("communication tasks", &manager));
    }
    let settings = Arc::new(CaseSettings { compare: Rules::white_diff(), ..Default::default() });
    let (mut cases, mut plan) = (stored_cases(root, &settings)?, Vec::new());
    if cases.is_empty() {
        (cases, plan) = planned_cases(root, &settings)?;
        // The tools that build the cases rewrite this key, so until then it is often stale.
        manifest.n_input = None;
    }
    let mut problem =
        Problem { plan, ..with_cases("CMS task", manifest.memory_limit.is_some(), cases) };
    problem.submission.source = submission_rules(root, &manifest)?;
    if let Some(time) = &manifest.time_limit {
        problem.limits.time = TimeLimit::Fixed(parse_time(time).map_err(fault)?);
    }
    if let Some(memory) = &manifest.memory_limit {
        problem.limits.memory = memory.parse().map_err(fault)?;
    }
    // An empty name stands for the standard stream, and no name for the usual file.
    let file = |stated: &Option<String>, usual: &str| match stated.as_deref().unwrap_or(usual) {
        "" => Ok(None),
        name => Io::check_name(name).map(|()| Some(name.to_owned())).map_err(fault),
    };
    problem.io.input = file(&manifest.infile, "input.txt")?;
    problem.io.output = file(&manifest.outfile, "output.txt")?;
    if let Some(path) = program(root, &["check", "cor"], &["checker", "correttore"])? {
        problem.roles.checkers =
            vec![Role { source: Source::trusted(path), protocol: Protocol::Cms }];
    }
    let trusted = Source { trusted: true, ..problem.submission.source.clone() };
    let main = program(root, &["sol"], &MAIN_SOLUTIONS)?;
    problem.roles.answers = AnswerRole::solved_by(main.map(|path| Source { path, ..trusted }));
    if let Some(path) = program(root, &["gen"], &["valida", "validator"])? {
        let name = path.strip_prefix(root).unwrap_or(&path).display();
        problem.checks.unchecked.push(format!("inputs against {name}: it is not run"));
    }
    problem.scheme = scheme(&manifest, root, problem.cases.len())?;
    problem.solutions = solutions(root)?;
    Ok(problem)
}

/// The graders that are linked with a solution, and the headers beside them. A grader in Python or
/// Java knows the solution by the task's name.
fn submission_rules(root: &Path, manifest: &TaskYaml) -> Result<Source> {
    // Solutions often open their files only under this macro.
    let plain = Source { macros: &["EVAL"], ..Source::default() };
    let mut files = entries(&root.join("sol"))?;
    if !programs(&root.join("sol"))?.iter().any(|path| is_grader(path)) {
        return Ok(plain);
    }
    files.retain(|path| is_grader(path) || is_header(path));
    let task = manifest.name.iter().filter(|name| Io::check_name(name).is_ok());
    let names = task.map(|name| format!("{name}.py")).collect();
    Ok(Source { provided: files.into_iter().map(Provided::new).collect(), names, ..plain })
}

fn is_grader(path: &Path) -> bool {
    path.file_stem() == Some("grader".as_ref()) && path.extension().is_some()
}

/// The program in one of `folders` with one of these stems: its source, or else its executable.
fn program(root: &Path, folders: &[&str], stems: &[&str]) -> Result<Option<PathBuf>> {
    let mut found = Vec::new();
    for folder in folders {
        found.extend(programs(&root.join(folder))?);
    }
    found.retain(|path| stems.iter().any(|stem| path.file_stem() == Some(stem.as_ref())));
    Ok(found.into_iter().min_by_key(|path| path.extension().is_none()))
}

fn numbered_case(root: &Path, number: usize, settings: &Arc<CaseSettings>) -> Case {
    let name = format!("input/input{number}");
    let answer = root.join(format!("output/output{number}.txt"));
    listed_case(&name, root.join(format!("{name}.txt")), answer, settings)
}

/// The cases of a task that only lists them, and the plan for those that are no copies.
fn planned_cases(
    root: &Path,
    settings: &Arc<CaseSettings>,
) -> Result<(Vec<Case>, Vec<PlannedCase>)> {
    let (mut cases, mut plan) = (Vec::new(), Vec::new());
    let Some(listing) = GenFile::read(root)? else { return Ok((cases, plan)) };
    let usual = program(root, &["gen"], &["generatore", "generator"])?;
    let provided = texts_for_generators(root)?;
    for (number, (line, listed)) in listing.cases.into_iter().enumerate() {
        let fault = |why: String| Error::new(why).in_file(&listing.path).on_line(line);
        let mut case = numbered_case(root, number, settings);
        let file = |name: &str| match inside(root, name).map_err(fault)? {
            path if path.is_file() => Ok(path),
            _ => Err(fault(format!("there is no file `{name}`"))),
        };
        match listed {
            GenCase::Copy(name) => case.input = file(&name)?,
            GenCase::Generate { generator, args } => {
                let path = match generator {
                    Some(name) => file(&name)?,
                    None => usual.clone().ok_or_else(|| {
                        fault("there is no gen/generator or gen/generatore".into())
                    })?,
                };
                let source = Source { provided: provided.clone(), ..Source::trusted(path) };
                let call = GeneratorCall { source, args };
                plan.push(planned(
                    &String::from_utf8_lossy(&case.name),
                    call,
                    (&listing.path, line),
                ));
            }
        }
        cases.push(case);
    }
    Ok((cases, plan))
}

/// CMS runs a generator in the task's folder, where it may read a sample from the statement. So it
/// finds a copy of such texts at the same paths.
fn texts_for_generators(root: &Path) -> Result<Vec<Provided>> {
    let mut provided = Vec::new();
    for folder in ["att", "gen", "statement", "testo"] {
        for path in entries(&root.join(folder))? {
            let extension = path.extension().unwrap_or_default();
            if path.is_file()
                && ["dat", "in", "md", "tex", "txt"].iter().any(|text| extension == *text)
            {
                let name = format!("{folder}/{}", path.file_name().unwrap_or_default().display());
                provided.push(Provided::Named { path, name });
            }
        }
    }
    Ok(provided)
}

/// Cases are numbered from 0, with no gap.
fn stored_cases(root: &Path, settings: &Arc<CaseSettings>) -> Result<Vec<Case>> {
    let numbered = (0..).map(|number| numbered_case(root, number, settings));
    let cases: Vec<Case> = numbered.take_while(|case| case.input.is_file()).collect();
    let is_input = |path: &&PathBuf| {
        let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        stem.strip_prefix("input").is_some_and(|number| number.parse::<usize>().is_ok())
    };
    if entries(&root.join("input"))?.iter().filter(is_input).count() > cases.len() {
        let missing = root.join(format!("input/input{}.txt", cases.len()));
        return Err(Error::new("this case is missing, and later ones are there").in_file(missing));
    }
    Ok(cases)
}

/// Only of the main ones does the layout say what they should get.
fn solutions(root: &Path) -> Result<Vec<Solution>> {
    let solution = |path: PathBuf| {
        let is_main = MAIN_SOLUTIONS.iter().any(|stem| path.file_stem() == Some(stem.as_ref()));
        let unsorted = Expectation { label: "sol".into(), ..Expectation::default() };
        let accepted = Expectation::of_folder("accepted").filter(|_| is_main);
        let name = format!("sol/{}", path.file_name().unwrap_or_default().display());
        Solution { name, source: Source::new(path), expected: accepted.unwrap_or(unsorted) }
    };
    Ok(programs(&root.join("sol"))?
        .into_iter()
        .filter(|path| !is_grader(path))
        .map(solution)
        .collect())
}

fn scheme(manifest: &TaskYaml, root: &Path, cases: usize) -> Result<Scheme> {
    let path = root.join(MANIFEST);
    let fault = |why: String| Error::new(why).in_file(&path);
    let number = |value: &Value| value.to_string().parse::<Points>().map_err(fault);
    let mut total = manifest.total_value.as_deref().unwrap_or("100").parse().map_err(fault)?;
    let (subtasks, listed) = match (manifest.score_type.as_deref(), &manifest.score_type_parameters)
    {
        (None, _) | (_, Value::Null) => match GenFile::read(root)? {
            Some(GenFile { subtasks, cases, .. }) => (subtasks, Some(cases.len())),
            None => (Vec::new(), None),
        },
        (Some("Sum"), each) => {
            total = &number(each)? * &Points::whole(cases);
            (Vec::new(), None)
        }
        (Some("GroupMin"), Value::Array(stated)) => {
            let subtask = |pair: &Value| match pair[1].as_u64() {
                Some(count) => Ok((number(&pair[0])?, count as usize)),
                None => Err(unsupported("subtasks that select cases by pattern", &path)),
            };
            let subtasks = stated.iter().map(subtask).collect::<Result<Vec<SubtaskSize>>>()?;
            let listed =
                subtasks.iter().fold(0, |sum: usize, subtask| sum.saturating_add(subtask.1));
            (subtasks, Some(listed))
        }
        (Some(other), _) => return Err(unsupported(&format!("{other} scores"), &path)),
    };
    if let Some(listed) =
        [listed, manifest.n_input].into_iter().flatten().find(|listed| *listed != cases)
    {
        let listed = count(listed, "case");
        return Err(fault(format!("the task lists {listed}, and has {cases}"))
            .advise("make `n_input`, the subtasks, gen/GEN and input/ agree"));
    }
    let all: Vec<usize> = (0..cases).collect();
    if subtasks.is_empty() {
        return Ok(Scheme::new(cases, vec![Group::flat("", &all, total, Scoring::Each)]));
    }
    let (mut groups, mut start) = (Vec::new(), 0);
    for (number, (points, count)) in (1..).zip(subtasks) {
        let members = &all[start..start + count];
        groups.push(Group::flat(&format!("subtask {number}"), members, points, Scoring::Min));
        start += count;
    }
    groups.push(Group::total(0..groups.len()));
    Ok(Scheme::new(cases, groups).with_full_marks())
}
