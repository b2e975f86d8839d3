//! One line of the kernel's trace as text.
//!
//! ```text
//! NAME-TID (TGID) [CPU] FLAGS SECONDS.FRACTION: EVENT: BODY       TGID and FLAGS may be absent
//! ```
//!
//! A name can hold anything, so the line is known by its `[CPU]` and time, and read outwards from there.

use super::events::{Left, Origin};

/// A name with its tid and tgid takes a third of this; the rest is for a log's prefix.
const MAX_CPU_COLUMN: usize = 128;

/// The kernel pads names to this width, so what lies further left is not part of one.
const NAME_BYTES: usize = 16;

pub struct Line<'a> {
    /// Empty if the kernel had forgotten it.
    pub name: &'a str,
    pub tid: u32,
    pub tgid: Option<u32>,
    pub cpu: u32,
    pub origin: Origin,
    pub time_ns: i64,
    pub event: &'a str,
    pub body: &'a str,
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let start = &text.as_bytes()[..text.len().min(MAX_CPU_COLUMN)];
        memchr::memchr_iter(b'[', start).find_map(|at| Self::around(&text[..at], &text[at + 1..]))
    }

    fn around(before: &'a str, after: &'a str) -> Option<Self> {
        let (cpu, rest) = after.split_once(']')?;
        let (cpu, (stamp, rest)) = (cpu.parse().ok()?, rest.split_once(':')?);
        let (flags, time) = stamp.trim_ascii().split_once(' ').unwrap_or(("", stamp));
        let time_ns = nanoseconds(time.trim_ascii())?;
        let (event, body) = rest.split_once(':').unwrap_or((rest, ""));
        let (task, tgid) = match before.trim_ascii_end().strip_suffix(')') {
            Some(task) => task.rsplit_once('(').map(|(task, tgid)| (task, tgid.trim_ascii().parse().ok()))?,
            None => (before, None),
        };
        let (name, tid) = task.trim_ascii_end().rsplit_once('-')?;
        let name = name.get(name.len().saturating_sub(NAME_BYTES)..).unwrap_or(name).trim_ascii_start();
        let origin = match flags.as_bytes().get(2) {
            None => Origin::Unknown,
            Some(b'h' | b'H' | b's' | b'z' | b'Z') => Origin::Interrupt,
            Some(_) => Origin::Thread,
        };
        let (name, event, body) =
            (if name == "<...>" { "" } else { name }, event.trim_ascii(), body.trim_ascii_start());
        Some(Self { name, tid: tid.parse().ok()?, tgid, cpu, origin, time_ns, event, body })
    }

    /// The word after the last `key`, which ends in its `=`.
    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.body.rsplit(' ').find_map(|word| word.strip_prefix(key))
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        let value = self.value(key)?;
        value.strip_prefix("0x").map_or_else(|| value.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok())
    }

    /// The thread that stops, what it is left in, and the one that runs.
    pub fn switch(&self) -> Option<(Task<'a>, Left, Task<'a>)> {
        let (previous, next) = self.body.split_once(" ==> ")?;
        let (previous, state) = previous.rsplit_once(' ')?;
        let left = match state.trim_start_matches("prev_state=") {
            "R" | "R+" => Left::Preempted,
            state if state.starts_with(['S', 'I']) || state.contains('N') => Left::Sleeping,
            state if state.starts_with('D') => Left::Blocked,
            state if state.starts_with(['X', 'Z', 'x']) => Left::Dead,
            _ => Left::Other,
        };
        Some((task(previous, "prev_comm=", " prev_pid=")?, left, task(next, "next_comm=", " next_pid=")?))
    }

    pub fn woken(&self) -> Option<Task<'a>> {
        task(self.body, "comm=", " pid=")
    }

    /// The text between two keys, which may hold spaces.
    pub fn between(&self, key: &str, next_key: &str) -> Option<&'a str> {
        Some(self.body.split_once(key)?.1.rsplit_once(next_key)?.0)
    }
}

/// A tid and a name.
pub type Task<'a> = (u32, &'a str);

/// `comm=NAME pid=TID …` as the kernel writes it, or `NAME:TID [PRIORITY] …` as trace-cmd does.
fn task<'a>(text: &'a str, name_key: &str, tid_key: &str) -> Option<Task<'a>> {
    let (name, tid) = match text.strip_prefix(name_key) {
        Some(rest) => rest.rsplit_once(tid_key)?,
        None => text.rsplit_once(" [")?.0.rsplit_once(':')?,
    };
    Some((tid.split(' ').next()?.parse().ok()?, name))
}

/// Seconds with a fraction, read as digits: a float would lose nanoseconds.
pub fn nanoseconds(seconds: &str) -> Option<i64> {
    let (whole, fraction) = seconds.split_once('.')?;
    let unit_ns = 10i64.pow(9u32.checked_sub(fraction.len() as u32)?);
    let [whole, fraction] = [whole, fraction].map(|digits| digits.parse::<u32>().ok().map(i64::from));
    Some(whole? * 1_000_000_000 + fraction? * unit_ns)
}
