//! Statistics with a row for each name and value, and the arguments that they can be grouped by.

use std::rc::Rc;

use hashbrown::HashMap;

use super::narrowing::{Named, Naming, Narrowing, Picked};
use super::scope::TimeScope;
use super::totals::TimeTotals;
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::query::canvas::arguments::flatten;
use crate::query::prelude::*;
use crate::query::profile::Keys;
use crate::timeline::analysis::{GroupKey, Groups, Total};
use crate::timeline::{ArgsId, TrackId};

pub const PERCENTS: [u64; 3] = [50, 95, 99];

/// The slices of one name mostly have the same arguments. After so many, ever fewer of them are looked at.
const FIRST_SLICES: u32 = 16;

/// Arguments whose keys are data, such as ids, have no end of paths.
const MAX_PATHS: usize = 1000;

/// What a row of [`TimeTotals`] has beside its totals.
#[derive(Clone, Copy)]
pub struct GroupFacts {
    pub value: Option<NameId>,
    /// At [`PERCENTS`]. Samples have none.
    pub percentiles_ns: Option<[i64; 3]>,
}

impl TimeScope {
    /// Only names that hold `part` are read. A name none of whose slices has the argument gets no row.
    pub(super) async fn grouped(
        &self,
        trace: &OpenTrace,
        (narrowing, part): (&Narrowing, &Option<String>),
        key: &GroupKey,
        pace: &Pace,
    ) -> Result<Rc<TimeTotals>> {
        let group = async {
            let (set, named) =
                (self.chosen(trace, pace).await?.summed(trace), Named { part: part.clone(), whole: None });
            let naming = Naming::new(trace, narrowing.folds(), pace).await?;
            let Picked { set, test } = narrowing.pick(trace, set, &named, pace).await?;
            let Groups { mut rows, values } =
                set.groups(&mut |slice| test(slice).then(|| naming.of(&set, slice)), key, PERCENTS, pace).await?;
            sort::in_steps(&mut rows, |a, b| (a.name, a.value).cmp(&(b.name, b.value)), &pace.part(1.0, 1.0)).await;
            let mut totals =
                TimeTotals { naming, values, ..TimeTotals::new(Keys::SliceNames, Vec::new(), Total::default()) };
            for of_name in rows.chunk_by(|a, b| a.name == b.name) {
                if !matches!(key, GroupKey::Argument(_)) || of_name.iter().any(|row| row.value.is_some()) {
                    for row in of_name {
                        totals.whole.add(row.total);
                        totals.rows.push((row.name.0, row.total));
                        totals.groups.push(GroupFacts { value: row.value, percentiles_ns: Some(row.percentiles_ns) });
                    }
                }
            }
            Ok(totals)
        };
        trace.cache.get((self.clone(), narrowing.clone(), part.clone(), key.clone()), group).await
    }

    /// Functions by something of their samples' tracks.
    pub(super) async fn grouped_samples(
        &self,
        trace: &OpenTrace,
        key: &GroupKey,
        pace: &Pace,
    ) -> Result<Rc<TimeTotals>> {
        let group = async {
            let (chosen, mut values) = (self.chosen(trace, pace).await?, Names::default());
            let value_of =
                |track: TrackId| (key.of_track(&trace.timeline, track).map(|value| values.intern(value)), track.0);
            let mut tracks: Vec<_> = chosen.tracks_of(&[chosen.summed_kind()]).into_iter().map(value_of).collect();
            sort::by(&mut tracks, Ord::cmp);
            let (mut totals, mut done) = (TimeTotals::new(Keys::Functions, Vec::new(), Total::default()), 0.0);
            for alike in tracks.chunk_by(|a, b| a.0 == b.0) {
                let scope = Self { tracks: Some(alike.iter().map(|track| track.1).collect()), ..self.clone() };
                let share = alike.len() as f64 / tracks.len() as f64;
                let part = scope.totals(trace, Keys::Functions, &pace.part(done, done + share)).await?;
                totals.rows.extend(&part.rows);
                totals.groups.resize(totals.rows.len(), GroupFacts { value: alike[0].0, percentiles_ns: None });
                done += share;
            }
            Ok(TimeTotals { values, ..totals })
        };
        trace.cache.get((self.clone(), key.clone()), group).await
    }
}

/// The paths of the arguments that the summed slices have, those of the most slices first. A rare one may be missed.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct ArgumentPathsQuery {
    #[serde(flatten)]
    pub scope: TimeScope,
    /// Part of the slices' name.
    pub name: Option<String>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ArgumentPath(pub String);

impl Query for ArgumentPathsQuery {
    type Answer = Vec<ArgumentPath>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let set = self.scope.chosen(trace, pace).await?.summed(trace);
        let Picked { set, test } =
            Narrowing::default().pick(trace, set, &Named { part: self.name, whole: None }, pace).await?;
        let (mut seen_by_label, mut args) =
            (vec![0u32; trace.timeline.labels.all().len()], trace.timeline.args.reader());
        let mut slices_by_path = HashMap::<String, i64>::new();
        set.scan(pace, &mut |_, task| {
            task.for_each(|slice, _| {
                let seen = &mut seen_by_label[slice.label.index()];
                if slice.args == ArgsId::NONE || !test(slice) {
                    return;
                }
                *seen = seen.saturating_add(1);
                let stands_for = (*seen / FIRST_SLICES).next_power_of_two();
                if seen.is_multiple_of(stands_for) {
                    for (path, _) in flatten(&args.texts(slice.args)).rows {
                        if slices_by_path.len() < MAX_PATHS || slices_by_path.contains_key(&path) {
                            *slices_by_path.entry(path).or_default() += i64::from(stands_for);
                        }
                    }
                }
            });
        })
        .await;
        let mut paths = Vec::from_iter(slices_by_path);
        sort::by(&mut paths, |a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Ok(paths.into_iter().map(|path| path.0).filter(|path| !path.is_empty()).map(ArgumentPath).collect())
    }
}
