use proptest::collection::vec;
use proptest::prelude::*;

use super::tests::{check, compare};
use super::*;
use crate::base::text::tests::seeded;

fn mode(mode: Mode) -> Rules {
    Rules::new(mode, false, None)
}

#[test]
fn contains_wants_whole_lines_in_order() {
    let rows = [
        ("b\nd\n", "a\nb  \r\nc\nd", "AC"),
        ("\u{feff}b\r\n\r\n", "a\nb\n", "AC"),
        ("", "anything", "AC"),
        ("d\nb\n", "a\nb\nc\nd\n", "WA"),
        ("b\nb\n", "a\nb\n", "WA"),
        ("prime\n", "not prime\n", "WA"),
        ("1\n", "10\n", "WA"),
        ("9\n", "Hello\nEnter N: 9\n", "answer amid extra text"),
        ("9\n", "\n", "no output"),
    ];
    check(&mode(Mode::Contains), &rows);
    let loose = Rules::new(Mode::Contains, true, Some(1e-3));
    check(&loose, &[("Pi 3.1416", "x\npi  3.14159\n", "AC"), ("Pi 3.1416", "pi 3.2", "WA")]);
    let missing = compare(&mode(Mode::Contains), "b\nz\n", "a\nb\nc\n").unwrap();
    assert_eq!((missing.answer.line, missing.output.line), (2, 3));
}

#[test]
fn json_compares_values() {
    let rows = [
        (r#"{"a": 1, "b": [true, null]}"#, r#"{"b":[true,null],"a":1.0}"#, "AC"),
        ("100 0.05 -0 1e400", "1E+2\n5e-2\n0.0\n10e399", "AC"),
        ("\u{feff}\"é/\"\r\n", r#""\u00e9\/""#, "AC"),
        ("12345678901234567890123", "1.2345678901234567890123e22", "AC"),
        ("12345678901234567890123", "12345678901234567890124", "WA"),
        ("9007199254740993", "9007199254740992", "WA"),
        ("[1, 2]", "[2, 1]", "WA"),
        ("[1, 2]", "1 2", "WA"),
        ("1", "\"1\"", "WA"),
        (r#""a b""#, r#""a  b""#, "WA"),
        (r#"{"]\"":"\\","a":0,"a":[{},[ ]]}"#, r#"{ "a" : [{ }, []], "]\"" : "\\" }"#, "AC"),
        (r#"{"\ud800": "\udc00"}"#, r#"{"\ud800":"\udc00"}"#, "AC"),
        ("[]", "{}", "WA"),
        ("1", "1 2", "WA"),
        ("1", "1,", "WA"),
        ("1", "", "no output"),
    ];
    check(&mode(Mode::Json), &rows);
    let tolerant = Rules::new(Mode::Json, false, Some(1e-3));
    check(&tolerant, &[("[0.3333]", "[0.33333]", "AC"), (r#""a 0.5 b""#, r#""a 0.50 b""#, "WA")]);
    let rows = [
        ("[4e6, 1.5e21]", "[4000001.0, 1.5001e21]", "AC"),
        ("2.0", "2", "AC"),
        ("4000000", "4000001", "WA"),
        (&format!("1{:030}", 0), &format!("1{:030}", 1), "WA"),
    ];
    check(&tolerant, &rows);

    let fault = |output: &str| compare(&mode(Mode::Json), r#"{"a":[1,{"b":2}]}"#, output)?.fault;
    assert_eq!(fault(r#"{"a":[1,{"b":3}]}"#), Some(Fault::JsonValue { path: ".a[1].b".into() }));
    assert!(matches!(fault("{\n'a'"), Some(Fault::NotJson { line: 2, .. })));
    let deep = format!("1\n{}{}", "[".repeat(5000), "]".repeat(5000));
    assert!(matches!(fault(&deep), Some(Fault::NotJson { line: 2, .. })));
}

#[test]
fn whole_texts_are_refused_past_their_limit() {
    let (rules, mut endless) = (mode(Mode::Json), std::io::repeat(b' '));
    let error = Comparer::new().compare(&rules, &mut endless, &mut &b"1"[..]).unwrap_err();
    assert!(error.to_string().contains("at most 16 MiB"), "{error}");
}

#[test]
fn masks_apply_in_order_to_clean_text_and_spare_other_bytes() {
    let masks = [(r"\d+ ms$", "[TIME]"), (r"^(\w+): \[TIME\]", "$1 timed")];
    let masks = masks.map(|(pattern, replacement)| Mask::new(pattern, replacement).unwrap());
    let masked = Rules::default().prepare(&masks, b"\xff 3 ms\r\nload: 12 ms\r\n").unwrap();
    assert_eq!(&*masked, b"\xff [TIME]\nload timed\n");
    assert!(Mask::new("(", "").is_err() && Mask::new(r"\d*", "").is_err());
}

#[test]
fn masks_take_the_letters_of_any_language() {
    let masks = [Mask::new(r"(?i)^état \w+ \p{Hangul}+$", "ok").unwrap()];
    assert_eq!(&*Rules::default().prepare(&masks, "ÉTAT Müller 끝".as_bytes()).unwrap(), b"ok");
}

#[test]
fn a_replacement_names_only_groups_that_exist() {
    let mask = |replacement| Mask::new(r"(\d+) (?<unit>ms)", replacement);
    for wrong in ["$3", "$1x", "${units}", "$$$9", "${}", r"\1", r"\g<unit>"] {
        assert!(mask(wrong).is_err(), "{wrong}");
    }
    let masks = [mask(r"${1}x $unit $$3 $ C:\9é").unwrap()];
    assert_eq!(
        &*Rules::default().prepare(&masks, b"5 ms").unwrap(),
        r"5x ms $3 $ C:\9é".as_bytes()
    );
}

#[test]
fn a_mask_gives_up_when_its_time_is_spent() {
    let mask = Mask::new("a.*z|a", "").unwrap();
    let error = mask.replace(&[b'a'; 1 << 16], std::time::Duration::from_millis(1)).unwrap_err();
    assert!(error.to_string().starts_with("the mask `a.*z|a` takes more than"), "{error}");
}

#[test]
fn hunks_follow_the_rules() {
    let starts = |rules: &Rules, answer: &str, output: &str| {
        let hunks = rules.hunks([answer.as_bytes(), output.as_bytes()], true, false).unwrap();
        Vec::from_iter(hunks.kept.iter().map(|hunk| (hunk.answer.line, hunk.output.line)))
    };
    let lines = mode(Mode::Lines);
    assert_eq!(starts(&lines, "a\nb\nc\nd\ne\n", "b \nc\nx\ne\n\n"), [(1, 1), (4, 3)]);
    assert_eq!(starts(&mode(Mode::Tokens), "1 2\n3 4\n5 6", "1\n2 3\n4\n5 7"), [(3, 4)]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whole_hunks_turn_the_answer_into_the_output(
        texts in [vec(0..4u8, 0..40), vec(0..4u8, 0..40)],
    ) {
        let [answer, output] = texts.map(|text| Vec::from_iter(text.iter().map(|n| format!("{n}\n"))));
        let (wanted, found) = (answer.concat(), output.concat());
        let hunks = mode(Mode::Exact).hunks([wanted.as_bytes(), found.as_bytes()], true, false);
        let mut patched = answer;
        for Hunk { answer, output, .. } in hunks.unwrap().kept.iter().rev() {
            let start = answer.line as usize - 1;
            let new = output.kept.iter().map(|(line, _)| String::from_utf8_lossy(&line.text).into());
            patched.splice(start..start + answer.len as usize, new);
        }
        prop_assert_eq!(patched, output);
    }
}
