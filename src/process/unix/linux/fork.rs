//! Becoming a launcher: forking from the zygote, into new namespaces if so asked, and confining
//! the child.

use std::fs::File;
use std::io::{self, Read, Write};

use rustix::fs::Mode;
use rustix::io::Errno;
use rustix::process::{
    DumpableBehavior, Pid, Resource, getpid, set_child_subreaper, set_dumpable_behavior, setsid,
};

use super::identity::{Identities, Identity};
use super::landlock::Landlock;
use super::namespaces::{self, Namespaces};
use super::{Footprint, checked, tree};
use crate::error::{Context, Error, Result};
use crate::process::unix::folder::PlainFolder;
use crate::process::unix::jail::Jail;
use crate::process::unix::sys::{SpawnError, limit};
use crate::process::unix::wire::Setup;
use crate::process::{Isolation, Limits};

/// The descriptors that a sandboxed process may have open. The kernel lets no more than that be in
/// transit between processes.
const OPEN_FILES: u64 = 4096;

/// What the zygote works out once for all its launchers.
pub struct LauncherFactory {
    footprint: Footprint,
    identities: Identities,
}

impl LauncherFactory {
    pub fn new() -> Self {
        // Whoever kills the grader by name must leave its launchers alive to clean up.
        let _ = rustix::thread::set_name(c"launcher");
        Self { footprint: Footprint::new(), identities: Identities::find() }
    }

    /// Forks. Gives `None` in the zygote, and in the launcher what [`Self::enter`] needs.
    pub fn fork(&self, setup: &Setup) -> Result<Option<Identity>> {
        let flags = if setup.isolation == Isolation::Namespaces { namespaces::FLAGS } else { 0 };
        let (mut gate, mut opener) = io::pipe().cannot("make a pipe")?;
        // SAFETY: with no stack given this is `fork`, and the zygote has one thread, so the child
        // inherits no held lock.
        let pid =
            checked(unsafe { libc::syscall(libc::SYS_clone, flags | libc::SIGCHLD, 0, 0, 0, 0) })
                .cannot(if flags == 0 { "fork" } else { "make user namespaces" })?;
        if let Some(child) = Pid::from_raw(pid as i32) {
            if flags != 0 {
                self.identities.map_ids(child)?;
            }
            // In a namespace of its own the child has another id, and so is told this one.
            opener.write_all(&child.as_raw_pid().to_ne_bytes()).cannot("release a launcher")?;
            return Ok(None);
        }
        drop(opener);
        let mut own_id = [0; 4];
        if gate.read_exact(&mut own_id).is_err() {
            // The zygote failed, and reports why.
            std::process::exit(1);
        }
        Ok(Some(self.identities.of_launcher(u32::from_ne_bytes(own_id))))
    }

    /// Sets the new launcher up with the jail that `setup` asks for.
    pub fn enter(
        mut self,
        setup: &Setup,
        identity: Identity,
    ) -> Result<(Box<dyn Jail>, Footprint)> {
        setsid().cannot("start a session")?;
        set_child_subreaper(Some(getpid())).cannot("adopt orphans")?;
        // Without this file no run could be measured or stopped.
        File::open(tree::CHILDREN).cannot_at("open", tree::CHILDREN)?;
        if setup.isolation == Isolation::None {
            self.footprint.claim();
            return Ok((Box::new(PlainFolder::new(std::env::temp_dir())), self.footprint));
        }
        // Programs inherit these, which are then the same on every machine.
        rustix::process::umask(Mode::from_raw_mode(0o022));
        limit(Resource::Nofile, OPEN_FILES).cannot("set the limit on open files")?;
        let mut jail: Box<dyn Jail> = match setup.isolation {
            Isolation::Namespaces => Box::new(Namespaces::new(setup, &identity)?),
            _ => Box::new(Landlock::new(setup, &identity)?),
        };
        self_test(setup, &mut *jail)?;
        self.footprint.claim();
        set_dumpable_behavior(DumpableBehavior::NotDumpable)
            .cannot("protect the launcher's memory")?;
        Ok((jail, self.footprint))
    }
}

/// Has a child enter the jail. Security modules may allow a namespace and refuse its use.
fn self_test(setup: &Setup, jail: &mut dyn Jail) -> Result<()> {
    jail.prepare(&setup.read, Limits::USUAL_OUTPUT)?;
    jail.admit(&mut [])?;
    let child =
        || SpawnError { step: "", errno: jail.enter(c"/").err().unwrap_or(Errno::CANCELED) };
    match super::spawn(&child).cannot("start a process")? {
        Err(SpawnError { errno: Errno::CANCELED, .. }) => Ok(()),
        Err(SpawnError { errno, .. }) => Err(errno).cannot("enter the sandbox"),
        Ok(_) => Err(Error::new("a process was killed on entering the sandbox")),
    }
}
