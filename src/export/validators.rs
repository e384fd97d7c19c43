//! The input validators and the output validator. A program that speaks another protocol than the
//! format's gets scripts around it that translate.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::Exported;
use super::layout::{Cases, DataLayout};
use super::names;
use super::programs::{PackagedTool, SCRIPT_START};
use super::target::StagedPackage;
use crate::compare::Mode;
use crate::error::Result;
use crate::judge::Judge;
use crate::problem::scoring::Scale;
use crate::problem::{Case, CaseSettings, Problem, Protocol, Task, Validator};

const ADAPTER: &str = include_str!("adapter.py");
pub(super) const COMPARE: &str = include_str!("compare.py");

// Without these flags, BAPCtools expects any validator to accept other case and spacing.
const MINDS_CASE: &str = "case_sensitive";
const MINDS_SPACE: &str = "space_change_sensitive";

/// What judges an output in the package.
pub enum OutputValidator {
    /// The format's own, which compares tokens.
    Default,
    /// `compare.py`, for any other comparison.
    Comparison,
    /// The setter's program, which speaks the format's protocol.
    Own(Box<PackagedTool>),
    /// `adapter.py`, and each program with its role.
    Adapted { tools: Vec<(&'static str, Protocol, PackagedTool)>, gives_scores: bool },
}

impl OutputValidator {
    pub fn of(judge: &Judge, is_scored: bool) -> Result<Self> {
        let roles = &judge.problem.roles;
        let interactor = roles.task.interactor();
        // A Kattis interactor has the last word.
        let is_asked = interactor.is_none_or(|role| role.protocol != Protocol::Kattis);
        let mut tools = Vec::new();
        for (noun, role) in
            [("interactor", interactor), ("checker", roles.checkers.first().filter(|_| is_asked))]
        {
            let Some(role) = role else { continue };
            tools.push((noun, role.protocol, PackagedTool::new(judge, &role.source)?));
        }
        let is_native = |(_, protocol, tool): &mut (&str, Protocol, PackagedTool)| {
            *protocol == Protocol::Kattis && tool.needs_no_scripts() && !tool.mentions("score")
        };
        let is_alone = tools.len() == 1;
        if let Some((.., tool)) = tools.pop_if(|only| is_alone && is_native(only)) {
            return Ok(Self::Own(tool.into()));
        } else if !tools.is_empty() {
            return Ok(Self::Adapted { tools, gives_scores: is_scored });
        }
        let flags = |case: &Case| case.settings.compare.kattis_flags();
        let (cases, first) = (&judge.problem.cases, flags(&judge.problem.cases[0]));
        let is_plain = first.is_some() && cases.iter().all(|case| flags(case) == first);
        Ok(if is_plain { Self::Default } else { Self::Comparison })
    }

    pub fn gives_scores(&self) -> bool {
        matches!(self, Self::Adapted { gives_scores: true, .. })
    }

    /// The value of `validation` in a legacy `problem.yaml`.
    pub fn validation(&self, task: &Task) -> String {
        let interactive = if task.interactor().is_some() { " interactive" } else { "" };
        match self {
            Self::Default => "default".into(),
            Self::Adapted { gives_scores: true, .. } => format!("custom{interactive} score"),
            _ => format!("custom{interactive}"),
        }
    }

    /// The arguments that `problem.yaml` gives it for all cases. DOMjudge knows of no others.
    pub fn shared_flags(&self, problem: &Problem) -> Vec<String> {
        let first = self.flags_for(&problem.cases[0].settings);
        // `compare.py` follows the last comparison that it is given, so a folder can name another.
        let fits_all = matches!(self, Self::Comparison) || self.is_uniform(problem);
        let is_legacy = problem.roles.task.max_passes().is_none();
        if fits_all && is_legacy && !self.gives_scores() { first } else { Vec::new() }
    }

    /// Whether it judges every case by the same rules.
    pub fn is_uniform(&self, problem: &Problem) -> bool {
        let first = self.flags_for(&problem.cases[0].settings);
        problem.cases.iter().all(|case| self.flags_for(&case.settings) == first)
    }

    /// Its arguments in a folder whose cases each score `points`.
    pub fn flags(&self, settings: &CaseSettings, points: f64, cases: &Cases) -> Vec<String> {
        let mut flags = Vec::new();
        if self.gives_scores() {
            let partial = if cases.takes_partial { "yes" } else { "no" };
            flags.push(format!("score={points} worth={} partial={partial}", cases.worth));
        }
        flags.extend(self.flags_for(settings));
        flags
    }

    fn flags_for(&self, settings: &CaseSettings) -> Vec<String> {
        let rules = &settings.compare;
        match self {
            Self::Default => rules.kattis_flags().unwrap_or_default(),
            Self::Comparison if rules.mode() == Mode::Json => {
                rules.clone().with_mode(Mode::Tokens).as_words()
            }
            Self::Comparison => {
                let case = (!rules.ignore_case).then_some(MINDS_CASE);
                let space = (rules.mode() != Mode::Tokens).then_some(MINDS_SPACE);
                case.into_iter().chain(space).map(String::from).chain(rules.as_words()).collect()
            }
            Self::Adapted { tools, .. } if tools.iter().all(|tool| tool.1 != Protocol::Kattis) => {
                [&[MINDS_CASE.into(), MINDS_SPACE.into()], &settings.checker_args[..]].concat()
            }
            Self::Own(_) | Self::Adapted { .. } => settings.checker_args.clone(),
        }
    }

    pub fn write(
        &self,
        judge: &Judge,
        package: &StagedPackage,
        exported: &mut Exported,
    ) -> Result<()> {
        let roles = &judge.problem.roles;
        let folder = |name: &str| match roles.task.max_passes() {
            Some(_) => PathBuf::from("output_validator"),
            None => Path::new("output_validators").join(name),
        };
        let described = match self {
            Self::Default => "the default validator".into(),
            Self::Comparison => {
                let settings = &judge.problem.cases[0].settings;
                let usual = format!("USUAL = \"{}\"", self.flags_for(settings).join(" "));
                let source = COMPARE.replace("USUAL = \"lines\"", &usual);
                package.file(folder("compare").join("compare.py"), source)?;
                let rules = &settings.compare;
                format!("compare.py, since the default validator cannot compare by {rules}")
            }
            Self::Own(tool) => {
                tool.copy_to(package, &folder(&tool.stem()))?;
                tool.name.clone()
            }
            Self::Adapted { tools, .. } => {
                let folder = folder(&tools[0].2.stem());
                write_adapter(tools, roles.scale, (package, &folder), exported)?;
                let named =
                    tools.iter().map(|(_, protocol, tool)| format!("{} ({protocol})", tool.name));
                format!("{}, behind an adapter", Vec::from_iter(named).join(" and "))
            }
        };
        exported.contents.push(("outputs", described));
        Ok(())
    }
}

fn write_adapter(
    tools: &[(&str, Protocol, PackagedTool)],
    scale: Scale,
    (package, folder): (&StagedPackage, &Path),
    exported: &mut Exported,
) -> Result<()> {
    let (mut build, mut options) = (String::from("#!/bin/sh\n"), String::new());
    for (role, protocol, tool) in tools {
        let [builds, starts] = tool.embed(package, (folder, role), exported)?;
        package.script(
            folder.join(format!("run-{role}")),
            format!("{SCRIPT_START}exec {starts} \"$@\"\n"),
        )?;
        build += &builds;
        let _ = write!(options, " {role}={protocol}");
    }
    let scale = match scale {
        Scale::Fraction => "fraction",
        Scale::Percent => "percent",
        Scale::Absolute => "absolute",
    };
    let run = format!("exec python3 -B \"$here/adapter.py\"{options} scale={scale} -- \"$@\"\n");
    package.file(folder.join("adapter.py"), ADAPTER)?;
    package.script(folder.join("build"), build)?;
    package.script(folder.join("run"), [SCRIPT_START, &run].concat())
}

pub fn write_for_inputs(
    judge: &Judge,
    package: &StagedPackage,
    layout: &DataLayout,
    exported: &mut Exported,
) -> Result<()> {
    let (problem, inputs) = (&judge.problem, &judge.problem.roles.inputs);
    let (mut taken, mut described) = (HashSet::new(), Vec::new());
    let mut place =
        |name: &str| PathBuf::from(names::unused(&mut taken, "input_validators/", name));
    if let Some(declared) = &inputs.format {
        let condition = |group: &str| {
            problem.subtasks.iter().find(|subtask| subtask.name == group)?.condition.as_ref()
        };
        let groups = layout.validations.iter().filter_map(|validation| {
            Some((&*validation.label, &*condition(validation.group.as_ref()?)?.text))
        });
        let source = declared.format.standalone_validator(&Vec::from_iter(groups))?;
        package.file(place("format.py"), source)?;
        described.push(format!("format.py, made from {}", declared.path.display()));
    } else if let Some(model) = inputs.validating_model() {
        package.file(place("format.py"), model.format().standalone_validator(&[])?)?;
        described.push(format!("format.py, in place of the {}", model.name("validator")));
    }
    for validator in inputs.validators() {
        let tool = PackagedTool::new(judge, &validator.source)?;
        let calls = calls(judge, layout, validator);
        let speaks_kattis = validator.protocol == Some(Protocol::Kattis) && calls.is_empty();
        if validator.is_checktestdata() || speaks_kattis && tool.needs_no_scripts() {
            tool.copy_as(package, &place(&tool.name))?;
        } else {
            let folder = place(&tool.stem());
            let [builds, starts] = tool.embed(package, (&folder, "validator"), exported)?;
            let valid = if validator.protocol == Some(Protocol::Kattis) { 42 } else { 0 };
            let choice =
                if calls.is_empty() { calls } else { format!("case $2 in\n{calls}esac\n") };
            let verdict = format!("if [ $? = {valid} ]; then exit 42; else exit 43; fi");
            package.script(folder.join("build"), format!("#!/bin/sh\n{builds}"))?;
            package.script(
                folder.join("run"),
                format!("{SCRIPT_START}{choice}{starts} \"$@\"\n{verdict}\n"),
            )?;
        }
        described.push(tool.name);
    }
    if described.is_empty() {
        let note =
            "there is no input validator, and verifyproblem asks for one: declare a `format`";
        exported.notes.push(note.into());
    } else {
        exported.contents.push(("inputs", described.join("; ")));
    }
    Ok(())
}

/// The branches of a shell's `case` that give a validator its arguments, for each label whose flags
/// are not those already.
fn calls(judge: &Judge, layout: &DataLayout, validator: &Validator) -> String {
    let mut branches = String::new();
    for validation in &layout.validations {
        let settings = &judge.problem.cases[validation.case].settings;
        let own = settings.validator_args.get(&validator.name).into_iter().flatten().cloned();
        let args: Vec<_> = own.chain(validator.args_for(validation.group.as_deref())).collect();
        let is_told = layout.tells_group(validation);
        let given: &[&str] = if is_told { &["--group", &validation.label] } else { &[] };
        if args != given {
            let label = if is_told { &validation.label } else { "*" };
            let _ = writeln!(branches, "{label}) set -- {} ;;", shell_words::join(&args));
        }
    }
    branches
}
