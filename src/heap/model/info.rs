//! What an importer says about a heap as a whole.

use crate::heap::{ObjectId, RootId, TypeId};

/// How object ids are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdStyle {
    /// `0xf04fe4f8`
    #[default]
    Address,
    /// `@83849`
    Number,
}

#[derive(Clone, Debug, Default)]
pub struct HeapInfo {
    /// The index of its file in the trace.
    pub file: usize,
    /// Tells the processes of one file apart.
    pub process: u32,
    /// When it was taken, on the file's clock.
    pub time_ns: Option<i64>,
    pub id_style: IdStyle,
    /// Names and values to show, such as the object layout that was inferred.
    pub facts: Vec<(String, String)>,
    /// Only some objects were recorded, each with its chain: see
    /// [`HeapBuilder::add_sample`](crate::heap::HeapBuilder::add_sample). There are no retained sizes.
    pub sampled: bool,
    /// A sentence that says why references or roots are missing. An object without a chain is then `not-recorded`.
    pub incomplete: Option<String>,
    /// The program's data was taken out of the file, or is not to be read from it.
    pub lacks_values: bool,
    /// Objects without a size of their own are left out of the rows of types and objects.
    pub hides_empty_objects: bool,
    /// [`Renames`](super::renames::Renames) apply to it.
    pub renamable: bool,
    /// The node from which dominators are computed, in place of the roots, which then serve chains only. Nodes that it
    /// does not reach are hung under it, and their edges count too.
    pub dominator_root: Option<ObjectId>,
    /// Puts the heaps of several files in order.
    pub age: Option<Age>,
    /// The runtime took it of its own accord as the program ended, so no round of work need lie before it.
    pub is_at_exit: bool,
    /// A program may keep flagged objects on purpose, as a page keeps detached elements: with several heaps, only their
    /// growth makes them a leak.
    pub reuses_flagged: bool,
    /// Fields by which the platform is known to keep objects too long: the declaring type, the field, and a phrase to
    /// show. Chains use them last. They are matched after [`Renames`](super::renames::Renames) apply.
    pub known_leaks: &'static [(&'static str, &'static str, &'static str)],
    /// Objects that are alive though their holder is not in the file, and a sentence that says why.
    pub unrecorded: Option<(String, Vec<ObjectId>)>,
    pub threads: Vec<Thread>,
    /// The class loader of each type that is not the boot loader's.
    pub loaders: Vec<(TypeId, ObjectId)>,
    /// The package or script of each type whose name does not tell it.
    pub packages: Vec<(TypeId, String)>,
}

/// How old a process was when a heap was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Age {
    /// Nanoseconds since 1970.
    WallClock(i64),
    /// The highest id given out so far, by a runtime whose objects keep their ids and whose new objects get higher ones.
    LastId(u64),
}

#[derive(Clone, Debug, Default)]
pub struct Thread {
    pub name: String,
    /// Those of its object, stack, JNI locals and thread statics.
    pub roots: Vec<RootId>,
    /// `waiting, daemon`
    pub state: Option<String>,
    /// The dump was taken because it threw `OutOfMemoryError`.
    pub is_out_of_memory: bool,
}
