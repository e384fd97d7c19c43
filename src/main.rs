use std::process::ExitCode;

use casegrader::process;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == process::LAUNCHER_ARGUMENT) {
        return process::serve();
    }
    ExitCode::FAILURE
}
