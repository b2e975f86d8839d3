//! Screenshots. Their text is taken out of the events as they are read, so that no search or list of arguments meets it.

use crate::base::sort;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::json::Value;
use crate::study::page::Screenshot;
use crate::trace::FileInfo;

pub const NAME: &str = "Screenshot";

/// No image is shorter in base64, so shorter arguments need no look.
pub const LEAST_BYTES: usize = 48;

const KEY: &str = "snapshot";

/// The image among an event's arguments, if there is one.
pub fn image(args: Value) -> Option<Box<str>> {
    let image = Some(args.get(KEY)).filter(|image| image.is_string())?.text();
    let is_base64 = image.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    (is_base64 && image.len() >= LEAST_BYTES).then(|| image.into())
}

/// Starts `rest` anew with the arguments, less the image if it was taken.
pub fn write_rest(args: Value, is_taken: bool, rest: &mut Arguments) {
    rest.start();
    args.members().filter(|(key, _)| !is_taken || key != KEY).for_each(|(key, value)| _ = rest.key(&key).json(value.0));
}

/// Moves them to the trace's clock. Of those before a file's first event, the last still holds there.
pub(super) fn rebase(screenshots: &mut Vec<Screenshot>, files: &[FileInfo]) {
    sort::by_numbers(screenshots, |shot| (shot.file as i64, shot.time_ns));
    screenshots.retain_mut(|shot| {
        let Some(file) = files.get(shot.file) else { return false };
        let Some((time_ns, extent)) = file.trace_time(shot.time_ns).zip(file.extent) else { return false };
        shot.time_ns = time_ns.clamp(extent.from, extent.to);
        true
    });
    screenshots.reverse();
    screenshots.dedup_by_key(|shot| (shot.file, shot.time_ns));
    screenshots.reverse();
}
