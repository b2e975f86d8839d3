//! Windows paths that were pasted into names unescaped, and happen to be valid JSON: `torch\nn\functional.py`.

use crate::base::steps::in_chunks;
use crate::import::Recording;
use crate::timeline::{Label, LabelId};

const ESCAPES: [(char, &str); 5] = [('\u{8}', "\\b"), ('\u{c}', "\\f"), ('\n', "\\n"), ('\r', "\\r"), ('\t', "\\t")];

/// Gives the labels from `first` on their backslashes back, in a file whose other names show that it escapes none.
pub(super) async fn restore_backslashes(first: usize, out: &mut Recording<'_>) {
    let timeline = &mut *out.timeline;
    in_chunks(timeline.labels.all().len() - first, &out.pace.part(1.0, 1.0), &mut |labels| {
        for id in labels.map(|index| LabelId((first + index) as u32)) {
            let name = timeline.name_of(id);
            if name.contains(ESCAPES.map(|escape| escape.0)) {
                let path = ESCAPES.iter().fold(name.to_owned(), |name, (read, written)| name.replace(*read, written));
                let label = Label { name: timeline.names.intern(&path), ..timeline.labels.get(id) };
                timeline.labels.define(id, label);
            }
        }
    })
    .await;
}
