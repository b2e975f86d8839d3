//! Names files that Tideroot does not read, so that the message can say what to do.

use crate::base::error::{Error, ErrorKind};

const UNPACK_FIRST: &str = "unpack it first";
const PPROF_TEXT: &str = "a profile in pprof's text form";
const AS_PROTOBUF: &str = "fetch it with `debug=0`, or convert it with `pprof -proto PROGRAM FILE`";
const GPERFTOOLS: &str = "a gperftools CPU profile";
const WITH_PPROF: &str = "convert it with `pprof -proto PROGRAM FILE`";

/// Offset, signature, what it is, and advice. These are tried before any format, so a signature that lies inside a file
/// must be one that text does not hold.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (0, b"PERFILE2", "a Linux perf.data file", "print it with `perf script > profile.txt`"),
    (0, b"2ELIFREP", "a Linux perf.data file", "print it with `perf script > profile.txt`"),
    (0, b"heap profile: ", PPROF_TEXT, AS_PROTOBUF),
    (0, b"--- contention:", PPROF_TEXT, AS_PROTOBUF),
    (0, b"--- mutex:", PPROF_TEXT, AS_PROTOBUF),
    (0, b"goroutine profile: total ", PPROF_TEXT, AS_PROTOBUF),
    (0, b"threadcreate profile: total ", PPROF_TEXT, AS_PROTOBUF),
    // The words 0, 3 and 0, of 64 and of 32 bits.
    (0, b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", GPERFTOOLS, WITH_PPROF),
    (0, b"\0\0\0\0\x03\0\0\0\0\0\0\0", GPERFTOOLS, WITH_PPROF),
    (0, b"SIMPLEPERF", "a simpleperf profile", "record with Perfetto instead"),
    (0, b"tlZ\x04", "a Tracy capture", "open it in Tracy"),
    (0, b"tZst", "a Tracy capture", "open it in Tracy"),
    (0, b"tr\xfdP", "a Tracy capture", "open it in Tracy"),
    (0, b"\xcd\xcd\xab\xae", "a Unity memory snapshot", "open it in Unity's Memory Profiler"),
    (7, b" trace\0\0\0", "a Go execution trace", "export it as JSON from `go tool trace`"),
    (6, b" trace\0\0\0", "a Go execution trace", "export it as JSON from `go tool trace`"),
    (0, b"MDMP\x93\xa7", "a Windows minidump", "for a .NET heap, record with dotnet-gcdump"),
    (0, b"\x7fELF", "a program or core dump", "record a trace or a heap dump of it instead"),
    (0, b"*version\n", "an Android method trace", "record with Perfetto instead"),
    (
        0,
        b"\0\x12portable heap dump",
        "an OpenJ9 portable heap dump",
        "open it in Eclipse MAT with IBM's DTFJ add-on, or dump the program on a HotSpot JVM",
    ),
    (0, b"version https://git-lfs", "a Git LFS pointer", "fetch the real file with `git lfs pull`"),
    (0, b"\xfd7zXZ\0", "an xz archive", UNPACK_FIRST),
    (0, b"BZh", "a bzip2 archive", UNPACK_FIRST),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", UNPACK_FIRST),
    (0, b"\x04\x22\x4d\x18", "an LZ4 archive", UNPACK_FIRST),
];

pub(super) const WHAT_OPENS: &str = "Tideroot opens Chrome JSON, Perfetto, ftrace text, systrace HTML, .utrace, pprof, \
    folded stacks, perf script, speedscope, Firefox Profiler, .cpuprofile, .heapprofile, .heapsnapshot, HPROF, JFR, \
    .nettrace, .gcdump, .mlpd and ART reference table logs";

/// The refusal of a well-known format that starts with these bytes.
pub(super) fn refusal(start: &[u8]) -> Option<Error> {
    let signed = SIGNATURES.iter().find(|(at, magic, ..)| start.get(*at..).is_some_and(|rest| rest.starts_with(magic)));
    let (what, advice) = match signed {
        Some(&(_, _, what, advice)) => (what, advice),
        None if is_etl(start) => ("a Windows ETL trace", "for .NET, record with dotnet-trace"),
        None if matches!(start, [b'S', b'L', b'O', b'W', _, 0, ..]) => {
            ("an Android method trace", "record with Perfetto instead")
        }
        None => return None,
    };
    Some(Error::new(ErrorKind::UnknownFormat, format!("this is {what}, which Tideroot does not read; {advice}")))
}

/// A buffer's size is a multiple of 1,024. After the first one's 72-byte header comes a system event: its version, its
/// type for 32 or 64 bits, the marker bits, its size, and the hook 0 of the file's header.
fn is_etl(start: &[u8]) -> bool {
    matches!(start, [0, _, _, _, ..]) && matches!(start.get(72..80), Some([_, 0, 1 | 2, 0xc0, _, _, 0, 0]))
}
