//! `grader gen` with the groups' `generate` lists.

use std::fs;

use super::{SUM, files, findings, scores};
use crate::support::{Project, has};

/// Prints its arguments on one line.
const ECHO: &str = "import sys\nprint(*sys.argv[1:])\n";

fn config(entries: &str) -> String {
    format!(
        "reference = 'sum.py'\n[[group]]\nname = 'small'\npoints = 10\ngenerate = [\n{entries}\n]\n"
    )
}

fn planned(entries: &str) -> Option<Project> {
    let project = has("python3").then(Project::new)?;
    project.file("gen.py", ECHO).file("sum.py", SUM).file("grader.toml", config(entries));
    Some(project)
}

#[test]
fn a_plan_gives_the_same_files_everywhere() {
    let entries = "'gen.py 1 2', { run = 'gen.py 0 {seed}', count = 2 }";
    let (Some(one), Some(other)) = (planned(entries), planned(entries)) else { return };
    one.grader(&["gen", "-j1"]).exits(0).says("3 added");
    other.grader(&["gen", "-j4"]).exits(0);
    assert_eq!(files(&one, "cases"), files(&other, "cases"));
    assert_eq!(one.read("cases/small/gen-1-2.out"), "3\n");
    // Seeds are part of what users store, so they never change.
    let seeded = ["1", "2"].map(|number| one.read(format!("cases/small/gen-0-{number}.in")));
    assert_eq!(seeded, ["0 1574051060\n", "0 582752252\n"]);
    one.run(&["check", "--strict"]).exits(0).says("3 generated cases against the plan");
}

#[test]
fn only_what_changed_is_rebuilt_and_check_says_what_is_stale() {
    let Some(project) = planned("'gen.py 1 2', 'other.py 5'") else { return };
    project.file("other.py", ECHO);
    let stale = || findings(&project.run(&["check"]));
    project.run(&["run", "sum.py"]).exits(2).says("run `grader gen`");
    assert_eq!(stale(), ["stale-case small/gen-1-2.in", "stale-case small/other-5.in"]);
    project.grader(&["gen"]).exits(0).says("2 added");
    project.grader(&["gen"]).exits(0).says("2 up to date");

    project.file("other.py", "print(6)\n");
    assert_eq!(stale(), ["stale-case small/other-5.in"]);
    project.grader(&["gen"]).exits(0).says("1 rebuilt, 1 up to date");
    assert_eq!(project.read("cases/small/other-5.out"), "6\n");

    project.file("sum.py", format!("{SUM}print('end')\n"));
    assert!(stale().contains(&"stale-case small/gen-1-2.out".into()));
    project.grader(&["gen"]).exits(0).says("2 answered");

    project.file("grader.toml", config("'gen.py 7', 'gen.py 1 2'"));
    assert_eq!(stale(), ["stale-case small/gen-7.in", "stale-case small/other-5.in"]);
    project.grader(&["gen"]).exits(0).says("1 added, 1 removed, 1 up to date");
    assert!(!project.path("cases/small/other-5.out").exists() && stale().is_empty());
}

#[test]
fn what_a_person_wrote_or_edited_is_never_replaced_or_removed() {
    let Some(project) = planned("'gen.py 1', 'gen.py 2', 'gen.py 3', 'gen.py 4'") else { return };
    project.case("small/gen-4", "44\n", "mine\n").case("small/own", "9\n", "mine\n");
    project.file("cases/small/lone.in", "5 6\n");
    project.grader(&["gen"]).exits(0).says("kept      cases/small/gen-4.in");
    assert_eq!(project.read("cases/small/lone.out"), "11\n");

    project.file("cases/small/gen-1.in", "10\n").file("cases/small/gen-2.out", "two\n");
    project.file("cases/small/gen-3.out", "three\n").file("cases/small/lone.out", "eleven\n");
    project.file("gen.py", "print(0)\n").file("grader.toml", config("'gen.py 1', 'gen.py 2'"));
    project.grader(&["gen"]).exits(0).says("2 kept");
    let texts = files(&project, "cases/small").into_iter().map(|(_, text)| text.trim().to_owned());
    let expected = "10 10 2 two 3 three 44 mine 5 6 eleven 9 mine";
    assert_eq!(Vec::from_iter(texts).join(" "), expected);
    assert!(findings(&project.run(&["check"])).contains(&"stale-case small/gen-1.in".into()));
}

#[test]
fn files_that_the_plan_makes_are_taken_back_after_a_checkout_or_a_lost_manifest() {
    let Some(project) = planned("'gen.py 1', 'gen.py 2'") else { return };
    project.grader(&["gen"]).exits(0);
    let before = files(&project, "cases");
    for (name, text) in &before {
        project.file(format!("cases/{name}"), text.replace('\n', "\r\n"));
    }
    project.file("gen.py", ECHO.replace('\n', "\r\n"));
    project.grader(&["gen"]).exits(0).says("2 up to date");

    project.file("cases/.generated.toml", "<<<<<<< HEAD\n");
    project.grader(&["gen"]).exits(2).says("is damaged").says("delete it");
    fs::remove_file(project.path("cases/.generated.toml")).unwrap();
    project.grader(&["gen"]).exits(0).says("2 up to date");
    assert_eq!(project.read("cases/.generated.toml"), before[0].1);
}

#[test]
fn an_input_that_its_group_does_not_allow_is_not_written() {
    let Some(project) = planned("") else { return };
    project.file("input.fmt", "n:1..100\n").file(
        "grader.toml",
        "format = 'input.fmt'\nreference = 'sum.py'\n\
         [[group]]\nname = 'small'\npoints = 1\nwhere = 'n <= 9'\ngenerate = [\n\
         'gen.py 50',\n{ where = 'n > 7', count = 2 },\n{ where = 'n > 9' }]\n\
         [[group]]\nname = 'large'\npoints = 1\ncases = 'small'\ngenerate = ['gen.py 50']\n",
    );
    let run = project.grader(&["gen"]);
    run.exits(2)
        .says("3 added, 2 failed")
        .says("grader.toml:8: small/gen-50: the input is not valid");
    run.says("the call was `gen.py 50`").says("grader.toml:10: small/n-gt-9: no input was found");
    assert!(!project.path("cases/small/gen-50.in").exists());
    assert!(["8\n", "9\n"].contains(&&*project.read("cases/small/n-gt-7-2.in")));
    assert_eq!(project.read("cases/large/gen-50.out"), "50\n");
}

#[test]
fn a_mistake_in_a_plan_is_named_at_its_line() {
    for (entries, complaint) in [
        ("{ run = 'gen.py 1', count = 2 }", "would all be the same"),
        ("'gen.py 1', 'gen.py  1'", "has this entry already"),
        ("'gen.py 1 > 1.in'", "needs a shell"),
        ("{ run = 'gen.py', cuont = 2 }", "count"),
        ("{ run = 'gen.py', where = 'n > 1' }", "two ways"),
        ("{ count = 99999999 }", "from 1 to 10000"),
        ("{ where = 'n > 1' }", "needs a format"),
        ("{ size = 'max' }", "drawn from a format"),
        ("{ shape = 'round' }", "caterpillar"),
        ("{ count = 2 }", "nothing to draw it from"),
        ("'missing.py'", "missing.py"),
        ("'clock.py'", "prints another input each time"),
        ("7", "a call such as"),
    ] {
        let Some(project) = planned(entries) else { return };
        project.file("clock.py", "import time\nprint(time.time_ns())\n");
        project.grader(&["gen"]).exits(2).says("grader.toml:6").says(complaint);
    }
    Project::new().case("1", "", "").grader(&["gen"]).exits(2).says("--count, --missing or --kill");
}

#[test]
fn calls_that_differ_only_in_signs_get_names_of_their_own() {
    let Some(project) = planned("'gen.py 5', 'gen.py -5', { run = 'gen.py 6', name = 'six' }")
    else {
        return;
    };
    project.grader(&["gen"]).exits(0).says("3 added");
    assert_eq!(
        project.read("cases/small/gen-5.in") + &project.read("cases/small/six.in"),
        "5\n6\n"
    );
}

#[test]
fn a_generator_takes_arguments_and_an_accepted_solution_gives_the_answers() {
    let Some(project) = planned("") else { return };
    project.file("grader.toml", "generator = 'gen.py {seed} 100'\nsolutions = 'solutions'\n");
    project.file("solutions/accepted/sum.py", SUM).file("wrong.py", "print(0)\n");
    project.grader(&["gen", "--count", "1", "--out", "cases"]).exits(0);
    assert_eq!(project.read("cases/1.in") + &project.read("cases/1.out"), "1 100\n101\n");
    project.grader(&["stress", "wrong.py"]).exits(1).says("reference sum.py");

    // With no place for the seed, it comes last. A path that exists is not split.
    project.grader(&["gen", "--count", "1", "--out", "a", "--generator", "gen.py 7"]).exits(0);
    project.file("my gen.py", ECHO);
    project.grader(&["gen", "--count", "1", "--out", "b", "--generator", "my gen.py"]).exits(0);
    assert_eq!(project.read("a/1.in") + &project.read("b/1.in"), "7 1\n1\n");
}

/// A format, and groups whose answers are sums.
fn drawing(format: &str, groups: &str) -> Option<Project> {
    let project = planned("")?;
    let config = format!("format = 'input.fmt'\nreference = 'sum.py'\ngroup = [\n{groups}\n]\n");
    project.file("input.fmt", format).file("grader.toml", config);
    Some(project)
}

#[test]
fn a_plan_repeats_no_input_or_says_that_there_is_no_other() {
    let group = |count| format!("{{ name = 'g', points = 1, generate = [{{ count = {count} }}] }}");
    let Some(project) = drawing("n:1..6\n", &group(5)) else { return };
    project.case("g/own", "3\n", "3\n").grader(&["gen", "-j4"]).exits(0).says("5 added");
    let before = files(&project, "cases");
    project.grader(&["check"]).exits(0).never_says("duplicate-input");
    fs::remove_file(project.path("cases/.generated.toml")).unwrap();
    project.grader(&["gen", "-j1"]).exits(0).says("5 up to date");
    assert_eq!(files(&project, "cases"), before);

    project.file("grader.toml", project.read("grader.toml").replace(&group(5), &group(6)));
    project.grader(&["gen"]).exits(2).says("g/random-6: it would repeat").says("ask for fewer");
}

#[test]
fn the_largest_input_comes_in_each_shape_that_the_format_has() {
    let group = "{ name = 'g', points = 1, where = 'n <= 5', generate = [{ size = 'max', shape = 'all' }] }";
    let Some(project) = drawing("n:1..99\na[n]:1..9\n", group) else { return };
    project.grader(&["gen"]).exits(0).says("6 added");
    assert_eq!(project.read("cases/g/max-decreasing.in"), "5\n9 7 5 3 1\n");
    project.file("grader.toml", project.read("grader.toml").replace("'all'", "'star'"));
    project.grader(&["gen"]).exits(2).says("the shape `star`").says("random, lowest, highest");
}

#[test]
fn a_group_inherits_the_cases_that_are_valid_for_it_and_check_says_when_it_should() {
    let groups = |inherit: bool| {
        format!(
            "{{ name = 'odd', points = 1, where = 'n % 2 == 1', scoring = 'all' }},\n\
             {{ name = 'low', points = 9, where = 'n < 5', scoring = 'all', visible = true, inherit = {inherit} }}"
        )
    };
    let Some(project) = drawing("n:1..9\n", &groups(false)) else { return };
    project.case("odd/3", "3\r\n", "3\n").case("odd/7", "7\n", "7\n").case("low/2", "2\n", "2\n");
    project.file("solutions/wa/not3.py", "n = int(input())\nprint(n + (n == 3))\n");
    project.file("solutions/wa/not7.py", "n = int(input())\nprint(n + (n == 7))\n");
    let check = || project.run(&["check", "--solutions", "solutions"]);
    let run = check();
    run.says("wa/not3.py earns group low, but fails this case").never_says("not7.py earns");
    assert_eq!(scores(&run), ["not3.py 9", "not7.py 9"]);

    project.file("grader.toml", project.read("grader.toml").replace(&groups(false), &groups(true)));
    assert_eq!(scores(check().never_says("weak-group")), ["not3.py 0", "not7.py 9"]);
    // A visible group shows only its own cases.
    project.grader(&["export", "--no-check", "--out", "pack"]).says("3 cases, with 1 sample");
}
