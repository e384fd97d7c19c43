//! Real processes on Windows and macOS: limits, scratch folders and clean-up, and no sandbox.
//!
//! All is written on the standard library but `tree`, which starts, measures and ends a process
//! tree. The `portable` feature selects this module on Linux too, so that it can be tested there.

mod child;
mod streams;
#[cfg_attr(unix, path = "process_group.rs")]
#[cfg_attr(windows, path = "job_object.rs")]
mod tree;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use self::child::PortableChild;
use super::launcher::{ChildProcess, Peer};
use super::stop::Cancellation;
use super::{Command, Input, Isolation, Job, Launcher, Limits, Sandbox, Scratch, WorkingDir};
use crate::base::temp::{self, TempFolder};
use crate::error::{Context, Error, Result};
use crate::platform;

/// What a case leaves behind in a process could not be found.
pub const CAN_START_WARM: bool = false;

/// Runs `work`, which may run programs. It must be the first thing that `main` does.
pub fn with_launchers<T>(work: impl FnOnce() -> T) -> T {
    tree::set_up();
    let result = work();
    temp::remove_abandoned(&std::env::temp_dir());
    result
}

/// These systems have no way to ask.
pub fn forbids_execution(_folder: &Path) -> bool {
    false
}

impl Input {
    pub fn holding(bytes: &[u8]) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        file.rewind()?;
        Ok(Self(file))
    }
}

impl Job<'_> {
    /// What stands for `files[index]` in the arguments. The program gets the path of a copy.
    pub fn file_name(index: usize) -> OsString {
        format!("<file-{index}>").into()
    }
}

pub struct NativeSandbox {
    /// The user has asked for none, so programs may run.
    is_off: bool,
}

impl NativeSandbox {
    /// One that refuses whatever would have to be confined.
    pub fn new(_secret: Vec<PathBuf>, _private: Vec<PathBuf>) -> Arc<Self> {
        Arc::new(Self { is_off: false })
    }

    pub fn off() -> Arc<Self> {
        Arc::new(Self { is_off: true })
    }

    pub fn refusals(&self) -> &[String] {
        &[]
    }
}

impl Sandbox for NativeSandbox {
    fn isolation(&self) -> Result<Isolation> {
        if self.is_off {
            return Ok(Isolation::None);
        }
        Err(Error::new("the sandbox needs Linux: to run code that you trust, pass --no-sandbox"))
    }

    fn launcher(self: Arc<Self>, cancellation: &Cancellation) -> Box<dyn Launcher> {
        let cancellation = cancellation.clone();
        Box::new(PortableLauncher {
            sandbox: self,
            cancellation,
            folder: None,
            is_prepared: false,
            daemons: mpsc::channel(),
        })
    }
}

struct PortableLauncher {
    sandbox: Arc<NativeSandbox>,
    cancellation: Cancellation,
    /// Holds the scratch folder, and the copies of a job's files.
    folder: Option<TempFolder>,
    /// The scratch folder is as the grader wants it for the next run.
    is_prepared: bool,
    /// Holds the trees that have left daemons, until it is dropped.
    daemons: (mpsc::Sender<tree::Tree>, mpsc::Receiver<tree::Tree>),
}

impl Launcher for PortableLauncher {
    fn scratch(&mut self, _command: &Command, _limits: &Limits) -> Result<Scratch> {
        self.sandbox.isolation()?;
        let old = self.path_of("work")?;
        // Windows keeps a folder for as long as anything, such as a virus scanner, has it open.
        if old.exists() && temp::remove(&old).is_err() {
            self.folder = None;
        }
        let path = self.path_of("work")?;
        fs::create_dir(&path).cannot_at("make a scratch folder", &path)?;
        self.is_prepared = true;
        Ok(Scratch::at(path))
    }

    fn spawn(&mut self, job: Job<'_>, peer: Peer) -> Result<Box<dyn ChildProcess>> {
        if job.typing.is_some() {
            let error = Error::new("`compare.prompts = \"ignore\"` needs Linux");
            return Err(error.advise("run this problem on Linux, which WSL 2 gives on Windows"));
        }
        let (folder, called, scratch) = match &job.command.working_dir {
            WorkingDir::Folder { folder, called } => (folder.clone(), Some(&**called), None),
            WorkingDir::Scratch { .. } => {
                if !self.is_prepared && !job.building {
                    self.scratch(job.command, &job.limits)?;
                }
                self.is_prepared = false;
                let scratch = self.path_of("work")?;
                let folder =
                    if job.building { scratch.join(Job::BUILD_FOLDER) } else { scratch.clone() };
                (folder, None, Some(scratch))
            }
        };
        let (program, own_args) =
            job.command.argv.split_first().ok_or_else(|| Error::new("the command is empty"))?;
        let mut command = tree::command(program.as_ref(), &folder, called);
        let args = self.with_files(job.args, job.files)?;
        command.args(own_args.iter().chain(&args).map(|word| platform::plain(word.as_ref())));
        command.env_clear().envs(tree::environment(scratch.as_deref()));
        for (name, value) in &job.command.env {
            command.env(name, platform::plain(value.as_ref()));
        }
        Ok(Box::new(PortableChild::spawn(command, job, peer, scratch, &self.daemons.0)?))
    }

    fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }
}

impl PortableLauncher {
    fn path_of(&mut self, name: &str) -> Result<PathBuf> {
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(TempFolder::new()?),
        };
        std::path::absolute(folder.path().join(name)).cannot_at("find", folder.path())
    }

    /// Copies the `files`, and puts their paths into the arguments.
    fn with_files(&mut self, args: &[OsString], files: &[Input]) -> Result<Vec<OsString>> {
        let mut args = args.to_vec();
        for (index, Input(file)) in files.iter().enumerate() {
            let path = self.path_of(&format!("file-{index}"))?;
            File::create(&path)
                .and_then(|mut copy| io::copy(&mut &*file, &mut copy))
                .cannot_at("write", &path)?;
            let name = Job::file_name(index).display().to_string();
            for word in &mut args {
                if let Some(text) = word.to_str() {
                    *word = Vec::from_iter(text.split(&name).map(OsStr::new)).join(path.as_ref());
                }
            }
        }
        Ok(args)
    }
}
