//! Gives a filled builder to the trace, in steps.

use crate::base::steps::{Progress, Steps};
use crate::heap::{Heap, HeapBuilder};
use crate::import::Recording;

#[derive(Default)]
pub struct Handover(Option<Steps<'static, Heap>>);

impl Handover {
    pub fn new(builder: HeapBuilder) -> Self {
        Self(Some(Steps::new(|pace| async move { builder.finish(&pace).await })))
    }

    pub fn finish(&mut self, out: &mut Recording) -> bool {
        if let Some(Progress::Done(heap)) = self.0.as_mut().map(Steps::step) {
            out.heaps.add(heap);
            self.0 = None;
        }
        self.0.is_none()
    }
}
