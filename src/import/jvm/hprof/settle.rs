//! The work between the passes: names, the layout and sizes, threads, and flags.

use super::blocks::Blocks;
use super::classes::{Classes, Kind};
use super::habits::Origins;
use super::inspections::{Inspection, Inspector};
use super::layout::{Layout, SizeRule, Witness};
use super::objects::Objects;
use super::reader::Reader;
use super::references::References;
use super::sizes::Sizes;
use crate::base::steps::{Pace, in_chunks};
use crate::base::text::grouped;
use crate::base::warnings::{WarningKind, Warnings};
use crate::heap::{Address, HeapBuilder, ObjectId, Tally, TypeId};
use crate::import::common::java_types::{self, CLASS, KNOWN_LEAKS};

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
    let cause = "The file seems to hold several dumps with no end between them. They are read as one, so objects count more than once";
    warnings.count(WarningKind::Unsupported, cause, (2 * objects.repeated_classes > class_count).into(), None);
    let origins = Origins::new(&classes);
    in_batches(class_count, &pace.part(0.1, 0.2), &mut |class| define_types(class, &classes, &origins, builder)).await;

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
    builder.info().known_leaks = if layout.is_android() { KNOWN_LEAKS } else { &[] };
    let rules = size_rules(layout, &classes, &gaps, builder, &pace.part(0.4, 0.5)).await;

    let mut inspections = vec![None; rules.len()];
    in_batches(class_count, &pace.part(0.5, 0.55), &mut |class| {
        inspections[Kind::Instances(class).type_id().index()] = Inspection::of(&classes, class);
        classes.set_referent_strength(class);
        if android.is_none() {
            roots.hold_if_permanent(class, is_cut, &mut classes, builder);
        }
    })
    .await;

    let (mut sizes, mut inspected) = (Sizes::new(rules, layout, &classes), Vec::new());
    in_chunks(builder.heap().node_count(), &pace.part(0.55, 0.9), &mut |range| {
        for object in range.clone().map(|index| ObjectId(index as u32)) {
            let inspection = inspections[builder.heap().type_id(object).index()];
            inspected.extend(inspection.map(|inspection| (inspection, object)));
        }
        sizes.set(range, builder);
    })
    .await;
    for (&(type_id, length), &(count, more_elements)) in &unstored {
        let rule = sizes.rules[type_id.index()];
        let bytes = count.saturating_mul(rule.bytes(length)).saturating_add(more_elements.saturating_mul(rule.element));
        builder.add_unstored(type_id, Tally { count, bytes });
    }

    let reader = Reader::new(classes, places, file);
    roots.hold_jni_globals(builder, &pace.part(0.9, 0.92)).await;
    roots.threads.finish(&reader, &symbols, builder, &pace.part(0.92, 0.95)).await;
    let mut inspector = Inspector::new(&reader, layout, builder.heap());
    in_batches(inspected.len(), &pace.part(0.95, 1.0), &mut |index| {
        inspector.run(inspected[index].0, inspected[index].1, builder);
    })
    .await;
    // The references get the room of all that is done with.
    drop((symbols, witnesses, gaps, inspected));
    References::new(owned_builder, reader, unstored.is_empty().then_some(objects.reference_count))
}

/// Gives the builder the two types of a class, once all classes have their names.
fn define_types(index: usize, classes: &Classes, origins: &Origins, builder: &mut HeapBuilder) {
    let (class, habit) = (&classes.list[index], origins.habit(index));
    let types = [Kind::Instances(index), Kind::ClassObject(index)].map(Kind::type_id);
    java_types::define_instances(builder, types[0], classes.name(class), habit);
    java_types::define_class_object(builder, types[1], classes.name(class), habit.own);
    if let Some(loader) = builder.find(Address(class.loader)).filter(|_| class.loader != 0) {
        builder.info().loaders.extend(types.map(|of| (of, loader)));
    }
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
    let (mut rules, padding) = (Vec::with_capacity(type_count), layout.padding(classes, gaps));
    in_batches(type_count, pace, &mut |index| {
        rules.push(layout.measured_rule(
            classes,
            TypeId(index as u32),
            least_gaps[index],
            class_bytes,
            &padding,
            builder,
        ));
    })
    .await;
    rules
}
