//! What the generator constructs, and where the shrinker ends.

use std::collections::BTreeSet;

use super::{Format, PATHS, QUERIES, SNAKE, Size, TREE, format, shown, small};

fn numbers(input: &[u8]) -> Vec<i64> {
    shown(input).split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn what_chance_would_never_give_is_constructed() {
    let tight = [
        ("a[2000]:1..2000\nrequire distinct(a)", "a > 0"),
        ("a[2000]:1..2001\nrequire increasing(a)", "a > 0"),
        ("900 lines: r:1..30 c:1..30\nrequire distinct(r, c)", "r > 0"),
        ("a[500]:0..1e9\nrequire sum(a) == 123456789", "a >= 0"),
        ("n:1..1e9 m:1..1e9", "n + m == 987654321"),
        (PATHS, "n == 1000 and t == 2"),
        (PATHS, "n == 40 and m == 780 and t == 1"),
        (PATHS, "t == 1 and m == 3000"),
        (PATHS, "n == 50 and m == n - 1 and u < v and w == 1"),
        (QUERIES, "h == 50 and w == 50 and n + q <= 10 and l == r"),
        (SNAKE, "n == 5 and k == 24"),
        ("a[500]:1e17..1e18", "prime(a) and different(a) == 7"),
        ("n:1..50\nn lines: s:[a-z]{1,9}", "count(s, \"main\") == 1 and distinct(s)"),
        ("s:[A-Z][a-z]{0,9}", "s == \"Monday\""),
        ("300 lines: s:[a-z]{20} t:[a-z]{20}", "distinct(s) and subset(t, s) and s != t"),
        ("300 lines: a:1..1e9 b:1..1e9", "distinct(a) and subset(b, a)"),
        ("9000 lines: \"drop\" x:1..2000 | \"ask\"", "distinct(x)"),
        ("3000 lines: l:1..1e9 r:l..1e9", "l > prev(r)"),
        ("a[3000]:-1e9..1e9", "prev(a) - 2 >= a"),
        ("500 lines: s:[a-z]{9}", "different(s) <= 2"),
        ("300 lines: u:1..1e5 v:1..1e5", "path(77, 5, u, v) and simple(u, v)"),
        ("300 lines: u:1..1e5 v:1..1e5\ns:1..1e5 t:1..1e5", "path(s, t, u, v) and s != t"),
    ];
    for (text, condition) in tight {
        let format = format(text).with(condition, "a test").unwrap();
        for seed in 0..3 {
            let input = format.generate(seed, Size::Growing(0));
            let input = input.unwrap_or_else(|error| panic!("{condition}: {error}"));
            assert!(format.read(&input).is_ok(), "{condition}");
        }
    }
}

#[test]
fn a_large_attempt_that_comes_to_nothing_gives_way_to_a_small_one() {
    let format = format("n:1..2e6\na[n]:1..9\nrequire sum(a * a) ^ 2 < 10000");
    for seed in 0..4 {
        assert!(format.read(&format.generate(seed, Size::Any).unwrap()).is_ok());
    }
}

#[test]
fn a_format_that_cannot_be_met_says_which_rule_is_in_the_way() {
    let impossible = [
        ("a[5]:1..4\nrequire distinct(a)", "no value of a fits 1..4 and `distinct(a)`"),
        ("n:1..9\nrequire n > 9", "no value of n fits 1..9 and `n > 9`"),
        ("n:1e15..1e16\nn lines: x:1..2", "it would be longer than 64 MiB"),
        ("s:[a]{1e15}", "it would be longer than 64 MiB"),
    ];
    for (text, reason) in impossible {
        let error = format(text).generate(0, Size::Any).unwrap_err();
        assert!(error.cause.contains(reason), "{error}");
    }
}

#[test]
fn a_search_starts_tiny_and_comes_to_every_size_and_shape() {
    let array = format("n:1..300\na[n]:-1e9..1e9");
    let mut shapes = BTreeSet::new();
    for attempt in 0..400 {
        let all = numbers(&array.generate(attempt, Size::Growing(attempt)).unwrap());
        let (n, a) = (all[0], &all[1..]);
        assert!(attempt >= 8 || n <= 5 && a.iter().all(|value| value.abs() < 20), "{all:?}");
        let gaps: Vec<_> = a.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let found = [
            ("longest", n == 300),
            ("least", a.contains(&-1_000_000_000)),
            ("greatest", a.contains(&1_000_000_000)),
            ("equal", n > 5 && gaps.iter().all(|&gap| gap == 0)),
            ("descending", n > 5 && gaps.iter().all(|&gap| gap < 0)),
            ("constant gap", n > 5 && gaps.iter().all(|&gap| gap == gaps[0] && gap > 0)),
            ("bits", n > 30 && a.iter().all(|bit| (0..2).contains(bit)) && gaps.contains(&1)),
            ("cluster", n > 5 && a[0].abs() > 1000 && gaps.iter().all(|gap| gap.abs() < 1000)),
        ];
        shapes.extend(found.into_iter().filter(|&(_, is_found)| is_found).map(|(shape, _)| shape));
    }
    assert_eq!(shapes.len(), 8, "{shapes:?}");
}

#[test]
fn trees_are_paths_and_stars_too() {
    let tree = format(TREE).with("n == 30", "a test").unwrap();
    let greatest_degree = |seed| {
        let ends = numbers(&small(&tree, seed)).split_off(1);
        (1..=30).map(|vertex| ends.iter().filter(|&&end| end == vertex).count()).max().unwrap()
    };
    let degrees: BTreeSet<_> = (0..60).map(greatest_degree).collect();
    assert!(degrees.contains(&2) && degrees.contains(&29) && degrees.len() > 5, "{degrees:?}");
}

/// Shrinks the first long input that has the property, as far as it keeps it.
fn least_with(format: &Format, has: impl Fn(&[u8]) -> bool) -> String {
    let inputs = (0..).map(|seed| format.generate(seed, Size::Growing(39)).unwrap());
    let mut input = { inputs }.find(|input| input.len() > 150 && has(input)).unwrap();
    loop {
        let smaller = format.parsed(&input).unwrap().smaller(0).flatten().find(|input| has(input));
        match smaller {
            Some(smaller) => input = smaller,
            None => return shown(&input).into(),
        }
    }
}

#[test]
fn shrinking_drops_items_and_lowers_values_and_counts() {
    let array = format("n:1..300\na[n]:-1e9..1e9\nb[n]:0..9");
    assert_eq!(
        least_with(&array, |input| numbers(input).iter().any(|&it| it > 777)),
        "1\n778\n0\n"
    );
    let turns_twice = |input: &[u8]| shown(input).matches('L').count() > 1;
    assert_eq!(least_with(&format(SNAKE), turns_twice), "2\n0\n2\n1 L\n2 L\n");
    let has_sum = |input: &[u8]| shown(input).contains("sum");
    let least = least_with(&format(QUERIES), has_sum);
    assert_eq!(least.replace("S#", "#S"), "1 1\n0\nsum 1 1\n1 2\n#S\n");
}

#[test]
fn shrinking_renumbers_vertices() {
    let has_fork = |input: &[u8]| {
        let ends = numbers(input).split_off(1);
        ends.iter().any(|vertex| ends.iter().filter(|&end| end == vertex).count() > 2)
    };
    assert_eq!(numbers(least_with(&format(TREE), has_fork).as_bytes())[0], 4);
    let one_graph = format(PATHS).with("t == 1", "a test").unwrap();
    let has_cycle = |input: &[u8]| numbers(input)[2] >= numbers(input)[1];
    assert!(least_with(&one_graph, has_cycle).starts_with("1\n3 3\n"));
}
