//! What the cases leave untested, where a model knows the inputs.

use super::auditor::Auditor;
use super::code::Code;
use crate::error::Result;
use crate::judge::Data;
use crate::problem::Problem;

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let problem = &auditor.judge.problem;
    let Some(model) = &problem.roles.inputs.model else { return Ok(()) };
    if problem.selected.len() < problem.cases.len() {
        auditor.unchecked("the strength of the suite: --only leaves cases out");
        return Ok(());
    }
    let coverage = model.coverage();
    let add = |index: usize| {
        let input = Data::File(problem.cases[index].input.clone());
        Ok(coverage.add(&input.for_model()?))
    };
    let cases = auditor.sound.clone();
    let is_last = |full: &Result<bool>| *full != Ok(false);
    let added = auditor.until("cases weighed", &cases, |_, &index| add(index), is_last)?;
    added.into_iter().try_for_each(|full| full.map(drop))?;
    if auditor.is_cancelled() {
        return Ok(());
    }

    let gaps = coverage.gaps();
    for (code, gaps) in [
        (Code::MissingSituation, gaps.situations),
        (Code::MissingBound, gaps.bounds),
        (Code::UncaughtMistake, gaps.mistakes),
    ] {
        for gap in gaps {
            if let Some(finding) = auditor.report(code, &problem.given, gap) {
                finding.help = Some(format!("`{}` writes the missing cases", command(problem)));
            }
        }
    }
    auditor.checked(format_args!("the strength of the suite: {coverage}"));
    Ok(())
}

fn command(problem: &Problem) -> String {
    let out =
        if problem.unpacked.is_some() { "missing".into() } else { problem.given.join("missing") };
    let [cases, out] = [&problem.given, &out].map(|path| path.to_string_lossy());
    let declared: &[&str] = if problem.config.is_some() { &[] } else { &["--problem", "snake"] };
    let places = ["--cases", &cases, "--out", &out];
    shell_words::join(["grader", "gen", "--missing"].iter().chain(declared).chain(&places))
}
