//! The methods of a mapping, which give the frames of a profile or a dump their original names and lines.
//!
//! ```text
//! [first:last:]returned name(parameters)[:original first[:original last]] -> obfuscated
//! ```
//!
//! Entries that follow each other with the same lines are calls that were inlined, innermost first.

use hashbrown::HashMap;

use crate::base::names::{NameId, Names};
use crate::profile::{Frame, ProfileBuilder};

#[derive(Clone, Copy)]
struct Method {
    /// With its class.
    name: NameId,
    lines: Option<(u32, u32)>,
    original_lines: Option<(u32, u32)>,
}

#[derive(Default)]
pub struct FrameNames {
    names: Names,
    /// Original names by obfuscated ones.
    classes: HashMap<NameId, NameId>,
    /// By obfuscated class and name.
    methods: HashMap<(NameId, NameId), Vec<Method>>,
    /// The obfuscated and original name of the class whose members are being read.
    class: (NameId, NameId),
}

/// `3:7`, or `3` for one line.
fn line_range(text: &str) -> Option<(u32, u32)> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    first.parse().ok().zip(last.parse().ok())
}

impl FrameNames {
    pub fn enter_class(&mut self, obfuscated: &str, original: &str) {
        self.class = (self.names.intern(obfuscated), self.names.intern(original));
        self.classes.insert(self.class.0, self.class.1);
    }

    /// `None` if the line is not understood.
    pub fn add_method(&mut self, line: &str) -> Option<()> {
        let (method, obfuscated) = line.rsplit_once(" -> ")?;
        let (returned, rest) = method.split_once(' ')?;
        let name = match rest.split_once('(')?.0 {
            moved if moved.contains('.') => moved.to_owned(),
            name => format!("{}.{name}", self.names.get(self.class.1)),
        };
        let lines = returned.rsplit_once(':').and_then(|parts| line_range(parts.0));
        let original_lines = rest.rsplit_once("):").and_then(|parts| line_range(parts.1));
        let method = Method { name: self.names.intern(&name), lines, original_lines };
        self.methods.entry((self.class.0, self.names.intern(obfuscated))).or_default().push(method);
        Some(())
    }

    pub fn apply(&self, profile: &mut ProfileBuilder) {
        for (id, frame) in profile.frames() {
            let Some(calls) = self.calls(profile.names.get(frame.name), frame.line) else { continue };
            let renamed = |(name, line): (String, u32)| {
                // An original name may be another method's obfuscated one, so the result must be a frame of its own.
                let (name, build_id) = (profile.names.intern(&name), profile.names.intern("mapped"));
                profile.intern(Frame { name, line, build_id, ..frame })
            };
            let frames: Vec<_> = calls.into_iter().rev().map(renamed).collect();
            profile.replace_frame(id, &frames);
        }
    }

    /// For a frame as Java prints it, `a.b.c(File:12)`. Its locals are those of the method that others were inlined into.
    pub fn printed(&self, frame: &str) -> Option<String> {
        let (name, place) = frame.strip_suffix(')')?.split_once('(')?;
        let numbered = place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, line) = numbered.unwrap_or((place, 0));
        Some(match self.calls(name, line)?.pop()? {
            (name, 0) => format!("{name}({file})"),
            (name, line) => format!("{name}({file}:{line})"),
        })
    }

    /// Names and lines, innermost first.
    fn calls(&self, name: &str, line: u32) -> Option<Vec<(String, u32)>> {
        let (class, method) = name.rsplit_once('.')?;
        let class = self.names.find(class)?;
        let original_class = self.names.get(*self.classes.get(&class)?);
        let Some(all) = self.names.find(method).and_then(|method| self.methods.get(&(class, method))) else {
            return Some(vec![(format!("{original_class}.{method}"), line)]);
        };
        let places = || all.chunk_by(|one, next| one.lines.is_some() && one.lines == next.lines);
        let covers = |calls: &&[Method]| calls[0].lines.is_some_and(|(first, last)| (first..=last).contains(&line));
        if let Some(calls) = places().find(covers) {
            let original_line = |call: &Method| match call.original_lines.zip(call.lines) {
                Some(((first, last), (start, _))) => first.saturating_add(line - start).min(last.max(first)),
                None => line,
            };
            return Some(
                calls.iter().map(|call| (self.names.get(call.name).to_owned(), original_line(call))).collect(),
            );
        }
        // Without a line that tells, it is one of the methods that share the name.
        let mut names: Vec<_> = places().filter_map(|calls| Some(self.names.get(calls.last()?.name))).collect();
        names.sort_unstable();
        names.dedup();
        Some(vec![(names.join(" or "), if all[0].lines.is_none() { line } else { 0 })])
    }
}
