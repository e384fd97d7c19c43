use std::process::ExitCode;

use casegrader::{cli, process};

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    match args.get(1) {
        Some(first) if first == process::LAUNCHER_ARGUMENT => process::serve(),
        _ => cli::main(args),
    }
}
