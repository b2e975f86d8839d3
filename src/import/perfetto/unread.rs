//! Kinds of data that a trace can hold and Tideroot does not show, so that the user is told of them.

use crate::base::text::grouped;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::named;

/// Packets about the recording itself: its settings, statistics, markers and lists of what is installed.
const BOOKKEEPING: &[u32] = &named! {
    inode_file_map = 4, chrome_events = 5, clock_snapshot = 6, ftrace_stats = 34,
    synchronization_marker = 36, trigger = 46, packages_list = 47, chrome_benchmark_metadata = 48,
    perfetto_metatrace = 49, chrome_metadata = 51, cpu_info = 67, service_event = 69,
    initial_display_state = 70, extension_descriptor = 72, ui_state = 78, translation_table = 82,
    android_game_intervention_list = 83, android_system_property = 86, trace_uuid = 89,
    track_event_range_of_interest = 90, chrome_trigger = 109, clone_snapshot_trigger = 113,
    user_list = 123, trace_provenance = 124, protovms = 125, trace_attributes = 126, android_aflags = 127,
    gpu_info = 128, interrupt_info = 130, art_process_metadata = 131, concurrent_session_event = 134,
    recovered_trace_info = 138
};

#[rustfmt::skip]
const PACKET_KINDS: &[(&str, &[u32])] = &[
    ("streamed native allocations", &named! { streaming_allocation = 74, streaming_free = 75 }),
    ("power rails and energy",
        &named! { power_rails = 40, android_energy_estimation_breakdown = 77, entity_state_residency = 91 }),
    ("GPU render stages", &named! { gpu_render_stage_event = 53 }),
    ("graphics buffer events", &named! { graphics_frame_event = 57 }),
    ("Vulkan and GPU log events", &named! { vulkan_memory_event = 62, gpu_log = 63, vulkan_api_event = 65 }),
    ("memory maps and dumps", &named! { smaps_packet = 68, memory_tracker_snapshot = 73 }),
    ("GPU memory and frequency", &named! { gpu_mem_total_event = 71, generic_gpu_frequency_event = 129 }),
    ("statsd atoms", &named! { statsd_atom = 84 }),
    ("network packets", &named! { network_packet = 88, network_packet_bundle = 92 }),
    ("window manager traces", &named! {
        surfaceflinger_layers_snapshot = 93, surfaceflinger_transactions = 94, shell_transition = 96,
        shell_handler_mappings = 97, protolog_message = 104, protolog_viewer_config = 105, winscope_extensions = 112 }),
    ("Windows ETW events", &named! { etw_events = 95 }),
    ("V8 code events", &named! {
        v8_js_code = 99, v8_internal_code = 100, v8_wasm_code = 101, v8_reg_exp_code = 102, v8_code_move = 103 }),
    ("wake locks", &named! { kernel_wakelock_data = 115 }),
    ("scheduling from other kernels than Linux", &named! {
        generic_kernel_task_state_event = 117, generic_kernel_cpu_freq_event = 118,
        generic_kernel_task_rename_event = 120, generic_kernel_process_tree = 122 }),
    ("CPU time by user", &named! { cpu_per_uid_data = 119 }),
    ("the systemd journal", &named! { journald_event = 132 }),
    ("generic stack samples", &named! { stack_sample = 135 }),
];

#[derive(Default)]
pub struct Unread {
    kinds: Vec<&'static str>,
    /// The profiler could not unwind them.
    pub stackless_samples: u64,
}

impl Unread {
    pub fn note(&mut self, kind: &'static str) {
        // Millions of events may note one literal.
        if !self.kinds.iter().any(|known| std::ptr::eq(*known, kind)) && !self.kinds.contains(&kind) {
            self.kinds.push(kind);
        }
    }

    /// Takes a field of `TracePacket`.
    pub fn note_packet(&mut self, number: u32) {
        if !BOOKKEEPING.contains(&number) {
            let kind = PACKET_KINDS.iter().find(|(_, numbers)| numbers.contains(&number));
            self.note(kind.map_or("packets of an unknown kind", |kind| kind.0));
        }
    }

    /// Nearly every trace holds some, so it is a warning only where it explains an empty trace.
    pub fn report(&self, shows_any: bool, out: &mut Recording) {
        let kinds = self.kinds.join("; ");
        if self.stackless_samples > 0 {
            out.info.facts.push(("CPU samples with no call stack".into(), grouped(self.stackless_samples)));
        }
        if !kinds.is_empty() && !shows_any {
            let cause = format!("The trace holds only data that Tideroot does not show: {kinds}");
            out.warnings.note(WarningKind::Unsupported, &cause, None);
        } else if !kinds.is_empty() {
            out.info.facts.push(("Not shown".into(), kinds));
        }
    }
}
