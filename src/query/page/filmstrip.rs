//! Screenshots: when each was taken, and its image.

use crate::query::prelude::*;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct FilmstripQuery {}

#[derive(Debug, Serialize, Tsify)]
pub struct Filmstrips {
    /// One for each file that has screenshots.
    strips: Vec<Filmstrip>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Filmstrip {
    file: usize,
    /// That of the file's page, if it is known.
    group: Option<u32>,
    /// The index of its first screenshot; the others follow.
    first: usize,
    /// Each holds until the next, and the last until `endNs`.
    times_ns: Vec<Ns>,
    end_ns: Ns,
}

impl Query for FilmstripQuery {
    type Answer = Filmstrips;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<Filmstrips> {
        let (pages, mut first) = (&trace.study.pages, 0);
        let strips = pages.screenshots.chunk_by(|a, b| a.file == b.file).map(|shots| {
            let file = shots[0].file;
            let page = pages.pages.iter().find(|page| trace.timeline.group(page.process).file == file);
            first += shots.len();
            Filmstrip {
                file,
                group: page.map(|page| page.process.0),
                first: first - shots.len(),
                times_ns: shots.iter().map(|shot| Ns(shot.time_ns)).collect(),
                end_ns: Ns(trace.files[file].extent.map_or(0, |extent| extent.to)),
            }
        });
        Ok(Filmstrips { strips: strips.collect() })
    }
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct ScreenshotQuery {
    index: usize,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ScreenshotImage {
    time_ns: Ns,
    /// Whatever the file says is an image; Chromium writes JPEG.
    base64: String,
}

impl Query for ScreenshotQuery {
    type Answer = ScreenshotImage;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<ScreenshotImage> {
        let missing = || Error::not_found(format!("there is no screenshot {}", self.index));
        let shot = trace.study.pages.screenshots.get(self.index).ok_or_else(missing)?;
        Ok(ScreenshotImage { time_ns: Ns(shot.time_ns), base64: shot.base64.to_string() })
    }
}
