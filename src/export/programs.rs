//! The setter's programs in the two forms that the format has: sources that a judge builds by its
//! own rules, or a folder with `build` and `run` scripts.

use std::collections::HashSet;
use std::path::Path;

use shell_words::{join, quote};

use super::Exported;
use super::names::{self, legal};
use super::target::StagedPackage;
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::program::{ProgramFiles, Source, SourceText};

/// How each script starts. The format does not say in which folder `run` is started.
pub const SCRIPT_START: &str = "#!/bin/sh\ncase $0 in */*) here=${0%/*} ;; *) here=. ;; esac\n";

pub struct PackagedTool {
    /// Its file's name.
    pub name: String,
    source: Source,
    program: ProgramFiles,
}

impl PackagedTool {
    pub fn new(judge: &Judge, source: &Source) -> Result<Self> {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, source: source.clone(), program: judge.builder.files_of(source)? })
    }

    /// The name of a folder for it.
    pub fn stem(&self) -> String {
        legal(self.name.rsplit_once('.').map_or(&self.name, |(stem, _)| stem))
    }

    pub fn mentions(&self, word: &str) -> bool {
        let has_it =
            |file: &SourceText| memchr::memmem::find(&file.text, word.as_bytes()).is_some();
        self.program.files.iter().any(has_it)
    }

    /// Whether every judge builds it rightly from its files alone.
    pub fn needs_no_scripts(&self) -> bool {
        let ProgramFiles { language, files, sources, .. } = &self.program;
        let is_header =
            |file: &&SourceText| file.name.ends_with(".h") || file.name.ends_with(".hpp");
        let compiled = files.iter().filter(|file| !is_header(file)).count();
        let is_flat = files.iter().all(|file| !file.name.contains('/'));
        match language.as_str() {
            "c" | "cpp" => is_flat && compiled == 1 && sources.len() == 1,
            "python" | "checktestdata" => files.len() == 1,
            _ => false,
        }
    }

    pub fn copy_to(&self, package: &StagedPackage, folder: &Path) -> Result<()> {
        self.program
            .files
            .iter()
            .try_for_each(|file| package.file(folder.join(&file.name), &file.text))
    }

    /// As one file if it is one, and otherwise as a folder. The path is for the file.
    pub fn copy_as(&self, package: &StagedPackage, path: &Path) -> Result<()> {
        match &self.program.files[..] {
            [only] => package.file(path, &only.text),
            _ => self.copy_to(package, &path.with_extension("")),
        }
    }

    /// Puts its files in `folder`. Returns the lines that build it in the subfolder `role`, and the
    /// words that start it, from a script that begins with [`SCRIPT_START`].
    ///
    /// DOMjudge and BAPCtools take no subfolder from a package, so the lines make that.
    pub fn embed(
        &self,
        package: &StagedPackage,
        (folder, role): (&Path, &str),
        exported: &mut Exported,
    ) -> Result<[String; 2]> {
        let ProgramFiles { language, sources, class, files } = &self.program;
        let (mut taken, mut lines) = (HashSet::new(), String::new());
        for file in files {
            let stored = names::unused(&mut taken, &format!("{role}-"), &file.name);
            package.file(folder.join(&stored), &file.text)?;
            let place = format!("{role}/{}", file.name);
            let parent = quote(place.rsplit_once('/').map_or(role, |(parent, _)| parent));
            lines += &format!("mkdir -p {parent} && cat {stored} > {} || exit 1\n", quote(&place));
        }
        let local: Vec<_> = sources.iter().map(|name| format!("./{name}")).collect();
        let (all, first) = (join(&local), quote(&local[0]));
        let [entry, built] =
            [&*sources[0], "program"].map(|file| format!("\"$here\"/{role}/{}", quote(file)));
        let year = self.source.cpp_standard.unwrap_or(2017) % 100;
        let (build, run, needs) = match language.as_str() {
            "c" => (format!("cc -O2 -std=gnu17 -I. -o program {all} -lm"), built, None),
            "cpp" => (format!("c++ -O2 -std=gnu++{year} -I. -o program {all}"), built, None),
            "python" | "pypy" => (":".into(), format!("python3 -B {entry}"), None),
            "scripts" if files.iter().any(|file| file.name == "build") => {
                ("chmod +x build && ./build && chmod +x run".into(), entry, None)
            }
            "scripts" => ("chmod +x run".into(), entry, None),
            "shell" => (":".into(), format!("bash {entry}"), Some("Bash")),
            "javascript" => (":".into(), format!("node {entry}"), Some("Node.js")),
            "rust" => (format!("rustc -O --edition=2021 -o program {first}"), built, Some("Rust")),
            "go" => (format!("go build -o program {all}"), built, Some("Go")),
            "ruby" => (":".into(), format!("ruby {entry}"), Some("Ruby")),
            "haskell" => (format!("ghc -v0 -O -o program {all}"), built, Some("GHC")),
            "ocaml" => {
                let libraries = "-I +str str.cmxa -I +unix unix.cmxa";
                let build = format!("ocamlopt {libraries} -o program $(ocamldep -sort {all})");
                (build, built, Some("OCaml"))
            }
            "csharp" => {
                let build = format!("mcs -optimize+ -r:System.Numerics -out:program.exe {all}");
                (build, format!("mono {built}.exe"), Some("Mono"))
            }
            "kotlin" => {
                let build = format!("kotlinc {all} -include-runtime -d program.jar");
                (build, format!("java -jar {built}.jar"), Some("Kotlin"))
            }
            "java" => {
                let run = format!("java -cp \"$here\"/{role} {}", quote(class));
                (format!("javac -encoding UTF-8 -cp . -d . {all}"), run, Some("a JDK"))
            }
            _ if files[0].text.starts_with(b"#!") || language == "executable" => {
                (format!("chmod +x {first}"), entry, Some("a system like this one"))
            }
            other => {
                return Err(Error::new(format!("a package cannot say how to build {other}"))
                    .in_file(&self.source.path)
                    .advise("put it in a folder with `build` and `run` scripts, and name that"));
            }
        };
        let note =
            needs.map(|needs| format!("{} runs only on a judge that has {needs}", self.name));
        exported.notes.extend(note);
        Ok([format!("{lines}(cd {role} && {build}) || exit 1\n"), run])
    }
}
