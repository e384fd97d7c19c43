//! Sources that were handed in under another name: a notebook, `hw.py.txt`, or Canvas's `hw-1.py`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;

use super::{Unread, WorkCopy, notebook};
use crate::doubt::Doubt;
use crate::grade::filetype::FileTypes;
use crate::grade::lms;

/// How much of one file, and of all together, is searched for the names of others.
const MAX_SEARCHED_FILE: u64 = 128 << 10;
const MAX_SEARCHED: usize = 2 << 20;

impl WorkCopy<'_> {
    /// Takes Canvas's numbers off these files. A number stays where it is the student's own: another
    /// file uses the name, or two files would come to one name.
    pub(super) fn unnumber(&self, names: &[&str]) -> io::Result<()> {
        let originals: Vec<_> = names.iter().map(|name| lms::unnumbered(name)).collect();
        let mut renames = Vec::new();
        for (name, original) in names.iter().zip(&originals) {
            let Some(original) = original else { continue };
            let others = self.text_of(names.iter().filter(|other| *other != name));
            let is_used = memmem::find(&others, name.as_bytes()).is_some();
            let is_alone =
                originals.iter().flatten().filter(|other| *other == original).count() == 1;
            let (from, to) = (self.folder.join(name), self.folder.join(original));
            if is_alone && !is_used && from.exists() && !to.exists() {
                renames.push((from, to));
            }
        }
        renames.iter().try_for_each(|(from, to)| fs::rename(from, to))
    }

    /// Makes each notebook, and each file such as `hw.py.txt`, the source that it holds.
    ///
    /// Beside an ordinary source it may be a draft or a report, and would be a second program. It is
    /// then taken only if that source names it, or if each problem `picks` its own files.
    pub(super) fn unwrap_sources(&mut self, types: &FileTypes, picks: bool) -> io::Result<()> {
        let names = self.files_in(self.folder);
        let sources: Vec<_> = names.iter().filter(|name| types.is_graded(name)).collect();
        let code = self.text_of(&sources);
        let takes_all = picks || sources.is_empty();
        for name in &names {
            let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
            let is_header = [".h", ".hpp"].iter().any(|header| stem.ends_with(header));
            let module = Path::new(stem).file_stem().unwrap_or_default().as_encoded_bytes();
            if extension.eq_ignore_ascii_case("ipynb") && takes_all {
                self.unwrap_notebook(name, stem)?;
            } else if extension.eq_ignore_ascii_case("txt")
                && (types.is_graded(stem) || is_header)
                && (takes_all || memmem::find(&code, module).is_some())
            {
                self.replace(name, stem, &fs::read(self.folder.join(name))?)?;
            }
        }
        Ok(())
    }

    fn unwrap_notebook(&mut self, name: &str, stem: &str) -> io::Result<()> {
        let script = match notebook::script(&fs::read(self.folder.join(name))?) {
            Ok(script) => script,
            Err(why) => {
                self.staged.unread.push(Unread { name: name.into(), why: Some(why) });
                return Ok(());
            }
        };
        let source = format!("{stem}.{}", script.extension);
        if self.replace(name, &source, script.text.as_bytes())? {
            self.staged
                .doubts
                .push(Doubt::NotPlainPython { notebook: name.into(), command: script.command });
            if let Some(magic) = script.cell_magic {
                let part = format!("part of {name} (`{magic}` needs IPython)");
                self.staged.notes.push(format!("not read: {part}"));
                self.staged.doubts.push(Doubt::UnreadFile(part));
            }
        }
        Ok(())
    }

    /// Puts `text` in the place of the file `name`, unless there is a file called `source` already.
    fn replace(&mut self, name: &str, source: &str, text: &[u8]) -> io::Result<bool> {
        if self.folder.join(source).exists() {
            return Ok(false);
        }
        fs::write(self.folder.join(source), text)?;
        fs::remove_file(self.folder.join(name))?;
        self.staged.notes.push(format!("{name} was read as {source}"));
        Ok(true)
    }

    /// The starts of those of the files that are text, joined.
    fn text_of(&self, names: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
        let mut all = Vec::new();
        for name in names {
            let mut start = Vec::new();
            let read = File::open(self.folder.join(name))
                .and_then(|file| file.take(MAX_SEARCHED_FILE).read_to_end(&mut start));
            if read.is_ok() && !start.contains(&0) {
                all.append(&mut start);
            }
            if all.len() > MAX_SEARCHED {
                break;
            }
        }
        all
    }
}
