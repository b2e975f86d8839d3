//! Many texts at once, packed so that the page decodes only those that it shows.

use super::Drawing;
use crate::query::prelude::*;
use crate::timeline::Drawable;

/// In a column of `0xRRGGBB`, where the recording chose no colour.
const NO_COLOR: u32 = u32::MAX;

#[derive(Debug, Default, Serialize, Tsify)]
pub struct Texts {
    /// UTF-8.
    bytes: Uint8Array,
    /// Where each text ends in `bytes`.
    ends: Uint32Array,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.bytes.0.extend_from_slice(text.as_bytes());
        self.ends.0.push(self.bytes.0.len() as u32);
    }
}

/// Views give labels as ids; the page asks for each one's text when it first meets it.
#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct LabelsQuery {
    ids: Vec<u32>,
}

#[derive(Debug, Default, Serialize, Tsify)]
pub struct LabelTexts {
    names: Texts,
    categories: Texts,
    /// `0xRRGGBB` where the recording chose a colour; otherwise above `0xFFFFFF`.
    colors: Uint32Array,
}

impl Query for LabelsQuery {
    type Answer = LabelTexts;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<LabelTexts> {
        self.draw(&trace.timeline, pace).await
    }
}

impl Drawing for LabelsQuery {
    async fn draw(self, timeline: &dyn Drawable, _: &Pace) -> Result<LabelTexts> {
        let ((names, labels, _), mut texts) = (timeline.tables(), LabelTexts::default());
        for id in self.ids {
            let label = labels.all().get(id as usize);
            let label = label.ok_or_else(|| Error::not_found(format!("this trace has no label {id}")))?;
            texts.names.push(names.get(label.name));
            texts.categories.push(names.get(label.category));
            texts.colors.0.push(label.color.unwrap_or(NO_COLOR));
        }
        Ok(texts)
    }
}
