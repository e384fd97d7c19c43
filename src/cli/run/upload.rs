//! What `grader run` is given, as what there is to run on each problem.

use std::path::{Path, PathBuf};

use super::Args;
use crate::base::temp::TempFolder;
use crate::cli::problems::claims;
use crate::cli::subject::{ProgramArgs, Subject};
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::grade::{Share, is_wrapped, open_upload};
use crate::judge::Hidden;
use crate::judge::schedule::Submitted;
use crate::problem::ProblemSet;

/// What one program has for one problem.
#[derive(Default)]
pub struct ProblemWork {
    /// `None` if the problem claims none of the files.
    pub subject: Option<Subject>,
    /// What the user named, if the subject is a copy of the files that the problem claims of that.
    pub copy_of: Option<PathBuf>,
    pub doubts: Vec<Doubt>,
    strays: Vec<Doubt>,
}

impl ProblemWork {
    /// What the results call a copy.
    pub fn id(&self) -> String {
        self.copy_of.clone().unwrap_or_default().display().to_string()
    }

    pub fn submitted(&self) -> Option<Submitted> {
        let Some(Subject::Submission(source)) = &self.subject else { return None };
        Some(Submitted { source: source.clone(), strays: self.strays.clone() })
    }
}

/// For each problem, what each program has for it. What lies beside the programs is added to
/// `hidden`, and any copies are made in `copies`.
pub fn divide_all(
    args: &Args,
    set: &mut ProblemSet,
    hidden: &mut Hidden,
    copies: &mut Vec<TempFolder>,
) -> Result<Vec<Vec<ProblemWork>>> {
    if !args.more.is_empty() && set.problems.len() > 1 && !args.paths().all(|path| path.is_dir()) {
        let cause = "files that run side by side are for one problem, and these are several";
        let advice = "choose it with --problem, or name a folder for each contestant";
        return Err(Error::new(cause).advise(advice));
    }
    let mut all = Vec::new();
    for named in args.programs() {
        let divided = divide(args, &named, set, copies)?;
        all.resize_with(divided.len(), Vec::new);
        for (programs, mut work) in all.iter_mut().zip(divided) {
            match &work.copy_of {
                Some(given) => hidden.private.extend(given.parent().map(Into::into)),
                None => work.subject.iter().for_each(|subject| subject.hide_neighbours(hidden)),
            }
            // The likeliest of its programs goes first, and the others are tried if that one fails.
            if let Some(Subject::Submission(source)) = &mut work.subject
                && args.may_try_entries()
            {
                source.candidate = Some(0);
            }
            programs.push(work);
        }
    }
    hidden.secret.extend(copies.iter().map(|folder| folder.path().to_owned()));
    Ok(all)
}

/// What one program runs on each problem.
///
/// A folder is divided among the problems as a student's work is. A file is for the problems that
/// claim it, so the others are left out; one selected problem takes any file.
fn divide(
    args: &Args,
    named: &ProgramArgs,
    set: &mut ProblemSet,
    copies: &mut Vec<TempFolder>,
) -> Result<Vec<ProblemWork>> {
    let is_students = args.outputs.gradescope.is_some();
    let is_copied = |path: &&PathBuf| {
        is_upload(path, is_students, set)
            || set.picks_files() && (path.is_dir() || set.problems.len() > 1)
    };
    let Some(given) = named.program.as_ref().filter(is_copied) else {
        let whole = |subject| ProblemWork { subject: Some(subject), ..ProblemWork::default() };
        return set.each().map(|problem| named.or_default(problem).map(whole)).collect();
    };
    let folder = TempFolder::new()?;
    let shares = shares(given, is_students, set, folder.path())?;
    copies.push(folder);
    let mut divided = Vec::new();
    for (member, Share { folder, mut doubts, strays, .. }) in
        std::mem::take(&mut set.problems).into_iter().zip(shares)
    {
        if folder.is_none() && !given.is_dir() && !is_students {
            set.others.push((member.label.name().into(), member.problem.submission.files));
            continue;
        }
        if folder.is_none() {
            doubts.extend_from_slice(&strays);
        }
        let subject = folder.map(|folder| args.named.submission(&member.problem, &folder));
        divided.push(ProblemWork { subject, copy_of: Some(given.clone()), doubts, strays });
        set.problems.push(member);
    }
    Ok(divided)
}

/// Each problem's share of what was `given`.
fn shares(given: &Path, is_students: bool, set: &ProblemSet, copies: &Path) -> Result<Vec<Share>> {
    let (mut work, mut unread, mut doubts) = (given.to_owned(), Vec::new(), Vec::new());
    if is_upload(given, is_students, set) {
        work = copies.join("upload");
        let reading = (&set.extensions()?[..], set.settings.encoding);
        (unread, doubts) = open_upload(given, &work, reading, set.picks_files())
            .map_err(|why| Error::new(why).in_file(given))?;
    }
    let is_one_source = given.is_file()
        && std::fs::read_dir(&work).is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|entry| entry.path().is_file()))
        });
    let mut all = if is_one_source && set.problems.len() == 1 {
        claims(set)?.whole(&work, &unread)
    } else {
        claims(set)?.divide(&work, &unread, &set.secrets, copies)?
    };
    all.iter_mut().for_each(|share| share.doubts.extend_from_slice(&doubts));
    if all.iter().all(|share| share.folder.is_none()) && !is_students {
        let advice = "name each file or folder after its problem, list them in `submission.files`, \
                      or give one file and its --problem";
        return Err(Error::new("no problem claims any of this").in_file(given).advise(advice));
    }
    Ok(all)
}

/// Whether it is to be opened as `grade` opens a student's upload.
fn is_upload(path: &Path, is_students: bool, set: &ProblemSet) -> bool {
    let holds_problem = || {
        let folder = path.canonicalize().unwrap_or_default();
        set.secrets.iter().any(|secret| secret.starts_with(&folder))
    };
    path.is_file() && is_wrapped(&path.to_string_lossy())
        || is_students && path.is_dir() && !holds_problem()
}
