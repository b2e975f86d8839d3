//! The `mapping.txt` of R8 and ProGuard.
//!
//! ```text
//! # comment
//! com.example.Cache -> a.b:
//!     java.util.List items -> c
//!     1:4:void clear():17:20 -> a
//! ```

use std::rc::Rc;

use super::frame_names::FrameNames;
use super::lines::read_lines;
use crate::base::error::Result;
use crate::base::warnings::WarningKind;
use crate::import::{Format, Recording};
use crate::source::Input;

pub const FORMAT: Format =
    Format { name: "r8-mapping", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false };

fn recognise(start: &[u8]) -> bool {
    String::from_utf8_lossy(start).lines().map(str::trim).find(|line| has_content(line)).and_then(class_line).is_some()
}

fn has_content(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#')
}

/// The original name and the obfuscated one.
fn class_line(line: &str) -> Option<(&str, &str)> {
    line.strip_suffix(':')?.split_once(" -> ").filter(|names| !names.0.contains(' ') && !names.1.contains(' '))
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    out.info.is_helper = true;
    // The obfuscated name of the class whose members are being read.
    let mut class = String::new();
    let mut frames = FrameNames::default();
    read_lines(input, out, &mut |line, offset, out| {
        let line = line.trim_start();
        if !has_content(line) || line.contains('(') && frames.add_method(line).is_some() {
            return;
        }
        if let Some((original, obfuscated)) = class_line(line) {
            out.heaps.renames.add_type(obfuscated, original);
            frames.enter_class(obfuscated, original);
            obfuscated.clone_into(&mut class);
        } else if let Some((field, obfuscated)) = line.split_once(" -> ").filter(|parts| parts.0.contains(' ')) {
            // A field that R8 moved is qualified by the class that it came from.
            let original = field.rsplit([' ', '.']).next().unwrap_or(field);
            out.heaps.renames.add_field(&class, obfuscated, original);
        } else {
            out.warnings.note(WarningKind::Skipped, "A line of the mapping is not understood", offset);
        }
    })
    .await;
    let frames = Rc::new(frames);
    let of_dumps = frames.clone();
    out.heaps.renames.add_frames(Box::new(move |frame| of_dumps.printed(frame)));
    out.profile.renamers.push(Box::new(move |profile| frames.apply(profile)));
    Ok(())
}
