use super::Format;

pub(super) const FORMATS: &[Format] = &[];

/// Tried last, on text that nothing else recognises.
pub(super) const TEXT_FORMATS: &[Format] = &[];
