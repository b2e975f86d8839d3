//! A whole profile as it is in the file. In the Gecko format each child process is one more.

use std::ops::Range;

use hashbrown::HashMap;

use super::tables::{Table, Tables};
use crate::base::sort;
use crate::import::Recording;
use crate::import::codec::json::{Document, Value};

#[derive(Default)]
pub(super) struct Meta {
    /// Since 1970. All other times count from it.
    pub start_ns: Option<i64>,
    pub interval_ns: Option<i64>,
    /// In one unit of `threadCPUDelta`, if that is a time.
    pub cpu_unit_ns: Option<f64>,
    pub categories: Vec<String>,
    /// By type of marker, the fields that hold the index of a string.
    pub string_fields: HashMap<String, Vec<String>>,
    pub facts: Vec<(String, String)>,
}

pub(super) struct Library {
    pub name: String,
    pub build_id: String,
    /// Where it was loaded, and its own address at the start of that. Only the Gecko format says.
    pub addresses: Range<u64>,
    pub offset: u64,
}

#[derive(Default)]
pub(super) struct Process {
    pub meta: Meta,
    /// In the Gecko format, by address.
    pub libraries: Vec<Library>,
    pub threads: Vec<Tables>,
    shared: Tables,
}

/// A thread, with what it shares.
pub(super) struct ThreadView<'a> {
    pub process: &'a Process,
    thread: &'a Tables,
    shift_ns: i64,
}

impl Meta {
    fn read(meta: Value) -> Self {
        let [start, interval, units, categories, schemas, product, system, has_symbols] = meta.pick([
            "startTime",
            "interval",
            "sampleUnits",
            "categories",
            "markerSchema",
            "product",
            "oscpu",
            "symbolicated",
        ]);
        let string_fields = schemas.elements().map(|schema| {
            let [name, fields, older_fields] = schema.pick(["name", "fields", "data"]);
            let fields = fields.or(older_fields).elements().map(|field| field.pick(["key", "format"]).map(Value::text));
            let fields =
                fields.filter(|[_, format]| matches!(&**format, "unique-string" | "flow-id" | "terminating-flow-id"));
            (name.text().into(), fields.map(|[key, _]| key.into()).collect::<Vec<_>>())
        });
        let advice =
            "Not in this file. Open it with its .syms.json, or download it from the profiler after `samply load`";
        let advice = if has_symbols.0 == b"false" { advice } else { "" };
        let facts = [("Product", product.text()), ("System", system.text()), ("Symbols", advice.into())];
        Self {
            start_ns: start.scaled(6),
            interval_ns: interval.scaled(6),
            cpu_unit_ns: match &*units.get("threadCPUDelta").text() {
                "ns" => Some(1.0),
                "µs" | "μs" => Some(1e3),
                _ => None,
            },
            categories: categories.elements().map(|category| category.get("name").text().into()).collect(),
            string_fields: string_fields.filter(|(_, fields)| !fields.is_empty()).collect(),
            facts: facts
                .into_iter()
                .filter(|fact| !fact.1.is_empty())
                .map(|(name, text)| (name.to_owned(), text.into()))
                .collect(),
        }
    }
}

impl Library {
    fn read(library: Value) -> Self {
        let [name, other_name, build_id, start, end, offset] =
            library.pick(["debugName", "name", "codeId", "start", "end", "offset"]);
        let [start, end, offset] = [start, end, offset].map(|number| number.text().parse().unwrap_or(0));
        Self {
            name: name.or(other_name).text().into(),
            build_id: build_id.text().into(),
            addresses: start..end,
            offset,
        }
    }
}

impl Process {
    /// The file's own comes first.
    pub async fn read_all(document: &mut Document<'_>, out: &mut Recording<'_>) -> Vec<Self> {
        // `open` has the places in `all` of the child processes that are being read.
        let (mut all, mut open) = (vec![Self::default()], Vec::new());
        loop {
            let member = if open.is_empty() { document.next_member(out).await } else { document.next_key(out).await };
            match member {
                Some((key, b'[')) if key == "processes" => document.enter(),
                Some((key, opening)) => {
                    all[open.last().copied().unwrap_or(0)].read_member(&key, opening, document, out).await;
                    continue;
                }
                None if open.pop().is_none() => return all,
                None => {}
            }
            if document.next_object(out).await {
                open.push(all.len());
                all.push(Self::default());
            }
        }
    }

    async fn read_member(&mut self, key: &str, opening: u8, document: &mut Document<'_>, out: &mut Recording<'_>) {
        match (key, opening) {
            ("libs", b'[') => {
                document.elements(out, |library, _| self.libraries.push(Library::read(library))).await;
                sort::by_numbers(&mut self.libraries, |library| ((library.addresses.start >> 1) as i64, 0));
            }
            ("threads", b'[') => {
                document.enter();
                while document.next_object(out).await {
                    self.threads.push(Tables::read(document, out).await);
                }
            }
            ("shared", b'{') => {
                document.enter();
                self.shared = Tables::read(document, out).await;
            }
            _ => {
                if let Some(text) = document.whole(out).await.filter(|_| key == "meta") {
                    self.meta = Meta::read(Value(&text));
                }
            }
        }
    }

    /// `shift_ns` is this process's start on the file's clock.
    pub fn view<'a>(&'a self, thread: &'a Tables, shift_ns: i64) -> ThreadView<'a> {
        ThreadView { process: self, thread, shift_ns }
    }
}

impl<'a> ThreadView<'a> {
    pub fn table(&self, name: &str) -> &'a Table {
        Some(self.thread.table(name)).filter(|own| own.rows() > 0).unwrap_or_else(|| self.process.shared.table(name))
    }

    pub fn string(&self, index: Option<usize>) -> &'a str {
        let strings = if self.thread.strings.is_empty() { &self.process.shared.strings } else { &self.thread.strings };
        index.and_then(|index| strings.get(index)).map_or("", |string| string)
    }

    pub fn time_ns(&self, milliseconds: f64) -> i64 {
        ((milliseconds * 1e6).round() as i64).saturating_add(self.shift_ns)
    }
}
