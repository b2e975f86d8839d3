//! Blots out the strings of those events that describe the JVM's surroundings or quote the program's data.

use std::ops::Range;

use super::chunk::Chunk;
use super::metadata::{Encoding, Metadata};
use super::wire::{CHECKPOINT, HEADER_BYTES, Text};
use super::{gather, read_constants, read_header, survey};
use crate::base::error::{Error, Result};
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::import::codec::copy::CleanCopy;
use crate::source::Input;

/// Each with the fields that stay.
const PRIVATE_EVENTS: &[(&str, &[&str])] = &[
    ("ActiveRecording", &[]),
    ("InitialEnvironmentVariable", &[]),
    ("InitialSecurityProperty", &["key"]),
    ("InitialSystemProperty", &["key"]),
    ("JVMInformation", &["jvmName", "jvmVersion"]),
    ("JavaAgent", &["name"]),
    ("JavaErrorThrow", &[]),
    ("JavaExceptionThrow", &[]),
    ("NativeAgent", &["name"]),
    ("OSInformation", &[]),
    ("ProcessStart", &[]),
    ("SecurityPropertyModification", &["key"]),
    ("StringFlag", &["name"]),
    ("StringFlagChanged", &["name"]),
    ("SystemProcess", &["pid"]),
];

pub async fn scrub(input: &mut Input, out: &mut Recording<'_>, copy: &mut CleanCopy<'_>) -> Result<()> {
    let (mut metadata, mut has_written) = (Metadata::default(), false);
    out.more(input).await;
    loop {
        while input.window().len() < HEADER_BYTES && out.more(input).await {}
        let offset = input.offset();
        let header = if input.window().is_empty() || out.out_of_memory { None } else { read_header(input, out)? };
        let Some(header) = header else { break };
        let mut chunk = Chunk::new(header, offset, gather(header.size, input, out).await, metadata);
        let (length, pace) = (chunk.bytes.len(), out.pace.clone());
        out.pace = pace.part(input.progress(), input.progress());
        if survey(&mut chunk, out).await.is_ok() {
            read_constants(&mut chunk, out).await;
            blot(&mut chunk);
            copy.write(&chunk.bytes);
            // Nothing is known of what follows damage.
            copy.write_zeros(length - chunk.bytes.len());
            has_written = true;
        }
        (metadata, out.pace) = (chunk.metadata, pace);
    }
    copy.write_zeros(input.window().len().min(1));
    has_written.then_some(()).ok_or_else(|| Error::damaged("no chunk of the recording is readable", input.offset()))
}

fn blot(chunk: &mut Chunk) {
    let kept_fields = |name: &str| {
        let name = name.strip_prefix("jdk.").or(name.strip_prefix("com.oracle.jdk."))?;
        PRIVATE_EVENTS.iter().find(|event| event.0 == name).map(|event| event.1)
    };
    let kept: Vec<_> = chunk.metadata.types.iter().map(|of| kept_fields(&of.name)).collect();
    let (mut texts, mut unread, mut at) = (Vec::new(), Vec::new(), HEADER_BYTES);
    while let Some((type_id, payload)) = chunk.next_event(&mut at) {
        let of_type = chunk.metadata.find(type_id).filter(|_| type_id > CHECKPOINT);
        let event =
            of_type.and_then(|of_type| Some((chunk.event(of_type, &chunk.bytes[payload.clone()])?, kept[of_type])));
        match event {
            Some((event, Some(kept))) => {
                let members = event.members().filter(|member| !kept.contains(&member.field.name.as_str()));
                let values = members.flat_map(|member| member.items().flatten());
                let strings = values.filter(|value| value.of_type().encoding == Encoding::Text);
                texts.extend(strings.filter_map(|string| place(chunk, string.undecoded_text()?)));
            }
            None if type_id > CHECKPOINT => unread.push(payload),
            _ => {}
        }
    }
    unread.into_iter().for_each(|payload| chunk.bytes[payload].fill(0));
    for (range, is_utf16) in texts {
        let mut starts_unit = true;
        for byte in &mut chunk.bytes[range] {
            // A unit of UTF-16 is a number of several bytes, and must stay as long.
            let continues = if is_utf16 { *byte & 0x80 } else { 0 };
            (*byte, starts_unit) = (continues | if starts_unit { b'x' } else { 0 }, continues == 0);
        }
    }
}

/// Where its characters lie in the chunk, and whether they are UTF-16.
fn place(chunk: &Chunk, text: Text) -> Option<(Range<usize>, bool)> {
    let (Text::Utf8(bytes) | Text::Latin1(bytes) | Text::Utf16(bytes)) = text else { return None };
    Some((Bytes::range_in(&chunk.bytes, bytes)?, matches!(text, Text::Utf16(_))))
}
