//! `grader kit`: what students need to run the visible cases themselves.

use std::path::PathBuf;

use super::Exit;
use super::flags::Flags;
use crate::base::units::count;
use crate::error::Result;
use crate::kit::{self, Kit};
use crate::report::terminal::{Console, fact};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A new folder, or a new file that ends in .zip
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

pub fn main(args: &Args) -> Result<Exit> {
    let set = args.flags.load_all(|_| {})?.all()?;
    kit::refuse_place(&args.out, &set)?;
    let kit = Kit::of(&set)?;
    kit.write(&args.out)?;

    let mut console = Console::new(false);
    let look = console.look;
    for name in kit.files.keys() {
        console.print(&fact(look, "holds", &crate::platform::name_of(name)));
    }
    let all: usize = set.each().map(|problem| problem.cases.len()).sum();
    let (hidden, visible) =
        (count(all - kit.cases, "hidden case"), count(kit.cases, "visible case"));
    console.print(&fact(look, "left out", &format!("{hidden}, the points, and all other files")));
    console.print(&fact(look, "wrote", &format!("{}, with {visible}", args.out.display())));
    console.finish().map(|()| Exit::Passed)
}
