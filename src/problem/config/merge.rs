//! Merging the layers that speak of one problem. From the nearest to the farthest, they are the
//! flags, its `[problems.NAME]`, its own `grader.toml`, its package, and the defaults of its set.

use std::collections::BTreeMap;

use super::keys::*;
use super::layer::Layer;
use super::values::{Size, Time};
use crate::problem::limits::TimeLimit;
use crate::problem::model::Problem;
use crate::problem::settings::ReportSettings;

/// The keys in force. `layers` are the configs' tables, the nearest first.
pub fn merge(flags: &Config, layers: Vec<Config>, package: Option<&Problem>) -> Config {
    let mut merged = flags.clone();
    for mut layer in layers {
        if let Some(package) = package
            && layer.holds_defaults
        {
            layer = layer.under_package(package);
        }
        layer.case.iter_mut().for_each(|table| table.give_way_to(flags));
        merged = merged.over_table(layer);
    }
    merged
}

impl Config {
    /// As [`Layer::over`], but for the keys that belong together.
    fn over_table(mut self, mut farther: Self) -> Self {
        if !self.group.is_empty() {
            farther.group.clear();
        }
        if !self.solution.is_empty() {
            farther.solution.clear();
        }
        if self.program.is_some() || self.command.is_some() {
            (farther.program, farther.command) = (None, None);
        }
        // These run in the folder of the program that they are for, so one file has them all.
        if let Some(file) = self.program_file().or(farther.program_file()) {
            for keys in [&mut self, &mut farther] {
                for step in [&mut keys.build, &mut keys.setup, &mut keys.teardown] {
                    step.take_if(|step| step.file() != Some(&file));
                }
            }
        }
        self.limits.outrank_wall_of(&mut farther.limits);
        for (name, language) in &mut self.language {
            for (_, base) in farther.language.extract_if(.., |other, _| other.value == name.value) {
                *language = language.clone().over(base);
            }
        }
        Layer::over(self, farther)
    }

    /// The file that has its `program` or `command`.
    fn program_file(&self) -> Option<std::path::PathBuf> {
        let program = self.program.as_ref().and_then(|program| program.file());
        program.or_else(|| self.command.as_ref()?.file()).map(Into::into)
    }

    /// What still applies where the cases are not its own: this machine's settings, and the user's
    /// program.
    pub fn for_other_cases(self) -> Self {
        let Self { jobs, encoding, program, command, build, env, sandbox, language, path, .. } =
            self;
        let report = ReportSettings { title: None, ..self.report };
        let machine = Self { jobs, encoding, report, sandbox, language, ..Self::default() };
        let Self { setup, teardown, skip_exit_code, .. } = self;
        Self { program, command, build, setup, teardown, skip_exit_code, env, path, ..machine }
    }

    /// Its keys outside `[problems]`, as defaults for several problems.
    pub fn into_defaults(mut self) -> Self {
        self.case.iter_mut().for_each(|table| table.is_default = true);
        Self { problems: BTreeMap::new(), holds_defaults: true, ..self }
    }

    /// What is left of defaults beside a package, which says how it is judged.
    fn under_package(self, package: &Problem) -> Self {
        let Self { mut limits, submission, check, points, report, tables, .. } = self.clone();
        let stated = package.package.unwrap_or_default();
        let nearer = LimitsTable {
            time: package.limits.time.fixed().map(Time),
            memory: stated.states_memory.then_some(Size(package.limits.memory)),
            output: package.limits.output.filter(|_| stated.states_output).map(Size),
            wall: None,
        };
        nearer.outrank_wall_of(&mut limits);
        if matches!(package.limits.time, TimeLimit::Derived(_)) && limits.time.is_none() {
            limits.wall = None;
        }
        let limits = nearer.over(limits);
        Self { limits, submission, check, points, report, tables, ..self.for_other_cases() }
    }
}

impl LimitsTable {
    /// A wall limit that was chosen for another time limit must not undercut this one.
    fn outrank_wall_of(&self, farther: &mut Self) {
        farther.wall.take_if(|wall| self.time.as_ref().is_some_and(|time| time.0 >= wall.0));
    }
}

impl CaseTable {
    /// A flag is for every case, so it also overrides the keys for some.
    fn give_way_to(&mut self, flags: &Config) {
        self.limits.time.take_if(|_| flags.limits.time.is_some());
        self.limits.wall.take_if(|_| flags.limits.time.is_some());
        self.limits.memory.take_if(|_| flags.limits.memory.is_some());
        self.compare = flags.compare.clone().over(self.compare.clone());
    }
}
