//! Polygon and CMS packages that hold generator calls in place of their tests.

use std::path::PathBuf;

use super::DOUBLE;
use crate::fixtures::zip_of;
use crate::support::{Project, has};

const TESTS: &str = r#"<test method="manual"/>
<test method="generated" cmd="gen 2 '1 0'"/>
<test method="generated" cmd="gen 3"/>"#;
/// Prints its arguments as one number.
const GENERATOR: &str = r#"echo "$1$2" | tr -d ' '"#;

fn manifest(tests: &str, assets: &str) -> String {
    let count = tests.lines().count();
    format!(
        r#"<problem><judging><testset name="tests"><time-limit>5000</time-limit>
<memory-limit>268435456</memory-limit><test-count>{count}</test-count>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests>{tests}</tests></testset></judging>
<files><executables><executable><source path="files/gen.sh"/></executable></executables></files>
<assets>{assets}<solutions><solution tag="main"><source path="main.sh"/></solution></solutions></assets>
</problem>"#
    )
}

/// In `p`. Its inputs are 1, 210 and 3, which `right.sh` alone knows the answers to.
fn polygon() -> Project {
    let project = Project::new();
    project.file("p/problem.xml", manifest(TESTS, "")).file("p/tests/01", "1\n");
    project.shell_script("p/files/gen.sh", GENERATOR).shell_script("p/main.sh", DOUBLE);
    project.shell_script(
        "right.sh",
        "read n; case $n in 1) echo 2;; 210) echo 420;; 3) echo 6;; esac",
    );
    project
}

fn files_below(folder: PathBuf) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().into(), std::fs::read(file.path()).unwrap())).collect()
}

#[test]
fn a_polygon_package_builds_its_tests_and_stays_as_it_is() {
    let project = polygon();
    let before = files_below(project.path("p"));
    let run = |more: &[&str]| project.run(&[&["run", "right.sh", "--cases", "p"], more].concat());
    run(&["--only", "tests/03"]).verdicts("AC");
    project.check(&["p", "--only", "tests/03"]).exits(0);
    run(&[]).verdicts("AC AC AC").says("built into the cache");
    project.check(&["p"]).finds(&[]);
    run(&["--update"]).exits(2).says("cannot write into tests that a package generates");
    assert_eq!(files_below(project.path("p")), before);

    // Once its own tools have run, its files count, and none is taken for one of ours.
    project.file("p/tests/03", "3\n").file("p/tests/03.a", "7\n");
    run(&[]).verdicts("AC AC WA");
    assert_eq!(project.read("p/tests/03"), "3\n");
}

#[test]
fn built_tests_are_kept_until_what_they_are_made_from_changes() {
    let project = polygon();
    let run = || project.run(&["run", "right.sh", "--cases", "p"]);
    project.shell_script("p/files/gen.sh", "od -An -N4 -tu2 /dev/urandom | tr -d ' '");
    run().exits(1);
    let built = files_below(project.path("../cache/grader/tests"));
    run().exits(1);
    assert_eq!(files_below(project.path("../cache/grader/tests")), built);

    // A stored answer belongs to the input that the setter's machine made.
    project.shell_script("p/files/gen.sh", GENERATOR).file("p/tests/02.a", "0\n");
    run().verdicts("AC AC AC");
    for (path, _) in
        built.iter().filter(|(path, _)| path.extension().is_some_and(|end| end == "ans"))
    {
        std::fs::write(path, "damaged\n").unwrap();
    }
    run().verdicts("AC AC AC");
    project.shell_script("p/main.sh", "read n; echo $((n + 1))");
    run().verdicts("AC WA WA");
}

#[test]
fn a_zip_builds_its_tests_too() {
    let project = polygon();
    let files = ["problem.xml", "tests/01", "files/gen.sh", "main.sh"];
    let texts = files.map(|name| project.read(format!("p/{name}")));
    let entries = Vec::from_iter(files.into_iter().zip(texts.iter().map(String::as_bytes)));
    project.file("p.zip", zip_of(&entries));
    project.run(&["run", "right.sh", "--cases", "p.zip"]).verdicts("AC AC AC");
}

#[test]
fn tests_that_cannot_be_built_are_refused_by_name() {
    let interactor = r#"<interactor><source path="main.sh"/></interactor>"#;
    for (xml, why) in [
        (manifest(&TESTS.replace("gen 3", "other 3"), ""), ":6: no <executable> is named `other`"),
        (manifest(&TESTS.replace("3\"", "3\" from-file=\"3\""), ""), "write several tests"),
        (manifest(TESTS, interactor), "interactive packages without their tests"),
        (manifest(TESTS, "").replace("tag=\"main\"", "tag=\"rejected\""), "no main solution"),
    ] {
        polygon().file("p/problem.xml", xml).check(&["p"]).exits(2).says(why);
    }
    let project = polygon();
    project.shell_script("p/files/gen.sh", "[ $1 = 2 ] && echo 2");
    let run = project.run(&["run", "right.sh", "--cases", "p"]);
    run.exits(2).says("problem.xml:6: tests/03: the generator gen.sh failed").says("gen.sh 3`");
}

#[test]
fn a_polygon_checker_gives_the_points_where_the_tests_have_none() {
    let project = polygon();
    let tests = TESTS.replace("<test ", "<test points=\"0.0\" ");
    let checker = r#"<checker><source path="check.sh"/></checker>"#;
    project.file("p/problem.xml", manifest(&tests, checker));
    project.shell_script("p/check.sh", "echo 'points 10' >&2; exit 7");
    project.run(&["run", "right.sh", "--cases", "p"]).verdicts("AC AC AC").says("score 30");
}

#[test]
fn a_polygon_grader_in_python_imports_any_file_as_solution() {
    if !has("python3") {
        return;
    }
    let project = polygon();
    let grader = r#"<files><resources><file path="files/grader.py">
        <assets><asset name="solution"/></assets></file></resources>"#;
    let xml = manifest(TESTS, "").replace("<files>", grader).replace("main.sh", "best.py");
    project.file("p/problem.xml", xml).file("p/best.py", "def twice(n): return n + n\n");
    project.file("p/files/grader.py", "import solution\nprint(solution.twice(int(input())))\n");
    project.file("mine.py", "def twice(n): return 2 * n % 400\n");
    project.run(&["run", "mine.py", "--cases", "p"]).verdicts("AC WA AC");
}

fn cms(listing: &str) -> Project {
    let project = Project::new();
    project.file("t/task.yaml", "time_limit: 5\ninfile: ''\noutfile: ''\nn_input: 9\n");
    project.file("t/gen/GEN", listing).file("t/testo/one.txt", "1\n").file("t/testo/it.tex", "5\n");
    project.shell_script("t/gen/generatore.sh", "[ $1 = 0 ] && cat testo/it.tex || echo $1");
    project.shell_script("t/sol/soluzione.sh", DOUBLE);
    project
}

#[test]
fn a_cms_task_builds_what_gen_lists() {
    let listing = "#ST: 30\n#COPY: testo/one.txt\n0 # the sample\n\n# ST: 70\n  7\t1\n";
    for (start, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let project = cms(&[start, &listing.replace('\n', end)].concat());
        project.shell_script("small.sh", "read n; case $n in 1) echo 2;; 5) echo 10;; esac");
        let run = project.run(&["run", "small.sh", "--cases", "t"]);
        run.verdicts("AC AC WA").says("score 30 / 100");
        assert!(!project.path("t/input").exists() && !project.path("t/output").exists());
    }
    for (listing, why) in [
        ("1\n#COPY: testo/two.txt\n", "GEN:2: there is no file `testo/two.txt`"),
        ("#COPY: ../small.sh\n", "GEN:1: `../small.sh` is not a path inside"),
    ] {
        cms(listing).check(&["t"]).exits(2).says(why);
    }
}

#[test]
fn a_cms_task_builds_what_task_maker_lists() {
    let project = cms("");
    std::fs::remove_file(project.path("t/gen/GEN")).unwrap();
    project.shell_script("t/gen/ten.sh", "echo ${1}0");
    let listing = ": GEN default gen/generatore.sh N\n:GEN ten gen/ten.sh\n: CONSTRAINT $N > 0\n\
        : SUBTASK 30 it's small\n: COPY testo/one.txt\n: GEN ten\n2 # twenty\n\
        : SUBTASK 70\n3\n: RUN ten '4'\n";
    project.shell_script("some.sh", "read n; case $n in 1|20|3|4) echo $((2 * n));; esac");
    let run = project.file("t/gen/cases.gen", listing).run(&["run", "some.sh", "--cases", "t"]);
    run.verdicts("AC AC AC WA").says("score 30 / 100");
    for (line, why) in [
        (": STDEP it's", "cases.gen:11: `: STDEP it's` is not supported"),
        (": RUN other 1", "cases.gen:11: no generator is named `other`"),
        (": GEN a ../some.sh\n: RUN a", "cases.gen:12: `../some.sh` is not a path inside"),
    ] {
        project.file("t/gen/cases.gen", [listing, line].concat()).check(&["t"]).exits(2).says(why);
    }
}

#[test]
fn a_generator_that_fails_as_python_3_makes_all_its_tests_as_python_2() {
    if !has("python3") {
        return;
    }
    let project = cms("1\n2\n");
    std::fs::remove_file(project.path("t/gen/generatore.sh")).unwrap();
    // Without its assertions, Python 3 stands in for Python 2.
    project.file("old.toml", "[language.python2]\ntool = 'python3'\nflags = '-O'\n");
    project.file(
        "t/gen/generatore.py",
        "import sys\nassert sys.argv[1] == '1'\nprint(3 if __debug__ else 4)\n",
    );
    project.shell_script("eight.sh", "echo 8");
    project.run(&["run", "eight.sh", "--cases", "t", "--config", "old.toml"]).verdicts("AC AC");
}

#[test]
fn a_main_solution_may_answer_on_the_streams_where_submissions_use_files() {
    let project = cms("4\n");
    project.file("t/task.yaml", "time_limit: 5\n").shell_script("mine.sh", "echo 8 > output.txt");
    project.shell_script("t/sol/soluzione.sh", "[ -f input.txt ] && exit 3; exit 0");
    for _ in 0..2 {
        project.run(&["run", "mine.sh", "--cases", "t"]).exits(2).says("failed: exit code 3");
    }
    project.shell_script("t/sol/soluzione.sh", DOUBLE);
    project.run(&["run", "mine.sh", "--cases", "t"]).verdicts("AC");
}

#[test]
fn a_cms_task_with_two_graders_takes_either_language_and_defines_eval() {
    if !has("g++") {
        return;
    }
    let project = cms("4\n");
    let grader = "#include <stdio.h>\nint twice(int);\n\
        int main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }\n";
    for extension in ["c", "cpp"] {
        project.file(format!("t/sol/grader.{extension}"), grader);
    }
    for name in ["mine.c", "mine.cpp"] {
        project.file(name, "#ifdef EVAL\nint twice(int n) { return 2 * n; }\n#endif\n");
        project.run(&["run", name, "--cases", "t"]).verdicts("AC");
    }
}
