//! The terminal view of `stress` and `gen`.
//!
//! A counterexample is the one piece of users' text that stands behind no bar, so that it can be
//! copied. It is shown bare only if escaping would not change it.

use std::fmt::Display;
use std::time::Duration;

use super::{Console, closing, fact, failure, field, verdict_column};
use crate::base::units::{Bytes, count, show_time};
use crate::generate::WrittenPairs;
use crate::inputs::{Generator, SavedPair};
use crate::judge::Data;
use crate::problem::{InputModel, Problem, Provider, Subtask};
use crate::program::Source;
use crate::report::evidence::{BOLD, DIM, RenderOptions};
use crate::report::{escape, shell};
use crate::results::{CaseResult, Clip, Evidence, Verdict};
use crate::stress::{Caveat, SearchEnd, StressSearch};

/// A longer counterexample is no longer something to copy from a screen.
const MAX_PASTED_LINES: usize = 250;
const MAX_PASTED: Bytes = Bytes::kib(16);

/// Labelled facts about a search, not yet escaped.
pub type Story = Vec<(&'static str, String)>;

/// Which programs make, check and answer the inputs.
pub fn tools(look: RenderOptions, problem: &Problem, generator: &Generator, seed: u64) -> String {
    let roles = &problem.roles;
    let mut inputs = vec![generator.name(), format!("seed {seed}")];
    let format = roles.inputs.format.as_ref().filter(|_| generator.is_program());
    inputs.extend(format.map(|format| format.name("validator")));
    inputs.extend(
        generator.factory.conditions().iter().map(|condition| format!("where {}", condition.text)),
    );
    inputs.extend(roles.inputs.validators().iter().map(|role| named("validator", &role.source)));
    let mut text = fact(look, "inputs", &inputs.join(", ")) + &answers(look, problem);
    for idle in &roles.inputs.idle_validators {
        text += &fact(look, "note", &format!("the inputs are not held to {idle}"));
    }
    if !generator.is_repeatable {
        let note = "the generator printed two different inputs for one seed, so this run cannot \
                    be repeated; seed its random numbers with its first argument";
        text += &fact(look, "note", note);
    }
    text
}

/// What gives the answers, if the problem has any.
pub fn answers(look: RenderOptions, problem: &Problem) -> String {
    match problem.roles.answers.solver.as_ref().filter(|_| problem.roles.task.has_output()) {
        Some(Provider::Program(source)) => fact(look, "answers", &named("reference", source)),
        Some(Provider::Model(simulator)) => {
            fact(look, "answers", &format!("{simulator} simulator"))
        }
        None => String::new(),
    }
}

fn named(noun: &str, source: &Source) -> String {
    format!("{noun} {}", source.path.file_name().unwrap_or_default().display())
}

pub fn config(look: RenderOptions, problem: &Problem) -> String {
    field(look, "config", &problem.config.as_deref().map_or("none".into(), escape::path))
}

/// A progress bar for work that a clock ends.
pub fn countdown(console: &mut Console, taken: Duration, time: Duration, what: impl Display) {
    let seconds = time.as_secs_f64().ceil() as usize;
    console.progress(seconds.min(taken.as_secs() as usize), seconds, &format!("s, {what}"));
}

/// How the result came about. `repeat` is the command that finds it again.
pub fn story(search: &StressSearch, generator: &Generator, seed: u64, repeat: &str) -> Story {
    let tried = format!("{} in {}", count(search.tried, "input"), show_time(search.took));
    let mut story = vec![("tried", format!("{tried}, from seed {seed}"))];
    if let Some((size, time)) = search.too_hard {
        let note = format!(
            "the reference ran out of time or memory on an input of {size}, so none about as large \
             was tried. It had {}; a longer --for gives it more",
            show_time(time)
        );
        story.push(("note", note));
    }
    let SearchEnd::Found(found) = &search.ending else {
        story.extend(search.slowest.iter().map(|slowest| ("slowest", show_time(*slowest))));
        if matches!(search.ending, SearchEnd::Exhausted) {
            let note = match generator.is_program() {
                true => "makes no others; it can vary them with its first argument, the seed",
                false => "gives no others, or only seldom",
            };
            story.push(("note", format!("the {} {note}", generator.name())));
        }
        return story;
    };
    let origin = generator.origin(search.counterexample().unwrap_or(found).seed);
    story.extend(origin.map(|origin| ("origin", origin)));
    if let Some(shrinking) = &search.shrinking {
        let [from, to] = [&**found, &shrinking.best].map(|example| extent(&example.pair.input));
        let (steps, took) = (count(shrinking.steps, "step"), show_time(shrinking.took));
        story.push(match shrinking.steps {
            0 => ("size", format!("{to}; found no smaller input that fails alike, in {took}")),
            _ => ("shrunk", format!("from {from} to {to}, by {steps} in {took}")),
        });
        story.extend(shrinking.caveats.iter().map(|caveat| ("note", in_words(caveat))));
    }
    story.push(("repeat", repeat.into()));
    story
}

fn extent(input: &Data) -> String {
    let size = Bytes(input.size().unwrap_or(0));
    match input.start(MAX_PASTED.0 as usize) {
        Ok(all) if size <= MAX_PASTED => format!("{} ({size})", count(lines(&all), "line")),
        _ => size.to_string(),
    }
}

fn in_words(caveat: &Caveat) -> String {
    let unedited = "this is the smallest generated input that failed, and it was not edited";
    match caveat {
        Caveat::NoValidator => format!(
            "{unedited}: with no validator that runs, an edit could break the input's format. \
             Name one with --validator, or declare the input with --format"
        ),
        Caveat::TooLong(most) => format!("{unedited}: the first was longer than {most}"),
        Caveat::OutOfTime => "shrinking ran out of time; --shrink-for gives it more".into(),
        Caveat::Stopped => "shrinking was stopped; this is the smallest input so far".into(),
        Caveat::PassedOver(cause) => format!("a smaller input may have been missed: {cause}"),
        Caveat::Unsteady(verdict) => format!(
            "on a second run the verdict was {verdict}: the program is close to a limit, or does \
             not do the same each time"
        ),
    }
}

/// The failure in full, its input, and the story.
pub fn outcome(look: RenderOptions, failed: Option<&CaseResult>, story: &Story) -> String {
    let mut text = String::new();
    if let Some(case) = failed {
        let mut case = case.clone();
        let input = case.detail().input().filter(|input| fits(input)).cloned();
        if input.is_some() {
            case.detail_mut().retain(|evidence| !matches!(evidence, Evidence::Input(_)));
        }
        text = failure(look, &case, None);
        text += &match input {
            Some(input) => pasted(look, &input.start),
            None if case.verdict.is_failure() => {
                let note = "the input is too long to show whole; --save DIR stores it";
                format!("  {}\n", look.paint(DIM, note))
            }
            None => String::new(),
        };
    }
    text + "\n" + &story.iter().map(|(label, text)| fact(look, label, text)).collect::<String>()
}

fn fits(input: &Clip) -> bool {
    Bytes(input.size) <= MAX_PASTED && lines(&input.start) <= MAX_PASTED_LINES
}

/// As it is or, if a copy from the screen would not be exact, as a command that prints it.
fn pasted(look: RenderOptions, input: &[u8]) -> String {
    let text = escape::terminal_lines(input);
    let has_unseen_blanks = text.contains(" \n") || text.ends_with("\n\n") || text == "\n";
    if text.as_bytes() == input && text.ends_with('\n') && !has_unseen_blanks {
        return format!("\n{}\n{text}", look.paint(BOLD, "input, ready to paste:"));
    }
    let title = look.paint(BOLD, "input, as a command that prints its exact bytes:");
    format!("\n{title}\n{}\n", shell::line([&b"printf"[..], b"%s", input]))
}

/// `elapsed` is how long the whole command took.
pub fn summary(
    look: RenderOptions,
    verdict: Verdict,
    search: &StressSearch,
    elapsed: Duration,
) -> String {
    let tried = count(search.tried, "input");
    let finding = match verdict {
        Verdict::Accepted => format!("no counterexample among {tried}"),
        Verdict::Skipped => format!("stopped, with no counterexample among {tried}"),
        _ if verdict.is_failure() => "found a counterexample".into(),
        _ => "the set-up failed, not the program".into(),
    };
    closing(look, &verdict_column(look, verdict, 0), &finding, Some(elapsed))
}

pub fn saved(look: RenderOptions, saved: &SavedPair) -> String {
    match saved {
        SavedPair::New(input) => field(look, "saved", &escape::path(input)),
        SavedPair::Present(input) => {
            field(look, "kept", &format!("{}, saved before", escape::path(input)))
        }
    }
}

/// A note if new cases are `ungrouped`.
pub fn grouping(look: RenderOptions, ungrouped: bool) -> String {
    let note = "no [[group]] of the config matches these cases; `grader run` needs one that does";
    if ungrouped { field(look, "note", note) } else { String::new() }
}

/// A note for each group whose missing cases have no place in the folder that was named.
pub fn unplaced(look: RenderOptions, groups: &[&Subtask]) -> String {
    let note = |group: &&Subtask| {
        let advice = "name their folder with --out, or one that holds it";
        fact(look, "note", &format!("group {} also misses cases; {advice}", group.name))
    };
    groups.iter().map(note).collect()
}

/// The end of `gen`.
pub fn written(
    look: RenderOptions,
    written: &WrittenPairs,
    ungrouped: bool,
    elapsed: Duration,
) -> String {
    if written.pairs + written.present == 0 {
        return field(look, "wrote", &look.paint(BOLD, "nothing: no case is missing"));
    }
    let mut text = grouping(look, ungrouped);
    if written.present > 0 {
        let present = count(written.present, "input");
        text += &field(look, "skipped", &format!("{present} that the folder holds already"));
    }
    let names = match &written.ends {
        Some([first, last]) if first != last => {
            format!(", {} to {}", escape::path(first), escape::path(last))
        }
        Some([only, _]) => format!(", {}", escape::path(only)),
        None => String::new(),
    };
    let pairs = look.paint(BOLD, count(written.pairs, "pair"));
    text + &field(look, "wrote", &format!("{pairs}{names}, in {}", show_time(elapsed)))
}

fn lines(text: &[u8]) -> usize {
    text.split_inclusive(|&byte| byte == b'\n').count()
}
