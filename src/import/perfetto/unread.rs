//! Kinds of data that a trace can hold and Tideroot does not show, so that the user is told of them.

use crate::base::warnings::{WarningKind, Warnings};

/// Packets about the recording itself: its settings, statistics, markers and lists of what is installed.
pub fn is_bookkeeping(number: u32) -> bool {
    matches!(number, 4..=6 | 33 | 34 | 36 | 46..=49 | 51 | 64 | 67 | 69 | 70 | 72 | 78 | 82 | 83 | 86 | 89 | 90)
        || matches!(number, 107 | 109 | 113 | 123..=128 | 130 | 131 | 134 | 138)
}

/// By the field's number in `TracePacket`.
pub fn packet_kind(number: u32) -> Option<&'static str> {
    Some(match number {
        37 | 74 | 75 => "native heap profiles",
        39 => "the Android log",
        40 | 77 | 91 => "power rails and energy",
        53 => "GPU render stages",
        56 => "Java heap graphs (open an HPROF dump instead)",
        57 => "graphics buffer events",
        62 | 63 | 65 => "Vulkan and GPU log events",
        68 | 73 => "memory maps and dumps",
        71 | 129 => "GPU memory and frequency",
        84 => "statsd atoms",
        88 | 92 => "network packets",
        93 | 94 | 96 | 97 | 104 | 105 | 112 => "window manager traces",
        95 => "Windows ETW events",
        99..=103 => "V8 code events",
        115 => "wake locks",
        117 | 118 | 120 | 122 => "scheduling from other kernels than Linux",
        119 => "CPU time by user",
        132 => "the systemd journal",
        135 => "generic stack samples",
        _ => return None,
    })
}

#[derive(Default)]
pub struct Unread {
    kinds: Vec<&'static str>,
}

impl Unread {
    pub fn note(&mut self, kind: &'static str) {
        if !self.kinds.contains(&kind) {
            self.kinds.push(kind);
        }
    }

    pub fn report(&self, warnings: &mut Warnings) {
        if !self.kinds.is_empty() {
            let cause = format!("The trace also holds data that Tideroot does not show: {}", self.kinds.join("; "));
            warnings.note(WarningKind::Unsupported, &cause, None);
        }
    }
}
