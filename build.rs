//! Packs the shipped problem into the executable, for `grader init`.
//!
//! `include_bytes!` would rebuild the grader whenever someone edits a case in their checkout, so
//! the files are copied once, and again only when this script is touched.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut table = String::new();
    for path in ["grader.toml", "cases"] {
        pack(Path::new(path), &mut table)?;
    }
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("shipped.rs"), format!("&[{table}]"))
}

fn pack(path: &Path, table: &mut String) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| pack(entry, table))?;
    } else if path.is_file()
        && path.extension().is_some_and(|it| it == "toml" || it == "in" || it == "out")
    {
        let _ = writeln!(
            table,
            "({:?}, b\"{}\"),",
            path.to_string_lossy(),
            fs::read(path)?.escape_ascii()
        );
    }
    Ok(())
}
