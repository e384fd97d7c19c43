//! Packs the shipped problem into the executable, for `grader init`, and sets how it is linked.
//!
//! `include_bytes!` would rebuild the grader whenever someone edits a case in their checkout, so
//! the files are copied once, and again only when this script is touched.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // Windows gives the main thread 1 or 2 MiB of stack, and other systems 8.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
        let option = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={option}{}", 8 << 20);
    }
    // Relocating itself costs a sixth of its start. A static build, as that of the `dist` profile
    // is, would not start with this option.
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    let is_static = Path::new(&out).iter().any(|folder| folder == "dist")
        || env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|name| name == "x86_64-unknown-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    let mut table = String::new();
    for path in ["grader.toml", "cases"] {
        pack(Path::new(path), &mut table)?;
    }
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
            path.to_string_lossy().replace('\\', "/"),
            fs::read(path)?.escape_ascii()
        );
    }
    Ok(())
}
