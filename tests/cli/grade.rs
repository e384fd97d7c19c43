//! `grader grade`, on classes whose task is to double a number.

mod assignments;
mod course;
mod doubts;
mod entries;
mod grades;
mod intake;
mod late;
mod marks;
mod regrading;
mod reviews;
mod rosters;

use serde_json::Value;

use crate::fixtures::{doubling, zip_of};
use crate::support::{Project, Run};

const RIGHT: &str = "read n; echo $((n * 2))\n";
/// Right only for 2.
const SQUARES: &str = "read n; echo $((n * n))\n";

/// Grades `class` with these further arguments.
fn grade(project: &Project, args: &[&str]) -> Run {
    project.run(&[&["grade", "class"], args].concat())
}

fn students(results: &Value) -> &[Value] {
    results["submissions"].as_array().unwrap()
}

#[track_caller]
fn student<'a>(run: &'a Run, id: &str) -> &'a Value {
    students(run.json()).iter().find(|student| student["id"] == id).unwrap()
}

/// Asserts everyone's score, given as `id=score` in order. `-` is no score.
#[track_caller]
fn scores(run: &Run, expected: &str) {
    let show = |student: &Value| {
        let score = student["score"].as_f64().map_or("-".into(), |score| score.to_string());
        format!("{}={score}", student["id"].as_str().unwrap())
    };
    assert_eq!(Vec::from_iter(students(run.json()).iter().map(show)).join(" "), expected, "{run}");
}

fn rows(csv: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

/// The names in a folder, in order.
fn names(project: &Project, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(project.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
