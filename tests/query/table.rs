//! The sorter of all tables.

use std::cmp::Reverse;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use tideroot::base::steps::{Progress, Steps, run};
use tideroot::query::table::Ranking;

use crate::support::{ask, column, open, seeded};

const TRACE: &str = r#"[{"ph":"X","name":"outer","ts":0,"dur":10},{"ph":"X","name":"b","ts":1,"dur":4},
                        {"ph":"X","name":"a","ts":5,"dur":4}]"#;

#[test]
fn a_field_is_named_with_or_without_its_unit_and_names_break_ties() {
    let names = |options| column(&ask(&open(TRACE), "stats", options), "name");
    assert_eq!(names(json!({})), ["outer", "a", "b"]);
    assert_eq!(names(json!({ "sort": "self" })), ["a", "b", "outer"]);
    assert_eq!(names(json!({ "sort": "selfNs", "ascending": true })), ["outer", "a", "b"]);
    assert_eq!(names(json!({ "sort": "name", "offset": 1 })), ["b", "outer"]);
    let refusal = tideroot::query::ask(&open(TRACE), "stats", json!({ "sort": "sel" })).unwrap_err();
    assert!(refusal.message.starts_with("cannot sort by \"sel\": choose from totalNs"), "{refusal}");
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_page_of_a_ranking_is_that_of_a_full_sort(
        count in 0..40_000u32,
        distinct_keys in 1..50_000u64,
        pages in vec((0..40_000usize, 0..3000usize, 0..4), 1..6),
    ) {
        let key = |item: u32| (Reverse(u64::from(item).wrapping_mul(0x9e37_79b9_7f4a_7c15) % distinct_keys), item);
        let mut sorted: Vec<_> = (0..count).collect();
        let (ranking, compare) = (&Ranking::new(sorted.clone()), &|a: u32, b: u32| key(a).cmp(&key(b)));
        sorted.sort_by_key(|&item| key(item));
        for (offset, limit, steps_before_cancel) in pages {
            let page = offset.min(sorted.len())..(offset + limit).min(sorted.len());
            let mut cancelled = Steps::new(|pace| async move { ranking.page(0..count as usize / 2, compare, &pace).await });
            (0..steps_before_cancel).all(|_| matches!(cancelled.step(), Progress::Working(_)));
            prop_assert_eq!(&run(async |pace| ranking.page(page.clone(), compare, pace).await)[..], &sorted[page]);
        }
    }
}
