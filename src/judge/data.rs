//! An input, an answer or an output: in memory if it is small, and otherwise in a file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::hash::Digest;
use crate::base::temp::TempFolder;
use crate::base::text::{self, TextEncoding};
use crate::error::{Context, Result};
use crate::problem::{Case, CaseSettings, Field, Inputs, MAX_MODELLED_BYTES};
use crate::process::Input;
use crate::results::Clip;

/// The most that is held in memory.
const SMALL: u64 = 256 << 10;

#[derive(Debug, Clone)]
pub enum Data {
    File(PathBuf),
    Memory(Vec<u8>),
    /// Removed with the last clone.
    Temporary(PathBuf, Arc<TempFolder>),
}

impl Default for Data {
    fn default() -> Self {
        Self::Memory(Vec::new())
    }
}

impl Data {
    /// A case's input as it is stored, which is empty if it has none.
    pub fn input_of(case: &Case) -> Self {
        match &case.settings.inline {
            _ if case.has_input => Self::File(case.input.clone()),
            Some(inline) => Self::Memory(inline.text(Field::Input)),
            None => Self::default(),
        }
    }

    pub fn answer_of(case: &Case) -> Option<Self> {
        match &case.settings.inline {
            Some(inline) if inline.gives(Field::Answer) => {
                Some(Self::Memory(inline.text(Field::Answer)))
            }
            _ => case.answer.clone().map(Self::File),
        }
    }

    /// The data as a submission may get it: a case's file loses the expectations inside it.
    pub fn concealed(&self, settings: &CaseSettings) -> Cow<'_, Self> {
        match &settings.inline {
            Some(inline) if self.path() == Some(inline.path()) => {
                Cow::Owned(Self::Memory(inline.without_expectations()))
            }
            _ => Cow::Borrowed(self),
        }
    }

    /// Keeps all that `reader` gives.
    pub fn collect(mut reader: impl Read) -> Result<Self> {
        let mut start = Vec::with_capacity(1 << 10);
        reader.by_ref().take(SMALL + 1).read_to_end(&mut start).cannot("read")?;
        if start.len() as u64 <= SMALL {
            return Ok(Self::Memory(start));
        }
        let folder = TempFolder::new()?;
        let path = folder.path().join("data");
        let keep = || {
            let mut file = File::create(&path)?;
            file.write_all(&start)?;
            io::copy(&mut io::BufReader::with_capacity(SMALL as usize, reader), &mut file)
        };
        keep().cannot_at("write a temporary file", std::env::temp_dir())?;
        Ok(Self::Temporary(path, Arc::new(folder)))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Temporary(path, _) => Some(path),
            Self::Memory(_) => None,
        }
    }

    /// Says which file an I/O error is about.
    pub(super) fn blame<T>(&self, result: io::Result<T>) -> Result<T> {
        match self.path() {
            Some(path) => result.cannot_at("read", path),
            None => result.cannot("pass data to a program"),
        }
    }

    pub fn reader(&self) -> Result<Box<dyn Read + '_>> {
        match self {
            Self::Memory(bytes) => Ok(Box::new(&bytes[..])),
            _ => Ok(Box::new(self.file()?)),
        }
    }

    /// The data as a program can be given it.
    pub(super) fn input(&self) -> Result<Input> {
        match self {
            Self::Memory(bytes) => self.blame(Input::holding(bytes)),
            Self::File(path) | Self::Temporary(path, _) => self.blame(Input::open(path)),
        }
    }

    /// The same, from memory even if the data is in a file.
    pub(super) fn copy_as_input(&self) -> Result<Input> {
        self.blame(Input::holding(&self.start(usize::MAX)?))
    }

    /// Not for data in memory.
    fn file(&self) -> Result<File> {
        self.blame(File::open(self.path().unwrap_or(Path::new(""))))
    }

    /// What fills a file with the data, for the functions of [`crate::base::atomic`].
    pub fn filler(&self) -> Result<impl FnOnce(&mut dyn Write) -> io::Result<()>> {
        let mut reader = self.reader()?;
        Ok(move |out: &mut dyn Write| io::copy(&mut reader, out).map(drop))
    }

    pub fn size(&self) -> Result<u64> {
        match self {
            Self::File(path) | Self::Temporary(path, _) => Ok(self.blame(path.metadata())?.len()),
            Self::Memory(bytes) => Ok(bytes.len() as u64),
        }
    }

    /// The first `most` bytes, or all if there are fewer.
    pub fn start(&self, most: usize) -> Result<Cow<'_, [u8]>> {
        if let Self::Memory(bytes) = self {
            return Ok(Cow::Borrowed(&bytes[..bytes.len().min(most)]));
        }
        let mut start = Vec::with_capacity(most.min(4 << 10));
        self.blame(self.file()?.take(most as u64).read_to_end(&mut start))?;
        Ok(Cow::Owned(start))
    }

    /// Whether these words are in it. Data that cannot be read may hold any.
    pub(super) fn contains(&self, words: &str) -> bool {
        let Ok(mut reader) = self.reader() else { return true };
        let mut window = Vec::new();
        loop {
            window.drain(..window.len().saturating_sub(words.len()));
            match reader.by_ref().take(SMALL).read_to_end(&mut window) {
                Ok(0) => return false,
                Ok(_) if memchr::memmem::find(&window, words.as_bytes()).is_none() => {}
                _ => return true,
            }
        }
    }

    /// A hash of the clean text, since a checkout with CRLF still holds the same cases.
    pub fn digest(&self) -> Result<Digest> {
        match self.cleaned()?.0 {
            Self::Memory(bytes) => Ok(Digest::of_bytes(&bytes)),
            large => self.blame(Digest::of_reader(large.reader()?)),
        }
    }

    pub fn clip(&self) -> Result<Clip> {
        Ok(Clip { start: self.start(Clip::LENGTH)?[..].into(), size: self.size()? })
    }

    /// The clean form of an input for a model or the simulator, cut one byte past the longest they take.
    pub fn for_model(&self) -> Result<Cow<'_, [u8]>> {
        let start = self.start(MAX_MODELLED_BYTES + 1)?;
        let (clean, saved) = text::clean_bytes(&start);
        let as_read = saved.is_clean() || start.len() > MAX_MODELLED_BYTES;
        Ok(if as_read { start } else { Cow::Owned(clean.into_owned()) })
    }

    /// An input as the setter's programs get it: clean, unless the settings want it exact.
    pub fn as_fed(&self, settings: &CaseSettings) -> Result<Self> {
        self.concealed(settings).clean_unless(settings.input_form() == Some(Inputs::Exact))
    }

    /// Likewise, an answer.
    pub fn as_answer(&self, settings: &CaseSettings) -> Result<Self> {
        self.clean_unless(settings.compare.is_exact() || settings.inputs == Some(Inputs::Exact))
    }

    fn clean_unless(&self, is_exact: bool) -> Result<Self> {
        if is_exact { self.in_memory_if_small() } else { self.cleaned()?.0.with_final_newline() }
    }

    /// The clean text with its last line ended, if that differs from the data.
    pub(super) fn changed_by_cleaning(&self) -> Result<Option<Self>> {
        let (clean, saved) = self.cleaned()?;
        if saved.is_clean() && !clean.lacks_final_newline()? {
            return Ok(None);
        }
        clean.with_final_newline().map(Some)
    }

    /// A program that gets the data from memory never learns the name of its file.
    pub(super) fn in_memory_if_small(&self) -> Result<Self> {
        let Self::File(_) = self else { return Ok(self.clone()) };
        let file = self.file()?;
        let size = self.blame(file.metadata())?.len();
        if size > SMALL {
            return Ok(self.clone());
        }
        let mut whole = Vec::with_capacity(size as usize + 1);
        self.blame(file.take(SMALL + 1).read_to_end(&mut whole))?;
        Ok(if whole.len() as u64 <= SMALL { Self::Memory(whole) } else { self.clone() })
    }

    /// Text whose last line is ended. Data that is empty, or is not text, stays as it is.
    pub fn with_final_newline(self) -> Result<Self> {
        if self.lacks_final_newline()? {
            return Self::collect(self.reader()?.chain(&b"\n"[..]));
        }
        Ok(self)
    }

    fn lacks_final_newline(&self) -> Result<bool> {
        let last = match self {
            Self::Memory(bytes) => bytes.last().copied(),
            _ => {
                let (mut file, mut last) = (self.file()?, [0]);
                let read =
                    file.seek(io::SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
                read.ok().map(|()| last[0])
            }
        };
        Ok(last.is_some_and(|byte| byte != b'\n') && !self.contains("\0"))
    }

    /// The clean form of text that was saved with a BOM, UTF-16 or CRLF, and how it was saved.
    pub fn cleaned(&self) -> Result<(Self, TextEncoding)> {
        let stored = self.in_memory_if_small()?;
        let saved = self.blame(text::inspect(stored.reader()?))?;
        if saved.is_clean() {
            return Ok((stored, saved));
        }
        Ok((Self::collect(text::clean(stored.reader()?, saved))?, saved))
    }
}
