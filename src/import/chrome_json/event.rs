//! The fields of one trace event, read in either of two ways that give the same result.

use crate::import::json::{Value, scan};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event<'a> {
    /// Zero if there is none.
    pub phase: u8,
    pub time_ns: Option<i64>,
    pub duration_ns: Option<i64>,
    pub name: Value<'a>,
    pub category: Value<'a>,
    pub pid: Value<'a>,
    pub tid: Value<'a>,
    pub args: Value<'a>,
    /// Microseconds for which the thread was running.
    pub cpu_duration: Value<'a>,
    pub color_name: Value<'a>,
    pub id: Value<'a>,
    /// `{"local": id}` or `{"global": id}`.
    pub scoped_id: Value<'a>,
    pub id_scope: Value<'a>,
    pub bind_id: Value<'a>,
    pub instant_scope: u8,
    pub binds_enclosing: bool,
    pub flow_in: bool,
    pub flow_out: bool,
}

/// Whether a word's first bytes are `text`.
#[inline(always)]
fn starts_with<const N: usize>(word: u64, text: &[u8; N]) -> bool {
    let mut padded = [0; 8];
    padded[..N].copy_from_slice(text);
    word & (u64::MAX >> (64 - 8 * N)) == u64::from_le_bytes(padded)
}

impl<'a> Event<'a> {
    /// By the general parser.
    pub fn parse(object: Value<'a>) -> Self {
        let mut event = Self::default();
        object.members().for_each(|(key, value)| event.set(key.as_bytes(), value));
        event
    }

    #[inline(never)]
    fn set(&mut self, key: &[u8], value: Value<'a>) {
        match key {
            b"ph" => self.phase = value.letter(),
            b"ts" => self.time_ns = value.micros_as_ns(),
            b"dur" => self.duration_ns = value.micros_as_ns(),
            b"name" => self.name = value,
            b"cat" => self.category = value,
            b"pid" => self.pid = value,
            b"tid" => self.tid = value,
            b"args" => self.args = value,
            b"tdur" => self.cpu_duration = value,
            b"cname" => self.color_name = value,
            b"id" => self.id = value,
            b"id2" => self.scoped_id = value,
            b"scope" => self.id_scope = value,
            b"bind_id" => self.bind_id = value,
            b"s" => self.instant_scope = value.letter(),
            b"bp" => self.binds_enclosing = value.letter() == b'e',
            b"flow_in" => self.flow_in = value.is_true(),
            b"flow_out" => self.flow_out = value.is_true(),
            _ => {}
        }
    }

    /// Fills a default event from the plain object at `at`, and gives its end. After `None` the event is of no use.
    #[inline]
    pub fn scan(&mut self, bytes: &'a [u8], mut at: usize) -> Option<usize> {
        if *bytes.get(at)? != b'{' {
            return None;
        }
        loop {
            at += 1;
            let mut word = scan::word(bytes, at)?;
            if word as u8 != b'"' {
                at = scan::token(bytes, at)?.1;
                word = scan::word(bytes, at)?;
            }
            at = self.scan_common_member(word, bytes, at).or_else(|| self.scan_member(bytes, at))?;
            let byte;
            (byte, at) = scan::token(bytes, at)?;
            if byte != b',' {
                return (byte == b'}').then_some(at + 1);
            }
        }
    }

    /// The common keys fit in `word` with their quotes and colon, so one comparison finds each.
    #[inline(always)]
    fn scan_common_member(&mut self, word: u64, bytes: &'a [u8], at: usize) -> Option<usize> {
        let (field, key_bytes) = match (word >> 8) as u8 {
            b'p' if starts_with(word, b"\"ph\":") => {
                let start = scan::token(bytes, at + 5)?.1;
                let [b'"', phase @ b'A'..=b'z', b'"', ..] = scan::word(bytes, start)?.to_le_bytes() else {
                    return None;
                };
                self.phase = phase;
                return (phase != b'\\').then_some(start + 3);
            }
            b't' if starts_with(word, b"\"ts\":") => return scan_time(&mut self.time_ns, bytes, at + 5),
            b'd' if starts_with(word, b"\"dur\":") => return scan_time(&mut self.duration_ns, bytes, at + 6),
            b'n' if starts_with(word, b"\"name\":") => return scan_value(&mut self.name, bytes, at + 7),
            b'c' if starts_with(word, b"\"cat\":") => return scan_value(&mut self.category, bytes, at + 6),
            b'p' if starts_with(word, b"\"pid\":") => return scan_value(&mut self.pid, bytes, at + 6),
            b't' if starts_with(word, b"\"tid\":") => return scan_value(&mut self.tid, bytes, at + 6),
            b't' if starts_with(word, b"\"tts\":") => return scan_value(&mut Value::default(), bytes, at + 6),
            b'a' if starts_with(word, b"\"args\":") => (&mut self.args, 7),
            b't' if starts_with(word, b"\"tdur\":") => (&mut self.cpu_duration, 7),
            b'i' if starts_with(word, b"\"id\":") => (&mut self.id, 5),
            _ => return None,
        };
        scan_value(field, bytes, at + key_bytes)
    }

    #[inline(never)]
    fn scan_member(&mut self, bytes: &'a [u8], at: usize) -> Option<usize> {
        if *bytes.get(at)? != b'"' {
            return None;
        }
        let key_end = scan::string_end(bytes, at)?;
        let key = Some(&bytes[at + 1..key_end - 1]).filter(|key| !key.contains(&b'\\'))?;
        let mut value = Value::default();
        let end = scan_value(&mut value, bytes, scan::colon_end(bytes, key_end)?)?;
        self.set(key, value);
        Some(end)
    }
}

#[inline(always)]
fn scan_value<'a>(field: &mut Value<'a>, bytes: &'a [u8], at: usize) -> Option<usize> {
    let start = scan::token(bytes, at)?.1;
    let end = scan::value_end(bytes, start)?;
    *field = Value(bytes.get(start..end)?);
    Some(end)
}

#[inline(always)]
fn scan_time(field: &mut Option<i64>, bytes: &[u8], at: usize) -> Option<usize> {
    let (ns, end) = scan::micros_as_ns(bytes, scan::token(bytes, at)?.1)?;
    *field = Some(ns);
    Some(end)
}
