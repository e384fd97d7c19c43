//! `[submission]`: drivers, headers, data files and builds of the teacher's.

use super::*;

const WITH_DRIVER: &str = "[submission]\nfiles = ['twice.c']\nprovide = ['driver.c']\n";
const WITH_MAKE: &str = "[submission]\nprovide = ['Makefile', 'driver.c']\nbuild = 'make app'\n";
const MAKEFILE: &str = "app: driver.c twice.c\n\tcc -DFACTOR=2 -o app driver.c twice.c\n";

#[test]
fn a_driver_replaces_the_student_s_copy_and_only_the_listed_files_are_taken() {
    let project = assignment(WITH_DRIVER);
    project
        .file("driver.c", DRIVER)
        .file("class/any-name.c", TWICE)
        .file("class/capitals/Twice.C", TWICE)
        .file("class/own-driver/twice.c", "int twice(int n) { return n; }")
        .file("class/own-driver/driver.c", "#include <stdio.h>\nint main(void) { puts(\"6\"); }")
        .file("class/with-drafts/twice.c", TWICE)
        .file("class/with-drafts/draft.c", TWICE_BROKEN);
    scores(&grade(&project, &[]), "any-name=100 capitals=100 own-driver=0 with-drafts=100");
}

#[test]
fn each_language_gets_its_own_driver() {
    if !(has("g++") && has("javac") && has("python3")) {
        return;
    }
    let project = assignment("[submission]\nprovide = ['given/*']\n");
    let java = "public class Driver { public static void main(String[] a) {\n\
        System.out.println(Twice.of(new java.util.Scanner(System.in).nextInt())); } }";
    let cpp = "#include <cstdio>\n#include \"twice.hpp\"\n\
        int main() { int n; std::scanf(\"%d\", &n); std::printf(\"%d\\n\", twice(n)); }";
    let own_main = "public static void main(String[] a) { System.out.println(\"mine\"); }";
    project
        .file("given/Driver.java", java)
        .file("given/driver.cpp", cpp)
        .file("given/driver.py", "from twice import twice\nprint(twice(int(input())))\n")
        .file("class/header/twice.hpp", "template <class T> T twice(T n) { return n + n; }")
        .file(
            "class/java/src/Twice.java",
            format!("public class Twice {{ static int of(int n) {{ return 2 * n; }} {own_main} }}"),
        )
        .file(
            "class/python/twice.py",
            "def twice(n):\n    return 2 * n\nif __name__ == '__main__':\n    print(input())\n",
        );
    scores(grade(&project, &[]).exits(0), "header=100 java=100 python=100");
}

#[test]
fn run_check_and_stress_use_the_provided_files_too() {
    let project = assignment(&format!("reference = 'ref.c'\ngenerator = 'gen.sh'\n{WITH_DRIVER}"));
    let wrong = "int twice(int n) { return n == 7 ? 0 : 2 * n; }";
    project.file("driver.c", DRIVER).file("ref.c", TWICE).file("gen.sh", "echo 7");
    project.file("wrong.c", wrong).run(&["run", "wrong.c"]).verdicts("AC AC");
    project.run(&["stress", "wrong.c"]).exits(1).says("expected 14, got 0");
    project.run(&["check"]).exits(0);
    project.case("secret", "41\n", "83\n").run(&["check"]).exits(1).says("secret");
}

#[test]
fn make_runs_in_the_sandbox_and_a_compile_error_is_the_student_s() {
    if !has("make") {
        return;
    }
    let project = assignment("[submission]\nbuild = 'make app'\n");
    let escape = project.path("escaped");
    let escaping = format!("{MAKEFILE}\t-touch '{}'\n", escape.display());
    for (id, source, makefile) in [
        ("broken", TWICE_BROKEN, MAKEFILE),
        ("escapes", TWICE, &escaping),
        ("right", "int twice(int n) { return FACTOR * n; }", MAKEFILE),
    ] {
        project.file(format!("class/{id}/twice.c"), source);
        project.file(format!("class/{id}/driver.c"), DRIVER);
        project.file(format!("class/{id}/Makefile"), makefile);
    }
    // What their own machine built is newer than the source, and must not be run in its place.
    project.copy(which::which("true").unwrap(), "class/right/app");
    scores(grade(&project, &[]).exits(0), "broken=0 escapes=100 right=100");
    holds(&feedback(&project, "broken"), &["make it compile: twice.c:1:", "return 2 * n }"]);
    assert!(!escape.exists());
}

#[test]
fn a_broken_set_up_is_nobody_s_zero() {
    if !has("make") {
        return;
    }
    let project = assignment(&format!("reference = 'twice.c'\n{WITH_MAKE}"));
    project.file("twice.c", TWICE).file("class/kim/twice.c", TWICE).file("Makefile", MAKEFILE);
    project.file("driver.c", DRIVER.replace("int n;", "int n"));
    grade(&project, &[]).exits(2).says("reference").says("driver.c:3");
    assert!(!project.path("grades/gradebook.csv").exists());
    project.run(&["run", "class/kim"]).exits(2).says("reference");

    // With no reference, a tool that is missing still shows.
    project.file("grader.toml", WITH_MAKE).file("driver.c", DRIVER);
    project.file("Makefile", MAKEFILE.replace("\tcc", "\tclang-99"));
    scores(grade(&project, &[]).exits(2).says("it needs clang-99"), "kim=-");
}

#[test]
fn feedback_quotes_no_provided_source() {
    if !has("python3") {
        return;
    }
    let project = assignment("[submission]\nprovide = ['driver.c', 'driver.py']\n");
    let c = "#include <assert.h>\n#include \"twice.h\"\n\
        int main(void) {\n  assert(twice(7919) == 15838);\n}\n";
    let python = "import twice\nassert twice.twice(7919) == 15838\n";
    project
        .file("driver.c", c)
        .file("driver.py", python)
        .file("class/asserts/twice.h", "int twice(int n) { return n; }")
        .file("class/mismatch/twice.h", "int twice(int n, int m) { return n; }")
        .file("class/includes/twice.h", "#define twice(n) n n")
        .file("class/names-it/twice.h", "#error driver.c\n")
        .file("class/raises/twice.py", "def twice(n):\n    return own_slip\n")
        .file("class/prints/twice.py", "import sys\nprint(open(sys.argv[0]).read())\nexit()\n");
    scores(&grade(&project, &[]), "asserts=0 includes=0 mismatch=0 names-it=0 prints=0 raises=0");
    for (id, shown) in [
        ("asserts", "driver.c:4"),
        ("includes", "driver.c:4"),
        ("mismatch", "too few arguments"),
        ("names-it", "| #error driver.c"),
        ("prints", "part of a provided file"),
        ("raises", "return own_slip"),
    ] {
        holds(&feedback(&project, id), &[shown]);
        lacks(&feedback(&project, id), &["7919", "15838"]);
    }
    // The teacher's page conceals nothing, also when the results are reused.
    let page = project.read("grades/report.html");
    holds(&page, &["4 |   assert(twice(7919) == 15838);", "2 | assert twice.twice(7919)"]);
    grade(&project, &[]).says("reused");
    for page in [page, project.read("grades/report.html")] {
        holds(&page, &["twice(7919)"]);
        lacks(&page, &["of the provided", "part of a provided file"]);
    }
}

#[test]
fn names_in_another_letter_case_work_as_on_a_laptop() {
    let project = assignment("[submission]\nprovide = ['factor.h', 'data/two.txt']\n");
    let source = "#include <Stdio.h>\n#include \"Factor.H\"\n#include \"OWN.h\"\n\
        int main(void) { int n, f; scanf(\"%d\", &n);\n\
        fscanf(fopen(\"Data/Two.TXT\", \"r\"), \"%d\", &f); printf(\"%d\\n\", n * f * ONE * OWN); }";
    project.file("factor.h", "#define ONE 1\n").file("data/two.txt", "2\n");
    project.file("kim/main.c", source).file("kim/own.h", "#define OWN 1\n");
    project.run(&["run", "kim"]).verdicts("AC AC");
}

#[test]
fn letter_case_does_not_matter_in_a_makefile_or_for_a_case_s_files() {
    if !has("make") {
        return;
    }
    let source = "#include <stdio.h>\nint main(void) {\n\
        fputc(fgetc(fopen(\"IN.txt\", \"r\")), fopen(\"Out.txt\", \"w\")); }";
    for &host in Host::all() {
        let project = Project::on(host);
        project
            .case("1", "", "")
            .file("cases/1.files/in.txt", "x")
            .file("cases/1.outfiles/out.txt", "x");
        project
            .file("kim/Copy.c", source)
            .file("kim/Makefile", "app: copy.o\n\tcc -o app copy.o\n");
        project
            .file("grader.toml", "submission.build = 'make'")
            .run(&["run", "kim"])
            .verdicts("AC");
    }
}

#[test]
fn a_secret_or_a_missing_file_cannot_be_provided() {
    for (name, cause) in
        [("cases", "would give students"), ("ref.c", "ref.c"), ("gone.h", "there is no `gone.h`")]
    {
        let config = format!("reference = 'ref.c'\n[submission]\nprovide = ['{name}']\n");
        let project = assignment(&config);
        project.file("ref.c", TWICE).run(&["check"]).exits(2).says("grader.toml:3").says(cause);
    }
}

#[test]
fn a_package_s_grader_is_linked_with_each_solution() {
    let project = Project::new();
    project
        .file("cms/task.yaml", "name: twice\ninfile: ''\noutfile: ''\ntime_limit: 5\n")
        .file("cms/input/input0.txt", "3\n")
        .file("cms/output/output0.txt", "6\n")
        .file("cms/sol/grader.c", DRIVER)
        .file("cms/sol/solution.c", TWICE)
        .file("kattis/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 5}\n")
        .file("kattis/data/secret/1.in", "3\n")
        .file("kattis/data/secret/1.ans", "6\n")
        .file("kattis/include/c/driver.c", DRIVER)
        .file("mine.c", TWICE);
    for package in ["cms", "kattis"] {
        project.run(&["run", "mine.c", "--cases", package]).verdicts("AC");
    }
    project.run(&["check", "cms"]).exits(0);
}
