//! Languages, building and the build cache.

mod language;
mod source;

pub use language::LanguageSettings;
pub use source::Source;
