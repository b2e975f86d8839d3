//! What V8 writes into the names of its own links.

/// `name` without the `12 / ` or `12` by which V8 makes it unique.
pub(super) fn without_number(name: &[u8]) -> &[u8] {
    match name.iter().take_while(|byte| byte.is_ascii_digit()).count() {
        digits if digits == name.len() => &[],
        0 => name,
        digits => name[digits..].strip_prefix(b" / ").unwrap_or(name),
    }
}

/// Blink keeps `window.document` under `<symbol Window#DocumentCachedAccessor>`.
pub(super) fn cached_property(name: &str) -> Option<String> {
    let (_, property) = name.strip_prefix("<symbol ")?.strip_suffix("CachedAccessor>")?.split_once('#')?;
    let (first, rest) = property.split_at_checked(1)?;
    Some(first.to_lowercase() + rest)
}

/// For `N / part of key (K @k) -> value (V @v) pair in WeakMap (table @t)`: the text that both edges of the pair share,
/// and the id of the table.
pub(super) fn weak_map_pair(name: &[u8]) -> Option<(&[u8], u32)> {
    let shared = Some(without_number(name)).filter(|rest| rest.starts_with(b"part of key ("))?;
    let (_, table) = str::from_utf8(shared).ok()?.strip_suffix(')')?.rsplit_once(") pair in WeakMap (table @")?;
    Some((shared, table.parse().ok()?))
}
