//! The names that types, fields and methods had before a program was obfuscated.

use hashbrown::HashMap;

/// Gives the original of one of a root's frames, if it knows it.
type FrameRenamer = Box<dyn Fn(&str) -> Option<String>>;

/// Applied once all files are read, so it may arrive before or after its dump.
#[derive(Default)]
pub struct Renames {
    types: HashMap<String, String>,
    /// By `type field`, both as the dump names them.
    fields: HashMap<String, String>,
    frames: Vec<FrameRenamer>,
}

impl Renames {
    pub fn add_type(&mut self, obfuscated: &str, original: &str) {
        self.types.insert(obfuscated.to_owned(), original.to_owned());
    }

    pub fn add_field(&mut self, obfuscated_type: &str, obfuscated: &str, original: &str) {
        self.fields.insert(format!("{obfuscated_type} {obfuscated}"), original.to_owned());
    }

    pub fn add_frames(&mut self, renamer: FrameRenamer) {
        self.frames.push(renamer);
    }

    pub fn is_empty(&self) -> bool {
        self.types.is_empty() && self.fields.is_empty()
    }

    /// Also restores `a.b[]` and `class a.b`.
    pub fn type_name(&self, obfuscated: &str) -> Option<String> {
        let (prefix, rest) = obfuscated.split_at(if obfuscated.starts_with("class ") { "class ".len() } else { 0 });
        let (element, suffix) = rest.split_at(rest.trim_end_matches("[]").len());
        self.types.get(element).map(|original| format!("{prefix}{original}{suffix}"))
    }

    pub fn frame(&self, obfuscated: &str) -> Option<String> {
        self.frames.iter().find_map(|renamer| renamer(obfuscated))
    }

    pub fn field_name(&self, obfuscated_type: &str, obfuscated: &str) -> Option<&str> {
        self.fields.get(&format!("{obfuscated_type} {obfuscated}")).map(String::as_str)
    }
}
