//! The launcher process: it answers the grader's requests until its socket closes.
//!
//! It has one thread, and no child between two runs.

pub mod cell;
pub mod spawn;
pub mod watch;

use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

use self::cell::Cell;
use self::spawn::{Image, Start};
use self::watch::Watcher;
use super::wire::{self, Program, Reply, Request, Setup};
use super::{Limits, os};
use crate::error::{Context, Result};

/// The whole of a launcher's `main`. Its stdin is the socket to the grader.
pub fn serve() -> ExitCode {
    // SAFETY: a launcher is started with a socket as descriptor 0, and never uses `io::stdin`.
    let socket = unsafe { UnixStream::from_raw_fd(0) };
    match answer_requests(&socket) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If the grader is gone, nobody is left to tell.
            let _ = wire::send(&socket, &Reply::Failed(error.to_string()), &[]);
            ExitCode::FAILURE
        }
    }
}

fn answer_requests(socket: &UnixStream) -> Result<()> {
    let (setup, _) = wire::receive::<Setup>(socket).cannot("read the launcher's set-up")?;
    spawn::shield_from_signals();
    let cell = os::enter(&setup)?;
    let watcher = Watcher::new(socket)?;
    let mut server = Server {
        cell,
        watcher,
        program: Program::default(),
        image: Image::default(),
        prepared: false,
    };
    let reply =
        |reply: Reply, fds: &[_]| wire::send(socket, &reply, fds).cannot("reach the grader");
    reply(Reply::Ready, &[])?;

    while let Ok((request, fds)) = wire::receive(socket) {
        match request {
            Request::Load(program) => server.load(program)?,
            Request::Prepare { files } => {
                server.cell.prepare(&server.program.read, files)?;
                server.prepared = true;
                let handle = server.cell.scratch_handle();
                let prepared = Reply::Prepared(server.cell.scratch_path().into());
                wire::send(socket, &prepared, handle.as_slice()).cannot("reach the grader")?;
            }
            Request::Run { args, limits } => reply(server.run(&args, &limits, fds)?, &[])?,
            Request::Cancel | Request::AwaitIdle => {}
        }
    }
    Ok(())
}

struct Server<'a> {
    cell: Box<dyn Cell>,
    watcher: Watcher<'a>,
    program: Program,
    image: Image,
    /// The scratch folder is as the grader wants it for the next run.
    prepared: bool,
}

impl Server<'_> {
    fn load(&mut self, program: Program) -> Result<()> {
        self.image = Image::new(&program)?;
        self.program = program;
        self.prepared = false;
        Ok(())
    }

    fn run(
        &mut self,
        args: &[std::ffi::OsString],
        limits: &Limits,
        mut fds: Vec<OwnedFd>,
    ) -> Result<Reply> {
        let in_scratch = self.program.folder.is_none();
        if in_scratch && !std::mem::take(&mut self.prepared) {
            self.cell.prepare(&self.program.read, limits.files)?;
        }
        self.cell.admit(&mut fds)?;
        let cell = &*self.cell;
        let borrowed: Vec<_> = fds.iter().map(AsFd::as_fd).collect();
        let started = std::time::Instant::now();
        let child = match self.image.start(args, limits, &borrowed, cell)? {
            Start::Running(child) => child,
            Start::Refused(errno) => return Ok(Reply::NotStarted(errno)),
        };
        drop(fds);
        self.watcher.watch(child, started, limits, cell, in_scratch)
    }
}
