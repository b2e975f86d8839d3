//! Joins packets into streams and cuts those into events.
//!
//! ```text
//! streams 0, 1   records: u16 uid, u16 length, fixed fields, aux blocks. Uid 0 declares a type
//! other streams  one per thread: uid << 1 in one byte, or in two if bit 0 is set; then for a declared type
//!                a 3-byte serial (unless it has none), fixed fields, and aux blocks up to the byte 06 (if it may)
//! uids below 16  entering and leaving a scope: untimed, or with 8 bytes of cycles, or with 7 since the start
//!                (before protocol 7, since the thread's previous one)
//! ```
//!
//! Events cross packets and carry no length, so a stream waits at an event whose type is not declared yet. All streams
//! wait for the clock, which one event on any of them gives.

use super::clock::{Clock, Stamp};
use super::schema::{Event, EventType, Meaning, integer, slot, take_aux};
use super::session::{MALFORMED, Session};
use crate::base::error::{Error, Result};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::source::Input;
use crate::timeline::TimelineBuilder;

const FIRST_THREAD: u16 = 2;
const SYNC_POINTS: u16 = 0x3fff;
const FIRST_DECLARED_UID: u16 = 16;
const AUX_BLOCK: u8 = 2;
const AUX_END: u8 = 6;

/// A byte counts when it is appended and when it is read. A scope takes about five, so this is some 50,000 scopes.
const WORK_PER_STEP: usize = 512 << 10;
const PACKET_WORK: usize = 16;

/// An unfinished event larger than this is tried again only once it has doubled, which keeps the retries linear.
const RETRIED_TAIL_BYTES: usize = 64 << 10;

/// `'a` borrows the stream, `'t` the types too.
enum StreamItem<'a, 't> {
    Declaration(&'a [u8]),
    Event(Event<'t>),
    Enter(Stamp),
    Leave(Stamp),
    UntimedScope,
    ShortRecord,
}

enum Stop {
    Unfinished,
    Undeclared(u16),
    Damaged,
    PauseIsDue,
}

#[derive(Default)]
struct Stream {
    pending: Vec<u8>,
    /// How much of `pending` has been read, or only searched while the clock is unknown.
    position: usize,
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
    /// Bytes appended and read since the last pause.
    work: usize,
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
            work: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.streams.is_empty()
    }

    /// `None` stands for a payload that did not unpack.
    pub fn append(&mut self, id: u16, payload: Option<&[u8]>, offset: u64, out: &mut Recording) {
        self.work += PACKET_WORK + payload.map_or(u16::MAX.into(), <[u8]>::len);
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
                if stream.awaited_uid.is_none() && stream.pending.len() >= stream.retry_bytes {
                    self.ready.push(id);
                }
            }
        }
    }

    /// `reported_cut` is whether the user has been told already that the file ends early.
    pub async fn finish(mut self, reported_cut: bool, input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
        let offset = input.offset();
        self.wake_all();
        self.read_ready(offset, input, out).await;
        if self.type_by_uid.is_empty() {
            return Err(Error::damaged("no event in it is readable", offset));
        }
        if !self.has_clock {
            let cause = "The event that gives the clock is missing, so times assume 10,000,000 cycles a second";
            out.warnings.note(WarningKind::Assumed, cause, None);
            self.start_clock();
            self.read_ready(offset, input, out).await;
        }
        for stream in self.streams.iter().filter(|stream| !stream.pending.is_empty() && !stream.broken) {
            if stream.awaited_uid.is_some() {
                let cause = "An event's type is never declared, so the rest of its thread is lost";
                out.warnings.note(WarningKind::Skipped, cause, stream.offset);
            } else if !reported_cut && !out.out_of_memory {
                out.warnings.note(WarningKind::Truncated, "The last event of a thread is cut short", stream.offset);
            }
        }
        self.session.finish(out).await;
        Ok(())
    }

    fn start_clock(&mut self) {
        self.has_clock = true;
        self.streams.iter_mut().for_each(|stream| stream.position = 0);
        self.wake_all();
    }

    fn wake_all(&mut self) {
        self.ready = (0..self.streams.len() as u16).rev().collect();
    }

    /// Reads the streams that can go on, as far as the budget allows. `offset` is that of the latest packet.
    pub async fn read_ready(&mut self, offset: u64, input: &mut Input, out: &mut Recording<'_>) {
        loop {
            if self.work >= WORK_PER_STEP {
                self.work = 0;
                out.pause(input.progress()).await;
                // What waits for the clock is kept room to be read in.
                let unread = self.streams.iter().filter(|_| !self.has_clock).map(|stream| stream.pending.len() as u64);
                if out.spare_bytes() <= unread.sum() {
                    if !out.out_of_memory {
                        out.stop_at_budget(input);
                    }
                    return;
                }
            }
            let Some(id) = self.ready.pop() else { return };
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
        let (mut bytes, mut done) = (Bytes::new(&stream.pending[stream.position..]), 0);
        let stop = loop {
            if self.work + done >= WORK_PER_STEP {
                break Stop::PauseIsDue;
            }
            let types = &self.type_by_uid;
            let item = match id < FIRST_THREAD {
                true => take_record(&mut bytes, types),
                false => take_event(&mut bytes, types, self.protocol),
            };
            match item {
                Err(stop) => break stop,
                Ok(StreamItem::Declaration(body)) => self.declare(body, offset, out),
                Ok(StreamItem::Event(event)) if !self.has_clock && event.kind.meaning == Meaning::NewTrace => {
                    if let Some(clock) = Clock::of(event, out.info) {
                        self.session.clock = clock;
                        return true;
                    }
                }
                Ok(_) if !self.has_clock => {}
                Ok(StreamItem::Event(event)) => self.session.event(id, event, offset, out),
                Ok(StreamItem::Enter(stamp)) => self.session.enter(id, stamp, out.timeline),
                Ok(StreamItem::Leave(stamp)) => self.session.leave(id, stamp, out.timeline),
                Ok(StreamItem::UntimedScope) => {}
                Ok(StreamItem::ShortRecord) => out.warnings.note(WarningKind::Skipped, MALFORMED, offset),
            }
            done = bytes.position();
        };
        if done > 0 {
            stream.offset = offset;
        }
        self.work += done;
        stream.position += done;
        if self.has_clock && !matches!(stop, Stop::PauseIsDue) {
            stream.pending.drain(..std::mem::take(&mut stream.position));
        }
        let tail_bytes = stream.pending.len() - stream.position;
        stream.retry_bytes = if tail_bytes > RETRIED_TAIL_BYTES { stream.pending.len() + tail_bytes } else { 0 };
        match stop {
            Stop::Undeclared(uid) if stream.awaited_uid.replace(uid) != Some(uid) => {
                slot(&mut self.waiting, uid).push(id);
            }
            Stop::Undeclared(_) => {}
            Stop::PauseIsDue => self.ready.push(id),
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

type Taken<'a, 't> = std::result::Result<StreamItem<'a, 't>, Stop>;

fn type_of(uid: u16, types: &[Option<EventType>]) -> std::result::Result<&EventType, Stop> {
    types.get(usize::from(uid)).and_then(Option::as_ref).ok_or(Stop::Undeclared(uid))
}

fn take_record<'a: 't, 't>(bytes: &mut Bytes<'a>, types: &'t [Option<EventType>]) -> Taken<'a, 't> {
    let (uid, length) = bytes.u16_le().zip(bytes.u16_le()).ok_or(Stop::Unfinished)?;
    let body = bytes.take(length).ok_or(Stop::Unfinished)?;
    if uid == 0 {
        return Ok(StreamItem::Declaration(body));
    }
    let kind = type_of(uid, types)?;
    let parts = body.split_at_checked(kind.fixed_bytes);
    Ok(parts.map_or(StreamItem::ShortRecord, |(fixed, aux)| StreamItem::Event(Event { kind, fixed, aux })))
}

fn take_event<'a: 't, 't>(bytes: &mut Bytes<'a>, types: &'t [Option<EventType>], protocol: u8) -> Taken<'a, 't> {
    let is_wide = bytes.rest().first().is_some_and(|first| first & 1 == 1);
    let uid = if is_wide { bytes.u16_le() } else { bytes.u8().map(u16::from) }.ok_or(Stop::Unfinished)? >> 1;
    let mut cycles = |count: u8| bytes.take(count).map(|bytes| integer(bytes, false)).ok_or(Stop::Unfinished);
    let kind = match (uid, protocol) {
        (FIRST_DECLARED_UID.., _) => type_of(uid, types)?,
        (4 | 5, _) => return Ok(StreamItem::UntimedScope),
        (6, 7) => return Ok(StreamItem::Enter(Stamp::Cycle(cycles(8)?))),
        (7, 7) => return Ok(StreamItem::Leave(Stamp::Cycle(cycles(8)?))),
        (8, 5 | 6) => return Ok(StreamItem::Enter(Stamp::SinceLast(cycles(7)?))),
        (12, 5 | 6) => return Ok(StreamItem::Leave(Stamp::SinceLast(cycles(7)?))),
        (8, 7) => return Ok(StreamItem::Enter(Stamp::SinceStart(cycles(7)?))),
        (9, 7) => return Ok(StreamItem::Leave(Stamp::SinceStart(cycles(7)?))),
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
    Ok(StreamItem::Event(Event { kind, fixed, aux: &rest[..aux_bytes] }))
}
