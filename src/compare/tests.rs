use std::io::Read;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;

use super::*;
use crate::base::text::tests::{in_pieces, seeded, utf16};

pub fn compare(
    rules: &Rules,
    answer: impl AsRef<[u8]>,
    output: impl AsRef<[u8]>,
) -> Option<Mismatch> {
    Comparer::new().compare(rules, &mut answer.as_ref(), &mut output.as_ref()).unwrap()
}

/// Checks rows of answer, output, and `AC`, `WA` or the kind of near miss.
#[track_caller]
pub fn check(rules: &Rules, rows: &[(&str, &str, &str)]) {
    for &(answer, output, expected) in rows {
        let found = compare(rules, answer, output).map_or("AC".into(), |mismatch| {
            mismatch.near_miss.map_or("WA".into(), |near_miss| near_miss.kind())
        });
        assert_eq!(found, expected, "{answer:.60?} against {output:.60?} under {rules}");
    }
}

fn kattis(flags: &str) -> Rules {
    Rules::kattis(&[flags.to_owned()]).unwrap()
}

fn tolerant() -> Rules {
    Rules::new(Mode::Lines, false, Some(1e-6))
}

#[test]
fn lines_mode_names_each_near_miss() {
    let rows = [
        ("1 2 3\n", "1 2 3 ", "AC"),
        ("1 2 3\n", "\u{feff}1 2 3\r\n\r\n", "AC"),
        ("", "\n", "AC"),
        ("1 2 3", "1\n2\n3\n", "whitespace"),
        ("1 2 3", "\n1 2 3", "whitespace"),
        ("YES", "yes", "letter case"),
        ("0.00", "-0.00", "number format"),
        ("0.5", "0.50", "number format"),
        ("0.5 0.333333", "0.50 0.33", "a small numeric error"),
        ("YES 0.5", "yes\n.5", "whitespace, letter case and number format"),
        ("9", "Enter N: 9", "answer amid extra text"),
        ("9\n4", "N:9\nM? Sum=4.\nAgain?", "answer amid extra text"),
        ("7 is prime", "Number: 7 is prime", "answer amid extra text"),
        ("7 is prime", "7 is not prime", "WA"),
        ("prime", "not prime", "WA"),
        ("prime", "not (prime)", "WA"),
        ("prime", "not(prime)", "WA"),
        ("prime", "composite\nN: prime", "WA"),
        ("YES", "N: YES\nNO", "WA"),
        ("1 2", "[1, 2]", "answer amid extra text"),
        ("9", "Enter N: 19", "WA"),
        ("9", "Enter N: -9", "WA"),
        ("1 3", "1 2 3", "WA"),
        ("1 2", "1 2 3", "extra output"),
        ("", "0", "extra output"),
        ("1 2", "1", "too short"),
        ("12", "1", "WA"),
        ("1 2", "", "no output"),
        ("1 2", " \n", "no output"),
        ("1000000007", "1000000008", "WA"),
    ];
    check(&Rules::default(), &rows);
}

#[test]
fn a_near_miss_names_the_setting_that_allows_it() {
    let say = |rules, a, b| compare(&rules, a, b).unwrap().near_miss.unwrap().to_string();
    assert_eq!(
        say(Rules::default(), "1 2", "1\n2"),
        "The output differs only by whitespace; it would pass with `--compare tokens`."
    );
    assert!(say(Rules::new(Mode::Exact, false, None), "1\n", "1").contains("`--compare lines`"));
    assert!(say(Rules::default(), "NO", "No").contains("`ignore_case = true`"));
    assert!(say(tolerant(), "0.5 0.25", "0.5005 0.25002").contains("`--tolerance 1e-3`"));
    assert!(say(kattis("case_sensitive"), "NO", "No").ends_with("pass without `case_sensitive`."));
}

#[test]
fn a_near_miss_holds_for_the_whole_output() {
    let middle = "7\n".repeat(CAPACITY);
    let answer = format!("YES\n{middle}1\n");
    for (start, end, kind) in [
        ("yes", "1", "letter case"),
        ("yes", "2", "WA"),
        ("yes", "1.0", "letter case and number format"),
        ("Answer: YES", "1", "answer amid extra text"),
        ("Answer: YES", "2", "WA"),
    ] {
        check(&Rules::default(), &[(&answer, &format!("{start}\n{middle}{end}\n"), kind)]);
    }
}

#[test]
fn a_tolerance_covers_finite_decimals_only() {
    let rows = [
        ("0.0", "1e-9", "AC"),
        ("2.0", "2", "AC"),
        ("0", "-0.0", "AC"),
        ("0", "-0", "AC"),
        ("inf", "inf", "AC"),
        ("0.1", "0.100001", "AC"),
        ("1e9", "1000000999.0", "AC"),
        ("1 2\n3", " 1  2\n3", "AC"),
        ("1 2\n3", "1\n2 3", "whitespace"),
        ("0.1", "0.1000011", "a small numeric error"),
        ("inf", "0", "WA"),
        ("inf", "infinity", "WA"),
        ("nan", "NaN", "letter case"),
        ("1.5", "nan", "WA"),
        ("1.5", "1e999", "WA"),
        ("1e999", "2e999", "WA"),
        ("-5.5", "5.5", "WA"),
        ("1000000007", "1000000008", "WA"),
    ];
    check(&tolerant(), &rows);
}

#[test]
fn numbers_may_be_longer_than_the_buffer() {
    let digits = "3".repeat(2 * CAPACITY);
    let zeros = "0".repeat(2 * CAPACITY);
    let rows: [(&str, &str, &str); 6] = [
        (&format!("{digits}1"), &format!("{digits}2"), "WA"),
        (&digits, &format!("+00{digits}"), "AC"),
        ("0.3333333", &format!("0.{digits}"), "AC"),
        (&format!("0.{digits}1"), &format!("0.{digits}2"), "AC"),
        (&format!("0.{digits}1"), &format!("0.{digits}x"), "WA"),
        ("-1.5", &format!("-15{zeros}e-{}", zeros.len() + 1), "AC"),
    ];
    check(&tolerant(), &rows);
}

#[test]
fn kattis_flags_mean_what_they_do_there() {
    check(&kattis(""), &[("Yes 1", "yES\x0b\n1", "AC"), ("1.0", "1", "number format")]);
    check(&kattis(""), &[("É", "é", "WA"), ("1", "\u{feff}1", "WA"), ("\u{feff}1", "1", "AC")]);
    check(&kattis("space_change_sensitive"), &[("a\n", "A\n", "AC"), ("a\n", "a", "whitespace")]);
    check(&kattis("float_relative_tolerance 0.1"), &[("100", "109", "AC"), ("0", "0.05", "WA")]);
    check(&kattis("float_absolute_tolerance 0.1"), &[("100", "101", "WA"), ("0", "0.05", "AC")]);
    check(&kattis("float_tolerance 9 float_tolerance 0.5"), &[("1", "2", "WA"), ("1", "x", "WA")]);
    for flags in ["float_tolerance", "float_tolerance -1", "float_tolerance nan", "ignore_case"] {
        let error = Rules::kattis(&[flags.to_owned()]).unwrap_err();
        assert!(flags.split(' ').all(|word| error.contains(word)), "{error}");
    }
    assert!(!kattis("case_sensitive space_change_sensitive").is_exact());
}

#[test]
fn rules_describe_themselves() {
    assert_eq!(Rules::default().to_string(), "lines");
    assert_eq!(
        Rules::new("tokens".parse().unwrap(), true, Some(1e-6)).to_string(),
        "tokens, ignoring case, tolerance 1e-6"
    );
    assert_eq!(
        kattis("case_sensitive float_relative_tolerance 0.01").to_string(),
        "Kattis tokens, relative tolerance 0.01"
    );
}

#[test]
fn an_answer_is_decoded_except_in_exact_mode() {
    let text = "뱀 1\r\n".repeat(CAPACITY / 4);
    for answer in [utf16(&text, u16::to_le_bytes), format!("\u{feff}{text}").into_bytes()] {
        assert_eq!(compare(&Rules::default(), &answer, text.replace('\r', "")), None);
        assert_eq!(compare(&kattis(""), &answer, &answer), None);
        assert!(compare(&Rules::new(Mode::Exact, false, None), &answer, &text).is_some());
    }
}

#[test]
fn an_excerpt_is_small_and_centred() {
    let line = "뱀".repeat(CAPACITY);
    let mismatch = compare(&Rules::default(), format!("a\n{line}가\n"), format!("a\n{line}각\n"));
    let Excerpt { line: 2, column, head, tail, more: false, .. } = mismatch.unwrap().output else {
        panic!("the difference is on the last line");
    };
    assert_eq!(column, CAPACITY as u64 + 1);
    assert!(head.cut && str::from_utf8(&head.text).unwrap().ends_with("뱀뱀"));
    assert_eq!(tail, Line { text: "각\n".into(), cut: false });

    let rows = format!("{}\n", "x".repeat(299)).repeat(40);
    let text = |middle| format!("{rows}{:x<200}{middle}{rows}", "");
    let mismatch = compare(&Rules::default(), text(1), text(2)).unwrap();
    let stored = serde_json::to_string(&mismatch).unwrap();
    assert!(stored.len() < 5 << 10, "{} bytes", stored.len());
    assert_eq!(serde_json::from_str::<Mismatch>(&stored).unwrap(), mismatch);
}

#[test]
fn a_hopeless_output_is_not_read_to_its_end() {
    let mut output = io::repeat(b'y').take(1 << 30);
    let mismatch = Comparer::new().compare(&Rules::default(), &mut &b"1\n"[..], &mut output);
    assert!(mismatch.unwrap().unwrap().output.more);
    assert!(output.limit() > (1 << 30) - (1 << 20));
}

#[test]
fn a_failed_read_is_an_error_and_not_a_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let mut answer = b"1\n".chain(std::fs::File::open(folder.path()).unwrap());
    assert!(Comparer::new().compare(&Rules::default(), &mut answer, &mut &b"1\n"[..]).is_err());
}

/// The definition of the rules, on whole texts.
mod naive {
    use std::sync::LazyLock;

    use super::*;

    const SPACE: [char; 6] = [' ', '\t', '\n', '\x0b', '\x0c', '\r'];
    static DECIMAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$").unwrap());

    pub fn tokens(text: &str) -> Vec<&str> {
        text.split(SPACE).filter(|token| !token.is_empty()).collect()
    }

    pub fn same_token(rules: &Rules, a: &str, b: &str) -> bool {
        if a == b || rules.ignore_case && a.eq_ignore_ascii_case(b) {
            return true;
        }
        let Some(Tolerance { absolute, relative }) = rules.tolerance else { return false };
        if let (Ok(a), Ok(b), false) = (a.parse::<i128>(), b.parse::<i128>(), rules.kattis) {
            return a == b;
        }
        let number = |token: &str| {
            token.parse::<f64>().ok().filter(|value| value.is_finite() && DECIMAL.is_match(token))
        };
        let close = |(a, b): (f64, f64)| (a - b).abs() <= absolute.max(relative * a.abs());
        number(a).zip(number(b)).is_some_and(close)
    }

    pub fn same_tokens(rules: &Rules, a: &[&str], b: &[&str]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_token(rules, a, b))
    }

    /// The text with each token as an `x`, and without the whitespace that the rules ignore.
    fn layout(rules: &Rules, text: &str) -> String {
        let mut marks: Vec<_> =
            text.chars().map(|one| if SPACE.contains(&one) { one } else { 'x' }).collect();
        marks.dedup_by(|a, b| (*a, *b) == ('x', 'x'));
        let text = String::from_iter(marks);
        let lines = text.trim_end().split('\n').map(|line| match rules.tolerance {
            Some(_) => line.replace(SPACE, ""),
            None => line.trim_end().to_owned(),
        });
        match rules.mode {
            Mode::Exact => text.clone(),
            Mode::Lines => lines.collect::<Vec<_>>().join("\n"),
            Mode::Json | Mode::Contains => unreachable!("only the streaming modes are drawn"),
            Mode::Tokens => String::new(),
        }
    }

    pub fn equal(rules: &Rules, a: &str, b: &str) -> bool {
        same_tokens(rules, &tokens(a), &tokens(b)) && layout(rules, a) == layout(rules, b)
    }
}

/// Tokens in one family are often equal under some rules. No error lies on a tolerance's edge.
const FAMILIES: [&[&str]; 9] = [
    &["yes", "YES", "Yes", "yess", "N:yes"],
    &["7", "007", "+7", "7.0", "7.", "8", "70e-1", "7.0003", "-7"],
    &["0", "-0", "0.0000000", "-.0", "3e-8", "3E-8", "0.0003", "0e99999999999999999999"],
    &["123456789012345678901", "123456789012345678902", "0123456789012345678901"],
    &["inf", "INF", "nan", "1e999", "1E999", "-inf"],
    &["뱀뱀뱀", "뱀뱀밤", "뱀"],
    &["1.5", "1.5e", "1.5.0", "+-1.5", ".", "1.50", "1.5e+0", "15-1"],
    &["\0\x1f!", "\0\x1f\x01\x02\x03\x04\x05\x06\x07\x08"],
    &["a", ""],
];
const GAPS: [&str; 10] =
    [" ", "\n", "\r\n", " \n", "  ", "\n\n", "\t\x0b", "\n ", " \r\n \x0c\n", "            \n"];

/// An answer, and an output that differs from it here and there.
pub fn texts() -> impl Strategy<Value = (String, String)> {
    let change = |odds| prop::option::weighted(odds, 0..90usize);
    let step = (select(&FAMILIES[..]), 0..90usize, change(0.15), 0..90usize, change(0.15));
    (vec(step, 0..12), any::<[bool; 2]>()).prop_map(|(steps, trim)| {
        let (mut answer, mut output) = (String::new(), String::new());
        for (family, token, other_token, gap, other_gap) in steps {
            let write =
                |token, gap| [family[token % family.len()], GAPS[gap % GAPS.len()]].concat();
            answer += &write(token, gap);
            output += &write(other_token.unwrap_or(token), other_gap.unwrap_or(gap));
        }
        let finish = |text: String, trim| if trim { text.trim_end().to_owned() } else { text };
        (finish(answer, trim[0] && trim[1]), finish(output, trim[0]))
    })
}

pub fn any_rules() -> impl Strategy<Value = Rules> {
    let mode = select(&[Mode::Lines, Mode::Tokens, Mode::Exact][..]);
    (mode, any::<bool>(), select(&[None, None, Some(0.0), Some(1e-6)][..]), any::<bool>()).prop_map(
        |(mode, ignore_case, tolerance, kattis)| Rules {
            kattis: kattis && mode != Mode::Lines,
            ..Rules::new(mode, ignore_case, tolerance)
        },
    )
}

fn assert_true_of_the_whole(near_miss: NearMiss, rules: &Rules, answer: &str, output: &str) {
    let (a, b) = (naive::tokens(answer), naive::tokens(output));
    let shared = a.len().min(b.len());
    let prefix = naive::same_tokens(rules, &a[..shared], &b[..shared]);
    assert!(match near_miss {
        NearMiss::Form(form) => {
            let mut looser = rules.clone();
            looser.mode = form.whitespace.unwrap_or(rules.mode);
            looser.ignore_case |= form.case;
            if let Some(numbers) = form.numbers {
                let digits = if let Numbers::Error { digits } = numbers { digits } else { 9 };
                looser.tolerance = Some(Tolerance::both(0.1f64.powi(digits.into())));
            }
            naive::equal(&looser, answer, output)
        }
        NearMiss::AmidText => {
            let mut rest = b.iter();
            let same = |a, b: &str| naive::same_token(rules, a, b);
            let bare = |b: &str| b.trim_start_matches("N:").trim_end_matches('.').to_owned();
            a.iter().all(|a| rest.any(|b| same(a, b) || same(a, &bare(b))))
        }
        NearMiss::ExtraOutput => prefix && b.len() > a.len(),
        NearMiss::TooShort => prefix && (1..a.len()).contains(&b.len()),
        NearMiss::NoOutput => b.is_empty(),
    });
}

fn assert_taken_from(excerpt: &Excerpt, text: &str) {
    let lines: Vec<_> = text.split_inclusive('\n').chain([""]).collect();
    let at = excerpt.line as usize - 1;
    let split = lines[at].chars().take(excerpt.column as usize - 1).map(char::len_utf8).sum();
    let (head, tail) = lines[at].as_bytes().split_at(split);
    assert!(head.ends_with(&excerpt.head.text));
    assert_eq!(excerpt.head.cut, head.len() > excerpt.head.text.len());
    let above = lines[..at].iter().rev().map(|line| line.as_bytes());
    let below = [tail].into_iter().chain(lines[at + 1..].iter().map(|line| line.as_bytes()));
    let kept_below = [&excerpt.tail].into_iter().chain(&excerpt.after);
    for (kept, line) in excerpt.before.iter().rev().zip(above).chain(kept_below.zip(below)) {
        assert!(line.starts_with(&kept.text));
        assert_eq!(kept.cut, line.len() > kept.text.len());
    }
    assert!(excerpt.more || lines[at + excerpt.after.len()..].iter().skip(1).all(|l| l.is_empty()));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn streaming_agrees_with_the_definition(
        (answer, output) in texts(),
        rules in any_rules(),
        window in 6..30usize,
        spare in 0..40usize,
        mut sizes in vec(0..20usize, 1..5),
    ) {
        sizes.push(1);
        let mut tiny = Comparer::with_sizes(window, 4 * window + spare);
        let (a, b) = (answer.as_bytes(), output.as_bytes());
        let whole = tiny.compare(&rules, &mut &*a, &mut &*b).unwrap();
        let (mut a, mut b) = (in_pieces(a, &sizes), in_pieces(b, &sizes[1..]));
        assert_eq!(tiny.compare(&rules, &mut a, &mut b).unwrap(), whole);

        let results = [whole, compare(&rules, &answer, &output)];
        let places = results.each_ref().map(|result| {
            result.as_ref().map(|mismatch| (mismatch.output.line, mismatch.output.column))
        });
        assert_eq!(places[0], places[1]);
        assert_eq!(places[0].is_none(), naive::equal(&rules, &answer, &output));
        for mismatch in results.iter().flatten() {
            assert_taken_from(&mismatch.answer, &answer);
            assert_taken_from(&mismatch.output, &output);
            if let Some(near_miss) = mismatch.near_miss {
                assert_true_of_the_whole(near_miss, &rules, &answer, &output);
            }
            if naive::equal(&Rules::new(Mode::Tokens, true, None), &answer, &output) {
                assert!(matches!(mismatch.near_miss, Some(NearMiss::Form(_))));
            }
        }
    }

    #[test]
    fn exact_mode_finds_the_first_differing_byte(len in 0..3000usize, at in 0..3000usize) {
        let answer: Vec<u8> = (0..=len).map(|at| b"ab c\nd"[at * at % 6]).collect();
        let (mut output, at) = (answer.clone(), at % answer.len());
        output[at] = b'?';
        let found = compare(&Rules::new(Mode::Exact, false, None), &answer, output).unwrap().output;
        let lines: Vec<_> = answer[..at].split(|&byte| byte == b'\n').collect();
        assert_eq!(found.line as usize, lines.len());
        assert_eq!(found.column as usize, lines[lines.len() - 1].len() + 1);
    }
}
