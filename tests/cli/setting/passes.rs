//! Multi-pass problems, and packages with a grader of their own.

use super::{SUM, findings, scores};
use crate::support::{Host, Project, has};

/// Pass 1 is `encode N`, and pass 2 `decode` with the first 3 characters of what that printed. The
/// judge remembers N in its feedback folder.
pub const JUDGE: &str = "\
import sys
from pathlib import Path
task, feedback = open(sys.argv[1]).read(), Path(sys.argv[3])
if 'talk' in sys.argv[0]:
    print(task, end='', flush=True)
said = sys.stdin.buffer.readline().strip().decode(errors='replace')
if task.startswith('encode'):
    (feedback / 'secret').write_text(task.split()[1])
    (feedback / 'nextpass.in').write_text(f'decode {said[:3]}\\n')
    sys.exit(42)
sys.exit(42 if said == (feedback / 'secret').read_text() else 43)
";
pub const HONEST: &str = "task, text = input().split()\n\
    print(format(int(text), 'x') if task == 'encode' else int(text, 16))\n";
pub const FORGETFUL: &str = "print(input().split()[1])\n";

pub fn encoding(project: Project, role: &str) -> Project {
    let program = if role == "checker" { "judge.py" } else { "talk.py" };
    project.case("1", "encode 7\n", "").case("2", "encode 4000\n", "").file(program, JUDGE);
    project.file(
        "grader.toml",
        format!("passes = 2\n[{role}]\nprogram = '{program}'\nprotocol = 'kattis'\n"),
    );
    project.file("honest.py", HONEST).file("forgetful.py", FORGETFUL);
    project
}

#[test]
fn a_program_runs_again_on_what_the_judge_hands_on() {
    for role in ["checker", "interactor"].into_iter().filter(|_| has("python3")) {
        let project = encoding(Project::new(), role);
        project.run(&["run", "honest.py"]).verdicts("AC AC").says("up to 2 passes");
        let run = project.run(&["run", "forgetful.py"]);
        run.verdicts("AC WA").says("This was pass 2").says("decode 400");
        project.file("late.py", "assert input().startswith('encode')\nprint(1)\n");
        project.run(&["run", "late.py"]).verdicts("RE RE");
    }
}

#[test]
fn nothing_else_lasts_from_one_pass_to_the_next() {
    if !has("python3") {
        return;
    }
    let smuggler = "\
import os, sys
task, text = input().split()
for path in ['note', '../note', '/tmp/note', '/dev/shm/note', os.environ.get('KEPT', 'note')]:
    try:
        if task == 'encode':
            open(path, 'w').write(text)
        else:
            text = open(path).read()
    except OSError:
        pass
print(text)
";
    for &host in Host::all() {
        let project = encoding(Project::on(host), "checker");
        project.file("smuggler.py", smuggler).run(&["run", "-j1", "smuggler.py"]).verdicts("AC WA");
    }
    // The control: where a file does last, the trick works.
    let project = encoding(Project::new(), "checker");
    project.file("smuggler.py", smuggler.replace(", '../note', '/tmp/note', '/dev/shm/note'", ""));
    project.run(&["run", "-j1", "--", "python3", "smuggler.py"]).verdicts("AC AC");
}

#[test]
fn a_judge_that_breaks_the_protocol_gives_no_verdict() {
    if !has("python3") {
        return;
    }
    let project = encoding(Project::new(), "checker");
    for (code, complaint) in
        [(42, "more than 2 passes"), (43, "it rejected, yet wrote nextpass.in")]
    {
        let judge = format!(
            "import sys\nopen(sys.argv[3] + 'nextpass.in', 'w').write('encode 1')\nsys.exit({code})\n"
        );
        project
            .file("judge.py", judge)
            .run(&["run", "honest.py"])
            .verdicts("JE JE")
            .exits(2)
            .says(complaint);
    }
    project.file("grader.toml", project.read("grader.toml").replace("kattis", "testlib"));
    project
        .run(&["run", "honest.py"])
        .exits(2)
        .says("grader.toml:1")
        .says("in the kattis protocol");
}

#[test]
fn a_multi_pass_package_is_checked_like_any_other() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.file(
        "problem.yaml",
        "problem_format_version: 2025-09\ntype: multi-pass\nlimits: {time_limit: 5}\n",
    );
    project.file("data/secret/1.in", "encode 4000\n").file("data/secret/1.ans", "");
    project.file("output_validator/judge.py", JUDGE).file("submissions/accepted/honest.py", HONEST);
    project.file("submissions/wrong_answer/forgetful.py", FORGETFUL);
    assert_eq!(
        scores(project.run(&["check", "--strict", "."]).exits(0)),
        ["forgetful.py 0", "honest.py 100"]
    );
}

#[test]
fn with_a_custom_grader_all_is_checked_but_the_score() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.file("problem.yaml", "type: scoring\n").file("data/testdata.yaml", "grading: custom\n");
    project
        .file("data/secret/1.in", "1 2\n")
        .file("data/secret/1.ans", "3\n")
        .file(".timelimit", "5\n");
    project
        .file("submissions/accepted/sum.py", SUM)
        .file("submissions/partially_accepted/all.py", SUM);
    let run = project.run(&["check", "."]);
    assert_eq!(
        scores(run.exits(0).says("unchecked").says("the scores:")),
        ["all.py -", "sum.py -"]
    );
    project.grader(&["report", "../results.json", "--json", "again.json"]);
    assert!(!project.read("again.json").replace(' ', "").contains("\"score\":1"));

    let run = project.file("submissions/accepted/zero.py", "print(0)\n").run(&["check", "."]);
    assert_eq!(findings(run.exits(1)), ["unexpected-verdict ./submissions/accepted/zero.py"]);
    let sum = ["run", "--cases", ".", "submissions/accepted/sum.py"];
    project.run(&sum).exits(2).says("custom graders are not run");
    project.file("grader.toml", "[[group]]\nname = 'all'\ncases = '*'\npoints = 7\n");
    project.run(&sum).exits(0).says("7 / 7");
}
