//! Heaps on the timeline's clock: when they were taken, when their objects were made, and sampled ones.

use std::rc::Rc;

use serde_json::json;
use tideroot::base::steps::run;
use tideroot::heap::*;
use tideroot::profile::{Code, ProfileBuilder};
use tideroot::timeline::{TimelineBuilder, TrackKind};
use tideroot::trace::Trace;

use crate::sketch::{AMPLE_BYTES, Sketch, index, indexed, listed, repeat};
use crate::support::ask;

/// Ten items made 100 ns apart from the trace's start, and one that nothing holds made with the fourth.
fn recording() -> Rc<Trace> {
    let mut timeline = TimelineBuilder::default();
    timeline.begin_file(None);
    let group = timeline.add_group("app");
    let track = timeline.add_track(group, "loader", TrackKind::Thread);
    let mut profile = ProfileBuilder::default();
    let frames = ["main", "load"].map(|name| profile.frame(Code::named(name)));
    let stack = profile.stack(frames);

    let mut sketch =
        Sketch::new(&format!("<static> --> List -array-> Item[] {} Item#dead", repeat(10, "Item[] -%-> Item#%")));
    for (name, number) in (0..10).map(|number| (format!("Item#{number}"), number)).chain([("Item#dead".to_owned(), 3)])
    {
        let (object, time_ns) = (sketch.object(&name), 1000 + 100 * number);
        sketch.builder.set_allocation(object, Allocation { time_ns, track: Some(track.0), stack: Some(stack.0) });
    }
    sketch.builder.info().time_ns = Some(5000);
    let span = RootSpan { start: 0x7000, size: 64, from_ns: 1050, until_ns: None, track: Some(track.0) };
    sketch.builder.root_mut(RootId(0)).span = Some(span);
    let profile = run(async |pace| profile.finish(&mut timeline, &mut Default::default(), pace).await);
    let timeline = run(async |pace| timeline.finish(&[1000], &mut Default::default(), pace).await);
    index(Trace { timeline, profile, ..Trace::default() }, [sketch.builder], AMPLE_BYTES)
}

#[test]
fn a_chain_leads_to_its_allocation_and_to_its_roots_span() {
    let trace = recording();
    assert_eq!(ask(&trace, "summary", json!({}))["heaps"][0]["timeNs"], 4000);
    let chain = ask(&trace, "chain", json!({ "object": "0x5" }));
    assert_eq!(
        chain["allocation"],
        json!({ "timeNs": 200, "track": 0, "trackName": "loader", "stack": ["load", "main"], "of": null })
    );
    assert_eq!(chain["root"]["span"], json!({ "start": "0x7000", "size": 64, "fromNs": 50, "toNs": null, "track": 0 }));
}

#[test]
fn a_range_lists_the_objects_made_in_it_that_are_still_alive() {
    let trace = recording();
    let rows = &ask(&trace, "leaks", json!({ "fromNs": 200, "toNs": 500 }))["rows"];
    assert_eq!(listed(rows, &["sentence"]), ["The root “a static root” holds 4 Item made in this range, 64 B (33%)."]);
    let objects = ask(
        &trace,
        "objects",
        json!({ "fromNs": 200, "toNs": 500, "select": rows[0]["select"], "sort": "allocatedNs" }),
    );
    assert_eq!(listed(&objects["rows"], &["allocatedNs"]), ["500", "400", "300", "200"]);
    assert_eq!(ask(&trace, "leaks", json!({ "fromNs": 2000 }))["total"], 0);
}

#[test]
fn allocations_cost_their_pixels() {
    let allocations = |pixels: u32| {
        ask(&recording(), "allocations", json!({ "fromNs": 0, "toNs": 999, "pixels": pixels }))["rows"].clone()
    };
    assert_eq!(listed(&allocations(2), &["timeNs", "count"]), ["0 6", "500 5"]);
    assert_eq!(allocations(100).as_array().unwrap().len(), 10);
}

#[test]
fn a_sampled_heap_counts_its_samples_and_invents_no_retained_size() {
    let items = repeat(3, "Item[] -%-> Item#%=0 -data-> byte[]#%=1024");
    let mut sketch = Sketch::new(&format!("<class> --> class:Main=0 -ITEMS-> Item[]=0 {items} byte[]#lost=9000"));
    for name in ["byte[]#0", "byte[]#1", "byte[]#2", "byte[]#lost"] {
        let sample = sketch.object(name);
        sketch.builder.add_sample(sample);
        sketch.builder.set_allocation(sample, Allocation { time_ns: 1500, track: None, stack: None });
    }
    let (holder, item, sample) = (sketch.object("Item[]"), sketch.object("Item#0"), sketch.id("byte[]#0"));
    sketch.builder.skip(holder, item, 9802);
    let trace = indexed(sketch.builder);
    assert_eq!(
        listed(&ask(&trace, "types", json!({}))["rows"], &["name", "count", "retainedBytes"]),
        ["byte[] 4 null"]
    );
    assert_eq!(
        listed(&ask(&trace, "chain", json!({ "object": sample }))["steps"], &["skipped"]),
        ["null", "null", "9802", "null"]
    );
    assert_eq!(ask(&trace, "chain", json!({ "type": "Item" }))["allocation"]["of"], "byte[]");
    assert_eq!(ask(&trace, "chain", json!({ "type": "byte[]" }))["reason"], "not-recorded");
    assert_eq!(
        listed(&ask(&trace, "leaks", json!({}))["rows"], &["retainedBytes", "sentence"]),
        [
            "null Item[] Main.ITEMS holds 3 Item, 3 KiB of samples.",
            "null 1 byte[], 8.79 KiB of samples, with no chain to show."
        ]
    );
}
