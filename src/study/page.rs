//! What a web page went through. Each row stands for a slice on one of the page's own tracks.

use std::collections::BTreeMap;

use serde::Serialize;
use tsify::Tsify;

use crate::timeline::{SliceRef, TrackGroupId, TrackId};

/// What a task takes beyond this is blocking time.
pub const LONG_TASK_NS: i64 = 50_000_000;

/// The web's limits for a good and for a poor result.
pub const FCP_LIMITS_NS: [i64; 2] = [1_800_000_000, 3_000_000_000];
pub const LCP_LIMITS_NS: [i64; 2] = [2_500_000_000, 4_000_000_000];
pub const INP_LIMITS_NS: [i64; 2] = [200_000_000, 500_000_000];
pub const CLS_LIMITS: [f64; 2] = [0.1, 0.25];

#[derive(Debug, Default)]
pub struct Pages {
    /// By file, and in each the one under study first.
    pub pages: Vec<Page>,
    /// Once loaded, by file and then by time.
    pub screenshots: Vec<Screenshot>,
    /// The processes of saved ranges, which bring their derived tracks along, each with its URL if it shows a page.
    pub saved: BTreeMap<TrackGroupId, Option<String>>,
}

/// It holds until the next of its file.
#[derive(Debug)]
pub struct Screenshot {
    pub file: usize,
    pub time_ns: i64,
    /// Only the letters of base64.
    pub base64: Box<str>,
}

/// A process that showed a page, or several one after another. Its lists are by start.
#[derive(Debug)]
pub struct Page {
    pub process: TrackGroupId,
    /// The last that it showed.
    pub url: String,
    pub main_thread: Option<TrackId>,
    pub frames: FrameCounts,
    pub milestones: Vec<Milestone>,
    pub layout_shifts: Vec<LayoutShift>,
    pub interactions: Vec<Interaction>,
    pub long_tasks: Vec<LongTask>,
    pub forced_layouts: Vec<ForcedLayouts>,
    pub requests: Vec<Request>,
    pub user_timings: Vec<UserTiming>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Tsify)]
pub struct FrameCounts {
    pub presented: u32,
    /// Shown without the main thread's update.
    pub partial: u32,
    pub dropped: u32,
    /// Frames that reach the screen together are one picture.
    pub pictures: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MilestoneKind {
    Navigation,
    FirstContentfulPaint,
    LargestContentfulPaint,
    ContentLoaded,
    Load,
}

#[derive(Clone, Debug)]
pub struct Milestone {
    pub slice: SliceRef,
    pub kind: MilestoneKind,
    /// Of its navigation.
    pub start_ns: i64,
    pub after_ns: i64,
    /// A navigation's URL, or the element that was painted.
    pub about: String,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LayoutShift {
    pub slice: SliceRef,
    pub start_ns: i64,
    pub score: f64,
    /// The user had just acted, so it counts for nothing.
    pub follows_input: bool,
    pub elements: i64,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Interaction {
    pub slice: SliceRef,
    /// The type of the event whose handlers took longest.
    pub name: String,
    pub start_ns: i64,
    /// The sum of the three phases.
    pub duration_ns: i64,
    pub input_delay_ns: i64,
    pub processing_ns: i64,
    pub presentation_ns: i64,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LongTask {
    pub slice: SliceRef,
    pub start_ns: i64,
    pub duration_ns: i64,
    pub blocking_ns: i64,
    /// For which its thread was running.
    pub cpu_ns: Option<i64>,
    /// The function, or else the event, with the most self time in it.
    pub name: String,
    pub source: String,
}

/// The layouts and style recalculations that one caller forced in one task.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ForcedLayouts {
    pub slice: SliceRef,
    /// The caller.
    pub name: String,
    pub source: String,
    pub start_ns: i64,
    pub layouts: i64,
    pub styles: i64,
    /// Of both kinds.
    pub total_ns: i64,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub slice: SliceRef,
    pub name: String,
    /// The first, if it was redirected.
    pub url: String,
    pub method: String,
    pub r#type: String,
    pub start_ns: i64,
    pub duration_ns: i64,
    /// Until the answer's headers had come.
    pub waiting_ns: Option<i64>,
    pub status: Option<i64>,
    /// As they were sent.
    pub bytes: Option<i64>,
    pub failed: bool,
    pub unfinished: bool,
    pub cached: bool,
    pub blocks_rendering: bool,
}

/// A mark, which has no length, or a measure.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct UserTiming {
    pub slice: SliceRef,
    pub name: String,
    pub track: String,
    pub start_ns: i64,
    pub duration_ns: i64,
}
