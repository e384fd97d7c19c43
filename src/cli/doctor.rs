//! `grader doctor`: what this machine can run, and how it is confined.

use super::Exit;
use crate::error::Result;
use crate::process::Sandbox;
use crate::report::terminal::{Console, field};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn main(_: &Args) -> Result<Exit> {
    let mut console = Console::new(false);
    let isolation = Sandbox::new(Vec::new(), Vec::new()).isolation()?;
    console.print(&field(console.look, "sandbox", &isolation.to_string()));
    console.finish().map(|()| Exit::Passed)
}
