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
use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::termios::{LocalModes, tcgetattr};

use self::screen::{END_OF_FILE, LITERAL_NEXT, Screen, Terminal};
use super::running::Run;
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::process::wire::wait;
use crate::process::{Ending, Ends, Job, Limit, Outcome, Running, Stderr, Typing};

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

/// The terminal of a run that has not started yet.
pub struct Keyboard {
    terminal: Terminal,
    stdout: Screen,
    stderr: Screen,
    /// What is still to be typed, the next line last.
    lines: Vec<Vec<u8>>,
}

impl Keyboard {
    /// Also gives the program's stdin, stdout and stderr.
    pub fn new(job: &Job, typing: Typing) -> Result<(Self, [OwnedFd; 3])> {
        let lines = job.stdin.map_or(Ok(Vec::new()), |input| lines_of(&input.0))?;
        let open = || {
            let terminal = Terminal::open()?;
            let stdin = terminal.open_side()?;
            let (stdout, stdout_end) = Screen::open(typing)?;
            let (stderr, mut stderr_end) = Screen::open(typing)?;
            if job.stderr == Stderr::Merged {
                stderr_end = stdout_end.try_clone()?;
            }
            io::Result::Ok((
                Self { terminal, stdout, stderr, lines },
                [stdin, stdout_end, stderr_end],
            ))
        };
        open().cannot("open a terminal for the program's prompts")
    }

    pub fn typing_time(&self) -> Duration {
        TIME_PER_LINE * self.lines.len() as u32
    }
}

fn lines_of(input: &File) -> Result<Vec<Vec<u8>>> {
    let (mut reader, mut lines) = (BufReader::new(input), Vec::new());
    loop {
        let mut line = Vec::new();
        if reader.by_ref().take(MAX_PIECE).read_until(b'\n', &mut line).cannot("read the input")?
            == 0
        {
            lines.reverse();
            return Ok(lines);
        }
        if lines.len() == MAX_LINES {
            let cause = format!("the input has more than {MAX_LINES} lines to type");
            return Err(Error::new(cause)
                .advise("give large cases `compare.prompts = \"keep\"` in a [[case]]"));
        }
        lines.push(line);
    }
}

/// Reads as the program's stdout without its prompts.
pub struct TypedRun<'a> {
    run: Run<'a>,
    keyboard: Keyboard,
    /// What has been printed and not yet passed on. Only its start, up to `settled`, is no prompt.
    printed: VecDeque<u8>,
    settled: usize,
    passed_on: u64,
    /// Counts prompts too.
    written: Bytes,
    limit: Bytes,
    errors: Ends,
    unfinished_error: Vec<u8>,
    /// What a program that has taken over the terminal's echo is about to print again.
    echo: Vec<u8>,
    dialogue: Ends,
    pause: Duration,
    offer: Duration,
    last_event: Instant,
    /// How much longer it may be idle without reading. The launcher allows it the typing time too.
    idle_time_left: Duration,
    is_over: bool,
}

impl<'a> TypedRun<'a> {
    pub fn new(run: Run<'a>, keyboard: Keyboard, job: &Job) -> Self {
        let (limit, errors) = (job.limits.output, Ends::for_stderr(job.stderr));
        let (printed, settled, passed_on, written) = Default::default();
        let (unfinished_error, echo, dialogue) = Default::default();
        Self {
            run,
            keyboard,
            printed,
            settled,
            passed_on,
            written,
            limit,
            errors,
            unfinished_error,
            echo,
            dialogue,
            pause: MIN_PAUSE,
            offer: MAX_PAUSE,
            last_event: Instant::now(),
            idle_time_left: job.limits.wall,
            is_over: false,
        }
    }

    /// Waits a moment, takes in what was printed, and types a line if one may be wanted.
    fn step(&mut self) -> io::Result<()> {
        self.wait(self.pause, true)?;
        self.pause = (self.pause * 2).min(MAX_PAUSE);
        let has_ended = self.run.ending().is_some();
        let has_printed = self.collect()?;
        if has_ended && !has_printed {
            self.errors.push(&std::mem::take(&mut self.unfinished_error));
            (self.settled, self.is_over) = (self.printed.len(), true);
        } else if self.keyboard.terminal.has_reader() {
            self.offer_line(Duration::ZERO)?;
        } else if !has_ended && self.is_idle() {
            let (since, lines) = (self.last_event, self.keyboard.lines.len());
            self.offer = (self.offer * 2).min(MAX_OFFER);
            self.offer_line(self.offer)?;
            if self.keyboard.lines.len() == lines {
                self.idle_time_left =
                    self.idle_time_left.saturating_sub(since.elapsed().min(TIME_PER_LINE));
            }
            if self.idle_time_left.is_zero() {
                self.run.cancel_as(Ending::Exceeded(Limit::Wall));
            }
        }
        Ok(())
    }

    /// A program that is about to read is not worth a question to the launcher.
    fn is_idle(&mut self) -> bool {
        self.pause == MAX_PAUSE && self.run.is_idle_since(self.last_event)
    }

    /// Sleeps until the launcher reports or, if that is `for_output`, something is printed.
    fn wait(&mut self, time: Duration, for_output: bool) -> io::Result<()> {
        let mut fds = Vec::new();
        self.run.enlist(&mut fds);
        let screens =
            [&self.keyboard.stdout, &self.keyboard.stderr].into_iter().filter(|_| for_output);
        fds.extend(screens.map(|screen| PollFd::from_borrowed_fd(screen.as_fd(), PollFlags::IN)));
        let mut events = wait(fds, time)?;
        self.run.handle(&mut events, &mut []).map(drop)
    }

    /// Takes in what waits on both screens, and says whether there was any.
    fn collect(&mut self) -> io::Result<bool> {
        let (stdout, stderr) = (self.keyboard.stdout.take()?, self.keyboard.stderr.take()?);
        self.show(&stdout);
        self.unfinished_error.extend_from_slice(&stderr);
        let finished = memchr::memrchr(b'\n', &self.unfinished_error).map_or(0, |end| end + 1);
        let finished = if self.unfinished_error.len() > Ends::KEPT {
            self.unfinished_error.len()
        } else {
            finished
        };
        self.errors.push(self.unfinished_error.drain(..finished).as_slice());
        let has_printed = !(stdout.is_empty() && stderr.is_empty());
        if has_printed {
            (self.last_event, self.pause, self.offer) = (Instant::now(), MIN_PAUSE, MAX_PAUSE);
        }
        Ok(has_printed)
    }

    fn show(&mut self, mut text: &[u8]) {
        while let (Some(expected), [first, rest @ ..]) = (self.echo.last(), text) {
            if first == expected {
                self.echo.pop();
            } else if *first != b'\r' {
                self.echo.clear();
                break;
            }
            text = rest;
        }
        self.written = self.written + Bytes(text.len() as u64);
        if self.written > self.limit {
            return self.run.cancel_as(Ending::Exceeded(Limit::Output));
        }
        self.dialogue.push(text);
        if let Some(end) = memchr::memrchr(b'\n', text) {
            self.settled = self.printed.len() + end + 1;
        }
        self.printed.extend(text);
    }

    /// Offers the next line, or the end of the input, for at least `patience`.
    fn offer_line(&mut self, patience: Duration) -> io::Result<()> {
        if !self.keyboard.stdout.stop()? {
            return Ok(());
        }
        if self.keyboard.stderr.stop()? {
            self.type_line(patience)?;
            self.keyboard.stderr.resume()?;
        }
        self.last_event = Instant::now();
        self.keyboard.stdout.resume()
    }

    fn type_line(&mut self, patience: Duration) -> io::Result<()> {
        let line = self.keyboard.lines.pop().unwrap_or_default();
        let is_cooked =
            tcgetattr(&self.keyboard.terminal.side)?.local_modes.contains(LocalModes::ICANON);
        self.keyboard.terminal.press(&keys(&line, is_cooked))?;
        let (started, mut pause) = (Instant::now(), MIN_PAUSE);
        let left = loop {
            if !self.keyboard.terminal.holds_input()? {
                break None;
            }
            // This fails while a read of the program's is under way, which will then get the line.
            if started.elapsed() >= patience {
                let mut buffer = [0; 2 * MAX_PIECE as usize];
                match rustix::io::read(&self.keyboard.terminal.side, &mut buffer) {
                    Ok(count) => break Some(count),
                    Err(Errno::AGAIN | Errno::INTR) => {}
                    Err(errno) => return Err(errno.into()),
                }
            }
            if self.run.ending().is_some() && started.elapsed() > MAX_OFFER * 2 {
                break Some(line.len());
            }
            self.wait(pause, false)?;
            pause = (pause * 2).min(MAX_PAUSE);
        };
        let (taken, rest) = line.split_at(line.len().saturating_sub(left.unwrap_or(0)));
        if !rest.is_empty() {
            self.keyboard.lines.push(rest.to_vec());
        }
        if left.is_none() || !taken.is_empty() {
            self.note_read(taken, is_cooked)?;
        }
        Ok(())
    }

    /// The program has read `typed`, or the end of its input, and has printed nothing since.
    fn note_read(&mut self, typed: &[u8], is_cooked: bool) -> io::Result<()> {
        while self.collect()? {}
        self.printed.truncate(self.settled);
        self.dialogue.push(&std::mem::take(&mut self.unfinished_error));
        self.dialogue.push(if typed.is_empty() { NO_MORE_INPUT } else { typed });
        if !is_cooked {
            self.echo = typed.iter().rev().copied().collect();
        }
        (self.pause, self.offer) = (MIN_PAUSE, MAX_PAUSE);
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

impl Read for TypedRun<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.settled == 0 && !self.is_over {
            self.step()?;
        }
        let wanted = self.settled.min(buffer.len());
        let count = self.printed.read(&mut buffer[..wanted])?;
        self.settled -= count;
        self.passed_on += count as u64;
        Ok(count)
    }
}

impl Running for TypedRun<'_> {
    fn finish(mut self: Box<Self>) -> Result<Outcome> {
        io::copy(&mut self, &mut io::sink()).cannot("type the program's input")?;
        let Self { run, errors, dialogue, passed_on, written, limit, .. } = *self;
        let mut outcome = run.into_outcome()?;
        if written > limit {
            outcome.ending = Ending::Exceeded(Limit::Output);
        }
        Ok(Outcome {
            output: Bytes(passed_on),
            stderr: errors,
            dialogue: Some(Box::new(dialogue)),
            ..outcome
        })
    }
}
