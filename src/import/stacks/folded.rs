//! Folded, or collapsed, stacks.
//!
//! ```text
//! # comment
//! main;parse;read 12         frames, outermost first, and a count that may have a fraction
//! main;parse;read 12 15      from difffolded.pl: before and after
//! ```

use hashbrown::HashMap;

use super::lines::{self, has_content};
use crate::base::error::Result;
use crate::base::names::Names;
use crate::base::warnings::WarningKind;
use crate::import::{Format, Recording};
use crate::profile::{Code, FrameId, ProfileBuilder, Sample, Series, StackId, Unit};
use crate::source::Input;

pub(super) const FORMAT: Format =
    Format { name: "folded", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false };

/// They say how a frame was compiled, or that it is the kernel's, and would split one method over several rows.
const KIND_SUFFIXES: [&str; 6] = ["_[j]", "_[i]", "_[0]", "_[1]", "_[k]", "_[w]"];

/// One line with two counts cannot be told from a name that ends in a number; so many, and no other, can.
const LEAST_LINES_OF_A_DIFFERENCE: usize = 4;

/// What comes before a line's count, and the count.
fn split(line: &str) -> Option<(&str, f64)> {
    let (stack, count) = line.rsplit_once([' ', '\t'])?;
    let digits = count.strip_prefix('-').unwrap_or(count);
    let is_plain = digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
    Some((stack.trim_ascii_end(), count.parse().ok().filter(|_| is_plain)?))
}

/// Other text has numbers at the ends of its lines too, so most lines must fit, and look like stacks.
fn recognise(start: &[u8]) -> bool {
    let lines = lines::sniffed(start);
    let stacks: Vec<_> = lines.iter().filter_map(|line| Some(split(line)?.0)).collect();
    let is_path =
        |stack: &&str| stack.split_once(';').is_some_and(|(_, callee)| !callee.starts_with(' ') && !callee.is_empty());
    let is_word = |stack: &&str| !stack.contains(' ') && stack.contains(char::is_alphabetic);
    // As in `fib (shop.py:11)`, `[main tid=7]` and `Map<int, long>::at`.
    let is_code = |stack: &&str| stack.ends_with([')', ']']) || stack.contains("::");
    let count = |is: &dyn Fn(&&str) -> bool| stacks.iter().copied().filter(is).count();
    // A lone word and a number is as likely to be a setting.
    let frames = count(&|stack| is_path(stack) || is_code(stack) || is_word(stack) && lines.len() > 1);
    4 * stacks.len() > 3 * lines.len() && 2 * count(&is_path) >= stacks.len()
        || stacks.len() == lines.len() && 2 * frames > lines.len()
}

/// A difference has each stack once. Where one comes again, the first number is the end of a name, as in `worker 2`.
fn is_difference(lines: &[String]) -> bool {
    let mut stacks = Names::default();
    let is_new = |line: &String| {
        let known = stacks.count();
        let stack = split(line).and_then(|(rest, _)| split(rest));
        stack.is_some_and(|(stack, _)| stacks.intern(stack).index() >= known || stack.is_empty())
    };
    lines.len() >= LEAST_LINES_OF_A_DIFFERENCE && lines.iter().all(is_new)
}

struct Reader {
    series: Series,
    frames: HashMap<Box<str>, FrameId>,
    /// The stack of the line before, and where each of its frames ends. Sorted files share most of it with the next.
    previous: String,
    previous_calls: Vec<(usize, StackId)>,
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let is_difference = is_difference(&lines::first(input, out).await);
    let names: &[_] = if is_difference { &["samples", "samples_before", "samples_change"] } else { &["samples"] };
    let series = Series::new(&Vec::from_iter(names.iter().map(|name| out.profile.measure(name, Unit::Count))));
    let mut reader = Reader { series, frames: HashMap::new(), previous: String::new(), previous_calls: Vec::new() };
    lines::read(
        input,
        out,
        |last| last.starts_with(b"#") || last.last().is_some_and(|end| matches!(end, b'0'..=b'9' | b'.')),
        &mut |line, offset, out| {
            let counts = |(rest, after)| {
                if is_difference {
                    split(rest).map(|(stack, before)| (stack, before, after))
                } else {
                    Some((rest, 0.0, after))
                }
            };
            match split(line).and_then(counts) {
                _ if !has_content(line) => {}
                Some((stack, before, after)) => {
                    let stack = reader.stack(stack, out.profile);
                    reader.series.push(Sample::of(stack), &[after, before, after - before][..names.len()]);
                }
                None => {
                    out.warnings.note(WarningKind::Skipped, "A line that does not end in a count was skipped", offset)
                }
            }
        },
    )
    .await;
    out.profile.add_series(reader.series, out.timeline);
    Ok(())
}

impl Reader {
    fn stack(&mut self, text: &str, profile: &mut ProfileBuilder) -> StackId {
        let same = text.bytes().zip(self.previous.bytes()).take_while(|(new, old)| new == old).count();
        self.previous_calls.truncate(self.previous_calls.partition_point(|call| call.0 < same));
        let (mut start, mut stack) =
            self.previous_calls.last().map_or((0, StackId::default()), |call| (call.0 + 1, call.1));
        let first = start;
        for end in memchr::memchr_iter(b';', &text.as_bytes()[first..]).map(|end| first + end).chain([text.len()]) {
            if start < end {
                stack = call(&mut self.frames, &text[start..end], stack, profile);
                self.previous_calls.push((end, stack));
            }
            start = end + 1;
        }
        text.clone_into(&mut self.previous);
        stack
    }
}

#[inline]
fn call(frames: &mut HashMap<Box<str>, FrameId>, text: &str, caller: StackId, profile: &mut ProfileBuilder) -> StackId {
    let frame = frames.get(text).copied().unwrap_or_else(|| {
        let name = KIND_SUFFIXES.iter().find_map(|suffix| text.strip_suffix(suffix)).filter(|name| !name.is_empty());
        *frames.entry(text.into()).or_insert(profile.frame(Code::named(name.unwrap_or(text))))
    });
    profile.call(caller, frame)
}
