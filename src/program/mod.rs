//! Languages, building and the build cache.
//!
//! A [`Source`] becomes a plan (language, files, entry point), the plan a recipe (toolchain and
//! flags), and the recipe a [`Program`] in the cache. Compilers run in the sandbox on a clean copy
//! of the source, so nothing is written beside it and nothing beside it is seen. Only a source
//! that its toolchain refuses is [`Built::Rejected`]; every other failure is an error.

mod allowance;
mod builder;
mod cache;
mod compile;
mod digest;
mod draft;
mod family;
mod gather;
mod identify;
mod java;
mod language;
mod lex;
mod memo;
mod plan;
mod probe;
mod python;
mod ready;
mod recipe;
mod settings;
mod shebang;
mod shortcut;
mod source;
mod template;
#[cfg(test)]
mod tests;
mod toolchain;
mod workshop;

pub use builder::{Builder, Built, Options, Survey};
pub use cache::{CACHE_SIZE, cache_folder, cache_places};
pub use digest::hex;
pub use gather::is_litter;
pub use ready::Program;
pub use recipe::Provenance;
pub use settings::{LanguageSettings, Scalar, Strings};
pub use source::Source;
