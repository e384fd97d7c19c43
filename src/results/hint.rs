//! The likely cause of a failure, and what to try. `report/` puts it into words.

use serde::{Deserialize, Serialize};

use super::Verdict;
use super::reason::Reason;

#[derive(Debug, Clone, PartialEq)]
pub enum Hint {
    /// It seems to open a file, and its input is on stdin.
    OpensFile,
    /// It seems to open another file than this one, which holds its input.
    InputIsIn(String),
    OpensRelativeStdin,
    /// What the input was saved with, such as a BOM.
    InputSavedWith(String),
    /// By the rules of this built-in problem, the answer is another.
    WrongStoredAnswer {
        problem: String,
        right: String,
    },
    /// It was killed. This is how its language flushes output.
    OutputLostInBuffer(String),
    /// Both sides of a dialogue were waiting to read.
    Deadlock {
        program_spoke_last: bool,
    },
    /// Both were waiting, and the interactor sent something once the program was gone.
    InteractorSpokeLate,
    /// The number of the pass that failed, if that is not the first.
    LaterPass(usize),
    EndedWith(Reason),
    /// What the output differs by, for a student, who cannot change the comparison.
    DiffersOnlyBy(String),

    DeclareNamedFiles,
    NeedsOutsideFiles,
    WouldPassWith(Setting),
    /// The case has no answer, and the program printed something.
    UnexpectedOutput,
    /// Cases ran side by side in one folder, where this file was written, or some came or went.
    SharedFolder(Option<String>),
    /// The case's own folder lacks the file that this argument names.
    NotInFreshFolder(String),
    /// It has `xfail`, but fails worse, with this verdict.
    WorseThanXfail(Verdict),
    NoUpdateAfterExitCode,
    NoUpdateOfChosenLines,
    /// Why else `--update` wrote nothing.
    NoUpdate(String),
}

impl Hint {
    /// The others are for whoever can change the settings.
    pub fn is_for_students(&self) -> bool {
        !matches!(
            self,
            Self::DeclareNamedFiles
                | Self::NeedsOutsideFiles
                | Self::WouldPassWith(_)
                | Self::UnexpectedOutput
                | Self::SharedFolder(_)
                | Self::NotInFreshFolder(_)
                | Self::WorseThanXfail(_)
                | Self::NoUpdateAfterExitCode
                | Self::NoUpdateOfChosenLines
                | Self::NoUpdate(_)
        )
    }
}

/// A setting that would let a failing case pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    IgnorePrompts,
    Contains,
    IgnorePromptsAndContains,
    AnyExitCode,
}

impl Setting {
    pub fn as_written(self) -> &'static str {
        match self {
            Self::IgnorePrompts => "`prompts = \"ignore\"` under [compare]",
            Self::Contains => "`mode = \"contains\"` under [compare]",
            Self::IgnorePromptsAndContains => {
                "`prompts = \"ignore\"` and `mode = \"contains\"` under [compare]"
            }
            Self::AnyExitCode => "`exit_code = \"any\"`",
        }
    }
}
