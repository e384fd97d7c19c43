//! The results file.

use std::io::{self, Write};
use std::path::Path;

use serde::Deserialize;

use crate::base::text;
use crate::error::{Error, Result};
use crate::results::{Results, SCHEMA};

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, results)?;
    writeln!(out)
}

pub fn read(path: &Path) -> Result<Results> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }
    let text = text::read_to_string(path)?;
    match serde_json::from_str::<Results>(&text) {
        Ok(results) => Ok(results),
        Err(_) if serde_json::from_str(&text).is_ok_and(|found: Version| found.schema > SCHEMA) => {
            Err(Error::new("a newer grader wrote these results")
                .in_file(path)
                .advise("upgrade grader to read them"))
        }
        Err(cause) => Err(Error::new(format_args!("not a results file: {cause}"))
            .in_file(path)
            .advise("give the file that --json or `grader grade` wrote")),
    }
}
