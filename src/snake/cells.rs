//! A set of cells whose cost does not follow the square of the board's side.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use super::game::Cell;

/// The widest board whose rows, with both walls, fit in 128 bits.
const WIDEST_BITMAP: i32 = 126;

/// Holds cells of a board and of its walls.
///
/// Boards within the problem's limits get a bitmap of 2 KiB at most, on which a step is several
/// times quicker than on a hash set.
pub(super) enum Cells {
    Bitmap(Vec<u64>),
    Hashed(HashSet<u32, BuildHasherDefault<Multiplier>>),
}

impl Cells {
    pub fn new(side: i32, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut set = match side {
            ..=WIDEST_BITMAP => Self::Bitmap(vec![0; 2 * (side as usize + 2)]),
            _ => Self::Hashed(HashSet::default()),
        };
        for cell in cells {
            set.insert(cell);
        }
        set
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        match self {
            Self::Bitmap(words) => words[word(cell)] & bit(cell) != 0,
            Self::Hashed(keys) => keys.contains(&key(cell)),
        }
    }

    /// Returns whether the cell is new.
    #[inline]
    pub fn insert(&mut self, cell: Cell) -> bool {
        match self {
            Self::Bitmap(words) => flip_from(&mut words[word(cell)], bit(cell), false),
            Self::Hashed(keys) => keys.insert(key(cell)),
        }
    }

    /// Returns whether the cell was there.
    #[inline]
    pub fn remove(&mut self, cell: Cell) -> bool {
        match self {
            Self::Bitmap(words) => flip_from(&mut words[word(cell)], bit(cell), true),
            Self::Hashed(keys) => keys.remove(&key(cell)),
        }
    }
}

fn word(cell: Cell) -> usize {
    2 * cell.row as usize + cell.column as usize / 64
}

fn bit(cell: Cell) -> u64 {
    1 << (cell.column & 63)
}

/// Flips the bit if it is in the given state, and says whether it was.
fn flip_from(word: &mut u64, bit: u64, state: bool) -> bool {
    let flips = (*word & bit != 0) == state;
    if flips {
        *word ^= bit;
    }
    flips
}

fn key(cell: Cell) -> u32 {
    (cell.row as u32) << 16 | cell.column as u32
}

/// One multiplication: the default hasher would take most of the time of a step.
#[derive(Default)]
pub(super) struct Multiplier(u64);

impl Hasher for Multiplier {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, value: u32) {
        let product = (self.0 ^ u64::from(value)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.0 = product ^ product >> 32;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
