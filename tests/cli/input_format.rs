//! A declared input format, through `check`, `gen`, `stress`, `grade` and `init`.

use serde_json::json;

use crate::support::{Project, Run, has};

const SUM: &str = "read n; read line; t=0\nfor x in $line; do t=$((t + x)); done; echo $t\n";
/// Passes over a number that is the same as the one before it.
const SKIPS_REPEATS: &str = "read n; read line; t=0\nfor x in $line; do [ $x = \"$p\" ] || t=$((t + x)); p=$x; done; echo $t\n";
const GROUPS: &str = "format = 'input.fmt'\nreference = 'sum.sh'
[[group]]\nname = 'small'\ncases = 'small'\npoints = 40\nwhere = 'n <= 3'
[[group]]\nname = 'large'\ncases = 'large'\npoints = 60\n";
const FLAGS: [&str; 4] = ["--format", "input.fmt", "--reference", "sum.sh"];

fn sums() -> Project {
    let project = Project::new();
    project.file("input.fmt", "n:1..50\na[n]:-99..99\n");
    project.file("sum.sh", SUM).file("wrong.sh", SKIPS_REPEATS);
    project
}

fn grouped() -> Project {
    let project = sums();
    project.file("grader.toml", GROUPS);
    project.file("cases/small/1.in", "2\n1 2\n").file("cases/small/1.out", "3\n");
    project.file("cases/large/1.in", "4\n1 2 3 99\n").file("cases/large/1.out", "105\n");
    project
}

fn messages(run: &Run, code: &str) -> Vec<String> {
    let findings = run.json()["findings"].as_array().unwrap().iter();
    let of_code = findings.filter(|finding| finding["code"] == code);
    of_code.map(|finding| finding["message"].as_str().unwrap().into()).collect()
}

fn stress(project: &Project, args: &[&str]) -> Run {
    project.run(
        &[&["stress", "wrong.sh", "--for", "5m", "--shrink-for", "5m"], &FLAGS[..], args].concat(),
    )
}

fn counterexample(project: &Project, folder: &str) -> String {
    let files = std::fs::read_dir(project.path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut inputs = files.filter(|path| path.extension().is_some_and(|it| it == "in"));
    project.read(inputs.next().unwrap())
}

#[test]
fn check_holds_each_input_to_the_format_and_to_its_group() {
    let project = grouped();
    project.file("cases/small/2.in", "4\n1 1 1 1\n").file("cases/small/2.out", "4\n");
    project.file("cases/large/2.in", "2\n5 100\n").file("cases/large/2.out", "105\n");
    let run = project.run(&["check"]);
    run.exits(1).says("cases/large/2.in:2").says("cases/small/2.in:1");
    let expected = [
        "column 3: a[2] is 100, but must be in -99..99, says the format input.fmt",
        "column 1: `n <= 3`, the `where` of group small, does not hold: n is 4, says the format input.fmt",
    ];
    assert_eq!(messages(&run, "invalid-input"), expected);
}

#[test]
fn a_changed_format_or_where_is_not_answered_from_an_earlier_check() {
    let project = grouped();
    project.run(&["check"]).exits(0);
    project.file("grader.toml", GROUPS.replace("n <= 3", "n <= 1")).run(&["check"]).exits(1);
    project.file("grader.toml", GROUPS).file("input.fmt", "n:1..50\na[n]:0..9\n");
    project.run(&["check"]).exits(1).says("a[4] is 99");
}

#[test]
fn gen_missing_closes_the_gaps_that_check_shows() {
    let project = grouped();
    let run = project.run(&["check"]);
    run.exits(0).says("bounds of group small, where n <= 3");
    run.says("grader gen --missing --cases cases --out cases");
    let small = &run.json()["bounds"][1];
    assert_eq!((&small["group"], &small["where"]), (&json!("small"), &json!("n <= 3")));
    let row =
        json!({"name": "n", "declared": "1..3", "reached": "2..2", "missing": ["n = 1", "n = 3"]});
    assert_eq!(small["rows"][0], row);
    assert!(messages(&run, "missing-bound").contains(&"no case has n = 50".into()));

    project.grader(&["gen", "--missing", "--out", "cases"]).exits(0).says("cases/small/n-max.in");
    assert!(project.read("cases/large/n-max.in").starts_with("50\n"));
    assert_eq!(messages(project.run(&["check"]).exits(0), "missing-bound"), [""; 0]);
    project.grader(&["gen", "--missing", "--out", "cases"]).says("no case is missing");
}

#[test]
fn fix_mends_spacing_by_the_format() {
    let project = grouped();
    project
        .file("cases/large/1.in", "4 1\t2\n3   99")
        .file("grader.toml", GROUPS.replace("reference", "#"));
    project.run(&["check"]).exits(1).says("only the spacing is wrong");
    project.run(&["check", "--fix"]).exits(0).says("fixed the spacing");
    assert_eq!(project.read("cases/large/1.in"), "4\n1 2 3 99\n");
}

#[test]
fn an_error_in_the_format_or_a_where_points_at_its_place() {
    let project = grouped();
    project.file("grader.toml", GROUPS.replace("n <= 3", "m <= 3"));
    project.grader(&["check"]).exits(2).says("grader.toml:7").says("`m` is not declared");
    project.file("grader.toml", GROUPS.replace("format =", "#"));
    project.grader(&["check"]).exits(2).says("grader.toml:7").says("needs a format");
    project.file("grader.toml", GROUPS).file("input.fmt", "\u{feff}n:1..50\r\na[n]:0 ..9\r\n");
    project.grader(&["check"]).exits(2).says("input.fmt:2: column 7").says("inside parentheses");
}

#[test]
fn grade_update_and_gen_obey_the_format_and_the_where() {
    let project = grouped();
    project.grader(&["gen", "--count", "12", "--out", "cases/small"]).exits(0).says("where n <= 3");
    project.run(&["check"]).exits(0);
    project.file("cases/small/bad.in", "4\n1 1 1 1\n");
    project.grader(&["run", "sum.sh", "--update"]).exits(2).says("`n <= 3`");
    assert!(!project.path("cases/small/bad.out").exists());
    project.file("cases/small/bad.out", "4\n").file("class/ann.sh", SUM);
    project.grader(&["grade", "class"]).exits(2).says("invalid-input");
}

#[test]
fn stress_needs_only_a_format_and_gives_one_result_at_any_jobs() {
    let project = sums();
    stress(&project, &["--save", "one", "-j1"]).exits(1).says("format input.fmt");
    stress(&project, &["--save", "four", "-j4"]).exits(1);
    let found = counterexample(&project, "one");
    assert_eq!(found, counterexample(&project, "four"));
    let words: Vec<_> = found.split_whitespace().collect();
    assert!(words[0] == "2" && words[1] == words[2], "{found}");
}

#[test]
fn a_validator_and_a_where_also_hold_for_what_is_generated_and_shrunk() {
    let project = sums();
    project.file("odd.sh", "read n; [ $((n % 2)) = 1 ]\n");
    let args = ["--validator", "odd.sh", "--where", "a == 7", "--save", "found"];
    stress(&project, &args).exits(1).says("where a == 7").says("--where 'a == 7'");
    assert_eq!(counterexample(&project, "found"), "3\n7 7 7\n");
    project.file("never.sh", "exit 1\n");
    stress(&project, &["--validator", "never.sh"]).exits(2).says("300 inputs in a row");
    stress(&project, &["--where", "n > 50"]).exits(2).says("no value of n fits 1..50 and `n > 50`");
}

#[test]
fn stress_passes_over_inputs_that_are_too_hard_for_the_reference() {
    if !has("python3") {
        return;
    }
    let project = sums();
    project.file("input.fmt", "k:0..1\ns:[a]{1+99*k}\n").file("zero.sh", "echo 0\n");
    let greedy = "print(len(b'x' * (int(input()) * 200_000_000)))\n";
    project.file("greedy.py", greedy).file("problem.yaml", "limits:\n  validation_memory: 64\n");
    project.file("data/secret/1.in", "0\na\n").file("data/secret/1.ans", "0\n");
    let flags =
        ["--format", "input.fmt", "--reference", "greedy.py", "--for", "5m", "--time-limit", "9s"];
    let run = project.run(&[&["stress", "zero.sh", "--cases", "."], &flags[..]].concat());
    run.exits(0).says("ran out of time or memory on an input of").says("among 1 input");
}

#[test]
fn init_drafts_a_format_that_judges_nothing_until_it_is_named() {
    let project = Project::new();
    project.file("1.in", "3\n5 1 7\n").file("1.out", "13\n");
    project.file("2.in", "1\n20\n").file("2.out", "20\n");
    project.grader(&["init"]).exits(0).says("input.fmt is a draft");
    let draft = project.read("input.fmt");
    assert!(draft.starts_with("# A DRAFT") && draft.ends_with("\nn:1..3\na[n]:1..20\n"), "{draft}");
    project.run(&["check"]).exits(0).says("name a --format");
    project.run(&["check", "--format", "input.fmt"]).exits(0).says("2 inputs against the format");

    let project = Project::new();
    project.file("1.in", "\u{1}\n").file("1.out", "1\n");
    project.grader(&["init"]).exits(0).says("none was drafted");
    assert!(!project.path("input.fmt").exists());
}

#[test]
fn a_skeleton_passes_its_own_check_once_its_gaps_are_closed() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.grader(&["init", "--skeleton"]).exits(0);
    project.grader(&["gen", "--missing", "--out", "cases"]).exits(0);
    let run = project.run(&["check", "--time-limit", "20s"]);
    assert_eq!(messages(run.exits(0), "missing-bound"), [""; 0]);
    project.grader(&["init", "--skeleton", "cases"]).exits(2).says("needs an empty folder");
}

#[test]
fn a_checktestdata_validator_runs_through_pyctd() {
    let project = Project::new();
    project.file("p/problem.yaml", "name: P\n");
    project.file("p/input_validators/v.ctd", "INT(0,9) NEWLINE\n");
    project.file("p/data/secret/testdata.yaml", "input_validator_flags: n=9\n");
    project.file("p/data/secret/1.in", "5\n").file("p/data/secret/1.ans", "5\n");
    project.file("p/data/secret/2.in", "10\n").file("p/data/secret/2.ans", "10\n");
    let args = ["check", "p", "--time-limit", "1s"];
    let without = project.run_with(&args, |command| {
        command.env("PATH", project.path("nowhere"));
    });
    without.exits(0).says("v.ctd: it needs pyctd").never_says("name a --format");
    project.file("in.fmt", "n:0..99\n").file("echo.sh", "read -r n; echo \"$n\"\n");
    project.shell("mkdir bin && ln -s \"$(command -v sh)\" \"$(command -v bash)\" bin").exits(0);
    let words = "stress echo.sh --cases p --time-limit 5s --format in.fmt --reference echo.sh";
    let unheld =
        project.run_with(&Vec::from_iter(words.split(' ').chain(["--for", "1ms"])), |it| {
            it.env("PATH", project.path("bin"));
        });
    unheld.exits(0).says("not held to input_validators/v.ctd: it needs pyctd");
    if !has("pyctd") {
        return;
    }
    let found = messages(project.run(&args).exits(1).says("2.in:1"), "invalid-input");
    assert!(found.len() == 1 && found[0].starts_with("line 1, column 1: "), "{found:?}");
    project.file("p/input_validators/v.ctd", "INT(0,9\n");
    project.run(&args).exits(2).says("the validator does not compile");
}
