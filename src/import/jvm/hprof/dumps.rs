//! Where the dumps of a file start. The old `hprof` agent appends one each time it is asked.
//!
//! End records alone do not tell, since some writers put one after every segment: a dump must repeat the first one's
//! topmost class too.

use super::records::ClassRecord;

/// Further dumps are read as one with the last.
const MAX_DUMPS: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct DumpStart {
    pub offset: u64,
    /// Since the time in the file's header.
    pub time_us: u32,
}

#[derive(Default)]
pub struct DumpStarts {
    pub all: Vec<DumpStart>,
    /// The latest segment that followed an end.
    candidate: DumpStart,
    topmost_class: Option<u64>,
}

impl DumpStarts {
    pub fn add_candidate(&mut self, start: DumpStart) {
        self.candidate = start;
        if self.all.is_empty() {
            self.all.push(start);
        }
    }

    pub fn add_class(&mut self, class: &ClassRecord) {
        if self.topmost_class != Some(class.id) {
            self.topmost_class = self.topmost_class.or((class.parent == 0).then_some(class.id));
        } else if self.all.last() != Some(&self.candidate) && self.all.len() < MAX_DUMPS {
            self.all.push(self.candidate);
        }
    }
}
