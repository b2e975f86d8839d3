//! The names and stack traces that come before the heap. They are dropped once classes and threads are named.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::records::{IdSize, Record};
use crate::import::codec::bytes::Bytes;
use crate::import::common::java_types::source_form;

/// The symbol by which a scrubbed dump is known. No address is odd.
pub const SCRUBBED: (u32, &str) = (u32::MAX, "values left out");

#[derive(Default)]
pub struct Symbols {
    /// The bodies of all records, each without its id.
    bodies: Vec<u8>,
    ranges: HashMap<(Table, u64), Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Text,
    NameByClass,
    NameByClassSerial,
    Frame,
    Trace,
}

impl Symbols {
    /// `None` for a record that is too short.
    pub fn read(&mut self, ids: IdSize, record: Record) -> Option<()> {
        match record {
            Record::Symbol(mut body) => self.add(Table::Text, ids.read(&mut body)?, body),
            Record::Frame(mut body) => self.add(Table::Frame, ids.read(&mut body)?, body),
            Record::LoadClass(mut body) => {
                let (serial, class, _trace) = (body.u32_be()?, ids.read(&mut body)?, body.u32_be()?);
                self.add(Table::NameByClass, class, body);
                self.add(Table::NameByClassSerial, serial.into(), body);
            }
            Record::Trace(mut body) => {
                let (serial, _thread_and_count) = (body.u32_be()?, body.u64_be()?);
                self.add(Table::Trace, serial.into(), body);
            }
            _ => {}
        }
        Some(())
    }

    fn add(&mut self, table: Table, id: u64, body: Bytes) {
        let start = self.bodies.len();
        self.bodies.extend_from_slice(body.rest());
        self.ranges.insert((table, id), start..self.bodies.len());
    }

    fn body(&self, table: Table, id: u64) -> Option<&[u8]> {
        self.ranges.get(&(table, id)).map(|range| &self.bodies[range.clone()])
    }

    pub fn text(&self, id: u64) -> Option<Cow<'_, str>> {
        self.body(Table::Text, id).map(simd_cesu8::mutf8::decode_lossy)
    }

    pub fn is_scrubbed(&self) -> bool {
        self.text(SCRUBBED.0.into()).is_some_and(|text| text == SCRUBBED.1)
    }

    pub fn class_name(&self, ids: IdSize, class: u64) -> Option<String> {
        self.name_in(Table::NameByClass, ids, class)
    }

    fn name_in(&self, table: Table, ids: IdSize, key: u64) -> Option<String> {
        self.text(ids.at(self.body(table, key)?, 0)).map(|name| source_form(&name))
    }

    /// Innermost first, as Java prints them.
    pub fn frames(&self, ids: IdSize, trace: u32) -> impl Iterator<Item = String> {
        let frames = ids.all(self.body(Table::Trace, trace.into()).unwrap_or_default());
        frames.map(move |frame| self.frame(ids, frame).unwrap_or_else(|| "(unknown method)".to_owned()))
    }

    fn frame(&self, ids: IdSize, id: u64) -> Option<String> {
        let body = &mut Bytes::new(self.body(Table::Frame, id)?);
        let (method, _signature, file) = (self.text(ids.read(body)?)?, ids.read(body)?, self.text(ids.read(body)?));
        let class = self.name_in(Table::NameByClassSerial, ids, body.u32_be()?.into())?;
        Some(match (file, body.u32_be()? as i32) {
            (_, -3) => format!("{class}.{method}(Native Method)"),
            (Some(file), line @ 1..) => format!("{class}.{method}({file}:{line})"),
            (file, _) => format!("{class}.{method}({})", file.as_deref().unwrap_or("Unknown Source")),
        })
    }
}
