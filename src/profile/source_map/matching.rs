//! Which map belongs to which script: one of its name, if the script's functions start where the map has functions.

use hashbrown::{HashMap, HashSet};

use super::map::{Built, Original, Source, SourceMap};
use super::origin::{Origin, file_name};
use super::{Fate, Opened};

/// A file of which fewer functions than this were recorded says too little to be judged alone.
const TELLING_FUNCTIONS: u32 = 4;

/// A script of a recording, with those of its functions that the recording has.
pub struct Script<'a> {
    pub path: &'a str,
    pub functions: Vec<Built<'a>>,
}

/// A map that fits a script.
pub struct Match<'a> {
    pub(super) map: &'a SourceMap,
    /// The built script itself, if it was opened too.
    pub(super) script: Option<&'a Source>,
    /// The sources for which it does not fit.
    misfits: HashSet<u32>,
}

impl<'a> Match<'a> {
    pub fn original(&self, built: Built) -> Option<Original<'a>> {
        self.map.original(built).filter(|original| !self.misfits.contains(&original.source_index))
    }
}

/// How many functions start where the map has one, and how many could be checked.
#[derive(Clone, Copy, Default)]
struct Fit {
    hits: u32,
    tries: u32,
}

impl Fit {
    /// Tools add functions of their own, but under another build's map few land on a function by chance.
    fn is_good(self) -> bool {
        2 * self.hits >= self.tries
    }

    fn share(self) -> f64 {
        if self.tries == 0 { 1.0 } else { f64::from(self.hits) / f64::from(self.tries) }
    }
}

impl Opened {
    /// The map of each script of one recording.
    pub fn match_scripts(&self, scripts: &[Script]) -> Vec<Option<Match<'_>>> {
        let mut by_name = HashMap::<&str, Vec<usize>>::new();
        scripts.iter().enumerate().for_each(|(index, it)| by_name.entry(file_name(it.path)).or_default().push(index));
        let mut best: Vec<Option<(f64, usize, usize, Match)>> = scripts.iter().map(|_| None).collect();
        for (number, (map, _)) in self.maps.iter().enumerate() {
            let named = map.script_paths.iter().filter_map(|path| by_name.get(file_name(path))).flatten();
            let likeness =
                |&index: &usize| map.script_paths.iter().map(|path| likeness(path, scripts[index].path)).max();
            let most = named.clone().filter_map(likeness).max().unwrap_or(0);
            for &index in named.filter(|index| most > 0 && likeness(index) == Some(most)).collect::<HashSet<_>>() {
                let Some((fit, found)) = self.try_map(map, &scripts[index]) else {
                    self.note(number, Fate::Misfit(file_name(scripts[index].path).to_owned()));
                    continue;
                };
                if best[index].as_ref().is_none_or(|best| (fit.share(), most) > (best.0, best.1)) {
                    best[index] = Some((fit.share(), most, number, found));
                }
                self.note(number, Fate::Outdone);
            }
        }
        for (_, _, number, found) in best.iter().flatten() {
            let misfit = found.misfits.iter().min().map(|&source| found.map.sources[source as usize].path.clone());
            self.note(*number, misfit.map_or(Fate::Used, Fate::PartMisfit));
        }
        best.into_iter().map(|best| best.map(|best| best.3)).collect()
    }

    fn try_map<'a>(&'a self, map: &'a SourceMap, script: &Script) -> Option<(Fit, Match<'a>)> {
        let (mut whole, mut by_source) = (Fit::default(), HashMap::<u32, Fit>::new());
        let (mut is_mapped, last) = (false, map.segments.last()?.built);
        // The top of a script counts as a function that starts at its first character.
        let functions = || script.functions.iter().filter(|built| built.position != Default::default());
        for &built in functions() {
            let original = map.original(built);
            is_mapped |= original.is_some();
            let is_hit = match &original {
                Some(original) if original.source.outline().is_some() => original.function.is_some(),
                None if built.position > last => false,
                _ => continue,
            };
            let of_source = original.map(|original| by_source.entry(original.source_index).or_default());
            for fit in of_source.into_iter().chain([&mut whole]) {
                *fit = Fit { hits: fit.hits + u32::from(is_hit), tries: fit.tries + 1 };
            }
        }
        let misfits = by_source.into_iter().filter(|(_, fit)| fit.tries >= TELLING_FUNCTIONS && !fit.is_good());
        let is_same_build = |text: &&Source| {
            let has =
                |built: &Built| text.outline().is_some_and(|outline| outline.function_at(built.position).is_some());
            2 * functions().filter(|built| has(built)).count() > functions().count()
        };
        let named = self.scripts.iter().filter(|text| likeness(&text.path, script.path) > 0);
        let text = named.filter(is_same_build).max_by_key(|text| likeness(&text.path, script.path));
        let found = Match { map, script: text, misfits: misfits.map(|(source, _)| source).collect() };
        (whole.is_good() && (is_mapped || functions().next().is_none())).then_some((whole, found))
    }
}

/// How many last parts two paths share. A library's `index.js` has nothing in common with another's.
fn likeness(opened: &str, recorded: &str) -> usize {
    fn parts(path: &str) -> impl Iterator<Item = &str> {
        path.split(['?', '#']).next().unwrap_or(path).rsplit(['/', '\\'])
    }
    let is_common_name = matches!(file_name(recorded).split('.').next(), Some("index" | "main" | "utils"));
    match Origin::of(recorded) {
        Origin::Runtime if !recorded.contains("://") => 0,
        Origin::Library(package) if is_common_name && !opened.replace('\\', "/").contains(&package) => 0,
        _ => parts(opened).zip(parts(recorded)).take_while(|(one, other)| one == other).count(),
    }
}
