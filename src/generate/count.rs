//! Writing so many new cases from the generator.

use std::path::PathBuf;

use crate::base::units::count;
use crate::error::{Error, Result};
use crate::inputs::Generator;
use crate::inputs::PairFolder;

/// What has been written, which stays whatever happens next.
#[derive(Debug, Default)]
pub struct WrittenPairs {
    pub pairs: usize,
    /// The inputs of the first pair and the last.
    pub ends: Option<[PathBuf; 2]>,
    /// Inputs that were left out because the folder held them already.
    pub present: usize,
}

impl WrittenPairs {
    fn add(&mut self, input: PathBuf) {
        self.pairs += 1;
        let first = self.ends.take().map_or_else(|| input.clone(), |[first, _]| first);
        self.ends = Some([first, input]);
    }
}

/// Adds `wanted` pairs that the folder does not hold, numbered on from its highest number.
pub fn write_generated(
    generator: &mut Generator,
    folder: &PairFolder,
    wanted: usize,
    written: &mut WrittenPairs,
    mut progress: impl FnMut(usize),
) -> Result<()> {
    let (highest, present) = folder.survey()?;
    while written.pairs < wanted && !generator.factory.is_cancelled() {
        if generator.is_exhausted() {
            let distinct = count(written.pairs + written.present, "distinct input");
            let cause = format!("the {} makes only {distinct}", generator.name());
            return Err(Error::new(cause).advise(match generator.is_program() {
                true => {
                    "ask for fewer, or let it vary more with the seed, which is its first argument"
                }
                false => "ask for fewer",
            }));
        }
        let mut batch = generator.next_batch(wanted - written.pairs + present.len(), None)?;
        let mut room = wanted - written.pairs;
        batch.retain(|generated| {
            let is_new = room > 0 && !present.contains(&generated.digest);
            written.present += usize::from(room > 0 && !is_new);
            room -= usize::from(is_new);
            is_new
        });

        // One writer is as fast as many in one folder, and it leaves no gap in the numbers.
        generator.answer_batch(&batch, |pair| {
            let number = highest + written.pairs as u64 + 1;
            written.add(folder.create(&number.to_string(), &pair)?);
            progress(written.pairs);
            Ok(())
        })?;
    }
    Ok(())
}
