//! Writes a dump again with zeros for its primitive values. Every object keeps its place, its size and its references.
//!
//! Only what is understood is copied. HotSpot's symbols include the program's string literals, so only names stay.

use hashbrown::{HashMap, HashSet};

use super::records::{ClassRecord, END_TAG, Head, IdSize, Record, RootTag, Scanner, Shape, ValueType, Visitor};
use super::symbols::{SCRUBBED, Symbols};
use super::values::FILL_FIELDS;
use super::{HEADER_BYTES, read_header};
use crate::base::error::Result;
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::import::codec::copy::CleanCopy;
use crate::source::Input;

/// Beside booleans and [`FILL_FIELDS`], what the importer reads for sizes, flags and threads.
const KEPT_FIELDS: [&str; 7] =
    ["coder", "offset", "tid", "threadStatus", "retainedUptimeMillis", "val$byteSize", "val$bytesSize"];

/// A longer array is more than a thread's name: old JVMs share one among many strings.
const MAX_THREAD_NAME_BYTES: u64 = 512;

/// A damaged dump can have a cycle of superclasses.
const MAX_ANCESTORS: usize = 128;

struct Dump {
    ids: IdSize,
    symbols: Symbols,
    /// The symbols that name a class, a field, a method or a space.
    names: HashSet<u64>,
    /// The parent and the fields of each.
    classes: HashMap<u64, (u64, Vec<(u64, ValueType)>)>,
    /// By class: for each byte of an instance, the bits that stay.
    masks: HashMap<u64, Vec<u8>>,
    /// Threads, then their names, then the arrays that hold those.
    wanted: HashSet<u64>,
}

pub async fn scrub(input: &mut Input, out: &mut Recording<'_>, copy: &mut CleanCopy<'_>) -> Result<()> {
    let pace = out.pace.clone();
    out.pace = pace.part(0.0, 0.3);
    while out.more(input).await && input.window().len() < HEADER_BYTES {}
    let head = input.window().get(..HEADER_BYTES).unwrap_or_default().to_vec();
    let ids = read_header(input, out)?.ids;
    let (symbols, names, classes, masks, wanted) = Default::default();
    let mut dump = Dump { ids, symbols, names, classes, masks, wanted };
    pass(ids, input, out, &mut |record: Record| dump.learn(record)).await;
    for (step, field) in [(0.3, "name"), (0.45, "value")] {
        out.pace = pace.part(step, step + 0.15);
        input.restart_at(HEADER_BYTES as u64);
        let mut found = HashSet::new();
        pass(ids, input, out, &mut |record: Record| found.extend(dump.follow(record, field))).await;
        dump.wanted = found;
    }
    out.pace = pace.part(0.6, 1.0);
    input.restart_at(HEADER_BYTES as u64);
    let id = &u64::from(SCRUBBED.0).to_be_bytes()[8 - usize::from(ids.0)..];
    let length = (id.len() + SCRUBBED.1.len()) as u32;
    [&head[..], &[1, 0, 0, 0, 0], &length.to_be_bytes(), id, SCRUBBED.1.as_bytes()]
        .iter()
        .for_each(|it| copy.write(it));
    dump.write(input, out, copy).await;
    Ok(())
}

async fn pass(ids: IdSize, input: &mut Input, out: &mut Recording<'_>, visitor: &mut dyn Visitor) {
    let mut scanner = Scanner::new(ids, u64::MAX);
    loop {
        scanner.scan(input, &mut Default::default(), visitor);
        if !out.more(input).await {
            return;
        }
    }
}

/// What becomes of the bytes that follow what was written.
enum Rest {
    Zeros,
    Copied,
    Dropped,
}

impl Dump {
    fn learn(&mut self, record: Record) {
        let ids = self.ids;
        match record {
            Record::Symbol(_) => drop(self.symbols.read(ids, record)),
            Record::LoadClass(body) => drop(self.names.insert(ids.at(body.rest(), 8 + usize::from(ids.0)))),
            Record::Frame(body) => self.names.extend(ids.all(body.rest()).skip(1).take(3)),
            Record::Space(name) => drop(self.names.insert(name)),
            Record::Root(root) if root.tag == RootTag::Thread => drop(self.wanted.insert(root.object)),
            Record::Class(class) => {
                self.names.extend(class.statics.iter().map(|it| it.0).chain(class.fields.iter().map(|it| it.0)));
                self.classes.entry(class.id).or_insert((class.parent, class.fields));
            }
            _ => {}
        }
    }

    /// With the size of each, from the class upward.
    fn fields(&self, class: u64) -> impl Iterator<Item = (u64, ValueType, usize)> {
        let ancestry = std::iter::successors(self.classes.get(&class), |(parent, _)| self.classes.get(parent));
        let fields = ancestry.take(MAX_ANCESTORS).flat_map(|(_, fields)| fields);
        fields.map(|&(name, of_type)| (name, of_type, self.ids.bytes_of(of_type).into()))
    }

    /// What a wanted instance holds in the topmost field of this name. Before JDK 9, a thread's name is an array itself.
    fn follow(&self, record: Record, field: &str) -> Option<u64> {
        let Record::Object(head, values) = record else { return None };
        self.wanted.get(&head.id)?;
        let Shape::Instance { class } = head.shape else { return Some(head.id) };
        let (mut offset, mut target) = (0, None);
        for (name, of_type, size) in self.fields(class) {
            if of_type == ValueType::Object && self.symbols.text(name).is_some_and(|name| name == field) {
                target = Some(self.ids.at(values, offset));
            }
            offset += size;
        }
        target
    }

    async fn write(&mut self, input: &mut Input, out: &mut Recording<'_>, copy: &mut CleanCopy<'_>) {
        let (mut scanner, mut left, mut rest) = (Scanner::new(self.ids, u64::MAX), 0, Rest::Dropped);
        while out.more(input).await {
            let mut window = input.window();
            while !window.is_empty() {
                if left == 0 {
                    let offset = input.offset() + (input.window().len() - window.len()) as u64;
                    let is_in_segment = scanner.is_in_segment(offset);
                    let Some((record, length)) = scanner.next(window, offset, &mut Default::default()) else { break };
                    let bytes = &window[..length.min(window.len() as u64) as usize];
                    let written;
                    (written, rest) = self.write_record(record, bytes, is_in_segment, copy);
                    (window, left) = (&window[written..], length - written as u64);
                }
                let (some, after) = window.split_at(left.min(window.len() as u64) as usize);
                match rest {
                    Rest::Zeros => copy.write_zeros(some.len()),
                    Rest::Copied => copy.write(some),
                    Rest::Dropped => {}
                }
                (window, left) = (after, left - some.len() as u64);
            }
            input.consume(input.window().len() - window.len());
        }
        // A dump that was cut stays cut, but nothing is known of its last bytes.
        copy.write_zeros(input.window().len().min(1));
    }

    /// `bytes` are as much of the record as is at hand. Answers how many of them it has dealt with.
    fn write_record(
        &mut self,
        record: Option<Record>,
        bytes: &[u8],
        is_in_segment: bool,
        copy: &mut CleanCopy,
    ) -> (usize, Rest) {
        match record {
            None if is_in_segment => (0, Rest::Zeros),
            None if bytes[0] == END_TAG => (0, Rest::Copied),
            None => (0, Rest::Dropped),
            Some(Record::Symbol(body)) if !self.names.contains(&self.ids.at(body.rest(), 0)) => (0, Rest::Dropped),
            Some(Record::Class(class)) => {
                copy.write(&self.class_without_values(*class, bytes));
                (bytes.len(), Rest::Dropped)
            }
            Some(Record::Object(Head { shape: Shape::Instance { class }, .. }, values)) => {
                copy.write(&bytes[..bytes.len() - values.len()]);
                match self.mask(class) {
                    mask if mask.len() == values.len() => {
                        copy.write(&values.iter().zip(mask).map(|(value, mask)| value & mask).collect::<Vec<_>>());
                    }
                    _ => copy.write_zeros(values.len()),
                }
                (bytes.len(), Rest::Dropped)
            }
            Some(Record::Object(head @ Head { shape: Shape::Primitives(_), .. }, _))
                if head.value_bytes > MAX_THREAD_NAME_BYTES || !self.wanted.contains(&head.id) =>
            {
                let head_bytes = (head.written_bytes(self.ids) - head.value_bytes) as usize;
                copy.write(&bytes[..head_bytes]);
                (head_bytes, Rest::Zeros)
            }
            Some(_) => (0, Rest::Copied),
        }
    }

    fn mask(&mut self, class: u64) -> &[u8] {
        if !self.masks.contains_key(&class) {
            let is_read = |name: &str| KEPT_FIELDS.contains(&name) || FILL_FIELDS.contains(&name);
            let bytes = self.fields(class).flat_map(|(name, of_type, size)| {
                let stays = matches!(of_type, ValueType::Object | ValueType::BOOLEAN)
                    || self.symbols.text(name).is_some_and(|name| is_read(&name));
                std::iter::repeat_n(if stays { 0xff } else { 0 }, size)
            });
            self.masks.insert(class, bytes.collect());
        }
        &self.masks[&class]
    }

    fn class_without_values(&mut self, class: ClassRecord, record: &[u8]) -> Vec<u8> {
        // A later dump in the same file can have another class at this address.
        let layout = (class.parent, class.fields);
        if self.classes.get(&class.id) != Some(&layout) {
            self.classes.insert(class.id, layout);
            self.masks.clear();
        }
        let (mut clean, mut bytes, id) = (record.to_vec(), Bytes::new(record), usize::from(self.ids.0));
        bytes.take(9 + 7 * id);
        // Constants come after an index, and statics after a name.
        for key_bytes in [2, id] {
            for _ in 0..bytes.u16_be().unwrap_or(0) {
                let Some(of_type) = bytes.take(key_bytes).and_then(|_| ValueType::read(&mut bytes)) else { break };
                let start = bytes.position();
                bytes.take(self.ids.bytes_of(of_type));
                if !matches!(of_type, ValueType::Object | ValueType::BOOLEAN) {
                    clean[start..bytes.position()].fill(0);
                }
            }
        }
        clean
    }
}
