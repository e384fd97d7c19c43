//! How much may be unpacked.

use std::collections::HashSet;
use std::fmt;

use super::ArchiveEntry;
use crate::base::units::Bytes;

/// Share one between a zip and the zips inside it.
#[derive(Debug, Clone)]
pub struct Budget {
    max_bytes: Bytes,
    max_entries: u64,
    bytes: u64,
    entries: u64,
}

/// The bound that would be passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BudgetLimit {
    Size(Bytes),
    /// Of files and folders.
    Entries(u64),
}

impl fmt::Display for BudgetLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(max) => write!(f, "the limit of {max}"),
            Self::Entries(max) => write!(f, "the limit of {max} files and folders"),
        }
    }
}

impl Budget {
    pub fn new(max_bytes: Bytes, max_entries: u64) -> Self {
        Self { max_bytes, max_entries, bytes: 0, entries: 0 }
    }

    /// The most that the list of an archive's entries may take, since the libraries hold it whole.
    pub(super) fn for_listing(&self) -> Bytes {
        Bytes((self.max_entries * super::MAX_NAME_BYTES as u64).clamp(32 << 20, 512 << 20))
    }

    /// Takes one file or folder from the budget, or takes nothing.
    pub fn charge(&mut self, size: Bytes) -> Result<(), BudgetLimit> {
        if self.entries >= self.max_entries {
            return Err(BudgetLimit::Entries(self.max_entries));
        }
        self.spend(size)?;
        self.entries += 1;
        Ok(())
    }

    /// Takes bytes alone.
    pub(super) fn spend(&mut self, size: Bytes) -> Result<(), BudgetLimit> {
        if size.0 > self.max_bytes.0 - self.bytes {
            return Err(BudgetLimit::Size(self.max_bytes));
        }
        self.bytes += size.0;
        Ok(())
    }

    /// Takes these entries and every folder that they lie in, listed or not, or takes nothing.
    pub(super) fn charge_all(&mut self, entries: &[ArchiveEntry]) -> Result<(), BudgetLimit> {
        let (mut rest, mut folders) = (self.clone(), HashSet::new());
        for entry in entries {
            if !entry.is_folder {
                rest.charge(entry.size)?;
            }
            for folder in entry.name.ancestors().skip(usize::from(!entry.is_folder)) {
                if folder.file_name().is_none() || !folders.insert(folder) {
                    break;
                }
                rest.charge(Bytes(0))?;
            }
        }
        *self = rest;
        Ok(())
    }
}
