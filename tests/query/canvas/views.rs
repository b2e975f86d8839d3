use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::error::ErrorKind;
use tideroot::timeline::{Binding, FlowRole, TrackKind};

use super::build::*;
use crate::support::{ask, seeded};

fn view_of(from_ns: i64, to_ns: i64, pixels: u32, first_row: u32, rows: u32) -> Value {
    let bands = json!([{ "track": 0, "firstRow": first_row, "rows": rows }]);
    json!({ "fromNs": from_ns, "toNs": to_ns, "pixels": pixels, "bands": bands })
}

#[test]
fn tracks_come_by_group_with_memory_first_and_empty_ones_left_out() {
    let trace = loaded(|timeline| {
        add_track(timeline, "Browser", "Häupt", TrackKind::Thread, &[("outer", 0, 9), ("inner", 1, 2)]);
        add_track(timeline, "Browser", "idle", TrackKind::Thread, &[]);
        add_track(timeline, "Memory", "GC", TrackKind::Runtime, &[("pause", 3, 4)]);
    });
    let list = ask(&trace, "tracks", json!({ "filter": "HÄU browser" }));
    assert_eq!(texts(&list["groupNames"]), ["Memory", "Browser"]);
    assert_eq!(texts(&list["names"]), ["GC", "Häupt"]);
    assert_eq!([&list["ids"], &list["rows"], &list["groupEnds"]], [&json!([2, 0]), &json!([1, 2]), &json!([1, 2])]);
    assert_eq!(list["matches"], json!([0, 1]));
}

#[test]
fn a_merged_block_has_its_count_and_the_name_of_its_longest_member() {
    let trace = one_thread(&[("short", 0, 1), ("long", 2, 7), ("last", 8, 10), ("alone", 512, 1024)]);
    let blocks = &ask(&trace, "view", view_of(0, 1024, 64, 0, 1))["blocks"];
    assert_eq!(blocks["counts"], json!([3, 1]));
    assert_eq!(numbers(&blocks["endNs"]), [10.0, 1024.0]);
    assert_eq!(texts(&ask(&trace, "labels", json!({ "ids": blocks["labels"] }))["names"]), ["long", "alone"]);
}

#[test]
fn a_hit_inside_a_merged_block_is_given_apart() {
    let trace = one_thread(&[("all", 0, 1024), ("needle", 0, 1), ("long", 2, 7)]);
    let mut options = view_of(0, 1024, 64, 0, 2);
    options["search"] = json!({ "text": "needle" });
    let hits = &ask(&trace, "view", options)["hits"];
    assert_eq!(["rowEnds", "endNs"].map(|column| numbers(&hits[column])), [vec![0.0, 1.0], vec![1.0]]);
}

#[test]
fn a_file_that_is_still_loading_is_drawn_from_its_own_start() {
    let mut timeline = loading(|timeline| {
        add_track(timeline, "app", "main", TrackKind::Thread, &[("a", 5000, 5100), ("b", 5300, 5400)]);
    });
    assert!(timeline.refresh_preview());
    let draw =
        |command, options| tideroot::query::canvas::preview::<serde_json::Value>(&timeline, command, &options).unwrap();
    assert_eq!(draw("tracks", json!({}))["durationNs"], 400);
    assert_eq!(numbers(&draw("view", view_of(0, 400, 400, 0, 1))["blocks"]["startNs"]), [0.0, 300.0]);
    assert_eq!(
        numbers(&draw("overview", json!({ "fromNs": 0, "toNs": 400, "pixels": 4 }))["load"]),
        [1.0, 0.0, 0.0, 1.0]
    );
}

#[test]
fn the_overview_is_the_mean_number_of_open_slices() {
    let trace = loaded(|timeline| {
        add_track(timeline, "app", "main", TrackKind::Thread, &[("outer", 0, 400), ("inner", 100, 250)]);
        add_track(timeline, "server", "requests", TrackKind::Async, &[("get", 300, 400), ("put", 350, 400)]);
    });
    let load = |options| numbers(&ask(&trace, "overview", options)["load"]);
    assert_eq!(load(json!({ "fromNs": 0, "toNs": 400, "pixels": 4 })), [1.0, 2.0, 1.5, 2.0]);
    assert_eq!(load(json!({ "fromNs": 200, "toNs": 500, "pixels": 3, "group": 0 })), [1.5, 1.0, 0.0]);
}

#[test]
fn the_overview_of_a_search_shows_hits_of_no_length_even_at_the_end() {
    let trace = one_thread(&[("all", 0, 256), ("needle", 64, 64), ("needle", 256, 256)]);
    let options = json!({ "fromNs": 0, "toNs": 256, "pixels": 4, "search": { "text": "needle" } });
    assert_eq!(numbers(&ask(&trace, "overview", options)["load"]), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_counter_keeps_one_spike_among_thousands_of_samples() {
    let trace = loaded(|timeline| {
        let track = add_track(timeline, "app", "queue", TrackKind::Counter, &[]);
        (0..8192).for_each(|ns| timeline.add_counter_value(track, ns, if ns == 5000 { 99.0 } else { 1.0 }));
    });
    let counter = &ask(&trace, "view", view_of(0, 8192, 4, 0, 0))["counters"][0];
    assert_eq!(numbers(&counter["max"]), [1.0, 1.0, 99.0, 1.0]);
    assert_eq!(numbers(&counter["last"]), [1.0; 4]);
}

#[test]
fn a_view_gives_the_arrows_of_its_tracks_up_to_a_limit() {
    let trace = loaded(|timeline| {
        let tracks =
            ["a", "b", "c"].map(|name| add_track(timeline, "app", name, TrackKind::Thread, &[("run", 0, 999)]));
        for (key, from, start_ns) in [("x", 0, 100), ("y", 0, 400), ("z", 1, 700)] {
            timeline.add_flow_point(key, FlowRole::Start, tracks[from], start_ns, Binding::Enclosing);
            timeline.add_flow_point(key, FlowRole::Finish, tracks[2], start_ns + 50, Binding::Enclosing);
        }
    });
    let flows = |from_ns, max_flows: u32| {
        let mut options = view_of(from_ns, 1000, 1000, 0, 1);
        options["maxFlows"] = max_flows.into();
        let view = ask(&trace, "view", options);
        (view["flows"].as_array().unwrap().len(), view["flowsLeftOut"] == true)
    };
    assert_eq!([flows(0, 9), flows(0, 1), flows(120, 9)], [(2, false), (1, true), (1, false)]);
}

#[test]
fn absurd_views_are_answered_or_refused() {
    let trace = one_thread(&[("a", 0, 10)]);
    for (from_ns, to_ns, pixels, blocks) in [(i64::MIN, i64::MAX, 0, 1), (0, 10, u32::MAX, 1), (20, -20, 9, 0)] {
        let view = ask(&trace, "view", view_of(from_ns, to_ns, pixels, 0, 1));
        assert_eq!(numbers(&view["blocks"]["counts"]).len(), blocks);
    }
    assert_eq!(ask(&trace, "view", view_of(0, 10, 9, u32::MAX - 1, 5))["blocks"]["counts"], json!([]));
    let refusal = |command, options| tideroot::query::ask(&trace, command, options).unwrap_err().kind;
    assert_eq!(refusal("view", view_of(0, 10, 9, 0, u32::MAX)), ErrorKind::Usage);
    assert_eq!(refusal("labels", json!({ "ids": [7] })), ErrorKind::NotFound);
    assert_eq!(refusal("slice", json!({ "slice": { "track": 0, "lane": 0, "ordinal": 1 } })), ErrorKind::NotFound);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_view_is_the_slices_grouped_by_row_and_pixel(
        spans in any_spans(), shift in 0..7u32, first_pixel in 0..8i64, pixels in 1..90u32, first_row in 0..4u32,
    ) {
        let trace = one_thread(&spans);
        let (from_ns, to_ns) = (first_pixel << shift, (first_pixel + i64::from(pixels)) << shift);
        let blocks = &ask(&trace, "view", view_of(from_ns, to_ns, pixels, first_row, 6))["blocks"];

        let slices = placed_slices(&trace);
        let (mut starts, mut counts, mut row_ends) = (Vec::new(), Vec::new(), Vec::new());
        for row in first_row..first_row + 6 {
            let on_row = slices.iter().filter(|placed| placed.1 == row).map(|placed| placed.2);
            let shown = on_row.filter(|slice| slice.start_ns < to_ns && (slice.end_ns > from_ns || slice.start_ns >= from_ns));
            for block in shown.collect::<Vec<_>>().chunk_by(|a, b| a.start_ns >> shift == b.start_ns >> shift) {
                starts.push(block[0].start_ns as f64);
                counts.push(block.len() as f64);
            }
            row_ends.push(starts.len() as f64);
        }
        prop_assert_eq!(["startNs", "counts", "rowEnds"].map(|column| numbers(&blocks[column])), [starts, counts, row_ends]);
    }
}
