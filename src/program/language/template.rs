//! The `{placeholders}` in a language's commands and environment.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::base::units::Bytes;

/// The JVM refuses a larger stack.
const MAX_STACK: Bytes = Bytes::gib(1);

/// No runtime starts with a smaller heap, and its complaint would hide the real cause.
const MIN_HEAP: Bytes = Bytes::mib(8);

const NAMES: &str = "tool bin flags sources entry class dir output memory stack folders prepared";

/// What the placeholders stand for.
#[derive(Clone, Copy)]
pub struct Placeholders<'a> {
    pub tool: &'a Path,
    pub flags: &'a [String],
    /// The program's folder; empty when it is the working directory.
    pub dir: &'a Path,
    pub sources: &'a [String],
    pub entry: &'a str,
    pub class: &'a str,
    pub output: &'a str,
    pub memory: Bytes,
    /// The subfolders that hold code.
    pub folders: &'a [String],
    /// The words that `prepare` printed.
    pub prepared: &'a [String],
}

impl Placeholders<'_> {
    pub fn command(&self, template: &[String]) -> Vec<OsString> {
        let mut argv = Vec::new();
        for word in template {
            match word.as_str() {
                "{flags}" => argv.extend(self.flags.iter().map(|flag| self.word(flag))),
                "{sources}" => argv.extend(self.sources.iter().map(|name| self.file(name))),
                "{prepared}" => argv.extend(self.prepared.iter().map(Into::into)),
                _ => match word.strip_suffix("{folders}") {
                    Some(option) => {
                        argv.extend(
                            self.folders.iter().map(|name| format!("{option}./{name}").into()),
                        );
                    }
                    None => argv.push(self.word(word)),
                },
            }
        }
        argv
    }

    pub fn word(&self, mut template: &str) -> OsString {
        let mut word = OsString::new();
        while let Some((before, name, after)) = next_placeholder(template) {
            word.push(before);
            word.push(self.value(name));
            template = after;
        }
        word.push(template);
        word
    }

    fn value(&self, name: &str) -> OsString {
        let memory = self.memory.max(MIN_HEAP);
        match name {
            "tool" => self.tool.into(),
            "bin" => self.tool.parent().unwrap_or(self.tool).into(),
            "flags" => shell_words::join(self.flags).into(),
            "sources" => {
                let paths = self.sources.iter().map(|name| self.file(name).display().to_string());
                shell_words::join(paths).into()
            }
            "entry" => self.file(self.entry),
            "class" => self.class.into(),
            "dir" if self.dir == OsStr::new("") => ".".into(),
            "dir" => self.dir.into(),
            "output" => self.file(self.output),
            "memory" => (memory.0 >> 20).to_string().into(),
            "stack" => (memory.min(MAX_STACK).0 >> 10).to_string().into(),
            _ => format!("{{{name}}}").into(),
        }
    }

    /// A file's path, in a form that no tool takes for an option.
    fn file(&self, name: &str) -> OsString {
        let odd = name.starts_with(['-', '@', '+']);
        self.dir.join(if odd { "." } else { "" }).join(name).into()
    }
}

/// Refuses a placeholder that does not exist, which would otherwise reach the compiler as text.
pub fn check(mut word: &str) -> Result<(), String> {
    while let Some((_, name, after)) = next_placeholder(word) {
        if !NAMES.split(' ').any(|known| known == name) {
            return Err(format!("`{{{name}}}` is not one of {{{}}}", NAMES.replace(' ', "}, {")));
        }
        word = after;
    }
    Ok(())
}

/// Splits at the first `{name}`. Other braces, such as a shell's `${name}`, are text.
fn next_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(at, _)| {
        let (name, after) = text[at + 1..].split_once('}')?;
        let plain = !name.is_empty() && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
        (plain && !text[..at].ends_with('$')).then_some((&text[..at], name, after))
    })
}
