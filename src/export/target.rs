//! Where a package goes. It is made beside its place and moved there whole.
//!
//! The first line of its `problem.yaml` has a hash of all the rest. Only a package that still has
//! that hash is replaced, so nothing that a person added to one is ever lost.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::base::atomic;
use crate::base::hash::Digest;
use crate::base::temp::TempFolder;
use crate::error::{Context, Error, Result};
use crate::judge::Data;
use crate::platform;
use crate::problem::{Problem, is_within};

const MANIFEST: &str = "problem.yaml";
const MARK: &str =
    "# Written by `grader export`, which replaces it only while nothing is changed: ";

/// A folder, or a zip.
pub struct ExportTarget {
    path: PathBuf,
    is_zip: bool,
}

/// A package in the making. Paths are relative to its root.
pub struct StagedPackage {
    root: PathBuf,
    folder: TempFolder,
}

/// Each file's name and a hash of its content, but for the manifest, whose text stands apart.
#[derive(Default)]
struct PackageContents {
    files: Vec<(String, Digest)>,
    manifest: String,
}

impl ExportTarget {
    /// Fails if something is in the way.
    pub fn new(path: &Path, problem: &Problem) -> Result<Self> {
        let is_zip = path.extension().is_some_and(|ending| ending == "zip" || ending == "kpp");
        let target = Self { path: std::path::absolute(path).cannot_at("find", path)?, is_zip };
        let existing = target.path.ancestors().find(|above| above.exists());
        if !is_zip && existing.is_some_and(|existing| is_within(existing, &problem.origin.folder)) {
            let error = Error::new("the package would lie among the cases").in_file(path);
            return Err(error.advise("choose a folder outside them, or a name that ends in .zip"));
        }
        target.require_replaceable().map_err(|error| error.in_file(path))?;
        Ok(target)
    }

    fn require_replaceable(&self) -> Result<()> {
        let is_empty = self.path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if self.path.symlink_metadata().is_err() || is_empty && !self.is_zip {
            return Ok(());
        }
        let contents = if self.is_zip {
            PackageContents::of_zip(&self.path).unwrap_or_default()
        } else if self.path.join(MANIFEST).is_file() {
            PackageContents::of_folder(&self.path).unwrap_or_default()
        } else {
            PackageContents::default()
        };
        let cause =
            match contents.manifest.strip_prefix(MARK).and_then(|rest| rest.split_once('\n')) {
                Some((hash, rest)) if hash == contents.hash(rest) => return Ok(()),
                Some(_) => "this package was changed after it was exported",
                None => "something is there already, and it is no exported package",
            };
        Err(Error::new(cause).in_file(&self.path).advise("remove it, or choose another --out"))
    }

    pub(super) fn note_on_name(&self) -> Option<String> {
        let name = if self.is_zip { self.path.file_stem() } else { self.path.file_name() };
        let name = name?.to_string_lossy();
        let is_legal = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let rule = "Kattis and verifyproblem allow only a to z and digits in a package's name";
        (!is_legal).then(|| format!("{rule}, and this one is `{name}`"))
    }

    pub(super) fn stage(&self) -> Result<StagedPackage> {
        let parent = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(parent).cannot_at("create", parent)?;
        crate::base::temp::remove_abandoned(parent);
        let folder = TempFolder::inside(parent)?;
        Ok(StagedPackage { root: folder.path().join("package"), folder })
    }

    pub(super) fn publish(&self, package: StagedPackage, manifest: &str) -> Result<()> {
        let hash = PackageContents::of_folder(&package.root)
            .cannot_at("read", &package.root)?
            .hash(manifest);
        package.file(MANIFEST, format!("{MARK}{hash}\n{manifest}"))?;
        self.require_replaceable()?;
        if self.is_zip {
            let zip = package.folder.path().join("package.zip");
            write_zip(&package.root, &zip).cannot_at("write", &self.path)?;
            return atomic::write(&self.path, Data::File(zip).filler()?);
        }
        let path = self.path.canonicalize().unwrap_or(self.path.clone());
        let old = package.folder.path().join("old");
        if path.exists() {
            fs::rename(&path, &old).cannot_at("replace", &self.path)?;
        }
        let moved = fs::rename(&package.root, &path);
        moved.inspect_err(|_| _ = fs::rename(&old, &path)).cannot_at("write", &self.path)
    }
}

impl StagedPackage {
    pub fn file(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        self.data(path, &Data::Memory(content.as_ref().into()))
    }

    pub fn data(&self, path: impl AsRef<Path>, data: &Data) -> Result<()> {
        let (path, fill) = (self.prepare(path.as_ref())?, data.filler()?);
        File::create_new(&path).and_then(|mut file| fill(&mut file)).cannot_at("write", path)
    }

    pub fn script(&self, path: impl AsRef<Path>, text: String) -> Result<()> {
        let path = self.root.join(path);
        platform::write_executable(&path, text.as_bytes()).cannot_at("write", path)
    }

    pub fn link(&self, path: &Path, target: &Path) -> Result<()> {
        let shared = path.iter().zip(target).take_while(|(one, other)| one == other).count();
        let up = std::iter::repeat_n("..".as_ref(), path.iter().count() - 1 - shared);
        let way: PathBuf = up.chain(target.iter().skip(shared)).collect();
        platform::symlink(&way, &self.prepare(path)?).cannot_at("link", path)
    }

    fn prepare(&self, path: &Path) -> Result<PathBuf> {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.root)).cannot_at("create", &path)?;
        Ok(path)
    }
}

impl PackageContents {
    /// A link counts as the file that it leads to, as in a zip.
    fn of_folder(root: &Path) -> io::Result<Self> {
        let mut contents = Self::default();
        for (name, path) in files_in(root)? {
            contents.add(name, File::open(path)?)?;
        }
        Ok(contents)
    }

    fn of_zip(path: &Path) -> io::Result<Self> {
        let (mut zip, mut contents) = (ZipArchive::new(File::open(path)?)?, Self::default());
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            if !entry.is_dir() {
                contents.add(String::from_utf8_lossy(entry.name_raw()).into_owned(), entry)?;
            }
        }
        Ok(contents)
    }

    fn add(&mut self, name: String, mut content: impl Read) -> io::Result<()> {
        if name == MANIFEST {
            return content.read_to_string(&mut self.manifest).map(drop);
        }
        self.files.push((name, Digest::of_reader(content)?));
        Ok(())
    }

    fn hash(&self, manifest: &str) -> String {
        Digest::of(&(&self.files, manifest)).to_string()
    }
}

/// All but the folders, in order, each by its name in the package and by its path.
fn files_in(root: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(io::Error::other)?;
        if entry.path().is_file() {
            files.push((platform::name_of(entry.relative_path()), entry.into_path()));
        } else if !entry.file_type().is_dir() {
            return Err(io::Error::other("it holds something that is not a file"));
        }
    }
    Ok(files)
}

/// Links become copies, since judges differ in what they make of a link in a zip. Folders have
/// entries, by which alone DOMjudge finds a solution of several files.
fn write_zip(root: &Path, path: &Path) -> io::Result<()> {
    let mut zip = ZipWriter::new(io::BufWriter::new(File::create_new(path)?));
    let mut folders = HashSet::new();
    for (name, path) in files_in(root)? {
        for (end, _) in name.match_indices('/') {
            if folders.insert(name[..end].to_owned()) {
                zip.add_directory(&name[..end], SimpleFileOptions::default())?;
            }
        }
        let mode = if platform::can_execute(&path) { 0o755 } else { 0o644 };
        let is_large = path.metadata()?.len() >= u64::from(u32::MAX / 2);
        zip.start_file(
            name,
            SimpleFileOptions::default().unix_permissions(mode).large_file(is_large),
        )?;
        io::copy(&mut File::open(path)?, &mut zip)?;
    }
    zip.finish()?.into_inner().map(drop).map_err(Into::into)
}
