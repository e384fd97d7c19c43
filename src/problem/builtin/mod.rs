//! Problems whose roles the grader fills itself. This is the only place that ties Snake to them.
//!
//! Inputs and outputs are bytes here, so that callers treat a built-in role like an external one.

mod snake;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use self::snake::SnakeProblem;
use super::roles::{Roles, Simulator};

/// That of the problem which is assumed where nothing at all is declared.
pub const DEFAULT_SIMULATOR: Simulator = &SnakeProblem;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Builtin {
    Snake,
}

impl Builtin {
    /// Takes each job in the two roles that no program has.
    pub fn fill(self, roles: &mut Roles) {
        roles.inputs.adopt(Arc::new(SnakeProblem));
        roles.answers.adopt(&SnakeProblem);
    }
}
