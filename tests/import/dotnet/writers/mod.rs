//! Writers of small synthetic files, and of large ones for benchmarks.

pub mod gcdump;
pub mod mlpd;
pub mod nettrace;
pub mod workloads;

/// Little-endian fields, one after another.
#[derive(Clone, Default)]
pub struct Fields(pub Vec<u8>);

pub fn fields() -> Fields {
    Fields::default()
}

impl Fields {
    pub fn raw(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.0.extend_from_slice(bytes.as_ref());
        self
    }

    pub fn u8(self, value: u8) -> Self {
        self.raw([value])
    }

    pub fn u16(self, value: u16) -> Self {
        self.raw(value.to_le_bytes())
    }

    pub fn u32(self, value: u32) -> Self {
        self.raw(value.to_le_bytes())
    }

    pub fn u64(self, value: u64) -> Self {
        self.raw(value.to_le_bytes())
    }

    pub fn varint(self, value: u64) -> Self {
        if value < 0x80 { self.u8(value as u8) } else { self.u8(value as u8 | 0x80).varint(value >> 7) }
    }

    pub fn signed(self, value: i64) -> Self {
        if (-64..64).contains(&value) {
            self.u8(value as u8 & 0x7f)
        } else {
            self.u8(value as u8 | 0x80).signed(value >> 7)
        }
    }

    pub fn ended_utf8(self, text: &str) -> Self {
        self.raw(text).u8(0)
    }

    pub fn counted_utf8(self, text: &str) -> Self {
        self.varint(text.len() as u64).raw(text)
    }

    pub fn utf16(self, text: &str) -> Self {
        text.encode_utf16().fold(self, Self::u16).u16(0)
    }

    /// `inner` after its size as a u16.
    pub fn sized(self, inner: Self) -> Self {
        self.u16(inner.0.len() as u16).raw(inner)
    }

    pub fn each<T>(self, items: impl IntoIterator<Item = T>, write: impl FnMut(Self, T) -> Self) -> Self {
        items.into_iter().fold(self, write)
    }
}

impl AsRef<[u8]> for Fields {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
