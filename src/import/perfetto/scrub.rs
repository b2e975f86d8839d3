//! Copies packets with the arguments of command lines blotted out. Compressed packets are written unpacked.

use std::io::Read;
use std::ops::Range;

use super::Compressed;
use super::framing::{self, Next};
use super::schema::trace_packet::*;
use crate::base::limits::MAX_RECORD_BYTES;
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::import::codec::copy::CleanCopy;
use crate::import::codec::json::is_private_key;
use crate::import::codec::protobuf::{Field, Fields, message, pick};
use crate::source::Input;

/// Damage stays damage, and a packet that was cut stays cut, so that the copy warns as the file does.
const DAMAGE: &[u8] = &[0];
const CUT_PACKET: &[u8] = &[0x0a, 0x7f];

pub async fn scrub(input: &mut Input, out: &mut Recording<'_>, copy: &mut CleanCopy<'_>) {
    let (mut is_damaged, mut unpacked_bytes) = (false, 0);
    while out.more(input).await {
        loop {
            if is_damaged {
                let (count, is_found) = framing::resume(input.window(), input.at_end());
                input.consume(count);
                is_damaged = !is_found;
            }
            match framing::next(input.window()) {
                _ if is_damaged => break,
                Next::Partial(..) => break,
                Next::Damage => {
                    copy.write(DAMAGE);
                    input.consume(1);
                    is_damaged = true;
                }
                Next::Packet(packet, size) => {
                    match compressed_in(packet).map(|field| Compressed::new(field, input.offset())) {
                        Some(packed) => unpacked_bytes += write_unpacked(packed, unpacked_bytes, copy),
                        None => write_packet(&input.window()[..size], packet.len(), copy),
                    }
                    input.consume(size);
                }
            }
        }
    }
    copy.write(if input.window().is_empty() { &[] } else { CUT_PACKET });
}

fn compressed_in(packet: &[u8]) -> Option<Field<'_>> {
    Fields::new(packet).find(|field| matches!(field.number, COMPRESSED_PACKETS | ZSTD_COMPRESSED_PACKETS))
}

/// Answers how many bytes were unpacked.
fn write_unpacked(packed: Compressed, unpacked_before: u64, copy: &mut CleanCopy) -> u64 {
    let limit = packed.unpacked_limit.saturating_sub(unpacked_before).min(MAX_RECORD_BYTES as u64);
    let mut bytes = Vec::new();
    let is_whole = packed.packets.take(limit).read_to_end(&mut bytes).is_ok_and(|count| (count as u64) < limit);
    let mut rest = &bytes[..];
    while let Next::Packet(packet, size) = framing::next(rest) {
        if compressed_in(packet).is_none() {
            write_packet(&rest[..size], packet.len(), copy);
        }
        rest = &rest[size..];
    }
    copy.write(if is_whole && rest.is_empty() { &[] } else { DAMAGE });
    bytes.len() as u64
}

fn write_packet(framed: &[u8], length: usize, copy: &mut CleanCopy) {
    let (mut private, packet) = (Vec::new(), message(&framed[framed.len() - length..]));
    let mut fields = packet.fields();
    for field in &mut fields {
        match field.number {
            PROCESS_TREE => field.each(1).for_each(|process| add_arguments(process.each(3), &mut private)),
            PROCESS_DESCRIPTOR => add_process(field, &mut private),
            TRACK_DESCRIPTOR => field.each(3).for_each(|process| add_process(process, &mut private)),
            CHROME_EVENTS => {
                for metadata in field.each(2) {
                    pick! { metadata => name = 1, text = 2, json = 5 }
                    private.extend([text.bytes, json.bytes].into_iter().filter(|_| is_private_key(name.bytes)));
                }
            }
            _ => {}
        }
    }
    private.push(fields.rest());
    let ranges: Vec<Range<usize>> = private.into_iter().filter_map(|part| Bytes::range_in(framed, part)).collect();
    if ranges.is_empty() {
        return copy.write(framed);
    }
    let mut clean = framed.to_vec();
    ranges.into_iter().for_each(|range| clean[range].fill(b'x'));
    copy.write(&clean);
}

fn add_process<'a>(process: Field<'a>, private: &mut Vec<&'a [u8]>) {
    pick! { process => name = 6 }
    add_arguments(process.each(2), private);
    private.push(after(name.bytes, b" --"));
}

/// The program stays, as it names the process. Some programs write their whole command line over their first word.
fn add_arguments<'a>(mut words: impl Iterator<Item = Field<'a>>, private: &mut Vec<&'a [u8]>) {
    let program = words.next().unwrap_or_default().bytes;
    let flags = after(program, b" -");
    private.push(flags.strip_prefix(b"-").unwrap_or(flags));
    private.extend(words.map(|word| word.bytes));
}

fn after<'a>(text: &'a [u8], mark: &[u8]) -> &'a [u8] {
    memchr::memmem::find(text, mark).map_or(&[], |at| &text[at + mark.len()..])
}
