//! Which channels were recorded, and what recording them cost. An empty view of the GPU or of memory has its reason here.

use std::collections::BTreeMap;

use super::schema::Event;
use crate::base::text::byte_size;
use crate::trace::FileInfo;

/// The engine has about sixty.
const MAX_CHANNELS: usize = 256;

/// Those that people look for, and that are off unless asked for.
const SOUGHT: [&str; 3] = ["Gpu", "MemAlloc", "MemTag"];

#[derive(Default)]
pub struct Channels {
    /// By id: its name, and whether it was ever on.
    channels: BTreeMap<u64, (String, bool)>,
    peak_bytes: Option<u64>,
}

impl Channels {
    pub fn describe(&mut self, event: Event) {
        let Some(id) = event.integer("Id").filter(|_| self.channels.len() < MAX_CHANNELS) else { return };
        let (name, was_on) = self.channels.entry(id).or_default();
        *was_on |= event.integer("IsEnabled").is_some_and(|flag| flag != 0);
        if name.is_empty() {
            *name = event.text("Name");
        }
    }

    pub fn note_memory(&mut self, event: Event) {
        self.peak_bytes = self.peak_bytes.max(event.integer("MemoryUsed"));
    }

    pub fn add_facts(&self, info: &mut FileInfo) {
        let names = |is_listed: fn(&str, bool) -> bool| {
            let listed = self.channels.values().filter(|(name, was_on)| !name.is_empty() && is_listed(name, *was_on));
            listed.map(|(name, _)| &**name).collect::<Vec<_>>().join(", ")
        };
        let facts = [
            ("Channels", names(|_, was_on| was_on)),
            ("GPU and memory channels that were off", names(|name, was_on| !was_on && SOUGHT.contains(&name))),
            ("Memory of the recorder", self.peak_bytes.map(byte_size).unwrap_or_default()),
        ];
        info.facts
            .extend(facts.into_iter().filter(|fact| !fact.1.is_empty()).map(|(name, value)| (name.into(), value)));
    }
}
