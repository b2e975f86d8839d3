//! Heap snapshots whose names alone would fill the memory budget.

use tideroot::base::memory::peak_bytes;
use tideroot::base::warnings::WarningKind;
use tideroot::heap::Detail;
use tideroot::import::LoadOptions;

use crate::slices_as_text::warnings;
use crate::support::try_open_with;

const BUDGET_BYTES: u64 = 8 << 20;
const OBJECTS: usize = 60_000;

/// A `Cache` that holds objects with a string each. As in V8's files, a needed name may come after them all.
/// `node` and `edge` give the type and name of an object, and of the reference to it, from the number of its string.
fn snapshot(node: fn(usize) -> [usize; 2], edge: fn(usize) -> [usize; 2], string_bytes: usize) -> String {
    let each = |write: &dyn Fn(usize) -> String| (1..=OBJECTS).map(write).collect::<String>();
    let nodes = each(&|at| format!(",{},{},{},32,0", node(at)[0], node(at)[1], at + 1));
    let edges = each(&|at| format!(",{},{},{}", edge(at)[0], edge(at)[1], 5 * (at + 1)));
    let strings = each(&|at| format!(r#","{at:x<string_bytes$}""#));
    let (node_count, last) = (OBJECTS + 2, OBJECTS + 1);
    format!(
        r#"{{"snapshot":{{"meta":{{"node_fields":["type","name","id","self_size","edge_count"],
        "node_types":[["synthetic","object","string"]],"edge_fields":["type","name_or_index","to_node"],
        "edge_types":[["shortcut","element","property"]]}},"node_count":{node_count},"edge_count":{last}}},
        "nodes":[0,0,0,0,1,1,{last},1,32,{OBJECTS}{nodes}],"edges":[0,0,5{edges}],"strings":[""{strings},"Cache"]}}"#
    )
}

#[test]
fn names_give_way_to_objects_and_references_and_the_loss_is_told() {
    for (file, loss) in [
        (snapshot(|string| [2, string], |slot| [1, slot], 300), "text of strings was left out"),
        (snapshot(|string| [1, string], |slot| [1, slot], 12), "no room for every class"),
        (snapshot(|_| [1, 1], |string| [2, string], 12), "no room for the name of every reference"),
    ] {
        let options = LoadOptions { memory_bytes: BUDGET_BYTES, ..Default::default() };
        let (trace, peak) = peak_bytes(|| try_open_with(&[file.as_bytes()], options).unwrap());
        let (heap, told) = (&trace.heaps.all()[0], warnings(&trace));
        // Opening copies the file.
        assert!(peak - file.len() as u64 <= BUDGET_BYTES, "{loss}: {peak}");
        assert!(told.iter().any(|warning| warning.contains(loss)), "{loss}: {told:?}");
        assert!(trace.warnings.iter().all(|warning| warning.kind == WarningKind::MemoryLimit), "{told:?}");
        assert_eq!((heap.detail(), heap.census().all.bytes), (Detail::Everything, 32 * (OBJECTS as u64 + 1)), "{loss}");
        assert_eq!(heap.type_totals("Cache").unwrap().tally.count, 1, "{loss}");
    }
}
