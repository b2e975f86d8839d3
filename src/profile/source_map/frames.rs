//! Gives the frames of samples their names, files and lines in the source.

use std::collections::BTreeMap;

use super::origin::file_name;
use super::{Built, Position, Script, SourceMaps};
use crate::profile::{Frame, FrameId, ProfileBuilder};

const ANONYMOUS: &str = "(anonymous)";

impl SourceMaps {
    pub fn rename_frames(&self, profile: &mut ProfileBuilder) {
        let Some(opened) = self.opened() else { return };
        // Two recordings may be of two builds.
        let mut by_recording = BTreeMap::<u32, BTreeMap<u32, Vec<(FrameId, Frame, Position)>>>::new();
        for (id, frame) in profile.frames() {
            if let Some((line @ 1.., column @ 1..)) = frame.definition {
                let position = Position { line: line - 1, column: column - 1 };
                by_recording
                    .entry(frame.recording)
                    .or_default()
                    .entry(frame.file.0)
                    .or_default()
                    .push((id, frame, position));
            }
        }
        let mut renamed = Vec::new();
        for by_script in by_recording.values() {
            let built = |(_, frame, position): &(FrameId, Frame, Position)| {
                let name = profile.names.get(frame.name);
                Built { name: if name.starts_with(ANONYMOUS) { "" } else { name }, position: *position }
            };
            let script = |frames: &Vec<(FrameId, Frame, Position)>| Script {
                path: profile.names.get(frames[0].1.file),
                functions: frames.iter().map(built).collect(),
            };
            let scripts: Vec<_> = by_script.values().map(script).collect();
            for (frames, found) in by_script.values().zip(opened.match_scripts(&scripts)) {
                let Some(found) = found else { continue };
                for entry @ &(id, frame, position) in frames {
                    // The top of a bundle belongs to none of its sources.
                    let is_top = position == Position::default() && built(entry).name.is_empty();
                    let Some(original) =
                        found.original(built(entry)).filter(|_| !is_top || found.map.sources.len() == 1)
                    else {
                        continue;
                    };
                    let line =
                        frame.line.checked_sub(1).and_then(|line| found.map.original_line(line, original.source_index));
                    renamed.push((id, frame, original, line.map_or(0, |line| line.saturating_add(1))));
                }
            }
        }
        for (id, frame, original, line) in renamed {
            // As importers name it, since slices are known by their names alone.
            let place = || {
                format!("{ANONYMOUS} {}:{}", file_name(&original.source.path), u64::from(original.position.line) + 1)
            };
            let name = if original.name.is_empty() { place() } else { original.name.clone() };
            let [name, file] = [&name, &original.source.path].map(|text| profile.names.intern(text));
            let definition =
                Some((original.position.line.saturating_add(1), original.position.column.saturating_add(1)));
            let mapped = profile.intern(Frame { name, file, line, definition, ..frame });
            profile.replace_frame(id, &[mapped]);
        }
    }
}
