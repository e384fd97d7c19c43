//! The tests that a package holds only as generator calls, which are its test plan.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::problem::model::Problem;
use crate::problem::plan::{CaseRecipe, PlannedCase};
use crate::problem::roles::GeneratorCall;

/// `place` is the file and the line that have the call.
pub(super) fn planned(name: &str, call: GeneratorCall, place: (&Path, u64)) -> PlannedCase {
    PlannedCase {
        name: name.into(),
        recipe: CaseRecipe::Run(call.into()),
        seed: 0,
        // The package's own tools do not ask that a generator repeats itself.
        is_first: false,
        place: (place.0.into(), place.1),
    }
}

impl Problem {
    /// Whether it is a package with tests that are still to be built.
    pub fn has_tests_to_build(&self) -> bool {
        self.package.is_some() && !self.plan.is_empty()
    }

    /// Gives each file that the package lacks a path in `folder`. A generator may print something
    /// else here than it did for the setter, so no stored answer is used with a new input.
    pub fn place_missing_files_in(&mut self, folder: PathBuf) {
        let planned: HashSet<_> = self.plan.iter().map(|case| case.name.as_bytes()).collect();
        for (index, case) in self.cases.iter_mut().enumerate() {
            let path = |extension| folder.join(format!("{}.{extension}", index + 1));
            if planned.contains(&*case.name) {
                case.input = path("in");
                case.answer = None;
            }
            if case.answer.is_none() {
                case.missing_answer_path = Some(path("ans").into());
            }
        }
        self.origin.built_tests = Some(folder);
    }

    /// Call it once the tests are built. They are then cases like any others.
    pub fn adopt_built_files(&mut self) {
        for case in &mut self.cases {
            if let Some(path) = case.missing_answer_path.take_if(|path| path.is_file()) {
                case.answer = Some(path.into());
            }
        }
        self.issues.retain(|issue| !issue.is_lone_input());
        self.plan.clear();
        self.notes.push("the tests that the package lacks were built into the cache".into());
    }
}
