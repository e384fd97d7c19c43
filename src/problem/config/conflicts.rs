//! Pairs of settings of which one would silently cancel the other.

use super::keys::Config;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::problem::case_settings::{CaseSettings, Io};
use crate::problem::model::Problem;
use crate::problem::roles::Protocol;

const IGNORE: &str = "`stdout = \"ignore\"`";
const MERGE: &str = "`stderr = \"merge\"`";
const PROMPTS: &str = "`prompts = \"ignore\"`";
const INTERACTOR: &str = "an interactor";

pub(super) fn refuse(problem: &mut Problem, keys: &Config, flags: &Config) -> Result<()> {
    let has_protocol = flags.checker.protocol.is_some() && flags.interactor.protocol.is_some();
    if has_protocol && keys.checker.program.is_none() && keys.interactor.program.is_none() {
        return Err(Error::new("--protocol has no program to apply to")
            .advise("name one with --checker, --interactor or --validator, or leave it out"));
    }
    let mut all: Vec<&CaseSettings> = problem.cases.iter().map(|case| &*case.settings).collect();
    if all.is_empty() {
        all.push(&problem.usual_settings);
    }
    let ignored = all.iter().filter(|settings| settings.ignores_output).count();
    let merges = all.iter().any(|settings| settings.merges_stderr);
    let prompts = all.iter().any(|settings| settings.ignores_prompts);

    let task = &problem.roles.task;
    let has_checker = !problem.roles.checkers.is_empty();
    let is_interactive = task.interactor().is_some();
    let decides_alone = task.interactor().is_some_and(|role| role.protocol == Protocol::Kattis);
    // A package may have a checker to no purpose, and its user cannot change that.
    let names_checker = keys.checker.program.is_some();

    // Whether both are there, the one that has no effect, and the one that cancels it.
    let pairs = [
        (is_interactive && ignored > 0, IGNORE, INTERACTOR),
        (is_interactive && merges, MERGE, INTERACTOR),
        (is_interactive && prompts, PROMPTS, INTERACTOR),
        (decides_alone && names_checker, "the checker", "an interactor in the kattis protocol"),
        (task.max_passes().is_some() && ignored > 0, IGNORE, "`passes`"),
        (has_checker && ignored == all.len(), "the checker", IGNORE),
        (problem.io.output.is_some() && merges, MERGE, "`output` under [io]"),
    ];
    if let Some((_, void, other)) = pairs.into_iter().find(|(are_both, ..)| *are_both) {
        let error = Error::new(format!("{void} would have no effect beside {other}"));
        return Err(Error {
            path: problem.config.clone(),
            ..error.advise("remove one of the two")
        });
    }
    if has_checker && ignored > 0 {
        let cases = count(ignored, "case");
        problem.notes.push(format!("the checker does not judge {cases} with {IGNORE}"));
    }
    if is_interactive && problem.io != Io::default() {
        problem.notes.push("the program talks with an interactor, so [io] is unused".into());
    }
    Ok(())
}
