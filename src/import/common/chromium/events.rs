//! Finds the recorded events that say something about a page. What an event is, is decided once for each label.

use crate::base::error::Result;
use crate::base::steps::Pace;
use crate::base::{memory, sort};
use crate::study::page::LONG_TASK_NS;
use crate::timeline::{ArgsId, PageTask, Slice, TimeRange, Timeline, TrackGroupId, TrackId, TrackKind};

pub const PAGES_PER_PAUSE: usize = 16;

/// For each event: its place in a list that doubles, and the row, slice and arguments that may come of it.
const EVENT_BYTES: u64 = 640;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The browser says which process shows which frame.
    FrameTree,
    CommitLoad,
    NavigationStart,
    LayerTree,
    Reporter,
    AnimationFrame,
    Task,
    /// JavaScript runs in it.
    Script,
    Layout,
    Collection,
    EventTiming,
    Request,
    Milestone,
    LayoutShift,
    UserTiming,
    TimeStamp,
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub kind: Kind,
    pub group: TrackGroupId,
    pub track: TrackId,
    pub slice: Slice,
    pub is_instant: bool,
    /// For a layout, the start of its task and the arguments of the nearest script around it that has any.
    pub forced_in: (i64, ArgsId),
}

impl Event {
    pub fn time(&self) -> TimeRange {
        TimeRange { from: self.slice.start_ns, to: self.slice.end_ns }
    }
}

fn kind_of(name: &str, category: &str) -> Option<Kind> {
    // A page chooses the names of its own timings, so those mean nothing.
    if category.split(',').any(|part| matches!(part, "blink.user_timing" | "blink.console")) {
        return Some(if name == "navigationStart" { Kind::NavigationStart } else { Kind::UserTiming });
    }
    Some(match name {
        "TracingStartedInBrowser" | "FrameCommittedInBrowser" | "ProcessReadyInBrowser" => Kind::FrameTree,
        "CommitLoad" | "TracingStartedInPage" => Kind::CommitLoad,
        "SetLayerTreeId" => Kind::LayerTree,
        super::frames::REPORTER => Kind::Reporter,
        "AnimationFrame" => Kind::AnimationFrame,
        "RunTask" | "ThreadControllerImpl::RunTask" => Kind::Task,
        "FunctionCall"
        | "EvaluateScript"
        | "EventDispatch"
        | "TimerFire"
        | "FireAnimationFrame"
        | "RunMicrotasks"
        | "FireIdleCallback"
        | "XHRLoad"
        | "XHRReadyStateChange"
        | "v8.evaluateModule"
        | "v8.callFunction"
        | "v8.run"
        | "V8.Execute" => Kind::Script,
        "Layout" | "UpdateLayoutTree" | "RecalculateStyles" => Kind::Layout,
        "MinorGC" | "MajorGC" => Kind::Collection,
        super::interactions::EVENT_TIMING => Kind::EventTiming,
        "ResourceWillSendRequest" | "ResourceSendRequest" | "ResourceReceiveResponse" | "ResourceFinish" => {
            Kind::Request
        }
        "firstContentfulPaint"
        | "largestContentfulPaint::Candidate"
        | "largestContentfulPaint::Invalidate"
        | "MarkDOMContent"
        | "MarkLoad" => Kind::Milestone,
        "LayoutShift" => Kind::LayoutShift,
        "TimeStamp" => Kind::TimeStamp,
        _ => return None,
    })
}

/// By label.
#[inline(never)]
pub fn kinds(timeline: &Timeline) -> Vec<Option<Kind>> {
    let text = |name| timeline.names.get(name);
    timeline.labels.all().iter().map(|label| kind_of(text(label.name), text(label.category))).collect()
}

/// By file, process, kind and start. Of tasks only the long ones, and of layouts only those that a script forced.
pub async fn gather(timeline: &Timeline, pace: &Pace) -> Result<Vec<Event>> {
    let (kinds, mut events) = (kinds(timeline), Vec::new());
    for (id, track) in timeline.tracks().filter(|(_, it)| matches!(it.kind, TrackKind::Thread | TrackKind::Async)) {
        for (index, lane) in track.lanes().iter().enumerate() {
            let (group, is_instant) = (track.group, track.holds_instants(index));
            for part in lane.task(TimeRange::ALL).split(PAGES_PER_PAUSE) {
                add_events(&part, &kinds, (group, id, is_instant), &mut events);
                memory::need(events.len() as u64 * EVENT_BYTES)?;
                if part.page_count() == PAGES_PER_PAUSE {
                    pace.pause(1.0).await;
                }
            }
        }
    }
    sort::copying_by_numbers(&mut events, |event| {
        let process = (timeline.group(event.group).file as i64) << 32 | i64::from(event.group.0);
        (process << 5 | event.kind as i64, event.slice.start_ns)
    });
    Ok(events)
}

#[inline(never)]
fn add_events(
    part: &PageTask,
    kinds: &[Option<Kind>],
    (group, track, is_instant): (TrackGroupId, TrackId, bool),
    events: &mut Vec<Event>,
) {
    let is = |kind: Kind, slice: &Slice| kinds[slice.label.index()] == Some(kind);
    part.for_each(|slice, ancestors| {
        let Some(kind) = kinds[slice.label.index()] else { return };
        let (mut forced_in, task) = ((0, ArgsId::NONE), || ancestors.iter().find(|it| is(Kind::Task, it)));
        match kind {
            Kind::Script => return,
            Kind::Task if slice.duration_ns() <= LONG_TASK_NS || task().is_some() => return,
            Kind::Layout => {
                let mut scripts = ancestors.iter().filter(|it| is(Kind::Script, it));
                let is_nested = ancestors.iter().any(|it| is(Kind::Layout, it));
                let Some(outermost) = scripts.clone().next().filter(|_| !is_nested) else { return };
                let args = scripts.rfind(|it| it.args != ArgsId::NONE).unwrap_or(outermost).args;
                forced_in = (task().unwrap_or(outermost).start_ns, args);
            }
            _ => {}
        }
        events.push(Event { kind, group, track, slice: *slice, is_instant, forced_in });
    });
}
