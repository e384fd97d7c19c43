//! Hashes of what a verdict depends on, other than the program: by content, never by path or date.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use rayon::prelude::*;
use walkdir::DirEntry;

use crate::base::hash::Digest;
use crate::base::threads;
use crate::base::walk::entries_below;
use crate::error::{Context, Result};
use crate::judge::{Judge, lock};
use crate::platform::{Stamp, is_executable};
use crate::problem::{Case, Field, TimeLimit, Variant};
use crate::program::{Provenance, Source};

/// One for each of a problem's cases: its input, its answer, and how it is run and compared.
pub struct CaseFingerprints(Vec<CaseFingerprint>);

struct CaseFingerprint {
    content: Digest,
    /// The state that its files were in before they were last hashed.
    stamps: Mutex<Digest>,
    /// The same for cases that are links to the same files, and are run and shown alike.
    original: Digest,
}

/// What has become of a case's files since they were hashed.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Freshness {
    Untouched,
    /// They hold what they did, but may not have all the time.
    Touched,
    Changed,
}

impl CaseFingerprints {
    fn of(cases: &[Case]) -> Result<Self> {
        threads::start()?;
        let fingerprint = |case: &Case| {
            let (stamps, content) = (stamps(case)?, content(case)?);
            let name = (has_placeholder(case) || !case.has_input).then_some(&case.name);
            let original = Digest::of(&(stamps, content, case.visible, name));
            Ok(CaseFingerprint { content, stamps: Mutex::new(stamps), original })
        };
        cases.par_iter().map(fingerprint).collect::<Result<_>>().map(Self)
    }

    pub fn get(&self, index: usize) -> Digest {
        self.0[index].content
    }

    pub(super) fn original(&self, index: usize) -> Digest {
        self.0[index].original
    }

    pub fn of_all(&self) -> Digest {
        Digest::of(&Vec::from_iter(self.0.iter().map(|case| case.content)))
    }

    /// Does the work, and tells what became of the case's files meanwhile.
    pub(super) fn watch<T>(
        &self,
        case: &Case,
        index: usize,
        work: impl FnOnce() -> T,
    ) -> (T, Freshness) {
        let before = *lock(&self.0[index].stamps);
        let result = work();
        match stamps(case) {
            Ok(now) if now == before => (result, Freshness::Untouched),
            Ok(now) if content(case) == Ok(self.get(index)) => {
                *lock(&self.0[index].stamps) = now;
                (result, Freshness::Touched)
            }
            _ => (result, Freshness::Changed),
        }
    }
}

impl Judge {
    /// They are hashed on first use.
    pub fn case_fingerprints(&self) -> Result<&CaseFingerprints> {
        let hashed = self.fingerprints.get_or_init(|| CaseFingerprints::of(&self.problem.cases));
        hashed.as_ref().map_err(Clone::clone)
    }

    /// A program, with the installed modules that it could load as it runs.
    pub(in crate::judge) fn program_fingerprint(&self, program: &Provenance) -> Digest {
        Digest::of(&(&program.fingerprint, self.builder.installed_modules(&program.language)))
    }

    /// A source's other builds, and which cases run each.
    pub(super) fn variants_fingerprint(&self, source: &Source) -> Option<Digest> {
        let problem = &self.problem;
        let variants = Some(problem.variants()).filter(|all| *all != [Variant::default()])?;
        let fingerprint = |&variant| {
            let survey = self.builder.survey(&problem.source_for(variant, source)).ok()?;
            Some(self.program_fingerprint(&survey.provenance.ok()?))
        };
        let visible = Vec::from_iter(problem.cases.iter().map(|case| case.visible));
        Some(Digest::of(&(Vec::from_iter(variants.iter().map(fingerprint)), visible)))
    }

    /// All that bears on every case alike: limits, tools, isolation and the grader's version.
    pub fn rules_fingerprint(&self) -> Result<Digest> {
        self.rules.get_or_init(|| self.hash_rules()).clone()
    }

    fn hash_rules(&self) -> Result<Digest> {
        let (problem, executor) = (&self.problem, &self.executor);
        let mut tools = Vec::new();
        for checker in self.deciding_checkers() {
            let program = checker.tool.program.provenance()?;
            tools.push((Some(checker.protocol), self.program_fingerprint(&program)));
        }
        // A checker's points mean what the scheme says, and missing answers are the reference's.
        let scheme = (!tools.is_empty()).then_some((&problem.scheme, problem.roles.scale as u8));
        let lacks_answers = problem.cases.iter().any(|case| case.answer.is_none());
        for source in problem.roles.answers.reference().iter().filter(|_| lacks_answers) {
            tools.push((None, self.program_fingerprint(&self.builder.survey(source)?.provenance?)));
        }
        let machine = (env!("CARGO_PKG_VERSION"), executor.sandbox.isolation()?);
        let tests = problem.tests.as_ref().map(|suite| format!("{:?}", suite.runner));
        Ok(Digest::of(&(machine, self.limits, self.stated_rules(), tests, tools, scheme)))
    }

    /// What shards must have in common to be merged. Toolchains and isolation may differ between
    /// machines, and so may a derived time limit.
    pub fn problem_identity(&self) -> Result<String> {
        let problem = &self.problem;
        let mut tools = Vec::new();
        for checker in self.deciding_checkers() {
            tools.push((checker.protocol, checker.tool.program.provenance()?.source_hash));
        }
        let names: Vec<_> = problem.cases.iter().map(|case| (&case.name, case.visible)).collect();
        let cases = (names, self.case_fingerprints()?.of_all(), &problem.selected);
        Ok(Digest::of(&(self.stated_rules(), &problem.scheme, cases, tools)).to_string())
    }

    /// The limits and the like, as the config or the package states them.
    fn stated_rules(&self) -> Digest {
        let (problem, limits) = (&self.problem, &self.problem.limits);
        let time = match limits.time {
            TimeLimit::Fixed(time) => Some(time),
            TimeLimit::Derived(_) => None,
        };
        Digest::of(&(
            (time, limits.wall, limits.memory, limits.output),
            (limits.checker_time, limits.checker_memory, problem.roles.task.max_passes()),
            (&problem.io.input, &problem.io.output, problem.roles.answers.simulator.is_some()),
        ))
    }
}

fn content(case: &Case) -> Result<Digest> {
    let settings = &*case.settings;
    let hash =
        |(name, path): (PathBuf, PathBuf)| Ok((name.into_os_string(), Digest::of_file(&path)?));
    // Of a file of many cases, only its own part bears on a case.
    let mut files = case.files()?;
    files.retain(|(_, path)| settings.section().is_none_or(|section| section.path() != path));
    let mut files = files.into_iter().map(hash).collect::<Result<Vec<_>>>()?;
    if let Some(inline) = &settings.inline {
        let texts = (Field::ALL.map(|field| inline.text(field)), inline.without_expectations());
        files.push(("inline".into(), Digest::of(&texts)));
    }
    let names = [Some(&case.input), settings.case_file.as_ref()].map(|path| path?.file_name());
    let given =
        (&settings.args, settings.args_file.is_some(), has_placeholder(case).then_some(names));
    let run = (given, &settings.env, settings.limits, settings.fresh_folder, settings.exit_code);
    let comparison =
        (&settings.compare, &*settings.masks, settings.merges_stderr, settings.ignores_prompts);
    let needs_answer = (settings.expects_more(), settings.ignores_output);
    let silence = (settings.missing_stderr.is_some(), settings.forbids_other_files);
    let files = (files, given_tree(case)?, settings.inputs);
    let way = (&settings.judged_by, settings.rules, &settings.checker_args);
    Ok(Digest::of(&(files, run, comparison, needs_answer, silence, way)))
}

/// All that a program finds of `X.files/` besides contents: its folders, and which files it may run.
fn given_tree(case: &Case) -> Result<Vec<(OsString, bool, bool)>> {
    let Some(folder) = &case.settings.files else { return Ok(Vec::new()) };
    let describe = |entry: DirEntry| {
        let found = entry.path().metadata().cannot_at("read", entry.path())?;
        Ok((entry.relative_path().into(), found.is_dir(), is_executable(&found)))
    };
    entries_below(folder)?.into_iter().map(describe).collect()
}

/// One may tell the program the name of its case or of a file.
fn has_placeholder(case: &Case) -> bool {
    case.settings.args.iter().any(|word| word.contains('{'))
}

fn stamps(case: &Case) -> Result<Digest> {
    let files = Vec::from_iter(case.files()?.iter().map(|(_, path)| Stamp::of(path)));
    Ok(Digest::of(&(files, given_tree(case)?)))
}
