use super::*;

const POLYGON: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="x">
  <judging input-file="x.in" output-file="" treat-points-from-checker-as-percent="true">
    <testset name="pretests"/>
    <testset name="tests">
      <time-limit>1500</time-limit>
      <memory-limit>268435456</memory-limit>
      <test-count>5</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test sample="true" group="0" points="0.0"/>
        <test group="1" points="0.0"/>
        <test group="1" points="40.0"/>
        <test group="2" points="10.0"/>
        <test group="2" points="50.0"/>
      </tests>
      <groups>
        <group name="0" points-policy="each-test"/>
        <group name="1" points-policy="complete-group"/>
        <group name="2" points-policy="each-test">
          <dependencies><dependency group="1"/></dependencies>
        </group>
      </groups>
    </testset>
  </judging>
  <files><resources><file path="files/testlib.h"/><file path="files/olymp.sty"/></resources></files>
  <assets>
    <checker name="std::wcmp.cpp"><source path="files/check.cpp"/><testset/></checker>
    <validators><validator><source path="files/v.cpp"/></validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/m.py" type="python.pypy3"/></solution>
      <solution tag="time-limit-exceeded-or-accepted"><source path="solutions/t.cpp"/></solution>
      <solution tag="do-not-run"><source path="solutions/d.cpp"/></solution>
    </solutions>
  </assets>
</problem>"#;

fn polygon(xml: &str) -> Folder {
    let folder = Folder::with(&[("problem.xml", xml)]);
    (1..=5).fold(folder, |folder, test| folder.and(&format!("tests/0{test} tests/0{test}.a")))
}

#[test]
fn a_polygon_package_needs_no_config() {
    let folder = polygon(POLYGON);
    let problem = folder.load();
    assert_eq!(names(problem.cases.iter().filter(|case| case.visible)), "tests/01");
    assert_eq!(problem.limits.time, TimeLimit::Fixed(Duration::from_millis(1500)));
    assert_eq!((problem.limits.memory, problem.roles.scale), (Bytes::mib(256), Scale::Percent));
    assert_eq!((problem.io.input.as_deref(), problem.io.output.as_deref()), (Some("x.in"), None));
    assert_eq!(
        problem.roles.checkers[0].source.provided[0].path(),
        &folder.path("files/testlib.h")
    );
    assert_eq!(problem.roles.answers.reference().unwrap().language.as_deref(), Some("pypy"));
    let arguments = &problem.cases[4].settings.validator_args["v.cpp"];
    assert_eq!(arguments, &["--testset", "tests", "--group", "2"]);
    for (words, total) in
        [("AC AC AC AC AC", "100/100"), ("WA AC AC WA x0.5", "65/100"), ("AC WA AC AC AC", "0/100")]
    {
        assert_eq!(score(&problem, words), total);
    }
    assert_eq!(problem.solutions.len(), 2);
    assert_eq!(meets(&problem, "t.cpp", "AC AC TLE AC AC"), Ok(()));
    assert!(meets(&problem, "m.py", "AC AC TLE AC AC").is_err());

    let unscored = polygon(&POLYGON.replace("points=", "unused=")).load();
    assert_eq!(
        [score(&unscored, "AC AC AC AC AC"), score(&unscored, "WA AC AC AC AC")],
        ["100/100", "0/100"]
    );
}

#[test]
fn a_linked_grader_is_provided_to_every_solution() {
    let linked = r#"<file path="g.cpp"><assets><asset name="solution"/></assets></file>"#;
    let folder = polygon(&POLYGON.replace("<file path=\"files/olymp.sty\"/>", linked));
    let problem = folder.load();
    for source in [&problem.submission.source, &problem.solutions[1].source] {
        let provided = Vec::from_iter(source.provided.iter().map(|file| file.path().clone()));
        assert_eq!(provided, [folder.path("g.cpp")]);
    }
}

#[test]
fn a_polygon_package_that_cannot_be_judged_says_why() {
    for (old, new, why) in [
        ("tests/%02d<", "made/%d<", "problem.xml:12: this test is missing"),
        ("<judging ", "<judging run-count=\"2\" ", "multi-pass problems are not supported"),
        ("files/check.cpp", "../check.cpp", "problem.xml:29: `../check.cpp` is not a path inside"),
        ("dependency group=\"1\"", "dependency group=\"2\"", "problem.xml:21: groups depend on"),
        ("<test-count>5", "<test-count>6", "5 of 6 tests"),
        ("</groups>", "", "problem.xml:25: "),
    ] {
        assert_has(&polygon(&POLYGON.replace(old, new)).error(), &[why]);
    }
}
