//! What heap snapshots tell about a program: whose code is whose, where its variables are, and the other engines' ways.

use serde_json::json;
use tideroot::heap::{Age, Heap, ObjectId, Role};

use super::snapshot_writer::{Node, located, snapshot};
use super::snapshots::{ROOT, chain, first_of};
use crate::slices_as_text::{open, warnings};
use crate::support::{self, ask, column, fixture};

fn with_text(heap: &Heap, text: &str) -> ObjectId {
    heap.nodes().find(|&node| heap.text(node, 80).as_deref() == Some(text)).expect(text)
}

/// Whether a function of each script is the program's own, and with it its scope.
fn own_scripts(page: &str, scripts: &[&str]) -> Vec<bool> {
    let starts = || (0..scripts.len() as u64).map(|script| 2 + 4 * script);
    let links: Vec<_> = starts().map(|at| [("internal", "shared", at + 1), ("internal", "context", at + 3)]).collect();
    let to_script: Vec<_> = starts().map(|at| [("internal", "script", at + 2)]).collect();
    let mut graph: Vec<Node> = vec![ROOT, ("object", page, 1, &[])];
    for (index, script) in scripts.iter().enumerate() {
        graph.extend::<[Node; 2]>([("closure", "f", 1, &links[index]), ("code", "f", 1, &to_script[index])]);
        graph.extend::<[Node; 2]>([("code", script, 1, &[]), ("object", "system / Context", 1, &[])]);
    }
    let trace = open(located(&graph, &starts().map(|at| [at, at, 0, 0]).collect::<Vec<_>>()));
    let own = |node: u64| trace.heaps.all()[0].habit(ObjectId(node as u32)).own;
    starts().inspect(|&at| assert_eq!(own(at), own(at + 3))).map(own).collect()
}

#[test]
fn the_programs_own_code_is_told_by_its_script() {
    let node = ["/srv/app.js", "/srv/node_modules/a/index.js", "node:events", ""];
    assert_eq!(own_scripts("global", &node), [true, false, false, false]);
    assert_eq!(own_scripts("global", &node[1..]), [false, false, true]);
    let page = "Window / https://www.shop.test";
    let web = ["https://static.shop.test/app.js", "https://ads.test/tag.js", "chrome-extension://a/content.js"];
    assert_eq!(own_scripts(page, &web), [true, false, false]);
    // A page that serves no script itself has its program elsewhere.
    assert_eq!(own_scripts(page, &["https://cdn.test/app.js", "https://unpkg.com/a@1/a.js"]), [true, false]);
}

/// The fixtures are cut down from snapshots of two modules. One exports a `Map` as `sessions`, and a function `swap` that
/// replaces its variable `swapped`. The other keeps that function, a bound one, a `Stack extends Array`, a function made
/// in `for (const item of …)`, and a call of `waits` that awaits for ever.
#[test]
fn the_variables_of_modules_and_blocks_have_their_names() {
    for version in [20, 26] {
        let trace = open(fixture(&format!("v8/modules-node{version}.heapsnapshot")));
        let heap = &trace.heaps.all()[0];
        let chain_of = |name| chain(heap, first_of(heap, name)).replace("global scope → ", "");
        assert_eq!(chain_of("InExport"), r#"kept[0]: Function → captured sessions["a"]: InExport"#);
        assert_eq!(chain_of("InSwapped"), "kept[0]: Function → captured swapped[0]: InSwapped");
        assert_eq!(chain_of("InBlock"), "kept[3]: Function → captured item: InBlock");
        assert_eq!(chain_of("InStack"), "kept[2][0]: InStack");
        let sessions = heap.paths().unwrap().link(first_of(heap, "Map")).unwrap();
        assert!(heap.habit(heap.link_source(sessions).unwrap()).own);
        assert!(heap.habit(with_text(heap, "bound render (main.mjs:4)")).own);
        assert!(heap.info.packages.contains(&(heap.type_id(first_of(heap, "InBlock")), "main.mjs".to_owned())));
    }
}

#[test]
fn a_suspended_call_is_a_function_and_a_contexts_own_parts_are_no_data() {
    let graph: [Node; 9] = [
        ROOT,
        ("object", "global", 1, &[]),
        ("object", "Generator", 1, &[("internal", "function", 3)]),
        ("closure", "waits", 1, &[]),
        ("closure", "Error", 1, &[("internal", "context", 5), ("property", "prototype", 6)]),
        ("hidden", "system / NativeContext", 1, &[]),
        ("object", "Error", 1, &[]),
        ("native", "system / FunctionTemplateInfo", 1, &[]),
        ("native", "PerformanceResourceTiming", 1, &[]),
    ];
    let trace = open(located(&graph, &[[2, 1, 0, 0], [3, 1, 0, 0]]));
    let heap = &trace.heaps.all()[0];
    let roles = [2, 4, 6, 7, 8].map(|node| heap.habit(ObjectId(node)).role);
    assert_eq!(roles, [Role::Closure, Role::Internal, Role::Internal, Role::Code, Role::Code]);
    assert_eq!(heap.text(ObjectId(2), 40).unwrap(), "waits");
    assert!(heap.declared_types().any(|name| name == "waits"));
    assert_eq!(heap.info.age, Some(Age::LastId(7)));
}

#[test]
fn classes_of_one_name_have_a_row_each_and_the_same_in_every_heap() {
    let heap = |lines: &[u64]| {
        let mut graph: Vec<Node> = vec![ROOT, ("object", "global", 1, &[("property", "f", 2)])];
        graph.extend::<[Node; 2]>([
            ("closure", "e", 1, &[("internal", "shared", 3)]),
            ("code", "e", 1, &[("internal", "script", 4)]),
        ]);
        graph.push(("code", "/srv/app.js", 1, &[]));
        graph.extend(lines.iter().map(|_| -> Node { ("object", "e", 8, &[]) }));
        let objects = (5..).zip(lines).map(|(node, &line)| [node, 1, line, 0]);
        located(&graph, &objects.chain([[2, 1, 0, 0]]).collect::<Vec<_>>())
    };
    let rows = |files: &[&String], index: usize| {
        let trace = support::open_all(&files.iter().map(|file| file.as_bytes()).collect::<Vec<_>>());
        let heap = &trace.heaps.all()[index];
        let named = heap.census().types().filter(|row| heap.name(row.name).starts_with('e'));
        named.map(|row| format!("{} × {}", heap.name(row.name), row.tally.count)).collect::<Vec<_>>()
    };
    let (one, moved, both) = (heap(&[0]), heap(&[6]), heap(&[0, 0, 6]));
    assert_eq!(rows(&[&one, &both], 0), ["e (app.js:1) × 1"]);
    assert_eq!(rows(&[&one, &both], 1), ["e (app.js:1) × 2", "e (app.js:7) × 1"]);
    assert_eq!(rows(&[&one, &moved], 1), ["e × 1"]);
    assert_eq!(column(&ask(&open(&both), "objects", json!({"type": "e"})), "id").len(), 3);
}

#[test]
fn chains_start_at_the_global_object_however_v8_roots_it() {
    let rest: [Node; 3] = [
        ("hidden", "system / NativeContext", 1, &[("internal", "global_object", 3)]),
        ("object", "global", 1, &[("property", "<symbol Window#DocumentCachedAccessor>", 4)]),
        ("object", "Kept", 1, &[]),
    ];
    let by_shortcut: [Node; 2] =
        [("synthetic", "", 0, &[("shortcut", "1", 2)]), ("synthetic", "(Stack roots)", 0, &[])];
    let by_handle: [Node; 2] =
        [("synthetic", "", 0, &[("element", "1", 1)]), ("synthetic", "(Global handles)", 0, &[("internal", "7", 2)])];
    for top in [by_shortcut, by_handle] {
        let trace = open(snapshot(&[&top[..], &rest].concat()));
        assert_eq!(chain(&trace.heaps.all()[0], ObjectId(4)), "global scope → document: Kept");
    }
}

#[test]
fn an_index_past_31_bits_is_written_as_negative() {
    let file = snapshot(&[ROOT, ("object", "global", 1, &[("element", "777", 2)]), ("object", "Kept", 1, &[])]);
    let trace = open(file.replace("777", "-1294967173"));
    assert_eq!(chain(&trace.heaps.all()[0], ObjectId(2)), "global scope → [3000000123]: Kept");
}

#[test]
fn a_string_is_cut_if_it_is_at_the_limit_or_far_shorter_than_its_size() {
    let [whole, limit, wide] = ["a".repeat(900), "a".repeat(1024), "é".repeat(1024)];
    let strings = [(&whole, 920), (&limit, 1040), (&limit, 1480), (&wide, 2400), (&limit, 32), (&whole, 5000)];
    let graph: Vec<Node> =
        [ROOT].into_iter().chain(strings.map(|(text, size)| ("string", &**text, size, &[][..]))).collect();
    let trace = open(snapshot(&graph));
    let heap = &trace.heaps.all()[0];
    assert_eq!(
        heap.nodes().skip(1).map(|node| heap.is_cut(node)).collect::<Vec<_>>(),
        [false, false, true, true, true, true]
    );
}

#[test]
fn hermes_declares_no_counts_and_lists_each_property_twice() {
    let file = snapshot(&[
        ("synthetic", "", 0, &[("element", "1", 1)]),
        ("synthetic", "(GC roots)", 0, &[("element", "1", 2), ("element", "2", 3)]),
        ("synthetic", "(IdentifierTable)", 0, &[]),
        ("synthetic", "(RuntimeInstanceVars)", 0, &[("internal", "global_", 4)]),
        ("object", "Object(Dictionary)", 1, &[("internal", "directProp0", 5), ("property", "onChange", 5)]),
        ("closure", "onChange", 1, &[("internal", "environment", 6)]),
        ("object", "Environment", 1, &[("internal", "0", 7)]),
        ("object", "Screen(rows)", 1, &[]),
    ]);
    let trace =
        open(file.replace(r#""node_count":8"#, r#""node_count":0"#).replace(r#""edge_count":8"#, r#""edge_count":0"#));
    assert_eq!(warnings(&trace), [""; 0]);
    assert_eq!(chain(&trace.heaps.all()[0], ObjectId(7)), "global scope → onChange: Function → environment: Screen");
}

#[test]
fn what_bun_leaves_without_a_holder_is_alive_and_its_own_format_is_refused_by_name() {
    let trace = open(snapshot(&[ROOT, ("object", "GlobalObject", 1, &[]), ("object", "Job", 1, &[])]));
    assert_eq!(ask(&trace, "chain", json!({"type": "Job"}))["reason"], "not-recorded");
    assert_eq!(trace.heaps.all()[0].info.age, None);
    let file = "{\n  \"version\": 3,\n  \"type\": \"Inspector\",\n  \"nodes\": [0, 0, 0, 0]\n}";
    assert!(support::try_open(file).err().unwrap().message.contains("JavaScriptCore's format"));
}
