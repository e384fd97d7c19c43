//! What else a run may involve: loose comparison, checkers, interactors, and each language.

use crate::lab::{Lab, Runner, Target, installed};
use crate::running::{self, floor, passed, spout_case};

/// For each language: its tool, a file that adds two numbers, and how a shell builds and runs it.
const LANGUAGES: [(&str, &str, &str, &str, &str); 10] = [
    ("gcc", "a.c", include_str!("programs/sum.c"), "gcc -O2 a.c", "./a.out"),
    (
        "g++",
        "a.cpp",
        "#include <iostream>\nint main() { long a, b; std::cin >> a >> b; std::cout << a + b << '\\n'; }",
        "g++ -O2 a.cpp",
        "./a.out",
    ),
    (
        "python3",
        "a.py",
        "print(sum(map(int, input().split())))",
        "ln -s $(python3 -c 'import sys; print(sys.executable)') python",
        "./python a.py",
    ),
    ("pypy3", "a.pypy", "print(sum(map(int, input().split())))", "true", "pypy3 a.pypy"),
    (
        "javac",
        "Main.java",
        "class Main { public static void main(String[] x) { var s = new java.util.Scanner(System.in); System.out.println(s.nextLong() + s.nextLong()); } }",
        "javac Main.java",
        "java Main",
    ),
    (
        "kotlinc",
        "a.kt",
        "fun main() = println(readLine()!!.split(' ').map { it.toLong() }.sum())",
        "kotlinc a.kt -include-runtime -d a.jar",
        "java -jar a.jar",
    ),
    (
        "node",
        "a.js",
        "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' '); console.log(String(+a + +b));",
        "true",
        "node a.js",
    ),
    (
        "rustc",
        "a.rs",
        "fn main() { let l = std::io::read_to_string(std::io::stdin()).unwrap(); println!(\"{}\", l.split_whitespace().flat_map(str::parse::<u64>).sum::<u64>()); }",
        "rustc -O a.rs",
        "./a",
    ),
    (
        "go",
        "a.go",
        "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }",
        "go build a.go",
        "./a",
    ),
    ("bash", "a.sh", "read a b; echo $((a + b))", "true", "bash a.sh"),
];

pub fn whitespace() {
    for megabytes in [1, 10, 100] {
        let lab = running::lab();
        spout_case(&lab, 'w', 'i', megabytes * 100_000);
        let diff = Runner::script("diff -Z", "./spout < cases/1.in | diff -qZ - cases/1.out");
        let work = format!("{megabytes} MB output, a blank after each line");
        lab.compare(
            &work,
            &Runner::grader("run ./spout", passed(1)),
            &[diff, floor(&lab, 1, "./spout", 1)],
            Target::None,
        );
    }
}

pub fn checkers() {
    for cases in [20, 200, 2000] {
        let lab = running::lab();
        lab.sums("cases", cases);
        for protocol in ["testlib", "kattis"] {
            lab.compile(
                "benches/speed/programs/check.c",
                &format!("-D{}", protocol.to_uppercase()),
                protocol,
            );
        }
        let spawns = [floor(&lab, cases, "./sum ./testlib", 0).named("floor with the checker")];
        for protocol in ["testlib", "kattis"] {
            let grader = Runner::grader(
                &format!("run ./sum --checker {protocol} --protocol {protocol}"),
                passed(cases),
            );
            let target = if cases == 2000 { Target::AtMost(1.25) } else { Target::None };
            lab.compare(&format!("{protocol} checker, {cases} cases"), &grader, &spawns, target);
        }
        if cases == 2000 {
            lab.shell("rm -r cases");
            spout_case(&lab, 'i', 'i', 10_000_000);
            let grader =
                Runner::grader("run ./spout --checker testlib --protocol testlib", passed(1));
            let shell = Runner::script(
                "shell",
                "./spout < cases/1.in > output && ./testlib cases/1.in output cases/1.out && rm output",
            );
            lab.compare("testlib checker, 100 MB output", &grader, &[shell], Target::None);
        }
    }
}

pub fn interaction() {
    let lab = Lab::new();
    lab.compile("benches/speed/programs/rally.c", "", "rally");
    for rounds in [1000, 10_000, 100_000] {
        lab.write("cases/1.in", format!("{rounds}\n"));
        let grader = Runner::grader("run ./rally --interactor rally --protocol testlib", passed(1));
        let pipes = Runner::script("direct pipes", "./rally < back | ./rally cases/1.in > back")
            .after("rm -f back; mkfifo back");
        lab.compare(&format!("interaction, {rounds} rounds"), &grader, &[pipes], Target::None);
    }
}

/// With the build cached, against a shell loop that has built the program too.
pub fn languages() {
    for (tool, file, source, build, run) in
        LANGUAGES.into_iter().filter(|(tool, ..)| installed(tool))
    {
        let lab = Lab::new();
        lab.write("grader.toml", "[language.pypy]\nextensions = [\"pypy\"]\n");
        lab.write(file, source);
        lab.shell(build);
        for cases in [3, 30, 300] {
            lab.sums("cases", cases);
            let shell = Runner::script("shell loop", &lab.shell_loop("cases", run));
            lab.compare(
                &format!("{tool}, {cases} cases"),
                &Runner::grader(&format!("run {file}"), passed(cases)),
                &[shell],
                Target::None,
            );
        }
    }
}
