//! A set of cells.

use super::game::Cell;

/// A bit for each cell of a board and of its walls. A board within the problem's limits takes 2 KiB.
/// The largest that is simulated takes 12 MiB, of which only the pages in use are ever touched.
pub(super) struct Cells {
    words: Vec<u64>,
    width: usize,
}

impl Cells {
    pub fn new(side: i32, cells: impl IntoIterator<Item = Cell>) -> Self {
        let width = side as usize + 2;
        let mut set = Self { words: vec![0; (width * width).div_ceil(64)], width };
        for cell in cells {
            set.insert(cell);
        }
        set
    }

    pub fn contains(&self, cell: Cell) -> bool {
        let (word, bit) = self.place(cell);
        self.words[word] & bit != 0
    }

    /// Returns whether the cell is new.
    pub fn insert(&mut self, cell: Cell) -> bool {
        let is_new = !self.contains(cell);
        self.flip_if(is_new, cell)
    }

    /// Returns whether the cell was there.
    pub fn remove(&mut self, cell: Cell) -> bool {
        self.flip_if(self.contains(cell), cell)
    }

    fn flip_if(&mut self, flips: bool, cell: Cell) -> bool {
        if flips {
            let (word, bit) = self.place(cell);
            self.words[word] ^= bit;
        }
        flips
    }

    fn place(&self, cell: Cell) -> (usize, u64) {
        let index = cell.row as usize * self.width + cell.column as usize;
        (index / 64, 1 << (index % 64))
    }
}
