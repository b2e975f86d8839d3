//! The work between the passes: names, the layout and sizes, threads, and flags.

use super::blocks::Blocks;
use super::classes::{Classes, Kind};
use super::inspections::Inspection;
use super::layout::{Layout, SizeRule, Witness};
use super::objects::Objects;
use super::references::References;
use super::values::Reader;
use crate::base::steps::{Pace, in_chunks};
use crate::base::text::grouped;
use crate::base::warnings::{WarningKind, Warnings};
use crate::heap::{HeapBuilder, ObjectId, Tally, TypeId};
use crate::import::jvm::type_names::CLASS;

/// Classes or witnesses that take about a millisecond.
const BATCH: usize = 128;

/// The layout is judged by this many gaps at most.
const MAX_VOTERS: usize = 2048;

async fn in_batches(count: usize, pace: &Pace, work: &mut dyn FnMut(usize)) {
    for start in (0..count).step_by(BATCH) {
        (start..count.min(start + BATCH)).for_each(&mut *work);
        pace.pause(start as f64 / count as f64).await;
    }
}

pub async fn settle(
    objects: Objects,
    file: Blocks,
    has_android_version: bool,
    is_cut: bool,
    warnings: &mut Warnings,
    pace: &Pace,
) -> References {
    let Objects { builder: mut owned_builder, mut classes, symbols, mut roots, places, witnesses, unstored, .. } =
        objects;
    let (builder, class_count) = (&mut owned_builder, classes.list.len());

    builder.seal_in_steps(&pace.part(0.0, 0.5)).await;
    let pace = pace.part(0.5, 1.0);

    let mut nameless = 0;
    in_batches(class_count, &pace.part(0.0, 0.1), &mut |class| {
        let is_known = classes.read_names(class, &symbols, builder) && classes.list[class].is_defined;
        nameless += u64::from(!is_known && classes.list[class].instances > 0);
    })
    .await;
    warnings.count(WarningKind::Skipped, "A class that has instances lacks its name or its fields", nameless, None);
    // End records do not tell dumps apart, since some writers put one after every segment.
    let cause = "The file seems to hold several dumps. They are read as one, so objects count more than once";
    warnings.count(WarningKind::Unsupported, cause, (2 * objects.repeated_classes > class_count).into(), None);
    let has_loaders = classes.list.iter().any(|class| class.loader != 0);
    in_batches(class_count, &pace.part(0.1, 0.2), &mut |class| classes.define_types(class, has_loaders, builder)).await;

    let android = Layout::of_android(&classes, has_android_version);
    let mut gaps = Vec::new();
    if android.is_none() {
        in_batches(witnesses.len(), &pace.part(0.2, 0.4), &mut |index| {
            gaps.extend(witnesses[index].gap(builder).map(|gap| (witnesses[index], gap)));
        })
        .await;
    }
    let (layout, basis) = android.map_or_else(
        || infer_layout(&classes, &gaps, warnings),
        |layout| (layout, "instance sizes are those that the dump records".to_owned()),
    );
    builder.info().facts.push(("Object layout".to_owned(), format!("{} ({basis})", layout.describe())));
    let rules = size_rules(layout, &classes, &gaps, builder, &pace.part(0.4, 0.5)).await;

    let mut inspections = vec![None; rules.len()];
    in_batches(class_count, &pace.part(0.5, 0.55), &mut |class| {
        inspections[Kind::Instances(class).type_id().index()] = Inspection::of(&classes, class);
        if android.is_none() {
            roots.hold_if_permanent(class, is_cut, &mut classes, builder);
        }
    })
    .await;

    let mut inspected = Vec::new();
    in_chunks(builder.heap().node_count(), &pace.part(0.55, 0.9), &mut |range| {
        for object in range.map(|index| ObjectId(index as u32)) {
            let (type_id, length) = (builder.heap().type_id(object), builder.heap().shallow_bytes(object));
            builder.set_object(object, type_id, rules[type_id.index()].bytes(length as u32));
            inspected.extend(inspections[type_id.index()].map(|inspection| (inspection, object)));
        }
    })
    .await;
    for (&(type_id, length), &(count, more_elements)) in &unstored {
        let rule = rules[type_id.index()];
        let bytes = count.saturating_mul(rule.bytes(length)).saturating_add(more_elements.saturating_mul(rule.element));
        builder.add_unstored(type_id, Tally { count, bytes });
    }

    let reader = Reader::new(classes, places, file);
    roots.name_threads(&reader, &symbols, builder, &pace.part(0.9, 0.95)).await;
    in_batches(inspected.len(), &pace.part(0.95, 1.0), &mut |index| {
        inspected[index].0.run(inspected[index].1, &reader, layout, builder);
    })
    .await;
    // The references get the room of all that is done with.
    drop((symbols, roots, witnesses, gaps, inspected));
    References::new(owned_builder, reader, unstored.is_empty().then_some(objects.reference_count))
}

/// The layout, and a few words on how sure it is.
fn infer_layout(classes: &Classes, gaps: &[(Witness, u64)], warnings: &mut Warnings) -> (Layout, String) {
    let voters: Vec<_> = gaps.iter().step_by(gaps.len().div_ceil(MAX_VOTERS).max(1)).copied().collect();
    let (layout, votes) = Layout::fitting(classes, &voters);
    let cause = "The addresses in the dump fit no object layout well, so shallow sizes are estimates";
    warnings.count(WarningKind::Assumed, cause, (2 * votes <= voters.len()).into(), None);
    (layout, format!("fits {} of {} measured address gaps", grouped(votes as u64), grouped(voters.len() as u64)))
}

/// By type.
async fn size_rules(
    layout: Layout,
    classes: &Classes,
    gaps: &[(Witness, u64)],
    builder: &mut HeapBuilder,
    pace: &Pace,
) -> Vec<SizeRule> {
    let type_count = Kind::Instances(classes.list.len()).type_id().index();
    let mut least_gaps: Vec<Option<u64>> = vec![None; type_count];
    for &(witness, gap) in gaps {
        let least = &mut least_gaps[witness.type_id.index()];
        *least = Some(least.map_or(gap, |least| least.min(gap)));
    }
    let class = classes.list.iter().position(|class| classes.name(class) == CLASS);
    let class_bytes = class.map_or(0, |class| layout.instance_bytes(classes, class));
    let mut rules = Vec::with_capacity(type_count);
    in_batches(type_count, pace, &mut |index| {
        rules.push(layout.measured_rule(classes, TypeId(index as u32), least_gaps[index], class_bytes, builder));
    })
    .await;
    rules
}
