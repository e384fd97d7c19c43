//! The tables that speak of one problem: its `[problems.NAME]`, its own `grader.toml`, and the
//! defaults of its set. For each key, the first that has it decides.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::ConfigFile;
use super::keys::Config;
use crate::problem::overrides::Overrides;
use crate::problem::paths::or_dot;
use crate::problem::scoring::Points;
use crate::problem::settings::Settings;
use crate::program::LanguageSettings;

/// How much of a table applies, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It describes other cases, so it gives only the settings and the user's program.
    Machine,
    /// It applies where neither a nearer table nor a package speaks.
    Defaults,
    Own,
}

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub file: &'a ConfigFile,
    pub(super) keys: &'a Config,
    pub reach: Reach,
}

/// The nearest first.
#[derive(Clone)]
pub struct Layers<'a>(pub Vec<Layer<'a>>);

impl<'a> Layers<'a> {
    pub fn reaching(&self, least: Reach) -> Self {
        Self(self.0.iter().copied().filter(|layer| layer.reach >= least).collect())
    }

    /// A key's value, and the file that has it.
    pub(super) fn find<T>(
        &self,
        key: impl Fn(&'a Config) -> Option<T>,
    ) -> Option<(T, &'a ConfigFile)> {
        self.0.iter().find_map(|layer| Some((key(layer.keys)?, layer.file)))
    }

    pub(super) fn get<T>(&self, key: impl Fn(&'a Config) -> Option<T>) -> Option<T> {
        self.find(key).map(|(value, _)| value)
    }

    pub(super) fn path(&self, key: impl Fn(&'a Config) -> Option<&'a PathBuf>) -> Option<PathBuf> {
        self.find(key).map(|(written, file)| file.path_of(written))
    }

    /// The configs themselves.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().filter_map(|layer| layer.file.path.clone())
    }

    /// Each table's file, and its name there if it is a `[problems.NAME]`.
    pub fn places(&self) -> Vec<(PathBuf, Option<String>)> {
        let place = |layer: &Layer| {
            let mut members = layer.file.keys.problems.iter();
            let member = members.find(|(_, keys)| std::ptr::eq(*keys, layer.keys));
            Some((layer.file.path.clone()?, member.map(|(name, _)| name.get_ref().clone())))
        };
        self.0.iter().filter_map(place).collect()
    }

    pub fn solutions(&self) -> Option<PathBuf> {
        self.path(|keys| keys.solutions.as_ref())
    }

    pub fn reference(&self) -> Option<PathBuf> {
        self.path(|keys| keys.reference.as_ref())
    }

    pub fn points(&self) -> Option<Points> {
        self.get(|keys| Some(keys.points.as_ref()?.get_ref().0.clone()))
    }

    /// Whether any of them says how an output is compared.
    pub fn has_comparison(&self) -> bool {
        self.0.iter().map(|layer| &layer.keys.compare).any(|compare| {
            compare.mode.is_some() || compare.tolerance.is_some() || compare.ignore_case.is_some()
        })
    }

    pub fn submission_files(&self) -> Vec<String> {
        self.get(|keys| Some(keys.submission.files.as_ref()?.0.clone())).unwrap_or_default()
    }

    /// The settings, with the flags over them.
    pub fn settings(&self, flags: &Overrides) -> Settings {
        let mut languages: BTreeMap<String, LanguageSettings> = BTreeMap::new();
        let mut sandbox_read = Vec::new();
        for Layer { file, keys, .. } in self.0.iter().rev() {
            for (name, language) in &keys.language {
                let mut language = language.clone();
                language.anchor(or_dot(file.folder()));
                if let Some(farther) = languages.remove(name.get_ref()) {
                    language = language.over(farther);
                }
                languages.insert(name.get_ref().clone(), language);
            }
            let shown = keys.sandbox.read.iter().map(|path| file.path_of(path));
            sandbox_read.extend(shown.flat_map(std::path::absolute));
        }
        Settings {
            jobs: flags.jobs.or(self.get(|keys| keys.jobs)),
            no_sandbox: flags.no_sandbox,
            sanitize: flags.sanitize,
            cold: flags.cold,
            report: super::ReportSettings {
                cases: self.get(|keys| keys.report.cases),
                context: self.get(|keys| keys.report.context),
                failures: self.get(|keys| keys.report.failures),
                title: self.reaching(Reach::Defaults).get(|keys| keys.report.title.clone()),
            },
            whole_diffs: false,
            languages,
            sandbox_read,
            encoding: flags.encoding.or(self.get(|keys| keys.encoding)),
        }
    }
}
