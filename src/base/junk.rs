//! The names that the grader passes over: in downloads, programs, case folders and watched folders.

use std::ffi::OsStr;
use std::path::Path;

/// What archivers, file managers, package managers and build tools leave behind.
const JUNK: [&str; 7] = [
    "__MACOSX",
    "Thumbs.db",
    "desktop.ini",
    "__pycache__",
    "site-packages",
    "node_modules",
    "CMakeFiles",
];

/// Files that mark their folder as made by a tool: a Python environment, or a build's output.
const FOLDER_MARKS: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"];

const BACKUP_ENDINGS: [&str; 4] = ["~", ".bak", ".orig", ".swp"];

/// Extensions of what people read or watch, and of what compilers make.
const DOCUMENTS_AND_PRODUCTS: &str = "md pdf doc docx hwp hwpx odt rtf ppt pptx pages tex mp4 mov \
    mkv o obj class pyc exe pdb ilk iml sln lock";

/// Whether a name is hidden, or one that tools leave behind. No person meant to hand it in.
pub fn is_junk(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || JUNK.iter().any(|junk| name == *junk)
}

/// Junk, or an editor's backup. A backup may be all that a student uploaded, so a download's
/// own entries are told by [`is_junk`].
pub fn is_junk_or_backup(name: &OsStr) -> bool {
    let bytes = name.as_encoded_bytes();
    is_junk(name)
        || matches!(bytes, [b'#', .., b'#'])
        || BACKUP_ENDINGS.iter().any(|ending| bytes.ends_with(ending.as_bytes()))
}

/// Whether a file of this name marks its folder as made by a tool.
pub fn is_folder_mark(name: &OsStr) -> bool {
    FOLDER_MARKS.iter().any(|mark| name == *mark)
}

/// Whether a tool made this folder, whatever it is called.
pub fn is_generated_folder(folder: &Path) -> bool {
    FOLDER_MARKS.iter().any(|mark| folder.join(mark).exists())
}

/// Whether a file is a document or a compiler's product, and so neither source nor data.
pub fn is_document_or_product(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    DOCUMENTS_AND_PRODUCTS.split_whitespace().any(|known| extension.eq_ignore_ascii_case(known))
        || path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
        || path.ends_with("a.out")
}
