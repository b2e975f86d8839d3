//! What counts as one function, and the questions about one.

use std::rc::Rc;

use serde_json::json;
use tideroot::profile::{Code, ProfileBuilder, Sample, Series, TagsId, Unit};
use tideroot::timeline::TimelineBuilder;
use tideroot::trace::Trace;

use crate::sketch::{build, listed, stack};
use crate::support::ask;

/// Each sample is its stack, its route and its weight.
pub fn fill(samples: &[(&str, &str, f64)]) -> impl Fn(&mut ProfileBuilder, &mut TimelineBuilder) {
    move |profile, timeline| {
        let mut series = Series::new(&[profile.measure("samples", Unit::Count)]);
        for &(text, route, weight) in samples {
            let tags =
                if route.is_empty() { TagsId::default() } else { profile.tag(TagsId::default(), "route", route) };
            series.push(Sample { tags, ..Sample::of(stack(profile, text)) }, &[weight]);
        }
        profile.add_series(series, timeline);
    }
}

pub fn shop() -> Rc<Trace> {
    build(&[&fill(&[("main:1 fib:3 fib:3 fib:2", "/cart", 5.0), ("main:2 app.io.read:9", "/pay", 2.5), ("", "", 1.0)])])
}

#[test]
fn lines_count_a_sample_once_and_give_the_innermost_its_own_weight() {
    let (trace, top) = (shop(), ask(&shop(), "top", json!({})));
    assert_eq!(top["sum"], 8.5);
    assert_eq!(listed(&top["rows"], "name self cumulative"), ["fib 5 5", "app.io.read 2.5 2.5", "main 0 7.5"]);
    let lines = ask(&trace, "lines", json!({ "key": top["rows"][0]["key"] }));
    assert_eq!(listed(&lines["rows"], "line self cumulative"), ["2 5 5", "3 0 5"]);
}

#[test]
fn hiding_the_platform_leads_with_the_programs_function_and_loses_no_sample() {
    let samples =
        [("java.lang.Thread.run app.Csv.render java.util.Arrays.copyOf", "", 5.0), ("jdk.Gc.run jdk.Gc.mark", "", 2.0)];
    let top = ask(&build(&[&fill(&samples)]), "top", json!({ "steps": [{ "hide": { "platform": true } }] }));
    assert_eq!(listed(&top["rows"], "name self cumulative"), ["app.Csv.render 5 5", "jdk.Gc.mark 2 2"]);
}

#[test]
fn diff_compares_two_profiles_and_refuses_three() {
    let [few, many] = [&[("a", "", 1.0)], &[("a", "", 4.0)]].map(|samples| fill(samples));
    assert_eq!(listed(&ask(&build(&[&few, &many]), "diff", json!({}))["rows"], "name selfDelta"), ["a 3"]);
    let refusal = tideroot::query::ask(&build(&[&few, &few, &many]), "diff", json!({})).unwrap_err();
    assert!(refusal.message.starts_with("3 files"), "{refusal:?}");
}

#[test]
fn labels_filter_and_group() {
    let trace = shop();
    assert_eq!(listed(&ask(&trace, "sampleLabels", json!({}))["rows"], "value weight"), ["/cart 5", "/pay 2.5", " 1"]);
    assert_eq!(ask(&trace, "top", json!({ "labels": [["route", "/pay"], ["route", ""]] }))["sum"], 3.5);
    assert_eq!(ask(&trace, "top", json!({ "labels": [["route", "/never"]] }))["sum"], 0);
    let flame = ask(&trace, "profileFlame", json!({ "groupBy": "route", "steps": ["groupByPackage"] }));
    let boxes =
        ["0  8.5", "1 /cart 5", "1 /pay 2.5", "1 (none) 1", "2 (no package) 5", "2 (no package) 2.5", "3 app.io 2.5"];
    assert_eq!(listed(&flame["boxes"], "depth name total"), boxes);
}

#[test]
fn a_comparison_ranks_by_signed_change_in_totals_or_in_shares() {
    let trace = build(&[&fill(&[("a", "", 10.0), ("gone", "", 10.0)]), &fill(&[("a", "", 15.0), ("new", "", 25.0)])]);
    let rows = |shares| {
        listed(&ask(&trace, "top", json!({ "base": { "file": 0 }, "shares": shares }))["rows"], "name selfDelta")
    };
    assert_eq!(rows(false), ["new 25", "a 5", "gone -10"]);
    assert_eq!(rows(true), ["new 25", "a -5", "gone -20"]);
    assert!(tideroot::query::ask(&trace, "top", json!({ "fromNs": 5 })).unwrap_err().message.contains("have no times"));
}

#[test]
fn a_place_splits_a_name_only_where_one_recording_has_it_twice() {
    let at = |places: &'static [(&str, &str, u32)]| {
        move |profile: &mut ProfileBuilder, timeline: &mut TimelineBuilder| {
            let mut series = Series::new(&[profile.measure("samples", Unit::Count)]);
            for &(name, file, line) in places {
                let frame = profile.frame(Code { file, definition: Some((line, 1)), ..Code::named(name) });
                series.push(Sample::of(profile.stack([frame])), &[line.into()]);
            }
            profile.add_series(series, timeline);
        }
    };
    let before = at(&[("parse", "csv.js", 1), ("parse", "json.js", 2), ("get", "a.js", 4), ("get", "a.js", 8)]);
    let top = ask(&build(&[&before, &at(&[("parse", "csv.js", 16)])]), "top", json!({}));
    let rows = ["parse csv.js:1:1 17", "get a.js:8:1 8", "get a.js:4:1 4", "parse json.js:2:1 2"];
    assert_eq!(listed(&top["rows"], "name source self"), rows);
}

#[test]
fn a_frame_can_be_named_later_hidden_or_stand_for_inlined_calls() {
    let trace = build(&[&|profile, timeline| {
        let [hidden, inlined, circle, never] = [(); 4].map(|()| profile.reserve_frame());
        let mut series = Series::new(&[profile.measure("samples", Unit::Count)]);
        series.push(Sample::of(profile.stack([hidden, inlined])), &[2.0]);
        series.push(Sample::of(profile.stack([never])), &[1.0]);
        series.push(Sample::of(profile.stack([circle])), &[0.0]);
        let calls = ["outer", "inner"].map(|name| profile.frame(Code::named(name)));
        [(hidden, &[][..]), (inlined, &calls), (circle, &[circle, circle])]
            .iter()
            .for_each(|(id, by)| profile.replace_frame(*id, by));
        profile.add_series(series, timeline);
    }]);
    assert_eq!(
        listed(&ask(&trace, "top", json!({}))["rows"], "name self cumulative"),
        ["inner 2 2", "(unknown) 1 1", "outer 0 2"]
    );
}

#[test]
fn boxes_too_narrow_to_see_are_merged() {
    let names: Vec<_> = (0..5000).map(|number| format!("f{number}")).collect();
    let samples: Vec<_> = names.iter().map(|name| (name.as_str(), "", 1.0)).chain([("big", "", 1000.0)]).collect();
    let flame = ask(&build(&[&fill(&samples)]), "profileFlame", json!({}));
    let boxes = listed(&flame["boxes"], "name merged total");
    assert_eq!(boxes[..3], [" 0 6000", "big 0 1000", "300 names 300 300"]);
    assert_eq!(boxes[18..], ["200 names 200 200"]);
}
