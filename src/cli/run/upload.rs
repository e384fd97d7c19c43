//! What `grader run` is given, as what there is to run on each problem.

use std::path::{Path, PathBuf};

use super::Args;
use super::problem::ProblemWork;
use crate::base::temp::TempFolder;
use crate::cli::subject::ProgramArgs;
use crate::error::{Error, Result};
use crate::grade::{Share, is_wrapped, open_upload};
use crate::problem::ProblemSet;

/// For each problem, what each program has for it. Also the folders of any copies.
pub fn hand_out_all(
    args: &Args,
    chosen: &mut ProblemSet,
) -> Result<(Vec<Vec<ProblemWork>>, Vec<TempFolder>)> {
    if !args.more.is_empty() && chosen.problems.len() > 1 && !args.paths().all(|path| path.is_dir())
    {
        return Err(Error::new(
            "files that run side by side are for one problem, and these are several",
        )
        .advise("choose it with --problem, or name a folder for each contestant"));
    }
    let (mut all, mut folders): (Vec<Vec<ProblemWork>>, _) = (Vec::new(), Vec::new());
    for named in args.programs() {
        let (mut handed, copies) = hand_out(args, &named, chosen)?;
        if args.may_try_entries() {
            handed.iter_mut().for_each(ProblemWork::allow_other_entries);
        }
        all.resize_with(handed.len(), Vec::new);
        all.iter_mut().zip(handed).for_each(|(programs, one)| programs.push(one));
        folders.extend(copies);
    }
    Ok((all, folders))
}

/// What one program runs on each problem, and the folder that holds any copies made for that.
///
/// A folder is divided among the problems as a student's work is. A file is for the problems that
/// claim it, so the others are left out; one selected problem takes any file.
fn hand_out(
    args: &Args,
    named: &ProgramArgs,
    chosen: &mut ProblemSet,
) -> Result<(Vec<ProblemWork>, Option<TempFolder>)> {
    let (picks, is_students) = (chosen.picks_files(), args.outputs.gradescope.is_some());
    let is_copied = |path: &&PathBuf| {
        is_upload(path, is_students, chosen)
            || picks && (path.is_dir() || chosen.problems.len() > 1)
    };
    let Some(given) = named.program.as_ref().filter(is_copied) else {
        let subjects = chosen.problems.iter().map(|one| named.or_default(&one.problem));
        let handed =
            subjects.map(|subject| subject.map(ProblemWork::Whole)).collect::<Result<_>>()?;
        return Ok((handed, None));
    };
    let copies = TempFolder::new()?;
    let (mut work, mut unread, mut doubts) = (given.clone(), Vec::new(), Vec::new());
    if is_upload(given, is_students, chosen) {
        work = copies.path().join("upload");
        let reading = (&chosen.extensions()?[..], chosen.settings.encoding);
        (unread, doubts) = open_upload(given, &work, reading, picks)
            .map_err(|why| Error::new(why).in_file(given))?;
    }
    let is_one_source = given.is_file()
        && std::fs::read_dir(&work).is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|entry| entry.path().is_file()))
        });
    let mut all = if is_one_source && chosen.problems.len() == 1 {
        crate::cli::problems::claims(chosen)?.whole(&work, &unread)
    } else {
        crate::cli::problems::claims(chosen)?.divide(
            &work,
            &unread,
            &chosen.secrets,
            copies.path(),
        )?
    };
    all.iter_mut().for_each(|share| share.doubts.extend_from_slice(&doubts));
    if all.iter().all(|share| share.folder.is_none()) && !is_students {
        let advice = "name each file or folder after its problem, list them in `submission.files`, \
                      or give one file and its --problem";
        return Err(Error::new("no problem claims any of this").in_file(given).advise(advice));
    }
    Ok((shares(args, chosen, given, all), Some(copies)))
}

/// Whether it is to be opened as `grade` opens a student's upload.
fn is_upload(path: &Path, is_students: bool, chosen: &ProblemSet) -> bool {
    let holds_problem = || {
        let folder = path.canonicalize().unwrap_or_default();
        chosen.secrets.iter().any(|secret| secret.starts_with(&folder))
    };
    path.is_file() && is_wrapped(&path.to_string_lossy())
        || is_students && path.is_dir() && !holds_problem()
}

fn shares(args: &Args, chosen: &mut ProblemSet, given: &Path, all: Vec<Share>) -> Vec<ProblemWork> {
    let mut handed = Vec::new();
    for (one, share) in std::mem::take(&mut chosen.problems).into_iter().zip(all) {
        if share.folder.is_none() && !given.is_dir() && args.outputs.gradescope.is_none() {
            chosen.others.push((one.label.name.unwrap_or_default(), one.problem.submission.files));
            continue;
        }
        let subject =
            share.folder.as_ref().map(|folder| args.named.submission(&one.problem, folder));
        handed.push(ProblemWork::Share { subject, of: given.into(), share });
        chosen.problems.push(one);
    }
    handed
}
