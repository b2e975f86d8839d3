//! A JSON value, left as text until a part of it is asked for.

use std::borrow::Cow;

use jiter::Jiter;

/// The text of one valid value, without space around it; empty for a value that is absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value<'a>(pub &'a [u8]);

pub(super) fn parser(bytes: &[u8]) -> Jiter<'_> {
    Jiter::new(bytes).with_allow_inf_nan()
}

impl<'a> Value<'a> {
    /// `null` counts as absent.
    #[inline]
    pub fn is_absent(self) -> bool {
        matches!(self.0, [] | [b'n', ..])
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with(b"\"")
    }

    pub fn is_true(self) -> bool {
        matches!(self.unquoted(), b"true" | b"1")
    }

    /// Programs that keep all numbers as floats write the id `12` as `12.0`.
    pub fn as_id(self) -> Self {
        Self(self.0.strip_suffix(b".0").unwrap_or(self.0))
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_absent() { other } else { self }
    }

    /// The keys and values of an object; none for anything else.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut json = parser(self.0);
        std::iter::from_fn(move || {
            let key =
                if json.current_index() == 0 { json.next_object_bytes() } else { json.next_key_bytes() }.ok()??;
            let start = key.as_ptr().addr() - self.0.as_ptr().addr();
            let key = Self(&self.0[start - 1..start + key.len() + 1]);
            Some((key.text(), take(&mut json)?))
        })
    }

    /// The elements of an array; none for anything else.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        let mut json = parser(self.0);
        std::iter::from_fn(move || {
            if json.current_index() == 0 { json.next_array() } else { json.array_step() }.ok()??;
            take(&mut json)
        })
        .fuse()
    }

    pub fn get(self, key: &str) -> Self {
        let [value] = self.pick([key]);
        value
    }

    /// Several members of an object, in one pass.
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut values = [Self::default(); N];
        self.pick_into(&keys, &mut values);
        values
    }

    fn pick_into(self, keys: &[&str], values: &mut [Self]) {
        for (key, value) in self.members() {
            if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
                values[index] = value;
            }
        }
    }

    /// The content of a string, or any other value as it is written.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        if self.is_absent() { Cow::Borrowed("") } else { self.present_text() }
    }

    fn present_text(self) -> Cow<'a, str> {
        if !self.is_string() || memchr::memchr(b'\\', self.0).is_none() {
            // Checking is several times faster than the lossy conversion.
            return str::from_utf8(self.unquoted())
                .map_or_else(|_| String::from_utf8_lossy(self.unquoted()), Cow::from);
        }
        parser(String::from_utf8_lossy(self.0).as_bytes()).next_str().unwrap_or_default().to_owned().into()
    }

    /// The first character of a string, if it is ASCII; otherwise zero.
    pub fn letter(self) -> u8 {
        match self.0 {
            [b'"', b'\\', ..] => self.text().bytes().next().filter(u8::is_ascii).unwrap_or(0),
            [b'"', letter @ ..0x80, _, ..] => *letter,
            _ => 0,
        }
    }

    /// Recorders also write numbers in quotes.
    pub fn float(self) -> Option<f64> {
        self.text().trim_ascii().parse().ok()
    }

    pub fn integer(self) -> Option<i64> {
        self.scaled(0)
    }

    pub fn micros_as_ns(self) -> Option<i64> {
        self.scaled(3)
    }

    /// The number times ten to the `power`, rounded half away from zero. It is worked out from the digits, since an
    /// `f64` of microseconds since 1970 has steps of 250 ns.
    pub fn scaled(self, power: i64) -> Option<i64> {
        if let Some(scale) = u32::try_from(power).ok().and_then(|power| 10i64.checked_pow(power))
            && (1..=i64::MAX.ilog10() as usize).contains(&self.0.len())
            && self.0.iter().all(u8::is_ascii_digit)
        {
            return self.0.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0')).checked_mul(scale);
        }
        let text = self.text();
        let text = text.trim_ascii();
        let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = whole.bytes().chain(fraction.bytes()).map(|digit| i64::from(digit.wrapping_sub(b'0')));
        if whole.len() + fraction.len() == 0 || digits.clone().any(|digit| digit > 9) {
            return None;
        }
        let kept = whole.len() as i64 + i64::from(exponent.parse::<i32>().ok()?) + power;
        // Twenty places more than it has digits overflow any number but zero.
        let mut places = 0..kept.min(mantissa.len() as i64 + 20);
        let value = places.try_fold(0i64, |value, _| value.checked_mul(10)?.checked_add(digits.next().unwrap_or(0)))?;
        Some(sign * value.checked_add(i64::from(kept >= 0 && digits.next() >= Some(5)))?)
    }

    fn unquoted(self) -> &'a [u8] {
        if let [b'"', content @ .., b'"'] = self.0 { content } else { self.0 }
    }
}

fn take<'a>(json: &mut Jiter<'a>) -> Option<Value<'a>> {
    let peek = json.peek().ok()?;
    let start = json.current_index();
    json.known_skip(peek).ok()?;
    Some(Value(json.slice_to_current(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn microseconds_become_exact_nanoseconds() {
        let ns = |text: &str| Value(text.as_bytes()).micros_as_ns();
        assert_eq!(ns("1700000000000000.001"), Some(1_700_000_000_000_000_001));
        assert_eq!(ns("518621.72099999996"), Some(518_621_721));
        assert_eq!(ns("-0.0005"), Some(-1));
        assert_eq!(ns("4e-4"), Some(0));
        assert_eq!(ns("9e-5"), Some(0));
        assert_eq!(ns("\"1.5E+3\""), Some(1_500_000));
        assert_eq!(ns("0e2000000000"), Some(0));
        for text in ["", "null", "NaN", "\"\"", "\"-\"", "\"12ms\"", "1e30", "9223372036854776", "true"] {
            assert_eq!(ns(text), None, "{text}");
        }
    }

    #[test]
    fn members_have_their_keys_decoded() {
        let [a, b, c] = Value(br#"{ "\u0061" : [1, {"x":2}] , "b":"\u00e9\n"}"#).pick(["a", "b", "c"]);
        assert_eq!(a.elements().collect::<Vec<_>>(), [Value(b"1"), Value(br#"{"x":2}"#)]);
        assert_eq!(b.text(), "é\n");
        assert!(c.is_absent());
    }
}
