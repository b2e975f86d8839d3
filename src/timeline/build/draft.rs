//! A track's events while files are being read.

use super::nest::Nester;
use super::pairs::Pairs;
use super::runs::{self, Parent, Runs, Span};
use crate::timeline::{CounterUnit, Lane, Layout, States};

#[derive(Debug)]
pub(crate) struct Draft {
    pub slices: Runs,
    pub closed: Runs,
    pub instants: Runs,
    pub pairs: Option<Box<Pairs>>,
    pub endless: Vec<Span>,
    pub counter_unit: CounterUnit,
    pub counter_values: Vec<(i64, f64)>,
    pub states: Option<Box<States>>,
    /// Shows a track that has not yet filled a page.
    sketch: Vec<Lane>,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            slices: Runs::new(Parent::FirstAdded),
            closed: Runs::new(Parent::LastAdded),
            instants: Runs::new(Parent::FirstAdded),
            pairs: None,
            endless: Vec::new(),
            counter_unit: CounterUnit::Plain,
            counter_values: Vec::new(),
            states: None,
            sketch: Vec::new(),
        }
    }
}

impl Draft {
    fn slice_runs(&self) -> impl Iterator<Item = &Runs> {
        [&self.slices, &self.closed].into_iter().chain(self.pairs.as_ref().map(|pairs| &pairs.runs))
    }

    /// They lie over each other, all from the first row.
    pub fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.sketch.iter().chain(self.slice_runs().flat_map(Runs::lanes))
    }

    /// Redraws the sketch each time the waiting slices have doubled.
    pub fn refresh_sketch(&mut self, layout: Layout) {
        let waiting: usize = self.slice_runs().map(|runs| runs.batch().len()).sum();
        if self.slice_runs().flat_map(Runs::lanes).any(|lane| lane.count() > 0) {
            self.sketch = Vec::new();
        } else if waiting > 2 * self.sketch.iter().map(|lane| lane.count() as usize).sum::<usize>() {
            let mut spans: Vec<_> = self.slice_runs().flat_map(Runs::batch).copied().collect();
            runs::sort(&mut spans);
            let mut nester = Nester::new(layout.page_edges);
            nester.add_all(&spans);
            self.sketch = nester.finish();
        }
    }
}
