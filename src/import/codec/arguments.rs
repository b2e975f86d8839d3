//! Writes the JSON object that holds an event's arguments, for formats that do not come with one.

use std::io::Write;

use crate::base::text::lossy;

/// A buffer that is reused from event to event. Commas are put in as needed.
#[derive(Debug, Default)]
pub struct Arguments {
    json: Vec<u8>,
}

impl Arguments {
    /// Starts the next event's object.
    #[inline]
    pub fn start(&mut self) -> &mut Self {
        self.json.clear();
        self.json.push(b'{');
        self
    }

    /// The whole object, or nothing if it has no members.
    #[inline]
    pub fn finish(&mut self) -> &[u8] {
        if self.json.len() <= 1 {
            return &[];
        }
        self.json.push(b'}');
        &self.json
    }

    /// A value must follow.
    pub fn key(&mut self, name: &str) -> &mut Self {
        self.lossy_key(name.as_bytes())
    }

    /// [`Self::key`] for bytes that may be no UTF-8.
    pub fn lossy_key(&mut self, name: &[u8]) -> &mut Self {
        self.lossy_text(name).json.push(b':');
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.lossy_text(text.as_bytes())
    }

    /// [`Self::text`] for bytes that may be no UTF-8.
    #[inline(never)]
    pub fn lossy_text(&mut self, text: &[u8]) -> &mut Self {
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\');
        // With no early exit, the loop takes many bytes at once.
        if !text.iter().fold(true, |all, &byte| all & is_plain(byte)) {
            return self.serialize(&*lossy(text));
        }
        self.json(b"\"").json.extend_from_slice(text);
        self.close(b'"')
    }

    pub fn signed(&mut self, value: i64) -> &mut Self {
        self.serialize(&value)
    }

    pub fn unsigned(&mut self, value: u64) -> &mut Self {
        self.serialize(&value)
    }

    /// JSON has no infinities and no NaN, so those become text.
    pub fn float(&mut self, value: f64) -> &mut Self {
        if value.is_finite() { self.serialize(&value) } else { self.text(&value.to_string()) }
    }

    pub fn flag(&mut self, value: bool) -> &mut Self {
        self.json(if value { b"true" } else { b"false" })
    }

    pub fn address(&mut self, value: u64) -> &mut Self {
        self.separate();
        write!(self.json, "\"{value:#x}\"").expect("writing to memory");
        self
    }

    /// A value that is JSON already, or the bracket that opens an object or array.
    #[inline]
    pub fn json(&mut self, json: &[u8]) -> &mut Self {
        self.separate();
        self.json.extend_from_slice(json);
        self
    }

    pub fn close(&mut self, bracket: u8) -> &mut Self {
        self.json.push(bracket);
        self
    }

    /// How much has been written for this event.
    pub fn written_bytes(&self) -> usize {
        self.json.len()
    }

    fn serialize<T: serde::Serialize + ?Sized>(&mut self, value: &T) -> &mut Self {
        self.separate();
        serde_json::to_writer(&mut self.json, value).expect("writing to memory");
        self
    }

    fn separate(&mut self) {
        if !matches!(self.json.last(), Some(b'{' | b'[' | b':')) {
            self.json.push(b',');
        }
    }
}
