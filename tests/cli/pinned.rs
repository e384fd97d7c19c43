//! What each command prints and writes, whole, as snapshots.
//!
//! After an intended change, run `INSTA_UPDATE=always cargo test --test cli pinned` and read the
//! diff of `snapshots/`. Only what differs between runs or machines is masked.

use regex::Regex;

use crate::fixtures::doubling;
use crate::support::{Project, shipped};

const RIGHT: &str = "read n; echo $((n * 2))\n";
const SQUARES: &str = "read n; echo $((n * n))\n";
const CRASHES: &str = "read n; [ $n = 3 ] && { echo 'three!' >&2; exit 7; }; echo $((n * 2))\n";
const GROUPS: &str = "\
    [[group]]\nname = 'samples'\ncases = ['1']\npoints = 0\nvisible = true\n\
    [[group]]\nname = 'main'\ncases = ['[2-4]']\npoints = 50\n";

const MASKS: &[(&str, &str)] = &[
    (r"(?m)^(slowest|largest) .*$", "$1 [cases]"),
    (r#"("(slowest|largest)",\s+)".*""#, r#"$1"[cases]""#),
    (r" +[\d.]+ ms| +\d+\.\d\d s\b", " [time]"),
    (r"(\[time\]) +[\d.]+ (KiB|MiB)", "$1 [memory]"),
    (r"\S+ takes [\d.]+% of the (.*) limit on .*", "[solution] takes [share] of the $1 limit"),
    (r#"time="[\d.]+""#, r#"time="[time]""#),
    (r"namespaces|landlock", "[sandbox]"),
    (r"CPython [\d.]+", "[python]"),
    (r#"(GNU )?bash,? (version )?\d[^;"\n]*"#, "[bash]"),
    (r"\b[0-9a-f]{32,}\b", "[hash]"),
    (r#"[^ "\n]*/grader\b([ "])"#, "grader$1"),
];

/// Figures that are measured, in a results file or in the page's data.
const MEASURED: [&str; 5] = ["cpu_ms", "wall_ms", "memory_kib", "cpu_us", "wall_us"];

pub fn masked(text: &str) -> String {
    let mask = |text: String, (pattern, replacement): &(&str, &str)| {
        Regex::new(pattern).unwrap().replace_all(&text, *replacement).into_owned()
    };
    MASKS.iter().fold(text.replace("\r\n", "\n").replace('\u{feff}', ""), mask)
}

pub fn masked_json(text: &str) -> String {
    fn mask(value: &mut serde_json::Value) {
        for (key, field) in value.as_object_mut().into_iter().flatten() {
            if MEASURED.contains(&key.as_str()) {
                *field = "[measured]".into();
            } else if key != "limits" {
                mask(field);
            }
        }
        value.as_array_mut().into_iter().flatten().for_each(mask);
    }
    let mut value: serde_json::Value = serde_json::from_str(text).unwrap();
    mask(&mut value);
    masked(&format!("{value:#}"))
}

/// Each command, what it printed, and its exit code.
pub fn session(project: &Project, commands: &[&str]) -> String {
    let run = |command: &&str| {
        let run = project.shell(command);
        format!("$ {command}\n{}{}[exit {}]\n\n", run.stdout, run.stderr, run.code)
    };
    masked(&commands.iter().map(run).collect::<String>())
}

/// What the page's script reads.
pub fn page_data(page: &str) -> String {
    let (_, data) = page.split_once(r#"id="data">"#).unwrap();
    masked_json(data.split_once("</script>").unwrap().0)
}

fn problem() -> Project {
    let project = doubling(4);
    project.file("grader.toml", GROUPS).file("right.sh", RIGHT).file("squares.sh", SQUARES);
    project
}

#[test]
fn run() {
    let project = problem();
    project.file("crashes.sh", CRASHES).file("reject.sh", "echo 'not even' >&2; exit 1");
    insta::assert_snapshot!(session(
        &project,
        &[
            "grader run right.sh --json base.json",
            "grader run crashes.sh",
            "grader run squares.sh --fail-fast",
            "grader run --baseline base.json --only 3 -- sh crashes.sh",
            "grader run right.sh --only 1 --checker reject.sh --protocol testlib",
            "grader run right.sh --cases nowhere",
            "grader run --update --only 3 -- sh squares.sh",
        ]
    ));
}

#[test]
fn reports_of_a_run() {
    let project = problem();
    project.file("mixed.sh", "read n; [ $n = 3 ] && exit 7; echo $((n * n))\n");
    let flags = "--json r.json --junit r.xml --gradescope g.json --html r.html";
    project.shell(&format!("grader run mixed.sh {flags}")).exits(1);
    insta::assert_snapshot!("results", masked_json(&project.read("r.json")));
    insta::assert_snapshot!("junit", masked(&project.read("r.xml")));
    insta::assert_snapshot!("gradescope", masked_json(&project.read("g.json")));
    insta::assert_snapshot!("page", page_data(&project.read("r.html")));
    let in_github = "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md grader report r.json";
    insta::assert_snapshot!("github", session(&project, &[in_github, "cat summary.md"]));
}

#[test]
fn grade() {
    let project = problem();
    project.file("class/a.sh", RIGHT).file("class/b.sh", SQUARES).file("class/c.sh", SQUARES);
    project.file("class/d.sh", CRASHES).file("class/e.pdf", "");
    project.file("class/f.sh", format!("printf 'Number: '; {RIGHT}"));
    project.file("late.csv", "id,points,comment\na,-5,one day late\n");
    insta::assert_snapshot!(session(
        &project,
        &[
            "grader grade class --dry-run",
            "grader grade class",
            "grader grade class --adjustments late.csv | tail -n 3",
            "cat grades/gradebook.csv grades/feedback/b.txt grades/feedback/e.txt",
            "grader grade class --student d --only 3",
        ]
    ));
}

#[test]
fn check() {
    let project = problem();
    project.file("valid.sh", "read n && [ $n -lt 4 ] || { echo 'n is too large' >&2; exit 1; }");
    project.file("solutions/accepted/right.sh", RIGHT);
    project.file("solutions/accepted/crashes.sh", CRASHES);
    project.file("solutions/wrong_answer/squares.sh", SQUARES);
    insta::assert_snapshot!(session(
        &project,
        &[
            "grader check",
            "grader check --solutions solutions --validator valid.sh --reference right.sh",
            "printf '5\\r\\n' > cases/2.out; grader check --fix --reference right.sh",
        ]
    ));
}

#[test]
fn gen_and_stress() {
    let project = problem();
    project.file("gen.sh", "echo $(($1 % 5 + 2))\n").file("valid.sh", "read n && [ $n -gt 1 ]");
    let tools = "--generator gen.sh --reference right.sh --validator valid.sh -j1";
    let commands = [
        format!("grader gen --count 2 --out new {tools}"),
        format!("grader stress squares.sh {tools}"),
    ];
    insta::assert_snapshot!(session(&project, &commands.each_ref().map(String::as_str)));
}

#[test]
fn snake_and_init() {
    let project = Project::new();
    project.copy(shipped("cases/sample"), "mine/tests");
    insta::assert_snapshot!(session(
        &project,
        &[
            "grader init new",
            "cd new; grader run --only sample",
            "grader snake < new/cases/sample/1.in",
            "grader init mine; cat mine/grader.toml",
        ]
    ));
}
