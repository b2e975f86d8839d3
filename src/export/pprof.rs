//! pprof's `profile.proto`, not compressed. Samples are written as they come, and the tables that they refer to last.

use hashbrown::HashMap;

use crate::base::names::{NameId, Names};
use crate::base::varint;
use crate::profile::Unit;

/// The fields of `Profile`. Those of the messages inside it are given in their order, from 1.
const SAMPLE_TYPE: u64 = 1;
const SAMPLE: u64 = 2;
const MAPPING: u64 = 3;
const LOCATION: u64 = 4;
const FUNCTION: u64 = 5;
const STRING_TABLE: u64 = 6;
const DEFAULT_SAMPLE_TYPE: u64 = 14;

/// There is one, which says that all names are there, so that no reader looks for a binary.
const MAPPING_ID: u64 = 1;

pub struct FunctionInfo<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub line: u32,
}

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    strings: Names,
    /// Each a function's key and a line. An id is one more than an index.
    locations: Vec<(u32, u32)>,
    location_ids: HashMap<(u32, u32), u64>,
    /// For each measure, what rounding has left over. It goes to the next sample, so that the sum stays true.
    remainders: Vec<f64>,
}

fn put_number(bytes: &mut Vec<u8>, field: u64, value: u64) {
    varint::put(bytes, field << 3);
    varint::put(bytes, value);
}

fn put_bytes(bytes: &mut Vec<u8>, field: u64, content: &[u8]) {
    varint::put(bytes, field << 3 | 2);
    varint::put(bytes, content.len() as u64);
    bytes.extend_from_slice(content);
}

/// A message whose first fields are these numbers.
fn numbers(values: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    (1..)
        .zip(values)
        .filter(|(_, value)| **value != 0)
        .for_each(|(field, &value)| put_number(&mut bytes, field, value));
    bytes
}

impl Writer {
    /// The first measure is the default.
    pub fn new(measures: &[(&str, Unit)]) -> Self {
        let mut writer = Self { remainders: vec![0.0; measures.len()], ..Self::default() };
        for (index, &(name, unit)) in measures.iter().enumerate() {
            let unit = match unit {
                Unit::Count => "count",
                Unit::Nanoseconds => "nanoseconds",
                Unit::Bytes => "bytes",
            };
            let [name, unit] = [name, unit].map(|text| writer.string(text));
            put_bytes(&mut writer.bytes, SAMPLE_TYPE, &numbers(&[name, unit]));
            if index == 0 {
                put_number(&mut writer.bytes, DEFAULT_SAMPLE_TYPE, name);
            }
        }
        writer
    }

    fn string(&mut self, text: &str) -> u64 {
        self.strings.intern(text).0.into()
    }

    /// `calls` are keys and lines, innermost first.
    pub fn add(&mut self, calls: &mut dyn Iterator<Item = (u32, u32)>, weights: &[f64], labels: &[(&str, &str)]) {
        let (mut sample, mut location_ids, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for call in calls {
            let id = self.location_ids.entry(call).or_insert_with(|| {
                self.locations.push(call);
                self.locations.len() as u64
            });
            varint::put(&mut location_ids, *id);
        }
        for (weight, remainder) in weights.iter().zip(&mut self.remainders) {
            let rounded = (weight + *remainder).round();
            *remainder += weight - rounded;
            varint::put(&mut values, rounded as i64 as u64);
        }
        put_bytes(&mut sample, 1, &location_ids);
        put_bytes(&mut sample, 2, &values);
        for (key, value) in labels {
            put_bytes(&mut sample, 3, &numbers(&[self.string(key), self.string(value)]));
        }
        put_bytes(&mut self.bytes, SAMPLE, &sample);
    }

    pub fn finish<'a>(mut self, describe: &dyn Fn(u32) -> FunctionInfo<'a>) -> Vec<u8> {
        // id, memory_start, memory_limit, file_offset, filename, build_id, has_functions
        put_bytes(&mut self.bytes, MAPPING, &numbers(&[MAPPING_ID, 0, 0, 0, 0, 0, 1]));
        let mut function_ids = HashMap::new();
        for (id, (key, line)) in (1..).zip(std::mem::take(&mut self.locations)) {
            let new_id = function_ids.len() as u64 + 1;
            let function_id = *function_ids.entry(key).or_insert(new_id);
            if function_id == new_id {
                let FunctionInfo { name, file, line } = describe(key);
                // id, name, system_name, filename, start_line
                let function = numbers(&[new_id, self.string(name), 0, self.string(file), line.into()]);
                put_bytes(&mut self.bytes, FUNCTION, &function);
            }
            let mut location = numbers(&[id, MAPPING_ID]);
            put_bytes(&mut location, 4, &numbers(&[function_id, line.into()]));
            put_bytes(&mut self.bytes, LOCATION, &location);
        }
        for index in 0..self.strings.count() as u32 {
            put_bytes(&mut self.bytes, STRING_TABLE, self.strings.get(NameId(index)).as_bytes());
        }
        self.bytes
    }
}
