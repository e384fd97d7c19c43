//! `grader snake`: the simulator as a program of its own.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use super::Exit;
use crate::error::{Context, Error, Result};
use crate::judge::Data;
use crate::problem::{DEFAULT_SIMULATOR, MAX_MODELLED_BYTES};
use crate::report::terminal::{Console, replay};
use crate::snake::Game;

const EXAMPLES: &str = "\
Examples:
  grader snake < cases/sample/1.in
  grader snake cases/sample/2.in --replay
  grader check --problem snake      Other commands take the problem in this way";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The input [default: stdin]
    file: Option<PathBuf>,
    /// Draw the game: animated on a terminal, and as plain frames when piped
    #[arg(long)]
    replay: bool,
}

pub fn main(args: &Args) -> Result<Exit> {
    let path = args.file.as_ref().filter(|path| path.as_os_str() != "-");
    let data = match path {
        Some(path) => Data::File(path.clone()),
        None => {
            if io::stdin().is_terminal() {
                Console::new(true).print("Type or paste a Snake input, and end it with Ctrl-D.\n");
            }
            let mut input = Vec::new();
            io::stdin()
                .take(MAX_MODELLED_BYTES as u64 + 1)
                .read_to_end(&mut input)
                .cannot("read stdin")?;
            Data::Memory(input)
        }
    };
    let input = data.for_model()?;
    let answer = DEFAULT_SIMULATOR
        .solve(&input)
        .map_err(|fault| fault.in_file(path.map_or("<stdin>".as_ref(), PathBuf::as_path)))?;

    let mut console = Console::new(false);
    if args.replay {
        replay::show(&mut console, &Game::parse(&input).map_err(Error::new)?);
    }
    console.print(&String::from_utf8_lossy(&answer));
    console.finish().map(|()| Exit::Passed)
}
