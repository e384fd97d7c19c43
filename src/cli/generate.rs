//! Not built yet.

use super::Exit;
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn main(_: &Args) -> Result<Exit> {
    Err(Error::new("this command is not built yet"))
}
