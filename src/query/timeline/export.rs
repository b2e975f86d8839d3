//! A range as a trace file of its own.

use super::scope::TimeScope;
use crate::export::chrome_json::{ExportCursor, export_piece};
use crate::query::prelude::*;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct ExportQuery {
    #[serde(flatten)]
    scope: TimeScope,
    /// The `next` of the piece before.
    cursor: Option<[usize; 3]>,
}

/// The pieces' texts, joined, are the file.
#[derive(Debug, Serialize, Tsify)]
pub struct ExportPiece {
    text: String,
    next: Option<[usize; 3]>,
    /// The share of the tracks that has been written.
    done: f64,
}

impl Query for ExportQuery {
    type Answer = ExportPiece;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<ExportPiece> {
        let choose = async { self.scope.chosen(trace, pace).await.map(|chosen| (chosen.range, chosen.any_tracks())) };
        let (range, tracks) = &*trace.cache.get(self.scope.clone(), choose).await?;
        let [track, lane, part] = self.cursor.unwrap_or_default();
        let (text, next) = export_piece(trace, *range, tracks, ExportCursor { track, lane, part });
        let done = next.map_or(1.0, |next| next.track as f64 / tracks.len().max(1) as f64);
        Ok(ExportPiece { text, next: next.map(|next| [next.track, next.lane, next.part]), done })
    }
}
