//! What needs no toolchain: settings, finding the entry point, and the cache.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::cache::Cache;
use super::detect::{DetectError, Plan, detect};
use super::language::Languages;
use super::{LanguageSettings, Source, ready};
use crate::base::hash::Digest;
use crate::process::Limits;

type Result<T> = std::result::Result<T, DetectError>;
use crate::base::units::Bytes;

const C_MAIN: &str = "int main() { return 0; }\n";
const GUARDED: &str = "if __name__ == '__main__':\n  run()\n";

fn languages(tables: &str) -> std::result::Result<Languages, String> {
    let settings: BTreeMap<String, LanguageSettings> =
        toml::from_str(tables).map_err(|error| error.to_string())?;
    Languages::new(&settings, None).map_err(|error| error.to_string())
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
    detect(&name(folder.path()), || Ok(&languages), &[folder.path().join("cases")])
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
        python.limits(limits),
        Limits::new(Duration::from_secs(5), limits.memory, limits.output)
    );
    assert_eq!(python.allowances().unwrap(), "time x3 + 2 s");
    assert_eq!(python.tools[0], "python3");
    assert_eq!(languages.named("java").unwrap().allowances(), None);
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
        ("[c]\nmain = '('", "unclosed group"),
        ("[c]\nmian = ''", "line 2"),
        ("[c]\nflags = 3", "a string or a list"),
        ("[c]\nencoding = 'klingon'", "not an encoding"),
    ] {
        let error = languages(tables).unwrap_err();
        assert!(error.contains(cause), "{tables}: {error}");
    }
}

#[test]
fn every_built_in_language_is_well_formed() {
    let languages = languages("").unwrap();
    for language in languages.all() {
        assert!(!language.run.is_empty() && !language.tools.is_empty());
        // What says which files are its own stands in its first paragraph.
        assert!(language.names().all(|name| languages.named(name).is_ok()));
        assert!(language.extensions.iter().all(|own| languages.extensions().contains(&&**own)));
        assert!(language.companions.iter().all(|name| languages.is_code(name)));
        assert!(language.build_files.iter().all(|name| languages.is_build_file(name)));
        language.patterns().for_each(|pattern| drop(pattern.compile().unwrap()));
    }
}

#[test]
fn java_is_named_for_its_classes() {
    const MAIN: &str = "public static void main(String[] args) {}";
    for (text, file, class) in [
        ("public class Snake { MAIN }", "Snake.java", "Snake"),
        ("class Point {} class Game { MAIN }", "3190.java", "Game"),
        ("package a.b ; public final class 뱀 { MAIN }", "뱀.java", "a.b.뱀"),
        (
            "/* public class X { */ class A { String s = \"}\"; char c = '}'; MAIN }",
            "3190.java",
            "A",
        ),
        ("public class A { public static class B { MAIN } }", "A.java", "A$B"),
        ("public class Util { void main(int n) {} } class B { MAIN }", "Util.java", "B"),
        ("class Old { MAIN } class Main { MAIN }", "3190.java", "Main"),
        ("public @Marked(type = X.class) class A { int record; MAIN }", "A.java", "A"),
        ("record P(int x) {} public class A<T> { MAIN }", "A.java", "A"),
        ("public record P(int x) {} void main() {}", "Main.java", "Main"),
    ] {
        let text = text.replace("MAIN", MAIN);
        let plan =
            plan_with(&[("3190.java", &text)], |at| Source::new(at.join("3190.java"))).unwrap();
        assert_eq!((plan.sources[0].as_str(), plan.class.as_str()), (file, class), "{text}");
    }
    let two = format!("class A {{ {MAIN} }} class B {{ {MAIN} }}");
    assert_eq!(plan(&[("a.java", &two)]).unwrap_err(), several(&["A", "B"]));
    let compact = plan(&[("Twice.java", "void main() { new B(); }"), ("B.java", "class B {}")]);
    assert_eq!(compact.unwrap().class, "Twice");
}

fn several(names: &[&str]) -> DetectError {
    DetectError::SeveralEntries(names.iter().map(|name| name.to_string()).collect())
}

fn with_entry(files: &[(&str, &str)], entry: &str) -> Result<Plan> {
    plan_with(files, |folder| Source { entry: Some(entry.into()), ..Source::new(folder) })
}

#[test]
fn a_folder_gives_its_code_and_its_data() {
    let plan = plan(&[
        ("hw/src/main.cpp", "#include \"part.cpp\"\nint main() { open(\"notes.md\"); }"),
        ("hw/src/part.cpp", "int part;"),
        ("hw/src/util.cpp", "// int main() {}\nint main();"),
        ("hw/src/util.h", ""),
        ("hw/src/words.txt", ""),
        ("hw/maps/1.txt", ""),
        ("hw/notes.md", ""),
        ("hw/report.pdf", "%PDF"),
        ("hw/Makefile", ""),
        ("hw/run.sh", "./a.out"),
        ("hw/tests/check.cpp", C_MAIN),
        ("hw/tests/helpers.cpp", ""),
        ("hw/env/pyvenv.cfg", ""),
        ("hw/env/lib/x.py", "print(1)"),
        ("hw/node_modules/x/index.js", "f()"),
        ("hw/._main.cpp", C_MAIN),
        ("__MACOSX/hw/main.cpp", C_MAIN),
        ("cases/1.out", "secret"),
    ])
    .unwrap();
    assert_eq!(plan.sources, ["src/main.cpp", "src/util.cpp"]);
    assert_eq!(plan.spares, ["src/part.cpp", "tests/check.cpp", "tests/helpers.cpp"]);
    let data = Vec::from_iter(plan.data.keys());
    assert_eq!(data, ["maps/1.txt", "notes.md", "src/words.txt", "words.txt"]);
    assert_eq!((plan.shown_entry(), plan.unread.len()), ("hw/src/main.cpp", 0));
}

#[test]
fn one_file_stands_out_as_the_only_program_by_its_name_or_as_the_one_that_is_not_used() {
    let java = "public class Game { public static void main(String[] a) { new Board(); } }";
    for (files, sources) in [
        (
            &[("game.py", "import board\nrun()"), ("board.py", "N = int(9)")][..],
            &["game.py", "board.py"][..],
        ),
        (&[("__main__.py", "run()"), ("old.py", "run()")], &["__main__.py"]),
        (&[("a.js", "require('./b')"), ("b.js", "console.log(1)")], &["a.js", "b.js"]),
        (&[("a.py", GUARDED), ("main.py", "import a\nrun()")], &["main.py", "a.py"]),
        (&[("setup.py", "run()"), ("a.py", "run()"), ("empty.py", "\n")], &["a.py"]),
        (&[("test.c", C_MAIN), ("main.c", C_MAIN), ("list.c", "")], &["main.c", "list.c"]),
        (&[("snake.c", C_MAIN), ("main.sh", "cc snake.c")], &["snake.c"]),
        (&[("no-main.c", ""), ("run.sh", "./a.out")], &["no-main.c"]),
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
fn a_source_in_no_known_language_is_named() {
    for files in [[("run.sh", "zig run"), ("a.zig", "")], [("a.py", "run()"), ("b.py.txt", "")]] {
        assert_eq!(plan(&files).unwrap().unread, [files[1].0]);
        assert_eq!(with_entry(&files, files[0].0).unwrap().unread, [""; 0]);
    }
}

#[test]
fn a_tie_is_a_question_unless_each_file_will_be_tried() {
    for files in [
        [("new.c", C_MAIN), ("old.c", C_MAIN)],
        [("new.c", C_MAIN), ("old.py", "print(2)")],
        [("main.py", "print(1)"), ("backup/main.py", "print(2)")],
        [("a.py", "import b\nrun()"), ("b.py", "import a\nrun()")],
        [("test_game.py", "import game\nrun()"), ("game.py", GUARDED)],
    ] {
        assert_eq!(plan(&files).unwrap_err(), several(&[files[0].0, files[1].0]));
        assert_eq!(with_entry(&files, files[1].0).unwrap().shown_entry(), files[1].0);
        for (place, (name, _)) in files.iter().enumerate() {
            let tried =
                plan_with(&files, |at| Source { candidate: Some(place), ..Source::new(at) });
            assert_eq!(tried.unwrap().shown_entry(), *name);
        }
    }
    assert!(matches!(plan(&[("report.pdf", "%PDF")]), Err(DetectError::NoProgram { .. })));
}

#[test]
fn a_declared_entry_is_binding() {
    let java = "package app; public class Game { public static void main(String[] a) {} }";
    for (name, text, entry, is_it) in [
        ("p1.py", "run()", "p2.py", false),
        ("p2.c", C_MAIN, "p2.py", false),
        ("c.py", "run()", "p2.c", false),
        ("hw/xp2.py", "run()", "p2.py", false),
        ("hw/P2.PY", "run()", "p2.py", true),
        ("caf\u{e9}.py", "run()", "cafe\u{301}.py", true),
        ("solve", "#!/bin/sh\n", "solve", true),
        ("Game (1).java", java, "Game.java", true),
        ("Game.java", java, "app.Game", true),
        ("game.kt", "fun main() {}", "GameKt", true),
    ] {
        match with_entry(&[(name, text)], entry) {
            Ok(plan) => assert!(is_it && plan.shown_entry() == name, "{name}"),
            Err(error) => assert!(!is_it && matches!(error, DetectError::MissingEntry { .. })),
        }
    }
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
    assert_eq!(names(&student), ["a.cpp"]);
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
        provided: vec![super::Provided::ByLanguage(at.join("include"))],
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
        assert_eq!(plan.language.is_ad_hoc, language == "script");
    }
}

#[test]
fn only_what_python_imports_before_it_acts_is_loaded_ahead() {
    let languages = languages("").unwrap();
    for (text, modules) in [
        ("'''Snake'''\nimport sys, os.path as p\nfrom a.b import (c,\n d)", "sys os.path a.b"),
        ("import sys\nsys.setrecursionlimit(9)\ninput = sys.stdin.readline\nimport re", "sys re"),
        ("import sys\nn = input()\nimport re", "sys"),
        ("import sys; sys.path.clear()\nimport re", ""),
        ("sys.path[:] = []\nimport re", ""),
        ("if x:\n    import re\nimport os", ""),
    ] {
        let found = super::warm::first_imports(text.as_bytes(), languages.named("python").unwrap());
        assert_eq!(found.join(" "), modules, "{text}");
    }
}

#[test]
fn changed_names_are_restored_only_where_they_stand_alone() {
    let plan = plan(&[("heapq.py", "")]).unwrap();
    let text = b"File \"/cache/k/main.py\", domain.py main.pyc \xFF main.py:3";
    let restored = ready::restore_names(text, Path::new("/cache/k"), &plan.files);
    assert_eq!(
        String::from_utf8_lossy(&restored),
        "File \"heapq.py\", domain.py main.pyc \u{FFFD} heapq.py:3"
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
        Cache::new(folder.path(), Bytes::mib(4)).store(Digest::of(&key), fill).unwrap()
    };
    let held = store("held");
    for key in ["a", "b", "c", "d", "e"] {
        store(key);
    }
    let cache = Cache::new(folder.path(), Bytes::mib(4));
    let left = ["held", "a", "b", "c", "d", "e"].map(|key| cache.find(Digest::of(&key)).is_some());
    assert_eq!(left, [true, false, false, true, true, true]);
    fs::write(held.files.join("a.out"), vec![1; 1 << 20]).unwrap();
    assert!(cache.find(Digest::of(&"held")).is_none());
    assert_eq!(store("held").files.join("a.out").metadata().unwrap().len(), 1 << 20);
}
