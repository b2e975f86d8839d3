//! Flame graphs of slices.

use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::base::steps::run;
use tideroot::profile::analysis::{Direction, Naming, OTHER_NAMES, SliceTree};
use tideroot::timeline::TimeRange;
use tideroot::trace::Trace;

use crate::analysis::{Seen, scope, seen};
use crate::support::{ask, column, seeded};
use crate::traces::{add_thread, build, random_trace};

fn boxes(trace: &Rc<Trace>, options: Value) -> Vec<Value> {
    ask(trace, "flame", options)["boxes"].as_array().unwrap().clone()
}

fn number(shown: &Value, field: &str) -> i64 {
    shown[field].as_i64().unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_box_holds_the_slices_on_its_path(given in random_trace(), zoomed in 0..40usize, bottom_up in any::<bool>()) {
        let trace = given.build();
        let seen = seen(&trace, given.range);
        let mut slow = BTreeMap::<Vec<&str>, (i64, i64, bool)>::new();
        for Seen { path, total, .. } in &seen {
            let path: Vec<_> = path.iter().map(|&name| trace.timeline.names.get(name)).collect();
            let (paths, weight_ns): (Vec<_>, _) = match bottom_up {
                true => ((1..=path.len()).map(|length| path[..length].to_vec()).collect(), total.self_ns),
                false => (vec![path.iter().rev().copied().collect()], total.total_ns),
            };
            for path in paths {
                let entry = slow.entry(path).or_default();
                *entry = (entry.0 + 1, entry.1 + weight_ns, entry.2 || total.unfinished > 0);
            }
        }
        slow.retain(|_, total| total.1 > 0);
        let focus = slow.keys().nth(zoomed).cloned().unwrap_or_default();
        let options = json!({ "fromNs": given.range.from, "toNs": given.range.to, "bottomUp": bottom_up, "focus": focus });
        let boxes = boxes(&trace, options);
        prop_assert_eq!(number(&boxes[0], "totalNs"), seen.iter().map(|seen| seen.total.self_ns).sum::<i64>());

        let (mut paths, mut shown) = (vec![Vec::new()], BTreeMap::new());
        for found in &boxes[1..] {
            let (parent, end) = (number(found, "parent") as usize, |of| number(of, "offsetNs") + number(of, "totalNs"));
            prop_assert!(number(&boxes[parent], "offsetNs") <= number(found, "offsetNs"));
            prop_assert!(end(found) <= end(&boxes[parent]) - number(&boxes[parent], "selfNs"));
            paths.push([&paths[parent][..], &[found["name"].as_str().unwrap()]].concat());
            let figures = (number(found, "count"), number(found, "totalNs"), found["hasUnfinished"] == true);
            shown.extend((found["merged"] == 0).then(|| (paths[paths.len() - 1].clone(), figures)));
        }
        let whole_ns = number(&boxes[focus.len()], "totalNs");
        slow.retain(|path, total| focus.starts_with(path) || (path.starts_with(&focus) && total.1 * 4000 >= whole_ns));
        prop_assert_eq!(shown, slow);
    }
}

/// Requests of 10 ns, each with a name of its own and a query inside, then one long slice.
fn requests(count: i64, long_ns: i64) -> Rc<Trace> {
    let names: Vec<_> = (0..count).map(|index| format!("GET /{index}")).collect();
    let request = |(name, at): (_, i64)| [(name, at * 10, at * 10 + 10), ("query", at * 10 + 1, at * 10 + 5)];
    let mut slices: Vec<_> = names.iter().map(String::as_str).zip(0..).flat_map(request).collect();
    slices.push(("late", count * 10, count * 10 + long_ns));
    build(|timeline| _ = add_thread(timeline, "main", &slices))
}

#[test]
fn narrow_names_share_boxes_that_open_when_zoomed() {
    let trace = requests(6000, 20_000);
    let totals = |boxes: &[Value], field: &str, value: i64| {
        Vec::from_iter(boxes.iter().skip(1).filter(|found| found[field] == value).map(|found| number(found, "totalNs")))
    };
    let all = boxes(&trace, json!({ "search": { "text": "GET /799" } }));
    assert_eq!(totals(&all, "depth", 1), [&[20_000], &[4000; 15][..]].concat());
    assert_eq!((&all[3]["name"], &all[3]["count"]), (&json!("400 names"), &json!(400)));
    assert_eq!([&all[2]["found"], &all[3]["found"]], [false, true]);

    let zoomed = boxes(&trace, json!({ "focus": [all[3]["step"]] }));
    assert_eq!([1, 2, 3].map(|depth| totals(&zoomed, "depth", depth)), [vec![4000], vec![10; 400], vec![4; 400]]);
    assert_eq!(zoomed[2]["name"], "GET /400");

    let callers = boxes(&trace, json!({ "bottomUp": true }));
    assert_eq!([0, 1].map(|parent| totals(&callers, "parent", parent).iter().sum::<i64>()), [80_000, 24_000]);
}

#[test]
fn too_many_paths_lose_no_time_and_no_large_name() {
    let crowded = |trace: &Trace| {
        let tree = run(async |pace| SliceTree::new(&[scope(trace, TimeRange::ALL)], false, 100, pace).await.unwrap());
        let naming = Naming { name_of: &|_| "", is_sought: &|_| false };
        let (boxes, _) = run(async |pace| tree.weighted.flame(Direction::TopDown, &[], naming, pace).await);
        assert!(tree.truncated);
        Vec::from_iter(boxes.iter().map(|found| (found.key, found.total.value)))
    };
    let trace = requests(500, 1_000_000);
    let [late, query] = ["late", "query"].map(|name| trace.timeline.names.find(name).map(|name| name.0));
    assert_eq!(crowded(&trace)[1..], [(late, 1e6), (Some(OTHER_NAMES), 5000.0), (query, 2000.0)]);
    assert_eq!(crowded(&requests(500, 10))[..2], [(None, 5010.0), (Some(OTHER_NAMES), 4510.0)]);
}

#[test]
fn two_ranges_are_compared_in_totals_or_in_shares() {
    let slices = [("frame", 0, 10), ("gone", 0, 5), ("frame", 100, 140), ("new", 100, 130)];
    let trace = build(|timeline| _ = add_thread(timeline, "main", &slices));
    for (shares, deltas, bases) in [(false, [30, 5, -5], [10, 10, 0, 5]), (true, [30, -10, -20], [40, 40, 0, 20])] {
        let diff = ask(&trace, "diffTime", json!({ "fromNs": 50, "base": { "toNs": 50 }, "shares": shares }));
        assert_eq!(column(&diff, "name"), ["new", "frame", "gone"]);
        assert_eq!(column(&diff, "selfNsDelta"), deltas);
        let boxes = boxes(&trace, json!({ "fromNs": 50, "base": diff["before"], "shares": shares }));
        assert_eq!(Vec::from_iter(boxes.iter().map(|found| number(found, "baseNs"))), bases);
        assert_eq!(Vec::from_iter(boxes.iter().map(|found| number(found, "totalNs"))), [40, 40, 30, 0]);
    }
}
