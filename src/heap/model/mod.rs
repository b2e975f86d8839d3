//! What a heap is: objects, references and roots in columns, and what its importer says about them.

pub(super) mod address;
pub(super) mod column;
pub(super) mod edge;
pub(super) mod graph;
pub(super) mod habits;
pub(super) mod info;
pub(super) mod masks;
pub(super) mod narrow;
pub(super) mod packed;
pub(super) mod ranking;
pub(super) mod renames;
pub(super) mod restore;
pub(super) mod root;
pub(super) mod values;
pub(super) mod vias;
