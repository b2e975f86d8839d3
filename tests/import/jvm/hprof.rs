//! HotSpot dumps that are written here.

use proptest::prelude::*;
use serde_json::json;
use tideroot::error::ErrorKind;
use tideroot::import::{LoadOptions, Privacy};

use crate::jvm::hprof_writer::Field::*;
use crate::jvm::hprof_writer::{BYTES, CHARS, Dump, INTS, LONGS};
use crate::jvm::{assert_same_in_any_chunks, chain, object, tally};
use crate::support::{ask, column, fixture, open, open_all, seeded, try_open, try_open_with, warnings};

/// `app.Main.CACHE -> Object[] -> a.b -> c -> byte[]`, and a `Local` on the stack of the thread `worker`.
pub fn small_dump() -> Dump {
    let mut dump = Dump::hotspot();
    dump.class("java.lang.String", "", &[("value", Ref(0)), ("coder", Byte(0))], &[]);
    dump.class("java.lang.Thread", "", &[("name", Ref(0))], &[]);
    dump.class("[Ljava.lang.Object;", "", &[], &[]);
    dump.class("app.Worker", "java.lang.Thread", &[("name", Int(0))], &[]);
    dump.class("app.Local", "", &[], &[]);
    dump.class("a.b", "", &[("c", Ref(0)), ("d", Int(0))], &[]);
    let main = dump.class("app.Main", "", &[], &[("CACHE", Ref(0x1000)), ("size", Int(-7))]);
    dump.objects(0x1000, "[Ljava.lang.Object;", &[0, 0x1020, 0xdead0]);
    dump.instance(0x1020, "a.b", &[Ref(0x1038), Int(5)]);
    dump.primitives(0x1038, BYTES, &[1, 255, 3]);
    dump.instance(0x1050, "app.Worker", &[Int(9), Ref(0x1068)]);
    dump.instance(0x1068, "java.lang.String", &[Ref(0x1080), Byte(0)]);
    dump.primitives(0x1080, BYTES, b"worker");
    dump.instance(0x1098, "app.Local", &[]);
    dump.trace(7, "app.Worker", "run", "Worker.java", 12);
    dump.root(0x08, 0x1050, &[1, 7]);
    dump.root(0x03, 0x1098, &[1, 0]);
    dump.root(0x05, main, &[]);
    dump
}

const MAPPING: &str = "# compiler: R8\napp.Session -> a.b:\n# {\"id\":\"sourceFile\"}\n    byte[] token -> c\n    \
    int app.Merged.uses -> d\n    1:3:void close():10:12 -> c\n";

#[test]
fn a_stack_root_names_its_thread_and_frame() {
    assert_eq!(fixture("jvm/synthetic.hprof"), small_dump().bytes());
    let trace = open(small_dump().bytes());
    let root = &ask(&trace, "chain", json!({ "type": "app.Local" }))["root"];
    assert_eq!((&root["kind"], &root["label"]), (&json!("stack"), &json!("stack of thread worker")));
    assert_eq!(root["frames"], json!(["app.Worker.run(Worker.java:12)"]));
    assert_eq!(ask(&trace, "summary", json!({}))["heaps"][0]["dangling"], 1);
    assert_eq!(trace.warnings.iter().count(), 0);
}

#[test]
fn a_mapping_restores_names_in_either_order() {
    assert_eq!(fixture("jvm/mapping.txt"), MAPPING.as_bytes());
    let (dump, windows) = (small_dump().bytes(), format!("\u{feff}{}", MAPPING.replace('\n', "\r\n")));
    for files in [[&dump, MAPPING.as_bytes()], [windows.as_bytes(), &dump]] {
        let trace = open_all(&files);
        let steps = &ask(&trace, "chain", json!({ "object": "0x1038" }))["steps"];
        assert_eq!((&steps[2]["type"], &steps[3]["via"]), (&json!("app.Session"), &json!("token")));
        assert_eq!(object(&trace, 0x1020)["fields"], json!([{ "owner": "app.Session", "name": "uses", "value": "5" }]));
        assert_eq!(trace.warnings.iter().count(), 0);
    }
}

/// A thread of this name, which is in `a.b.c` at a line and holds an `app.Local` there.
fn dump_of_thread(name: &str, line: u32) -> Vec<u8> {
    let mut dump = Dump::hotspot();
    dump.class("java.lang.String", "", &[("value", Ref(0)), ("coder", Byte(0))], &[]);
    dump.class("java.lang.Thread", "", &[("name", Ref(0))], &[]);
    dump.class("app.Local", "", &[], &[]);
    dump.class("a.b", "", &[], &[]);
    dump.instance(0x1000, "app.Local", &[]);
    dump.instance(0x1010, "java.lang.Thread", &[Ref(0x1020)]);
    dump.instance(0x1020, "java.lang.String", &[Ref(0x1038), Byte(0)]);
    dump.primitives(0x1038, BYTES, name.as_bytes());
    dump.trace(7, "a.b", "c", "SourceFile", line);
    dump.root(0x08, 0x1010, &[1, 7]);
    dump.root(0x03, 0x1000, &[1, 0]);
    dump.bytes()
}

#[test]
fn a_mapping_restores_the_frames_of_threads() {
    for (line, frame) in [(2, "app.Session.close(SourceFile:11)"), (9, "app.Session.close(SourceFile)")] {
        let trace = open_all(&[&dump_of_thread("worker", line), MAPPING.as_bytes()]);
        assert_eq!(ask(&trace, "chain", json!({ "type": "app.Local" }))["root"]["frames"], json!([frame]));
    }
}

#[test]
fn without_values_a_threads_name_loses_the_account_in_it() {
    let dump = dump_of_thread("watch /home/hunter2/inbox", 1);
    for (privacy, name) in
        [(Privacy::WithValues, "watch /home/hunter2/inbox"), (Privacy::WithoutValues, "watch /home/xxxxxxx/inbox")]
    {
        let trace = try_open_with(&[&dump], LoadOptions { privacy, ..LoadOptions::default() }).unwrap();
        assert_eq!(column(&ask(&trace, "threads", json!({})), "name"), [name]);
        let chain = ask(&trace, "chain", json!({ "type": "app.Local" }));
        assert_eq!(chain["root"]["label"], format!("stack of thread {name}"));
        let answers = [chain, ask(&trace, "roots", json!({})), ask(&trace, "object", json!({ "object": "0x1010" }))];
        assert!(answers.iter().all(|answer| answer.to_string().contains("hunter2") == name.contains("hunter2")));
    }
}

#[test]
fn each_layout_is_told_by_its_gaps() {
    // The sizes of a node with an int and two references, of a byte[4] and of an Object[3].
    for (name, sizes) in [
        ("default", [24, 24, 32]),
        ("wide references:", [32, 24, 40]),
        ("compact headers:", [24, 16, 24]),
        ("compact headers, wide references", [32, 16, 40]),
        ("wide references and headers", [40, 32, 48]),
    ] {
        let (mut dump, mut address) = (Dump::hotspot(), 0x7f00_0000_1008);
        dump.class("Node", "", &[("n", Int(0)), ("left", Ref(0)), ("right", Ref(0))], &[]);
        dump.class("[LNode;", "", &[], &[]);
        for _ in 0..3 {
            dump.instance(address, "Node", &[Int(1), Ref(0), Ref(0)]);
            dump.primitives(address + sizes[0], BYTES, &[0; 4]);
            dump.objects(address + sizes[0] + sizes[1], "[LNode;", &[0; 3]);
            address += sizes.iter().sum::<u64>();
        }
        // Concurrent collectors dump in the order of a walk of the graph.
        dump.heap.reverse();
        let trace = open(dump.bytes());
        assert_eq!(["Node", "byte[]", "Node[]"].map(|name| tally(&trace, name).1 / 3), sizes, "{name}");
        assert!(
            trace.files[0].facts.iter().any(|fact| fact.0 == "Object layout" && fact.1.starts_with(name)),
            "{name}"
        );
    }
}

#[test]
fn a_layout_that_nothing_shows_is_called_an_estimate() {
    let mut dump = Dump::hotspot();
    dump.primitives(0x1000, LONGS, &[0; 16]);
    let trace = open(dump.bytes());
    assert_eq!((tally(&trace, "long[]"), warnings(&trace, "assumed").len()), ((1, 32), 1));
}

#[test]
fn only_the_referent_of_a_reference_is_weak() {
    for (class, weakness) in [("WeakReference", "weak"), ("SoftReference", "soft"), ("PhantomReference", "phantom")] {
        let (mut dump, parent) = (Dump::hotspot(), format!("java.lang.ref.{class}"));
        dump.class("java.lang.ref.Reference", "", &[("referent", Ref(0))], &[]);
        dump.class(&parent, "java.lang.ref.Reference", &[], &[]);
        dump.class("Entry", &parent, &[("referent", Ref(0))], &[]);
        dump.instance(0x100, "Entry", &[Ref(0x200), Ref(0x300)]);
        dump.primitives(0x200, BYTES, &[]);
        dump.primitives(0x300, BYTES, &[]);
        dump.root(0x01, 0x100, &[]);
        let referents = ask(&open(dump.bytes()), "referents", json!({ "object": "0x100" }));
        assert_eq!(column(&referents, "weakness"), [json!(null), json!(weakness)]);
    }
}

#[test]
fn an_instance_keeps_a_loader_alive_unless_the_loader_is_built_in() {
    let chain_of_cached = |loader: &str| {
        let mut dump = Dump::hotspot();
        dump.class(loader, "", &[], &[]);
        dump.instance(0x100, loader, &[]);
        dump.loader = 0x100;
        dump.class("Cached", "", &[], &[]);
        dump.class("Plugin", "", &[], &[("CACHE", Ref(0x300))]);
        dump.instance(0x200, "Plugin", &[]);
        dump.instance(0x300, "Cached", &[]);
        dump.root(0x01, 0x200, &[]);
        chain(&open(dump.bytes()), "Cached")
    };
    assert_eq!(chain_of_cached("java.net.URLClassLoader"), ["JNI global references", "Plugin.CACHE"]);
    let built_in = chain_of_cached("jdk.internal.loader.ClassLoaders$AppClassLoader");
    assert_eq!(built_in, ["classes of the application", "Plugin.CACHE"]);
}

#[test]
fn strings_of_every_age_are_read() {
    let text_of = |fields: &[(&str, _)], code, bytes: &[u8]| {
        let mut dump = Dump::hotspot();
        dump.class("java.lang.String", "", &[&[("value", Ref(0))], fields].concat(), &[]);
        let values: Vec<_> = [Ref(0x200)].into_iter().chain(fields.iter().map(|field| field.1)).collect();
        dump.instance(0x100, "java.lang.String", &values);
        dump.primitives(0x200, code, bytes);
        object(&open(dump.bytes()), 0x100)["text"].clone()
    };
    assert_eq!(text_of(&[("coder", Byte(0))], BYTES, b"caf\xe9"), "café");
    assert_eq!(text_of(&[("coder", Byte(1))], BYTES, b"\xe5\x65\x3d\xd8\x00\xde"), "日😀");
    assert_eq!(text_of(&[], CHARS, b"\x65\xe5\x00a"), "日a");
    assert_eq!(text_of(&[("offset", Int(1)), ("count", Int(2))], CHARS, b"\0a\0b\0c\0d"), "bc");
    assert_eq!(text_of(&[("count", Int(4))], BYTES, b"ok"), "ok");
}

#[test]
fn a_direct_buffer_owns_its_native_memory() {
    let mut dump = Dump::hotspot();
    dump.class("java.lang.ref.Reference", "", &[("referent", Ref(0))], &[]);
    dump.class("jdk.internal.ref.Cleaner", "java.lang.ref.Reference", &[("thunk", Ref(0))], &[]);
    dump.class("java.nio.DirectByteBuffer$Deallocator", "", &[("size", Long(0))], &[]);
    dump.class("java.nio.DirectByteBuffer", "", &[], &[]);
    dump.instance(0x100, "java.nio.DirectByteBuffer", &[]);
    dump.instance(0x200, "jdk.internal.ref.Cleaner", &[Ref(0x300), Ref(0x100)]);
    dump.instance(0x300, "java.nio.DirectByteBuffer$Deallocator", &[Long(5_000_000_001)]);
    assert_eq!(object(&open(dump.bytes()), 0x100)["nativeBytes"], 5_000_000_001_u64);
}

#[test]
fn a_dump_cut_anywhere_opens_with_a_warning_or_says_that_it_has_no_heap() {
    let (bytes, mut objects_before) = (small_dump().bytes(), 0);
    for end in 14..bytes.len() {
        match try_open(&bytes[..end]) {
            Ok(trace) => {
                assert_eq!(warnings(&trace, "truncated").len(), 1, "cut at {end}");
                assert!(trace.heaps.all()[0].node_count() >= objects_before);
                objects_before = trace.heaps.all()[0].node_count();
            }
            Err(error) => assert_eq!((error.kind, objects_before), (ErrorKind::Damaged, 0), "cut at {end}"),
        }
    }
    let without_roots = &bytes[..bytes.len() - 9 - 9 - 17 - 17];
    assert_eq!(chain(&open(without_roots), "a.b")[1..], ["app.Main.CACHE", "[1]"]);
    assert_same_in_any_chunks(without_roots, &["summary", "objects", "roots"]);
}

#[test]
fn a_damaged_object_costs_only_the_rest_of_its_segment() {
    let mut dump = small_dump();
    dump.heap[8][0] = 0x77;
    let bytes = dump.in_segments(2);
    let trace = open(&bytes);
    assert_eq!((tally(&trace, "a.b").0, tally(&trace, "byte[]").0, warnings(&trace, "skipped").len()), (0, 1, 1));
    assert_eq!(chain(&trace, "app.Local"), ["stack of thread worker"]);
    assert_same_in_any_chunks(&bytes, &["summary", "objects"]);
}

#[test]
fn two_dumps_in_one_file_are_not_added_up_silently() {
    let mut dump = small_dump();
    dump.heap.extend(dump.heap.clone());
    assert_eq!(warnings(&open(dump.bytes()), "unsupported").len(), 1);
}

#[test]
fn dumps_that_follow_each_other_are_heaps_of_their_own() {
    for tag in [0x0c, 0x1c] {
        let (first, mut later) = (small_dump(), small_dump());
        later.instance(0x2000, "app.Local", &[]);
        later.root(0x01, 0x2000, &[]);
        let bytes = [first.bytes(), later.appended(tag, 7), later.appended(tag, 9)].concat();
        let trace = open(&bytes);
        let locals =
            |heap| ask(&trace, "types", json!({ "type": "app.Local", "heap": heap }))["rows"][0]["count"].clone();
        assert_eq!([0, 1, 2].map(locals), [1, 2, 2]);
        assert_eq!(trace.heaps.all()[2].info.time_ns, Some(9000));
        assert_eq!(chain(&trace, "a.b")[1..], ["app.Main.CACHE", "[1]"]);
        assert_eq!(trace.warnings.iter().count(), 0);
        assert_same_in_any_chunks(&bytes, &["summary", "objects"]);
        let cut = open(&bytes[..bytes.len() - 20]);
        let incomplete: Vec<_> = cut.heaps.all().iter().map(|heap| heap.info.incomplete.is_some()).collect();
        assert_eq!(incomplete, [false, false, true]);
    }
}

#[test]
fn the_filler_behind_a_humongous_array_is_no_array() {
    let mut dump = small_dump();
    for (start, ints) in [(0x10_0000, 112_136), (0x20_0000, 1000)] {
        dump.primitives(start, BYTES, &vec![0; 600_000]);
        dump.primitives(start + 600_016, INTS, &vec![0; 4 * ints]);
    }
    assert_eq!(tally(&open(dump.bytes()), "int[]"), (1, 4016));
}

#[test]
fn hidden_fields_are_measured_between_garbage_too() {
    let (mut dump, mut address) = (Dump::hotspot(), 0x1008);
    dump.class("java.lang.Thread", "", &[], &[]);
    dump.class("Item", "", &[], &[]);
    for garbage_bytes in [64, 0, 200, 0] {
        dump.instance(address, "java.lang.Thread", &[]);
        address += 272 + garbage_bytes;
        dump.instance(address, "Item", &[]);
        address += 16 + garbage_bytes;
    }
    assert_eq!(tally(&open(dump.bytes()), "java.lang.Thread"), (4, 4 * 272));
}

#[test]
fn fields_are_in_the_order_of_their_declaration() {
    for (reference, point) in [(["referent", "discovered"], ["x", "y"]), (["discovered", "referent"], ["y", "x"])] {
        let mut dump = Dump::hotspot();
        dump.class("java.lang.ref.Reference", "", &reference.map(|name| (name, Ref(0))), &[]);
        dump.class("Base", "", &[("x", Int(0))], &[]);
        dump.class("Point", "Base", &point.map(|name| (name, Int(0))), &[]);
        dump.instance(0x100, "Point", &[Int(0); 3]);
        let fields = object(&open(dump.bytes()), 0x100)["fields"].clone();
        let fields = fields.as_array().unwrap().iter().map(|field| json!([field["owner"], field["name"]]));
        assert_eq!(fields.collect::<serde_json::Value>(), json!([["Point", "x"], ["Point", "y"], ["Base", "x"]]));
    }
}

#[test]
fn newer_buffers_and_arenas_own_their_native_memory() {
    let mut dump = Dump::hotspot();
    dump.class("java.nio.BufferCleaner$PhantomCleaner", "", &[("action", Ref(0)), ("referent", Ref(0))], &[]);
    dump.class("java.nio.DirectByteBuffer$Deallocator", "", &[("size", Long(0))], &[]);
    dump.class("jdk.internal.foreign.MemorySessionImpl", "", &[("resourceList", Ref(0))], &[]);
    dump.class("List", "", &[("fst", Ref(0))], &[]);
    dump.class("Cleanup", "", &[("val$byteSize", Long(0)), ("next", Ref(0))], &[]);
    dump.primitives(0x100, BYTES, &[]);
    dump.instance(0x200, "java.nio.BufferCleaner$PhantomCleaner", &[Ref(0x300), Ref(0x100)]);
    dump.instance(0x300, "java.nio.DirectByteBuffer$Deallocator", &[Long(7000)]);
    dump.instance(0x400, "jdk.internal.foreign.MemorySessionImpl", &[Ref(0x500)]);
    dump.instance(0x500, "List", &[Ref(0x600)]);
    dump.instance(0x600, "Cleanup", &[Long(30), Ref(0x700)]);
    dump.instance(0x700, "Cleanup", &[Long(4000), Ref(0)]);
    let trace = open(dump.bytes());
    assert_eq!([0x100, 0x400].map(|id| object(&trace, id)["nativeBytes"].clone()), [7000, 4030]);
}

#[test]
fn other_versions_are_refused_by_number() {
    let mut bytes = small_dump().bytes();
    bytes[13] = b'6';
    let error = try_open(bytes).err().unwrap();
    assert!(error.kind == ErrorKind::UnsupportedVersion && error.message.contains("6.0.2"));
}

#[test]
fn sizes_stay_exact_at_any_memory_limit() {
    let (mut dump, mut address) = (Dump::hotspot(), 0x1000);
    for length in (0..20_000).map(|index| index % 300 * (index % 7 / 6)) {
        dump.primitives(address, BYTES, &vec![0; length]);
        address += (16 + length as u64).next_multiple_of(8);
    }
    let bytes = dump.bytes();
    for memory_bytes in [300_000, 400_000, 700_000, 2_000_000] {
        let options = LoadOptions { memory_bytes, chunk_bytes: 4096, ..LoadOptions::default() };
        let trace = try_open_with(&[&bytes], options).unwrap();
        assert_eq!(tally(&trace, "byte[]"), (20_000, address - 0x1000), "within {memory_bytes}");
        assert!(memory_bytes > 400_000 || !warnings(&trace, "memory-limit").is_empty());
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Each array holds its own number, and each node points at one of the arrays.
    #[test]
    fn values_and_references_are_found_whatever_the_order(
        lengths in prop::collection::vec(prop_oneof![9 => 1..20usize, 1 => 500..1500usize], 1..60),
        order in Just((0..200usize).collect::<Vec<_>>()).prop_shuffle(),
        segment in 1..200usize,
        chunk_bytes in 1..300usize,
    ) {
        let (array, node) = (|n: usize| 0x10_0000 + 0x1000 * n as u64, |n: usize| 0x1000 + 24 * n as u64);
        let mut dump = Dump::hotspot();
        dump.class("Base", "", &[("data", Ref(0))], &[]);
        dump.class("Node", "Base", &[("n", Int(0))], &[]);
        dump.heap.push(dump.heap[1].clone());
        for (n, &length) in lengths.iter().enumerate() {
            dump.primitives(array(n), BYTES, &vec![n as u8; length]);
            dump.instance(node(n), "Node", &[Int(n as i32), Ref(array(n * 7 % lengths.len()))]);
            dump.root(0x01, node(n), &[]);
        }
        dump.heap = order.iter().filter_map(|&index| dump.heap.get(index).cloned()).collect();
        let options = LoadOptions { chunk_bytes, ..LoadOptions::default() };
        let trace = try_open_with(&[&dump.in_segments(segment)], options).unwrap();
        let heap = &trace.heaps.all()[0];
        let find = |id: u64| heap.find(&id.to_string()).unwrap();
        for (n, &length) in lengths.iter().enumerate() {
            let last = length as u64 - 1;
            prop_assert_eq!(heap.length(find(array(n))), Some(length as u64));
            prop_assert_eq!(heap.elements(find(array(n)), last..last + 1), [n.to_string()]);
            prop_assert_eq!(&heap.field_values(find(node(n)))[0].value, &n.to_string());
            prop_assert_eq!(heap.follow(find(node(n)), "data"), Some(find(array(n * 7 % lengths.len()))));
        }
    }
}
