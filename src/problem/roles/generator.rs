//! A program that prints an input, and the arguments to call it with.

use std::path::{Path, PathBuf};

use crate::program::Source;

/// Stands for the seed in a generator's arguments.
const SEED: &str = "{seed}";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GeneratorCall {
    pub source: Source,
    /// As they were written.
    pub args: Vec<String>,
}

impl GeneratorCall {
    /// Reads a program and its arguments. The whole line is the program if that exists, so a path
    /// with a blank in it needs no quotes. `locate` gives the path that a name stands for.
    pub(in crate::problem) fn parse(
        line: &Path,
        locate: impl Fn(&Path) -> PathBuf,
    ) -> Result<Self, String> {
        let call = |program: &Path, args| Self { source: Source::trusted(locate(program)), args };
        let text = match line.to_str() {
            Some("") => return Err("name a program".into()),
            Some(text) if !locate(line).exists() => text,
            _ => return Ok(call(line, Vec::new())),
        };
        let mut words = crate::base::quoting::split(text).map_err(|error| error.cause)?.into_iter();
        let program = words.next().ok_or("name a program")?;
        let args = Vec::from_iter(words);
        match args.iter().find(|word| [">", ">>", "<", "|"].contains(&word.as_str())) {
            Some(sign) => Err(format!(
                "`{sign}` needs a shell, and none is used: what the generator prints is the input"
            )),
            None => Ok(call(program.as_ref(), args)),
        }
    }

    pub fn takes_seed(&self) -> bool {
        self.args.iter().any(|word| word.contains(SEED))
    }

    /// The same, with the seed as its last argument if none says where it goes.
    pub(in crate::problem) fn seeded(mut self) -> Self {
        if !self.takes_seed() {
            self.args.push(SEED.into());
        }
        self
    }

    pub fn args_for(&self, seed: u64) -> Vec<String> {
        self.args.iter().map(|word| word.replace(SEED, &seed.to_string())).collect()
    }

    /// The words that tell it from another call: the program's name, and its arguments but the seed.
    pub(in crate::problem) fn words(&self) -> Vec<String> {
        let stem = self.source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        [stem].into_iter().chain(self.args.iter().map(|word| word.replace(SEED, ""))).collect()
    }
}
