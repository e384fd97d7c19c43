//! What `check` knows of groups.

use super::{SUM, findings, scores};
use crate::support::{Project, has};

const GROUPS: &str = "\
[[group]]\nname = 'sample'\npoints = 0\nvisible = true\n\
[[group]]\nname = 'small'\npoints = 30\nscoring = 'all'\n\
[[group]]\nname = 'large'\npoints = 70\nscoring = 'all'\n";

fn grouped(more: &str) -> Option<Project> {
    let project = has("python3").then(Project::new)?;
    for (name, number) in
        [("sample/1", 1), ("small/1", 2), ("small/2", 3), ("large/1", 50), ("large/2", 60)]
    {
        project.case(name, format!("{number}\n"), format!("{number}\n"));
    }
    project.file("grader.toml", format!("{more}\n{GROUPS}"));
    Some(project)
}

#[test]
fn a_validator_is_told_each_group_of_a_case() {
    let Some(project) = grouped("validator.program = 'val.py'") else { return };
    let validator = |flag: &str| {
        format!(
            "import sys\nflag, group = sys.argv[1:]\nassert flag == '{flag}'\n\
                 assert int(sys.stdin.read()) <= (9 if group == 'small' else 99)\n"
        )
    };
    project.file("val.py", validator("--group")).run(&["check", "--strict"]).exits(0);

    // What passed for one group is not taken from the cache for another.
    let overlap =
        project.read("grader.toml").replace("'small'\n", "'small'\ncases = ['small', 'large/2']\n");
    let run = project.file("grader.toml", &overlap).run(&["check"]);
    assert_eq!(findings(run.exits(1).says("val.py for group small")), ["invalid-input large/2.in"]);

    project.file("grader.toml", format!("validator.args = '-s {{group}}'\n{overlap}"));
    let run = project.file("val.py", validator("-s")).run(&["check"]);
    assert_eq!(findings(&run), ["invalid-input large/2.in"]);

    project.file("gen.py", "print(10)\n").file("sum.py", SUM);
    let add = |out| {
        project.grader(&[
            "gen",
            "--count",
            "1",
            "--generator",
            "gen.py",
            "--reference",
            "sum.py",
            "--out",
            out,
        ])
    };
    add("cases/small").exits(2).says("for group small refuses");
    add("cases/large").exits(0);
}

#[test]
fn a_solution_is_held_to_the_groups_or_the_score_that_it_declares() {
    let with = |declared: &str| {
        let project = grouped(&format!("solutions = 'solutions'\nsolution.{declared}"))?;
        project.file("solutions/accepted/sum.py", SUM);
        project.file("solutions/partially_accepted/digit.py", "print(int(input()) % 10)\n");
        Some(project.file("solutions/loose.py", "print(1)\n").run(&["check"]))
    };
    let digit = |rule: &str| with(&format!("'partially_accepted/digit.py'.{rule}"));
    let Some(run) = digit("passes = ['small']") else { return };
    run.exits(0).says("sample (0)  small (30)  large (70)").says("AC          AC 30       WA");
    for (rule, code, said) in [
        ("score = 30", 0, "0 errors"),
        ("passes = ['sample', 'small']", 0, "0 errors"),
        ("score = 70", 1, "scored 30, where it should score 70"),
        ("passes = []", 1, "passed the group small, which is not among its `passes`"),
        ("passes = ['small', 'large']", 1, "got WA on large/1"),
        ("passes = ['smal']", 2, "did you mean `small`?"),
        ("score = 101", 2, "full marks are only 100"),
    ] {
        digit(rule).unwrap().exits(code).says(said);
    }
    with("'digit.py'.score = 30").unwrap().exits(2).says("no solution is named `digit.py`");
    assert!(scores(with("'loose.py'.score = 0").unwrap().exits(0)).contains(&"loose.py 0".into()));
}

#[test]
fn a_solution_that_keeps_running_out_of_time_is_still_tried_on_each_group() {
    let Some(project) = grouped("solutions = 'solutions'\nlimits.time = '1s'\nlimits.wall = '2s'")
    else {
        return;
    };
    for number in 61..70 {
        project.case(&format!("large/{number}"), format!("{number}\n"), format!("{number}\n"));
    }
    let sleeper = "import time\nn = int(input())\ntime.sleep(30 * (n > 9))\nprint(n)\n";
    let run = project.file("solutions/partially_accepted/slow.py", sleeper).run(&["check", "-j3"]);
    assert_eq!(scores(run.exits(0).says("it kept running out of time")), ["slow.py 30"]);
}

#[test]
fn a_group_that_one_answer_passes_is_reported() {
    let Some(project) = grouped("") else { return };
    project.case("sample/2", "5\n", "1\n").run(&["check", "--strict"]).exits(0);
    let run = project.case("small/2", "3\n", "2\n").run(&["check"]);
    assert_eq!(
        findings(run.says("`small`, so printing it earns 30 points")),
        ["same-answers small/1.out"]
    );

    let near = project.case("small/2", "3\n", "2.0001\n");
    assert!(findings(&near.run(&["check"])).is_empty());
    assert_eq!(
        findings(&near.run(&["check", "--tolerance", "0.01"])),
        ["same-answers small/1.out"]
    );
}
