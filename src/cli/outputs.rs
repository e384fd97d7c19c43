//! The report files that a command can be asked for.

use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::overwrite::{Guard, Signature, resolved};
use crate::base::atomic;
use crate::error::{Context, Error, Result};
use crate::problem::ReportSettings;
use crate::process::stop;
use crate::report::terminal::Console;
use crate::report::{baseline, github, gradescope, html, json, junit};
use crate::results::Results;

type ReportWriter = fn(&Results, &mut dyn Write) -> io::Result<()>;

#[derive(Debug, Default, Clone, clap::Args)]
#[command(next_help_heading = "Reports (- is stdout)")]
pub struct Outputs {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML, for GitLab or Jenkins
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write a page that works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write Gradescope's results.json, which keeps hidden cases hidden
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
    /// In that file, show the hidden cases' verdicts and the score only after the due date
    #[arg(long, requires = "gradescope")]
    pub hold_hidden: bool,
    /// Only `run` and `report` have a flag for it.
    #[arg(skip)]
    pub baseline: Option<PathBuf>,
}

impl Outputs {
    fn wanted(&self) -> impl Iterator<Item = (&Path, ReportWriter, Signature)> {
        let for_gradescope =
            if self.hold_hidden { gradescope::write_holding_hidden } else { gradescope::write };
        let formats: [(_, ReportWriter, _); _] = [
            (&self.json, json::write, Signature::JSON),
            (&self.junit, junit::write, Signature::JUNIT),
            (&self.html, html::write, Signature::HTML),
            (&self.gradescope, for_gradescope, Signature::GRADESCOPE),
            (&self.baseline, baseline::write, Signature::BASELINE),
        ];
        let all = formats.into_iter();
        all.filter_map(|(path, format, signature)| Some((path.as_deref()?, format, signature)))
    }

    /// The files to be written, which programs must not read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.wanted().map(|(path, ..)| path.to_owned()).filter(|path| !is_stdout(path)).collect()
    }

    /// Whether [`Self::write`] has anything to do.
    pub fn any(&self) -> bool {
        self.wanted().next().is_some() || in_github_actions()
    }

    /// Where human output goes. Fails, before any work is done, if the reports cannot all be made.
    pub fn console(&self, settings: &ReportSettings, guard: &Guard) -> Result<Console> {
        let on_stdout = self.wanted().filter(|(path, ..)| is_stdout(path)).count();
        if on_stdout > 1 {
            return Err(
                Error::new("only one report can go to stdout").advise("give the others a file")
            );
        }
        let mut taken = Vec::new();
        for (path, _, signature) in self.wanted().filter(|(path, ..)| !is_stream(path)) {
            guard.report(path, signature)?;
            let is_device = path.metadata().is_ok_and(|found| !found.is_file());
            if taken.contains(&resolved(path)) && !is_device {
                let error = Error::new("two reports would go to this file").in_file(path);
                return Err(error.advise("give each its own"));
            }
            taken.push(resolved(path));
        }
        let mut console = Console::new(on_stdout == 1);
        console.look.context = settings.context.unwrap_or(console.look.context);
        Ok(console)
    }

    /// Writes every report, even if one fails.
    pub fn write(&self, results: &Results) -> Result<()> {
        let write = |(path, format, signature): (&Path, ReportWriter, Signature)| {
            if is_stdout(path) {
                return to_stdout(|out| format(results, out));
            }
            if is_stream(path) {
                let mut out = BufWriter::new(
                    File::options().append(true).open(path).cannot_at("write", path)?,
                );
                return format(results, &mut out)
                    .and_then(|()| out.flush())
                    .cannot_at("write", path);
            }
            // Something else may have been put there during the run.
            Guard::default().report(path, signature)?;
            atomic::write(path, |out| format(results, out))
        };
        let written = self.wanted().map(write).fold(Ok(()), Result::and);
        if in_github_actions() { written.and(self.tell_github(results)) } else { written }
    }

    fn tell_github(&self, results: &Results) -> Result<()> {
        let workspace = env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
        let workspace = workspace.or_else(|| env::current_dir().ok()).unwrap_or_default();
        let annotate = |out: &mut dyn Write| github::annotate(results, &workspace, out);
        // The runner reads commands from both streams.
        match self.wanted().any(|(path, ..)| is_stdout(path)) {
            true => annotate(&mut io::stderr().lock()).cannot("write to stderr")?,
            false => to_stdout(annotate)?,
        }
        let Some(path) = env::var_os("GITHUB_STEP_SUMMARY") else { return Ok(()) };
        let append = |mut file: File| {
            file.write_all(github::summary(results, file.metadata()?.len()).as_bytes())
        };
        match File::options().append(true).create(true).open(&path) {
            // A container may be given the runner's variables without its folders.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            opened => opened.and_then(append).cannot_at("add to the job summary", &path),
        }
    }
}

fn in_github_actions() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Whether it names what the shell has opened. A file behind that is added to, and not replaced.
fn is_stream(path: &Path) -> bool {
    is_stdout(path)
        || ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name))
}

/// Writes to stdout. If its reader has gone, that stops the command as SIGPIPE would.
pub fn to_stdout(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            stop::request_for_closed_output();
            Ok(())
        }
        written => written.cannot("write to stdout"),
    }
}
