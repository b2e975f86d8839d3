//! Track events.

use super::annotations;
use super::chromium::Chromium;
use super::context::Context;
use super::legacy::{Legacy, LegacyEvent};
use super::merged::Entry;
use super::schema::builtin_clock::MONOTONIC;
use super::schema::track_event::*;
use super::schema::{event_type, legacy_event};
use super::sequence::{Sequence, Table};
use super::tracks::{NodeId, Tracks};
use crate::base::names::NameId;
use crate::import::codec::protobuf::{Field, WireType};
use crate::import::common::chromium::screenshots;
use crate::timeline::{Binding, FlowRole, Label};

/// More of one event are left out of its joined category.
const MAX_CATEGORIES: usize = 16;

/// An event's single fields. Its repeated ones are gathered in [`Events`].
#[derive(Default)]
struct Parts<'a> {
    kind: u64,
    track: Option<u64>,
    name: NameId,
    category: NameId,
    value: f64,
    time_us: Option<i64>,
    legacy: Option<Field<'a>>,
    frame_report: Option<Field<'a>>,
    lacks_name: bool,
}

#[derive(Default)]
pub struct Events {
    pub legacy: Legacy,
    pub frames: Chromium,
    /// The rest is reused from event to event.
    flows: Vec<(u64, FlowRole)>,
    /// For whole numbers, then for doubles.
    extra_values: [Vec<f64>; 2],
    extra_tracks: [Vec<NodeId>; 2],
    categories: Vec<NameId>,
}

impl Events {
    #[inline]
    pub fn read(
        &mut self,
        event: Field,
        sequence: &mut Sequence,
        tracks: &mut Tracks,
        context: &mut Context,
    ) -> Option<()> {
        let parts = self.gather(event, sequence, tracks, context)?;
        if let Some(time_us) = parts.time_us {
            context.stamp = Some((Some(MONOTONIC), time_us.saturating_mul(1000)));
        }
        let time_ns = context.time_ns()?;
        let node = match (parts.track, sequence.home) {
            (None, Some(home)) => home,
            // Chrome's legacy events say 0 for the writer's own thread.
            (Some(0), Some(home)) if parts.kind == event_type::UNSPECIFIED => home,
            (uuid, _) => tracks.node(uuid.unwrap_or(0)),
        };
        self.count_extras(time_ns, sequence, tracks, context);

        let label = |context: &mut Context| {
            let name = if parts.lacks_name { context.timeline.names.intern("(name lost)") } else { parts.name };
            context.timeline.labels.intern(Label { name, category: parts.category, color: None })
        };
        let legacy = parts.legacy.map(LegacyEvent::of);
        let is_screenshot = context.args.written_bytes() > screenshots::LEAST_BYTES
            && self.frames.mend(parts.name, time_ns, sequence.home.and_then(|home| tracks.owner(home)), context);
        let entry = match (parts.kind, legacy) {
            (_, Some(LegacyEvent { phase: b'O', .. })) if is_screenshot => return Some(()),
            (_, Some(legacy)) if legacy.phase != 0 => {
                let (label, home) = (label(context), sequence.home.unwrap_or(node));
                let (node, binding) =
                    (self.legacy.add(&legacy, label, time_ns, [node, home], tracks, context), Binding::Starting(label));
                self.add_flows(node?, time_ns, binding, Some(legacy), tracks, context);
                return Some(());
            }
            (event_type::SLICE_BEGIN, _) => Entry::Begin(label(context)),
            (event_type::SLICE_END, _) => Entry::End,
            (event_type::INSTANT, _) => Entry::Instant(label(context)),
            (event_type::COUNTER, _) => {
                tracks.count(node, parts.name, time_ns, parts.value, |delta| sequence.accumulate(node, delta), context);
                return Some(());
            }
            (event_type::STATE, _) => {
                context.unread.note("state tracks");
                return None;
            }
            _ => {
                context.skip("Events of an unknown type were skipped");
                return None;
            }
        };
        tracks.add(node, time_ns, entry, context);
        if let (Entry::Begin(_), Some(report)) = (entry, parts.frame_report) {
            self.frames.note_report(node, report);
        }
        if !self.flows.is_empty() || legacy.is_some() {
            let binding = if let Entry::Begin(label) | Entry::Instant(label) = entry {
                Binding::Starting(label)
            } else {
                Binding::Enclosing
            };
            self.add_flows(node, time_ns, binding, legacy, tracks, context);
        }
        Some(())
    }

    /// Also writes the arguments.
    #[inline]
    fn gather<'a>(
        &mut self,
        event: Field<'a>,
        sequence: &mut Sequence,
        tracks: &mut Tracks,
        context: &mut Context,
    ) -> Option<Parts<'a>> {
        self.flows.clear();
        self.categories.clear();
        self.extra_values.iter_mut().for_each(Vec::clear);
        self.extra_tracks.iter_mut().for_each(Vec::clear);
        context.args.start();
        let (mut parts, mut fields, mut name_id) = (Parts::default(), event.fields(), None);
        while let Some(field) = fields.next_inlined() {
            let names = &mut context.timeline.names;
            let (varints, fixed) = (|| field.numbers(WireType::Varint), || field.numbers(WireType::Fixed64));
            match field.number {
                TYPE => parts.kind = field.value,
                TRACK_UUID => parts.track = Some(field.value),
                NAME_IID => name_id = Some(field.value),
                NAME => parts.name = names.intern(&field.text()),
                CATEGORY_IIDS => {
                    self.categories.extend(varints().filter_map(|id| sequence.name(Table::Categories, id, names)))
                }
                CATEGORIES => self.categories.push(names.intern(&field.text())),
                COUNTER_VALUE => parts.value = field.value as i64 as f64,
                DOUBLE_COUNTER_VALUE => parts.value = field.double(),
                EXTRA_COUNTER_VALUES => self.extra_values[0].extend(varints().map(|value| value as i64 as f64)),
                EXTRA_DOUBLE_COUNTER_VALUES => self.extra_values[1].extend(fixed().map(f64::from_bits)),
                EXTRA_COUNTER_TRACK_UUIDS => self.extra_tracks[0].extend(varints().map(|uuid| tracks.node(uuid))),
                EXTRA_DOUBLE_COUNTER_TRACK_UUIDS => {
                    self.extra_tracks[1].extend(varints().map(|uuid| tracks.node(uuid)))
                }
                FLOW_IDS => self.flows.extend(fixed().map(|id| (id, FlowRole::Through))),
                TERMINATING_FLOW_IDS => self.flows.extend(fixed().map(|id| (id, FlowRole::Finish))),
                FLOW_IDS_OLD => self.flows.extend(varints().map(|id| (id, FlowRole::Through))),
                TERMINATING_FLOW_IDS_OLD => self.flows.extend(varints().map(|id| (id, FlowRole::Finish))),
                TIMESTAMP_ABSOLUTE_US => parts.time_us = Some(field.value as i64),
                TIMESTAMP_DELTA_US => parts.time_us = sequence.advance_us(field.value as i64),
                LEGACY_EVENT => {
                    parts.legacy = Some(field);
                    name_id = name_id.or(field.get(legacy_event::NAME_IID).unsigned());
                }
                CHROME_FRAME_REPORTER | FRAME_REPORTER => {
                    parts.frame_report = Some(field);
                    annotations::write(field, sequence, context);
                }
                _ => annotations::write(field, sequence, context),
            }
        }
        context.check_whole(fields)?;
        let names = &mut context.timeline.names;
        if let Some(id) = name_id.filter(|id| *id != 0) {
            let name = sequence.name(Table::EventNames, id, names);
            (parts.name, parts.lacks_name) =
                (name.unwrap_or(parts.name), name.is_none() && parts.name == NameId::EMPTY);
        }
        parts.category = match self.categories[..] {
            [] => NameId::EMPTY,
            [only] => only,
            _ => names.intern(
                &self.categories.iter().take(MAX_CATEGORIES).map(|id| names.get(*id)).collect::<Vec<_>>().join(","),
            ),
        };
        Some(parts)
    }

    #[inline]
    fn count_extras(&self, time_ns: i64, sequence: &mut Sequence, tracks: &mut Tracks, context: &mut Context) {
        for (kind, (values, named)) in self.extra_values.iter().zip(&self.extra_tracks).enumerate() {
            for (index, &value) in values.iter().enumerate() {
                let Some(&node) = if named.is_empty() { &sequence.extra_counters[kind] } else { named }.get(index)
                else {
                    context.skip("Counter values that name no track were skipped");
                    continue;
                };
                tracks.count(node, NameId::EMPTY, time_ns, value, |delta| sequence.accumulate(node, delta), context);
            }
        }
    }

    fn add_flows(
        &self,
        node: NodeId,
        time_ns: i64,
        binding: Binding,
        legacy: Option<LegacyEvent>,
        tracks: &mut Tracks,
        context: &mut Context,
    ) {
        let flows = self.flows.iter().map(|&(id, role)| (id, role, false));
        for (id, role, is_legacy) in
            flows.chain(legacy.and_then(|legacy| legacy.flow).map(|(id, role)| (id, role, true)))
        {
            tracks.add(node, time_ns, Entry::Flow { id, is_legacy, role, binding }, context);
        }
    }
}
