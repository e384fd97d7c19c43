//! What all problems of one command share: the workers, the builders and the sandbox.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::pool::{Pool, Slot, Worker, lock};
use crate::error::{Error, Result};
use crate::problem::Settings;
use crate::process::stop::Cancellation;
use crate::process::{NativeSandbox, Sandbox};
use crate::program::{self, Builder};

/// The most programs that may run at once.
const MAX_JOBS: usize = 4096;

/// The paths that are kept from every program, whichever problem it is for.
#[derive(Debug, Default, Clone)]
pub struct Hidden {
    /// No program may see these.
    pub secret: Vec<PathBuf>,
    /// Programs may see these folders only if `[sandbox] read` names them.
    pub private: Vec<PathBuf>,
}

pub struct Executor {
    pub settings: Settings,
    pub pool: Pool,
    pub sandbox: Arc<dyn Sandbox>,
    cancellation: Cancellation,
    secret: Vec<PathBuf>,
    /// One for each way of building that the problems' configs describe; usually just one.
    builders: Mutex<Vec<(Settings, Arc<Builder>)>>,
    /// Held for reading by every run and build, and for writing by a run that must be alone.
    machine: RwLock<()>,
    tools_built: AtomicUsize,
}

impl Executor {
    /// Starts nothing yet. `hidden` must hold the secrets of every problem that will be judged.
    pub fn new(settings: &Settings, hidden: Hidden) -> Result<Arc<Self>> {
        let Hidden { mut secret, private } = hidden;
        secret.extend(program::cache_places());
        let sandbox = if settings.no_sandbox {
            NativeSandbox::off()
        } else {
            NativeSandbox::new(secret.clone(), private)
        };
        Self::on(sandbox, Cancellation::by_signal(), settings, secret)
    }

    pub(super) fn on(
        sandbox: Arc<dyn Sandbox>,
        cancellation: Cancellation,
        settings: &Settings,
        secret: Vec<PathBuf>,
    ) -> Result<Arc<Self>> {
        let jobs = settings.jobs.or_else(|| std::thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZeroUsize::get);
        if jobs > MAX_JOBS {
            return Err(Error::new(format_args!("cannot run {jobs} programs at once"))
                .advise(format_args!("give -j, or `jobs`, a number up to {MAX_JOBS}")));
        }
        Ok(Arc::new(Self {
            settings: settings.clone(),
            pool: Pool::new(&sandbox, &cancellation, jobs),
            cancellation,
            sandbox,
            secret,
            builders: Mutex::default(),
            machine: RwLock::new(()),
            tools_built: AtomicUsize::new(0),
        }))
    }

    /// Whether the work is to stop. Runs in progress then end as cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_set()
    }

    /// The builder for a problem with these settings.
    pub fn builder_for(&self, settings: &Settings) -> Arc<Builder> {
        let mut builders = lock(&self.builders);
        if let Some((_, builder)) = builders.iter().find(|(known, _)| known == settings) {
            return Arc::clone(builder);
        }
        let options = program::BuildOptions {
            sanitize: settings.sanitize,
            read: settings.sandbox_read.clone(),
            unconfined: settings.no_sandbox,
            secret: self.secret.clone(),
            encoding: settings.encoding,
        };
        let builder = Arc::new(Builder::new(&settings.languages, options));
        builders.push((settings.clone(), Arc::clone(&builder)));
        builder
    }

    /// Fills the build cache with these programs, side by side. Whatever fails is reported where the
    /// program is needed.
    pub fn build_ahead(
        &self,
        settings: &Settings,
        mut sources: Vec<&program::Source>,
    ) -> Result<()> {
        let builder = self.builder_for(settings);
        sources.retain(|source| builder.can_build(source));
        let build = |worker: &mut Worker, item: usize, _: &_| {
            _ = self
                .beside_others(|| builder.build(worker.launchers.get(Slot::Main), sources[item]));
        };
        if sources.len() > 1 { self.pool.stream(sources.len(), build, |_, _| {}) } else { Ok(()) }
    }

    /// Runs programs that others may run beside.
    pub(super) fn beside_others<T>(&self, run: impl FnOnce() -> T) -> T {
        let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        run()
    }

    /// Runs a program once all others have ended, and starts none meanwhile.
    pub(super) fn with_machine_idle<T>(&self, run: impl FnOnce() -> T) -> T {
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        run()
    }

    /// A number for a new tool's launchers.
    pub(super) fn next_tool_slot(&self) -> usize {
        self.tools_built.fetch_add(1, Ordering::Relaxed)
    }
}
