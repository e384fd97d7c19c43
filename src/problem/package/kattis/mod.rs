//! Kattis (ICPC) packages, in the legacy and 2025-09 formats and the drafts between them.

mod constants;
mod data;
mod scoring;
mod submissions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use self::constants::Constants;
use super::yaml::{self, Words};
use super::{PackageFormat, unsupported};
use crate::base::text::read_to_string;
use crate::base::units::{Bytes, parse_time};
use crate::error::{Error, Result};
use crate::problem::limits::{Derivation, Limits, Margins, TimeLimit};
use crate::problem::model::{Checks, Package, Problem, SubmissionRules};
use crate::problem::paths::{entries, programs};
use crate::problem::roles::{AnswerRole, InputRole, Protocol, Role, Roles, Task, Validator};
use crate::problem::scoring::Scale;
use crate::program::Source;

/// The standard by which the format's own tools build C++.
const CPP_STANDARD: u16 = 2023;

pub(super) const FORMAT: PackageFormat =
    PackageFormat { is_package, read, case_folder: "data", answer_extension: Some("ans") };

const MANIFEST: &str = "problem.yaml";
const DOMJUDGE_INI: &str = "domjudge-problem.ini";

/// The keys of `problem.yaml` that bear on a verdict.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ProblemYaml {
    problem_format_version: Option<String>,
    r#type: Words,
    validation: Words,
    validator_flags: Words,
    #[serde(alias = "scoring")]
    grading: Option<GradingKeys>,
    limits: Option<LimitKeys>,
    constants: Option<BTreeMap<String, Value>>,
    languages: Option<Words>,
}

#[derive(Default, Deserialize)]
struct GradingKeys {
    objective: Option<String>,
    /// Early packages kept the keys of `testdata.yaml` here.
    #[serde(flatten)]
    defaults: data::GroupKeys,
}

#[derive(Default, Deserialize)]
struct LimitKeys {
    time_limit: Option<String>,
    time_resolution: Option<String>,
    time_multiplier: Option<f64>,
    time_safety_margin: Option<f64>,
    time_multipliers: Option<Multipliers>,
    memory: Option<String>,
    output: Option<String>,
    validation_passes: Option<usize>,
    validation_time: Option<String>,
    validation_memory: Option<String>,
    code: Option<String>,
    compilation_time: Option<String>,
    compilation_memory: Option<String>,
}

#[derive(Default, Deserialize)]
struct Multipliers {
    time_limit_to_tle: Option<f64>,
    ac_to_time_limit: Option<f64>,
}

/// What sort of problem it is.
struct ProblemKind {
    legacy: bool,
    scoring: bool,
    interactive: bool,
    multi_pass: bool,
    /// It has an output validator of its own.
    custom: bool,
    /// Legacy `custom score`: the validator gives every accepted case its score.
    custom_score: bool,
    /// A lower score is better.
    minimise: bool,
}

fn is_package(root: &Path) -> bool {
    let folders = ["data", "statement", "problem_statement"];
    [MANIFEST, DOMJUDGE_INI].iter().any(|file| root.join(file).is_file())
        && folders.iter().any(|folder| root.join(folder).is_dir())
}

fn read(root: &Path) -> Result<Problem> {
    let path = root.join(MANIFEST);
    let mut manifest: ProblemYaml = yaml::read(&path)?.unwrap_or_default();
    let mut kind = kind_of(&manifest, root)?;
    let mut unchecked = not_enforced(&manifest, root);
    let constants = Constants::new(manifest.constants.take().unwrap_or_default());
    let stated = manifest.limits.take().unwrap_or_default();
    let package = Package {
        name: if kind.legacy { "Kattis package (legacy)" } else { "Kattis package (2025-09)" },
        hidden_answers_are_hints: true,
        lower_is_better: kind.minimise,
        states_memory: stated.memory.is_some(),
        states_output: stated.output.is_some(),
        cpp_standard: Some(CPP_STANDARD),
        is_kattis: true,
    };
    let passes = stated.validation_passes.unwrap_or(2);
    if !(1..=Task::MAX_PASSES).contains(&passes) {
        let cause = format!("`validation_passes` must be from 1 to {}", Task::MAX_PASSES);
        return Err(Error::new(cause).in_file(path));
    }
    let limits = limits(stated, &kind, root)?;

    let rendered = constants.render_programs(root)?;
    let sources = rendered.as_ref().map_or(root, |folder| folder.path()).to_owned();
    let mut notes = Vec::new();
    let mut checkers = output_validators(&kind, &sources, &mut notes)
        .map_err(|error| Error { path: error.path.or(Some(path)), ..error })?;
    kind.custom = !checkers.is_empty();
    if !kind.custom && ["special_compare", "special_run"].iter().any(|key| ini(root, key).is_some())
    {
        return Err(unsupported("validators kept on a DOMjudge server", &root.join(DOMJUDGE_INI)));
    }
    let input_folders = ["input_validators", "input_format_validators"];
    let mut idle_validators = Vec::new();
    let input_validators = validators(&sources, &input_folders, &mut idle_validators)?;
    unchecked.extend(idle_validators.iter().cloned());
    let answer_validators = validators(&sources, &["answer_validators"], &mut unchecked)?;
    if kind.multi_pass && !kind.custom {
        notes.push(
            "with no output validator of its own, this multi-pass problem has one pass".into(),
        );
    }
    let passes = Some(passes).filter(|_| kind.multi_pass && kind.custom);
    let roles = Roles {
        task: Task::new(checkers.pop_if(|_| kind.interactive), passes),
        inputs: InputRole { idle_validators, ..InputRole::validated_by(input_validators) },
        answers: AnswerRole { validators: answer_validators, ..AnswerRole::default() },
        checkers,
        scale: Scale::Absolute,
    };

    let reader = data::DataReader {
        data: root.join("data"),
        kind: &kind,
        constants: &constants,
        roles: &roles,
        defaults: manifest.grading.map(|grading| grading.defaults).unwrap_or_default(),
        flags: &manifest.validator_flags.0,
    };
    let data::DataSet { cases, self_tests, issues, linked: mut hidden, folders } =
        reader.read(&mut notes, &mut unchecked)?;
    if !cases.iter().any(|case| case.name.starts_with(b"secret/")) {
        notes.push("the package has no secret cases; they may need generating".into());
    }
    if kind.minimise {
        notes.push("in this problem a lower score is better".into());
    }
    let by_tree = kind.legacy || folders.values().any(|folder| folder.keys.has_legacy_grading());
    let scheme = if by_tree { scoring::legacy } else { scoring::modern };
    let custom = folders.values().find(|folder| folder.keys.grading.as_deref() == Some("custom"));
    let custom_grader = custom.map(|folder| folder.path.clone());
    let scheme = scheme(&cases, &folders, &kind)?.by_kattis_rules(by_tree && custom.is_none());
    let context =
        submissions::SolutionContext { cases: &cases, scheme: &scheme, kind: &kind, by_tree };
    let mut solutions = submissions::read(&sources.join("submissions"), &context)?;
    if custom_grader.is_some() {
        solutions.iter_mut().for_each(|solution| solution.expected.disregard_scoring());
        unchecked.push("the scores: the package's own grader gives them, and is not run".into());
    }
    let include = Some(sources.join("include")).filter(|path| path.is_dir());
    let mut submission = SubmissionRules::default();
    submission.source.provided.extend(include.map(crate::program::Provided::ByLanguage));
    hidden.insert(sources);
    Ok(Problem {
        package: Some(package),
        cases,
        issues,
        notes,
        scheme,
        limits,
        roles,
        solutions,
        checks: Checks { self_tests, unchecked, custom_grader, allow: Vec::new() },
        submission,
        rendered,
        hidden,
        ..Problem::default()
    })
}

/// The parts of a package that change no verdict here.
fn not_enforced(manifest: &ProblemYaml, root: &Path) -> Vec<String> {
    let mut unchecked = Vec::new();
    if manifest.languages.as_ref().is_some_and(|languages| languages.0 != ["all"]) {
        unchecked.push("`languages`: any language is allowed".into());
    }
    if let Some(LimitKeys { code, compilation_time, compilation_memory, .. }) = &manifest.limits
        && (code.is_some() || compilation_time.is_some() || compilation_memory.is_some())
    {
        unchecked.push("the limits on code and compilation: the grader's own apply".into());
    }
    for folder in ["generators", "input_visualizer", "output_visualizer"] {
        if root.join(folder).is_dir() {
            unchecked.push(format!("{folder}/: it is not run"));
        }
    }
    unchecked
}

fn kind_of(manifest: &ProblemYaml, root: &Path) -> Result<ProblemKind> {
    let path = root.join(MANIFEST);
    let legacy = match manifest.problem_format_version.as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2023-07" | "2023-07-draft") => false,
        Some(other) => {
            return Err(unsupported(&format!("packages of version `{other}`"), &path)
                .advise("the versions that can be read are legacy and 2025-09"));
        }
    };
    let words = || manifest.r#type.0.iter().chain(&manifest.validation.0).map(String::as_str);
    let known = ["pass-fail", "scoring", "interactive", "multi-pass", "default", "custom", "score"];
    if let Some(word) = words().find(|word| !known.contains(word)) {
        return Err(unsupported(&format!("{word} problems"), &path));
    }
    if !entries(&root.join("static_validator"))?.is_empty() {
        return Err(unsupported("static validators", &root.join("static_validator")));
    }
    let has = |word| words().any(|stated| stated == word);
    let objective = manifest.grading.as_ref().and_then(|grading| grading.objective.as_deref());
    Ok(ProblemKind {
        legacy,
        scoring: has("scoring"),
        interactive: has("interactive"),
        multi_pass: has("multi-pass"),
        custom: has("custom"),
        custom_score: has("score"),
        minimise: objective == Some("min"),
    })
}

fn limits(stated: LimitKeys, kind: &ProblemKind, root: &Path) -> Result<Limits> {
    let bad = |why: String| Error::new(format!("in `limits`: {why}")).in_file(root.join(MANIFEST));
    let time = |text: Option<String>| text.map(|text| parse_time(&text).map_err(bad)).transpose();
    let size =
        |text: Option<String>| text.map(|text| text.parse::<Bytes>().map_err(bad)).transpose();
    let factor = |stated: Option<f64>, legacy, modern| match stated {
        Some(factor) if !(1.0..=1e3).contains(&factor) => {
            Err(bad(format!("the time multiplier {factor} is not between 1 and 1000")))
        }
        _ => Ok(stated.unwrap_or(if kind.legacy { legacy } else { modern })),
    };
    let modern = stated.time_multipliers.unwrap_or_default();
    let multiplier = factor(modern.ac_to_time_limit.or(stated.time_multiplier), 5.0, 2.0)?;
    let to_tle = factor(modern.time_limit_to_tle.or(stated.time_safety_margin), 2.0, 1.5)?;
    let resolution = time(stated.time_resolution)?.unwrap_or(Duration::from_secs(1));
    let fixed = match time(stated.time_limit)? {
        None => time_limit_beside(root)?,
        fixed => fixed,
    };
    let derivation = Derivation { multiplier, resolution };
    Ok(Limits {
        time: fixed.map_or(TimeLimit::Derived(derivation), TimeLimit::Fixed),
        wall: None,
        margins: Margins {
            derivation,
            to_tle,
            to_tle_is_binding: !kind.legacy,
            any_resolution: false,
        },
        memory: size(stated.memory)?.unwrap_or(Bytes::gib(2)),
        output: size(stated.output)?.or(Some(Bytes::mib(8))),
        checker_time: time(stated.validation_time)?.or(Some(Duration::from_secs(60))),
        checker_memory: size(stated.validation_memory)?.or(Some(Bytes::gib(2))),
    })
}

/// The time limit where BAPCtools and DOMjudge keep it.
fn time_limit_beside(root: &Path) -> Result<Option<Duration>> {
    let file = root.join(".timelimit");
    let (text, path) = match file.is_file() {
        true => (Some(read_to_string(&file)?), file),
        false => (ini(root, "timelimit"), root.join(DOMJUDGE_INI)),
    };
    text.map(|text| parse_time(&text).map_err(|why| Error::new(why).in_file(path))).transpose()
}

/// A value in DOMjudge's file, whose other values may be in any encoding.
fn ini(root: &Path, key: &str) -> Option<String> {
    let bytes = std::fs::read(root.join(DOMJUDGE_INI)).ok()?;
    let text = String::from_utf8_lossy(&crate::base::text::clean_bytes(&bytes).0).into_owned();
    let mut pairs = text.lines().filter_map(|line| line.split_once('='));
    let (_, value) = pairs.find(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches(['\'', '"']).to_owned()).filter(|value| !value.is_empty())
}

/// The programs in these folders that can be run.
fn validators(
    root: &Path,
    folders: &[&str],
    unchecked: &mut Vec<String>,
) -> Result<Vec<Validator>> {
    let mut validators = Vec::new();
    for folder in folders {
        for path in programs(&root.join(folder))? {
            let lack = match path.extension().and_then(|extension| extension.to_str()) {
                Some("viva") => "its language is not supported",
                Some("ctd") if which::which("pyctd").is_err() => {
                    "it needs pyctd, e.g. from `pipx install checktestdata`"
                }
                _ => {
                    validators.push(Validator::new(tool(path), Some(Protocol::Kattis)));
                    continue;
                }
            };
            let name = path.file_name().unwrap_or_default().display();
            unchecked.push(format!("{folder}/{name}: {lack}"));
        }
    }
    Ok(validators)
}

/// The package's own checkers, or its interactor. With none, the default validator decides.
fn output_validators(
    kind: &ProblemKind,
    root: &Path,
    notes: &mut Vec<String>,
) -> Result<Vec<Role>> {
    let (one, several) = (root.join("output_validator"), root.join("output_validators"));
    let has_script = ["build", "run"].iter().any(|script| several.join(script).is_file());
    let paths: Vec<PathBuf> = match (programs(&one)?.is_empty(), has_script) {
        (false, _) => vec![one],
        (true, true) => vec![several],
        (true, false) => programs(&several)?,
    };
    let required = kind.custom || kind.interactive;
    if kind.legacy && !required && !kind.multi_pass {
        if !paths.is_empty() {
            let note = "the package's output validator is unused, as `validation` is not `custom`";
            notes.push(note.into());
        }
        return Ok(Vec::new());
    }
    let fault = |cause| Err(Error::new(cause));
    if required && paths.is_empty() {
        return fault("this problem needs an output validator, and the package has none");
    }
    if (kind.interactive || kind.multi_pass) && paths.len() > 1 {
        return fault("an interactive or multi-pass problem needs exactly one output validator");
    }
    let role = |path| Role { source: tool(path), protocol: Protocol::Kattis };
    Ok(paths.into_iter().map(role).collect())
}

fn tool(path: PathBuf) -> Source {
    Source { cpp_standard: Some(CPP_STANDARD), ..Source::trusted(path) }
}
