//! Text in aligned columns.

use crate::report::escape;

/// A longer cell pushes the rest of its own row aside.
const MAX_WIDTH: usize = 50;

/// A line for the titles, and one for each row, of text that is already escaped. A column with
/// nothing in it is left out.
pub fn table(
    titles: &[&str],
    rows: &[Vec<String>],
    is_right_aligned: impl Fn(usize) -> bool,
) -> Vec<String> {
    let width = |column: usize| match rows.iter().map(|row| escape::width(&row[column])).max() {
        None | Some(0) => 0,
        Some(widest) => widest.max(escape::width(titles[column])).min(MAX_WIDTH),
    };
    let widths: Vec<_> = (0..titles.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let mut cells = Vec::new();
        for (column, (cell, &width)) in
            row.iter().zip(&widths).enumerate().filter(|(_, (_, width))| **width > 0)
        {
            let padding = " ".repeat(width.saturating_sub(escape::width(cell)));
            cells.push(if is_right_aligned(column) {
                padding + cell
            } else {
                cell.clone() + &padding
            });
        }
        cells.join("  ").trim_end().to_owned()
    };
    let titles = titles.iter().map(|&title| title.into()).collect();
    [&titles].into_iter().chain(rows).map(line).collect()
}
