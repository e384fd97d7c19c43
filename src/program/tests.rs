//! What needs no toolchain: settings, finding the entry point, and the cache.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::cache::Cache;
use super::identify::identify;
use super::language::Languages;
use super::plan::Plan;
use super::{LanguageSettings, Source, python, ready};
use crate::error::Result;
use crate::process::Limits;
use crate::units::Bytes;

const C_MAIN: &str = "int main() { return 0; }\n";
const GUARDED: &str = "if __name__ == '__main__':\n  run()\n";

fn languages(tables: &str) -> std::result::Result<Languages, String> {
    let settings: BTreeMap<String, LanguageSettings> =
        toml::from_str(tables).map_err(|error| error.to_string())?;
    Languages::new(&settings).map_err(|error| error.to_string())
}

/// Writes the files, and identifies the source that `name` makes of their folder.
fn plan_with(files: &[(&str, &str)], name: impl FnOnce(&Path) -> Source) -> Result<Plan> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let languages = languages("").unwrap();
    identify(&name(folder.path()), || Ok(&languages))
}

fn plan(files: &[(&str, &str)]) -> Result<Plan> {
    plan_with(files, |folder| Source::new(folder))
}

fn names(plan: &Plan) -> Vec<&str> {
    plan.files.iter().map(|file| file.name.as_str()).collect()
}

#[test]
fn a_table_replaces_only_its_own_keys() {
    let tables = "[python]\ntime_factor = 3\ntime_extra = 2\n[java]\nmemory_extra = 0\n\
                  [cpp20]\nlike = 'cpp'\nextensions = ['.cpp']\nflags = '-O1 -std=c++20'";
    let languages = languages(tables).unwrap();
    let python = languages.named("python3").unwrap();
    let limits = Limits::new(Duration::from_secs(1), Bytes::mib(128), Bytes::mib(1));
    assert_eq!(
        python.allowance.apply(limits),
        Limits::new(Duration::from_secs(5), limits.memory, limits.output)
    );
    assert_eq!(python.allowance.describe().unwrap(), "time x3 + 2 s");
    assert_eq!(python.tools[0], "python3");
    assert_eq!(languages.named("java").unwrap().allowance.describe(), None);
    let newer = languages.of_file("a.cpp").unwrap();
    assert_eq!((newer.name.as_str(), newer.flags.join(" ")), ("cpp20", "-O1 -std=c++20".into()));
    assert!(newer.link_static);
    let of = |name| languages.of_file(name).unwrap().name.as_str();
    assert_eq!([of("a.cc"), of("a.C"), of("a.c"), of("A.PY")], ["cpp", "cpp", "c", "python"]);
}

#[test]
fn a_bad_table_says_what_is_wrong() {
    for (tables, cause) in [
        ("[pyhton]\ntime_factor = 3", "has no `run` command"),
        ("[x]\nlike = 'cobol'", "not built in"),
        ("[x]\nrun = '{tool} {entry}'", "has no `tool`"),
        ("[x]\nrun = 'x {source}'", "`{source}` is not one of"),
        ("[c]\ntime_factor = nan", "not between"),
        ("[c]\nmemory_extra = 'lots'", "not a size"),
        ("[c]\nflags = 3", "a string or a list"),
        ("[c]\nencoding = 'klingon'", "not an encoding"),
    ] {
        let error = languages(tables).unwrap_err();
        assert!(error.contains(cause), "{tables}: {error}");
    }
}

#[test]
fn java_is_named_for_its_classes() {
    const MAIN: &str = "public static void main(String[] args) {}";
    for (text, file, class) in [
        ("public class Snake { MAIN }", "Snake.java", "Snake"),
        ("class Point {} class Game { MAIN }", "Main.java", "Game"),
        ("package a.b ; public final class 뱀 { MAIN }", "뱀.java", "a.b.뱀"),
        (
            "/* public class X { */ class A { String s = \"}\"; char c = '}'; MAIN }",
            "Main.java",
            "A",
        ),
        ("public class A { public static class B { MAIN } }", "A.java", "A$B"),
        ("public class Util { void main(int n) {} } class B { MAIN }", "Util.java", "B"),
        ("class Old { MAIN } class Main { MAIN }", "Main.java", "Main"),
        ("public @Marked(type = X.class) class A { int record; MAIN }", "A.java", "A"),
        ("record P(int x) {} public class A<T> { MAIN }", "A.java", "A"),
        ("void main() {}", "Main.java", "Main"),
    ] {
        let text = text.replace("MAIN", MAIN);
        let plan =
            plan_with(&[("3190.java", &text)], |at| Source::new(at.join("3190.java"))).unwrap();
        assert_eq!((plan.entry.as_str(), plan.class.as_str()), (file, class), "{text}");
    }
    let two = format!("class A {{ {MAIN} }} class B {{ {MAIN} }}");
    assert!(plan(&[("a.java", &two)]).unwrap_err().cause.contains("A, B"));
}

#[test]
fn a_folder_gives_only_what_its_language_needs() {
    let plan = plan(&[
        ("hw/main.cpp", "#include \"part.cpp\"\nint main() {}"),
        ("hw/part.cpp", "int part;"),
        ("hw/util.cpp", "// int main() {}\nint main();"),
        ("hw/util.h", ""),
        ("hw/1.out", "secret"),
        ("hw/report.pdf", "%PDF"),
        ("hw/build.sh", "g++ *.cpp"),
        ("hw/tests/check.cpp", C_MAIN),
        ("hw/env/pyvenv.cfg", ""),
        ("hw/env/lib/x.py", "print(1)"),
        ("hw/node_modules/x/index.js", "f()"),
        ("hw/._main.cpp", C_MAIN),
        ("__MACOSX/hw/main.cpp", C_MAIN),
    ])
    .unwrap();
    assert_eq!(plan.sources, ["main.cpp", "util.cpp"]);
    assert_eq!(names(&plan), ["main.cpp", "part.cpp", "tests/check.cpp", "util.cpp", "util.h"]);
    assert_eq!(plan.shown_entry(), "hw/main.cpp");
}

#[test]
fn modules_and_tests_are_not_entry_points() {
    let java = "public class Game { public static void main(String[] a) { new Board(); } }";
    for (files, sources) in [
        (
            &[("game.py", "import board\nrun()"), ("board.py", "N = int(9)")][..],
            &["game.py", "board.py"][..],
        ),
        (&[("game.py", "run()"), ("test_game.py", "import game\nrun()")], &["game.py"]),
        (&[("game.py", "run()"), ("unused.py", "def f():\n  g()\nN = 1")], &["game.py"]),
        (&[("__main__.py", "run()"), ("old.py", "run()")], &["__main__.py"]),
        (&[("a.js", "require('./b')"), ("b.js", "f()")], &["a.js"]),
        (&[("a.js", "console.log(1)"), ("test.js", "require('./a')")], &["a.js"]),
        (&[("build.js", "console.log(1)"), ("n.js", "exports.n = Number(1)")], &["build.js"]),
        (&[("a.py", GUARDED), ("tests.py", "import a\nrun()")], &["a.py"]),
        (&[("a.py", GUARDED), ("main.py", "import a\nrun()")], &["main.py", "a.py"]),
        (&[("test_1.py", "run()"), ("util.py", "X = int(1)\nY: int = f()")], &["test_1.py"]),
        (&[("setup.py", "run()"), ("a.py", "n = int(1); run(n)")], &["a.py"]),
        (
            &[("g.java", java), ("Board.java", "class Board {}"), ("GameTest.java", "class T {}")],
            &["Game.java", "Board.java"],
        ),
        (
            &[("_a.go", "func main() {}"), ("b.go", ""), ("b_test.go", ""), ("p/c.go", "")],
            &["x_ax.go", "b.go"],
        ),
    ] {
        assert_eq!(plan(files).unwrap().sources, sources);
    }
}

#[test]
fn every_part_of_a_program_is_linked_and_no_test() {
    let plan = plan(&[
        ("main.cpp", "#include <queue>\nint main() {}"),
        ("build.cpp", ""),
        ("collision_test.cpp", ""),
        ("queue.cpp", ""),
        ("queue_test.cpp", "#include <gtest/gtest.h>"),
        ("test.cpp", "#include \"queue.cpp\"\nint main() {}"),
        ("tests/mock.cpp", ""),
    ]);
    assert_eq!(plan.unwrap().sources, ["main.cpp", "build.cpp", "collision_test.cpp", "queue.cpp"]);
}

#[test]
fn an_unclear_folder_is_reported_until_an_entry_is_named() {
    for files in [
        [("main.c", C_MAIN), ("old.c", C_MAIN)],
        [("main.py", "print(1)"), ("old.py", "print(2)")],
        [("main.c", C_MAIN), ("old.py", "print(2)")],
        [("bench.py", "import snake\nrun()"), ("snake.py", GUARDED)],
        [("a.js", "if (require.main === module) f()"), ("bench.js", "require('./a')")],
    ] {
        let cause = plan(&files).unwrap_err().cause;
        assert_eq!(cause, format!("2 possible entry points: {}, {}", files[0].0, files[1].0));
        let named = |at: &Path| Source { entry: Some(files[1].0.into()), ..Source::new(at) };
        assert_eq!(plan_with(&files, named).unwrap().shown_entry(), files[1].0);
    }
    assert!(plan(&[("report.pdf", "%PDF")]).unwrap_err().cause.starts_with("nothing here is"));
}

#[test]
fn only_a_setter_gets_the_files_beside_a_source() {
    let files = [
        ("check/a.cpp", "#include \"../lib/testlib.h\"\n#include \"1.out\"\nint main() {}"),
        ("check/1.out", "secret"),
        ("check/b.cpp", C_MAIN),
        ("lib/testlib.h", "#include <more.h>"),
        ("lib/more.h", ""),
    ];
    let setter = plan_with(&files, |at| Source::trusted(at.join("check/a.cpp"))).unwrap();
    assert_eq!(names(&setter), ["check/a.cpp", "lib/testlib.h", "lib/more.h"]);
    let student = plan_with(&files, |at| Source::new(at.join("check/a.cpp"))).unwrap();
    assert_eq!(names(&student), ["main.cpp"]);
}

#[test]
fn a_link_out_of_a_submission_is_not_followed() {
    let plan = plan_with(&[("kim/a.c", C_MAIN), ("kim/own.h", ""), ("1.out", "secret")], |at| {
        std::os::unix::fs::symlink("../1.out", at.join("kim/answer.h")).unwrap();
        std::os::unix::fs::symlink("own.h", at.join("kim/alias.h")).unwrap();
        Source::new(at.join("kim"))
    });
    assert_eq!(names(&plan.unwrap()), ["a.c", "alias.h", "own.h"]);
}

#[test]
fn an_included_driver_starts_the_program() {
    let files = [
        ("solve.py", "def solve(): pass\nprint(1)"),
        ("include/python3/driver.py", "import solve\nsolve.solve()"),
        ("include/default/data.txt", ""),
    ];
    let source = |at: &Path| Source {
        include_by_language: Some(at.join("include")),
        ..Source::new(at.join("solve.py"))
    };
    let plan = plan_with(&files, source).unwrap();
    assert_eq!(plan.sources, ["driver.py", "solve.py"]);
    assert_eq!(plan.files.len(), 2);
}

#[test]
fn a_first_line_chooses_only_among_installed_programs() {
    for (line, language, tool) in [
        ("#!/usr/bin/env python3\r", "python", "python3"),
        ("#!/usr/bin/env -S python3.12 -u", "python", "python3.12"),
        ("#!/home/kim/bin/python3", "python", "python3"),
        ("#!/bin/sh -e", "script", "/bin/sh"),
        ("#!/home/kim/evil", "script", "evil"),
        ("#!/usr/bin/../../home/kim/evil", "script", "evil"),
    ] {
        let plan = plan(&[("solve", &format!("{line}\n"))]).unwrap();
        assert_eq!(
            (plan.language.name.as_str(), plan.language.tools[0].as_str()),
            (language, tool)
        );
        assert_eq!(plan.language.improvised, language == "script");
    }
}

#[test]
fn python_skips_site_only_when_it_cannot_matter() {
    for text in [
        "import sys, math as m\nsys.exit(0)",
        "from collections import (deque,\n Counter)",
        "path = []  # exit",
    ] {
        assert!(python::needs_no_site(text.as_bytes()), "{text}");
    }
    for text in [
        "exit()",
        "f'{quit()}'",
        "import sys, numpy",
        "if x: import numpy",
        "from numpy.linalg import *",
        "eval(s)",
    ] {
        assert!(!python::needs_no_site(text.as_bytes()), "{text}");
    }
}

#[test]
fn stand_in_names_are_restored_only_where_they_stand_alone() {
    let plan = plan_with(&[("뱀 (1).py", "")], |at| Source::new(at.join("뱀 (1).py"))).unwrap();
    let text = b"File \"/cache/k/main.py\", domain.py main.pyc \xFF main.py:3";
    let restored = ready::restore_names(text, Path::new("/cache/k"), &plan.files);
    assert_eq!(
        String::from_utf8_lossy(&restored),
        "File \"뱀 (1).py\", domain.py main.pyc \u{FFFD} 뱀 (1).py:3"
    );
}

#[test]
fn the_cache_evicts_the_oldest_entries_that_are_not_in_use() {
    let folder = tempfile::tempdir().unwrap();
    let store = |key: &str| {
        let fill = |to: &Path| {
            fs::write(to.join("a.out"), vec![0; 1 << 20]).unwrap();
            Ok(())
        };
        // File times are coarse, and the order of use has to show in them.
        std::thread::sleep(Duration::from_millis(20));
        Cache::new(folder.path(), Bytes::mib(4)).store(key, fill).unwrap()
    };
    let held = store("held");
    for key in ["a", "b", "c", "d", "e"] {
        store(key);
    }
    let cache = Cache::new(folder.path(), Bytes::mib(4));
    let left = ["held", "a", "b", "c", "d", "e"].map(|key| cache.find(key).is_some());
    assert_eq!(left, [true, false, false, true, true, true]);
    fs::write(held.files.join("a.out"), "cut").unwrap();
    assert!(cache.find("held").is_none());
    assert_eq!(store("held").files.join("a.out").metadata().unwrap().len(), 1 << 20);
}
