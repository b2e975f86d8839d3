//! What is particular to Android's dumps.

use serde_json::json;

use crate::jvm::hprof_writer::Field::*;
use crate::jvm::hprof_writer::{BYTES, Dump};
use crate::jvm::{assert_same_in_any_chunks, chain, object, tally};
use crate::support::{ask, fixture, open, open_all};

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

#[test]
fn a_renamed_fragment_is_flagged_whichever_file_comes_first() {
    let mapping = "androidx.fragment.app.Fragment -> a.a:\n    a.b mFragmentManager -> m\n    boolean mCalled -> c\n";
    let mut dump = Dump::android();
    dump.class("a.a", "", &[("m", Ref(0)), ("c", Flag(false))], &[]);
    dump.class("app.Page", "a.a", &[], &[]);
    dump.instance(0x100, "app.Page", &[Ref(0), Flag(true)]);
    let dump = dump.bytes();
    for files in [[&dump, mapping.as_bytes()], [mapping.as_bytes(), &dump]] {
        assert_eq!(object(&open_all(&files), 0x100)["object"]["flag"], "destroyed Fragment");
    }
}

#[test]
fn a_strings_characters_have_no_header_of_their_own() {
    let mut dump = Dump::android();
    dump.class("java.lang.String", "", &[("count", Int(0)), ("value", Ref(0))], &[]);
    dump.instance(0x100, "java.lang.String", &[Int(10), Ref(0x110)]);
    dump.primitives(0x110, BYTES, b"hello");
    dump.primitives(0x118, BYTES, b"hello");
    assert_eq!(tally(&open(dump.bytes()), "byte[]"), (2, 8 + 24));
}

#[test]
fn the_apps_own_way_comes_before_a_zombie_and_a_known_leak() {
    let chain_beside = |holder, field, is_held_by_app| {
        let mut dump = Dump::android();
        dump.class(holder, "", &[(field, Ref(0))], &[]);
        dump.class("app.Box", "", &[("item", Ref(0))], &[]);
        dump.class("app.Screen", "", &[], &[]);
        dump.instance(0x100, "app.Screen", &[]);
        dump.instance(0x200, holder, &[Ref(0x100)]);
        dump.instance(0x300, "app.Box", &[Ref(if is_held_by_app { 0x400 } else { 0 })]);
        dump.instance(0x400, "app.Box", &[Ref(0x100)]);
        [0x200, 0x300].into_iter().for_each(|id| dump.root(0x01, id, &[]));
        chain(&open(dump.bytes()), "app.Screen").pop().unwrap()
    };
    let (finalizer, keyboard) = ("java.lang.ref.FinalizerReference", "android.view.inputmethod.InputMethodManager");
    assert_eq!([true, false].map(|held| chain_beside(finalizer, "zombie", held)), ["item", "finalizer queue"]);
    assert_eq!([true, false].map(|held| chain_beside(keyboard, "mServedView", held)), ["item", "mServedView"]);
}
