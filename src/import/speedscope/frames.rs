//! The frames that all profiles of a file share. They may be used before they are described.

use hashbrown::HashMap;

use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::profile::{Code, FrameId};
use crate::timeline::LabelId;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub id: FrameId,
    /// `None` for one that is no function.
    pub label: Option<LabelId>,
}

#[derive(Default)]
pub(super) struct Frames {
    by_index: HashMap<i64, Frame>,
    described: i64,
    is_dotnet: bool,
}

impl Frames {
    pub fn get(&mut self, index: i64, out: &mut Recording) -> Frame {
        *self.by_index.entry(index).or_insert_with(|| {
            let unknown = out.timeline.plain_label("(unknown)", "");
            Frame { id: out.profile.reserve_frame(), label: Some(out.timeline.labels.reserve(unknown)) }
        })
    }

    /// Takes the next of `shared.frames`.
    pub fn describe(&mut self, frame: Value, out: &mut Recording) {
        let [name, file, line] = frame.pick(["name", "file", "line"]);
        let (name, file, reserved) = (name.text(), file.text(), self.get(self.described, out));
        if let Some(id) = reserved.label {
            let label = out.timeline.plain_label(&name, &file);
            out.timeline.labels.define(id, label);
        }
        // dotnet-trace wraps each stack in its process and thread, and ends it in a frame that takes all self time.
        let is_process = name.starts_with("Process64 ") || name.starts_with("Process32 ");
        self.is_dotnet |= is_process;
        let is_wrapper = is_process || name.starts_with("Thread (") || matches!(&*name, "(Non-Activities)" | "Threads");
        if self.is_dotnet && is_wrapper || matches!(&*name, "CPU_TIME" | "UNMANAGED_CODE_TIME") {
            out.profile.replace_frame(reserved.id, &[]);
            self.by_index.insert(self.described, Frame { label: None, ..reserved });
        } else {
            // The line is where the function starts or where it was running, so only the file tells namesakes apart.
            let line = line.integer().and_then(|line| line.try_into().ok()).unwrap_or(0);
            let code =
                Code { file: &file, line, definition: (!file.is_empty()).then_some((0, 0)), ..Code::named(&name) };
            let id = out.profile.frame(code);
            out.profile.replace_frame(reserved.id, &[id]);
        }
        self.described += 1;
    }
}
