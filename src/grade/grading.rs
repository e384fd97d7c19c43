//! Judging a class: every student on every problem, reusing what still holds.

use rayon::prelude::*;

use super::intake::Class;
use super::student::Student;
use super::survey::NoProgram;
use crate::base::hash::Digest;
use crate::base::threads;
use crate::doubt::Doubt;
use crate::error::Result;
use crate::judge::Judge;
use crate::judge::schedule::{self, Event, ResultCache, Row, Submitted};
use crate::program::Source;
use crate::results::{Finding, ProblemResults, Severity, State, Submission};

pub struct Grading<'a> {
    pub class: &'a Class,
    /// The names of the file that starts a program.
    pub entries: &'a [String],
    /// Without one, all is run anew and nothing is kept.
    pub cache: Option<&'a ResultCache>,
    /// Whose failures are scored as judged, whatever the doubts: these students, or everyone.
    pub accepted: Option<&'a [String]>,
}

impl Grading<'_> {
    /// What `check` finds in a problem's set-up. It is not called if it passed the same before.
    pub fn checked(
        &self,
        judge: &Judge,
        check: impl FnOnce() -> Result<Vec<Finding>>,
    ) -> Result<Vec<Finding>> {
        let Some((cache, key)) = self.cache.zip(set_up_key(judge)?) else { return check() };
        if let Some(findings) = cache.get(key) {
            return Ok(findings);
        }
        let findings = check()?;
        let passed = findings.iter().all(|finding| finding.severity != Severity::Error);
        if passed && !judge.executor.is_cancelled() {
            cache.put(key, &findings);
        }
        Ok(findings)
    }

    /// Fills each problem's results with a scored submission for each student.
    pub fn run(
        &self,
        judges: &[Judge],
        results: &mut [ProblemResults],
        on_event: &mut dyn FnMut(Event),
    ) -> Result<()> {
        threads::start()?;
        let (students, mut rows) = (&self.class.students, Vec::new());
        for (index, judge) in judges.iter().enumerate() {
            judge.builder.language_names()?;
            let peers = self.class.size * judges.len();
            let row = |student| {
                let doubts = upload_doubts(student, index, judge);
                Row { cache: self.cache, peers, doubts, ..self.row(index, judge, student) }
            };
            rows.par_extend(students.par_iter().map(row));
        }
        schedule::score(&rows, results, true, on_event)?;
        for (judge, results) in judges.iter().zip(results) {
            results.keep_concealed_lines(&judge.problem);
        }
        Ok(())
    }

    fn row<'a>(&self, index: usize, judge: &'a Judge, student: &Student) -> Row<'a> {
        let doubts_accepted =
            self.accepted.is_some_and(|ids| ids.is_empty() || ids.contains(&student.id));
        let blank = Submission { doubts_accepted, ..student.submission() };
        let (source, survey) =
            match student.survey((index, &judge.problem), &judge.builder, self.entries) {
                Ok(found) => found,
                Err(NoProgram::NotHandedIn) => {
                    return Row::new(judge, None, Submission { state: State::Missing, ..blank });
                }
                Err(NoProgram::Unclear(why)) => {
                    let unclear =
                        Submission { state: State::Unclear(why.as_str().into()), ..blank };
                    return Row::new(judge, None, unclear);
                }
            };
        let strays = student.share(index).map(|share| share.strays.clone()).unwrap_or_default();
        let blank = Submission { written_hash: written_hash(judge, &source), ..blank };
        let submitted = Some(Submitted { source: source.clone(), strays });
        let row = Row::of_surveyed(judge, source, survey.provenance, blank);
        Row { may_start_warm: true, submitted, ..row }
    }
}

/// As [`Submission::written_hash`].
fn written_hash(judge: &Judge, source: &Source) -> Option<String> {
    if source.starter.is_empty() {
        return None;
    }
    let files = judge.builder.own_code(source).ok()?;
    let mut texts = Vec::from_iter(files.iter().map(|file| &file.text));
    texts.sort();
    Some(if texts.is_empty() { String::new() } else { Digest::of(&texts).to_string() })
}

/// The doubts that arose from a student's upload, for the problem at `index`.
fn upload_doubts(student: &Student, index: usize, judge: &Judge) -> Vec<Doubt> {
    let mut doubts = student.doubts.clone();
    if let Some(share) = student.share(index) {
        doubts.extend_from_slice(&share.doubts);
        if share.folder.is_none() {
            doubts.extend_from_slice(&share.strays);
        }
    }
    if judge.problem.submission.source.all_provided().next().is_some() {
        doubts.extend(student.lone_name_doubt.clone());
    }
    doubts
}

/// A hash of all that the checks before grading depend on. `None` if one of the setter's programs
/// cannot be built.
fn set_up_key(judge: &Judge) -> Result<Option<Digest>> {
    let problem = &judge.problem;
    let validators = problem.roles.inputs.validators().iter();
    let sources =
        validators.clone().map(|role| &role.source).chain(problem.roles.answers.reference());
    let provenance = |source| judge.builder.survey(source).ok()?.provenance.ok();
    let Some(programs) = sources.map(provenance).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let protocols: Vec<_> =
        validators.map(|role| (&role.name, role.protocol, &role.args)).collect();
    let shown = |path: &std::path::Path| problem.shown(path).into_os_string();
    let cases = problem.cases.iter().map(|case| {
        let files = (shown(&case.input), case.answer.as_deref().map(shown));
        (
            files,
            case.visible,
            &case.settings.validator_args,
            &case.settings.conditions,
            &case.settings.groups,
        )
    });
    let irregular = problem.issues.iter().map(|fault| (&fault.name, fault.code()));
    Ok(Some(Digest::of(&(
        (judge.rules_fingerprint()?, judge.case_fingerprints()?.of_all()),
        (programs, protocols, problem.roles.inputs.format.as_ref().map(|format| &format.text)),
        (Vec::from_iter(cases), Vec::from_iter(irregular), &problem.scheme, &problem.checks.allow),
    ))))
}
