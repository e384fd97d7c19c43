//! `grader export`, and reading its packages back.

use super::passes::{FORGETFUL, HONEST, encoding};
use super::{SUM, files, scores};
use crate::support::{Project, has};

/// The cases 1, 2, 3, 50 and 60 in three folders, each its own answer.
fn echoing(config: &str) -> Option<Project> {
    let project = has("python3").then(Project::new)?;
    for (name, number) in
        [("sample/1", 1), ("small/1", 2), ("small/2", 3), ("large/9", 50), ("large/10", 60)]
    {
        project.case(name, format!("{number}\n"), format!("{number}\n"));
    }
    configure(&project, config);
    project.file("solutions/accepted/sum.py", SUM);
    for (name, wrong) in
        [("not2", "n == 2"), ("not50", "n == 50"), ("not1", "n == 1"), ("none", "n > 1")]
    {
        let program = format!(
            r#"int scanf(const char *, ...), printf(const char *, ...);
               int main(void) {{ int n; scanf("%d", &n); printf("%d\n", n + ({wrong})); }}"#
        );
        project.file(format!("solutions/rejected/{name}.c"), program);
    }
    Some(project)
}

/// A test that tries several configs keeps its project, and so the builds and runs in its cache.
fn configure(project: &Project, config: &str) {
    project.file("grader.toml", format!("solutions = 'solutions'\n{config}"));
}

/// Exports to `pack`, and returns the scores, which must be the same there.
fn round_trip(project: &Project) -> Vec<String> {
    let before = scores(project.run(&["check"]).exits(0));
    project.grader(&["export", "--out", "pack"]).exits(0);
    assert_eq!(scores(project.run(&["check", "pack"]).exits(0)), before);
    before
}

fn groups(small: &str, large: &str) -> String {
    format!(
        "[[group]]\nname = 'sample'\npoints = 0\nvisible = true\n\
         [[group]]\nname = 'n ≤ 9'\ncases = 'small'\npoints = 30\n{small}\n\
         [[group]]\nname = 'large'\npoints = 70\n{large}\n"
    )
}

#[test]
fn every_way_of_scoring_gives_the_same_scores_when_read_back() {
    let Some(project) = echoing("") else { return };
    for (config, expected) in [
        (String::new(), [20.0, 80.0, 80.0, 80.0]),
        (groups("", ""), [0.0, 100.0, 85.0, 65.0]),
        (
            groups("scoring = 'all'\nrequires = 'sample'", "scoring = 'min'"),
            [0.0, 70.0, 70.0, 30.0],
        ),
        (groups("requires = 'sample'", "requires = 'n ≤ 9'"), [0.0, 0.0, 15.0, 65.0]),
        (
            groups("", "cases = '*'\n[[case]]\nname = 'large/9'\ncompare.mode = 'exact'"),
            [14.0, 86.0, 71.0, 71.0 + 15.0],
        ),
    ] {
        configure(&project, &config);
        let names = ["none.c", "not1.c", "not2.c", "not50.c", "sum.py"];
        let scores = expected.into_iter().chain([100.0]);
        let expected = names.iter().zip(scores).map(|(name, score)| format!("{name} {score}"));
        assert_eq!(round_trip(&project), Vec::from_iter(expected), "{config}");
    }
}

#[test]
fn each_solution_lies_in_the_folder_of_the_verdict_that_a_judge_gives() {
    let Some(project) = echoing(&groups("scoring = 'all'", "scoring = 'all'")) else { return };
    let folders = |flags: &[&str]| {
        project.grader(&[&["export", "--out", "pack"], flags].concat()).exits(0);
        Vec::from_iter(files(&project, "pack/submissions").into_iter().map(|(name, _)| name))
            .join(" ")
    };
    let partial = "partially_accepted/not2.c partially_accepted/not50.c";
    assert_eq!(
        folders(&[]),
        format!("accepted/not1.c accepted/sum.py {partial} wrong_answer/none.c")
    );
    assert!(!folders(&["--pass-fail"]).contains("partially"));
    assert!(!project.read("pack/problem.yaml").contains("type:"));
    assert!(scores(project.run(&["check", "pack"]).exits(0)).contains(&"not1.c 0".into()));
}

#[test]
fn each_comparison_gives_the_same_verdicts_when_read_back() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    let pairs = [
        ("a b\nc\n", "a b \r\nc\n\n"),
        ("a b\nc\n", "a b c\n"),
        ("a b\n", "a  b\n"),
        ("a\n\nb\n", "a\nb\n"),
        ("a\n", "a"),
        ("Yes\n", "yes\n"),
        ("0.5 7\n", "0.5001 007\n"),
        ("100000\n", "100001\n"),
        ("100000.0\n", "100001\n"),
        ("1e999 nan\n", "2e999 nan\n"),
        ("b\nd\n", "a\nb\nc\nd \ne\n"),
        ("", "\n"),
        ("a\n", ""),
    ];
    for (number, (answer, output)) in (10..).zip(pairs) {
        project.case(&number.to_string(), serde_json::to_string(output).unwrap() + "\n", answer);
    }
    project.file(
        "say.py",
        "import json, sys\nsys.stdout.buffer.write(json.loads(input()).encode())\n",
    );
    for flags in [
        &["--compare", "lines"][..],
        &["--compare", "tokens"],
        &["--compare", "exact"],
        &["--compare", "contains"],
        &["--compare", "tokens", "--ignore-case"],
        &["--compare", "tokens", "--tolerance", "1e-3"],
        &["--ignore-case", "--tolerance", "1e-3"],
    ] {
        let before = project.run(&[&["run", "say.py"], flags].concat());
        project.grader(&[&["export", "--no-check", "--out", "pack"], flags].concat()).exits(0);
        let after = project.run(&["run", "say.py", "--cases", "pack"]);
        assert_eq!(after.column("verdict"), before.column("verdict"), "{flags:?}");
        // DOMjudge reads no arguments but those in problem.yaml.
        assert!(!project.read("pack/data/secret/testdata.yaml").contains("validator_flags"));
    }
    // BAPCtools goes by the default validator's flags, and tries one without the problem's own.
    assert!(project.read("pack/problem.yaml").contains("\"space_change_sensitive lines"));
    let before = project.run(&["run", "say.py", "--cases", "pack"]);
    project.file("pack/problem.yaml", "validation: custom\nvalidator_flags: case_sensitive\n");
    let after = project.run(&["run", "say.py", "--cases", "pack"]);
    assert_eq!(after.column("verdict"), before.column("verdict"));
}

#[test]
fn a_checker_of_any_protocol_keeps_its_partial_scores() {
    let Some(project) = echoing("").filter(|_| has("bash")) else { return };
    let share = "case $out in \"$ans\") share=1 ;; $((ans + 1))) share=0.5 ;; *) share=0 ;; esac";
    for (protocol, read, reply) in [
        ("testlib", "out=$(<$2) ans=$(<$3)", "echo points $share >&2; exit 7"),
        ("cms", "out=$(<$3) ans=$(<$2)", "echo $share"),
        (
            "kattis",
            "out=$(cat) ans=$(<$2)",
            "echo $share >$3/score_multiplier.txt; [ $share = 0 ] && exit 43; exit 42",
        ),
    ] {
        let checker = format!("checker = {{ program = 'chk.sh', protocol = '{protocol}' }}\n");
        configure(&project, &(checker + &groups("", "scoring = 'all'")));
        project.file("chk.sh", format!("{{ {read}; }} 2>/dev/null\n{share}\n{reply}\n"));
        assert_eq!(round_trip(&project)[..3], ["none.c 15", "not1.c 100", "not2.c 92.5"]);
    }
}

#[test]
fn an_interactor_and_several_passes_go_along() {
    let roles = "interactor = { program = 'ask.py', protocol = 'testlib' }\n\
                 checker = { program = 'chk.py', protocol = 'testlib' }\n";
    let Some(project) = echoing(roles) else { return };
    let ask = "import sys\nprint(open(sys.argv[1]).read(), end='', flush=True)\n\
               open(sys.argv[2], 'w').write(sys.stdin.readline())\n";
    let check = "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())\n";
    project.file("ask.py", ask).file("chk.py", check);
    project.file("solutions/accepted/sum.py", "print(input())\n");
    assert_eq!(round_trip(&project)[..2], ["none.c 20", "not1.c 80"]);
    project.grader(&["export", "--out", "pack"]).says("not for DOMjudge").says("--pass-fail");
    project.grader(&["export", "--pass-fail", "--out", "pack"]).never_says("DOMjudge");
    assert!(project.read("pack/problem.yaml").contains("validation: custom interactive\n"));
    assert_eq!(project.read("pack/data/sample/1.interaction"), "<1\n>1\n");

    let project = encoding(Project::new(), "checker");
    project
        .file("grader.toml", format!("solutions = 'solutions'\n{}", project.read("grader.toml")));
    project
        .file("solutions/accepted/honest.py", HONEST)
        .file("solutions/wa/forgetful.py", FORGETFUL);
    assert_eq!(round_trip(&project), ["forgetful.py 50", "honest.py 100"]);
    project.grader(&["export", "--pass-fail", "--time-limit", "1500ms", "--out", "pack"]).exits(0);
    let manifest = project.read("pack/problem.yaml");
    assert!(manifest.contains("type: multi-pass\n") && manifest.contains("time_resolution: 1.5\n"));
}

#[test]
fn the_format_and_the_validator_hold_each_group_to_its_limits_without_the_grader() {
    let roles = "format = 'input.fmt'\nvalidator.program = 'odd.c'\n";
    let Some(project) = echoing(&(roles.to_owned() + &groups("where = 'n <= 9'", ""))) else {
        return;
    };
    project.file("input.fmt", "n:1..99\n").file("limit.h", "#define BAD 7\n").file(
        "odd.c",
        "#include <stdio.h>\n#include <string.h>\n#include \"limit.h\"\n\
         int main(int c, char **v) { int n; return scanf(\"%d\", &n) != 1 || n == BAD && !strcmp(v[2], \"n ≤ 9\"); }\n",
    );
    project.grader(&["export", "--out", "pack"]).exits(0);
    for (input, complaint) in [("10\n", "format.py"), ("7\n", "odd")] {
        let run = project.file("pack/data/secret/1-n___9/1.in", input).run(&["check", "pack"]);
        run.exits(1).says("invalid-input").says(&format!("says the validator {complaint}"));
    }
}

#[test]
fn the_validator_of_snake_goes_along() {
    let Some(project) = has("python3").then(Project::new) else { return };
    project.case("1", "2\n0\n1\n5 L\n", "2\n").file("grader.toml", "problem = 'snake'\n");
    project.grader(&["export", "--out", "pack"]).exits(0).says("in place of the Snake validator");
    project.grader(&["check", "pack"]).exits(0).says("against format.py");
    project.file("pack/data/secret/1.in", "2\n1\n1 1\n1\n5 L\n");
    project.grader(&["check", "pack"]).exits(1).says("invalid-input");
}

#[test]
fn a_solution_that_needs_another_name_is_named_with_both() {
    let Some(project) = echoing("") else { return };
    let run =
        project.file("solutions/accepted/string.py", SUM).grader(&["export", "--out", "pack"]);
    run.exits(0).says("string.py goes by the name accepted/main.py");
    assert_eq!(run.stdout.matches("goes by").count(), 1);
}

#[test]
fn what_a_package_cannot_hold_is_named() {
    let config = "exit_code = 'any'\n[[case]]\nname = 'small'\nargs = '-v'\n";
    let Some(project) = echoing(config) else { return };
    let run = project.grader(&["export", "--out", "My pack"]);
    run.exits(1).says("the arguments of 2 cases").says("the exit codes of 5 cases");
    run.says("there is no input validator").says("there is no statement").says("only a to z");

    project.case("small/1", "2\n", "wrong\n").grader(&["export", "--out", "pack"]).exits(2);
    assert!(!project.path("pack").exists());
    project.grader(&["export", "--cases", "My pack", "--out", "pack"]).exits(2).says("already");
}

#[test]
fn only_an_unchanged_export_is_replaced() {
    let Some(project) = echoing("") else { return };
    project
        .file("statement/problem.tex", "text")
        .file("notes/mine", "mine")
        .file("mine.zip", "mine");
    let export = |out| project.grader(&["export", "--no-check", "--out", out]);
    for taken in ["notes", "mine.zip", "."] {
        export(taken).exits(2).says("no exported package");
    }
    export("cases/pack").exits(2).says("among the cases");
    for out in ["pack", "pack", "pack.zip", "pack.zip"] {
        export(out).exits(0);
    }
    project.run(&["run", "solutions/accepted/sum.py", "--cases", "pack.zip"]).exits(0);
    project.file("pack/problem_statement/problem.tex", "better text");
    export("pack").exits(2).says("was changed after it was exported");
    assert_eq!(
        project.read("pack/problem_statement/problem.tex") + &project.read("mine.zip"),
        "better textmine"
    );
}

#[test]
fn a_validator_has_no_subfolder_and_a_zip_has_an_entry_for_each_folder() {
    let checker = "checker = { program = 'chk', protocol = 'testlib' }\n";
    let Some(project) = echoing(checker) else { return };
    project.file("chk/lib/same.py", "def same(a, b): return open(a).read() == open(b).read()\n");
    project.file(
        "chk/main.py",
        "import sys\nfrom lib.same import same\nexit(not same(*sys.argv[2:]))\n",
    );
    project.file("solutions/accepted/two/main.py", "import work\n");
    project.file("solutions/accepted/two/work.py", SUM);
    assert!(round_trip(&project).contains(&"not2.c 80".into()));
    let stored = files(&project, "pack/output_validators/chk");
    assert!(stored.iter().all(|(name, _)| !name.contains('/')), "{stored:?}");
    // The checker takes three paths, and so was not given the flags for BAPCtools.
    assert!(files(&project, "pack/data").iter().any(|file| file.1.contains("case_sensitive")));

    project.grader(&["export", "--no-check", "--out", "pack.zip"]).exits(0);
    let zip = zip::ZipArchive::new(std::fs::File::open(project.path("pack.zip")).unwrap()).unwrap();
    assert!(zip.index_for_name("submissions/accepted/two/").is_some());
}

#[test]
fn a_range_ends_where_the_rounded_scores_add_up_to() {
    let Some(project) = echoing("") else { return };
    let third = |name: &str| format!("[[case]]\nname = 'small/{name}'\ncompare.mode = 'exact'\n");
    let groups = "[[group]]\nname = 'all'\ncases = ['sample', 'small']\npoints = 100\n\
                  [[group]]\nname = 'large'\npoints = 0\n";
    configure(&project, &(third("1") + groups));
    assert!(round_trip(&project).contains(&"not1.c 66.67".into()));
    let keys = project.read("pack/data/secret/all/part1/testdata.yaml");
    assert!(keys.contains("range: 0 66.666667\naccept_score: 66.666667\n"), "{keys}");
}

#[test]
fn a_provided_driver_goes_to_include_and_not_into_each_solution() {
    let project = Project::new();
    project
        .case("1", "2\n", "4\n")
        .file("solutions/accepted/a.c", "int twice(int n) { return 2 * n; }");
    project.file(
        "drive.c",
        "#include <stdio.h>\nint twice(int);\n\
         int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }",
    );
    configure(&project, "submission.provide = 'drive.c'");
    let run = project.grader(&["export", "--out", "pack"]);
    run.exits(0).says("not for DOMjudge: it adds no").says("not for BAPCtools: it adds no");
    // BAPCtools cannot upgrade a time limit that is stated twice.
    assert!(project.path("pack/.timelimit").exists());
    assert!(!project.path("pack/domjudge-problem.ini").exists());
    assert_eq!(project.read("pack/include/c/drive.c"), project.read("drive.c"));
    assert_eq!(files(&project, "pack/submissions").len(), 1);
    if has("python3") {
        project.grader(&["run", "solutions/accepted/a.c", "--cases", "pack"]).exits(0);
    }
}
