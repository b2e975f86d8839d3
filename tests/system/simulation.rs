//! A simulated scheduler that knows its own states, written in each form that a recorder has.

use proptest::prelude::*;

use crate::pftrace_writer::*;
use crate::script::{self, kernel_text, states};
use crate::support::{open, seeded};

const CPUS: usize = 3;
const THREADS: usize = 6;

#[derive(Clone, Copy)]
enum Happening {
    Switch { previous: usize, state: i64, next: usize },
    Waking { waker: usize, tid: usize, is_interrupt: bool },
}

#[derive(Default)]
struct Machine {
    on_cpus: [usize; CPUS],
    /// By tid: the state that it is in, and since when.
    open: [Option<(&'static str, i64)>; THREADS + 1],
    truth: [Vec<String>; THREADS + 1],
    events: Vec<(i64, usize, Happening)>,
}

impl Machine {
    fn enter(&mut self, tid: usize, state: &'static str, time: i64, waker: &str) {
        if let Some((before, start)) = self.open[tid].replace((state, time)) {
            self.truth[tid].push(format!("{before} {start}-{time}{waker}"));
        }
    }

    fn run(steps: &[(usize, usize, usize, i64)]) -> Self {
        let (mut machine, mut time) = (Self::default(), 0);
        for cpu in 0..CPUS {
            machine.events.push((0, cpu, Happening::Switch { previous: 0, state: 0, next: 0 }));
        }
        for &(cpu, tid, choice, delay) in steps {
            time += delay;
            let current = machine.on_cpus[cpu];
            match machine.open[tid].map(|open| open.0).filter(|_| tid != 0) {
                Some("running") => {}
                None | Some("sleeping" | "blocked") if tid != 0 => {
                    let is_interrupt = choice == 0 || current == 0;
                    machine.enter(
                        tid,
                        "runnable",
                        time,
                        &if is_interrupt { " by interrupt".into() } else { format!(" by {current}") },
                    );
                    machine.events.push((time, cpu, Happening::Waking { waker: current, tid, is_interrupt }));
                }
                _ => {
                    let (state, name) = [(0x100, "preempted"), (1, "sleeping"), (2, "blocked")][choice];
                    machine.enter(current, name, time, "");
                    machine.enter(tid, "running", time, "");
                    machine.on_cpus[cpu] = tid;
                    machine.events.push((time, cpu, Happening::Switch { previous: current, state, next: tid }));
                }
            }
        }
        machine
    }

    fn expected(&self) -> Vec<String> {
        let threads = self.truth.iter().enumerate().skip(1).filter(|(_, truth)| !truth.is_empty());
        threads.map(|(tid, truth)| format!("{tid}: {}", truth.join(", "))).collect()
    }

    fn text(&self) -> String {
        let row = |&(time, cpu, happening): &(i64, usize, Happening)| match happening {
            Happening::Switch { previous, state, next } => {
                script::switch(time, cpu as u32, previous as u32, ["R+", "S", "D"][state as usize & 3], next as u32)
            }
            Happening::Waking { waker, tid, is_interrupt } => {
                script::waking(time, cpu as u32, waker as u32, tid as u32)
                    .replace("sched_", if is_interrupt { "irq sched_" } else { "sched_" })
            }
        };
        kernel_text(&self.events.iter().map(row).collect::<Vec<_>>())
    }

    /// All of one processor's bundles come before the next one's, as far from time order as a file can be.
    fn protobuf(&self, bundle_events: usize, write: fn(&[(i64, Happening)]) -> Field) -> Field {
        let of_cpu = |cpu: usize| {
            let events: Vec<_> =
                self.events.iter().filter(|event| event.1 == cpu).map(|event| (event.0, event.2)).collect();
            events.chunks(bundle_events).flat_map(|events| bundle(cpu as i64, &[write(events)])).collect::<Vec<_>>()
        };
        (0..CPUS).rev().flat_map(of_cpu).collect()
    }
}

fn plain(events: &[(i64, Happening)]) -> Field {
    let event = |&(time, happening): &(i64, Happening)| match happening {
        Happening::Switch { previous, state, next } => {
            kernel_event(time, previous as i64, 4, &[int(2, previous as i64), int(4, state), int(6, next as i64)])
        }
        Happening::Waking { waker, tid, is_interrupt } => {
            let flags = int(5, if is_interrupt { 0x10 } else { 1 });
            msg(2, &[int(1, time), int(2, waker as i64), flags, msg(20, &[int(2, tid as i64)])])
        }
    };
    events.iter().flat_map(event).collect()
}

fn compact(events: &[(i64, Happening)]) -> Field {
    let mut lists: [Vec<i64>; 13] = Default::default();
    for &(time, happening) in events {
        let [times, tids, details] = match happening {
            Happening::Switch { state, next, .. } => [(1, time), (3, next as i64), (2, state)],
            Happening::Waking { tid, is_interrupt, .. } => {
                [(7, time), (8, tid as i64), (12, i64::from(is_interrupt) * 8)]
            }
        };
        let delta = (times.0, time - lists[times.0].iter().sum::<i64>());
        [delta, tids, details].into_iter().for_each(|(list, value)| lists[list].push(value));
    }
    msg(4, &[1, 2, 3, 7, 8, 12].map(|list| packed(list as u64, &lists[list])))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_form_gives_the_simulations_own_states(
        steps in prop::collection::vec((0..CPUS, 0..=THREADS, 0..3usize, 1..900i64), 0..400),
        bundle_events in 1..40usize,
    ) {
        let machine = Machine::run(&steps);
        // An unfinished slice at zero gives every form the same start.
        let start = bundle(0, &[mark(0, 1, "B|1|start")]);
        let text = kernel_text(&[script::marked(0, 1, "B|1|start")]) + &machine.text();
        let [plain, compact] = [plain, compact].map(|write| [start.clone(), machine.protobuf(bundle_events, write)].concat());
        for bytes in [text.into_bytes(), plain, compact] {
            prop_assert_eq!(states(&open(bytes)), machine.expected());
        }
    }
}
