//! A worker's handle on its launcher processes.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::child::UnixChild;
use super::connection::Connection;
use super::sandbox::NativeSandbox;
use super::terminal::TypedChild;
use super::wire::{LauncherReply, LauncherRequest};
use crate::error::Result;
use crate::process::launcher::{ChildProcess, Peer};
use crate::process::stop::Cancellation;
use crate::process::{
    Command, Isolation, Job, Launcher, Limits, Sandbox, Scratch, Warm, WorkingDir,
};

/// What a launcher process is for.
#[derive(Clone, Copy, PartialEq)]
enum LauncherRole {
    /// Commands that run in a scratch folder.
    Confined,
    /// Warm runs, so that their process can stay while a cold run is made.
    Warm,
    /// Commands under test.
    Unconfined,
}

struct UnixLauncher {
    sandbox: Arc<NativeSandbox>,
    cancellation: Cancellation,
    /// By role. Each starts on first use, and is replaced if it fails.
    connections: [Option<Arc<Connection>>; 3],
    /// The command that the warm process stands for, while there may be one.
    warm_for: Option<Command>,
}

impl Sandbox for NativeSandbox {
    fn isolation(&self) -> Result<Isolation> {
        self.choose(None, 1)
    }

    fn isolation_for(&self, command: &Command, workers: usize) -> Result<Isolation> {
        self.choose(Some(command), workers)
    }

    fn launcher(self: Arc<Self>, cancellation: &Cancellation) -> Box<dyn Launcher> {
        let (cancellation, connections) = (cancellation.clone(), Default::default());
        Box::new(UnixLauncher { sandbox: self, cancellation, connections, warm_for: None })
    }
}

impl Launcher for UnixLauncher {
    fn scratch(&mut self, command: &Command, limits: &Limits) -> Result<Scratch> {
        let connection = self.load(command, None)?;
        connection.send(&LauncherRequest::Prepare { files: limits.files }, &[])?;
        let (LauncherReply::Prepared(name), mut fds) = connection.receive()? else {
            return Err(connection.out_of_step());
        };
        let Some(handle) = fds.pop() else { return Ok(Scratch::at(name.into())) };
        let path = format!("/proc/self/fd/{}/.", handle.as_raw_fd()).into();
        Ok(Scratch { path, name: name.into(), _handle: Some(File::from(handle)) })
    }

    fn spawn(&mut self, job: Job<'_>, peer: Peer) -> Result<Box<dyn ChildProcess>> {
        let connection = self.load(job.command, job.warm)?;
        Ok(match job.typing {
            Some(typing) => Box::new(TypedChild::spawn(connection, job, typing)?),
            None => Box::new(UnixChild::spawn(connection, job, peer)?),
        })
    }

    fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    fn dismiss(&self) {
        self.connections.iter().flatten().for_each(|connection| connection.hang_up());
    }
}

impl UnixLauncher {
    /// The launcher process for this command, ready to run it.
    fn load(&mut self, command: &Command, warm: Option<&Warm>) -> Result<Arc<Connection>> {
        let is_other_program = self.warm_for.take_if(|served| served != command).is_some();
        if warm.is_some() {
            self.warm_for.get_or_insert_with(|| command.clone());
        } else if is_other_program
            && let Some(idle) = &self.connections[LauncherRole::Warm as usize]
        {
            // A launcher that cannot be reached has ended its warm process.
            let _ = idle.send(&LauncherRequest::Cool, &[]);
        }
        let (role, command) = match (warm, &command.working_dir) {
            (Some(warm), _) => (LauncherRole::Warm, &warm.command),
            (None, WorkingDir::Scratch { .. }) => (LauncherRole::Confined, command),
            (None, WorkingDir::Folder { .. }) => (LauncherRole::Unconfined, command),
        };
        let slot = &mut self.connections[role as usize];
        slot.take_if(|connection| connection.is_broken.load(Relaxed));
        let connection = match slot {
            Some(connection) => connection,
            None if role == LauncherRole::Unconfined => {
                slot.insert(self.sandbox.open(Isolation::None, None)?.ready()?)
            }
            None => slot.insert(self.sandbox.connect(command)?),
        };
        connection.load(command)?;
        Ok(Arc::clone(connection))
    }
}
