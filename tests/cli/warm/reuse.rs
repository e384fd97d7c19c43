//! A result is reused only where `--fresh` would give it again.

use std::fs;

use crate::support::{Project, has};

#[test]
fn the_folders_and_modes_among_a_cases_files_are_part_of_it() {
    let project = Project::new();
    project.case("1", "", "ok\n").file("class/kim.sh", "[ -d logs ] && [ -x run ] && echo ok");
    let grade = |verdict| _ = project.run(&["grade", "class"]).verdicts(verdict);
    project.file("cases/1.files/run", "");
    fs::create_dir(project.path("cases/1.files/logs")).unwrap();
    grade("RE");
    project.executable("cases/1.files/run", "");
    grade("AC");
    fs::remove_dir(project.path("cases/1.files/logs")).unwrap();
    grade("RE");
}

#[test]
fn an_edit_deep_in_an_installed_package_is_noticed() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.case("1", "", "1\n").file("class/kim.py", "from lab.units import ONE\nprint(ONE)");
    project.file("grader.toml", "[language.python]\ntool = 'env/bin/python3'");
    let made = project.shell("python3 -m venv --without-pip env && echo env/lib/*/site-packages");
    let module = format!("{}/lab/units.py", made.exits(0).stdout.trim());
    project.file(&module, "ONE = 1").run(&["grade", "class"]).verdicts("AC");
    assert_eq!(project.run(&["grade", "class"]).column("reused"), [true]);
    project.file(&module, "ONE = 22").run(&["grade", "class"]).verdicts("WA");
}
