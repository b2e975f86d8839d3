use tideroot::error::Result;

use crate::checker::{assert_same, examine, format_of, in_chunks};
use crate::fixtures;
use crate::questions::Answer;
use crate::support::fixture;

fn whole(bytes: &[u8]) -> Result<Vec<Answer>> {
    examine(&[bytes], in_chunks(bytes.len() + 1))
}

#[test]
fn any_chunking_gives_the_same_answers() {
    fixtures::for_each(|fixture| {
        let expected = whole(&fixture.bytes);
        let sizes = [4099, 1, 1 << 20, 2, 7, 64, 1000, 65_536];
        for chunk_bytes in sizes.into_iter().take(fixture.rounds()) {
            fixture.case(&format!("in chunks of {chunk_bytes}"), |bytes| {
                assert_same(&expected, &examine(&[bytes], in_chunks(chunk_bytes)));
            });
        }
    });
}

/// Whether the load passes for that of a complete file.
fn is_silent(outcome: &Result<Vec<Answer>>) -> bool {
    outcome.as_ref().is_ok_and(|answers| {
        let warnings = answers[0].value.as_ref().unwrap()["warnings"].as_array().unwrap();
        !warnings.iter().any(|warning| warning["kind"] == "truncated")
    })
}

fn is_no_event(line: &[u8]) -> bool {
    line.starts_with(b"#") || !line.contains(&b'-')
}

#[test]
fn a_cut_inside_a_record_is_reported() {
    fixtures::for_each(|fixture| {
        for _ in 0..fixture.rounds() {
            let length = 1 + fixture.below(fixture.bytes.len() - 1);
            fixture.case(&format!("cut at {length}"), |bytes| {
                let outcome = whole(&bytes[..length]);
                let unnoticeable = || match format_of(&outcome).unwrap() {
                    // Lines of text have no end to miss.
                    "art-reference-table" | "r8-mapping" | "folded" | "perf-script" => true,
                    // What there is of the last line is not yet known to be an event.
                    "ftrace" if bytes[..length].rsplit(|&byte| byte == b'\n').next().is_some_and(is_no_event) => true,
                    // An array of events may be left open.
                    "chrome-json" | "cpuprofile" => {
                        bytes[..length].trim_ascii_end().last().is_some_and(|last| b"[]},".contains(last))
                    }
                    // Of two cuts a byte apart, at most one falls between records.
                    _ => !is_silent(&whole(&bytes[..length - 1])),
                };
                let loses_nothing = || outcome == whole(bytes);
                assert!(!is_silent(&outcome) || unnoticeable() || loses_nothing(), "nothing says that the file is cut");
            });
        }
    });
}

/// Lengths, counts and times at their extremes, in the encodings that the formats use.
const EXTREMES: &[&[u8]] = &[
    &[0; 4],
    &[0xff; 4],
    &[0xff; 8],
    &[0xff, 0xff, 0xff, 0x7f],
    &[0x7f, 0xff, 0xff, 0xff],
    &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f],
    &[0x80, 0, 0, 0, 0, 0, 0, 0],
    &[0xff, 0xff, 0xff, 0xff, 0x0f],
    &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
    b"4294967296",
    b"-1e308",
];

#[test]
fn changed_bytes_give_a_result_or_a_typed_error() {
    fixtures::for_each(|fixture| {
        for round in 0..2 * fixture.rounds() {
            let mut changes = Vec::new();
            // A long file has room for more damage, and gets fewer rounds.
            for _ in 0..=fixture.below(3 + fixture.bytes.len() / 50_000) {
                let at = fixture.below(fixture.bytes.len());
                let new = match fixture.below(3) {
                    0 => vec![fixture.bytes[at] ^ (1 << fixture.below(8))],
                    1 => vec![fixture.below(256) as u8],
                    _ => EXTREMES[fixture.below(EXTREMES.len())].to_vec(),
                };
                changes.push((at, new));
            }
            let chunk_bytes = 1 + fixture.below(300);
            fixture.case(&format!("with {:?}", &changes[..changes.len().min(4)]), |bytes| {
                let mut bytes = bytes.to_vec();
                for (at, new) in &changes {
                    bytes[*at..].iter_mut().zip(new).for_each(|(old, new)| *old = *new);
                }
                let outcome = whole(&bytes);
                if round % 4 == 3 {
                    assert_same(&outcome, &examine(&[&bytes], in_chunks(chunk_bytes)));
                }
            });
        }
    });
}

#[test]
fn zeros_after_a_dump_are_counted_alike_in_any_chunks() {
    let bytes = [fixture("jvm/synthetic.hprof"), vec![0; 9000]].concat();
    let outcome = whole(&bytes);
    assert!(outcome.as_ref().unwrap()[0].text().contains("unknown kind was skipped (1,000 in all"));
    assert_same(&outcome, &examine(&[&bytes], in_chunks(20)));
}
