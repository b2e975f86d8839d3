//! Puts the times of all clocks on one.
//!
//! Clocks 64 to 127 belong to the sequence that wrote the snapshot. Only snapshots that came earlier in the file are
//! used, so that events can be drawn as they are read; for the same reason the first event fixes the trace's clock.

use std::ops::Range;

use super::index::{Index, find_or_add};
use super::schema::builtin_clock::{BOOTTIME, REALTIME};
use super::schema::{clock, clock_snapshot};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::Field;

const SEQUENCE_CLOCKS: Range<u64> = 64..128;

/// Every pair of a snapshot's clocks is linked, so only its first few are.
const LINKED_CLOCKS: usize = 12;

#[derive(Clone, Copy)]
struct Reading {
    clock: u64,
    time_ns: i64,
}

struct SequenceClock {
    id: u64,
    unit_ns: i64,
    /// The latest time, if timestamps are deltas.
    running_ns: Option<i64>,
    /// A shared clock from the same snapshot, and how far that is ahead.
    partner: Option<(u64, i64)>,
}

#[derive(Default)]
pub struct SequenceClocks(Vec<SequenceClock>);

impl SequenceClocks {
    /// A packet's timestamp as a shared clock and nanoseconds on it. Advances an incremental clock.
    /// `None` on a clock of the sequence that no snapshot has defined.
    #[inline]
    pub fn stamp(&mut self, clock: Option<u64>, timestamp: u64) -> Option<(Option<u64>, i64)> {
        let Some(id) = clock.filter(|id| SEQUENCE_CLOCKS.contains(id)) else {
            return Some((clock.filter(|id| *id != 0), timestamp as i64));
        };
        let clock = self.0.iter_mut().find(|clock| clock.id == id)?;
        let mut time_ns = (timestamp as i64).saturating_mul(clock.unit_ns);
        if let Some(running_ns) = &mut clock.running_ns {
            *running_ns = running_ns.saturating_add(time_ns);
            time_ns = *running_ns;
        }
        Some(clock.partner.map_or((Some(id), time_ns), |(id, ahead_ns)| (Some(id), time_ns.saturating_add(ahead_ns))))
    }
}

#[derive(Default)]
pub struct Clocks {
    /// Whose packet is being read. Each machine has clocks of its own.
    pub machine: u64,
    declared: Option<u64>,
    /// `None` until the first event.
    trace_clock: Option<u64>,
    link_by_pair: Index,
    /// For a pair of clocks, at each snapshot: the time on the first, and how far the second is ahead.
    links: Vec<Vec<(i64, i64)>>,
    /// Nanoseconds per unit, of shared clocks that count in another.
    unit_by_clock: Index,
    unconverted: u64,
}

impl Clocks {
    fn key(&self, clock: u64) -> u64 {
        self.machine << 32 ^ clock
    }

    pub fn add_snapshot(&mut self, snapshot: Field, own: &mut SequenceClocks) {
        let primary = snapshot.get(clock_snapshot::PRIMARY_TRACE_CLOCK).value;
        if primary != 0 && self.machine == 0 {
            self.declared = Some(primary);
        }
        let readings = || {
            snapshot.each(clock_snapshot::CLOCKS).map(|clock| {
                let [id, time, is_incremental, unit] =
                    clock.pick([clock::CLOCK_ID, clock::TIMESTAMP, clock::IS_INCREMENTAL, clock::UNIT_MULTIPLIER_NS]);
                let unit_ns = (unit.value as i64).max(1);
                let reading = Reading { clock: id.value, time_ns: (time.value as i64).saturating_mul(unit_ns) };
                (reading, unit_ns, is_incremental.value != 0)
            })
        };
        let is_own = |reading: &Reading| SEQUENCE_CLOCKS.contains(&reading.clock);
        let shared: Vec<_> =
            readings().map(|all| all.0).filter(|reading| !is_own(reading)).take(LINKED_CLOCKS).collect();
        let target = self.trace_clock.or(self.declared).unwrap_or(BOOTTIME);
        let partner = shared.iter().find(|reading| self.key(reading.clock) == target).or(shared.first());
        for (reading, unit_ns, is_incremental) in readings() {
            if is_own(&reading) {
                own.0.retain(|clock| clock.id != reading.clock);
                own.0.push(SequenceClock {
                    id: reading.clock,
                    unit_ns,
                    running_ns: is_incremental.then_some(reading.time_ns),
                    partner: partner.map(|partner| (partner.clock, partner.time_ns.saturating_sub(reading.time_ns))),
                });
            } else if let Ok(unit_ns @ 2..) = u32::try_from(unit_ns) {
                self.unit_by_clock.insert((self.machine, reading.clock), unit_ns);
            }
        }
        for from in &shared {
            shared.iter().filter(|to| to.clock != from.clock).for_each(|to| self.link(*from, *to));
        }
    }

    fn link(&mut self, from: Reading, to: Reading) {
        let pair = (self.key(from.clock), self.key(to.clock));
        let index = find_or_add(&mut self.link_by_pair, pair, &mut self.links, Vec::new);
        self.links[index].push((from.time_ns, to.time_ns.saturating_sub(from.time_ns)));
    }

    /// A timestamp on a shared clock, in nanoseconds.
    #[inline]
    pub fn scaled(&self, clock: Option<u64>, timestamp: u64) -> u64 {
        let unit_ns = clock.and_then(|clock| self.unit_by_clock.get(&(self.machine, clock)));
        unit_ns.map_or(timestamp, |&unit_ns| timestamp.saturating_mul(unit_ns.into()))
    }

    /// With no clock the time is on the trace's already. One that cannot be converted is kept, and counted.
    #[inline]
    pub fn trace_time(&mut self, clock: Option<u64>, time_ns: i64) -> i64 {
        let clock = clock.or((self.machine != 0).then_some(BOOTTIME)).map(|clock| self.key(clock));
        match (clock, self.trace_clock) {
            (Some(clock), Some(target)) if clock == target => time_ns,
            (None, Some(_)) => time_ns,
            _ => self.convert_to_trace(clock, time_ns),
        }
    }

    fn convert_to_trace(&mut self, clock: Option<u64>, time_ns: i64) -> i64 {
        let is_first = self.trace_clock.is_none();
        let target = *self.trace_clock.get_or_insert(self.declared.unwrap_or(BOOTTIME));
        let converted = clock.map_or(Some(time_ns), |clock| self.convert(clock, target, time_ns));
        match converted {
            None if is_first => self.trace_clock = clock,
            None => self.unconverted += 1,
            Some(_) => {}
        }
        converted.unwrap_or(time_ns)
    }

    /// Directly, or by way of one of the system's clocks.
    fn convert(&self, from: u64, to: u64, time_ns: i64) -> Option<i64> {
        let by_way_of = |hub| self.step(self.key(hub), to, self.step(from, self.key(hub), time_ns)?);
        self.step(from, to, time_ns).or_else(|| (REALTIME..=BOOTTIME).rev().find_map(by_way_of))
    }

    /// By the last snapshot that is not later, or else by the first.
    fn step(&self, from: u64, to: u64, time_ns: i64) -> Option<i64> {
        if from == to {
            return Some(time_ns);
        }
        let link = &self.links[*self.link_by_pair.get(&(from, to))? as usize];
        let (_, ahead_ns) = link[link.partition_point(|snapshot| snapshot.0 <= time_ns).saturating_sub(1)];
        Some(time_ns.saturating_add(ahead_ns))
    }

    pub fn finish(&self, out: &mut Recording) {
        out.info.wall_clock_ns = self.trace_clock.and_then(|clock| self.convert(clock, REALTIME, 0));
        let cause = "Times on a clock that no earlier snapshot ties to the trace's were taken as they are";
        out.warnings.count(WarningKind::Assumed, cause, self.unconverted, None);
    }
}
