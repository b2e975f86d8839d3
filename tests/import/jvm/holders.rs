//! What the JVM's dumps say of the things that hold objects: finalizers, threads, handles, classes and libraries.

use serde_json::json;

use crate::jvm::chain;
use crate::jvm::hprof::small_dump;
use crate::jvm::hprof_writer::Field::*;
use crate::jvm::hprof_writer::{BYTES, Dump};
use crate::support::{ask, open};

#[test]
fn only_an_object_that_has_died_is_held_by_the_finalizer_queue() {
    let mut dump = Dump::hotspot();
    dump.class("java.lang.ref.Reference", "", &[("referent", Ref(0)), ("next", Ref(0)), ("discovered", Ref(0))], &[]);
    dump.class("java.lang.ref.Finalizer", "java.lang.ref.Reference", &[("next", Ref(0))], &[]);
    for (name, id, next) in [("Queued", 0x100, 0x180), ("Registered", 0x200, 0)] {
        dump.class(name, "", &[], &[]);
        dump.instance(id, name, &[]);
        dump.instance(id + 0x80, "java.lang.ref.Finalizer", &[Ref(0x180), Ref(id), Ref(next), Ref(0)]);
        dump.root(0x01, id + 0x80, &[]);
    }
    let trace = open(dump.bytes());
    assert_eq!(chain(&trace, "Queued"), ["finalizer queue"]);
    assert_eq!(ask(&trace, "chain", json!({ "type": "Registered" }))["reason"], "weak");
}

#[test]
fn the_jvms_own_handles_are_no_jni_globals() {
    let mut dump = small_dump();
    dump.class("java.lang.Class", "", &[], &[]);
    dump.class("[Ljava.lang.OutOfMemoryError;", "", &[], &[]);
    dump.instance(0x2000, "java.lang.Class", &[]);
    dump.objects(0x2100, "[Ljava.lang.OutOfMemoryError;", &[]);
    let of_program = [(0x2000, 0x9000), (0x1020, 0x9008)];
    let of_jvm = [(0x1000, 0x5000), (0x2000, 0x5008), (0x2100, 0x5018), (0x1038, 0x7000)];
    of_program.into_iter().chain(of_jvm).for_each(|(id, handle)| dump.jni_global(id, handle));
    assert_eq!(ask(&open(dump.bytes()), "references", json!({}))["tables"][0]["entries"], 2);
}

#[test]
fn what_a_class_value_holds_is_not_garbage() {
    let mut dump = small_dump();
    dump.class("java.lang.ClassValue$ClassValueMap", "", &[("table", Ref(0))], &[]);
    dump.instance(0x2000, "java.lang.ClassValue$ClassValueMap", &[Ref(0x2100)]);
    [0x2100, 0x2200].into_iter().for_each(|id| dump.primitives(id, BYTES, &[]));
    let trace = open(dump.bytes());
    let reasons = ["0x2100", "0x2200"].map(|id| ask(&trace, "chain", json!({ "object": id }))["reason"].clone());
    assert_eq!(reasons, ["not-recorded", "unreachable"]);
}

#[test]
fn threads_have_their_state_and_say_which_ran_out_of_memory() {
    let mut dump = small_dump();
    dump.class("java.lang.OutOfMemoryError", "", &[], &[]);
    dump.class("Newer", "", &[("tid", Long(0)), ("holder", Ref(0))], &[]);
    dump.class("FieldHolder", "", &[("daemon", Flag(false)), ("threadStatus", Int(0))], &[]);
    dump.instance(0x2000, "Newer", &[Long(31), Ref(0x2100)]);
    dump.instance(0x2100, "FieldHolder", &[Flag(true), Int(0x291)]);
    dump.trace(8, "java.lang.OutOfMemoryError", "<init>", "OutOfMemoryError.java", 48);
    dump.root(0x08, 0x2000, &[2, 8]);
    let trace = open(dump.bytes());
    let threads = trace.heaps.all()[0].info.threads.iter();
    let threads: Vec<_> =
        threads.map(|it| (&*it.name, it.roots.len(), it.state.as_deref(), it.is_out_of_memory)).collect();
    assert_eq!(threads, [("worker", 2, None, false), ("#31", 1, Some("waiting, daemon"), true)]);
}

#[test]
fn another_jar_is_a_library_unless_it_shares_the_root_of_the_main_package() {
    let classes = [
        ("com.shop.web.Main", 0x100, 1, true),
        ("com.shop.orders.Order", 0x100, 2, true),
        ("tools.Helper", 0x100, 1, true),
        ("net.plugin.Addon", 0x200, 3, true),
        ("com.unknown.Pool", 0x100, 4, false),
        ("org.apache.commons.Shaded", 0x100, 1, false),
    ];
    let mut dump = Dump::hotspot();
    dump.primitives(0x100, BYTES, &[]);
    for (&(name, loader, domain, _), id) in classes.iter().zip((0x1000..).step_by(16)) {
        (dump.loader, dump.domain) = (loader, domain);
        dump.class(name, "", &[], &[]);
        dump.instance(id, name, &[]);
    }
    dump.class("sun.launcher.LauncherHelper", "", &[], &[("appClass", Ref(dump.class_id("com.shop.web.Main")))]);
    let trace = open(dump.bytes());
    let heap = &trace.heaps.all()[0];
    for (name, loader, _, is_own) in classes {
        let object = heap.nodes().find(|&object| heap.type_name(object) == name).unwrap();
        let recorded = heap.info.loaders.iter().find(|entry| entry.0 == heap.type_id(object));
        assert_eq!((heap.habit(object).own, recorded.is_some()), (is_own, loader == 0x100), "{name}");
    }
}
