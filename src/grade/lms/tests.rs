use super::*;

fn listed(names: &[&str]) -> Vec<ListedName> {
    let listed = |name: &&str| ListedName {
        name: name.trim_end_matches('/').into(),
        is_folder: name.ends_with('/'),
    };
    names.iter().map(listed).collect()
}

fn read(names: &[&str]) -> (Layout, Vec<String>) {
    let entries = listed(names);
    let show = |Label { id, name, late, content, .. }| {
        let late = if late { " late" } else { "" };
        format!("{id} {}{late} {content:?}", name.unwrap_or("-".into())).replace('"', "")
    };
    let layout = detect(&entries).unwrap();
    (layout, labels(layout, &entries, &FileTypes::new(["py"])).into_iter().map(show).collect())
}

#[test]
fn canvas_names_give_id_name_lateness_and_file() {
    let (layout, labels) = read(&[
        "학생하나_LATE_11_900_1_2_main.py",
        "team_a2_12_901_Main-1.java",
        "LATE_anon_x7Yq2_902_a.c",
        "typed_13_text.html",
        "added.py",
    ]);
    assert_eq!(layout, Layout::Canvas);
    let expected = [
        "11 학생하나 late File(1_2_main.py)",
        "12 team_a2 File(Main-1.java)",
        "x7Yq2 - late File(a.c)",
        "13 typed Text",
        "added - File(added.py)",
    ];
    assert_eq!(labels, expected);
}

#[test]
fn plain_names_that_resemble_canvas_merge_nobody() {
    for names in [["a_2026_01_hw.py", "b_2026_02_hw.py"], ["hw_1_2_a.py", "hw_1_2_b.py"]] {
        assert_eq!(read(&names).0, Layout::Plain);
    }
    let expected = ["a.b - File(a.b.py)", "a.b - Folder", "c - File(c.tar.gz)"];
    assert_eq!(read(&["a.b.py", "a.b/", "c.tar.gz"]).1, expected);
}

#[test]
fn a_canvas_name_may_end_in_a_number_and_a_file_start_with_one() {
    let teams = ["team_1_5501_9001_a.py", "team_2_5502_9002_a.py", "team_1_5501_9004_b.py"];
    let expected = ["5501 team_1 File(a.py)", "5502 team_2 File(a.py)", "5501 team_1 File(b.py)"];
    assert_eq!(read(&teams).1, expected);
    assert_eq!(read(&teams[..2]).1, expected[..2]);
    let mixed = read(&[teams[0], "a_7_9003_a.py", "b_8_9005_20261234_a.py"]).1;
    assert_eq!(mixed, [expected[0], "7 a File(a.py)", "8 b File(20261234_a.py)"]);
}

#[test]
fn moodle_folders_and_flat_files_are_read() {
    let (layout, labels) = read(&[
        "S One_7_assignsubmission_file/",
        "S Two_8_assignsubmission_file_/",
        "S Three_9_assignsubmission_file_my_main.c",
        "S Three_9_assignsubmission_onlinetext/",
    ]);
    assert_eq!(layout, Layout::Moodle);
    let expected =
        ["7 S One Folder", "8 S Two Folder", "9 S Three File(my_main.c)", "9 S Three Text"];
    assert_eq!(labels, expected);
}

#[test]
fn blackboard_titles_and_usernames_may_hold_underscores() {
    let (layout, labels) = read(&[
        "HW_1_s_01_attempt_2026-03-01-10-00-00_a_b.py",
        "HW_1_t02_attempt_2026-03-01-10-00-00.txt",
    ]);
    assert_eq!(layout, Layout::Blackboard);
    assert_eq!(labels, ["s_01 - File(a_b.py)", "t02 - Receipt"]);
}

#[test]
fn the_number_that_canvas_adds_is_found() {
    assert_eq!(unnumbered("Main-1.java").unwrap(), "Main.java");
    assert_eq!(unnumbered("a-b-12.tar.gz").unwrap(), "a-b.tar.gz");
    assert_eq!(unnumbered("a-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab.c").unwrap(), "a.c");
    assert_eq!(unnumbered("boj-3190.py"), None);
}

#[test]
fn blackboard_has_its_word_for_an_attempt_in_any_language() {
    let names = ["L_s1_poging_2026-03-01-10-00-00_a.py", "L_s2_poging_2026-03-01-10-00-00.txt"];
    assert_eq!(read(&names).1, ["s1 - File(a.py)", "s2 - Receipt"]);
    let wordless = ["L_cs_ann_2026-03-01-10-00-00_a.py", "L_cs_bob_2026-03-01-10-00-00_a.py"];
    assert!(matches!(detect(&listed(&wordless)), Err(Unclear::Stamped { .. })));
}

#[test]
fn a_few_names_by_an_lms_are_not_read_as_plain() {
    let (layout, labels) = read(&["A_7_assignsubmission_file_a.c", "b.py", "c.py"]);
    assert_eq!((layout, labels[0].as_str()), (Layout::Moodle, "7 A File(a.c)"));
}

#[test]
fn names_that_follow_an_unknown_system_are_not_guessed_at() {
    for names in [
        &["41-8 - A B - 1 mrt 2026 1000/", "41-8 - A B - 2 mrt 2026 0900/", "late.py"][..],
        &["a 2026-03-01 10.00.zip", "b 2026-03-01 11.30.zip"],
        &["a_20260301T100000.py"],
        &["s1_main.py", "s1_util.py", "s2_main.py", "s2_util.py", "s3_main.py"],
        &["main - A B.py", "util - A B.py", "main - C D.py", "util - C D.py"],
    ] {
        assert!(detect(&listed(names)).is_err(), "{names:?}");
    }
    for names in [
        &["2026-12345.py", "2026-12346.py", "2026_01_15.py", "2026123456789012.py"][..],
        &["hw1_a.py", "hw1_a.pdf", "hw1_b.py", "hw1_b.pdf"],
        &["a_kim.py", "b_kim.py", "c_lee.py", "d_lee.py", "a_park.py"],
        &["a-1/", "a-2/", "b-1/", "b-2/"],
    ] {
        assert_eq!(read(names).0, Layout::Plain, "{names:?}");
    }
}
