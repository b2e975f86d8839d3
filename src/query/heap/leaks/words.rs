//! The verdict and its rows as sentences.

use super::LeakRow;
use crate::base::text::{byte_size, grouped};
use crate::heap::{Findings, Leak, LeakKind, Verdict, short_type_name};

pub fn headline(findings: &Findings, heaps: usize, has_range: bool) -> String {
    let count = |kind| findings.leaks.iter().filter(|leak| leak.kind == kind).count();
    let places = |count: usize| if count == 1 { "one place".to_owned() } else { format!("{count} places") };
    match findings.verdict {
        _ if has_range => "What was made in this range and is still alive.".to_owned(),
        Verdict::Leak if count(LeakKind::Leak) > 0 => {
            format!("Leak: memory keeps growing in {} through {heaps} heaps.", places(count(LeakKind::Leak)))
        }
        Verdict::Leak => {
            format!("Leak: objects that should be dead are held in {}.", places(count(LeakKind::Finished)))
        }
        Verdict::Grew if heaps > 2 => format!(
            "Memory grew in {}, but these heaps cannot tell whether that is a leak. More rounds can.",
            places(count(LeakKind::Grew))
        ),
        Verdict::Grew => format!(
            "Memory grew in {}. A third heap tells a leak from a cache that fills.",
            places(count(LeakKind::Grew))
        ),
        Verdict::None if heaps == 2 => "No leak: nothing grew between the two heaps.".to_owned(),
        Verdict::None if findings.creep_bytes > 0 => format!(
            "No leak: nothing keeps growing through {heaps} heaps by more than {} a round.",
            byte_size(findings.creep_bytes)
        ),
        Verdict::None => format!("No leak: nothing keeps growing through {heaps} heaps."),
        Verdict::Unknown => "One heap shows where memory gathers. Three tell whether that is a leak.".to_owned(),
    }
}

/// `ThreadLocal RequestContext.TRAIL holds 551 AuditEntry, 19 MiB (86%), across 9 threads.`
pub fn sentence(row: &LeakRow, leak: &Leak, sampled: bool, has_range: bool) -> String {
    let flag = row.flag.as_ref().map(|flag| format!(" ({flag})")).unwrap_or_default();
    let made = if has_range { " made in this range" } else { "" };
    let what = format!("{} {}{flag}{made}", grouped(row.count), short_type_name(&row.type_name));
    let size = match row.share * 100.0 {
        _ if sampled => format!("{} of samples", byte_size(row.bytes)),
        _ if row.kind == LeakKind::Soft => {
            format!("through which it keeps {} until memory is short", byte_size(row.bytes))
        }
        0.0..1.0 => format!("{} (under 1%)", byte_size(row.bytes)),
        percent => format!("{} ({percent:.0}%)", byte_size(row.bytes)),
    };
    let mut text = match (&leak.blame, &row.blame) {
        (Some(blame), _) => format!("{} {what}, {size}", blame.phrase),
        (None, Some(blame)) => format!("{what}, {size}, the largest held by {blame}"),
        (None, None) => format!("{what}, {size}, with no chain to show"),
    };
    text.extend(leak.blame.iter().flat_map(|blame| &blame.listener).map(|listener| format!(", through {listener}")));
    text.extend(
        (leak.threads > 1 && !text.starts_with("Threads "))
            .then(|| format!(", across {} threads", grouped(leak.threads))),
    );
    text.push('.');
    text.extend(course(row));
    text.extend(leak.ambiguity.map(|why| format!(" {}", why.sentence())));
    text.extend(row.known_leak.map(|known| format!(" Known leak of the platform: {}.", known.trim_end_matches('.'))));
    text
}

fn course(row: &LeakRow) -> Option<String> {
    let (count, bytes) = row.count_delta.zip(row.bytes_delta).filter(|&(count, bytes)| count > 0 || bytes > 0)?;
    let size = format!("{}{}", if bytes < 0 { '−' } else { '+' }, byte_size(bytes.unsigned_abs()));
    let gain = if count > 0 { format!("{} more, {size}", grouped(count as u64)) } else { size };
    Some(match row.kind {
        LeakKind::Leak => format!(" It keeps growing: {gain}."),
        LeakKind::Levelled => format!(" It has levelled off after {gain}."),
        LeakKind::Once => format!(" It grew, but not as a leak does: {gain}."),
        _ => format!(" It grew: {gain}."),
    })
}
