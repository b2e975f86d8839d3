//! Field numbers and enum values, under the names of Perfetto's `.proto` files. Fields that are read in one place are
//! named there, by `pick!` or `named!`.

crate::import::codec::protobuf::numbers! {
    trace_packet: u32 {
        FTRACE_EVENTS = 1, PROCESS_TREE = 2, TRUSTED_UID = 3, INODE_FILE_MAP = 4, CHROME_EVENTS = 5, CLOCK_SNAPSHOT = 6,
        SYS_STATS = 7, TIMESTAMP = 8, PROCESS_STATS = 9, TRUSTED_PACKET_SEQUENCE_ID = 10, TRACK_EVENT = 11,
        INTERNED_DATA = 12, SEQUENCE_FLAGS = 13, TRACE_CONFIG = 33, TRACE_STATS = 35, SYNCHRONIZATION_MARKER = 36,
        PROFILE_PACKET = 37, BATTERY = 38, ANDROID_LOG = 39, POWER_RAILS = 40, INCREMENTAL_STATE_CLEARED = 41,
        PREVIOUS_PACKET_DROPPED = 42, PROCESS_DESCRIPTOR = 43, THREAD_DESCRIPTOR = 44, SYSTEM_INFO = 45,
        COMPRESSED_PACKETS = 50, GPU_COUNTER_EVENT = 52, STREAMING_PROFILE_PACKET = 54, HEAP_GRAPH = 56,
        TIMESTAMP_CLOCK_ID = 58, TRACE_PACKET_DEFAULTS = 59, TRACK_DESCRIPTOR = 60, MODULE_SYMBOLS = 61,
        DEOBFUSCATION_MAPPING = 64, PERF_SAMPLE = 66, FRAME_TIMELINE_EVENT = 76, TRUSTED_PID = 79,
        FIRST_PACKET_ON_SEQUENCE = 87, MACHINE_ID = 98, REMOTE_CLOCK_SYNC = 107, ZSTD_COMPRESSED_PACKETS = 133
    }
    sequence_flags: u64 { INCREMENTAL_STATE_CLEARED = 1, NEEDS_INCREMENTAL_STATE = 2 }
    /// What the entries of the tables in `InternedData` have in common.
    interned_string: u32 { IID = 1, STR = 2 }
    trace_stats: u32 { BUFFER_STATS = 1 }
    clock_snapshot: u32 { CLOCKS = 1, PRIMARY_TRACE_CLOCK = 2 }
    clock: u32 { CLOCK_ID = 1, TIMESTAMP = 2, IS_INCREMENTAL = 3, UNIT_MULTIPLIER_NS = 4 }
    remote_clock_sync: u32 { SYNCED_CLOCKS = 1 }
    builtin_clock: u64 { REALTIME = 1, MONOTONIC = 3, MONOTONIC_RAW = 5, BOOTTIME = 6 }

    /// `FRAME_REPORTER` is Chromium's extension.
    track_event: u32 {
        TIMESTAMP_DELTA_US = 1, CATEGORY_IIDS = 3, DEBUG_ANNOTATIONS = 4, TASK_EXECUTION = 5, LEGACY_EVENT = 6, TYPE = 9,
        NAME_IID = 10, TRACK_UUID = 11, EXTRA_COUNTER_VALUES = 12, TIMESTAMP_ABSOLUTE_US = 16, LOG_MESSAGE = 21,
        CATEGORIES = 22, NAME = 23, COUNTER_VALUE = 30, EXTRA_COUNTER_TRACK_UUIDS = 31, CHROME_FRAME_REPORTER = 32,
        SOURCE_LOCATION = 33, SOURCE_LOCATION_IID = 34, FLOW_IDS_OLD = 36, TERMINATING_FLOW_IDS_OLD = 42,
        DOUBLE_COUNTER_VALUE = 44, EXTRA_DOUBLE_COUNTER_TRACK_UUIDS = 45, EXTRA_DOUBLE_COUNTER_VALUES = 46,
        FLOW_IDS = 47, TERMINATING_FLOW_IDS = 48, CALLSTACK = 55, CALLSTACK_IID = 56, FRAME_REPORTER = 1075
    }
    track_event_defaults: u32 { TRACK_UUID = 11, EXTRA_COUNTER_TRACK_UUIDS = 31, EXTRA_DOUBLE_COUNTER_TRACK_UUIDS = 45 }
    event_type: u64 { UNSPECIFIED = 0, SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4, STATE = 5 }
    legacy_event: u32 { NAME_IID = 1 }
    flow_direction: u64 { IN = 1, OUT = 2, INOUT = 3 }
    instant_scope: u64 { GLOBAL = 1, PROCESS = 2 }
    task_execution: u32 { POSTED_FROM_IID = 1 }
    debug_annotation: u32 {
        NAME_IID = 1, BOOL_VALUE = 2, UINT_VALUE = 3, INT_VALUE = 4, DOUBLE_VALUE = 5, STRING_VALUE = 6,
        POINTER_VALUE = 7, NESTED_VALUE = 8, LEGACY_JSON_VALUE = 9, NAME = 10, DICT_ENTRIES = 11, ARRAY_VALUES = 12,
        PROTO_VALUE = 14, STRING_VALUE_IID = 17
    }
    nested_value: u32 { DICT_KEYS = 2, DICT_VALUES = 3, ARRAY_VALUES = 4 }
    nested_type: u64 { DICT = 1, ARRAY = 2 }

    track_descriptor: u32 { THREAD = 4 }
    child_ordering: u8 { LEXICOGRAPHIC = 1, CHRONOLOGICAL = 2 }
    merge_behavior: u64 { NONE = 2, BY_SIBLING_MERGE_KEY = 3 }
    counter_type: u64 { THREAD_TIME_NS = 1, THREAD_INSTRUCTION_COUNT = 2 }
    counter_unit: u64 { TIME_NS = 1, SIZE_BYTES = 3 }
    chrome_process_descriptor: u32 { PROCESS_TYPE = 1 }
    process_type: u64 { BROWSER = 1, RENDERER = 2, UTILITY = 3, ZYGOTE = 4, GPU = 6, SERVICE_NETWORK = 9 }
    process_descriptor: u32 { CMDLINE = 2, PROCESS_NAME = 6, PROCESS_LABELS = 8 }
    thread_descriptor: u32 { THREAD_NAME = 5, REFERENCE_TIMESTAMP_US = 6 }
    process_tree: u32 { PROCESSES = 1, THREADS = 2 }
    tree_process: u32 { PID = 1, CMDLINE = 3 }

    ftrace_event_bundle: u32 { CPU = 1, EVENT = 2, COMPACT_SCHED = 4 }
    ftrace_clock: u64 { GLOBAL = 2, LOCAL = 3, MONO_RAW = 4 }
    /// Parallel lists, of which the times are deltas.
    compact_sched: u32 {
        SWITCH_TIMESTAMP = 1, SWITCH_PREV_STATE = 2, SWITCH_NEXT_PID = 3, INTERN_TABLE = 5, SWITCH_NEXT_COMM_INDEX = 6,
        WAKING_TIMESTAMP = 7, WAKING_PID = 8, WAKING_COMM_INDEX = 11, WAKING_COMMON_FLAGS = 12
    }
    ftrace_event: u32 {
        TIMESTAMP = 1, PID = 2, PRINT = 3, SCHED_SWITCH = 4, COMMON_FLAGS = 5, CPU_FREQUENCY = 11, CPU_IDLE = 13,
        CLOCK_SET_RATE = 16, SCHED_WAKEUP = 17, SCHED_BLOCKED_REASON = 18, SCHED_WAKING = 20, BINDER_TRANSACTION = 50,
        BINDER_TRANSACTION_RECEIVED = 51, TRACING_MARK_WRITE = 80, SCHED_WAKEUP_NEW = 114, TASK_NEWTASK = 235,
        TASK_RENAME = 236, RSS_STAT = 313,
        ZERO = 331, GPU_FREQUENCY = 332, SDE_TRACING_MARK_WRITE = 333,
        GPU_MEM_TOTAL = 340, DPU_TRACING_MARK_WRITE = 348, G2D_TRACING_MARK_WRITE = 349, MALI_TRACING_MARK_WRITE = 350,
        RSS_STAT_THROTTLED = 359, LWIS_TRACING_MARK_WRITE = 467, SAMSUNG_TRACING_MARK_WRITE = 484, BINDER_RETURN = 486
    }
    print_ftrace_event: u32 { BUF = 2 }
    zero_flag: u64 { BEGIN = 1, END = 2, COUNTER = 4 }
    /// The kernel's own values. The bits above these moved between its versions.
    task_state: u64 { INTERRUPTIBLE = 1, UNINTERRUPTIBLE = 2, DEAD = 0x10, ZOMBIE = 0x20 }
    trace_flag: u64 { HARDIRQ = 0x08, SOFTIRQ = 0x10 }
    android_log_packet: u32 { EVENTS = 1 }
    log_event: u32 { ARGS = 9 }
    trace_config: u32 { DATA_SOURCES = 2 }

    sys_stats: u32 { MEMINFO = 1, CPU_STAT = 3, NUM_FORKS = 4, COLLECTION_END_TIMESTAMP = 9, CPUFREQ_KHZ = 11 }
    cpu_times: u32 { CPU_ID = 1, USER_NS = 2 }
    process_stats: u32 { PROCESSES = 1 }
    stats_process: u32 {
        PID = 1, VM_SIZE_KB = 2, VM_RSS_KB = 3, RSS_ANON_KB = 4, RSS_FILE_KB = 5, RSS_SHMEM_KB = 6, VM_SWAP_KB = 7,
        VM_LOCKED_KB = 8, VM_HWM_KB = 9, OOM_SCORE_ADJ = 10, CHROME_PRIVATE_FOOTPRINT_KB = 13,
        CHROME_PEAK_RESIDENT_SET_KB = 14, SMR_PSS_KB = 17, DMABUF_RSS_KB = 24
    }
    battery_counters: u32 {
        CHARGE_COUNTER_UAH = 1, CAPACITY_PERCENT = 2, CURRENT_UA = 3, CURRENT_AVG_UA = 4, NAME = 5,
        ENERGY_COUNTER_UWH = 6, VOLTAGE_UV = 7
    }
    gpu_counter_event: u32 { COUNTERS = 2 }
    gpu_counter_descriptor: u32 { SPECS = 1 }
    interned_gpu_counter_descriptor: u32 { COUNTER_DESCRIPTOR = 2, GPU_ID = 3 }

    frame_timeline_event: u32 {
        EXPECTED_DISPLAY_FRAME_START = 1, ACTUAL_DISPLAY_FRAME_START = 2, EXPECTED_SURFACE_FRAME_START = 3,
        ACTUAL_SURFACE_FRAME_START = 4, FRAME_END = 5
    }
    jank_type: u64 {
        NONE = 1, SF_SCHEDULING = 2, SF_CPU_DEADLINE_MISSED = 16, SF_GPU_DEADLINE_MISSED = 32, APP_DEADLINE_MISSED = 64,
        BUFFER_STUFFING = 128, SF_STUFFING = 512, DROPPED = 1024
    }
    present_type: u64 { LATE = 2, EARLY = 3, DROPPED = 4 }

    perf_sample_defaults: u32 { TIMEBASE = 1 }
    perf_counter: u64 { SW_CPU_CLOCK = 1, SW_TASK_CLOCK = 3 }
    streaming_profile_packet: u32 { CALLSTACK_IID = 1, TIMESTAMP_DELTA_US = 2 }
    /// Outermost first.
    callstack: u32 { FRAME_IDS = 2 }
    mapping: u32 { BUILD_ID = 2, PATH_STRING_IDS = 7 }
    module_symbols: u32 { ADDRESS_SYMBOLS = 3 }
    /// The lines are innermost first.
    address_symbols: u32 { ADDRESS = 1, LINES = 2 }
    /// The first four are Android 10's, which does not intern.
    profile_packet: u32 { STRINGS = 1, FRAMES = 2, CALLSTACKS = 3, MAPPINGS = 4, PROCESS_DUMPS = 5 }
    process_heap_samples: u32 { SAMPLES = 2 }

    heap_graph: u32 { OBJECTS = 2, FIELD_NAMES = 4, ROOTS = 7, TYPES = 9 }
    heap_graph_type: u32 { REFERENCE_FIELD_ID = 6 }
    heap_graph_object: u32 { REFERENCE_FIELD_ID = 4, REFERENCE_OBJECT_ID = 5, RUNTIME_INTERNAL_OBJECT_ID = 10 }
    heap_graph_root: u32 { OBJECT_IDS = 1, ROOT_TYPE = 2 }
    heap_type: u64 { APP = 1, ZYGOTE = 2, BOOT_IMAGE = 3 }
    root_type: u64 {
        JNI_GLOBAL = 1, JNI_LOCAL = 2, JAVA_FRAME = 3, NATIVE_STACK = 4, STICKY_CLASS = 5, THREAD_BLOCK = 6,
        MONITOR_USED = 7, THREAD_OBJECT = 8, INTERNED_STRING = 9, FINALIZING = 10, DEBUGGER = 11,
        REFERENCE_CLEANUP = 12, VM_INTERNAL = 13, JNI_MONITOR = 14
    }
    deobfuscation_mapping: u32 { OBFUSCATED_CLASSES = 3 }
    obfuscated_class: u32 { OBFUSCATED_MEMBERS = 3 }
}
