//! The supervisor: a thread of the launcher that answers the calls which the filter suspends.
//!
//! It starts before the filter is installed, and so is free of it. A caller's other threads can
//! change its memory at any time. So the supervisor never checks a path and then lets the call
//! go on, unless Landlock checks it again: it acts itself, on its own copy of the path.

mod call;
mod files;
mod paths;
mod processes;
mod sockets;

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::process::Pid;

use self::call::{Answer, Answered, Call};
pub use self::paths::FileSystem;
use super::bpf::Filter;
use super::descriptors::Buffers;
use super::file_calls;
use super::memory::{SharedMappings, hides_mappings, private_memory, shared_extents};
use super::seccomp::{self, DOUBTED, SIGNALS, Walls};
use super::tree::has_had_children;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::process::unix::jail::{Sample, killed_from_outside};
use crate::process::unix::sys;
use crate::process::{Ending, Limit, Limits, Outcome};

/// How soon a call that would have blocked is tried again.
const RETRY_INTERVAL: Duration = Duration::from_millis(1);
const UNSEEN_CALL: &str = "a call, or may have: without a seccomp listener it cannot tell";
const UNREADABLE_CALLER: &str = "to serve a process whose memory it may not read";
const STACK_SIZE: usize = 256 << 10;

/// The launcher's handle on the thread.
#[derive(Default, Clone)]
pub struct Supervisor(Arc<Mutex<SupervisorState>>);

#[derive(Default)]
struct SupervisorState {
    /// Under Landlock, the files as the program is to see them.
    files: Option<FileSystem>,
    /// The filter has no listener, and ends a process whose call it would have asked about.
    has_no_listener: bool,
    /// Nothing else keeps signals inside the run.
    checks_signals: bool,
    run: RunState,
}

/// What is known of the current run.
#[derive(Default)]
struct RunState {
    doubt: Option<Doubt>,
    /// A signal took a call back before it was answered, so that it may have failed with EINTR.
    interrupted: bool,
    /// It has made a call since the last sample.
    has_asked: bool,
    /// It has opened a file of its own for writing.
    wrote: bool,
    /// It asked that its children leave no trace, and was only told that they would not.
    ignores_children: bool,
    /// It may have sent KILL to its own first process.
    killed_itself: bool,
    largest_request: Bytes,
    was_refused_memory: bool,
    mappings: SharedMappings,
    buffers: Buffers,
    sockets: sockets::BoundSockets,
}

impl RunState {
    /// Notes the refusal of something that honest programs do.
    fn refuse(&mut self, what: impl Into<String>, errno: Errno) -> Answered {
        self.doubt.get_or_insert_with(|| Doubt::RefusedCall(what.into()));
        Err(errno)
    }
}

impl Supervisor {
    /// Starts the thread, and filters the calling one and all that it starts.
    pub fn start(walls: Walls) -> Result<Self> {
        let (sender, receiver) = mpsc::channel::<OwnedFd>();
        let handle = Self::default();
        handle.state().checks_signals = matches!(walls, Walls::Landlock { scopes_signals: false });
        let supervisor = handle.clone();
        let serve = move || {
            sys::mask_signals(libc::SIG_BLOCK, &[libc::SIGCHLD, libc::SIGXFSZ]);
            if let Ok(listener) = receiver.recv() {
                supervisor.serve(listener.as_fd());
            }
        };
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(serve).cannot("start a thread")?;
        let installed = match seccomp::filter(walls, true).and_then(Filter::install_with_listener) {
            Ok(listener) => sender.send(listener).map_err(|_| Errno::PIPE),
            // A process can have one listener, and WSL and some containers have taken it. gVisor
            // has none to give.
            Err(Errno::BUSY | Errno::INVAL) if matches!(walls, Walls::Namespaces) => {
                handle.state().has_no_listener = true;
                seccomp::filter(walls, false).and_then(Filter::install)
            }
            Err(Errno::BUSY) => {
                return Err(Error::new("another seccomp supervisor is watching the grader"));
            }
            Err(Errno::INVAL) => return Err(Error::new("this kernel has no seccomp listeners")),
            Err(errno) => Err(errno),
        };
        installed.cannot("install a seccomp filter").map(|()| handle)
    }

    pub fn show(&self, files: FileSystem) {
        self.state().files = Some(files);
    }

    pub fn complete(&self, sample: &mut Sample) {
        // Waiting for the supervisor, which may be waiting for a CPU, is not idleness.
        sample.runnable |= std::mem::take(&mut self.state().run.has_asked);
        let mut buffers = std::mem::take(&mut self.state().run.buffers);
        sample.memory = self.memory(sample) + buffers.measure(&sample.processes);
        self.state().run.buffers = buffers;
    }

    /// The memory of the sample or, if it is more, what shared mappings may be hiding. No page
    /// comes into being without a fault, so a mapping that is only reserved counts for little.
    fn memory(&self, sample: &Sample) -> Bytes {
        let touched = sample.faults * rustix::param::page_size() as u64;
        if self.state().run.mappings.is_empty() || touched <= sample.memory.0 {
            return sample.memory;
        }
        let shared = if sample.processes.iter().any(|&pid| hides_mappings(pid)) {
            self.state().run.mappings.ever_requested
        } else {
            let extents = shared_extents(sample.processes.iter().map(|pid| pid.as_raw_pid()));
            self.state().run.mappings.total(&extents)
        };
        let held = shared.saturating_add(private_memory(&sample.processes));
        sample.memory.max(Bytes(held.min(touched)))
    }

    /// Only a parent learns that the filter has ended its child, so any child may have been.
    pub fn before_reaping(&self, first: Pid) {
        let has_no_listener = self.state().has_no_listener;
        if has_no_listener && has_had_children(first) {
            let _ = self.state().run.refuse(UNSEEN_CALL, Errno::PERM);
        }
    }

    /// Whether the run has opened a file of its own for writing.
    pub fn has_seen_writing(&self) -> bool {
        self.state().run.wrote
    }

    /// Adds what is known of the run, whose processes have all ended, and forgets it.
    pub fn review(&self, limits: &Limits, outcome: &mut Outcome) {
        let mut run = std::mem::take(&mut self.state().run);
        if self.state().has_no_listener && outcome.ending == Ending::Signalled(libc::SIGSYS) {
            let _ = run.refuse(UNSEEN_CALL, Errno::PERM);
        }
        // That its children's time was counted is the point, and no cause for doubt.
        if run.ignores_children && outcome.ending != Ending::Exceeded(Limit::Cpu) {
            let _ = run.refuse("to ignore SIGCHLD", Errno::PERM);
        }
        outcome.doubt =
            run.doubt.or(killed_from_outside(outcome.ending).filter(|_| !run.killed_itself));
        let is_past_limit = run.largest_request > limits.memory;
        if run.was_refused_memory && !is_past_limit {
            let shortage = format!("memory to reserve {} at once", run.largest_request);
            outcome.doubt.get_or_insert(Doubt::Shortage(shortage));
        }
        outcome.asked_for_too_much = is_past_limit || run.was_refused_memory;
        outcome.inconclusive = run.interrupted;
    }

    /// Whoever holds this must make no call that the filter suspends.
    fn state(&self) -> MutexGuard<'_, SupervisorState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, listener: BorrowedFd) {
        call::prefer_quick_turns(listener);
        let launcher = rustix::process::getpid().as_raw_pid();
        let (mut blocked, mut last_id) = (Vec::new(), None);
        loop {
            if !blocked.is_empty() {
                blocked = blocked.into_iter().filter_map(|call| self.handle(call)).collect();
                if !sys::is_ready(listener, PollFlags::IN, RETRY_INTERVAL) {
                    continue;
                }
            }
            let call = match Call::receive(listener) {
                Ok(call) => call,
                Err(Errno::INTR) => continue,
                Err(Errno::NOENT) => {
                    // Counted now, since the run may make no further call.
                    self.state().run.interrupted = true;
                    last_id = None;
                    continue;
                }
                Err(_) => return,
            };
            if last_id.replace(call.id).is_some_and(|last| call.id != last.wrapping_add(1)) {
                self.state().run.interrupted = true;
            }
            if call.thread == launcher {
                call.answer(Ok(Answer::Continue));
            } else {
                blocked.extend(self.handle(call));
            }
        }
    }

    fn handle<'a>(&self, call: Call<'a>) -> Option<Call<'a>> {
        let mut state = self.state();
        state.run.has_asked = true;
        let answer = decide(&call, &mut state);
        drop(state);
        call.answer(answer)
    }
}

fn decide(call: &Call, state: &mut SupervisorState) -> Answered {
    let SupervisorState { files, run, checks_signals, .. } = state;
    let files = files.as_ref();
    if let Some(files) = files
        && let Some(request) = file_calls::decode(call.number, call.args)
    {
        return files::answer(call, request, files, run);
    }
    // The call may be one of a run that has been killed since.
    call.check_waiting()?;
    if let Some(&(_, signal)) = SIGNALS.iter().find(|(number, _)| *number == call.number) {
        let is_kill = call.int(signal as usize) == libc::SIGKILL;
        run.killed_itself |= is_kill && processes::may_target_first(call);
        return if *checks_signals { processes::reach(call) } else { Ok(Answer::Continue) };
    }
    match call.number {
        libc::SYS_bind => sockets::bind(call, files.ok_or(Errno::PERM)?, run),
        libc::SYS_connect => sockets::connect(call, files, run),
        libc::SYS_mmap => processes::map(call, run),
        libc::SYS_mremap => processes::request_memory(call.args[2], run),
        libc::SYS_rt_sigaction => processes::handle_children(call, run),
        libc::SYS_prlimit64 | libc::SYS_sched_setaffinity => processes::reach(call),
        number => match DOUBTED.iter().find(|(doubted, ..)| *doubted == number) {
            Some(&(_, errno, name)) => run.refuse(name, errno),
            None => Err(Errno::PERM),
        },
    }
}
