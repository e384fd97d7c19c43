//! What a file's extension says of it.

use std::collections::BTreeSet;

use crate::program::language_name;

/// The archives that are opened.
const ARCHIVES: &str = "7z gz tar tgz zip";
/// What holds other files, or code.
const CONTAINERS: &str = "7z alz bz2 egg gz ipynb lz lzh lzma qmd rar rmd tar tbz tbz2 tgz txz \
                          xz z01 zipx zst";
/// What an editor may add to a source's name.
const TEXTS: &str = "doc docx odt rtf txt";
/// What is for people to look at.
const MEDIA: &str = "avi bmp doc docx gif heic hwp hwpx jpeg jpg key mkv mov mp3 mp4 odp odt pages \
                     pdf png ppt pptx svg tif tiff wav webm webp";
const OTHERS: &str = "bak bat bin class csv d dat dll exe h hh hpp htm html hxx in inc jar json log \
                      md o out pyc sln sql tex toml tsv xls xlsx xml yaml yml zip";

pub(super) struct FileTypes {
    /// The extensions of the languages that can be graded, in lower case.
    graded: BTreeSet<String>,
}

impl FileTypes {
    pub fn new(graded: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { graded: graded.into_iter().map(|known| known.as_ref().to_lowercase()).collect() }
    }

    /// `name` without its extension. What follows the dot in `kim.jiho` is none.
    pub fn stem<'a>(&self, name: &'a str) -> &'a str {
        let (stem, extension) = split(name);
        let (inner_stem, inner) = split(stem);
        let lists = [CONTAINERS, TEXTS, MEDIA, OTHERS];
        let is_packed = has(CONTAINERS, &extension)
            && (inner == "tar" || extension == "gz" && self.may_be_work(stem));
        if is_packed || self.is_disguised_source(name) {
            inner_stem
        } else if self.is_source(&extension) || lists.iter().any(|list| has(list, &extension)) {
            stem
        } else {
            name
        }
    }

    /// Whether a file, given by its path in a submission, may be work that no language will read.
    pub fn may_hide_work(&self, path: &str) -> bool {
        let extension = split(path).1;
        // In a folder it is a library.
        let is_own_jar = extension == "jar" && !path.contains('/');
        has(CONTAINERS, &extension)
            || language_name(&extension).is_some() && !self.graded.contains(&extension)
            || self.is_disguised_source(path)
            || is_own_jar
    }

    /// Whether a file is source in any language, or may hold some.
    pub fn may_be_work(&self, path: &str) -> bool {
        self.is_source_file(path) || self.may_hide_work(path)
    }

    pub fn is_source_file(&self, path: &str) -> bool {
        self.is_source(&split(path).1)
    }

    /// Whether a file is source in a language that can be graded.
    pub fn is_graded(&self, path: &str) -> bool {
        self.graded.contains(&split(path).1)
    }

    /// Such as `hw.py.txt`.
    fn is_disguised_source(&self, name: &str) -> bool {
        let (stem, extension) = split(name);
        has(TEXTS, &extension) && (self.is_source(&split(stem).1) || is_archive(stem))
    }

    fn is_source(&self, extension: &str) -> bool {
        language_name(extension).is_some() || self.graded.contains(extension)
    }
}

pub(super) fn is_archive(name: &str) -> bool {
    has(ARCHIVES, &split(name).1)
}

/// Whether a file must be opened or renamed before any language reads it.
pub fn is_wrapped(name: &str) -> bool {
    let (stem, extension) = split(name);
    is_archive(name)
        || extension == "ipynb"
        || extension == "txt" && language_name(&split(stem).1).is_some()
}

pub(super) fn is_media(name: &str) -> bool {
    has(MEDIA, &split(name).1)
}

/// The stem, and the extension in lower case.
fn split(name: &str) -> (&str, String) {
    match name.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() && !extension.contains('/') => {
            (stem, extension.to_lowercase())
        }
        _ => (name, String::new()),
    }
}

fn has(list: &str, extension: &str) -> bool {
    list.split(' ').any(|listed| listed == extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_extension_comes_off_a_name() {
        let types = FileTypes::new(["py", "own"]);
        for name in ["a.b.py", "a.b.PDF", "a.b.own", "a.b.tar.gz", "a.b.py.txt", "a.b.cs", "a.b"] {
            assert_eq!(types.stem(name), "a.b", "{name}");
        }
        assert_eq!(types.stem("kim.h.py"), "kim.h");
    }

    #[test]
    fn reports_pictures_and_data_hide_no_work() {
        let types = FileTypes::new(["py"]);
        for name in ["a.tar.gz", "x/a.RAR", "a.ipynb", "a.py.txt", "a.zip.txt", "A.cs", "a.jar"] {
            assert!(types.may_hide_work(name), "{name}");
        }
        for name in ["a.py", "a.pdf", "a.png", "1.in.txt", "notes.txt", "lib/a.jar", "main.d", "7z"]
        {
            assert!(!types.may_hide_work(name), "{name}");
        }
    }
}
