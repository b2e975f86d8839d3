//! How importers fill the timeline.
//!
//! Events may come in any order. Times are nanoseconds on the file's own clock; one beyond [`MAX_TIME_NS`] is counted
//! and dropped. `args` is the text of a JSON object, or empty.

use super::asyncs::AsyncEvents;
use super::flows::FlowPoints;
use super::pairs::{HalfSlice, Pairing, Side};
use super::runs::Span;
use super::samples::Sample;
use crate::base::limits::MAX_TIME_NS;
use crate::base::names::NameId;
use crate::timeline::pages::track::Draft;
use crate::timeline::{
    ArgsId, AsyncEvent, Binding, CounterUnit, FlowRole, Label, LabelId, StackId, TimeRange, Timeline, Track,
    TrackGroup, TrackGroupId, TrackId, TrackKind,
};

/// The most that one event can add to the memory held: the first of a track or of a lane.
const EVENT_BYTES: u64 = 768;

/// A file's events that belong to no one track.
#[derive(Debug, Default)]
pub(crate) struct FileDraft {
    pub asyncs: AsyncEvents,
    pub flows: FlowPoints,
    pub bad_times: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Loading {
    pub files: Vec<FileDraft>,
    /// Each file's earliest and latest time.
    pub extents: Vec<Option<TimeRange>>,
    keep_from_ns: Option<i64>,
    latest_start_ns: i64,
    counted_bytes: u64,
    counted_tracks: usize,
    uncounted_events: u64,
}

impl Timeline {
    /// Starts the next file. Its events that end before `keep_from_ns` are dropped.
    pub fn begin_file(&mut self, keep_from_ns: Option<i64>) {
        self.loading.files.push(FileDraft::default());
        self.loading.extents.push(None);
        self.loading.keep_from_ns = keep_from_ns;
    }

    /// Forgets the latest file, which turned out to be no recording and has added nothing.
    pub fn abandon_file(&mut self) {
        self.loading.files.pop();
        self.loading.extents.pop();
    }

    pub fn add_group(&mut self, name: &str) -> TrackGroupId {
        self.groups.push(TrackGroup { file: self.file(), name: self.names.intern(name), order: [0; 2] });
        TrackGroupId(self.groups.len() as u32 - 1)
    }

    pub fn group_mut(&mut self, id: TrackGroupId) -> &mut TrackGroup {
        &mut self.groups[id.0 as usize]
    }

    /// A track that stays empty is not shown.
    pub fn add_track(&mut self, group: TrackGroupId, name: &str, kind: TrackKind) -> TrackId {
        self.tracks.push(Track::new(group, self.names.intern(name), kind));
        TrackId(self.tracks.len() as u32 - 1)
    }

    pub fn track_mut(&mut self, id: TrackId) -> &mut Track {
        &mut self.tracks[id.index()]
    }

    pub fn rename_track(&mut self, id: TrackId, name: &str) {
        self.tracks[id.index()].name = self.names.intern(name);
    }

    pub fn rename_group(&mut self, id: TrackGroupId, name: &str) {
        self.group_mut(id).name = self.names.intern(name);
    }

    pub fn label(&mut self, name: &str, category: &str) -> LabelId {
        let label = self.plain_label(name, category);
        self.labels.intern(label)
    }

    /// A label with no colour, for [`Labels::reserve`](crate::timeline::Labels::reserve) and its `define`.
    pub fn plain_label(&mut self, name: &str, category: &str) -> Label {
        Label { name: self.names.intern(name), category: self.names.intern(category), color: None }
    }

    /// A whole slice. Of two with the same start and end, the one added first is the parent.
    #[inline(always)]
    pub fn add_slice(&mut self, track: TrackId, label: LabelId, start_ns: i64, end_ns: i64, args: &[u8]) {
        if let Some(args) = self.admit(start_ns, end_ns, args) {
            draft(&mut self.tracks, track).slices.add(Span::finished(start_ns, end_ns, label, args), self.layout);
        }
    }

    /// A whole slice from a reader that pairs by itself and so adds children before their parents.
    #[inline]
    pub fn add_closed_slice(&mut self, track: TrackId, label: LabelId, start_ns: i64, end_ns: i64, args: &[u8]) {
        if let Some(args) = self.admit(start_ns, end_ns, args) {
            draft(&mut self.tracks, track).closed.add(Span::finished(start_ns, end_ns, label, args), self.layout);
        }
    }

    /// A slice that never ends; outermost first.
    pub fn add_unfinished_slice(&mut self, track: TrackId, label: LabelId, start_ns: i64, args: &[u8]) {
        if self.extend_to(start_ns) {
            let span = Span::finished(start_ns, start_ns, label, self.args.add(args));
            draft(&mut self.tracks, track).endless.push(span);
        }
    }

    /// Opens a slice. Begins and ends are paired in time order, and those of equal time in the order of adding.
    #[inline]
    pub fn add_begin(&mut self, track: TrackId, label: LabelId, time_ns: i64, args: &[u8]) {
        self.add_half(track, Side::Begin(label), time_ns, args);
    }

    /// Closes the innermost open slice named `name`; the innermost of all if none is, or with [`NameId::EMPTY`].
    #[inline]
    pub fn add_end(&mut self, track: TrackId, name: NameId, time_ns: i64, args: &[u8]) {
        self.add_half(track, Side::End(name), time_ns, args);
    }

    fn add_half(&mut self, track: TrackId, side: Side, time_ns: i64, args: &[u8]) {
        // An edge before the kept range still pairs, since its slice may reach into the range.
        let args = self.admit(time_ns, time_ns, args).unwrap_or(ArgsId::NONE);
        if is_valid(time_ns) {
            let mut pairing = Pairing { labels: &self.labels, args: &mut self.args, layout: self.layout };
            let keep_from_ns = self.loading.keep_from_ns.unwrap_or(i64::MIN);
            let pairs = draft(&mut self.tracks, track).pairs.get_or_insert_default();
            pairs.add(HalfSlice { time_ns, side, args }, keep_from_ns, &mut pairing);
            if time_ns < keep_from_ns && matches!(side, Side::Begin(_)) {
                self.extend_to(time_ns);
            }
        }
    }

    pub fn add_instant(&mut self, track: TrackId, label: LabelId, time_ns: i64, args: &[u8]) {
        if let Some(args) = self.admit(time_ns, time_ns, args) {
            draft(&mut self.tracks, track).instants.add(Span::finished(time_ns, time_ns, label, args), self.layout);
        }
    }

    pub fn add_async(&mut self, event: &AsyncEvent) {
        if let Some(args) = self.admit(event.time_ns, event.time_ns, event.args) {
            self.file_draft().asyncs.add(event, args);
        }
    }

    /// A value holds until the next. One that is not finite is left out.
    pub fn add_counter_value(&mut self, track: TrackId, time_ns: i64, value: f64) {
        if value.is_finite() && self.admit(time_ns, time_ns, &[]).is_some() {
            draft(&mut self.tracks, track);
            self.track_mut(track).counter.get_or_insert_default().samples.push((time_ns, value));
        }
    }

    pub fn set_counter_unit(&mut self, track: TrackId, unit: CounterUnit) {
        self.track_mut(track).counter.get_or_insert_default().unit = unit;
    }

    /// One point of the flow that `key` names within this file.
    pub fn add_flow_point(&mut self, key: &str, role: FlowRole, track: TrackId, time_ns: i64, binding: Binding) {
        if self.admit(time_ns, time_ns, &[]).is_some() {
            self.file_draft().flows.add(key, role, track, time_ns, binding);
        }
    }

    /// A CPU sample, for a track of kind `Samples`. It lasts until the track's next one, but not past `until_ns`.
    pub fn add_sample(&mut self, track: TrackId, stack: StackId, time_ns: i64, until_ns: i64) {
        let until_ns = until_ns.max(time_ns);
        if self.admit(time_ns, until_ns, &[]).is_some() {
            draft(&mut self.tracks, track).samples.push(Sample { time_ns, until_ns, stack });
        }
    }

    /// Makes the file's extent include a moment that is on no track, such as a heap's. False for an impossible time.
    #[inline]
    pub fn extend_to(&mut self, time_ns: i64) -> bool {
        self.extend_over(time_ns, time_ns)
    }

    #[inline(always)]
    fn extend_over(&mut self, from: i64, to: i64) -> bool {
        if !(is_valid(from) && is_valid(to) && from <= to) {
            self.file_draft().bad_times += 1;
            return false;
        }
        let file = self.file();
        let extent = self.loading.extents[file].get_or_insert(TimeRange { from, to });
        *extent = TimeRange { from: extent.from.min(from), to: extent.to.max(to) };
        self.loading.uncounted_events += 1;
        self.loading.latest_start_ns = from;
        true
    }

    /// Packs the arguments of an event that is to be kept.
    #[inline(always)]
    fn admit(&mut self, start_ns: i64, end_ns: i64, args: &[u8]) -> Option<ArgsId> {
        let wanted = self.loading.keep_from_ns.is_none_or(|keep_from_ns| end_ns >= keep_from_ns);
        (wanted && self.extend_over(start_ns, end_ns)).then(|| self.args.add(args))
    }

    fn file(&self) -> usize {
        self.loading.files.len().checked_sub(1).expect("begin_file comes before any event")
    }

    fn file_draft(&mut self) -> &mut FileDraft {
        let file = self.file();
        &mut self.loading.files[file]
    }

    /// A file's earliest and latest time, on its own clock. `None` if it has no events, and once loading has ended.
    pub fn extent(&self, file: usize) -> Option<TimeRange> {
        *self.loading.extents.get(file)?
    }

    /// When the event that was added last began: roughly how far reading has come.
    pub fn latest_start_ns(&self) -> i64 {
        self.loading.latest_start_ns
    }

    /// Lets tracks that are still short be drawn too.
    pub fn refresh_preview(&mut self) {
        let drafts = self.tracks.iter_mut().filter_map(|track| track.draft.as_deref_mut());
        drafts.for_each(|draft| draft.refresh_sketch(self.layout));
    }

    /// Walks the tracks only once the events since the last walk could have added a 16th; until then it assumes the
    /// worst. So the walks stay cheap with a million tracks or lanes.
    pub fn held_bytes(&mut self) -> u64 {
        let loading = &mut self.loading;
        if loading.files.is_empty() || loading.uncounted_events * EVENT_BYTES >= loading.counted_bytes / 16 {
            loading.counted_bytes = self.tracks.iter().map(Track::held_bytes).sum();
            (loading.counted_tracks, loading.uncounted_events) = (self.tracks.len(), 0);
        }
        let files: u64 = loading.files.iter().map(|file| file.asyncs.held_bytes() + file.flows.held_bytes()).sum();
        let tables =
            self.names.held_bytes() + self.labels.held_bytes() + self.stacks.held_bytes() + self.args.held_bytes();
        let new_tracks = (self.tracks.len() - loading.counted_tracks) * 2 * size_of::<Track>();
        loading.counted_bytes + loading.uncounted_events * EVENT_BYTES + new_tracks as u64 + files + tables
    }
}

#[inline(always)]
fn is_valid(time_ns: i64) -> bool {
    (-MAX_TIME_NS..=MAX_TIME_NS).contains(&time_ns)
}

#[inline(always)]
fn draft(tracks: &mut [Track], track: TrackId) -> &mut Draft {
    tracks[track.index()].draft.get_or_insert_default()
}
