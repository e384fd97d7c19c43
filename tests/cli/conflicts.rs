//! A setting works or is refused.

use crate::support::Project;

const CHECKER: &str = "checker = { program = 'no.sh', protocol = 'testlib' }";
const INTERACTOR: &str = "interactor = { program = 'no.sh', protocol = 'kattis' }";

fn project() -> Project {
    let project = Project::new();
    project.case("a", "12\n", "12\n").case("b", "3\n", "3\n").file("no.sh", "exit 1\n");
    project
}

#[test]
fn a_setting_that_another_cancels_is_refused() {
    let project = project();
    for (one, other, void) in [
        (CHECKER, "compare.stdout = 'ignore'", "the checker"),
        (CHECKER, "case = [{ name = '*', compare.stdout = 'ignore' }]", "the checker"),
        (CHECKER, INTERACTOR, "the checker"),
        (INTERACTOR, "case = [{ name = 'a', compare.stdout = 'ignore' }]", "`stdout = \"ignore\"`"),
        (INTERACTOR, "compare.stderr = 'merge'", "`stderr = \"merge\"`"),
        (INTERACTOR, "compare.prompts = 'ignore'", "`prompts = \"ignore\"`"),
        ("io.output = 'out.txt'", "compare.stderr = 'merge'", "`stderr = \"merge\"`"),
    ] {
        project.file("grader.toml", format!("{one}\n{other}"));
        let run = project.grader(&["run", "--", "cat"]);
        run.exits(2).says(&format!("grader.toml: {void} would have no effect"));
    }
}

#[test]
fn a_checker_judges_the_cases_whose_output_is_not_ignored() {
    let project = project();
    let config = format!("{CHECKER}\ncase = [{{ name = 'a', compare.stdout = 'ignore' }}]");
    let run = project.file("grader.toml", config).run(&["run", "--", "cat"]);
    run.verdicts("AC WA").says("the checker does not judge 1 case");
}

#[test]
fn run_holds_the_inputs_to_a_format_that_a_flag_names() {
    let project = project();
    let run =
        project.file("digit.fmt", "d:0..9").run(&["run", "--format", "digit.fmt", "--", "cat"]);
    run.verdicts("JE AC").exits(2).says("d is 12");
}

#[test]
fn curly_quotes_are_refused_wherever_words_are_split() {
    let project = project();
    for config in ["command = 'echo “a b”'", "case = [{ name = 'a', args = '‘a b’' }]"] {
        project.file("grader.toml", config).grader(&["run"]).exits(2).says("the curly quote");
    }
    project.file("grader.toml", "").file("cases/a.args", "-v\n“a b”\n");
    project.grader(&["run", "--", "cat"]).exits(2).says("a.args:2: the curly quote");
}
