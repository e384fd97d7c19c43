//! Whatever students' tools make, under whatever names an LMS gives it.

use super::*;

#[test]
fn archives_notebooks_and_sources_saved_as_text_are_read() {
    if !has("python3") {
        return;
    }
    let project = doubling(3);
    let cell =
        |kind: &str, source: &str| serde_json::json!({"cell_type": kind, "source": [source]});
    let cells = [
        cell("markdown", "print('prose')"),
        cell("code", "%matplotlib inline\nn = int(input())"),
        cell("code", "print(2 * n)"),
    ];
    project
        .file("class/notebook.ipynb", serde_json::json!({ "cells": cells }).to_string())
        .file("class/text.sh.txt", RIGHT)
        .copy(shipped("tests/fixtures/uploads/right.7z"), "class/seven.7z")
        .file("hw/main.sh", RIGHT)
        .shell("tar cf class/tar.tar hw; tar czf class/tgz.tar.gz hw; gzip < hw/main.sh > class/gz.sh.gz")
        .exits(0);
    let all = "gz=100 notebook=100 seven=100 tar=100 text=100 tgz=100";
    scores(grade(&project, &[]).exits(0), all);
    holds(&feedback(&project, "text"), &["text.sh.txt was read as text.sh"]);
    project.run(&["run", "class/notebook.ipynb"]).verdicts("AC AC AC");

    project.shell("tar czf class.tgz class").exits(0);
    scores(project.run(&["grade", "class.tgz", "--out", "again"]).exits(0), all);
}

#[test]
fn a_notebook_that_may_need_ipython_is_no_zero_and_a_plain_mistake_is() {
    if !has("python3") {
        return;
    }
    let project = doubling(1);
    let notebooks: [(_, &[&str]); _] = [
        ("assigns", &["files = !ls", "print(2)"]),
        ("crashes", &["print(1 / 0)"]),
        ("displays", &["display(2)"]),
        ("hides", &["%%capture\nprint(1)", "print(2)"]),
        ("indented", &["def f():\n  pass", "  print(2)"]),
        ("plots", &["%matplotlib inline", "print(3)"]),
        ("runs", &["%run other.py"]),
        ("timed", &["%%time\nprint(2)"]),
    ];
    for (id, cells) in notebooks {
        let cell = |source| serde_json::json!({"cell_type": "code", "source": source});
        let notebook = serde_json::json!({ "cells": Vec::from_iter(cells.iter().map(cell)) });
        project.file(format!("class/{id}.ipynb"), notebook.to_string());
    }
    scores(
        grade(&project, &[]).says("not plain Python").says("`%run`").says("`%%capture`"),
        "assigns=- crashes=0 displays=- hides=- indented=- plots=0 runs=- timed=100",
    );
    project.grader(&["run", "class/assigns.ipynb"]).exits(2).says("not plain Python");
    project.grader(&["run", "class/crashes.ipynb"]).exits(1);
}

#[test]
fn an_archive_that_is_refused_is_no_zero() {
    let project = doubling(1);
    let script = "ln -s ../../outside link.sh; tar cf class/link.tar link.sh; \
        truncate -s 257M zeros; tar cSf class/large.tar zeros main.sh; \
        tar cz main.sh | head -c 60 > class/short.tgz";
    project.file("main.sh", RIGHT).file("class/garbled.ipynb", "{");
    project
        .copy(shipped("tests/fixtures/uploads/link.7z"), "class/seven.7z")
        .shell(script)
        .exits(0);
    let run = grade(&project, &[]);
    scores(run.exits(2).says("the limit of 256 MiB"), "garbled=- large=- link=- seven=- short=-");
}

#[test]
fn a_pattern_reads_any_download() {
    for (pattern, names, expected) in [
        (
            r"^(?<id>[^@]+)@[^_]+_(?<version>\d+)_(?<file>.+)$",
            ["a@example.org_9_hw.sh", "a@example.org_10_hw.sh", "b@example.org_1_hw.sh"],
            "a=100 b=100",
        ),
        (
            r"^(?<id>\d+)-\d+ - (?<name>.+?) - (?<version>.+)$",
            [
                "41-8 - A - Mar 1, 2026 1159 AM/hw.sh",
                "41-8 - A - Mar 1, 2026 100 PM/hw.sh",
                "42-8 - B - Feb 9, 2026 900 AM/hw.sh",
            ],
            "41=100 42=100",
        ),
        (
            r"^hw1-(?<id>.+)$",
            ["stray/hw.sh", "hw1-a-b/hw.sh", "hw1-c/hw.sh"],
            "a-b=100 c=100 stray=-",
        ),
    ] {
        let project = doubling(3);
        for (name, source) in names.into_iter().zip([SQUARES, RIGHT, RIGHT]) {
            project.file(format!("class/{name}"), source);
        }
        scores(&grade(&project, &["--id-pattern", pattern]), expected);
    }
}

#[test]
fn a_pattern_that_cannot_work_is_refused_and_one_that_would_is_offered() {
    let project = doubling(1);
    project.file("class/a@example.org_1_hw.sh", RIGHT).file("class/a@example.org_2_hw.sh", RIGHT);
    for (pattern, cause) in
        [("(.+)", "needs a group"), ("(?<user>.+)", "`user`"), ("x-(?<id>.+)", "fits no name")]
    {
        grade(&project, &["--id-pattern", pattern]).exits(2).says(cause);
    }
    let refusal = grade(&project, &[]).exits(2).stderr.clone();
    let offered = refusal.split('\'').find(|part| part.contains("(?<id>")).expect(&refusal);
    scores(&grade(&project, &["--id-pattern", offered]), "a@example.org=100");
}
