//! `grader kit`.

use super::*;

/// The files below a folder, in order.
fn listing(project: &Project, folder: &str) -> String {
    project.shell(&format!("cd {folder}; find . -type f | cut -c3- | LC_ALL=C sort | xargs")).stdout
}

#[test]
fn a_kit_judges_as_the_assignment_does_and_holds_no_secret() {
    let config = "reference = 'model.sh'\n[submission]\nprovide = ['data/factor.txt']\n\
        [limits]\ntime = '3s' # a private remark\n[compare]\nprompts = 'ignore'\n\
        [[case]]\nname = 's*'\nenv.WORD = 'x'\n[[case]]\nname = 'secret'\nargs = ['private']\n\
        [[group]]\nname = 'private-group'\ncases = ['*']\npoints = 10\n\
        [[group]]\nname = 'open'\ncases = ['sample']\npoints = 0\nvisible = true";
    let project = assignment(config);
    let work = "printf 'n? '; read n; echo $((n * $(cat data/factor.txt))) $WORD $1 $(cat extra)";
    project.file("model.sh", work).file("data/factor.txt", "2").file("data/private.txt", "");
    project.file("cases/sample.args", "y\n").file("cases/sample.files/extra", "z");
    project.file("cases/sample.out", "6 x y z\n").file("../mine.sh", work);

    let run = project.grader(&["kit", "--out", "../kit"]);
    let files = "README.txt cases/sample.args cases/sample.files/extra cases/sample.in \
        cases/sample.out data/factor.txt grader.toml\n";
    assert_eq!(listing(&project, "../kit"), files, "{run}");
    holds(&run.exits(0).says("1 hidden case").stdout, &Vec::from_iter(files.split_whitespace()));
    lacks(&project.read("../kit/grader.toml"), &["private", "secret", "model", "points"]);
    project.shell("cd ../kit; grader run ../mine.sh").exits(0).says("3 s");

    project.grader(&["kit", "--out", "kit.zip"]).exits(0);
    project.run(&["run", "../mine.sh", "--cases", "kit.zip"]).verdicts("AC");
    project.grader(&["kit", "--out", "../kit"]).exits(2).says("is there already");
}

#[test]
fn provided_code_goes_in_only_when_the_config_says_so() {
    let config = "reference = 'model.c'\n[submission]\nprovide = ['driver.c']\n";
    let project = assignment(config);
    project.file("driver.c", format!("{DRIVER}// private tests\n")).file("model.c", TWICE);
    let kit = |listed: &str| {
        project.file("grader.toml", format!("{config}{listed}")).grader(&["kit", "--out", "kit"])
    };
    kit("").exits(2).says("driver.c").says("`kit` under [submission]");
    kit("kit = ['model.c']").exits(2).says("would give students");
    kit("kit = ['cases']").exits(2).says("would give students");
    kit("kit = ['grader.toml']").exits(2).says("grader.toml");
    assert!(!project.path("kit").exists());

    project.file("public/driver.c", DRIVER);
    kit("kit = ['public/driver.c']").exits(0);
    assert_eq!(project.read("kit/driver.c"), DRIVER);
    project.shell("cd kit; grader run ../model.c").exits(0);
}

#[test]
fn a_checker_goes_in_only_when_it_is_listed() {
    let config = "[checker]\nprogram = 'tools/even.sh'\nprotocol = 'testlib'\n";
    let project = assignment(config);
    project.file("tools/even.sh", "exit $(($(cat $2) % 2))").file("../mine.sh", "echo 8");
    project.grader(&["kit", "--out", "kit"]).exits(2).says("students need this checker");
    project.file("grader.toml", format!("{config}[submission]\nkit = ['tools/even.sh']"));
    project.grader(&["kit", "--out", "kit"]).exits(0);
    project.shell("cd kit; grader run ../../mine.sh").exits(0).says("even.sh");
}

#[test]
fn a_package_s_samples_keep_its_comparison() {
    let project = Project::new();
    project
        .file("p/problem.yaml", "validator_flags: float_tolerance 0.1\n")
        .file("p/.timelimit", "2")
        .file("p/data/sample/1.in", "\n")
        .file("p/data/sample/1.ans", "yes 1.0\n")
        .file("p/data/secret/1.in", "\n")
        .file("p/data/secret/1.ans", "no\n")
        .file("p/submissions/accepted/a.sh", "echo YES; echo 1.05");
    project.grader(&["kit", "--cases", "p", "--out", "kit"]).exits(0);
    let files = "README.txt cases/data/sample/1.ans cases/data/sample/1.in grader.toml\n";
    assert_eq!(listing(&project, "kit"), files);
    project.shell("cd kit; grader run ../p/submissions/accepted/a.sh").exits(0).says("2 s");
}

#[test]
fn a_kit_needs_a_visible_case_with_its_answer() {
    let project = doubling(2);
    project.grader(&["kit", "--out", "kit"]).exits(2).says("no case is visible");
    project
        .file("cases/sample.in", "1\n")
        .grader(&["kit", "--out", "kit"])
        .exits(2)
        .says("--update");
}
