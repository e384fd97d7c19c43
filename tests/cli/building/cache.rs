//! When a build is reused, and when it must not be.

use std::fs::{self, File};

use super::{project, sum, try_source};
use crate::support::{Project, has};

const PRINT_N: &str = "#include <stdio.h>\nint main() { printf(\"%d\", N); }\n";

fn builds(project: &Project) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(project.path("../cache/grader/builds")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Changes a file's content, and neither its size nor its time stamp.
fn change_unseen(project: &Project, name: &str, old: &str, new: &str) {
    let time = project.path(name).metadata().unwrap().modified().unwrap();
    project.file(name, project.read(name).replace(old, new));
    File::open(project.path(name)).unwrap().set_modified(time).unwrap();
}

#[test]
fn a_changed_header_flag_or_compiler_means_a_new_build() {
    if !has("gcc") {
        return;
    }
    let project = project();
    project.file("kim/a.c", format!("#include \"n.h\"\n{PRINT_N}")).file("kim/n.h", "#define N 3");
    project.run(&["run", "kim"]).verdicts("AC");
    change_unseen(&project, "kim/n.h", "3", "4");
    project.run(&["run", "kim"]).verdicts("WA");

    project.file("a.c", PRINT_N);
    for (flag, verdict) in [("-DN=3", "AC"), ("-DN=4", "WA")] {
        project.file("grader.toml", format!("[language.c]\nflags = ['{flag}']"));
        project.run(&["run", "a.c"]).verdicts(verdict);
    }

    let library = project.path("library");
    let config = format!(
        "[sandbox]\nread = ['library']\n[language.c]\nflags = ['-include', '{}/n.h']",
        library.display()
    );
    project.file("library/n.h", "#define N 3").file("grader.toml", config);
    project.run(&["run", "a.c"]).verdicts("AC");
    change_unseen(&project, "library/n.h", "3", "4");
    project.run(&["run", "a.c"]).verdicts("WA");

    project.executable("tools/mycc", "#!/bin/sh\nexec gcc -DN=3 \"$@\"\n");
    project.file("grader.toml", "[language.c]\ntool = 'tools/mycc'");
    project.run(&["run", "a.c"]).verdicts("AC");
    change_unseen(&project, "tools/mycc", "3", "4");
    project.run(&["run", "a.c"]).verdicts("WA");
}

#[test]
fn an_unchanged_source_is_not_built_again() {
    let project = project();
    let build = "sh -c 'od -An -N8 -tx8 /dev/urandom > {output}'";
    project.file(
        "grader.toml",
        format!("[language.x]\nextensions = ['x']\nbuild = \"{build}\"\nrun = 'cat {{output}}'"),
    );
    let made = |name: &str, text: &str| {
        try_source(&project, name, text).verdicts("WA");
        Vec::from_iter(builds(&project).iter().map(|at| fs::read(at.join("files/a.out")).unwrap()))
    };
    let first = made("a.x", "same");
    assert_eq!(made("again/a.x", "same"), first);
    assert_eq!(made("a.x", "other").len(), 2);
}

#[test]
fn graders_share_the_cache_and_survive_damage_to_it() {
    let Some(text) = sum("c") else { return };
    let project = project();
    project.file("a.c", text);
    let race = || {
        let mut graders: Vec<_> = (0..4).map(|_| project.command(&["run", "a.c"])).collect();
        std::thread::scope(|scope| {
            for grader in &mut graders {
                scope.spawn(|| {
                    crate::support::Run::from(grader.output().unwrap()).exits(0);
                });
            }
        });
        assert_eq!(builds(&project).len(), 1);
    };
    race();
    let notes = fs::read_dir(project.path("../cache/grader/notes"))
        .unwrap()
        .map(|note| note.unwrap().path());
    for damaged in ["files/a.out", "manifest"]
        .map(|name| builds(&project)[0].join(name))
        .into_iter()
        .chain(notes)
    {
        let file = File::options().write(true).open(damaged).unwrap();
        file.set_len(file.metadata().unwrap().len() / 2).unwrap();
        drop(file);
        race();
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_no_obstacle() {
    let Some(text) = sum("c") else { return };
    let project = project();
    project.file("a.c", text).file("blocked", "");
    let run = project.run_with(&["run", "a.c"], |grader| {
        grader.env("XDG_CACHE_HOME", project.path("blocked/cache"));
    });
    run.verdicts("AC");
}

#[test]
fn a_build_that_is_damaged_in_place_is_made_again() {
    let Some(text) = sum("c") else { return };
    let project = project();
    try_source(&project, "a.c", text).verdicts("AC");
    let built = builds(&project)[0].join("files/a.out");
    let mut bytes = fs::read(&built).unwrap();
    bytes[4096..].fill(0);
    fs::write(built, bytes).unwrap();
    project.run(&["run", "a.c"]).verdicts("AC");
}

#[test]
fn a_changed_system_header_means_a_new_build_and_new_results() {
    if !has("gcc") {
        return;
    }
    // A toolchain of its own has a system folder that a test may write to.
    let project = project();
    let include = project.path("../own/include");
    let compiler = format!("#!/bin/sh\nexec gcc -isystem '{}' \"$@\"\n", include.display());
    project.executable("../own/bin/cc", compiler);
    project.file("grader.toml", "[language.c]\ntool = '../own/bin/cc'");
    project.file("../own/include/course.h", "#include <course/n.h>\n");
    project.file("class/kim.c", format!("#include <course.h>\n{PRINT_N}"));
    for (header, verdict) in [("oops", "CE"), ("#define N 4", "WA"), ("#define N 3", "AC")] {
        let run = project.file("../own/include/course/n.h", header).run(&["grade", "class"]);
        assert_eq!(run.submission()["verdict"], verdict, "{run}");
    }
    project.run(&["grade", "class"]).says("0 cases run, 1 reused");
}
