use std::io::{self, Write};

use super::evidence::RenderOptions;
use super::*;
use crate::problem::ReportSettings;
use crate::results::{Results, fixture};

fn every_report(results: &Results) -> Vec<String> {
    type Format = fn(&Results, &mut dyn Write) -> io::Result<()>;
    let formats: [Format; 7] = [
        json::write,
        junit::write,
        html::write,
        gradebook::write,
        gradescope::write,
        gradescope::write_holding_hidden,
        |results, out| github::annotate(results, "/".as_ref(), out),
    ];
    let mut all = Vec::from(formats.map(|write| {
        let mut bytes = Vec::new();
        let written = write(results, &mut bytes);
        written.map_or_else(|error| error.to_string(), |()| String::from_utf8(bytes).unwrap())
    }));
    let (look, settings) = (RenderOptions::PLAIN, ReportSettings::default());
    all.extend([github::summary(results, 0), terminal::triage::show(look, results)]);
    all.extend([
        terminal::set::totals(look, results, None),
        terminal::class::appeals(look, &settings, results),
    ]);
    for problem in &results.problems {
        all.push(terminal::run::conclusion(look, &settings, problem, None));
        all.push(terminal::audit::problem(look, problem, None));
    }
    all.extend(
        results.totals().flat_map(|total| [feedback::text(None, total), moodle::comment(total)]),
    );
    all
}

#[test]
fn every_report_is_the_same_after_a_round_trip_through_json() {
    for seed in 0..60 {
        let results = fixture::random(seed);
        let read: Results =
            serde_json::from_str(&serde_json::to_string(&results).unwrap()).unwrap();
        for (before, after) in every_report(&results).iter().zip(every_report(&read)) {
            assert_eq!(*before, after, "seed {seed}");
        }
        assert!(results.cases().zip(read.cases()).all(|(one, other)| one.detail == other.detail));
    }
}
