use std::process::ExitCode;

use casegrader::{cli, process};

fn main() -> ExitCode {
    process::with_launchers(|| cli::main(std::env::args_os().collect()))
}
