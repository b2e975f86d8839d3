//! Sampled call stacks, from Linux perf and from Chromium's own profiler.

use super::context::Context;
use super::index::Index;
use super::processes::ThreadId;
use super::schema::builtin_clock::MONOTONIC;
use super::schema::streaming_profile_packet::{CALLSTACK_IID, TIMESTAMP_DELTA_US};
use super::schema::{callstack, line, mapping, module_symbols};
use super::sequence::{Sequence, Table};
use super::tracks::{Owner, Tracks};
use crate::base::names::NameId;
use crate::base::warnings::WarningKind;
use crate::import::codec::protobuf::{Field, named, pick};
use crate::timeline::{Label, LabelId, StackId, TimelineBuilder};

/// How long a sample stands for where the trace does not say.
const ASSUMED_PERIOD_NS: i64 = 10_000_000;

/// Chromium samples sleeping threads too, so only a longer gap than this means that it paused.
const LONGEST_STREAMING_PERIOD_NS: i64 = 100_000_000;

const NO_STACK: &str = "CPU samples whose call stack is missing were skipped";

#[derive(Default)]
pub struct Samples {
    /// Frames with no name yet, by the name of their module and their address.
    label_by_address: Index,
}

impl Samples {
    pub fn read_perf(&mut self, sample: Field, sequence: &Sequence, context: &mut Context) -> Option<()> {
        pick! { sample => pid = 2, tid = 3, callstack_iid = 4, kernel_records_lost = 17, producer_event = 19 }
        if kernel_records_lost.is_present() || producer_event.is_present() {
            let cause = "The kernel lost CPU samples";
            context.warnings.count(WarningKind::LostEvents, cause, kernel_records_lost.value, context.offset);
            return None;
        }
        if !callstack_iid.is_present() {
            context.unread.stackless_samples += 1;
            return None;
        }
        let (time_ns, thread) =
            (context.time_ns()?, context.processes.by_ids(pid.int32(), tid.int32(), context.timeline));
        if sequence.sample_period_ns.is_none() {
            let cause = "The trace gives no sampling period in time, so a CPU sample is drawn for up to 10 ms";
            context.warnings.note(WarningKind::Assumed, cause, None);
        }
        // The slack lets neighbouring samples join despite jitter.
        let period_ns =
            sequence.sample_period_ns.map_or(ASSUMED_PERIOD_NS, |period_ns| period_ns.saturating_add(period_ns / 8));
        self.add(thread, callstack_iid.value, time_ns, period_ns, sequence, context);
        Some(())
    }

    pub fn read_streaming(
        &mut self,
        profile: Field,
        sequence: &mut Sequence,
        tracks: &Tracks,
        context: &mut Context,
    ) -> Option<()> {
        let Some(Owner::Thread(thread)) = sequence.home.and_then(|home| tracks.owner(home)) else {
            context.skip("CPU samples of an unknown thread were skipped");
            return None;
        };
        let mut since_packet_ns = 0i64;
        for (callstack, delta_us) in profile.varints(CALLSTACK_IID).zip(profile.varints(TIMESTAMP_DELTA_US)) {
            let delta_ns = (delta_us as i64).saturating_mul(1000);
            since_packet_ns = since_packet_ns.saturating_add(delta_ns);
            let time_ns = match sequence.advance_us(delta_us as i64) {
                Some(time_us) => context.clocks.trace_time(Some(MONOTONIC), time_us.saturating_mul(1000)),
                None => context.time_ns()?.saturating_add(since_packet_ns),
            };
            let period_ns = delta_ns.saturating_mul(2).clamp(ASSUMED_PERIOD_NS, LONGEST_STREAMING_PERIOD_NS);
            self.add(thread, callstack, time_ns, period_ns, sequence, context);
        }
        Some(())
    }

    fn add(
        &mut self,
        thread: ThreadId,
        callstack: u64,
        time_ns: i64,
        period_ns: i64,
        sequence: &Sequence,
        context: &mut Context,
    ) {
        let timeline = &mut *context.timeline;
        let stack = sequence.made(Table::Callstacks, callstack, |callstack| {
            let call = |caller, frame| {
                let label = sequence.made(Table::Frames, frame, |frame| self.label(frame, sequence, timeline).0);
                let label = label.map_or_else(|| timeline.label("(unknown)", ""), LabelId);
                timeline.stacks.call(caller, label)
            };
            callstack.varints(callstack::FRAME_IDS).fold(StackId::EMPTY, call).0
        });
        let Some(stack) = stack else { return context.skip(NO_STACK) };
        let track = context.processes.samples_track(thread, timeline);
        timeline.add_sample(track, StackId(stack), time_ns, time_ns.saturating_add(period_ns));
    }

    /// The category is the module.
    fn label(&mut self, frame: Field, sequence: &Sequence, timeline: &mut TimelineBuilder) -> LabelId {
        let [function, mapping, address] =
            frame.pick(named! { function_name_id = 2, mapping_id = 3, rel_pc = 4 }).map(|field| field.value);
        let module = sequence.made(Table::Mappings, mapping, |mapping| {
            let last_part =
                mapping.varints(mapping::PATH_STRING_IDS).last().map(|id| sequence.string(Table::MappingPaths, id));
            module_name(last_part.unwrap_or_default(), timeline).0
        });
        let category = module.map_or(NameId::EMPTY, NameId);
        match sequence.name(Table::FunctionNames, function, &mut timeline.names) {
            Some(name) if name != NameId::EMPTY => timeline.labels.intern(Label { name, category, color: None }),
            _ => LabelId(*self.label_by_address.entry((category.0.into(), address)).or_insert_with(|| {
                let name = timeline.names.intern(&format!("{}+{address:#x}", timeline.names.get(category)));
                timeline.labels.reserve(Label { name, category, color: None }).0
            })),
        }
    }

    /// A symbolizer adds these afterwards. Of inlined functions the outermost, which is last, gives the name.
    pub fn read_symbols(&mut self, symbols: Field, timeline: &mut TimelineBuilder) {
        let category = module_name(symbols.get(module_symbols::PATH), timeline);
        for symbol in symbols.each(module_symbols::ADDRESS_SYMBOLS) {
            pick! { symbol => address = 1, lines = 2 }
            let function = lines.get(line::FUNCTION_NAME).text();
            if let Some(&label) =
                self.label_by_address.get(&(category.0.into(), address.value)).filter(|_| !function.is_empty())
            {
                let name = timeline.names.intern(&function);
                timeline.labels.define(LabelId(label), Label { name, category, color: None });
            }
        }
    }
}

fn module_name(path: Field, timeline: &mut TimelineBuilder) -> NameId {
    timeline.names.intern(path.text().rsplit(['/', '\\']).next().unwrap_or_default())
}
