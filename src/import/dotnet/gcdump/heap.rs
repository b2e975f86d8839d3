//! Turns the nodes of a dump into a heap.
//!
//! They keep their numbers; those that are no objects get a type that is counted nowhere.

use fixedbitset::FixedBitSet;

use super::graph::{Children, FileType, Graph};
use super::root_nodes::add_roots;
use crate::base::steps::{Pace, in_chunks};
use crate::base::text::grouped;
use crate::base::warnings::WarningKind;
use crate::heap::{EdgeKind, Habit, HeapBuilder, IdStyle, ObjectId, Role, TypeId, Via};
use crate::import::Recording;
use crate::import::dotnet::habits::{TypeName, define_types};
use crate::import::dotnet::pacing::repeat;
use crate::import::dotnet::type_names::repair;

/// Whole dumps refer to a few objects that they do not describe.
const TOLERATED_UNDESCRIBED: u64 = 100;

pub async fn fill(builder: &mut HeapBuilder, mut graph: Graph, out: &mut Recording<'_>) {
    let name = |of: &FileType| TypeName { name: repair(graph.names.get(of.name)), module: of.module.0.into() };
    graph.types.iter().for_each(|_| _ = builder.add_type("", Habit::default()));
    define_types(builder, &graph.types.iter().map(name).collect::<Vec<_>>());
    let no_object = builder.add_type("(no object)", Habit { role: Role::Grouping, own: false });
    for (of, &multiplier) in (0..graph.types.len() as u32).zip(&graph.multipliers).filter(|entry| *entry.1 > 1.0) {
        builder.weigh_type(TypeId(of), multiplier);
    }
    let has_addresses = graph.addresses.len() == graph.offsets.len();
    if !has_addresses {
        builder.info().id_style = IdStyle::Number;
    }
    let (mut damaged, mut undescribed, mut references) = (0, 0, 0);
    // Every reference asks about its target, and bits stay in the cache where types would not.
    let mut objects = FixedBitSet::with_capacity(graph.offsets.len());
    in_chunks(graph.offsets.len(), &out.pace.part(0.0, 0.5), &mut |range| {
        for index in range {
            let node = graph.node(index as u32);
            damaged += u64::from(node.is_none());
            undescribed += u64::from(node.is_some_and(|node| node.bytes == 0 && node.type_index == 0));
            let object = node.filter(|node| node.bytes > 0);
            objects.set(index, object.is_some());
            references += object.map_or(0, |node| u64::from(node.children.left));
            let (type_id, bytes) = object.map_or((no_object, 0), |node| (TypeId(node.type_index), node.bytes));
            builder.add_object(
                if has_addresses { graph.addresses[index] } else { index as u64 },
                type_id,
                bytes.into(),
            );
        }
    })
    .await;
    graph.addresses = Vec::new();
    // Each reference takes a byte of the blob. Only nodes that overlap could have more.
    let references = references.min(graph.blob.len() as u64);
    if builder.reserve_edges(references) {
        add_edges(&graph, &objects, references, builder, &out.pace).await;
    }
    let has_roots = add_roots(&graph, builder);
    report(damaged, undescribed, has_roots, builder, out);
}

async fn add_edges(graph: &Graph, objects: &FixedBitSet, mut edges_left: u64, builder: &mut HeapBuilder, pace: &Pace) {
    let (mut holders, mut children) = (0..graph.offsets.len() as u32, Children::default());
    repeat(pace, || {
        if let Some(child) = graph.next_child(&mut children).filter(|_| edges_left > 0) {
            edges_left -= 1;
            if objects.contains(child as usize) {
                builder.add_edge(ObjectId(children.parent), ObjectId(child), Via::None, EdgeKind::Strong);
            }
        } else {
            let holder = graph.node(holders.next()?).filter(|node| node.bytes > 0);
            children = holder.map_or_else(Children::default, |node| node.children);
        }
        Some(1)
    })
    .await;
}

fn report(damaged: u64, undescribed: u64, has_roots: bool, builder: &mut HeapBuilder, out: &mut Recording) {
    let (kind, cause) = if damaged > 0 {
        let count = grouped(damaged);
        (
            WarningKind::Skipped,
            format!("{count} objects of the dump are missing or damaged, so some chains are not there"),
        )
    } else if undescribed > TOLERATED_UNDESCRIBED {
        let loss = format!("The dump refers to {} objects that it left out", grouped(undescribed));
        let cause = "the recorder lost events or stopped at its limit of 10 million objects";
        (WarningKind::LostEvents, format!("{loss}: {cause}. Counts are lower bounds, and some chains are not there"))
    } else if !has_roots {
        let cause = "The dump has objects but no roots, so no chains. To record them: dotnet-gcdump collect -p PID";
        (WarningKind::NotRecorded, cause.to_owned())
    } else {
        return;
    };
    out.warnings.note(kind, &cause, None);
    builder.info().incomplete = Some(cause);
}
