//! Applying the keys that say how cases are found, run and compared.
//!
//! For one setting of one case, the flags come first, then `[[case]]`, then the case's own files,
//! then the keys for all cases.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;

use super::ConfigFile;
use super::case_keys::{
    CaseTable, LayoutTable, MaskTable, PromptUse, StderrUse, StdoutUse, Workdir,
};
use super::keys::Config;
use super::layers::{Layer, Layers, Reach};
use crate::compare::Mask;
use crate::error::Result;
use crate::problem::case::{Case, IssueKind, SkippedCase};
use crate::problem::case_settings::{CaseLimits, CaseSettings};
use crate::problem::discover::{Layout, Pattern, SidecarKind};
use crate::problem::model::Problem;
use crate::problem::names::Names;
use crate::problem::overrides::Overrides;
use crate::problem::scoring::Scheme;

impl ConfigFile {
    /// Fails on a pattern that cannot be used.
    pub(super) fn check_patterns(&self, keys: &Config) -> Result<()> {
        keys.layout.iter().try_for_each(|table| self.layout(table).map(drop))?;
        keys.mask.iter().try_for_each(|table| self.mask(table).map(drop))?;
        for table in &keys.case {
            let error = |cause| Err(self.error_at(table.name.span(), cause));
            if table.env.keys().any(|name| name.is_empty() || name.contains('=')) {
                return error("a name in `env` is empty or has `=`");
            }
            let args = table.args.iter().flat_map(|args| &args.0);
            if args.chain(table.env.keys()).chain(table.env.values()).any(|it| it.contains('\0')) {
                return error("`args` and `env` cannot hold a zero byte");
            }
        }
        Ok(())
    }

    fn mask(&self, table: &MaskTable) -> Result<Mask> {
        let mask =
            table.compiled.get_or_init(|| Mask::new(table.pattern.get_ref(), &table.replace));
        mask.clone().map_err(|why| self.error_at(table.pattern.span(), why))
    }

    fn layout(&self, table: &LayoutTable) -> Result<Layout> {
        let mut taken: Vec<(&str, Pattern)> = Vec::new();
        let mut read = |key, (text, span): (&String, Range<usize>)| {
            let error = |cause: String| self.error_at(span.clone(), cause);
            let pattern: Pattern = text.parse().map_err(error)?;
            let may_be_empty = !["case", "input", "answer"].contains(&key);
            if !(pattern.has_name() || key == "files" || pattern.is_empty() && may_be_empty) {
                return Err(error(
                    "this pattern has no {name}, which stands for a case's name".into(),
                ));
            }
            let clashes = |(other, known): &&(&str, Pattern)| {
                *known == pattern && !pattern.is_empty() && (*other, key) != ("case", "input")
            };
            if let Some((other, _)) = taken.iter().find(clashes) {
                return Err(error(format!("`{other}` has the same pattern")));
            }
            taken.push((key, pattern.clone()));
            Ok(pattern)
        };
        let answers = table.answer.iter();
        let answers = answers.flat_map(|all| all.get_ref().0.iter().map(|one| (one, all.span())));
        let mut layout = Layout {
            case: with_span(&table.case).map(|text| read("case", text)).transpose()?,
            input: with_span(&table.input).map(|text| read("input", text)).transpose()?,
            answers: answers.map(|text| read("answer", text)).collect::<Result<_>>()?,
            sidecars: BTreeMap::new(),
        };
        for (key, kind, written) in [
            ("args", SidecarKind::Args, &table.args),
            ("status", SidecarKind::Status, &table.status),
            ("stderr", SidecarKind::Stderr, &table.stderr),
            ("files", SidecarKind::Files, &table.files),
            ("outfiles", SidecarKind::Outfiles, &table.outfiles),
        ] {
            if let Some(text) = with_span(written) {
                layout.sidecars.insert(kind, read(key, text)?);
            }
        }
        if let (None, None, None, Some(answer)) =
            (&table.case, &table.input, &table.args, &table.answer)
        {
            return Err(self
                .error_at(answer.span(), "nothing here says which files make a case")
                .advise("add `input`, `case` or `args`, such as input = \"{name}.in\""));
        }
        Ok(layout)
    }
}

fn with_span(written: &Option<Spanned<String>>) -> Option<(&String, Range<usize>)> {
    written.as_ref().map(|text| (text.get_ref(), text.span()))
}

impl Layers<'_> {
    pub fn layout(&self) -> Layout {
        let nearest = self.reaching(Reach::Defaults).find(|keys| keys.layout.as_ref());
        // Its patterns were checked as the file was read.
        nearest.and_then(|(table, file)| file.layout(table).ok()).unwrap_or_default()
    }
}

/// Applies the keys that are for every case.
pub(super) fn apply_to_all(problem: &mut Problem, layers: &Layers) -> Result<()> {
    if let (Some(_), Some((_, file))) = (problem.package, layers.find(|keys| keys.layout.as_ref()))
    {
        let path = file.path.clone().unwrap_or_default();
        problem.notes.push(format!("[layout] in {} does not apply to a package", path.display()));
    }
    problem.layout =
        Some(layers.layout()).filter(|it| problem.package.is_none() && it.finds_cases());
    let mut masks = Vec::new();
    for Layer { file, keys, .. } in layers.0.iter().rev() {
        masks.extend(keys.mask.iter().map(|table| file.mask(table)));
    }
    let masks: Arc<[Mask]> = masks.into_iter().collect::<Result<_>>()?;
    let exit_code = layers.get(|keys| Some(keys.exit_code.as_ref()?.0));
    let stderr = layers.get(|keys| keys.compare.stderr);
    let is_fresh = layers.get(|keys| keys.workdir) == Some(Workdir::Fresh);
    let ignores_prompts = layers.get(|keys| keys.compare.prompts) == Some(PromptUse::Ignore);
    let ignores_output = layers.get(|keys| keys.compare.stdout) == Some(StdoutUse::Ignore);
    let inputs = layers.get(|keys| keys.inputs);
    let is_usual = masks.is_empty() && exit_code.is_none() && stderr.is_none() && inputs.is_none();
    if is_usual && !is_fresh && !ignores_prompts && !ignores_output {
        return Ok(());
    }
    if !masks.is_empty() && problem.roles.has_decider() {
        problem.notes.push("a checker or interactor decides, so the output is not masked".into());
    }
    let change = |settings: &mut CaseSettings| {
        (settings.masks, settings.fresh_folder) = (Arc::clone(&masks), is_fresh);
        if let (Some(codes), None) = (exit_code, &settings.status_file) {
            settings.exit_code = codes;
        }
        settings.inputs = inputs;
        use_stderr(settings, stderr);
        (settings.ignores_prompts, settings.ignores_output) = (ignores_prompts, ignores_output);
    };
    change(&mut problem.usual_settings);
    let all = 0..problem.cases.len();
    change_settings(&mut problem.cases, all, change);
    Ok(())
}

fn use_stderr(settings: &mut CaseSettings, stderr: Option<StderrUse>) {
    let Some(stderr) = stderr else { return };
    settings.merges_stderr = stderr == StderrUse::Merge;
    if stderr == StderrUse::Ignore {
        (settings.stderr, settings.missing_stderr) = (None, None);
    }
}

/// Applies `[[case]]`, the nearest tables last, and takes out the cases that are skipped.
pub(super) fn apply_case_tables(
    problem: &mut Problem,
    layers: &Layers,
    flags: &Overrides,
) -> Result<()> {
    if problem.cases.is_empty() {
        return Ok(());
    }
    let mut skipped = BTreeMap::new();
    for layer in layers.0.iter().rev() {
        for (table, indices) in layer.keys.case.iter().zip(selections(problem, layer)?) {
            if let Some(skip) = &table.skip {
                if problem.package.is_some() {
                    return Err((layer.file)
                        .error_at(table.name.span(), "a package's scoring needs all of its cases")
                        .advise("leave some out of one run with --exclude"));
                }
                skipped.extend(indices.iter().map(|&index| (index, skip.reason())));
            }
            let count = problem.cases.len();
            let cases = indices.into_iter().filter(|&index| index < count);
            change_settings(&mut problem.cases, cases, |settings| table.apply(settings, flags));
        }
    }
    let name = |index: usize| match index.checked_sub(problem.cases.len()) {
        Some(issue) => problem.issues[issue].name.clone(),
        None => problem.cases[index].name.clone(),
    };
    let mut names = HashSet::new();
    let skipped = skipped.into_iter().filter_map(|(index, reason)| Some((name(index), reason?)));
    problem.skipped = (skipped.filter(|(name, _)| names.insert(name.clone())))
        .map(|(name, reason)| SkippedCase { name, reason })
        .collect();
    if !names.is_empty() {
        problem.cases.retain(|case| !names.contains(&case.name));
        problem.issues.retain(|issue| !names.contains(&issue.name));
        problem.scheme = Scheme::equal(problem.cases.len());
    }
    let complete = problem.cases.iter().filter(|case| case.settings.ignores_output);
    let complete: HashSet<_> = complete.map(|case| &case.input).collect();
    problem.issues.retain(|issue| {
        !(matches!(issue.kind, IssueKind::LoneInput { .. }) && complete.contains(&issue.path))
    });
    Ok(())
}

/// For each table, the indices of its cases, followed by those of the issues, since half a case can
/// be skipped too. A name that matches nothing is an error, unless it is a default for a set.
fn selections(problem: &Problem, layer: &Layer) -> Result<Vec<Vec<usize>>> {
    if layer.keys.case.is_empty() {
        return Ok(Vec::new());
    }
    let cases = problem.cases.iter().map(|case| &*case.name);
    let names = Names::new(cases.chain(problem.issues.iter().map(|issue| &*issue.name)));
    let mut selections = Vec::new();
    for table in &layer.keys.case {
        let mut indices = Vec::new();
        for pattern in &table.name.get_ref().0 {
            let error = |cause| layer.file.error_at(table.name.span(), cause);
            let matched = names.select(pattern).map_err(error)?;
            if matched.is_empty() && layer.reach == Reach::Own {
                let cause = format!("`{pattern}` matches no case");
                return Err(error(cause).advise(names.advice(pattern)));
            }
            indices.extend(matched);
        }
        selections.push(indices);
    }
    Ok(selections)
}

impl CaseTable {
    fn apply(&self, settings: &mut CaseSettings, flags: &Overrides) {
        if let Some(args) = &self.args {
            (settings.args, settings.args_file) = (args.0.clone(), None);
        }
        if let Some(codes) = &self.exit_code {
            settings.exit_code = codes.0;
            (settings.status_file, settings.missing_status) = (None, None);
        }
        if let Some(xfail) = &self.xfail {
            settings.xfail = xfail.reason();
        }
        settings.env.extend(self.env.clone());

        let (own, old) = (&self.limits, settings.limits);
        let is_time_free = flags.time_limit.is_none();
        settings.limits = CaseLimits {
            time: own.time.as_ref().map(|time| time.0).filter(|_| is_time_free).or(old.time),
            wall: own.wall.as_ref().map(|wall| wall.0).filter(|_| is_time_free).or(old.wall),
            memory: (own.memory.as_ref().map(|size| size.0))
                .filter(|_| flags.memory_limit.is_none())
                .or(old.memory),
            output: own.output.as_ref().map(|size| size.0).or(old.output),
        };

        let compare = &self.compare;
        let mut rules = settings.compare.clone();
        if let (Some(mode), None) = (compare.mode, flags.compare) {
            rules = rules.with_mode(mode);
        }
        let tolerance = compare.tolerance.as_ref().map(|bound| bound.0);
        settings.compare = rules.amended(
            compare.ignore_case.filter(|_| !flags.ignore_case),
            tolerance.filter(|_| flags.tolerance.is_none()),
        );
        use_stderr(settings, compare.stderr);
        if let Some(stdout) = compare.stdout {
            settings.ignores_output = stdout == StdoutUse::Ignore;
        }
        if let Some(prompts) = compare.prompts {
            settings.ignores_prompts = prompts == PromptUse::Ignore;
        }
    }
}

/// Changes the settings of some cases. Neighbours that shared theirs go on sharing.
pub(super) fn change_settings(
    cases: &mut [Case],
    indices: impl IntoIterator<Item = usize>,
    change: impl Fn(&mut CaseSettings),
) {
    let mut last: Option<(Arc<CaseSettings>, Arc<CaseSettings>)> = None;
    for index in indices {
        let settings = &mut cases[index].settings;
        last.take_if(|(old, _)| !Arc::ptr_eq(old, settings));
        let (_, new) = last.get_or_insert_with(|| {
            let mut new = CaseSettings::clone(settings);
            change(&mut new);
            (Arc::clone(settings), Arc::new(new))
        });
        *settings = Arc::clone(new);
    }
}
