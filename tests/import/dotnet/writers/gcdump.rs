//! Writes a `.gcdump`. Node 0 is the root, and node `n` has the address `0x1000 + 8n` unless it has no size.

use super::{Fields, fields};

#[derive(Default)]
pub struct GcDump {
    types: Vec<String>,
    offsets: Vec<u32>,
    blob: Vec<u8>,
    addresses: Vec<u64>,
    /// Steps of 100 ns since the year 1.
    pub ticks: u64,
    pub sampling: f32,
    /// By type. With any, the heap's segments are described as PerfView does.
    pub multipliers: Vec<f32>,
}

fn text(body: Fields, text: &str) -> Fields {
    body.u32(text.encode_utf16().count() as u32).raw(simd_cesu8::encode(text))
}

fn begin(body: Fields, version: u32, name: &str) -> Fields {
    text(body.raw([4, 4, 1]).u32(version).u32(0), name).u8(6)
}

impl GcDump {
    pub fn new() -> Self {
        Self { types: vec!["UNDEFINED".to_owned()], sampling: 1.0, ..Self::default() }
    }

    pub fn node(&mut self, type_name: &str, bytes: i32, children: &[i32]) -> &mut Self {
        let index = self.offsets.len() as i32;
        if !self.types.iter().any(|name| name == type_name) {
            self.types.push(type_name.to_owned());
        }
        let type_index = self.types.iter().position(|name| name == type_name).unwrap() as i32;
        self.offsets.push(self.blob.len() as u32);
        self.addresses.push(if bytes == 0 { 0 } else { 0x1000 + 8 * index as u64 });
        let head = [type_index << 1 | 1, bytes, children.len() as i32];
        for number in head.into_iter().chain(children.iter().map(|child| child - index)) {
            let groups = (1..5).find(|groups| matches!(number >> (7 * groups - 1), 0 | -1)).unwrap_or(5);
            self.blob
                .extend((0..groups).rev().map(|group| (number >> (7 * group)) as u8 & 0x7f | u8::from(group > 0) << 7));
        }
        self
    }

    pub fn finish(&self) -> Vec<u8> {
        let file = begin(begin(text(fields(), "!FastSerialization.1"), 10, "GCHeapDump"), 1, "Graphs.MemoryGraph");
        let file = file.u64(0).u32(0).u32(self.types.len() as u32);
        let file = file.each(&self.types, |file, name| text(text(file, name).u32(0), name));
        let file = file.u32(self.offsets.len() as u32).each(self.offsets.iter().copied(), Fields::u32);
        let file = file.u32(self.blob.len() as u32).raw(&self.blob);
        let file = file.u32(self.addresses.len() as u32).each(self.addresses.iter().copied(), Fields::u64);
        let file = file.raw([8, 1, 6, 1]).each([self.sampling; 2], |file, factor| file.raw(factor.to_le_bytes()));
        let file = match self.multipliers.is_empty() {
            true => file.raw([1, 1]),
            false => {
                let file = begin(begin(file.u8(1), 0, "DotNetHeapInfo").u64(0).u32(2), 0, "GCHeapDumpSegment");
                file.raw([0; 48]).u8(6).raw([4, 2]).u32(99).raw([0; 56]).raw([6, 6])
            }
        };
        let file = file.u32(u32::MAX).u64(self.ticks).raw([0xff; 8]).raw([0; 20]).u32(self.multipliers.len() as u32);
        file.each(&self.multipliers, |file, factor| file.raw(factor.to_le_bytes())).0
    }
}
