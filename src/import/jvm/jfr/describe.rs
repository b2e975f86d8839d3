//! An event's fields as the arguments of its slice.

use std::time::Duration;

use hashbrown::HashMap;

use super::chunk::{Key, Member, Value};
use super::metadata::{Encoding, Field, Unit};
use crate::import::codec::arguments::Arguments;

/// The slice shows these itself.
const OWN_FIELDS: [&str; 3] = ["startTime", "duration", "eventThread"];

/// Constants can refer to each other in cycles.
const MAX_DEPTH: u32 = 3;
const MAX_FRAMES: usize = 16;

/// Past this, further fields and elements are left out.
const MAX_JSON_BYTES: usize = 16 << 10;

/// The text of constants is forgotten when there is this much.
const MAX_KEPT_BYTES: usize = 8 << 20;

/// For one chunk.
#[derive(Default)]
pub struct Describer {
    arguments: Arguments,
    /// The JSON of the constants that events have named.
    kept: HashMap<Key, Box<[u8]>>,
    kept_bytes: usize,
}

impl Describer {
    pub fn arguments(&mut self, event: Value) -> &[u8] {
        self.arguments.start();
        for member in event.members().filter(|member| !OWN_FIELDS.contains(&member.field.name.as_str())) {
            if self.arguments.written_bytes() > MAX_JSON_BYTES {
                break;
            }
            match member.items().next().flatten().filter(|_| !member.field.is_array) {
                Some(value @ Value { key: Some(key), .. }) => self.write_constant(member.field, key, value),
                None if member.field.name == "stackTrace" => {}
                _ => write_member(self.arguments.key(&member.field.name), member, MAX_DEPTH),
            }
        }
        self.arguments.finish()
    }

    fn write_constant(&mut self, field: &Field, key: Key, value: Value) {
        if self.kept_bytes > MAX_KEPT_BYTES {
            (self.kept, self.kept_bytes) = Default::default();
        }
        let json = self.kept.entry(key).or_insert_with(|| {
            let mut alone = Arguments::default();
            write_value(alone.start(), field, Some(value), MAX_DEPTH);
            let braced = alone.finish();
            self.kept_bytes += braced.len() + 32;
            braced[1..braced.len() - 1].into()
        });
        self.arguments.key(&field.name).json(json);
    }
}

fn write_member(out: &mut Arguments, member: Member, depth: u32) {
    if !member.field.is_array {
        return write_value(out, member.field, member.items().next().flatten(), depth);
    }
    out.json(b"[");
    for item in member.items() {
        if out.written_bytes() > MAX_JSON_BYTES {
            break;
        }
        write_value(out, member.field, item, depth);
    }
    out.close(b']');
}

fn write_value(out: &mut Arguments, field: &Field, value: Option<Value>, depth: u32) {
    if value.and_then(Value::unwrapped).and_then(|value| try_write_value(out, field, value, depth)).is_none() {
        out.json(b"null");
    }
}

/// `None` if it wrote nothing.
fn try_write_value(out: &mut Arguments, field: &Field, value: Value, depth: u32) -> Option<()> {
    match value.of_type().encoding {
        Encoding::Boolean => out.flag(value.integer()? != 0),
        Encoding::Char => out.text(&String::from_utf16_lossy(&[value.integer()? as u16])),
        Encoding::Byte => write_integer(out, field, value, 8)?,
        Encoding::Integer(bits) => write_integer(out, field, value, bits)?,
        // Widening a float would show digits that it never had.
        Encoding::Float => out.float((value.float()? as f32).to_string().parse().ok()?),
        Encoding::Double => out.float(value.float()?),
        Encoding::Text => out.text(&value.text()?),
        Encoding::Fields => match value.of_type().name.rsplit('.').next() {
            Some("Class") => out.text(&value.class_name()?),
            Some("Method") => out.text(&value.method_name()?),
            Some("Thread") => out.text(&value.thread_name()),
            Some("StackTrace") => write_stack(out, value),
            _ => {
                let depth = depth.checked_sub(1)?;
                out.json(b"{");
                for member in value.members() {
                    if out.written_bytes() > MAX_JSON_BYTES {
                        break;
                    }
                    write_member(out.key(&member.field.name), member, depth);
                }
                out.close(b'}')
            }
        },
    };
    Some(())
}

fn write_integer<'a>(out: &'a mut Arguments, field: &Field, value: Value, bits: u32) -> Option<&'a mut Arguments> {
    let (integer, header) = (value.integer()?, &value.chunk.header);
    let unsigned = integer as u64 & (u64::MAX >> (64 - bits));
    let span_ns = match field.unit {
        Unit::None if field.is_unsigned => return Some(out.unsigned(unsigned)),
        Unit::None => return Some(out.signed(integer)),
        Unit::Address => return Some(out.address(unsigned)),
        // The JDK's word for "does not apply".
        _ if integer == i64::MIN => return None,
        Unit::Ticks => header.span_ns(integer),
        Unit::Span(unit_ns) => integer.saturating_mul(unit_ns),
        // As milliseconds since 1970, like the moments that are not recorded in ticks.
        Unit::MomentInTicks => {
            return Some(out.signed(header.time_ns(integer).saturating_add(header.start_ns) / 1_000_000));
        }
    };
    let sign = if span_ns < 0 { "-" } else { "" };
    Some(out.text(&format!("{sign}{:?}", Duration::from_nanos(span_ns.unsigned_abs()))))
}

fn write_stack<'a>(out: &'a mut Arguments, stack: Value) -> &'a mut Arguments {
    out.json(b"[");
    for (index, frame) in stack.frames().enumerate().take(MAX_FRAMES + 1) {
        let method = frame.get("method").and_then(Value::method_name).unwrap_or_default();
        match frame.integer_at("lineNumber") {
            _ if index == MAX_FRAMES => out.text("…"),
            Some(line @ 1..) => out.text(&format!("{method}:{line}")),
            _ => out.text(&method),
        };
    }
    out.close(b']')
}
