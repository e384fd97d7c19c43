//! What differs between systems, outside `process/`. `unix.rs` and `windows.rs` have the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, Write};
use std::path::Path;

pub use system::*;

/// Writes a new file that may be run, and the folders above it.
pub fn write_executable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    create_new(path, true)?.write_all(bytes)
}

/// A path as a name: with `/` between its parts on every system.
pub fn name_of(path: &Path) -> String {
    slashed(path).to_string_lossy().into_owned()
}

/// Whether a command's first word is a path, and not a name to look for.
pub fn is_path(word: &str) -> bool {
    word.contains(std::path::is_separator)
}

/// Whether Windows can make a file of this name, which is one part of a path.
pub fn is_name_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    );
    let is_reserved = |letter: char| letter < ' ' || r#"<>:"/\|?*"#.contains(letter);
    !is_device && !name.contains(is_reserved) && !name.ends_with(['.', ' '])
}

#[cfg(test)]
mod tests {
    #[test]
    fn windows_has_no_file_named_as_a_device_or_a_stream() {
        for name in ["con", "Aux.c", "nul .txt", "lpt1", "a:b", "C:x", "why?", "end.", "tab\t"] {
            assert!(!super::is_name_on_windows(name), "{name}");
        }
        for name in ["console.c", "com0", ".git", "김 민수.py"] {
            assert!(super::is_name_on_windows(name), "{name}");
        }
    }
}
