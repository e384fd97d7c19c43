//! The config, the flags, and where each is looked for.

use std::sync::Arc;
use std::time::Duration;

use super::fixture::{Folder, assert_has, flags, meets, names};
use super::*;
use crate::archive::tests::zip_of;
use crate::base::units::Bytes;
use crate::compare::{Mode, Rules};

fn configured(config: &str) -> Folder {
    Folder::with(&[("grader.toml", config)]).and("cases/1.in cases/1.out cases/2.in cases/2.out")
}

const EVERY_KEY: &str = r#"
problem = "snake"
cases = "cases"
jobs = 3
command = "./tool --name 'a b'"
build = ["make", "-j2"]
reference = "model.py"
generator = "gen.py"
env = { LANG = "C" }
limits = { time = 1.5, wall = "4s", memory = "128MB", output = 8 }
compare = { mode = "tokens", ignore_case = true, tolerance = 1e-6 }
checker = { program = "check.cpp", protocol = "testlib", scale = "percent" }
interactor = { program = "talk.py", protocol = "testlib" }
validator = { program = "valid.py" }
io = { input = "input.txt" }
report = { cases = "failed", context = 5, failures = 2 }
sandbox = { read = ["lib"] }
check = { allow = ["crlf"] }
language.python.time_factor = 3

[[case]]
name = "*"
args = "--fast -n 2"

[[case]]
name = ["2"]
exit_code = 3
"#;

#[test]
fn every_key_arrives_however_the_file_was_saved() {
    let windows = format!("\u{feff}{}", EVERY_KEY.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [EVERY_KEY.as_bytes(), windows.as_bytes(), &utf16] {
        let folder = configured("");
        folder.write("grader.toml", saved);
        let Problem { limits, roles, own, cases, .. } = &folder.load();
        assert_eq!(limits.time, TimeLimit::Fixed(Duration::from_millis(1500)));
        assert_eq!(limits.wall, Some(Duration::from_secs(4)));
        assert_eq!((limits.memory, limits.output), (Bytes::mib(128), Some(Bytes::mib(8))));
        assert_eq!(own.command.as_ref().unwrap(), &["./tool", "--name", "a b"]);
        assert_eq!(own.build.as_ref().unwrap(), &["make", "-j2"]);
        assert_eq!((&own.folder, &*own.env["LANG"]), (&folder.path(""), "C"));
        assert_eq!(roles.answers.reference().unwrap().path, folder.path("model.py"));
        assert_eq!(roles.checkers[0].source.path, folder.path("check.cpp"));
        assert_eq!(roles.task.interactor().unwrap().protocol, Protocol::Testlib);
        assert_eq!(
            (roles.inputs.validators()[0].protocol, roles.scale),
            (None, scoring::Scale::Percent)
        );
        assert_eq!(cases[0].settings.compare, Rules::new(Mode::Tokens, true, Some(1e-6)));
        assert!(cases.iter().all(|case| case.settings.args == ["--fast", "-n", "2"]));
        assert_eq!([0, 1].map(|at| cases[at].settings.exit_code.to_string()), ["0", "3"]);
    }
    let folder = configured(EVERY_KEY);
    let (problem, settings) = (folder.load(), folder.settings(None));
    let (inputs, answers) = (&problem.roles.inputs, &problem.roles.answers);
    assert!(inputs.model.is_some() && answers.simulator.is_some());
    assert_eq!(settings.jobs.unwrap().get(), 3);
    assert_eq!(problem.io, Io { input: Some("input.txt".into()), output: None });
    assert_eq!((settings.report.cases, settings.report.failures), (Some(Listed::Failed), Some(2)));
    assert_eq!(settings.sandbox_read, [folder.path("lib")]);
    assert_eq!(
        (&*problem.checks.allow[0], settings.languages["python"].as_language().time_factor),
        ("crlf", Some(3.0))
    );
}

#[test]
fn flags_override_the_config() {
    let flags = flags(|keys| {
        keys.limits.time = Some(Time(Duration::from_secs(9)));
        keys.compare.mode = Some(Mode::Exact);
        keys.checker.program = Some(Sourced::flag("other.py".into()));
        keys.checker.protocol = Some(Protocol::Cms);
    });
    let Problem { limits, roles, cases, .. } = configured(EVERY_KEY).load_with(flags).unwrap();
    assert_eq!((limits.time, limits.wall), (TimeLimit::Fixed(Duration::from_secs(9)), None));
    assert_eq!(cases[0].settings.compare, Rules::new(Mode::Exact, true, Some(1e-6)));
    assert_eq!(roles.checkers[0].protocol, Protocol::Cms);
    assert_eq!(roles.task.interactor().unwrap().protocol, Protocol::Testlib);
}

#[test]
fn a_flag_also_overrides_the_keys_for_some_cases() {
    let config = "case = [{ name = '1', limits = { time = 1, wall = 2, memory = 9 }, compare.mode = 'json' }]";
    let flags = flags(|keys| {
        keys.limits.time = Some(Time(Duration::from_secs(9)));
        keys.compare.mode = Some(Mode::Tokens);
    });
    let settings = &configured(config).load_with(flags).unwrap().cases[0].settings;
    assert_eq!(
        settings.limits,
        CaseLimits { memory: Some(Bytes::mib(9)), ..CaseLimits::default() }
    );
    assert_eq!(settings.compare.mode(), Mode::Tokens);
}

#[test]
fn cases_share_their_settings() {
    let cases = configured("compare.mode = 'exact'\n[[case]]\nname = '*'\nargs = 'x'").load().cases;
    assert!(Arc::ptr_eq(&cases[0].settings, &cases[1].settings));
}

#[test]
fn a_mistake_shows_its_line_and_what_was_meant() {
    let error = configured("[limits]\r\nmemroy = 64\r\n").error();
    let expected = "grader.toml:2: unknown key `memroy`
  |
2 | memroy = 64
  | ^^^^^^
  help: did you mean `memory`? The keys here are time, wall, memory, output";
    assert_eq!(error, expected);
    for (config, parts) in [
        ("[compare]\nmode = 'token'", [":2: unknown value `token`", "mean `tokens`"]),
        ("problem = 'Snake'", [":1:", "mean `snake`"]),
        ("[limit]", [":1:", "mean `limits`"]),
        ("\ntime_limit = 2", [":2:", "`time` under [limits]"]),
        ("[limits]\ntime = 1\njobs = 2", [":3:", "top of the file"]),
        ("[limits]\ntime = 'soon'", [":2:", "not a time"]),
        ("[limits]\ntime = 1s", [":2:", "quote"]),
        ("[limits]\nmemory = 268435456", [":2:", "means MiB"]),
        ("[compare]\ntolerance = -1", [":2:", "not a tolerance"]),
        ("[language.c]\nflag = []", [":2:", "mean `flags`"]),
        ("cases = “cases”", [":1:", "straight quotes"]),
        ("jobs\u{a0}= 2", [":1:", "not a plain space"]),
        ("cases = \"data\\set\"", [":1:", "with `/`"]),
        ("[group]\nname = 'a'", [":1:", "[[group]]"]),
        ("[[group]]\nname = 'a'\ncases = '*'", [":1:", "missing key `points`"]),
        ("[[group]]\nname = 'a'\npoints = 1\ncases = '[a'", [":4:", "not a glob"]),
        ("[[case]]\nname = '2.in'", [":2: `2.in` matches no case", "nearest is `2`"]),
        ("checker = 'check.cpp'", [":1:", "[checker] table"]),
        ("[io]\ninput = '../x'", [":2:", "plain file name"]),
        ("command = ''", [":1:", "empty"]),
        ("build = 'cd x && make'", [":1:", "needs a shell"]),
        ("program = 'a.c'\ncommand = 'a'", [":2:", "both set"]),
        ("jobs = 0", [":1:", "1 or more"]),
        ("sandbox = false", [":1:", "cannot switch the sandbox off"]),
        ("no_sandbox = true", [":1:", "cannot switch the sandbox off"]),
        ("[sandbox]\nenabled = false", [":2:", "cannot switch the sandbox off"]),
        ("[sandbox]\nraed = []", [":2:", "mean `read`"]),
    ] {
        assert_has(&configured(config).error(), &parts);
    }
}

#[test]
fn a_protocol_is_never_guessed() {
    let all = ["testlib  arguments", "kattis   arguments", "cms      arguments"];
    assert_has(&configured("[checker]\nprogram = 'c.cpp'").error(), &all);
    let flags = flags(|keys| keys.interactor.program = Some(Sourced::flag("talk.py".into())));
    assert_has(&configured("").load_with(flags).unwrap_err().to_string(), &all);
}

#[test]
fn the_config_is_looked_for_in_order() {
    let folder = Folder::with(&[
        ("grader.toml", "jobs = 1"),
        ("named.toml", "jobs = 2"),
        ("p/grader.toml", "jobs = 3\ncases = 'data'"),
        ("p/own/grader.toml", "jobs = 4"),
    ])
    .and("p/data/1.in p/other/1.in");
    let jobs = |cases| folder.settings(Some(cases)).jobs.unwrap().get();
    assert_eq!(["p/own", "p/data", "p/data/", "p/other", "p"].map(jobs), [4, 3, 3, 1, 3]);
    assert_eq!(names(&folder.load_cases("p").unwrap().cases), "1");
    let (config, cases) = (Some(folder.path("named.toml")), Some(folder.path("p/own")));
    let named = folder.load_with(LoadRequest { config, cases, ..LoadRequest::default() }).unwrap();
    assert_eq!(named.config, Some(folder.path("named.toml")));
}

#[test]
fn a_submission_brings_neither_config_nor_cases() {
    let folder = Folder::with(&[("kim/grader.toml", "jobs = 2")]).and("1.in kim/2.in");
    let submissions = vec![folder.path("kim")];
    let flags = LoadRequest { submissions, ..LoadRequest::default() };
    assert_eq!(names(&folder.load_with(flags.clone()).unwrap().cases), "1");
    let inside = LoadRequest { cases: Some(folder.path("kim")), ..flags.clone() };
    let problem = folder.load_with(inside).unwrap();
    assert_eq!(problem.config, None);
    assert_has(&problem.notes[0], &["inside a submission"]);
    let named = LoadRequest { config: Some(folder.path("kim/grader.toml")), ..flags };
    assert_has(&folder.load_with(named).unwrap_err().cause, &["never read"]);
}

#[test]
fn a_config_for_other_cases_gives_only_the_settings_and_the_users_program() {
    let folder = configured(&format!("{EVERY_KEY}[[group]]\nname = 'g'\ncases = '*'\npoints = 7"));
    let problem = folder.and("x/1.in x/1.out").load_cases("x").unwrap();
    assert_eq!((problem.scheme.max(), &problem.limits), (Some(100.0), &Limits::default()));
    assert_eq!(
        (&*problem.cases[0].settings, &problem.io),
        (&CaseSettings::default(), &Io::default())
    );
    assert!(problem.is_undescribed() && problem.checks.allow.is_empty());
    assert_eq!(problem.own.command.unwrap()[0], "./tool");
    assert_has(&problem.notes[0], &["grader.toml is for other cases"]);
}

#[test]
fn a_config_that_names_no_cases_is_for_those_in_its_folder_or_else_for_any() {
    let folder = Folder::with(&[("p/grader.toml", "limits.memory = 7")]).and("x/1.in x/1.out");
    let memory = |folder: &Folder| {
        let flags = LoadRequest { cases: Some(folder.path("x")), ..LoadRequest::default() };
        load::load_in(&folder.path("p"), &flags).unwrap().one().unwrap().1.limits.memory
    };
    assert_eq!(memory(&folder), Bytes::mib(7));
    assert_eq!(memory(&folder.and("p/1.in p/1.out")), Bytes::gib(1));
}

#[test]
fn a_subfolder_of_a_configs_cases_is_judged_as_in_the_whole() {
    let config = "checker = { program = 'c.py', protocol = 'cms' }
        case = [{ name = 'sub/b', exit_code = 3 }]
        group = [{ name = 'g', cases = '*', points = 7 }]";
    let folder = configured(config).and("cases/sub/b.in cases/sub/b.out cases/lone.out");
    let problem = folder.load_cases("cases/sub").unwrap();
    assert_eq!((&*names(&problem.cases), problem.require_regular(true)), ("b", Ok(())));
    assert_eq!(
        (problem.cases[0].settings.exit_code.accepts(3), problem.roles.checkers.len()),
        (true, 1)
    );
    assert_eq!(problem.scheme.max(), Some(100.0));
    assert!(problem.secrets().contains(&folder.path("cases").canonicalize().unwrap()));
}

#[test]
fn an_empty_group_stops_any_run_that_would_have_a_score() {
    let groups = "group = [{ name = 'a', cases = '*', points = 1 },
        { name = 'b', cases = 'typo', points = 9, scoring = 'all' }]";
    let only = |pattern: &str| {
        let flags = LoadRequest { only: vec![pattern.into()], ..LoadRequest::default() };
        configured(groups).load_with(flags).unwrap().require_regular(true)
    };
    assert_has(&only("*").unwrap_err().cause, &["`b` has no case"]);
    assert_eq!(only("1"), Ok(()));
}

#[test]
fn a_zip_may_hold_its_config_and_errors_name_the_zip() {
    let folder = Folder::with(&[]);
    let files = [("hw/grader.toml", "jobs = 2"), ("hw/cases/1.in", "")];
    folder.write("hw.zip", zip_of(&files));
    let problem = folder.load_cases("hw.zip").unwrap();
    assert_eq!(names(&problem.cases), "1");
    assert_eq!(folder.settings(Some("hw.zip")).jobs.unwrap().get(), 2);
    let error = folder.plain(problem.require_regular(true).unwrap_err());
    assert_has(&error, &["hw.zip/hw/cases/1.in: this input has no answer"]);
    folder.write("bad.zip", zip_of(&[("grader.toml", "job = 2")]));
    assert_has(
        &folder.plain(folder.load_cases("bad.zip").unwrap_err()),
        &["bad.zip/grader.toml:1"],
    );
}

#[test]
fn only_selects_by_name_folder_or_glob() {
    let cases = ["a", "a/1", "a/b/2", "a1", "c[1]", "c1"].map(|it| format!("{it}.in {it}.out"));
    let folder = Folder::of(&cases.join(" ")).and("lone.out");
    let only = |patterns: &str| {
        let only = patterns.split(' ').map(String::from).collect();
        let problem = folder.load_with(LoadRequest { only, ..LoadRequest::default() })?;
        assert_eq!(problem.cases.len(), 6);
        problem.require_regular(true)?;
        crate::error::Result::<_>::Ok(names(problem.selected.iter().map(|&it| &problem.cases[it])))
    };
    for (patterns, expected) in [
        ("a", "a"),
        ("a/", "a/1 a/b/2"),
        ("a/b", "a/b/2"),
        ("c[1]", "c[1]"),
        ("c[0-9]", "c1"),
        ("*1 a1 a", "a a/1 a1 c1"),
    ] {
        assert_eq!(only(patterns).unwrap(), expected);
    }
    assert_has(&only("a a/1.in").unwrap_err().to_string(), &["matches no case", "is `a/1`"]);
    assert_has(&only("l*").unwrap_err().to_string(), &["lone.out: this answer has no input"]);
}

#[test]
fn solutions_are_held_to_their_folders_verdict() {
    let folder = configured("solutions = 's'\nreference = 's/accepted/a.c'").and(
        "s/accepted/a.c s/accepted/README.md s/wrong_answer/w.py s/TLE/t/main.py \
         s/run_time_error/r.c s/partially_accepted/p.c s/old/x.c s/loose.c",
    );
    let problem = folder.load();
    assert_eq!(problem.solutions.len(), 5);
    let left_out = [
        "the solution loose.c: it is in no verdict's folder",
        "the solution old/x.c: `old` names no verdict",
    ];
    assert_eq!(problem.checks.unchecked, left_out);
    let secrets = ["cases", "grader.toml", "s"].map(|it| folder.path(it).canonicalize().unwrap());
    assert_eq!(problem.secrets(), secrets);
    for (solution, marks, why) in [
        ("accepted/a.c", "AC x1", ""),
        ("accepted/a.c", "AC x0.5", "got PARTIAL on 2, where it should get AC"),
        ("wrong_answer/w.py", "AC WA", ""),
        ("wrong_answer/w.py", "AC -", ""),
        ("wrong_answer/w.py", "AC AC", "passed every case, where it should get WA"),
        ("wrong_answer/w.py", "WA RE", "got RE on 2, where it should get AC or WA"),
        ("TLE/t", "TLE AC", ""),
        ("run_time_error/r.c", "MLE AC", ""),
        ("partially_accepted/p.c", "WA AC", ""),
        (
            "partially_accepted/p.c",
            "AC AC",
            "got full marks, where it should get part of the points",
        ),
    ] {
        assert_eq!(meets(&problem, solution, marks).err().unwrap_or_default(), why);
    }
}

#[test]
fn a_derived_limit_is_the_next_multiple_of_the_resolution() {
    let rule = Derivation { multiplier: 2.0, resolution: Duration::from_millis(500) };
    let limit = |ms| rule.limit([1, ms].map(Duration::from_millis)).as_millis();
    assert_eq!([0, 250, 251, 750].map(limit), [500, 500, 1000, 1500]);
}

#[test]
fn the_schema_describes_keys_and_both_ways_to_write_a_time() {
    let schema = config_schema().to_value();
    assert_eq!(schema["additionalProperties"], false);
    let time = &schema["$defs"]["LimitsTable"]["properties"]["time"];
    assert_has(&time["description"].to_string(), &["CPU time"]);
    assert_has(&schema["$defs"]["Scalar"].to_string(), &["number", "string"]);
}

#[test]
fn the_shipped_problem_is_regular_and_out_of_100() {
    let here = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let (_, problem) = load::load_in(here, &LoadRequest::default()).unwrap().one().unwrap();
    assert_eq!((problem.require_regular(true), problem.scheme.max()), (Ok(()), Some(100.0)));
    assert!(problem.cases.iter().all(|case| case.visible == case.name.starts_with(b"sample/")));
}
