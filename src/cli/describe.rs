//! `grader completions` and `grader schema`: the interface, described for shells and editors.

use clap_complete::Shell;

use super::Exit;
use super::outputs::to_stdout;
use crate::error::Result;
use crate::problem::config_schema;

const EXAMPLES: &str = "\
Examples:
  grader completions bash > ~/.local/share/bash-completion/completions/grader
  grader completions zsh > ~/.zfunc/_grader
  grader completions fish > ~/.config/fish/completions/grader.fish";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn completions(args: &Args, mut command: clap::Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "grader", &mut script);
    to_stdout(|out| out.write_all(&script)).map(|()| Exit::Passed)
}

pub fn schema() -> Result<Exit> {
    to_stdout(|out| writeln!(out, "{:#}", config_schema().as_value())).map(|()| Exit::Passed)
}
