//! A track event's arguments, as JSON.

use super::chromium;
use super::context::Context;
use super::schema::debug_annotation::*;
use super::schema::{nested_type, nested_value, task_execution, track_event};
use super::sequence::{Sequence, Table, location_text};
use crate::import::codec::arguments::Arguments;
use crate::import::codec::protobuf::{Field, WireType, message, pick};

/// Values nested deeper become an ellipsis, which bounds the recursion.
const MAX_DEPTH: u32 = 32;

/// A few bytes can name a long interned string, so such strings become an ellipsis once an event has this much.
const MAX_INTERNED_BYTES: usize = 1 << 20;

const ELLIPSIS: &str = "…";

/// Writes a field of a track event, if it is an argument.
#[inline(never)]
pub fn write(field: Field, sequence: &Sequence, context: &mut Context) {
    let mut writer = Writer { args: context.args, sequence };
    let location = |id: Field| sequence.string(Table::SourceLocations, id.value);
    match field.number {
        track_event::DEBUG_ANNOTATIONS => writer.annotation(field, true, 0),
        track_event::TASK_EXECUTION => {
            writer.location("posted from", location(field.get(task_execution::POSTED_FROM_IID)))
        }
        track_event::SOURCE_LOCATION => writer.location("source", message(location_text(field).as_bytes())),
        track_event::SOURCE_LOCATION_IID => writer.location("source", location(field)),
        track_event::LOG_MESSAGE => {
            pick! { field => source_location_iid = 1, body_iid = 2 }
            writer.args.key("message");
            writer.interned(sequence.string(Table::LogBodies, body_iid.value));
            writer.location("logged at", location(source_location_iid));
        }
        track_event::CALLSTACK | track_event::CALLSTACK_IID => context.unread.note("call stacks on events"),
        _ if field.wire != WireType::Bytes || chromium::write_argument(field, context.args) => {}
        _ => context.unread.note("typed arguments of events"),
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
        self.args.lossy_text(if self.has_room(text) { text.bytes } else { ELLIPSIS.as_bytes() });
    }

    fn location(&mut self, key: &str, text: Field) {
        if text.is_present() && self.has_room(text) {
            self.args.key(key).lossy_text(text.bytes);
        }
    }

    fn annotation(&mut self, annotation: Field, is_member: bool, depth: u32) {
        let (mut name, mut value, mut fields) = (Field::default(), Field::default(), annotation.fields());
        while let Some(field) = fields.next_inlined() {
            match field.number {
                NAME_IID => name = self.sequence.string(Table::AnnotationNames, field.value),
                NAME => name = field,
                BOOL_VALUE..=LEGACY_JSON_VALUE | DICT_ENTRIES | ARRAY_VALUES | PROTO_VALUE | STRING_VALUE_IID => {
                    value = field
                }
                _ => {}
            }
        }
        if is_member {
            self.args.lossy_key(if self.has_room(name) { name.bytes } else { ELLIPSIS.as_bytes() });
        }
        match value.number {
            BOOL_VALUE => _ = self.args.flag(value.value != 0),
            UINT_VALUE => _ = self.args.unsigned(value.value),
            INT_VALUE => _ = self.args.signed(value.value as i64),
            DOUBLE_VALUE => _ = self.args.float(value.double()),
            POINTER_VALUE => _ = self.args.address(value.value),
            LEGACY_JSON_VALUE if is_json(value.bytes) => _ = self.args.json(value.bytes.trim_ascii()),
            STRING_VALUE | LEGACY_JSON_VALUE => _ = self.args.lossy_text(value.bytes),
            STRING_VALUE_IID => self.interned(self.sequence.string(Table::AnnotationValues, value.value)),
            NESTED_VALUE => self.nested(value, depth),
            PROTO_VALUE => _ = self.args.text(&format!("a message of {} bytes", value.bytes.len())),
            DICT_ENTRIES | ARRAY_VALUES if depth == MAX_DEPTH => _ = self.args.text(ELLIPSIS),
            number @ (DICT_ENTRIES | ARRAY_VALUES) => {
                self.args.json(if number == DICT_ENTRIES { b"{" } else { b"[" });
                annotation.each(number).for_each(|part| self.annotation(part, number == DICT_ENTRIES, depth + 1));
                self.args.close(if number == DICT_ENTRIES { b'}' } else { b']' });
            }
            _ => _ = self.args.json(b"null"),
        }
    }

    fn nested(&mut self, tree: Field, depth: u32) {
        pick! { tree => nested_type = 1, int_value = 5, double_value = 6, bool_value = 7, string_value = 8 }
        match nested_type.value {
            nested_type::DICT | nested_type::ARRAY if depth == MAX_DEPTH => self.args.text(ELLIPSIS),
            nested_type::DICT => {
                self.args.json(b"{");
                for (key, value) in tree.each(nested_value::DICT_KEYS).zip(tree.each(nested_value::DICT_VALUES)) {
                    self.args.lossy_key(key.bytes);
                    self.nested(value, depth + 1);
                }
                self.args.close(b'}')
            }
            nested_type::ARRAY => {
                self.args.json(b"[");
                tree.each(nested_value::ARRAY_VALUES).for_each(|element| self.nested(element, depth + 1));
                self.args.close(b']')
            }
            _ if int_value.is_present() => self.args.signed(int_value.value as i64),
            _ if double_value.is_present() => self.args.float(double_value.double()),
            _ if bool_value.is_present() => self.args.flag(bool_value.value != 0),
            _ => self.args.lossy_text(string_value.bytes),
        };
    }
}

fn is_json(text: &[u8]) -> bool {
    let mut parser = jiter::Jiter::new(text).with_allow_inf_nan();
    parser.next_skip().is_ok() && parser.finish().is_ok()
}
