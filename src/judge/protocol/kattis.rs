//! The output validators of the Kattis and ICPC problem package format.

use std::ffi::OsString;

use super::{Convention, Paths, Reply, Ruling, message, number};
use crate::problem::scoring::Mark;

/// The file in the feedback folder that holds the input of another pass.
pub const NEXT_PASS: &str = "nextpass.in";

const ACCEPT: i32 = 42;
const REJECT: i32 = 43;

pub const CONVENTION: Convention = Convention {
    checker_args: args,
    interactor_args: args,
    uses_feedback: true,
    may_accept: |code| code == ACCEPT,
    valid_input: ACCEPT,
    parse,
};

/// The folder's name must end in a separator.
fn args(paths: Paths) -> Vec<OsString> {
    vec![paths.input, paths.answer, paths.feedback.join("").into()]
}

fn parse(reply: &Reply) -> Result<Ruling, String> {
    let (code, read) = (reply.code, reply.feedback);
    if code != ACCEPT && code != REJECT {
        let said = read("judgeerror.txt").or_else(|| read("judgemessage.txt"));
        let said = said.map(|text| format!(" ({text})")).unwrap_or_default();
        return Err(format!("exit code {code}, where the Kattis protocol has 42 and 43{said}"));
    }
    let award = match (read("score.txt"), read("score_multiplier.txt")) {
        _ if code == REJECT => None,
        (Some(_), Some(_)) => return Err("it wrote both score.txt and score_multiplier.txt".into()),
        (Some(points), None) => Some(Mark::Points(number(&points)?)),
        (None, Some(share)) => Some(Mark::Fraction(number(&share)?)),
        (None, None) => None,
    };
    Ok(Ruling {
        accepted: code == ACCEPT,
        award,
        message: message(&read("teammessage.txt").unwrap_or_default()),
        judge_message: message(read("judgemessage.txt").as_deref().unwrap_or(reply.stderr)),
    })
}
