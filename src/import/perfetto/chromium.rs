//! What Chromium writes in fields of its own, as the arguments that its JSON has, and its screenshots.

use super::context::Context;
use super::processes::Processes;
use super::schema::track_event::{CHROME_FRAME_REPORTER, FRAME_REPORTER};
use super::tracks::{NodeId, Owner, Tracks};
use crate::base::names::NameId;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::json::Value;
use crate::import::codec::protobuf::Field;
use crate::import::common::chromium::{EVENT_TIMING, FRAMES_TRACK, opens_frames_track, screenshots};
use crate::study::page::Screenshot;
use crate::timeline::TrackKind;

const ANIMATION_FRAME: u32 = 1064;
const ANIMATION_FRAME_SCRIPT: u32 = 1065;

enum Type {
    Number,
    Text,
    Enum(&'static [&'static str]),
    Message(Schema),
}

/// Fields by their numbers, with their names.
type Schema = &'static [(u32, &'static str, Type)];

const STATES: &[&str] = &["STATE_NO_UPDATE_DESIRED", "STATE_PRESENTED_ALL", "STATE_PRESENTED_PARTIAL", "STATE_DROPPED"];

const REPORT: Schema = &[
    (1, "state", Type::Enum(STATES)),
    (3, "frame_source", Type::Number),
    (4, "frame_sequence", Type::Number),
    (11, "layer_tree_host_id", Type::Number),
    (13, "frame_type", Type::Enum(&["FORKED", "BACKFILL"])),
];

const TIMING: Schema = &[
    (1, "blocking_duration_ms", Type::Number),
    (3, "num_scripts", Type::Number),
    (4, "begin_frame_id", Type::Message(&[(1, "source_id", Type::Number), (2, "sequence_number", Type::Number)])),
];

const SCRIPT_TIMING: Schema = &[
    (1, "style_duration_ms", Type::Number),
    (2, "layout_duration_ms", Type::Number),
    (4, "class_like_name", Type::Text),
    (5, "property_like_name", Type::Text),
    (6, "source_location_url", Type::Text),
    (7, "source_location_function_name", Type::Text),
];

const EVENT: Schema = &[
    (CHROME_FRAME_REPORTER, "chrome_frame_reporter", Type::Message(REPORT)),
    (FRAME_REPORTER, "frame_reporter", Type::Message(REPORT)),
    (ANIMATION_FRAME, "animation_frame_timing_info", Type::Message(TIMING)),
    (ANIMATION_FRAME_SCRIPT, "animation_frame_script_timing_info", Type::Message(SCRIPT_TIMING)),
];

/// False for a field of a track event that is not known here.
pub fn write_argument(field: Field, args: &mut Arguments) -> bool {
    write(field, EVENT, args)
}

fn write(field: Field, schema: Schema, args: &mut Arguments) -> bool {
    let Some((_, name, kind)) = schema.iter().find(|known| known.0 == field.number) else { return false };
    args.key(name);
    match kind {
        Type::Enum(names) if field.value < names.len() as u64 => args.text(names[field.value as usize]),
        Type::Number | Type::Enum(_) => args.unsigned(field.value),
        Type::Text => args.lossy_text(field.bytes),
        Type::Message(schema) => {
            args.json(b"{");
            field.fields().for_each(|inner| _ = write(inner, schema, args));
            args.close(b'}')
        }
    };
    true
}

#[derive(Default)]
pub struct Chromium {
    /// The tracks of the reports of frames, in the order of the file.
    reporting: Vec<NodeId>,
    screenshots: Vec<(i64, Box<str>)>,
    scratch: Arguments,
}

impl Chromium {
    /// `report` is the field of an event that begins a slice.
    pub fn note_report(&mut self, node: NodeId, report: Field) {
        write_argument(report, self.scratch.start());
        if self.reporting.last() != Some(&node) && opens_frames_track(Value(self.scratch.finish())) {
            self.reporting.push(node);
        }
    }

    /// True for a screenshot, whose image is taken out of the arguments.
    pub fn mend(&mut self, name: NameId, time_ns: i64, writer: Option<Owner>, context: &mut Context) -> bool {
        match context.timeline.names.get(name) {
            screenshots::NAME => self.take_image(time_ns, context.args),
            // It is on a track of no process.
            EVENT_TIMING => {
                let process = writer.and_then(|writer| match writer {
                    Owner::Thread(thread) => context.processes.thread(thread).process,
                    Owner::Process(process) => Some(process),
                });
                process.inspect(|&id| _ = context.args.key("pid").signed(context.processes.process(id).pid));
                false
            }
            _ => false,
        }
    }

    #[cold]
    fn take_image(&mut self, time_ns: i64, args: &mut Arguments) -> bool {
        std::mem::swap(args, &mut self.scratch);
        let given = Value(self.scratch.finish());
        let image = screenshots::image(given);
        screenshots::write_rest(given, image.is_some(), args);
        image.map(|image| self.screenshots.push((time_ns, image))).is_some()
    }

    pub fn waiting_count(&self) -> usize {
        self.reporting.len()
    }

    /// Adds the tracks of frames, which are filled once all is read.
    pub async fn finish(self, tracks: &mut Tracks, processes: &mut Processes, out: &mut Recording<'_>) {
        super::waiting::add_waiting(self.reporting.len(), out, &mut |index, timeline| {
            let group = tracks.placement(self.reporting[index], processes, timeline).group;
            processes.named_track(group, FRAMES_TRACK, TrackKind::Frames, timeline);
        })
        .await;
        let shots =
            self.screenshots.into_iter().map(|(time_ns, base64)| Screenshot { file: out.file, time_ns, base64 });
        out.study.pages.screenshots.extend(shots);
    }
}
