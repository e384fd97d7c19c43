//! A student's code beside their failure.

use super::browser::Browser;
use crate::support::{Project, has};

const MARK_IS_IN_VIEW: &str = "(({x, y}) => document.elementFromPoint(x + 4, y + 4).tagName)(
    document.querySelector('#listing mark').getBoundingClientRect())";

fn open_student<'a>(browser: &'a mut Browser, id: &str) -> &'a mut Browser {
    browser.fill("#filter", id).press("Enter Home")
}

#[test]
fn a_page_made_later_opens_the_line_that_a_traceback_or_a_compiler_names() {
    let project = Project::new();
    let helper = "\n".repeat(200) + "def half(n):\n    return n // (n - 1)  # </script><img>\n";
    project.case("1", "1\n", "0\n").case("2", "2\n", "2\n");
    project.file("class/ann/main.py", "from lib.calc import half\nprint(half(int(input())))\n");
    project.file("class/ann/lib/calc.py", helper.replace('\n', "\r\n"));
    project.file("class/bo/main.c", "#include \"a+b.h\"\nint main(void) { return 0; }\n");
    project.file("class/bo/a+b.h", "#warning first\nint broken = ;\n");
    project.file("class/cy/main.sh", "echo 'File \"/usr/lib/main.sh\", line 1' >&2\nexit 1\n");
    project.grader(&["grade", "class"]).exits(0);
    std::fs::remove_dir_all(project.path("class")).unwrap();
    project.grader(&["report", "grades/results.json", "--html", "later.html"]).exits(0);
    let Some(mut browser) = Browser::start() else { return };

    browser.open(&project.path("later.html")).click(".mark.bad");
    browser.shows("#file :checked", "lib/calc.py").shows("#listing mark", "</script><img>");
    assert!(browser.texts(".numbers")[0].ends_with("\n201\n202"));
    browser.eval("document.querySelector('#code').scrollIntoView()");
    assert_eq!(browser.eval(MARK_IS_IN_VIEW), "MARK");
    assert_eq!(browser.texts("img").len(), 0);
    browser.click("#detail .place").shows("#listing mark", "print(half(");
    browser.choose("#file", "lib/calc.py").shows("#listing", "def half");
    assert_eq!(browser.click(".mark.good").texts("#listing mark").len(), 0);

    open_student(&mut browser, "bo").shows("#listing mark", "int broken");
    open_student(&mut browser, "cy").shows("#listing", "exit 1");
    assert_eq!(browser.texts(".place, #listing mark").len(), 0);
}

#[test]
fn a_java_frame_opens_the_students_file_and_not_the_librarys_of_that_name() {
    let Some(mut browser) = Browser::start().filter(|_| has("javac")) else { return };
    let project = Project::new();
    project.case("1", "1\n", "1\n").file(
        "work/app/Stack.java",
        "package app;\npublic class Stack {\n  public static void main(String[] args) {\n    \
         new java.util.Stack<String>().pop();\n  }\n}\n",
    );
    project.run(&["run", "work", "--html", "run.html"]).verdicts("RE");
    browser.open(&project.path("run.html")).shows("#listing mark", ".pop()");
    assert_eq!(browser.texts(".place"), ["app/Stack.java:4"]);
}

#[test]
fn only_a_students_own_code_is_kept_and_only_for_the_page() {
    let project = Project::new();
    project
        .case("1", "1\n", "1\n")
        .file("grader.toml", "[submission]\nprovide = ['main.py']\n")
        .file("main.py", "import work\nprint(input())  # the driver's secret\n");
    project.file("class/ann/work.py", "# by ann\n").file("class/ann/main.py", "# a copy\n");
    project.file("class/ann/big.py", "# long\n".repeat(40_000));
    project.grader(&["grade", "class"]).exits(0);
    for file in ["grades/results.json", "grades/report.html"] {
        let text = project.read(file);
        let kept = ["by ann", "secret", "# a copy", "# long"].map(|part| text.contains(part));
        assert_eq!(kept, [true, false, false, false], "{file}");
    }
    project.grader(&["run", "class/ann", "--json", "baseline.json"]).exits(0);
    assert!(!project.read("baseline.json").contains("by ann"));
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("grades/report.html")).choose("#file", "big.py");
    browser.shows("#listing", "left out");
}

#[test]
fn a_unit_tests_traceback_opens_the_students_line_and_not_their_test_of_the_same_name() {
    let project = Project::new();
    let test = "import unittest, area\nclass Area(unittest.TestCase):\n    \
                def test_two(self): self.assertEqual(area.of(2), 4)\n";
    let config =
        "reference = 'solution'\n[tests]\nframework = 'unittest'\nfiles = 'test_area.py'\n";
    project.file("grader.toml", config).file("test_area.py", test);
    project.file("solution/area.py", "def of(side): return side * side\n");
    project.file("class/ann/area.py", "def of(side):\n    return side * sied\n");
    project.file("class/ann/old/test_area.py", "pass\n").grader(&["grade", "class"]).exits(0);
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("grades/report.html")).shows("#listing mark", "sied");
    assert_eq!(browser.texts("#detail .place"), ["area.py\", line 2"]);
}
