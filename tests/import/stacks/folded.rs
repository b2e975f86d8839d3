use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use super::top;
use crate::support::{ask, open, seeded, try_open, warnings};

#[test]
fn names_hold_spaces_and_numbers_and_counts_have_fractions() {
    let trace = open(
        "# mode: wall\r\n[unknown];read line 2 4.25\r\n\r\n[unknown];{closure#0}\t7.\r\nno count\r\n 2\r\n[unknown];never 0",
    );
    assert_eq!(
        top(&trace, json!({})),
        ["samples 13.25 count", "{closure#0} 7 7", "read line 2 4.25 4.25", "[unknown] 0 11.25"]
    );
    assert!(warnings(&trace, "skipped")[0].contains("does not end in a count"));
}

#[test]
fn how_a_method_was_compiled_does_not_split_its_row() {
    assert_eq!(
        top(&open("a.B.f_[j];a.B.f_[i] 5000000000\na.B.f_[0];read_[k] 1\n"), json!({}))[1],
        "a.B.f 5000000000 5000000001"
    );
}

#[test]
fn a_line_stands_for_as_many_samples_as_it_counts() {
    assert_eq!(ask(&open("main;read 12\nmain;write 3\n"), "top", json!({}))["rows"][0]["samples"], 12);
}

#[test]
fn stacks_of_one_frame_need_no_separator() {
    let trace = open("<module> (shop.py:3) 50\nidle loop 2\nMap<int, long>::at 7\n");
    assert_eq!(top(&trace, json!({}))[..2], ["samples 59 count", "<module> (shop.py:3) 50 50"]);
    assert_eq!(top(&open("main (a.py:1) 5\n"), json!({}))[0], "samples 5 count");
    assert_eq!(top(&open("main 5\nread 3\n"), json!({}))[0], "samples 8 count");
}

#[test]
fn names_that_all_end_in_numbers_are_no_difference() {
    let trace = open("m;worker 1 5\nm;worker 2 9\nm;worker 3 1\nm;worker 4 2\n");
    assert_eq!(top(&trace, json!({}))[..2], ["samples 17 count", "worker 2 9 9"]);
}

#[test]
fn a_difference_has_both_counts() {
    let trace = open("m;a 1 5\nm;b 4 2\nm;c 1 1\nm;d 0 0\n");
    assert_eq!(top(&trace, json!({}))[..2], ["samples 8 count", "a 5 5"]);
    assert_eq!(
        top(&trace, json!({ "measure": "samples_change" })),
        ["samples_change 2 count", "a 4 4", "m 0 2", "b -2 -2"]
    );
}

#[test]
fn other_text_with_numbers_is_not_taken_for_stacks() {
    for text in [
        "goroutine profile: total 38\n37 @ 0x47e64e 0x4158ee\n",
        "1 2\n3 4\n",
        "nodejs 22.1\n",
        "step one; took 3\nstep two; took 4\n",
    ] {
        assert!(try_open(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn sharing_the_line_before_changes_nothing(stacks in vec(vec("[aä]{1,2}", 2..5), 1..20)) {
        let mut expected = BTreeMap::new();
        stacks.iter().for_each(|stack| *expected.entry(stack.join(";")).or_insert(0) += 1);
        let flame = ask(&open(String::from_iter(stacks.iter().map(|stack| stack.join(";") + " 1\n"))), "profileFlame", json!({}));
        let (mut paths, mut found) = (vec![String::new()], BTreeMap::new());
        for shown in &flame["boxes"].as_array().unwrap()[1..] {
            paths.push(format!("{};{}", paths[shown["parent"].as_u64().unwrap() as usize], shown["name"].as_str().unwrap()));
            found.extend(shown["self"].as_u64().filter(|&own| own > 0).map(|own| (paths[paths.len() - 1][1..].to_owned(), own)));
        }
        prop_assert_eq!(found, expected);
    }
}
