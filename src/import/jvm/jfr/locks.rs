//! Waits for locks, with what their holders were doing.

use hashbrown::HashMap;

use super::chunk::{Key, Value};
use super::plan::Section;
use super::samples::Samples;
use super::tracks::{Row, Tracks};
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::import::Recording;
use crate::profile::analysis::is_platform_code;
use crate::study::LockWait;
use crate::timeline::{TimeRange, TrackId, TrackKind};

/// A shorter event keeps no thread waiting for long.
const LEAST_HOLD_NS: i64 = 1_000_000;

/// What threads park on while another holds it. Pools keep idle threads on semaphores, so those are not among them.
const PARKING_LOCKS: [&str; 3] = ["ReentrantLock", "ReentrantReadWriteLock", "StampedLock"];

struct Wait {
    known: LockWait,
    /// Its address, or else the number of its name.
    monitor: i64,
    /// The id of the thread that passed the monitor on.
    last_holder: Option<i64>,
}

#[derive(Default)]
pub struct Locks {
    waits: Vec<Wait>,
    holder_names: HashMap<i64, String>,
    /// When each thread, by its id, slept or waited for input, and in which of the program's functions.
    halts: Vec<(i64, TimeRange, NameId)>,
    /// Of the current chunk's stacks.
    function_by_stack: HashMap<Key, NameId>,
}

impl Locks {
    pub fn begin_chunk(&mut self) {
        self.function_by_stack = HashMap::new();
    }

    /// Takes any event that is a slice on a thread.
    pub fn add(&mut self, event: Value, thread: TrackId, time: TimeRange, names: &mut Names) {
        let class = |field| event.get(field).and_then(Value::class_name);
        let class = match event.of_type().name.rsplit('.').next() {
            Some("JavaMonitorEnter") => Some(class("monitorClass").unwrap_or_else(|| "java.lang.Object".to_owned())),
            Some("ThreadPark") => class("parkedClass").filter(|class| parking_lock(class).is_some()),
            _ => None,
        };
        let Some(class) = class else {
            if time.to.saturating_sub(time.from) >= LEAST_HOLD_NS {
                let function = self.own_function(event, names);
                self.halts.extend(event.get("eventThread").map(|thread| (thread.thread_id(), time, function)));
            }
            return;
        };
        let mut wanted_in = self.own_function(event, names);
        let mut lock =
            parking_lock(&class).map_or_else(|| format!("the lock on {class}"), |lock| format!("the {lock}"));
        // Any number of locks are of the JDK's classes, and only where they are taken tells them apart.
        if is_platform_code(&class, "") && wanted_in != NameId::EMPTY {
            lock += &format!(" in {}", names.get(std::mem::take(&mut wanted_in)));
        }
        let holder = event.get("previousOwner").map(|holder| {
            self.holder_names.entry(holder.thread_id()).or_insert_with(|| holder.thread_name());
            holder.thread_id()
        });
        let wait = LockWait { thread, time, lock: names.intern(&lock), owner: None, held_in: NameId::EMPTY, wanted_in };
        let monitor = event.integer_at("address").unwrap_or(wait.lock.0.into());
        self.waits.push(Wait { known: wait, monitor, last_holder: holder });
    }

    /// The innermost of an event's stack that is not the platform's.
    fn own_function(&mut self, event: Value, names: &mut Names) -> NameId {
        let Some(stack) = event.get("stackTrace") else { return NameId::EMPTY };
        let mut find = || {
            let mut functions = stack.frames().filter_map(|frame| frame.get("method")?.method_name());
            functions.find(|name| !is_platform_code(name, "")).map_or(NameId::EMPTY, |name| names.intern(&name))
        };
        match stack.key {
            Some(key) => *self.function_by_stack.entry(key).or_insert_with(find),
            None => find(),
        }
    }

    pub fn finish(mut self, tracks: &mut Tracks, samples: &Samples, out: &mut Recording) {
        sort::by_numbers(&mut self.halts, |(thread, time, _)| (*thread, time.from));
        let (mut unseen, mut stacks_by_thread) = (HashMap::new(), HashMap::new());
        sort::by_numbers(&mut self.waits, |wait| (wait.monitor, wait.known.time.to));
        for &Wait { known: mut wait, monitor, last_holder } in &self.waits {
            // The thread that passed it on may only have been ahead in the queue. Whoever had it in the middle of this
            // wait passed it to the next thread that got it.
            let middle_ns = wait.time.from.midpoint(wait.time.to);
            let next = self.waits.partition_point(|other| (other.monitor, other.known.time.to) < (monitor, middle_ns));
            let next = self.waits.get(next).filter(|next| next.monitor == monitor && next.known.time.from <= middle_ns);
            if let Some(id) = next.and_then(|next| next.last_holder).or(last_holder) {
                let shown = tracks.existing(id, Row::Program).or_else(|| tracks.existing(id, Row::Samples));
                wait.owner = Some(shown.unwrap_or_else(|| {
                    *unseen.entry(id).or_insert_with(|| {
                        let group = tracks.group(Section::Threads, out.timeline);
                        out.timeline.add_late_track(group, &self.holder_names[&id], TrackKind::Thread)
                    })
                }));
                let begun = self.halts.partition_point(|(thread, time, _)| (*thread, time.from) <= (id, middle_ns));
                let halt = self.halts[..begun].last().filter(|(thread, time, _)| *thread == id && middle_ns < time.to);
                wait.held_in = halt.map(|halt| halt.2).unwrap_or_else(|| {
                    let stacks: &Vec<_> = stacks_by_thread.entry(id).or_insert_with(|| samples.running_stacks(id));
                    let during = &stacks[stacks.partition_point(|sample| sample.0 < wait.time.from)..];
                    let during = &during[..during.partition_point(|sample| sample.0 < wait.time.to)];
                    let frames = during.get(during.len() / 2).into_iter().flat_map(|it| out.profile.frames_of(it.1));
                    let mut own: Vec<_> = frames.map(|(_, frame)| out.profile.names.get(frame.name)).collect();
                    own.retain(|name| !is_platform_code(name, ""));
                    // A monitor is mostly taken by the outermost method of its own class.
                    let lock = out.study.names.get(wait.lock);
                    let is_of_lock =
                        |name: &&&str| name.rsplit_once('.').is_some_and(|(class, _)| lock.ends_with(class));
                    own.iter()
                        .rfind(is_of_lock)
                        .or(own.first())
                        .map_or(NameId::EMPTY, |name| out.study.names.intern(name))
                });
            }
            out.study.lock_waits.push(wait);
        }
    }
}

fn parking_lock(class: &str) -> Option<&'static str> {
    let class = class.strip_prefix("java.util.concurrent.locks.")?;
    PARKING_LOCKS.into_iter().find(|lock| class.starts_with(lock))
}
