//! The launcher process: it answers the grader's requests until its socket closes.
//!
//! It has one thread, and between two runs no child but a warm process.

pub mod jail;
pub mod spawn;
mod warm;
pub mod watch;

use std::ffi::OsString;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use self::jail::Jail;
use self::spawn::{Image, Start};
use self::warm::WarmProcess;
use self::watch::{Run, Watcher};
use super::wire::{self, Program, Reader, Reply, Request};
use super::{Job, Limits, os};
use crate::error::{Context, Result};

/// How long an executable that is still open for writing is tried again.
const BUSY_FILE_TIMEOUT: Duration = Duration::from_secs(2);
/// A compiler's processes are costly to measure, and its limits are far away.
const BUILD_SAMPLE_INTERVAL: Duration = Duration::from_millis(50);

/// The whole of a launcher's life, once it has its jail.
pub fn serve(socket: &UnixStream, jail: Box<dyn Jail>, footprint: os::Footprint) -> Result<()> {
    let watcher = Watcher::new(socket)?;
    let mut server = Server {
        jail,
        footprint,
        grown: true,
        watcher,
        program: Program::default(),
        image: Image::default(),
        prepared: false,
        warm: None,
    };
    let served = server.answer_requests(socket);
    server.cool();
    served
}

struct Server<'a> {
    jail: Box<dyn Jail>,
    watcher: Watcher<'a>,
    footprint: os::Footprint,
    /// The launcher has run more code than a quick case needs, which is now resident.
    grown: bool,
    program: Program,
    image: Image,
    /// The scratch folder is as the grader wants it for the next run.
    prepared: bool,
    warm: Option<WarmProcess>,
}

impl Server<'_> {
    fn answer_requests(&mut self, socket: &UnixStream) -> Result<()> {
        let reply = |reply: Reply| wire::send(socket, &reply, &[]).cannot("reach the grader");
        reply(Reply::Ready)?;
        let mut may_trace = self.jail.is_sandbox();
        while let Ok((request, fds)) = wire::receive(socket) {
            match request {
                Request::Load(program) => self.load(program)?,
                Request::Prepare { files } => {
                    self.jail.prepare(&self.program.read, files)?;
                    self.prepared = true;
                    let handle = self.jail.scratch_handle();
                    let prepared = Reply::Prepared(self.jail.scratch_path().into());
                    wire::send(socket, &prepared, handle.as_slice()).cannot("reach the grader")?;
                }
                Request::Run { args, limits, building, reader } => {
                    reply(self.run(&args, &limits, building, reader, fds)?)?
                }
                Request::RunWarm { kind, limits, memory, visible } => {
                    if std::mem::take(&mut may_trace) {
                        os::forbid_tracing().cannot("install a seccomp filter")?;
                    }
                    reply(self.run_warm(kind, &limits, memory, visible, fds)?)?
                }
                Request::Cool => self.cool(),
                Request::Cancel | Request::AwaitIdle => {}
            }
        }
        Ok(())
    }

    fn load(&mut self, program: Program) -> Result<()> {
        self.cool();
        self.image = Image::new(&program)?;
        self.program = program;
        (self.prepared, self.grown) = (false, true);
        Ok(())
    }

    fn run(
        &mut self,
        args: &[OsString],
        limits: &Limits,
        building: bool,
        reader: Reader,
        mut fds: Vec<OwnedFd>,
    ) -> Result<Reply> {
        let in_scratch = self.program.folder.is_none();
        if in_scratch && !std::mem::take(&mut self.prepared) && !building {
            self.jail.prepare(&self.program.read, limits.files)?;
        }
        self.jail.admit(&mut fds)?;
        if self.grown && !building {
            self.footprint.shed();
        }
        let jail = &*self.jail;
        let borrowed: Vec<_> = fds.iter().map(AsFd::as_fd).collect();
        let subfolder = building.then_some(Job::BUILD_FOLDER);
        let first_try = Instant::now();
        let (started, child) = loop {
            match (Instant::now(), self.image.start(args, limits, &borrowed, jail, subfolder)?) {
                (started, Start::Running(child)) => break (started, child),
                // Whoever wrote the file, or a child that they forked meanwhile, still has it open.
                (_, Start::Refused(libc::ETXTBSY)) if first_try.elapsed() < BUSY_FILE_TIMEOUT => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                (_, Start::Refused(errno)) => return Ok(Reply::NotStarted(errno)),
            }
        };
        let mut run = Run::new(child, limits, jail, in_scratch);
        run.pipes = fds.into_iter().skip(1).take(2).filter(|_| reader == Reader::Grader).collect();
        run.is_cold_case = !building;
        if building {
            run.interval = run.interval.max(BUILD_SAMPLE_INTERVAL);
        }
        let reply = self.watcher.watch(run, started);
        self.grown = started.elapsed() >= os::SAMPLE_INTERVAL;
        reply
    }
}
