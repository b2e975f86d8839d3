//! What is particular to Android's dumps.

use serde_json::json;

use crate::jvm::hprof_writer::Field::*;
use crate::jvm::hprof_writer::{BYTES, Dump};
use crate::jvm::{assert_same_in_any_chunks, object, tally};
use crate::support::{ask, fixture, open};

#[test]
fn a_destroyed_activity_leads_the_suspects_with_its_bitmaps_pixels() {
    let bytes = fixture("jvm/art-handmade.hprof.gz");
    let trace = open(&bytes);
    let first = &ask(&trace, "leaks", json!({}))["rows"][0];
    assert_eq!((&first["type"], &first["flag"]), (&json!("com.example.MainActivity"), &json!("destroyed Activity")));
    let bitmap = object(&trace, 0x12c0_0300);
    assert_eq!((&bitmap["nativeBytes"], &bitmap["space"]), (&json!(1_000_000), &json!("app")));
    assert_same_in_any_chunks(&bytes, &["summary", "objects", "roots", "references"]);
}

#[test]
fn only_objects_that_are_finished_with_are_flagged() {
    let mut dump = Dump::android();
    dump.class("androidx.fragment.app.Fragment", "", &[("mFragmentManager", Ref(0)), ("mCalled", Flag(false))], &[]);
    dump.class("app.Page", "androidx.fragment.app.Fragment", &[], &[]);
    dump.class("leakcanary.KeyedWeakReference", "", &[("retainedUptimeMillis", Long(0)), ("referent", Ref(0))], &[]);
    dump.instance(0x100, "app.Page", &[Ref(0), Flag(true)]);
    dump.instance(0x200, "app.Page", &[Ref(0x400), Flag(true)]);
    dump.instance(0x300, "app.Page", &[Ref(0), Flag(false)]);
    for (id, retained_at) in [(0x400, 1234), (0x500, -1)] {
        dump.primitives(id, BYTES, &[]);
        dump.instance(id + 0x80, "leakcanary.KeyedWeakReference", &[Long(retained_at), Ref(id)]);
    }
    let trace = open(dump.bytes());
    let flags = [0x100, 0x200, 0x300, 0x400, 0x500].map(|id| object(&trace, id)["object"]["flag"].clone());
    assert_eq!(json!(flags), json!(["destroyed Fragment", null, null, "object watched by LeakCanary", null]));
}

#[test]
fn sizes_are_the_recorded_ones_and_each_segment_starts_in_no_heap() {
    let mut dump = Dump::android();
    dump.class("app.Point", "", &[("x", Long(0)), ("y", Int(0))], &[]);
    dump.space("zygote");
    dump.instance(0x100, "app.Point", &[Long(1), Int(2)]);
    dump.primitives(0x200, BYTES, &[0; 4]);
    let trace = open(dump.in_segments(3));
    assert_eq!((tally(&trace, "app.Point"), tally(&trace, "byte[]")), ((1, 24), (1, 16)));
    assert_eq!(json!([0x100, 0x200].map(|id| object(&trace, id)["space"].clone())), json!(["zygote", null]));
}
