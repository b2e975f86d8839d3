//! Which files are taken for what.

use proptest::prelude::*;
use tideroot::error::ErrorKind;

use crate::perfetto::pftrace_writer::*;
use crate::support::{seeded, try_open};

/// The format that the bytes were read as, even if that failed.
fn format_of(bytes: &[u8]) -> Option<&'static str> {
    try_open(bytes).map_or_else(|error| error.format, |trace| Some(trace.files[0].format))
}

fn at(offset: usize, bytes: &[u8]) -> Vec<u8> {
    [&vec![0; offset], bytes].concat()
}

#[test]
fn well_known_formats_are_named() {
    let files: Vec<(Vec<u8>, &str)> = vec![
        (b"goroutine profile: total 38\n37 @ 0x47e64e".into(), "debug=0"),
        (b"heap profile: 1: 16 [2: 32] @ heap/1048576".into(), "debug=0"),
        ([0u64, 3, 0, 10_000, 0].map(u64::to_le_bytes).concat(), "pprof -proto"),
        (b"PERFILE2\x68\0\0\0\0\0\0\0".into(), "perf script"),
        (b"tlZ\x04\x10\0\0\0".into(), "Tracy"),
        (b"tZst\x10\0\0\0".into(), "Tracy"),
        (b"tr\xfdP\x01\x04".into(), "Tracy"),
        (0xaeab_cdcd_u32.to_le_bytes().into(), "Unity"),
        ([&(64u32 << 10).to_le_bytes()[..], &at(68, b"\x02\0\x02\xc0\x6a\x01\0\0")].concat(), "ETL"),
        ([&(16u32 << 20).to_le_bytes()[..], &at(68, b"\x02\0\x01\xc0\x6a\x01\0\0")].concat(), "ETL"),
        (b"go 1.22 trace\0\0\0".into(), "Go execution trace"),
        (b"go 1.9 trace\0\0\0\0".into(), "Go execution trace"),
        (b"SLOW\xf3\0\x20\0".into(), "Android method trace"),
        (b"MDMP\x93\xa7\0\0".into(), "minidump"),
    ];
    for (bytes, name) in files {
        let error = try_open(&bytes).err().unwrap();
        assert_eq!(error.kind, ErrorKind::UnknownFormat);
        assert!(error.message.contains(name) && error.message.contains("does not read"), "{name}: {}", error.message);
    }
}

#[test]
fn text_that_happens_to_hold_a_signature_is_not_refused() {
    let start = r#"[{"ph":"X","ts":0,"dur":1,"name":""#;
    let json = format!("{start}{}ustard\"}}]", "m".repeat(257 - start.len()));
    assert_eq!(format_of(json.as_bytes()), Some("chrome-json"));
    for text in ["SLOW frames were seen", "go 1.22\nrequire x"] {
        assert!(!try_open(text).err().unwrap().message.contains("does not read"));
    }
}

#[test]
fn protobuf_that_starts_like_json_and_json_that_starts_like_protobuf_are_told_apart() {
    let first = track(1, &[text(2, "x".repeat(114))]);
    assert!(first.starts_with(b"\n{"));
    assert_eq!(format_of(&[first, slice(1, "a", 0, 1)].concat()), Some("perfetto"));
    let json = format!("\n[{:91}\n{}]", "", r#"{"ph":"X","ts":0,"dur":1,"name":"a"}"#);
    assert_eq!(format_of(json.as_bytes()), Some("chrome-json"));
}

#[test]
fn a_first_packet_larger_than_the_sniffed_start_is_recognised() {
    let marks: Vec<_> = (0..4000).map(|time| mark(time, 1, "I|1|a long enough name")).collect();
    assert_eq!(format_of(&msg(1, &[msg(1, &[int(1, 0), marks.concat()])])), Some("perfetto"));
}

#[test]
fn other_protocol_buffers_are_not_claimed() {
    let tensorflow_graph = msg(1, &[text(1, "input"), text(2, "Placeholder"), msg(5, &[text(1, "dtype")])]);
    let xspace = msg(1, &[text(2, "/host:CPU"), msg(3, &[int(1, 1)])]);
    let open_telemetry =
        msg(1, &[msg(1, &[msg(1, &[text(1, "service.name")])]), msg(2, &[msg(1, &[text(1, "scope")])])]);
    for bytes in [tensorflow_graph, xspace, open_telemetry, b"\x0a\0\x0a\0".into()] {
        assert_ne!(format_of(&bytes), Some("perfetto"));
    }
}

#[test]
fn no_fixture_of_another_format_is_claimed() {
    let families = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap();
    for family in families.map(|family| family.unwrap().path()).filter(|path| path.is_dir()) {
        let is_ours = family.ends_with("perfetto") || family.ends_with("unreal");
        for file in std::fs::read_dir(family).unwrap().map(|file| file.unwrap().path()).filter(|path| path.is_file()) {
            let bytes = std::fs::read(&file).unwrap();
            let format = format_of(&bytes[..bytes.len().min(4096)]);
            assert_eq!(matches!(format, Some("perfetto" | "utrace")), is_ours, "{file:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Lines whose second byte gives the length of a packet, made of letters that are tags: `P` is the sequence id.
    #[test]
    fn no_text_is_protobuf(pairs in prop::collection::vec("[P@hp][ -~]", 16..60), rest in "\n[ -~\n]{0,80}") {
        let text = format!("\n{}{}{rest}", char::from(2 * pairs.len() as u8), pairs.concat());
        prop_assert_ne!(format_of(text.as_bytes()), Some("perfetto"));
    }
}
