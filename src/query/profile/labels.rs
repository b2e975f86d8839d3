//! Weight by the value of a label: which thread, which lock, which class.

use hashbrown::HashMap;

use super::functions::{WeightedRows, rank};
use super::view::label_key;
use super::{Amount, ProfileView};
use crate::base::names::NameId;
use crate::profile::analysis::Weight;
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct SampleLabelsQuery {
    #[serde(flatten)]
    view: ProfileView,
    #[serde(flatten)]
    table: Table,
    /// By default the first of `keys`.
    label: Option<String>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct SampleLabels {
    /// Those that the measure's samples have; a sample's own come before its thread's.
    keys: Vec<String>,
    label: Option<String>,
    #[serde(flatten)]
    values: WeightedRows<SampleLabelRow>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct SampleLabelRow {
    /// Empty for the samples that have none.
    value: String,
    weight: Amount,
    samples: u32,
    /// Only in a comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    delta: Option<Amount>,
}

impl Query for SampleLabelsQuery {
    type Answer = SampleLabels;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<SampleLabels> {
        let (profile, view) = (&trace.profile, &self.view);
        let keys = profile.tag_keys(&view.sides(trace)?.own);
        let key = self.label.map(|key| label_key(trace, &key)).transpose()?.or(keys.first().copied());
        let shape = view.shape(trace, &pace.part(0.0, 0.4)).await?;
        let (mut by_value, mut sum) = (HashMap::<NameId, Weight>::new(), Weight::default());
        view.sides(trace)?
            .scan(trace, &shape, &pace.part(0.4, 0.9), &mut |series, _, tags, _, weight| {
                key.inspect(|&key| *by_value.entry(profile.tag(series, tags, key)).or_default() += weight);
                sum += weight;
            })
            .await;
        let (values, text) = (Vec::from_iter(by_value), |name| profile.names.get(name).to_owned());
        let delta = |at: usize| values[at].1.value - values[at].1.base;
        let fields = [
            Field::Number("delta", &|at| rank(delta(at))),
            Field::Number("weight", &|at| rank(values[at].1.value)),
            Field::Number("samples", &|at| values[at].1.count.into()),
            Field::Text("value", &|at| profile.names.get(values[at].0)),
        ];
        let row = |at: usize| {
            let (value, Weight { value: weight, count: samples, .. }) = values[at];
            SampleLabelRow {
                value: text(value),
                weight: Amount(weight),
                samples,
                delta: view.base.as_ref().map(|_| Amount(delta(at))),
            }
        };
        let rows = rows_where(values.len(), |at| values[at].1.width() > 0.0)?;
        let page = self.table.page(&rows, &fields, &fields, row, &pace.part(0.9, 1.0)).await?;
        Ok(SampleLabels {
            keys: keys.into_iter().map(text).collect(),
            label: key.map(text),
            values: view.with_measure(trace, sum, page)?,
        })
    }
}
