//! A CSV file as an LMS exports it or a spreadsheet saves it.

use std::path::{Path, PathBuf};

use crate::base::text::{self, LegacyEncoding, TextEncoding};
use crate::error::{Context, Error, Result};
use crate::platform;
use crate::problem::scoring::Points;

#[derive(Debug, Default, Clone)]
pub struct Sheet {
    pub path: PathBuf,
    pub delimiter: u8,
    pub bom: bool,
    /// The rows before the header that are not blank, such as a title.
    pub above: Vec<SheetRow>,
    pub header: SheetRow,
    /// Those below the header that are not blank, each at least as wide as the header.
    pub rows: Vec<SheetRow>,
}

#[derive(Debug, Default, Clone)]
pub struct SheetRow {
    pub line: u64,
    pub cells: Vec<String>,
}

impl SheetRow {
    /// Without the blanks around it.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    /// Without the `.0` that some tools give to whole numbers.
    pub(super) fn id(&self, column: usize) -> &str {
        let cell = self.cell(column);
        cell.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(cell)
    }

    /// The first cell with this text, however it is typed.
    pub(super) fn find(&self, title: &str) -> Option<usize> {
        let title = folded(title);
        self.cells.iter().position(|cell| folded(cell) == title)
    }
}

impl Sheet {
    /// The header is the first row that `is_header` accepts, given the rows from that one on. Commas,
    /// semicolons or tabs separate the cells. Without a header there is no sheet.
    pub(super) fn read(
        path: &Path,
        encoding: Option<LegacyEncoding>,
        is_header: impl Fn(&[SheetRow]) -> bool,
    ) -> Result<Option<Self>> {
        // It is read before the grading and again after it, when a pipe would seem empty.
        if platform::is_named_pipe(path) {
            return Err(Error::new("this is a pipe").in_file(path).advise("save it as a file"));
        }
        let bytes = std::fs::read(path).cannot_at("read", path)?;
        let bom = TextEncoding::from_start(&bytes).bom;
        let text = text::to_unicode(&bytes, encoding).replace("\r\n", "\n");
        if text.contains('\0') {
            let error = Error::new("this is not a text file").in_file(path);
            return Err(error.advise("save it as CSV UTF-8"));
        }
        for delimiter in *b",;\t" {
            let mut rows = rows(&text, delimiter).cannot_at("read", path)?;
            let Some(start) = (0..rows.len()).find(|&row| is_header(&rows[row..])) else {
                continue;
            };
            let above = rows.drain(..start).collect();
            let header = rows.remove(0);
            let mut sheet = Self { path: path.into(), delimiter, bom, above, header, rows };
            sheet.square(text.matches('"').count() % 2 == 1)?;
            return Ok(Some(sheet));
        }
        Ok(None)
    }

    /// Whether the file at `path` holds nothing but blanks.
    pub(super) fn is_blank(path: &Path) -> bool {
        text::read_to_string(path).is_ok_and(|text| text.trim().is_empty())
    }

    /// Makes each row as wide as the header, and refuses those whose cells have slipped.
    fn square(&mut self, lone_quote: bool) -> Result<()> {
        let width = self.header.cells.len();
        for row in &self.rows {
            if lone_quote && row.cells.iter().any(|cell| cell.contains('\n')) {
                return Err(self.fault(row, "a quotation mark is never closed"));
            }
            if (width..row.cells.len()).any(|column| !row.cell(column).is_empty()) {
                let delimiter = char::from(self.delimiter);
                let advice = format!("put quotation marks around a cell that holds {delimiter:?}");
                return Err(self
                    .fault(row, "the row has more cells than the header")
                    .advise(advice));
            }
        }
        self.rows.iter_mut().for_each(|row| row.cells.resize(width, String::new()));
        Ok(())
    }

    pub(super) fn fault(&self, row: &SheetRow, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).in_file(&self.path).on_line(row.line)
    }

    /// The number in a cell, with a decimal point or comma. `None` if the cell is blank.
    pub(super) fn number(&self, row: &SheetRow, column: usize) -> Result<Option<Points>> {
        self.number_in(row, column, row.cell(column))
    }

    /// As [`Self::number`], and whether a percent sign follows it.
    pub(super) fn amount(&self, row: &SheetRow, column: usize) -> Result<Option<(Points, bool)>> {
        let cell = row.cell(column);
        let percent =
            cell.strip_suffix(['%', '％']).map(str::trim_end).filter(|rest| !rest.is_empty());
        let number = self.number_in(row, column, percent.unwrap_or(cell))?;
        Ok(number.map(|number| (number, percent.is_some())))
    }

    fn number_in(&self, row: &SheetRow, column: usize, cell: &str) -> Result<Option<Points>> {
        if cell.is_empty() {
            return Ok(None);
        }
        let (title, whole) = (self.header.cell(column), row.cell(column));
        let refusal = |why| self.fault(row, format_args!("`{whole}` under `{title}` {why}"));
        let (decimal, thousands) = if has_decimal_comma(cell) { (',', '.') } else { ('.', ',') };
        let is_grouped = cell.rsplit_once(decimal).is_some_and(|(whole, _)| {
            whole.contains(thousands)
                && whole.split(thousands).skip(1).all(|group| group.len() == 3)
        });
        let cell = if is_grouped { cell.replace(thousands, "") } else { cell.into() };
        if !is_grouped && cell.split_once(',').is_some_and(|(_, decimals)| decimals.len() == 3) {
            return Err(refusal("could be thousands or decimals").advise("write it as 1500 or 1.5"));
        }
        let plain = cell.trim_start_matches(['\'', '+']).replace(',', ".").replace(['−', '–'], "-");
        plain
            .parse()
            .map(Some)
            .map_err(|_| refusal("is not a number").advise("write one like -2.5"))
    }
}

/// Text without the differences that typing it again may bring: case, spacing and Unicode form.
pub(super) fn folded(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    text::nfc(&words.join(" ").to_lowercase())
}

/// Of a point and a comma, the last is the decimal mark.
pub(super) fn has_decimal_comma(number: &str) -> bool {
    number.rfind(',') > number.rfind('.')
}

fn rows(text: &str, delimiter: u8) -> csv::Result<Vec<SheetRow>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    let mut rows = Vec::new();
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record?;
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            // A record's position is before any blank lines that lead up to it.
            let (line, at) = record.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
            let blank = text.bytes().skip(at).take_while(|&byte| byte == b'\n').count() as u64;
            rows.push(SheetRow {
                line: line + blank,
                cells: record.iter().map(Into::into).collect(),
            });
        }
    }
    Ok(rows)
}
