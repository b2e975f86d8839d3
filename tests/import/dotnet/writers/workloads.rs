//! Recordings of a made-up server that keeps a tree of sessions, each of about `events` events.

use super::fields;
use super::gcdump::GcDump;
use super::mlpd::{Log, STACK, STATIC};
use super::nettrace::{MONO, Nettrace, RUNTIME, V4, V6};

const METHODS: u64 = 20;
const TYPES: [&str; 3] = ["App.Session", "System.String", "System.Byte[]"];

fn address(object: u64) -> u64 {
    0x1_0000_0000 + 24 * object
}

/// Two in a tree of `count` objects, and one far away.
fn children(object: u64, count: u64) -> Vec<u64> {
    [2 * object + 1, 2 * object + 2, object * 7919 % count].into_iter().filter(|&child| child < count).collect()
}

/// Outermost first.
fn methods_of(round: u64) -> [u64; 3] {
    [0, 1 + round / 50 % 4, 5 + round * 7 % (METHODS - 5)]
}

/// A tenth each of allocations, moves, samples and objects; the rest are calls.
pub fn mlpd(events: u64) -> Vec<u8> {
    let (mut log, count) = (Log::new(), events / 10);
    let nursery = |object: u64| 0x10_0000 + 24 * (object % 1000) as i64;
    (1..=4).for_each(|thread| {
        _ = log.start_thread(thread, &format!("worker {thread}")).register(thread << 12, 4096, STACK, thread)
    });
    (0..METHODS).for_each(|method| _ = log.name_method(method as i64, &format!("App.Server:Step{method} ()")));
    TYPES.iter().zip(0..).for_each(|(name, class)| _ = log.class(class, name));
    log.register(0x8000, 8, STATIC, 0);
    for round in 0..count {
        let (methods, start_ns, thread) =
            (methods_of(round).map(|method| method as i64), round * 1000, 1 + round / 1000 % 4);
        if round % 1000 == 0 {
            log.on(thread);
        }
        methods.iter().zip(0..).for_each(|(&method, depth)| _ = log.at(start_ns + 100 * depth).enter(method));
        log.allocate(nursery(round), round as i64 % 3, &[])
            .sample(thread as i64, &[methods[2], methods[1], methods[0]]);
        methods.iter().rev().zip(5..).for_each(|(&method, step)| _ = log.at(start_ns + 100 * step).leave(method));
        if round % 1000 == 999 || round == count - 1 {
            log.gc_phase(6);
            (round - round % 1000..=round)
                .for_each(|object| _ = log.move_object(nursery(object), address(object) as i64));
            log.at(start_ns + 900).gc_phase(9).record(0x21, fields().varint(24 * round));
        }
    }
    log.on(1)
        .at(count * 1000)
        .throw(8, &[0, 1])
        .start_shot()
        .root(0x8000, address(0) as i64)
        .root(0x1008, address(1) as i64);
    for object in 0..count {
        let references: Vec<_> = children(object, count).into_iter().map(|child| (16, address(child) as i64)).collect();
        log.object(address(object) as i64, object as i64 % 3, 24, &references);
        if object % 2000 == 1999 {
            log.on(1);
        }
    }
    log.end_shot().finish()
}

/// Samples, the suspensions that come with them, and requests; then a dump of a quarter as many objects.
pub fn nettrace(events: u64) -> Vec<u8> {
    let (mut trace, count) = (Nettrace::new(V4), events / 4);
    trace.describe("App", 1, "Request", fields().u32(1).u32(18).utf16("path"));
    for round in 0..count {
        let [outer, middle, inner] = methods_of(round).map(|method| 0x1000 * (method + 1) + round % 3);
        trace.at(round * 250_000).on(999).event(RUNTIME, 9, fields().u32(0)).event(RUNTIME, 3, fields());
        trace.on(1000 + round % 4).sample(&[inner, middle, outer]);
        trace.event("App", 1, fields().utf16(&format!("/orders/{round}")));
        if round % 50_000 == 49_999 {
            trace.sequence_point();
        }
    }
    trace.on(1000).start_gc(1, false).types(&TYPES).static_root(address(0), 1, "Sessions");
    for (index, first) in (0..count).step_by(1000).enumerate() {
        let objects = first..count.min(first + 1000);
        let node = |object| (address(object), 1 + object % 3, children(object, count).len() as u64);
        trace.nodes(index, &objects.clone().map(node).collect::<Vec<_>>());
        trace.edges(index, &objects.flat_map(|object| children(object, count)).map(address).collect::<Vec<_>>());
    }
    trace.roots(&[(address(1), 0, 0)]).weak_pairs(&[(address(1), address(2))]).end_gc(1);
    (0..METHODS).for_each(|method| _ = trace.rundown(0x1000 * (method + 1), "App.Server", &format!("Step{method}")));
    trace.finish()
}

/// Version 6, with Mono's provider: calls and allocations, then a dump.
pub fn mono_nettrace(events: u64) -> Vec<u8> {
    let (mut trace, count) = (Nettrace::new(V6), events / 8);
    trace.declare_thread(1, 1000, "worker").mono(
        48,
        &[0x8000],
        fields().u64(8).u8(STATIC).u64(0).utf16("Static Fields"),
    );
    for method in 0..METHODS {
        trace.event(MONO, 62, fields().u64(method).utf16("App.Server").utf16(&format!("Step{method}")).utf16("void()"));
    }
    for round in 0..count {
        let methods = methods_of(round);
        methods.iter().for_each(|&method| _ = trace.at(round * 1000).event(MONO, 29, fields().u64(method)));
        trace.event(MONO, 39, fields().u64(round % 3).u64(address(round)).u64(24));
        methods.iter().rev().for_each(|&method| _ = trace.at(round * 1000 + 500).event(MONO, 30, fields().u64(method)));
    }
    trace.event(MONO, 51, fields()).mono_root(0x8000, address(0));
    for object in 0..count {
        trace.mono_object(
            address(object),
            object % 3,
            24,
            &children(object, count).into_iter().map(address).collect::<Vec<_>>(),
        );
    }
    TYPES.iter().zip(0..).for_each(|(name, vtable)| _ = trace.mono_class(vtable, name));
    trace.event(MONO, 52, fields()).finish()
}

/// One object for each event.
pub fn gcdump(events: u64) -> Vec<u8> {
    let mut dump = GcDump::new();
    dump.node("[.NET Roots]", 0, &[1, 2]).node("[static var App.Server.Sessions]", 0, &[3]).node(
        "[local vars]",
        0,
        &[4],
    );
    for object in 0..events {
        let children: Vec<_> = children(object, events).into_iter().map(|child| child as i32 + 3).collect();
        dump.node(TYPES[object as usize % 3], 24, &children);
    }
    dump.finish()
}
