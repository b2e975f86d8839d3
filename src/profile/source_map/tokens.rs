//! Splits JavaScript, TypeScript and JSX into names, brackets and the rest.
//!
//! It never fails. Text between JSX tags is read as code, so a quote or a bracket in it spoils at most its line.

use super::Position;

/// How many open brackets a closing one may leave unclosed.
const MAX_UNCLOSED: usize = 4;

/// After these words comes an expression, so a `/` starts a pattern and a `(` is no call.
pub(super) const OPERATOR_WORDS: &[&str] = &[
    "return", "typeof", "case", "in", "of", "yield", "await", "void", "throw", "new", "delete", "else", "do", "default",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Keywords too.
    Name,
    /// Also the `${` of a template.
    Open,
    Close,
    Literal,
    Sign,
}

#[derive(Clone, Copy, Debug)]
struct Token {
    kind: Kind,
    start: u32,
    end: u32,
    position: Position,
    /// For a bracket, the other of its pair. For any other token, itself.
    partner: u32,
}

/// Tokens go by their index. One past either end is empty.
pub(super) struct Tokens<'a> {
    text: &'a str,
    list: Vec<Token>,
}

impl<'a> Tokens<'a> {
    /// `text` is shorter than 4 GiB.
    pub fn new(text: &'a str) -> Self {
        let (mut tokens, bytes) = (Self { text, list: Vec::new() }, text.as_bytes());
        let (mut at, mut counted, mut position, mut open) = (0, 0, Position::default(), Vec::<usize>::new());
        while at < bytes.len() {
            let innermost = open.last().map_or("", |&token| tokens.text(token));
            let (kind, length) = tokens.next(&bytes[at..]);
            if let Some(kind) = kind {
                position = advanced(position, &bytes[counted..at]);
                counted = at;
                tokens.push(kind, at, length, position, &mut open);
            }
            // A template goes on after its opening quote and after each value in it.
            let is_in_template = bytes[at] == b'`' || bytes[at] == b'}' && innermost == "${";
            at += length;
            if is_in_template {
                at += quoted(&bytes[at..], |rest| rest[0] == b'`' || rest.starts_with(b"${"));
                if bytes.get(at) == Some(&b'$') {
                    tokens.push(Kind::Open, at, 2, advanced(position, &bytes[counted..at]), &mut open);
                    at += 1;
                }
                at += 1;
            }
        }
        tokens
    }

    /// The kind and length of what `rest` starts with. Space and comments have no kind.
    fn next(&self, rest: &[u8]) -> (Option<Kind>, usize) {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | 0x80..);
        let letters = || rest.iter().take_while(|byte| is_letter(byte)).count();
        let to_quote = |quote: u8| 1 + quoted(&rest[1..], |rest| rest[0] == quote || rest[0] == b'\n');
        match rest {
            [0xef, 0xbb, 0xbf, ..] => (None, 3),
            [..=b' ', ..] => (None, 1),
            [b'/', b'/', ..] => (None, memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
            [b'/', b'*', inside @ ..] => (None, memchr::memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4)),
            [b'/', ..] if self.expects_value() => {
                pattern(rest).map_or((Some(Kind::Sign), 1), |n| (Some(Kind::Literal), n))
            }
            // An apostrophe within a word, or one that is never closed, is in the text of JSX.
            [b'\'', ..] if self.is_within_word(self.text.len() - rest.len()) => (Some(Kind::Sign), 1),
            [quote @ (b'"' | b'\''), ..] => match to_quote(*quote) {
                end if rest.get(end) == Some(quote) => (Some(Kind::Literal), end + 1),
                _ => (Some(Kind::Sign), 1),
            },
            [b'`', ..] => (Some(Kind::Literal), 1),
            [b'(' | b'[' | b'{', ..] => (Some(Kind::Open), 1),
            [b')' | b']' | b'}', ..] => (Some(Kind::Close), 1),
            [b'0'..=b'9', ..] => (Some(Kind::Literal), letters()),
            [first, ..] if is_letter(first) => (Some(Kind::Name), letters()),
            [b'.', b'.', b'.', ..] | [b'=' | b'!', b'=', b'=', ..] => (Some(Kind::Sign), 3),
            [b'?', b'.', b'0'..=b'9', ..] => (Some(Kind::Sign), 1),
            [b'=', b'>' | b'=', ..] | [b'!' | b'<' | b'+' | b'-', b'=', ..] | [b'?', b'.' | b'?', ..] => {
                (Some(Kind::Sign), 2)
            }
            [b'+', b'+', ..] | [b'-', b'-', ..] => (Some(Kind::Sign), 2),
            _ => (Some(Kind::Sign), 1),
        }
    }

    /// Minified code has no space between a keyword and a string.
    fn is_within_word(&self, at: usize) -> bool {
        let last = self.count().wrapping_sub(1);
        self.list.last().is_some_and(|token| token.kind == Kind::Name && token.end as usize == at)
            && self.ends_value(last)
            && !matches!(self.text(last), "import" | "from" | "as" | "get" | "set" | "static" | "async")
    }

    /// After a `<`, a `/` closes a tag.
    fn expects_value(&self) -> bool {
        let last = self.count().wrapping_sub(1);
        !self.ends_value(last) && self.text(last) != "<"
    }

    fn push(&mut self, kind: Kind, start: usize, length: usize, position: Position, open: &mut Vec<usize>) {
        let index = self.count();
        self.list.push(Token {
            kind,
            start: start as u32,
            end: (start + length) as u32,
            position,
            partner: index as u32,
        });
        if kind == Kind::Open {
            open.push(index);
        } else if kind == Kind::Close {
            let fits = |&&token: &&usize| {
                matches!((self.text(token), self.text(index)), ("(", ")") | ("[", "]") | ("{" | "${", "}"))
            };
            match open.iter().rev().take(MAX_UNCLOSED).position(|token| fits(&token)) {
                Some(depth) if depth == 0 || self.text(index) == "}" || self.text(open[open.len() - 1]) != "{" => {
                    let partner = open[open.len() - 1 - depth];
                    open.truncate(open.len() - 1 - depth);
                    (self.list[partner].partner, self.list[index].partner) = (index as u32, partner as u32);
                }
                _ => self.list[index].kind = Kind::Sign,
            }
        }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn text(&self, token: usize) -> &'a str {
        self.list.get(token).and_then(|token| self.text.get(token.start as usize..token.end as usize)).unwrap_or("")
    }

    /// Past the end comes a closing bracket.
    pub fn kind(&self, token: usize) -> Kind {
        self.list.get(token).map_or(Kind::Close, |token| token.kind)
    }

    pub fn position(&self, token: usize) -> Position {
        self.list.get(token).map_or(Position { line: u32::MAX, column: 0 }, |token| token.position)
    }

    pub fn partner(&self, token: usize) -> usize {
        self.list.get(token).map_or(token, |token| token.partner as usize)
    }

    /// The next token that is not within the brackets that this one opens.
    pub fn after(&self, token: usize) -> usize {
        self.partner(token).max(token) + 1
    }

    pub fn starts_line(&self, token: usize) -> bool {
        token == 0 || self.position(token).line > self.position(token - 1).line
    }

    /// Whether an expression can end with it.
    pub fn ends_value(&self, token: usize) -> bool {
        token < self.count()
            && match self.kind(token) {
                Kind::Name => !OPERATOR_WORDS.contains(&self.text(token)) || self.is_member(token),
                Kind::Literal | Kind::Close => true,
                Kind::Open | Kind::Sign => matches!(self.text(token), "++" | "--"),
            }
    }

    pub fn is_member(&self, token: usize) -> bool {
        matches!(self.text(token.wrapping_sub(1)), "." | "?.")
    }
}

/// Columns count UTF-16 units.
fn advanced(mut position: Position, bytes: &[u8]) -> Position {
    for byte in bytes {
        match byte {
            b'\n' => position = Position { line: position.line + 1, column: 0 },
            0x80..0xc0 => {}
            _ => position.column += 1 + u32::from(*byte >= 0xf0),
        }
    }
    position
}

/// The length of the text before the first place, other than an escaped one, at which `is_end` holds.
fn quoted(text: &[u8], is_end: impl Fn(&[u8]) -> bool) -> usize {
    let mut at = 0;
    while at < text.len() && !is_end(&text[at..]) {
        at += 1 + usize::from(text[at] == b'\\');
    }
    at.min(text.len())
}

/// The length of the regular expression that `text` starts with, without its flags.
fn pattern(text: &[u8]) -> Option<usize> {
    /// A line of slashes that close nothing would otherwise be read once for each.
    const LONGEST: usize = 1 << 14;
    let (mut at, mut is_in_class) = (1, false);
    while at < LONGEST {
        match *text.get(at)? {
            b'\n' => break,
            b'/' if !is_in_class => return Some(at + 1),
            b'\\' => at += 1,
            bracket @ (b'[' | b']') => is_in_class = bracket == b'[',
            _ => {}
        }
        at += 1;
    }
    None
}
