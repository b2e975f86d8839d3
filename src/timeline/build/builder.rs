//! How importers fill the timeline.
//!
//! Events may come in any order. Times are nanoseconds on the file's own clock; one beyond [`MAX_TIME_NS`] is counted
//! and dropped. `args` is the text of a JSON object, or empty.

use super::asyncs::AsyncEvents;
use super::by_track::ByTrack;
use super::draft::Draft;
use super::flow_points::FlowPoints;
use super::pairs::{HalfSlice, Pairing, Side};
use super::runs::Span;
use crate::base::limits::MAX_TIME_NS;
use crate::base::names::{NameId, Names};
use crate::timeline::{
    ArgsId, ArgsStore, AsyncEvent, Binding, Call, CounterUnit, FlowRole, Label, LabelId, Labels, Logs, NewLog, States,
    TimeRange, TrackGroup, TrackGroupId, TrackId, TrackInfo, TrackKind,
};

/// For each name: room for the tables of names to double once more, and later for its row of statistics.
const NAME_BYTES: u64 = 112;

/// For each track: the finished track in place of its draft, and its line in the list of tracks.
const TRACK_BYTES: u64 = 256;

/// How finely slices are packed. Tests use tiny values.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub page_edges: u32,
    /// Slices of one track that are sorted together.
    pub batch_slices: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self { page_edges: 4096, batch_slices: 4096 }
    }
}

/// A file's events that belong to no one track.
#[derive(Debug, Default)]
pub(super) struct FileDraft {
    /// Its earliest and latest time, but for thread states and the log.
    drawn_extent: Option<TimeRange>,
    /// The same of those two.
    system_extent: Option<TimeRange>,
    pub asyncs: AsyncEvents,
    pub flows: FlowPoints,
    pub calls: Vec<Call>,
    pub bad_times: u64,
    pub has_rounded_lengths: bool,
    pub starts_midway: bool,
    /// Tracks that end as further lanes of another, each with that other.
    pub lanes: Vec<(TrackId, TrackId)>,
}

impl FileDraft {
    pub fn extent(&self) -> Option<TimeRange> {
        self.drawn_extent.into_iter().chain(self.system_extent).reduce(TimeRange::union)
    }
}

#[derive(Default)]
pub struct TimelineBuilder {
    pub names: Names,
    pub labels: Labels,
    pub(super) args: ArgsStore,
    pub(super) groups: Vec<TrackGroup>,
    pub(super) tracks: ByTrack<TrackInfo>,
    /// One for each track; `None` before its first event.
    pub(super) drafts: ByTrack<Option<Box<Draft>>>,
    pub(super) logs: Logs,
    pub(super) files: Vec<FileDraft>,
    pub(super) layout: Layout,
    /// The file that events are added to.
    file: usize,
    keep_from_ns: Option<i64>,
    /// When the event that was added last began: roughly how far reading has come.
    pub latest_start_ns: i64,
    /// Of the lists that double as they grow and are sorted at the end: edges, counter values and calls.
    unsorted_bytes: u64,
}

impl TimelineBuilder {
    pub fn with_layout(layout: Layout) -> Self {
        Self { layout, ..Self::default() }
    }

    /// Starts the next file. Its events that end before `keep_from_ns` are dropped.
    pub fn begin_file(&mut self, keep_from_ns: Option<i64>) {
        self.file = self.files.len();
        self.files.push(FileDraft::default());
        self.keep_from_ns = keep_from_ns;
    }

    /// For slices that are derived from a file once all have been read.
    pub fn return_to_file(&mut self, file: usize) {
        self.file = file;
    }

    /// Forgets the latest file, which turned out to be no recording and has added nothing.
    pub fn abandon_file(&mut self) {
        self.files.pop();
    }

    pub fn group(&self, id: TrackGroupId) -> &TrackGroup {
        &self.groups[id.0 as usize]
    }

    pub fn name_of(&self, label: LabelId) -> &str {
        self.names.get(self.labels.get(label).name)
    }

    pub fn add_group(&mut self, name: &str) -> TrackGroupId {
        self.groups.push(TrackGroup { file: self.file, name: self.names.intern(name), pid: None, order: [0; 2] });
        TrackGroupId(self.groups.len() as u32 - 1)
    }

    pub fn group_mut(&mut self, id: TrackGroupId) -> &mut TrackGroup {
        &mut self.groups[id.0 as usize]
    }

    /// A track that stays empty is not shown.
    pub fn add_track(&mut self, group: TrackGroupId, name: &str, kind: TrackKind) -> TrackId {
        self.drafts.push(None, false);
        self.tracks.push(TrackInfo::new(group, self.names.intern(name), kind), false)
    }

    /// A track that is numbered after those of all files, their async ones included. Links name tracks by number, so a
    /// new sort of track in a format that opened before must be late.
    ///
    /// It is not drawn while loading. Whoever keeps its id past loading passes it through `Timeline::settled`.
    pub fn add_late_track(&mut self, group: TrackGroupId, name: &str, kind: TrackKind) -> TrackId {
        self.drafts.push(None, true);
        self.tracks.push(TrackInfo::new(group, self.names.intern(name), kind), true)
    }

    /// The groups of the file that is being read.
    pub fn groups_of_file(&self) -> impl Iterator<Item = (TrackGroupId, &TrackGroup)> {
        (0..).map(TrackGroupId).zip(&self.groups).filter(|(_, group)| group.file == self.file)
    }

    /// The tracks of the file that is being read.
    pub fn tracks_of_file(&self) -> impl Iterator<Item = (TrackId, &TrackInfo)> {
        self.tracks.iter().filter(|(_, track)| self.group(track.group).file == self.file)
    }

    /// A place for slices that lie below those of `track`, and nest in none of them.
    pub fn add_lane(&mut self, track: TrackId) -> TrackId {
        let TrackInfo { group, kind, .. } = self.tracks[track];
        let lane = self.add_track(group, "", kind);
        self.file_draft().lanes.push((lane, track));
        lane
    }

    /// Says that the file rounds a slice's start and its length apart, so that its end can be one step late.
    pub fn note_rounded_lengths(&mut self) {
        self.file_draft().has_rounded_lengths = true;
    }

    /// Says that the recorder joins a running program, so that an end with no begin is nothing to warn of.
    pub fn expect_missing_begins(&mut self) {
        self.file_draft().starts_midway = true;
    }

    pub fn track(&self, id: TrackId) -> &TrackInfo {
        &self.tracks[id]
    }

    pub fn track_mut(&mut self, id: TrackId) -> &mut TrackInfo {
        &mut self.tracks[id]
    }

    pub fn rename_track(&mut self, id: TrackId, name: &str) {
        self.tracks[id].name = self.names.intern(name);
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
            draft(&mut self.drafts, track).slices.add(Span::finished(start_ns, end_ns, label, args), self.layout);
        }
    }

    /// [`Self::add_slice`], with the time for which its thread was running. That is shown among its arguments.
    #[inline]
    pub fn add_slice_with_cpu_time(
        &mut self,
        track: TrackId,
        label: LabelId,
        time: TimeRange,
        cpu_ns: i64,
        args: &[u8],
    ) {
        if self.admit(time.from, time.to, &[]).is_some() {
            let args = self.args.add_with_cpu_time(args, cpu_ns.clamp(0, MAX_TIME_NS) as u64);
            draft(&mut self.drafts, track).slices.add(Span::finished(time.from, time.to, label, args), self.layout);
        }
    }

    /// A slice that was still running at the end of `time`, where a recording ended or was cut.
    pub fn add_cut_slice(&mut self, track: TrackId, label: LabelId, time: TimeRange, args: &[u8]) {
        if let Some(args) = self.admit(time.from, time.to, args) {
            let span = Span::finished(time.from, time.to, label, args).unfinished(time.to);
            draft(&mut self.drafts, track).slices.add(span, self.layout);
        }
    }

    /// A whole slice from a reader that pairs by itself and so adds children before their parents.
    #[inline]
    pub fn add_closed_slice(&mut self, track: TrackId, label: LabelId, start_ns: i64, end_ns: i64, args: &[u8]) {
        if let Some(args) = self.admit(start_ns, end_ns, args) {
            draft(&mut self.drafts, track).closed.add(Span::finished(start_ns, end_ns, label, args), self.layout);
        }
    }

    /// A slice that never ends; outermost first.
    pub fn add_unfinished_slice(&mut self, track: TrackId, label: LabelId, start_ns: i64, args: &[u8]) {
        if self.extend_to(start_ns) {
            let span = Span::finished(start_ns, start_ns, label, self.args.add(args));
            draft(&mut self.drafts, track).endless.push(span);
        }
    }

    /// Opens a slice. Begins and ends are paired in time order, and those of equal time in the order of adding.
    #[inline(never)]
    pub fn add_begin(&mut self, track: TrackId, label: LabelId, time_ns: i64, args: &[u8]) {
        self.add_half(track, Side::Begin(label), time_ns, args);
    }

    /// Closes the innermost open slice named `name`, or with [`NameId::EMPTY`] the innermost of all.
    ///
    /// Where none has the name, it is a stray end, unless the track's ends are named otherwise than its begins.
    #[inline(never)]
    pub fn add_end(&mut self, track: TrackId, name: NameId, time_ns: i64, args: &[u8]) {
        self.add_half(track, Side::End(name), time_ns, args);
    }

    /// Each side has its own copy, in which the edge stays in registers.
    #[inline(always)]
    fn add_half(&mut self, track: TrackId, side: Side, time_ns: i64, args: &[u8]) {
        // An edge before the kept range still pairs, since its slice may reach into the range.
        let args = self.admit(time_ns, time_ns, args).unwrap_or(ArgsId::NONE);
        if is_valid(time_ns) {
            let keep_from_ns = self.keep_from_ns();
            let mut pairing = Pairing { labels: &self.labels, args: &mut self.args, layout: self.layout };
            let pairs = draft(&mut self.drafts, track).pairs.get_or_insert_default();
            self.unsorted_bytes -= pairs.bytes_to_finish();
            pairs.add(HalfSlice { time_ns, side, args }, keep_from_ns, &mut pairing);
            self.unsorted_bytes += pairs.bytes_to_finish();
            if time_ns < keep_from_ns && matches!(side, Side::Begin(_)) {
                self.extend_to(time_ns);
            }
        }
    }

    pub fn add_instant(&mut self, track: TrackId, label: LabelId, time_ns: i64, args: &[u8]) {
        if let Some(args) = self.admit(time_ns, time_ns, args) {
            draft(&mut self.drafts, track).instants.add(Span::finished(time_ns, time_ns, label, args), self.layout);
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
            draft(&mut self.drafts, track).counter_values.push((time_ns, value));
            self.unsorted_bytes += size_of::<(i64, f64)>() as u64;
        }
    }

    pub fn set_counter_unit(&mut self, track: TrackId, unit: CounterUnit) {
        draft(&mut self.drafts, track).counter_unit = unit;
    }

    /// One point of the flow that `key` names within this file.
    pub fn add_flow_point(&mut self, key: &str, role: FlowRole, track: TrackId, time_ns: i64, binding: Binding) {
        if self.admit(time_ns, time_ns, &[]).is_some() {
            self.file_draft().flows.add(key, role, track, time_ns, binding);
        }
    }

    /// Gives a thread's own track all its states.
    pub fn set_states(&mut self, track: TrackId, states: States) {
        if states.extent().is_some_and(|extent| self.extend_system_over(extent)) {
            draft(&mut self.drafts, track).states = Some(states.into());
        }
    }

    /// Says who answered a call. The slices of its two sides are added like any others.
    pub fn add_call(&mut self, call: Call) {
        if [call.caller, call.server].iter().all(|side| self.admit(side.time.from, side.time.to, &[]).is_some()) {
            self.file_draft().calls.push(call);
            self.unsorted_bytes += size_of::<Call>() as u64;
        }
    }

    /// A line of the log. It is on no track, and counts as no instant.
    pub fn add_log(&mut self, log: &NewLog) {
        if log.time_ns >= self.keep_from_ns()
            && self.extend_system_over(TimeRange { from: log.time_ns, to: log.time_ns })
        {
            self.logs.add(log, self.names.intern(log.tag), self.file);
        }
    }

    /// Events that end before this time are dropped.
    pub fn keep_from_ns(&self) -> i64 {
        self.keep_from_ns.unwrap_or(i64::MIN)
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
        let file = self.file;
        let extent = self.files[file].drawn_extent.get_or_insert(TimeRange { from, to });
        *extent = TimeRange { from: extent.from.min(from), to: extent.to.max(to) };
        self.latest_start_ns = from;
        true
    }

    fn extend_system_over(&mut self, time: TimeRange) -> bool {
        let (file, is_possible) = (self.file_draft(), is_valid(time.from) && is_valid(time.to));
        file.bad_times += u64::from(!is_possible);
        if is_possible {
            file.system_extent = Some(file.system_extent.map_or(time, |extent| extent.union(time)));
        }
        is_possible
    }

    /// Packs the arguments of an event that is to be kept.
    #[inline(always)]
    fn admit(&mut self, start_ns: i64, end_ns: i64, args: &[u8]) -> Option<ArgsId> {
        let wanted = self.keep_from_ns.is_none_or(|keep_from_ns| end_ns >= keep_from_ns);
        (wanted && self.extend_over(start_ns, end_ns)).then(|| self.args.add(args))
    }

    fn file_draft(&mut self) -> &mut FileDraft {
        let file = self.file;
        &mut self.files[file]
    }

    /// A file's earliest and latest time, on its own clock. `None` if it has no events.
    pub fn extent(&self, file: usize) -> Option<TimeRange> {
        self.files.get(file)?.extent()
    }

    /// Links of version 1 count their times from a start that leaves out thread states and the log.
    pub fn extent_for_old_links(&self, file: usize) -> Option<TimeRange> {
        self.files.get(file)?.drawn_extent.or(self.extent(file))
    }

    /// About how much more memory it takes to finish with what has been added, and to answer a first question.
    pub fn bytes_to_finish(&self) -> u64 {
        let files = self.files.iter().map(|file| file.asyncs.bytes_to_pair() + file.flows.bytes_to_connect());
        let tables = self.names.count() as u64 * NAME_BYTES + self.tracks.count() as u64 * TRACK_BYTES;
        files.sum::<u64>() + tables + self.unsorted_bytes + self.logs.bytes_to_finish()
    }
}

#[inline(always)]
fn is_valid(time_ns: i64) -> bool {
    (-MAX_TIME_NS..=MAX_TIME_NS).contains(&time_ns)
}

#[inline(always)]
fn draft(drafts: &mut ByTrack<Option<Box<Draft>>>, track: TrackId) -> &mut Draft {
    drafts[track].get_or_insert_default()
}
