//! Sources that were handed in as something else: a notebook, or `hw.py.txt`.

use std::fs;
use std::path::Path;

use memchr::memmem;

use super::{Stage, StageError, Unread, notebook, respell};
use crate::grade::filetype::FileTypes;

impl Stage<'_> {
    /// Makes each such file the source that it holds.
    ///
    /// Beside an ordinary source it may be a draft or a report, and would be a second program. It is
    /// then taken only if that source names it, or if each problem `picks` its own files.
    pub(super) fn unwrap_sources(
        &mut self,
        types: &FileTypes,
        picks: bool,
    ) -> Result<(), StageError> {
        let names = self.files_in(self.folder);
        let sources: Vec<_> = names.iter().filter(|name| types.is_graded(name)).collect();
        let code = respell::text_of(self.folder, &sources);
        for name in &names {
            let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
            let is_notebook = extension.eq_ignore_ascii_case("ipynb");
            let is_header = [".h", ".hpp"].iter().any(|header| stem.ends_with(header));
            let is_text =
                extension.eq_ignore_ascii_case("txt") && (types.is_graded(stem) || is_header);
            let module = Path::new(stem).file_stem().unwrap_or_default().as_encoded_bytes();
            let is_named = || memmem::find(&code, module).is_some();
            if !(is_notebook || is_text) || !(picks || sources.is_empty() || is_text && is_named())
            {
                continue;
            }
            let path = self.folder.join(name);
            let (source, text, left_out) = match is_notebook {
                false => (stem.to_owned(), fs::read(&path)?, None),
                true => match notebook::script(&fs::read(&path)?) {
                    Ok(script) => (
                        format!("{stem}.{}", script.extension),
                        script.text.into(),
                        script.left_out,
                    ),
                    Err(why) => {
                        self.unread.push(Unread { name: name.clone(), why: Some(why) });
                        continue;
                    }
                },
            };
            if !self.folder.join(&source).exists() {
                fs::write(self.folder.join(&source), text)?;
                fs::remove_file(path)?;
                self.notes.push(format!("{name} was read as {source}"));
                let part = |why| Unread { name: format!("part of {name}"), why: Some(why) };
                self.unread.extend(left_out.map(part));
            }
        }
        Ok(())
    }
}
