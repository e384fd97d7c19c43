//! The same words in a tidier layout, for an input that a validator rejects.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use super::scan::is_blank;
use crate::base::units::Bytes;
use crate::error::{Context, Result};
use crate::judge::{Data, Judge, Worker};
use crate::problem::{Case, CaseSettings};

/// A format respaces an input in memory.
const MAX_RESPACED: Bytes = Bytes::mib(64);
/// A tidied input that is longer goes to a temporary file.
const IN_MEMORY: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Tidying {
    /// No blanks end a line, and no empty lines end the file.
    Ends,
    /// Also, single spaces separate the words, and no line is empty.
    Everywhere,
}

/// The gentlest change to the spacing of a clean text that makes the validator accept it.
pub fn respaced(
    judge: &Judge,
    worker: &mut Worker,
    input: &Data,
    settings: &CaseSettings,
) -> Result<Option<Data>> {
    for tidying in [Tidying::Ends, Tidying::Everywhere] {
        let tidied = tidied(input, tidying)?;
        if judge.validate(worker, &tidied, settings)?.is_none() {
            return Ok(Some(tidied));
        }
    }
    // Only a format can also put values on their lines.
    let respaced = match &judge.problem.roles.inputs.format {
        Some(declared) if input.size()? <= MAX_RESPACED.0 => {
            declared.format.respaced(&input.start(usize::MAX)?)
        }
        _ => None,
    };
    let Some(respaced) = respaced.map(Data::Memory) else { return Ok(None) };
    Ok(judge.validate(worker, &respaced, settings)?.is_none().then_some(respaced))
}

/// Whether the validator accepts an input as it is, and rejects it with its line ends tidied.
pub fn is_demanded(judge: &Judge, worker: &mut Worker, case: &Case) -> Result<bool> {
    let input = Data::File(case.input.clone()).cleaned()?.0;
    let mut accepts =
        |input: &Data| judge.validate(worker, input, &case.settings).map(|fault| fault.is_none());
    Ok(!accepts(&tidied(&input, Tidying::Ends)?)? && accepts(&input)?)
}

fn tidied(input: &Data, tidying: Tidying) -> Result<Data> {
    let mut spool = tempfile::spooled_tempfile(IN_MEMORY);
    tidy(input.reader()?, BufWriter::new(&mut spool), tidying)
        .and_then(|()| spool.rewind())
        .cannot("tidy an input")?;
    Data::collect(spool)
}

fn tidy(text: impl Read, mut out: impl Write, tidying: Tidying) -> io::Result<()> {
    let mut empty_lines = 0;
    for line in BufReader::new(text).split(b'\n') {
        let line = line?;
        let Some(last) = line.iter().rposition(|&byte| !is_blank(byte)) else {
            empty_lines += 1;
            continue;
        };
        if tidying == Tidying::Ends {
            io::copy(&mut io::repeat(b'\n').take(std::mem::take(&mut empty_lines)), &mut out)?;
            out.write_all(&line[..=last])?;
        } else {
            let words = line.split(|&byte| is_blank(byte)).filter(|word| !word.is_empty());
            for (place, word) in words.enumerate() {
                out.write_all(if place == 0 { b"" } else { b" " })?;
                out.write_all(word)?;
            }
        }
        out.write_all(b"\n")?;
    }
    out.flush()
}
