//! A track event's arguments, as JSON.
//!
//! ```text
//! TrackEvent        4* annotations, 33 source location | 34 its id, 5 {1 where a task was posted},
//!                   21 log message {1 source location, 2 body}
//! DebugAnnotation   1 interned name | 10 name, and one of 2 bool, 3 unsigned, 4 signed, 5 double, 7 pointer,
//!                   6 string | 17 interned, 9 JSON text, 11* members, 12* elements, 14 a message, 8 an older tree
//! older tree        1 kind (1 object, 2 array), 2* keys, 3* their values, 4* elements, 5 signed, 6 double, 7 bool, 8 string
//! SourceLocation    2 file, 3 function, 4 line
//! ```

use super::packets::Context;
use super::sequence::{Sequence, Table};
use crate::base::text::lossy;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::protobuf::{Field, WireType};

/// Values nested deeper become an ellipsis, which bounds the recursion.
const MAX_DEPTH: u32 = 32;

/// A few bytes can name a long interned string, so such strings become an ellipsis once an event has this much.
const MAX_INTERNED_BYTES: usize = 1 << 20;

const ELLIPSIS: &str = "…";

/// Writes a field of a track event, if it is an argument.
pub fn write(field: Field, sequence: &Sequence, context: &mut Context) {
    let mut writer = Writer { args: context.args, sequence };
    let location = |id: Field| sequence.entry(Table::SourceLocations, id.value);
    match field.number {
        4 => writer.annotation(field, true, 0),
        5 => writer.location("posted from", location(field.get(1))),
        33 => writer.location("source", field),
        34 => writer.location("source", location(field)),
        21 => {
            writer.args.key("message");
            writer.interned(sequence.string(Table::LogBodies, field.get(2).value));
            writer.location("logged at", location(field.get(1)));
        }
        55 | 56 => context.unread.note("call stacks on events"),
        _ if field.wire == WireType::Bytes => context.unread.note("typed arguments of events"),
        _ => {}
    }
}

struct Writer<'a> {
    args: &'a mut Arguments,
    sequence: &'a Sequence,
}

impl Writer<'_> {
    fn has_room(&self, text: Field) -> bool {
        self.args.written_bytes() + text.bytes.len() <= MAX_INTERNED_BYTES
    }

    fn interned(&mut self, text: Field) {
        self.args.text(&if self.has_room(text) { text.text() } else { ELLIPSIS.into() });
    }

    fn location(&mut self, key: &str, location: Field) {
        let [file, function, line] = location.pick([2, 3, 4]);
        if location.is_present() && self.has_room(location) {
            let line = line.unsigned().map(|line| format!(":{line}")).unwrap_or_default();
            self.args.key(key).text(format!("{} {}{line}", function.text(), file.text()).trim_start());
        }
    }

    fn annotation(&mut self, annotation: Field, is_member: bool, depth: u32) {
        let (mut name, mut value) = (Field::default(), Field::default());
        for field in annotation.fields() {
            match field.number {
                1 => name = self.sequence.string(Table::AnnotationNames, field.value),
                10 => name = field,
                2..=9 | 11 | 12 | 14 | 17 => value = field,
                _ => {}
            }
        }
        if is_member {
            self.args.key(&if self.has_room(name) { name.text() } else { ELLIPSIS.into() });
        }
        match value.number {
            2 => _ = self.args.flag(value.value != 0),
            3 => _ = self.args.unsigned(value.value),
            4 => _ = self.args.signed(value.value as i64),
            5 => _ = self.args.float(value.double()),
            7 => _ = self.args.address(value.value),
            9 if is_json(value.bytes) => _ = self.args.json(value.bytes.trim_ascii()),
            6 | 9 => _ = self.args.text(&value.text()),
            17 => self.interned(self.sequence.string(Table::AnnotationValues, value.value)),
            8 => self.older_tree(value, depth),
            14 => _ = self.args.text(&format!("a message of {} bytes", value.bytes.len())),
            11 | 12 if depth == MAX_DEPTH => _ = self.args.text(ELLIPSIS),
            number @ (11 | 12) => {
                self.args.json(if number == 11 { b"{" } else { b"[" });
                annotation.each(number).for_each(|part| self.annotation(part, number == 11, depth + 1));
                self.args.close(if number == 11 { b'}' } else { b']' });
            }
            _ => _ = self.args.json(b"null"),
        }
    }

    fn older_tree(&mut self, tree: Field, depth: u32) {
        let [kind, signed, double, flag, string] = tree.pick([1, 5, 6, 7, 8]);
        match kind.value {
            1 | 2 if depth == MAX_DEPTH => self.args.text(ELLIPSIS),
            1 => {
                self.args.json(b"{");
                for (key, value) in tree.each(2).zip(tree.each(3)) {
                    self.args.key(&lossy(key.bytes));
                    self.older_tree(value, depth + 1);
                }
                self.args.close(b'}')
            }
            2 => {
                self.args.json(b"[");
                tree.each(4).for_each(|element| self.older_tree(element, depth + 1));
                self.args.close(b']')
            }
            _ if signed.is_present() => self.args.signed(signed.value as i64),
            _ if double.is_present() => self.args.float(double.double()),
            _ if flag.is_present() => self.args.flag(flag.value != 0),
            _ => self.args.text(&string.text()),
        };
    }
}

fn is_json(text: &[u8]) -> bool {
    let mut parser = jiter::Jiter::new(text).with_allow_inf_nan();
    parser.next_skip().is_ok() && parser.finish().is_ok()
}
