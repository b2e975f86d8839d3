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
use crate::base::names::{NameId, Names};
use crate::import::codec::protobuf::{Field, Fields, WireType};
use crate::import::common::chromium::screenshots;
use crate::timeline::{Binding, FlowRole, Label, LabelId, TimelineBuilder};

/// More of one event are left out of its joined category.
const MAX_CATEGORIES: usize = 16;

/// An event's single fields. Its repeated ones are gathered in [`Events`].
#[derive(Default)]
struct Parts<'a> {
    kind: u64,
    track: Option<u64>,
    name: NameId,
    name_id: Option<u64>,
    category: NameId,
    value: f64,
    time_us: Option<i64>,
    legacy: Option<Field<'a>>,
    frame_report: Option<Field<'a>>,
    lacks_name: bool,
}

/// An event with no more than its type, interned names, and one extra value, which is usually its thread's CPU time.
#[derive(Default)]
struct Bare {
    kind: Option<u64>,
    category_id: Option<u64>,
    name_id: Option<u64>,
    extra_value: Option<u64>,
}

impl Bare {
    #[inline(always)]
    fn of(event: &[u8]) -> Option<Self> {
        let (mut bare, mut fields) = (Self::default(), Fields::new(event));
        // In the order of Perfetto's SDK. Any other takes more rounds.
        while let left @ 1.. = fields.rest().len() {
            bare.category_id = bare.category_id.or_else(|| fields.expect_varint(CATEGORY_IIDS));
            bare.name_id = fields.expect_varint(NAME_IID).or(bare.name_id);
            bare.kind = fields.expect_varint(TYPE).or(bare.kind);
            bare.extra_value = bare.extra_value.or_else(|| fields.expect_varint(EXTRA_COUNTER_VALUES));
            if fields.rest().len() == left {
                return None;
            }
        }
        Some(bare)
    }
}

#[derive(Default)]
pub struct Events {
    pub legacy: Legacy,
    pub frames: Chromium,
    /// By name: the label that it had last. A name is nearly always of one category.
    labels: Vec<Option<(NameId, LabelId)>>,
    /// The rest is reused from event to event.
    flows: Vec<(u64, FlowRole)>,
    /// For whole numbers, then for doubles.
    extra_values: [Vec<f64>; 2],
    extra_tracks: [Vec<NodeId>; 2],
    categories: Vec<NameId>,
}

impl Events {
    /// [`Self::read`], with a short way for bare edges of slices on their writer's track.
    #[inline(always)]
    pub fn read_commonest(
        &mut self,
        event: &[u8],
        sequence: &mut Sequence,
        tracks: &mut Tracks,
        context: &mut Context,
    ) {
        let Some((home, (entry, extra))) = sequence.home.zip(self.bare_edge(event, sequence, context.timeline)) else {
            self.read(event, sequence, tracks, context);
            return;
        };
        context.args.start();
        let Some(time_ns) = context.time_ns() else { return };
        if let Some((node, value)) = extra {
            tracks.count(node, NameId::EMPTY, time_ns, value, |delta| sequence.accumulate(node, delta), context);
        }
        tracks.add(home, time_ns, entry, context);
    }

    /// With its extra value and that value's track. `None` also where anything is amiss, which `read` then reports.
    #[inline(always)]
    fn bare_edge(
        &self,
        event: &[u8],
        sequence: &Sequence,
        timeline: &mut TimelineBuilder,
    ) -> Option<(Entry, Option<(NodeId, f64)>)> {
        let (bare, names) = (Bare::of(event)?, &mut timeline.names);
        let entry = match bare.kind? {
            event_type::SLICE_END => Entry::End,
            event_type::SLICE_BEGIN => {
                let category = bare.category_id.and_then(|id| sequence.name(Table::Categories, id, names));
                let name = sequence.name(Table::EventNames, bare.name_id.filter(|id| *id != 0)?, names)?;
                Entry::Begin(self.known_label(name, category.unwrap_or_default())?)
            }
            _ => return None,
        };
        match bare.extra_value {
            Some(value) => Some((entry, Some((*sequence.extra_counters[0].first()?, value as i64 as f64)))),
            None => Some((entry, None)),
        }
    }

    #[inline(always)]
    fn known_label(&self, name: NameId, category: NameId) -> Option<LabelId> {
        self.labels.get(name.index())?.filter(|known| known.0 == category).map(|known| known.1)
    }

    /// What few events have is read out of line; see `Reader::read_run`.
    #[inline(never)]
    pub fn read(
        &mut self,
        event: &[u8],
        sequence: &mut Sequence,
        tracks: &mut Tracks,
        context: &mut Context,
    ) -> Option<()> {
        let parts = &mut Parts::default();
        self.gather(event, parts, sequence, tracks, context)?;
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
        if self.extra_values.iter().any(|values| !values.is_empty()) {
            self.count_extras(time_ns, sequence, tracks, context);
        }
        let is_plain = self.flows.is_empty()
            && parts.legacy.is_none()
            && parts.frame_report.is_none()
            && context.args.written_bytes() <= screenshots::LEAST_BYTES;
        match if is_plain { self.entry(parts, context.timeline) } else { None } {
            Some(entry) => tracks.add(node, time_ns, entry, context),
            None => self.add_in_full(parts, node, time_ns, sequence, tracks, context)?,
        }
        Some(())
    }

    /// `None` for an event that is no edge of a slice and no instant.
    #[inline(always)]
    fn entry(&mut self, parts: &Parts, timeline: &mut TimelineBuilder) -> Option<Entry> {
        match parts.kind {
            event_type::SLICE_BEGIN => Some(Entry::Begin(self.label(parts, timeline))),
            event_type::SLICE_END => Some(Entry::End),
            event_type::INSTANT => Some(Entry::Instant(self.label(parts, timeline))),
            _ => None,
        }
    }

    #[inline(always)]
    fn label(&mut self, parts: &Parts, timeline: &mut TimelineBuilder) -> LabelId {
        match self.known_label(parts.name, parts.category) {
            Some(label) if !parts.lacks_name => label,
            _ => self.intern_label(parts, timeline),
        }
    }

    #[inline(never)]
    fn intern_label(&mut self, parts: &Parts, timeline: &mut TimelineBuilder) -> LabelId {
        let name = if parts.lacks_name { timeline.names.intern("(name lost)") } else { parts.name };
        let label = timeline.labels.intern(Label { name, category: parts.category, color: None });
        self.labels.resize(self.labels.len().max(name.index() + 1), None);
        self.labels[name.index()] = Some((parts.category, label));
        label
    }

    #[inline(never)]
    fn add_in_full(
        &mut self,
        parts: &Parts,
        node: NodeId,
        time_ns: i64,
        sequence: &mut Sequence,
        tracks: &mut Tracks,
        context: &mut Context,
    ) -> Option<()> {
        let legacy = parts.legacy.map(LegacyEvent::of);
        let is_screenshot = context.args.written_bytes() > screenshots::LEAST_BYTES
            && self.frames.mend(parts.name, time_ns, sequence.home.and_then(|home| tracks.owner(home)), context);
        if let Some(legacy) = legacy.filter(|legacy| legacy.phase != 0) {
            if legacy.phase != b'O' || !is_screenshot {
                let (label, home) = (self.label(parts, context.timeline), sequence.home.unwrap_or(node));
                let node = self.legacy.add(&legacy, label, time_ns, [node, home], tracks, context)?;
                self.add_flows(node, time_ns, Binding::Starting(label), Some(legacy), tracks, context);
            }
            return Some(());
        }
        let Some(entry) = self.entry(parts, context.timeline) else {
            let total = |delta| sequence.accumulate(node, delta);
            match parts.kind {
                event_type::COUNTER => tracks.count(node, parts.name, time_ns, parts.value, total, context),
                event_type::STATE => context.unread.note("state tracks"),
                _ => context.skip("Events of an unknown type were skipped"),
            }
            return Some(());
        };
        tracks.add(node, time_ns, entry, context);
        if let (Entry::Begin(_), Some(report)) = (entry, parts.frame_report) {
            self.frames.note_report(node, report);
        }
        let binding = match entry {
            Entry::Begin(label) | Entry::Instant(label) => Binding::Starting(label),
            _ => Binding::Enclosing,
        };
        self.add_flows(node, time_ns, binding, legacy, tracks, context);
        Some(())
    }

    /// Also writes the arguments.
    #[inline(always)]
    fn gather<'a>(
        &mut self,
        event: &'a [u8],
        parts: &mut Parts<'a>,
        sequence: &mut Sequence,
        tracks: &mut Tracks,
        context: &mut Context,
    ) -> Option<()> {
        self.flows.clear();
        self.categories.clear();
        self.extra_values.iter_mut().for_each(Vec::clear);
        self.extra_tracks.iter_mut().for_each(Vec::clear);
        context.args.start();
        let mut fields = Fields::new(event);
        // The commonest fields, in the order of Perfetto's SDK. Any other takes more rounds.
        while let left @ 1.. = fields.rest().len() {
            if let Some(id) = fields.expect_varint(CATEGORY_IIDS)
                && let Some(category) = sequence.name(Table::Categories, id, &mut context.timeline.names)
            {
                self.categories.push(category);
            }
            if let Some(id) = fields.expect_varint(NAME_IID) {
                parts.name_id = Some(id);
            }
            if let Some(kind) = fields.expect_varint(TYPE) {
                parts.kind = kind;
            }
            if let Some(value) = fields.expect_varint(EXTRA_COUNTER_VALUES) {
                self.extra_values[0].push(value as i64 as f64);
            }
            if fields.rest().len() == left {
                let Some(field) = fields.next_inlined() else { break };
                self.gather_field(field, parts, sequence, tracks, context);
            }
        }
        context.check_whole(fields)?;
        let names = &mut context.timeline.names;
        if let Some(id) = parts.name_id.filter(|id| *id != 0) {
            let name = sequence.name(Table::EventNames, id, names);
            (parts.name, parts.lacks_name) =
                (name.unwrap_or(parts.name), name.is_none() && parts.name == NameId::EMPTY);
        }
        parts.category = match self.categories[..] {
            [] => NameId::EMPTY,
            [only] => only,
            _ => self.joined_category(names),
        };
        Some(())
    }

    #[inline(never)]
    fn gather_field<'a>(
        &mut self,
        field: Field<'a>,
        parts: &mut Parts<'a>,
        sequence: &mut Sequence,
        tracks: &mut Tracks,
        context: &mut Context,
    ) {
        let names = &mut context.timeline.names;
        let (varints, fixed) = (|| field.numbers(WireType::Varint), || field.numbers(WireType::Fixed64));
        match field.number {
            TYPE => parts.kind = field.value,
            TRACK_UUID => parts.track = Some(field.value),
            NAME_IID => parts.name_id = Some(field.value),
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
            EXTRA_DOUBLE_COUNTER_TRACK_UUIDS => self.extra_tracks[1].extend(varints().map(|uuid| tracks.node(uuid))),
            FLOW_IDS => self.flows.extend(fixed().map(|id| (id, FlowRole::Through))),
            TERMINATING_FLOW_IDS => self.flows.extend(fixed().map(|id| (id, FlowRole::Finish))),
            FLOW_IDS_OLD => self.flows.extend(varints().map(|id| (id, FlowRole::Through))),
            TERMINATING_FLOW_IDS_OLD => self.flows.extend(varints().map(|id| (id, FlowRole::Finish))),
            TIMESTAMP_ABSOLUTE_US => parts.time_us = Some(field.value as i64),
            TIMESTAMP_DELTA_US => parts.time_us = sequence.advance_us(field.value as i64),
            LEGACY_EVENT => {
                parts.legacy = Some(field);
                parts.name_id = parts.name_id.or(field.get(legacy_event::NAME_IID).unsigned());
            }
            CHROME_FRAME_REPORTER | FRAME_REPORTER => {
                parts.frame_report = Some(field);
                annotations::write(field, sequence, context);
            }
            _ => annotations::write(field, sequence, context),
        }
    }

    #[inline(never)]
    fn joined_category(&self, names: &mut Names) -> NameId {
        let each: Vec<_> = self.categories.iter().take(MAX_CATEGORIES).map(|id| names.get(*id)).collect();
        names.intern(&each.join(","))
    }

    #[inline(never)]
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
