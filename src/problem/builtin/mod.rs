//! Problems whose roles the grader fills itself. This is the only place that ties Snake to them.
//!
//! Inputs and outputs are bytes here, so that callers treat a built-in role like an external one.

mod inputs;
mod simulator;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::simulator::{Clues, Simulator};
use super::roles::{MAX_MODELLED_BYTES, Roles};
use crate::error::{Error, Result};
use crate::snake::Game;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Builtin {
    Snake,
}

impl Builtin {
    /// Takes each job in the two roles that no program has.
    pub fn fill(self, roles: &mut Roles) {
        roles.inputs.adopt(Arc::new(inputs::SnakeInputs));
        roles.answers.adopt(Simulator);
    }
}

fn parse(input: &[u8]) -> Result<Game> {
    if input.len() > MAX_MODELLED_BYTES {
        return Err(Error::new("too long for a Snake input: the limit is 16 MiB"));
    }
    Ok(Game::parse(input)?)
}
