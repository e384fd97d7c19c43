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
    parse(&text::read_to_string(path)?).map_err(|error| error.in_file(path))
}

pub(super) fn parse(text: &str) -> Result<Results> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }
    match serde_json::from_str::<Results>(text) {
        Ok(results) => Ok(results),
        Err(_) if serde_json::from_str(text).is_ok_and(|found: Version| found.schema > SCHEMA) => {
            Err(Error::new("a newer grader wrote these results")
                .advise("upgrade grader to read them"))
        }
        Err(cause) => Err(Error::new(format_args!("not a results file: {cause}"))
            .advise("give the file that --json or `grader grade` wrote")),
    }
}
