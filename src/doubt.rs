//! Why a failure may be the grader's fault, or the machine's, and not the program's.
//!
//! A lost point needs the student's own fault. Each layer that sees another possible cause names
//! it with a [`Doubt`]. A submission that loses points and has one gets no score until a person
//! has looked, and none of its doubted results is reused.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The texts hold users' names for things, and may tell of a hidden case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The sandbox refused this call, which honest programs make too.
    RefusedCall(String),
    /// The machine ran short of this, such as `disk space in /tmp`, within the program's limits.
    Shortage(String),
    /// This uploaded file was not read, and may be the work.
    UnreadFile(String),
    /// No problem of a set takes this source file.
    UnclaimedFile(String),
    /// This module, header or library is neither in the submission nor installed.
    NotInstalled(String),
    /// It imports this file, which lies beside it and so is not part of a program of one file.
    BesideSource(String),
    /// Each of these files passes a case that the other fails.
    TwoPrograms(String, String),
    /// So many of its files can start a program that some were not tried.
    ManyPrograms(usize),
    /// It links only if one of two sources that define the same name is left out.
    ClashingSources,
    /// The library of this header is installed, and was not linked.
    UnlinkedLibrary(String),
    /// The compiler did not get to its own verdict. The text completes "it was stopped".
    CompilerStopped(String),
    /// It left stdin unread and opens this file of its own, as it may only if the file is there.
    OwnInput(String),
    /// The strings of this source, or this name, are in a legacy encoding that could only be guessed.
    UnsureEncoding(String),
    /// This notebook does not compile. Or it gives no answer, and `command` in it was not run.
    NotPlainPython { notebook: String, command: Option<String> },
    /// This file says how to build the program, and was not used.
    IgnoredBuildFile(String),
    /// The project asks for a newer toolchain than the one that is installed.
    NewerToolchain { wanted: String, found: String },
    /// No program of a whole class builds.
    NobodyBuilds,
    /// The problem's own reference solution fails in the same way.
    ReferenceFailsAlike,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RefusedCall(call) => write!(f, "the sandbox refused {call}"),
            Self::Shortage(what) => write!(f, "this machine ran out of {what}"),
            Self::UnreadFile(file) => write!(f, "{file} was not read, and may be the work"),
            Self::UnclaimedFile(file) => {
                write!(f, "no problem claims {file}, which may be the work")
            }
            Self::NotInstalled(name) => write!(f, "it needs {name}, which is not installed here"),
            Self::BesideSource(name) => write!(
                f,
                "it needs {name}, and one file sees nothing beside it: run its folder, with --entry"
            ),
            Self::TwoPrograms(one, other) => {
                write!(
                    f,
                    "{one} and {other} each pass a case that the other fails: --entry chooses"
                )
            }
            Self::ManyPrograms(count) => {
                write!(f, "not all of its {count} programs were tried: --entry chooses")
            }
            Self::ClashingSources => {
                f.write_str("two sources define one name: `submission.ignore` leaves one out")
            }
            Self::UnlinkedLibrary(header) => write!(f, "the library of {header} was not linked"),
            Self::CompilerStopped(how) => write!(f, "the compiler was stopped {how}"),
            Self::OwnInput(file) => write!(f, "it may have read its own {file} and not the input"),
            Self::UnsureEncoding(file) => {
                write!(f, "the encoding of {file} is a guess, which --encoding settles")
            }
            Self::NotPlainPython { notebook, command: None } => {
                write!(f, "{notebook} is not plain Python, and may run under IPython")
            }
            Self::NotPlainPython { notebook, command: Some(command) } => {
                write!(f, "{notebook} may need IPython, for `{command}`")
            }
            Self::IgnoredBuildFile(file) => {
                write!(f, "it was built without its {file}, which `submission.build` can run")
            }
            Self::NewerToolchain { wanted, found } => {
                write!(f, "it asks for {wanted}, and this machine has {found}")
            }
            Self::NobodyBuilds => f.write_str("no program of the class builds"),
            Self::ReferenceFailsAlike => f.write_str("the reference fails in the same way"),
        }
    }
}
