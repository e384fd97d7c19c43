//! Polygon packages, as `problem.xml` describes them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use roxmltree::{Document, Node};

use super::generated::planned;
use super::{PackageFormat, inside, is_header, listed_case, unsupported, with_cases};
use crate::base::quoting;
use crate::base::text::read_to_string;
use crate::base::units::parse_time;
use crate::error::{Error, Result};
use crate::problem::case::Case;
use crate::problem::case_settings::{CaseSettings, Io};
use crate::problem::limits::{Limits, TimeLimit};
use crate::problem::model::Problem;
use crate::problem::plan::PlannedCase;
use crate::problem::roles::{
    AnswerRole, GeneratorCall, InputRole, Protocol, Role, Roles, Task, Validator,
};
use crate::problem::scoring::{Group, GroupMember, Points, Scale, Scheme, Scoring, Worth};
use crate::problem::solutions::{Expectation, Solution, VerdictRule, Verdicts};
use crate::program::{Provided, Source};

pub(super) const FORMAT: PackageFormat = PackageFormat {
    is_package: |root| root.join(MANIFEST).is_file(),
    read,
    case_folder: "tests",
    answer_extension: None,
};

const MANIFEST: &str = "problem.xml";

/// The elements at a path such as `assets/solutions/solution` below `node`.
fn all<'a, 'i>(node: Node<'a, 'i>, path: &str) -> Vec<Node<'a, 'i>> {
    path.split('/').fold(vec![node], |nodes, name| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    })
}

fn line_of(node: Node) -> u64 {
    node.document().text_pos_at(node.range().start).row.into()
}

fn read(root: &Path) -> Result<Problem> {
    let path = root.join(MANIFEST);
    let text = read_to_string(&path)?;
    let document = Document::parse(&text)
        .map_err(|error| Error::new(&error).in_file(&path).on_line(error.pos().row.into()))?;
    let manifest = ProblemXml { root, path, top: document.root_element() };
    let judging = manifest.one(manifest.top, "judging")?;
    if !all(judging, "script").is_empty() {
        return Err(unsupported("PCMS problems", &manifest.path));
    }
    let testsets = all(judging, "testset");
    let testset = testsets.iter().find(|it| it.attribute("name") == Some("tests"));
    let testset = testset.copied().map_or_else(|| manifest.one(judging, "testset"), Ok)?;
    if judging.attribute("run-count").is_some_and(|count| count != "1") {
        return Err(unsupported("multi-pass problems", &manifest.path));
    }
    let time = manifest.value(testset, "time-limit", |ms| parse_time(&format!("{ms}ms")))?;
    let memory = manifest.value(testset, "memory-limit", |bytes| format!("{bytes}B").parse())?;
    let file = |attribute, stream| {
        let name = judging.attribute(attribute).filter(|name| !["", stream].contains(name));
        name.map(Io::check_name).transpose().map_err(|why| manifest.fault(judging, why))?;
        Result::<_>::Ok(name.map(String::from))
    };
    let (solutions, mut main) = manifest.solutions()?;
    let mut roles = Roles { scale: manifest.scale(), ..manifest.roles()? };
    // These are the graders and headers that are linked with each solution.
    let provided = manifest.resources(|file, _| {
        all(file, "assets/asset").iter().any(|asset| asset.attribute("name") == Some("solution"))
    })?;
    // A grader in Python imports the solution by this name.
    let names = if provided.is_empty() { Vec::new() } else { vec!["solution.py".to_owned()] };
    let rules = Source { provided, names, ..Source::default() };
    if let Some(main) = &mut main {
        main.follow(&rules);
    }
    roles.answers = AnswerRole::solved_by(main.filter(|_| roles.task.has_output()));
    let (cases, plan) = manifest.cases(testset, &roles)?;
    let mut problem = with_cases("Polygon package", true, cases);
    problem.limits = Limits { time: TimeLimit::Fixed(time), memory, ..Limits::default() };
    problem.io = Io { input: file("input-file", "stdin")?, output: file("output-file", "stdout")? };
    problem.scheme = manifest.scheme(testset, problem.cases.len())?;
    problem.checks.unchecked = manifest.unchecked(testset);
    problem.submission.source = rules;
    Ok(Problem { roles, solutions, plan, ..problem })
}

struct ProblemXml<'a, 'i> {
    root: &'a Path,
    path: PathBuf,
    top: Node<'a, 'i>,
}

impl<'a, 'i> ProblemXml<'a, 'i> {
    fn fault(&self, node: Node, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).in_file(&self.path).on_line(line_of(node))
    }

    fn one(&self, node: Node<'a, 'i>, name: &str) -> Result<Node<'a, 'i>> {
        let missing = || self.fault(node, format!("<{}> has no <{name}>", node.tag_name().name()));
        all(node, name).first().copied().ok_or_else(missing)
    }

    fn value<T>(
        &self,
        node: Node<'a, 'i>,
        name: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T> {
        let node = self.one(node, name)?;
        parse(node.text().unwrap_or_default().trim()).map_err(|why| self.fault(node, why))
    }

    fn inside(&self, node: Node, relative: &str) -> Result<PathBuf> {
        inside(self.root, relative).map_err(|why| self.fault(node, why))
    }

    fn source(&self, owner: Node<'a, 'i>) -> Result<Source> {
        let node = self.one(owner, "source")?;
        let kind = node.attribute("type").unwrap_or_default();
        // As in `cpp.g++17` and `cpp.gcc13-64-winlibs-g++20`.
        let year = kind.rsplit_once("g++").and_then(|(_, year)| year.parse::<u8>().ok());
        let cpp_standard = year.map(|year| 2000 + u16::from(year));
        let language = match kind {
            "python.2" | "python.pypy2" => Some("python2".to_owned()),
            kind if kind.starts_with("python.pypy") => Some("pypy".to_owned()),
            _ => None,
        };
        let path = self.inside(node, node.attribute("path").unwrap_or_default())?;
        // As in `java21`, and in `kotlin17` for 1.7.
        let number = |language| kind.strip_prefix(language)?.parse::<u32>().ok();
        let kotlin = number("kotlin").map(|digits| [digits / 10, digits % 10]);
        let release = number("java").map(|major| [major, 0]).or(kotlin);
        Ok(Source { language, cpp_standard, release, ..Source::new(path) })
    }

    /// What the package holds besides the testset that is `used`.
    fn unchecked(&self, used: Node) -> Vec<String> {
        let mut unchecked = Vec::new();
        for other in all(self.top, "judging/testset").into_iter().filter(|node| *node != used) {
            let name = other.attribute("name").unwrap_or_default();
            unchecked.push(format!("the testset `{name}`: only one is judged"));
        }
        for (path, what) in [
            ("assets/checker/testset/tests/test", "the checker's own tests"),
            ("assets/validators/validator/testset/tests/test", "the validator's own tests"),
            ("stresses/list/stress", "the stresses"),
        ] {
            if !all(self.top, path).is_empty() {
                unchecked.push(format!("{what}: they are not run"));
            }
        }
        unchecked
    }

    /// The resource files that are `wanted`.
    fn resources(&self, wanted: impl Fn(Node, &Path) -> bool) -> Result<Vec<Provided>> {
        let mut provided = Vec::new();
        for file in all(self.top, "files/resources/file") {
            let path = self.inside(file, file.attribute("path").unwrap_or_default())?;
            if wanted(file, &path) {
                provided.push(Provided::new(path));
            }
        }
        Ok(provided)
    }

    /// The setter's programs at this path, each with the package's headers.
    fn tools(&self, path: &str) -> Result<Vec<Source>> {
        let include = self.resources(|_, path| is_header(path))?;
        let trust = |source| Source { provided: include.clone(), trusted: true, ..source };
        all(self.top, path).into_iter().map(|node| self.source(node).map(trust)).collect()
    }

    fn roles(&self) -> Result<Roles> {
        let tools = |path| self.tools(path);
        let protocol = Protocol::Testlib;
        let role = |source| Role { source, protocol };
        let validators =
            [tools("assets/validators/validator")?, tools("assets/validator")?].concat();
        let validator = |source| Validator::new(source, Some(protocol));
        Ok(Roles {
            checkers: tools("assets/checker")?.into_iter().map(role).collect(),
            task: tools("assets/interactor")?
                .pop()
                .map(role)
                .map_or(Task::Batch, Task::Interactive),
            inputs: InputRole::validated_by(validators.into_iter().map(validator).collect()),
            ..Roles::default()
        })
    }

    /// All of them, and the main one as a reference.
    fn solutions(&self) -> Result<(Vec<Solution>, Option<Source>)> {
        let (mut solutions, mut main) = (Vec::new(), None);
        for node in all(self.top, "assets/solutions/solution") {
            let (tag, source) = (node.attribute("tag").unwrap_or_default(), self.source(node)?);
            if tag == "main" {
                main = Some(Source { trusted: true, ..source.clone() });
            }
            let rules = Vec::from_iter(rule_of(tag));
            let expected = Expectation { label: tag.into(), rules, ..Expectation::default() };
            let name = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            solutions.push(Solution { name, source, expected });
        }
        Ok((solutions, main))
    }

    /// What makes a test that the package lacks. `generators` are its executables.
    fn call(&self, test: Node, generators: &[Source], roles: &Roles) -> Result<GeneratorCall> {
        let fault = |cause: String| {
            self.fault(test, cause).advise("download the full (Linux) package, which has its tests")
        };
        let Some(command) = test.attribute("cmd") else {
            return Err(fault("this test is missing, and has no `cmd` that makes it".into()));
        };
        if test.has_attribute("from-file") {
            return Err(fault("generators that write several tests are not supported".into()));
        }
        if !roles.task.has_output() {
            return Err(fault("interactive packages without their tests are not supported".into()));
        }
        let mut words = quoting::split(command).map_err(|error| fault(error.cause))?.into_iter();
        let name = words.next().unwrap_or_default();
        let is_named = |source: &&Source| {
            [source.path.file_stem(), source.path.file_name()].contains(&Some(name.as_ref()))
        };
        let source = generators.iter().find(is_named).cloned();
        let source = source.ok_or_else(|| fault(format!("no <executable> is named `{name}`")))?;
        Ok(GeneratorCall { source, args: words.collect() })
    }

    /// The cases, and the plan for those that are not there.
    fn cases(&self, testset: Node<'a, 'i>, roles: &Roles) -> Result<(Vec<Case>, Vec<PlannedCase>)> {
        let tests = all(testset, "tests/test");
        let count = self
            .value(testset, "test-count", |it| it.parse::<usize>().map_err(|it| it.to_string()))?;
        if count != tests.len() {
            return Err(self.fault(testset, format!("{} of {count} tests are listed", tests.len())));
        }
        let inputs = self.value(testset, "input-path-pattern", numbered_path)?;
        let answers = self.value(testset, "answer-path-pattern", numbered_path)?;
        // An old testlib takes extra arguments for a report's name, so only those that ask get them.
        let asks = |role: &Role| {
            let source = std::fs::read(&role.source.path).unwrap_or_default();
            memchr::memmem::find(&source, b"checker.group()").is_some()
        };
        let checker_asks = roles.task.has_output() && roles.checkers.iter().any(asks);
        let generators = self.tools("files/executables/executable");
        let (mut cases, mut plan, mut shared) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (number, test) in (1..).zip(tests) {
            let name = inputs(number);
            let input = self.inside(testset, &name)?;
            let answer = self.inside(testset, &answers(number))?;
            if !input.is_file() {
                let call = self.call(test, generators.as_ref().map_err(Error::clone)?, roles)?;
                plan.push(planned(&name, call, (&self.path, line_of(test))));
            }
            let settings = shared.entry(test.attribute("group")).or_insert_with_key(|group| {
                let options = [("--testset", testset.attribute("name")), ("--group", *group)];
                let options =
                    options.into_iter().filter_map(|(option, value)| Some([option, value?]));
                let args: Vec<String> = options.flatten().map(String::from).collect();
                let validators = roles.inputs.validators().iter();
                Arc::new(CaseSettings {
                    validator_args: validators
                        .map(|validator| (validator.name.clone(), args.clone()))
                        .collect(),
                    checker_args: if checker_asks { args } else { Vec::new() },
                    ..CaseSettings::default()
                })
            });
            let visible = test.attribute("sample") == Some("true");
            cases.push(Case { visible, ..listed_case(&name, input, answer, settings) });
        }
        Ok((cases, plan))
    }

    fn points(&self, node: Node) -> Result<Points> {
        node.attribute("points").unwrap_or("0").parse().map_err(|why| self.fault(node, why))
    }

    fn scheme(&self, testset: Node<'a, 'i>, cases: usize) -> Result<Scheme> {
        let stated = all(testset, "groups/group");
        let mut names: Vec<&str> =
            stated.iter().map(|node| node.attribute("name").unwrap_or_default()).collect();
        let mut members: Vec<Vec<(usize, Points)>> = vec![Vec::new(); names.len()];
        for (case, test) in all(testset, "tests/test").into_iter().enumerate() {
            let name = test.attribute("group").unwrap_or_default();
            let index = names.iter().position(|known| *known == name).unwrap_or_else(|| {
                names.push(name);
                members.push(Vec::new());
                names.len() - 1
            });
            members[index].push((case, self.points(test)?));
        }
        let mut groups = Vec::new();
        for (index, members) in members.into_iter().enumerate() {
            let mut group = self.group(names[index], stated.get(index).copied(), members)?;
            for need in
                stated.get(index).into_iter().flat_map(|node| all(*node, "dependencies/dependency"))
            {
                let name = need.attribute("group").unwrap_or_default();
                let unknown = || self.fault(need, format!("no group is named `{name}`"));
                group
                    .requires
                    .push(names.iter().position(|known| *known == name).ok_or_else(unknown)?);
            }
            groups.push(group);
        }
        groups.push(Group::total(0..groups.len()));
        let scheme = Scheme::new(cases, groups).with_full_marks();
        match scheme.order() {
            Err(cycle) => Err(self.fault(stated[cycle[0]], "groups depend on each other")),
            Ok(_) if scheme.max() != Some(0.0) => Ok(scheme),
            Ok(_) if self.leaves_points_to_checker(testset) => {
                let members = vec![GroupMember::Cases(0..cases, Worth::Usually(Points::default()))];
                Ok(Scheme::new(cases, vec![Group { members, ..Group::default() }]))
            }
            Ok(_) => Ok(Scheme::pass_fail(cases)),
        }
    }

    /// Of a problem whose tests are worth nothing: whether points are on all the same, and it has
    /// a checker of its own that can give them.
    fn leaves_points_to_checker(&self, testset: Node) -> bool {
        let is_own =
            |checker: &Node| !checker.attribute("name").unwrap_or_default().starts_with("std::");
        let is_scored = |test: &Node| test.has_attribute("points") && !test.has_attribute("group");
        self.scale() == Scale::Absolute
            && all(self.top, "assets/checker").iter().any(is_own)
            && all(testset, "tests/test").iter().all(is_scored)
    }

    fn scale(&self) -> Scale {
        let in_percent = |judging: &Node| {
            judging.attribute("treat-points-from-checker-as-percent") == Some("true")
        };
        if all(self.top, "judging").iter().any(in_percent) {
            Scale::Percent
        } else {
            Scale::Absolute
        }
    }

    fn group(&self, name: &str, node: Option<Node>, tests: Vec<(usize, Points)>) -> Result<Group> {
        let Some(node) =
            node.filter(|node| node.attribute("points-policy") == Some("complete-group"))
        else {
            let member = |(case, points)| GroupMember::Cases(case..case + 1, Worth::UpTo(points));
            let members = tests.into_iter().map(member).collect();
            return Ok(Group { name: name.to_owned(), members, ..Group::default() });
        };
        let sum = tests.iter().fold(Points::default(), |sum, (_, points)| &sum + points);
        let points = Some(self.points(node)?).filter(|points| !points.is_zero()).unwrap_or(sum);
        let cases: Vec<usize> = tests.iter().map(|(case, _)| *case).collect();
        Ok(Group::flat(name, &cases, points, Scoring::Min))
    }
}

/// What a solution's tag expects. Solutions tagged `failed` or `do-not-run` expect nothing.
fn rule_of(tag: &str) -> Option<VerdictRule> {
    match tag {
        "main" => VerdictRule::of_folder("accepted"),
        "presentation-error" => VerdictRule::of_folder("wrong_answer"),
        "time-limit-exceeded-or-accepted" => {
            Some(VerdictRule::new(Verdicts::AC.or(Verdicts::TLE), Verdicts::NONE))
        }
        "time-limit-exceeded-or-memory-limit-exceeded" => {
            Some(VerdictRule::failing(Verdicts::TLE.or(Verdicts::MLE)))
        }
        _ => VerdictRule::of_folder(tag),
    }
}

/// What a pattern such as `tests/%02d.a` makes of a test's number.
fn numbered_path(text: &str) -> Result<impl Fn(usize) -> String + use<>, String> {
    let read = || {
        let (before, rest) = text.split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() { 0 } else { width.parse::<u8>().ok()?.into() };
        let (before, after) = (before.to_owned(), after.to_owned());
        Some(move |number| format!("{before}{number:0width$}{after}"))
    };
    read().ok_or_else(|| format!("`{text}` is not a pattern such as tests/%02d"))
}
