//! Checking each problem of a set.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use super::{CheckOptions, Checked, Progress, examine, prepare};
use crate::error::{Context, Error, Result};
use crate::judge::Executor;
use crate::problem::{Member, Problem};
use crate::process::Isolation;
use crate::results::{ProblemFacts, ProblemResults, Workflow};

/// What a set's check tells its caller, on the calling thread.
pub enum SetEvent<'a> {
    /// Problems come in the set's order.
    Checked(&'a Checked),
    Progress {
        done: usize,
        activity: &'a str,
    },
}

/// Checks several problems at a time on the executor's one pool, so that no core waits while a
/// problem builds its checker. Only those problems' programs are open.
pub fn check_set(
    executor: &Arc<Executor>,
    members: &[Member<Result<Problem>>],
    options: CheckOptions,
    on_event: &mut dyn FnMut(SetEvent),
) -> Result<Vec<ProblemResults>> {
    enum Message {
        Activity(String),
        Checked(usize, Box<Checked>),
    }
    let (sender, receiver) = mpsc::channel();
    let next = AtomicUsize::new(0);
    let drive = |sender: mpsc::Sender<Message>| {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(member) = members.get(index) else { return };
            let checked = check_member(executor, member, options, &mut |done, all, what| {
                let activity = format!("{}: {done} of {all} {what}", member.label.name());
                let _ = sender.send(Message::Activity(activity));
            });
            let _ = sender.send(Message::Checked(index, Box::new(checked)));
        }
    };
    let drivers = executor.pool.jobs().min(members.len());
    if drivers > 1 {
        executor.pool.share();
    }
    std::thread::scope(|scope| {
        for sender in vec![sender; drivers] {
            let thread = std::thread::Builder::new().spawn_scoped(scope, || drive(sender));
            thread.cannot("start threads")?;
        }
        let (mut early, mut all) = (BTreeMap::new(), Vec::new());
        for message in receiver {
            match message {
                Message::Activity(activity) => {
                    let done = all.len() + early.len();
                    on_event(SetEvent::Progress { done, activity: &activity });
                }
                Message::Checked(index, checked) => _ = early.insert(index, checked),
            }
            while let Some(checked) = early.remove(&all.len()) {
                on_event(SetEvent::Checked(&checked));
                all.push(checked.results);
            }
        }
        Ok(all)
    })
}

fn check_member(
    executor: &Arc<Executor>,
    member: &Member<Result<Problem>>,
    options: CheckOptions,
    progress: Progress,
) -> Checked {
    let prepared = match member.problem.clone() {
        Ok(_) if executor.is_cancelled() => Err(Error::new("the check was stopped first")),
        loaded => loaded
            .and_then(|problem| prepare(executor, &member.settings, problem, options, progress)),
    };
    let mut checked = match prepared {
        Ok((judge, results)) => examine(judge, results, options, progress),
        Err(mut error) => {
            error.path.get_or_insert_with(|| member.path.clone());
            let facts = ProblemFacts { cases: member.path.as_path().into(), ..Default::default() };
            let mut results = ProblemResults::new(Workflow::Check, Isolation::None, facts);
            results.complete = !executor.is_cancelled();
            results.findings.push(super::unfinished(error.clone()));
            Checked { results, trouble: Some(error), fixed: None }
        }
    };
    checked.results.name = member.label.name.clone();
    checked
}
