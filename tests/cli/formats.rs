//! JUnit, GitHub Actions and Gradescope, as their readers would parse them.

use std::collections::HashSet;

use casegrader::report::{github, gradescope, junit};
use casegrader::results::{Change, ProblemResults, Results, Submission, Workflow};
use roxmltree::Document;
use serde_json::Value;

use crate::support::{Project, Run};

pub const HOSTILE: &[u8] = b"</script><img src=x>]]></pre>\xff\0\x1b[2J\xef\xbf\xbf\n\
    ::error::planted\r::error::planted\n%0A::error::planted ##[error]planted\n\n# planted <!--\n";
pub const HOSTILE_NAME: &str = "<img src=x> \"과제\" &amp; 100%,a::b";

pub fn results(run: &Run) -> ProblemResults {
    let mut results: Results = serde_json::from_str(&run.json().to_string()).unwrap();
    results.problems.remove(0)
}

fn written(write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// `class name outcome` of each test. The names must be unique and the suites' counts right.
fn junit_tests(xml: &str) -> Vec<String> {
    let document = Document::parse(xml).unwrap();
    let mut seen = HashSet::new();
    for suite in document.descendants().filter(|it| it.has_tag_name("testsuite")) {
        let tags = [
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ];
        for (attribute, tag) in tags {
            let number = suite.descendants().filter(|it| it.has_tag_name(tag)).count();
            assert_eq!(suite.attribute(attribute), Some(&number.to_string()[..]));
        }
    }
    let tests = document.descendants().filter(|it| it.has_tag_name("testcase")).map(|test| {
        let [class, name] = ["classname", "name"].map(|it| test.attribute(it).unwrap());
        assert!(seen.insert((class, name)), "{class} {name} is there twice");
        let child = test.first_element_child().map(|it| it.tag_name().name());
        format!("{class} {name} {}", child.filter(|&tag| tag != "system-out").unwrap_or("passed"))
    });
    tests.collect()
}

fn in_actions(project: &Project, args: &[&str]) -> Run {
    let mut command = project.command(args);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", project.path("summary.md"));
    command.env_remove("GITHUB_WORKSPACE").output().unwrap().into()
}

/// The lines that a runner would act on.
fn commands(log: &str) -> Vec<&str> {
    let acts = |line: &&str| line.trim_start().starts_with("::") || line.contains("##[");
    log.split(['\n', '\r']).filter(acts).collect()
}

/// The results of `cat` on a case that passes and one that fails.
fn pass_and_failure() -> ProblemResults {
    results(
        &Project::new().case("1", "a\n", "a\n").case("2", "b\n", "c\n").run(&["run", "--", "cat"]),
    )
}

#[test]
fn junit_tells_the_program_s_faults_from_ours() {
    let project = Project::new();
    project.case("1", "a\n", "a\n").case("2", "b\n", "c\n").file("cases/3.in", "d\n");
    project.executable("my.tool", "#!/bin/sh\ncat\n");
    let run = project.grader(&["run", "my.tool", "--junit", "-"]);
    let tests = ["my_tool 1 passed", "my_tool 2 failure", "my_tool 3 error"];
    assert_eq!(junit_tests(&run.stdout), tests);
    assert!(run.stdout.contains("grader run --only 2 my.tool"), "{run}");

    let run = project.file("bad.c", "int main( {").grader(&["run", "bad.c", "--junit", "-"]);
    assert_eq!(junit_tests(&run.stdout), ["bad_c program failure"]);
    assert!(run.stdout.contains("bad.c:1"), "{run}");
}

#[test]
fn check_fails_on_its_findings_and_not_on_solutions_meant_to_be_wrong() {
    let project = Project::new();
    let run = project.case("1", "a\n", "a\n").grader(&["check", "--junit", "-"]);
    assert_eq!(junit_tests(&run.stdout), ["cases no findings passed"]);

    project.executable("all/accepted/good", "#!/bin/sh\ncat\n");
    project.executable("all/wrong_answer/bad", "#!/bin/sh\necho b\n");
    project.executable("all/wrong_answer/lucky", "#!/bin/sh\necho a\n");
    let run = in_actions(&project, &["check", "--solutions", "all", "--junit", "-"]);
    let tests = [
        "cases all/wrong_answer/lucky (unexpected-verdict) failure",
        "cases accepted/good passed",
        "cases wrong_answer/bad passed",
        "cases wrong_answer/lucky skipped",
    ];
    assert_eq!(junit_tests(&run.stdout), tests);
    let [annotation] = commands(&run.stderr)[..] else { panic!("{run}") };
    assert!(annotation.contains(",file=all/wrong_answer/lucky::"), "{annotation}");
}

#[test]
fn under_a_baseline_only_regressions_fail() {
    let mut results = pass_and_failure();
    let cases = &mut results.submissions[0].cases;
    (cases[0].change, cases[1].change) = (Some(Change::Slower), Some(Change::StillFailing));
    let xml = written(|out| junit::write(&results.clone().into(), out));
    assert_eq!(junit_tests(&xml), ["cases 1 failure", "cases 2 skipped"]);
    let log = written(|out| github::annotate(&results.clone().into(), "/".as_ref(), out));
    let [slower] = commands(&log)[..] else { panic!("{log}") };
    assert!(slower.starts_with("::error title=1::slower"), "{log}");
}

#[test]
fn a_stopped_command_never_looks_green() {
    let mut results =
        ProblemResults { complete: false, submissions: Vec::new(), ..pass_and_failure() };
    assert_eq!(
        junit_tests(&written(|out| junit::write(&results.clone().into(), out))),
        ["cases completed error"]
    );
    results.command = Workflow::Grade;
    assert!(!written(|out| gradescope::write(&results.clone().into(), out)).contains("\"score\""));
}

#[test]
fn junit_of_a_class_has_unique_names_and_fits_gitlab() {
    let mut results = pass_and_failure();
    let model = Submission { under_test: false, ..results.submissions.remove(0) };
    let mut cases = vec![model.cases[0].clone(); 4000];
    cases.push(model.cases[1].clone());
    // Each test repeats the long id, so that all of them would take 32 MB.
    for id in ["a.b", "a_b"].map(|start| start.to_owned() + &"x".repeat(4000)) {
        results.submissions.push(Submission { id, cases: cases.clone(), ..model.clone() });
    }
    let xml = written(|out| junit::write(&results.clone().into(), out));
    assert!(xml.len() < 30_000_000);
    let tests = junit_tests(&xml);
    let ending = |end| tests.iter().filter(|test| test.ends_with(end)).count();
    assert_eq!((ending("failure"), ending("more tests passed")), (2, 2));

    results.command = Workflow::Grade;
    assert_eq!(written(|out| github::annotate(&results.clone().into(), "/".as_ref(), out)), "");
    let refusal = gradescope::write(&results.clone().into(), &mut Vec::new()).unwrap_err();
    assert!(refusal.to_string().contains("for one submission"));
}

#[test]
fn hostile_output_stays_text_in_every_format() {
    let project = Project::new();
    project.case(&format!("sample/{HOSTILE_NAME}"), HOSTILE, "ok\n");
    let args = ["run", "--junit", "-", "--gradescope", "g.json", "--", "tee", "/dev/stderr"];
    let run = in_actions(&project, &args);
    let test = format!("cases/sample sample/{HOSTILE_NAME} failure");
    assert_eq!(junit_tests(&run.stdout), [test]);
    assert_eq!(commands(&run.stdout), [""; 0]);

    let [annotation] = commands(&run.stderr)[..] else { panic!("{run}") };
    let name = "sample/<img src=x> \"과제\" &amp; 100%25%2Ca%3A%3Ab";
    assert!(annotation.starts_with(&format!("::error title={name},file=cases/{name}.in::")));
    assert!(annotation.contains("%250A::error::planted ##\\x5Berror]"), "{annotation}");

    let summary = format!("<summary>{}</summary>", project.read("summary.md"));
    let summary = Document::parse(&summary).unwrap();
    let gradescope: Value = serde_json::from_str(&project.read("g.json")).unwrap();
    let xml = Document::parse(&run.stdout).unwrap();
    let text = |document: &Document, tag| {
        document.descendants().find(|it| it.has_tag_name(tag)).unwrap().text().unwrap().to_owned()
    };
    let output = gradescope["tests"][0]["output"].as_str().unwrap().to_owned();
    for shown in [text(&summary, "pre"), text(&xml, "failure"), output] {
        assert!(shown.contains(r"</script><img src=x>]]></pre>\xFF\x00\x1B[2J\u{ffff}"), "{shown}");
    }
    for format in ["output_format", "test_output_format", "test_name_format"] {
        assert_eq!(gradescope[format], "text");
    }
}

#[test]
fn github_gets_no_more_than_it_takes() {
    let project = Project::new();
    for number in 0..60 {
        project.case(&number.to_string(), format!("{}\n", "<".repeat(300)).repeat(20), "ok\n");
    }
    let args = ["run", "--", "tee", "/dev/stderr"];
    let run = in_actions(&project, &args);
    let annotations = commands(&run.exits(1).stdout);
    assert_eq!((annotations.len(), annotations[9]), (10, "::error title=grader::and 51 more"));
    let message = annotations[0].splitn(3, "::").last().unwrap().replace("%0A", "\n");
    assert!(message.chars().count() <= 4096);
    assert!(project.read("summary.md").contains("60 failed"));

    project.file("summary.md", "x".repeat(1_030_000));
    in_actions(&project, &args).exits(1);
    let summary = project.read("summary.md");
    assert!(summary.len() <= 1 << 20 && summary.starts_with('x'));
    assert!(summary.ends_with("The rest is left out.</p>\n"));
    assert_eq!(commands(&project.grader(&args).stdout), [""; 0]);
}

#[test]
fn gradescope_gives_our_total_and_nothing_of_hidden_cases() {
    let project = Project::new();
    project.case("sample/1", "shown\n", "expected\n").case(
        "secret-name",
        "secret 77\n",
        "secret\n",
    );
    project.case("secret-pass", "a\n", "a\n").file("grader.toml", "[[group]]\nname = 'open'\ncases = ['sample/*']\npoints = 0\nvisible = true\n[[group]]\nname = 'rest'\ncases = ['s*-*']\npoints = 10\n");
    project.case("secret-more", "b\n", "b\n");
    let program = "read word code; echo $word; echo $word >&2; exit ${code:-0}";
    let run = project.run(&["run", "--gradescope", "-", "--", "sh", "-c", program]);
    let file: Value = serde_json::from_str(&run.verdicts("WA AC RE AC").stdout).unwrap();
    assert_eq!((&file["score"], &run.submission()["score"]), (&6.67.into(), &6.67.into()));
    assert_eq!(file["tests"][1]["score"], 6.67);
    assert!(file["tests"][2]["output"].as_str().unwrap().contains("- expected"));
    let (name, output) =
        ("hidden cases in group rest", "2 of 3 passed (1 crashed, or ended with an error)");
    assert_eq!(
        file["tests"][3],
        serde_json::json!({"name": name, "status": "failed", "output": output})
    );
    assert!(!run.stdout.contains("secret") && !run.stdout.contains("77"), "{}", run.stdout);
    assert!(!run.stdout.contains("cases/"), "{}", run.stdout);
    assert_eq!(file["stdout_visibility"], "hidden");
}

#[test]
fn gradescope_gives_a_zero_only_for_the_student_s_fault() {
    let project = Project::new();
    project.case("sample/1", "a\n", "a\n").file("bad.c", "int main( {");
    let run = project.grader(&["run", "bad.c", "--gradescope", "-"]);
    let file: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(file["score"], 0.0);
    assert!(file["output"].as_str().unwrap().contains("bad.c:1"));

    project.executable("checker", "#!/bin/sh\necho secret >&2; exit 99\n");
    let checker = ["--checker", "checker", "--protocol", "testlib"];
    let run = project.run(&[&["run", "--gradescope", "-"], &checker[..], &["--", "cat"]].concat());
    let file = &run.verdicts("JE").exits(2).stdout;
    assert!(file.contains("not a zero") && !file.contains("score\"") && !file.contains("secret"));
}

#[test]
fn two_reports_cannot_share_a_file() {
    let project = Project::new();
    let args = ["run", "--json", "results.json", "--gradescope", "./results.json", "--", "cat"];
    project
        .case("1", "a\n", "a\n")
        .grader(&args)
        .exits(2)
        .says("two reports would go to this file");
}
