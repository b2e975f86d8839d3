//! Numbers as they read in messages.

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1572864` as `1.5 MiB`: three digits, as the page writes sizes.
pub fn byte_size(bytes: u64) -> String {
    let unit = (bytes.max(1).ilog2() / 10).min(4);
    let in_parts = |parts: u64| ((u128::from(bytes) * u128::from(parts) * 2) >> (10 * unit)).div_ceil(2) as u64;
    let parts = [100, 10].into_iter().find(|&parts| in_parts(parts) < 1000).unwrap_or(1);
    let decimals = format!(".{:01$}", in_parts(parts) % parts, parts.ilog10() as usize);
    let name = ["B", "KiB", "MiB", "GiB", "TiB"][unit as usize];
    format!("{}{} {name}", grouped(in_parts(parts) / parts), decimals.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_have_three_digits() {
        let sizes = [0, 100, 1023, 1024, 1075, 10_235, 300_134, 3 << 29].map(super::byte_size);
        assert_eq!(sizes, ["0 B", "100 B", "1,023 B", "1 KiB", "1.05 KiB", "10 KiB", "293 KiB", "1.5 GiB"]);
    }
}
