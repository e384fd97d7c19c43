//! Times the grader against baselines that run in the same pass, and prints a Markdown table.
//!
//! `cargo bench` runs the rows that have targets, `cargo bench -- all` every row, and
//! `cargo bench -- NAME...` the named sections. Every timed run must print the right verdicts.

mod class;
mod course;
mod format;
mod judging;
mod lab;
mod running;
mod setting;
mod students;
mod suites;

/// Each section's name, whether it runs by default, and its rows.
const SECTIONS: &[(&str, bool, fn())] = &[
    ("tiny", true, running::tiny),
    ("few", true, running::few),
    ("suite", true, suites::all),
    ("large", true, running::large),
    ("floats", true, running::floats),
    ("simulator", true, running::simulator),
    ("inputs", true, running::inputs),
    ("class", true, students::together),
    ("class-by-language", false, students::by_language),
    ("whitespace", false, judging::whitespace),
    ("checkers", false, judging::checkers),
    ("interaction", false, judging::interaction),
    ("languages", false, judging::languages),
    ("check", false, setting::check),
    ("gen", false, setting::generate),
    ("stress", false, setting::stress),
    ("format", false, format::all),
    ("pytest", false, course::pytest),
    ("junit", false, course::junit),
    ("groups", false, course::groups),
    ("inline", false, course::cases_in_a_file),
    ("grade", false, class::sizes),
];

fn main() {
    // `cargo test --all-targets` starts benchmarks too, without this flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names: Vec<_> = SECTIONS.iter().map(|(name, ..)| *name).chain(["all"]).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    println!("| Work | Time | Memory | Against | Target |\n|---|---|---|---|---|");
    for (name, by_default, rows) in SECTIONS {
        if wanted.is_empty() && *by_default
            || wanted.iter().any(|wanted| wanted == name || wanted == "all")
        {
            rows();
        }
    }
}
