//! What each command has to say of its results, decided once. The terminal and the page both draw
//! this, so neither knows less than the other.
//!
//! All text here is escaped already.

pub mod check;
pub mod class;
pub mod run;

use serde::Serialize;

/// A label and a line.
pub type Fact = (&'static str, String);

/// Rows of text under column titles. A title may be empty.
#[derive(Serialize)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A label is given once for the lines that share it.
    pub fn of_facts(title: &str, facts: Vec<Fact>) -> Self {
        let mut last = "";
        let row = |(label, line): Fact| {
            let is_new = std::mem::replace(&mut last, label) != label;
            vec![if is_new { label.into() } else { String::new() }, line]
        };
        let rows = facts.into_iter().map(row).collect();
        Self { title: title.into(), columns: vec![String::new(); 2], rows }
    }
}
