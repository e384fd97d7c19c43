//! Formats that the tests share, and the property that ties the parts together: whatever is
//! generated or shrunk is valid.

mod drafting;
mod making;
mod notation;
mod reading;
pub mod standalone;

use super::{Format, Size};

const SNAKE: &str = include_str!("../../snake/snake.fmt");

const PATHS: &str = "t:1..1e4
repeat t {
  n:2..2e5  m:n-1..min(2e5, n*(n-1)/2)
  m lines: u:1..n  v:1..n  w:1..1e9
  require simple(u, v) and connected(n, u, v)
}
require sum(n) <= 2e5 and sum(m) <= 2e5
";

const QUERIES: &str = r#"n:1..1e5  q:1..1e5
a[n]:-1e9..1e9
q lines: "set" i:1..n x:-1e9..1e9 | "sum" l:1..n r:l..n
h:1..50  w:2..50
h lines: row:[.#S]{w}
require count(row, "S") == 1
"#;

const TREE: &str = "n:1..300\nn-1 lines: u:1..n v:1..n\nrequire tree(n, u, v)";

/// Between them, every form and function.
const FORMATS: &[&str] = &[
    SNAKE,
    PATHS,
    QUERIES,
    TREE,
    "n:2..40 m:0..n*(n-1)/2\nm lines: u:0..n-1 v:u+1..n-1\nrequire simple(u, v)",
    "n:2..40 m:1..60\nm lines: u:1..n v:1..n\nrequire acyclic(u, v) and distinct(u, v)",
    "n:1..50\np[n]:1..n\nrequire permutation(p)\nq[n]:0..n-1\nrequire permutation(q) and q != p",
    "n:1..50\nparent[n-1]:1..index\nx[n]:0..9\ny[n]:x..9\nrequire distinct(x, y)",
    "n:1..30\np[n]:real(0..1, 4)\nrequire sum(p) == 1 and nonincreasing(p)",
    "x:real(-5..5, 2..2) y:real(-5..5, 6)\nrequire x^2 + y*y <= 4.5 and abs(x) != 1",
    "repeat 1..20 until \"0 0\" {\n a:0..3 b:0..3\n}",
    "repeat 0..20 until eof {\n line:[a-z ]{0,12}\n \"\"\n}",
    "a[0..9]:-1e30..1e30\nrequire decreasing(a)\nk:0..5 b[k]:[xy]{1,3}\nrequire distinct(b)",
    "n:1..9\nn lines: name:[A-Z][a-z]{0,5} h:0..23 ~ \":\" ~ m:[0-5][0-9] op:(\"in\"|\"out\")",
    "n:1..9\nn lines: v:1..9 \"+\" w:1..9 | v:1..9 \"-\" | v:1..9 z:10..20",
    "n:1..1e18 k:1..n\nrequire n % 1000 == 7 and (k == 1 or k == n)\nif n > 5000 {\n e:1..3\n}",
    "t:1..50\nt lines: s:[()]{2,40}\nrequire sum(len(s)) <= 200 and s[1] == \"(\"",
    "n:3..60\na[n]:0..5\nrequire count(a, 0) == 2 and max(a) == 5 and a[1] <= a[n]",
    "n:1..20\nn lines: h:00..23 ~ \":\" ~ m:00..59\nrequire increasing(h * 60 + m)",
    "n:1..9\nn lines: a[0..3]:[AB]{1,2} \"->\" b[0..2]:0..9 \"A\" c:[AB]",
    "n:1..40\nn lines: s:[a-z]{1,20} t:[a-z]{1,20}\nrequire distinct(s) and subset(t, s)",
    "n:1..40\na[n]:1..1e9\nq:1..9\nq lines: b[2]:1..1e9\nrequire subset(b, a)",
    "p:2..1e18 a:1..99 b:1..99\nrequire prime(p) and gcd(a, b) == 1",
    "n:2..60\na[n]:1..1e9\nn lines: s:[a-z]{1,9}\nrequire different(a) == 2 and different(s) <= 3",
    "n:1..20\na[n]:(\"?\"|\"-1\"|0..99)\nrequire sum(a) <= 500\nk:(\"none\"|[a-z]{1,2})",
    "n:1..9\nn lines: name:[^,]{1,12} ~ \",\" ~ p:1..99\nrequire name[1] != \" \"",
    "n:2..12\nn lines: m:0..n-1 a[m]:1..n\nrequire a != index(m) and count(a) <= 60",
    "n:2..50 m:1..99\nm lines: u:1..n v:u+1..n\nrequire path(1, n, u, v) and distinct(u, v)",
    "n:2..50 m:1..99\nm lines: u:1..n v:1..n\ns:1..n t:1..n\nrequire s != t and path(s, t, u, v)",
];

fn format(text: &str) -> Format {
    Format::parse(text).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

fn shown(input: &[u8]) -> &str {
    std::str::from_utf8(input).unwrap()
}

/// A small input, for tests that look at many.
fn small(format: &Format, seed: u64) -> Vec<u8> {
    format.generate(seed, Size::Growing(seed % 40)).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn what_is_generated_or_shrunk_is_valid() {
    for text in FORMATS {
        let format = format(text);
        let validate = |input: &[u8]| {
            let outcome = format.validate(input).unwrap();
            outcome.unwrap_or_else(|violation| panic!("{text}\n{}\n{violation}", shown(input)));
        };
        for seed in 0..80 {
            let input = small(&format, seed);
            validate(&input);
            assert_eq!(input, small(&format, seed));
            assert_eq!(format.respaced(&input).as_ref(), Some(&input), "{text}");
            let parsed = format.parsed(&input).unwrap();
            for smaller in parsed.smaller(seed as usize % 7).step_by(3).take(12).flatten() {
                validate(&smaller);
                assert!((smaller.len(), &smaller) < (input.len(), &input));
            }
        }
    }
}
