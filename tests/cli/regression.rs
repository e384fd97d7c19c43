//! A command under test in CI: build steps, updating answers, baselines, repeats, shards and watching.

use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Project, Run, compiled, eventually, has, shipped};

fn changes(run: &Run) -> Vec<&str> {
    run.column("change").iter().map(|change| change.as_str().unwrap_or("-")).collect()
}

#[test]
fn a_configured_command_is_built_once_and_gets_each_case_s_settings() {
    let project = Project::new();
    let config = r#"
        command = "./tool --file={input}"
        build = ["sh", "-c", "echo >> builds && cp tool.sh tool"]
        [env]
        GREETING = "hello"
        [[case]]
        name = "2"
        args = ["extra word"]
        exit_code = 3
    "#;
    project.file("app/grader.toml", config).executable(
        "app/tool.sh",
        "#!/bin/sh\necho $GREETING $(cat ${1#--file=}) $2\nexit ${2:+3}",
    );
    project.file("app/cases/1.in", "a").file("app/cases/1.out", "hello a");
    project.file("app/cases/2.in", "b").file("app/cases/2.out", "hello b extra word");
    let args = ["run", "--config", "app/grader.toml"];
    project.run(&args).verdicts("AC AC").exits(0);
    assert_eq!(project.read("app/builds"), "\n");
    project
        .executable("app/tool.sh", "#!/bin/sh\necho hello a")
        .run(&args)
        .verdicts("AC RE")
        .says("exit code 0, not 3");
    fs::remove_file(project.path("app/tool.sh")).unwrap();
    assert_eq!(
        project.run(&args).exits(1).says("cannot stat").says("build step failed").submission()["verdict"],
        "CE"
    );
}

#[test]
fn update_takes_answers_only_from_clean_runs() {
    let project = Project::new();
    project.case("same", "echo a", "a\r\n").case("changed", "echo new", "old\n").case(
        "crash",
        "echo new; exit 1",
        "old\n",
    );
    project.case("slow", "echo new; sleep 30", "old\n").file("cases/missing.in", "echo first");
    let args = ["run", "--update", "--time-limit", "100ms", "--", "sh"];
    let in_ci = project.run_with(&args, |command| {
        command.env("CI", "true");
    });
    in_ci.exits(2).says("CI is set");
    assert_eq!(project.read("cases/changed.out"), "old\n");

    let run = project.run(&args);
    run.verdicts("AC RE AC AC TLE")
        .exits(1)
        .says("- old")
        .says("+ new")
        .says("2 cases updated: changed, missing");
    let answers = ["changed", "crash", "missing", "same", "slow"]
        .map(|name| project.read(format!("cases/{name}.out")));
    assert_eq!(answers, ["new\n", "old\n", "first\n", "a\r\n", "old\n"]);
}

#[test]
fn update_never_writes_through_a_link() {
    let project = Project::new();
    project.file("cases/1.in", "same\n");
    std::os::unix::fs::symlink("1.in", project.path("cases/1.out")).unwrap();
    project.run(&["run", "--update", "--", "echo", "other"]).exits(0);
    assert_eq!([project.read("cases/1.in"), project.read("cases/1.out")], ["same\n", "other\n"]);
}

#[test]
fn an_own_command_knows_itself_by_the_word_typed() {
    let project = Project::new();
    project.case("1", "a\n", "./tool\na\na\n").executable("tool", "#!/bin/sh\necho $0; cat $1");
    project.run(&["run", "--", "./tool", "{input} {input}"]).verdicts("AC");
    project.case("1", "", "sh").run(&["run", "--", "sh", "-c", "echo $0"]).verdicts("AC");
}

#[test]
fn a_shard_whose_build_failed_fails_the_merge() {
    let project = Project::new();
    (1..=8).for_each(|case| _ = project.case(&case.to_string(), "", ""));
    project.file("grader.toml", "command = \"cat\"\nbuild = \"mkdir once\"");
    project.grader(&["run", "--shard", "1/2", "--json", "1.json"]).exits(0);
    project.grader(&["run", "--shard", "2/2", "--json", "2.json"]).exits(1);
    assert_eq!(project.run(&["report", "1.json", "2.json"]).exits(1).submission()["verdict"], "CE");
}

#[test]
fn a_baseline_fails_only_what_got_worse() {
    let project = Project::new();
    for (name, output) in
        [("breaks", "ok"), ("fine", "ok"), ("gone", "ok"), ("known", "no"), ("mended", "no")]
    {
        project.case(name, output, "ok");
    }
    project.grader(&["run", "--json", "base.json", "--", "cat"]).exits(1);
    let again = |flags: &[&str]| {
        project.run(&[&["run", "--baseline", "base.json"], flags, &["--", "cat"]].concat())
    };
    project.case("mended", "ok", "ok").case("new", "ok", "ok");
    let run = again(&["--fail-fast"]);
    assert_eq!(changes(run.exits(0)), ["-", "-", "-", "still_failing", "newly_passing", "new"]);
    again(&["--only", "fine"]).exits(0);

    project.case("new", "no", "ok");
    again(&[]).exits(1).says("1 case new and failing: new");
    project.case("new", "ok", "ok").case("breaks", "no", "ok");
    again(&[]).exits(1).says("1 case newly failing: breaks");
    project.case("breaks", "ok", "ok");
    ["in", "out"]
        .iter()
        .for_each(|end| fs::remove_file(project.path(format!("cases/gone.{end}"))).unwrap());
    assert_eq!(
        again(&[]).exits(1).says("1 case vanished: gone").json()["findings"][0]["code"],
        "vanished-case"
    );
    project.file("base.json", "{}");
    again(&[]).exits(2).says("base.json: not a results file");
}

#[test]
fn a_slowdown_past_the_floor_fails_the_run() {
    let project = Project::new();
    project
        .trials(&["burn 1", "burn 1"])
        .grader(&["run", "--json", "base.json", "./trial"])
        .exits(0);
    let args = [
        "run",
        "--baseline",
        "base.json",
        "--max-slowdown",
        "50%",
        "--slowdown-floor",
        "80ms",
        "./trial",
    ];
    let run = project.file("cases/2.in", "burn 150\n").run(&args);
    assert_eq!(changes(run.exits(1).says("1 case slower: 2")), ["-", "slower"]);
}

#[test]
fn repeats_give_a_spread_and_name_flaky_cases() {
    let project = Project::new();
    project
        .case("flaky", "echo >> runs; [ $(wc -l < runs) = 3 ] || echo ok", "ok")
        .case("steady", "echo ok", "ok");
    let run = project.run(&["run", "--repeat", "5", "--", "sh"]);
    run.verdicts("WA AC")
        .exits(1)
        .says("flaky: passed 4 of 5")
        .says("1 case flaky: flaky")
        .says("median");
    let times = ["min_ms", "median_ms", "max_ms"]
        .map(|field| run.column("spread")[1][field].as_f64().unwrap());
    assert!(times.is_sorted() && times[0] > 0.0, "{times:?}");
}

#[test]
fn shards_merge_into_the_results_of_one_run() {
    let project = Project::new();
    project.snake().copy(compiled("snake/mistakes.c", &["-DMISTAKE=1"]), "wrong");
    let shard = |number: usize, of: usize, program: &str| {
        project.grader(&[
            "run",
            "--shard",
            &format!("{number}/{of}"),
            "--json",
            &format!("{number}.json"),
            program,
        ])
    };
    (1..=3).for_each(|number| _ = shard(number, 3, "wrong").says(&format!("(shard {number}/3)")));
    let (whole, merged) =
        (project.run(&["run", "wrong"]), project.run(&["report", "3.json", "1.json", "2.json"]));
    merged.exits(1).says("repeat:").says("passed");
    for field in ["name", "verdict", "detail"] {
        assert_eq!(merged.column(field), whole.column(field));
    }
    for field in ["verdict", "score", "groups", "diagnosis"] {
        assert_eq!(merged.submission()[field], whole.submission()[field]);
    }
    assert_eq!(merged.json()["replays"], whole.json()["replays"]);

    let merge = |files: &[&str]| project.grader(&[&["report"], files].concat());
    merge(&["1.json", "3.json"]).exits(2).says("missing shard 2/3");
    merge(&["1.json", "2.json", "3.json", "2.json"]).exits(2).says("shard 2/3 is repeated");
    shard(3, 4, "wrong");
    merge(&["1.json", "2.json", "3.json"]).exits(2).says("shard 3/4 does not go with");
    project.copy(compiled("snake/mistakes.c", &["-DMISTAKE=0"]), "right");
    shard(3, 3, "right").exits(0);
    merge(&["1.json", "2.json", "3.json"]).exits(2).says("different program");
    project.file("cases/sample/1.out", "10\n");
    shard(3, 3, "wrong");
    merge(&["1.json", "2.json", "3.json"]).exits(2).says("different problem");
}

#[test]
fn the_slurm_recipe_s_jobs_give_the_gradebook_of_one_run() {
    let project = Project::new();
    project.case("1", "a", "a").case("2", "b", "c").copy(shipped("examples/slurm"), "slurm");
    for student in 1..=6 {
        project
            .file(format!("class/s{student}.sh"), if student % 2 == 0 { "cat" } else { "tr b c" });
    }
    project.file("grades/adjustments.csv", "id,points,comment\ns2,-5,late\n");
    let shard = |number: usize| {
        let slurm =
            format!("SLURM_ARRAY_TASK_ID={number} SLURM_ARRAY_TASK_COUNT=3 SLURM_CPUS_PER_TASK=1");
        project.shell(&format!("{slurm} slurm/grade.sbatch class")).exits(0);
    };
    (1..=2).for_each(shard);
    project.shell("slurm/merge.sbatch").exits(2).says("missing shard 3/3");
    assert!(!project.path("grades/gradebook.csv").exists());
    shard(3);
    project.shell("slurm/merge.sbatch").exits(0).says("6 of 6 students");
    project
        .grader(&["grade", "class", "--out", "whole", "--adjustments", "grades/adjustments.csv"])
        .exits(0);
    assert_eq!(project.read("grades/gradebook.csv"), project.read("whole/gradebook.csv"));
    project.grader(&["report", "grades/results.json", "--out", "grades"]).exits(0);
    assert!(
        project.read("grades/gradebook.csv").contains("s2,,45,100"),
        "the adjustment counts once"
    );
}

#[test]
fn the_gitlab_recipe_works_even_with_an_empty_shard() {
    let project = Project::new();
    project.case("1", "a", "a").case("2", "b", "c").file("grader.toml", "command = \"cat\"");
    let recipe = fs::read_to_string(shipped("examples/gitlab/gitlab-ci.yml")).unwrap();
    let lines: Vec<_> =
        recipe.lines().filter_map(|line| line.trim().strip_prefix("- grader ")).collect();
    let job = |line: &str, node: usize| {
        project.shell(&format!("CI_NODE_INDEX={node} CI_NODE_TOTAL=4; grader {line}"))
    };
    assert_eq!((1..=4).map(|node| job(lines[0], node).code).sum::<i32>(), 1);
    job(lines[1], 1).exits(1).says("1 passed, 1 failed");
    assert!(project.read("junit.xml").contains("<failure"));
}

#[test]
fn the_github_recipe_holds_a_pull_request_to_its_base() {
    if !has("git") || !has("bash") {
        return;
    }
    let recipe = fs::read_to_string(shipped("examples/github/grader.yml")).unwrap();
    let baseline = recipe.split_once("run: |\n").unwrap().1.split_once("      - run: ").unwrap();
    let (take_baseline, compare) = (baseline.0, baseline.1.lines().next().unwrap());
    let project = Project::new();
    project.file("../job.sh", format!("({take_baseline})\n. \"$GITHUB_ENV\"\n{compare}"));
    let commit = "git add . && git -c user.name=a -c user.email=a@example.org commit -qm change";
    let pull_request = || {
        project.shell(commit).exits(0);
        project.shell(
            "export RUNNER_TEMP=$(mktemp -d); export GITHUB_ENV=$RUNNER_TEMP/env; \
             touch $GITHUB_ENV; bash -eo pipefail ../job.sh",
        )
    };
    project.file(".gitignore", "*.html\n*.xml").shell(&format!("git init -q && {commit}")).exits(0);

    // The base of the first has no cases, and so gives no baseline.
    project.file("grader.toml", "command = 'cat'").case("1", "a", "a").case("2", "b", "c");
    pull_request().exits(1).says("1 passed, 1 failed");
    project.case("3", "d", "d");
    pull_request().exits(0).says("2 passed, 1 known failure");
    project.case("1", "a", "e");
    pull_request().exits(1).says("newly failing");
}

#[test]
fn the_gradescope_recipe_scores_a_submission() {
    let project = Project::new();
    project
        .file("source/grader.toml", "")
        .file("source/cases/1.in", "a")
        .file("source/cases/1.out", "a");
    project
        .file("source/cases/2.in", "b")
        .file("source/cases/2.out", "c")
        .file("submission/copy.sh", "cat");
    project
        .copy(shipped("examples/gradescope/run_autograder"), "run_autograder")
        .shell("./run_autograder")
        .exits(0);
    let results: serde_json::Value =
        serde_json::from_str(&project.read("results/results.json")).unwrap();
    assert_eq!(results["score"].as_f64(), Some(50.0));
}

#[test]
fn watching_reruns_on_save_with_the_last_failures_first() {
    let project = Project::new();
    project.case("1", "1", "1").case("2", "2", "two").file("../log", "");
    // It also writes into the watched folder, which must not keep the runs going for ever.
    let tool = |filter: &str| format!("#!/bin/sh\ndate +%N > litter\ntee -a ../order | {filter}");
    project.executable("tool", tool("cat"));
    let log = fs::File::create(project.path("../log")).unwrap();
    let mut command =
        project.command(&["run", "--watch", "-j1", "--json", "out.json", "--", "./tool"]);
    let mut grader =
        command.stdout(Stdio::from(log.try_clone().unwrap())).stderr(log).spawn().unwrap();
    let rests = |times| {
        eventually("it watches", || project.read("../log").matches("watching").count() == times)
    };
    rests(1);
    project.file("grader.toml", "mistake");
    rests(2);
    assert!(project.read("../log").contains("grader.toml:1"));
    project.file("../order", "").executable("../new", tool("sed s/2/two/"));
    fs::rename(project.path("../new"), project.path("tool")).unwrap();
    project.file("grader.toml", "");
    eventually("it passes", || project.read("../log").contains("2 passed"));
    assert!(project.read("../order").starts_with("21"), "{}", project.read("../order"));
    kill_process(Pid::from_child(&grader), Signal::INT).unwrap();
    assert_eq!(grader.wait().unwrap().code(), Some(130));
}

#[test]
fn fix_leaves_alone_what_an_own_command_is_fed() {
    let project = Project::new();
    project
        .file("grader.toml", "command = \"wc -c\"")
        .case("1", "abc", "3\r\n")
        .case("2", "ab\r\n", "4\n");
    project.grader(&["check", "--fix"]).exits(0);
    assert_eq!([project.read("cases/1.in"), project.read("cases/1.out")], ["abc", "3\n"]);
    project.run(&["run"]).verdicts("AC AC");
}
