//! Asking a toolchain where it really is. This is the only code that starts one unconfined, so it
//! does so from `/`, and shows it no source.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::Toolchain;
use crate::base::temp::TempFolder;
use crate::error::{Context, Error, Result};
use crate::program::detect::files::{file_name, tidy};
use crate::program::language::{Family, SourcePattern};

/// An entry of `tools.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ToolProbe {
    /// Of the tool's file.
    name: SourcePattern,
    /// The arguments of each call.
    ask: Vec<Vec<String>>,
    /// Finds in what the calls print: the `version`; the real `path`, or a `home` whose `bin` has
    /// the tool; each other `prefix` in the usual layout; each `folder` that it needs whole; and
    /// each folder of `modules`.
    answer: SourcePattern,
    /// Goes before the version.
    title: String,
    /// Paths from its home that it needs, and whose change makes it another toolchain.
    parts: Vec<PathBuf>,
    /// It is a script, which needs this program if that lies beside it.
    interpreter: Option<String>,
}

/// Finds out about the tool at `found`, with one more environment `variable`.
pub fn ask(
    found: &Path,
    family: Option<Family>,
    variable: Option<(OsString, OsString)>,
) -> Result<Toolchain> {
    let tool = ProbedTool { path: found, variable };
    if let Some(family @ (Family::C | Family::Cpp)) = family {
        return c(&tool, family);
    }
    let mut table: BTreeMap<String, Vec<ToolProbe>> =
        toml::from_str(include_str!("tools.toml")).cannot("read the known tools")?;
    let mut probes = table.remove("tool").into_iter().flatten();
    let name = file_name(if cfg!(windows) { found.with_extension("") } else { found.into() });
    let Some(probe) = probes.find(|probe| probe.name.is_in(&name)) else {
        let version = tool.says(&["--version"]).unwrap_or_default().into_iter().next();
        return Ok(Toolchain { version: version.unwrap_or_default(), ..Toolchain::at(found) });
    };
    let calls: Result<Vec<_>> = probe.ask.iter().map(|args| tool.says(args)).collect();
    let said = calls?.concat().join("\n");
    let paths = |group| Vec::from_iter(probe.answer.groups(group, &said).iter().map(PathBuf::from));
    let version = probe.answer.groups("version", &said).into_iter().next();
    let version =
        probe.title + &version.ok_or_else(|| tool.fault("it does not say its version"))?;

    let real = found.canonicalize().cannot_at("read", found)?;
    let (mut prefixes, mut places) = (paths("prefix"), paths("path"));
    places.extend(paths("home").iter().map(|home| home.join("bin").join(file_name(found))));
    if let Some(beside) =
        probe.interpreter.map(|name| real.with_file_name(name)).filter(|path| path.is_file())
    {
        // Beside a shim there is only another shim.
        let interpreter = ask(&beside, None, tool.variable)?;
        places.extend([interpreter.path.with_file_name(file_name(found)), real.clone()]);
        prefixes = interpreter.prefixes;
    }
    let path = places.into_iter().find(|path| path.is_file()).unwrap_or(found.into());
    let home =
        paths("home").pop().or(real.ancestors().nth(2).map(Path::to_owned)).unwrap_or_default();
    let parts =
        Vec::from_iter(probe.parts.iter().map(|part| home.join(part)).filter(|part| part.exists()));
    let read = [paths("folder"), parts.clone()].concat();
    Ok(Toolchain {
        path,
        version,
        read,
        prefixes,
        parts,
        modules: paths("modules"),
        ..Toolchain::default()
    })
}

/// The conda environment that holds `path`.
pub fn conda_prefix(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|top| top.join("conda-meta").is_dir()).map(Path::to_owned)
}

struct ProbedTool<'a> {
    path: &'a Path,
    variable: Option<(OsString, OsString)>,
}

impl ProbedTool<'_> {
    /// The lines of its stdout, then those of its stderr.
    fn says(&self, args: &[impl AsRef<OsStr>]) -> Result<Vec<String>> {
        let output = Command::new(self.path)
            .args(args)
            .envs(self.variable.clone())
            .envs(conda_prefix(self.path).map(|prefix| ("CONDA_PREFIX", prefix)))
            .envs([("GOTOOLCHAIN", "local"), ("RUSTUP_AUTO_INSTALL", "0"), ("LC_MESSAGES", "C")])
            .current_dir("/")
            .stdin(Stdio::null())
            .output()
            .cannot_at("start", self.path)?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        if output.status.success() {
            return Ok(lines.map(str::to_owned).collect());
        }
        let cause = lines.next().map_or(output.status.to_string(), str::to_owned);
        Err(self.fault(&cause))
    }

    fn fault(&self, cause: &str) -> Error {
        Error::new(format_args!("`{}` does not work: {cause}", self.path.display()))
    }
}

fn c(tool: &ProbedTool, family: Family) -> Result<Toolchain> {
    let file = |option: &str| {
        let path = PathBuf::from(tool.says(&[option]).ok()?.first()?);
        (path.is_absolute() && path.is_file()).then_some(path)
    };
    let (compiler, libraries): (_, &[_]) = match family {
        Family::C => ("-print-prog-name=cc1", &["libc.a", "libm.a"]),
        _ => ("-print-prog-name=cc1plus", &["libc.a", "libm.a", "libstdc++.a"]),
    };
    let libraries: Vec<_> =
        libraries.iter().map(|name| file(&format!("-print-file-name={name}"))).collect();
    let mut found = Toolchain::at(tool.path);
    found.version = tool.says(&["--version"])?.into_iter().next().unwrap_or_default();
    found.c.links_statically = libraries.iter().all(Option::is_some);
    found.parts.extend(libraries.into_iter().chain([file(compiler)]).flatten());

    let language = if family == Family::C { "-xc" } else { "-xc++" };
    for line in tool.says(&[language, "-E", "-v", "-"]).unwrap_or_default() {
        let folder = line.trim_start_matches("ignoring nonexistent directory ").trim_matches('"');
        if Path::new(folder).is_absolute() && !folder.contains(" -") {
            found.c.header_folders.push(tidy(folder.as_ref()));
        }
    }
    let knows = |year: &u16| {
        let flag = format!("-std=gnu++{}", year % 100);
        family == Family::Cpp && tool.says(&[language, &flag, "-E", "-"]).is_ok()
    };
    found.c.newest_standard = [2026, 2023, 2020].into_iter().find(knows).unwrap_or(2017);
    found.c.has_gold =
        family == Family::Cpp && found.c.links_statically && gold_works(tool).is_some();
    Ok(found)
}

/// Whether a program that it links can start, keep data for each thread, and unwind its stack.
fn gold_works(tool: &ProbedTool) -> Option<()> {
    let folder = TempFolder::new().ok()?;
    let [source, program] = ["trial.cpp", "trial"].map(|name| folder.path().join(name));
    let text =
        "__thread int one = 1; int main() { try { throw one; } catch (int n) { return n - 1; } }";
    std::fs::write(&source, text).ok()?;
    tool.says(&["-static", "-fuse-ld=gold", source.to_str()?, "-o", program.to_str()?]).ok()?;
    ProbedTool { path: &program, variable: None }.says(&[""; 0]).ok().map(drop)
}
