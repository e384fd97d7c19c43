//! Checkers, and the three protocols in which they and interactors give a verdict.
//!
//! A checker gets its files as descriptors that it can only read, so the output reaches it as
//! data and nothing else. Whatever a protocol does not define is a failure of the checker.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;

use super::Judge;
use super::attempt::Trial;
use super::data::Data;
use super::pool::{Slot, Worker};
use super::results::{CaseResult, Verdict};
use super::tool::{KATTIS_ACCEPT, Tool};
use crate::error::{Error, Result};
use crate::problem::scoring::{Mark, Points, Scale};
use crate::problem::{Protocol, Role};
use crate::process::{Ending, Job, Outcome, Scratch};
use crate::text::Raw;

const KATTIS_REJECT: i32 = 43;
const TESTLIB_POINTS: i32 = 7;
/// How much of a message is kept.
const MESSAGE_KEPT: usize = 1000;

/// A checker or an interactor.
pub(super) struct Checker {
    pub tool: Tool,
    pub protocol: Protocol,
}

/// What a checker decided.
pub(super) struct Ruling {
    pub accepted: bool,
    /// The number that it gave with an acceptance.
    pub award: Option<Mark>,
    pub message: Raw,
}

impl Checker {
    pub fn build(judge: &Judge, worker: &mut Worker, role: &Role, noun: &str) -> Result<Self> {
        Ok(Self { tool: judge.tool(worker, &role.source, noun)?, protocol: role.protocol })
    }

    /// Whether this ending can be anything but a rejection or a failure.
    pub fn may_accept(&self, ending: Ending) -> bool {
        match self.protocol {
            Protocol::Kattis => ending == Ending::Exited(KATTIS_ACCEPT),
            Protocol::Testlib | Protocol::Cms => {
                matches!(ending, Ending::Exited(0 | TESTLIB_POINTS))
            }
        }
    }

    /// Reads the verdict of a finished run. `feedback` is the folder that a Kattis checker wrote to.
    pub fn ruling(
        &self,
        outcome: &Outcome,
        stdout: &[u8],
        feedback: Option<&Scratch>,
        scale: Scale,
    ) -> Result<Ruling> {
        let Ending::Exited(code) = outcome.ending else { return Err(self.tool.broke(outcome)) };
        let kept = [&outcome.stderr.head[..], &outcome.stderr.tail].concat();
        let stderr = String::from_utf8_lossy(&kept);
        let ruling = match self.protocol {
            Protocol::Testlib => {
                testlib(code, &stderr, stdout, scale, self.tool.program.language())
            }
            Protocol::Kattis => kattis(code, &stderr, feedback),
            Protocol::Cms => cms(code, &stderr, stdout),
        };
        ruling.map_err(|how| self.tool.failed(&how, outcome))
    }

    fn run(
        &self,
        worker: &mut Worker,
        trial: &Trial,
        [input, answer, output]: [&Data; 3],
        scale: Scale,
    ) -> Result<Ruling> {
        let launcher = worker.launchers.get(Slot::Tool(self.tool.slot));
        let (files, stdin) = match self.protocol {
            Protocol::Testlib => (vec![input, output, answer], None),
            Protocol::Cms => (vec![input, answer, output], None),
            Protocol::Kattis => (vec![input, answer], Some(output.file()?)),
        };
        let feedback = stdin
            .as_ref()
            .map(|_| launcher.scratch(&self.tool.command, &self.tool.limits))
            .transpose()?;
        let args =
            (0..files.len()).map(Job::file_name).chain(feedback.as_ref().map(feedback_argument));
        let args: Vec<_> = args.chain(trial.settings.checker_args.iter().map(Into::into)).collect();
        let files = files.into_iter().map(Data::file).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = files.iter().map(File::as_fd).collect();
        let job =
            Job { stdin: stdin.as_ref().map(File::as_fd), files: &files, ..self.tool.job(&args) };
        let (stdout, outcome) = launcher.capture(job)?;
        self.ruling(&outcome, &stdout.head, feedback.as_ref(), scale)
    }
}

impl Judge {
    /// Asks each checker in turn, until one rejects.
    pub(super) fn check(
        &self,
        worker: &mut Worker,
        trial: &Trial,
        output: &Data,
    ) -> Result<CaseResult> {
        let input = trial.input.as_fed(trial.settings)?;
        let answer = trial
            .answer
            .as_ref()
            .map_or(Ok(Data::default()), |answer| answer.as_fed(trial.settings))?;
        let mut result = CaseResult::new(Verdict::Accepted);
        for checker in &self.checkers {
            let ruling =
                checker.run(worker, trial, [&input, &answer, output], self.problem.roles.scale)?;
            let next = self.ruled(checker, trial, ruling)?;
            if next.verdict == Verdict::WrongAnswer {
                return Ok(next);
            } else if result.award.is_none() {
                result = next;
            }
        }
        Ok(result)
    }

    /// Whether a checker's number is full marks, which depends on what the case is worth.
    fn standing(&self, checker: &Checker, trial: &Trial, award: &Mark) -> Result<Verdict> {
        let status = self.problem.scheme.status_of(trial.case.unwrap_or(0), award);
        status
            .map(Into::into)
            .map_err(|why| Error::new(format!("the {} failed: {why}", checker.tool.name)))
    }

    pub(super) fn ruled(
        &self,
        checker: &Checker,
        trial: &Trial,
        ruling: Ruling,
    ) -> Result<CaseResult> {
        let Ruling { accepted, award, message } = ruling;
        let verdict = match &award {
            _ if !accepted => Verdict::WrongAnswer,
            None => Verdict::Accepted,
            Some(award) => self.standing(checker, trial, award)?,
        };
        let nothing = matches!(&award, Some(Mark::Fraction(number) | Mark::Points(number)) if number.is_zero());
        let verdict =
            if verdict == Verdict::Partial && nothing { Verdict::WrongAnswer } else { verdict };
        let mut result = CaseResult::new(verdict);
        let first_line = String::from_utf8_lossy(&message)
            .lines()
            .next()
            .map(|line| line.chars().take(120).collect());
        if verdict != Verdict::Accepted {
            let said: String =
                first_line.unwrap_or_else(|| format!("rejected by the {}", checker.tool.name));
            result = result.because(match &award {
                Some(Mark::Fraction(share)) if !nothing => format!("{share} of its points: {said}"),
                Some(Mark::Points(points)) if !nothing => format!("{points} points: {said}"),
                _ => said,
            });
        }
        if !message.is_empty() {
            result.detail_mut().message = Some(message);
        }
        Ok(CaseResult { award: award.map(Box::new), ..result })
    }
}

/// The folder for a Kattis checker's files. Its name must end in a separator.
pub(super) fn feedback_argument(feedback: &Scratch) -> OsString {
    feedback.name().join("").into()
}

fn testlib(
    code: i32,
    stderr: &str,
    stdout: &[u8],
    scale: Scale,
    language: &str,
) -> Result<Ruling, String> {
    let printed = String::from_utf8_lossy(stdout);
    let message = message(if stderr.trim().is_empty() { &printed } else { stderr });
    // testlib's own verdict comes last, after anything that the checker wrote to stderr itself.
    let after = |prefix| stderr.lines().rev().find_map(|line| line.strip_prefix(prefix));
    let rejects = ["wrong answer", "wrong output format", "unexpected eof"]
        .iter()
        .any(|prefix| stderr.starts_with(prefix));
    let award = match (code, stderr.strip_prefix("partially correct (")) {
        (_, Some(rest)) => Some(Scale::Percent.mark(number(rest.split(')').next())?)),
        (0, None) => None,
        (TESTLIB_POINTS, None) => Some(
            scale.mark(number(after("points ").and_then(|rest| rest.split_whitespace().next()))?),
        ),
        (1 | 2, None) if !rejects && shows_a_crash(language, stderr) => {
            return Err(format!("it crashed, with exit code {code}"));
        }
        (1 | 2, None) => return Ok(Ruling { accepted: false, award: None, message }),
        (4 | 8, None) if rejects => return Ok(Ruling { accepted: false, award: None, message }),
        (3, None) => {
            return Err(
                "exit code 3, which reports a fault in the input, the answer or itself".into()
            );
        }
        _ => return Err(format!("exit code {code}, which is no verdict in the testlib protocol")),
    };
    Ok(Ruling { accepted: true, award, message })
}

/// Whether stderr is that of a runtime dying of an uncaught error, with an exit code that testlib
/// would take for a rejection. A checker may quote the output, so only its own language counts.
fn shows_a_crash(language: &str, stderr: &str) -> bool {
    let has_line = |start: &str| stderr.lines().any(|line| line.starts_with(start));
    let last = stderr.trim_end().lines().next_back().unwrap_or_default();
    let python = || has_line("Traceback (most recent call last):") && has_line("  File \"");
    // `/path/check.sh: line 3: ...` from bash, and `/path/check.sh: 3: ...` from dash.
    let shell = || match last.splitn(3, ": ").collect::<Vec<_>>()[..] {
        [path, line, _] => {
            path.starts_with('/') && line.trim_start_matches("line ").parse::<u32>().is_ok()
        }
        _ => false,
    };
    match language {
        "c" | "cpp" | "rust" | "executable" => false,
        "python" | "pypy" => python(),
        "java" | "kotlin" => has_line("Exception in thread \""),
        "javascript" => last.starts_with("Node.js v"),
        "go" => has_line("goroutine "),
        "shell" => shell(),
        _ => python() || shell(),
    }
}

fn kattis(code: i32, stderr: &str, feedback: Option<&Scratch>) -> Result<Ruling, String> {
    let read = |name: &str| {
        let mut text = Vec::new();
        feedback?.open(name)?.take(8 * MESSAGE_KEPT as u64).read_to_end(&mut text).ok()?;
        Some(String::from_utf8_lossy(&text).trim().to_owned()).filter(|text| !text.is_empty())
    };
    if !matches!(code, KATTIS_ACCEPT | KATTIS_REJECT) {
        let said = read("judgeerror.txt")
            .or_else(|| read("judgemessage.txt"))
            .map(|text| format!(" ({text})"));
        return Err(format!(
            "exit code {code}, where the Kattis protocol has 42 and 43{}",
            said.unwrap_or_default()
        ));
    }
    let said: Vec<_> =
        ["judgemessage.txt", "teammessage.txt"].into_iter().filter_map(read).collect();
    let message = if said.is_empty() { message(stderr) } else { message(&said.join("\n")) };
    let award = match (read("score.txt"), read("score_multiplier.txt")) {
        _ if code == KATTIS_REJECT => None,
        (Some(_), Some(_)) => return Err("it wrote both score.txt and score_multiplier.txt".into()),
        (Some(points), None) => Some(Mark::Points(number(Some(&points))?)),
        (None, Some(share)) => Some(Mark::Fraction(number(Some(&share))?)),
        (None, None) => None,
    };
    Ok(Ruling { accepted: code == KATTIS_ACCEPT, award, message })
}

fn cms(code: i32, stderr: &str, stdout: &[u8]) -> Result<Ruling, String> {
    if code != 0 {
        return Err(format!("exit code {code}, where the CMS protocol always has 0"));
    }
    let printed = String::from_utf8_lossy(stdout);
    let (score, rest) = printed.split_once('\n').unwrap_or((&printed, ""));
    let share = number(Some(score.trim()))?;
    let said = match stderr.trim() {
        "translate:success" => "Output is correct",
        "translate:wrong" => "Output is not correct",
        "translate:partial" => "Output is partially correct",
        // Checkers from COCI print their message after the score.
        "" => rest,
        said => said,
    };
    let accepted = !share.is_zero();
    let award = (accepted && share != Points::whole(1)).then_some(Mark::Fraction(share));
    Ok(Ruling { accepted, award, message: message(said) })
}

fn number(text: Option<&str>) -> Result<Points, String> {
    let text = text.unwrap_or_default();
    text.parse().map_err(|_| {
        format!("its score `{}` is not a number", text.chars().take(40).collect::<String>())
    })
}

fn message(text: &str) -> Raw {
    let text = text.trim();
    text[..text.floor_char_boundary(MESSAGE_KEPT)].into()
}
