//! Android's calls between processes, from their messages in time order.
//!
//! A call is a slice on its caller, from sending until the reply arrives, and one on its server, from receiving until
//! replying. A reply has an id of its own, so each thread keeps a stack: while it waits in a call it can be called back.

use hashbrown::HashMap;

use super::events::Message;
use super::processes::{Processes, ThreadId};
use crate::import::codec::arguments::Arguments;
use crate::timeline::{Binding, Call, CallSide, FlowRole, LabelId, TimeRange, TimelineBuilder, TrackId};

const CALL: &str = "binder transaction";
const REPLY: &str = "binder reply";
const ONE_WAY_CALL: &str = "binder transaction async";
const ONE_WAY_RECEIPT: &str = "binder async rcv";

/// Either side of a call that is open when the file ends. It may hang, or have failed long before, which most recordings
/// do not show; so its length must not count among those of calls.
const UNANSWERED: &str = "binder call without reply";

#[derive(Clone, Copy)]
struct Open {
    is_serving: bool,
    /// Of the call's first message.
    id: u32,
    code: u32,
    start_ns: i64,
    /// The caller, on the serving side.
    peer_tid: Option<i64>,
    /// On the calling side: the first mark that the thread wrote since, by when a call with no reply had failed.
    went_on_ns: Option<i64>,
}

struct Sent {
    from: ThreadId,
    time_ns: i64,
    message: Message,
    code: u32,
    /// For a reply: the id of the call, and its server's part.
    answers: Option<(u32, CallSide)>,
}

#[derive(Default)]
pub struct Binder {
    /// By [`ThreadId`].
    stacks: Vec<Vec<Open>>,
    under_way: HashMap<u32, Sent>,
    args: Arguments,
}

/// A thread at the time of a message.
pub struct Side<'a> {
    pub thread: ThreadId,
    pub time_ns: i64,
    pub processes: &'a mut Processes,
    pub timeline: &'a mut TimelineBuilder,
}

impl Side<'_> {
    fn track(&mut self) -> TrackId {
        self.processes.calls_track(self.thread, self.timeline)
    }

    fn label(&mut self, name: &str) -> LabelId {
        self.timeline.label(name, "binder")
    }
}

impl Binder {
    fn stack(&mut self, thread: ThreadId) -> &mut Vec<Open> {
        self.stacks.resize_with(self.stacks.len().max(thread.index() + 1), Vec::new);
        &mut self.stacks[thread.index()]
    }

    /// Calling and serving alternate, so one of the same side on top is one whose end was not recorded.
    fn open(&mut self, thread: ThreadId, open: Open) {
        let stack = self.stack(thread);
        stack.pop_if(|top| top.is_serving == open.is_serving);
        stack.push(open);
    }

    /// Ends the innermost call of one side, and gives its id.
    fn close(&mut self, is_serving: bool, peer_tid: Option<i64>, side: &mut Side) -> Option<(u32, CallSide)> {
        let stack = self.stack(side.thread);
        stack.pop_if(|top| top.is_serving != is_serving);
        let open = stack.pop()?;
        let (track, label) = (side.track(), side.label(if is_serving { REPLY } else { CALL }));
        let args = describe(&mut self.args, open.code, is_serving, open.peer_tid.or(peer_tid));
        side.timeline.add_slice(track, label, open.start_ns, side.time_ns, args);
        let (thread, time) =
            (side.processes.thread(side.thread).track, TimeRange { from: open.start_ns, to: side.time_ns });
        Some((open.id, CallSide { thread, track, time }))
    }

    fn mark(&mut self, name: &str, code: u32, caller_tid: Option<i64>, side: &mut Side) {
        let (track, label) = (side.track(), side.label(name));
        side.timeline.add_slice(
            track,
            label,
            side.time_ns,
            side.time_ns,
            describe(&mut self.args, code, true, caller_tid),
        );
    }

    pub fn send(&mut self, id: u32, message: Message, code: u32, mut side: Side) {
        let (from, time_ns, mut answers) = (side.thread, side.time_ns, None);
        match message {
            Message::Call => self
                .open(from, Open { is_serving: false, id, code, start_ns: time_ns, peer_tid: None, went_on_ns: None }),
            Message::OneWay => self.mark(ONE_WAY_CALL, code, None, &mut side),
            Message::Reply => answers = self.close(true, None, &mut side),
        }
        self.under_way.insert(id, Sent { from, time_ns, message, code, answers });
    }

    pub fn receive(&mut self, id: u32, mut side: Side) {
        let Some(Sent { from, time_ns, message, code, answers }) = self.under_way.remove(&id) else { return };
        let peer_tid = Some(side.processes.thread(from).tid);
        let bindings = match message {
            Message::Call => {
                self.open(
                    side.thread,
                    Open { is_serving: true, id, code, start_ns: side.time_ns, peer_tid, went_on_ns: None },
                );
                [CALL, REPLY].map(|name| Binding::Starting(side.label(name)))
            }
            Message::OneWay => {
                self.mark(ONE_WAY_RECEIPT, code, peer_tid, &mut side);
                [ONE_WAY_CALL, ONE_WAY_RECEIPT].map(|name| Binding::Starting(side.label(name)))
            }
            Message::Reply => match (self.close(false, peer_tid, &mut side), answers) {
                (Some((asked, caller)), Some((answered, server))) if asked == answered => {
                    side.timeline.add_call(Call { caller, server });
                    [Binding::Enclosing; 2]
                }
                _ => return,
            },
        };
        let (key, to) = (format!("binder {} {id}", side.processes.machine), side.track());
        let from = side.processes.calls_track(from, side.timeline);
        side.timeline.add_flow_point(&key, FlowRole::Start, from, time_ns, bindings[0]);
        side.timeline.add_flow_point(&key, FlowRole::Finish, to, side.time_ns, bindings[1]);
    }

    pub fn fail(&mut self, mut side: Side) {
        if self.stack(side.thread).last().is_some_and(|top| !top.is_serving) {
            self.close(false, None, &mut side);
        }
    }

    pub fn note_mark(&mut self, thread: ThreadId, time_ns: i64) {
        let top = self.stacks.get_mut(thread.index()).and_then(|stack| stack.last_mut());
        top.filter(|top| !top.is_serving).map(|call| call.went_on_ns.get_or_insert(time_ns));
    }

    /// Adds the calls that are still open.
    pub fn finish(mut self, processes: &mut Processes, timeline: &mut TimelineBuilder) {
        for (thread, stack) in ThreadId::all().zip(&self.stacks) {
            for open in stack {
                let label = timeline.label(UNANSWERED, "binder");
                let args = describe(&mut self.args, open.code, open.is_serving, open.peer_tid);
                let track = processes.calls_track(thread, timeline);
                match open.went_on_ns {
                    Some(end_ns) => timeline.add_slice(track, label, open.start_ns, end_ns, args),
                    None => timeline.add_unfinished_slice(track, label, open.start_ns, args),
                }
            }
        }
    }
}

/// `code` is the method's number in its interface.
fn describe(args: &mut Arguments, code: u32, is_serving: bool, peer_tid: Option<i64>) -> &[u8] {
    args.start().key("code").unsigned(code.into());
    peer_tid.inspect(|&tid| _ = args.key(if is_serving { "caller tid" } else { "server tid" }).signed(tid));
    args.finish()
}
