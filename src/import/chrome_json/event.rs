//! The fields of one trace event, read in either of two ways that give the same result.

use crate::import::codec::json::{Value, scan};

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
    /// For which the thread was running.
    pub cpu_ns: Option<i64>,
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
    /// In a saved range.
    pub is_unfinished: bool,
}

/// A member is looked at through an array of this size, so that most reads need no bounds check.
const NEAR_BYTES: usize = 128;

/// Whether a word's first bytes are these.
macro_rules! starts_with {
    ($word:expr, $text:literal) => {
        $word << (64 - 8 * $text.len()) == const { top_of_word($text) }
    };
}

const fn top_of_word(text: &[u8]) -> u64 {
    match text {
        [rest @ .., last] => (*last as u64) << 56 | top_of_word(rest) >> 8,
        [] => 0,
    }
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
            b"pid" => self.pid = value.as_id(),
            b"tid" => self.tid = value.as_id(),
            b"args" => self.args = value,
            b"tdur" => self.cpu_ns = value.micros_as_ns(),
            b"cname" | b"tideroot_color" => self.color_name = value,
            b"id" => self.id = value.as_id(),
            b"id2" => self.scoped_id = value,
            b"scope" => self.id_scope = value,
            b"bind_id" => self.bind_id = value.as_id(),
            b"s" => self.instant_scope = value.letter(),
            b"bp" => self.binds_enclosing = value.letter() == b'e',
            b"flow_in" => self.flow_in = value.is_true(),
            b"flow_out" => self.flow_out = value.is_true(),
            b"tideroot_unfinished" => self.is_unfinished = value.is_true(),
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
            let mut near = scan::array::<NEAR_BYTES>(bytes, at)?;
            if near[0] != b'"' {
                at = scan::token(bytes, at)?.1;
                near = scan::array(bytes, at)?;
            }
            // No `match` here or below: it would become a jump through a table, which is slow in wasm.
            let length = self.scan_common_member(near).unwrap_or(NEAR_BYTES);
            if near.get(length) == Some(&b',') {
                at += length;
                continue;
            }
            let end = if near.get(length).is_some_and(|&byte| byte == b'}' || byte <= b' ') {
                at + length
            } else if starts_with!(scan::word(near, 0)?, b"\"args\":") {
                scan_value(&mut self.args, bytes, at + 7)?
            } else {
                self.scan_member(bytes, at)?
            };
            let byte;
            (byte, at) = scan::token(bytes, end)?;
            if byte != b',' {
                return (byte == b'}').then_some(at + 1);
            }
        }
    }

    /// The usual members in their usual form. Each key fits in a word with its quotes and colon, so one comparison
    /// finds it. The caller checks what follows the value.
    #[inline(always)]
    fn scan_common_member(&mut self, near: &'a [u8; NEAR_BYTES]) -> Option<usize> {
        let word = scan::word(near, 0)?;
        // A branch on the space, unlike a sum, lets the value be read before the space has been.
        macro_rules! member {
            ($key:literal, $scan:ident, $field:expr) => {
                if starts_with!(word, $key) {
                    return match near[$key.len()] {
                        b' ' => $scan($field, near, $key.len() + 1),
                        _ => $scan($field, near, $key.len()),
                    };
                }
            };
        }
        if near[4] == b'"' {
            member!(b"\"pid\":", scan_integer, &mut self.pid);
            member!(b"\"tid\":", scan_integer, &mut self.tid);
            member!(b"\"cat\":", scan_string, &mut self.category);
            member!(b"\"dur\":", scan_time, &mut self.duration_ns);
            member!(b"\"tts\":", scan_time, &mut None);
        }
        member!(b"\"ts\":", scan_time, &mut self.time_ns);
        member!(b"\"ph\":", scan_letter, &mut self.phase);
        member!(b"\"name\":", scan_string, &mut self.name);
        member!(b"\"args\":", scan_empty_object, &mut self.args);
        member!(b"\"tdur\":", scan_time, &mut self.cpu_ns);
        member!(b"\"id\":", scan_id, &mut self.id);
        member!(b"\"s\":", scan_letter, &mut self.instant_scope);
        member!(b"\"bp\":", scan_is_enclosing, &mut self.binds_enclosing);
        None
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
fn scan_letter(field: &mut u8, bytes: &[u8], at: usize) -> Option<usize> {
    let [b'"', letter @ (b'A'..=b'Z' | b'a'..=b'z'), b'"'] = *scan::array(bytes, at)? else { return None };
    *field = letter;
    Some(at + 3)
}

#[inline(always)]
fn scan_is_enclosing(field: &mut bool, bytes: &[u8], at: usize) -> Option<usize> {
    let mut letter = 0;
    scan_letter(&mut letter, bytes, at).inspect(|_| *field = letter == b'e')
}

#[inline(always)]
fn scan_id<'a>(field: &mut Value<'a>, bytes: &'a [u8], at: usize) -> Option<usize> {
    if bytes[at] == b'"' { scan_string(field, bytes, at) } else { scan_integer(field, bytes, at) }
}

#[inline(always)]
fn scan_empty_object<'a>(field: &mut Value<'a>, bytes: &'a [u8], at: usize) -> Option<usize> {
    *field = Value(scan::array(bytes, at).filter(|text| *text == b"{}")?);
    Some(at + 2)
}

#[inline(always)]
fn scan_string<'a>(field: &mut Value<'a>, bytes: &'a [u8], at: usize) -> Option<usize> {
    let end = if bytes[at] == b'"' { scan::name_end(bytes, at)? } else { return None };
    *field = Value(bytes.get(at..end)?);
    Some(end)
}

#[inline(always)]
fn scan_integer<'a>(field: &mut Value<'a>, bytes: &'a [u8], at: usize) -> Option<usize> {
    let end = scan::short_integer_end(bytes, at)?;
    *field = Value(bytes.get(at..end)?);
    Some(end)
}

#[inline(always)]
fn scan_time(field: &mut Option<i64>, bytes: &[u8], at: usize) -> Option<usize> {
    let (ns, end) = scan::micros_as_ns(bytes, at)?;
    *field = Some(ns);
    Some(end)
}
