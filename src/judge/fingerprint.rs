//! Hashes of what a verdict depends on, other than the program: by content, never by path or date.

use std::path::Path;

use blake3::{Hash, Hasher};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::Judge;
use crate::error::{Context, Result};
use crate::problem::{Case, CaseSettings};

impl Judge {
    /// For each of the problem's cases: its input, its answer, and how it is run and compared.
    pub fn case_fingerprints(&self) -> Result<Vec<Hash>> {
        self.problem.cases.par_iter().map(case_fingerprint).collect()
    }

    /// All that bears on every case alike: limits, tools, isolation and the grader's version.
    pub fn rules_fingerprint(&self) -> Result<Hash> {
        let problem = &self.problem;
        let mut hasher = Hasher::new();
        add(
            &mut hasher,
            (env!("CARGO_PKG_VERSION"), self.sandbox.isolation()?, self.limits, &problem.limits),
        );
        add(&mut hasher, (&problem.io, problem.builtin, problem.roles.scale));
        for checker in self.interactor.iter().chain(&self.checkers) {
            add(&mut hasher, (checker.protocol, checker.tool.program.provenance()?.fingerprint));
        }
        // A checker's points mean what the scheme says, and missing answers are the reference's.
        if self.deciders().next().is_some() {
            add(&mut hasher, &problem.scheme);
        }
        let lacks_answers = problem.cases.iter().any(|case| case.answer.is_none());
        for source in problem.roles.reference.iter().filter(|_| lacks_answers) {
            add(&mut hasher, self.builder.survey(source)?.provenance?.fingerprint);
        }
        Ok(hasher.finalize())
    }

    /// All that a time limit derived on this machine depends on.
    pub(super) fn derivation_fingerprint(&self) -> Result<Hash> {
        let mut hasher = Hasher::new();
        add(
            &mut hasher,
            (
                self.rules_fingerprint()?,
                self.case_fingerprints()?,
                rustix::system::uname().nodename(),
            ),
        );
        for solution in &self.problem.solutions {
            let provenance =
                self.builder.survey(&solution.source).and_then(|survey| survey.provenance);
            add(
                &mut hasher,
                (provenance.ok(), solution.expected.timed_cases(self.problem.cases.len())),
            );
        }
        Ok(hasher.finalize())
    }

    /// What shards must have in common to be merged. Toolchains and isolation may differ between
    /// machines, and so may a derived time limit.
    pub fn problem_identity(&self) -> Result<String> {
        let problem = &self.problem;
        let mut hasher = Hasher::new();
        add(
            &mut hasher,
            (&problem.limits, &problem.io, problem.builtin, &problem.scheme, &problem.selected),
        );
        for (case, fingerprint) in problem.cases.iter().zip(self.case_fingerprints()?) {
            add(&mut hasher, (&case.name, case.visible, fingerprint));
        }
        for checker in self.interactor.iter().chain(&self.checkers) {
            add(&mut hasher, (checker.protocol, checker.tool.program.provenance()?.source_hash));
        }
        Ok(crate::program::hex(hasher.finalize()))
    }
}

fn case_fingerprint(case: &Case) -> Result<Hash> {
    let CaseSettings {
        args,
        exit_code,
        compare,
        checker_args,
        files,
        validator_args: _,
        answer_validator_args: _,
    } = &*case.settings;
    let mut hasher = Hasher::new();
    add(&mut hasher, (args, exit_code, compare, checker_args));
    add(&mut hasher, (content(&case.input)?, case.answer.as_deref().map(content).transpose()?));
    if let Some(folder) = files {
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let entry = entry.cannot_at("read", folder)?;
            if entry.file_type().is_file() {
                add(&mut hasher, (entry.path().strip_prefix(folder).ok(), content(entry.path())?));
            }
        }
    }
    Ok(hasher.finalize())
}

fn content(path: &Path) -> Result<Hash> {
    let hash = |file| Ok(Hasher::new().update_reader(file)?.finalize());
    std::fs::File::open(path).and_then(hash).cannot_at("read", path)
}

/// The debug form shows every field, so a setting added later is never left out.
fn add(hasher: &mut Hasher, value: impl std::fmt::Debug) {
    hasher.update(format!("{value:?}\n").as_bytes());
}
