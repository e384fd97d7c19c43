//! Writing a file so that readers see the old content or the new, and never part of either.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Context, Result};
use crate::platform;

/// Creates or replaces the file at `path`, and any folders above it.
///
/// A link is followed and an existing file keeps its permissions. A device or pipe, such as
/// `/dev/null`, is written to, because renaming over it would destroy it.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || match fs::metadata(path) {
        Ok(old) if old.is_file() => {
            let target = fs::canonicalize(path)?;
            let draft = draft(&target, fill)?;
            draft.as_file().set_permissions(old.permissions())?;
            Ok(draft.persist(&target).map(drop)?)
        }
        Ok(_) => fill_buffered(&File::options().write(true).open(path)?, fill),
        // A link may lead to a file that is yet to be made.
        Err(_) => match fs::read_link(path) {
            Ok(target) => create_new(&path.with_file_name("").join(target), fill),
            Err(_) => put(path, fill),
        },
    };
    let written = attempt();
    if written.as_ref().is_err_and(platform::may_be_open_elsewhere) {
        let advice = "if a program such as Excel has it open, close it and run this again";
        return written.cannot_at("write", path).map_err(|error| error.advise(advice));
    }
    written.cannot_at("write", path)
}

/// Creates the file at `path`, and any folders above it. Fails if something is already there.
pub fn create(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    create_new(path, fill).cannot_at("create", path)
}

/// As [`write`], but a link is itself replaced, and what it leads to stays as it is.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if path.is_symlink() { put(path, fill).cannot_at("write", path) } else { write(path, fill) }
}

fn create_new(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    Ok(draft(path, fill)?.persist_noclobber(path).map(drop)?)
}

fn put(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    Ok(draft(path, fill)?.persist(path).map(drop)?)
}

fn draft(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut drafts = tempfile::Builder::new();
    if let Some(permissions) = platform::usual_permissions() {
        drafts.permissions(permissions);
    }
    let draft = drafts.prefix(".grader-").tempfile_in(folder)?;
    fill_buffered(draft.as_file(), fill)?;
    Ok(draft)
}

fn fill_buffered(
    file: &File,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    fill(&mut out)?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("results.json");
        write(&path, |out| out.write_all(b"old")).unwrap();
        let error = write(&path, |out| {
            out.write_all(&[b'x'; 1 << 17])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().to_string().contains("results.json: cannot write"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn create_never_overwrites() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/1.in");
        create(&path, |out| out.write_all(b"first")).unwrap();
        assert!(create(&path, |out| out.write_all(b"second")).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"first");
    }
}
