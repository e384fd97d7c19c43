//! A value that knows where it was written: on which line of which file, or on the command line.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Display;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::values::OneOrMore;
use crate::error::Error;

thread_local! {
    /// The file that is being parsed. A derived `Deserialize` has no way to pass it down.
    static PARSING: RefCell<Option<Arc<ConfigText>>> = const { RefCell::new(None) };
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ConfigText {
    pub path: PathBuf,
    pub text: String,
}

impl ConfigText {
    pub fn parse<T: DeserializeOwned>(self: &Arc<Self>) -> Result<T, toml::de::Error> {
        PARSING.set(Some(Arc::clone(self)));
        let parsed = toml::from_str(&self.text);
        PARSING.set(None);
        parsed
    }

    pub fn line_at(&self, offset: usize) -> u64 {
        let before = self.text.as_bytes().get(..offset).unwrap_or_default();
        memchr::memchr_iter(b'\n', before).count() as u64 + 1
    }

    /// An error that shows the line, with `span` marked.
    pub fn error_at(&self, span: Range<usize>, cause: impl Display) -> Error {
        let marked =
            self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        let source = Snippet::source(&self.text).annotation(AnnotationKind::Primary.span(marked));
        let shown = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(source)]);
        let error = Error::new(format!("{cause}\n{}", shown.trim_end()));
        error.in_file(&self.path).on_line(self.line_at(span.start))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sourced<T> {
    pub value: T,
    /// `None` for a flag.
    file: Option<Arc<ConfigText>>,
    span: (usize, usize),
}

impl<T> Sourced<T> {
    pub fn flag(value: T) -> Self {
        Self { value, file: None, span: (0, 0) }
    }

    /// `None` for a flag.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// Another value, written in the same place.
    pub fn with<U>(&self, value: U) -> Sourced<U> {
        Sourced { value, file: self.file.clone(), span: self.span }
    }

    pub fn line(&self) -> u64 {
        self.file.as_ref().map_or(0, |file| file.line_at(self.span.0))
    }

    /// Orders the values of one file.
    pub fn offset(&self) -> usize {
        self.span.0
    }

    pub fn error(&self, cause: impl Display) -> Error {
        match &self.file {
            Some(file) => file.error_at(self.span.0..self.span.1, cause),
            None => Error::new(cause),
        }
    }

    /// The same cause and advice, with this value as the place at fault.
    pub fn blame(&self, error: Error) -> Error {
        Error { advice: error.advice, ..self.error(error.cause) }
    }

    /// What a path means where this value stands.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let Some(folder) = self.file().and_then(Path::parent) else { return path.into() };
        match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => folder.join(path),
        }
    }
}

impl Sourced<OneOrMore> {
    pub fn each(&self) -> impl Iterator<Item = Sourced<String>> {
        self.0.iter().map(|value| self.with(value.clone()))
    }
}

impl Sourced<PathBuf> {
    pub fn path(&self) -> PathBuf {
        self.resolve(&self.value)
    }
}

impl<T> Deref for Sourced<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Sourced<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        let Range { start, end } = spanned.span();
        let file = PARSING.with_borrow(Clone::clone);
        Ok(Self { span: (start, end), value: spanned.into_inner(), file })
    }
}

impl<T: JsonSchema> JsonSchema for Sourced<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
