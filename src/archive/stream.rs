//! Listing a tar, a gzip or a 7z. They can only be read from start to end, so each is decoded once,
//! within a budget, into a temporary file from which entries are then taken as from a zip.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use sevenz_rust2::{ArchiveReader, Password};
use tar::EntryType;

use super::rationed::ReadAllowance;
use super::{
    Archive, ArchiveEntry, Budget, FOLDER, LINK, MAX_NAME_BYTES, Store, UnpackError, portable,
};
use crate::base::hash::Digest;
use crate::base::junk::is_junk;
use crate::base::text::{LegacyEncoding, NameDecoder};
use crate::base::units::Bytes;

/// The size of a tar's header, which is enough to tell every format.
const HEAD: u64 = 512;
/// What 7-Zip's strongest usual setting needs to decode, in KiB.
const MAX_DECODER_MEMORY: usize = 300 << 10;
/// The most of a tar that may lie between two files' contents, where long names are kept.
const MAX_TAR_HEADERS: u64 = 64 << 10;
/// In a 7z, this attribute says that the upper half holds a Unix mode.
const HAS_UNIX_MODE: u32 = 0x8000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StreamFormat {
    Tar,
    Gzip,
    SevenZip,
}

impl StreamFormat {
    /// By the file's first bytes, whatever it is called. Leaves the file at its start.
    pub fn of(file: &mut File) -> io::Result<Option<Self>> {
        let head = head(file)?;
        file.rewind()?;
        Ok(match head[..] {
            _ if is_tar(&head) => Some(Self::Tar),
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'7', b'z', 0xbc, 0xaf, ..] => Some(Self::SevenZip),
            _ => None,
        })
    }
}

fn head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar")
}

pub(super) fn open(
    file: File,
    path: &Path,
    format: StreamFormat,
    encoding: Option<LegacyEncoding>,
    budget: &mut Budget,
) -> io::Result<Archive> {
    let mut spool = Spool {
        file: tempfile::tempfile()?,
        length: 0,
        budget,
        entries: Vec::new(),
        indices: HashMap::new(),
    };
    let mut is_one_gzipped_file = false;
    match format {
        StreamFormat::Tar => spool.add_tar(BufReader::new(file))?,
        StreamFormat::SevenZip => spool.add_7z(file).map_err(|error| match error {
            sevenz_rust2::Error::Io(error, _) => error,
            sevenz_rust2::Error::MaxMemLimited { max_kb, .. } => {
                let limit = Bytes::kib(max_kb as u64);
                io::Error::other(format!("it needs more than {limit} of memory to be read"))
            }
            other => io::Error::other(other.to_string()),
        })?,
        StreamFormat::Gzip => {
            let mut decoder = MultiGzDecoder::new(file);
            let head = head(&mut decoder)?;
            is_one_gzipped_file = !is_tar(&head);
            if is_one_gzipped_file {
                let stored = decoder.header().and_then(|header| header.filename());
                let own = path.file_stem().unwrap_or_default().as_encoded_bytes();
                let name = stored.filter(|_| !own.contains(&b'.')).unwrap_or(own).to_vec();
                spool.add(name, 0, None, &mut head.chain(decoder))?;
            } else {
                spool.add_tar(head.chain(decoder))?;
            }
        }
    }
    let Spool { file, entries, .. } = spool;
    Ok(Archive {
        store: Store::Spool(file),
        entries: named(entries, encoding),
        is_one_gzipped_file,
    })
}

struct Spool<'a> {
    file: File,
    length: u64,
    budget: &'a mut Budget,
    /// Each with its name as it is stored.
    entries: Vec<(Vec<u8>, ArchiveEntry)>,
    /// The first entry of each name, by the name's hash.
    indices: HashMap<Digest, usize>,
}

impl Spool<'_> {
    fn add_tar(&mut self, reader: impl Read) -> io::Result<()> {
        let allowance = ReadAllowance::new(MAX_TAR_HEADERS);
        let mut tar = tar::Archive::new(allowance.ration(reader));
        for entry in tar.entries()? {
            let mut entry = entry?;
            let (name, size) = (entry.path_bytes().into_owned(), entry.size());
            let target = entry.link_name_bytes().unwrap_or_default().into_owned();
            allowance.set(size.saturating_add(MAX_TAR_HEADERS));
            let mode = entry.header().mode().unwrap_or(0) & 0o777;
            match entry.header().entry_type() {
                EntryType::Directory => self.add(name, FOLDER, Some(size), &mut entry)?,
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.add(name, mode, Some(size), &mut entry)?;
                }
                other => {
                    self.budget.charge(Bytes(size)).map_err(refused)?;
                    if other == EntryType::Symlink {
                        self.add(name, LINK, None, &mut &target[..])?;
                    } else if other == EntryType::Link {
                        self.add_again(name, &target)?;
                    }
                }
            }
            io::copy(&mut entry, &mut io::sink())?;
            allowance.set(MAX_TAR_HEADERS);
        }
        Ok(())
    }

    /// A hard link is a second name for an earlier entry.
    fn add_again(&mut self, name: Vec<u8>, target: &[u8]) -> io::Result<()> {
        match self.indices.get(&Digest::of_bytes(target)) {
            Some(&index) => self.keep(name, self.entries[index].1.clone()),
            None => self.add(name, LINK, None, &mut &target[..]),
        }
    }

    fn keep(&mut self, name: Vec<u8>, entry: ArchiveEntry) -> io::Result<()> {
        if name.len() > MAX_NAME_BYTES {
            ArchiveEntry::new(&name, NameDecoder::UTF_8, 0, 0).check().map_err(refused)?;
        }
        self.indices.entry(Digest::of_bytes(&name)).or_insert(self.entries.len());
        self.entries.push((name, entry));
        Ok(())
    }

    fn add_7z(&mut self, mut file: File) -> Result<(), sevenz_rust2::Error> {
        // The reader has one limit for its decoder and for the list of entries, which is compressed.
        let max_listing = (self.budget.for_listing().0 >> 10) as usize;
        sevenz_rust2::Archive::read_with_memory_limit(&mut file, &Password::empty(), max_listing)?;
        file.rewind()?;
        let mut reader =
            ArchiveReader::new_with_memory_limit(file, Password::empty(), MAX_DECODER_MEMORY)?;
        reader.set_thread_count(1);
        reader.for_each_entries(|entry, content| {
            let attributes = entry.windows_attributes;
            let mode = if attributes & HAS_UNIX_MODE == 0 { 0 } else { attributes >> 16 };
            let mode = if entry.is_directory { FOLDER } else { mode };
            self.add(entry.name.clone().into_bytes(), mode, Some(entry.size), content)?;
            Ok(true)
        })
    }

    /// A `stated` size that is too large is refused before any of it is decoded.
    fn add(
        &mut self,
        name: Vec<u8>,
        mode: u32,
        stated: Option<u64>,
        content: &mut dyn Read,
    ) -> io::Result<()> {
        let mut parts = name.split(|byte| b"/\\".contains(byte));
        let is_junk = parts.any(|part| {
            !matches!(part, b"." | b"..")
                && is_junk(String::from_utf8_lossy(part).as_ref().as_ref())
        });
        if !is_junk {
            self.budget.charge(Bytes(0)).map_err(refused)?;
        }
        // Even an empty entry takes time to read past, and so does its name.
        self.budget
            .spend(Bytes(stated.unwrap_or(0).max(HEAD).max(name.len() as u64)))
            .map_err(refused)?;
        let (place, mut crc32, mut buffer) = (self.length, crc32fast::Hasher::new(), [0; 1 << 15]);
        let mut size = 0;
        while let count @ 1.. = content.read(&mut buffer)? {
            size += count as u64;
            if size > stated.unwrap_or(0) {
                self.budget.spend(Bytes(count as u64)).map_err(refused)?;
            }
            if !is_junk {
                crc32.update(&buffer[..count]);
                self.file.write_all(&buffer[..count])?;
                self.length += count as u64;
            }
        }
        if stated.is_some_and(|stated| size != stated) {
            return Err(io::Error::other("it is cut short"));
        }
        // Its name can be decoded only once all are known.
        let unnamed = ArchiveEntry::new(b"", NameDecoder::UTF_8, mode, place);
        let entry = ArchiveEntry { size: Bytes(size), crc32: crc32.finalize(), ..unnamed };
        if is_junk { Ok(()) } else { self.keep(name, entry) }
    }
}

fn refused(refusal: impl Into<UnpackError>) -> io::Error {
    io::Error::other(refusal.into().to_string())
}

/// Decodes the names, and keeps one entry of each.
fn named(
    stored: Vec<(Vec<u8>, ArchiveEntry)>,
    encoding: Option<LegacyEncoding>,
) -> Vec<ArchiveEntry> {
    let decoder = NameDecoder::new(stored.iter().map(|(name, _)| &name[..]), encoding);
    let (mut entries, mut indices) = (Vec::<ArchiveEntry>::new(), HashMap::new());
    for (name, entry) in &stored {
        let index = *indices.entry(name).or_insert(entries.len());
        let name = portable(&decoder.decode(name));
        match entries.get_mut(index) {
            Some(first) => {
                first.is_ambiguous |= (first.size, first.crc32) != (entry.size, entry.crc32)
            }
            None => entries.push(ArchiveEntry { name, decoder, ..entry.clone() }),
        }
    }
    // `tar -c .` lists the folder itself.
    entries.retain(|entry| !["", "."].contains(&&*entry.name.to_string_lossy()));
    entries
}
