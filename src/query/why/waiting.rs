//! Telling from a name that a slice only waits, which few recordings say.

/// A thread that is in one of these has nothing to do.
const IDLE_WORDS: [&str; 5] = ["idle", "epoll", "kevent", "park", "vsync"];

/// Pairs of the same kind.
const IDLE_PAIRS: [[&str; 2]; 10] = [
    ["socket", "accept"],
    ["channel", "accept"],
    ["listener", "accept"],
    ["sys", "accept"],
    ["selector", "select"],
    ["queue", "get"],
    ["queue", "take"],
    ["select", "select"],
    ["poll", "once"],
    ["get", "message"],
];

/// These may be idle too, or may hold up the slice above them.
const WAIT_WORDS: [&str; 11] =
    ["wait", "waiting", "waits", "await", "sleep", "nanosleep", "usleep", "futex", "poll", "recv", "contention"];

const WAIT_PAIRS: [[&str; 2]; 4] = [["thread", "join"], ["socket", "read"], ["monitor", "enter"], ["lock", "acquire"]];

/// A queue of these holds what the work needs, and not the work.
const POOL_PAIRS: [[&str; 2]; 4] =
    [["connection", "queue"], ["connection", "pool"], ["queue", "pool"], ["get", "connection"]];

/// With an object, as in `parkVehicle` and `pollOrders`, these are the program's own verbs.
const VERBS: [&str; 4] = ["park", "poll", "get", "take"];

/// After such a verb, these tell how it waits.
const MANNERS: [&str; 9] = ["nanos", "until", "timeout", "once", "for", "next", "events", "thread", "internal"];

pub fn is_idle(name: &str) -> bool {
    // Visitors and consumers accept too, so the word alone must be the whole name.
    has_any(name, &IDLE_WORDS, &IDLE_PAIRS) || words(name).eq(["accept"])
}

pub fn is_pool(name: &str) -> bool {
    has_any(name, &[], &POOL_PAIRS)
}

pub fn is_wait(name: &str) -> bool {
    has_any(name, &WAIT_WORDS, &WAIT_PAIRS) || is_idle(name)
}

/// Node records each timer, promise and socket from its making to its end. Only its callbacks are work.
pub fn is_lifetime(name: &str, category: &str) -> bool {
    category.contains("async_hooks") && !name.ends_with("_CALLBACK")
}

fn has_any(name: &str, singles: &[&str], pairs: &[[&str; 2]]) -> bool {
    let is_among = |word: &str, all: &[&str]| all.iter().any(|known| word.eq_ignore_ascii_case(known));
    let (mut before, mut words) = ("", words(name).peekable());
    while let Some(word) = words.next() {
        let has_object = is_among(word, &VERBS) && words.peek().is_some_and(|next| !is_among(next, &MANNERS));
        let is_pair = |pair: &[&str; 2]| before.eq_ignore_ascii_case(pair[0]) && word.eq_ignore_ascii_case(pair[1]);
        if !has_object && (is_among(word, singles) || pairs.iter().any(is_pair)) {
            return true;
        }
        before = word;
    }
    false
}

/// `Queue.getNext (queue.py:9)` as `Queue`, `get` and `Next`: a place or a signature is left out.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name.trim_start_matches('(').split('(').next().unwrap_or_default();
    std::iter::from_fn(move || {
        rest = &rest[rest.find(|letter: char| letter.is_ascii_alphabetic())?..];
        let ends = |pair: &[u8]| {
            !pair[1].is_ascii_alphabetic() || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
        };
        let word;
        (word, rest) = rest.split_at(rest.as_bytes().windows(2).position(ends).map_or(rest.len(), |at| at + 1));
        Some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::{is_idle, is_wait};

    #[test]
    fn waits_are_told_by_whole_words() {
        for name in ["(idle)", "jdk.ThreadPark", "EpollSelector.select (selectors.py:451)", "Queue.get", "EPoll.wait"] {
            assert!(is_idle(name), "{name}");
        }
        for name in ["WaitForTasks", "time.sleep", "jdk.SocketRead", "wait_for_crtc_flip"] {
            assert!(is_wait(name) && !is_idle(name), "{name}");
        }
        for name in ["", "Waiter::serve", "db.select", "run (wait/idle.py:3)", "größe", "SparkJob", "querySelectorAll"]
        {
            assert!(!is_wait(name), "{name}");
        }
        assert!(["LockSupport.parkNanos", "Queue.getNext", "select.poll"].into_iter().all(is_wait));
        assert!(!["parkVehicle", "pollOrders", "Queue.getSorted", "handle_poll_vote"].into_iter().any(is_wait));
    }
}
