//! Writes small flight recordings. Numbers are 64 bits wide, and ticks are microseconds.

/// Each type's name, then its fields as `name:type`, with `*` for a constant and `[]` for an array.
const TYPES: &[&str] = &[
    "long",
    "java.lang.String",
    "java.lang.Thread javaName:java.lang.String javaThreadId:long",
    "java.lang.Class name:java.lang.String",
    "Method type:java.lang.Class* name:java.lang.String",
    "StackFrame method:Method* lineNumber:long",
    "StackTrace frames:StackFrame[]",
    "OldObject address:long type:java.lang.Class* description:java.lang.String referrer:Reference*",
    "OldObjectField name:java.lang.String",
    "Reference field:OldObjectField* object:OldObject* skip:long",
    "OldObjectGcRoot system:java.lang.String",
    "Loop inner:Loop",
    "app.Frame startTime:long duration:long eventThread:java.lang.Thread* label:java.lang.String",
    "jdk.ExecutionSample startTime:long sampledThread:java.lang.Thread* stackTrace:StackTrace*",
    "jdk.GCPhasePause startTime:long duration:long name:java.lang.String",
    "jdk.GCHeapSummary startTime:long heapUsed:long",
    "jdk.DataLoss startTime:long",
    "jdk.OldObjectSample startTime:long eventThread:java.lang.Thread* stackTrace:StackTrace* allocationTime:long \
     objectSize:long object:OldObject* root:OldObjectGcRoot*",
];

pub const START_NS: u64 = 1_700_000_000_000_000_000;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    N(u64),
    S(&'a str),
    Raw(&'a [u8]),
}

pub struct Chunk {
    /// The id of the first type; chunks need not agree.
    first_id: u64,
    start_ns: u64,
    types: Vec<&'static str>,
    events: Vec<u8>,
    checkpoints: Vec<u8>,
}

impl Chunk {
    pub fn new(first_id: u64, start_ms: u64) -> Self {
        Self {
            first_id,
            types: TYPES.to_vec(),
            start_ns: START_NS + start_ms * 1_000_000,
            events: Vec::new(),
            checkpoints: Vec::new(),
        }
    }

    /// Adds a type, written as those of [`TYPES`] are.
    pub fn declare(&mut self, line: &'static str) -> &mut Self {
        self.types.push(line);
        self
    }

    fn id(&self, name: &str) -> u64 {
        self.first_id + self.types.iter().position(|line| line.split(' ').next() == Some(name)).unwrap() as u64
    }

    pub fn event(&mut self, name: &str, items: &[Item]) -> &mut Self {
        self.events.extend(event(self.id(name), &encode(items)));
        self
    }

    pub fn constant(&mut self, name: &str, key: u64, items: &[Item]) -> &mut Self {
        let head = [0, 0, 0, 0, 1, self.id(name), 1, key].map(Item::N);
        self.checkpoints.extend(event(1, &[encode(&head), encode(items)].concat()));
        self
    }

    fn metadata(&self) -> Vec<u8> {
        let (mut words, mut tree) = (Vec::<String>::new(), Vec::new());
        let mut element = |name: &str, attributes: &[(&str, &str)], children: usize| {
            let mut word = |word: &str| {
                Item::N(words.iter().position(|known| known == word).unwrap_or_else(|| {
                    words.push(word.to_owned());
                    words.len() - 1
                }) as u64)
            };
            tree.extend([word(name), Item::N(attributes.len() as u64)]);
            attributes.iter().for_each(|(key, value)| tree.extend([word(key), word(value)]));
            tree.push(Item::N(children as u64));
        };
        element("root", &[], 1);
        element("metadata", &[], self.types.len());
        for line in &self.types {
            let (name, fields) = line.split_once(' ').unwrap_or((line, ""));
            element("class", &[("name", name), ("id", &self.id(name).to_string())], fields.split_whitespace().count());
            for (name, of_type) in fields.split_whitespace().filter_map(|field| field.split_once(':')) {
                let class = self.id(of_type.trim_end_matches(['*', '[', ']'])).to_string();
                let (pooled, dimension) =
                    (of_type.ends_with('*').to_string(), of_type.matches('[').count().to_string());
                element(
                    "field",
                    &[("name", name), ("class", &class), ("constantPool", &pooled), ("dimension", &dimension)],
                    0,
                );
            }
        }
        let head = [0, 0, 0, words.len() as u64].map(Item::N);
        let words: Vec<_> = words.iter().map(|word| Item::S(word)).collect();
        event(0, &[encode(&head), encode(&words), encode(&tree)].concat())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let body = [&self.metadata(), &self.events, &self.checkpoints].map(|part| &part[..]).concat();
        let numbers = [68 + body.len() as u64, 0, 68, self.start_ns, 0, 0, 1_000_000].map(u64::to_be_bytes);
        [&b"FLR\0\0\x02\0\x01"[..], numbers.as_flattened(), &[0, 0, 0, 1], &body].concat()
    }
}

fn encode(items: &[Item]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &item in items {
        match item {
            Item::N(mut number) => {
                for _ in 0..8 {
                    if number >= 0x80 {
                        bytes.push(number as u8 | 0x80);
                        number >>= 7;
                    }
                }
                bytes.push(number as u8);
            }
            Item::S(text) => {
                bytes.extend(encode(&[Item::N(3), Item::N(text.len() as u64), Item::Raw(text.as_bytes())]))
            }
            Item::Raw(raw) => bytes.extend(raw),
        }
    }
    bytes
}

/// Its size is padded to four bytes, as the JDK's often is.
fn event(type_id: u64, payload: &[u8]) -> Vec<u8> {
    let rest = encode(&[Item::N(type_id), Item::Raw(payload)]);
    let size = rest.len() + 4;
    [&[size as u8 | 0x80, (size >> 7) as u8 | 0x80, (size >> 14) as u8 | 0x80, 0], &rest[..]].concat()
}
