//! A thread's CPU samples and allocations.

use super::process::{Process, ThreadView};
use crate::base::steps::{Pace, in_chunks};
use crate::import::Recording;
use crate::profile::{Sample, Sampling, Series, StackId, Unit};
use crate::timeline::{TrackId, TrackKind};

/// A thread that used less of the time since its last sample was waiting.
const WAITING_CPU_SHARE: f64 = 0.1;

/// From this share of the samples on, a wait such as `poll` could be the first row.
const NOTABLE_WAITING_SHARE: f64 = 0.1;

/// Threads are sampled whether or not they run. Where many waited, CPU time becomes the default measure.
pub(super) fn choose_default_measure(processes: &[Process], out: &mut Recording) {
    let (mut all, mut waiting, mut has_run) = (0.0, 0.0, false);
    for process in processes {
        let Some((interval_ns, unit_ns)) = process.meta.interval_ns.zip(process.meta.cpu_unit_ns) else { continue };
        for table in process.threads.iter().map(|thread| thread.table("samples")) {
            let [weight, cpu] = ["weight", "threadCPUDelta"].map(|name| table.column(name));
            for (row, used) in (0..table.rows()).filter_map(|row| Some((row, cpu.get(row)?))) {
                let weight = weight.get(row).unwrap_or(1.0).abs();
                all += weight;
                waiting += if used * unit_ns < WAITING_CPU_SHARE * weight * interval_ns as f64 { weight } else { 0.0 };
                has_run |= used > 0.0;
            }
        }
    }
    if has_run && waiting >= NOTABLE_WAITING_SHARE * all {
        out.profile.measure("cpu", Unit::Nanoseconds);
    }
}

pub(super) async fn add(
    view: &ThreadView<'_>,
    stacks: &[StackId],
    thread: TrackId,
    out: &mut Recording<'_>,
    pace: &Pace,
) {
    let meta = &view.process.meta;
    for (name, pace) in [
        ("samples", pace.part(0.0, 1.0)),
        ("jsAllocations", pace.part(1.0, 1.0)),
        ("nativeAllocations", pace.part(1.0, 1.0)),
    ] {
        let table = view.table(name);
        if table.rows() == 0 {
            continue;
        }
        let is_allocation = name != "samples";
        let (measure, unit, scale) = match &*table.weight_type {
            kind if is_allocation || kind == "bytes" => ("alloc_space", Unit::Bytes, 1.0),
            "tracing-ms" => ("wall", Unit::Nanoseconds, 1e6),
            _ => ("samples", Unit::Count, 1.0),
        };
        let [stack, time, time_delta, weight, cpu] =
            ["stack", "time", "timeDeltas", "weight", "threadCPUDelta"].map(|name| table.column(name));
        let cpu_unit_ns = meta.cpu_unit_ns.filter(|_| !cpu.is_empty());
        let mut series = Series::new(&[out.profile.measure(measure, unit)]);
        series.measures.extend(cpu_unit_ns.map(|_| out.profile.measure("cpu", Unit::Nanoseconds)));
        series.track = Some(thread);
        if unit == Unit::Count {
            let (group, name) = (out.timeline.track_mut(thread).group, out.timeline.track_mut(thread).name);
            let track =
                out.timeline.add_track(group, &format!("{} samples", out.timeline.names.get(name)), TrackKind::Samples);
            out.timeline.track_mut(track).beside = Some(thread);
            out.timeline.track_mut(track).tid = out.timeline.track(thread).tid;
            (series.track, series.sampling) =
                (Some(track), Some(Sampling::WhileRunning { period_ns: meta.interval_ns }));
        }
        let mut now = 0.0;
        in_chunks(table.rows(), &pace, &mut |rows| {
            for row in rows {
                now = time.get(row).unwrap_or(now + time_delta.get(row).unwrap_or(0.0));
                let weight = weight.get(row).unwrap_or(1.0) * scale;
                // What is freed has the stack that freed it, which says nothing of who allocates.
                if is_allocation && weight <= 0.0 {
                    continue;
                }
                let stack = stack.index(row).and_then(|stack| stacks.get(stack).copied()).unwrap_or_default();
                let (weight, count) =
                    if unit == Unit::Count { (weight, weight.abs().max(1.0) as u32) } else { (weight.round(), 1) };
                let weights = [weight, cpu.get(row).zip(cpu_unit_ns).map_or(0.0, |(used, ns)| (used * ns).round())];
                series
                    .push(Sample { count, ..Sample::at(view.time_ns(now), stack) }, &weights[..series.measures.len()]);
            }
        })
        .await;
        out.profile.add_series(series, out.timeline);
    }
}
