//! Languages, building and the build cache.
//!
//! `detect` makes a plan (language, files, entry point) of a [`Source`]. With a `toolchain` the plan
//! becomes a recipe, and `build` makes of that a [`Program`] in the cache. Compilers run in the
//! sandbox on a clean copy of the source, so nothing is written beside it and nothing beside it is
//! seen. Only a source that its toolchain refuses is [`Built::Rejected`]; every other failure is
//! an error.

mod build;
mod builder;
mod cache;
mod conceal;
mod detect;
mod doubts;
mod frameworks;
mod imports;
mod language;
mod memo;
mod patterns;
mod ready;
mod source;
mod stamp;
#[cfg(test)]
mod tests;
mod toolchain;
mod warm;

pub use build::{CodeFile, Provenance};
pub use builder::{BuildOptions, Builder, Survey};
pub use cache::{CACHE_SIZE, cache_entry, cache_folder, cache_places};
pub use conceal::concealed_place;
pub use detect::{DetectError, EntryPoint, has_name};
pub use frameworks::Framework;
pub use imports::MissingImports;
pub use language::{LanguageSettings, Scalar, Strings, language_name};
pub use patterns::FilePatterns;
pub use ready::{Built, Program};
pub use source::{ProgramFiles, Provided, Purpose, Source, SourceText};
pub use warm::WarmStart;
