//! A class in five languages, against a shell loop that gives each core a student.
//!
//! `GRADER_BENCH_CLASS` may name a real problem in place of Snake: a folder with a `grader.toml`
//! that allows 2 s, `cases/GROUP/`, and `class/` with one file for each student.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::lab::{Lab, Runner, Target, installed};

/// Each language's name, extension and tool, and how many times faster than the shell it should be.
const LANGUAGES: [(&str, &str, &str, f64); 5] = [
    ("Java", "java", "javac", 2.5),
    ("Python", "py", "python3", 3.5),
    ("JavaScript", "js", "node", 1.2),
    ("C++", "cpp", "g++", 1.5),
    ("C", "c", "gcc", 1.1),
];

/// How many students hand in each of these programs, and what they write in place of what.
const STUDENTS: [(usize, &str, [&str; 2]); 15] = [
    (5, "benches/speed/programs/class/Scanned.java", AS_IT_IS),
    (8, "benches/speed/programs/class/Buffered.java", AS_IT_IS),
    (2, "benches/speed/programs/class/Buffered.java", ["apple[r][c] = false;", ""]),
    (8, "benches/speed/programs/class/words.py", AS_IT_IS),
    (8, "benches/speed/programs/class/lines.py", AS_IT_IS),
    (2, "examples/class/tail-moves-first.py", AS_IT_IS),
    (1, "examples/class/crashes-without-apples.py", AS_IT_IS),
    (1, "examples/class/prints-a-prompt.py", AS_IT_IS),
    (5, "benches/speed/programs/class/whole.js", AS_IT_IS),
    (6, "benches/speed/programs/class/streams.cpp", AS_IT_IS),
    (5, "benches/speed/programs/class/queue.cpp", AS_IT_IS),
    (1, "benches/speed/programs/class/queue.cpp", ["<queue>", "<bits/stdc++.h>"]),
    (3, "benches/speed/programs/class/stdio.cpp", AS_IT_IS),
    (4, "examples/class/correct.c", AS_IT_IS),
    (1, "examples/class/tail-moves-first-in-c.c", AS_IT_IS),
];
const AS_IT_IS: [&str; 2] = ["", ""];

/// The whole class, and then the same again with nothing changed.
pub fn together() {
    let lab = lab();
    compare(&lab, "all", "all languages", 2.0);
    let hash = Runner::script("sha256sum", "sha256sum all/* cases/*/* grades/results.json");
    lab.compare("the same again", &Runner::grader("grade all", " reused"), &[hash], Target::None);
}

pub fn by_language() {
    let lab = lab();
    for (name, extension, _, target) in LANGUAGES {
        if lab.path(extension).exists() {
            compare(&lab, extension, name, target);
        }
    }
}

/// A lab with the problem, the class in `all`, and each language's part under its extension.
fn lab() -> Lab {
    let (lab, repository) = (Lab::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (problem, seconds, files) = match std::env::var_os("GRADER_BENCH_CLASS") {
        Some(folder) => (folder.clone().into(), 2, real_class(&Path::new(&folder).join("class"))),
        None => (repository.to_owned(), 1, made_up_class(repository)),
    };
    lab.shell(&format!("cp -R '{0}/cases' '{0}/grader.toml' .", problem.display()));
    lab.write("student.sh", format!("limit={seconds}\n{}", include_str!("programs/student.sh")));
    for (_, extension, ..) in LANGUAGES.iter().filter(|(_, _, tool, _)| installed(tool)) {
        for (name, text) in
            files.iter().filter(|(name, _)| name.ends_with(&format!(".{extension}")))
        {
            lab.write(&format!("all/{name}"), text);
            lab.write(&format!("{extension}/{name}"), text);
        }
    }
    lab
}

fn real_class(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(folder).expect("GRADER_BENCH_CLASS names a folder").flatten();
    let read = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, fs::read(entry.path()).ok()?))
    };
    entries.filter_map(read).collect()
}

/// A comment makes each copy another program, and its number mixes the languages.
fn made_up_class(repository: &Path) -> Vec<(String, Vec<u8>)> {
    let programs = STUDENTS.iter().flat_map(|(count, path, change)| vec![(path, change); *count]);
    let hand_in = |(student, (path, [old, new])): (usize, (&&str, &[&str; 2]))| {
        let text = fs::read_to_string(repository.join(path)).expect("a program").replace(old, new);
        let extension = path.rsplit('.').next().unwrap_or_default();
        let comment = if extension == "py" { "#" } else { "//" };
        (
            format!("s{:02}.{extension}", student * 7 % 60),
            format!("{text}{comment} {student}\n").into(),
        )
    };
    programs.enumerate().map(hand_in).collect()
}

fn compare(lab: &Lab, folder: &str, name: &str, times_faster: f64) {
    let students = fs::read_dir(lab.path(folder)).expect("a class").count();
    // A version manager's shim, or a variable such as NODE_EXTRA_CA_CERTS, would slow only the shell.
    let python = lab.shell("python3 -c 'import sys; print(sys.executable, end=\"\")' || true");
    let script = format!(
        "find {folder} -type f -print0 | sort -z | env -i PATH=\"$PATH\" LANG=C.UTF-8 PYTHON='{python}' \
         xargs -0 -n1 -P{} sh student.sh > passed",
        lab.jobs
    );
    let shell = [Runner::script("shell loop", &script).after("rm -rf built; mkdir built")];
    let grader =
        Runner::grader(&format!("grade {folder}"), " run, 0 reused").after("rm -rf cache grades");
    let work = format!("class of {students}, {name}, empty cache");
    lab.compare(&work, &grader, &shell, Target::TimesFaster(times_faster));
    check_agreement(lab);
}

/// Both must have done the same work. The shell cannot build all that real students save.
fn check_agreement(lab: &Lab) {
    let by_shell = fs::read_to_string(lab.path("passed")).expect("the shell's counts");
    let by_shell: BTreeMap<_, _> =
        by_shell.lines().filter_map(|line| line.rsplit_once(' ')).collect();
    let results = fs::read(lab.path("grades/results.json")).expect("results");
    let results: serde_json::Value = serde_json::from_slice(&results).expect("JSON");
    for student in results["submissions"].as_array().expect("submissions") {
        let cases = student["cases"].as_array().expect("cases").iter();
        let ours = cases.filter(|case| case["verdict"] == "AC").count().to_string();
        let id = student["id"].as_str().expect("an id");
        let theirs = by_shell.get(id).copied().unwrap_or("no");
        if ours != theirs {
            eprintln!("{id} passes {ours} cases, but {theirs} in the shell loop");
            assert!(std::env::var_os("GRADER_BENCH_CLASS").is_some(), "the verdicts differ");
        }
    }
}
