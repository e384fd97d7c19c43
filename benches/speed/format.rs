//! A declared format: validating against testlib, and generating against Python.
//!
//! testlib is timed if `TESTLIB` names the folder that holds `testlib.h`.

use crate::lab::{Lab, Runner, Target};

const EDGES: &str = "n:2..1e6  m:1..1e7\nm lines: u:1..n  v:1..n  w:1..1e9\nrequire u != v\n";
const GRAPH: &str = "n:100000..100000  m:200000..200000\nm lines: u:1..n  v:1..n  w:1..1e9\n\
    require simple(u, v) and connected(n, u, v)\n";

const IN_TESTLIB: &str = r#"#include "testlib.h"
int main(int argc, char **argv) {
    registerValidation(argc, argv);
    int n = inf.readInt(2, 1000000, "n");
    inf.readSpace();
    int m = inf.readInt(1, 10000000, "m");
    inf.readEoln();
    for (int i = 0; i < m; i++) {
        int u = inf.readInt(1, n, "u");
        inf.readSpace();
        int v = inf.readInt(1, n, "v");
        inf.readSpace();
        inf.readInt(1, 1000000000, "w");
        inf.readEoln();
        ensure(u != v);
    }
    inf.readEof();
}
"#;

const IN_PYTHON: &str = "import random, sys
random.seed(sys.argv[1])
n, m = 100000, 200000
edges = {(random.randrange(1, v), v) for v in range(2, n + 1)}
while len(edges) < m:
    u, v = random.randint(1, n), random.randint(1, n)
    if u < v:
        edges.add((u, v))
edges = list(edges)
random.shuffle(edges)
print(n, m)
print('\\n'.join(f'{u} {v} {random.randint(1, 10**9)}' for u, v in edges))
";

pub fn all() {
    for (files, edges) in [(1, 4_230_000), (2000, 20)] {
        validate(files, edges);
    }
    let lab = Lab::new();
    lab.write("graph.fmt", GRAPH);
    lab.write("gen.py", IN_PYTHON);
    lab.write("zero.sh", "echo 0\n");
    let generate = |flag: &str| {
        let args = format!("gen --count 20 --out made --reference zero.sh {flag}");
        Runner::grader(&args, "20 pairs").after("rm -rf made")
    };
    let python = generate("--generator gen.py").named("a generator in Python");
    let work = "gen, 20 connected graphs of 200,000 edges";
    lab.compare(work, &generate("--format graph.fmt"), &[python], Target::TimesFaster(10.0));
}

fn validate(files: usize, edges: usize) {
    let lab = Lab::new();
    lab.write("edges.fmt", EDGES);
    lab.shell(&format!(
        "mkdir cases; awk 'BEGIN {{ for (f = 1; f <= {files}; f++) {{
            file = \"cases/\" f; print f > (file \".out\"); close(file \".out\"); file = file \".in\"
            print 1000000, {edges} > file
            for (i = 0; i < {edges}; i++)
                printf \"%d %d %d\\n\", 1 + rand() * 500000, 500001 + rand() * 499999, 1 + rand() * 1e9 > file
            close(file) }} }}'"
    ));
    let mut baselines = Vec::new();
    if let Ok(folder) = std::env::var("TESTLIB") {
        lab.write("valid.cpp", IN_TESTLIB);
        lab.shell(&format!("g++ -O2 -I '{folder}' -o valid valid.cpp"));
        let each = "for input in cases/*.in; do ./valid < $input || exit 1; done";
        baselines.push(Runner::script("testlib", each));
    }
    let target = if baselines.is_empty() { Target::None } else { Target::TimesFaster(5.0) };
    let work = match files {
        1 => "check with a format, one input of 100 MB".into(),
        _ => format!("check with a format, {files} small inputs"),
    };
    lab.compare(&work, &Runner::grader("check --format edges.fmt", "0 errors"), &baselines, target);
}
