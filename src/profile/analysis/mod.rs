//! Questions about samples: choose some, weigh a call tree with them, reshape it, and read it as a table or a graph.

mod flame;
mod lines;
mod selection;
mod transform;
mod weighted;

pub use flame::{Direction, FlameBox};
pub use selection::{Quantity, SampleSet};
pub use transform::{Reshaped, Transform};
pub use weighted::{Sums, Weight, Weighted};
