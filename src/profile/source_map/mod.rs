//! Source maps: from a place in a built script to the file, line and names that its author wrote.
//!
//! Maps are gathered while files are read, and applied once all are, so their order does not matter.

mod frames;
mod functions;
mod map;
mod matching;
pub mod origin;
mod outline;
mod tokens;
mod variables;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

pub use map::{Built, Original, Segment, Source, SourceMap};
pub use matching::{Match, Script};
pub use variables::{Slot, Slots, Variables};

use crate::base::warnings::{WarningKind, Warnings};

/// More maps without a script than this share one warning.
const LISTED_UNMATCHED: usize = 3;

/// Both from zero. Columns count UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// The maps of a trace. Its clones share them, so an importer can keep one until the last file is read.
#[derive(Clone, Debug, Default)]
pub struct SourceMaps(Rc<RefCell<Opened>>);

#[derive(Debug, Default)]
pub struct Opened {
    maps: Vec<(SourceMap, RefCell<Fate>)>,
    /// Built scripts that came with their maps.
    scripts: Vec<Source>,
}

/// What became of a map. A later kind replaces an earlier.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Unmatched,
    /// With the name of the script.
    Misfit(String),
    /// Another map fitted its script as well or better.
    Outdone,
    Used,
    /// With the path of a source for which it does not fit.
    PartMisfit(String),
}

impl SourceMaps {
    pub fn add(&self, map: SourceMap) {
        self.0.borrow_mut().maps.push((map, RefCell::new(Fate::Unmatched)));
    }

    pub fn add_script(&self, path: String, text: String) {
        self.0.borrow_mut().scripts.push(Source::new(path, Some(text)));
    }

    /// `None` if there is no map.
    pub fn opened(&self) -> Option<Ref<'_, Opened>> {
        Some(self.0.borrow()).filter(|opened| !opened.maps.is_empty())
    }

    /// Warns of the maps that did no good. Comes after samples and heaps have been named.
    pub fn report(&self, warnings: &mut Warnings) {
        let opened = self.0.borrow();
        // A build's folder has a map for each of its scripts, whether or not that ran.
        let unmatched = opened.maps.iter().filter(|(_, fate)| *fate.borrow() == Fate::Unmatched).count();
        if unmatched > LISTED_UNMATCHED {
            let cause = "Source maps were not used, since no sample or heap has a script of their name";
            warnings.count(WarningKind::Skipped, cause, unmatched as u64, None);
        }
        if let Some(script) = opened.scripts.first().filter(|_| opened.maps.is_empty()) {
            let script = origin::file_name(&script.path);
            let cause =
                format!("{script} is of no use without its source map, and none is fetched: open the .map file too");
            warnings.note(WarningKind::Skipped, &cause, None);
        }
        for (map, fate) in &opened.maps {
            let script = map.script_paths.last().map_or("", |path| origin::file_name(path));
            let cause = match &*fate.borrow() {
                Fate::Used | Fate::Outdone => continue,
                Fate::Unmatched if unmatched > LISTED_UNMATCHED => continue,
                Fate::Unmatched => {
                    format!(
                        "The source map was not used: it is for {script}, and no sample or heap has a script of that name"
                    )
                }
                Fate::Misfit(script) => format!(
                    "The source map was not used: it does not fit the {script} that was recorded, so it is probably of another build"
                ),
                Fate::PartMisfit(source) => format!(
                    "The source map does not fit the code of {source}, which keeps its built names. If the map is of another build, other names may be wrong"
                ),
            };
            warnings.set_file(Some(map.file));
            warnings.note(WarningKind::Skipped, &cause, None);
        }
        warnings.set_file(None);
    }
}

impl Opened {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let used = self.maps.iter().filter(|(_, fate)| *fate.borrow() >= Fate::Used);
        used.flat_map(|(map, _)| &map.sources)
    }

    fn note(&self, map: usize, fate: Fate) {
        if fate > *self.maps[map].1.borrow() {
            self.maps[map].1.replace(fate);
        }
    }
}
