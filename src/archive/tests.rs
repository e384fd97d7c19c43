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

/// Why the zip of these entries is refused.
fn refusal(entries: &[(&str, &str)], links: Links) -> String {
    let (folder, zip, out) = saved(&zip_of(entries));
    let error = unpack_all(&zip, &out, links, &mut ample(), None).unwrap_err();
    let mut beside = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
    assert!(beside.all(|path| path == zip || path == out));
    error.cause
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

/// A zip with these bytes for names, and without the flag that marks UTF-8.
fn with_raw_names(names: &[&[u8]]) -> Vec<u8> {
    let stand_ins: Vec<_> = names
        .iter()
        .zip('Q'..)
        .map(|(name, letter)| letter.to_string().repeat(name.len()))
        .collect();
    let entries: Vec<_> =
        stand_ins.iter().zip(["1", "2"]).map(|(name, text)| (&**name, text)).collect();
    let mut zip = zip_of(&entries);
    for (stand_in, name) in stand_ins.iter().zip(names) {
        replace(&mut zip, stand_in.as_bytes(), name);
    }
    zip
}

fn names_in(zip: &[u8], encoding: Option<&str>) -> Vec<String> {
    let (_keep, zip, _) = saved(zip);
    let zip =
        Archive::open(&zip, encoding.map(|label| label.parse().unwrap()), &mut ample()).unwrap();
    zip.entries().iter().map(|entry| entry.name.display().to_string()).collect()
}

#[test]
fn zips_from_other_systems_unpack_with_their_names_and_modes() {
    let zip = zip_of(&[("a\\b\\1.in", "1"), ("./run", "#!/bin/sh"), ("e\u{301}", "2"), ("/", "")]);
    let (_keep, zip, out) = saved(&zip);
    unpack_all(&zip, &out, Links::Refuse, &mut ample(), None).unwrap();
    assert_eq!(fs::read(out.join("é")).unwrap(), b"2");
    let runs = |name| fs::metadata(out.join(name)).unwrap().permissions().mode() & 0o100 != 0;
    assert!(runs("run") && !runs("a/b/1.in"));
}

#[test]
fn names_are_decoded_together_and_before_backslashes_part_them() {
    // The second byte of each name is that of a backslash.
    let japanese = ["表示\\課題のプログラム.c", "能登.c"];
    let encoded = japanese.map(|name| encoding_rs::SHIFT_JIS.encode(name).0);
    let zip = with_raw_names(&[&encoded[0], &encoded[1]]);
    assert_eq!(names_in(&zip, None), ["表示/課題のプログラム.c", "能登.c"]);

    assert_eq!(names_in(&with_raw_names(&["Zoe\u{308}.c".as_bytes()]), Some("gbk")), ["Zoë.c"]);
    let short = with_raw_names(&[b"\xb1\xe8.txt"]);
    assert_eq!(names_in(&short, Some("euc-kr")), ["김.txt"]);
    assert_eq!(names_in(&short, Some("gbk")), ["辫.txt"]);
}

#[test]
fn names_too_short_to_tell_their_encoding_share_no_folder() {
    let encoded = ["十川.py", "十時.py"].map(|name| encoding_rs::SHIFT_JIS.encode(name).0);
    let zip = with_raw_names(&[&encoded[0], &encoded[1]]);
    let names = names_in(&zip, None);
    assert!(names[0] != names[1] && !names.concat().contains('/'), "{names:?}");
    assert_eq!(names_in(&zip, Some("shift_jis")), ["十川.py", "十時.py"]);
}

#[test]
fn two_entries_never_become_one() {
    let clash = refusal(&[("é", "1"), ("e\u{301}", "2")], Links::Refuse);
    assert_eq!(clash, "the entry `é` has the name of another");
    let (_keep, zip, out) = saved(&with_raw_names(&[b"twin.c", b"twin.c"]));
    let error = unpack_all(&zip, &out, Links::Refuse, &mut ample(), None).unwrap_err();
    assert_eq!(error.cause, "the entry `twin.c` has the name of another");
    let below = refusal(&[("ok", ""), ("ok/below", "")], Links::Refuse);
    assert_eq!(below, "the entry `ok/below` has the name of another");
}

#[test]
fn names_that_leave_the_folder_are_refused() {
    let outside = TempDir::new().unwrap();
    let absolute = format!("{}/x", outside.path().display());
    for (name, why) in [
        ("../x", "`../x` leads out of its folder"),
        ("kim\\..\\..\\x", "`kim/../../x` leads out of its folder"),
        (&absolute, "has an absolute name"),
        ("C:\\x", "has an absolute name"),
    ] {
        assert!(refusal(&[("ok", ""), (name, "text")], Links::Refuse).ends_with(why), "{name}");
    }
    assert!(!Path::new(&absolute).exists());
}

#[test]
fn links_stay_inside_or_are_refused() {
    let inside = [("g2/1.in", "-> ../g1/1.in"), ("g1/1.in", "1")];
    let (_keep, zip, out) = saved(&zip_of(&inside));
    unpack_all(&zip, &out, Links::Inside, &mut ample(), None).unwrap();
    assert_eq!(fs::read(out.join("g2/1.in")).unwrap(), b"1");
    assert_eq!(refusal(&inside, Links::Refuse), "the entry `g2/1.in` is a link");
    let chain = refusal(&[("here", "-> ."), ("chain", "-> here/../a.zip")], Links::Inside);
    assert_eq!(chain, "the entry `chain` is a link to something that is not in the zip");
    let planted = refusal(&[("up", "-> .."), ("up/planted", "text")], Links::Inside);
    assert_eq!(planted, "the entry `up` has the name of another");
}

#[test]
fn one_budget_bounds_several_zips_before_anything_is_written() {
    let (_keep, zip, out) = saved(&zip_of(&[("small", "x"), ("big", &"x".repeat(600))]));
    let mut budget = Budget::new(Bytes::kib(1), 10);
    unpack_all(&zip, &out.join("1"), Links::Refuse, &mut budget, None).unwrap();
    let error = unpack_all(&zip, &out.join("2"), Links::Refuse, &mut budget, None).unwrap_err();
    assert_eq!(error.cause, "it unpacks past the limit of 1 KiB");
    assert!(!out.join("2").exists());
}

#[test]
fn each_folder_counts_once_whether_or_not_it_is_listed() {
    let (_keep, zip, out) = saved(&zip_of(&[("a/", ""), ("a/b/c/1", ""), ("a/b/c/2", "")]));
    let unpack = |max| unpack_all(&zip, &out, Links::Refuse, &mut Budget::new(Bytes(0), max), None);
    assert_eq!(unpack(4).unwrap_err().cause, "it unpacks past the limit of 4 files and folders");
    unpack(5).unwrap();
}

#[test]
fn an_entry_that_understates_its_size_is_refused_and_removed() {
    let mut zip = zip_of(&[("bomb", &"x".repeat(0x012345))]);
    replace(&mut zip, &0x012345u32.to_le_bytes(), &9u32.to_le_bytes());
    let (_keep, zip, out) = saved(&zip);
    let error = unpack_all(&zip, &out, Links::Refuse, &mut ample(), None).unwrap_err();
    assert!(error.cause.starts_with("the entry `bomb`") && !out.join("bomb").exists());
}

/// A gzipped tar of these entries. Content that starts with `-> ` makes a link.
fn tar_of(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), <_>::default()));
    for &(name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let target = content.strip_prefix("-> ");
        if let Some(target) = target {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
        }
        let content = if target.is_some() { "" } else { content };
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[test]
fn a_tar_is_refused_for_what_a_zip_is() {
    let (large, many) = ("x".repeat(2 << 20), Vec::from_iter((0..101).map(|n| n.to_string())));
    for entries in [
        vec![("ok", ""), ("../x", "text")],
        vec![("C:\\x", "text")],
        vec![("link", "-> ok"), ("ok", "")],
        vec![("é", "1"), ("e\u{301}", "2")],
        vec![("large", &*large)],
        many.iter().map(|name| (&**name, "")).collect(),
    ] {
        let (_keep, tar, out) = saved(&tar_of(&entries));
        let error = unpack_all(&tar, &out, Links::Refuse, &mut ample(), None).unwrap_err();
        assert!(error.cause.ends_with(&refusal(&entries, Links::Refuse)), "{error}");
    }
    let (_keep, tar, out) = saved(&tar_of(&[("twin", "1"), ("twin", "2")]));
    let error = unpack_all(&tar, &out, Links::Refuse, &mut ample(), None).unwrap_err();
    assert_eq!(error.cause, "the entry `twin` has the name of another");
}

#[test]
fn a_gzip_stops_at_the_budget_though_it_states_no_size() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), <_>::default());
    gzip.write_all(&vec![0; 2 << 20]).unwrap();
    let (_keep, gzip, out) = saved(&gzip.finish().unwrap());
    let error = unpack_all(&gzip, &out, Links::Refuse, &mut ample(), None).unwrap_err();
    assert!(error.cause.ends_with("it unpacks past the limit of 1 MiB") && !out.exists());
}

#[test]
fn a_file_that_is_no_zip_is_an_error() {
    let (_keep, zip, out) = saved(b"not a zip");
    let error = unpack_all(&zip, &out, Links::Refuse, &mut ample(), None).unwrap_err();
    assert!(error.to_string().contains("a.zip: cannot read the zip"));
}

#[test]
fn a_name_that_is_too_long_is_refused_and_shown_by_its_start() {
    let long = "n".repeat(MAX_NAME_BYTES + 1);
    let cause = format!("the entry `{}` has a name of more than 1024 bytes", &long[..60]);
    assert_eq!(refusal(&[(&long, "")], Links::Refuse), cause);
    for kind in [tar::EntryType::Regular, tar::EntryType::Link] {
        let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
        header.set_size(0);
        tar.append_data(&mut header, "first", &b""[..]).unwrap();
        header.set_entry_type(kind);
        header.set_link_name("first").unwrap();
        tar.append_data(&mut header, &long, &b""[..]).unwrap();
        let (_keep, tar, _) = saved(&tar.into_inner().unwrap());
        let error = Archive::open(&tar, None, &mut ample()).err().unwrap();
        assert!(error.cause.ends_with(&cause), "{error}");
    }
}
