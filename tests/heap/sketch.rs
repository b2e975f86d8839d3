//! Heaps drawn as text, a path to a line: `<static> --> Cache -items-> List -array-> Object[] -3-> Item#1=100`.
//!
//! - `<kind>` is a root. `-name->` is a field, `-3->` an element, `-$name->` a captured variable, `~name~>` a weak field.
//! - `#1` tells objects of one type apart, `=100` gives a size other than 16, and a last `!` flags the object.
//! - `"text"` is a string and `class:Main` a class object. The runtime's types are in [`habit`], a library's start with `Lib`, and
//!   others are the program's.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;
use tideroot::base::memory::Budget;
use tideroot::base::steps::run;
use tideroot::heap::*;
use tideroot::trace::{FileInfo, Trace};

pub const AMPLE_BYTES: u64 = 1 << 32;

fn habit(name: &str) -> Habit {
    let role = match name {
        "List" | "Map" => Role::Collection,
        "Entry" => Role::Entry { key: "key" },
        "WeakEntry" => Role::Entry { key: "referent" },
        "Code" => Role::Code,
        "Lambda" => Role::Closure,
        "String" => Role::Text,
        "Object" | "Thread" | "Loader" | "Ref" => Role::Plain,
        _ if name.ends_with("[]") => Role::Array,
        _ if name.starts_with("Lib") => Role::Plain,
        "Scope" => return Habit { role: Role::Internal, own: true },
        "Callback" => return Habit { role: Role::Closure, own: true },
        _ if name.starts_with("class ") => return Habit { role: Role::Class, own: true },
        _ => return Habit { role: Role::Plain, own: true },
    };
    Habit { role, own: false }
}

struct Strings(HashMap<ObjectId, String>);

impl Values for Strings {
    fn text(&self, _: &Heap, object: ObjectId, _: usize) -> Option<String> {
        self.0.get(&object).cloned()
    }
}

pub struct Sketch {
    pub builder: HeapBuilder,
    objects: HashMap<String, ObjectId>,
    types: HashMap<String, TypeId>,
    roots: HashMap<String, RootId>,
    strings: HashMap<ObjectId, String>,
}

impl Sketch {
    pub fn new(text: &str) -> Self {
        let builder = HeapBuilder::new(0, AMPLE_BYTES);
        let mut sketch = Self {
            builder,
            objects: HashMap::new(),
            types: HashMap::new(),
            roots: HashMap::new(),
            strings: HashMap::new(),
        };
        for words in text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()) {
            words.iter().step_by(2).filter(|word| !word.starts_with('<')).for_each(|word| _ = sketch.object(word));
            words.windows(3).step_by(2).for_each(|step| sketch.link(step[0], step[1], step[2]));
        }
        sketch.builder.set_values(Rc::new(Strings(sketch.strings.clone())));
        sketch
    }

    pub fn object(&mut self, word: &str) -> ObjectId {
        let plain = word.trim_end_matches('!');
        let (name, bytes) = plain.split_once('=').map_or((plain, 16), |(name, bytes)| (name, bytes.parse().unwrap()));
        if let Some(&object) = self.objects.get(name) {
            return object;
        }
        let stem = name.split('#').next().unwrap();
        let type_name = if stem.starts_with('"') { "String".to_owned() } else { stem.replace("class:", "class ") };
        let of = *self
            .types
            .entry(type_name.clone())
            .or_insert_with(|| self.builder.add_type(&type_name, habit(&type_name)));
        let object = self.builder.add_object(self.objects.len() as u64 + 1, of, bytes).unwrap();
        self.objects.insert(name.to_owned(), object);
        self.strings.extend(stem.starts_with('"').then(|| (object, stem.trim_matches('"').to_owned())));
        if word.ends_with('!') {
            self.builder.flag(object, "destroyed");
        }
        object
    }

    pub fn id(&mut self, word: &str) -> String {
        format!("{:#x}", self.object(word).0 + 1)
    }

    fn link(&mut self, from: &str, arrow: &str, to: &str) {
        let (name, to) = (arrow.trim_matches(['-', '~', '>']), self.object(to));
        let owner = from.trim_start_matches("class:").split(['#', '=', '!']).next().unwrap();
        let label = match (name.parse(), name.strip_prefix('$')) {
            _ if name.is_empty() => Via::None,
            (Ok(index), _) => Via::Element(index),
            (_, Some(variable)) => Via::Variable(self.builder.field("", variable)),
            _ => Via::Field(self.builder.field(owner, name)),
        };
        if let Some(kind) = from.strip_prefix('<').map(|kind| kind.trim_end_matches('>')) {
            let root = Root::new(serde_json::from_value(kind.into()).unwrap(), format!("a {kind} root"));
            let root = *self.roots.entry(kind.to_owned()).or_insert_with(|| self.builder.add_root(root));
            return self.builder.hold(root, to, label);
        }
        let (from, kind) = (self.object(from), if arrow.starts_with('~') { EdgeKind::Weak } else { EdgeKind::Strong });
        self.builder.add_edge(from, to, label, kind);
    }
}

/// `line` once for each number below `count`, which takes the place of `%`.
pub fn repeat(count: usize, line: &str) -> String {
    (0..count).map(|number| format!("\n{}\n", line.replace('%', &number.to_string()))).collect()
}

/// Indexes the heaps with so many bytes to spare. The trace starts at 1,000 ns on its file's clock.
pub fn index(mut trace: Trace, builders: impl IntoIterator<Item = HeapBuilder>, spare_bytes: u64) -> Rc<Trace> {
    trace.files.push(FileInfo { origin_ns: Some(1000), ..FileInfo::default() });
    let mut heaps = Heaps::default();
    builders.into_iter().for_each(|builder| heaps.add(run(async |pace| builder.finish(pace).await)));
    trace.budget = Budget::new(spare_bytes);
    trace.heaps = trace.budget.charge(|| run(async |pace| heaps.index(&mut trace.warnings, pace).await));
    Rc::new(trace)
}

pub fn indexed(builder: HeapBuilder) -> Rc<Trace> {
    index(Trace::default(), [builder], AMPLE_BYTES)
}

pub fn drawn(texts: &[&str]) -> Rc<Trace> {
    index(Trace::default(), texts.iter().map(|text| Sketch::new(text).builder), AMPLE_BYTES)
}

/// Each item of a list as its `fields`, joined by spaces.
pub fn listed(items: &Value, fields: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |item: &Value| {
        fields.iter().map(|field| text(item.pointer(&format!("/{field}")).unwrap_or(&Value::Null))).collect::<Vec<_>>()
    };
    items.as_array().unwrap().iter().map(|item| line(item).join(" ")).collect()
}
