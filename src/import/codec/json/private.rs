//! Blots out the members of JSON text that describe who ran a program and how, or that hold credentials.

/// In lower case, and without `_`, `-` and spaces.
const PRIVATE_KEYS: [&str; 24] = [
    "accesstoken",
    "apikey",
    "arguments",
    "argv",
    "authorization",
    "cmdline",
    "commandline",
    "cookie",
    "env",
    "environ",
    "environment",
    "environmentvariables",
    "envvars",
    "execargs",
    "execargv",
    "headers",
    "login",
    "password",
    "requestheaders",
    "responseheaders",
    "secret",
    "setcookie",
    "user",
    "username",
];

/// A key with its quotes, and the space before its colon.
const RECENT_BYTES: usize = 40;

pub fn is_private_key(key: &[u8]) -> bool {
    let letters = || key.iter().filter(|byte| !b"_- ".contains(byte)).map(u8::to_ascii_lowercase);
    PRIVATE_KEYS.iter().any(|private| letters().eq(private.bytes()))
}

/// It goes by what stands before each colon, and follows no structure, so damage elsewhere cannot make it miss a key.
#[derive(Default)]
pub struct PrivateMembers {
    recent: Vec<u8>,
    value: Option<OpenValue>,
}

#[derive(Default)]
struct OpenValue {
    depth: u32,
    is_in_string: bool,
    is_escaped: bool,
    /// As a list `args` is a command line, and as an object it is the arguments of an event.
    must_be_list: bool,
}

impl OpenValue {
    /// Whether the value goes on.
    fn blot(&mut self, byte: &mut u8) -> bool {
        match *byte {
            _ if self.must_be_list && self.depth == 0 && *byte != b'[' => return byte.is_ascii_whitespace(),
            b'"' if !self.is_escaped => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => (self.is_escaped, *byte) = (!self.is_escaped && *byte == b'\\', b'x'),
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            _ if byte.is_ascii_whitespace() => return true,
            _ => {}
        }
        self.is_in_string || self.depth > 0
    }
}

impl PrivateMembers {
    /// Takes the text in pieces of any length.
    pub fn mask(&mut self, bytes: &mut [u8]) {
        let mut at = 0;
        while at < bytes.len() {
            if let Some(value) = &mut self.value {
                if !value.blot(&mut bytes[at]) {
                    self.value = None;
                }
            } else {
                let Some(colon) = memchr::memchr(b':', &bytes[at..]) else { break };
                at += colon;
                self.value = match at.checked_sub(RECENT_BYTES) {
                    Some(from) => private_value_after(&bytes[from..at]),
                    None => private_value_after(&[&self.recent, &bytes[..at]].concat()),
                };
            }
            at += 1;
        }
        self.recent.extend_from_slice(&bytes[bytes.len().saturating_sub(RECENT_BYTES)..]);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_BYTES));
    }
}

fn private_value_after(text: &[u8]) -> Option<OpenValue> {
    let text = text[text.len().saturating_sub(RECENT_BYTES)..].trim_ascii_end().strip_suffix(b"\"")?;
    let key = &text[text.iter().rposition(|&byte| byte == b'"')? + 1..];
    let must_be_list = key == b"args";
    (must_be_list || is_private_key(key)).then(|| OpenValue { must_be_list, ..OpenValue::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_members_go_wherever_the_text_is_cut() {
        let text = r#"{"args":{"args": ["-p"],"b":"kept"},"user" : "j\"o", "env":{"A":["b",1]},"argv":7,"users":"kept","a":"\"env\":\"kept\"","Command-Line":"x y"}"#;
        let clean = r#"{"args":{"args": ["xx"],"b":"kept"},"user" : "xxxx", "env":{"x":["x",1]},"argv":7,"users":"kept","a":"\"env\":\"kept\"","Command-Line":"xxx"}"#;
        for length in 1..=text.len() {
            let (mut bytes, mut members) = (text.as_bytes().to_vec(), PrivateMembers::default());
            bytes.chunks_mut(length).for_each(|piece| members.mask(piece));
            assert_eq!(String::from_utf8(bytes).unwrap(), clean, "in pieces of {length}");
        }
    }
}
