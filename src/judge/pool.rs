//! The workers, and handing work to them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::Duration;

use rayon::prelude::*;

use super::run::{Differ, FreshFolder};
use crate::error::{Context, Result};
use crate::process::stop::Cancellation;
use crate::process::{Launcher, Sandbox};

/// How often finished work is handed on. Waking for each result would cost more than a tiny case.
const HANDOVER: Duration = Duration::from_millis(20);

/// A worker ends the launchers of other tools, so that many problems need no more than one does.
const MAX_TOOL_LAUNCHERS: usize = 8;

/// What one thread needs to judge, kept from case to case.
pub struct Worker {
    pub(super) launchers: Launchers,
    pub(super) differ: Differ,
    /// Made when a command under test first needs it.
    pub(super) fresh: Option<Arc<FreshFolder>>,
    /// Other workers may be running at the same time.
    pub(super) crowded: bool,
}

/// Which of a worker's launchers runs a program. Each tool has its own, so that no sandbox is
/// rebuilt between cases.
#[derive(Debug, Clone, Copy)]
pub(super) enum Slot {
    /// For the programs being judged, and for compilers.
    Main,
    Tool(usize),
}

pub(super) struct Launchers {
    sandbox: Arc<dyn Sandbox>,
    cancellation: Cancellation,
    main: Box<dyn Launcher>,
    /// By the tool's slot, the least recently used first.
    tools: Vec<(usize, Box<dyn Launcher>)>,
}

impl Launchers {
    pub fn get(&mut self, slot: Slot) -> &mut dyn Launcher {
        match slot {
            Slot::Main => &mut *self.main,
            Slot::Tool(tool) => self.main_and(tool).1,
        }
    }

    pub fn main_and(&mut self, tool: usize) -> (&mut dyn Launcher, &mut dyn Launcher) {
        let known = self.tools.iter().position(|(slot, _)| *slot == tool);
        let used = match known {
            Some(index) => self.tools.remove(index),
            None => (tool, Arc::clone(&self.sandbox).launcher(&self.cancellation)),
        };
        if self.tools.len() >= MAX_TOOL_LAUNCHERS {
            self.tools.remove(0);
        }
        (&mut *self.main, &mut *self.tools.push_mut(used).1)
    }
}

/// No more than `jobs` workers are ever busy, however many threads hand them work.
pub struct Pool {
    sandbox: Arc<dyn Sandbox>,
    cancellation: Cancellation,
    jobs: usize,
    workers: Mutex<Workers>,
    returned: Condvar,
    /// Several threads are handing out work, so none has the machine to itself.
    shared: AtomicBool,
}

#[derive(Default)]
struct Workers {
    /// Each with the thread that last had it, whose program its sandbox is likely set up for.
    idle: Vec<(ThreadId, Box<Worker>)>,
    busy: usize,
}

/// Lets work call off the items after it.
pub struct Cutoff(AtomicUsize);

impl Cutoff {
    /// No item after this one starts, and the results of those that have started are dropped.
    pub fn after(&self, item: usize) {
        self.0.fetch_min(item, Ordering::Relaxed);
    }

    fn allows(&self, item: usize) -> bool {
        item <= self.0.load(Ordering::Relaxed)
    }
}

impl Pool {
    pub(super) fn new(
        sandbox: &Arc<dyn Sandbox>,
        cancellation: &Cancellation,
        jobs: usize,
    ) -> Self {
        let (workers, returned, shared) = Default::default();
        let (sandbox, cancellation) = (Arc::clone(sandbox), cancellation.clone());
        Self { sandbox, cancellation, jobs, workers, returned, shared }
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// Says that several threads will use the pool at once from now on.
    pub fn share(&self) {
        self.shared.store(true, Ordering::Relaxed);
    }

    /// Works on the calling thread, with nothing beside it. Not for use inside [`Self::stream`].
    pub fn alone<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
        self.with_worker(false, work)
    }

    /// Works on items `0..count` in parallel, starting them in order, until it is cancelled.
    ///
    /// Several times a second, `take` gets the next results in order (perhaps none), and the number
    /// of items finished in all. It runs on the calling thread.
    pub fn stream<T: Send>(
        &self,
        count: usize,
        work: impl Fn(&mut Worker, usize, &Cutoff) -> T + Sync,
        mut take: impl FnMut(Vec<T>, usize),
    ) -> Result<()> {
        if count == 0 {
            take(Vec::new(), 0);
            return Ok(());
        }
        let cutoff = Cutoff(AtomicUsize::new(usize::MAX));
        let (sender, results) = mpsc::channel();
        let work = |worker: &mut Worker, item| _ = sender.send((item, work(worker, item, &cutoff)));
        let (mut early, mut next) = (BTreeMap::new(), 0);
        self.work_on(count, &cutoff, &work, &mut || {
            early.extend(results.try_iter());
            let mut ready = Vec::new();
            while cutoff.allows(next)
                && let Some(result) = early.remove(&next)
            {
                ready.push(result);
                next += 1;
            }
            take(ready, next + early.len());
        })
    }

    /// Calls `hand_over` now and then, and at the end. It is not generic, so rayon is compiled once.
    fn work_on(
        &self,
        count: usize,
        cutoff: &Cutoff,
        work: &(dyn Fn(&mut Worker, usize) + Sync),
        hand_over: &mut dyn FnMut(),
    ) -> Result<()> {
        let threads = self.jobs().min(count);
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().cannot("start threads")?;
        // Nothing is sent on this. It closes when the work ends, also by a panic.
        let (working, closed) = mpsc::channel::<()>();
        pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                let _working = working;
                let is_wanted = |&item: &usize| cutoff.allows(item) && !self.cancellation.is_set();
                let items = (0..count).take_while(is_wanted).par_bridge();
                items.for_each(|item| self.with_worker(threads > 1, |worker| work(worker, item)));
            });
            let mut is_over = false;
            while !is_over {
                is_over = closed.recv_timeout(HANDOVER) == Err(RecvTimeoutError::Disconnected);
                hand_over();
            }
        });
        Ok(())
    }

    fn with_worker<T>(&self, crowded: bool, work: impl FnOnce(&mut Worker) -> T) -> T {
        let thread = std::thread::current().id();
        let waited = self.returned.wait_while(lock(&self.workers), |all| all.busy == self.jobs);
        let mut workers = waited.unwrap_or_else(PoisonError::into_inner);
        workers.busy += 1;
        let own = workers.idle.iter().rposition(|(last, _)| *last == thread);
        let chosen = own.or(workers.idle.len().checked_sub(1));
        let idle = chosen.map(|index| workers.idle.swap_remove(index).1);
        drop(workers);

        let mut worker = idle.unwrap_or_else(|| {
            let (sandbox, cancellation) = (Arc::clone(&self.sandbox), self.cancellation.clone());
            let main = Arc::clone(&sandbox).launcher(&cancellation);
            let launchers = Launchers { sandbox, cancellation, main, tools: Vec::new() };
            Box::new(Worker { launchers, differ: Differ::default(), fresh: None, crowded })
        });
        let is_shared = self.shared.load(Ordering::Relaxed);
        worker.crowded = crowded || is_shared && self.jobs > 1;
        let result = work(&mut worker);

        let mut workers = lock(&self.workers);
        workers.busy -= 1;
        workers.idle.push((thread, worker));
        if is_shared {
            self.returned.notify_one();
        }
        result
    }
}

impl Drop for Pool {
    /// Dismisses every launcher before waiting for any, so that they leave side by side.
    fn drop(&mut self) {
        for (_, worker) in &lock(&self.workers).idle {
            let Launchers { main, tools, .. } = &worker.launchers;
            main.dismiss();
            tools.iter().for_each(|(_, launcher)| launcher.dismiss());
        }
    }
}

/// Another worker's panic ends the program anyway, so it need not be reported twice.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
