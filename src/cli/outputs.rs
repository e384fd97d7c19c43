//! The report files that a command can be asked for.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::atomic;
use crate::error::{Context, Error, Result};
use crate::judge::Results;
use crate::problem::ReportSettings;
use crate::process::stop;
use crate::report::json;
use crate::report::terminal::Console;

type Format = fn(&Results, &mut dyn Write) -> io::Result<()>;

#[derive(Debug, Default, Clone, clap::Args)]
#[command(next_help_heading = "Reports (- is stdout)")]
pub struct Outputs {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
}

impl Outputs {
    fn wanted(&self) -> impl Iterator<Item = (&Path, Format)> {
        let formats: [(_, Format); _] = [(&self.json, json::write)];
        formats.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    /// The files to be written, which programs must not read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.wanted().map(|(path, _)| path.to_owned()).filter(|path| !is_stdout(path)).collect()
    }

    pub fn any(&self) -> bool {
        self.wanted().next().is_some()
    }

    /// Where human output goes. Fails, before any work is done, if the reports cannot all be made.
    pub fn console(&self, settings: &ReportSettings) -> Result<Console> {
        let on_stdout = self.wanted().filter(|(path, _)| is_stdout(path)).count();
        if on_stdout > 1 {
            return Err(
                Error::new("only one report can go to stdout").advise("give the others a file")
            );
        }
        if let Some(folder) = self.paths().into_iter().find(|path| path.is_dir()) {
            return Err(
                Error::new("a report needs a file name, and this is a folder").in_file(folder)
            );
        }
        let mut console = Console::new(on_stdout == 1);
        console.look.context = settings.context.unwrap_or(console.look.context);
        Ok(console)
    }

    /// Writes every report, even if one fails.
    pub fn write(&self, results: &Results) -> Result<()> {
        let write = |(path, format): (&Path, Format)| match is_stdout(path) {
            true => to_stdout(|out| format(results, out)),
            false => atomic::write(path, |out| format(results, out)),
        };
        self.wanted().map(write).fold(Ok(()), Result::and)
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Writes to stdout. If its reader has gone, that stops the command as SIGPIPE would.
pub fn to_stdout(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            stop::request(libc::SIGPIPE);
            Ok(())
        }
        written => written.cannot("write to stdout"),
    }
}
