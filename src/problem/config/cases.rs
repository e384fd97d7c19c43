//! Applying the keys that say how cases are found, run and compared.
//!
//! For one setting of one case, the flags come first, then `[[case]]`, then the case's own files,
//! then the keys for all cases.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::keys::*;
use super::layer::Layer;
use super::sourced::Sourced;
use crate::compare::{Mask, Rules};
use crate::error::{Error, Result};
use crate::problem::case::{Case, SkippedCase, forgive_missing_answers};
use crate::problem::case_settings::{CaseLimits, CaseSettings};
use crate::problem::discover::{DeclaredLayout, Pattern, SidecarKind};
use crate::problem::inline::{Field, InlineLayout};
use crate::problem::model::Problem;
use crate::problem::names::NameIndex;
use crate::problem::scoring::Scheme;
use crate::verdict::Verdict;

impl Config {
    /// Fails on a pattern that cannot be used.
    pub(super) fn check_patterns(&self) -> Result<()> {
        self.layout()?;
        self.masks()?;
        for CaseTable { name, args, env, .. } in &self.case {
            if env.keys().any(|name| name.is_empty() || name.contains('=')) {
                return Err(name.error("a name in `env` is empty or has `=`"));
            }
            let args = args.iter().flat_map(|args| &args.0);
            if args.chain(env.keys()).chain(env.values()).any(|word| word.contains('\0')) {
                return Err(name.error("`args` and `env` cannot hold a zero byte"));
            }
        }
        Ok(())
    }

    fn masks(&self) -> Result<Arc<[Mask]>> {
        let compile = |MaskTable { pattern, replace, compiled }: &MaskTable| {
            let mask = compiled.get_or_init(|| Mask::new(pattern, replace));
            mask.clone().map_err(|why| pattern.error(why))
        };
        self.mask.iter().map(compile).collect()
    }

    pub(in crate::problem) fn layout(&self) -> Result<DeclaredLayout> {
        self.layout.as_ref().map_or(Ok(DeclaredLayout::default()), LayoutTable::read)
    }
}

impl LayoutTable {
    fn value_of(&self, field: Field) -> Option<&Sourced<LayoutValue>> {
        [&self.input, &self.args, &self.answer, &self.status, &self.stderr][field as usize].as_ref()
    }

    fn inline(&self) -> Result<InlineLayout> {
        let mut inline = match &self.each {
            Some(each) => InlineLayout::with_each(each).map_err(|why| each.error(why))?,
            None => InlineLayout::default(),
        };
        for field in Field::ALL {
            let Some(value) = self.value_of(field) else { continue };
            for MatchTable { pattern, replace } in value.matches() {
                let added = inline.add_match(field, pattern, replace.as_deref());
                added.map_err(|why| value.error(why))?;
            }
            let is_taken = inline.gives(field) || inline.has_each() && field == Field::Answer;
            if is_taken && !value.paths().is_empty() {
                let key = field.key();
                return Err(value.error(format!("beside this `each`, `{key}` cannot be a file")));
            }
            if value.paths().len() > 1 && field != Field::Answer {
                return Err(value.error("only `case` and `answer` take several patterns"));
            }
            if !value.matches().is_empty()
                && self.case.is_none()
                && self.paths(Field::Input).is_empty()
            {
                return Err(value
                    .error("nothing here says which file to search")
                    .advise("add `case`, such as case = \"{name}.txt\""));
            }
        }
        match &self.each {
            Some(each) if self.case.is_none() => Err(each
                .error("nothing here says which file holds the cases")
                .advise("add `case`, such as case = \"spec.txt\"")),
            _ => Ok(inline),
        }
    }

    fn paths(&self, field: Field) -> Vec<Sourced<String>> {
        let Some(value) = self.value_of(field) else { return Vec::new() };
        value.paths().iter().map(|path| value.with(path.clone())).collect()
    }

    fn read(&self) -> Result<DeclaredLayout> {
        let mut layout = DeclaredLayout { inline: self.inline()?.into(), ..Default::default() };
        let mut taken: Vec<(&str, Pattern)> = Vec::new();
        let mut read = |key, text: &Sourced<String>| {
            let pattern: Pattern = text.parse().map_err(|why| text.error(why))?;
            let is_allowed = match key {
                "files" => true,
                "case" => pattern.has_name() || self.each.is_some() && !pattern.is_empty(),
                "input" | "answer" => pattern.has_name(),
                _ => pattern.has_name() || pattern.is_empty(),
            };
            if !is_allowed {
                return Err(
                    text.error("this pattern has no {name}, which stands for a case's name")
                );
            }
            let clashes = |(other, known): &&(&str, Pattern)| {
                *known == pattern && !pattern.is_empty() && (*other, key) != ("case", "input")
            };
            if let Some((other, _)) = taken.iter().find(clashes) {
                return Err(text.error(format!("`{other}` has the same pattern")));
            }
            taken.push((key, pattern.clone()));
            Ok(pattern)
        };
        for text in self.case.iter().flat_map(Sourced::each) {
            layout.cases.push(read("case", &text)?);
        }
        for text in self.paths(Field::Input) {
            layout.input = Some(read("input", &text)?);
        }
        for text in self.paths(Field::Answer) {
            layout.answers.push(read("answer", &text)?);
        }
        for (field, kind) in [
            (Field::Args, SidecarKind::Args),
            (Field::Status, SidecarKind::Status),
            (Field::Stderr, SidecarKind::Stderr),
        ] {
            if layout.inline.gives(field) {
                layout.sidecars.insert(kind, Pattern::default());
            }
            for text in self.paths(field) {
                layout.sidecars.insert(kind, read(field.key(), &text)?);
            }
        }
        if let Some(text) = &self.files {
            layout.sidecars.insert(SidecarKind::Files, read("files", text)?);
        }
        if let Some(outfiles) = &self.outfiles {
            let mut folder = Pattern::default();
            match &outfiles.value {
                OutfilesValue::Folder(text) => {
                    folder = read("outfiles", &outfiles.with(text.clone()))?
                }
                OutfilesValue::Named(table) => {
                    for (written, expected) in table {
                        let name = written.parse().ok().filter(|name: &Pattern| !name.is_empty());
                        let cause = format!("`{written}` is not a path inside the working folder");
                        let name = name.ok_or_else(|| outfiles.error(cause))?;
                        layout
                            .outfiles
                            .push((name, read("outfiles", &outfiles.with(expected.clone()))?));
                    }
                }
            }
            layout.sidecars.insert(SidecarKind::Outfiles, folder);
        }
        if let Self { case: None, input: None, args: None, answer: Some(answer), .. } = self {
            return Err(answer
                .error("nothing here says which files make a case")
                .advise("add `input`, `case` or `args`, such as input = \"{name}.in\""));
        }
        Ok(layout)
    }
}

impl LimitsTable {
    pub(super) fn stated(&self) -> CaseLimits {
        CaseLimits {
            time: self.time.as_ref().map(|time| time.0),
            wall: self.wall.as_ref().map(|wall| wall.0),
            memory: self.memory.as_ref().map(|size| size.0),
            output: self.output.as_ref().map(|size| size.0),
        }
    }
}

impl CompareTable {
    /// Whether it says how an output is compared with the answer.
    pub fn has_rules(&self) -> bool {
        self.mode.is_some()
            || self.ignore_case.is_some()
            || self.tolerance.is_some()
            || self.order.is_some()
    }

    fn apply(&self, settings: &mut CaseSettings) {
        let mut rules = settings.compare.clone();
        if let Some(mode) = self.mode {
            rules = rules.with_mode(mode);
        }
        settings.compare =
            rules.amended(self.ignore_case, self.tolerance.as_ref().map(|bound| bound.0));
        if let Some(order) = self.order {
            settings.compare.any_order = order == LineOrder::Any;
        }
        if let Some(outfiles) = self.outfiles {
            settings.forbids_other_files = outfiles == OutfilesUse::Exact;
        }
        if let Some(stderr) = self.stderr {
            settings.merges_stderr = stderr == StderrUse::Merge;
        }
        if self.stderr == Some(StderrUse::Ignore) {
            (settings.stderr, settings.missing_stderr) = (None, None);
        }
        if let Some(stdout) = self.stdout {
            settings.ignores_output = stdout == StdoutUse::Ignore;
        }
        if let Some(prompts) = self.prompts {
            settings.ignores_prompts = prompts == PromptUse::Ignore;
        }
    }
}

/// Applies the keys that are for every case.
pub(super) fn apply_to_all(problem: &mut Problem, keys: &Config) -> Result<()> {
    let (masks, is_decided) = (keys.masks()?, problem.roles.has_decider());
    let unused = [
        (
            is_decided && keys.compare.has_rules(),
            "a checker or interactor decides, so comparison settings are unused",
        ),
        (
            is_decided && !masks.is_empty(),
            "a checker or interactor decides, so the output is not masked",
        ),
        (
            problem.package.is_some() && keys.layout.is_some(),
            "[layout] does not apply to a package",
        ),
    ];
    problem
        .notes
        .extend(unused.iter().filter(|(is_so, _)| *is_so).map(|(_, note)| note.to_string()));
    let is_usual = masks.is_empty() && keys.compare == CompareTable::default();
    if is_usual && keys.exit_code.is_none() && keys.inputs.is_none() && keys.workdir.is_none() {
        return Ok(());
    }
    let change = |settings: &mut CaseSettings| {
        settings.masks = Arc::clone(&masks);
        settings.fresh_folder = keys.workdir == Some(Workdir::Fresh);
        settings.inputs = keys.inputs;
        if let (Some(codes), None) = (&keys.exit_code, &settings.status_file) {
            settings.exit_code = codes.0;
        }
        // Without a mode, a package keeps the rules that nothing replaces.
        if keys.compare.mode.is_some() {
            settings.compare = Rules::default();
        }
        keys.compare.apply(settings);
    };
    change(&mut problem.usual_settings);
    let all = 0..problem.cases.len();
    change_settings(&mut problem.cases, all, change);
    Ok(())
}

/// Applies each `[[case]]` in turn, and takes out the cases that are skipped.
pub(super) fn apply_case_tables(problem: &mut Problem, tables: &[CaseTable]) -> Result<()> {
    let (count, mut skipped) = (problem.cases.len(), BTreeMap::new());
    for (table, indices) in tables.iter().zip(selections(problem, tables)?) {
        if let Some(skip) = &table.skip {
            if problem.package.is_some() {
                let error = table.name.error("a package's scoring needs all of its cases");
                return Err(error.advise("leave some out of one run with --exclude"));
            }
            skipped.extend(indices.iter().map(|&index| (index, skip.reason())));
        }
        let cases = indices.into_iter().filter(|&index| index < count);
        change_settings(&mut problem.cases, cases, |settings| table.apply(settings));
    }
    let mut names = HashSet::new();
    for (index, reason) in skipped {
        let name = match index.checked_sub(count) {
            Some(issue) => problem.issues[issue].name.clone(),
            None => problem.cases[index].name.clone(),
        };
        if let Some(reason) = reason
            && names.insert(name.clone())
        {
            problem.skipped.push(SkippedCase { name, reason });
        }
    }
    if !names.is_empty() {
        problem.cases.retain(|case| !names.contains(&case.name));
        problem.issues.retain(|issue| !names.contains(&issue.name));
        problem.scheme = Scheme::equal(problem.cases.len());
    }
    forgive_missing_answers(&problem.cases, &mut problem.issues, |case| case.ignores_output);
    refuse_unsortable(problem)
}

fn refuse_unsortable(problem: &Problem) -> Result<()> {
    let mut rules = problem.cases.iter().map(|case| &case.settings.compare);
    match rules.find(|rules| rules.any_order && !rules.can_ignore_order()) {
        Some(rules) => Err(Error {
            path: problem.config.clone(),
            ..Error::new(format!("`order = \"any\"` cannot be part of this comparison: {rules}"))
                .advise("it needs a `mode` other than json, and no tolerance; a [[mask]] can cut digits off")
        }),
        None => Ok(()),
    }
}

/// For each table, the indices of its cases, followed by those of the issues, since half a case can
/// be skipped too. A name that matches nothing is an error, unless it is a default for a set.
fn selections(problem: &Problem, tables: &[CaseTable]) -> Result<Vec<Vec<usize>>> {
    if tables.is_empty() || problem.cases.is_empty() {
        return Ok(Vec::new());
    }
    let cases = problem.cases.iter().map(|case| &*case.name);
    let names = NameIndex::new(cases.chain(problem.issues.iter().map(|issue| &*issue.name)));
    let mut selections = vec![Vec::new(); tables.len()];
    for (CaseTable { name, is_default, .. }, indices) in tables.iter().zip(&mut selections) {
        for pattern in &name.0 {
            let matched = names.select(pattern).map_err(|why| name.error(why))?;
            if matched.is_empty() && !is_default {
                let error = name.error(format!("`{pattern}` matches no case"));
                return Err(error.advise(names.advice(pattern)));
            }
            indices.extend(matched);
        }
    }
    Ok(selections)
}

impl CaseTable {
    fn apply(&self, settings: &mut CaseSettings) {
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
        settings.title = self.title.clone().or(settings.title.take());
        settings.hint = self.hint.clone().or(settings.hint.take());
        if let Some(verdict) = self.xfail_verdict {
            settings.xfail_verdict = Some(match verdict {
                FailureVerdict::Re => Verdict::RuntimeError,
                FailureVerdict::Tle => Verdict::TimeLimit,
                FailureVerdict::Mle => Verdict::MemoryLimit,
                FailureVerdict::Ole => Verdict::OutputLimit,
            });
        }
        if let Some(command) = &self.command {
            settings.command = Some(command.0.clone());
        }
        settings.is_serial = self.serial.unwrap_or(settings.is_serial);
        settings.env.extend(self.env.clone());
        settings.limits = self.limits.stated().over(settings.limits);
        self.compare.apply(settings);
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
