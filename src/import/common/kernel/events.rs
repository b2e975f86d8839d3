//! The kernel's events that only make sense in time order, packed until the file has been read.
//!
//! Each processor has a buffer of its own, and a recorder empties them in turn, so no part of a file is known to be
//! complete before its end. Events wait in sorted runs, at a few bytes each, and merging frees the runs as it goes.
//!
//! An event is a head byte, the varint of its time's delta, and those of its four numbers that differ from the event's
//! before. The head has the kind in its low four bits, and a bit for each number that follows.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};

use super::index::{Index, find_or_add};
use crate::base::names::NameId;
use crate::base::varint;
use crate::timeline::LabelId;

const BLOCK_BYTES: usize = 16 << 10;

/// What a thread is left in when it stops running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    Preempted,
    Sleeping,
    Blocked,
    /// Stopped, traced or parked.
    Other,
    Dead,
}

/// What was running where a thread was woken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Unknown,
    Thread,
    Interrupt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Call,
    OneWay,
    Reply,
}

impl Message {
    pub fn of(is_reply: bool, flags: u64) -> Self {
        const ONE_WAY: u64 = 1;
        match flags & ONE_WAY {
            _ if is_reply => Self::Reply,
            0 => Self::Call,
            _ => Self::OneWay,
        }
    }
}

/// Threads are tids, of which 0 is the idle loop. A `previous` or a `waker` that is absent is the thread on the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Events of this processor are missing from here on.
    Loss {
        cpu: u32,
    },
    Switch {
        cpu: u32,
        previous: Option<u32>,
        left: Left,
        next: u32,
    },
    Wake {
        cpu: u32,
        tid: u32,
        waker: Option<u32>,
        origin: Origin,
    },
    Reason {
        tid: u32,
        function: NameId,
        io_wait: bool,
    },
    Birth {
        tid: u32,
    },
    Send {
        tid: u32,
        id: u32,
        message: Message,
        code: u32,
    },
    Receive {
        tid: u32,
        id: u32,
    },
    /// The thread's call will get no reply.
    Failure {
        tid: u32,
    },
    Begin {
        tid: u32,
        label: LabelId,
    },
    End {
        tid: u32,
    },
}

impl Event {
    /// Of what the binder driver tells a thread, only a dead, failed or frozen reply matters.
    pub fn of_binder_return(tid: u32, command: u64) -> Option<Self> {
        matches!(command, 0x7205 | 0x7211 | 0x7212).then_some(Self::Failure { tid })
    }

    #[inline]
    fn packed(self) -> (u8, [u32; 4]) {
        let optional = |tid: Option<u32>| tid.map_or(0, |tid| tid.wrapping_add(1));
        match self {
            Self::Loss { cpu } => (0, [cpu, 0, 0, 0]),
            Self::Switch { cpu, previous, left, next } => (1, [cpu, next, optional(previous), left as u32]),
            Self::Wake { cpu, tid, waker, origin } => (2, [cpu, tid, optional(waker), origin as u32]),
            Self::Reason { tid, function, io_wait } => (3, [0, tid, function.0, io_wait.into()]),
            Self::Birth { tid } => (4, [0, tid, 0, 0]),
            Self::Send { tid, id, message, code } => (5, [code, tid, id, message as u32]),
            Self::Receive { tid, id } => (6, [0, tid, id, 0]),
            Self::Failure { tid } => (7, [0, tid, 0, 0]),
            Self::Begin { tid, label } => (8, [0, tid, label.0, 0]),
            Self::End { tid } => (9, [0, tid, 0, 0]),
        }
    }

    #[inline]
    fn unpacked(kind: u8, [cpu, tid, other, choice]: [u32; 4]) -> Self {
        const LEFT: [Left; 5] = [Left::Preempted, Left::Sleeping, Left::Blocked, Left::Other, Left::Dead];
        const ORIGINS: [Origin; 3] = [Origin::Unknown, Origin::Thread, Origin::Interrupt];
        const MESSAGES: [Message; 3] = [Message::Call, Message::OneWay, Message::Reply];
        match kind {
            0 => Self::Loss { cpu },
            1 => Self::Switch { cpu, previous: other.checked_sub(1), left: LEFT[choice as usize], next: tid },
            2 => Self::Wake { cpu, tid, waker: other.checked_sub(1), origin: ORIGINS[choice as usize] },
            3 => Self::Reason { tid, function: NameId(other), io_wait: choice != 0 },
            4 => Self::Birth { tid },
            5 => Self::Send { tid, id: other, message: MESSAGES[choice as usize], code: cpu },
            6 => Self::Receive { tid, id: other },
            7 => Self::Failure { tid },
            8 => Self::Begin { tid, label: LabelId(other) },
            _ => Self::End { tid },
        }
    }
}

/// Events that come in time order, and whose order decides among those of one time.
#[derive(Clone, Copy)]
pub struct Stream(usize);

#[derive(Default)]
struct Run {
    blocks: VecDeque<Vec<u8>>,
    /// The block that is being written, or read from `place` on.
    block: Vec<u8>,
    place: usize,
    /// Of the event that was last written or read.
    time_ns: i64,
    kind: u8,
    numbers: [u32; 4],
}

impl Run {
    /// Reads the next event, and gives its rank among those of all runs. Where times are equal a switch comes before a
    /// waking, or a wait for a processor would pass for sleep.
    #[inline]
    fn advance(&mut self) -> Option<(i64, u8)> {
        while self.place == self.block.len() {
            (self.block, self.place) = (Vec::new(), 0);
            self.block = self.blocks.pop_front()?;
        }
        let mut bytes = &self.block[self.place..];
        let head = *bytes.split_off_first()?;
        self.time_ns = self.time_ns.wrapping_add(varint::take_uneven(&mut bytes) as i64);
        for (index, number) in self.numbers.iter_mut().enumerate() {
            if head >> 4 >> index & 1 == 1 {
                *number = varint::take(&mut bytes) as u32;
            }
        }
        (self.kind, self.place) = (head & 15, self.block.len() - bytes.len());
        Some((self.time_ns, self.kind))
    }
}

#[derive(Default)]
pub struct Events {
    runs: Vec<Run>,
    /// Each stream's latest run.
    streams: Vec<Option<usize>>,
    stream_by_key: Index,
    count: u64,
}

impl Events {
    pub fn stream(&mut self, key: (u64, u64)) -> Stream {
        Stream(find_or_add(&mut self.stream_by_key, key, &mut self.streams, || None))
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// The list of runs doubles, and merging ranks them.
    pub fn bytes_for_runs(&self) -> u64 {
        2 * size_of_val(&self.runs[..]) as u64
    }

    #[inline]
    pub fn add(&mut self, stream: Stream, time_ns: i64, event: Event) {
        let in_order = self.streams[stream.0].filter(|&run| self.runs[run].time_ns <= time_ns);
        let run = in_order.unwrap_or_else(|| {
            self.runs.push(Run::default());
            *self.streams[stream.0].insert(self.runs.len() - 1)
        });
        let (run, (kind, numbers)) = (&mut self.runs[run], event.packed());
        let head = run.block.len();
        run.block.push(kind);
        varint::put_uneven(&mut run.block, time_ns.wrapping_sub(run.time_ns) as u64);
        for (index, number) in numbers.into_iter().enumerate().filter(|&(index, number)| number != run.numbers[index]) {
            run.block[head] |= 16 << index;
            varint::put(&mut run.block, number.into());
        }
        (run.time_ns, run.numbers) = (time_ns, numbers);
        if run.block.len() >= BLOCK_BYTES {
            run.blocks.push_back(run.block.clone());
            run.block.clear();
        }
        self.count += 1;
    }

    /// All events, by time.
    pub fn merged(self) -> impl Iterator<Item = (i64, Event)> {
        let (mut runs, mut next) = (self.runs, BinaryHeap::new());
        for (index, run) in runs.iter_mut().enumerate() {
            let Run { mut blocks, block, .. } = std::mem::take(run);
            if blocks.is_empty() {
                run.block = block;
            } else {
                blocks.push_back(block);
                run.blocks = blocks;
            }
            next.extend(run.advance().map(|rank| Reverse((rank, index))));
        }
        std::iter::from_fn(move || {
            let mut first = next.peek_mut()?;
            let run = &mut runs[first.0.1];
            let event = (run.time_ns, Event::unpacked(run.kind, run.numbers));
            match run.advance() {
                Some(rank) => first.0.0 = rank,
                None => _ = PeekMut::pop(first),
            }
            Some(event)
        })
    }
}
