//! The runtime's counters.
//!
//! ```text
//! definitions  count × (section, a category if it is that of performance counters, name, type, unit, variance, index)
//! values       (index, type, value) until an index of 0
//! ```
//!
//! The runtime's own integers are written as the change since their last value, and only when there is one.

use hashbrown::HashMap;

use crate::base::names::{NameId, Names};
use crate::import::codec::bytes::Bytes;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::process::Process;
use crate::timeline::{CounterUnit, TimelineBuilder, TrackId};

const PERFORMANCE_COUNTERS: u64 = 0x8000;

const UNIT_BYTES: u64 = 1 << 24;
const UNIT_TICKS: u64 = 2 << 24;

const TYPE_I32: u64 = 0;
const TYPE_U32: u64 = 1;
const TYPE_WORD: u64 = 2;
const TYPE_I64: u64 = 3;
const TYPE_U64: u64 = 4;
const TYPE_F64: u64 = 5;
const TYPE_TEXT: u64 = 6;
const TYPE_MICROSECONDS: u64 = 7;

struct Counter {
    name: NameId,
    unit: u64,
    is_relative: bool,
    total: u64,
    /// Most counters stay at zero, and get no track.
    track: Option<TrackId>,
}

#[derive(Default)]
pub struct Counters {
    by_index: HashMap<u64, Counter>,
    names: Names,
}

impl Counters {
    pub fn read_definitions(&mut self, bytes: &mut Bytes) -> Option<()> {
        for _ in 0..bytes.varint()? {
            let is_relative = bytes.varint()? != PERFORMANCE_COUNTERS;
            if !is_relative {
                bytes.until_nul()?;
            }
            let name = self.names.intern(&String::from_utf8_lossy(bytes.until_nul()?));
            let (_type, unit, _variance) = (bytes.varint()?, bytes.varint()?, bytes.varint()?);
            self.by_index.insert(bytes.varint()?, Counter { name, unit, is_relative, total: 0, track: None });
        }
        Some(())
    }

    pub fn read_values(
        &mut self,
        bytes: &mut Bytes,
        time_ns: i64,
        process: &Process,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        while let index @ 1.. = bytes.varint()? {
            let kind = bytes.varint()?;
            let bits = match kind {
                TYPE_I32 | TYPE_WORD | TYPE_I64 | TYPE_MICROSECONDS => bytes.signed_varint()?,
                TYPE_U32 | TYPE_U64 => bytes.varint()?,
                TYPE_F64 => bytes.u64_le()?,
                TYPE_TEXT if bytes.u8()? == 0 || bytes.until_nul().is_some() => continue,
                _ => return None,
            };
            let Some(counter) = self.by_index.get_mut(&index) else { continue };
            counter.total =
                if counter.is_relative && kind != TYPE_F64 { counter.total.wrapping_add(bits) } else { bits };
            let value = match kind {
                TYPE_I32 => f64::from(counter.total as i32),
                TYPE_U32 => f64::from(counter.total as u32),
                TYPE_F64 => f64::from_bits(bits),
                _ => counter.total as i64 as f64,
            };
            let (unit, scale) = match counter.unit {
                _ if kind == TYPE_MICROSECONDS => (CounterUnit::Nanoseconds, 1000.0),
                UNIT_TICKS => (CounterUnit::Nanoseconds, 100.0),
                UNIT_BYTES => (CounterUnit::Bytes, 1.0),
                _ => (CounterUnit::Plain, 1.0),
            };
            if value != 0.0 || counter.track.is_some() {
                let add = || process.add_counter(self.names.get(counter.name), unit, timeline);
                let track = *counter.track.get_or_insert_with(add);
                timeline.add_counter_value(track, time_ns, value * scale);
            }
        }
        Some(())
    }
}
