//! Writes Perfetto traces. Messages are spelt with their field numbers, as in the importer's layouts.

use std::io::Write;

use crate::varint::varint;

pub type Field = Vec<u8>;

pub const BEGIN: i64 = 1;
pub const END: i64 = 2;
pub const INSTANT: i64 = 3;
pub const COUNTER: i64 = 4;

pub fn int(number: u64, value: i64) -> Field {
    [varint(number << 3), varint(value as u64)].concat()
}

pub fn fixed(number: u64, value: u64) -> Field {
    [varint(number << 3 | 1), value.to_le_bytes().into()].concat()
}

pub fn double(number: u64, value: f64) -> Field {
    fixed(number, value.to_bits())
}

pub fn text(number: u64, bytes: impl AsRef<[u8]>) -> Field {
    [varint(number << 3 | 2), varint(bytes.as_ref().len() as u64), bytes.as_ref().into()].concat()
}

pub fn msg(number: u64, fields: &[Field]) -> Field {
    text(number, fields.concat())
}

pub fn packed(number: u64, values: &[i64]) -> Field {
    text(number, values.iter().flat_map(|value| varint(*value as u64)).collect::<Vec<_>>())
}

/// A packet of sequence 1, unless its fields name another.
pub fn packet(fields: &[Field]) -> Field {
    msg(1, &[int(10, 1), fields.concat()])
}

/// An entry of an interned table.
pub fn entry(table: u64, id: i64, string: &str) -> Field {
    msg(table, &[int(1, id), text(2, string)])
}

pub fn track(uuid: i64, fields: &[Field]) -> Field {
    packet(&[msg(60, &[int(1, uuid), fields.concat()])])
}

pub fn process(uuid: i64, pid: i64, name: &str) -> Field {
    track(uuid, &[msg(3, &[int(1, pid), text(6, name)])])
}

pub fn thread(uuid: i64, pid: i64, tid: i64, name: &str) -> Field {
    track(uuid, &[msg(4, &[int(1, pid), int(2, tid), text(5, name)])])
}

pub fn child(uuid: i64, parent: i64, name: &str) -> Field {
    track(uuid, &[int(5, parent), text(2, name)])
}

/// The process `game` with the uuid 1, and its thread `main` with the uuid 2.
pub fn game() -> Field {
    [process(1, 7, "game"), thread(2, 7, 7, "main")].concat()
}

pub fn event(time: i64, uuid: i64, kind: i64, fields: &[Field]) -> Field {
    packet(&[int(8, time), msg(11, &[int(9, kind), int(11, uuid), fields.concat()])])
}

pub fn slice_with(uuid: i64, name: &str, start: i64, end: i64, fields: &[Field]) -> Field {
    [event(start, uuid, BEGIN, &[text(23, name), fields.concat()]), event(end, uuid, END, &[])].concat()
}

pub fn slice(uuid: i64, name: &str, start: i64, end: i64) -> Field {
    slice_with(uuid, name, start, end, &[])
}

/// Each clock with its time.
pub fn snapshot(clocks: &[(i64, i64)]) -> Field {
    packet(&[msg(6, &clocks.iter().map(|&(id, time)| msg(1, &[int(1, id), int(2, time)])).collect::<Vec<_>>())])
}

pub fn zlib(packets: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(packets).unwrap();
    encoder.finish().unwrap()
}

pub fn bundle(cpu: i64, fields: &[Field]) -> Field {
    packet(&[msg(1, &[int(1, cpu), fields.concat()])])
}

pub fn kernel_event(time: i64, tid: i64, kind: u64, fields: &[Field]) -> Field {
    msg(2, &[int(1, time), int(2, tid), msg(kind, fields)])
}

pub fn mark(time: i64, tid: i64, line: &str) -> Field {
    kernel_event(time, tid, 3, &[text(2, format!("{line}\n"))])
}
