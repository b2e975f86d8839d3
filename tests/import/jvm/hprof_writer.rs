//! Writes small heap dumps.

use std::collections::HashMap;

#[derive(Clone, Copy)]
pub enum Field {
    Ref(u64),
    Flag(bool),
    Byte(u8),
    Int(i32),
    Long(i64),
}

pub const BYTES: u8 = 8;
pub const CHARS: u8 = 5;
pub const INTS: u8 = 10;
pub const LONGS: u8 = 11;

pub struct Dump {
    id_bytes: usize,
    is_android: bool,
    records: Vec<u8>,
    /// Sub-records, each on its own so that a test can reorder them.
    pub heap: Vec<Vec<u8>>,
    classes: HashMap<String, u64>,
    symbols: u64,
    pub time_ms: u64,
    /// Of the classes defined from now on.
    pub loader: u64,
    pub domain: u64,
}

impl Dump {
    pub fn hotspot() -> Self {
        Self::new(8, false)
    }

    pub fn android() -> Self {
        Self::new(4, true)
    }

    fn new(id_bytes: usize, is_android: bool) -> Self {
        let (records, heap, classes) = Default::default();
        Self {
            id_bytes,
            is_android,
            records,
            heap,
            classes,
            symbols: 0,
            time_ms: 1_700_000_000_000,
            loader: 0,
            domain: 0,
        }
    }

    fn id(&self, id: u64) -> Vec<u8> {
        id.to_be_bytes()[8 - self.id_bytes..].to_vec()
    }

    fn value(&self, field: Field) -> (u8, Vec<u8>) {
        match field {
            Field::Ref(id) => (2, self.id(id)),
            Field::Flag(flag) => (4, vec![flag.into()]),
            Field::Byte(byte) => (8, vec![byte]),
            Field::Int(int) => (10, int.to_be_bytes().to_vec()),
            Field::Long(long) => (11, long.to_be_bytes().to_vec()),
        }
    }

    fn symbol(&mut self, text: &str) -> Vec<u8> {
        self.symbols += 1;
        self.records.extend(record(0x01, &[&self.id(self.symbols), text.as_bytes()].concat()));
        self.id(self.symbols)
    }

    pub fn class_id(&self, name: &str) -> u64 {
        self.classes.get(name).copied().unwrap_or(0)
    }

    /// The values of `fields` give only their types. An empty `parent` is none.
    pub fn class(&mut self, name: &str, parent: &str, fields: &[(&str, Field)], statics: &[(&str, Field)]) -> u64 {
        let serial = self.classes.len() as u32 + 1;
        let id = 0x7000_0000 + 0x1000 * u64::from(serial);
        self.classes.insert(name.to_owned(), id);
        let symbol = self.symbol(&name.replace('.', "/"));
        self.records.extend(record(0x02, &[u4(serial), self.id(id), u4(0), symbol].concat()));
        let size = 8 + fields.iter().map(|field| self.value(field.1).1.len() as u32).sum::<u32>();
        let links = [self.class_id(parent), self.loader, 0, self.domain, 0, 0].map(|id| self.id(id)).concat();
        let mut body =
            [vec![0x20], self.id(id), u4(0), links, u4(if self.is_android { size } else { 0 }), vec![0, 0]].concat();
        for (list, has_values) in [(statics, true), (fields, false)] {
            body.extend((list.len() as u16).to_be_bytes());
            for &(name, field) in list {
                let (code, value) = self.value(field);
                body.extend([self.symbol(name), vec![code], if has_values { value } else { Vec::new() }].concat());
            }
        }
        self.heap.push(body);
        id
    }

    /// The fields of its own class come first.
    pub fn instance(&mut self, id: u64, class: &str, fields: &[Field]) {
        let values: Vec<u8> = fields.iter().flat_map(|&field| self.value(field).1).collect();
        self.heap.push(
            [vec![0x21], self.id(id), u4(0), self.id(self.class_id(class)), u4(values.len() as u32), values].concat(),
        );
    }

    pub fn objects(&mut self, id: u64, class: &str, elements: &[u64]) {
        let values = elements.iter().flat_map(|&id| self.id(id)).collect();
        self.heap.push(
            [vec![0x22], self.id(id), u4(0), u4(elements.len() as u32), self.id(self.class_id(class)), values].concat(),
        );
    }

    pub fn primitives(&mut self, id: u64, code: u8, bytes: &[u8]) {
        let length = bytes.len() as u32 >> (code % 4);
        self.heap.push([vec![0x23], self.id(id), u4(0), u4(length), vec![code], bytes.to_vec()].concat());
    }

    pub fn root(&mut self, tag: u8, id: u64, numbers: &[u32]) {
        let handle = if tag == 0x01 { self.id(0) } else { Vec::new() };
        self.heap.push([vec![tag], self.id(id), handle, numbers.iter().copied().flat_map(u4).collect()].concat());
    }

    pub fn jni_global(&mut self, id: u64, handle: u64) {
        self.heap.push([vec![0x01], self.id(id), self.id(handle)].concat());
    }

    pub fn space(&mut self, name: &str) {
        let symbol = self.symbol(name);
        self.heap.push([vec![0xfe], u4(0), symbol].concat());
    }

    /// A stack of one frame.
    pub fn trace(&mut self, serial: u32, class: &str, method: &str, file: &str, line: u32) {
        let class_serial = ((self.class_id(class) - 0x7000_0000) / 0x1000) as u32;
        let (frame, method, file) = (self.id(serial.into()), self.symbol(method), self.symbol(file));
        self.records
            .extend(record(0x04, &[frame.clone(), method, self.id(0), file, u4(class_serial), u4(line)].concat()));
        self.records.extend(record(0x05, &[u4(serial), u4(0), u4(1), frame].concat()));
    }

    /// With this many sub-records in each segment.
    pub fn in_segments(&self, length: usize) -> Vec<u8> {
        let version = format!("JAVA PROFILE 1.0.{}\0", if self.is_android { 3 } else { 2 }).into_bytes();
        let segments = self.heap.chunks(length).flat_map(|part| record(0x1c, &part.concat())).collect();
        let time = self.time_ms.to_be_bytes().to_vec();
        [version, u4(self.id_bytes as u32), time, self.records.clone(), segments, record(0x2c, &[])].concat()
    }

    /// Its heap as one more record of a file, with an end of its own.
    pub fn appended(&self, tag: u8, time_us: u32) -> Vec<u8> {
        let mut bytes = record(tag, &self.heap.concat());
        bytes[1..5].copy_from_slice(&time_us.to_be_bytes());
        [bytes, if tag == 0x1c { record(0x2c, &[]) } else { Vec::new() }].concat()
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.in_segments(usize::MAX)
    }
}

fn u4(number: u32) -> Vec<u8> {
    number.to_be_bytes().to_vec()
}

fn record(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag, 0, 0, 0, 0], &u4(body.len() as u32)[..], body].concat()
}
