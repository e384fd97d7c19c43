//! A started program. The worker samples it while it waits, and stops it at a limit.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, Sender, SyncSender, TrySendError, channel};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::streams::{self, Output};
use super::tree::{self, Tree};
use crate::error::{Context, Error, Result};
use crate::process::launcher::{ChildProcess, OutputStream, Peer};
use crate::process::{Ending, Ends, Job, Limit, Limits, Outcome, Stderr, Usage};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
const FOLDER_INTERVAL: Duration = Duration::from_millis(250);
/// A program that has used no CPU time for this long is waiting. Windows counts in steps of 16 ms.
const IDLE_TIME: Duration = Duration::from_millis(250);
/// How long an ended program's silent pipe is waited for. A child that escaped may hold it open.
const PIPE_TIMEOUT: Duration = Duration::from_secs(3);

type InputSender = SyncSender<Vec<u8>>;

pub struct PortableChild {
    tree: Tree,
    /// Takes the tree, alive, if it may leave daemons and succeeds.
    daemons: Option<Sender<Tree>>,
    /// Gives the moment at which the first process ended.
    exit: Receiver<Instant>,
    input: Option<InputSender>,
    /// By stream.
    outputs: [Output; 2],
    /// The last read had no room, so output that is waiting is no news.
    is_held_up: bool,
    limits: Limits,
    scratch: Option<PathBuf>,
    started: Instant,
    next_sample: Instant,
    next_folder_check: Instant,
    /// The highest figures that samples have shown.
    usage: Usage,
    /// When a sample last found that it had computed.
    last_busy: Instant,
    stopped_as: Option<Ending>,
    outcome: Option<Outcome>,
}

impl PortableChild {
    pub fn spawn(
        mut command: std::process::Command,
        job: Job,
        peer: Peer,
        scratch: Option<PathBuf>,
        daemons: &Sender<Tree>,
    ) -> Result<Self> {
        let (input, outputs) = connect(&mut command, job, peer).cannot("make a pipe")?;
        let tree = Tree::start(&mut command, &job.limits).map_err(|cause| {
            let error = Error::new(format!("cannot start it: {cause}"));
            let error = error.in_file(command.get_program());
            if cause.raw_os_error() == Some(tree::NOT_EXECUTABLE) {
                return error.advise(tree::NOT_EXECUTABLE_ADVICE);
            }
            error
        })?;
        let (started, (sender, exit)) = (Instant::now(), channel());
        let wait = tree.waiter().cannot("watch a program")?;
        let report = move |_: &_| {
            wait();
            let _ = sender.send(Instant::now());
        };
        streams::in_background(report).cannot("watch a program")?;
        Ok(Self {
            tree,
            daemons: job.daemon_log.map(|_| daemons.clone()),
            exit,
            input,
            outputs,
            is_held_up: false,
            limits: job.limits,
            scratch,
            started,
            next_sample: started + SAMPLE_INTERVAL,
            next_folder_check: started + FOLDER_INTERVAL,
            usage: Usage::default(),
            last_busy: started,
            stopped_as: None,
            outcome: None,
        })
    }

    /// Takes in what has happened, and says whether anything has.
    fn poll(&mut self) -> bool {
        let mut has_news = !self.is_held_up && !self.outputs[0].unread.is_empty();
        for output in &mut self.outputs {
            has_news |= output.poll();
            let is_silent = output.unread.is_empty() && output.last_news.elapsed() > PIPE_TIMEOUT;
            if self.outcome.is_some() && is_silent {
                output.close();
            }
        }
        if let Ok(ended) = self.exit.try_recv() {
            self.end(ended);
            return true;
        }
        if self.outcome.is_none() && self.stopped_as.is_none() && Instant::now() >= self.next_sample
        {
            self.sample();
        }
        has_news
    }

    fn sample(&mut self) {
        let (sample, now) = (self.tree.sample(), Instant::now());
        if sample.cpu > self.usage.cpu {
            self.last_busy = now;
        }
        self.record(sample, now);
        self.next_sample = now + SAMPLE_INTERVAL;
        let checks_folder = now >= self.next_folder_check;
        if checks_folder {
            self.next_folder_check = now + FOLDER_INTERVAL;
        }
        if let Some(limit) = self.exceeded(checks_folder) {
            self.stop(Ending::Exceeded(limit));
        } else if self.usage.wall > self.limits.wall {
            self.stop(Ending::Exceeded(Limit::Wall));
        }
    }

    fn record(&mut self, sample: Usage, now: Instant) {
        self.usage = Usage {
            cpu: self.usage.cpu.max(sample.cpu),
            wall: now - self.started,
            memory: self.usage.memory.max(sample.memory),
        };
    }

    fn exceeded(&self, checks_folder: bool) -> Option<Limit> {
        let is_overfull = |folder| is_overfull(folder, &self.limits);
        if self.usage.memory > self.limits.memory {
            Some(Limit::Memory)
        } else if self.usage.cpu > self.limits.cpu {
            Some(Limit::Cpu)
        } else if checks_folder && self.scratch.as_deref().is_some_and(is_overfull) {
            Some(Limit::Files)
        } else {
            None
        }
    }

    /// Kills what the first process has left, and checks the limits again from the totals.
    fn end(&mut self, ended: Instant) {
        if self.daemons.is_some() && self.tree.has_succeeded() {
            self.outcome = Some(Outcome { ending: Ending::Exited(0), ..Outcome::default() });
            return;
        }
        self.daemons = None;
        let own = self.tree.end();
        self.record(own.usage, ended);
        let imposed = self.stopped_as.or_else(|| self.exceeded(true).map(Ending::Exceeded));
        // One that still computes when its wall time is up has had too little of a busy CPU.
        let is_starved = imposed == Some(Ending::Exceeded(Limit::Wall))
            && self.usage.cpu > self.usage.wall / 20
            && ended - self.last_busy < IDLE_TIME;
        self.outcome = Some(Outcome {
            ending: imposed.unwrap_or(own.ending),
            usage: self.usage,
            disturbed: is_starved,
            doubt: if imposed.is_none() { own.doubt } else { None },
            ..own
        });
        for output in &mut self.outputs {
            output.last_news = Instant::now();
        }
    }
}

/// Gives the command its streams, and the grader's ends of them.
fn connect(
    command: &mut std::process::Command,
    job: Job,
    peer: Peer,
) -> io::Result<(Option<InputSender>, [Output; 2])> {
    let mut input = None;
    if peer == Peer::Partner {
        let (stdin_end, stdin) = io::pipe()?;
        input = Some(streams::input(stdin)?);
        command.stdin(stdin_end);
    } else if let Some(file) = job.stdin {
        command.stdin(file.0.try_clone()?);
    } else {
        command.stdin(Stdio::null());
    }
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, stderr_end) = io::pipe()?;
    command.stderr(if job.stderr == Stderr::Merged { stdout_end.try_clone()? } else { stderr_end });
    command.stdout(stdout_end);
    if let Some(log) = job.daemon_log {
        command.stdout(log.try_clone()?).stderr(log.try_clone()?);
    }
    Ok((input, [Output::of(stdout)?, Output::of(stderr)?]))
}

fn is_overfull(folder: &Path, limits: &Limits) -> bool {
    let mut size = 0;
    for (count, entry) in (1..).zip(WalkDir::new(folder).min_depth(1).into_iter().flatten()) {
        // On Windows, a folder's listing has an old size for a file that is open.
        size += entry.path().symlink_metadata().map_or(0, |found| found.len());
        if size > limits.files.0 || count > Limits::FILE_COUNT {
            return true;
        }
    }
    false
}

impl ChildProcess for PortableChild {
    fn wait(
        &mut self,
        partner: Option<&mut dyn ChildProcess>,
        timeout: Duration,
    ) -> io::Result<()> {
        let mut partner = partner.and_then(|child| (child as &mut dyn Any).downcast_mut::<Self>());
        let mut poll = || self.poll() | partner.as_mut().is_some_and(|partner| partner.poll());
        if !poll() {
            std::thread::park_timeout(timeout.min(SAMPLE_INTERVAL));
            poll();
        }
        Ok(())
    }

    fn read(&mut self, stdout: &mut [u8], stderr: &mut Ends) -> io::Result<usize> {
        let [output, errors] = &mut self.outputs;
        stderr.push(&std::mem::take(&mut errors.unread));
        let count = stdout.len().min(output.unread.len());
        stdout[..count].copy_from_slice(&output.unread[..count]);
        output.unread.drain(..count);
        self.is_held_up = stdout.is_empty();
        Ok(count)
    }

    fn is_open(&self, stream: OutputStream) -> bool {
        self.outputs[stream as usize].is_open()
    }

    fn ending(&self) -> Option<Ending> {
        Some(self.outcome.as_ref()?.ending)
    }

    fn stop(&mut self, ending: Ending) {
        if self.outcome.is_none() && self.stopped_as.is_none() {
            self.stopped_as = Some(ending);
            self.tree.kill();
        }
        if ending == Ending::Exceeded(Limit::Output) {
            self.outputs[OutputStream::Stdout as usize].close();
        }
    }

    fn finish(self: Box<Self>) -> Result<Outcome> {
        if let Some(daemons) = self.daemons {
            let _ = daemons.send(self.tree);
        }
        self.outcome.ok_or_else(|| Error::new("the program has not ended"))
    }

    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        match self.input.as_ref().map(|sender| sender.try_send(input.to_vec())) {
            Some(Err(TrySendError::Full(_))) => Ok(0),
            _ => Ok(input.len()),
        }
    }

    fn close_input(&mut self) {
        self.input = None;
    }

    fn is_idle_since(&mut self, moment: Instant) -> bool {
        self.outcome.is_some() || self.last_busy.max(moment).elapsed() > IDLE_TIME
    }
}
