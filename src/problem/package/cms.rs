//! CMS tasks in the Italian layout: `task.yaml`, `input/inputN.txt` and `output/outputN.txt`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::{PackageFormat, is_header, listed_case, unsupported, with_cases, yaml};
use crate::base::text::read_to_string;
use crate::base::units::{count, parse_time};
use crate::compare::Rules;
use crate::error::{Error, Result};
use crate::problem::case::Case;
use crate::problem::case_settings::{CaseSettings, Io};
use crate::problem::limits::TimeLimit;
use crate::problem::model::Problem;
use crate::problem::paths::{entries, programs};
use crate::problem::roles::{AnswerRole, Protocol, Role};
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

/// What a subtask is worth, and how many consecutive cases it has.
type SubtaskSize = (Points, usize);

fn is_package(root: &Path) -> bool {
    root.join(MANIFEST).is_file() && ["input", "gen"].iter().any(|name| root.join(name).is_dir())
}

fn read(root: &Path) -> Result<Problem> {
    let path = root.join(MANIFEST);
    let fault = |why: String| Error::new(why).in_file(&path);
    let manifest: TaskYaml = yaml::read(&path)?.unwrap_or_default();
    if manifest.output_only {
        return Err(unsupported("output-only tasks", &path));
    }
    if let Some(manager) = program(root, &["check", "cor"], &["manager"])? {
        return Err(unsupported("communication tasks", &manager));
    }
    let mut problem = with_cases("CMS task", manifest.memory_limit.is_some(), cases(root)?);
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
    let mut files = entries(&root.join("sol"))?;
    if !programs(&root.join("sol"))?.iter().any(|path| is_grader(path)) {
        return Ok(Source::default());
    }
    files.retain(|path| is_grader(path) || is_header(path));
    let task = manifest.name.iter().filter(|name| Io::check_name(name).is_ok());
    let names = task.map(|name| format!("{name}.py")).collect();
    Ok(Source {
        provided: files.into_iter().map(Provided::new).collect(),
        names,
        ..Source::default()
    })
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

/// Cases are numbered from 0, with no gap.
fn cases(root: &Path) -> Result<Vec<Case>> {
    let settings = Arc::new(CaseSettings { compare: Rules::white_diff(), ..Default::default() });
    let case = |number: usize| {
        let name = format!("input/input{number}");
        let input = Some(root.join(format!("{name}.txt"))).filter(|input| input.is_file())?;
        let answer = root.join(format!("output/output{number}.txt"));
        Some(listed_case(&name, input, answer, &settings))
    };
    let cases: Vec<Case> = (0..).map_while(case).collect();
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
        (None, _) | (_, Value::Null) => listed_in_gen(&root.join("gen/GEN"))?,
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
        return Err(fault(format!("the task lists {listed}, and input/ holds {cases}"))
            .advise("generate its cases with the task's own tools"));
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

/// The subtasks that `gen/GEN` opens, and how many cases it lists, if there is that file.
fn listed_in_gen(path: &Path) -> Result<(Vec<SubtaskSize>, Option<usize>)> {
    if !path.is_file() {
        return Ok((Vec::new(), None));
    }
    let (mut subtasks, mut cases) = (Vec::<SubtaskSize>::new(), 0);
    for (number, line) in (1..).zip(read_to_string(path)?.lines()) {
        let fault = |why: String| Error::new(why).in_file(path).on_line(number);
        let (arguments, comment) = line.split_once('#').unwrap_or((line, ""));
        if let Some(points) = comment.trim().strip_prefix("ST:") {
            if subtasks.is_empty() && cases > 0 {
                return Err(fault("some cases come before this first subtask".into()));
            }
            subtasks.push((points.parse().map_err(fault)?, 0));
        } else if !arguments.trim().is_empty() || comment.trim().starts_with("COPY:") {
            cases += 1;
            subtasks.last_mut().into_iter().for_each(|subtask| subtask.1 += 1);
        }
    }
    Ok((subtasks, Some(cases)))
}
