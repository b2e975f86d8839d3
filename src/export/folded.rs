//! Folded stacks: a line for each stack, `outer;inner weight`. A comparison has the base's weight, then the other.

use std::fmt::Write;

use super::printable;
use crate::profile::ROOT;
use crate::profile::analysis::Weighted;

const PIECE_BYTES: usize = 1 << 20;

/// The lines of the nodes from `first` on, as many as make a piece, and the node to go on from.
pub fn piece<'a>(
    weighted: &Weighted,
    name_of: &dyn Fn(u32) -> &'a str,
    compares: bool,
    first: u32,
) -> (String, Option<u32>) {
    let (tree, mut text) = (&weighted.tree, String::new());
    // The latest stack's text, and the node and text length after each of its frames. Neighbours share most of it.
    let (mut stack, mut frames) = (String::new(), Vec::<(u32, usize)>::new());
    for (node, weight) in weighted.leaves_from(first) {
        if text.len() >= PIECE_BYTES {
            return (text, Some(node));
        }
        frames.truncate(frames.partition_point(|&(above, _)| node < tree.end(above)));
        let (shared, length) = frames.last().copied().unwrap_or((ROOT, 0));
        stack.truncate(length);
        for &node in Vec::from_iter(tree.upwards(node).take_while(|&node| node != shared)).iter().rev() {
            stack.extend((!frames.is_empty()).then_some(';'));
            // The format has no escapes.
            stack.push_str(&printable(name_of(tree.key(node))).replace(';', ":"));
            frames.push((node, stack.len()));
        }
        text.push_str(if node == ROOT { "(no stack)" } else { &stack });
        _ = if compares {
            writeln!(text, " {} {}", weight.base, weight.value)
        } else {
            writeln!(text, " {}", weight.value)
        };
    }
    (text, None)
}
