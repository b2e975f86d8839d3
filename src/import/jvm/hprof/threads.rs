//! The threads of a dump: their names, stacks and states.

use hashbrown::HashMap;

use super::reader::Reader;
use super::records::RootRecord;
use super::symbols::Symbols;
use crate::base::steps::Pace;
use crate::heap::{Address, HeapBuilder, ObjectId, RootId, Thread};

/// Stacks are left out once the text of all frames has reached this.
const MAX_FRAME_BYTES: usize = 64 << 20;

/// The threads that take about a millisecond.
const BATCH: usize = 8;

/// HotSpot puts this on top of the stack of the thread whose failure caused the dump.
const OUT_OF_MEMORY_FRAME: &str = "java.lang.OutOfMemoryError.<init>";

/// The bits of `threadStatus`, which are those of JVMTI. The first that is set counts.
const STATES: [(u64, &str); 5] =
    [(0x400, "blocked"), (0x20, "waiting with a time limit"), (0x10, "waiting"), (0x4, "runnable"), (0x2, "ended")];

/// Each has its serial number, the record of its own object, and its roots.
#[derive(Default)]
pub struct Threads {
    list: Vec<(u32, Option<RootRecord>, Vec<RootId>)>,
    index_by_serial: HashMap<u32, usize>,
}

impl Threads {
    fn entry(&mut self, serial: u32) -> &mut (u32, Option<RootRecord>, Vec<RootId>) {
        let index = *self.index_by_serial.entry(serial).or_insert_with(|| {
            self.list.push((serial, None, Vec::new()));
            self.list.len() - 1
        });
        &mut self.list[index]
    }

    pub fn add_object(&mut self, record: RootRecord) {
        self.entry(record.thread).1 = Some(record);
    }

    /// The root's label waits for the thread's name.
    pub fn add_root(&mut self, serial: u32, root: RootId) {
        self.entry(serial).2.push(root);
    }

    pub async fn finish(self, reader: &Reader, symbols: &Symbols, builder: &mut HeapBuilder, pace: &Pace) {
        let (mut frame_bytes, count) = (0, self.list.len());
        for (index, (serial, record, roots)) in self.list.into_iter().enumerate() {
            let object = record.and_then(|record| builder.find(Address(record.object)));
            let name = object.and_then(|object| reader.thread_name(object, builder));
            let name = name.unwrap_or_else(|| format!("#{serial}"));
            let frames = record.into_iter().flat_map(|record| symbols.frames(reader.classes.ids, record.place));
            let fits = |frame: &String| {
                frame_bytes += roots.len() * (frame.len() + size_of::<String>());
                frame_bytes < MAX_FRAME_BYTES
            };
            let frames: Vec<_> = frames.take_while(fits).collect();
            for &root in &roots {
                let root = builder.root_mut(root);
                root.label += &format!("thread {name}");
                root.frames.clone_from(&frames);
            }
            let is_out_of_memory = frames.first().is_some_and(|frame| frame.starts_with(OUT_OF_MEMORY_FRAME));
            let state = object.and_then(|object| state(object, reader, builder));
            builder.info().threads.push(Thread { name, roots, state, is_out_of_memory });
            if index % BATCH == BATCH - 1 {
                pace.pause(index as f64 / count as f64).await;
            }
        }
    }
}

fn state(object: ObjectId, reader: &Reader, builder: &mut HeapBuilder) -> Option<String> {
    let thread = reader.instance(builder.heap(), object)?;
    if thread.field("runContinuation").is_some() {
        return Some("virtual".to_owned());
    }
    // Since JDK 19 these fields are in an object of their own.
    let holder = thread.follow("holder", builder).filter(|_| thread.field("daemon").is_none());
    let fields = holder.and_then(|holder| reader.instance(builder.heap(), holder)).unwrap_or(thread);
    let status = fields.bits("threadStatus").unwrap_or(0);
    let state = STATES.iter().find(|(bit, _)| status & bit != 0).map(|entry| entry.1);
    let words: Vec<_> = state.into_iter().chain((fields.bits("daemon") == Some(1)).then_some("daemon")).collect();
    (!words.is_empty()).then(|| words.join(", "))
}
