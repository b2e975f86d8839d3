//! Profiles that are built without a file.

use std::rc::Rc;

use serde_json::Value;
use tideroot::base::steps::run;
use tideroot::profile::{Code, ProfileBuilder, StackId};
use tideroot::timeline::TimelineBuilder;
use tideroot::trace::{FileInfo, Trace};

pub type Fill<'a> = &'a dyn Fn(&mut ProfileBuilder, &mut TimelineBuilder);

/// Each file is filled by its own function, and its clock is the trace's.
pub fn build(files: &[Fill]) -> Rc<Trace> {
    let (mut trace, mut profile, mut timeline) =
        (Trace::default(), ProfileBuilder::default(), TimelineBuilder::default());
    for (file, fill) in files.iter().enumerate() {
        trace.files.push(FileInfo::default());
        profile.begin_file(file);
        timeline.begin_file(None);
        fill(&mut profile, &mut timeline);
    }
    run(async |pace| {
        trace.profile = profile.finish(&mut timeline, &mut trace.warnings, pace).await;
        trace.timeline = timeline.finish(&vec![0; files.len()], &mut trace.warnings, pace).await;
    });
    Rc::new(trace)
}

/// From `main parse:12`: names outermost first, each perhaps with its line.
pub fn stack(profile: &mut ProfileBuilder, text: &str) -> StackId {
    text.split_whitespace().fold(StackId::default(), |caller, frame| {
        let (name, line) = frame.split_once(':').unwrap_or((frame, "0"));
        let frame = profile.frame(Code { line: line.parse().unwrap(), ..Code::named(name) });
        profile.call(caller, frame)
    })
}

/// Some fields of each row, with spaces between.
pub fn listed(rows: &Value, fields: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |row: &Value| Vec::from_iter(fields.split(' ').map(|field| text(&row[field]))).join(" ");
    rows.as_array().unwrap().iter().map(line).collect()
}
