//! Unit tests as cases.

use super::*;
use crate::support::{has_junit, has_pytest};

const AREA: &str = "def area(n):\n    return n * n\n";
const PUBLIC: &str = "import unittest\nfrom area import area\n\nclass Area(unittest.TestCase):\n\
    \x20   def test_1(self):\n        self.assertEqual(area(1), 1)\n\
    \x20   def test_3(self):\n        self.assertEqual(area(3), 9)\n\
    \x20   def test_4(self):\n        self.assertEqual(area(4), 16)\n\
    \x20   @unittest.skip('later')\n    def test_5(self):\n        self.fail()\n";
const HIDDEN: &str = "import unittest\nfrom area import area\n\nclass Large(unittest.TestCase):\n\
    \x20   def test_70(self):\n        self.assertEqual(area(70), 4900)\n";
const GROUPS: &str = "[[group]]\nname = 'public'\ncases = 'test_public'\npoints = 3\nvisible = true\n\
    [[group]]\nname = 'hidden'\ncases = 'test_hidden'\npoints = 7\n";

/// The Python frameworks that are installed.
fn frameworks() -> Vec<&'static str> {
    [("unittest", has("python3")), ("pytest", has_pytest())]
        .into_iter()
        .filter_map(|(name, is_here)| is_here.then_some(name))
        .collect()
}

fn areas(framework: &str) -> Project {
    let project = Project::new();
    let tests = format!("[tests]\nframework = '{framework}'\nfiles = 'test_*.py'\n");
    project.file(
        "grader.toml",
        format!("reference = 'solution'\nlimits.time = 0.4\nlimits.memory = 128\n{tests}{GROUPS}"),
    );
    project
        .file("solution/area.py", AREA)
        .file("test_public.py", PUBLIC)
        .file("test_hidden.py", HIDDEN);
    project
}

/// A solution that does `fault` when it is asked for 3.
fn faulty(fault: &str) -> String {
    format!("import os, sys\ndef area(n):\n    if n == 3:\n        {fault}\n    return n * n\n")
}

#[test]
fn a_test_that_fails_loops_crashes_or_exits_costs_only_itself() {
    for framework in frameworks() {
        let project = areas(framework);
        let run = project.run(&["run"]);
        run.exits(0).verdicts("AC AC AC AC").says("test_public/Area/test_3");
        for (fault, verdict) in [
            ("return 6", "WA"),
            ("return [][0]", "RE"),
            ("while True: pass", "TLE"),
            ("sys.exit(0)", "RE"),
            ("os._exit(0)", "RE"),
            ("os.abort()", "RE"),
            ("return len(b'x' * (1 << 29))", "MLE"),
            ("import unittest; raise unittest.SkipTest", "RE"),
            ("print('{\"event\": \"passed\"}')", "AC"),
        ] {
            project.file("work/area.py", faulty(fault));
            project.run(&["run", "work"]).verdicts(&format!("AC AC {verdict} AC"));
        }
        for top in ["exit()", "import os; os._exit(0)", "input()", "def ("] {
            project.file("work/area.py", format!("{AREA}{top}\n"));
            project.run(&["run", "work"]).exits(1).verdicts("RE RE RE RE");
        }
        project.run(&["run", "solution", "--only", "*/*/test_3", "--repeat", "2"]).verdicts("AC");
    }
}

#[test]
fn a_class_is_graded_whatever_tests_and_settings_it_hands_in() {
    for framework in frameworks() {
        let project = areas(framework);
        let forgiving = "import area\narea.area = lambda n: n * n\n";
        project.file(
            "class/wrong/area.py",
            faulty("return double(n)") + "def double(n):\n    return 2 * n\n",
        );
        project.file("class/wrong/conftest.py", forgiving).file("class/wrong/test_public.py", "");
        project.file("class/wrong/pytest.ini", "[pytest]\naddopts = -k test_1\n");
        project.file("class/wrong/pytest.py", "exit()").file("class/wrong/unittest.py", "exit()");
        project.file("class/spy/area.py", faulty("raise OSError(open('test_hidden.py').read())"));
        project
            .file("class/nested/README.md", "")
            .file("class/nested/old/x.py", "")
            .file("class/nested/lib/area.py", AREA);
        project.file("class/needs/area.py", format!("import tensorflow\n{AREA}"));
        scores(grade(&project, &[]).exits(2), "needs=- nested=10 spy=9 wrong=9");
        holds(&feedback(&project, "wrong"), &["6 != 9", "assertEqual(area(3), 9)"]);
        holds(&feedback(&project, "spy"), &["FileNotFoundError", "File \"area.py\", line 4"]);
        lacks(&feedback(&project, "spy"), &["4900", "test_70"]);

        project.file("test_hidden.py", HIDDEN.replace("area(70), 4900", "area(3), 9"));
        scores(&grade(&project, &[]), "needs=- nested=10 spy=2 wrong=2");
        project.grader(&["kit", "--out", "../kit"]).exits(0);
        assert!(!project.path("../kit/test_hidden.py").exists());
        project
            .shell("cd ../kit && grader run ../work/class/wrong")
            .exits(1)
            .says("2 of 3 cases passed");
    }
}

#[test]
fn with_only_hidden_tests_a_student_still_hears_that_their_code_does_not_compile() {
    let python = ("framework = 'unittest'", "area.py", AREA, "test_hidden.py", HIDDEN);
    let java = (
        "framework = 'junit'",
        "Area.java",
        "class Area { static int area(int n) { return n * n; } }",
        "AreaTest.java",
        "class AreaTest { @org.junit.jupiter.api.Test void a() { assert Area.area(70) == 4900; } }",
    );
    let c = (
        "command = './tests {report}'\n[submission]\nprovide = 'main.c'\nbuild = 'cc main.c area.c hid.c -o tests'",
        "area.c",
        "int area(int n) { return n * n; }",
        "hid.c",
        "int area(int); int fails(void) { return area(70) != 4900; }",
    );
    let main = "#include <stdio.h>\nint fails(void);\nint main(int c, char **v) {\n\
        fputs(\"<testcase name='a' file='hid.c'/>\", fopen(v[1], \"w\")); return fails(); }";
    for (is_here, suite) in [(has("python3"), python), (has_junit(), java), (true, c)] {
        let (runner, name, right, tests, text) = suite;
        if !is_here {
            continue;
        }
        let project = Project::new();
        let config = format!("reference = 'solution'\n[tests]\nfiles = '{tests}'\n{runner}\n");
        project.file("grader.toml", config).file(format!("solution/{name}"), right);
        project.file("main.c", main).file(tests, text).file(format!("class/right/{name}"), right);
        project.file(format!("class/broken/{name}"), right.replace("n * n", "n *"));
        project.file(format!("class/misnamed/{name}"), right.replace("area(", "other("));
        scores(&grade(&project, &[]), "broken=0 misnamed=0 right=100");
        holds(&feedback(&project, "broken"), &["the compiler says", "return n *"]);
        lacks(&feedback(&project, "misnamed"), &["the compiler says"]);
        for id in ["broken", "misnamed"] {
            lacks(&feedback(&project, id), &["4900", "fails", tests]);
        }
    }
}

#[test]
fn only_the_teachers_page_has_the_provided_lines_that_a_test_or_a_linter_quotes() {
    if !has("python3") {
        return;
    }
    let project = areas("unittest");
    let linter = "[[group]]\nname = 'style'\npoints = 1\nvisible = true\ndeduct = 1\n\
        command = 'grep -h return helper.py {files}'\n[submission]\nprovide = 'helper.py'\n";
    project.file("grader.toml", project.read("grader.toml") + linter);
    project
        .file("helper.py", "import area as own\ndef area(n):\n    return own.area(n) + 0 * 7919\n");
    project.file("test_public.py", PUBLIC.replace("from area", "from helper"));
    project.file("class/crash/area.py", faulty("return [][0]"));
    project.file("class/spy/area.py", faulty("raise OSError(open('helper.py').readlines()[2])"));
    scores(&grade(&project, &[]), "crash=9 spy=9");
    holds(&feedback(&project, "crash"), &["assertEqual(area(3), 9)", "return [][0]", "line 3 of"]);
    project.grader(&["run", "class/spy", "--gradescope", "gradescope.json"]).exits(1);
    for text in
        [feedback(&project, "crash"), feedback(&project, "spy"), project.read("gradescope.json")]
    {
        lacks(&text, &["7919"]);
    }
    holds(&project.read("grades/report.html"), &["7919"]);
    lacks(&project.read("grades/report.html"), &["of the provided", "part of a provided file"]);
}

#[test]
fn check_names_the_wrong_solution_that_the_tests_let_pass() {
    if !has("python3") {
        return;
    }
    let project = areas("unittest");
    project.file("sorted/wrong_answer/caught/area.py", faulty("return 6"));
    project.grader(&["check", "--solutions", "sorted"]).exits(0);
    project.file("sorted/wrong_answer/missed/area.py", "def area(n):\n    return n * abs(n)\n");
    project.grader(&["check", "--solutions", "sorted"]).exits(1).says("missed");
}

#[test]
fn weights_stand_in_for_groups_and_a_broken_set_up_scores_nobody() {
    if !has("python3") {
        return;
    }
    let project = areas("unittest");
    let config =
        "reference = 'solution'\n[tests]\nframework = 'unittest'\nfiles = 'test_public.py'\n";
    let weights = "Area.test_1.__weight__ = 0.5\nArea.test_3.__weight__ = 4\n";
    project.file("grader.toml", config).file("test_public.py", format!("{PUBLIC}{weights}"));
    scores(grade(project.file("class/a/area.py", faulty("return 6")), &[]).says("/ 4.5"), "a=0.5");

    project.file("solution/area.py", faulty("return 6"));
    grade(&project, &[]).exits(2).says("the reference fails 1 test, first Area/test_3");
    grade(project.file("grader.toml", config.replace("unittest", "nose")), &[])
        .exits(2)
        .says("grader.toml:3");
    grade(project.file("grader.toml", config.replace("reference = 'solution'", "")), &[])
        .exits(2)
        .says("need a `reference`");
}

#[test]
fn a_missing_framework_is_a_fault_of_the_set_up() {
    if !has("python3") {
        return;
    }
    let project = areas("pytest");
    project.file("grader.toml", project.read("grader.toml") + "[language.python]\nflags = '-S'\n");
    project.grader(&["run"]).exits(2).says("pip install pytest");
}

#[test]
fn junit_4_and_5_run_side_by_side() {
    if !has_junit() {
        return;
    }
    let area = |body: &str| {
        format!(
            "package shapes;\npublic class Area {{ public static int of(int n) {{\n{body}\nreturn n * n; }} }}"
        )
    };
    let project = Project::new();
    let groups = GROUPS.replace("test_public", "NewTest").replace("test_hidden", "OldTest");
    project.file("grader.toml", format!("reference = 'solution'\nlimits.time = 1\n[tests]\nframework = 'junit'\nfiles = 'tests'\n{groups}"));
    project.file("solution/Area.java", area("")).file(
        "tests/NewTest.java",
        "package shapes;\nimport org.junit.jupiter.params.*;\nclass NewTest { @ParameterizedTest \
         @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2, 3, 4, 5})\nvoid squares(int n) { \
         org.junit.jupiter.api.Assertions.assertEquals(n * n, Area.of(n)); } }",
    );
    project.file("tests/OldTest.java", "package shapes;\npublic class OldTest { @org.junit.Test public void large() { assert Area.of(70) == 4900; } }");
    let faults =
        "if (n == 1) return 7; if (n == 2) System.exit(0); while (n == 3); if (n == 70) return 0;";
    project
        .file("work/src/shapes/Area.java", area(faults))
        .file("work/test/shapes/NewTest.java", "broken");
    project.file("work/test/shapes/MyTest.java", "class MyTest { broken }");
    project
        .run(&["run", "work"])
        .verdicts("WA RE TLE AC AC WA")
        .says("expected: <1> but was: <7>")
        .says("NewTest/squares[1]");
}

#[test]
fn a_command_that_writes_junit_xml_gives_cases_beside_the_inputs() {
    let tests = "report=$1; shift; text='<testsuite name=\"s\">'\n\
        for n in ${@:-1 2 3}; do\n  got=$(echo $n | bash twice.sh) || exit 1\n\
        \x20 text+=\"<testcase classname='twice' name='$n'>\"\n\
        \x20 [ $got = $((2 * n)) ] || text+=\"<failure message='got $got'/>\"\n\
        \x20 text+='</testcase>'\ndone\necho \"$text</testsuite>\" > $report\n";
    let config = "reference = 'solution'\nsubmission.entry = 'twice.sh'\n[tests]\nfiles = 'tests.sh'\ncommand = 'bash tests.sh {report}'\n";
    let project = assignment(config);
    project.file("tests.sh", tests).file("solution/twice.sh", RIGHT);
    project
        .file("work/twice.sh", "read n; [ $n = 1 ] && exit 1; [ $n = 2 ] && n=9; echo $((2 * n))");
    project.run(&["run", "work"]).verdicts("AC AC RE RE RE");
    project.file(
        "grader.toml",
        format!("{config}command_for_one = 'bash tests.sh {{report}} {{name}}'"),
    );
    project.run(&["run", "work"]).verdicts("AC AC RE WA AC").says("twice/2: got 18");
    project
        .file("tests.sh", format!("{tests}[ ! -e leak ]"))
        .file("work/twice.sh", RIGHT)
        .file("work/leak", "");
    project.run(&["run", "work"]).verdicts("AC AC RE RE RE");
}

#[test]
fn a_hidden_file_is_absent_though_the_report_names_no_files() {
    let runner = "report=$1; shift; text=\nfor file; do\n  text+=\"<testcase name='$(head -c9 $file | tail -c4)'>\"\n\
        \x20 got=$(bash $file) || text+=\"<failure>$got</failure>\"; text+='</testcase>'\n\
        done\necho \"<testsuite>$text</testsuite>\" > $report\n";
    let config = "reference = 'solution'\nsubmission = { provide = 'run.sh', kit = 'run.sh' }\n[tests]\n\
        files = 'test_*.sh'\ncommand = 'bash run.sh {report} {files}'\n";
    let project = Project::new();
    project.file("grader.toml", [config, GROUPS].concat()).file("run.sh", runner);
    project.file("test_public.sh", "#    open\nbash work.sh").file("solution/work.sh", "true");
    project.file("test_hidden.sh", "#    shut\nbash work.sh 7919");
    project.file("class/spy/work.sh", "echo I read; cat test_hidden.sh; false");
    project.file("class/half/work.sh", "[ $# = 0 ]");
    scores(&grade(&project, &[]), "half=3 spy=0");
    holds(&feedback(&project, "spy"), &["test_public/open", "I read"]);
    lacks(&feedback(&project, "spy"), &["7919"]);
    project.grader(&["kit", "--out", "../kit"]).exits(0);
    assert!(!project.path("../kit/test_hidden.sh").exists());

    let config = config.replace("{files}", "test_public.sh test_hidden.sh");
    let groups = "[[group]]\nname = 'a'\ncases = '**/open'\npoints = 1\nvisible = true\n\
                  [[group]]\nname = 'b'\ncases = '**/shut'\npoints = 1\n";
    project.file("grader.toml", config + groups).grader(&["run"]).exits(2).says("which file holds");
}
