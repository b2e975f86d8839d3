//! Types by package and by loader, and objects by how firmly they are held.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::heap::*;
use tideroot::trace::Trace;

use crate::sketch::{Sketch, drawn, indexed, listed};
use crate::support::ask;

fn types(trace: &Rc<Trace>, options: Value) -> Vec<String> {
    listed(&ask(trace, "types", options)["rows"], &["name", "count", "retainedBytes"])
}

#[test]
fn a_package_counts_no_byte_twice_and_leads_to_its_types_and_objects() {
    let heap =
        "<static> --> shop.App=1 -cart-> shop.Cart=2 -lines-> shop.Line[]=4 -0-> shop.db.Row<a.B>=8 -data-> byte[]=16
                <stack> --> Main=32";
    let trace = drawn(&[heap]);
    assert_eq!(
        types(&trace, json!({ "by": "package" })),
        ["(no package) 1 32", "shop 3 31", "shop.db 1 24", "(built in) 1 16"]
    );
    assert_eq!(types(&trace, json!({ "package": "shop" })), ["shop.App 1 31", "shop.Cart 1 30", "shop.Line[] 1 28"]);
    assert_eq!(ask(&trace, "objects", json!({ "package": "shop" }))["total"], 3);
    assert_eq!(types(&trace, json!({ "package": "nope" })), [""; 0]);
}

#[test]
fn classes_of_one_name_are_told_apart_by_their_loaders() {
    let mut sketch = Sketch::new("<static> --> Loader#a=1 \n <static> --> Loader#b=2");
    for (loader, id, bytes) in [("Loader#a", 10, 100), ("Loader#b", 11, 200)] {
        let (loader, of) = (sketch.object(loader), sketch.builder.add_type("app.Plugin", Habit::default()));
        let plugin = sketch.builder.add_object(id, of, bytes).unwrap();
        sketch.builder.add_edge(loader, plugin, Via::None, EdgeKind::Strong);
        sketch.builder.info().loaders.push((of, loader));
    }
    let trace = indexed(sketch.builder);
    assert_eq!(
        types(&trace, json!({ "by": "loader" })),
        ["(boot loader) 2 303", "Loader 0x2 1 200", "Loader 0x1 1 100"]
    );
    assert_eq!(types(&trace, json!({ "loader": "0x1" })), ["app.Plugin 1 100"]);
    assert_eq!(listed(&ask(&trace, "objects", json!({ "loader": "0x2" }))["rows"], &["id"]), ["0xb"]);
}

#[test]
fn what_only_soft_references_or_finalizers_keep_is_counted_listed_and_said() {
    let mut sketch = Sketch::new(
        "<static> --> App -images-> Ref#soft \n App -peer-> Ref#weak ~referent~> Peer \n App -font-> Font
         Image -data-> byte[]#1=10000000 \n Image -font-> Font
         <finalizer> --> Handle -buffer-> byte[]#2=3000000 \n Handle -font-> Font \n Garbage=2000000 \n Ref#dead",
    );
    for (reference, referent) in [("Ref#soft", "Image"), ("Ref#dead", "Garbage")] {
        let (from, to) = (sketch.object(reference), sketch.object(referent));
        sketch.builder.add_edge(from, to, Via::None, EdgeKind::Soft);
    }
    let trace = indexed(sketch.builder);
    assert_eq!(
        listed(&ask(&trace, "held", json!({}))["rows"], &["held", "count", "sentence"]),
        [
            "strong 4 null",
            "finalizer 2 Only finalizers keep 2.86 MiB (20% of the heap), until they have run.",
            "soft 2 Only soft references keep 9.54 MiB (67% of the heap), until memory runs short.",
            "weak 1 null",
            "unreachable 2 1.91 MiB (13% of the heap) is garbage that had not been collected yet.",
        ]
    );
    assert_eq!(types(&trace, json!({ "held": "soft" })), ["Image 1 10000016", "byte[] 1 10000000"]);
    assert_eq!(
        listed(&ask(&trace, "objects", json!({ "held": "finalizer" }))["rows"], &["type"]),
        ["Handle", "byte[]"]
    );
}
