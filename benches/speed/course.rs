//! Unit tests, groups with builds of their own, and cases inside a file, each at three sizes.

use crate::lab::{Lab, Runner, Target, installed};
use crate::running::{self, tests_passed};

const TESTS: usize = 30;

/// A lab in which the reference and each student have this file, made distinct by a comment.
fn class(students: usize, file: &str, comment: &str, text: &str) -> Lab {
    let lab = Lab::new();
    lab.write(&format!("solution/{file}"), text);
    for student in 0..students {
        lab.write(&format!("class/s{student}/{file}"), format!("{text}\n{comment} {student}\n"));
    }
    lab
}

/// Grades the class from an empty cache, against a script that runs in each student's folder.
fn compare(lab: &Lab, work: &str, peer: &str, script: &str, target: Target) {
    let grader = Runner::grader("grade class", "min 100,").after("rm -rf cache grades");
    let each = format!("ls -d copy/* | xargs -P{} -n1 sh -c 'cd $0 && {script}'", lab.jobs);
    let peer = Runner::script(peer, &each).after("rm -rf copy; cp -R class copy");
    lab.compare(work, &grader, &[peer], target);
}

fn config(framework: &str, file: &str) -> String {
    format!("reference = 'solution'\n[tests]\nframework = '{framework}'\nfiles = '{file}'\n")
}

pub fn pytest() {
    for students in [3, 30, 100].into_iter().filter(|_| installed("pytest")) {
        let lab = class(students, "area.py", "#", "def of(side): return side * side");
        let test = |side| format!("def test_{side}(): assert area.of({side}) == {side} ** 2\n");
        lab.write(
            "test_area.py",
            format!("import area\n{}", String::from_iter((0..TESTS).map(test))),
        );
        lab.write("grader.toml", config("pytest", "test_area.py"));
        let python = lab.shell("python3 -c 'import sys; print(sys.executable, end=\"\")'");
        let script = format!("cp ../../test_area.py . && {python} -m pytest -q");
        let work = format!("{students} students, {TESTS} pytest tests");
        compare(&lab, &work, "pytest", &script, Target::TimesFaster(2.0));
    }
}

pub fn junit() {
    for students in [3, 10, 30].into_iter().filter(|_| installed("javac")) {
        let code = "public class Area { static int of(int side) { return side * side; } }";
        let lab = class(students, "Area.java", "//", code);
        let test = |side| {
            format!(
                "@Test public void t{side}() {{ Assert.assertEquals({side} * {side}, Area.of({side})); }}\n"
            )
        };
        let tests = String::from_iter((0..TESTS).map(test));
        lab.write(
            "AreaTest.java",
            format!("import org.junit.*;\npublic class AreaTest {{\n{tests}}}"),
        );
        lab.write("grader.toml", config("junit", "AreaTest.java"));
        let script = "export CLASSPATH=.:/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar && \
                      javac -d . *.java ../../AreaTest.java && java org.junit.runner.JUnitCore AreaTest";
        let work = format!("{students} students, {TESTS} JUnit tests");
        compare(&lab, &work, "javac and JUnit", script, Target::AtMost(1.0));
    }
}

pub fn groups() {
    for students in [3, 30, 100] {
        let lab = class(students, "sum.c", "//", include_str!("programs/sum.c"));
        lab.sums("cases/all", 10);
        let group = |name| format!("[[group]]\nname = '{name}'\ncases = 'all'\npoints = 50\n");
        lab.write("grader.toml", group("plain") + &group("checked") + "sanitize = true\n");
        let script = "for flags in -O2 -fsanitize=address,undefined; do cc -w $flags sum.c && \
                      for case in ../../cases/all/*.in; do ./a.out < $case | diff - ${case%.in}.out; done; done";
        let work = format!("{students} students in C, with a second build for the sanitizers");
        compare(&lab, &work, "shell loop", script, Target::None);
    }
}

pub fn cases_in_a_file() {
    for count in [100, 1000, 10_000] {
        let lab = running::lab();
        lab.sums("cases", count);
        let case = |number| format!("=== {number}\n1 {number}\n---\n{}\n", number + 1);
        lab.write("inline/all.txt", String::from_iter((0..count).map(case)));
        let each = r"=== (?<name>\d+)\n(?<input>.*\n)---\n(?<answer>.*\n)";
        lab.write(
            "inline.toml",
            format!("cases = 'inline'\n[layout]\ncase = 'all.txt'\neach = '{each}'"),
        );
        let grader = Runner::grader("run --config inline.toml -- ./sum", tests_passed(count));
        let floor = running::floor(&lab, count, "./sum", 0);
        lab.compare(&format!("{count} cases in one file"), &grader, &[floor], Target::None);
    }
}
