//! A finished track: its lanes of slices and instants and its thread's states, or its counter.

use std::ops::{Deref, Range};

use crate::timeline::{Counter, Lane, States, TrackInfo};

#[derive(Debug)]
pub struct Track {
    pub(crate) info: TrackInfo,
    pub(crate) counter: Option<Box<Counter>>,
    pub(crate) states: Option<Box<States>>,
    /// The instants, if there are any, then the slices.
    pub(crate) lanes: Vec<Lane>,
    pub(crate) has_instants: bool,
}

impl Deref for Track {
    type Target = TrackInfo;

    fn deref(&self) -> &TrackInfo {
        &self.info
    }
}

impl Track {
    /// Moves the lanes to the clock that starts at `origin_ns`.
    pub(crate) fn new(info: TrackInfo, instants: Vec<Lane>, mut lanes: Vec<Lane>, origin_ns: i64) -> Self {
        let has_instants = !instants.is_empty();
        lanes.reserve_exact(instants.len());
        lanes.splice(..0, instants);
        let mut first_row = 0;
        for lane in &mut lanes {
            lane.rebase(origin_ns);
            lane.first_row = first_row;
            first_row += lane.depths;
        }
        Self { info, counter: None, states: None, lanes, has_instants }
    }

    /// Adds lanes of slices below its own.
    pub(crate) fn take_lanes(&mut self, lanes: Vec<Lane>) {
        for mut lane in lanes {
            lane.first_row = self.rows();
            self.lanes.push(lane);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.is_empty() && self.counter.is_none() && self.states.is_none()
    }

    /// What the scheduler did with its thread. Only a thread's own track has them; see `Timeline::thread_of`.
    pub fn states(&self) -> Option<&States> {
        self.states.as_deref()
    }

    pub fn counter(&self) -> Option<&Counter> {
        self.counter.as_deref()
    }

    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    pub fn holds_instants(&self, lane: usize) -> bool {
        self.has_instants && lane == 0
    }

    pub fn rows(&self) -> u32 {
        self.lanes.last().map_or(0, |lane| lane.first_row + lane.depths)
    }

    /// The index of the lane that is drawn on `row`.
    pub fn lane_at(&self, row: u32) -> usize {
        self.lanes.partition_point(|lane| lane.first_row + lane.depths <= row)
    }

    /// The lanes to draw on these rows.
    pub fn lanes_on(&self, rows: Range<u32>) -> impl Iterator<Item = (usize, &Lane)> {
        let first = self.lane_at(rows.start);
        (first..).zip(&self.lanes[first..]).take_while(move |(_, lane)| lane.first_row < rows.end)
    }
}
