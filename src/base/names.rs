//! Interned text: each distinct name is stored once and known by a `u32`.

use string_interner::backend::StringBackend;
use string_interner::symbol::SymbolU32;
use string_interner::{StringInterner, Symbol};

use crate::base::limits::MAX_NAME_BYTES;

/// Ids are dense and count from zero, which is the empty name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NameId(pub u32);

impl NameId {
    pub const EMPTY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct Names {
    interner: StringInterner<StringBackend<SymbolU32>>,
}

impl Default for Names {
    fn default() -> Self {
        Self { interner: [""].into_iter().collect() }
    }
}

impl Names {
    /// Text past [`MAX_NAME_BYTES`] is replaced by an ellipsis.
    pub fn intern(&mut self, text: &str) -> NameId {
        if text.len() > MAX_NAME_BYTES {
            let kept = (0..=MAX_NAME_BYTES - '…'.len_utf8()).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
            return self.intern(&format!("{}…", &text[..kept]));
        }
        NameId(self.interner.get_or_intern(text).to_usize() as u32)
    }

    pub fn find(&self, text: &str) -> Option<NameId> {
        self.interner.get(text).map(|symbol| NameId(symbol.to_usize() as u32))
    }

    pub fn get(&self, id: NameId) -> &str {
        SymbolU32::try_from_usize(id.index()).and_then(|symbol| self.interner.resolve(symbol)).unwrap_or_default()
    }

    /// One more than the highest id.
    pub fn count(&self) -> usize {
        self.interner.len()
    }
}
