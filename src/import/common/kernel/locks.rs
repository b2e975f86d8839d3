//! Waits for locks, from the marks that Android's runtime writes on the thread that waits.
//!
//! ```text
//! monitor contention with owner NAME (N) at METHOD waiters=K blocking from METHOD     N is not a tid
//! Lock contention on LOCK (owner tid: T)                                              alone, or inside the one above
//! ```

const MONITOR: &str = "monitor contention with owner ";
const LOCK: &str = "Lock contention on ";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contention<'a> {
    lock: &'a str,
    pub owner_tid: Option<u32>,
    pub owner_name: &'a str,
    pub held_in: &'a str,
    pub wanted_in: &'a str,
}

impl<'a> Contention<'a> {
    /// `None` for any other mark.
    pub fn of(mark: &'a str) -> Option<Self> {
        if let Some(rest) = mark.strip_prefix(LOCK) {
            let (lock, owner) = rest.rsplit_once(" (owner tid: ").unwrap_or((rest, ""));
            let owner_tid = owner.trim_end_matches(')').parse().ok().filter(|&tid: &i32| tid > 0);
            return Some(Self { lock, owner_tid: owner_tid.map(|tid| tid as u32), ..Self::default() });
        }
        let rest = mark.strip_prefix(MONITOR)?;
        let (rest, wanted_in) = rest.rsplit_once(" blocking from ").unwrap_or((rest, ""));
        let rest = rest.rsplit_once(" waiters=").map_or(rest, |parts| parts.0);
        let (owner, held_in) = rest.rsplit_once(") at ").unwrap_or((rest, ""));
        let owner_name = owner.rsplit_once(" (").map_or(owner, |parts| parts.0);
        let (held_in, wanted_in) = (method(held_in), method(wanted_in));
        Some(Self { lock: "a monitor lock", owner_tid: None, owner_name, held_in, wanted_in })
    }

    /// As it reads after "waited for". A monitor has no name, so the class that holds it stands for it.
    pub fn lock_name(&self) -> String {
        match self.held_in.rsplit_once('.') {
            Some((class, _)) => format!("a lock of {}", class.rsplit('.').next().unwrap_or(class)),
            None if self.lock.starts_with("a ") => self.lock.to_owned(),
            None => format!("the {}", self.lock),
        }
    }
}

/// `void a.B.run(int)(B.java:7)` as `a.B.run`.
fn method(signature: &str) -> &str {
    signature.split('(').next().and_then(|name| name.rsplit(' ').next()).unwrap_or_default()
}
