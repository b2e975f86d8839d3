//! Tables and flame graphs of reshaped profiles, against the same done to each stack by itself.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::profile::{Sample, Series, Unit};

use crate::sketch::{build, stack};
use crate::support::{ask, seeded};

const NAMES: [&str; 5] = ["p.a", "p.b", "q.c", "q.d", "r.e"];
const STEPS: [&str; 6] = ["focus", "only", "drop", "hide", "foldRecursion", "groupByPackage"];

/// `None` if the sample is dropped.
fn apply<'a>(mut names: Vec<&'a str>, step: &str, name: &str) -> Option<Vec<&'a str>> {
    let first = names.iter().position(|other| *other == name);
    match step {
        "focus" => names = names.split_off(first?),
        "only" => _ = first?,
        "drop" if first.is_some() => return None,
        "hide" => names.retain(|other| *other != name),
        "foldRecursion" => {
            for name in std::mem::take(&mut names) {
                names.truncate(names.iter().position(|other| *other == name).unwrap_or(names.len()));
                names.push(name);
            }
        }
        "groupByPackage" => {
            names.iter_mut().for_each(|name| *name = &name[..1]);
            names.dedup();
        }
        _ => {}
    }
    Some(names)
}

/// Each sample adds once to each of its classes.
fn sums<'a>(samples: &[(Vec<&'a str>, i64)], classes: impl Fn(&[&'a str]) -> Vec<String>) -> BTreeMap<String, i64> {
    let mut sums = BTreeMap::new();
    for (names, weight) in samples {
        BTreeSet::from_iter(classes(names)).into_iter().for_each(|class| *sums.entry(class).or_default() += weight);
    }
    sums.retain(|_, sum| *sum != 0);
    sums
}

fn field(answer: &Value, field: &str) -> BTreeMap<String, i64> {
    let rows = answer["rows"].as_array().unwrap().iter().filter(|row| row[field] != 0);
    rows.map(|row| (row["name"].as_str().unwrap().to_owned(), row[field].as_i64().unwrap())).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_view_agrees_with_the_stacks(
        given in vec((vec(0..NAMES.len(), 0..7), -3..20i64), 0..25),
        steps in vec((0..STEPS.len(), 0..NAMES.len()), 0..3),
    ) {
        let given: Vec<_> = given.into_iter().map(|(names, weight)| (Vec::from_iter(names.iter().map(|&at| NAMES[at])), weight)).collect();
        let trace = build(&[&|profile, timeline| {
            let mut series = Series::new(&[profile.measure("bytes", Unit::Bytes)]);
            given.iter().for_each(|(names, weight)| series.push(Sample::of(stack(profile, &names.join(" "))), &[*weight as f64]));
            profile.add_series(series, timeline);
        }]);
        let reshape = |(names, weight): &(Vec<&'static str>, i64)| {
            Some((steps.iter().try_fold(names.clone(), |names, &(step, name)| apply(names, STEPS[step], NAMES[name]))?, *weight))
        };
        let samples: Vec<_> = given.iter().filter_map(reshape).collect();
        let step = |&(step, name): &(usize, usize)| if step < 4 { json!({ STEPS[step]: { "exactName": NAMES[name] } }) } else { json!(STEPS[step]) };
        let steps: Vec<_> = steps.iter().map(step).collect();

        let top = ask(&trace, "top", json!({ "steps": steps }));
        prop_assert_eq!(top["sum"].as_i64(), Some(samples.iter().map(|sample| sample.1).sum()));
        prop_assert_eq!(field(&top, "self"), sums(&samples, |names| names.last().iter().map(|name| name.to_string()).collect()));
        prop_assert_eq!(field(&top, "cumulative"), sums(&samples, |names| names.iter().map(|name| name.to_string()).collect()));
        for row in top["rows"].as_array().unwrap() {
            for (relation, own, other) in [("callers", 1, 0), ("callees", 0, 1)] {
                let found = ask(&trace, "calls", json!({ "steps": steps, "key": row["key"], "relation": relation }));
                let others = |names: &[&str]| names.windows(2).filter(|call| row["name"] == call[own]).map(|call| call[other].to_owned()).collect();
                prop_assert_eq!(field(&found, "cumulative"), sums(&samples, others));
            }
        }
        for bottom_up in [false, true] {
            let flame = ask(&trace, "profileFlame", json!({ "steps": steps, "bottomUp": bottom_up }));
            let (mut paths, mut found) = (vec![String::new()], BTreeMap::new());
            for shown in &flame["boxes"].as_array().unwrap()[1..] {
                paths.push(format!("{} {}", paths[shown["parent"].as_u64().unwrap() as usize], shown["name"].as_str().unwrap()));
                found.extend(shown["total"].as_i64().filter(|&total| total != 0).map(|total| (paths[paths.len() - 1].clone(), total)));
            }
            let beginnings = |names: &[&str]| {
                let names: Vec<_> = if bottom_up { names.iter().rev().copied().collect() } else { names.to_vec() };
                (1..=names.len()).map(|length| format!(" {}", names[..length].join(" "))).collect()
            };
            prop_assert_eq!(found, sums(&samples, beginnings));
        }
    }
}
