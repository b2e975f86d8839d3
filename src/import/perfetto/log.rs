//! Android's log, as `logcat` shows it.

use super::context::Context;
use super::schema::builtin_clock::REALTIME;
use super::schema::{android_log_packet, log_event};
use crate::import::codec::protobuf::{Field, pick};
use crate::timeline::{LogLevel, NewLog};

pub fn read(packet: Field, context: &mut Context) {
    for event in packet.each(android_log_packet::EVENTS) {
        pick! { event => pid = 2, tid = 3, timestamp = 5, tag = 6, prio = 7, message = 8 }
        if !timestamp.is_present() {
            context.skip("Events with no time were skipped");
            continue;
        }
        let level = match prio.value {
            2 => LogLevel::Verbose,
            3 => LogLevel::Debug,
            5 => LogLevel::Warn,
            6 => LogLevel::Error,
            7 => LogLevel::Fatal,
            _ => LogLevel::Info,
        };
        // The buffer `events` has arguments in place of a message.
        let mut parts: Vec<_> = event.each(log_event::ARGS).map(argument).collect();
        parts.extend(message.is_present().then(|| message.text().into_owned()));
        context.timeline.add_log(&NewLog {
            // Whatever clock its packet names.
            time_ns: context.clocks.trace_time(Some(REALTIME), timestamp.value as i64),
            level,
            tag: &tag.text(),
            message: parts.join(" ").trim_end_matches(['\n', '\0']),
            pid: Some(pid.int32()),
            tid: Some(tid.int32()),
            track: None,
        });
    }
}

fn argument(argument: Field) -> String {
    pick! { argument => name = 1, int_value = 2, float_value = 3, string_value = 4 }
    let value = match (int_value.unsigned(), float_value.unsigned()) {
        (Some(int), _) => (int as i64).to_string(),
        (_, Some(bits)) => serde_json::Value::from(f32::from_bits(bits as u32)).to_string(),
        _ => string_value.text().into_owned(),
    };
    format!("{}={value}", name.text())
}
