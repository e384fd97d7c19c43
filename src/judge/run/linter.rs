//! Judging a submission by what a linter says of it.

use super::execute::{self, Printed};
use super::feed::Feed;
use super::stage::Stage;
use super::{CaseRun, ending, explain};
use crate::error::Result;
use crate::judge::{Data, Worker, tool};
use crate::problem::scoring::{Mark, Points};
use crate::process::Ending;
use crate::results::{CaseResult, Evidence, Reason, Verdict};

/// How much of what it printed is kept.
const KEPT: usize = 4000;

/// Each line that it prints costs `share` of the case. With none, exit code 0 earns all.
pub(super) fn judge(
    worker: &mut Worker,
    run: CaseRun,
    share: Option<&Points>,
) -> Result<CaseResult> {
    let feed = Feed { input: Data::default(), is_cleaned: false };
    let stage = Stage::new(run, &feed, &mut worker.fresh)?;
    let limits = crate::process::Limits { files: stage.limits.files, ..tool::limits(run.judge) };
    let execution =
        run.judge.executor.beside_others(|| execute::batch(worker, &stage, limits, None))?;
    let (outcome, mut printed) = (&execution.outcome, Vec::new());
    if let Some(Printed::Kept(data)) = execution.output.transpose()? {
        printed = data.for_model()?.into_owned();
    }
    let lines =
        printed.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).count();
    let stderr = ending::stderr(outcome, run.runnable.program());
    let earned = match (outcome.ending, share) {
        (Ending::Exited(0), None) => Points::whole(1),
        (Ending::Exited(_), None) => Points::default(),
        (Ending::Exited(code), Some(share)) if code == 0 || lines > 0 => {
            Points::whole(1).less(&(share * &Points::whole(lines)))
        }
        _ => {
            let how = ending::reason(outcome, &limits).to_string();
            return Err(tool::failure("group's command", &how, stderr.as_ref()));
        }
    };
    if earned == Points::whole(1) {
        return Ok(CaseResult::new(Verdict::Accepted).using(outcome.usage));
    }
    let verdict = if earned.is_zero() { Verdict::WrongAnswer } else { Verdict::Partial };
    let reason = if lines > 0 { Reason::Linted(lines) } else { ending::reason(outcome, &limits) };
    let mut result = CaseResult::new(verdict).using(outcome.usage).because(reason);
    if let Some(end) = printed.get(..KEPT).map(|kept| memchr::memrchr(b'\n', kept)) {
        // Part of a provided line would not be known for one.
        printed.truncate(end.unwrap_or(KEPT));
    }
    result.detail_mut().add(Evidence::Message(printed.as_slice().into()));
    result.detail_mut().extend(stderr.map(Evidence::Stderr));
    result.award = Some(Box::new(Mark::Fraction(earned)));
    explain::conceal_messages(run, &mut result);
    Ok(result)
}
