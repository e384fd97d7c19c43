use std::time::Duration;

use crate::archive::tests::zip_of;
use crate::base::units::Bytes;
use crate::problem::fixture::{Folder, assert_has, flags, names};
use crate::problem::{LoadRequest, Loaded, Problem, Sourced, TimeLimit};

const HOMEWORK: &str = "
limits = { time = 2, memory = 64 }
checker.protocol = 'testlib'
language.python.time_factor = 3
case = [{ name = 'bad', exit_code = 1 }]

[problems.zeta]
cases = 'z/cases'
points = 30
submission.files = ['Z*.py']
checker.program = 'check.py'
language.python.memory_factor = 2

[problems.own]
limits.memory = 32

[problems.alpha]
cases = 'package'
";

fn homework() -> Folder {
    Folder::with(&[
        ("grader.toml", HOMEWORK),
        ("own/grader.toml", "limits = { time = 1, memory = 16 }\nreference = '../model.py'"),
        ("package/problem.yaml", "limits: {time_limit: 9}"),
    ])
    .and("z/cases/bad.in z/cases/bad.out own/cases/1.in own/cases/1.out model.py")
    .and("package/data/secret/1.in package/data/secret/1.ans")
}

fn set_with(folder: &Folder, flags: LoadRequest) -> Loaded {
    let loaded = folder.load_all(flags).unwrap();
    assert!(loaded.set.is_some(), "one problem");
    loaded
}

fn set(folder: &Folder) -> Loaded {
    set_with(folder, LoadRequest::default())
}

fn problem(set: &Loaded, index: usize) -> &Problem {
    set.problems[index].problem.as_ref().unwrap()
}

fn choosing(names: &[&str]) -> LoadRequest {
    LoadRequest {
        problem: names.iter().map(|&name| name.into()).collect(),
        ..LoadRequest::default()
    }
}

#[test]
fn the_nearest_word_on_each_key_decides_and_a_package_is_nearer_than_a_default() {
    let set = set(&homework());
    assert_eq!(set.names(), ["zeta", "own", "alpha"]);
    for (index, seconds, mebibytes) in [(0, 2, 64), (1, 1, 32), (2, 9, 64)] {
        let limits = &problem(&set, index).limits;
        assert_eq!(limits.time, TimeLimit::Fixed(Duration::from_secs(seconds)));
        assert_eq!(limits.memory, Bytes::mib(mebibytes));
    }
    let [zeta, own, _] = &set.problems[..] else { panic!() };
    assert_eq!((&zeta.label.points, &own.label.points), (&Some("30".parse().unwrap()), &None));
    assert_eq!(problem(&set, 0).submission.files, ["Z*.py"]);
    assert_eq!(problem(&set, 0).roles.checkers.len(), 1);
    assert_eq!(problem(&set, 0).cases[0].settings.exit_code.to_string(), "1");
    assert_eq!(names(&problem(&set, 1).cases), "1");
    let factors = |index: usize| {
        let python = set.problems[index].settings.languages["python"].as_language();
        (python.time_factor, python.memory_factor)
    };
    assert_eq!([0, 1].map(factors), [(Some(3.0), Some(2.0)), (Some(3.0), None)]);
}

#[test]
fn a_default_wall_limit_never_undercuts_a_problems_own_time_limit() {
    let config = "limits.wall = 3\nproblems = { a = {}, b.limits.time = 1, c.limits.time = 4 }";
    let set = set(&Folder::with(&[("grader.toml", config)]).and("a/1.in b/1.in c/1.in"));
    let wall = |index| problem(&set, index).limits.wall.map(|wall| wall.as_secs());
    assert_eq!([0, 1, 2].map(wall), [Some(3), Some(3), None]);
}

#[test]
fn a_build_comes_from_the_file_that_has_the_command() {
    let outer = "command = 'outer'\nbuild = 'make'\nproblems = { a.command = 'a', b = {}, c = {} }";
    let files = [
        ("grader.toml", outer),
        ("b/grader.toml", "command = 'b'"),
        ("c/grader.toml", "build = 'own'"),
    ];
    let folder = Folder::with(&files).and("a/1.in b/1.in c/1.in");
    let set = set(&folder);
    for (index, command, build, place) in
        [(0, "a", Some("make"), ""), (1, "b", None, "b"), (2, "outer", Some("make"), "")]
    {
        let own = &problem(&set, index).own;
        assert_eq!(own.command.as_ref().unwrap(), &[command]);
        assert_eq!(own.build.as_ref().map(|words| &*words[0]), build);
        assert_eq!(own.folder, folder.path(place));
    }
}

#[test]
fn a_problem_keeps_the_config_beside_its_cases() {
    let folder = homework();
    folder.write("z/grader.toml", "limits.memory = 7");
    assert_eq!(problem(&set(&folder), 0).limits.memory, Bytes::mib(7));
}

#[test]
fn what_is_not_selected_is_still_secret() {
    let folder = homework();
    let set = set_with(&folder, choosing(&["ALPHA", "zeta"]));
    assert_eq!((set.names(), &*set.others[0].0), (vec!["zeta", "alpha"], "own"));
    let secrets = ["grader.toml", "model.py", "own", "package", "z/cases"];
    let secrets = secrets.map(|path| folder.path(path).canonicalize().unwrap());
    assert_eq!(set.secrets, secrets);
    assert_eq!(folder.load_with(choosing(&["zeta"])).unwrap().secrets(), secrets);
    assert_eq!(folder.load_cases("z/cases").unwrap().secrets(), secrets);
}

#[test]
fn a_command_or_a_flag_for_one_problem_asks_which() {
    let folder = homework();
    let error = |flags| folder.load_all(flags).unwrap_err().to_string();
    assert_has(&folder.error(), &["3 problems", "--problem: zeta, own, alpha"]);
    assert_has(&error(choosing(&["zetta"])), &["did you mean `zeta`"]);
    let reference = flags(|keys| keys.reference = Some(Sourced::flag("a.py".into())));
    assert_has(&error(reference), &["--reference is for one problem"]);
    let single = LoadRequest { cases: Some(folder.path("own")), ..choosing(&["own"]) };
    assert_has(&error(single), &["a single problem"]);
}

#[test]
fn only_leaves_out_the_problems_in_which_it_selects_nothing() {
    let only = |pattern: &str| LoadRequest { only: vec![pattern.into()], ..LoadRequest::default() };
    assert_eq!(set_with(&homework(), only("*1")).names(), ["own", "alpha"]);
    assert_has(&homework().load_all(only("x")).unwrap_err().cause, &["matches no case"]);
}

#[test]
fn a_broken_problem_keeps_its_place_and_names_its_line() {
    let folder = homework();
    let more = "[problems.gone]\npoints = 5\n[problems.z]\ncases = 'z'\ninteractor.program = 'i'";
    folder.write("grader.toml", format!("{HOMEWORK}{more}"));
    folder.write("package/problem.yaml", "type: submit-answer");
    folder.write("own/grader.toml", "\npoints = 3");
    let set = set(&folder);
    let error = |index: usize| folder.plain(set.problems[index].problem.as_ref().unwrap_err());
    assert_eq!(names(&problem(&set, 0).cases), "bad");
    assert_has(&error(1), &["own/grader.toml:2: `points` weighs"]);
    assert_has(&error(2), &["package/problem.yaml: submit-answer"]);
    assert_has(&error(3), &["grader.toml:19: no such folder or zip: gone"]);
    assert_has(&error(4), &["grader.toml:23: the interactor has no protocol"]);
    assert!(set.secrets.contains(&folder.path("package").canonicalize().unwrap()));
}

#[test]
fn a_mistake_in_a_table_shows_its_line() {
    for (config, why) in [
        ("[problems.a]\npoint = 3", ":2: unknown key `point`"),
        ("[problems.a]\npoints = -1", ":2: points cannot be negative"),
        ("[problems.a]\nsubmission.files = ['[x']", ":2: `[x` is not a glob"),
        ("[problems.a]\n[problems.A]", ":2: this name differs"),
        ("\n[problems.'../a']", ":2: a problem's name must"),
        ("[problems.a]\n[problems.a.problems.b]", ":2: a problem of a set cannot"),
        ("[problems.a]\nprogram = 'a'\ncommand = 'b'", ":3: `program` and `command`"),
        ("\n[[problems]]", "write [problems.NAME]"),
        ("\npoints = 3", ":2: `points` weighs"),
    ] {
        assert_has(&Folder::with(&[("grader.toml", config)]).error(), &[why]);
    }
}

#[test]
fn packages_in_a_folder_or_a_zip_are_never_merged() {
    let files = [
        ("contest/p10/problem.yaml", ""),
        ("contest/p10/data/secret/1.in", ""),
        ("contest/p2/grader.toml", "submission.files = 'x.c'"),
        ("contest/p2/cases/2.in", ""),
        ("contest/day2/p3/problem.xml", "<problem"),
        ("contest/tools/1.in", ""),
        ("contest/tools/1.out", ""),
    ];
    let folder = Folder::with(&files);
    folder.write("c.zip", zip_of(&files));
    for (given, shown) in [("contest", "contest/p2/cases"), ("c.zip", "c.zip/contest/p2/cases")] {
        let set =
            set_with(&folder, LoadRequest { cases: Some(folder.path(given)), ..choosing(&[]) });
        assert_eq!(set.names(), ["p3", "p2", "p10", "tools"]);
        assert_eq!(
            (names(&problem(&set, 1).cases), &problem(&set, 1).origin.given),
            ("2".into(), &folder.path(shown))
        );
        assert_eq!(names(&problem(&set, 2).cases), "secret/1");
        assert_eq!(problem(&set, 1).submission.files, ["x.c"]);
        let error = |index: usize| folder.plain(set.problems[index].problem.as_ref().unwrap_err());
        assert!(error(0).starts_with(given), "{}", error(0));
        assert_has(&error(3), &["tools: these cases lie beside other problems"]);
    }
    let loose = folder.and("contest/9.in contest/9.out").load_cases("contest").unwrap_err();
    assert_has(&loose.to_string(), &["9.in: these cases lie beside", "[problems.NAME]"]);
}

#[test]
fn a_config_with_no_cases_or_in_a_submission_makes_no_set() {
    let folder = Folder::with(&[("kim/grader.toml", ""), ("lee/grader.toml", "")]);
    let folder = folder.and("1.in 1.out kim/2.in kim/2.out");
    let flags = LoadRequest { submissions: vec![folder.path("kim")], ..LoadRequest::default() };
    assert_eq!(names(&folder.load_with(flags).unwrap().cases), "1");
}
