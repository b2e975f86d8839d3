//! Weight by function, and the callers, callees and lines of one.

use super::view::shown_name;
use super::{Amount, ProfileView};
use crate::base::names::NameId;
use crate::profile::analysis::{Sums, Weight};
use crate::profile::{Function, Key, Unit};
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};
use crate::query::timeline::{NameFilter, Relation};

/// What V8 samples while a thread has nothing to do.
const IDLE: &str = "(idle)";

/// What a row is sorted by. Idle time ranks as none, however long it lasts or however much it grew.
pub fn rank_as_work(name: &str, rank: i64) -> i64 {
    if name == IDLE { 0 } else { rank }
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct WeightedRows<T> {
    pub measure: String,
    pub unit: Unit,
    /// Of all samples that the view keeps, whatever rows are asked for.
    pub sum: Amount,
    /// The same of the base of a comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_sum: Option<Amount>,
    pub total: u64,
    pub rows: Vec<T>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Weights {
    #[serde(rename = "self")]
    own: Amount,
    cumulative: Amount,
    /// The samples in `cumulative`.
    samples: u32,
    /// Only in a comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    self_delta: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cumulative_delta: Option<Amount>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct FunctionRow {
    key: u32,
    name: String,
    /// Where it is defined, or else its library.
    source: Option<String>,
    /// The same without a line.
    file: Option<String>,
    package: Option<String>,
    #[serde(flatten)]
    weights: Weights,
}

#[derive(Debug, Serialize, Tsify)]
pub struct LineRow {
    /// Null for the samples whose line is not known.
    line: Option<u32>,
    #[serde(flatten)]
    weights: Weights,
}

/// Orders floats as the sorter orders integers.
pub fn rank(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl ProfileView {
    fn weights(&self, Sums { own, cumulative, .. }: Sums) -> Weights {
        let delta = |weight: Weight| self.base.as_ref().map(|_| Amount(weight.value - weight.base));
        let (self_delta, cumulative_delta) = (delta(own), delta(cumulative));
        Weights {
            own: Amount(own.value),
            cumulative: Amount(cumulative.value),
            samples: cumulative.count,
            self_delta,
            cumulative_delta,
        }
    }

    pub(super) fn with_measure<T>(
        &self,
        trace: &OpenTrace,
        sum: Weight,
        Rows { total, rows }: Rows<T>,
    ) -> Result<WeightedRows<T>> {
        let ((_, measure), base_sum) = (self.measure(trace)?, self.base.as_ref().map(|_| Amount(sum.base)));
        Ok(WeightedRows {
            measure: measure.name.clone(),
            unit: measure.unit,
            sum: Amount(sum.value),
            base_sum,
            total,
            rows,
        })
    }

    /// Sorts by `first` unless told; in a comparison, by its change.
    async fn function_page(
        &self,
        trace: &OpenTrace,
        sums: &[(u32, Sums)],
        is_wanted: &dyn Fn(u32) -> bool,
        (mut table, first): (Table, &str),
        pace: &Pace,
    ) -> Result<Rows<FunctionRow>> {
        let (profile, name, of) = (&trace.profile, |at: usize| shown_name(trace, sums[at].0), |at: usize| sums[at].1);
        let busy = |at: usize, value: f64| rank_as_work(name(at), rank(value));
        let fields = [
            Field::Number("self", &|at| busy(at, of(at).own.value)),
            Field::Number("cumulative", &|at| busy(at, of(at).cumulative.value)),
            Field::Text("name", &name),
            Field::Number("selfDelta", &|at| busy(at, of(at).own.value - of(at).own.base)),
            Field::Number("cumulativeDelta", &|at| busy(at, of(at).cumulative.value - of(at).cumulative.base)),
            Field::Number("samples", &|at| of(at).cumulative.count.into()),
        ];
        let sort = table.sort.get_or_insert_with(|| format!("{first}{}", self.base.as_ref().map_or("", |_| "Delta")));
        table.ascending.get_or_insert(sort == "name");
        let row = |at: usize| {
            let (key, weights) = (sums[at].0, self.weights(of(at)));
            let text = |name| profile.names.get(name).to_owned();
            let (file, package) = match key.into() {
                Key::Function(id) => {
                    let Function { file, library, package, .. } = *profile.function(id);
                    ([file, library].into_iter().find(|&path| path != NameId::EMPTY).map(text), Some(text(package)))
                }
                Key::Name(_) => (None, None),
            };
            FunctionRow {
                key,
                name: name(at).to_owned(),
                source: profile.source_of(key.into()),
                file,
                package,
                weights,
            }
        };
        table.page(&rows_where(sums.len(), |at| is_wanted(sums[at].0))?, &fields, &fields[..3], row, pace).await
    }
}

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct TopQuery {
    #[serde(flatten)]
    pub view: ProfileView,
    #[serde(flatten)]
    pub table: Table,
    #[serde(flatten)]
    pub names: NameFilter,
    pub key: Option<u32>,
}

impl Query for TopQuery {
    type Answer = WeightedRows<FunctionRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let add_up = async {
            let weighted = self.view.weighted(trace, &pace.part(0.0, 0.7)).await?;
            Ok((weighted.functions(&pace.part(0.7, 0.9)).await, weighted.sum()))
        };
        let (sums, sum) = &*trace.cache.get(self.view.clone(), add_up).await?;
        let is_named = self.names.test();
        let is_wanted = |key| self.key.is_none_or(|wanted| wanted == key) && is_named(shown_name(trace, key));
        let page = self.view.function_page(trace, sums, &is_wanted, (self.table, "self"), &pace.part(0.9, 1.0)).await?;
        self.view.with_measure(trace, *sum, page)
    }
}

/// A caller's row has the function's weight under that caller; a callee's, its own weight under the function.
#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct CallsQuery {
    #[serde(flatten)]
    view: ProfileView,
    #[serde(flatten)]
    table: Table,
    key: u32,
    relation: Relation,
}

fn known_key(trace: &OpenTrace, key: u32) -> Result<Key> {
    trace
        .profile
        .has_key(key)
        .then(|| key.into())
        .ok_or_else(|| Error::not_found(format!("no function has the key {key}")))
}

impl Query for CallsQuery {
    type Answer = WeightedRows<FunctionRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        known_key(trace, self.key)?;
        let weighted = self.view.weighted(trace, &pace.part(0.0, 0.7)).await?;
        let sums = match self.relation {
            Relation::Callers => weighted.callers(self.key, &pace.part(0.7, 0.9)).await,
            Relation::Callees => weighted.callees(self.key, &pace.part(0.7, 0.9)).await,
        };
        let page =
            self.view.function_page(trace, &sums, &|_| true, (self.table, "cumulative"), &pace.part(0.9, 1.0)).await?;
        self.view.with_measure(trace, weighted.sum(), page)
    }
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct LinesQuery {
    #[serde(flatten)]
    view: ProfileView,
    #[serde(flatten)]
    table: Table,
    key: u32,
}

impl Query for LinesQuery {
    type Answer = WeightedRows<LineRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let (profile, view) = (&trace.profile, &self.view);
        let Key::Function(function) = known_key(trace, self.key)? else {
            return Err(Error::usage("only a function has lines"));
        };
        let shape = view.shape(trace, &pace.part(0.0, 0.3)).await?;
        let (mut by_stack, mut sum) = (profile.empty_stack_weights()?, Weight::default());
        view.sides(trace)?
            .scan(trace, &shape, &pace.part(0.3, 0.6), &mut |_, stack, _, _, weight| {
                by_stack[stack.0 as usize] += weight;
                sum += weight;
            })
            .await;
        let ends_in_it = |stack| {
            shape.node(profile.node_of(stack)).is_some_and(|node| {
                shape.tree.upwards(node).next().is_some_and(|node| shape.tree.key(node) == self.key)
            })
        };
        let lines = profile.lines(function, &by_stack, &ends_in_it, &pace.part(0.6, 1.0)).await;
        let fields = [
            Field::Number("cumulative", &|at| rank(lines[at].1.cumulative.value)),
            Field::Number("self", &|at| rank(lines[at].1.own.value)),
            Field::Number("line", &|at| lines[at].0.into()),
        ];
        let row = |at: usize| LineRow {
            line: Some(lines[at].0).filter(|&line| line > 0),
            weights: view.weights(lines[at].1),
        };
        let page =
            self.table.page(&rows_where(lines.len(), |_| true)?, &fields, &[], row, &pace.part(1.0, 1.0)).await?;
        view.with_measure(trace, sum, page)
    }
}
