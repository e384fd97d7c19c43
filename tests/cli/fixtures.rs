//! Cases and zips that the tests of several commands start from.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::Project;

/// The cases 1 to `cases`, all hidden, whose answer is twice the input.
pub fn doubling(cases: u32) -> Project {
    let project = Project::new();
    for number in 1..=cases {
        project.case(&number.to_string(), format!("{number}\n"), format!("{}\n", number * 2));
    }
    project
}

/// Content that starts with `-> ` makes a link.
pub fn zip_of(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().unix_permissions(0o755);
    for &(name, content) in entries {
        if let Some(target) = content.strip_prefix(b"-> ") {
            zip.add_symlink(name, str::from_utf8(target).unwrap(), options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(content).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}
