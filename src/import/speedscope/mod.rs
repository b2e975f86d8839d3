//! speedscope's JSON, which py-spy, rbspy, pyinstrument and dotnet-trace write.
//!
//! ```text
//! { "shared": { "frames": [ { "name", "file", "line" } ] },                       before or after the profiles
//!   "profiles": [ { "type": "sampled", "name", "unit", "samples": [ [ frame ] ], "weights": [ number ] },
//!                 { "type": "evented", "name", "unit", "events": [ { "type": "O" or "C", "frame", "at" } ] } ] }
//! ```

mod frames;
mod thread;

use super::codec::json::{Document, Value, root_keys};
use super::{Format, Recording};
use crate::base::error::Result;
use crate::source::Input;
use frames::Frames;
use thread::Thread;

pub(super) const FORMATS: &[Format] =
    &[Format { name: "speedscope", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false }];

fn recognise(start: &[u8]) -> bool {
    let (keys, holds) = (root_keys(start), |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some());
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    let has_profile = has("profiles") && (holds("\"evented\"") || holds("\"sampled\"") || holds("\"startValue\""));
    let has_frames = has("shared") && holds("\"frames\"") && !has("meta");
    !has("traceEvents") && (has("$schema") && holds("speedscope") || has_profile || has_frames)
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let (mut document, mut frames, mut has_samples) = (Document::open(input, out).await, Frames::default(), false);
    let group = out.timeline.add_group("Profile");
    while let Some((key, opening)) = document.next_member(out).await {
        match (&*key, opening) {
            ("shared", b'{') => document.unwrap(),
            ("frames", b'[') => document.elements(out, |frame, out| frames.describe(frame, out)).await,
            ("profiles", b'[') => {
                document.enter();
                while document.next_object(out).await {
                    let thread = Thread::read(&mut document, &mut frames, out).await;
                    has_samples |= thread.add(group, &mut frames, document.progress(), out).await;
                }
            }
            _ => {
                let text = document.whole(out).await.unwrap_or_default();
                let text = Value(&text).text();
                match &*key {
                    _ if text.is_empty() => {}
                    "name" => out.timeline.rename_group(group, &text),
                    "exporter" => out.info.facts.push(("Exporter".to_owned(), text.into())),
                    _ => {}
                }
            }
        }
    }
    let ending = document.ending();
    if !has_samples {
        return Err(ending.without_samples(out));
    }
    ending.report(out);
    Ok(())
}
