//! Writes a `.nettrace` of process 1000, whose ticks are nanoseconds since the start of 2024.

use std::collections::{BTreeMap, HashMap};

use super::{Fields, fields};

pub const RUNTIME: &str = "Microsoft-Windows-DotNETRuntime";
pub const MONO: &str = "Microsoft-DotNETRuntimeMonoProfiler";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flavour {
    pub is_v6: bool,
    pub is_compressed: bool,
    pub pointer_bytes: usize,
}

pub const V4: Flavour = Flavour { is_v6: false, is_compressed: true, pointer_bytes: 8 };
pub const V6: Flavour = Flavour { is_v6: true, ..V4 };
pub const FLAVOURS: [Flavour; 4] =
    [V4, V6, Flavour { is_compressed: false, pointer_bytes: 4, ..V4 }, Flavour { is_compressed: false, ..V6 }];

pub struct Nettrace {
    flavour: Flavour,
    file: Vec<u8>,
    rows: Vec<u8>,
    /// Of the row before.
    previous: (u32, u64),
    metadata_ids: HashMap<(String, u32), u32>,
    stack_ids: HashMap<Vec<u64>, u32>,
    sequences: BTreeMap<u64, u32>,
    thread: u64,
    now_ns: u64,
    /// For the next event only.
    stack: u32,
    activity: u8,
    is_lost: bool,
}

impl Nettrace {
    pub fn new(flavour: Flavour) -> Self {
        let start =
            if flavour.is_v6 { fields().u32(0).u32(6).u32(0) } else { fields().u32(20).raw("!FastSerialization.1") };
        let mut writer = Self {
            flavour,
            file: fields().raw("Nettrace").raw(start).0,
            rows: Vec::new(),
            previous: (0, 0),
            metadata_ids: HashMap::new(),
            stack_ids: HashMap::new(),
            sequences: BTreeMap::new(),
            thread: 1000,
            now_ns: 0,
            stack: 0,
            activity: 0,
            is_lost: false,
        };
        let clock = fields().each([2024, 1, 1, 1, 0, 0, 0, 0], Fields::u16).u64(0).u64(1_000_000_000);
        let clock = clock.u32(flavour.pointer_bytes as u32);
        match flavour.is_v6 {
            true => writer.block(1, clock.u32(1).counted_utf8("ProcessId").counted_utf8("1000")),
            false => writer.block(1, clock.u32(1000).u32(2).u32(1_000_000)),
        }
        writer
    }

    pub fn on(&mut self, thread: u64) -> &mut Self {
        self.thread = thread;
        self
    }

    pub fn at(&mut self, time_ns: u64) -> &mut Self {
        self.now_ns = time_ns;
        self
    }

    /// The next event uses up its sequence number, but is not written.
    pub fn losing(&mut self, is_lost: bool) -> &mut Self {
        self.is_lost = is_lost;
        self
    }

    pub fn with_stack(&mut self, innermost_first: &[u64]) -> &mut Self {
        if !self.stack_ids.contains_key(innermost_first) {
            let id = self.stack_ids.len() as u32 + 1;
            self.stack_ids.insert(innermost_first.to_vec(), id);
            let stack = self.pointers(fields(), innermost_first);
            self.block(5, fields().u32(id).u32(1).u32(stack.0.len() as u32).raw(stack));
        }
        self.stack = self.stack_ids[innermost_first];
        self
    }

    pub fn with_activity(&mut self, activity: u8) -> &mut Self {
        if self.flavour.is_v6 {
            self.block(8, fields().u32(activity.into()).u32(1).u8(0x81).raw([activity; 16]));
        }
        self.activity = activity;
        self
    }

    /// Version 6 only.
    pub fn declare_thread(&mut self, index: u64, process: u64, name: &str) -> &mut Self {
        self.block(6, fields().sized(fields().varint(index).u8(1).counted_utf8(name).u8(2).varint(process)));
        self.on(index)
    }

    /// `details` is what follows the level, or in version 6 the name.
    pub fn describe(&mut self, provider: &str, event: u32, name: &str, details: Fields) -> &mut Self {
        let id = self.metadata_ids.len() as u32 + 1;
        self.metadata_ids.insert((provider.to_owned(), event), id);
        if self.flavour.is_v6 {
            let row = fields().varint(id.into()).counted_utf8(provider).varint(event.into()).counted_utf8(name);
            self.block(3, fields().u16(0).sized(row.raw(details)));
        } else {
            let row = fields().u32(id).utf16(provider).u32(event).utf16(name).raw([0; 16]).raw(details);
            self.block(3, fields().u16(20).u16(1).raw([0; 16]).raw([0x80, 0]).varint(row.0.len() as u64).raw(row));
        }
        self
    }

    pub fn event(&mut self, provider: &str, event: u32, payload: Fields) -> &mut Self {
        let key = (provider.to_owned(), event);
        if !self.metadata_ids.contains_key(&key) {
            self.describe(provider, event, "", fields().u32(0));
        }
        let (id, thread, size) = (self.metadata_ids[&key], self.thread, payload.0.len() as u32);
        let sequence = *self.sequences.entry(thread).and_modify(|sequence| *sequence += 1).or_insert(1);
        let (stack, activity) = (std::mem::take(&mut self.stack), std::mem::take(&mut self.activity));
        if std::mem::take(&mut self.is_lost) {
            return self;
        }
        let Flavour { is_v6, is_compressed, .. } = self.flavour;
        let row = if is_compressed {
            let step = sequence.wrapping_sub(self.previous.0 + 1).into();
            let head = [id.into(), step, thread, 0, thread, stack.into(), self.now_ns.wrapping_sub(self.previous.1)];
            let head = fields().u8(0x9f).each(head, Fields::varint);
            if is_v6 { head.u8(activity) } else { head.raw([activity; 16]) }.varint(size.into()).raw(payload)
        } else {
            let head =
                fields().u32(id | 1 << 31).u32(sequence).u64(thread).u64(thread).u32(0).u32(stack).u64(self.now_ns);
            let head = if is_v6 { head.u32(activity.into()) } else { head.raw([activity; 32]) };
            let row =
                head.u32(size).raw(payload).raw(vec![0; if is_v6 { 0 } else { size.wrapping_neg() as usize % 4 }]);
            fields().u32(row.0.len() as u32).raw(row)
        };
        self.rows.extend(row.0);
        self.previous = (sequence, self.now_ns);
        if self.rows.len() > 100_000 {
            self.end_block();
        }
        self
    }

    pub fn end_block(&mut self) -> &mut Self {
        let rows = std::mem::take(&mut self.rows);
        self.previous = (0, 0);
        if !rows.is_empty() {
            self.block(2, fields().u16(20).u16(self.flavour.is_compressed.into()).raw([0; 16]).raw(rows));
        }
        self
    }

    pub fn sequence_point(&mut self) -> &mut Self {
        let is_v6 = self.end_block().flavour.is_v6;
        let head = fields().u64(self.now_ns).raw(vec![0; if is_v6 { 4 } else { 0 }]).u32(self.sequences.len() as u32);
        let body = head.each(&self.sequences, |body, (&thread, &sequence)| match is_v6 {
            true => body.varint(thread).varint(sequence.into()),
            false => body.u64(thread).u32(sequence),
        });
        self.block(4, body);
        self.stack_ids.clear();
        self
    }

    pub fn finish(&mut self) -> Vec<u8> {
        let end: &[u8] = if self.sequence_point().flavour.is_v6 { &[0; 4] } else { &[1] };
        self.file.extend(end);
        std::mem::take(&mut self.file)
    }

    fn block(&mut self, kind: u8, body: Fields) {
        let (file, size) = (Fields(std::mem::take(&mut self.file)), body.0.len() as u32);
        self.file = if self.flavour.is_v6 {
            file.u32(u32::from(kind) << 24 | size).raw(body).0
        } else {
            let name = ["Trace", "EventBlock", "MetadataBlock", "SPBlock", "StackBlock"][usize::from(kind) - 1];
            let mut file = file.raw([5, 5, 1]).u32(4).u32(4).u32(name.len() as u32).raw(name).u8(6);
            if kind != 1 {
                file = file.u32(size);
                file.0.resize(file.0.len().next_multiple_of(4), 0);
            }
            file.raw(body).u8(6).0
        };
    }

    pub fn pointers(&self, body: Fields, addresses: &[u64]) -> Fields {
        body.each(addresses, |body, address| body.raw(&address.to_le_bytes()[..self.flavour.pointer_bytes]))
    }

    pub fn sample(&mut self, innermost_first: &[u64]) -> &mut Self {
        self.with_stack(innermost_first).event("Microsoft-DotNETCore-SampleProfiler", 0, fields().u32(2))
    }

    /// The method's id is its address, and it has 256 bytes of code.
    pub fn method(start: u64, class: &str, name: &str) -> Fields {
        fields().u64(start).u64(0).u64(start).u32(256).u64(0).utf16(class).utf16(name).utf16("void ()")
    }

    pub fn rundown(&mut self, start: u64, class: &str, name: &str) -> &mut Self {
        self.event("Microsoft-Windows-DotNETRuntimeRundown", 144, Self::method(start, class, name))
    }

    pub fn start_gc(&mut self, number: u32, is_background: bool) -> &mut Self {
        self.event(RUNTIME, 1, fields().u32(number).u32(2).u32(1).u32(is_background.into()))
    }

    pub fn end_gc(&mut self, number: u32) -> &mut Self {
        self.event(RUNTIME, 2, fields().u32(number).u32(2))
    }

    /// They get the ids from 1 on.
    pub fn types(&mut self, names: &[&str]) -> &mut Self {
        let write = |body: Fields, (name, id): (&&str, u64)| body.u64(id).u64(id).raw([0; 9]).utf16(name).u32(0);
        self.event(RUNTIME, 15, fields().u32(names.len() as u32).u16(0).each(names.iter().zip(1..), write))
    }

    fn list<T>(
        &mut self,
        event: u32,
        index: usize,
        entries: &[T],
        write: fn(&Self, Fields, &T) -> Fields,
    ) -> &mut Self {
        let head = fields().u32(index as u32).u32(entries.len() as u32).u16(0);
        let body = head.each(entries, |body, entry| write(self, body, entry));
        self.event(RUNTIME, event, body)
    }

    /// Address, type and number of edges.
    pub fn nodes(&mut self, index: usize, nodes: &[(u64, u64, u64)]) -> &mut Self {
        self.list(18, index, nodes, |this, body, node| this.pointers(body, &[node.0]).u64(24).u64(node.1).u64(node.2))
    }

    pub fn edges(&mut self, index: usize, targets: &[u64]) -> &mut Self {
        self.list(19, index, targets, |this, body, &target| this.pointers(body, &[target]).u32(0))
    }

    /// Object, kind and flags.
    pub fn roots(&mut self, roots: &[(u64, u8, u32)]) -> &mut Self {
        self.list(16, 0, roots, |this, body, root| {
            this.pointers(this.pointers(body, &[root.0]).u8(root.1).u32(root.2), &[0])
        })
    }

    pub fn weak_pairs(&mut self, pairs: &[(u64, u64)]) -> &mut Self {
        self.list(17, 0, pairs, |this, body, pair| this.pointers(body, &[pair.0, pair.1, 0]))
    }

    pub fn static_root(&mut self, object: u64, type_id: u64, field: &str) -> &mut Self {
        self.event(RUNTIME, 38, fields().u32(1).raw([0; 18]).u64(object).u64(type_id).u32(0).utf16(field))
    }

    /// An event of Mono's provider whose payload starts with pointers.
    pub fn mono(&mut self, event: u32, pointers: &[u64], rest: Fields) -> &mut Self {
        self.event(MONO, event, self.pointers(fields(), pointers).raw(rest))
    }

    pub fn mono_root(&mut self, slot: u64, object: u64) -> &mut Self {
        self.event(MONO, 50, self.pointers(fields().u32(1), &[object, slot]))
    }

    pub fn mono_object(&mut self, address: u64, vtable: u64, bytes: u64, targets: &[u64]) -> &mut Self {
        let head = fields().u64(vtable).u64(bytes).u8(1).u32(targets.len() as u32);
        self.mono(53, &[address], head.each(targets, |body, &target| self.pointers(body.u32(16), &[target])))
    }

    pub fn mono_class(&mut self, vtable: u64, name: &str) -> &mut Self {
        self.event(MONO, 63, fields().u64(vtable).u64(vtable).u64(0).utf16(name))
    }
}
