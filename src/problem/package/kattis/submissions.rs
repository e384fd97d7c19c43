//! A Kattis package's solutions, with what their folders, `submissions.yaml` and their own
//! comments expect of them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde_json::Value;

use super::ProblemKind;
use crate::error::{Error, Result};
use crate::platform::os_str;
use crate::problem::case::Case;
use crate::problem::package::yaml::{self, Words};
use crate::problem::scoring::Scheme;
use crate::problem::solutions::{ScoreRule, Solution, VerdictRule, Verdicts, sorted_by_verdict};

/// How far into a source file `@EXPECTED_RESULTS@` is looked for.
const MAX_SCANNED_BYTES: u64 = 1 << 20;

/// What `submissions.yaml` says under one glob.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SubmissionKeys {
    language: Option<String>,
    entrypoint: Option<String>,
    permitted: Option<Words>,
    required: Option<Words>,
    /// Not words, which a number in a list under a glob of cases could not be read as.
    score: Option<Value>,
    message: Option<String>,
    use_for_time_limit: Option<Value>,
    /// Globs of cases, each with an entry of its own, and keys that do not bear on a verdict.
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

/// What the solutions are run on, and how they are scored.
pub struct SolutionContext<'a> {
    pub cases: &'a [Case],
    pub scheme: &'a Scheme,
    pub kind: &'a ProblemKind,
    /// The legacy grader gives the verdict.
    pub by_tree: bool,
}

pub fn read(folder: &Path, context: &SolutionContext) -> Result<Vec<Solution>> {
    let SolutionContext { kind, by_tree, .. } = *context;
    let path = folder.join("submissions.yaml");
    let entries: Option<BTreeMap<String, Option<SubmissionKeys>>> = yaml::read(&path)?;
    let mut solutions = sorted_by_verdict(folder)?;
    for solution in &mut solutions {
        if by_tree {
            relax_to_legacy(solution);
        }
        if (kind.legacy || solution.expected.rules.is_empty())
            && !solution.expected.label.is_empty()
            && let Some(rule) = rule_in_source(&solution.source.path)
        {
            solution.expected.rules = vec![rule];
            solution.expected.overall = Verdicts::NONE;
        }
        for rule in solution.expected.rules.iter_mut().filter(|_| kind.legacy) {
            rule.timed = rule.permitted == Verdicts::AC;
        }
    }
    // A folder's own entry replaces its defaults, so it goes before any that add rules.
    let mut entries: Vec<_> = entries.into_iter().flatten().collect();
    entries.sort_by_key(|(glob, _)| glob.contains(['/', '*', '{']));
    for (glob, entry) in entries {
        let fault = |why| Error::new(format!("under `{glob}`: {why}")).in_file(&path);
        let (matcher, entry) = (matcher(&glob).map_err(fault)?, entry.unwrap_or_default());
        for solution in
            solutions.iter_mut().filter(|solution| matches(&matcher, solution.name.as_bytes()))
        {
            let replaces = glob == solution.expected.label;
            apply(&entry, replaces, solution, context).map_err(fault)?;
        }
    }
    Ok(solutions)
}

fn relax_to_legacy(solution: &mut Solution) {
    let expected = &mut solution.expected;
    let (Some(rule), false) = (expected.rules.first_mut(), expected.partial) else { return };
    match expected.label.as_str() {
        "time_limit_exceeded" => rule.permitted = rule.permitted.or(Verdicts::WRONG),
        "run_time_error" => rule.permitted = Verdicts::ANY,
        _ => {}
    }
    expected.overall = if rule.permitted == Verdicts::AC { Verdicts::AC } else { rule.required };
}

/// DOMjudge's comment, which lists the overall verdicts that a solution may get.
fn rule_in_source(path: &Path) -> Option<VerdictRule> {
    let mut source = Vec::new();
    File::open(path).ok()?.take(MAX_SCANNED_BYTES).read_to_end(&mut source).ok()?;
    let source = String::from_utf8_lossy(&source);
    let list = source.split_once("@EXPECTED_RESULTS@:")?.1.lines().next()?;
    let words = list.split([',', ' ', '\t']);
    let listed = words.filter_map(verdict).reduce(Verdicts::or)?;
    Some(match listed.has(Verdicts::AC) {
        true => VerdictRule::new(listed, Verdicts::NONE),
        false => VerdictRule::new(Verdicts::ANY, listed),
    })
}

fn verdict(word: &str) -> Option<Verdicts> {
    Some(match &*word.to_ascii_uppercase().replace('-', "_") {
        "AC" | "ACCEPTED" | "CORRECT" => Verdicts::AC,
        "WA" | "WRONG_ANSWER" | "NO_OUTPUT" => Verdicts::WRONG,
        "TLE" | "TIME_LIMIT_EXCEEDED" | "TIMELIMIT" => Verdicts::TLE,
        "RTE" | "RUN_TIME_ERROR" | "RUN_ERROR" => Verdicts::CRASHED,
        "OUTPUT_LIMIT" => Verdicts::OLE,
        _ => return None,
    })
}

fn matcher(glob: &str) -> Result<GlobMatcher, String> {
    // No name in a package has a space, so those in `{a, b}` are only for the reader.
    let glob = glob.replace(' ', "");
    let mut builder = GlobBuilder::new(glob.trim_end_matches('/'));
    let built = builder.literal_separator(true).empty_alternates(true).build();
    built.map(|glob| glob.compile_matcher()).map_err(|error| error.to_string())
}

/// Whether the glob matches the name or a folder above it.
fn matches(matcher: &GlobMatcher, name: &[u8]) -> bool {
    let mut paths = Path::new(os_str(name)).ancestors();
    paths.any(|path| !path.as_os_str().is_empty() && matcher.is_match(path))
}

fn apply(
    entry: &SubmissionKeys,
    replaces: bool,
    solution: &mut Solution,
    context: &SolutionContext,
) -> Result<(), String> {
    let Solution { source, expected, .. } = solution;
    source.entry = entry.entrypoint.clone().or(source.entry.take());
    source.language = entry.language.as_deref().map(language).or(source.language.take());
    let default = if replaces { expected.rules.pop() } else { None };
    if default.is_some() {
        expected.overall = Verdicts::NONE;
    }
    expected.rules.push(entry.rule(default.unwrap_or_else(VerdictRule::anything))?);
    expected.scores.extend(entry.score_rule(None)?);
    for (glob, nested) in &entry.rest {
        if !nested.is_object() || glob == "authors" {
            continue;
        }
        let nested =
            SubmissionKeys::deserialize(nested).map_err(|why| format!("`{glob}`: {why}"))?;
        let matcher = matcher(glob)?;
        let in_scope = |(_, case): &(usize, &Case)| matches(&matcher, &case.name);
        let cases: Vec<usize> =
            context.cases.iter().enumerate().filter(in_scope).map(|(index, _)| index).collect();
        if !cases.is_empty() {
            expected
                .rules
                .push(nested.rule(VerdictRule { cases: Some(cases), ..VerdictRule::anything() })?);
        }
        for group in context.scheme.group_names().filter(|name| matcher.is_match(name)) {
            expected.scores.extend(nested.score_rule(Some(group))?);
        }
    }
    Ok(())
}

/// Our name for one of the format's language codes.
fn language(code: &str) -> String {
    match code {
        "python3" | "python3numpy" => "python",
        "cppgmp" => "cpp",
        "cgmp" => "c",
        "bash" => "shell",
        same => same,
    }
    .to_owned()
}

impl SubmissionKeys {
    /// `base`, with the keys that this entry states.
    fn rule(&self, base: VerdictRule) -> Result<VerdictRule, String> {
        let set = |words: &Option<Words>, base| {
            let Some(words) = words else { return Ok(base) };
            words.0.iter().try_fold(Verdicts::NONE, |set, word| {
                let unknown = || format!("`{word}` is not AC, WA, TLE or RTE");
                verdict(word).map(|verdict| set.or(verdict)).ok_or_else(unknown)
            })
        };
        let mut rule = VerdictRule {
            permitted: set(&self.permitted, base.permitted)?,
            required: set(&self.required, base.required)?,
            message: self.message.clone(),
            ..base
        };
        match &self.use_for_time_limit {
            Some(Value::Bool(false)) => rule.timed = false,
            Some(bound) if bound == "lower" => {
                rule.permitted = rule.permitted.without(Verdicts::TLE)
            }
            Some(bound) if bound == "upper" && self.required.is_none() => {
                rule.required = Verdicts::TLE
            }
            _ => {}
        }
        Ok(rule)
    }

    fn score_rule(&self, group: Option<&str>) -> Result<Option<ScoreRule>, String> {
        let Some(score) = &self.score else { return Ok(None) };
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let numbers = match score {
            Value::Array(list) => Vec::from_iter(list.iter().map(text)),
            one => text(one).split_whitespace().map(String::from).collect(),
        };
        let (low, high) = match &numbers[..] {
            [exact] => (exact, exact),
            [low, high] => (low, high),
            _ => return Err("`score` is neither a number nor a list of two".into()),
        };
        Ok(Some(ScoreRule {
            group: group.map(String::from),
            low: low.parse()?,
            high: high.parse()?,
        }))
    }
}
