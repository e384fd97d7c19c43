//! `grader gen`, `grader stress` and `grader snake`.

mod generating;
mod searching;
mod snake;

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Project, Run, compiled};

/// Prints a count, and that many numbers from 0 to 999.
const GENERATOR: &str = r#"s=$(($1 % 65521)); n=$((s % 9 + 4)); echo $n; line=
while [ $n -gt 0 ]; do s=$(((s * 75 + 74) % 65537)); line="$line $((s % 1000))"; n=$((n - 1)); done
echo $line"#;
const VALIDATOR: &str = r#"read n && read line && ! read more || exit 1
set -- $line; [ "$n" = $# ] && [ $# -gt 0 ] && [ "$line" = "$*" ] || { echo "line 2: bad list" >&2; exit 1; }"#;
const TOOLS: [&str; 4] = ["--generator", "gen", "--reference", "sum"];

fn script(project: &Project, name: &str, body: &str) {
    project.file(format!("{name}.txt"), format!("#!/bin/sh\n{body}\n"));
    let source = project.path(format!("{name}.txt"));
    fs::set_permissions(&source, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    project.copy(source, name);
}

/// A program that sums the numbers, and does `quirk` for each, as `$x`.
fn summing(project: &Project, name: &str, quirk: &str) {
    let body =
        format!("read n; read line; t=0\nfor x in $line; do {quirk}; t=$((t + x)); done; echo $t");
    script(project, name, &body);
}

/// A problem with no cases and no config: `gen`, `valid`, and the reference `sum`.
fn sums() -> Project {
    let project = Project::new();
    script(&project, "gen", GENERATOR);
    script(&project, "valid", VALIDATOR);
    summing(&project, "sum", ":");
    project
}

/// `./mistaken`, a Snake solution with the modelled mistake of this number, or with none for 0.
fn mistaken(project: &Project, number: usize) -> &Project {
    project.copy(compiled("snake/mistakes.c", &[&format!("-DMISTAKE={number}")]), "mistaken")
}

/// Every file in a folder, by name.
fn files(project: &Project, folder: &str) -> BTreeMap<String, String> {
    let entries = fs::read_dir(project.path(folder)).into_iter().flatten().map(Result::unwrap);
    entries.map(|it| (it.file_name().into_string().unwrap(), project.read(it.path()))).collect()
}

/// The input that a `stress` ended on.
fn counterexample(run: &Run) -> &str {
    run.column("detail")[0]["input"]["start"].as_str().unwrap_or_else(|| panic!("no input: {run}"))
}

fn interrupt(child: std::process::Child) -> Run {
    use rustix::process::{Pid, Signal, kill_process};
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    child.wait_with_output().unwrap().into()
}
