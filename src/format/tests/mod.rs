//! Formats that the tests share, and the property that ties the parts together: whatever is
//! generated or shrunk is valid.

mod drafting;
mod making;
mod notation;
mod reading;
pub mod standalone;

use super::{DrawRequest, Format, Shape, Size};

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

/// A maze with a wall around it, and a start and a goal that are free.
const MAZE: &str = r##"h:3..50 w:3..50 r:2..h-1 c:2..w-1
h lines: row:[.#]{w}
y:1..h x:1..w
require char(row, 1) == "#" and char(row, w) == "#"
require 1 < index(row) < h or count(row, "#") == w
require row[r][c] == "." and row[y][x] != "#"
"##;

/// Between them, every form and function.
const FORMATS: &[&str] = &[
    SNAKE,
    PATHS,
    QUERIES,
    TREE,
    MAZE,
    "h:3..9 w:3..9\nh lines: a[w]:0..3\nrequire a == 3 or 1 < line(a) < h and 1 < index(a) < w\nrequire a[2][2] == 0",
    "n:1..60\na[n]:-1e9..1e9\nrequire abs(a - prev(a)) <= 2 and a != prev(a)",
    "n:1..30\nn lines: s:[ab] x:1..9\nrequire s != prev(s) and sum(abs(x - prev(x))) <= 40",
    "n:1..30\nn lines: l:1..99 r:l..99\nrequire l > prev(r) and prev(l) != 7",
    "k:1..30\na[2*k]:-1..1\nrequire a != 0 and running(a) >= 0 and sum(a) == 0",
    "t:1..5\nt lines: s:[()]{2,60} u:[()x]{1,9}\nrequire balanced(s, \"()\") and balanced(u, \"()\")",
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

#[test]
fn the_largest_input_of_each_shape_is_valid() {
    let mut failures = Vec::new();
    for text in FORMATS.iter().map(|text| text.replace("e5", "e2").replace("e4", "e1")) {
        let format = format(&text);
        for shape in format.shapes() {
            let request = DrawRequest { is_largest: true, shape: Some(shape), is_rough: false };
            if !format.draw(1, request).is_ok_and(|input| format.read(&input).is_ok()) {
                failures.push((text.clone(), shape));
            }
        }
    }
    assert_eq!(failures, []);
}

#[test]
fn a_size_and_a_shape_are_what_their_names_say() {
    let drawn = |text: &str, shape| {
        let request = DrawRequest { is_largest: true, shape: Some(shape), is_rough: false };
        shown(&format(text).draw(1, request).unwrap()).to_owned()
    };
    let list = "n:1..5\na[n]:1..9\ns:[a-e]{n}";
    assert_eq!(drawn(list, Shape::Increasing), "5\n1 3 5 7 9\nabcde\n");
    assert_eq!(drawn(list, Shape::Alternating), "5\n1 9 1 9 1\naeaea\n");
    assert_eq!(drawn("n:1..1e18", Shape::Random), "1000000000000000000\n");
    let tests = "t:1..3\nrepeat t {\nn:1..2\na[n]:0..1\n}\n";
    assert_eq!(drawn(tests, Shape::Lowest), "3\n2\n0 0\n2\n0 0\n2\n0 0\n");
    assert_eq!(drawn(&format!("{tests}require sum(n) <= 2"), Shape::Highest), "1\n2\n1 1\n");
    assert!(drawn(MAZE, Shape::Random).starts_with("50 50 "));
    for (shape, most_neighbours) in [(Shape::Path, 2), (Shape::Binary, 3), (Shape::Star, 299)] {
        let tree = drawn(TREE, shape);
        let ends = Vec::from_iter(tree.split_whitespace().skip(1));
        let degrees = ends.iter().map(|vertex| ends.iter().filter(|end| *end == vertex).count());
        assert_eq!((ends.len(), degrees.max()), (2 * 299, Some(most_neighbours)));
    }
}

#[test]
fn cells_previous_items_and_running_sums_are_validated() {
    let steps = "n:1..9\na[n]:-9..9\nrequire a != prev(a) and running(a) >= 0";
    let brackets = "s:[()]{1,9}\nrequire balanced(s, \"()\")";
    for (text, input, complaint) in [
        (MAZE, "3 4 2 2\n####\n#.##\n####\n2 2\n", ""),
        (MAZE, "3 4 2 3\n####\n#.##\n####\n2 2\n", "row[2][3] is `#`"),
        (MAZE, "3 4 2 2\n####\n#.##\n##.#\n2 2\n", "line 4"),
        ("2 lines: a[2]:0..9\nrequire a[1][3] == 3", "1 2\n3 4\n", "is not there"),
        (steps, "3\n2 -1 0\n", ""),
        (steps, "3\n2 1 1\n", "prev(a) is 1"),
        (steps, "3\n2 -3 5\n", "the running sum is -1"),
        (brackets, "(())()\n", ""),
        (brackets, "())(\n", "does not hold"),
        (brackets, "(()\n", "does not hold"),
    ] {
        let said = format(text)
            .read(input.as_bytes())
            .err()
            .map(|why| why.to_string())
            .unwrap_or_default();
        assert!(
            said.contains(complaint) && said.is_empty() == complaint.is_empty(),
            "{input}{said}"
        );
    }
    for (text, complaint) in [
        ("n:1..9\na[n]:0..9\nrequire a[1][1] == 0", "`a` is no grid here"),
        ("2 lines: s:[ab]{1,3}\nrequire s[1][1] == \"a\"", "`s` is no grid here"),
        ("n:1..9\nrequire prev(n) == 0", "is beside no item"),
        ("n:1..9 k:1..9\nrequire n & k == 0", "no operations on bits"),
    ] {
        let error = Format::parse(text).unwrap_err();
        assert!(format!("{error:?}").contains(complaint), "{error:?}");
    }
}
