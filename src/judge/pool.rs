//! The workers, and handing work to them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use crate::compare::Comparer;
use crate::error::{Context, Result};
use crate::process::{Launcher, Sandbox, stop};

/// How often finished work is handed on. Waking for each result would cost more than a tiny case.
const HANDOVER: Duration = Duration::from_millis(20);

/// What one thread needs to judge, kept from case to case.
pub struct Worker {
    pub(super) launchers: Launchers,
    pub(super) comparer: Comparer,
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
    sandbox: Arc<Sandbox>,
    main: Launcher,
    tools: BTreeMap<usize, Launcher>,
}

impl Launchers {
    pub fn get(&mut self, slot: Slot) -> &mut Launcher {
        match slot {
            Slot::Main => &mut self.main,
            Slot::Tool(tool) => self.main_and(tool).1,
        }
    }

    pub fn main_and(&mut self, tool: usize) -> (&mut Launcher, &mut Launcher) {
        (&mut self.main, self.tools.entry(tool).or_insert_with(|| Launcher::new(&self.sandbox)))
    }
}

pub struct Pool {
    sandbox: Arc<Sandbox>,
    workers: Vec<Mutex<Option<Worker>>>,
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

/// Results on their way from the workers to the thread that takes them.
struct Tray<T> {
    results: Vec<(usize, T)>,
    closed: bool,
}

impl Pool {
    pub(super) fn new(sandbox: &Arc<Sandbox>, jobs: usize) -> Self {
        Self {
            sandbox: Arc::clone(sandbox),
            workers: (0..jobs).map(|_| Mutex::default()).collect(),
        }
    }

    pub fn jobs(&self) -> usize {
        self.workers.len()
    }

    /// Works on the calling thread, with nothing beside it. Not for use inside [`Self::stream`].
    pub fn alone<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
        self.with_worker(0, false, work)
    }

    /// Works on items `0..count` in parallel, starting them in order, until a stop signal comes.
    ///
    /// Several times a second, `take` gets the next results in order (perhaps none), and the number
    /// of items finished in all. It runs on the calling thread.
    pub fn stream<T: Send>(
        &self,
        count: usize,
        work: impl Fn(&mut Worker, usize, &Cutoff) -> T + Sync,
        mut take: impl FnMut(Vec<T>, usize),
    ) -> Result<()> {
        let threads = self.jobs().min(count).max(1);
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().cannot("start threads")?;
        let cutoff = Cutoff(AtomicUsize::new(usize::MAX));
        let (tray, closing) =
            (Mutex::new(Tray { results: Vec::new(), closed: false }), Condvar::new());

        pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                let _close = Defer(|| {
                    lock(&tray).closed = true;
                    closing.notify_one();
                });
                let items = (0..count)
                    .take_while(|&item| cutoff.allows(item) && stop::requested().is_none());
                items.par_bridge().for_each(|item| {
                    let thread = rayon::current_thread_index().unwrap_or(0);
                    let result =
                        self.with_worker(thread, threads > 1, |worker| work(worker, item, &cutoff));
                    lock(&tray).results.push((item, result));
                });
            });

            let (mut early, mut next, mut finished) = (BTreeMap::new(), 0, 0);
            loop {
                let waited = closing.wait_timeout_while(lock(&tray), HANDOVER, |tray| !tray.closed);
                let (mut tray, _) = waited.unwrap_or_else(PoisonError::into_inner);
                let (results, closed) = (std::mem::take(&mut tray.results), tray.closed);
                drop(tray);
                finished += results.len();
                let mut ready = Vec::with_capacity(results.len());
                for (item, result) in results {
                    early.insert(item, result);
                    while let Some(result) = early.remove(&next).filter(|_| cutoff.allows(next)) {
                        ready.push(result);
                        next += 1;
                    }
                }
                take(ready, finished);
                if closed {
                    break;
                }
            }
        });
        Ok(())
    }

    /// The results of all items, in order; fewer if a stop signal comes.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut Worker, &I) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Vec::with_capacity(items.len());
        self.stream(
            items.len(),
            |worker, item, _| work(worker, &items[item]),
            |ready, _| all.extend(ready),
        )?;
        Ok(all)
    }

    fn with_worker<T>(
        &self,
        index: usize,
        crowded: bool,
        work: impl FnOnce(&mut Worker) -> T,
    ) -> T {
        let mut slot = lock(&self.workers[index]);
        let worker = slot.get_or_insert_with(|| Worker {
            launchers: Launchers {
                sandbox: Arc::clone(&self.sandbox),
                main: Launcher::new(&self.sandbox),
                tools: BTreeMap::new(),
            },
            comparer: Comparer::new(),
            crowded,
        });
        worker.crowded = crowded;
        work(worker)
    }
}

impl Drop for Pool {
    /// Dismisses every launcher before waiting for any, so that they leave side by side.
    fn drop(&mut self) {
        for slot in &self.workers {
            for Worker { launchers, .. } in lock(slot).iter() {
                launchers.tools.values().chain([&launchers.main]).for_each(Launcher::dismiss);
            }
        }
    }
}

/// Runs when dropped, so also after a panic.
struct Defer<F: FnMut()>(F);

impl<F: FnMut()> Drop for Defer<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// Another worker's panic ends the program anyway, so it need not be reported twice.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
