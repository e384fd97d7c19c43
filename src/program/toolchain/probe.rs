//! Asking a toolchain where it really is. This is the only code that starts one unconfined, so it
//! does so from `/`, and shows it no source.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::CCompiler;
use crate::base::temp::TempFolder;
use crate::error::{Context, Error, Result};
use crate::program::detect::files::{file_name, tidy};
use crate::program::language::Family;

/// Prints the executable, the version, two prefixes, and the folders of installed modules.
const ASK_PYTHON: &str = "\
import os, sys, platform
print(sys.executable)
print(platform.python_implementation() + ' ' + platform.python_version())
print(sys.prefix)
print(getattr(sys, 'base_prefix', sys.prefix))
for path in sys.path:
    if path.endswith('-packages') or path == os.path.dirname(os.__file__): print(path)";

#[derive(Default)]
pub struct Facts {
    pub path: PathBuf,
    pub version: String,
    /// Installations, in the usual layout, that it needs besides the one around `path`.
    pub prefixes: Vec<PathBuf>,
    /// Folders that it needs whole.
    pub folders: Vec<PathBuf>,
    /// Files whose change makes it another toolchain.
    pub parts: Vec<PathBuf>,
    /// Folders from which its programs load modules as they run.
    pub modules: Vec<PathBuf>,
    pub c: CCompiler,
}

impl Facts {
    pub fn of(path: PathBuf) -> Self {
        Self { parts: vec![path.clone()], path, ..Self::default() }
    }
}

/// Finds out about the tool at `found`, with one more environment `variable`.
pub fn ask(found: &Path, family: Family, variable: Option<(OsString, OsString)>) -> Result<Facts> {
    let tool = Tool { path: found, variable };
    let name = file_name(found);
    match family {
        Family::C | Family::Cpp => c(&tool, family),
        _ if name.starts_with("python") || name.starts_with("pypy") => python(&tool),
        _ => match name.as_str() {
            "javac" => java(&tool, "-J-XshowSettings:properties"),
            "java" => java(&tool, "-XshowSettings:properties"),
            "node" | "nodejs" => node(&tool),
            "rustc" => rust(&tool),
            "go" => go(&tool),
            "kotlinc" | "kotlinc-jvm" => kotlin(&tool),
            "pyctd" => python_script(&tool),
            _ => {
                let version = tool.says(&["--version"]).unwrap_or_default().into_iter().next();
                Ok(Facts { version: version.unwrap_or_default(), ..Facts::of(found.into()) })
            }
        },
    }
}

/// The conda environment that holds `path`.
pub fn conda_prefix(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|top| top.join("conda-meta").is_dir()).map(Path::to_owned)
}

struct Tool<'a> {
    path: &'a Path,
    variable: Option<(OsString, OsString)>,
}

impl Tool<'_> {
    /// The lines of its stdout, then those of its stderr.
    fn says(&self, args: &[&str]) -> Result<Vec<String>> {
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

    /// The first `N` lines that it says, and the rest.
    fn answers<const N: usize>(&self, args: &[&str]) -> Result<([String; N], Vec<String>)> {
        let mut lines = self.says(args)?;
        let rest = lines.split_off(N.min(lines.len()));
        Ok((lines.try_into().map_err(|_| self.fault("it does not say where it is"))?, rest))
    }

    fn fault(&self, cause: &str) -> Error {
        Error::new(format_args!("`{}` does not work: {cause}", self.path.display()))
    }

    /// The facts of the same program in `home`, which a shim or link stood for.
    fn in_home(&self, home: &Path, version: String) -> Facts {
        let real = home.join("bin").join(file_name(self.path));
        Facts { version, ..Facts::of(if real.is_file() { real } else { self.path.into() }) }
    }
}

fn c(tool: &Tool, family: Family) -> Result<Facts> {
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
    let mut facts = Facts::of(tool.path.into());
    facts.version = tool.says(&["--version"])?.into_iter().next().unwrap_or_default();
    facts.c.links_statically = libraries.iter().all(Option::is_some);
    facts.parts.extend(libraries.into_iter().chain([file(compiler)]).flatten());

    let language = if family == Family::C { "-xc" } else { "-xc++" };
    for line in tool.says(&[language, "-E", "-v", "-"]).unwrap_or_default() {
        let folder = line.trim_start_matches("ignoring nonexistent directory ").trim_matches('"');
        if folder.starts_with('/') && !folder.contains(" -") {
            facts.c.header_folders.push(tidy(folder.as_ref()));
        }
    }
    let knows = |year: &u16| {
        let flag = format!("-std=gnu++{}", year % 100);
        family == Family::Cpp && tool.says(&[language, &flag, "-E", "-"]).is_ok()
    };
    facts.c.newest_standard = [2026, 2023, 2020].into_iter().find(knows).unwrap_or(2017);
    facts.c.has_gold =
        family == Family::Cpp && facts.c.links_statically && gold_works(tool).is_some();
    Ok(facts)
}

/// Whether a program that it links can start, keep data for each thread, and unwind its stack.
fn gold_works(tool: &Tool) -> Option<()> {
    let folder = TempFolder::new().ok()?;
    let [source, program] = ["trial.cpp", "trial"].map(|name| folder.path().join(name));
    let text =
        "__thread int one = 1; int main() { try { throw one; } catch (int n) { return n - 1; } }";
    std::fs::write(&source, text).ok()?;
    tool.says(&["-static", "-fuse-ld=gold", source.to_str()?, "-o", program.to_str()?]).ok()?;
    Tool { path: &program, variable: None }.says(&[]).ok().map(drop)
}

fn python(tool: &Tool) -> Result<Facts> {
    let ([path, version, prefix, base], rest) = tool.answers(&["-E", "-s", "-c", ASK_PYTHON])?;
    let prefixes = vec![prefix.into(), base.into()];
    let modules = rest.into_iter().map(PathBuf::from).collect();
    Ok(Facts { version, prefixes, modules, ..Facts::of(path.into()) })
}

/// A command that pip or pipx installed needs the Python that lies beside it, if one does.
fn python_script(tool: &Tool) -> Result<Facts> {
    let ([version], _) = tool.answers(&["--version"])?;
    let script = tool.path.canonicalize().cannot_at("read", tool.path)?;
    let beside = script.with_file_name("python3");
    if !beside.is_file() {
        return Ok(Facts { version, ..Facts::of(script) });
    }
    let python = python(&Tool { path: &beside, variable: tool.variable.clone() })?;
    // Beside a shim there is only another shim.
    let real = python.path.with_file_name(file_name(tool.path));
    let path = if real.is_file() { real } else { script };
    Ok(Facts { version, prefixes: python.prefixes, ..Facts::of(path) })
}

fn java(tool: &Tool, show: &str) -> Result<Facts> {
    let lines = tool.says(&[show, "-version"])?;
    let property = |name: &str| {
        let value = lines.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(" = "));
        value.ok_or_else(|| tool.fault("it does not say where it is"))
    };
    // Java 8 calls the runtime inside the JDK its home.
    let home = Path::new(property("java.home")?.trim_end_matches("/jre"));
    let mut facts = tool.in_home(home, format!("Java {}", property("java.version")?));
    facts.folders.push(home.into());
    facts.parts.push(home.join("release"));
    Ok(facts)
}

fn node(tool: &Tool) -> Result<Facts> {
    let ask = "[process.execPath, process.version, ...require('module').globalPaths].join('\\n')";
    let ([path, version], rest) = tool.answers(&["-p", ask])?;
    let modules = rest.into_iter().map(PathBuf::from).collect();
    Ok(Facts { version: format!("Node.js {version}"), modules, ..Facts::of(path.into()) })
}

fn rust(tool: &Tool) -> Result<Facts> {
    let ([sysroot], _) = tool.answers(&["--print", "sysroot"])?;
    let ([version], _) = tool.answers(&["--version"])?;
    Ok(tool.in_home(sysroot.as_ref(), version))
}

fn go(tool: &Tool) -> Result<Facts> {
    let ([root, version], _) = tool.answers(&["env", "GOROOT", "GOVERSION"])?;
    Ok(Facts { folders: vec![root.clone().into()], ..tool.in_home(root.as_ref(), version) })
}

fn kotlin(tool: &Tool) -> Result<Facts> {
    let lines = tool.says(&["-version"])?;
    let version = lines.iter().find_map(|line| line.strip_prefix("info: ")?.split(" (").next());
    let script = tool.path.canonicalize().cannot_at("read", tool.path)?;
    let home = script.ancestors().nth(2).unwrap_or(&script);
    let mut facts = Facts::of(tool.path.into());
    facts.version = version.unwrap_or_default().to_owned();
    facts.folders.extend(Some(home.join("build.txt")).filter(|file| file.exists()));
    facts.parts.push(home.join("lib/kotlin-compiler.jar"));
    Ok(facts)
}
