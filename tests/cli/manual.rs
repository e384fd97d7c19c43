//! The README and the guides are run as their reader would run them.
//!
//! A block under a line that is only `` `PATH`: `` is saved as that file. Each line of an `sh` block
//! is run, and must exit with 0 or as its `# exits N` says. Each line of any other `text` block must
//! be one that the `sh` block before it printed.

mod keys;

use std::fs;
use std::path::PathBuf;

use crate::pinned::masked;
use crate::support::{Project, has, has_junit, has_pytest, shipped};

/// These install or test the grader itself.
const NOT_RUN: [&str; 3] = ["cargo test", "cargo install", "pipx "];

fn follow(page: &str, project: &Project) {
    let text = fs::read_to_string(shipped(page)).unwrap();
    let parts = Vec::from_iter(text.split("```"));
    let (mut printed, mut lines_compared) = (String::new(), 0);
    for pair in parts.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        let above = pair[0].trim_end().lines().last().unwrap_or_default();
        let file = above.strip_prefix('`').and_then(|line| line.strip_suffix("`:"));
        if let Some(path) = file.filter(|path| !path.contains('`')) {
            project.file(path, block);
        } else if language == "sh" {
            printed = block.lines().map(|line| run(project, line)).collect();
        } else if language == "text" {
            // Only times, memory and versions differ from run to run.
            let words = |line: &str| Vec::from_iter(masked(line).split_whitespace()).join(" ");
            let real = Vec::from_iter(printed.lines().map(words));
            for line in block.lines().filter(|line| !["…", ""].contains(line)) {
                assert!(real.contains(&words(line)), "{page}: {line:?} is not in:\n{printed}");
                lines_compared += 1;
            }
        }
    }
    assert!(lines_compared > 0, "{page} shows no output");
}

fn run(project: &Project, line: &str) -> String {
    if NOT_RUN.iter().any(|start| line.starts_with(start)) {
        return String::new();
    }
    let code = line.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
    let run = project.shell(&line.replace("cargo run --release", "grader"));
    run.exits(code).stdout.clone() + &run.stderr
}

#[test]
fn the_readme() {
    if has("python3") {
        let project = Project::new();
        follow("README.md", project.snake().copy(shipped("examples"), "examples"));
    }
}

#[test]
fn the_guides_for_a_teacher_and_for_a_student_with_that_kit() {
    if has("python3") {
        let (teacher, student) = (Project::new(), Project::new());
        follow("docs/teacher.md", &teacher);
        student
            .copy(teacher.path("kit.zip"), "../kit.zip")
            .shell("python3 -m zipfile -e ../kit.zip .")
            .exits(0);
        student.copy(teacher.path("class/s02/stats.py"), "../homework/stats.py");
        follow("docs/student.md", &student);
    }
}

#[test]
fn the_guide_for_a_setter() {
    if has("python3") {
        follow("docs/setter.md", &Project::new());
    }
}

#[test]
fn the_guide_for_a_maintainer() {
    if has("python3") {
        follow("docs/maintainer.md", &Project::new());
    }
}

#[test]
fn the_recipes_for_assignments() {
    if has_pytest() && has_junit() && has("sqlite3") {
        follow("docs/assignments.md", &Project::new());
    }
}

/// The pages under `docs/`.
fn pages() -> Vec<PathBuf> {
    let files = fs::read_dir(shipped("docs")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn the_readme_lists_every_page_and_every_link_leads_somewhere() {
    let readme = fs::read_to_string(shipped("README.md")).unwrap();
    for page in pages() {
        let name = page.file_name().unwrap().display();
        assert!(readme.contains(&format!("(docs/{name})")), "the README does not list {name}");
    }
    let anchor_of = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        title.replace(' ', "-").replace(['`', ',', '.', '\''], "")
    };
    let mut broken = Vec::new();
    for page in pages().into_iter().chain(["README.md", "CHANGELOG.md"].map(shipped)) {
        for rest in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let mut anchors = text.lines().filter(|line| line.starts_with('#')).map(anchor_of);
            if !target.exists() || !(anchor.is_empty() || anchors.any(|found| found == anchor)) {
                broken.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
