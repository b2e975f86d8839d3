//! `.gcdump` files.

use serde_json::json;
use tideroot::error::ErrorKind;

use crate::dotnet::chain;
use crate::dotnet::writers::gcdump::GcDump;
use crate::dotnet::writers::nettrace::{Nettrace, V4};
use crate::support::{ask, column, open, open_all, try_open, warnings};

fn one_static(label: &str) -> GcDump {
    let mut dump = GcDump::new();
    dump.node("[.NET Roots]", 0, &[1]).node("[static vars]", 0, &[2]).node(label, 0, &[3]).node("A.Größe𝔸", 24, &[]);
    dump
}

#[test]
fn a_static_names_its_class_only_where_the_runtime_recorded_that() {
    let chain_under = |label| chain(&open(one_static(label).finish()), 0, "A.Größe𝔸");
    assert_eq!(chain_under("[static var A.Größe𝔸.Head]"), "static field Head → A.Größe𝔸");
    assert_eq!(chain_under("[static var A.App.[]c.<Current>k__BackingField]"), "static of A.App.<>c → A.Größe𝔸");
}

#[test]
fn groups_are_no_objects_and_size_classes_are_one_type() {
    let mut dump = GcDump::new();
    dump.node("[.NET Roots]", 0, &[1]).node("[other roots]", 0, &[2, 3, 1]).node("[Dependent Handles]", 0, &[5]);
    dump.node("[FinalizerQueue]", 0, &[4]).node("System.Byte[]", 30, &[5, 6, 999]);
    let trace = open(dump.node("System.Byte[] (Bytes > 10K)", 70_000, &[4]).node("UNDEFINED", 0, &[]).finish());
    let types = ask(&trace, "types", json!({}));
    assert_eq!([column(&types, "name"), column(&types, "shallowBytes")], [[json!("System.Byte[]")], [json!(70_030)]]);
    let chain = ask(&trace, "chain", json!({ "object": "0x1028" }));
    assert_eq!((&chain["root"]["kind"], chain["steps"].as_array().unwrap().len()), (&json!("finalizer"), 2));
}

#[test]
fn a_capped_or_sampled_dump_says_so() {
    let mut dump = one_static("[static var A.App.Root]");
    (0..500).for_each(|_| _ = dump.node("UNDEFINED", 0, &[]));
    dump.sampling = 4.0;
    let trace = open(dump.finish());
    assert!(warnings(&trace, "lost-events")[0].contains("500 objects that it left out"));
    assert!(warnings(&trace, "not-recorded")[0].contains("about 1 in 4.0"));
}

#[test]
fn a_dump_cut_in_its_addresses_keeps_its_chains() {
    let file = one_static("[static var A.App.Root]").finish();
    let trace = open(&file[..file.len() - 70]);
    assert_eq!(chain(&trace, 0, "A.Größe𝔸"), "static of A.App → A.Größe𝔸");
    assert_eq!(column(&ask(&trace, "objects", json!({})), "id"), ["@3"]);
    assert_eq!(warnings(&trace, "truncated").len(), 1);
}

#[test]
fn a_dump_joins_a_trace_at_its_own_time_if_it_has_one() {
    const TICKS_AT_2024: u64 = 638_396_640_000_000_000;
    let recording = Nettrace::new(V4).at(1000).sample(&[1]).at(9000).sample(&[1]).finish();
    let mut dump = one_static("[static var A.App.Root]");
    for (ticks, time_ns) in [(0, json!(null)), (TICKS_AT_2024 + 50, json!(4000))] {
        dump.ticks = ticks;
        let summary = ask(&open_all(&[&dump.finish(), &recording]), "summary", json!({}));
        assert_eq!([&summary["heaps"][0]["timeNs"], &summary["timeline"]["cpuSamples"]], [&time_ns, &json!(2)]);
    }
}

#[test]
fn old_versions_are_refused() {
    let mut file = one_static("[local vars]").finish();
    file[27] = 8;
    assert_eq!(try_open(file).err().unwrap().kind, ErrorKind::UnsupportedVersion);
}

#[test]
fn a_sampled_object_stands_for_the_others_of_its_type() {
    let mut dump = one_static("[static var A.App.Root]");
    (dump.sampling, dump.multipliers) = (50.0, vec![1.0, 1.0, 1.0, 1.0, 200.0]);
    let trace = open(dump.finish());
    let row = &ask(&trace, "types", json!({}))["rows"][0];
    assert_eq!([&row["count"], &row["shallowBytes"], &row["retainedBytes"]], [200, 4800, 4800]);
    assert_eq!(warnings(&trace, "truncated").len(), 0);
}
