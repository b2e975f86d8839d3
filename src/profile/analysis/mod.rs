//! Questions about samples: choose some, weigh a call tree with them, reshape it, and read it as a table or a graph.
//! The flame graph of slices is read from such a tree too.

mod flame;
mod lines;
mod platform;
mod selection;
mod slices;
mod transform;
mod weighted;

pub use flame::{Direction, FlameBox, FocusStep, Naming};
pub use platform::is_platform_code;
pub use selection::{Quantity, SampleSet};
pub use slices::{OTHER_NAMES, SliceTree};
pub use transform::{Reshaped, Transform};
pub use weighted::{Sums, Weight, Weighted};
