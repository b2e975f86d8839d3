//! Limits that hold for every format. `docs/limits.md` says what happens past each.

/// What the core may hold unless told otherwise; wasm32 can address 4 GiB.
pub const DEFAULT_MEMORY_BYTES: u64 = 3584 << 20;

/// The largest event, packet or other record that must be seen whole.
pub const MAX_RECORD_BYTES: usize = 128 << 20;

/// Longer names are cut.
pub const MAX_NAME_BYTES: usize = 4096;

/// Compression formats wrapped around each other.
pub const MAX_WRAPPERS: usize = 4;

/// Unpacked bytes per byte of file. One layer of deflate cannot pass 1,032.
pub const MAX_EXPANSION: u64 = 2000;

/// Expansion is not checked below this many unpacked bytes.
pub const EXPANSION_GRACE_BYTES: u64 = 256 << 20;

/// The same two for bytes that are themselves compressed, which hardly shrink again.
pub const MAX_REPACKED_EXPANSION: u64 = 100;
pub const REPACKED_GRACE_BYTES: u64 = 1 << 20;

/// Files in one zip archive.
pub const MAX_ARCHIVE_FILES: usize = 10_000;

/// Distinct warnings of one kind in one file.
pub const MAX_WARNING_CAUSES: usize = 24;

/// Times and their differences must fit an `i64` with a bit to spare: about 146 years either side of zero.
pub const MAX_TIME_NS: i64 = (1 << 62) - 1;

/// Distinct paths of names in one flame graph.
pub const MAX_CALL_PATHS: usize = 1 << 20;

/// What a search may hold to dim all but its hits: about 30 million of them.
pub const MAX_HIGHLIGHT_BYTES: u64 = 256 << 20;

/// The start of a heap's string that is searched.
pub const MAX_COMPARED_CHARS: usize = 1 << 16;

/// Structs and arrays inside each other in the payload of a .NET event. A deeper payload is shown as bytes.
pub const MAX_PAYLOAD_DEPTH: usize = 16;

/// Frames that a CPU sample does not share with the one before, on average, beyond a first allowance. Each is a slice.
pub const MAX_CHART_FRAMES_PER_SAMPLE: u64 = 512;
pub const CHART_GRACE_FRAMES: u64 = 1 << 20;
