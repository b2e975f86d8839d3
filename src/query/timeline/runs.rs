//! Some runs against others: each file is a run, and gives one figure for each name.

use std::rc::Rc;

use super::names::NameFilter;
use super::narrowing::{Naming, Narrowing};
use super::scope::{SliceKind, TimeScope};
use crate::base::names::NameId;
use crate::base::{memory, sort};
use crate::query::prelude::*;
use crate::query::profile::{Keys, rank_as_work};
use crate::query::table::{Field, Table};
use crate::timeline::analysis::{GroupKey, Shift, ShiftTest, median};

/// Each takes a hundred passes over the runs.
const NAMES_PER_PAUSE: usize = 64;

/// Which runs are compared, and which of their slices.
#[derive(Clone, Debug, PartialEq)]
pub struct Runs {
    pub scope: TimeScope,
    pub before: Vec<usize>,
    pub after: Option<Vec<usize>>,
}

impl Runs {
    /// The files before and after, among those that are `timed`.
    pub fn sides(&self, trace: &OpenTrace, timed: &[usize]) -> Result<[Vec<usize>; 2]> {
        let given = self.before.iter().chain(self.after.iter().flatten());
        if let Some(file) = { given }.find(|&&file| file >= trace.files.len()) {
            return Err(Error::not_found(format!("there is no file {file}: the last is {}", trace.files.len() - 1)));
        }
        if self.scope.file.is_some() {
            return Err(Error::usage("runs are chosen with --before, not with --file"));
        }
        let (before, mut after): (Vec<_>, Vec<_>) = timed.iter().partition(|file| self.before.contains(file));
        after.retain(|file| self.after.as_ref().is_none_or(|after| after.contains(file)));
        match (before.len(), after.len()) {
            (0, _) => Err(Error::usage("none of the --before files has a timeline")),
            (_, 0) => Err(Error::usage("no file with a timeline is left to compare with the --before files")),
            _ => Ok([before, after]),
        }
    }

    /// Each run's scope, on one kind of slices: the first that most of them have.
    pub(super) async fn scopes(&self, trace: &OpenTrace, pace: &Pace) -> Result<[Vec<TimeScope>; 2]> {
        let sides = self.sides(trace, &trace.timeline.files_with_tracks())?;
        let tracks = self.scope.tracks.as_deref().map(|tracks| super::diff_time::namesakes(&trace.timeline, tracks));
        let scope = TimeScope { tracks: tracks.transpose()?, ..self.scope.clone() };
        let mut runs_with = [0; SliceKind::EACH.len()];
        for &file in sides.iter().flatten() {
            let kinds = scope.moved_to(file, 0, trace).chosen(trace, pace).await?.kinds;
            kinds.into_iter().for_each(|kind| runs_with[kind as usize] += 1);
        }
        let kind = scope.kind.or(SliceKind::EACH.into_iter().rev().max_by_key(|&kind| runs_with[kind as usize]));
        let scope = TimeScope { kind, ..scope };
        Ok(sides.map(|files| files.into_iter().map(|file| scope.moved_to(file, 0, trace)).collect()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum RunVerdict {
    Slower,
    Faster,
    /// The interval holds "no change".
    Noise,
    TooFewRuns,
}

/// One figure of each run, compared.
#[derive(Clone, Copy, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RunChange {
    /// The medians of the runs.
    pub before_ns: Ns,
    pub after_ns: Ns,
    /// The growth as a share of `beforeNs`; null if that is zero.
    pub change: Option<f64>,
    /// Its 95% interval; null with too few runs, or without a change.
    pub interval: Option<(f64, f64)>,
    pub verdict: RunVerdict,
}

impl From<Shift> for RunVerdict {
    fn from(shift: Shift) -> Self {
        match shift.interval {
            None => Self::TooFewRuns,
            Some([low, _]) if low > 0.0 => Self::Slower,
            Some([_, high]) if high < 0.0 => Self::Faster,
            Some(_) => Self::Noise,
        }
    }
}

impl From<Shift> for RunChange {
    fn from(shift: Shift) -> Self {
        let change = (shift.before > 0).then(|| shift.change());
        let interval = change.and(shift.interval).map(Into::into);
        Self { before_ns: Ns(shift.before), after_ns: Ns(shift.after), change, interval, verdict: shift.into() }
    }
}

impl RunChange {
    fn delta_ns(&self) -> i64 {
        self.after_ns.0.saturating_sub(self.before_ns.0)
    }

    /// For sorting: what is new grew most.
    fn rank(&self) -> i64 {
        self.change.map_or(if self.after_ns.0 > 0 { i64::MAX } else { 0 }, |change| (change * 1e9) as i64)
    }
}

/// Why these runs give no interval, as a sentence.
pub fn too_few_runs([before, after]: [usize; 2]) -> String {
    format!(
        "too few runs to tell a change from noise: {before} before and {after} after, and it takes 4 and 4, or 3 and 5"
    )
}

/// Time by name in the `before` files against the others, with what is noise told apart.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct DiffRunsQuery {
    /// Its range counts from each file's own start.
    #[serde(flatten)]
    pub scope: TimeScope,
    /// The files of the earlier runs, from 0.
    pub before: Vec<usize>,
    /// Those of the later ones; unless given, all others.
    pub after: Option<Vec<usize>>,
    #[serde(flatten)]
    pub names: NameFilter,
    #[serde(flatten)]
    pub table: Table,
    /// Names count with `#` for their numbers.
    pub fold: Option<bool>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RunsDiff {
    total: u64,
    rows: Vec<RunsDiffRow>,
    /// The files that were compared.
    before_files: Vec<usize>,
    after_files: Vec<usize>,
    kind: SliceKind,
    /// All the time that the slices of a run cover.
    whole: RunChange,
    /// Says so if the runs are too few to tell.
    note: Option<String>,
}

/// Counts and totals are medians of the runs, where a run without the name counts as 0.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RunsDiffRow {
    name: String,
    /// For samples, where the function is defined.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    count_delta: i64,
    total_ns_delta: Ns,
    self_ns_delta: Ns,
    base_count: i64,
    count: i64,
    base_total_ns: Ns,
    total_ns: Ns,
    /// In all runs together.
    unfinished: u64,
    /// Each run's self time.
    self_time: RunChange,
    /// Each run's median length of a slice, of the runs that have one. Null if a side has none, and for samples.
    length: Option<RunChange>,
}

/// What one run says of one name.
#[derive(Clone, Copy)]
struct Figures {
    key: u32,
    is_after: bool,
    /// Its count, total and self time.
    sums: [i64; 3],
    median_ns: Option<i64>,
    unfinished: u64,
}

#[derive(Clone, Copy)]
struct Compared {
    key: u32,
    counts: [i64; 2],
    totals_ns: [i64; 2],
    unfinished: u64,
    self_time: RunChange,
    length: Option<RunChange>,
}

struct Comparison {
    keys: Keys,
    naming: Naming,
    rows: Vec<Compared>,
    whole: RunChange,
}

impl Comparison {
    async fn new(trace: &OpenTrace, scopes: &[Vec<TimeScope>; 2], fold: bool, pace: &Pace) -> Result<Self> {
        let (runs, mut keys) = (scopes.each_ref().map(Vec::len), Keys::Functions);
        for scope in scopes.iter().flatten() {
            keys = if keys == Keys::Functions { scope.chosen(trace, pace).await?.keys(trace) } else { keys };
        }
        let naming = Naming::new(trace, fold && keys == Keys::SliceNames, pace).await?;
        let (mut figures, mut wholes_ns, share) =
            (Vec::new(), [Vec::new(), Vec::new()], 0.8 / (runs[0] + runs[1]) as f64);
        for (done, scope) in scopes.iter().flatten().enumerate() {
            let (is_after, pace) = (done >= runs[0], pace.part(done as f64 * share, (done + 1) as f64 * share));
            let narrowing = Narrowing { fold: Some(fold), ..Narrowing::default() };
            let totals = match keys {
                Keys::Functions => scope.totals(trace, keys, &pace).await?,
                Keys::SliceNames => scope.grouped(trace, (&narrowing, &None), &GroupKey::Name, &pace).await?,
            };
            wholes_ns[usize::from(is_after)].push(totals.whole.self_ns);
            memory::need(2 * (figures.len() + totals.rows.len()) as u64 * size_of::<Figures>() as u64)?;
            figures.extend(totals.rows.iter().enumerate().map(|(at, &(key, total))| Figures {
                key,
                is_after,
                sums: [total.count as i64, total.total_ns, total.self_ns],
                median_ns: totals.percentile_ns(at, 0),
                unfinished: total.unfinished,
            }));
        }
        sort::in_steps(&mut figures, |a, b| a.key.cmp(&b.key), &pace.part(0.8, 0.9)).await;

        let (mut test, mut rows) = (ShiftTest::default(), Vec::new());
        for of_name in figures.chunk_by(|a, b| a.key == b.key) {
            rows.push(Compared::new(of_name, runs, &mut test));
            if rows.len().is_multiple_of(NAMES_PER_PAUSE) {
                pace.pause(0.9).await;
            }
        }
        let [before, after] = &mut wholes_ns;
        Ok(Self { keys, naming, rows, whole: test.compare(before, after).into() })
    }

    fn name<'a>(&'a self, trace: &'a OpenTrace, at: usize) -> &'a str {
        let key = self.rows[at].key;
        self.naming.folded(NameId(key)).unwrap_or_else(|| self.keys.name(trace, key))
    }
}

impl Compared {
    fn new(of_name: &[Figures], runs: [usize; 2], test: &mut ShiftTest) -> Self {
        let sides = |figure: &dyn Fn(&Figures) -> Option<i64>| {
            let side = |is_after| of_name.iter().filter(|run| run.is_after == is_after).filter_map(figure).collect();
            [false, true].map::<_, Vec<i64>>(side)
        };
        let [counts, totals_ns, [mut self_before, mut self_after]] = [0, 1, 2].map(|sum| {
            let mut sides = sides(&|run| Some(run.sums[sum]));
            for (side, runs) in sides.iter_mut().zip(runs) {
                side.resize(runs, 0);
                side.sort_unstable();
            }
            sides
        });
        let [mut before, mut after] = sides(&|run| run.median_ns);
        Self {
            key: of_name[0].key,
            counts: counts.map(|side| median(&side)),
            totals_ns: totals_ns.map(|side| median(&side)),
            unfinished: of_name.iter().map(|run| run.unfinished).sum(),
            self_time: test.compare(&mut self_before, &mut self_after).into(),
            length: (!before.is_empty() && !after.is_empty()).then(|| test.compare(&mut before, &mut after).into()),
        }
    }
}

impl Query for DiffRunsQuery {
    type Answer = RunsDiff;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<RunsDiff> {
        let runs = Runs { scope: self.scope, before: self.before, after: self.after };
        let (scopes, fold) = (runs.scopes(trace, pace).await?, self.fold == Some(true));
        let found: Rc<Comparison> = trace.cache.get((runs, fold), Comparison::new(trace, &scopes, fold, pace)).await?;
        let (name, rows) = (|at| found.name(trace, at), &found.rows);
        let of_length = |at: usize, of: fn(&RunChange) -> i64| rows[at].length.as_ref().map_or(i64::MIN, of);
        let fields = [
            Field::Number("selfNsDelta", &|at| rank_as_work(name(at), rows[at].self_time.delta_ns())),
            Field::Number("totalNsDelta", &|at| rank_as_work(name(at), rows[at].totals_ns[1] - rows[at].totals_ns[0])),
            Field::Number("countDelta", &|at| rows[at].counts[1] - rows[at].counts[0]),
            Field::Number("totalNs", &|at| rows[at].totals_ns[1]),
            Field::Number("count", &|at| rows[at].counts[1]),
            Field::Number("selfChange", &|at| rows[at].self_time.rank()),
            Field::Number("lengthChange", &|at| of_length(at, RunChange::rank)),
            Field::Number("lengthNsDelta", &|at| of_length(at, RunChange::delta_ns)),
        ];
        let row = |at: usize| {
            let Compared { key, counts, totals_ns, unfinished, self_time, length } = rows[at];
            RunsDiffRow {
                name: name(at).to_owned(),
                source: found.keys.source(trace, key),
                count_delta: counts[1] - counts[0],
                total_ns_delta: Ns(totals_ns[1] - totals_ns[0]),
                self_ns_delta: Ns(self_time.delta_ns()),
                base_count: counts[0],
                count: counts[1],
                base_total_ns: Ns(totals_ns[0]),
                total_ns: Ns(totals_ns[1]),
                unfinished,
                self_time,
                length,
            }
        };
        let Rows { total, rows } = self.names.page(self.table, (rows.len(), &name), &fields, &[], row, pace).await?;
        let kind = scopes[0][0].kind.unwrap_or(SliceKind::Thread);
        let note =
            (found.whole.verdict == RunVerdict::TooFewRuns).then(|| too_few_runs(scopes.each_ref().map(Vec::len)));
        let [before_files, after_files] = scopes.map(|side| side.iter().filter_map(|scope| scope.file).collect());
        Ok(RunsDiff { total, rows, before_files, after_files, kind, whole: found.whole, note })
    }
}
