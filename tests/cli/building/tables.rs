//! Languages that are nothing but a table.

use super::{project, project_on, rejected, sandboxes, try_source};
use crate::support::{Project, has};

/// A program of two files that adds two numbers, and fails as it runs if the first is 0.
struct TwoFiles {
    tool: &'static str,
    entry: (&'static str, &'static str),
    part: (&'static str, &'static str),
    syntax_error: &'static str,
    /// The inputs of a case whose answer is 3, and of one on which it fails.
    inputs: [&'static str; 2],
}

const NUMBERS: [&str; 2] = ["1 2\n", "0 2\n"];

impl TwoFiles {
    #[track_caller]
    fn works(&self) {
        if !has(self.tool) {
            return;
        }
        for host in sandboxes() {
            let project = Project::on(host);
            project.case("1", self.inputs[0], "3\n").case("2", self.inputs[1], "2\n");
            for (name, text) in [self.entry, self.part] {
                // As Notepad saves it.
                project
                    .file(format!("kim/{name}"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
            }
            project.file("kim/notes.txt", "");
            project.run(&["run", "kim"]).verdicts("AC RE").exits(1);
        }
        let name = format!("-kim's 과제.{}", self.entry.0.rsplit('.').next().unwrap());
        rejected(&try_source(&project(), &name, self.syntax_error)).exits(1);
    }
}

#[test]
fn csharp() {
    let entry = "class App { static void Main() { var n = System.Console.ReadLine().Split(' ');\n\
                 System.Console.WriteLine(Sum.Of(int.Parse(n[0]), int.Parse(n[1]))); } }";
    let part = "// static void Main() {}\nclass Sum { public static int Of(int a, int b) => a / a * a + b; }";
    TwoFiles {
        tool: "mcs",
        entry: ("My App.cs", entry),
        part: ("lib/Sum.cs", part),
        syntax_error: "class A { static void Main() { int n = } }",
        inputs: NUMBERS,
    }
    .works();
}

#[test]
fn haskell() {
    let entry =
        "import Lib.Sum\nmain = do\n  [a, b] <- map read . words <$> getLine\n  print (add a b)\n";
    let part = "module Lib.Sum where\nadd :: Int -> Int -> Int\nadd a b = a * div a a + b\n";
    TwoFiles {
        tool: "ghc",
        entry: ("app/my app.hs", entry),
        part: ("src/Lib/Sum.hs", part),
        syntax_error: "main = print (1 +",
        inputs: NUMBERS,
    }
    .works();
}

#[test]
fn ocaml() {
    let entry = "let () = Scanf.scanf \"%d %d\" (fun a b -> print_int (Sum.add a b))\n";
    TwoFiles {
        tool: "ocamlopt",
        entry: ("bin/my app.ml", entry),
        part: ("lib/sum.ml", "let add a b = a / a * a + b\n"),
        syntax_error: "let () = print_int (1 +",
        inputs: NUMBERS,
    }
    .works();
    if has("ocamlopt") {
        let project = project();
        project.file("kim/app.ml", entry).file("kim/sum.ml", "let add = Base_sum.add");
        project
            .file("kim/sum.mli", "val add : int -> int -> int")
            .file("kim/base_sum.ml", "let add = (+)");
        project.file("kim/unused.ml", "let").run(&["run", "kim"]).verdicts("AC");
    }
}

#[test]
fn ruby() {
    TwoFiles {
        tool: "ruby",
        entry: ("my app.rb", "require './sum'\nputs add(*gets.split.map(&:to_i))\n"),
        part: ("sum.rb", "def add(a, b)\n  a / a * a + b\nend\n"),
        syntax_error: "puts(1 +",
        inputs: NUMBERS,
    }
    .works();
    if has("ruby") {
        let deep = "def down(n)\n  n == 0 ? 3 : down(n - 1)\nend\nputs down(200_000)";
        try_source(&project(), "a.rb", deep).verdicts("AC");
    }
}

#[test]
fn sqlite() {
    TwoFiles {
        tool: "sqlite3",
        entry: ("my query.sql", ".read views.sql\nSELECT total FROM sums;\n"),
        part: ("views.sql", "CREATE VIEW sums AS SELECT sum(n) AS total FROM numbers;\n"),
        syntax_error: "SELECT n FROM numbers;\nSELECT n FROM numbers WHER n > 1;",
        inputs: [
            "CREATE TABLE numbers (n);\nINSERT INTO numbers VALUES (1), (2);\n",
            "CREATE TABLE other (n);\n",
        ],
    }
    .works();
}

#[test]
fn a_query_runs_on_a_provided_database() {
    for host in sandboxes().filter(|_| has("sqlite3")) {
        let project = Project::on(host);
        project.shell("sqlite3 shop.db 'CREATE TABLE t (n); INSERT INTO t VALUES (3)'").exits(0);
        project.file("grader.toml", "submission.provide = ['shop.db']");
        project.case("1", ".open shop.db\n", "3\n").case("2", ".open shop.db\n", "3\n");
        try_source(&project, "a.sql", "SELECT n FROM t; DELETE FROM t").verdicts("AC AC");
        let endless =
            "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c;";
        project
            .file("a.sql", endless)
            .run(&["run", "a.sql", "--time-limit", "0.1"])
            .verdicts("TLE TLE");
    }
}

#[test]
fn sql_and_ruby_files_are_data_to_another_program() {
    if !has("python3") {
        return;
    }
    let project = project();
    project.file("kim/count.py", "import os\nprint(len(os.listdir('.')))");
    project.file("kim/main.sql", "SELECT 0;").file("kim/main.rb", "puts 0").file("given.sql", "");
    project.file("grader.toml", "submission.provide = ['given.sql']");
    project.run(&["run", "kim"]).verdicts("AC").says("count.py");
}

#[test]
fn a_table_says_what_a_main_is_in_a_new_compiled_language() {
    for host in sandboxes().filter(|_| has("gcc")) {
        let project = project_on(host);
        let table = "[language.own]\nextensions = ['own']\ncompiled = true\nmain = 'int main'\n\
                     build = 'gcc -xc {sources} -o {output}'\nrun = '{output}'";
        project.file("grader.toml", table).file("kim/a.own", "int three() { return 3; }");
        project.file(
            "kim/b.own",
            "#include <stdio.h>\nint three(); int main() { printf(\"%d\", three()); }",
        );
        project.file("a.sh", "echo 3").file("cases/2.in", "\n");
        project.run(&["run", "a.sh", "--reference", "kim"]).verdicts("AC AC");
    }
}
