//! Joins packets into streams and cuts those into events.
//!
//! ```text
//! streams 0, 1   records: u16 uid, u16 length, fixed fields, aux blocks. Uid 0 declares a type
//! other streams  one per thread: uid << 1 in one byte, or in two if bit 0 is set; then for a declared type
//!                a 3-byte serial (unless it has none), fixed fields, and aux blocks up to the byte 06 (if it may)
//! uids below 16  entering and leaving a scope: untimed, or with 8 bytes of cycles, or with 7 since the start
//! ```
//!
//! Events cross packets and carry no length, so a stream waits at an event whose type is not declared yet. All streams
//! wait for the clock, which one event on any of them gives.

use super::schema::{Event, EventType, Meaning, integer, take_aux};
use super::session::{Clock, MALFORMED, Session};
use crate::base::error::{Error, Result};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::timeline::TimelineBuilder;

const FIRST_THREAD: u16 = 2;
const SYNC_POINTS: u16 = 0x3fff;
const FIRST_DECLARED_UID: u16 = 16;
const AUX_BLOCK: u8 = 2;
const AUX_END: u8 = 6;

/// An unfinished event larger than this is tried again only once it has doubled, which keeps the retries linear.
const RETRIED_TAIL_BYTES: usize = 64 << 10;

/// `'a` borrows the stream, `'t` the types too.
enum Item<'a, 't> {
    Declaration(&'a [u8]),
    Event(Event<'t>),
    Enter(Stamp),
    Leave(Stamp),
    UntimedScope,
    ShortRecord,
}

#[derive(Clone, Copy)]
pub enum Stamp {
    Cycle(u64),
    SinceStart(u64),
}

enum Stop {
    Unfinished,
    Undeclared(u16),
    Damaged,
}

#[derive(Default)]
struct Stream {
    pending: Vec<u8>,
    /// While the clock is unknown, how much of `pending` has been searched for it.
    searched: usize,
    retry_bytes: usize,
    awaited_uid: Option<u16>,
    /// Of the packet in which reading last got ahead, or of the first.
    offset: u64,
    broken: bool,
}

pub struct Streams {
    protocol: u8,
    streams: Vec<Stream>,
    type_by_uid: Vec<Option<EventType>>,
    /// Streams that wait for a declaration, by its uid.
    waiting: Vec<Vec<u16>>,
    /// Streams that can go on.
    ready: Vec<u16>,
    has_clock: bool,
    session: Session,
    held_bytes: u64,
}

impl Streams {
    pub fn new(protocol: u8, timeline: &mut TimelineBuilder) -> Self {
        Self {
            protocol,
            streams: Vec::new(),
            type_by_uid: Vec::new(),
            waiting: Vec::new(),
            ready: Vec::new(),
            has_clock: false,
            session: Session::new(timeline),
            held_bytes: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.streams.is_empty()
    }

    /// `None` stands for a payload that did not unpack.
    pub fn append(&mut self, id: u16, payload: Option<&[u8]>, offset: u64, out: &mut Recording) {
        if id == SYNC_POINTS {
            return;
        }
        let stream = slot(&mut self.streams, id);
        if stream.pending.is_empty() {
            stream.offset = offset;
        }
        match payload {
            _ if stream.broken => {}
            None => stream.give_up(offset, out),
            Some(payload) => {
                stream.pending.extend_from_slice(payload);
                self.held_bytes += payload.len() as u64;
                if stream.awaited_uid.is_none() && stream.pending.len() >= stream.retry_bytes {
                    self.ready.push(id);
                    self.read_ready(offset, out);
                }
            }
        }
    }

    /// `reported_cut` is whether the user has been told already that the file ends early.
    pub fn finish(&mut self, offset: u64, reported_cut: bool, out: &mut Recording) -> Result<()> {
        self.wake_all();
        self.read_ready(offset, out);
        if self.type_by_uid.is_empty() {
            return Err(Error::damaged("no event in it is readable", offset));
        }
        if !self.has_clock {
            let cause = "The event that gives the clock is missing, so times assume 10,000,000 cycles a second";
            out.warnings.note(WarningKind::Assumed, cause, None);
            self.start_clock();
            self.read_ready(offset, out);
        }
        for stream in self.streams.iter().filter(|stream| !stream.pending.is_empty() && !stream.broken) {
            if stream.awaited_uid.is_some() {
                let cause = "An event's type is never declared, so the rest of its thread is lost";
                out.warnings.note(WarningKind::Skipped, cause, stream.offset);
            } else if !reported_cut {
                out.warnings.note(WarningKind::Truncated, "The last event of a thread is cut short", stream.offset);
            }
        }
        self.session.finish(out);
        Ok(())
    }

    fn start_clock(&mut self) {
        self.has_clock = true;
        self.streams.iter_mut().for_each(|stream| stream.searched = 0);
        self.wake_all();
    }

    fn wake_all(&mut self) {
        self.ready = (0..self.streams.len() as u16).rev().collect();
    }

    fn read_ready(&mut self, offset: u64, out: &mut Recording) {
        while let Some(id) = self.ready.pop() {
            let mut stream = std::mem::take(&mut self.streams[usize::from(id)]);
            let found_clock = self.read(id, &mut stream, offset, out);
            self.streams[usize::from(id)] = stream;
            if found_clock {
                self.start_clock();
            }
        }
    }

    /// True if it stopped because it has found the clock.
    fn read(&mut self, id: u16, stream: &mut Stream, offset: u64, out: &mut Recording) -> bool {
        let (mut bytes, mut done) = (Bytes::new(&stream.pending[stream.searched..]), 0);
        let stop = loop {
            let types = &self.type_by_uid;
            let item = match id < FIRST_THREAD {
                true => take_record(&mut bytes, types),
                false => take_event(&mut bytes, types, self.protocol),
            };
            match item {
                Err(stop) => break stop,
                Ok(Item::Declaration(body)) => self.declare(body, offset, out),
                Ok(Item::Event(event)) if !self.has_clock && event.kind.meaning == Meaning::NewTrace => {
                    if let Some(clock) = Clock::of(event, out.info) {
                        self.session.clock = clock;
                        return true;
                    }
                }
                Ok(_) if !self.has_clock => {}
                Ok(Item::Event(event)) => self.session.event(id, event, offset, out),
                Ok(Item::Enter(stamp)) => self.session.enter(id, stamp, out.timeline),
                Ok(Item::Leave(stamp)) => self.session.leave(id, stamp, out.timeline),
                Ok(Item::UntimedScope) => {}
                Ok(Item::ShortRecord) => out.warnings.note(WarningKind::Skipped, MALFORMED, offset),
            }
            done = bytes.position();
        };
        if done > 0 {
            stream.offset = offset;
        }
        if self.has_clock {
            stream.pending.drain(..done);
            self.held_bytes -= done as u64;
        } else {
            stream.searched += done;
        }
        let tail_bytes = stream.pending.len() - stream.searched;
        stream.retry_bytes = if tail_bytes > RETRIED_TAIL_BYTES { stream.pending.len() + tail_bytes } else { 0 };
        match stop {
            Stop::Undeclared(uid) if stream.awaited_uid.replace(uid) != Some(uid) => {
                slot(&mut self.waiting, uid).push(id);
            }
            Stop::Undeclared(_) => {}
            Stop::Unfinished => stream.awaited_uid = None,
            Stop::Damaged => stream.give_up(offset, out),
        }
        false
    }

    fn declare(&mut self, body: &[u8], offset: u64, out: &mut Recording) {
        match EventType::declared(body, self.protocol) {
            Some((uid, declared)) => {
                *slot(&mut self.type_by_uid, uid) = Some(declared);
                self.ready.append(slot(&mut self.waiting, uid));
            }
            // The search for the clock comes by here too, and each record is to be counted once.
            None if self.has_clock => out.warnings.note(WarningKind::Skipped, MALFORMED, offset),
            None => {}
        }
    }
}

impl Stream {
    /// Nothing marks where the next event starts.
    fn give_up(&mut self, offset: u64, out: &mut Recording) {
        if !std::mem::replace(&mut self.broken, true) {
            out.warnings.note(WarningKind::Skipped, "A packet is damaged, so the rest of its thread is lost", offset);
        }
    }
}

/// The item at `index`, in a list that grows to hold it.
pub fn slot<T: Default>(list: &mut Vec<T>, index: u16) -> &mut T {
    if list.len() <= index.into() {
        list.resize_with(usize::from(index) + 1, T::default);
    }
    &mut list[usize::from(index)]
}

type Taken<'a, 't> = std::result::Result<Item<'a, 't>, Stop>;

fn type_of(uid: u16, types: &[Option<EventType>]) -> std::result::Result<&EventType, Stop> {
    types.get(usize::from(uid)).and_then(Option::as_ref).ok_or(Stop::Undeclared(uid))
}

fn take_record<'a: 't, 't>(bytes: &mut Bytes<'a>, types: &'t [Option<EventType>]) -> Taken<'a, 't> {
    let (uid, length) = bytes.u16_le().zip(bytes.u16_le()).ok_or(Stop::Unfinished)?;
    let body = bytes.take(length).ok_or(Stop::Unfinished)?;
    if uid == 0 {
        return Ok(Item::Declaration(body));
    }
    let kind = type_of(uid, types)?;
    let parts = body.split_at_checked(kind.fixed_bytes);
    Ok(parts.map_or(Item::ShortRecord, |(fixed, aux)| Item::Event(Event { kind, fixed, aux })))
}

fn take_event<'a: 't, 't>(bytes: &mut Bytes<'a>, types: &'t [Option<EventType>], protocol: u8) -> Taken<'a, 't> {
    let is_wide = bytes.rest().first().is_some_and(|first| first & 1 == 1);
    let uid = if is_wide { bytes.u16_le() } else { bytes.u8().map(u16::from) }.ok_or(Stop::Unfinished)? >> 1;
    let mut cycles = |count: u8| bytes.take(count).map(|bytes| integer(bytes, false)).ok_or(Stop::Unfinished);
    let kind = match (uid, protocol) {
        (FIRST_DECLARED_UID.., _) => type_of(uid, types)?,
        (4 | 5, _) => return Ok(Item::UntimedScope),
        (6, 7) => return Ok(Item::Enter(Stamp::Cycle(cycles(8)?))),
        (7, 7) => return Ok(Item::Leave(Stamp::Cycle(cycles(8)?))),
        (8, _) => return Ok(Item::Enter(Stamp::SinceStart(cycles(7)?))),
        (9, 7) | (12, 5 | 6) => return Ok(Item::Leave(Stamp::SinceStart(cycles(7)?))),
        _ => return Err(Stop::Damaged),
    };
    bytes.take(if kind.has_serial() { 3 } else { 0 }).ok_or(Stop::Unfinished)?;
    let fixed = bytes.take(kind.fixed_bytes).ok_or(Stop::Unfinished)?;
    let (rest, mut aux_bytes) = (bytes.rest(), 0);
    while kind.may_have_aux() {
        aux_bytes = rest.len() - bytes.rest().len();
        match *bytes.rest().first().ok_or(Stop::Unfinished)? {
            AUX_BLOCK => take_aux(bytes).ok_or(Stop::Unfinished)?,
            AUX_END => {
                bytes.u8();
                break;
            }
            _ => return Err(Stop::Damaged),
        };
    }
    Ok(Item::Event(Event { kind, fixed, aux: &rest[..aux_bytes] }))
}
