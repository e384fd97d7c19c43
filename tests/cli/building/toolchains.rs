//! Toolchains that are missing, broken, or somewhere of the user's own.

use std::process::Command;

use super::{project, project_on, sum, try_source};
use crate::support::{Host, Project, Run, has, skip};

/// Runs with `folder` first on `PATH`, and the project's root as the home folder.
fn with_tools(project: &Project, folder: &str, source: &str) -> Run {
    project.run_with(&["run", source], |grader| {
        let path = format!("{}:/usr/bin:/bin", project.path(folder).display());
        grader.env("PATH", path).env("HOME", project.path("..")).env_remove("PYENV_VERSION");
    })
}

/// Makes a virtual environment, in which the module `extra` has this value of `N`.
fn environment(project: &Project, folder: &str, value: u8) -> Option<()> {
    let made = Command::new("/usr/bin/python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(project.path(folder))
        .output();
    if !made.is_ok_and(|made| made.status.success()) {
        skip("/usr/bin/python3 with venv");
        return None;
    }
    let library =
        std::fs::read_dir(project.path(folder).join("lib")).unwrap().next().unwrap().unwrap();
    project.file(library.path().join("site-packages/extra.py"), format!("N = {value}"));
    Some(())
}

#[test]
fn a_missing_toolchain_is_no_verdict() {
    let project = project();
    project.file("a.cpp", "int main() {}");
    let run = project.run_with(&["run", "a.cpp"], |grader| {
        grader.env("PATH", project.path("empty"));
    });
    run.exits(2).says("`g++` is not on PATH").says("apt install g++").never_says("CE");
}

#[test]
fn a_toolchain_that_builds_nothing_is_no_verdict() {
    let Some(text) = sum("c") else { return };
    let project = project();
    project.file("grader.toml", "[language.c]\nflags = '-std=c1066'");
    try_source(&project, "a.c", text)
        .exits(2)
        .says("-std=c1066")
        .says("[language.c]")
        .never_says("CE");
}

#[test]
fn a_virtual_environment_works_and_shows_nothing_else() {
    for &host in Host::all() {
        let project = project_on(host);
        let Some(()) = environment(&project, "course", 3) else { return };
        project.file("course/key.txt", "3").file("a.py", "import extra\nprint(extra.N)");
        project.file("b.py", "import sys\nprint(open(sys.prefix + '/key.txt').read())");
        with_tools(&project, "course/bin", "a.py").verdicts("AC");
        with_tools(&project, "course/bin", "b.py").verdicts("RE");
    }
}

#[test]
fn a_class_is_graded_anew_once_a_package_is_upgraded() {
    let project = project();
    let Some(()) = environment(&project, "course", 4) else { return };
    project.file("class/a.py", "import extra\nprint(extra.N)");
    let grade = || project.shell("PATH=$PWD/course/bin:$PATH grader grade class");
    grade().says(" 0 / 100");
    grade().says("1 reused");
    // An installer records each version in a folder of its own.
    let upgrade = "cd course/lib/*/site-packages; echo N = 3 > extra.py; mkdir extra-2.dist-info";
    project.shell(upgrade).exits(0);
    grade().says("100 / 100");
}

#[test]
fn a_shim_is_resolved_once_until_another_version_is_chosen() {
    let project = project();
    let versions = [("three", 3), ("four", 4)];
    for (name, value) in versions {
        let Some(()) = environment(&project, &format!("../.pyenv/versions/{name}"), value) else {
            return;
        };
    }
    let shim = "#!/bin/sh\necho >> ~/calls\n\
                exec ~/.pyenv/versions/${PYENV_VERSION:-$(cat ~/.pyenv/version)}/bin/python3 \"$@\"\n";
    project.executable("../.pyenv/shims/python3", shim).file("../.pyenv/version", "three");
    project.file("a.py", "import extra\nprint(extra.N)").case("2", "", "3");
    let run = || with_tools(&project, "../.pyenv/shims", "a.py");
    run().verdicts("AC AC");
    run().verdicts("AC AC");
    assert_eq!(project.read("../calls"), "\n");
    project.file("../.pyenv/version", "four");
    run().verdicts("WA WA");
    project.file(".python-version", "three\n");
    run().verdicts("AC AC");
}

#[test]
fn doctor_tries_each_toolchain_and_says_what_to_install() {
    if !has("bash") {
        return;
    }
    let project = project();
    std::fs::create_dir(project.path("bin")).unwrap();
    std::os::unix::fs::symlink(which::which("bash").unwrap(), project.path("bin/bash")).unwrap();
    let doctor = || {
        Run::from(project.command(&["doctor"]).env("PATH", project.path("bin")).output().unwrap())
    };
    doctor()
        .exits(0)
        .says("namespaces")
        .says("GNU bash")
        .says("apt install g++")
        .says("cache/grader");
    project.file("grader.toml", "[language.shell]\nflags = '--no-such-option'");
    doctor().exits(2).says("--no-such-option");
}

#[test]
fn doctor_refuses_a_table_that_is_no_language() {
    let project = project();
    project.file("grader.toml", "[language.pyhton]\ntime_factor = 3");
    project.grader(&["doctor"]).exits(2).says("[language.pyhton]").says("python");
}
