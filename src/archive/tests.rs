use std::io::Cursor;
use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

/// A zip of these entries. Content that starts with `-> ` makes a link, and with `#!` a program.
pub(crate) fn zip_of(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, content) in entries {
        let mode = if content.starts_with("#!") { 0o755 } else { 0o644 };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        if let Some(target) = content.strip_prefix("-> ") {
            zip.add_symlink(name, target, options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn saved(zip: &[u8]) -> (TempDir, PathBuf, PathBuf) {
    let folder = TempDir::new().unwrap();
    let (path, out) = (folder.path().join("a.zip"), folder.path().join("out"));
    fs::write(&path, zip).unwrap();
    (folder, path, out)
}

fn refused_names(zip: &Path, out: &Path, links: Links, budget: &mut Budget) -> Vec<String> {
    let refused = unpack(zip, out, links, |_, size| budget.charge(size).map(|()| true)).unwrap();
    refused.iter().map(|entry| entry.name.display().to_string()).collect()
}

fn ample() -> Budget {
    Budget::new(Bytes::mib(1), 100)
}

fn replace(zip: &mut [u8], old: &[u8], new: &[u8]) {
    let places: Vec<usize> = memchr::memmem::find_iter(zip, old).collect();
    for at in places {
        zip[at..at + new.len()].copy_from_slice(new);
    }
}

#[test]
fn zips_from_other_systems_unpack_with_their_names_and_modes() {
    let mut zip = zip_of(&[("a\\b\\1.in", "1"), ("run", "#!/bin/sh"), ("XXXX.in", "2")]);
    replace(&mut zip, b"XXXX", b"\xb0\xfa\xc1\xa6");
    let (_keep, zip, out) = saved(&zip);
    unpack_all(&zip, &out, Links::Refuse, &mut ample()).unwrap();
    assert_eq!(fs::read(out.join(OsStr::from_bytes(b"\xb0\xfa\xc1\xa6.in"))).unwrap(), b"2");
    let runs = |name| fs::metadata(out.join(name)).unwrap().permissions().mode() & 0o100 != 0;
    assert!(runs("run") && !runs("a/b/1.in"));
}

#[test]
fn names_that_leave_the_folder_are_refused_one_by_one() {
    let outside = TempDir::new().unwrap();
    let absolute = format!("{}/x", outside.path().display());
    let names = ["../x", "kim\\..\\..\\x", &absolute, "C:\\x", "ok", "ok/below"];
    let (folder, zip, out) = saved(&zip_of(&names.map(|name| (name, "text"))));
    let refused = refused_names(&zip, &out, Links::Refuse, &mut ample());
    assert_eq!(refused, ["../x", "kim/../../x", &absolute, "C:/x", "ok/below"]);
    assert_eq!(fs::read(out.join("ok")).unwrap(), b"text");
    assert!(!folder.path().join("x").exists() && !Path::new(&absolute).exists());
    let error = unpack_all(&zip, &out.join("again"), Links::Refuse, &mut ample()).unwrap_err();
    assert_eq!(error.cause, "the entry `../x` leads out of its folder");
}

#[test]
fn links_stay_inside_or_are_refused() {
    let (folder, zip, out) = saved(&zip_of(&[
        ("g2/1.in", "-> ../g1/1.in"),
        ("g1/1.in", "1"),
        ("here", "-> ."),
        ("chain", "-> here/../a.zip"),
        ("up", "-> .."),
        ("up/planted", "text"),
    ]));
    assert_eq!(refused_names(&zip, &out, Links::Inside, &mut ample()), ["up", "chain"]);
    assert_eq!(fs::read(out.join("g2/1.in")).unwrap(), b"1");
    assert!(!folder.path().join("planted").exists() && !out.join("chain").exists());
    let refused = refused_names(&zip, &folder.path().join("strict"), Links::Refuse, &mut ample());
    assert_eq!(refused, ["g2/1.in", "here", "chain", "up"]);
}

#[test]
fn one_budget_bounds_several_zips() {
    let (_keep, zip, out) = saved(&zip_of(&[("big", &"x".repeat(600)), ("small", "x")]));
    let mut budget = Budget::new(Bytes(1000), 3);
    assert!(refused_names(&zip, &out.join("1"), Links::Refuse, &mut budget).is_empty());
    assert_eq!(refused_names(&zip, &out.join("2"), Links::Refuse, &mut budget), ["big"]);
    let error = unpack_all(&zip, &out.join("3"), Links::Refuse, &mut budget).unwrap_err();
    assert_eq!(error.cause, "the zip passes the limit of 3 entries");
    assert!(!out.join("3").exists());
}

#[test]
fn an_entry_that_understates_its_size_is_refused_and_removed() {
    let mut zip = zip_of(&[("bomb", &"x".repeat(0x012345)), ("fine", "x")]);
    replace(&mut zip, &0x012345u32.to_le_bytes(), &9u32.to_le_bytes());
    let (_keep, zip, out) = saved(&zip);
    assert_eq!(refused_names(&zip, &out, Links::Refuse, &mut ample()), ["bomb"]);
    assert!(!out.join("bomb").exists() && out.join("fine").exists());
}

#[test]
fn a_file_that_is_no_zip_is_an_error() {
    let (_keep, zip, out) = saved(b"not a zip");
    let error = unpack_all(&zip, &out, Links::Refuse, &mut ample()).unwrap_err();
    assert!(error.to_string().contains("a.zip: cannot read the zip"));
}
