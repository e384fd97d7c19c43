//! Where some cases lie: in a folder, or in a zip that is unpacked for as long as they are used.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discover::is_telling;
use super::paths::{entries, is_within};
use crate::archive::{self, Budget, Links};
use crate::base::temp::TempFolder;
use crate::base::text::LegacyEncoding;
use crate::base::units::Bytes;
use crate::error::{Error, Result};

const MAX_ZIP_BYTES: Bytes = Bytes::gib(16);
const MAX_ZIP_ENTRIES: u64 = 4_000_000;

#[derive(Debug, Default, Clone)]
pub struct Origin {
    /// The folder or zip, as the user knows it.
    pub given: PathBuf,
    /// `given`, or where it is unpacked.
    pub folder: PathBuf,
    pub unpacked: Option<Arc<Unpacked>>,
    /// The folder in the cache that holds the tests which a package lacks.
    pub built_tests: Option<PathBuf>,
    /// Of the names in a zip that are not Unicode.
    encoding: Option<LegacyEncoding>,
}

/// A zip, and the temporary folder with its content.
#[derive(Debug)]
pub struct Unpacked {
    zip: PathBuf,
    folder: TempFolder,
}

impl Unpacked {
    pub(super) fn paths(&self) -> [&Path; 2] {
        [&self.zip, self.folder.path()]
    }
}

impl Origin {
    pub fn open(given: &Path, encoding: Option<LegacyEncoding>) -> Result<Self> {
        if !given.is_file() {
            return Ok(Self {
                given: given.into(),
                folder: given.into(),
                encoding,
                ..Self::default()
            });
        }
        let temporary = TempFolder::new()?;
        let budget = &mut Budget::new(MAX_ZIP_BYTES, MAX_ZIP_ENTRIES);
        if let Err(error) =
            archive::unpack_all(given, temporary.path(), Links::Inside, budget, encoding)
        {
            let extension = given.extension().unwrap_or_default();
            if extension.eq_ignore_ascii_case("zip") || extension == "kpp" {
                return Err(error);
            }
            return Err(error.advise("--cases takes a folder or a zip; --only picks single cases"));
        }
        // Zipping a folder wraps its content in its name, which is no part of the cases' names.
        let folder = match &entries(temporary.path())?[..] {
            [only] if only.is_dir() && !only.file_name().is_some_and(is_telling) => only.clone(),
            _ => temporary.path().to_owned(),
        };
        let unpacked = Some(Arc::new(Unpacked { zip: given.into(), folder: temporary }));
        Ok(Self { given: given.into(), folder, unpacked, built_tests: None, encoding })
    }

    /// Opens a path that a config or a listing of this origin gives.
    pub fn reach(&self, path: &Path) -> Result<Self> {
        let is_inside = |unpacked: &&Arc<Unpacked>| path.starts_with(unpacked.folder.path());
        let Some(unpacked) = self.unpacked.as_ref().filter(is_inside) else {
            return Self::open(path, self.encoding);
        };
        if path.is_file() {
            return Err(Error::new("the cases are in a zip inside this zip")
                .in_file(&unpacked.zip)
                .advise("unpack the outer one"));
        }
        Ok(Self { given: self.shown(path), folder: path.into(), ..self.clone() })
    }

    /// Moves to the cases that a config here points at, if they lie below. A project's folder is
    /// as good as the cases folder inside it.
    pub fn descend(self, cases: Option<PathBuf>) -> Result<Self> {
        let Some(cases) = cases.filter(|cases| is_within(cases, &self.folder)) else {
            return Ok(self);
        };
        let inner = self.reach(&cases)?;
        Ok(if self.unpacked.is_some() { Self { given: self.given, ..inner } } else { inner })
    }

    /// A path as the user knows it: inside the zip, rather than in the temporary folder.
    pub fn shown(&self, path: &Path) -> PathBuf {
        let in_zip = |unpacked: &Unpacked| {
            let inside = path.strip_prefix(unpacked.folder.path()).ok()?;
            Some(unpacked.zip.join(inside))
        };
        self.unpacked.as_deref().and_then(in_zip).unwrap_or_else(|| path.to_owned())
    }

    /// Fails if changes that `writer` makes to the cases would be lost.
    pub fn require_writable(&self, writer: &str) -> Result<()> {
        let (place, advice) = match self {
            Self { unpacked: Some(_), .. } => ("a zip", "unpack it first"),
            Self { built_tests: Some(_), .. } => {
                ("tests that a package generates", "change its generators or its main solution")
            }
            _ => return Ok(()),
        };
        let error = Error::new(format!("{writer} cannot write into {place}"));
        Err(error.in_file(&self.given).advise(advice))
    }

    /// The same error, naming its file as the user knows it.
    pub fn restate(&self, error: Error) -> Error {
        Error { path: error.path.map(|path| self.shown(&path)), ..error }
    }
}
