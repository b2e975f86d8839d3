//! The threads of a dump: their stacks, the locals of each frame, and what those retain.

use hashbrown::HashSet;

use super::Subject;
use super::rows::ObjectRow;
use crate::base::text::Needle;
use crate::heap::{Heap, Hold, ObjectId, RootKind, Thread, ThreadShares, Via, by_weight, holds_by_thread};
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};

/// The largest are given. Java methods have far fewer; a native one that leaks local references has any number.
const MAX_LOCALS_PER_FRAME: usize = 100;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct ThreadsQuery {
    pub heap: Option<usize>,
    /// A part of the name, in any case.
    pub name: Option<String>,
    /// Only the row with this `thread`.
    pub thread: Option<usize>,
    /// Leaves `frames` empty.
    pub brief: Option<bool>,
    /// Unless sorted, threads that ran out of memory come first, and then those that retain most.
    #[serde(flatten)]
    pub table: Table,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ThreadRow {
    pub thread: usize,
    pub name: String,
    pub state: Option<String>,
    /// Whether the dump was taken because it threw `OutOfMemoryError`.
    pub out_of_memory: bool,
    /// What only it keeps alive, by its locals and its own object.
    pub retained_bytes: Option<u64>,
    /// Its own object, which leads to its thread-local variables.
    pub object: Option<ObjectRow>,
    pub depth: usize,
    /// The innermost frame that is the program's own, or else the innermost.
    pub place: Option<String>,
    /// Innermost first. A last one without a name has the locals whose frame was not recorded.
    pub frames: Vec<ThreadFrame>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ThreadFrame {
    pub name: Option<String>,
    /// Whether the method is the program's own.
    pub own: bool,
    /// What its locals retain, of those that nothing outside the thread holds.
    pub retained_bytes: Option<u64>,
    pub local_count: usize,
    /// The largest first, those that are not shared before those that are.
    pub locals: Vec<ThreadLocalRow>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ThreadLocalRow {
    #[serde(flatten)]
    pub object: ObjectRow,
    /// Whether something outside the thread holds it too.
    pub shared: bool,
}

struct Threads {
    holds: Vec<Vec<Hold>>,
    shares: Option<ThreadShares>,
    own_types: HashSet<String>,
}

impl Query for ThreadsQuery {
    type Answer = Rows<ThreadRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let subject = Subject::new(trace, self.heap)?;
        let (heap, threads) = (subject.heap, &subject.heap.info.threads);
        let find = async {
            let (holds, shares) = (holds_by_thread(heap)?, ThreadShares::new(heap, &pace.part(0.0, 0.9)).await);
            Ok(Threads { holds, shares, own_types: heap.own_type_names().map(str::to_owned).collect() })
        };
        let found = trace.cache.get(subject.index, find).await?;
        let needle = Needle::new(self.name.as_deref().unwrap_or_default());
        let is_wanted = |at: usize| self.thread.is_none_or(|thread| thread == at) && needle.is_in(&threads[at].name);
        let fields = [
            Field::Number("outOfMemory", &|at| threads[at].is_out_of_memory.into()),
            Field::Number("retainedBytes", &|at| found.shares.as_ref().map_or(0, |shares| shares.bytes[at] as i64)),
            Field::Number("depth", &|at| stack_of(heap, &threads[at]).len() as i64),
            Field::Text("name", &|at| &threads[at].name),
        ];
        let row = |at: usize| found.row(subject, at, self.brief == Some(true));
        self.table.page(&rows_where(threads.len(), is_wanted)?, &fields, &fields[1..], row, &pace.part(0.9, 1.0)).await
    }
}

fn stack_of<'a>(heap: &'a Heap, thread: &Thread) -> &'a [String] {
    thread.roots.iter().map(|&root| &heap.root(root).frames[..]).max_by_key(|frames| frames.len()).unwrap_or_default()
}

impl Threads {
    fn row(&self, subject: Subject, index: usize, is_brief: bool) -> ThreadRow {
        let (heap, thread) = (subject.heap, &subject.heap.info.threads[index]);
        let stack = stack_of(heap, thread);
        let object = self.holds[index].iter().find(|hold| heap.root(hold.root).kind == RootKind::Thread);
        ThreadRow {
            thread: index,
            name: thread.name.clone(),
            state: thread.state.clone(),
            out_of_memory: thread.is_out_of_memory,
            retained_bytes: self.shares.as_ref().map(|shares| shares.bytes[index]),
            object: object.map(|hold| subject.object_row(hold.object)),
            depth: stack.len(),
            place: stack.iter().find(|frame| self.is_own(frame)).or(stack.first()).cloned(),
            frames: if is_brief { Vec::new() } else { self.frames(subject, index, stack, object) },
        }
    }

    /// A frame reads `a.B.method(B.java:12)`.
    fn is_own(&self, frame: &str) -> bool {
        let method = frame.split('(').next().unwrap_or(frame);
        method.rsplit_once('.').is_some_and(|(class, _)| self.own_types.contains(class))
    }

    fn frames(&self, subject: Subject, index: usize, stack: &[String], own_object: Option<&Hold>) -> Vec<ThreadFrame> {
        let mut locals = vec![Vec::new(); stack.len() + 1];
        for hold in self.holds[index].iter().filter(|&hold| own_object.is_none_or(|own| !std::ptr::eq(own, hold))) {
            let frame = if let Via::Frame(frame) = hold.via { stack.len().min(frame as usize) } else { stack.len() };
            locals[frame].push(hold.object);
        }
        locals.pop_if(|unplaced| unplaced.is_empty());
        locals.into_iter().enumerate().map(|(at, locals)| self.frame(subject, index, stack.get(at), locals)).collect()
    }

    fn frame(&self, subject: Subject, thread: usize, name: Option<&String>, mut locals: Vec<ObjectId>) -> ThreadFrame {
        let heap = subject.heap;
        locals.sort_unstable();
        locals.dedup();
        let is_shared = |object| self.shares.as_ref().is_some_and(|shares| !shares.is_kept_only_by(object, thread));
        let private: Vec<ObjectId> = locals.iter().copied().filter(|&object| !is_shared(object)).collect();
        let weight = |&object: &ObjectId| heap.kept_bytes(object) as i64 + if is_shared(object) { i64::MIN } else { 0 };
        let largest = by_weight(&locals, weight).into_iter().take(MAX_LOCALS_PER_FRAME);
        ThreadFrame {
            name: name.cloned(),
            own: name.is_some_and(|name| self.is_own(name)),
            retained_bytes: self.shares.as_ref().map(|_| heap.kept_together(&private)),
            local_count: locals.len(),
            locals: largest
                .map(|object| ThreadLocalRow { object: subject.object_row(object), shared: is_shared(object) })
                .collect(),
        }
    }
}
