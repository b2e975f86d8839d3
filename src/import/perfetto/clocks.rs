//! Puts the times of all clocks on one.
//!
//! Clocks 64 to 127 belong to the sequence that wrote the snapshot. Only snapshots that came earlier in the file are
//! used, so that events can be drawn as they are read; for the same reason the first event fixes the trace's clock.

use std::ops::Range;

use super::index::{Index, find_or_add};
use super::schema::builtin_clock::{BOOTTIME, MONOTONIC, REALTIME};
use super::schema::{clock, clock_snapshot, remote_clock_sync};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, pick};

/// A clock's key has its id in these bits, and its machine above them.
const CLOCK_BITS: u64 = u32::MAX as u64;

const SEQUENCE_CLOCKS: Range<u64> = 64..128;

/// Every pair of a snapshot's clocks is linked, so only its first few are.
const LINKED_CLOCKS: usize = 12;

/// Exchanges with another machine that lie further apart are of different rounds.
const SYNC_ROUND_NS: i128 = 10_000_000_000;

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
    #[inline(always)]
    pub fn stamp(&mut self, clock: Option<u64>, timestamp: u64) -> Option<(Option<u64>, i64)> {
        let Some(id) = clock.filter(|id| SEQUENCE_CLOCKS.contains(id)) else {
            return Some((clock.filter(|id| *id != 0), timestamp as i64));
        };
        let clock = self.0.iter_mut().find(|clock| clock.id == id)?;
        let mut time_ns = in_ns(timestamp as i64, clock.unit_ns);
        if let Some(running_ns) = &mut clock.running_ns {
            *running_ns = running_ns.saturating_add(time_ns);
            time_ns = *running_ns;
        }
        Some(clock.partner.map_or((Some(id), time_ns), |(id, ahead_ns)| (Some(id), time_ns.saturating_add(ahead_ns))))
    }
}

/// WebAssembly has no quick way to see a product overflow, and these are mostly too small for that.
#[inline(always)]
fn in_ns(count: i64, unit_ns: i64) -> i64 {
    #[inline(never)]
    fn great(count: i64, unit_ns: i64) -> i64 {
        count.saturating_mul(unit_ns)
    }
    if (count | unit_ns) >> 31 == 0 { count * unit_ns } else { great(count, unit_ns) }
}

#[derive(Default)]
pub struct Clocks {
    /// Whose packet is being read. Each machine has clocks of its own.
    pub machine: u64,
    declared: Option<u64>,
    /// `None` until the first event.
    trace_clock: Option<u64>,
    /// Whether the file says which that is. Otherwise its times may count from anything.
    is_stated: bool,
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
        for (index, a) in shared.iter().enumerate() {
            for b in shared[..index].iter().filter(|b| b.clock != a.clock) {
                self.link((self.key(a.clock), a.time_ns), (self.key(b.clock), b.time_ns));
            }
        }
    }

    /// The bundles of all processors repeat such readings, in no order; only newer ones are kept.
    pub fn tie_to_boot(&mut self, clock: u64, time_ns: i64, boot_ns: i64) {
        let (clock, boot) = (self.key(clock), self.key(BOOTTIME));
        let latest = self.link_by_pair.get(&(clock, boot)).and_then(|&index| self.links[index as usize].last());
        if latest.is_none_or(|latest| latest.0 < time_ns) {
            self.link((clock, time_ns), (boot, boot_ns));
        }
    }

    /// Ties this machine's clocks to the host's. In each exchange the machine reads its clock and then the host does,
    /// so of two in a row the middle readings each lie halfway between the other side's.
    pub fn add_remote_sync(&mut self, sync: Field) {
        for id in REALTIME..=BOOTTIME {
            let reading = |snapshot: Field| {
                let clock =
                    snapshot.each(clock_snapshot::CLOCKS).find(|clock| clock.get(clock::CLOCK_ID).value == id)?;
                Some(i128::from(clock.get(clock::TIMESTAMP).value as i64))
            };
            let exchanges = sync.each(remote_clock_sync::SYNCED_CLOCKS).filter_map(|exchange| {
                pick! { exchange => client_clocks = 2, host_clocks = 3 }
                reading(client_clocks).zip(reading(host_clocks))
            });
            let exchanges: Vec<_> = exchanges.collect();
            let Some(&(client_ns, host_ns)) = exchanges.first().filter(|_| self.machine != 0) else { continue };
            let rounds = exchanges.windows(2).filter(|pair| (pair[1].0 - pair[0].0).abs() <= SYNC_ROUND_NS);
            let leads = rounds.map(|pair| (3 * pair[0].1 + pair[1].1 - pair[0].0 - 3 * pair[1].0) / 4);
            let (sum_ns, count) = leads.fold((0, 0), |(sum_ns, count), lead_ns| (sum_ns + lead_ns, count + 1));
            let host_ns = if count == 0 { host_ns } else { client_ns + sum_ns / count };
            self.link((self.key(id), client_ns as i64), (id, host_ns as i64));
        }
    }

    /// Takes the keys of two clocks, each with its time at one moment.
    fn link(&mut self, a: (u64, i64), b: (u64, i64)) {
        for ((from, from_ns), (to, to_ns)) in [(a, b), (b, a)] {
            let index = find_or_add(&mut self.link_by_pair, (from, to), &mut self.links, Vec::new);
            self.links[index].push((from_ns, to_ns.saturating_sub(from_ns)));
        }
    }

    /// A timestamp on a shared clock, in nanoseconds.
    #[inline(always)]
    pub fn scaled(&self, clock: Option<u64>, timestamp: u64) -> u64 {
        if self.unit_by_clock.is_empty() { timestamp } else { self.scaled_by_unit(clock, timestamp) }
    }

    #[inline(never)]
    fn scaled_by_unit(&self, clock: Option<u64>, timestamp: u64) -> u64 {
        let unit_ns = clock.and_then(|clock| self.unit_by_clock.get(&(self.machine, clock)));
        unit_ns.map_or(timestamp, |&unit_ns| timestamp.saturating_mul(unit_ns.into()))
    }

    /// With no clock the time is on the trace's already. One that cannot be converted is kept, and counted.
    #[inline(always)]
    pub fn trace_time(&mut self, clock: Option<u64>, time_ns: i64) -> i64 {
        let clock = clock.or((self.machine != 0).then_some(BOOTTIME)).map(|clock| self.key(clock));
        match (clock, self.trace_clock) {
            (Some(clock), Some(target)) if clock == target => time_ns,
            (None, Some(_)) => time_ns,
            _ => self.convert_to_trace(clock, time_ns),
        }
    }

    #[inline(never)]
    fn convert_to_trace(&mut self, clock: Option<u64>, time_ns: i64) -> i64 {
        let is_first = self.trace_clock.is_none();
        let target = *self.trace_clock.get_or_insert(self.declared.unwrap_or(BOOTTIME));
        self.is_stated |= is_first && (clock.is_some() || !self.links.is_empty());
        let converted = clock.map_or(Some(time_ns), |clock| self.convert(clock, target, time_ns));
        match converted {
            None if is_first => self.trace_clock = clock,
            None => self.unconverted += 1,
            Some(_) => {}
        }
        converted.unwrap_or(time_ns)
    }

    /// Between machines it goes by a clock that they have synchronised, or else takes their wall clocks to agree.
    fn convert(&self, from: u64, to: u64, time_ns: i64) -> Option<i64> {
        let (here, there) = (from & !CLOCK_BITS, to & !CLOCK_BITS);
        if here == there {
            return self.convert_on_machine(from, to, time_ns);
        }
        let across = |hub, is_synchronised: bool| {
            let time_ns = self.convert_on_machine(from, here | hub, time_ns)?;
            let time_ns = if is_synchronised { self.step(here | hub, there | hub, time_ns)? } else { time_ns };
            self.convert_on_machine(there | hub, to, time_ns)
        };
        (REALTIME..=BOOTTIME).rev().find_map(|hub| across(hub, true)).or_else(|| across(REALTIME, false))
    }

    /// Directly, or by way of one of the system's clocks.
    fn convert_on_machine(&self, from: u64, to: u64, time_ns: i64) -> Option<i64> {
        let by_way_of = |hub| self.step(hub, to, self.step(from, hub, time_ns)?);
        let mut hubs = (REALTIME..=BOOTTIME).rev().map(|hub| from & !CLOCK_BITS | hub);
        self.step(from, to, time_ns).or_else(|| hubs.find_map(by_way_of))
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
        out.info.clock = match self.trace_clock.filter(|_| self.is_stated) {
            Some(BOOTTIME) => Some("boot"),
            Some(MONOTONIC) => Some("monotonic"),
            _ => None,
        };
        let cause = "Times on a clock that no earlier snapshot ties to the trace's were taken as they are";
        out.warnings.count(WarningKind::Assumed, cause, self.unconverted, None);
    }
}
