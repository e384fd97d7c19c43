//! The checkers of CMS, the contest system of the IOI.

use std::ffi::OsString;

use super::{Convention, Paths, Reply, Ruling, message, number};
use crate::problem::scoring::{Mark, Points};

const FOR_ADMINS: &str = "ADMIN_MESSAGE:";

/// A config cannot give an interactor this protocol.
pub const CONVENTION: Convention = Convention {
    checker_args: args,
    interactor_args: args,
    uses_feedback: false,
    may_accept: |code| code == 0,
    valid_input: 0,
    parse,
};

fn args(paths: Paths) -> Vec<OsString> {
    vec![paths.input, paths.answer, paths.output]
}

/// The first line of stdout is the score, and the first of stderr is for the contestant.
fn parse(reply: &Reply) -> Result<Ruling, String> {
    if reply.code != 0 {
        return Err(format!("exit code {}, where the CMS protocol always has 0", reply.code));
    }
    let (score, after_score) = first_line(reply.stdout);
    let share = number(score.trim())?;
    // Checkers from COCI print their message after the score.
    let said = if reply.stderr.trim().is_empty() { after_score } else { reply.stderr };
    let (public, private) =
        if said.starts_with(FOR_ADMINS) { ("", said) } else { first_line(said) };
    let public = match public.trim() {
        "translate:success" => "Output is correct",
        "translate:wrong" => "Output is not correct",
        "translate:partial" => "Output is partially correct",
        other => other,
    };
    let accepted = !share.is_zero();
    let is_part = accepted && share != Points::whole(1);
    Ok(Ruling {
        accepted,
        award: is_part.then_some(Mark::Fraction(share)),
        message: message(public),
        judge_message: message(&private.replace(FOR_ADMINS, "")),
    })
}

fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}
