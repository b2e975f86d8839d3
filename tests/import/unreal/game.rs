//! The synthetic game that page tests open: 300 frames, of which frame 187 stalls in `CollectGarbage`.

use serde_json::json;

use crate::support::{ask, column, open};
use crate::tracks_as_text::{all_warnings, assert_fixture};
use crate::unreal::utrace_writer::Value::*;
use crate::unreal::utrace_writer::{ScopeBoundary, Utrace, cycle};

const TIMERS: [&str; 12] = [
    "EngineTick",
    "Input",
    "WorldTick",
    "Physics",
    "Animation",
    "Scripts",
    "CollectGarbage",
    "UserInterface",
    "RenderFrame",
    "Shadows",
    "BasePass",
    "SolveIslands",
];

const WORST_FRAME: u64 = 187;
const MICROSECOND: u64 = 1000;

/// Writes scopes one after another.
struct Thread {
    now: u64,
    boundaries: Vec<ScopeBoundary>,
}

impl Thread {
    fn scope(&mut self, name: &str, own_us: u64, children: impl FnOnce(&mut Self)) -> &mut Self {
        self.boundaries.push((self.now, TIMERS.iter().position(|timer| *timer == name).map(|id| id as u64)));
        children(self);
        self.now += own_us * MICROSECOND;
        self.boundaries.push((self.now, None));
        self
    }

    fn leaf(&mut self, name: &str, us: u64) -> &mut Self {
        self.scope(name, us, |_| {})
    }
}

fn game() -> Vec<u8> {
    let mut file = Utrace::new(7);
    file.timers(&TIMERS).grouped_thread(3, "Render", "RenderThread 0", 48);
    file.grouped_thread(4, "Workers", "Worker #0", 80).grouped_thread(5, "Workers", "Worker #1", 80);
    file.event(1, "Diagnostics.Session2", &[("Platform", Ansi("Win64")), ("ProjectName", Wide("SyntheticGame"))]);
    file.event(1, "Counters.Spec", &[("Id", U32(1)), ("DisplayHint", U8(1)), ("Name", Ansi("Memory used"))]);
    file.event(1, "Misc.BookmarkSpec", &[("BookmarkPoint", U64(1)), ("FormatString", Wide("Wave %d"))]);
    let mut now = 0;
    for frame in 0..300u64 {
        let vary = |us: u64| us + us * ((frame + us).wrapping_mul(2_654_435_761) >> 7 & 63) / 256;
        let [mut game, mut render, mut first, mut second] =
            [0, 2000, 600, 700].map(|us| Thread { now: now + us * MICROSECOND, boundaries: Vec::new() });
        game.scope("EngineTick", 300, |game| {
            game.leaf("Input", vary(400));
            game.scope("WorldTick", 200, |game| {
                game.leaf("Physics", vary(4000)).leaf("Animation", vary(3000)).leaf("Scripts", vary(4500));
            });
            if frame == WORST_FRAME {
                game.leaf("CollectGarbage", 70_000);
            }
            game.leaf("UserInterface", vary(1500));
        });
        render.scope("RenderFrame", 500, |render| {
            render.leaf("Shadows", vary(3200)).leaf("BasePass", vary(6000));
        });
        first.leaf("SolveIslands", vary(2800));
        second.leaf("SolveIslands", vary(2400));
        file.frame(2, 0, now, game.now).frame(3, 1, render.boundaries[0].0, render.now);
        file.batch(2, &game.boundaries)
            .batch(3, &render.boundaries)
            .batch(4, &first.boundaries)
            .batch(5, &second.boundaries);
        let used = (900 + frame % (WORST_FRAME + 1)) << 20;
        file.event(2, "Counters.SetValueInt", &[cycle(now), ("Value", U64(used)), ("CounterId", U32(1))]);
        if frame % 100 == 0 {
            let wave = ("FormatArgs", Bytes(vec![1, 0x41, 1 + (frame / 100) as u8]));
            file.event(2, "Misc.Bookmark", &[cycle(now), ("BookmarkPoint", U64(1)), wave]);
        }
        now = game.now + 50 * MICROSECOND;
    }
    file.bytes()
}

#[test]
fn the_game_has_one_clearly_worst_frame() {
    assert_fixture("unreal/synthetic-game.utrace", &game());
    let trace = open(game());
    assert_eq!(all_warnings(&trace), [""; 0]);
    let frames =
        ask(&trace, "slices", json!({ "track": "Game frames", "kind": "frames", "order": "longest", "limit": 2 }));
    assert_eq!(frames["total"], 300);
    let [starts, ends] = ["startNs", "endNs"].map(|field| column(&frames, field));
    let length = |row: usize| ends[row].as_f64().unwrap() - starts[row].as_f64().unwrap();
    assert!(length(0) > 4.0 * length(1));
    let inside = ask(&trace, "stats", json!({ "fromNs": starts[0], "toNs": ends[0], "limit": 2 }));
    assert_eq!(column(&inside, "name"), ["EngineTick", "CollectGarbage"]);
}
