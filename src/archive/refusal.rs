//! Why a zip was not unpacked.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::{ArchiveEntry, BudgetLimit, MAX_DEPTH, MAX_NAME_BYTES};

#[derive(Debug)]
pub enum UnpackError {
    /// The entry of this name is to blame.
    Entry(PathBuf, EntryFault),
    Limit(BudgetLimit),
    /// The zip is not to blame: the disk is full, say.
    Disk(io::Error),
}

/// What kept one entry from being written.
#[derive(Debug)]
pub enum EntryFault {
    Absolute,
    LeadsOut,
    TooDeep,
    NameTooLong,
    ImpossibleName,
    Clash,
    Link,
    LinkLeadsOut,
    LargerThanStated,
    Damaged(String),
    Disk(io::Error),
}

impl EntryFault {
    pub(super) fn damaged(cause: impl fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub(super) fn of(self, entry: &ArchiveEntry) -> UnpackError {
        match self {
            Self::Disk(error) => UnpackError::Disk(error),
            fault => UnpackError::Entry(entry.name.clone(), fault),
        }
    }
}

/// Sorts the errors of writing.
impl From<io::Error> for EntryFault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotADirectory => Self::Clash,
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => Self::ImpossibleName,
            _ => Self::Disk(error),
        }
    }
}

/// Continues a sentence that starts with the entry's name.
impl fmt::Display for EntryFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absolute => f.write_str("has an absolute name"),
            Self::LeadsOut => f.write_str("leads out of its folder"),
            Self::TooDeep => write!(f, "lies more than {MAX_DEPTH} folders deep"),
            Self::NameTooLong => write!(f, "has a name of more than {MAX_NAME_BYTES} bytes"),
            Self::ImpossibleName => f.write_str("has a name that no file can have"),
            Self::Clash => f.write_str("has the name of another"),
            Self::Link => f.write_str("is a link"),
            Self::LinkLeadsOut => f.write_str("is a link to something that is not in the zip"),
            Self::LargerThanStated => f.write_str("is larger than the zip says"),
            Self::Damaged(cause) => write!(f, "cannot be read: {cause}"),
            Self::Disk(error) => write!(f, "cannot be written: {error}"),
        }
    }
}

impl fmt::Display for UnpackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(name, fault) => write!(f, "the entry `{}` {fault}", name.display()),
            Self::Limit(limit) => write!(f, "it unpacks past {limit}"),
            Self::Disk(error) => write!(f, "cannot unpack: {error}"),
        }
    }
}
