use serde_json::json;
use tideroot::base::limits::{MAX_ARCHIVE_FILES, MAX_WRAPPERS};
use tideroot::error::{Error, ErrorKind};

use crate::checker::{assert_same, examine, in_chunks};
use crate::packing::{DEFLATED, STORED, skippable_frame, tar, utf16, zip, zip_listing, zstd, zstd_run};
use crate::support::{ask, fixture, gzip, open, try_open, warnings};
use tideroot::base::memory::peak_bytes;
use tideroot::source::{ReadAt, Spool};

fn events(count: u64) -> String {
    let event = |n: u64| format!(r#"{{"ph":"X","name":"é😀{}","ts":{n},"dur":1}}"#, n * n % 1009);
    format!("[{}]", (0..count).map(event).collect::<Vec<_>>().join(",\n"))
}

fn slice_count(bytes: &[u8]) -> u64 {
    ask(&open(bytes), "summary", json!({}))["timeline"]["threadSlices"].as_u64().unwrap()
}

fn refusal(bytes: &[u8]) -> Error {
    try_open(bytes).err().unwrap()
}

fn wrappings(bytes: &[u8]) -> Vec<Vec<u8>> {
    let (front, back) = bytes.split_at(bytes.len() / 3);
    vec![
        gzip(bytes),
        bytes.chunks(97).flat_map(gzip).collect(),
        [gzip(b""), gzip(front), vec![0; 5], gzip(back), vec![0; 70_000]].concat(),
        zstd(bytes),
        [skippable_frame(b"index"), zstd(front), skippable_frame(b""), zstd(back), vec![0; 9]].concat(),
        zip(&[("file", STORED, bytes)]),
        tar(&[("._file", b"x"), ("file", bytes)]),
        zstd(&tar(&[("file", bytes)])),
        zip(&[("job.tgz", DEFLATED, &gzip(&tar(&[("file", &gzip(bytes))])))]),
        zip(&[("folder/", STORED, b""), ("file", DEFLATED, bytes), ("__MACOSX/._file", STORED, b"x")]),
        zip(&[("file", DEFLATED, &gzip(&zstd(&gzip(bytes))))]),
    ]
}

/// HPROF reads its file again, from a spool.
#[test]
fn no_wrapper_changes_an_answer() {
    for bytes in [events(20).into_bytes(), fixture("jvm/synthetic.hprof"), fixture("jvm/synthetic.jfr")] {
        let expected = examine(&[&bytes], in_chunks(1 << 20));
        for (wrapped, chunk_bytes) in wrappings(&bytes).iter().zip([1, 1 << 20, 13].into_iter().cycle()) {
            assert_same(&expected, &examine(&[wrapped], in_chunks(chunk_bytes)));
        }
    }
}

#[test]
fn a_surrogate_pair_survives_the_edge_of_a_block() {
    for padding in 32_746..32_752 {
        let text = format!(r#"[{}{{"ph":"X","name":"😀😀","ts":0,"dur":1}}]"#, " ".repeat(padding));
        let trace = open(gzip(&utf16(&text, u16::to_be_bytes)));
        assert_eq!(ask(&trace, "slices", json!({}))["rows"][0]["name"], "😀😀");
    }
}

#[test]
fn bytes_after_the_last_member_lose_nothing_and_are_reported() {
    for pack in [gzip, zstd] {
        let bytes = [&pack(events(50).as_bytes())[..], b"<html>Gateway timeout</html>"].concat();
        assert_eq!(slice_count(&bytes), 50);
        assert!(warnings(&open(&bytes), "truncated")[0].contains("data is cut short or damaged"));
    }
}

#[test]
fn cut_compressed_data_gives_what_came_before() {
    let text = events(9000);
    // zstd packs 128 KiB in a block, which is lost as a whole.
    for (packed, least) in
        [(gzip(text.as_bytes()), 7900), (zstd(text.as_bytes()), 5000), (gzip(&utf16(&text, u16::to_le_bytes)), 7900)]
    {
        let cut = &packed[..packed.len() * 9 / 10];
        assert!((least..9000).contains(&slice_count(cut)), "{}", slice_count(cut));
        assert!(warnings(&open(cut), "truncated")[0].contains("data is cut short or damaged"));
    }
}

#[test]
fn damage_to_any_byte_of_a_wrapper_is_noticed_or_harmless() {
    let text = events(3);
    let slices = |trace| ask(&trace, "slices", json!({}));
    let expected = slices(open(&text));
    for packed in [gzip(text.as_bytes()), zstd(text.as_bytes()), zip(&[("file", DEFLATED, text.as_bytes())])] {
        for at in 0..packed.len() {
            let mut flipped = packed.clone();
            flipped[at] ^= 1 << (at % 8);
            for bytes in [&flipped, &packed[..at]] {
                match try_open(bytes) {
                    Ok(trace) => assert!(trace.warnings.iter().count() > 0 || slices(trace) == expected, "at {at}"),
                    Err(error) => assert!(error.kind != ErrorKind::Damaged || error.format.and(error.offset).is_some()),
                }
            }
        }
    }
}

#[test]
fn an_archive_opens_its_recordings_and_names_the_rest() {
    let (few, more) = (events(2), events(3));
    let trace = open(zip(&[
        ("README", DEFLATED, b"Recorded on Monday"),
        ("a.json", STORED, few.as_bytes()),
        ("package.json", DEFLATED, br#"{"name": "app"}"#),
        ("perf.data", STORED, b"PERFILE2"),
        ("b.json.gz", STORED, &gzip(more.as_bytes())),
    ]));
    assert_eq!(trace.files.iter().map(|file| &file.name).collect::<Vec<_>>(), ["a.json", "b.json.gz"]);
    assert_eq!(ask(&trace, "slices", json!({ "file": 1 }))["total"], 3);
    assert!(warnings(&trace, "skipped")[0].ends_with("were passed over: README, package.json, perf.data"));
    assert_eq!(trace.losses().count(), 0);
}

#[test]
fn an_empty_file_named_like_the_recordings_beside_it_is_a_loss() {
    let trace = open(tar(&[("rank0.json", events(2).as_bytes()), ("rank1.json", b""), ("done.lock", b"")]));
    assert_eq!(
        trace.losses().map(|loss| loss.message()).collect::<Vec<_>>(),
        ["Left out: rank1.json: the file is empty"]
    );
    assert_eq!(trace.passed_over, ["done.lock"]);
}

#[test]
fn a_tar_archive_keeps_long_names_and_says_wherever_it_is_cut() {
    let (name, text) = ("run/".repeat(40) + "a.json", events(20));
    let whole = tar(&[(&name, text.as_bytes()), ("b.json", text.as_bytes())]);
    let trace = open(gzip(&whole));
    assert_eq!(trace.files.iter().map(|file| &file.name).collect::<Vec<_>>(), [&name, "b.json"]);
    assert_eq!(trace.losses().count(), 0);
    for length in (1536 + text.len()..=whole.len() - 1024).rev().step_by(64) {
        let trace = open(&whole[..length]);
        assert_eq!(ask(&trace, "slices", json!({ "file": 0 }))["total"], 20);
        assert!(warnings(&trace, "truncated").join("").contains("the tar archive is cut short"), "{length}");
    }
}

/// Takes this many bytes, and keeps none.
struct FullDisk(std::cell::Cell<usize>);

impl ReadAt for FullDisk {
    fn size(&self) -> u64 {
        0
    }

    fn read_at(&self, _: u64, _: &mut [u8]) -> std::io::Result<usize> {
        Ok(0)
    }
}

impl Spool for FullDisk {
    fn append(&self, bytes: &[u8]) -> std::io::Result<()> {
        self.0.get().checked_sub(bytes.len()).map(|room| self.0.set(room)).ok_or(std::io::Error::other("no space"))
    }
}

#[test]
fn a_full_spool_fails_the_load_by_that_cause() {
    let dump = fixture("jvm/synthetic.hprof");
    let long_archive = tar(&[("a.json", events(9000).as_bytes())]);
    for (bytes, room) in [(gzip(&dump), 0), (gzip(&dump), dump.len() - 200), (gzip(&long_archive), 100_000)] {
        let mut options = in_chunks(100);
        options.new_spool = std::rc::Rc::new(move || Ok(std::rc::Rc::new(FullDisk(room.into()))));
        let error = crate::support::try_open_with(&[&bytes], options).err().unwrap();
        assert!(error.kind == ErrorKind::Unreadable && error.message.ends_with("kept: no space"), "{error:?}");
    }
}

#[test]
fn a_damaged_member_does_not_cost_the_others() {
    let text = events(2);
    let trace = open(zip(&[("a.gz", STORED, b"\x1f\x8b\x08"), ("b", STORED, text.as_bytes()), ("c", 12, b"BZh")]));
    assert_eq!(trace.files.len(), 1);
    let skipped = warnings(&trace, "skipped").join("\n");
    assert!(
        skipped.contains("a.gz: the gzip data is cut short") && skipped.contains("c: it is encrypted or"),
        "{skipped}"
    );
}

#[test]
fn an_archive_without_a_recording_says_why() {
    let text = events(40);
    let whole = zip(&[("a", STORED, text.as_bytes())]);
    let cases = [
        (zip(&[]), ErrorKind::Empty, "holds no files"),
        (zip(&[("perf.data", DEFLATED, b"PERFILE2")]), ErrorKind::UnknownFormat, "a Linux perf.data file"),
        ((0..3).fold(whole.clone(), |inner, _| tar(&[("inner", &inner)])), ErrorKind::Limit, "inside 3 archives"),
        (tar(&[("README", b"Recorded on Monday")]), ErrorKind::UnknownFormat, "README: this is not a recording"),
        (zip(&[("a", 12, b"BZh")]), ErrorKind::UnsupportedVersion, "not packed with deflate"),
        (whole[..whole.len() - 30].to_vec(), ErrorKind::Damaged, "cut short"),
        (zip_listing(&[("a", STORED, text.as_bytes())], 100), ErrorKind::Damaged, "larger than the archive"),
        (zip_listing(&[("a", STORED, b"")], MAX_ARCHIVE_FILES + 1), ErrorKind::Limit, "more than 10000 files"),
    ];
    for (bytes, kind, reason) in cases {
        let error = refusal(&bytes);
        assert!(error.kind == kind && error.message.contains(reason), "{error:?}");
    }
}

#[test]
fn wrappers_nest_up_to_their_limit() {
    let wrapped = |times| (0..times).fold(events(1).into_bytes(), |bytes, _| gzip(&bytes));
    assert_eq!(slice_count(&wrapped(MAX_WRAPPERS)), 1);
    assert_eq!(refusal(&wrapped(MAX_WRAPPERS + 1)).kind, ErrorKind::Limit);
}

/// After its packets come 4 GiB of zeros, in which the importer looks for more.
#[test]
fn a_bomb_is_stopped_and_never_held() {
    let bytes = [zstd(&fixture("perfetto/track-events.pftrace")), zstd_run(0, 1 << 15)].concat();
    let (trace, peak) = peak_bytes(|| open(&bytes));
    assert!(warnings(&trace, "truncated")[0].contains("unpacks to more than 2000 times its size"));
    assert!(peak < 16 << 20, "{peak}");
}

#[test]
fn a_bomb_of_padding_is_stopped_too() {
    for padding in [zstd_run(0, 1 << 15), zstd(&gzip(b"").repeat(1 << 14)).repeat(64)] {
        let error = refusal(&[zstd(&gzip(b"")), padding].concat());
        assert!(error.kind == ErrorKind::Limit && error.message.contains("more than 100 times"), "{error:?}");
    }
}

#[test]
fn the_window_that_a_zstd_frame_asks_for_is_not_set_aside() {
    let empty_with_window_of_128_mib = b"\x28\xb5\x2f\xfd\0\x88\x01\0\0";
    let bytes = [&zstd(events(1).as_bytes())[..], empty_with_window_of_128_mib].concat();
    assert!(examine(&[&bytes], in_chunks(4096)).is_ok());
}

#[test]
fn a_larger_zstd_window_is_refused_as_a_limit() {
    let error = refusal(b"\x28\xb5\x2f\xfd\0\xa8\x01\0\0");
    assert!(error.kind == ErrorKind::Limit && error.message.contains("zstd window of 2"), "{error:?}");
}
