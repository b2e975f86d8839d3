//! Wherever the scanner answers, the general parser gives the same answer. These also run in wasm, with SIMD.

use super::event::Event;
use crate::import::codec::json::{Cursor, IntegerScanner, Value, scan};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const KEYS: &str = r"ph ts dur name cat pid tid args tts tdur id id2 s bp cname scope flow_in p names t\u0073 é";
const SCALARS: &str =
    r#"true false null "X" "e" "\\" "" "12.5" "a\"b\\" "\u00e9\n" "é{[" "0123456789abcde" 0 -0 -7.25 {} []"#;
const ODDITIES: &str =
    r#"NaN -Infinity 1e3 2.5E-2 007 1. .5 - "\ud83d\ude00" "\ud83d" "\x" "\u12" tru [1,] {"a"} {"a":1,}"#;
/// The scanner leaves the end of a window to the parser.
const PADDING: &[u8] = &[b','; 200];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        words.split(' ').nth(self.below(words.split(' ').count())).unwrap()
    }

    fn space(&mut self) -> &'static str {
        [" ", "\r\n\t  "].get(self.below(8)).unwrap_or(&"")
    }

    fn digits(&mut self, most: usize) -> String {
        (0..=self.below(most)).map(|place| char::from(b'9' - self.below(9 + place.min(1)) as u8)).collect()
    }

    fn value(&mut self, depth: usize) -> String {
        let value = match self.below(if depth < 4 { 41 } else { 35 }) {
            0 => self.word(ODDITIES).to_owned(),
            1..12 => self.word(SCALARS).to_owned(),
            12..20 => self.digits(19),
            20..28 => format!("{}.{}", self.digits(17), self.digits(11)),
            28..35 => format!("\"{}\"", self.digits(50)),
            35..38 => format!("[{}]", (0..self.below(4)).map(|_| self.value(depth + 1)).collect::<Vec<_>>().join(",")),
            _ => self.object(depth + 1, 3),
        };
        format!("{}{value}{}", self.space(), self.space())
    }

    fn object(&mut self, depth: usize, most_members: usize) -> String {
        let members = (0..=self.below(most_members))
            .map(|_| format!("{}\"{}\"{}:{}", self.space(), self.word(KEYS), self.space(), self.value(depth)));
        format!("{{{}}}", members.collect::<Vec<_>>().join(","))
    }

    /// Half of the time, changes or removes a byte.
    fn damage(&mut self, text: String) -> Vec<u8> {
        let (mut bytes, replacements) = (text.into_bytes(), b"\"\\{}[],: 0.-e\0\x1f\x7f\xb0\xff/:");
        let at = self.below(bytes.len());
        match self.below(4) {
            0 => bytes[at] = replacements[self.below(replacements.len())],
            1 => drop(bytes.remove(at)),
            _ => {}
        }
        bytes
    }
}

#[test]
fn events_are_scanned_as_they_are_parsed() {
    let (mut random, mut scanned) = (Random(1), 0);
    for _ in 0..20_000 {
        let object = random.object(0, 9);
        let bytes = [&random.damage(object), PADDING].concat();
        let mut event = Event::default();
        let Some(end) = event.scan(&bytes, 0) else { continue };
        let (mut cursor, shown) = (Cursor::new(&bytes), bytes.escape_ascii());
        let text = cursor.parse_value().unwrap_or_else(|stop| panic!("{stop:?}: {shown}"));
        assert_eq!((&event, &bytes[..end]), (&Event::parse(Value(&text)), &*text), "{shown}");
        assert_eq!(Event::default().scan(&bytes[..random.below(end)], 0), None, "{shown}");
        scanned += 1;
    }
    assert!(scanned > 7000, "only {scanned} were scanned");
}

#[test]
fn values_end_where_the_parser_says() {
    let (mut random, mut scanned) = (Random(2), 0);
    for _ in 0..20_000 {
        let value = random.value(0).trim_start().to_owned();
        let bytes = [&random.damage(value), PADDING].concat();
        let Some(end) = scan::value_end(&bytes, 0) else { continue };
        let parsed = Cursor::new(&bytes).parse_value();
        assert_eq!(parsed.as_deref(), Ok(bytes[..end].trim_ascii_start()), "{}", bytes.escape_ascii());
        scanned += 1;
    }
    assert!(scanned > 12_000, "only {scanned} were scanned");
}

#[test]
fn nesting_past_the_scanners_depth_is_left_to_the_parser() {
    for depth in 1..130 {
        let text = format!("{}1{}", r#"[{"a":"#.repeat(depth), "}]".repeat(depth));
        let bytes = [text.as_bytes(), PADDING].concat();
        assert_eq!(scan::value_end(&bytes, 0), (2 * depth < 64).then_some(text.len()));
    }
}

#[test]
fn integer_arrays_are_scanned_as_they_are_parsed() {
    let (mut random, mut scanner, mut scanned) = (Random(3), IntegerScanner::default(), 0);
    for round in 0..3000 {
        let most_digits = 1 + random.below(11);
        let mut number =
            || if random.below(5) == 0 { "0".to_owned() } else { random.digits(most_digits) + random.space() };
        let list = (0..if round % 100 == 0 { 3000 } else { 80 }).map(|_| number()).collect::<Vec<_>>().join(",");
        let bytes = [b"\"12345\":[".to_vec(), random.damage(list + "]")].concat();
        let mut numbers = vec![7];
        let end = scanner.scan(&bytes, 9, &mut numbers);

        let (mut cursor, mut parsed) = (Cursor { at: 9, ..Cursor::new(&bytes) }, vec![7]);
        while cursor.peek().is_ok() && cursor.at < end {
            parsed.push(str::from_utf8(&cursor.parse_value().unwrap()).unwrap().parse::<u32>().unwrap());
            assert!(cursor.at <= end, "stopped inside a number: {}", bytes.escape_ascii());
        }
        assert_eq!(numbers, parsed, "{}", bytes.escape_ascii());
        scanned += numbers.len();
    }
    assert!(scanned > 100_000, "only {scanned} were scanned");
}
