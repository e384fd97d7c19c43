//! A worker's handle on its launcher process.

use std::any::Any;
use std::fs::File;
use std::io::{self, PipeReader};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use super::cgroup::CgroupEvents;
use super::running::Run;
use super::terminal::{Keyboard, TypedRun};
use super::{NativeSandbox, dialogue};
use crate::error::{Context, Error, Result};
use crate::process::stop::Cancellation;
use crate::process::ulimit::Obstacle;
use crate::process::wire::{self, Reader, Reply, Request, Setup};
use crate::process::{
    CleanEndings, Command, Dialogue, Isolation, Job, Launcher, Limits, Running, Scratch, Stderr,
    Warm, WorkingDir, zygote,
};

/// Each of its processes starts on first use, and is replaced if it fails.
pub struct NativeLauncher {
    sandbox: Arc<NativeSandbox>,
    cancellation: Cancellation,
    /// For commands that run in a scratch folder.
    confined: Option<Connection>,
    /// For warm runs, so that its process can stay while a cold run is made.
    warm: Option<Connection>,
    /// The command that the warm process stands for, while there may be one.
    warm_for: Option<Command>,
    /// For the user's own commands.
    free: Option<Connection>,
}

impl Launcher for NativeLauncher {
    fn scratch(&mut self, command: &Command, limits: &Limits) -> Result<Scratch> {
        let connection = self.load(command)?;
        connection.send(&Request::Prepare { files: limits.files }, &[])?;
        match connection.receive()? {
            (Reply::Prepared(path), mut fds) => Ok(Scratch::new(path.into(), fds.pop())),
            _ => Err(connection.out_of_step()),
        }
    }

    fn start<'a>(&'a mut self, job: Job<'_>) -> Result<Box<dyn Running + 'a>> {
        let Some(typing) = job.typing else { return Ok(Box::new(self.run(job, Reader::Grader)?)) };
        let (keyboard, streams) = Keyboard::new(&job, typing)?;
        let limits = Limits { wall: job.limits.wall + keyboard.typing_time(), ..job.limits };
        let run = self.run_with(
            Job { limits, ..job },
            streams.each_ref().map(AsFd::as_fd),
            [None, None],
            Reader::Partner,
        )?;
        Ok(Box::new(TypedRun::new(run, keyboard, &job)))
    }

    fn converse(
        &mut self,
        program: Job<'_>,
        (other, interactor): (&mut dyn Launcher, Job<'_>),
        clean: CleanEndings<'_>,
    ) -> Result<Dialogue> {
        let other = (other as &mut dyn Any).downcast_mut();
        let other =
            other.ok_or_else(|| Error::new("the interactor is in another kind of sandbox"))?;
        dialogue::converse((self, program), (other, interactor), clean)
    }

    fn dismiss(&self) {
        [&self.confined, &self.warm, &self.free]
            .into_iter()
            .flatten()
            .for_each(Connection::hang_up);
    }
}

impl NativeLauncher {
    pub fn new(sandbox: Arc<NativeSandbox>, cancellation: Cancellation) -> Self {
        Self { sandbox, cancellation, confined: None, warm: None, warm_for: None, free: None }
    }

    pub fn run<'a>(&'a mut self, job: Job<'_>, reader: Reader) -> Result<Run<'a>> {
        let (stdout, stdout_end) = io::pipe().cannot("make a pipe")?;
        let (stderr, stderr_end) = io::pipe().cannot("make a pipe")?;
        let nothing;
        let stdin = match job.stdin {
            Some(stdin) => stdin.0.as_fd(),
            None => {
                nothing = File::open("/dev/null").cannot_at("open", "/dev/null")?;
                nothing.as_fd()
            }
        };
        let errors_to = if job.stderr == Stderr::Merged { &stdout_end } else { &stderr_end };
        self.run_with(
            job,
            [stdin, stdout_end.as_fd(), errors_to.as_fd()],
            [Some(stdout), Some(stderr)],
            reader,
        )
    }

    /// `streams` are the program's stdin, stdout and stderr, and `pipes` our ends of the last two.
    fn run_with<'a>(
        &'a mut self,
        job: Job<'_>,
        streams: [BorrowedFd; 3],
        pipes: [Option<PipeReader>; 2],
        reader: Reader,
    ) -> Result<Run<'a>> {
        let cancellation = self.cancellation.clone();
        let obstacle = self.sandbox.hard_limits.obstacle(Some(&job));
        let connection = match job.warm {
            Some(warm) => self.load_warm(job.command, warm)?,
            None => self.load(job.command)?,
        };
        let doubt = match obstacle {
            Some(obstacle) if connection.isolation != Isolation::None => {
                return Err(obstacle.refusal());
            }
            obstacle => obstacle.map(Obstacle::doubt),
        };
        let fds: Vec<_> =
            streams.into_iter().chain(job.files.iter().map(|file| file.0.as_fd())).collect();
        let Job { limits, building, visible, .. } = job;
        let request = match job.warm {
            Some(&Warm { kind, memory, .. }) => Request::RunWarm { kind, limits, memory, visible },
            None => Request::Run { args: job.args.to_vec(), limits, building, reader },
        };
        connection.send(&request, &fds)?;
        Ok(Run::new(connection, &job, pipes, doubt, cancellation))
    }

    fn load_warm(&mut self, cold: &Command, warm: &Warm) -> Result<&mut Connection> {
        if self.warm_for.as_ref() != Some(cold) {
            self.warm_for = Some(cold.clone());
        }
        self.warm.take_if(|connection| connection.broken);
        let connection = match &mut self.warm {
            Some(connection) => connection,
            none => none.insert(self.sandbox.connect(&warm.command)?),
        };
        connection.load(&warm.command)
    }

    fn load(&mut self, command: &Command) -> Result<&mut Connection> {
        if self.warm_for.take_if(|served| served != command).is_some() {
            // A launcher that cannot be reached has ended its warm process.
            self.warm.iter_mut().for_each(|connection| _ = connection.send(&Request::Cool, &[]));
        }
        let free = matches!(command.working_dir, WorkingDir::Folder { .. });
        let slot = if free { &mut self.free } else { &mut self.confined };
        slot.take_if(|connection| connection.broken);
        let connection = match slot {
            Some(connection) => connection,
            None if free => slot.insert(self.sandbox.open(Isolation::None, None)?.ready()?),
            None => slot.insert(self.sandbox.connect(command)?),
        };
        connection.load(command)
    }
}

/// One launcher process.
pub(super) struct Connection {
    pub socket: UnixStream,
    pub loaded: Option<Command>,
    pub isolation: Isolation,
    pub cgroup: CgroupEvents,
    ready: bool,
    broken: bool,
}

impl Connection {
    /// Starts a launcher. It sets itself up while the caller goes on, until [`Self::ready`].
    pub fn open(setup: &Setup) -> Result<Self> {
        let socket = zygote::order(setup)?;
        let (isolation, cgroup) = (setup.isolation, CgroupEvents::own());
        Ok(Self { socket, loaded: None, isolation, cgroup, ready: false, broken: false })
    }

    fn load(&mut self, command: &Command) -> Result<&mut Self> {
        if self.loaded.as_ref() != Some(command) {
            self.send(&Request::Load(command.into()), &[])?;
            self.loaded = Some(command.clone());
        }
        Ok(self)
    }

    pub fn ready(mut self) -> Result<Self> {
        if !std::mem::replace(&mut self.ready, true)
            && !matches!(self.receive()?, (Reply::Ready, _))
        {
            return Err(self.out_of_step());
        }
        Ok(self)
    }

    pub fn send(&mut self, request: &Request, fds: &[BorrowedFd]) -> Result<()> {
        wire::send(&self.socket, request, fds)
            .cannot("reach the launcher")
            .inspect_err(|_| self.broken = true)
    }

    pub fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        let cause = match wire::receive(&self.socket) {
            Ok((Reply::Failed(cause), _)) => cause,
            Ok(reply) => return Ok(reply),
            Err(cause) => format!("the launcher process ended unexpectedly: {cause}"),
        };
        self.broken = true;
        Err(Error::new(cause))
    }

    fn hang_up(&self) {
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    pub fn out_of_step(&mut self) -> Error {
        self.broken = true;
        Error::new("the launcher answered out of turn")
    }
}

impl Drop for Connection {
    /// Returns once the launcher's programs and temporary files are gone.
    fn drop(&mut self) {
        self.hang_up();
        let _ = io::copy(&mut self.socket, &mut io::sink());
    }
}
