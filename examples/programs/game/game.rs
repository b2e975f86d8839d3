//! Four seconds of a game loop at 60 frames a second, which prints its own trace as Chrome JSON.
//!
//! The fault: when a wall falls, in frame 150, all routes are found again within that frame.

use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::{LazyLock, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const SIDE: usize = 256;
const FRAME: Duration = Duration::from_micros(16_667);
const MAIN: u32 = 1;
const RENDER: u32 = 2;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
static EVENTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn record(event: String) {
    EVENTS.lock().unwrap().push(event);
}

fn zone<T>(tid: u32, name: &str, work: impl FnOnce() -> T) -> T {
    let ts = START.elapsed().as_micros();
    let result = black_box(work());
    let dur = START.elapsed().as_micros() - ts;
    record(format!(r#"{{"ph":"X","pid":1,"tid":{tid},"name":"{name}","ts":{ts},"dur":{dur}}}"#));
    result
}

/// Each cell's distance from `goal`.
fn route_to(goal: usize, walls: &[bool]) -> Vec<u32> {
    let (mut distances, mut queue) = (vec![u32::MAX; walls.len()], VecDeque::from([goal]));
    distances[goal] = 0;
    while let Some(cell) = queue.pop_front() {
        for next in [1, SIDE, walls.len() - 1, walls.len() - SIDE].map(|step| (cell + step) % walls.len()) {
            if !walls[next] && distances[next] == u32::MAX {
                distances[next] = distances[cell] + 1;
                queue.push_back(next);
            }
        }
    }
    distances
}

fn count_near(bodies: &[(f32, f32)], reach: f32) -> usize {
    let near = |a: &(f32, f32)| bodies.iter().filter(|b| (a.0 - b.0).hypot(a.1 - b.1) < reach).count();
    bodies.iter().map(near).sum()
}

fn render(scenes: mpsc::Receiver<Vec<(f32, f32)>>) {
    for bodies in scenes {
        zone(RENDER, "Render", || {
            zone(RENDER, "Cull", || count_near(&bodies[..400], 40.0));
            zone(RENDER, "DrawShadows", || count_near(&bodies[..500], 20.0));
            zone(RENDER, "DrawSprites", || count_near(&bodies[..600], 10.0));
        });
    }
}

fn main() {
    record(r#"{"ph":"M","pid":1,"name":"process_name","args":{"name":"Castle"}}"#.into());
    for (tid, name) in [(MAIN, "Main"), (RENDER, "Render")] {
        record(format!(r#"{{"ph":"M","pid":1,"tid":{tid},"name":"thread_name","args":{{"name":"{name}"}}}}"#));
    }
    let mut walls: Vec<_> = (0..SIDE * SIDE).map(|cell| cell % 11 == 0).collect();
    let mut bodies: Vec<_> = (0..1000).map(|n| ((n * 37 % SIDE) as f32, (n * 91 % SIDE) as f32)).collect();
    let (scenes, received) = mpsc::channel();
    let renderer = thread::spawn(|| render(received));
    for frame in 0..240 {
        let began = Instant::now();
        zone(MAIN, "Frame", || {
            zone(MAIN, "Input", || count_near(&bodies[..150], 2.0));
            zone(MAIN, "Physics", || {
                zone(MAIN, "Move", || bodies.iter_mut().for_each(|body| *body = ((body.0 + 0.3) % 256.0, body.1)));
                zone(MAIN, "Collide", || count_near(&bodies, 1.0));
            });
            zone(MAIN, "AI", || {
                if frame == 150 {
                    walls[11] = false;
                    zone(MAIN, "RebuildRoutes", || (0..200).map(|goal| route_to(goal * 307, &walls)[1]).max());
                }
                zone(MAIN, "ChasePlayer", || route_to(frame * 13, &walls));
            });
            zone(MAIN, "Animate", || count_near(&bodies[..500], 5.0));
            scenes.send(bodies.clone()).unwrap();
        });
        thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
    drop(scenes);
    renderer.join().unwrap();
    println!("{{\"traceEvents\":[\n{}\n]}}", EVENTS.lock().unwrap().join(",\n"));
}
