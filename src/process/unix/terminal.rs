//! Typing a program's input on a terminal, so that its prompts can be told from its output.
//!
//! A line is only ever on offer while the program's output is stopped. If the program takes it,
//! all that it has written came before that read, and an unfinished line of it is a prompt. If it
//! does not, the line is taken back and the output goes on. So the result never depends on timing,
//! and nothing is asked of the sandbox or of the program's language.
//!
//! A line is offered only to a program that waits: in a read, or else idle, as Node is in `epoll`.
//! One that is running might take it early, as Java's buffers do with whatever is available.

mod screen;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::termios::{LocalModes, tcgetattr};

use self::screen::{END_OF_FILE, LITERAL_NEXT, Screen, Terminal};
use super::child::UnixChild;
use super::connection::Connection;
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::process::launcher::{ChildProcess, OutputStream, Peer};
use crate::process::{Ending, Ends, Job, Limit, Outcome, Stderr, Typing};

const MAX_LINES: usize = 10_000;
/// A terminal holds 4095 bytes of a line, and each may need an escape.
const MAX_PIECE: u64 = 2000;
/// The wall time that a program gets on top for each line, since it waits for us to type it.
const TIME_PER_LINE: Duration = Duration::from_millis(200);
/// How soon we look again for a read, at first and at most.
const MIN_PAUSE: Duration = Duration::from_micros(50);
const MAX_PAUSE: Duration = Duration::from_millis(2);
/// The longest that an offer to an idle program stands, before its output may go on again.
const MAX_OFFER: Duration = Duration::from_millis(30);
/// What the dialogue shows where the program read past the end of its input.
const NO_MORE_INPUT: &[u8] = b"(end of input)\n";

/// A program whose output is read without its prompts.
pub struct TypedChild {
    child: Box<UnixChild>,
    terminal: Terminal,
    stdout: Screen,
    stderr: Screen,
    /// What is still to be typed.
    lines: VecDeque<Vec<u8>>,
    printed: Printed,
    output_limit: Bytes,
    pause: Duration,
    offer: Duration,
    last_event: Instant,
    /// How much longer it may be idle without reading. The launcher allows it the typing time too.
    idle_time_left: Duration,
    is_over: bool,
}

/// What a program has printed.
#[derive(Default)]
struct Printed {
    stdout: Unsettled,
    stderr: Unsettled,
    /// The whole amount on stdout, prompts included.
    written: Bytes,
    /// What a program that has taken over the terminal's echo is about to print again.
    echo: Vec<u8>,
    dialogue: Ends,
}

/// Text that has not been passed on yet, and whose unfinished last line may be a prompt.
#[derive(Default)]
struct Unsettled {
    bytes: VecDeque<u8>,
    /// How much of its start is no prompt.
    settled: usize,
}

impl Unsettled {
    fn push(&mut self, text: &[u8]) {
        if let Some(end) = memchr::memrchr(b'\n', text) {
            self.settled = self.bytes.len() + end + 1;
        }
        self.bytes.extend(text);
    }

    fn settle(&mut self) {
        self.settled = self.bytes.len();
    }

    fn take_prompt(&mut self) -> Vec<u8> {
        self.bytes.drain(self.settled..).collect()
    }

    fn take_settled(&mut self, most: usize) -> Vec<u8> {
        let count = self.settled.min(most);
        self.settled -= count;
        self.bytes.drain(..count).collect()
    }
}

fn lines_of(input: &File) -> Result<VecDeque<Vec<u8>>> {
    let (mut reader, mut lines) = (BufReader::new(input), VecDeque::new());
    while lines.len() <= MAX_LINES {
        let mut line = Vec::new();
        reader.by_ref().take(MAX_PIECE).read_until(b'\n', &mut line).cannot("read the input")?;
        if line.is_empty() {
            return Ok(lines);
        }
        lines.push_back(line);
    }
    let cause = format!("the input has more than {MAX_LINES} lines to type");
    Err(Error::new(cause).advise("give large cases `compare.prompts = \"keep\"` in a [[case]]"))
}

impl TypedChild {
    pub fn spawn(connection: Arc<Connection>, mut job: Job, typing: Typing) -> Result<Self> {
        const OPEN: &str = "open a terminal for the program's prompts";
        let lines = job.stdin.map_or(Ok(VecDeque::new()), |input| lines_of(&input.0))?;
        let (terminal, stdin) = Terminal::open().cannot(OPEN)?;
        let (stdout, stdout_end) = Screen::open(typing).cannot(OPEN)?;
        let (stderr, stderr_end) = Screen::open(typing).cannot(OPEN)?;
        let errors_to = if job.stderr == Stderr::Merged { &stdout_end } else { &stderr_end };
        let streams = [stdin.as_fd(), stdout_end.as_fd(), errors_to.as_fd()];
        let idle_time_left = job.limits.wall;
        job.limits.wall += TIME_PER_LINE * lines.len() as u32;
        Ok(Self {
            child: Box::new(UnixChild::spawn_with(connection, job, streams, Peer::Partner)?),
            terminal,
            stdout,
            stderr,
            lines,
            printed: Printed::default(),
            output_limit: job.limits.output,
            pause: MIN_PAUSE,
            offer: MAX_PAUSE,
            last_event: Instant::now(),
            idle_time_left,
            is_over: false,
        })
    }

    /// Waits a moment, takes in what was printed, and types a line if one may be wanted.
    fn step(&mut self) -> io::Result<()> {
        let screens = [self.stdout.as_fd(), self.stderr.as_fd()];
        UnixChild::wait_for_any(&mut [&mut self.child], &screens, self.pause)?;
        self.pause = (self.pause * 2).min(MAX_PAUSE);
        let has_ended = self.child.ending().is_some();
        let has_printed = self.collect()?;
        if has_ended && !has_printed {
            self.printed.stdout.settle();
            self.printed.stderr.settle();
            self.is_over = true;
        } else if self.terminal.has_reader() {
            self.offer_line(Duration::ZERO)?;
        } else if !has_ended && self.is_idle() {
            let (since, lines) = (self.last_event, self.lines.len());
            self.offer = (self.offer * 2).min(MAX_OFFER);
            self.offer_line(self.offer)?;
            if self.lines.len() == lines {
                self.idle_time_left =
                    self.idle_time_left.saturating_sub(since.elapsed().min(TIME_PER_LINE));
            }
            if self.idle_time_left.is_zero() {
                self.child.stop(Ending::Exceeded(Limit::Wall));
            }
        }
        Ok(())
    }

    /// A program that is about to read is not worth a question to the launcher.
    fn is_idle(&mut self) -> bool {
        self.pause == MAX_PAUSE && self.child.is_idle_since(self.last_event)
    }

    /// Takes in what waits on both screens, and says whether there was any.
    fn collect(&mut self) -> io::Result<bool> {
        let (stdout, stderr) = (self.stdout.take()?, self.stderr.take()?);
        self.show(&stdout);
        self.printed.stderr.push(&stderr);
        if self.printed.stderr.bytes.len() - self.printed.stderr.settled > Ends::KEPT {
            self.printed.stderr.settle();
        }
        let has_printed = !(stdout.is_empty() && stderr.is_empty());
        if has_printed {
            self.last_event = Instant::now();
            self.hurry();
        }
        Ok(has_printed)
    }

    /// After an event, the next is likely to come soon.
    fn hurry(&mut self) {
        self.pause = MIN_PAUSE;
        self.offer = MAX_PAUSE;
    }

    fn show(&mut self, mut text: &[u8]) {
        let printed = &mut self.printed;
        while let (Some(expected), [first, rest @ ..]) = (printed.echo.last(), text) {
            if first == expected {
                printed.echo.pop();
            } else if *first != b'\r' {
                printed.echo.clear();
                break;
            }
            text = rest;
        }
        // Prompts are never passed on, so only this count can hold them to the limit.
        printed.written = printed.written + Bytes(text.len() as u64);
        if printed.written > self.output_limit {
            return self.child.stop(Ending::Exceeded(Limit::Output));
        }
        printed.dialogue.push(text);
        printed.stdout.push(text);
    }

    /// Offers the next line, or the end of the input, for at least `patience`.
    fn offer_line(&mut self, patience: Duration) -> io::Result<()> {
        if !self.stdout.stop()? {
            return Ok(());
        }
        if self.stderr.stop()? {
            self.type_line(patience)?;
            self.stderr.resume()?;
        }
        self.last_event = Instant::now();
        self.stdout.resume()
    }

    fn type_line(&mut self, patience: Duration) -> io::Result<()> {
        let line = self.lines.pop_front().unwrap_or_default();
        let is_cooked = tcgetattr(&self.terminal.side)?.local_modes.contains(LocalModes::ICANON);
        self.terminal.press(&keys(&line, is_cooked))?;
        let (started, mut pause) = (Instant::now(), MIN_PAUSE);
        let left = loop {
            if !self.terminal.holds_input() {
                break None;
            }
            // This fails while a read of the program's is under way, which will then get the line.
            if started.elapsed() >= patience {
                let mut buffer = [0; 2 * MAX_PIECE as usize];
                match rustix::io::read(&self.terminal.side, &mut buffer) {
                    Ok(count) => break Some(count),
                    Err(Errno::AGAIN | Errno::INTR) => {}
                    Err(errno) => return Err(errno.into()),
                }
            }
            if self.child.ending().is_some() && started.elapsed() > MAX_OFFER * 2 {
                break Some(line.len());
            }
            self.child.wait(None, pause)?;
            pause = (pause * 2).min(MAX_PAUSE);
        };
        let (taken, rest) = line.split_at(line.len().saturating_sub(left.unwrap_or(0)));
        if !rest.is_empty() {
            self.lines.push_front(rest.to_vec());
        }
        if left.is_none() || !taken.is_empty() {
            self.note_read(taken, is_cooked)?;
        }
        Ok(())
    }

    /// The program has read `typed`, or the end of its input, and has printed nothing since.
    fn note_read(&mut self, typed: &[u8], is_cooked: bool) -> io::Result<()> {
        while self.collect()? {}
        let printed = &mut self.printed;
        printed.stdout.take_prompt();
        printed.dialogue.push(&printed.stderr.take_prompt());
        printed.dialogue.push(if typed.is_empty() { NO_MORE_INPUT } else { typed });
        if !is_cooked {
            printed.echo = typed.iter().rev().copied().collect();
        }
        self.hurry();
        Ok(())
    }
}

/// The keys that hand exactly these bytes to one read. With none, that is the end of the input.
fn keys(line: &[u8], is_cooked: bool) -> Vec<u8> {
    let mut keys = Vec::new();
    for &byte in line {
        if is_cooked && matches!(byte, END_OF_FILE | LITERAL_NEXT) {
            keys.push(LITERAL_NEXT);
        }
        keys.push(byte);
    }
    if line.is_empty() || is_cooked && !line.ends_with(b"\n") {
        keys.push(END_OF_FILE);
    }
    keys
}

impl ChildProcess for TypedChild {
    /// It has no partner, and sets its own pace.
    fn wait(
        &mut self,
        _partner: Option<&mut dyn ChildProcess>,
        _timeout: Duration,
    ) -> io::Result<()> {
        if self.printed.stdout.settled == 0 && !self.is_over { self.step() } else { Ok(()) }
    }

    fn read(&mut self, mut stdout: &mut [u8], stderr: &mut Ends) -> io::Result<usize> {
        stderr.push(&self.printed.stderr.take_settled(usize::MAX));
        let settled = self.printed.stdout.take_settled(stdout.len());
        stdout.write(&settled)
    }

    fn is_open(&self, _stream: OutputStream) -> bool {
        !self.is_over || self.printed.stdout.settled > 0
    }

    fn ending(&self) -> Option<Ending> {
        self.child.ending()
    }

    fn stop(&mut self, ending: Ending) {
        self.child.stop(ending);
    }

    fn finish(self: Box<Self>) -> Result<Outcome> {
        let mut outcome = self.child.finish()?;
        if self.printed.written > self.output_limit {
            outcome.ending = Ending::Exceeded(Limit::Output);
        }
        Ok(Outcome { dialogue: Some(Box::new(self.printed.dialogue)), ..outcome })
    }
}
